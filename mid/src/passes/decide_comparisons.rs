//! Decides a comparison from the branches that lead to it, or from its own parts.

use crate::analysis::{Cfg, Dominators, Relations};
use crate::ir::*;

pub fn run(func: &mut Function) {
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let mut decided = Vec::new();
    for &block in cfg.order() {
        let known = Relations::in_block(func, &cfg, &dominators, block);
        let insts = func.blocks[block].insts.iter();
        decided.extend(insts.filter_map(|&value| Some((value, known.decide(func, value)?))));
        // The comparison that a branch tests may have been made before any of this was known.
        if let Exit::Branch(condition) = func.blocks[block].terminator.kind
            && let Some(truth) = known.decide(func, condition)
        {
            func.blocks[block].terminator.kind = Exit::Branch(func.bits(Type::I1, truth.into()));
        }
    }
    for &(value, truth) in &decided {
        let constant = func.bits(Type::I1, truth.into());
        func.replace(value, constant);
    }
    if !decided.is_empty() {
        func.resolve_aliases();
    }
}
