//! Selects what sets the flags, and the conditional instructions that read them.

use super::opcodes::*;
use super::select::{Arm, immediate};
use super::{WORD, is_modified_immediate};
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::smallvec;

/// The instruction for an operation that has a flexible operand, which changes nothing if it is zero.
fn accumulating(op: Op) -> Option<&'static Opcode> {
    match op {
        Op::IAdd | Op::PtrAdd => Some(&ADD),
        Op::ISub => Some(&SUB),
        Op::Or => Some(&ORR),
        Op::Xor => Some(&EOR),
        _ => None,
    }
}

impl Arm<'_> {
    /// Defines `value` by `opcode` if `truth` holds, or with `is_negated` if it does not. The first
    /// operand is what `value` is otherwise, and the rest are the instruction's sources.
    pub fn conditionally(
        &mut self,
        value: Value,
        truth: Value,
        is_negated: bool,
        opcode: &'static Opcode,
        operands: &[Operand],
    ) {
        let condition = self.test(truth);
        let Condition(holds, fails) = if is_negated { !condition } else { condition };
        self.define(
            value,
            opcode,
            [Operand::Name(holds), Operand::Name(fails)]
                .into_iter()
                .chain(operands.iter().copied()),
        );
    }

    fn register_or_immediate(&mut self, value: Value) -> Operand {
        self.bits(value)
            .filter(|&bits| is_modified_immediate(bits))
            .map_or_else(|| self.read(value), immediate)
    }

    /// An arm that is one instruction is computed only if it is chosen.
    pub fn select(&mut self, value: Value, truth: Value, then: Value, other: Value) {
        for (arm, rest, is_negated) in [(then, other, false), (other, then, true)] {
            if let Some(Pure { op, args: [a, b, _], .. }) =
                self.func.as_pure(arm).filter(|_| self.out.has_one_use(arm))
                && let Some(opcode) = accumulating(op).filter(|_| a == rest || b == rest)
            {
                let operands =
                    [&[self.register_or_immediate(rest)], &self.register_and_flexible(a, b)[..]]
                        .concat();
                return self.conditionally(value, truth, is_negated, opcode, &operands);
            }
        }
        let operands = [other, then].map(|arm| self.register_or_immediate(arm));
        self.conditionally(value, truth, false, &MOV, &operands);
    }

    /// Selects `x + (c ? y : 0)` and the like as one conditional instruction, if `value` is such.
    pub fn with_chosen_operand(&mut self, value: Value, op: Op, [a, b]: [Value; 2]) -> bool {
        let Some(opcode) = accumulating(op) else { return false };
        for (base, chosen) in
            [(a, b), (b, a)].into_iter().take(1 + usize::from(op.is_commutative()))
        {
            let (truth, amount) =
                match self.func.as_pure(chosen).filter(|_| self.out.has_one_use(chosen)) {
                    Some(Pure { op: Op::Select, args: [truth, then, other], .. })
                        if self.bits(other) == Some(0) =>
                    {
                        (truth, self.flexible(then))
                    }
                    Some(Pure { op: Op::ZExt, args: [truth, ..], .. })
                        if self.func.as_pure(truth).is_some_and(|it| it.op.gives_truth()) =>
                    {
                        (truth, smallvec![immediate(1)])
                    }
                    _ => continue,
                };
            let operands = [&[self.read(base); 2], &amount[..]].concat();
            self.conditionally(value, truth, false, opcode, &operands);
            return true;
        }
        false
    }

    /// Sets the flags from a truth value, and gives the condition under which it is true.
    pub fn test(&mut self, truth: Value) -> Condition {
        match self.func.as_pure(truth) {
            Some(Pure { op: Op::Carry, .. }) => {
                self.set_carry(truth);
                !LO
            }
            Some(Pure { op, args: [a, b, _], .. }) if op.is_int_comparison() => {
                match self.func.ty(a) {
                    Type::I64 => self.compare_wide(op, a, b),
                    _ => self.compare(op, a, b),
                }
            }
            _ => {
                let truth = self.read(truth);
                self.out.emit(&CMP, [truth, Operand::Imm(0)]);
                !EQ
            }
        }
    }

    fn compare(&mut self, op: Op, a: Value, b: Value) -> Condition {
        let (straight, swapped) = match op {
            Op::IEq => (EQ, EQ),
            Op::INe => (!EQ, !EQ),
            Op::SLt => (LT, !LE),
            Op::SLe => (LE, !LT),
            Op::ULt => (LO, !LS),
            _ => (LS, !LO),
        };
        let (a, b, condition) =
            if self.prefers_swap(a, b) { (b, a, swapped) } else { (a, b, straight) };
        let (opcode, operands) = match (self.bits(b), self.out.foldable(a, Op::And)) {
            (Some(0), Some([x, y, _])) if straight == swapped => {
                (&TST, self.register_and_flexible(x, y))
            }
            (Some(bits), _)
                if !is_modified_immediate(bits) && is_modified_immediate(bits.wrapping_neg()) =>
            {
                (&CMN, smallvec![self.read(a), immediate(bits.wrapping_neg())])
            }
            _ => (&CMP, self.register_and_flexible(a, b)),
        };
        self.out.emit(opcode, operands);
        condition
    }

    /// The zero flag would speak of the high halves alone, so `a <= b` is found as `!(b < a)`.
    fn compare_wide(&mut self, op: Op, a: Value, b: Value) -> Condition {
        let less = if matches!(op, Op::SLt | Op::SLe) { LT } else { LO };
        let (a, b, condition) =
            if matches!(op, Op::SLt | Op::ULt) { (a, b, less) } else { (b, a, !less) };
        let (a, b) = (self.words(a), self.words(b));
        self.out.emit(&CMP, [a[0].read(), b[0].read()]);
        self.out.compute(WORD, &SBCS, [a[1].read(), b[1].read()]);
        condition
    }

    pub fn set_carry(&mut self, carry: Value) {
        if let Some([a, b, _]) = self.func.as_op(carry, Op::Carry) {
            return self.flag_setting(&ADDS, Op::IAdd, a, b);
        }
        let carry = self.read(carry);
        self.out.emit(&CMP, [carry, Operand::Imm(1)]);
    }

    /// ARM's carry flag is the opposite of a borrow.
    pub fn set_borrow(&mut self, borrow: Value) {
        if let Some([a, b, _]) =
            self.func.as_op(borrow, Op::ULt).filter(|args| self.func.ty(args[0]) == Type::I32)
        {
            return self.flag_setting(&SUBS, Op::ISub, a, b);
        }
        let borrow = self.read(borrow);
        self.out.compute(WORD, &RSBS, [borrow, Operand::Imm(0)]);
    }

    fn flag_setting(&mut self, opcode: &'static Opcode, op: Op, a: Value, b: Value) {
        let sources = self.register_and_flexible(a, b);
        let result = self.sibling_or_spare(op, a, b).write();
        self.out.emit(opcode, [result].into_iter().chain(sources));
    }
}
