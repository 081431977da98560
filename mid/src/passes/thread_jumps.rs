//! Where the way into a short block decides its branch, gives that edge its own copy of the block,
//! which goes straight on. An edge may decide by its constant arguments, or by the tests before it.

use crate::analysis::{Cfg, Dominators, Relations};
use crate::duplicate::Duplicator;
use crate::fold::evaluate_under;
use crate::ir::*;
use crate::ssa::incoming_edges;

/// Most of a block this short computes its condition, and disappears from the copy.
const MAX_COPIED: usize = 4;

pub fn run(func: &mut Function) {
    let (cfg, incoming) = (Cfg::of(func), incoming_edges(func));
    let dominators = std::cell::LazyCell::new(|| Dominators::new(&cfg));
    let mut duplicator = Duplicator::default();
    // Later blocks first: a copy then starts with its edges as they will stay.
    for &block in cfg.order().iter().rev() {
        let BlockData { insts, terminator, .. } = &func.blocks[block];
        let is_short =
            insts.len() <= MAX_COPIED && insts.iter().all(|&value| func.as_pure(value).is_some());
        // Jumping past a loop's header would give the loop a second entry.
        if incoming[block].len() < 2
            || terminator.edges.len() < 2
            || !is_short
            || cfg.is_reentered(block)
        {
            continue;
        }
        for &(from, index) in &incoming[block] {
            let args = &func.blocks[from].terminator.edges[index as usize].args;
            let known = func.blocks[block]
                .params
                .iter()
                .zip(args)
                .filter_map(|(&param, &arg)| Some((param, func.as_bits(arg)?)))
                .collect();
            let Some(taken) = func.blocks[block].terminator.decided_edge(|value| {
                evaluate_under(func, value, &known).or_else(|| {
                    let relations =
                        Relations::on_edge(func, &cfg, &dominators, from, index as usize);
                    relations.decide(func, value).map(u64::from)
                })
            }) else {
                continue;
            };
            let copy = duplicator.copy(func, block);
            let terminator = &mut func.blocks[copy].terminator;
            *terminator = Terminator::jump(terminator.edges[taken].clone(), terminator.loc);
            func.blocks[from].terminator.edges[index as usize].to = copy;
        }
    }
    duplicator.finish(func);
}
