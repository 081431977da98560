//! Selects sums and products, with the forms that do two operations at once.

use super::WORD;
use super::immediates::{add_immediate, immediate};
use super::opcodes::*;
use super::select::{Arm, Sources};
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::{SmallVec, smallvec};

impl Arm<'_> {
    pub fn add(&mut self, value: Value, a: Value, b: Value) {
        if let Some((opcode, amount)) = self.bits(b).and_then(add_immediate) {
            let left = self.read(a);
            return self.define(value, opcode, [left, amount]);
        }
        if let Some([_, amount, _]) =
            self.out.foldable(b, Op::ISub).filter(|args| self.bits(args[0]) == Some(0))
        {
            return self.subtract(value, a, amount);
        }
        // The simplifier moves constants out of shifts, where they then keep the shift from being folded.
        for (sum, other) in [(a, b), (b, a)] {
            if let Some([shift, constant, _]) = self.out.foldable(sum, Op::IAdd)
                && let Some((opcode, amount)) = self.bits(constant).and_then(add_immediate)
                && self.shifted(shift).is_some()
                && self.shifted(other).is_none()
                && self.bits(other).is_none()
            {
                let sources = self.register_and_flexible(other, shift);
                let partial = self.out.compute(WORD, &ADD, sources);
                return self.define(value, opcode, [partial.read(), amount]);
            }
        }
        for (product, addend) in [(a, b), (b, a)] {
            if let Some([x, y, _]) = self.long_product(product) {
                return self.define_from(value, &MLA, &[x, y, addend]);
            }
        }
        let sources = if self.prefers_swap(a, b) {
            self.register_and_flexible(b, a)
        } else {
            self.register_and_flexible(a, b)
        };
        self.define(value, &ADD, sources);
    }

    pub fn subtract(&mut self, value: Value, a: Value, b: Value) {
        if let Some([x, y, _]) = self.long_product(b) {
            return self.define_from(value, &MLS, &[x, y, a]);
        }
        let (opcode, left, right) =
            if self.prefers_swap(a, b) { (&RSB, b, a) } else { (&SUB, a, b) };
        let sources = self.register_and_flexible(left, right);
        self.define(value, opcode, sources);
    }

    /// An `i64` takes two instructions, with the carry passing from one to the next.
    pub fn with_carry(&mut self, value: Value, op: Op, [a, b, carry]: [Value; 3]) {
        // Finding the operands may call the runtime, so it comes before the flags are set.
        let (left, results) = (self.words(a), self.words(value));
        let right: SmallVec<[Sources; 2]> =
            match (self.func.as_op(b, Op::Pair), self.func.as_bits(b)) {
                _ if left.len() == 1 => smallvec![self.flexible(b)],
                (Some([low, high, _]), _) => smallvec![self.flexible(low), self.flexible(high)],
                (_, Some(0)) => smallvec![smallvec![immediate(0)]; 2],
                _ => self.words(b).iter().map(|word| smallvec![word.read()]).collect(),
            };
        let opcodes = if op == Op::AddC {
            self.set_carry(carry);
            [&ADCS, &ADC]
        } else {
            self.set_borrow(carry);
            [&SBCS, &SBC]
        };
        for (index, right) in right.into_iter().enumerate() {
            let operands = [results[index].write(), left[index].read()];
            self.out.emit(opcodes[index + 2 - left.len()], operands.into_iter().chain(right));
        }
    }

    pub fn multiply(&mut self, value: Value, a: Value, b: Value) {
        let Some((opcode, shift)) = self.bits(b).and_then(shift_and_add) else {
            return self.define_from(value, &MUL, &[a, b]);
        };
        let operand = self.read(a);
        self.define(value, opcode, [operand, operand, Operand::Modifier("lsl", Some(shift))]);
    }

    /// The factors of a product that needs the multiplier, and that its user can do itself.
    fn long_product(&self, value: Value) -> Option<[Value; 3]> {
        self.out
            .foldable(value, Op::IMul)
            .filter(|args| self.bits(args[1]).and_then(shift_and_add).is_none())
    }

    /// Selects the high word of `sum + x * y`, and the low one with it, as one instruction.
    pub fn multiply_accumulate(&mut self, value: Value, [a, b, carry]: [Value; 3]) -> Option<()> {
        let [p, q, _] = self.out.foldable(carry, Op::Carry)?;
        let forms = [(Op::UMulH, &UMLAL), (Op::SMulH, &SMLAL)]
            .into_iter()
            .flat_map(|it| [(it, a, b), (it, b, a)]);
        let (opcode, [x, y, _], high) =
            forms.into_iter().find_map(|((op, opcode), product, high)| {
                Some((opcode, self.out.foldable(product, op)?, high))
            })?;
        let is_product =
            |value| self.func.as_op(value, Op::IMul).is_some_and(|args| args[..2] == [x, y]);
        let low = [(p, q), (q, p)].into_iter().find(|it| is_product(it.0))?.1;
        let results =
            [self.sibling_or_spare(Op::IAdd, p, q).write(), self.out.want(value, WORD).write()];
        let sources = [self.read(x), self.read(y), self.overwritten(low), self.overwritten(high)];
        self.out.emit(opcode, results.into_iter().chain(sources));
        Some(())
    }
}

/// How to multiply by one more, or one less, than a power of two.
fn shift_and_add(factor: u32) -> Option<(&'static Opcode, i16)> {
    let choices = [(&ADD, factor.wrapping_sub(1)), (&RSB, factor.wrapping_add(1))];
    choices
        .into_iter()
        .find(|it| it.1.is_power_of_two() && it.1 > 1)
        .map(|(opcode, power)| (opcode, power.ilog2() as i16))
}
