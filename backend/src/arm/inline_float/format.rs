//! What the formats have in common: their fields, rounding, and the way out to the library.
//!
//! The algorithms lean on one fact: a float's bits, read as an integer, are linear within a binade,
//! and the binades join up. So a significand can be added to the exponent's field, where its leading
//! one adds 1 to the exponent, and a carry out of rounding does the right thing by itself.

use super::code::{Code, Label, Word};
use minicc_mid::ir::{Op, Type};

/// The fields of a format's only word, or of its high one.
#[derive(Clone, Copy)]
pub struct Format {
    pub exponent_bits: i64,
    pub fraction_bits: i64,
}

impl Format {
    pub const fn of(ty: Type) -> Format {
        let (exponent_bits, fraction_bits) = match ty {
            Type::F16 => (5, 10),
            Type::BF16 => (8, 7),
            Type::F32 => (8, 23),
            _ => (11, 20),
        };
        Format { exponent_bits, fraction_bits }
    }

    pub const fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub const fn sign_position(self) -> i64 {
        self.exponent_bits + self.fraction_bits
    }

    pub const fn sign(self) -> i64 {
        1 << self.sign_position()
    }

    pub fn exponent(self, word: Word) -> Word {
        word.field(self.fraction_bits, self.exponent_bits)
    }

    pub fn fraction(self, word: Word) -> Word {
        word.field(0, self.fraction_bits)
    }

    /// Of a normal number, with its leading one.
    pub fn significand(self, word: Word) -> Word {
        self.fraction(word) | (1 << self.fraction_bits)
    }

    /// Without the sign, at the top of a word. These are ordered as the numbers' magnitudes are.
    pub fn magnitude(self, word: Word) -> Word {
        word << (32 - self.sign_position())
    }

    pub fn is_smaller<'c>(self, a: Word<'c>, b: Word<'c>) -> Word<'c> {
        self.magnitude(a).is_below(self.magnitude(b))
    }

    /// The one with the larger magnitude first.
    pub fn by_size<'c>(self, a: Word<'c>, b: Word<'c>) -> [Word<'c>; 2] {
        let difference = a ^ b;
        let big = self.is_smaller(a, b).choose(b, a);
        [big, big ^ difference]
    }

    /// Writes `then` twice, so that it gets the larger number first. Each has its low word first.
    pub fn either_way<'c, const N: usize>(
        self,
        a: [Word<'c>; N],
        b: [Word<'c>; N],
        then: impl Fn([Word<'c>; N], [Word<'c>; N]) -> [Word<'c>; N],
    ) -> [Word<'c>; N] {
        let code = a[0].code;
        let (in_order, done) = (code.label(), code.label());
        code.require(self.is_smaller(a[N - 1], b[N - 1]), in_order, []);
        code.goto(done, then(b, a));
        code.enter(in_order);
        code.join(done, then(a, b))
    }
}

/// The bits of a float of up to 32, in a word. Those above a 16-bit one are of no account.
pub fn bits_of(float: Word) -> Word {
    let bits = float.to(Op::Bitcast, float.ty().as_int());
    if bits.ty() == Type::I16 { bits.to(Op::ZExt, Type::I32) } else { bits }
}

/// The opposite of [`bits_of`].
pub fn float_of(bits: Word, ty: Type) -> Word {
    if ty.bits() == 16 { bits.to(Op::Trunc, Type::I16) } else { bits }.to(Op::Bitcast, ty)
}

/// Whether both exponents of `f32` or `f64` lie in the middle quarter of their range. There, a
/// product cannot leave the normal numbers.
pub fn are_moderate<'c>(a: Word<'c>, b: Word<'c>) -> Word<'c> {
    (((a - 0x3000_0000) | (b - 0x3000_0000)) & 0x6000_0000).is(0)
}

/// Whether the bits `below` those that are `kept` are over a half, or a half with `kept` odd.
pub fn rounds_up<'c>(kept: Word<'c>, below: Word<'c>) -> Word<'c> {
    kept.code.number(1 << 31).is_below(below | (kept & 1))
}

/// `value >> bits`, rounded to nearest, plus `addend`. Taking one off an even value makes a tie round down.
pub fn shift_rounding<'c>(value: Word<'c>, bits: i64, addend: Word<'c>) -> Word<'c> {
    let value = value.minus_borrow(0, (value & (1 << bits)).is(0));
    (value >> bits).plus_carry(addend, (value & (1 << (bits - 1))).is_not(0))
}

/// Runs `common`, which may give up by going to its label with `IN` words. `rare` then computes
/// the result from those, by an ordinary operation that will become a call.
pub fn or_else<'c, const IN: usize, const OUT: usize>(
    code: &'c Code,
    common: impl FnOnce(Label<IN>) -> [Word<'c>; OUT],
    rare: impl FnOnce([Word<'c>; IN]) -> [Word<'c>; OUT],
) -> [Word<'c>; OUT] {
    let (give_up, done) = (code.rare_label(), code.label());
    code.goto(done, common(give_up));
    code.join(done, rare(code.enter(give_up)))
}
