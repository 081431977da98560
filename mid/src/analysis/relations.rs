//! What the branches that lead to a block tell about the comparisons in it.
//!
//! Two values are less, equal, greater or unordered. A comparison of them, or any combination of
//! such comparisons, is true for some set of those four; and a branch on one rules the rest out.

use super::{Cfg, Dominators};
use crate::ir::*;
use smallvec::SmallVec;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;
const ANY: u8 = 15;

/// How many dominators to ask, how many facts to keep, and how many levels of `and` and `or` to
/// look through.
const MAX_DOMINATORS: usize = 12;
const MAX_FACTS: usize = 6;
const MAX_DEPTH: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// Only equality is asked, which means the same in the other two.
    Either,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy)]
struct Relation {
    /// The lower-numbered first.
    pair: [Value; 2],
    order: Order,
    true_when: u8,
}

impl Relation {
    fn of(func: &Function, truth: Value, depth: u32) -> Option<Relation> {
        let Pure { op, flags, args: [a, b, _] } =
            func.as_pure(truth).filter(|_| func.ty(truth) == Type::I1)?;
        let part = |value| Relation::of(func, value, depth.checked_sub(1)?);
        match op {
            // Such a comparison may say anything of a NaN or an infinity.
            _ if flags.intersects(FastMath::NNAN | FastMath::NINF) => None,
            Op::Xor => part(func.as_not(truth)?).map(Relation::negated),
            Op::And => part(a)?.and(part(b)?),
            Op::Or => part(a)?.negated().and(part(b)?.negated()).map(Relation::negated),
            _ => Relation::between(op, a, b),
        }
    }

    fn between(op: Op, a: Value, b: Value) -> Option<Relation> {
        let (order, true_when) = match op {
            Op::IEq | Op::FEq => (Order::Either, EQUAL),
            Op::INe | Op::FNe => (Order::Either, ANY - EQUAL),
            Op::FUnord => (Order::Either, UNORDERED),
            Op::SLt | Op::FLt => (Order::Signed, LESS),
            Op::SLe | Op::FLe => (Order::Signed, LESS | EQUAL),
            Op::ULt => (Order::Unsigned, LESS),
            Op::ULe => (Order::Unsigned, LESS | EQUAL),
            _ => return None,
        };
        let mirrored =
            true_when & (EQUAL | UNORDERED) | (true_when & LESS) << 2 | (true_when & GREATER) >> 2;
        Some(Relation {
            pair: [a.min(b), a.max(b)],
            order,
            true_when: if a > b { mirrored } else { true_when },
        })
    }

    fn negated(self) -> Relation {
        Relation { true_when: ANY - self.true_when, ..self }
    }

    fn and(self, other: Relation) -> Option<Relation> {
        let order = if self.order == Order::Either { other.order } else { self.order };
        let are_alike = self.pair == other.pair && [order, Order::Either].contains(&other.order);
        are_alike.then_some(Relation { order, true_when: self.true_when & other.true_when, ..self })
    }
}

/// What is known to hold throughout one block.
pub struct Relations(SmallVec<[Relation; MAX_FACTS + 1]>);

impl Relations {
    pub fn in_block(func: &Function, cfg: &Cfg, dominators: &Dominators, block: Block) -> Self {
        let ancestors = std::iter::successors(Some(block), |&it| dominators.parent(it));
        let facts = ancestors
            .take(MAX_DOMINATORS)
            .filter_map(|it| holds_on_entry(func, cfg, dominators, it));
        Self(facts.take(MAX_FACTS).collect())
    }

    /// What is known as control takes one edge of a block.
    pub fn on_edge(
        func: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
        from: Block,
        index: usize,
    ) -> Self {
        let mut known = Self::in_block(func, cfg, dominators, from);
        known.0.extend(holds_on_edge(func, from, index));
        known
    }

    /// The truth value, if it follows from what is known, or from its own parts.
    pub fn decide(&self, func: &Function, truth: Value) -> Option<bool> {
        self.settle(func, Relation::of(func, truth, MAX_DEPTH)?)
    }

    /// The same for a comparison that is no instruction.
    pub fn compare(&self, func: &Function, op: Op, a: Value, b: Value) -> Option<bool> {
        self.settle(func, Relation::between(op, a, b)?)
    }

    fn settle(&self, func: &Function, relation: Relation) -> Option<bool> {
        let possible = match relation.pair.map(|it| func.as_bits(it)) {
            _ if func.ty(relation.pair[0]).is_float() => ANY,
            [Some(0), _] if relation.order == Order::Unsigned => LESS | EQUAL,
            [_, Some(0)] if relation.order == Order::Unsigned => GREATER | EQUAL,
            _ => ANY - UNORDERED,
        };
        let is_impossible = |case: Relation| {
            self.0.iter().fold(case, |all, &fact| all.and(fact).unwrap_or(all)).true_when & possible
                == 0
        };
        [relation, relation.negated()].into_iter().position(is_impossible).map(|bit| bit == 1)
    }
}

fn holds_on_entry(
    func: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    block: Block,
) -> Option<Relation> {
    let (from, index) = dominators.entering_edge(cfg, block)?;
    holds_on_edge(func, from, index)
}

fn holds_on_edge(func: &Function, from: Block, index: usize) -> Option<Relation> {
    let Exit::Branch(condition) = func.blocks[from].terminator.kind else { return None };
    Relation::of(func, condition, MAX_DEPTH).map(|it| if index == 0 { it } else { it.negated() })
}
