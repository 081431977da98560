//! The common paths of half. A word has room for the exact sum or product of two.

use super::code::{Label, Word};
use super::format::*;
use minicc_mid::ir::{Op, Type};

const HALF: Format = Format::of(Type::F16);
const SINGLE: Format = Format::of(Type::F32);

pub fn add<'c>(big: Word<'c>, small: Word<'c>, give_up: Label<2>) -> Word<'c> {
    let (code, operands) = (big.code, [big, small]);
    let (exponent, small_exponent) = (HALF.exponent(big), HALF.exponent(small));
    code.require(exponent.is_below(30), give_up, operands);

    let (subnormal, known) = (code.rare_label(), code.label());
    code.require(small_exponent.is_not(0), subnormal, []);
    code.goto(known, [HALF.significand(small)]);
    code.enter(subnormal);
    code.require(exponent.is_not(0), give_up, operands);
    // It has no leading one, and the scale of an exponent of 1.
    let [significand] = code.join(known, [HALF.fraction(small) << 1]);

    // With a negative amount nothing is left, and what is lost is then too small to matter.
    let aligned = significand.with(Op::ShlByte, small_exponent - exponent + 20);
    let sum =
        aligned.negated_if(((big ^ small) & HALF.sign()).is_not(0)) + (HALF.significand(big) << 20);
    let zeros = sum.leading_zeros();
    code.require(zeros.with(Op::ULe, exponent), give_up, operands);
    shift_rounding(sum.with(Op::ShlByte, zeros), 21, ((big >> 10) - zeros) << 10)
}

pub fn multiply<'c>(a: Word<'c>, b: Word<'c>, give_up: Label<2>) -> Word<'c> {
    let code = a.code;
    let (left, right) = (HALF.exponent(a), HALF.exponent(b));
    let product = HALF.significand(a) * HALF.significand(b);
    let (unusual, done) = (code.rare_label(), code.label());
    // If the exponents are this close, one of 0 or 31 puts the product out of range too.
    code.require((left - right + 14).is_below(29), unusual, []);
    let zeros = product.leading_zeros();
    let exponent = left + right - zeros - 5;
    code.require(exponent.is_below(30), unusual, []);
    let sign = || (a ^ b) & HALF.sign();
    code.goto(
        done,
        [shift_rounding(product.with(Op::ShlByte, zeros), 21, sign() + (exponent << 10))],
    );

    // Zeros are common enough, as after a rectifier, to be worth a test before the call.
    code.enter(unusual);
    let (left, right) = (a & 0x7fff, b & 0x7fff);
    code.require((left * right).is(0), give_up, [a, b]);
    code.require((left | right).is_below(0x7c00), give_up, [a, b]);
    code.join(done, [sign()])[0]
}

fn is_normal(half: Word) -> Word {
    ((half + (1 << 10)) & 0x7800).is_not(0)
}

/// The product as an `f32`, which holds it exactly.
pub fn multiply_wide<'c>(a: Word<'c>, b: Word<'c>, give_up: Label<2>) -> Word<'c> {
    [a, b].into_iter().for_each(|it| a.code.require(is_normal(it), give_up, [a, b]));
    let product = HALF.significand(a) * HALF.significand(b);
    let zeros = product.leading_zeros();
    let exponent =
        HALF.exponent(a) + HALF.exponent(b) - zeros + (SINGLE.bias() - 2 * HALF.bias() + 10);
    (((a ^ b) >> 15) << 31) + (exponent << 23) + (product.with(Op::ShlByte, zeros) >> 8)
}

pub fn widen(half: Word, give_up: Label<1>) -> Word {
    half.code.require(is_normal(half), give_up, [half]);
    let spread = (half << 16).with(Op::AShr, 3) & !0x7000_0000;
    spread + ((SINGLE.bias() - HALF.bias()) << 23)
}

pub fn narrow(single: Word, give_up: Label<1>) -> Word {
    let above_least = SINGLE.magnitude(single) - ((SINGLE.bias() - HALF.bias() + 1) << 24);
    single.code.require(above_least.is_below(30 << 24), give_up, [single]);
    shift_rounding(above_least + (1 << 24), 14, (single >> 31) << 15)
}
