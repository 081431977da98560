//! The one walk that rewrites a function's value graph, shared by the simplifier, the combiner and
//! every step of legalization.
//!
//! It visits dominators first, so an instruction's operands are final when it is reached. Each pure
//! operation, old or new, goes the same way: fold it if its operands are constants, else offer it
//! to the [`Step`], else reuse an equal one that dominates (value numbering), else keep it. Use
//! counts are kept exact throughout, and pure operations that end with no uses are dropped.

use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use crate::{fold, table};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// What one pass does during the walk. Each hook builds any replacement through the [`Rewriter`].
pub trait Step {
    /// A replacement for a pure operation of type `ty`.
    fn pure(&self, _rewriter: &mut Rewriter, _pure: Pure, _ty: Type) -> Option<Value> {
        None
    }

    /// Whether a rule may create `op`, with a result of type `ty` and a first operand of type `from`.
    fn allows(&self, _op: Op, _ty: Type, _from: Type) -> bool {
        true
    }

    /// A replacement for any other instruction that the function had before the walk.
    fn other(&self, _rewriter: &mut Rewriter, _value: Value) -> Option<Value> {
        None
    }

    /// May change what a branch or a switch tests, and the order of its edges.
    fn terminator(&self, _rewriter: &mut Rewriter, _terminator: &mut Terminator) {}
}

/// Optional rewrites allowed for one original instruction. Real chains need under ten; the bound
/// stops rules that undo each other, or that branch at every level of a deep expression.
const FUEL: u32 = 32;

pub struct Rewriter<'a> {
    pub func: &'a mut Function,
    pub step: &'a dyn Step,
    dominators: &'a Dominators,
    block: Block,
    loc: Loc,
    insts: Vec<Value>,
    numbered: FxHashMap<(u64, u64), (Value, Block)>,
    /// A pure operation counts as a user of its operands only while it has uses itself.
    uses: SecondaryMap<Value, u32>,
    cascade: Vec<(Value, i32)>,
    fuel: u32,
    /// The step's latest replacement is in the journal already.
    is_reported: bool,
}

/// Unreachable blocks must be empty.
pub fn rewrite(func: &mut Function, step: &dyn Step) {
    let dominators = Dominators::new(&Cfg::of(func));
    let instructions: usize = func.blocks.values().map(|data| data.insts.len()).sum();
    let mut rewriter = Rewriter {
        uses: live_use_counts(func, dominators.preorder()),
        numbered: FxHashMap::with_capacity_and_hasher(instructions, Default::default()),
        func,
        step,
        dominators: &dominators,
        block: Block::ENTRY,
        loc: Loc::default(),
        insts: Vec::new(),
        cascade: Vec::new(),
        fuel: 0,
        is_reported: false,
    };
    dominators.preorder().iter().for_each(|&block| rewriter.visit_block(block));
    let uses = rewriter.uses;
    func.retain_instructions(|func, value| uses[value] > 0 || func.as_pure(value).is_none());
}

fn live_use_counts(func: &Function, order: &[Block]) -> SecondaryMap<Value, u32> {
    let mut uses = table(func.value_count());
    for block in order.iter().rev().map(|&block| &func.blocks[block]) {
        block.terminator.for_each_operand(|operand| uses[operand] += 1);
        for &value in block.insts.iter().rev() {
            let inst = &func[value];
            if uses[value] > 0 || !matches!(inst, Inst::Pure { .. }) {
                inst.operands().iter().for_each(|&operand| uses[operand] += 1);
            }
        }
    }
    uses
}

/// The same for operations that give the same value, in two words so that it hashes quickly.
fn number_key(Pure { op, args, .. }: Pure, ty: Type) -> (u64, u64) {
    let [mut first, mut second, third] = args.map(|arg| u64::from(arg.as_u32()));
    if op.is_commutative() && first > second {
        (first, second) = (second, first);
    }
    (first << 32 | second, third << 32 | (op as u64) << 8 | ty as u64)
}

impl Rewriter<'_> {
    /// The value of a pure operation, which may be a constant or one that exists already.
    #[inline(never)]
    pub fn build(&mut self, pure: Pure, ty: Type) -> Value {
        self.place(pure, ty, None)
    }

    /// Builds a pure operation that has no fast-math flags.
    pub fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.build(Pure::new(op, FastMath::empty(), operands), ty)
    }

    /// `address + offset`.
    pub fn offset(&mut self, address: Value, offset: u64) -> Value {
        if offset == 0 {
            return address;
        }
        let ty = self.func.ty(address);
        let offset = self.func.bits(ty, offset);
        self.op(Op::PtrAdd, ty, &[address, offset])
    }

    /// Adds an instruction that is not pure.
    pub fn emit(&mut self, inst: Inst, ty: Type) -> Value {
        inst.operands().iter().for_each(|&operand| self.count(operand, 1));
        let value = self.func.create(inst, ty, self.loc);
        self.insts.push(value);
        value
    }

    pub fn uses(&self, value: Value) -> u32 {
        self.uses[value]
    }

    /// Whether one more optional rewrite is allowed for the current instruction.
    pub fn take_fuel(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|left| self.fuel = left).is_some()
    }

    /// Of the instruction being rewritten. What is built for it gets the same.
    pub fn loc(&self) -> Loc {
        self.loc
    }

    /// Makes one rewrite under a name, unless the journal has had enough.
    pub fn attempt(
        &mut self,
        name: &str,
        message: impl FnOnce() -> String,
        build: impl FnOnce(&mut Self) -> Value,
    ) -> Option<Value> {
        if let Some(journal) = &self.func.journal {
            journal.permits(Some(self.func.symbol), name, self.loc).then_some(())?;
            self.func.remark(Verdict::Applied, name, self.loc, message);
        }
        let replacement = build(self);
        self.is_reported = true;
        Some(replacement)
    }

    fn visit_block(&mut self, block: Block) {
        self.block = block;
        let mut old = std::mem::take(&mut self.func.blocks[block].insts);
        old.drain(..).for_each(|value| self.visit(value));
        self.func.resolve_terminator(block);
        if let Exit::Branch(tested) | Exit::Switch(tested, _) =
            self.func.blocks[block].terminator.kind
        {
            let mut terminator = std::mem::take(&mut self.func.blocks[block].terminator);
            (self.loc, self.fuel) = (terminator.loc, FUEL);
            self.step.terminator(self, &mut terminator);
            if let Some(new) = terminator.kind.operand().filter(|&new| new != tested) {
                self.count(new, 1);
                self.count(tested, -1);
            }
            self.func.blocks[block].terminator = terminator;
        }
        old.append(&mut self.insts);
        self.func.blocks[block].insts = old;
    }

    fn visit(&mut self, value: Value) {
        (self.loc, self.fuel) = (self.func.loc(value), FUEL);
        self.func.resolve_operands(value);
        let new = match self.func.as_pure(value) {
            Some(_) if self.uses[value] == 0 => return,
            Some(pure) => self.place(pure, self.func.ty(value), Some(value)),
            None => self.step.other(self, value).unwrap_or_else(|| {
                self.insts.push(value);
                value
            }),
        };
        if new != value {
            self.count(new, self.uses[value] as i32);
            let old = std::mem::replace(&mut self.func[value], Inst::Alias(new));
            old.operands().iter().for_each(|&operand| self.count(operand, -1));
        }
    }

    /// If the operation stays as it is, and is an `existing` instruction, that one is kept.
    /// Inlined, since copying a `Pure` that was just put together stalls the processor.
    #[inline(always)]
    fn place(&mut self, mut pure: Pure, ty: Type, existing: Option<Value>) -> Value {
        if let Some(bits) = self.fold(pure, ty) {
            // Constants in a rule's replacement are part of that one rewrite.
            if existing.is_some() {
                self.report("fold", pure, || {
                    format!("has constant operands, and is {}", fold::describe(ty, bits))
                });
            }
            return self.func.bits(ty, bits);
        }
        if pure.op.is_commutative() && self.func.as_bits(pure.args[0]).is_some() {
            pure.args.swap(0, 1);
        }
        if let Some(replacement) = self.step.pure(self, pure, ty) {
            if !std::mem::take(&mut self.is_reported) && self.func.journal.is_some() {
                self.report_lowering(pure, replacement);
            }
            return replacement;
        }

        let entry = self.numbered.entry(number_key(pure, ty));
        // A block that does not dominate this one dominates no later one, so it can be forgotten.
        if let Entry::Occupied(known) = &entry
            && let (equal, home) = *known.get()
            && self.dominators.dominates(home, self.block)
        {
            if let Inst::Pure { flags, .. } = &mut self.func[equal] {
                *flags &= pure.flags;
            }
            self.report("reuse", pure, || "has been computed already".into());
            return equal;
        }
        let value = existing.unwrap_or_else(|| self.func.create(pure.into(), ty, self.loc));
        if let Inst::Pure { args, .. } = &mut self.func[value] {
            *args = pure.args;
        }
        entry.insert_entry((value, self.block));
        self.insts.push(value);
        value
    }

    fn report(&self, name: &str, pure: Pure, what: impl FnOnce() -> String) {
        self.func.remark(Verdict::Applied, name, self.loc, || {
            format!("{} of {} {}", pure.op.name(), self.func.ty(pure.args[0]).spelling(), what())
        });
    }

    /// For a replacement that a step has made in Rust rather than by a rule.
    fn report_lowering(&self, pure: Pure, replacement: Value) {
        match &self.func[replacement] {
            Inst::Call(call) if let Callee::Runtime(routine) = call.callee => {
                self.report("libcall", pure, || format!("becomes a call to {}", routine.name()))
            }
            _ => self.report("lower", pure, || "becomes other operations".into()),
        }
    }

    fn fold(&self, pure: Pure, ty: Type) -> Option<u64> {
        let mut bits = [self.func.as_bits(pure.args[0])?, 0, 0];
        for (bits, &operand) in bits.iter_mut().zip(pure.operands()).skip(1) {
            *bits = self.func.as_bits(operand)?;
        }
        fold::evaluate(pure.op, ty, self.func.ty(pure.args[0]), &bits)
    }

    /// Changes a use count, and those of the operands of whatever that kills or revives.
    fn count(&mut self, value: Value, change: i32) {
        let mut next = Some((value, change));
        while let Some((value, change)) = next {
            let was_used = self.uses[value] > 0;
            self.uses[value] = self.uses[value].strict_add_signed(change);
            if was_used != (self.uses[value] > 0)
                && let Some(pure) = self.func.as_pure(value)
            {
                self.cascade.extend(pure.operands().iter().map(|&arg| (arg, change.signum())));
            }
            next = self.cascade.pop();
        }
    }
}
