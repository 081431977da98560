//! AMDGCN. One back end serves every chip, from the facts in `chip`.
//!
//! A wave of 32 or 64 lanes runs one stream of instructions. So there are two control-flow graphs: the
//! path that one lane takes, which is the program's, and the path of the whole wave, which runs both
//! arms of a branch with some lanes switched off in the EXEC mask. A vector write skips inactive
//! lanes and a scalar write does not. Vector registers are therefore allocated on the first graph;
//! `exec_mask` then turns it into the second, and scalar registers are allocated on that.

pub mod chip;
pub mod copies;
mod descriptor;
pub mod division;
pub mod dual;
pub mod emit;
pub mod exec_mask;
pub mod frame;
pub mod hazards;
pub mod inputs;
mod opcodes;

pub mod peephole;
mod queues;
pub mod schedule;
pub mod select;
pub mod structurize;
pub mod uniformity;
pub mod waits;

use crate::legalize::{Action, narrow_action};
use crate::machine::text::Dialect;
use crate::machine::{Bank, Class, MFunction, Operand};
use crate::regalloc::RegisterFile;
use chip::Chip;
use minicc_mid::ir::{Kernel, Op, Type};

pub static DIALECT: Dialect =
    Dialect { opcodes: opcodes::OPCODES, banks: &[(Bank::Scalar, 's'), (Bank::Vector, 'v')] };

const SGPR: Class = Class::word(Bank::Scalar);
const VGPR: Class = Class::word(Bank::Vector);
const SGPR_PAIR: Class = Class { bank: Bank::Scalar, width: 2 };
const VGPR_PAIR: Class = Class { bank: Bank::Vector, width: 2 };

const SGPRS: u8 = 102;
/// The offset in each lane's scratch memory where the current function's frame starts.
const STACK_POINTER: Operand = Operand::real(SGPR, 32);
/// Kept free for parallel copies and far offsets.
const SCALAR_SCRATCH: u8 = 33;
/// Stands for the first register above all those in use, until `frame` knows which that is.
const VECTOR_SCRATCH: u8 = u8::MAX;
/// Two masks, of which a wave of 32 uses the low halves. VCC is never allocated, and is live only
/// within the instructions for one operation.
const VCC: Operand = Operand::real(SGPR_PAIR, 106);
const EXEC: Operand = Operand::real(SGPR_PAIR, 126);

/// Room is kept for the vector scratch register, and for the lanes of this many spilled scalars.
const SPILLED_SCALARS: u32 = 512;

/// What to do with `op`, whose result has the type `ty` and first operand the type `from`.
pub fn action(op: Op, ty: Type, from: Type) -> Action {
    use {Op::*, Type::*};
    match (op, ty, from) {
        (FNeg | FAbs | FMulAdd | Fma, BF16, _) | (FCopySign, ..) | (FExt, F32, BF16) => {
            Action::Expand
        }
        (FTrunc, BF16, _) | (FTrunc, F16, F64) => Action::Expand,
        (SIToFP | UIToFP, _, I64) | (FPToSI | FPToUI, I64, F64) => Action::Expand,
        (FPToSI | FPToUI, I64, _) | (SIToFP | UIToFP, BF16, _) => Action::Promote(F64),
        (_, BF16, _) | (_, _, BF16) if op.is_float() => Action::Promote(F32),
        (SIToFP | UIToFP, F16, _) | (FPToSI | FPToUI, _, F16) | (FExt, F64, F16) => {
            Action::Promote(F32)
        }
        _ if op.is_float() => Action::Legal,

        (SDiv | UDiv | SRem | URem, I64, _) => Action::Libcall,
        (Select, I1, _) => Action::Expand,
        (IAdd | PtrAdd | Shl | LShr | AShr | Select | Bitcast | Pair | High | Trunc, ..)
            if ty == I64 || from == I64 =>
        {
            Action::Legal
        }
        (_, I1, I64) if op.is_int_comparison() => Action::Legal,
        (_, I64, _) | (_, _, I64) | (SDiv | SRem | URem, I32, _) => Action::Expand,
        _ => narrow_action(op, from),
    }
}

/// Any kernel may call a device function, so that must suit the largest block.
fn vgpr_limit(chip: &Chip, kernel: Option<Kernel>) -> u32 {
    if kernel.is_some_and(|kernel| kernel.max_threads <= 512) {
        256
    } else {
        chip.vgprs_in_largest_block
    }
}

/// A call clobbers every register but the stack pointer.
pub fn register_file(func: &MFunction, chip: &Chip, bank: Bank) -> RegisterFile {
    let (allocatable, scratch) = match bank {
        Bank::Scalar => ((0..32).chain(SCALAR_SCRATCH + 1..SGPRS).collect(), SCALAR_SCRATCH),
        Bank::Vector => (
            (0..(vgpr_limit(chip, func.kernel) - 1 - SPILLED_SCALARS / chip.lanes) as u8).collect(),
            VECTOR_SCRATCH,
        ),
    };
    RegisterFile {
        bank,
        allocatable,
        call_clobbers: allocatable,
        scratch,
        short: Default::default(),
        kept_operand: |_| None,
    }
}
