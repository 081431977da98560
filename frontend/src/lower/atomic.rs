//! Accesses to atomic objects (C17 7.17), in terms of the IR's relaxed operations and fences.

use super::builder::Builder;
use super::place::{Memory, aggregate_at};
use crate::options::Platform;
use crate::tree::{Expr, ExprKind};
use crate::types::{Qualifiers, Type as CType, integer_of_size};
use minicc_mid::ir::{Access, AtomicOp, Inst, Op, Terminator, Type, Value};

impl<'a> Builder<'_, 'a> {
    pub fn read_atomically(&mut self, memory: Memory, ty: CType<'a>) -> Value {
        self.ordered(ty, |builder| {
            let word = builder.load_word(memory, ty);
            builder.word_to_value(word, ty)
        })
    }

    pub fn write_atomically(
        &mut self,
        Memory { address, access, .. }: Memory,
        ty: CType<'a>,
        value: Value,
    ) {
        let access = Access { volatile: true, ..access };
        self.ordered(ty, |builder| {
            let word = builder.value_to_word(value, ty);
            if ty.bytes() == 8 {
                let (op, args) = (AtomicOp::Exchange, [address, word]);
                builder.emit(Inst::Atomic { op, access, args }, Type::I64);
            } else {
                builder.store(Memory::at(address, access), word);
            }
        })
    }

    /// The IR's atomics are relaxed. A fence on each side makes one sequentially consistent.
    pub fn ordered<T>(&mut self, ty: CType<'a>, access: impl FnOnce(&mut Self) -> T) -> T {
        let fence = |builder: &mut Self| {
            (!ty.is(Qualifiers::RELAXED)).then(|| builder.emit(Inst::Fence, Type::Void))
        };
        fence(self);
        let result = access(self);
        fence(self);
        result
    }

    fn load_word(&mut self, Memory { address, access, .. }: Memory, ty: CType<'a>) -> Value {
        let (word, access) = (integer_of_size(ty.bytes()), Access { volatile: true, ..access });
        let zero = self.func.bits(word, 0);
        self.emit(
            if word == Type::I64 {
                Inst::CompareSwap { access, args: [address, zero, zero] }
            } else {
                Inst::Load { access, address }
            },
            word,
        )
    }

    /// The integer that has the bytes of an atomic value.
    fn value_to_word(&mut self, value: Value, ty: CType<'a>) -> Value {
        match ty.ir() {
            Some(ir) if ir.is_int() => value,
            Some(ir) => self.op(Op::Bitcast, ir.as_int(), &[value]),
            None => self.load(aggregate_at(value, ty), integer_of_size(ty.bytes())),
        }
    }

    fn word_to_value(&mut self, word: Value, ty: CType<'a>) -> Value {
        match ty.ir() {
            Some(ir) if ir.is_int() => word,
            Some(ir) => self.op(Op::Bitcast, ir, &[word]),
            None => {
                let copy = self.temporary(ty);
                self.store(copy, word);
                copy.address
            }
        }
    }

    pub fn compare_swap(&mut self, place: &Expr<'a>, expected: &Expr<'a>, new: &Expr<'a>) -> Value {
        let Memory { address, access, .. } = self.memory(place);
        let args = [address, self.value(expected), self.value(new)];
        self.ordered(place.ty, |builder| {
            builder.emit(Inst::CompareSwap { access, args }, builder.ir(place.ty))
        })
    }

    pub fn update_atomically(
        &mut self,
        memory @ Memory { address, access, .. }: Memory,
        ty: CType<'a>,
        value: &Expr<'a>,
    ) -> (Value, Value) {
        if let Some((op, operand)) = self.atomic_operation(value) {
            let args = [address, self.value(operand)];
            let old = self.emit(Inst::Atomic { op, access, args }, self.ir(ty));
            return (old, self.value_given_old(value, old));
        }
        let (first, word) = (self.load_word(memory, ty), integer_of_size(ty.bytes()));
        let (seen, retry, done) =
            (self.ssa.declare(word, self.loc), self.func.new_block(), self.func.new_block());
        self.ssa.write(self.block, seen, first);
        self.enter(retry);
        let expected = self.ssa.read(&mut self.func, retry, seen);
        let old = self.word_to_value(expected, ty);
        let new = self.value_given_old(value, old);
        let args = [address, expected, self.value_to_word(new, ty)];
        let actual = self.emit(Inst::CompareSwap { access, args }, word);
        self.ssa.write(self.block, seen, actual);
        let succeeded = self.op(Op::IEq, Type::I1, &[actual, expected]);
        self.end_block(Terminator::branch(succeeded, done, retry, self.loc), Some(done));
        (old, new)
    }

    /// The one instruction that makes this change, if there is one, and its operand.
    fn atomic_operation<'e>(&self, value: &'e Expr<'a>) -> Option<(AtomicOp, &'e Expr<'a>)> {
        let (ir, is_gpu) = (value.ty.ir()?, self.unit.options.platform == Platform::Gpu);
        match value.kind {
            ExprKind::Constant(_) | ExprKind::Load(_) if ir.is_int() => {
                Some((AtomicOp::Exchange, value))
            }
            ExprKind::Op(op, [Expr { kind: ExprKind::Old, .. }, operand]) => match op {
                Op::IAdd | Op::PtrAdd => Some((AtomicOp::Add, operand)),
                Op::FAdd if is_gpu && ir == Type::F32 => Some((AtomicOp::Add, operand)),
                Op::And => Some((AtomicOp::And, operand)),
                Op::Or => Some((AtomicOp::Or, operand)),
                Op::Xor => Some((AtomicOp::Xor, operand)),
                _ => None,
            },
            _ => None,
        }
    }
}
