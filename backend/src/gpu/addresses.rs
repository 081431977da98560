//! Takes each address apart into a sum, and adds it up again in the order that suits a GPU.
//!
//! What a loop does not change comes first, and is computed before the loop. What all threads share
//! comes before what differs, so that it can stay in scalar registers. The constant comes last, where
//! an instruction takes it for nothing; and accesses that differ only by it now have the same base.

use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, Dominators, Loops, known_zeros};
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An index is seldom nested deeper, and each level may double the terms.
const MAX_DEPTH: u32 = 6;
/// Each value that is moved out of a loop takes registers all through it.
const MAX_HOISTED: u32 = 12;
/// Of the loops around an access, only so many are looked at.
const MAX_LOOPS: usize = 4;

/// `scale * extension(value)`.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    extension: Option<Op>,
    scale: u64,
}

#[derive(Default)]
struct Sum {
    terms: SmallVec<[Term; 4]>,
    constant: u64,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    home: Option<Block>,
    /// A guess at whether threads differ in it. It only guides the order.
    varies: bool,
}

struct Rebuilder<'a> {
    func: &'a mut Function,
    dominators: Dominators,
    loops: Loops,
    facts: SecondaryMap<Value, Facts>,
    made: FxHashMap<(Op, [Value; 3]), Value>,
    hoisted: SecondaryMap<Block, u32>,
    /// Of the current access.
    block: Block,
    loc: Loc,
    ty: Type,
}

pub fn run(func: &mut Function) {
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let (facts, made, hoisted, loc) = Default::default();
    let (block, ty) = (Block::ENTRY, Type::I64);
    let mut this = Rebuilder { func, dominators, loops, facts, made, hoisted, block, loc, ty };
    cfg.order().iter().for_each(|&block| this.visit(block));
}

impl Rebuilder<'_> {
    fn visit(&mut self, block: Block) {
        self.block = block;
        let is_caller_s = block == Block::ENTRY && self.func.kernel.is_none();
        for &param in &self.func.blocks[block].params {
            self.facts[param] =
                Facts { home: Some(block), varies: is_caller_s || self.facts[param].varies };
        }
        for value in self.func.take_instructions(block) {
            if self.func[value].access_mut().is_some() {
                self.loc = self.func.loc(value);
                self.func[value].operands_mut()[0] = self.rebuilt(self.func[value].operands()[0]);
            }
            self.place(block, value);
        }
        for edge in &self.func.blocks[block].terminator.edges {
            for (&arg, &param) in edge.args.iter().zip(&self.func.blocks[edge.to].params) {
                self.facts[param].varies |= self.facts[arg].varies;
            }
        }
    }

    fn place(&mut self, block: Block, value: Value) {
        let varies = match self.func[value] {
            Inst::Grid { query, .. } => query == GridQuery::ThreadIdx,
            Inst::Pure { .. }
            | Inst::Load { access: Access { space: Space::Constant, .. }, .. } => {
                self.func[value].operands().iter().any(|&it| self.facts[it].varies)
            }
            _ => true,
        };
        self.facts[value] = Facts { home: Some(block), varies };
        self.func.blocks[block].insts.push(value);
    }

    /// The loops around the access that do not define the value.
    fn loops_outside(&self, value: Value) -> usize {
        let home = self.facts[value].home;
        let is_outside = |&header: &Block| home.is_none_or(|it| !self.loops.contains(header, it));
        self.loops.around(self.block).take(MAX_LOOPS).take_while(is_outside).count()
    }

    /// Lower ranks are added first.
    fn rank(&self, value: Value) -> (usize, bool) {
        (MAX_LOOPS - self.loops_outside(value), self.facts[value].varies)
    }

    fn rebuilt(&mut self, address: Value) -> Value {
        self.ty = self.func.ty(address);
        let narrowed = self.func.as_op(address, Op::Trunc);
        let (mut root, mut sum) = (narrowed.map_or(address, |args| args[0]), Sum::default());
        for _ in 0..MAX_DEPTH {
            let Some([start, offset, _]) = self.func.as_op(root, Op::PtrAdd) else { break };
            self.gather(&mut sum, Term { value: offset, extension: None, scale: 1 }, MAX_DEPTH);
            root = start;
        }
        sum.terms.reverse();
        sum.terms.sort_by_key(|term| self.rank(term.value));
        let base = match self.ty {
            Type::I32 => self.narrow_sum(root, &sum.terms),
            _ => self.wide_sum(root, &sum.terms),
        };
        if sum.constant & self.ty.mask() == 0 {
            return base;
        }
        let constant = self.func.bits(self.ty, sum.constant);
        let offset = Pure::new(Op::PtrAdd, FastMath::empty(), &[base, constant]);
        let address = self.func.create(offset.into(), self.ty, self.loc);
        self.place(self.block, address);
        address
    }

    /// Adds a term to the sum, in pieces if that frees a constant or parts values of different rank.
    fn gather(&self, sum: &mut Sum, term: Term, depth: u32) {
        let (func, Term { value, extension, scale }) = (&*self.func, term);
        if let Some(bits) = func.as_bits(value) {
            let bits =
                if extension == Some(Op::SExt) { Type::I32.sign_extend(bits) as u64 } else { bits };
            sum.constant = sum.constant.wrapping_add(bits.wrapping_mul(scale));
            return;
        }
        let Some(Pure { op, args: [a, b, _], .. }) = func.as_pure(value).filter(|_| depth > 0)
        else {
            return sum.terms.push(term);
        };
        let (count, constant) = (sum.terms.len(), sum.constant);
        let mut part = |value, extension, factor: u64| {
            self.gather(
                sum,
                Term { value, extension, scale: scale.wrapping_mul(factor) },
                depth - 1,
            )
        };
        let known = (op.arity() == 2).then(|| func.as_bits(b)).flatten();
        match (op, extension, known) {
            // Only the low half of a narrow address counts, so there a sum may wrap.
            (Op::ZExt | Op::SExt, None, _) if func.ty(a) == Type::I32 => {
                return part(a, (self.ty == Type::I64).then_some(op), 1);
            }
            (Op::Shl, None, Some(shift @ ..32)) => part(a, None, 1 << shift),
            (Op::IMul, None, Some(factor)) => part(a, None, factor),
            (Op::ISub, None, _) if self.ty == Type::I32 => {
                [(a, 1), (b, u64::MAX)].into_iter().for_each(|it| part(it.0, None, it.1))
            }
            (Op::IAdd, None, _) => [a, b].into_iter().for_each(|it| part(it, None, 1)),
            (Op::IAdd | Op::Or, _, Some(added)) if adds_exactly(func, op, a, added) => {
                [a, b].into_iter().for_each(|it| part(it, extension, 1))
            }
            _ => return sum.terms.push(term),
        }
        let pieces = &sum.terms[count..];
        let are_mixed = pieces.iter().any(|it| self.rank(it.value) != self.rank(pieces[0].value));
        let is_scaled = pieces.len() == 1 && matches!(op, Op::Shl | Op::IMul);
        if sum.constant == constant && !is_scaled && !(are_mixed && self.ty == Type::I64) {
            sum.terms.truncate(count);
            sum.terms.push(term);
        }
    }

    /// The root is added last, since a shared variable's address is one more constant.
    fn narrow_sum(&mut self, root: Value, terms: &[Term]) -> Value {
        let root = self.low_half(root);
        self.in_32_bits(terms).map_or(root, |index| self.op(Op::PtrAdd, Type::I32, &[root, index]))
    }

    fn low_half(&mut self, value: Value) -> Value {
        match self.func.ty(value) {
            Type::I64 => self.op(Op::Trunc, Type::I32, &[value]),
            _ => value,
        }
    }

    fn in_32_bits(&mut self, terms: &[Term]) -> Option<Value> {
        let mut total = None;
        let add = |this: &mut Self, sum: Option<Value>, value| {
            Some(sum.map_or(value, |sum| this.op(Op::IAdd, Type::I32, &[sum, value])))
        };
        for alike in terms.chunk_by(|one, next| one.scale == next.scale) {
            let sum = alike.iter().fold(None, |sum, term| {
                let value = self.low_half(term.value);
                add(self, sum, value)
            })?;
            let scaled = self.scaled(sum, alike[0].scale);
            total = add(self, total, scaled);
        }
        total
    }

    /// If all that differs between threads fits in 32 bits, it is added last, as one offset.
    fn wide_sum(&mut self, root: Value, terms: &[Term]) -> Value {
        let (mut own, mut shared): (SmallVec<[Term; 4]>, SmallVec<[Term; 4]>) =
            terms.iter().copied().partition(|term| self.facts[term.value].varies);
        let largest = |term: &Term| {
            let most = !known_zeros(self.func, term.value);
            (most < 1 << 31).then(|| u128::from(most) * u128::from(term.scale))
        };
        let most: Option<u128> = own.iter().map(largest).sum();
        if self.facts[root].varies || most.is_none_or(|most| most >> 32 != 0) {
            (own, shared) = (SmallVec::new(), terms.into());
        }
        let base = shared.into_iter().fold(root, |base, Term { value, extension, scale }| {
            let wide = extension.map_or(value, |op| self.op(op, Type::I64, &[value]));
            let scaled = self.scaled(wide, scale);
            self.op(Op::PtrAdd, Type::I64, &[base, scaled])
        });
        let Some(offset) = self.in_32_bits(&own) else { return base };
        let offset = self.op(Op::ZExt, Type::I64, &[offset]);
        self.op(Op::PtrAdd, Type::I64, &[base, offset])
    }

    fn scaled(&mut self, value: Value, scale: u64) -> Value {
        let ty = self.func.ty(value);
        let (op, by) = match scale & ty.mask() {
            1 => return value,
            power if power.is_power_of_two() => {
                (Op::Shl, self.func.bits(Type::I32, power.trailing_zeros().into()))
            }
            factor => (Op::IMul, self.func.bits(ty, factor)),
        };
        self.op(op, ty, &[value, by])
    }

    /// Finds or makes an operation, outside the loops that do not change its operands.
    fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let pure = Pure::new(op, FastMath::empty(), operands);
        let is_available = |it: &&Value| {
            self.facts[**it].home.is_some_and(|home| self.dominators.dominates(home, self.block))
        };
        if let Some(&known) = self.made.get(&(op, pure.args)).filter(is_available) {
            return known;
        }
        let outside = operands.iter().map(|&it| self.loops_outside(it)).min().unwrap_or(0);
        let header = self.loops.around(self.block).take(outside).last();
        let before_loop = header.filter(|&it| self.hoisted[it] < MAX_HOISTED).and_then(|header| {
            self.hoisted[header] += u32::from(op == Op::PtrAdd);
            self.dominators.parent(header)
        });
        let value = self.func.create(pure.into(), ty, self.loc);
        self.place(before_loop.unwrap_or(self.block), value);
        self.made.insert((op, pure.args), value);
        value
    }
}

/// Whether `op` of a value and a constant is their sum, whichever way both are then extended.
fn adds_exactly(func: &Function, op: Op, value: Value, added: u64) -> bool {
    let ones = !known_zeros(func, value);
    added < 1 << 31
        && (ones & added == 0 || (op == Op::IAdd && ones.saturating_add(added) < 1 << 31))
}
