//! Lowers expressions. Each can be wanted in one of four ways: for its value, for its effects alone,
//! as a branch, or stored into some memory.

use super::builder::Builder;
use super::place::{Memory, Place};
use crate::ast::LogicalOp;
use crate::tree::{Entry, Expr, ExprKind, Initializer, Intrinsic, Object, Traits};
use crate::types::Qualifiers;
use minicc_mid::ir::{Block, Exit, Heat, Inst, Op, Pure, Terminator, Type, Value};
use smallvec::SmallVec;

impl<'a> Builder<'_, 'a> {
    /// For an aggregate, the address of a copy. For `void`, a value that means nothing.
    pub fn value(&mut self, expr: &Expr<'a>) -> Value {
        let outer = std::mem::replace(&mut self.loc, expr.loc);
        let value = self.value_here(expr);
        self.loc = outer;
        value
    }

    fn value_here(&mut self, expr: &Expr<'a>) -> Value {
        let ty = self.ir(expr.ty);
        match expr.kind {
            ExprKind::Constant(bits) => self.func.bits(ty, bits),
            ExprKind::Load(place) => {
                let lowered = self.place(place);
                self.read_logged(lowered, place)
            }
            ExprKind::Address(place) => self.memory(place).address,
            ExprKind::Retype(inner) if expr.ty.is_void() => self.discard(inner),
            ExprKind::Retype(inner) => self.value(inner),
            ExprKind::Op(..) | ExprKind::Logical(..) if expr.is_truth_value() => {
                let truth = self.truth(expr);
                self.op(Op::ZExt, ty, &[truth])
            }
            ExprKind::Op(op, operands) => self.operation(op, ty, operands, expr),
            ExprKind::Conditional(&[test, then, other]) if expr.ty.ir().is_some() => {
                self.conditional(test, then, other)
            }
            ExprKind::Conditional(&[test, then, other]) if expr.ty.is_void() => {
                self.either(test, |builder, is_true| {
                    _ = builder.discard(if is_true { then } else { other })
                });
                self.nothing()
            }
            ExprKind::Comma(first, last) => {
                self.discard(first);
                self.value(last)
            }
            ExprKind::Assign(place, value) => {
                let (value, lowered) = (self.value(value), self.place(place));
                self.write(lowered, place.ty, value)
            }
            ExprKind::Update { place, value, gives_old } => {
                let (old, new) = self.update(place, value);
                if gives_old { old } else { new }
            }
            ExprKind::Old => self.old.expect("`Old` is only in an update"),
            ExprKind::Call(operands) if expr.ty.ir().is_some() || expr.ty.is_void() => {
                self.call(operands, expr.ty, None)
            }
            ExprKind::Call(_) | ExprKind::Compose(_) | ExprKind::Conditional(_) => {
                let result = self.temporary(expr.ty);
                self.build_in(result, expr);
                result.address
            }
            ExprKind::Intrinsic(intrinsic, operands) => self.intrinsic(intrinsic, ty, operands),
            ExprKind::Statements(statements) => {
                self.statements(statements);
                self.nothing()
            }
            _ => unreachable!("sema loads from every place whose value is wanted"),
        }
    }

    fn nothing(&mut self) -> Value {
        self.func.bits(Type::I32, 0)
    }

    pub fn discard(&mut self, expr: &Expr<'a>) -> Value {
        match expr.kind {
            _ if !expr.has_effects => {}
            ExprKind::Comma(first, last) => {
                [first, last].into_iter().for_each(|part| _ = self.discard(part))
            }
            // With no use for the value, an aggregate needs no copy on its way.
            ExprKind::Assign(place, value)
                if place.ty.ir().is_none() && !place.ty.is(Qualifiers::ATOMIC) =>
            {
                self.loc = expr.loc;
                let target = self.memory(place);
                self.store_in(target, value);
            }
            _ => _ = self.value(expr),
        }
        self.nothing()
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[&Expr<'a>], expr: &Expr<'a>) -> Value {
        let operands: SmallVec<[Value; 3]> =
            operands.iter().map(|operand| self.value(operand)).collect();
        self.func.append(self.block, Pure::new(op, expr.flags, &operands).into(), ty, expr.loc)
    }

    /// A condition as an `i1`.
    fn truth(&mut self, condition: &Expr<'a>) -> Value {
        match (unwrap_truth(condition), condition.kind) {
            (Some((inner, true)), _) => self.truth(inner),
            (_, ExprKind::Op(op, operands)) if condition.is_truth_value() => {
                self.operation(op, Type::I1, operands, condition)
            }
            (_, ExprKind::Logical(op, left, right)) => {
                let (result, rest, join) = (
                    self.ssa.declare(Type::I1, self.loc),
                    self.func.new_block(),
                    self.func.new_block(),
                );
                let decided = self.func.bits(Type::I1, (op == LogicalOp::Or).into());
                self.ssa.write(self.block, result, decided);
                self.branch_on(
                    left,
                    if op == LogicalOp::And { [rest, join] } else { [join, rest] },
                    rest,
                );
                let right = self.truth(right);
                self.ssa.write(self.block, result, right);
                self.enter(join);
                self.ssa.read(&mut self.func, join, result)
            }
            _ => {
                let value = self.value(condition);
                let zero = self.func.bits(self.func.ty(value), 0);
                self.op(Op::INe, Type::I1, &[value, zero])
            }
        }
    }

    /// Goes to the first target if the condition holds, else to the second. Goes on in `next`.
    pub fn branch_on(&mut self, condition: &Expr<'a>, [yes, no]: [Block; 2], next: Block) {
        match (unwrap_truth(condition), condition.kind) {
            (Some((inner, is_same)), _) => {
                self.branch_on(inner, if is_same { [yes, no] } else { [no, yes] }, next)
            }
            (_, ExprKind::Intrinsic(Intrinsic::Expect(expected), &[inner])) => {
                let rare = self.func.new_block();
                self.func.blocks[rare].hints.heat = Heat::Rare;
                self.branch_on(inner, if expected { [yes, rare] } else { [rare, no] }, rare);
                self.jump(if expected { no } else { yes }, Some(next));
            }
            (_, ExprKind::Op(Op::ZExt | Op::SExt, &[inner])) => {
                self.branch_on(inner, [yes, no], next)
            }
            (_, ExprKind::Constant(bits)) => {
                self.jump(if bits != 0 { yes } else { no }, Some(next))
            }
            (_, ExprKind::Logical(op, left, right)) => {
                let rest = self.func.new_block();
                self.branch_on(
                    left,
                    if op == LogicalOp::And { [rest, no] } else { [yes, rest] },
                    rest,
                );
                self.branch_on(right, [yes, no], next);
            }
            _ => {
                let truth = self.truth(condition);
                self.end_block(Terminator::branch(truth, yes, no, condition.loc), Some(next));
            }
        }
    }

    /// Lowers `arm` twice, for when the condition holds and for when it does not.
    pub fn either(&mut self, condition: &Expr<'a>, mut arm: impl FnMut(&mut Self, bool)) {
        let [yes, no, join] = [(); 3].map(|()| self.func.new_block());
        self.branch_on(condition, [yes, no], yes);
        arm(self, true);
        self.jump(join, Some(no));
        arm(self, false);
        self.enter(join);
    }

    fn conditional(&mut self, test: &Expr<'a>, then: &Expr<'a>, other: &Expr<'a>) -> Value {
        let ty = self.ir(then.ty);
        if self.is_free(then) && self.is_free(other) {
            let truth = self.truth(test);
            // Both arms are read now, though the program reads only one.
            let reads = self.reads.take();
            let operands = [truth, self.value(then), self.value(other)];
            self.reads = reads;
            return self.op(Op::Select, ty, &operands);
        }
        let result = self.ssa.declare(ty, self.loc);
        self.either(test, |builder, is_true| {
            let value = builder.value(if is_true { then } else { other });
            builder.ssa.write(builder.block, result, value);
        });
        self.ssa.read(&mut self.func, self.block, result)
    }

    /// Whether it takes no instruction to compute.
    fn is_free(&mut self, expr: &Expr<'a>) -> bool {
        match expr.without_retypes().kind {
            ExprKind::Constant(_) | ExprKind::Old => true,
            ExprKind::Load(&Expr { kind: ExprKind::Object(object), .. }) => {
                object.is_automatic() && matches!(self.local(object), Place::Variable(_))
            }
            _ => false,
        }
    }

    /// Stores an aggregate into memory that the expression may itself read.
    fn store_in(&mut self, target: Memory, value: &Expr<'a>) {
        match value.kind {
            ExprKind::Compose(parts) => {
                let values: SmallVec<[Value; 4]> =
                    parts.iter().map(|part| self.value(part)).collect();
                for (index, part) in (0..).zip(values) {
                    let memory = self.offset(target, index * parts[0].ty.bytes());
                    self.store(memory, part);
                }
            }
            ExprKind::Conditional(&[test, then, other]) => {
                self.either(test, |builder, is_true| {
                    builder.store_in(target, if is_true { then } else { other })
                });
            }
            ExprKind::Comma(first, last) => {
                self.discard(first);
                self.store_in(target, last);
            }
            _ => {
                let source = self.memory(value);
                self.copy(target, source, value.ty.bytes());
            }
        }
    }

    /// Stores an aggregate into memory that nothing else can reach, so a callee may write to it.
    pub fn build_in(&mut self, target: Memory, value: &Expr<'a>) {
        match value.kind {
            ExprKind::Call(operands)
                if target.access.align >= value.ty.align().max(value.ty.argument_align()) =>
            {
                self.call(operands, value.ty, Some(target.address));
            }
            _ => self.store_in(target, value),
        }
    }

    pub fn initialize(&mut self, object: &'a Object<'a>, initializer: &Initializer<'a>) {
        let memory = match self.local(object) {
            Place::Memory(memory) => memory,
            variable => {
                let value = match initializer.entries {
                    [Entry::Value { value, .. }] => self.value(value),
                    _ => self.func.bits(self.ir(object.ty.get()), 0),
                };
                self.write(variable, object.ty.get(), value);
                return;
            }
        };
        let volatile = memory.access.volatile || object.ty.get().is(Qualifiers::VOLATILE);
        let memory =
            Memory { access: minicc_mid::ir::Access { volatile, ..memory.access }, ..memory };
        self.zero(memory, if initializer.starts_as_zeros { object.ty.get().bytes() } else { 0 });
        for &entry in initializer.entries {
            let (Entry::Value { offset, .. } | Entry::Zeros { offset, .. }) = entry;
            let target = self.offset(memory, offset);
            match entry {
                Entry::Zeros { size, .. } => self.zero(target, size),
                Entry::Value { bits, value, .. } if value.ty.ir().is_some() => {
                    let scalar = self.value(value);
                    self.write(
                        bits.map_or(Place::Memory(target), |field| Place::Field(target, field)),
                        value.ty,
                        scalar,
                    );
                }
                Entry::Value { value, .. } if object.has(Traits::ADDRESS_TAKEN) => {
                    self.store_in(target, value)
                }
                Entry::Value { value, .. } => self.build_in(target, value),
            }
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, operands: &[&Expr<'a>]) -> Value {
        let (inst, ty) = match intrinsic {
            Intrinsic::Expect(_) => return self.value(operands[0]),
            Intrinsic::VaStart => (Inst::VaStart, ty),
            Intrinsic::Alloca => (Inst::Alloca { size: self.value(operands[0]) }, ty),
            Intrinsic::StackSave => (Inst::StackSave, ty),
            Intrinsic::StackRestore => {
                (Inst::StackRestore { mark: self.value(operands[0]) }, Type::Void)
            }
            Intrinsic::Fence => (Inst::Fence, Type::Void),
            Intrinsic::Grid(query, axis) => (Inst::Grid { query, axis }, ty),
            Intrinsic::Barrier => (Inst::Barrier, Type::Void),
            Intrinsic::Ballot => (Inst::Ballot { truth: self.truth(operands[0]) }, ty),
            Intrinsic::Shuffle(mode) => (
                Inst::Shuffle { mode, args: [0, 1, 2].map(|index| self.value(operands[index])) },
                ty,
            ),
            Intrinsic::CompareSwap => {
                return self.compare_swap(operands[0], operands[1], operands[2]);
            }
            Intrinsic::Trap | Intrinsic::Unreachable => {
                self.leave(if matches!(intrinsic, Intrinsic::Trap) {
                    Exit::Trap
                } else {
                    Exit::Unreachable
                });
                return self.nothing();
            }
            Intrinsic::Copy(size) | Intrinsic::Zero(size) => {
                let (to, from) =
                    (self.memory(operands[0]), operands.get(1).map(|from| self.memory(from)));
                match from {
                    Some(from) => self.copy(to, from, size.into()),
                    None => self.zero(to, size.into()),
                }
                return self.nothing();
            }
        };
        self.emit(inst, ty)
    }
}

/// Sees through `t != 0` and `t == 0`, where `t` is itself a truth value: gives `t`, and whether the
/// whole means the same.
fn unwrap_truth<'e, 'a>(condition: &'e Expr<'a>) -> Option<(&'e Expr<'a>, bool)> {
    let ExprKind::Op(op @ (Op::INe | Op::IEq), &[mut inner, zero]) = condition.kind else {
        return None;
    };
    while let ExprKind::Retype(narrower) | ExprKind::Op(Op::ZExt | Op::SExt, &[narrower]) =
        inner.kind
    {
        inner = narrower;
    }
    let is_expected = matches!(inner.kind, ExprKind::Intrinsic(Intrinsic::Expect(_), _));
    ((inner.is_truth_value() || is_expected) && zero.constant() == Some(0))
        .then_some((inner, op == Op::INe))
}
