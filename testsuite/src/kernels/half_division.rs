//! Both GPU back ends divide halves by an estimated reciprocal and one correction. This checks that
//! method for every pair, whichever way the hardware's estimate errs by its last bit.
//!
//! Signs are symmetric, and the code deals with infinities and division by zero apart, so only positive
//! finite operands are tried. Without `MINICC_THOROUGH=1` it takes
//! a sample of the dividends.

use crate::harness::{Outcome, switch};

const FINITE_HALVES: u16 = 0x7c00;
const SAMPLE_STEP: usize = 127;

fn value(bits: u16) -> f32 {
    let (exponent, fraction) = (i32::from(bits >> 10), bits & 0x3ff);
    f32::from(if exponent == 0 { 2 * fraction } else { fraction | 0x400 })
        * 2f32.powi(exponent - 25)
}

/// Adding a large power of two, and taking it away, drops the bits that a half lacks.
fn nearest_half(value: f64) -> f64 {
    let power = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    let large = power.max(2f64.powi(-14)) * 2f64.powi(52 - 10);
    (value + large - large).min(65536.0)
}

pub fn check() -> Outcome {
    let divisors: Vec<_> = (1..FINITE_HALVES).map(value).collect();
    let step = if switch("MINICC_THOROUGH") { 1 } else { SAMPLE_STEP };
    for n in (0..FINITE_HALVES).step_by(step).map(value) {
        for &d in &divisors {
            let exact = nearest_half(f64::from(n) / f64::from(d));
            for error in [-1, 0, 1] {
                let reciprocal = f32::from_bits(d.recip().to_bits().wrapping_add_signed(error));
                let rough = n * reciprocal;
                let corrected = (-d).mul_add(rough, n).mul_add(reciprocal, rough);
                if nearest_half(corrected.into()) != exact {
                    return Err(
                        format!("{n} / {d} is wrong if the reciprocal errs by {error}").into()
                    );
                }
            }
        }
    }
    Ok(())
}
