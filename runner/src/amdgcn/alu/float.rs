//! The hardware's floating-point operations that are not plain IEEE arithmetic.
//!
//! Plain arithmetic runs on the host's floats, which makes the simulator a judge that is
//! independent of the compiler's own software floats.

use super::formula::Lane;
use half::f16;
use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round, Status};
use std::ops::{Add, Mul, Neg, Sub};

/// A floating-point format.
pub trait Real:
    Lane
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
    const FRACTION_BITS: u32;
    const SIGN: u64 = 1 << (Self::KIND.bits() - 1);
    const INFINITY_BITS: u64 = (Self::SIGN - 1) >> Self::FRACTION_BITS << Self::FRACTION_BITS;
    const QUIET: u64 = 1 << (Self::FRACTION_BITS - 1);
    const BIAS: i32 = (Self::INFINITY_BITS >> (Self::FRACTION_BITS + 1)) as i32;

    fn widen(self) -> f64;
    /// Rounds once, to nearest.
    fn round(value: f64) -> Self;
    fn fma(self, b: Self, c: Self) -> Self;

    #[inline(always)]
    fn magnitude(self) -> u64 {
        self.raw() & !Self::SIGN
    }

    #[inline(always)]
    fn is_not_a_number(self) -> bool {
        self.magnitude() > Self::INFINITY_BITS
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_not_a_number() && self.raw() & Self::QUIET == 0
    }

    fn biased_exponent(self) -> i32 {
        (self.magnitude() >> Self::FRACTION_BITS) as i32
    }
}

impl Real for f16 {
    const FRACTION_BITS: u32 = 10;

    #[inline(always)]
    fn widen(self) -> f64 {
        self.to_f32().into()
    }

    /// Rounding to odd on the way leaves the last step as the one rounding that counts.
    #[inline(always)]
    fn round(value: f64) -> Self {
        let truncated = toward_zero(value);
        let inexact = f64::from(truncated) != value;
        f16::from_f32(f32::from_bits(truncated.to_bits() | u32::from(inexact)))
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        Self::round(self.widen() * b.widen() + c.widen())
    }
}

impl Real for f32 {
    const FRACTION_BITS: u32 = 23;

    fn widen(self) -> f64 {
        self.into()
    }

    fn round(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        self.mul_add(b, c)
    }
}

impl Real for f64 {
    const FRACTION_BITS: u32 = 52;

    fn widen(self) -> f64 {
        self
    }

    fn round(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn fma(self, b: Self, c: Self) -> Self {
        self.mul_add(b, c)
    }
}

fn toward_zero(value: f64) -> f32 {
    let nearest = value as f32;
    f32::from_bits(nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs()))
}

/// A transcendental instruction: `function` in double, then rounded. `f32` flushes subnormals.
pub fn estimate<F: Real>(x: F, function: impl Fn(f64) -> f64) -> F {
    let flush = |x: F| match F::KIND.bits() == 32 && x.biased_exponent() == 0 {
        true => F::from_raw(x.raw() & F::SIGN),
        false => x,
    };
    flush(F::round(function(flush(x).widen())))
}

/// The hardware's root is only within one unit in the last place. Truncating it keeps code that
/// leaves out the correction from passing as exact.
pub fn rough_square_root(x: f32) -> f32 {
    estimate(x, |x| toward_zero(x.sqrt()).into())
}

/// In IEEE mode a quiet NaN is ignored, and a signalling one is not. -0 is below +0.
#[inline(always)]
pub fn minimum<F: Real>(a: F, b: F) -> F {
    if a.is_signalling() | b.is_signalling() {
        a + b
    } else if a == b {
        F::from_raw(a.raw() | b.raw())
    } else if (a < b) | b.is_not_a_number() {
        a
    } else {
        b
    }
}

#[inline(always)]
pub fn maximum<F: Real>(a: F, b: F) -> F {
    -minimum(-a, -b)
}

pub fn median<F: Real>(a: F, b: F, c: F) -> F {
    if [a, b, c].into_iter().any(F::is_not_a_number) {
        return minimum(minimum(a, b), c);
    }
    maximum(minimum(a, b), minimum(maximum(a, b), c))
}

/// The `clamp` modifier. A NaN becomes zero.
pub fn clamp<F: Real>(x: F) -> F {
    F::round(if x.widen() > 0.0 { x.widen().min(1.0) } else { 0.0 })
}

/// Whether `classes` has the bit for `x`: signalling NaN, quiet NaN, then -∞ up to +∞.
pub fn is_in_class<F: Real>(x: F, classes: u32) -> bool {
    let distance_from_zero = match x.magnitude() {
        0 => 0,
        _ if x.biased_exponent() == 0 => 1,
        magnitude if magnitude < F::INFINITY_BITS => 2,
        _ => 3,
    };
    let class = match x.raw() & F::SIGN {
        _ if x.is_not_a_number() => u32::from(!x.is_signalling()),
        0 => 6 + distance_from_zero,
        _ => 5 - distance_from_zero,
    };
    classes >> class & 1 == 1
}

pub fn scale<F: Real>(x: F, exponent: i32) -> F {
    F::round(libm::scalbn(x.widen(), exponent))
}

/// Always below 1, even where the subtraction rounds up.
pub fn fraction<F: Real>(x: F) -> F {
    let (difference, one) = (F::round(x.widen() - x.widen().floor()), F::round(1.0));
    if difference == one { F::from_raw(one.raw() - 1) } else { difference }
}

/// The power of two by which a division's operands are moved away from the ends of the range.
fn division_scale<F: Real>() -> i32 {
    F::KIND.bits() as i32 * 2
}

/// `v_div_scale`: `x` is one of the other two. The flag says that only one of them is scaled, so
/// that the quotient must be scaled back.
pub fn div_scale<F: Real>(x: F, divisor: F, dividend: F) -> (F, bool) {
    let step = division_scale::<F>();
    let (low, high) = (divisor.biased_exponent(), dividend.biased_exponent());
    let far = (F::BIAS + 1) / 4 * 3;
    let reciprocal_is_tiny = low >= 2 * F::BIAS - 1;
    let only = |which: F, by: i32| (if x.raw() == which.raw() { scale(x, by) } else { x }, true);
    if divisor.magnitude() == 0 || dividend.magnitude() == 0 {
        (F::round(f64::NAN), false)
    } else if high - low >= far {
        only(divisor, step)
    } else if low == 0 {
        (scale(x, step), false)
    } else if low - high >= far {
        if reciprocal_is_tiny { only(divisor, -step) } else { only(dividend, step) }
    } else if reciprocal_is_tiny {
        (scale(x, -step), false)
    } else {
        (if high <= F::FRACTION_BITS as i32 + 1 { scale(x, step) } else { x }, false)
    }
}

/// `v_div_fmas`: an FMA that also undoes the scaling, all with one rounding.
pub fn div_fmas<F: Real>(a: F, b: F, quotient: F, scaled: bool) -> F {
    if !scaled {
        return a.fma(b, quotient);
    }
    let step = division_scale::<F>() * if quotient.biased_exponent() > F::BIAS { 1 } else { -1 };
    let quad =
        |x: F| -> Quad { Double::from_bits(x.widen().to_bits().into()).convert(&mut false).value };
    let to_odd = |bits: u128, status: Status| bits | u128::from(status.contains(Status::INEXACT));
    let sum = quad(a).mul_add_r(quad(b), quad(quotient), Round::TowardZero);
    let sum = Quad::from_bits(to_odd(sum.value.to_bits(), sum.status)).scalbn(step);
    let is_double = F::KIND.bits() == 64;
    let rounding = if is_double { Round::NearestTiesToEven } else { Round::TowardZero };
    let narrowed = FloatConvert::<Double>::convert_r(sum, rounding, &mut false);
    let status = if is_double { Status::OK } else { narrowed.status };
    F::round(f64::from_bits(to_odd(narrowed.value.to_bits(), status) as u64))
}

/// `v_div_fixup`: gives the quotient its sign, and deals with the special operands.
pub fn div_fixup<F: Real>(quotient: F, divisor: F, dividend: F) -> F {
    let is_special = |x: F| x.magnitude() == 0 || x.magnitude() >= F::INFINITY_BITS;
    if is_special(divisor) || is_special(dividend) {
        return F::round(dividend.widen() / divisor.widen());
    }
    let gap = divisor.biased_exponent() - dividend.biased_exponent();
    let underflows = gap > F::BIAS + F::FRACTION_BITS as i32;
    // With ordinary operands, a NaN comes from an overflow on the way.
    let magnitude = if underflows { 0 } else { quotient.magnitude().min(F::INFINITY_BITS) };
    F::from_raw(magnitude | (divisor.raw() ^ dividend.raw()) & F::SIGN)
}
