//! Checks that a rule which regroups is an identity of real numbers.
//!
//! Both sides are rational functions of their variables. Two different ones agree at a random point
//! of a large prime field with negligible probability (Schwartz and Zippel).

use super::instance::*;
use crate::fold::evaluate;
use crate::ir::{FastMath, Op, Type};
use crate::samples::Samples;

const PRIME: u128 = (1 << 61) - 1;
const POINTS: usize = 4;

pub fn check(instance: &Instance, flags: FastMath) -> Result<(), String> {
    if !flags.contains(FastMath::NSZ) {
        return Err("regrouping can change the sign of a zero, so it needs nsz too".into());
    }
    let mut samples = Samples::new(0);
    for _ in 0..POINTS {
        let mut values: Vec<u128> = Vec::new();
        for node in &instance.nodes {
            let value = match &node.kind {
                Kind::Input(_) => Some(samples.random().into()),
                Kind::Bits(bits) => exact_value(node.ty, *bits),
                Kind::Op(Op::FDiv, ..) if !flags.contains(FastMath::ARCP) => {
                    return Err("regrouping a division needs arcp too".into());
                }
                Kind::Op(op, _, operands) => apply(*op, |index| values[operands[index]]),
            };
            values.push(value.ok_or("only sums, products and quotients can be regrouped")? % PRIME);
        }
        if values[instance.before] != values[instance.after] {
            return Err("its two sides differ even for real numbers".into());
        }
    }
    Ok(())
}

fn apply(op: Op, operand: impl Fn(usize) -> u128) -> Option<u128> {
    Some(match op {
        Op::FAdd => operand(0) + operand(1),
        Op::FSub => operand(0) + PRIME - operand(1),
        Op::FNeg => PRIME - operand(0),
        Op::FMul => operand(0) * operand(1),
        Op::FDiv => operand(0) * power(operand(1), PRIME - 2),
        Op::Fma | Op::FMulAdd => operand(0) * operand(1) + operand(2),
        _ => return None,
    })
}

/// A finite float is an integer times a power of two. In this field 2^61 is 1.
fn exact_value(ty: Type, bits: u64) -> Option<u128> {
    let bits = ty.is_float().then(|| evaluate(Op::FExt, Type::F64, ty, &[bits]))??;
    let (exponent, fraction) = ((bits >> 52 & 0x7ff) as i64, u128::from(bits & ((1 << 52) - 1)));
    let significand = if exponent == 0 { 2 * fraction } else { fraction | 1 << 52 };
    let magnitude = (significand << (exponent - 1075).rem_euclid(61)) % PRIME;
    Some(if bits >> 63 == 1 { PRIME - magnitude } else { magnitude })
}

fn power(base: u128, exponent: u128) -> u128 {
    (0..61).rev().fold(1, |result, bit| {
        result * result % PRIME * if exponent >> bit & 1 == 1 { base } else { 1 } % PRIME
    })
}
