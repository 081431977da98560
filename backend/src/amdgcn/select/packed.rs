//! Selects the instructions that work on two values at once, or on halves within `f32` arithmetic.
//!
//! Both kinds have modifiers with a bit for each source, which say what part of it is read. So one
//! value can serve both lanes, and a half can be taken from either end of its word, for nothing.

use super::super::VGPR;
use super::super::opcodes::*;
use super::Gpu;
use super::float::constant;
use super::operands::Source;
use crate::gpu::pack::{lane_of, side_by_side};
use crate::machine::*;
use minicc_mid::ir::*;

/// A source, and its bit in each of `op_sel`, `op_sel_hi` and the two `neg` modifiers.
#[derive(Clone, Copy)]
struct Selected {
    source: Source,
    select: [bool; 2],
    negated: bool,
}

impl From<Source> for Selected {
    fn from(source: Source) -> Self {
        Self { source, select: [false; 2], negated: false }
    }
}

impl Gpu<'_> {
    /// An operation on both halves of a word, or on both words of a pair.
    pub fn packed(&mut self, value: Value, lane: Op, pure: Pure) {
        let result = self.result(value);
        let width = usize::from(result.class.width) - 1;
        let opcode = match lane {
            Op::FAdd | Op::FSub => [&V_PK_ADD_F16, &V_PK_ADD_F32][width],
            Op::FMul => [&V_PK_MUL_F16, &V_PK_MUL_F32][width],
            Op::Fma => [&V_PK_FMA_F16, &V_PK_FMA_F32][width],
            _ => {
                let (source, signs) =
                    (self.source(pure.args[0]), [0x8000_8000, 0x8000_0000][width]);
                return self.word_by_word(result, |gpu, word, index| {
                    gpu.binary(word, Op::Xor, [source.word(index), signs.into()])
                });
            }
        };
        let mut sources: Vec<_> =
            pure.operands().iter().map(|&it| self.packed_source(it)).collect();
        sources[1].negated ^= lane == Op::FSub;
        let operands = self.selected_operands(opcode, result, &sources);
        self.out.emit(opcode, operands);
    }

    fn packed_source(&mut self, mut value: Value) -> Selected {
        let mut negated = false;
        while let Some([operand, ..]) = self.visible_op(value, Op::FNeg2) {
            (value, negated) = (operand, !negated);
        }
        let lane = if self.func.ty(value) == Type::I32 { Type::F16 } else { Type::F32 };
        if let Some(bits) = self.func.as_bits(value) {
            let low = Source::Bits(bits & lane.mask(), lane);
            let is_twice = bits >> lane.bits() == bits & lane.mask();
            let source = match is_twice {
                true if low.is_inline() => low,
                true => self.in_bank(low, Bank::Scalar).into(),
                false => self.in_bank(Source::Bits(bits, self.func.ty(value)), Bank::Scalar).into(),
            };
            return Selected { source, select: [false, !is_twice], negated };
        }
        match side_by_side(self.func, value).filter(|_| self.is_near(value)) {
            Some([mut only, other]) if only == other && self.func.as_bits(only).is_none() => {
                if let Some([operand, ..]) = self.visible_op(only, Op::FNeg) {
                    (only, negated) = (operand, !negated);
                }
                let (word, is_high) = self.half_of_word(only);
                Selected { source: self.source(word), select: [is_high; 2], negated }
            }
            _ => Selected { source: self.source(value), select: [false, true], negated },
        }
    }

    /// The value whose register holds a float, and whether it is in the high half of that.
    pub fn half_of_word(&self, float: Value) -> (Value, bool) {
        match lane_of(self.func, float) {
            Some((word, 1))
                if self.func.ty(float) == Type::F16 && self.visible(float).is_some() =>
            {
                (word, true)
            }
            _ => (float, false),
        }
    }

    fn selected_operands(
        &mut self,
        opcode: &'static Opcode,
        result: Part,
        sources: &[Selected],
    ) -> Operands {
        let plain: Vec<_> = sources.iter().map(|it| it.source).collect();
        let mut operands = self.vector_operands(opcode, &[result.write()], &plain);
        let bits = |bit: fn(&Selected) -> bool| {
            Some(sources.iter().rev().fold(0, |bits, source| bits << 1 | i16::from(bit(source))))
        };
        operands.push(Operand::Modifier("op_sel", bits(|it| it.select[0])));
        operands.push(Operand::Modifier("op_sel_hi", bits(|it| it.select[1])));
        if sources.iter().any(|source| source.negated) {
            operands.extend(
                ["neg_lo", "neg_hi"].map(|it| Operand::Modifier(it, bits(|it| it.negated))),
            );
        }
        operands
    }

    /// The half that an `f32` operand is, apart from its sign.
    fn widened_half(&self, operand: Value) -> Option<Value> {
        let [half, ..] = self.visible_op(self.without_sign(operand).0, Op::FExt)?;
        (self.func.ty(half) == Type::F16).then_some(half)
    }

    /// An operand of a mixed-precision instruction, which can widen a half by itself.
    fn mixed_source(&mut self, operand: Value) -> Selected {
        let Some(half) = self.widened_half(operand) else {
            return self.float_source(operand).into();
        };
        let ((_, abs, neg), (word, is_high)) =
            (self.without_sign(operand), self.half_of_word(half));
        let source = self.source(word);
        let Source::Register { part, .. } = source else {
            return self.float_source(operand).into();
        };
        Selected {
            source: Source::Register { part, abs, neg },
            select: [is_high, true],
            negated: false,
        }
    }

    /// Does `a * b + c` for an `f32` operation, or for none: then it only converts `value`.
    fn mix(
        &mut self,
        opcode: &'static Opcode,
        result: Part,
        value: Value,
        pure: Option<Pure>,
    ) -> Operands {
        let [one, zero] = ["1", "0"].map(|text| Selected::from(constant(Type::F32, text)));
        let operands = pure.as_ref().map_or(std::slice::from_ref(&value), Pure::operands);
        let given: Vec<_> = operands.iter().map(|&it| self.mixed_source(it)).collect();
        let (sources, adds) = match (pure.map(|it| it.op), &given[..]) {
            (_, &[a]) => ([a, one, zero], false),
            (Some(Op::FMul), &[a, b]) => ([a, b, zero], false),
            (Some(Op::FSub), &[a, b]) => ([a, one, Selected { source: -b.source, ..b }], true),
            (_, &[a, b]) => ([a, one, b], true),
            _ => ([given[0], given[1], given[2]], true),
        };
        let mut operands = self.selected_operands(opcode, result, &sources);
        // Only -0 leaves every product as it is: -0 + 0 is +0.
        if !adds {
            operands[3] = Operand::Name("neg(0)");
        }
        operands
    }

    fn as_mixable(&self, value: Value) -> Option<Pure> {
        let is_mixable = |op| matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FMulAdd);
        self.visible(value).filter(|pure| is_mixable(pure.op) && self.func.ty(value) == Type::F32)
    }

    /// The `f32` that a half is rounded from.
    fn narrowed_float(&self, half: Value) -> Option<Value> {
        let [float, ..] = self.visible_op(half, Op::FTrunc)?;
        (self.func.ty(half) == Type::F16 && self.func.ty(float) == Type::F32).then_some(float)
    }

    /// Rounds an `f32` into one half of `result`, doing its last operation on the way.
    fn mix_into_half(&mut self, opcode: &'static Opcode, result: Part, float: Value) -> Operands {
        let pure = self.as_mixable(float).filter(|_| self.is_foldable(float));
        self.mix(opcode, result, float, pure)
    }

    /// Selects a float operation together with a conversion next to it, if that saves one.
    pub fn try_mix(&mut self, value: Value, pure: Pure) -> bool {
        let result = self.result(value);
        let is_saved = |&operand: &Value| {
            let is_high = |half| self.half_of_word(half).1;
            let is_only_use = self.is_foldable(self.without_sign(operand).0);
            self.widened_half(operand).is_some_and(|half| is_only_use || is_high(half))
        };
        let rounded = self.narrowed_float(value);
        let (opcode, operands) = match rounded
            .filter(|&it| self.as_mixable(it).is_some() && self.is_foldable(it))
        {
            Some(float) => (&V_FMA_MIXLO_F16, self.mix_into_half(&V_FMA_MIXLO_F16, result, float)),
            None if self.as_mixable(value).is_some() && self.saves_conversion(pure, is_saved) => {
                (&V_FMA_MIX_F32, self.mix(&V_FMA_MIX_F32, result, value, Some(pure)))
            }
            None if pure.op == Op::FExt && self.half_of_word(pure.args[0]).1 => {
                (&V_FMA_MIX_F32, self.mix(&V_FMA_MIX_F32, result, value, None))
            }
            None => return false,
        };
        self.out.emit(opcode, operands);
        true
    }

    /// A square counts as two uses of its operand.
    fn saves_conversion(&self, pure: Pure, is_saved: impl Fn(&Value) -> bool) -> bool {
        let is_square = pure.args[0] == pure.args[1] && self.widened_half(pure.args[0]).is_some();
        is_square || pure.operands().iter().any(is_saved)
    }

    /// The estimated reciprocal and one correction, in `f32`, round to the exact quotient. The last
    /// instruction deals with zeros, infinities and NaNs.
    pub fn half_quotient(&mut self, result: Part, dividend: Value, divisor: Value) {
        let [n, d] = [dividend, divisor].map(|operand| Source::from(self.vector(operand)));
        let half = |source| Selected { source, select: [false, true], negated: false };
        let wide_divisor = self.converted(VGPR, "_f32_f16", d);
        let reciprocal = self.vector_op(&V_RCP_F32, &[wide_divisor]).into();
        let mut step = |opcode, sources: [Selected; 3]| {
            let result = self.out.machine.new_vreg(VGPR);
            let operands = self.selected_operands(opcode, result, &sources);
            self.out.emit(opcode, operands);
            Selected::from(Source::from(result))
        };
        let rough = step(&V_FMA_MIX_F32, [half(n), reciprocal, constant(Type::F32, "0").into()]);
        let remainder = step(&V_FMA_MIX_F32, [half(-d), rough, half(n)]);
        let quotient = step(&V_FMA_MIXLO_F16, [remainder, reciprocal, rough]);
        self.alu(&V_DIV_FIXUP_F16, result, &[quotient.source, d, n]);
    }

    /// Puts two bytes, or two 16-bit values, side by side.
    pub fn pack(&mut self, value: Value, parts: [Value; 2]) {
        let result = self.result(value);
        let halves =
            side_by_side(self.func, value).filter(|_| parts.iter().all(|&it| self.is_foldable(it)));
        let rounded = |half| self.narrowed_float(half).filter(|_| self.is_foldable(half));
        if let Some([Some(low), Some(high)]) = halves.map(|halves| halves.map(rounded)) {
            let partial = self.out.machine.new_vreg(VGPR);
            let operands = self.mix_into_half(&V_FMA_MIXLO_F16, partial, low);
            self.out.emit(&V_FMA_MIXLO_F16, operands);
            let operands = self.mix_into_half(&V_FMA_MIXHI_F16, result, high);
            return self
                .out
                .emit(&V_FMA_MIXHI_F16, operands.into_iter().chain([partial.read().tied()]));
        }
        if result.class.bank == Bank::Scalar {
            let sources = parts.map(|part| self.source(part));
            return self.alu(&S_PACK_LL_B32_B16, result, &sources);
        }
        // Each byte of the selector picks one from the two words, those of the second being first.
        let bytes = self.func.ty(parts[0]).bytes();
        let [(low, from_low), (high, from_high)] = parts.map(|part| self.bit_field(part));
        let picks = (0..bytes)
            .map(|at| from_low / 8 + at)
            .chain((0..bytes).map(|at| 4 + from_high / 8 + at));
        let selector = picks.rev().fold(0, |selector, pick| selector << 8 | pick);
        let sources = [self.source(high).word(0), self.source(low).word(0), selector.into()];
        self.alu(&V_PERM_B32, result, &sources);
    }

    /// The word that a narrow integer is cut from, and at which bit, which starts a byte.
    pub fn bit_field(&self, mut narrow: Value) -> (Value, u32) {
        let bits = self.func.ty(narrow).bits();
        if let Some([float, ..]) = self.visible_op(narrow, Op::Bitcast)
            && let Some([same, ..]) = self.visible_op(float, Op::Bitcast)
        {
            narrow = same;
        }
        let shifted = self.visible_op(narrow, Op::Trunc).and_then(|[word, ..]| {
            let [whole, by, _] =
                self.visible_op(word, Op::LShr).filter(|_| self.func.ty(word) == Type::I32)?;
            let by =
                self.func.as_bits(by).filter(|by| by % 8 == 0 && by + u64::from(bits) <= 32)?;
            Some((whole, by as u32))
        });
        shifted.unwrap_or((narrow, 0))
    }
}
