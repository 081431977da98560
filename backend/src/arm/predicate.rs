//! Makes an instruction conditional, in place of a branch round it. Two would take as long as the branch.
//!
//! The optimizer has turned what it could into selects. This is for the rest: loads and stores.

use super::SP;
use super::opcodes::*;
use crate::machine::*;

pub fn run(func: &mut MFunction) {
    if func.blocks.len() < 3 {
        return;
    }
    let cfg = func.cfg();
    for &block in cfg.order() {
        let (Some(condition), &[then, other]) =
            (func.blocks[block].condition, cfg.successors(block))
        else {
            continue;
        };
        let is_skippable = |&(arm, join, _): &(_, _, _)| {
            let MBlock { insts, is_rare, .. } = &func.blocks[arm];
            cfg.predecessors(arm).len() == 1
                && cfg.successors(arm) == [join]
                && !is_rare
                && matches!(&insts[..], [inst] if can_be_conditional(inst))
        };
        let mut arms = [(then, other, condition), (other, then, !condition)].into_iter();
        if let Some((arm, join, Condition(holds, _))) = arms.find(is_skippable) {
            let mut insts = std::mem::take(&mut func.blocks[arm]).insts;
            insts.iter_mut().for_each(|inst| inst.operands.insert(0, Operand::Suffix(holds)));
            let data = &mut func.blocks[block];
            data.insts.extend(insts);
            (data.condition, data.edges) = (None, [join.into()].into_iter().collect());
        }
    }
}

/// What moves the stack pointer is left alone, for the sake of the debugger.
fn can_be_conditional(inst: &MInst) -> bool {
    (inst.has(MEMORY) || inst.has(MAY_SET_FLAGS))
        && !(sets_flags(inst) || reads_flags(inst))
        && inst.defs().all(|it| it.index != Some(SP))
}
