//! The common paths of `f32`.

use super::code::{Label, Word};
use super::format::*;
use minicc_mid::ir::{Op, Type};

const SINGLE: Format = Format::of(Type::F32);

/// The larger operand stays packed. The other's significand is aligned and added straight to its
/// bits, which is all there is to do unless the sum leaves its binade.
pub fn add<'c>(big: Word<'c>, small: Word<'c>, give_up: Label<2>) -> Word<'c> {
    let code = big.code;
    let top = big >> 23;
    // Within 32 binades of either end, the sum may not be normal. Elsewhere a zero or subnormal
    // needs no test, as it is shifted out altogether.
    code.require(((top + 32) & 0xc0).is_not(0), give_up, [big, small]);
    // The shifts ignore the signs, which lie above the low byte.
    let distance = top - (small >> 23);
    let significand = SINGLE.significand(small);
    let below = significand.with(Op::ShlByte, code.number(32) - distance);
    let aligned = significand.with(Op::LShrByte, distance);
    let (subtract, round) = (code.label(), code.label());
    // Otherwise the signs differ, or nothing is left to add.
    code.require(distance.with(Op::ULe, 32), subtract, []);

    let sum = big + aligned;
    code.require((sum >> 23).is_not(top), round, [sum, below]);
    // Halve the part that lies in the next binade.
    code.goto(round, [(sum >> 1) + ((top + 1) << 22), (below >> 1) | (sum << 31)]);

    code.enter(subtract);
    let (below, difference) = (-below, big.minus_borrow(aligned, below.is_not(0)));
    code.require((difference >> 23).is_not(top), round, [difference, below]);
    // The leading one is gone, so the fraction is all there is.
    let fraction = (difference << 9) | (below >> 23);
    let cancelled = code.rare_label();
    code.require(fraction.is_not(0), cancelled, []);
    let zeros = fraction.leading_zeros();
    let normalized = (fraction.with(Op::ShlByte, zeros) >> 8) + ((top - zeros - 2) << 23);
    // If more than one bit cancelled, the result is exact.
    code.goto(round, [normalized, below << 1]);

    code.enter(cancelled);
    let [kept, below] = code.join(round, [code.number(0); 2]);
    kept.plus_carry(0, rounds_up(kept, below))
}

pub fn multiply<'c>(a: Word<'c>, b: Word<'c>, give_up: Label<2>) -> Word<'c> {
    let code = a.code;
    // Adding the signs is an exclusive or.
    let top = (b >> 23) + (a >> 23);
    let (left, right) = ((a << 8) | (1 << 31), SINGLE.significand(b));
    code.require(are_moderate(a, b), give_up, [a, b]);
    let product = left.times_long(right);
    let [low, high] = product.halves();
    let is_small = high.is_below(1 << 23);
    let top = top.minus_borrow(SINGLE.bias(), is_small);
    let normalized = code.label();
    code.require(is_small, normalized, [low, high]);
    let [below, kept] = code.join(normalized, (product + product).halves());
    kept.plus_carry(top << 23, rounds_up(kept, below))
}

pub fn from_integer(number: Word, is_signed: bool) -> Word {
    let sign = if is_signed { number.with(Op::AShr, 31) } else { number.code.number(0) };
    let magnitude = (number ^ sign) - sign;
    let zeros = magnitude.leading_zeros();
    let normalized = magnitude.with(Op::ShlByte, zeros);
    // Zero has no leading one, and gets no exponent.
    let top = ((number.code.number(SINGLE.bias() + 30) - zeros) & normalized.with(Op::AShr, 31))
        + (sign << 8);
    let kept = normalized >> 8;
    kept.plus_carry(top << 23, rounds_up(kept, normalized << 24))
}

/// For any format of one word: multiplies by `2^power`.
pub fn scale(format: Format, word: Word, power: i64, give_up: Label<1>) -> Word {
    let (least, most) = (1.max(1 - power), 2 * format.bias() - power.max(0));
    word.code.require((format.exponent(word) - least).with(Op::ULe, most - least), give_up, [word]);
    word + (power << format.fraction_bits)
}

/// For any format of one word: `feq`, `flt` or `fle`.
pub fn compare<'c>(format: Format, op: Op, operands: [Word<'c>; 2], may_be_nan: bool) -> Word<'c> {
    let infinity = (2 * format.bias() + 1) << (31 - format.exponent_bits);
    // The magnitude, negated if the sign is set, is ordered as the float is. Both zeros give 0.
    let [a, b] = operands.map(|word| {
        let word = word << (31 - format.sign_position());
        word.is_negative().choose(word.code.number(1 << 31) - word, word)
    });
    let (signed, unsigned) = match op {
        Op::FEq => (Op::IEq, Op::IEq),
        Op::FLt => (Op::SLt, Op::ULt),
        _ => (Op::SLe, Op::ULe),
    };
    if !may_be_nan {
        return a.with(signed, b);
    }
    // Counting from minus infinity puts every NaN above plus infinity.
    let (a, b) = (a + infinity, b + infinity);
    b.with(Op::ULe, 2 * infinity) & a.with(unsigned, b)
}
