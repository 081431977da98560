//! The least and the most that each `i32` can be, read as signed, and each narrower integer, read as unsigned.
//!
//! A value has one range, which is narrower in the blocks that a test of it leads to. Ranges start
//! empty and grow until they hold all the way round each loop. Arithmetic wraps, so a counter is
//! known not to be negative only if its test keeps it from overflowing.

use super::known_bits::{ones_from_operands, up_to};
use super::{Cfg, Dominators};
use crate::ir::*;
use crate::table;
use cranelift_entity::SecondaryMap;

/// A function whose loops have not settled by then has no ranges.
const MAX_SWEEPS: usize = 8;
/// How many of the tests that lead to a block are asked.
const MAX_GUARDS: usize = 8;
/// What is no counter is first guessed to fit a byte, and then two.
const USUAL_BOUNDS: [i64; 2] = [0xff, 0xffff];

#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub least: i64,
    pub most: i64,
}

impl Default for Range {
    /// The empty one.
    fn default() -> Self {
        Range { least: ANY.most, most: ANY.least }
    }
}

const ANY: Range = Range { least: i32::MIN as i64, most: i32::MAX as i64 };

impl Range {
    pub fn is_empty(self) -> bool {
        self.least > self.most
    }

    /// The range of a result that is exact for these bounds, unless it wraps.
    fn unless_wrapping(least: i64, most: i64) -> Self {
        if least < ANY.least || most > ANY.most { ANY } else { Range { least, most } }
    }

    fn or(self, other: Range) -> Self {
        Range { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn within(self, least: i64, most: i64) -> Self {
        let both = Range { least: self.least.max(least), most: self.most.min(most) };
        if both.is_empty() { Range::default() } else { both }
    }

    fn times(self, other: Range) -> Self {
        let [a, b] = [self.least, self.most].map(|it| (it * other.least, it * other.most));
        Self::unless_wrapping(a.0.min(a.1).min(b.0).min(b.1), a.0.max(a.1).max(b.0).max(b.1))
    }
}

fn is_followed(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I32)
}

/// A condition, and which way it went.
type Test = (Value, bool);

pub struct Ranges<'a> {
    func: &'a Function,
    of: SecondaryMap<Value, Range>,
    /// The last test on every way to a block, and the block that made it.
    guards: SecondaryMap<Block, Option<(Test, Block)>>,
    /// The values that some guard may speak of.
    is_guarded: SecondaryMap<Value, bool>,
}

impl<'a> Ranges<'a> {
    pub fn of(func: &'a Function, cfg: &Cfg) -> Option<Self> {
        let (of, guards) = (table(func.value_count()), table(func.blocks.len()));
        let mut this = Ranges { func, of, guards, is_guarded: table(func.value_count()) };
        let dominators = Dominators::new(cfg);
        for &block in cfg.order() {
            let own = dominators
                .entering_edge(cfg, block)
                .and_then(|(from, index)| this.test(from, index).zip(Some(from)));
            for &operand in own.iter().flat_map(|guard| func[guard.0.0].operands()) {
                this.is_guarded[operand] = true;
                this.is_guarded[func.as_op(operand, Op::IAdd).map_or(operand, |it| it[0])] = true;
            }
            this.guards[block] = own.or_else(|| this.guards[dominators.parent(block)?]);
        }
        func.blocks[Block::ENTRY].params.iter().for_each(|&param| this.of[param] = ANY);
        (0..MAX_SWEEPS).any(|_| this.sweep(cfg)).then_some(this)
    }

    /// The range of a value where a block uses it. It is empty only if the block is never reached.
    pub fn in_block(&self, value: Value, block: Block) -> Range {
        self.guarded(self.get(value), value, block)
    }

    fn get(&self, value: Value) -> Range {
        match self.func[value] {
            _ if !is_followed(self.func.ty(value)) => ANY,
            Inst::Bits(bits) => Range { least: bits as i32 as i64, most: bits as i32 as i64 },
            Inst::Symbol(_) | Inst::Slot(_) => ANY,
            _ => self.of[value],
        }
    }

    fn test(&self, from: Block, edge: usize) -> Option<Test> {
        let Exit::Branch(condition) = self.func.blocks[from].terminator.kind else { return None };
        Some((condition, edge == 0))
    }

    fn guarded(&self, range: Range, value: Value, block: Block) -> Range {
        let nearest =
            self.guards[block].filter(|_| self.is_guarded[value] && range.least != range.most);
        let guards = std::iter::successors(nearest, |guard| self.guards[guard.1]);
        guards.take(MAX_GUARDS).fold(range, |range, (test, _)| self.tested(range, value, test))
    }

    /// What is left of a value's range after a test.
    fn tested(&self, range: Range, value: Value, (condition, holds): Test) -> Range {
        let Some(Pure { op, args: [a, b, _], .. }) = self.func.as_pure(condition) else {
            return range;
        };
        let (op, a, b) = match op.opposite() {
            _ if self.func.ty(a) != Type::I32 || self.func.ty(value) != Type::I32 => return range,
            Some(opposite) if !holds => (opposite, b, a),
            Some(_) => (op, a, b),
            None => return range,
        };
        let gap = i64::from(matches!(op, Op::SLt | Op::ULt));
        let added = || {
            Some(self.get(self.func.as_op(a, Op::IAdd).filter(|it| it[0] == value)?[1]))
                .filter(|it| it.least == it.most)
        };
        match op {
            Op::SLt | Op::SLe if a == value => range.within(ANY.least, self.get(b).most - gap),
            Op::SLt | Op::SLe if b == value => range.within(self.get(a).least + gap, ANY.most),
            Op::ULt | Op::ULe if self.get(b).least >= 0 => {
                let most = self.get(b).most - gap;
                let allowed = match added() {
                    _ if a == value => Range { least: 0, most },
                    Some(added) => Range::unless_wrapping(-added.least, most - added.least),
                    None => ANY,
                };
                range.within(allowed.least, allowed.most)
            }
            _ => range,
        }
    }

    /// Tells whether nothing new came back round a loop.
    fn sweep(&mut self, cfg: &Cfg) -> bool {
        let (func, mut is_settled) = (self.func, true);
        for &block in cfg.order() {
            for &value in func.blocks[block].insts.iter().filter(|&&it| is_followed(func.ty(it))) {
                self.of[value] = self.result(value, block);
            }
            for (index, edge) in func.blocks[block].terminator.edges.iter().enumerate() {
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    let on_edge = |range| {
                        let range = self.guarded(range, arg, block);
                        self.test(block, index).map_or(range, |test| self.tested(range, arg, test))
                    };
                    let old = self.of[param];
                    let mut new = old.or(on_edge(self.get(arg)));
                    if new != old && cfg.position(edge.to) <= cfg.position(block) {
                        // A bound that moves would go on moving, as far as the loop's tests let it.
                        let mut limit = new.or(on_edge(ANY));
                        if limit == ANY && func.as_op(arg, Op::IAdd).is_none_or(|it| it[0] != param)
                        {
                            limit.most = USUAL_BOUNDS
                                .into_iter()
                                .find(|&it| it >= new.most)
                                .unwrap_or(ANY.most);
                        }
                        new.least = if new.least < old.least { limit.least } else { new.least };
                        new.most = if new.most > old.most { limit.most } else { new.most };
                        is_settled = false;
                    }
                    self.of[param] = new;
                }
            }
        }
        is_settled
    }

    fn result(&self, value: Value, block: Block) -> Range {
        let func = self.func;
        let operand = |it| self.in_block(it, block);
        let by_bits = || {
            let ones = ones_from_operands(func, value, |it| {
                func.ty(it).mask()
                    & match operand(it) {
                        Range { least: least @ 0.., most } if least == most => most as u64,
                        Range { least: 0.., most } => up_to(most.max(0) as u64),
                        _ => func.as_bits(it).unwrap_or(func.ty(it).mask()),
                    }
            });
            Range::unless_wrapping(0, ones as i64)
        };
        let Some(Pure { op, args: [first, second, third], .. }) = func.as_pure(value) else {
            return by_bits();
        };
        if func.ty(value) != Type::I32 && op != Op::Select {
            return by_bits();
        }
        if op == Op::Select {
            let arm = |it, holds| self.tested(operand(it), it, (first, holds));
            return arm(second, true).or(arm(third, false));
        }
        let (a, b) = (operand(first), if op.arity() > 1 { operand(second) } else { ANY });
        let positive = (b.least == b.most && b.least > 0).then_some(b.least);
        match (op, positive) {
            _ if a.is_empty() || b.is_empty() => Range::default(),
            (Op::IAdd, _) => Range::unless_wrapping(a.least + b.least, a.most + b.most),
            (Op::ISub, _) => Range::unless_wrapping(a.least - b.most, a.most - b.least),
            (Op::IMul, _) => a.times(b),
            (Op::Shl, Some(amount @ ..31)) => {
                Range::unless_wrapping(a.least << amount, a.most << amount)
            }
            (Op::AShr, Some(amount @ ..32)) => {
                Range { least: a.least >> amount, most: a.most >> amount }
            }
            (Op::SDiv, Some(divisor)) => Range { least: a.least / divisor, most: a.most / divisor },
            (Op::SRem, Some(divisor)) if a.least < 0 => {
                Range { least: 1 - divisor, most: divisor - 1 }
            }
            (Op::SRem | Op::URem, Some(divisor)) => Range { least: 0, most: divisor - 1 },
            (Op::SExt, _) => {
                let half = func.ty(first).sign_bit() as i64;
                Range { least: -half, most: half - 1 }
            }
            _ => by_bits(),
        }
    }
}
