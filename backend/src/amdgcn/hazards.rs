//! Inserts `s_nop` where gfx942 does not notice that one instruction depends on another.
//!
//! Each instruction between the two is one wait state. Hazards reach across branches, so the search
//! goes back along every path; a branch itself is not counted.

use super::opcodes::*;
use crate::machine::*;
use minicc_mid::analysis::Cfg;
use minicc_mid::ir::Block;

/// No hazard needs more wait states.
const LONGEST: u32 = 5;

/// The wait states needed between `first` and `then`.
fn required(first: &MInst, then: &MInst) -> u32 {
    let passes = |bank| {
        first.defs().any(|def| def.class.bank == bank && then.uses().any(|it| it.overlaps(def)))
    };
    if first.has(VALU) && passes(Bank::Scalar) {
        match () {
            () if then.has(VMEM) => 5,
            () if then.is(&V_DIV_FMAS_F32) || then.is(&V_DIV_FMAS_F64) => 4,
            () if then.has(VALU) => 2,
            () => 0,
        }
    } else if first.has(VALU) && passes(Bank::Vector) {
        u32::from(
            then.is(&V_READLANE_B32) || (first.has(TRANS) && then.has(VALU) && !then.has(TRANS)),
        )
    } else if first.has(STORES) && then.has(VALU) {
        let mut long_data = first.uses().filter(|it| it.class.width > 2);
        if long_data.any(|data| then.defs().any(|def| def.overlaps(data))) { 2 } else { 0 }
    } else {
        0
    }
}

/// Adjacent loads of one kind may be replayed together after a page fault. So no store may join
/// them, and together they may not write a register that they read.
fn breaks_replay(run: &[&MInst], then: &MInst) -> bool {
    let all = || run.iter().copied().chain([then]);
    then.has(STORES)
        || all()
            .flat_map(MInst::defs)
            .any(|def| all().flat_map(MInst::uses).any(|it| it.overlaps(def)))
}

fn wait_states(inst: &MInst) -> u32 {
    match inst.operands[..] {
        [Operand::Imm(more)] if inst.is(&S_NOP) => 1 + more as u32,
        _ => 1,
    }
}

pub fn run(func: &mut MFunction) {
    let cfg = func.cfg();
    for &block in cfg.order() {
        let mut done = Vec::with_capacity(func.blocks[block].insts.len());
        for inst in &func.blocks[block].insts {
            if inst.has(VALU | VMEM | SMEM) {
                let missing = missing_states(func, &cfg, block, &done, inst);
                done.extend(
                    missing
                        .checked_sub(1)
                        .map(|more| MInst::new(&S_NOP, [Operand::Imm(more.into())], inst.loc)),
                );
            }
            done.push(inst.clone());
        }
        func.blocks[block].insts = done;
    }
}

/// How many more wait states `then` needs, after the instructions `before` it in its block.
fn missing_states(
    func: &MFunction,
    cfg: &Cfg,
    block: Block,
    before: &[MInst],
    then: &MInst,
) -> u32 {
    let is_same_kind = |inst: &MInst| inst.opcode.traits & then.opcode.traits & (VMEM | SMEM) != 0;
    let run: Vec<_> = before.iter().rev().take_while(|inst| is_same_kind(inst)).collect();
    let mut missing =
        u32::from(run.iter().any(|inst| inst.defs().next().is_some()) && breaks_replay(&run, then));

    let mut paths = vec![(block, before, 0)];
    let mut seen = Vec::new();
    while let Some((block, insts, mut passed)) = paths.pop() {
        for first in insts.iter().rev() {
            if passed >= LONGEST {
                break;
            }
            // A run is not followed into another block, but ended there.
            let joins_run = before.is_empty() && passed == 0 && is_same_kind(first);
            missing =
                missing.max(required(first, then).saturating_sub(passed)).max(joins_run.into());
            passed += wait_states(first);
        }
        if passed < LONGEST && !seen.contains(&(block, passed)) {
            seen.push((block, passed));
            paths.extend(
                cfg.predecessors(block)
                    .iter()
                    .map(|&from| (from, &func.blocks[from].insts[..], passed)),
            );
        }
    }
    missing
}
