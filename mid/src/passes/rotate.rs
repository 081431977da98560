//! Moves a loop's test from its top to its bottom, leaving a copy before the loop.
//!
//! An iteration then takes one branch instead of two, and the body is sure to run once the loop is
//! entered, so that loads can be hoisted out of it.

use crate::analysis::Loops;
use crate::duplicate::{Duplicator, can_copy};
use crate::ir::{Exit, Function};
use crate::ssa::add_preheaders;

/// `limit` is the most instructions that may be copied for one loop.
pub fn run(func: &mut Function, limit: usize) {
    let Some((cfg, dominators)) = add_preheaders(func) else { return };
    let loops = Loops::new(&cfg, &dominators);
    let mut duplicator = Duplicator::default();
    for &header in loops.order().iter().filter(|&&block| loops.is_header(block)) {
        let leaves = |block| cfg.successors(block).iter().any(|&to| !loops.contains(header, to));
        let (latches, entries): (Vec<_>, Vec<_>) =
            cfg.predecessors(header).iter().partition(|&&from| loops.contains(header, from));
        let data = &func.blocks[header];
        let is_test = matches!(data.terminator.kind, Exit::Branch(_))
            && leaves(header)
            && data.insts.len() <= limit;
        if is_test && !latches.into_iter().all(leaves) && can_copy(func, header) {
            let guard = duplicator.copy(func, header);
            entries
                .into_iter()
                .for_each(|from| func.blocks[from].terminator.redirect(header, guard));
        }
    }
    duplicator.finish(func);
}
