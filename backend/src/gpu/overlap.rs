//! Puts the loads of several iterations of a counted loop in flight at once.
//!
//! A thread stalls when it first needs a loaded value, so a short loop spends most of its time with
//! one load outstanding. This puts a second loop in front of it, which runs while several iterations
//! remain, and does all their loads first. Everything else keeps its order, so sums round as before.
//!
//! ```text
//! for (; i < n - 3 * step; i += 4 * step) { four loads; four bodies }
//! for (; i < n; i += step) { load; body }
//! ```

use super::Abilities;
use super::accesses::Place;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::analysis::{Cfg, known_zeros};
use minicc_mid::fold::evaluate;
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;

/// A longer body has enough work of its own to cover its loads.
const MAX_BODY: usize = 48;
/// An iteration that loads more keeps the memory busy by itself.
const MAX_BYTES: u32 = 32;
/// With more, it has enough loads in flight, if they fill its share of registers.
const FEW_ARRAYS: usize = 2;
const MAX_ITERATIONS: u32 = 4;
/// In blocks, from the test that enters a loop to the loop.
const MAX_GUARD_DISTANCE: usize = 3;

/// A loop of one block, which repeats while `counter + step` is below `bound`.
struct CountedLoop {
    block: Block,
    counter: Value,
    step: Value,
    bound: Value,
    /// `slt` or `ult`.
    below: Op,
    /// Each parameter that grows by the same amount every time, with its next value.
    inductions: Vec<(Value, Value)>,
    /// Those that can be done for a later iteration before this one's other work.
    loads: Vec<Value>,
    iterations: u32,
}

pub fn run(func: &mut Function, abilities: &Abilities) {
    let repeats = |(block, data): &(Block, &BlockData)| {
        data.insts.len() <= MAX_BODY && data.terminator.successors().any(|to| to == *block)
    };
    let counted = |func: &Function, block| CountedLoop::at(func, block, abilities.bytes_in_flight);
    let mut loops: Vec<_> =
        func.blocks.iter().filter(repeats).filter_map(|it| counted(func, it.0)).collect();
    if loops.is_empty() {
        return;
    }
    let cfg = Cfg::of(func);
    loops.retain(|it| it.is_guarded(func, &cfg));
    pass_results_as_arguments(func, &loops);
    let cfg = Cfg::of(func);
    for block in loops.into_iter().map(|it| it.block) {
        // One loop's results may be another's step or bound, which have been renamed.
        let Some(entry) = counted(func, block).map(|it| it.add_wide_loop(func)) else { continue };
        func.blocks[cfg.predecessors(block)[0]].terminator.redirect(block, entry);
    }
}

/// Sends each loop's exit through a block that receives all that is used later, so that the new loop
/// can leave the same way.
fn pass_results_as_arguments(func: &mut Function, loops: &[CountedLoop]) {
    let mut home: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    for &CountedLoop { block, .. } in loops {
        func.blocks[block].values().for_each(|value| home[value] = Some(block));
        let after = func.new_block();
        let terminator = &mut func.blocks[block].terminator;
        let onward = std::mem::replace(&mut terminator.edges[1], after.into());
        func.blocks[after].terminator = Terminator::jump(onward, terminator.loc);
    }
    let mut received: FxHashMap<Value, Value> = FxHashMap::default();
    let mut results = Vec::new();
    let after: FxHashMap<_, _> =
        loops.iter().map(|it| (it.block, func.blocks[it.block].terminator.edges[1].to)).collect();
    for block in func.blocks.keys() {
        let mut rename = |func: &mut Function, value: Value| match home[value] {
            Some(from) if from != block => *received.entry(value).or_insert_with(|| {
                results.push((from, value));
                func.add_param(after[&from], func.ty(value), func.loc(value))
            }),
            _ => value,
        };
        for index in 0..func.blocks[block].insts.len() {
            let value = func.blocks[block].insts[index];
            for at in 0..func[value].operands().len() {
                func[value].operands_mut()[at] = rename(func, func[value].operands()[at]);
            }
        }
        let mut terminator = std::mem::take(&mut func.blocks[block].terminator);
        terminator.operands_mut().for_each(|operand| *operand = rename(func, *operand));
        func.blocks[block].terminator = terminator;
    }
    results
        .into_iter()
        .for_each(|(from, value)| func.blocks[from].terminator.edges[1].args.push(value));
}

impl CountedLoop {
    fn at(func: &Function, block: Block, bytes_in_flight: u32) -> Option<Self> {
        let data = &func.blocks[block];
        let Terminator { kind: Exit::Branch(condition), edges, .. } = &data.terminator else {
            return None;
        };
        let Pure { op: below @ (Op::SLt | Op::ULt), args: [next, bound, _], .. } =
            func.as_pure(*condition)?
        else {
            return None;
        };
        let is_inside = |value: Value| data.values().any(|it| it == value);
        if edges[0].to != block || edges[1].to == block || data.hints.unroll.is_some() {
            return None;
        }
        let step_of = |(&param, &next): (&Value, &Value)| {
            let Pure { op: Op::IAdd | Op::PtrAdd, args: [a, b, _], .. } = func.as_pure(next)?
            else {
                return None;
            };
            let step = [(a, b), (b, a)].into_iter().find(|it| it.0 == param && !is_inside(it.1))?.1;
            Some((param, next, step))
        };
        let steps: Vec<_> = data.params.iter().zip(&edges[0].args).filter_map(step_of).collect();
        let &(counter, _, step) = steps.iter().find(|it| it.1 == next && !is_inside(bound))?;

        // What any later iteration will compute, as soon as its counters are known.
        let mut foreseen = EntitySet::new();
        foreseen.extend(steps.iter().map(|it| it.0));
        let mut places = Vec::new();
        for &value in &data.insts {
            let operands = func[value].operands();
            if func.as_pure(value).is_none() {
                places.push((value, Place::of_any(func, value)?));
            } else if operands.iter().all(|&it| foreseen.contains(it) || !is_inside(it)) {
                foreseen.insert(value);
            }
        }
        let can_go_first = |&(index, &(load, place)): &(usize, &(Value, Place))| {
            let is_passed = |(at, &(_, other)): (usize, &(Value, Place))| {
                !place.may_share_object(func, other)
                    || ((at > index || !place.conflicts(func, other))
                        && is_own_element(func, counter, [place, other], &is_inside))
            };
            !place.writes
                && matches!(place.access.space, Space::Global | Space::Constant)
                && foreseen.contains(func[load].operands()[0])
                && places.iter().enumerate().all(is_passed)
        };
        let (loads, mut arrays): (Vec<_>, Vec<_>) =
            places.iter().enumerate().filter(can_go_first).map(|(_, it)| (it.0, it.1.base)).unzip();
        arrays.sort_unstable();
        arrays.dedup();
        let bytes: u32 = loads.iter().map(|&load| func.ty(load).bytes().max(4)).sum();
        let iterations = match bytes_in_flight.checked_div(bytes)? {
            0 => return None,
            1 if arrays.len() > FEW_ARRAYS => return None,
            _ if bytes > MAX_BYTES => return None,
            1..MAX_ITERATIONS => 2,
            _ => MAX_ITERATIONS,
        };
        let inductions = steps.iter().map(|it| (it.0, it.1)).collect();
        Some(Self { block, counter, step, bound, below, inductions, loads, iterations })
    }

    fn counter_index(&self, func: &Function) -> usize {
        func.blocks[self.block]
            .params
            .iter()
            .position(|&it| it == self.counter)
            .expect("a parameter")
    }

    /// Whether the loop has one way in, on which the counter is known to be below the bound.
    fn is_guarded(&self, func: &Function, cfg: &Cfg) -> bool {
        let &[before, _] = cfg.predecessors(self.block) else { return false };
        let edge = func.blocks[before].terminator.edges.iter().find(|edge| edge.to == self.block);
        let Some(first) = edge.map(|edge| edge.args[self.counter_index(func)]) else {
            return false;
        };
        if let Some((first, bound)) = func.as_bits(first).zip(func.as_bits(self.bound)) {
            return evaluate(self.below, Type::I1, func.ty(self.counter), &[first, bound])
                == Some(1);
        }
        let back = |&(from, _): &(Block, Block)| match cfg.predecessors(from) {
            &[only] => Some((only, from)),
            _ => None,
        };
        std::iter::successors(Some((before, self.block)), back).take(MAX_GUARD_DISTANCE).any(
            |(from, to)| {
                let Terminator { kind: Exit::Branch(test), edges, .. } =
                    &func.blocks[from].terminator
                else {
                    return false;
                };
                let holds = match func.as_pure(*test) {
                    // Nothing is unsigned and below zero, so that test has been simplified.
                    Some(Pure { op: Op::INe, args: [bound, zero, _], .. }) => {
                        (self.below, bound, zero, func.as_bits(zero))
                            == (Op::ULt, self.bound, first, Some(0))
                    }
                    Some(Pure { op, args: [a, b, _], .. }) => {
                        (op, a, b) == (self.below, first, self.bound)
                    }
                    None => false,
                };
                holds && edges[0].to == to && edges[1].to != to
            },
        )
    }

    /// Gives the block that now stands for the loop's entry.
    fn add_wide_loop(&self, func: &mut Function) -> Block {
        let original = func.blocks[self.block].clone();
        let (Terminator { edges, loc, .. }, counter) =
            (original.terminator.clone(), self.counter_index(func));
        // Most of the loop's results are what it would have started its next iteration with.
        let mut carried = edges[0].args.to_vec();
        carried.extend(edges[1].args.iter().filter(|result| !edges[0].args.contains(result)));
        let [entry, wide, rest] = [(); 3].map(|()| func.new_block());
        let count = original.params.len();
        let [mut first, current, left] = [(entry, count), (wide, count), (rest, carried.len())]
            .map(|(block, count)| -> Vec<_> {
                carried[..count].iter().map(|&it| func.add_param(block, func.ty(it), loc)).collect()
            });
        let limit = self.limit(func, entry, loc);
        let branch =
            |func: &mut Function, block, (below, counter, limit), [then, other]: [Edge; 2]| {
                let test = func.append_op(block, below, Type::I1, &[counter, limit], loc);
                func.blocks[block].terminator = Terminator::branch(test, then, other, loc);
            };
        let onward = |args: &[Value]| {
            [Edge { to: wide, args: args[..count].into() }, Edge { to: rest, args: args.into() }]
        };
        // Whoever skips the wide loop passes the next test, and so needs no results.
        first.extend(carried[count..].iter().map(|&result| func.bits(func.ty(result), 0)));
        branch(func, entry, (Op::ULt, first[counter], limit), onward(&first));

        let last = self.copy_iterations(func, &original, wide, &current);
        let next: Vec<_> = carried.iter().map(|&value| last.of(value)).collect();
        branch(func, wide, (Op::ULt, next[counter], limit), onward(&next));

        let results =
            edges[1].args.iter().filter_map(|result| carried.iter().position(|it| it == result));
        let leave = Edge { to: edges[1].to, args: results.map(|index| left[index]).collect() };
        let go_on = Edge { to: self.block, args: left[..count].into() };
        branch(func, rest, (self.below, left[counter], self.bound), [go_on, leave]);
        entry
    }

    /// A counter that is below this, as an unsigned number, has all the iterations before it, and
    /// does not wrap during them.
    fn limit(&self, func: &mut Function, block: Block, loc: Loc) -> Value {
        let (ty, later) = (func.ty(self.counter), u64::from(self.iterations) - 1);
        let largest = if self.below == Op::SLt { ty.mask() >> 1 } else { ty.mask() };
        let is_small = !known_zeros(func, self.step) <= largest / later;
        let [later, most, largest] = [later, largest / later, largest].map(|it| func.bits(ty, it));
        let mut op = |op: Op, args: &[Value]| {
            func.append_op(block, op, if op.gives_truth() { Type::I1 } else { ty }, args, loc)
        };
        let mut reach = op(Op::IMul, &[self.step, later]);
        if !is_small {
            let fits = op(Op::ULe, &[self.step, most]);
            reach = op(Op::Select, &[fits, reach, largest]);
        }
        let is_short = op(self.below, &[self.bound, reach]);
        let larger = op(Op::Select, &[is_short, reach, self.bound]);
        op(Op::ISub, &[larger, reach])
    }

    /// Gives the last iteration.
    fn copy_iterations(
        &self,
        func: &mut Function,
        original: &BlockData,
        wide: Block,
        params: &[Value],
    ) -> Iteration {
        let carried = || original.params.iter().copied().zip(&original.terminator.edges[0].args);
        let mut foreseen = vec![Iteration(carried().map(|it| it.0).zip(params.to_vec()).collect())];
        let first_counter = foreseen[0].of(self.counter);
        for number in 0..self.iterations {
            let current = foreseen.last_mut().expect("it starts with one");
            self.extend_counter(func, original, wide, current, (first_counter, number));
            self.loads.iter().for_each(|&load| _ = current.foresee(func, original, wide, load));
            let advance = |&(param, next)| (param, current.foresee(func, original, wide, next));
            let next = Iteration(self.inductions.iter().map(advance).collect());
            foreseen.push(next);
        }
        foreseen.pop();
        let finish = |previous: Option<Iteration>, mut current: Iteration| {
            if let Some(previous) = previous {
                current.0.extend(carried().map(|(param, &next)| (param, previous.of(next))));
            }
            original.insts.iter().for_each(|&value| _ = current.copy(func, wide, value));
            Some(current)
        };
        foreseen.into_iter().fold(None, finish).expect("there are several")
    }

    /// The counter does not wrap here, so a constant step can be added after it is widened, where
    /// it becomes the offset of an address.
    fn extend_counter(
        &self,
        func: &mut Function,
        original: &BlockData,
        wide: Block,
        iteration: &mut Iteration,
        (first, number): (Value, u32),
    ) {
        let Some(step) = func.as_bits(self.step) else { return };
        for &value in &original.insts {
            if let Some(Pure { op, args: [operand, ..], .. }) = func.as_pure(value)
                && operand == self.counter
                && (op == Op::ZExt || (op, self.below) == (Op::SExt, Op::SLt))
            {
                let (ty, loc) = (func.ty(value), func.loc(value));
                let start = func.append_op(wide, Op::ZExt, ty, &[first], loc);
                let distance = func.bits(ty, step.wrapping_mul(number.into()));
                let sum = func.append_op(wide, Op::IAdd, ty, &[start, distance], loc);
                iteration.0.insert(value, sum);
            }
        }
    }
}

/// Whether both lie in the element that the counter picks from one array, so that each iteration
/// has bytes of its own.
fn is_own_element(
    func: &Function,
    counter: Value,
    [one, other]: [Place; 2],
    is_inside: &dyn Fn(Value) -> bool,
) -> bool {
    let Some([array, scaled, _]) = func.as_op(one.base, Op::PtrAdd) else { return false };
    let (index, size) = match func.as_op(scaled, Op::Shl) {
        Some([index, shift, _]) if let Some(shift @ ..16) = func.as_bits(shift) => {
            (index, 1 << shift)
        }
        _ => (scaled, 1),
    };
    let widened = func.as_op(index, Op::SExt).or(func.as_op(index, Op::ZExt));
    one.base == other.base
        && !is_inside(array)
        && widened.map_or(index, |args| args[0]) == counter
        && one.end().max(other.end()) - one.offset.min(other.offset) <= size
}

/// The copy of each of the loop's values that has been made for one iteration.
struct Iteration(FxHashMap<Value, Value>);

impl Iteration {
    fn of(&self, value: Value) -> Value {
        *self.0.get(&value).unwrap_or(&value)
    }

    fn copy(&mut self, func: &mut Function, to: Block, value: Value) -> Value {
        if !self.0.contains_key(&value) {
            let mut inst = func[value].clone();
            inst.operands_mut().iter_mut().for_each(|operand| *operand = self.of(*operand));
            self.0.insert(value, func.append(to, inst, func.ty(value), func.loc(value)));
        }
        self.of(value)
    }

    /// Copies a value, after those of the loop's that it needs.
    fn foresee(&mut self, func: &mut Function, from: &BlockData, to: Block, value: Value) -> Value {
        if self.0.contains_key(&value) || !from.insts.contains(&value) {
            return self.of(value);
        }
        for operand in func[value].operands().to_vec() {
            self.foresee(func, from, to, operand);
        }
        self.copy(func, to, value)
    }
}
