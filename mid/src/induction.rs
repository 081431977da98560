//! The counters of a loop, and how many times it runs.
//!
//! Integers wrap, signed ones too, so a loop is counted only if its counter cannot step over its bound.

use crate::analysis::{Relations, known_zeros};
use crate::appender::Appender;
use crate::ir::*;
use crate::nest::Nest;

/// A parameter of the header that changes by the same amount in each iteration.
#[derive(Clone, Copy)]
pub struct Counter {
    pub param: Value,
    pub start: Value,
    pub step: Value,
    /// `param + step`.
    pub next: Value,
}

/// A loop with one back edge.
pub struct Induction {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// Which of the latch's edges goes back.
    pub back: usize,
    pub counters: Vec<Counter>,
    pub count: Option<Count>,
}

/// A latch that goes round again while a counter has not reached an invariant bound.
#[derive(Clone, Copy)]
pub struct Count {
    pub counter: Counter,
    pub condition: Value,
    /// Whether it tests `counter.next`, rather than `counter.param`.
    tests_next: bool,
    /// `ine`, or a comparison that takes the counter first if that rises, and else the bound.
    op: Op,
    bound: Value,
    rises: bool,
    stride: u64,
}

impl Induction {
    pub fn of(func: &Function, nest: &Nest, header: Block) -> Option<Induction> {
        let &[preheader, latch] = nest.cfg.predecessors(header) else { return None };
        let back = nest.cfg.successors(latch).iter().position(|&to| to == header)?;
        let starts = &func.blocks[preheader].terminator.edges[0].args;
        let nexts = &func.blocks[latch].terminator.edges[back].args;
        let counter = |(index, &param): (usize, &Value)| {
            let Pure { op: Op::IAdd | Op::PtrAdd, args: [a, b, _], .. } =
                func.as_pure(nexts[index])?
            else {
                return None;
            };
            let step = [(a, b), (b, a)].into_iter().find(|it| it.0 == param)?.1;
            nest.is_invariant(header, step).then(|| Counter {
                param,
                start: starts[index],
                step,
                next: nexts[index],
            })
        };
        let counters = func.blocks[header].params.iter().enumerate().filter_map(counter).collect();
        let mut induction = Induction { preheader, header, latch, back, counters, count: None };
        induction.count = induction.find_count(func, nest);
        Some(induction)
    }

    fn find_count(&self, func: &Function, nest: &Nest) -> Option<Count> {
        let Exit::Branch(condition) = func.blocks[self.latch].terminator.kind else { return None };
        let Pure { op, args: [a, b, _], .. } =
            func.as_pure(condition).filter(|_| nest.leaves(self.header, self.latch))?;
        let (op, a, b) = if self.back == 0 { (op, a, b) } else { (op.opposite()?, b, a) };
        let is_first = nest.is_invariant(self.header, b);
        let (tested, bound) = if is_first { (a, b) } else { (b, a) };
        let counter = *self.counters.iter().find(|it| [it.param, it.next].contains(&tested))?;
        let ty = func.ty(tested);
        let step = ty.sign_extend(func.as_bits(counter.step)?);
        let (rises, stride) = (step > 0, step.unsigned_abs());

        // How far the bound is from where the counter would wrap.
        let bias = if matches!(op, Op::SLt | Op::SLe) { ty.sign_bit() } else { 0 };
        let (surely_ones, maybe_ones) = match func.as_bits(bound) {
            Some(bits) => (bits ^ bias, bits ^ bias),
            None => (known_zeros(func, bound) & bias, !known_zeros(func, bound) | bias),
        };
        let room = if rises { ty.mask() - maybe_ones } else { surely_ones };
        let stops = match op {
            // A pointer that missed its bound would leave its object.
            Op::INe => stride == 1 || func.as_op(counter.next, Op::PtrAdd).is_some(),
            Op::SLt | Op::ULt => is_first == rises && room >= stride.saturating_sub(1),
            Op::SLe | Op::ULe => is_first == rises && room >= stride,
            _ => false,
        };
        (stops
            && stride.is_power_of_two()
            && ty.bits() >= 32
            && nest.is_invariant(self.header, bound))
        .then_some(Count {
            counter,
            condition,
            tests_next: tested == counter.next,
            op,
            bound,
            rises,
            stride,
        })
    }

    /// Computes, before the loop, how many times its body starts unless some other exit is taken.
    /// Zero stands for one more than the largest number.
    pub fn trips(&self, func: &mut Function, nest: &Nest, count: Count) -> Value {
        let Count { counter, tests_next, op, bound, rises, stride, .. } = count;
        let ordered = |counter| if rises { [counter, bound] } else { [bound, counter] };
        let [low, high] = ordered(counter.start);
        let is_guarded = op != Op::INe
            && tests_next
            && Relations::in_block(func, &nest.cfg, &nest.dominators, self.preheader)
                .compare(func, op, low, high)
                == Some(true);
        let ty = func.ty(bound);
        let mut before = self.before(func);
        let first = match tests_next && !is_guarded {
            true => before.op(Op::IAdd, ty, &[counter.start, counter.step]),
            false => counter.start,
        };
        let [low, high] = ordered(first);
        let distance = before.op(Op::ISub, ty, &[high, low]);
        let is_strict = matches!(op, Op::SLt | Op::ULt);
        let inside = before.plus(distance, -i64::from(is_strict));
        let shift = before.func.bits(Type::I32, stride.ilog2().into());
        let steps = before.op(Op::LShr, ty, &[inside, shift]);
        if op == Op::INe || is_guarded {
            return before.plus(steps, 1);
        }
        let (repeats, more) = (before.op(op, Type::I1, &[low, high]), before.plus(steps, 2));
        let once = before.func.bits(ty, 1);
        before.op(Op::Select, ty, &[repeats, more, once])
    }

    pub fn before<'a>(&self, func: &'a mut Function) -> Appender<'a> {
        Appender { loc: func.blocks[self.latch].terminator.loc, func, block: self.preheader }
    }
}
