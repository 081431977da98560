//! The common paths of `f64`. They work as those of `f32` do, on a low and a high word.

use super::code::{Label, Word};
use super::format::*;
use minicc_mid::ir::{Op, Type};

const HIGH: Format = Format::of(Type::F64);

/// Two numbers, each with its low word first.
pub type Operands<'c> = [Word<'c>; 4];

/// The one whose high word has the larger magnitude first.
pub fn by_size<'c>([a_low, a]: [Word<'c>; 2], [b_low, b]: [Word<'c>; 2]) -> [[Word<'c>; 2]; 2] {
    let ordered = a.code.label();
    a.code.require(HIGH.is_smaller(a, b), ordered, [a_low, a, b_low, b]);
    let [big_low, big, small_low, small] = a.code.join(ordered, [b_low, b, a_low, a]);
    [[big_low, big], [small_low, small]]
}

/// If it `is_relaxed`, a tie may round either way.
pub fn add<'c>(
    [big_low, big]: [Word<'c>; 2],
    [small_low, small]: [Word<'c>; 2],
    is_relaxed: bool,
    give_up: Label<4>,
) -> [Word<'c>; 2] {
    let (code, operands) = (big.code, [big_low, big, small_low, small]);
    // Within 64 binades of either end, the sum may not be normal.
    code.require(((big + (64 << 20)) & 0x7800_0000).is_not(0), give_up, operands);
    let top = big >> 20;
    // It has bit 11 set if the signs differ.
    let distance = top - (small >> 20);
    // The smaller significand, as far as it reaches into the larger, and the word below that.
    let align = || {
        let (high, room) = (HIGH.significand(small), code.number(32) - distance);
        let low = small_low.with(Op::LShrByte, distance) | high.with(Op::ShlByte, room);
        (low.under(high.with(Op::LShrByte, distance)), small_low.with(Op::ShlByte, room))
    };
    let (subtract, round) = (code.label(), code.label());
    code.require(distance.with(Op::ULe, 32), subtract, []);

    let (aligned, below) = align();
    let [low, high] = (big_low.under(big) + aligned).halves();
    code.require((high >> 20).is_not(top), round, [below, low, high]);
    let halved_below =
        if is_relaxed { low << 31 } else { (below >> 1) | (below & 1) | (low << 31) };
    code.goto(round, [halved_below, (low >> 1) | (high << 31), (high >> 1) + ((top + 1) << 19)]);

    code.enter(subtract);
    // With high words closer, the difference may be negative, or lie wholly in the low word.
    let unusual = code.rare_label();
    code.require((((big - small) ^ (1 << 31)) - 3).is_below(31 << 20), unusual, []);
    let (aligned, lost) = align();
    let below = -lost;
    let [low, high] = big_low.under(big).minus_borrow(aligned, lost.is_not(0)).halves();
    code.require((high >> 20).is_not(top), round, [below, low, high]);
    let fraction = HIGH.fraction(high);
    let shift = fraction.leading_zeros() - 11;
    let room = code.number(32) - shift;
    let funnel = |upper: Word<'c>, lower: Word<'c>| {
        upper.with(Op::ShlByte, shift) | lower.with(Op::LShrByte, room)
    };
    let high = funnel(fraction, low) + ((top - shift - 1) << 20);
    code.goto(round, [below.with(Op::ShlByte, shift), funnel(low, below), high]);

    code.enter(unusual);
    // Less than a quarter of the last place, as zero is, changes nothing.
    code.require(code.number(54).is_below(distance.field(0, 11)), give_up, operands);
    let [below, low, high] = code.join(round, [code.number(0), big_low, big]);
    rounded(
        low,
        high,
        if is_relaxed { code.number(1 << 31).with(Op::ULe, below) } else { rounds_up(low, below) },
    )
}

fn rounded<'c>(low: Word<'c>, high: Word<'c>, up: Word<'c>) -> [Word<'c>; 2] {
    low.under(high).plus_carry(0, up).halves()
}

pub fn multiply<'c>(operands: Operands<'c>, give_up: Label<4>) -> [Word<'c>; 2] {
    let ([a_low, a, b_low, b], code) = (operands, operands[0].code);
    let (top, a_high, b_high) = ((b >> 20) + (a >> 20), HIGH.significand(a), HIGH.significand(b));
    code.require(are_moderate(a, b), give_up, operands);
    let [lowest, carried] = a_low.times_long(b_low).halves();
    let [second, carried] =
        (carried.under(0) + a_low.times_long(b_high) + a_high.times_long(b_low)).halves();
    let [third, fourth] = (carried.under(0) + a_high.times_long(b_high)).halves();
    // The leading one is in one of two places, and goes to bit 20 of the high word.
    let shift = fourth.leading_zeros() - 11;
    let room = code.number(32) - shift;
    let funnel = |upper: Word<'c>, lower: Word<'c>| {
        upper.with(Op::ShlByte, shift) | lower.with(Op::LShrByte, room)
    };
    let (low, high) = (funnel(third, second), funnel(fourth, third));
    let below = second.with(Op::ShlByte, shift).plus_carry(0, lowest.is_not(0));
    rounded(low, high + ((top - shift - (HIGH.bias() - 11)) << 20), rounds_up(low, below))
}

/// Errs by little more than half a unit: it leaves out the lowest of the four partial products.
pub fn multiply_relaxed<'c>(operands: Operands<'c>, give_up: Label<4>) -> [Word<'c>; 2] {
    let ([a_low, a, b_low, b], code) = (operands, operands[0].code);
    let top = (b >> 20) + (a >> 20);
    let [[a_low, a_high], [b_low, b_high]] = [(a_low, a), (b_low, b)]
        .map(|(low, high)| [low << 11, (high << 11) | (1 << 31) | (low >> 21)]);
    code.require(are_moderate(a, b), give_up, operands);
    let crossed = [(a_high, b_low), (a_low, b_high)].map(|(x, y)| x.with(Op::UMulH, y).under(0));
    let product = a_high.times_long(b_high) + crossed[0] + crossed[1];
    let [low, high] = product.halves();
    let is_small = high.is_below(1 << 31);
    // Only 12 bits of it count, so adding this takes off one more than the bias.
    let top = top.plus_carry(0xc00, code.number(1 << 31).with(Op::ULe, high));
    let normalized = code.label();
    code.require(is_small, normalized, [low, high]);
    let [low, high] = code.join(normalized, (product + product).halves());
    let rest = (high << 21).under(high >> 11);
    (low >> 11).under(top << 20).plus_carry(rest, (low & (1 << 10)).is_not(0)).halves()
}
