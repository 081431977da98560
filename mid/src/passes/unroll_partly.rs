//! Runs a counted loop several iterations at a time, with one test for them all.
//!
//! A new loop, made of copies of the body, does as many whole groups as there are. The old loop
//! then does what is left.

use super::unroll::{Cost, REQUESTED_LIMIT, loop_size};
use crate::analysis::rare_blocks;
use crate::appender::Appender;
use crate::duplicate::Duplicator;
use crate::induction::{Count, Induction};
use crate::ir::*;
use crate::nest::Nest;

/// Beyond this many copies, the test is too small a part of the work to matter.
const MAX_COPIES: usize = 4;
/// More variables than this are not all in registers.
const MAX_PASSED: usize = 12;

/// `limit` is the most that the copies of one loop may cost, unless the programmer asked for them.
pub fn run(func: &mut Function, limit: usize, cost: Cost) {
    if limit == 0 && func.blocks.values().all(|block| block.hints.unroll.is_none()) {
        return;
    }
    let Some(nest) = Nest::of(func) else { return };
    let rare = rare_blocks(func, &nest.cfg);
    let mut duplicator = Duplicator::default();
    for header in nest.innermost().filter(|&header| !rare.contains(header)) {
        if let Some(induction @ Induction { count: Some(count), .. }) =
            Induction::of(func, &nest, header)
            && let Some(size) = loop_size(func, &nest, header, cost)
        {
            let copies = match nest.unroll_hint(func, header) {
                // With more branches than one round a block, a loop gains little, and may well leave early.
                None if nest.blocks(header).len() > 3
                    || nest
                        .blocks(header)
                        .iter()
                        .any(|&it| it != induction.latch && nest.leaves(header, it)) =>
                {
                    1
                }
                // One that works off what an outer loop has gathered is mostly short.
                None if is_fed_back(func, &nest, count) => 1,
                None | Some(Hints::UNROLL_FULLY) => {
                    MAX_COPIES.min(limit * worth(func, &induction) / size)
                }
                Some(copies) => usize::from(copies).min(REQUESTED_LIMIT / size),
            };
            if copies > 1 {
                unroll(func, &nest, &mut duplicator, &induction, count, copies.ilog2());
            }
        }
    }
    duplicator.finish(func);
}

/// Whether a counter that falls by more than 1 starts from a variable of an outer loop.
fn is_fed_back(func: &Function, nest: &Nest, Count { counter, .. }: Count) -> bool {
    let falls_fast =
        func.as_bits(counter.step).is_some_and(|step| func.ty(counter.step).sign_extend(step) < -1);
    falls_fast
        && nest.home[counter.start].is_some_and(|home| nest.loops.around(home).next().is_some())
}

/// A loop that passes values along a row of variables also saves the copies that do so.
fn worth(func: &Function, &Induction { header, latch, back, .. }: &Induction) -> usize {
    let (params, args) =
        (&func.blocks[header].params, &func.blocks[latch].terminator.edges[back].args);
    let passed_along = args.iter().take(MAX_PASSED).filter(|arg| params.contains(arg)).count();
    1 + passed_along / 2
}

/// Whether it matters which GPU threads reach the instruction together.
fn is_convergent(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Barrier
            | Inst::Shuffle { .. }
            | Inst::Ballot { .. }
            | Inst::FirstLane { .. }
            | Inst::Call(_)
    )
}

/// Makes `1 << doublings` copies.
fn unroll(
    func: &mut Function,
    nest: &Nest,
    duplicator: &mut Duplicator,
    induction: &Induction,
    count: Count,
    doublings: u32,
) {
    let &Induction { preheader, header, latch, back, .. } = induction;
    let trips = induction.trips(func, nest, count);
    let is_too_short = func.as_bits(trips).is_some_and(|trips| trips >> doublings == 0);
    // Threads with different counts would part company between the two loops.
    let may_part = func.as_bits(trips).is_none()
        && nest.instructions(func, header).any(|it| is_convergent(&func[it]));
    if is_too_short || may_part {
        return;
    }
    func.remark(Verdict::Applied, "unroll", func.blocks[latch].terminator.loc, || {
        format!("the loop does {} iterations for each test", 1 << doublings)
    });
    let mut before = induction.before(func);
    let (ty, loc) = (before.func.ty(trips), before.loc);
    let shift = before.func.bits(Type::I32, doublings.into());
    let groups = before.op(Op::LShr, ty, &[trips, shift]);
    let has_groups = before.with(Op::INe, groups, 0);
    let entry = func.blocks[preheader].terminator.edges[0].clone();

    let (first, mut last) = duplicator.copy_iteration(func, nest.blocks(header), preheader, latch);
    for _ in 1..1 << doublings {
        let terminator = &mut func.blocks[last].terminator;
        *terminator = Terminator::jump(terminator.edges[back].clone(), loc);
        last = duplicator.copy_iteration(func, nest.blocks(header), last, latch).1;
    }
    [header, first].into_iter().for_each(|it| func.blocks[it].hints.unroll = Some(1));
    let left = func.add_param(first, ty, loc);
    let mut end = Appender { func, block: last, loc };
    let next = end.plus(left, -1);
    let has_more = end.with(Op::INe, next, 0);

    let after = func.new_block();
    let edges = func.blocks[last].terminator.edges.clone();
    let into_copies = |edge: &Edge, left| Edge {
        to: first,
        args: edge.args.iter().copied().chain([left]).collect(),
    };
    func.blocks[preheader].terminator =
        Terminator::branch(has_groups, into_copies(&entry, groups), entry, loc);
    func.blocks[last].terminator =
        Terminator::branch(has_more, into_copies(&edges[back], next), after, loc);

    // With its final value known, the new loop need not keep a counter that only the test used.
    let mut then = Appender { func, block: after, loc };
    let rest = then.with(Op::And, trips, (1 << doublings) - 1);
    let has_rest = then.with(Op::INe, rest, 0);
    let done = then.op(Op::ISub, ty, &[trips, rest]);
    let moved = then.op(Op::IMul, ty, &[done, count.counter.step]);
    let step = then.func.as_pure(count.counter.next).map_or(Op::IAdd, |pure| pure.op);
    let stop = then.op(step, ty, &[count.counter.start, moved]);
    duplicator.assume(after, count.counter.next, stop);
    func.blocks[after].terminator =
        Terminator::branch(has_rest, edges[back].clone(), edges[1 - back].clone(), loc);
}
