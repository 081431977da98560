//! Gives an innermost loop a pointer that steps through each array, in place of computing addresses
//! from a counter. If the counter then only ends the loop, one that counts down to zero replaces it.
//!
//! An address is taken apart into a root pointer, a constant and a sum of products. Accesses that
//! differ only in the constant share a pointer. All of it is exact, since addresses wrap as sums do.

use crate::appender::Appender;
use crate::induction::{Counter, Induction};
use crate::ir::*;
use crate::nest::Nest;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Each takes a register throughout the loop.
const MAX_POINTERS: usize = 6;
/// Each level may look at two operands.
const MAX_DEPTH: u32 = 6;

/// `value * times * factor`, where `value` is a counter or invariant, and `times` is invariant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Term {
    value: Value,
    times: Option<Value>,
    factor: i64,
}

#[derive(PartialEq)]
struct Walk {
    root: Value,
    terms: SmallVec<[Term; 3]>,
}

/// The accesses that can share one pointer, each with its constant offset.
struct Group {
    walk: Walk,
    accesses: Vec<(Value, i64)>,
}

struct Reducer<'a> {
    nest: &'a Nest,
    induction: Induction,
}

pub fn run(func: &mut Function) {
    let Some(nest) = Nest::of(func) else { return };
    let uses = func.use_counts();
    for header in nest.innermost() {
        let Some(induction) = Induction::of(func, &nest, header) else { continue };
        let reducer = Reducer { nest: &nest, induction };
        let mut groups = reducer.groups(func);
        let count = reducer.induction.count;
        let dying = count.filter(|count| {
            reducer.is_only_index(func, &uses, &groups, count.counter, count.condition)
        });
        if dying.is_none() {
            groups.retain(|group| {
                reducer.add_base(func, group).is_none() && reducer.saves_work(func, &uses, group)
            });
        }
        groups.iter().for_each(|group| reducer.add_pointer(func, &uses, group));
        if let Some(count) = dying {
            let trips = reducer.induction.trips(func, &nest, count);
            reducer.count_down(func, trips);
        }
    }
}

impl Reducer<'_> {
    fn counter(&self, value: Value) -> Option<&Counter> {
        self.induction.counters.iter().find(|counter| counter.param == value)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.nest.is_invariant(self.induction.header, value)
    }

    fn groups(&self, func: &Function) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for access in self.nest.instructions(func, self.induction.header) {
            if let Inst::Load { address, .. } | Inst::Store { args: [address, _], .. } =
                func[access]
                && let Some((walk, offset)) = self.take_apart(func, address)
            {
                match groups.iter().position(|group| group.walk == walk) {
                    Some(at) => groups[at].accesses.push((access, offset)),
                    None if groups.len() < MAX_POINTERS => {
                        groups.push(Group { walk, accesses: vec![(access, offset)] })
                    }
                    None => {}
                }
            }
        }
        groups
    }

    fn take_apart(&self, func: &Function, address: Value) -> Option<(Walk, i64)> {
        let (mut walk, mut constant) = (Walk { root: address, terms: SmallVec::new() }, 0);
        for _ in 0..MAX_DEPTH {
            match func.as_op(walk.root, Op::PtrAdd) {
                Some([base, offset, _])
                    if !self.is_invariant(walk.root) || func.as_bits(offset).is_some() =>
                {
                    let term = Term { value: offset, times: None, factor: 1 };
                    self.add_term(func, term, MAX_DEPTH, &mut walk, &mut constant)?;
                    walk.root = base;
                }
                _ => break,
            }
        }
        walk.terms.sort_unstable();
        let moves = walk.terms.iter().any(|term| self.counter(term.value).is_some());
        let is_linear = self.counter(walk.root).is_some() || self.is_invariant(walk.root);
        (moves && is_linear).then_some((walk, constant))
    }

    fn add_term(
        &self,
        func: &Function,
        term: Term,
        depth: u32,
        walk: &mut Walk,
        constant: &mut i64,
    ) -> Option<()> {
        let Term { value, times, factor } = term;
        let number = |value| func.as_bits(value).map(|bits| func.ty(value).sign_extend(bits));
        let mut add = |value, times, scale: i64| {
            let term = Term { value, times, factor: factor.wrapping_mul(scale) };
            self.add_term(func, term, depth.checked_sub(1)?, walk, constant)
        };
        match func.as_pure(value).map(|pure| (pure.op, pure.args[0], pure.args[1])) {
            _ if let (Some(number), Some(times)) = (number(value), times) => {
                add(times, None, number)
            }
            _ if let Some(number) = number(value) => {
                *constant = constant.wrapping_add(factor.wrapping_mul(number));
                Some(())
            }
            _ if self.is_invariant(value) || self.counter(value).is_some() => {
                walk.terms.push(term);
                Some(())
            }
            Some((Op::IAdd, a, b)) => add(a, times, 1).and(add(b, times, 1)),
            Some((Op::ISub, a, b)) => add(a, times, 1).and(add(b, times, -1)),
            Some((Op::Shl, a, b)) => {
                add(a, times, 1 << number(b).filter(|it| (0..31).contains(it))?)
            }
            Some((Op::IMul, a, b)) if let Some(number) = number(b) => add(a, times, number),
            Some((Op::IMul, a, b)) if times.is_none() && self.is_invariant(b) => add(a, Some(b), 1),
            Some((Op::IMul, a, b)) if times.is_none() && self.is_invariant(a) => add(b, Some(a), 1),
            _ => None,
        }
    }

    /// Whether the counter serves nothing but those accesses and the test that ends the loop.
    fn is_only_index(
        &self,
        func: &Function,
        uses: &SecondaryMap<Value, u32>,
        groups: &[Group],
        counter: Counter,
        test: Value,
    ) -> bool {
        let addresses =
            groups.iter().flat_map(|group| &group.accesses).map(|it| func[it.0].operands()[0]);
        let mut released: Vec<Value> = addresses.chain([test, counter.next]).collect();
        let mut lost: FxHashMap<Value, u32> = FxHashMap::default();
        while let Some(value) = released.pop() {
            let lost = lost.entry(value).or_default();
            *lost += 1;
            if *lost == uses[value] && func.as_pure(value).is_some() && !self.is_invariant(value) {
                released.extend(func[value].operands());
            }
        }
        lost.get(&counter.param) == Some(&uses[counter.param])
    }

    /// Beside a counter that stays, a pointer pays only if an addressing mode cannot do its job.
    fn saves_work(
        &self,
        func: &Function,
        uses: &SecondaryMap<Value, u32>,
        Group { walk, accesses }: &Group,
    ) -> bool {
        let is_indexed =
            matches!(walk.terms[..], [Term { times: None, factor: 1 | 2 | 4 | 8, .. }])
                && accesses.iter().all(|&(access, _)| {
                    let address = func[access].operands()[0];
                    func.base_and_offset(address).1 == 0 && uses[address] as usize <= accesses.len()
                });
        let is_each_time = |&(access, _): &(Value, i64)| {
            self.nest.home[access]
                .is_some_and(|home| self.nest.runs_each_time(self.induction.header, home))
        };
        !is_indexed && accesses.iter().any(is_each_time)
    }

    /// Turns `p[k + i]` into `q[i]`, where the access is too far from the loop's ends to step a pointer.
    fn add_base(&self, func: &mut Function, Group { walk, accesses }: &Group) -> Option<()> {
        let Induction { header, latch, .. } = self.induction;
        let (moving, fixed): (Vec<&Term>, _) =
            walk.terms.iter().partition(|term| self.counter(term.value).is_some());
        let (
            &[&Term { value: index, times: None, factor: factor @ (1 | 2 | 4 | 8) }],
            &[(access, offset)],
        ) = (&moving[..], &accesses[..])
        else {
            return None;
        };
        let is_between = self.nest.home[access].is_some_and(|home| home != header && home != latch);
        (is_between && self.is_invariant(walk.root) && (offset != 0 || !fixed.is_empty()))
            .then_some(())?;

        let (ty, before) = (func.pointer, &mut self.induction.before(func));
        let offset = before.func.bits(ty, offset as u64);
        let offset =
            fixed.iter().fold(offset, |sum, term| add_product(before, sum, term.value, term));
        let base = before.op(Op::PtrAdd, ty, &[walk.root, offset]);
        let rest = func.take_instructions(header);
        let scaled = Appender { loc: func.loc(access), func, block: header }.with(
            Op::Shl,
            index,
            factor.ilog2().into(),
        );
        func.blocks[header].insts.extend(rest);
        let address = func[access].operands()[0];
        func[address] = Pure::new(Op::PtrAdd, FastMath::empty(), &[base, scaled]).into();
        Some(())
    }

    fn add_pointer(
        &self,
        func: &mut Function,
        uses: &SecondaryMap<Value, u32>,
        Group { walk, accesses }: &Group,
    ) {
        let ty = func.pointer;
        let mut origin = accesses.iter().map(|it| it.1).min().unwrap_or(0);
        let before = &mut self.induction.before(func);
        let zero = before.func.bits(ty, 0);
        let root = self.counter(walk.root).map_or((walk.root, zero), |it| (it.start, it.step));
        let (mut offset, mut step) = (zero, root.1);
        for term in &walk.terms {
            let counter = self.counter(term.value);
            offset = add_product(before, offset, counter.map_or(term.value, |it| it.start), term);
            step = counter.map_or(step, |it| add_product(before, step, it.step, term));
        }
        // An address that outlives its iteration should be the pointer's next value, not its old one.
        let is_kept =
            |it: &(Value, i64)| uses[before.func[it.0].operands()[0]] as usize > accesses.len();
        if let Some(step) = before.func.as_bits(step).filter(|_| accesses.iter().any(is_kept)) {
            origin = origin.wrapping_sub(ty.sign_extend(step));
        }
        let offset = before.plus(offset, origin);
        let start = before.op(Op::PtrAdd, ty, &[root.0, offset]);
        let (pointer, _) = self.add_counter(func, Op::PtrAdd, start, step);
        for &(access, offset) in accesses {
            let distance = func.bits(ty, offset.wrapping_sub(origin) as u64);
            let address = func[access].operands()[0];
            func[address] = Pure::new(Op::PtrAdd, FastMath::empty(), &[pointer, distance]).into();
        }
    }

    /// Gives the new parameter, and its next value.
    fn add_counter(
        &self,
        func: &mut Function,
        op: Op,
        start: Value,
        step: Value,
    ) -> (Value, Value) {
        let Induction { preheader, header, latch, back, .. } = self.induction;
        let (ty, loc) = (func.ty(start), func.blocks[latch].terminator.loc);
        let param = func.add_param(header, ty, loc);
        let next = func.append_op(latch, op, ty, &[param, step], loc);
        func.blocks[preheader].terminator.edges[0].args.push(start);
        func.blocks[latch].terminator.edges[back].args.push(next);
        (param, next)
    }

    fn count_down(&self, func: &mut Function, trips: Value) {
        let minus_one = func.bits(func.ty(trips), u64::MAX);
        let (_, left) = self.add_counter(func, Op::IAdd, trips, minus_one);
        let mut latch = Appender { block: self.induction.latch, ..self.induction.before(func) };
        let test = latch.with(if self.induction.back == 0 { Op::INe } else { Op::IEq }, left, 0);
        func.blocks[self.induction.latch].terminator.kind = Exit::Branch(test);
    }
}

/// `sum` plus the term, with `value` in place of the term's own.
fn add_product(before: &mut Appender, sum: Value, value: Value, term: &Term) -> Value {
    let ty = before.func.ty(sum);
    let product = term.times.map_or(value, |times| before.op(Op::IMul, ty, &[value, times]));
    let product = before.with(Op::IMul, product, term.factor);
    before.op(Op::IAdd, ty, &[product, sum])
}
