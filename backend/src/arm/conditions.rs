//! Selects what sets the flags, and the conditional instructions that read them.

use super::WORD;
use super::immediates::{add_immediate, immediate, is_modified_immediate};
use super::opcodes::*;
use super::select::{Arm, Sources};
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

/// What the result of a conditional instruction is when its condition fails.
pub fn kept_operand(inst: &MInst) -> Option<&RegOperand> {
    match &inst.operands[..] {
        [_, Operand::Name(_), Operand::Name(_), Operand::Reg(otherwise), ..] => Some(otherwise),
        _ => None,
    }
}

/// An instruction that sets the flags, and the condition under which its truth value is true.
struct Comparison {
    opcode: &'static Opcode,
    operands: Sources,
    condition: Condition,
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
        let condition = self.test_bit(truth).unwrap_or_else(|| self.test(truth));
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
                && let Some(opcode) =
                    accumulating(op).filter(|_| a == rest || b == rest || self.out.is_near(arm))
            {
                let (opcode, sources) = match self.bits(b).and_then(add_immediate) {
                    Some((opcode, amount)) if op == Op::IAdd => {
                        (opcode, smallvec![self.read(a), amount])
                    }
                    _ if op == Op::ISub && self.prefers_swap(a, b) => {
                        (&RSB, self.register_and_flexible(b, a))
                    }
                    _ => (opcode, self.register_and_flexible(a, b)),
                };
                let operands = [&[self.register_or_immediate(rest)], &sources[..]].concat();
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
            _ if let Some(Comparison { opcode, operands, condition }) = self.comparison(truth) => {
                self.out.emit(opcode, operands);
                condition
            }
            Some(Pure { op, args: [a, b, _], .. }) if op.is_int_comparison() => {
                self.compare_wide(op, a, b)
            }
            Some(Pure { op: op @ (Op::And | Op::Or), args: [a, b, _], .. })
                if let Some(condition) = self.test_both(op, a, b) =>
            {
                condition
            }
            _ => {
                let truth = self.read(truth);
                self.out.emit(&CMP, [truth, Operand::Imm(0)]);
                !EQ
            }
        }
    }

    /// Tests `a && b`, or `a || b`, with a second comparison that is made only if the first has not
    /// decided. That needs the flags of a first one that fails to fail the second's condition too.
    fn test_both(&mut self, op: Op, a: Value, b: Value) -> Option<Condition> {
        let needed =
            |truth| self.conditions(truth).map(|it| if op == Op::Or { !it.2 } else { it.2 });
        let implies = |strong: Condition, weak: Condition| {
            strong == weak
                || [
                    (LT, LE),
                    (LO, LS),
                    (!LE, !LT),
                    (!LS, !LO),
                    (EQ, LE),
                    (EQ, LS),
                    (EQ, !LT),
                    (EQ, !LO),
                ]
                .contains(&(strong, weak))
                || weak == !EQ && [LT, LO, !LE, !LS].contains(&strong)
        };
        let (of_a, of_b) = (needed(a)?, needed(b)?);
        let (first, second, goes_on) = [(a, b, of_a, of_b), (b, a, of_b, of_a)]
            .into_iter()
            .find(|it| implies(it.3, it.2))
            .map(|it| (it.0, it.1, it.2))?;
        let (first, second) = (self.comparison(first)?, self.comparison(second)?);
        self.out.emit(first.opcode, first.operands);
        self.out
            .emit(second.opcode, [Operand::Suffix(goes_on.0)].into_iter().chain(second.operands));
        Some(second.condition)
    }

    /// The operands of a comparison of words, as `cmp` should take them, and its condition then.
    fn conditions(&self, truth: Value) -> Option<(Value, Value, Condition)> {
        let Pure { op, args: [a, b, _], .. } = self.func.as_pure(truth)?;
        let (straight, swapped) = match op {
            _ if self.func.ty(a) == Type::I64 => return None,
            Op::IEq => (EQ, EQ),
            Op::INe => (!EQ, !EQ),
            Op::SLt => (LT, !LE),
            Op::SLe => (LE, !LT),
            Op::ULt => (LO, !LS),
            Op::ULe => (LS, !LO),
            _ => return None,
        };
        Some(if self.prefers_swap(a, b) { (b, a, swapped) } else { (a, b, straight) })
    }

    fn comparison(&mut self, truth: Value) -> Option<Comparison> {
        let (a, b, condition) = self.conditions(truth)?;
        let (opcode, operands) = match (self.bits(b), self.out.foldable(a, Op::And)) {
            (Some(0), Some([x, y, _])) if [EQ, !EQ].contains(&condition) => {
                (&TST, self.register_and_flexible(x, y))
            }
            (Some(bits), _)
                if !is_modified_immediate(bits) && is_modified_immediate(bits.wrapping_neg()) =>
            {
                (&CMN, smallvec![self.read(a), immediate(bits.wrapping_neg())])
            }
            _ => (&CMP, self.register_and_flexible(a, b)),
        };
        Some(Comparison { opcode, operands, condition })
    }

    /// If `truth` tests one bit: its word, its position, and whether the test is that it is set.
    fn as_bit_test(&self, truth: Value) -> Option<(Value, u32, bool)> {
        let Pure { op: op @ (Op::IEq | Op::INe), args: [masked, zero, _], .. } =
            self.func.as_pure(truth)?
        else {
            return None;
        };
        let [word, mask, _] =
            self.out.foldable(masked, Op::And).filter(|_| self.bits(zero) == Some(0))?;
        self.bits(mask)
            .filter(|it| it.is_power_of_two())
            .map(|mask| (word, mask.ilog2(), op == Op::INe))
    }

    /// Tests a bit by shifting it. The program may want that shift anyway; and if not, it is shorter
    /// than `tst`, which lets the `it` after it take no time.
    fn test_bit(&mut self, truth: Value) -> Option<Condition> {
        let (word, position, is_set) = self.as_bit_test(truth).filter(|_| self.is_optimizing)?;
        let source = self.read(word);
        let condition = if let Some(result) = self.take_shift(Op::LShr, word, position + 1) {
            self.out.emit(&LSRS, [result.write(), source, immediate(position + 1)]);
            !LO
        } else if position < 31 {
            self.out.compute(WORD, &LSLS, [source, immediate(31 - position)]);
            MI
        } else {
            return None;
        };
        Some(if is_set { condition } else { !condition })
    }

    fn take_shift(&mut self, op: Op, word: Value, amount: u32) -> Option<Part> {
        let func = self.func;
        let is_shift =
            |[source, by, _]: [Value; 3]| source == word && func.as_bits(by) == Some(amount.into());
        self.out.take_earlier(|value| amount < 32 && func.as_op(value, op).is_some_and(is_shift))
    }

    fn shift_into_carry(&mut self, word: Value, position: u32) {
        let source = self.read(word);
        let result = self
            .take_shift(Op::LShr, word, position + 1)
            .unwrap_or_else(|| self.out.machine.new_vreg(WORD));
        self.out.emit(&LSRS, [result.write(), source, immediate(position + 1)]);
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
        let pure = self.func.as_pure(carry).filter(|pure| self.func.ty(pure.args[0]) == Type::I32);
        match pure.map(|pure| (pure.op, pure.args[0], pure.args[1])) {
            _ if let Some((word, position, true)) = self.as_bit_test(carry) => {
                self.shift_into_carry(word, position)
            }
            Some((Op::Carry, a, b)) => self.flag_setting(&ADDS, Op::IAdd, a, b),
            Some((Op::ULe, a, b)) => self.subtract_for_flags(b, a),
            // With `half` even, `half < (rest | odd)` is the carry out of `rest - half - !odd`.
            Some((Op::ULt, half, b))
                if let Some(half) =
                    self.bits(half).filter(|&it| it % 2 == 0 && is_modified_immediate(it))
                    && let Some((rest, word)) = self.with_lowest_bit(b) =>
            {
                let rest = self.read(rest);
                self.shift_into_carry(word, 0);
                self.out.compute(WORD, &SBCS, [rest, immediate(half)]);
            }
            other => {
                let is_nonzero = other.filter(|it| it.0 == Op::INe && self.bits(it.2) == Some(0));
                let word = self.read(is_nonzero.map_or(carry, |it| it.1));
                self.out.emit(&CMP, [word, Operand::Imm(1)]);
            }
        }
    }

    /// `value` as `rest | word & 1`.
    fn with_lowest_bit(&self, value: Value) -> Option<(Value, Value)> {
        let [a, b, _] = self.out.foldable(value, Op::Or)?;
        [(a, b), (b, a)].into_iter().find_map(|(rest, bit)| {
            let [word, one, _] = self.func.as_op(bit, Op::And)?;
            (self.bits(one) == Some(1)).then_some((rest, word))
        })
    }

    /// ARM's carry flag is the opposite of a borrow.
    pub fn set_borrow(&mut self, borrow: Value) {
        let pure = self.func.as_pure(borrow).filter(|pure| self.func.ty(pure.args[0]) == Type::I32);
        match pure.map(|pure| (pure.op, pure.args[0], pure.args[1])) {
            _ if let Some((word, position, false)) = self.as_bit_test(borrow) => {
                self.shift_into_carry(word, position)
            }
            Some((Op::ULt, a, b)) => self.subtract_for_flags(a, b),
            Some((Op::INe, word, zero)) if self.bits(zero) == Some(0) => {
                let operands = [self.read(word), Operand::Imm(0)];
                let result = self.sibling_or_spare(Op::ISub, zero, word).write();
                self.out.emit(&RSBS, [result].into_iter().chain(operands));
            }
            _ => {
                let borrow = self.read(borrow);
                self.out.compute(WORD, &RSBS, [borrow, Operand::Imm(0)]);
            }
        }
    }

    fn subtract_for_flags(&mut self, a: Value, b: Value) {
        let sources = self.register_and_flexible(a, b);
        match self.out.take_sibling(Op::ISub, [a, b]) {
            Some(result) => self.out.emit(&SUBS, [result.write()].into_iter().chain(sources)),
            None => self.out.emit(&CMP, sources),
        }
    }

    fn flag_setting(&mut self, opcode: &'static Opcode, op: Op, a: Value, b: Value) {
        let sources = self.register_and_flexible(a, b);
        let result = self.sibling_or_spare(op, a, b).write();
        self.out.emit(opcode, [result].into_iter().chain(sources));
    }
}
