//! Unrolls short loops that run a known number of times.
//!
//! It only puts that many copies of the body in front of the loop, which is right whatever the
//! number. Folding then finds that the loop itself is never reached.

use crate::duplicate::{Duplicator, can_copy};
use crate::fold::evaluate_under;
use crate::ir::*;
use crate::nest::Nest;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Each round does the innermost loops.
const MAX_NESTING: usize = 3;
/// However many loops it has, a function grows by at most this many times the limit in a round.
const MAX_LOOPS: usize = 32;
/// A loop may grow by this factor, beyond the limit, if at least as large a share of it folds away.
const MAX_GROWTH: usize = 4;
/// What folds is searched one by one, so no more is looked for.
const MAX_FOLDED: usize = 32;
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
                None => {
                    let room = room.saturating_sub(REQUESTED_LIMIT);
                    let folded = folded_size(func, &nest, [preheader, header, latch], cost);
                    let repaid = if folded * MAX_GROWTH >= size {
                        MAX_GROWTH * size / (size - folded)
                    } else {
                        0
                    };
                    (limit / size).max(repaid).min(room / size)
                }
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

/// What the operations cost that depend only on counters, and so are constants in each copy.
fn folded_size(
    func: &Function,
    nest: &Nest,
    [preheader, header, latch]: [Block; 3],
    cost: Cost,
) -> usize {
    let mut known: SmallVec<[Value; 8]> = SmallVec::new();
    let back = func.blocks[latch].terminator.edges.iter().filter(|edge| edge.to == header);
    let args =
        func.blocks[preheader].terminator.edges[0].args.iter().zip(back.flat_map(|it| &it.args));
    for (&param, (&start, &next)) in func.blocks[header].params.iter().zip(args) {
        let counts = func
            .as_op(next, Op::IAdd)
            .is_some_and(|it| it[0] == param && func.as_bits(it[1]).is_some());
        known.extend((counts && func.as_bits(start).is_some()).then_some(param));
    }
    let mut size = 0;
    for value in nest.instructions(func, header) {
        let is_known = |it: &Value| func.as_bits(*it).is_some() || known.contains(it);
        if (1..MAX_FOLDED).contains(&known.len())
            && func.as_pure(value).is_some_and(|pure| pure.operands().iter().all(is_known))
        {
            known.push(value);
            size += cost(func, value);
        }
    }
    size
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
