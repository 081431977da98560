//! Register allocation on SSA, for one bank of registers at a time.
//!
//! One walk visits the blocks with dominators first, and gives each value a register where it is
//! defined. When none is free it evicts the value whose next use is furthest (Braun and Hack, 2009).
//! A value that is ever reloaded is stored once, just after its definition; a constant is made
//! again instead. A value may be in different registers in different blocks, so each edge into a
//! join ends with a parallel copy that brings the two sides into agreement.
//!
//! It needs each successor of a branch to have no parameters and no other predecessor.

mod affinity;
mod assign;
pub mod checker;
mod liveness;
mod parallel_copy;
mod state;
#[cfg(test)]
mod tests;

pub use parallel_copy::order_moves;

use crate::machine::{Bank, MFunction, MInst, RegOperand, RegSet, VReg};
use minicc_mid::ir::Error;

/// The registers of one bank, as one function may use them.
#[derive(Clone)]
pub struct RegisterFile {
    pub bank: Bank,
    /// The lowest free one is taken first.
    pub allocatable: RegSet,
    pub call_clobbers: RegSet,
    /// Carries a word during a parallel copy. If it is allocatable and in use, another is found.
    pub scratch: u8,
    /// Those that short encodings can name. A crowded loop keeps its constants in the others.
    pub short: RegSet,
    /// For a conditional instruction, what its result is otherwise. Sharing a register saves a copy.
    pub kept_operand: fn(&MInst) -> Option<&RegOperand>,
}

impl RegisterFile {
    /// The operand's virtual register, if it has one of this bank.
    fn vreg(&self, operand: &RegOperand) -> Option<VReg> {
        operand.vreg.filter(|_| operand.class.bank == self.bank)
    }
}

/// With `check`, the checker then judges the result.
pub fn allocate(func: &mut MFunction, file: &RegisterFile, check: bool) -> Result<(), Error> {
    let (cfg, loops) = func.loops();
    let liveness = liveness::Liveness::new(func, file, &cfg, &loops);
    assign::run(func, file, &cfg, &liveness);
    if check { checker::check(func, file) } else { Ok(()) }
}
