//! Unrolls short loops that run a known number of times.
//!
//! It only puts that many copies of the body in front of the loop, which is right whatever the
//! number. Folding then finds that the loop itself is never reached.

use crate::analysis::{Cfg, Dominators, Loops};
use crate::duplicate::{Duplicator, can_copy};
use crate::fold::evaluate_under;
use crate::ir::*;
use crate::ssa::add_preheaders;
use rustc_hash::FxHashMap;

/// Each round does the innermost loops.
const MAX_NESTING: usize = 3;
/// However many loops it has, a function grows by at most this many times the limit in a round.
const MAX_LOOPS: usize = 32;

/// `limit` is the most that one unrolled loop may cost. `tidy` runs after each round.
pub fn run(
    func: &mut Function,
    limit: usize,
    cost: &dyn Fn(&Function, Value) -> usize,
    tidy: impl Fn(&mut Function),
) {
    for _ in 0..MAX_NESTING {
        if limit == 0 || !add_preheaders(func) {
            return;
        }
        let cfg = Cfg::of(func);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut duplicator = Duplicator::default();
        let mut room = MAX_LOOPS * limit;
        for &header in loops.order().iter().filter(|&&block| loops.is_header(block)) {
            let blocks = &loops.order()[loops.span(header)];
            let &[preheader, latch] = cfg.predecessors(header) else { continue };
            if blocks[1..].iter().any(|&block| loops.is_header(block))
                || !blocks.iter().all(|&block| can_copy(func, block))
            {
                continue;
            }
            let body = blocks
                .iter()
                .flat_map(|&block| &func.blocks[block].insts)
                .map(|&value| cost(func, value));
            let size = blocks.len() + body.sum::<usize>();
            if let Some(trips) =
                trip_count(func, [preheader, header, latch], limit.min(room) / size)
            {
                room -= trips * size;
                peel(func, &mut duplicator, [preheader, latch], blocks, trips);
            }
        }
        if !duplicator.finish(func) {
            return;
        }
        tidy(func);
    }
}

/// Runs the loop on whichever of its parameters start as constants.
fn trip_count(
    func: &Function,
    [preheader, header, latch]: [Block; 3],
    most: usize,
) -> Option<usize> {
    let Terminator { kind: Exit::Branch(condition), edges, .. } = &func.blocks[latch].terminator
    else {
        return None;
    };
    let repeats_when = u64::from(edges[0].to == header);
    let mut arriving = &func.blocks[preheader].terminator.edges[0];
    let mut known: FxHashMap<Value, u64> = FxHashMap::default();
    for trips in 1..=most {
        let params = func.blocks[header].params.iter().zip(&arriving.args);
        known = params
            .filter_map(|(&param, &arg)| Some((param, evaluate_under(func, arg, &known)?)))
            .collect();
        if evaluate_under(func, *condition, &known)? != repeats_when {
            return Some(trips);
        }
        arriving = &edges[1 - repeats_when as usize];
    }
    None
}

fn peel(
    func: &mut Function,
    duplicator: &mut Duplicator,
    [mut before, latch]: [Block; 2],
    blocks: &[Block],
    trips: usize,
) {
    let header = blocks[0];
    for _ in 0..trips {
        let copies: FxHashMap<Block, Block> =
            blocks.iter().map(|&block| (block, duplicator.copy(func, block))).collect();
        for block in blocks {
            let edges = func.blocks[copies[block]]
                .terminator
                .edges
                .iter_mut()
                .filter(|edge| edge.to != header);
            edges.for_each(|edge| edge.to = *copies.get(&edge.to).unwrap_or(&edge.to));
        }
        func.blocks[before].terminator.redirect(header, copies[&header]);
        before = copies[&latch];
    }
}
