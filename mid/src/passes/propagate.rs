//! Conditional propagation of constants and of known bits (Wegman and Zadeck, 1991).
//!
//! It assumes that no block is reached and no value varies until it sees otherwise. So, unlike the
//! simplifier, it learns what holds all the way round a loop.

use crate::analysis::{Cfg, ones_from_operands};
use crate::fold::evaluate;
use crate::ir::*;
use crate::ssa::clear_unreachable_blocks;
use crate::table;
use cranelift_entity::{EntitySet, SecondaryMap};

/// A function whose loops have not settled by then is left as it is.
const MAX_SWEEPS: usize = 6;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fact {
    #[default]
    Unreached,
    Constant(u64),
    /// The bits that may be set.
    Ones(u64),
}

impl Fact {
    fn constant(self) -> Option<u64> {
        if let Fact::Constant(bits) = self { Some(bits) } else { None }
    }

    fn ones(self) -> u64 {
        if let Fact::Constant(bits) | Fact::Ones(bits) = self { bits } else { 0 }
    }

    fn or(self, other: Fact) -> Fact {
        if self == Fact::Unreached || self == other {
            other
        } else {
            Fact::Ones(self.ones() | other.ones())
        }
    }
}

struct Facts {
    of: SecondaryMap<Value, Fact>,
    reached: EntitySet<Block>,
}

pub fn run(func: &mut Function) {
    if func.blocks.values().skip(1).all(|block| block.params.is_empty()) {
        return;
    }
    Facts::of(func).into_iter().for_each(|facts| facts.apply(func));
}

impl Facts {
    fn of(func: &Function) -> Option<Self> {
        let (cfg, mut facts) = (Cfg::of(func), Facts::at_start(func));
        (0..MAX_SWEEPS).any(|_| facts.sweep(func, &cfg)).then_some(facts)
    }

    fn at_start(func: &Function) -> Self {
        let mut this = Facts { of: table(func.value_count()), reached: EntitySet::new() };
        this.reached.insert(Block::ENTRY);
        let mut varies = |value| this.of[value] = Fact::Ones(func.ty(value).mask());
        func.blocks[Block::ENTRY].params.iter().copied().for_each(&mut varies);
        // Watching a counter lose one known bit after another would only take time.
        for edge in func.blocks.values().flat_map(|block| &block.terminator.edges) {
            for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                if func.as_op(arg, Op::IAdd).is_some_and(|args| args[0] == param) {
                    varies(param);
                }
            }
        }
        this
    }

    fn get(&self, func: &Function, value: Value) -> Fact {
        match func[value] {
            Inst::Bits(bits) => Fact::Constant(bits),
            Inst::Symbol(_) | Inst::Slot(_) => Fact::Ones(func.pointer.mask()),
            _ => self.of[value],
        }
    }

    /// Tells whether nothing new came back round a loop.
    fn sweep(&mut self, func: &Function, cfg: &Cfg) -> bool {
        let mut is_settled = true;
        for &block in cfg.order() {
            if !self.reached.contains(block) {
                continue;
            }
            let BlockData { insts, terminator, .. } = &func.blocks[block];
            insts.iter().for_each(|&value| self.of[value] = self.result(func, value));
            let taken = terminator.decided_edge(|value| self.get(func, value).constant());
            for edge in taken.map_or(&terminator.edges[..], |at| &terminator.edges[at..=at]) {
                let goes_back = cfg.position(edge.to) <= cfg.position(block);
                is_settled &= !(self.reached.insert(edge.to) && goes_back);
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    let mut new = self.of[param].or(self.get(func, arg));
                    if goes_back && new != self.of[param] {
                        is_settled = false;
                        // Moving straight to the next common width leaves few steps to the top.
                        let widths = [1, 0xff, 0xffff, func.ty(param).mask()];
                        new = Fact::Ones(
                            widths.into_iter().find(|&it| it >= new.ones()).unwrap_or(u64::MAX),
                        );
                    }
                    self.of[param] = new;
                }
            }
        }
        is_settled
    }

    fn result(&self, func: &Function, value: Value) -> Fact {
        let get = |operand| self.get(func, operand);
        if let Some(Pure { op, args, .. }) = func.as_pure(value) {
            let bits = [0, 1, 2]
                .map(|at| if at < op.arity() { get(args[at]).constant() } else { Some(0) });
            let decided = match bits {
                [Some(truth), ..] if op == Op::Select => return get(args[2 - truth as usize]),
                [Some(a), Some(b), Some(c)] => {
                    evaluate(op, func.ty(value), func.ty(args[0]), &[a, b, c])
                }
                _ if op.is_int_comparison() => {
                    compare(op, func.ty(args[0]), get(args[0]), get(args[1]))
                }
                _ => None,
            };
            if let Some(bits) = decided {
                return Fact::Constant(bits);
            }
        }
        match ones_from_operands(func, value, |operand| get(operand).ones()) {
            0 if func.as_pure(value).is_some() => Fact::Constant(0),
            ones => Fact::Ones(ones),
        }
    }

    fn apply(&self, func: &mut Function) {
        let mut replacements = Vec::new();
        let mut has_decided = false;
        for block in self.reached.iter() {
            for index in 0..func.blocks[block].params.len() + func.blocks[block].insts.len() {
                let value = func.blocks[block].values().nth(index).expect("it was counted");
                let constant =
                    self.of[value].constant().map(|bits| func.bits(func.ty(value), bits));
                replacements.extend(
                    constant.or_else(|| self.unchanged(func, value)).map(|new| (value, new)),
                );
            }
            let terminator = &func.blocks[block].terminator;
            if let Some(taken) = terminator.decided_edge(|value| self.get(func, value).constant())
                && terminator.kind != Exit::Jump
            {
                func.blocks[block].terminator =
                    Terminator::jump(terminator.edges[taken].clone(), terminator.loc);
                has_decided = true;
            }
        }
        if has_decided {
            clear_unreachable_blocks(func);
        }
        replacements.iter().for_each(|&(old, new)| func.replace(old, new));
        if !replacements.is_empty() {
            crate::ssa::retain_params(func, |func, param| func[param] == Inst::Param);
            func.resolve_aliases();
        }
    }

    /// The operand of an operation that only clears bits which are zero already.
    fn unchanged(&self, func: &Function, value: Value) -> Option<Value> {
        let (operand, kept) = func.as_masked(value)?;
        (self.get(func, operand).ones() & !kept == 0).then_some(operand)
    }
}

/// Decides a comparison from the least and the most that each side can be.
fn compare(op: Op, ty: Type, a: Fact, b: Fact) -> Option<u64> {
    if matches!(op, Op::SLt | Op::SLe) && (a.ones() | b.ones()) & ty.sign_bit() != 0 {
        return None;
    }
    let [(a_least, a_most), (b_least, b_most)] =
        [a, b].map(|it| (it.constant().unwrap_or(0), it.ones()));
    let (always, never) = match op {
        Op::IEq => (false, a_most < b_least || b_most < a_least),
        Op::INe => (a_most < b_least || b_most < a_least, false),
        Op::SLt | Op::ULt => (a_most < b_least, b_most <= a_least),
        _ => (a_most <= b_least, b_most < a_least),
    };
    (always || never).then_some(always.into())
}
