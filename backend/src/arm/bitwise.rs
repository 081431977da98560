//! Selects logic, shifts, and the instructions that move a field of bits.

use super::immediates::{immediate, is_modified_immediate};
use super::opcodes::*;
use super::select::Arm;
use crate::machine::*;
use minicc_mid::analysis::known_zeros;
use minicc_mid::ir::*;

impl Arm<'_> {
    pub fn logic(&mut self, value: Value, op: Op, a: Value, b: Value) {
        let is_word = self.func.ty(value) != Type::I1;
        if let Some(operand) = self.func.as_not(value).filter(|_| is_word) {
            let source = self.flexible(operand);
            return self.define(value, &MVN, source);
        }
        let (opcode, inverting) = match op {
            Op::And => (&AND, Some(&BIC)),
            Op::Or => (&ORR, Some(&ORN)),
            _ => (&EOR, None),
        };
        let inverts_left =
            self.func.as_not(a).is_some() && self.bits(b).is_none() && self.shifted(b).is_none();
        let (a, b) = if inverts_left || self.prefers_swap(a, b) { (b, a) } else { (a, b) };
        match (self.bits(b), inverting) {
            (Some(mask), _) if op == Op::And && self.extract_field(value, a, mask) => {}
            (Some(bits), Some(inverting))
                if !is_modified_immediate(bits) && is_modified_immediate(!bits) =>
            {
                let left = self.read(a);
                self.define(value, inverting, [left, immediate(!bits)]);
            }
            (Some(mask), _)
                if op == Op::And
                    && !is_modified_immediate(mask)
                    && let Some((start, width)) = as_field(!mask) =>
            {
                let sources = [immediate(start), immediate(width), self.overwritten(a)];
                self.define(value, &BFC, sources);
            }
            (None, Some(inverting))
                if let Some(inverse) = self.func.as_not(b).filter(|_| is_word) =>
            {
                let sources = self.register_and_flexible(a, inverse);
                self.define(value, inverting, sources);
            }
            _ => {
                let sources = self.register_and_flexible(a, b);
                self.define(value, opcode, sources);
            }
        }
    }

    /// Selects `source & mask` as a bit-field extraction, if it is one and that is shorter.
    fn extract_field(&mut self, value: Value, source: Value, mask: u32) -> bool {
        let width = mask.trailing_ones();
        if mask == 0 || mask.count_ones() != width {
            return false;
        }
        let shift = self
            .out
            .foldable(source, Op::LShr)
            .and_then(|[inner, amount, _]| Some((inner, self.bits(amount)?)));
        let (source, start) = shift.filter(|it| it.1 <= 32 - width).unwrap_or((source, 0));
        match (start, width) {
            (0, ..8) => return false,
            (0, 8) => self.define_from(value, &UXTB, &[source]),
            (0, 16) => self.define_from(value, &UXTH, &[source]),
            _ => {
                let source = self.read(source);
                self.define(value, &UBFX, [source, immediate(start), immediate(width)]);
            }
        }
        true
    }

    /// Selects `rest & ~mask | field << start & mask` as a bit-field insertion, if it is one.
    pub fn insert_field(&mut self, value: Value, cleared: Value, placed: Value) -> Option<()> {
        let ([rest, kept, _], [moved, mask, _]) =
            (self.out.foldable(cleared, Op::And)?, self.out.foldable(placed, Op::And)?);
        let mask = self.bits(mask).filter(|&mask| self.bits(kept) == Some(!mask))?;
        let (start, width) = as_field(mask)?;
        let field = match start {
            0 => moved,
            _ => {
                self.func.as_op(moved, Op::Shl).filter(|args| self.bits(args[1]) == Some(start))?[0]
            }
        };
        let sources =
            [self.read(field), immediate(start), immediate(width), self.overwritten(rest)];
        self.define(value, &BFI, sources);
        Some(())
    }

    pub fn shift(&mut self, value: Value, opcode: &'static Opcode, operand: Value, amount: Value) {
        let operand = self.read(operand);
        match self.bits(amount).map(|amount| amount % 32) {
            Some(0) => self.define(value, &COLLECT, [operand]),
            Some(amount) => self.define(value, opcode, [operand, immediate(amount)]),
            None => {
                let amount = self.read(amount);
                self.define(value, opcode, [operand, amount]);
            }
        }
    }

    /// A zero-extended half word, if `value` is that with its bytes swapped.
    pub fn swapped_half(&self, value: Value) -> Option<Value> {
        let [swapped, amount, _] = self.func.as_op(value, Op::LShr)?;
        let [half, ..] = self.out.foldable(swapped, Op::BSwap)?;
        (self.bits(amount) == Some(16) && known_zeros(self.func, half) >> 16 == u64::MAX >> 16)
            .then_some(half)
    }
}

/// Where a run of ones starts, and its length, if that is all that the mask has.
fn as_field(mask: u32) -> Option<(u32, u32)> {
    let (start, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask.checked_shr(start)?.trailing_ones() == width).then_some((start, width))
}
