//! Arithmetic on floats that are kept apart as a signed significand and an exponent.
//!
//! A product is then one multiplication and one addition. Nothing is rounded between operations, and
//! nothing is normalized until precision would suffer: bounds on each significand are worked out as
//! the code is written. The exponent has a whole word, so subnormals keep their precision. There are
//! no infinities, NaNs or signed zeros, which is why this needs every fast-math flag.

use super::code::{Code, Word};
use super::format::{Format, float_of};
use minicc_mid::ir::{Op, Type};

/// The exponent of zero. It is so low that zero never pushes the other term of a sum aside.
const ZERO_EXPONENT: i64 = -1 << 24;
/// A product adds up such exponents. This many fit in a word, and in the difference of two.
const MAX_ZEROS: u32 = 32;
/// How many a block parameter may have.
const PARAMETER_ZEROS: u32 = 8;
const WORD_LIMIT: u64 = 1 << 31;

/// `significand * 2^(exponent + bias)`, or the negative of that.
#[derive(Clone, Copy)]
pub struct Unpacked<'c> {
    significand: Word<'c>,
    exponent: Word<'c>,
    bias: i64,
    is_negated: bool,
    /// Bounds on the significand's magnitude, unless it is zero. After a sum `least` is 0, and a zero
    /// may have any exponent.
    least: u64,
    most: u64,
    /// The exponent is no lower than this many times that of zero.
    zeros: u32,
}

impl<'c> Unpacked<'c> {
    fn new(significand: Word<'c>, exponent: Word<'c>, bias: i64, [least, most]: [u64; 2]) -> Self {
        Unpacked { significand, exponent, bias, is_negated: false, least, most, zeros: 1 }
    }

    pub fn constant(code: &'c Code, ty: Type, bits: u64) -> Self {
        let (format, bits) = (Format::of(ty), bits as i64);
        let (one, field) =
            (1 << format.fraction_bits, (bits & !format.sign()) >> format.fraction_bits);
        let magnitude = bits % one + if field > 0 { one } else { 0 };
        if magnitude == 0 {
            return Self::new(code.number(0), code.number(ZERO_EXPONENT), 0, [1, 1]);
        }
        // With fewer bits, a product may fit in a word.
        let (odd, shift) =
            (magnitude >> magnitude.trailing_zeros(), i64::from(magnitude.trailing_zeros()));
        let exponent = field.max(1) - format.bias() - format.fraction_bits + shift;
        let significand = code.number(if bits & format.sign() == 0 { odd } else { -odd });
        Self::new(significand, code.number(0), exponent, [odd as u64; 2])
    }

    pub fn of(float: Word<'c>) -> Self {
        let (code, format, bits) =
            (float.code, Format::of(float.ty()), float.to(Op::Bitcast, float.ty().as_int()));
        let bits = if bits.ty() == Type::I16 { bits.to(Op::SExt, Type::I32) } else { bits };
        let (subnormal, known) = (code.rare_label(), code.label());
        let exponent = format.exponent(bits);
        code.require(exponent.is_not(0), subnormal, []);
        code.goto(known, [format.significand(bits), exponent]);

        code.enter(subnormal);
        let fraction = format.fraction(bits);
        code.require(fraction.is_not(0), known, [fraction, code.number(ZERO_EXPONENT)]);
        let shift = fraction.leading_zeros() - (31 - format.fraction_bits);
        let [magnitude, exponent] =
            code.join(known, [fraction.with(Op::ShlByte, shift), code.number(1) - shift]);

        let sign = bits.with(Op::AShr, 31);
        let one = 1 << format.fraction_bits;
        Self::new(
            (magnitude ^ sign) - sign,
            exponent,
            -format.bias() - format.fraction_bits,
            [one, 2 * one - 1],
        )
    }

    pub fn of_integer(number: Word<'c>) -> Self {
        Self::new(number, number.code.number(0), 0, [0, WORD_LIMIT])
    }

    /// Rounds to nearest, with ties away from zero.
    pub fn pack(self, ty: Type) -> Word<'c> {
        let (format, Unpacked { significand, exponent, .. }) = (Format::of(ty), self);
        let sign = (significand ^ if self.is_negated { 1 << 31 } else { 0 }) & (1 << 31);
        let magnitude = significand.negated_if(significand.is_negative());
        let zeros = magnitude.leading_zeros();
        // How many binades it lies below the least normal one.
        let depth = zeros - exponent - (self.bias + 30 + format.bias());
        let top = magnitude
            .with(Op::ShlByte, zeros)
            .with(Op::LShrByte, depth.to(Op::ClampByte, Type::I32));
        // A subnormal or a zero has no leading one at the top, and no exponent.
        let depth = depth & top.with(Op::AShr, 31);
        let doubled =
            (top >> (30 - format.fraction_bits)) + 1 - (depth << (format.fraction_bits + 1));

        float_of((sign >> (31 - format.sign_position())) + (doubled >> 1), ty)
    }

    /// From the two parameters of a block.
    pub fn received([significand, exponent]: [Word<'c>; 2], ty: Type) -> Self {
        Self {
            zeros: PARAMETER_ZEROS,
            ..Self::new(significand, exponent, parameter_bias(ty), [WORD_LIMIT / 2, WORD_LIMIT])
        }
    }

    /// The arguments for such parameters.
    pub fn passed(mut self, ty: Type) -> [Word<'c>; 2] {
        if self.is_negated {
            self = self.scaled_below(WORD_LIMIT);
            self = Self { significand: -self.significand, is_negated: false, ..self };
        }
        let widest = self.widest();
        let it = if widest.least < WORD_LIMIT / 2 { self.normalized() } else { widest };
        [it.significand, it.with_zeros(PARAMETER_ZEROS).exponent + (it.bias - parameter_bias(ty))]
    }

    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    /// Shifts out the bits that only repeat the sign.
    fn normalized(self) -> Self {
        let shift = (self.significand ^ (self.significand << 1)).leading_zeros();
        let (significand, exponent) =
            (self.significand.with(Op::ShlByte, shift), self.exponent - shift);
        let exponent = if self.least > 0 {
            exponent
        } else {
            significand.is_not(0).choose(exponent, ZERO_EXPONENT)
        };
        Self { significand, exponent, least: WORD_LIMIT / 2, most: WORD_LIMIT, ..self }
    }

    /// Raises an exponent that repeated products may have taken too low. The value is still as good as zero.
    fn with_zeros(self, most: u32) -> Self {
        if self.zeros <= most {
            return self;
        }
        let floor = self.exponent.code.number(ZERO_EXPONENT);
        Self {
            exponent: self.exponent.with(Op::SLt, floor).choose(floor, self.exponent),
            zeros: 1,
            ..self
        }
    }

    /// The same value, with the significand shifted left, or for a negative `amount` right.
    fn shifted(self, amount: i64) -> Self {
        let (significand, least, most) = match amount {
            0.. => (self.significand << amount, self.least << amount, self.most << amount),
            _ => (
                self.significand.with(Op::AShr, -amount),
                self.least >> -amount,
                self.most.div_ceil(1 << -amount),
            ),
        };
        Self { significand, bias: self.bias - amount, least, most, ..self }
    }

    /// With the largest significand that stays under `limit`, a power of two.
    fn scaled_below(self, limit: u64) -> Self {
        let amount = i64::from(limit.ilog2()) - 1 - i64::from(self.most.ilog2());
        let scaled = self.shifted(amount);
        if scaled.most < limit { scaled } else { self.shifted(amount - 1) }
    }

    fn widest(self) -> Self {
        if self.most >= WORD_LIMIT / 2 { self } else { self.scaled_below(WORD_LIMIT) }
    }

    pub fn times(self, other: Self, ty: Type) -> Self {
        let [a, b] = [self, other].map(|it| it.with_zeros(MAX_ZEROS / 2));
        let [a, b] = if a.most * b.least > b.most * a.least { [a, b] } else { [b, a] };
        // Now `a` is the one whose bounds are further apart.
        Self::product([a, b], ty)
            .or_else(|| Self::product([a.normalized(), b], ty))
            .or_else(|| Self::product([a.normalized(), b.normalized()], ty))
            .expect("normalized factors are precise enough")
    }

    /// Unless it would lose too much. What it has written is then dead.
    fn product([a, b]: [Self; 2], ty: Type) -> Option<Self> {
        let enough = enough_for(ty);
        let (significand, [a, b], dropped) =
            if a.most * b.most < WORD_LIMIT && a.least * b.least > 0 {
                (a.significand * b.significand, [a, b], 0)
            } else if ty.bits() == 16 {
                // A short multiplication is five times as fast as a long one.
                let [narrow, wide] = if a.most < b.most { [a, b] } else { [b, a] };
                let cut = (narrow.most >= 1 << 15).then(|| narrow.scaled_below(1 << 15));
                let narrow = cut.unwrap_or(narrow);
                let wide = wide.scaled_below(WORD_LIMIT >> (narrow.most.ilog2() + 1));
                let is_precise = narrow.least >= cut.map_or(1, |_| enough) && wide.least >= enough;
                (is_precise.then(|| narrow.significand * wide.significand)?, [narrow, wide], 0)
            } else {
                let [a, b] = [a, b].map(Self::widest);
                let is_precise = (a.least * b.least) >> 32 >= enough / 2;
                (is_precise.then(|| a.significand.with(Op::SMulH, b.significand))?, [a, b], 32)
            };
        Some(Unpacked {
            significand,
            exponent: a.exponent + b.exponent,
            bias: a.bias + b.bias + dropped,
            is_negated: a.is_negated != b.is_negated,
            least: (a.least * b.least) >> dropped,
            most: (a.most * b.most).div_ceil(1 << dropped),
            zeros: a.zeros + b.zeros,
        })
    }

    pub fn plus(self, other: Self, ty: Type) -> Self {
        let [a, b] = if self.is_negated { [other, self] } else { [self, other] }.map(|term| {
            let scaled = term.scaled_below(WORD_LIMIT / 2);
            if scaled.least >= enough_for(ty) {
                scaled
            } else {
                term.normalized().scaled_below(WORD_LIMIT / 2)
            }
        });
        // Each term is shifted by as much as the other's exponent exceeds its own.
        let bias = a.bias.min(b.bias);
        let [left, right] = [a, b].map(|term| term.exponent + (term.bias - bias));
        let (behind, ahead) = (right - left, left - right);
        let exponent = left.with(Op::SLt, right).choose(right, left);
        let [x, y] = [(a, behind), (b, ahead)].map(|(term, distance)| {
            term.significand.with(Op::AShrByte, distance.to(Op::ClampByte, Type::I32))
        });
        let significand = if a.is_negated == b.is_negated { x + y } else { x - y };
        Self {
            significand,
            exponent,
            bias,
            least: 0,
            most: a.most + b.most,
            zeros: a.zeros.min(b.zeros),
            ..a
        }
    }
}

/// With a significand of at least this, an error of 1 is at most a quarter of the type's last place.
fn enough_for(ty: Type) -> u64 {
    1 << (Format::of(ty).fraction_bits + 3)
}

/// Any would do. This is what the product of two fresh operands has as a term, so that a running
/// sum of such products needs no correction.
fn parameter_bias(ty: Type) -> i64 {
    let format = Format::of(ty);
    -2 * format.bias() - 28
}
