//! What a float can be: a NaN, infinite, negative, zero, and how large.
//!
//! This lets strict code have a rewrite that would otherwise need a fast-math flag.

use super::known_zeros;
use crate::fold;
use crate::ir::{Function, Inst, Op, Type, Value};

/// Each level may look at two operands, so this bounds one query at a few dozen values.
const MAX_DEPTH: u32 = 5;

bitflags::bitflags! {
    /// Kinds of float, as a set of those that a value may be.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FloatKinds: u8 {
        const NAN = 1;
        const INFINITE = 1 << 1;
        /// Below zero, perhaps infinitely.
        const NEGATIVE = 1 << 2;
        const MINUS_ZERO = 1 << 3;
        const PLUS_ZERO = 1 << 4;
    }
}

use FloatKinds as Kinds;

const ZERO: Kinds = Kinds::MINUS_ZERO.union(Kinds::PLUS_ZERO);
const SIGNED: Kinds = Kinds::NEGATIVE.union(Kinds::MINUS_ZERO);

impl FloatKinds {
    pub fn of_bits(ty: Type, bits: u64) -> Self {
        let (magnitude, is_signed) = (bits & !ty.sign_bit(), bits & ty.sign_bit() != 0);
        match magnitude {
            0 if is_signed => Kinds::MINUS_ZERO,
            0 => Kinds::PLUS_ZERO,
            _ if fold::is_nan(ty, bits) => Kinds::NAN,
            _ => {
                Kinds::NEGATIVE.when(is_signed)
                    | Kinds::INFINITE.when(magnitude == fold::infinity(ty))
            }
        }
    }

    fn when(self, holds: bool) -> Self {
        if holds { self } else { Kinds::empty() }
    }
}

#[derive(Clone, Copy)]
struct Facts {
    kinds: Kinds,
    /// A finite value's magnitude is at most 2 to this power. Rounding cannot carry it past that.
    exponent: i32,
}

/// The kinds that a float may be.
pub fn float_kinds(func: &Function, value: Value) -> FloatKinds {
    facts(func, value, MAX_DEPTH).kinds
}

fn facts(func: &Function, value: Value, depth: u32) -> Facts {
    let ty = func.ty(value);
    let largest = fold::exponent(ty, fold::infinity(ty) - 1);
    let found = match func[value] {
        Inst::Bits(bits) => {
            let exponent = fold::exponent(ty, bits).clamp(0, largest) + 1;
            return Facts { kinds: Kinds::of_bits(ty, bits), exponent };
        }
        // With these flags an operation may give anything at all.
        Inst::Pure { op, flags, args } if depth > 0 && flags.is_empty() => {
            of_operation(func, op, args, depth - 1)
        }
        _ => None,
    };
    let Facts { kinds, exponent } =
        found.unwrap_or(Facts { kinds: Kinds::all(), exponent: largest + 1 });
    Facts {
        kinds: kinds | Kinds::INFINITE.when(exponent > largest),
        exponent: exponent.min(largest + 1),
    }
}

/// Leaves overflow to the caller.
fn of_operation(func: &Function, op: Op, args: [Value; 3], depth: u32) -> Option<Facts> {
    let operand = |index: usize| facts(func, args[index], depth);
    let (kinds, exponent) = match op {
        Op::SIToFP | Op::UIToFP => {
            let zeros = known_zeros(func, args[0]);
            let is_signed = op == Op::SIToFP && zeros & func.ty(args[0]).sign_bit() == 0;
            let extended = func.as_op(args[0], Op::SExt).filter(|_| is_signed);
            let bits = extended
                .map_or(64 - zeros.leading_ones(), |[narrow, ..]| func.ty(narrow).bits() - 1);
            (Kinds::PLUS_ZERO | Kinds::NEGATIVE.when(is_signed), bits as i32)
        }
        Op::Select => {
            let (a, b) = (operand(1), operand(2));
            (a.kinds | b.kinds, a.exponent.max(b.exponent))
        }
        Op::FExt | Op::FTrunc | Op::FNeg | Op::FAbs | Op::FSqrt => {
            let Facts { kinds, exponent } = operand(0);
            let is_negative = kinds.contains(Kinds::NEGATIVE);
            let kinds = match op {
                Op::FTrunc => kinds | Kinds::PLUS_ZERO | Kinds::MINUS_ZERO.when(is_negative),
                Op::FNeg => kinds | Kinds::NEGATIVE | ZERO.when(kinds.intersects(ZERO)),
                Op::FAbs => (kinds - SIGNED) | Kinds::PLUS_ZERO.when(kinds.intersects(ZERO)),
                Op::FSqrt => (kinds - Kinds::NEGATIVE) | Kinds::NAN.when(is_negative),
                _ => kinds,
            };
            (kinds, exponent)
        }
        Op::FAdd | Op::FSub | Op::FMul => {
            let (a, b) = (operand(0), operand(1));
            let (either, both) = (a.kinds | b.kinds, a.kinds & b.kinds);
            let kinds = (either & (Kinds::NAN | Kinds::INFINITE)) | Kinds::PLUS_ZERO;
            if op == Op::FMul {
                let is_signed = either.intersects(SIGNED) && args[0] != args[1];
                let is_invalid = either.contains(Kinds::INFINITE) && either.intersects(ZERO);
                (
                    kinds | SIGNED.when(is_signed) | Kinds::NAN.when(is_invalid),
                    a.exponent + b.exponent,
                )
            } else {
                // A sum is -0 only if both terms are: an exact cancellation gives +0.
                let sign = match op {
                    Op::FAdd => (either & Kinds::NEGATIVE) | (both & Kinds::MINUS_ZERO),
                    _ => Kinds::NEGATIVE | (a.kinds & Kinds::MINUS_ZERO),
                };
                (
                    kinds | sign | Kinds::NAN.when(both.contains(Kinds::INFINITE)),
                    a.exponent.max(b.exponent) + 1,
                )
            }
        }
        _ => return None,
    };
    Some(Facts { kinds, exponent })
}
