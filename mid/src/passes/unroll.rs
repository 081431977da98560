//! Unrolls short loops that run a known number of times.
//!
//! It only puts that many copies of the body in front of the loop, which is right whatever the
//! number. Folding then finds that the loop itself is never reached.

use crate::duplicate::{Duplicator, can_copy};
use crate::fold::evaluate_under;
use crate::ir::*;
use crate::nest::Nest;
use rustc_hash::FxHashMap;

/// Each round does the innermost loops.
const MAX_NESTING: usize = 3;
/// However many loops it has, a function grows by at most this many times the limit in a round.
const MAX_LOOPS: usize = 32;
/// The most that a loop may cost once it is unrolled because the programmer asked.
pub const REQUESTED_LIMIT: usize = 16_000;

pub type Cost<'a> = &'a dyn Fn(&Function, Value) -> usize;

/// `limit` is the most that one unrolled loop may cost. `tidy` runs after each round.
pub fn run(func: &mut Function, limit: usize, cost: Cost, tidy: impl Fn(&mut Function)) {
    for _ in 0..MAX_NESTING {
        let Some(nest) = Nest::of(func) else { return };
        let mut duplicator = Duplicator::default();
        let mut room = MAX_LOOPS * limit + REQUESTED_LIMIT;
        for header in nest.innermost() {
            let &[preheader, latch] = nest.cfg.predecessors(header) else { continue };
            let Some(size) = loop_size(func, &nest, header, cost) else { continue };
            let most = match nest.unroll_hint(func, header) {
                Some(copies) => (room.min(REQUESTED_LIMIT) / size).min(copies.into()),
                None => limit.min(room.saturating_sub(REQUESTED_LIMIT)) / size,
            };
            if let Some(trips) = trip_count(func, [preheader, header, latch], most) {
                room -= trips * size;
                func.remark(Verdict::Applied, "unroll", func.blocks[latch].terminator.loc, || {
                    format!("the loop runs {trips} times, and becomes as many copies of its body")
                });
                let mut before = preheader;
                for _ in 0..trips {
                    before = duplicator.copy_iteration(func, nest.blocks(header), before, latch).1;
                }
            }
        }
        if !duplicator.finish(func) {
            return;
        }
        tidy(func);
    }
}

/// What one copy of a loop's body costs, if it can be copied.
pub fn loop_size(func: &Function, nest: &Nest, header: Block, cost: Cost) -> Option<usize> {
    let blocks = nest.blocks(header);
    let body = nest.instructions(func, header).map(|value| cost(func, value));
    blocks.iter().all(|&block| can_copy(func, block)).then(|| blocks.len() + body.sum::<usize>())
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
