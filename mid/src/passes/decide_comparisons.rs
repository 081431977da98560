//! Decides a comparison from the branches that lead to it, or from its own parts.
//!
//! Two values are less, equal, greater or unordered. A comparison of them, or any combination of
//! such comparisons, is true for some set of those four; and a branch on one rules the rest out.

use crate::analysis::{Cfg, Dominators};
use crate::ir::*;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;
const ANY: u8 = 15;

/// How many dominators to ask, and how many levels of `and` and `or` to look through.
const MAX_DOMINATORS: usize = 6;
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
        let (order, true_when) = match op {
            // Such a comparison may say anything of a NaN or an infinity.
            _ if flags.intersects(FastMath::NNAN | FastMath::NINF) => return None,
            Op::Xor => return part(func.as_not(truth)?).map(Relation::negated),
            Op::And => return part(a)?.and(part(b)?),
            Op::Or => return part(a)?.negated().and(part(b)?.negated()).map(Relation::negated),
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

/// The truth value's bit, if it follows from what is `known`.
fn decide(func: &Function, truth: Value, known: &[Relation]) -> Option<u64> {
    let relation = Relation::of(func, truth, MAX_DEPTH)?;
    let possible = if func.ty(relation.pair[0]).is_float() { ANY } else { ANY - UNORDERED };
    let is_impossible = |case: Relation| {
        known.iter().fold(case, |all, &fact| all.and(fact).unwrap_or(all)).true_when & possible == 0
    };
    [relation, relation.negated()].into_iter().position(is_impossible).map(|bit| bit as u64)
}

pub fn run(func: &mut Function) {
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let mut decided = Vec::new();
    for &block in cfg.order() {
        let ancestors =
            std::iter::successors(Some(block), |&it| dominators.parent(it)).take(MAX_DOMINATORS);
        let known: smallvec::SmallVec<[_; MAX_DOMINATORS]> =
            ancestors.filter_map(|it| holds_on_entry(func, &cfg, it)).collect();
        decided.extend(
            func.blocks[block]
                .insts
                .iter()
                .filter_map(|&value| Some((value, decide(func, value, &known)?))),
        );
        // The comparison that a branch tests may have been made before any of this was known.
        if let Exit::Branch(condition) = func.blocks[block].terminator.kind
            && let Some(truth) = decide(func, condition, &known)
        {
            func.blocks[block].terminator.kind = Exit::Branch(func.bits(Type::I1, truth));
        }
    }
    for (value, truth) in decided {
        let constant = func.bits(Type::I1, truth);
        func.replace(value, constant);
    }
    func.resolve_aliases();
}

fn holds_on_entry(func: &Function, cfg: &Cfg, block: Block) -> Option<Relation> {
    let &[from] = cfg.predecessors(block) else { return None };
    let Terminator { kind: Exit::Branch(condition), edges, .. } = &func.blocks[from].terminator
    else {
        return None;
    };
    Relation::of(func, *condition, MAX_DEPTH)
        .map(|it| if edges[0].to == block { it } else { it.negated() })
}
