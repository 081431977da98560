//! What each pure operation computes, on the target's bits.
//!
//! The front end's constant expressions, the optimizer and the interpreter all come here, so they
//! cannot disagree. No host float is involved.

use crate::ir::{FastMath, Function, Keyword, Op, Type, Value};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use rustc_hash::FxHashMap;

/// Evaluates `$body` with `$format` naming the software float for the type `$ty`.
macro_rules! with_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match $ty {
            Type::F16 => {
                type $format = Half;
                $body
            }
            Type::BF16 => {
                type $format = BFloat;
                $body
            }
            Type::F32 => {
                type $format = Single;
                $body
            }
            Type::F64 => {
                type $format = Double;
                $body
            }
            other => unreachable!("{other:?} is not a float"),
        }
    };
}

/// The result, of type `ty`, of `op` on `args`, the first of which has the type `from`.
/// Only the hardware's estimates have none.
#[inline]
pub fn evaluate(op: Op, ty: Type, from: Type, args: &[u64]) -> Option<u64> {
    let [a, b, c] = std::array::from_fn(|index| args.get(index).copied().unwrap_or(0));
    let (signed_a, signed_b) = (from.sign_extend(a), from.sign_extend(b));
    let width = from.bits();
    let shift = b as u32 & (width - 1);
    let bits = match op {
        Op::IAdd | Op::PtrAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UMulH => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::SMulH => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        Op::SDiv | Op::UDiv if b == 0 => 0,
        Op::SRem | Op::URem if b == 0 => a,
        Op::SDiv => signed_a.wrapping_div(signed_b) as u64,
        Op::UDiv => a / b,
        Op::SRem => signed_a.wrapping_rem(signed_b) as u64,
        Op::URem => a % b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << shift,
        Op::LShr => a >> shift,
        Op::AShr => (signed_a >> shift) as u64,
        Op::ShlByte => a.unbounded_shl((b as u8).into()),
        Op::LShrByte => a.unbounded_shr((b as u8).into()),
        Op::AShrByte => signed_a.unbounded_shr((b as u8).into()) as u64,
        Op::ClampByte => signed_a.clamp(0, 255) as u64,
        Op::Clz => (a.leading_zeros() - (64 - width)).into(),
        Op::Ctz => a.trailing_zeros().min(width).into(),
        Op::Popcnt => a.count_ones().into(),
        Op::BSwap => a.swap_bytes() >> (64 - width),
        Op::Carry => (a > from.mask() - b).into(),
        Op::AddC => a.wrapping_add(b).wrapping_add(c),
        Op::SubB => a.wrapping_sub(b).wrapping_sub(c),
        Op::IEq => (a == b).into(),
        Op::INe => (a != b).into(),
        Op::SLt => (signed_a < signed_b).into(),
        Op::SLe => (signed_a <= signed_b).into(),
        Op::ULt => (a < b).into(),
        Op::ULe => (a <= b).into(),
        Op::Select => {
            if a == 1 {
                b
            } else {
                c
            }
        }
        Op::ZExt | Op::Trunc | Op::Bitcast => a,
        Op::SExt => signed_a as u64,
        Op::Pair => b << 32 | a,
        Op::High => a >> 32,
        Op::Pack => b << width | a,
        _ if let Some(op) = op.packed_lane() => {
            let lane = if ty == Type::I32 { Type::F16 } else { Type::F32 };
            let at = |shift: u32| {
                evaluate(op, lane, lane, &[a, b, c].map(|it| it >> shift & lane.mask()))
            };
            at(lane.bits())? << lane.bits() | at(0)?
        }
        Op::FNeg => a ^ ty.sign_bit(),
        Op::FAbs => a & !ty.sign_bit(),
        Op::FCopySign => a & !ty.sign_bit() | b & ty.sign_bit(),
        Op::Exp2 | Op::Log2 | Op::Rsqrt => return None,
        _ => evaluate_float(op, ty, from, [a, b, c]),
    };
    Some(bits & ty.mask())
}

/// Kept apart, so that integer operations do not pay for its large frame.
#[inline(never)]
fn evaluate_float(op: Op, ty: Type, from: Type, [a, b, c]: [u64; 3]) -> u64 {
    match op {
        Op::FExt | Op::FTrunc => with_format!(from, From => with_format!(ty, To => {
            let converted: To = From::from_bits(a.into()).convert(&mut false).value;
            converted.to_bits() as u64
        })),
        Op::FSqrt => with_format!(ty, F => {
            // A double has over twice the bits of any narrower float, so rounding twice does no harm.
            let root: F = square_root(F::from_bits(a.into()).convert(&mut false).value).convert(&mut false).value;
            root.to_bits() as u64
        }),
        Op::SIToFP => {
            with_format!(ty, F => F::from_i128(from.sign_extend(a).into()).value.to_bits() as u64)
        }
        Op::UIToFP => with_format!(ty, F => F::from_u128(a.into()).value.to_bits() as u64),
        _ => with_format!(from, F => arithmetic(op, ty, [a, b, c].map(|x| F::from_bits(x.into())))),
    }
}

/// The bits of `value`, if they follow in a few steps from constants and the `known` values.
pub fn evaluate_under(func: &Function, value: Value, known: &FxHashMap<Value, u64>) -> Option<u64> {
    fn walk(
        func: &Function,
        value: Value,
        known: &FxHashMap<Value, u64>,
        depth: u32,
    ) -> Option<u64> {
        let Some(pure) = func.as_pure(value) else {
            return func.as_bits(value).or_else(|| known.get(&value).copied());
        };
        let mut args = [0; 3];
        for (bits, &operand) in args.iter_mut().zip(pure.operands()) {
            *bits = walk(func, operand, known, depth.checked_sub(1)?)?;
        }
        evaluate(pure.op, func.ty(value), func.ty(pure.args[0]), &args)
    }
    walk(func, value, known, 4)
}

/// Whether the IR says what `op` gives for these operands. `evaluate` gave the `result`.
pub fn is_specified(
    op: Op,
    flags: FastMath,
    result: (Type, u64),
    from: Type,
    args: &[u64],
) -> bool {
    let (ty, width) = (result.0, result.0.bits() as usize);
    let is_in_range = match op {
        Op::Shl | Op::LShr | Op::AShr => args[1] < width as u64,
        Op::UDiv | Op::URem => args[1] != 0,
        Op::SDiv | Op::SRem => args[1] != 0 && args != [ty.sign_bit(), ty.mask()],
        Op::FPToSI | Op::FPToUI => with_format!(from, F => {
            let float = F::from_bits(args[0].into());
            let status = if op == Op::FPToSI { float.to_i128(width).status } else { float.to_u128(width).status };
            !status.contains(Status::INVALID_OP)
        }),
        _ => true,
    };
    let is_promised_away = |(ty, bits): (Type, u64)| {
        let is_infinite = bits & !ty.sign_bit() == infinity(ty);
        (flags.contains(FastMath::NNAN) && is_nan(ty, bits))
            || (flags.contains(FastMath::NINF) && is_infinite)
    };
    let mut floats =
        args.iter().map(|&bits| (from, bits)).chain([result]).filter(|it| it.0.is_float());
    is_in_range && (flags.is_empty() || !floats.any(is_promised_away))
}

/// The float of type `ty` nearest to a decimal or hexadecimal number, which has no suffix. The
/// caller checks the syntax: this accepts a little more than C does.
pub fn parse_float(ty: Type, text: &str) -> Option<u64> {
    with_format!(ty, F => {
        let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
        Some(parsed.value.to_bits() as u64)
    })
}

/// The shortest-looking decimal form of a float, for people to read.
pub fn float_text(ty: Type, bits: u64) -> String {
    with_format!(ty, F => F::from_bits(bits.into()).to_string())
}

/// A constant for people to read, like `f16 0x8000 (-0)`.
pub fn describe(ty: Type, bits: u64) -> String {
    let meaning =
        if ty.is_float() { format!(" ({})", float_text(ty, bits)) } else { String::new() };
    format!("{} {bits:#x}{meaning}", ty.spelling())
}

pub fn infinity(ty: Type) -> u64 {
    with_format!(ty, F => F::INFINITY.to_bits() as u64)
}

/// The power of two at or just below a float's magnitude.
pub fn exponent(ty: Type, bits: u64) -> i32 {
    with_format!(ty, F => F::from_bits(bits.into()).ilogb())
}

pub fn is_nan(ty: Type, bits: u64) -> bool {
    bits & !ty.sign_bit() > infinity(ty)
}

/// `1 / x`, if that is exact and finite.
pub fn exact_reciprocal(ty: Type, bits: u64) -> Option<u64> {
    with_format!(ty, F => {
        let quotient = F::from_u128(1).value / F::from_bits(bits.into());
        let exact = quotient.status.is_empty() && quotient.value.is_finite_non_zero();
        exact.then(|| quotient.value.to_bits() as u64)
    })
}

fn arithmetic<F: Float>(op: Op, ty: Type, [a, b, c]: [F; 3]) -> u64 {
    let width = ty.bits() as usize;
    let result = match op {
        Op::FAdd => (a + b).value,
        Op::FSub => (a - b).value,
        Op::FMul => (a * b).value,
        Op::FDiv => (a / b).value,
        Op::Fma => a.mul_add(b, c).value,
        Op::FMulAdd => ((a * b).value + c).value,
        Op::FMin | Op::FMax if a.is_nan() => b,
        Op::FMin | Op::FMax if b.is_nan() => a,
        Op::FMin => a.minimum(b),
        Op::FMax => a.maximum(b),
        Op::FEq => return (a == b).into(),
        Op::FNe => return (a != b).into(),
        Op::FLt => return (a < b).into(),
        Op::FLe => return (a <= b).into(),
        Op::FUnord => return (a.is_nan() || b.is_nan()).into(),
        Op::FPToSI => return a.to_i128(width).value as u64,
        Op::FPToUI => return a.to_u128(width).value as u64,
        _ => unreachable!("{op:?} is not float arithmetic"),
    };
    result.to_bits() as u64
}

fn square_root(x: Double) -> Double {
    if x.is_nan() || x.is_zero() || x.is_pos_infinity() {
        return x;
    }
    if x.is_negative() {
        return Double::NAN;
    }
    // x is significand * 2^exponent, with an even exponent and a significand of over 120 bits.
    let precision = Double::PRECISION as i32;
    let integer = x.scalbn(precision - 1 - x.ilogb()).to_u128(64).value;
    let exponent = (x.ilogb() - 124) & !1;
    let significand = integer << (x.ilogb() - (precision - 1) - exponent);
    let root = significand.isqrt();
    // Rounding to odd first leaves the conversion as the one rounding that counts.
    let odd = root | u128::from(root * root != significand);
    Double::from_u128(odd).value.scalbn(exponent / 2)
}
