//! Turns division by a constant into multiplication by its reciprocal (Granlund and Montgomery, 1994).
//!
//! With `m = ceil(2^(w+s) / d)`, the top of `x * m`, shifted right by `s`, is `x / d` for every `x`
//! of `w` bits, provided that `m * d` exceeds `2^(w+s)` by at most `2^s`.

use crate::Target;

use minicc_mid::ir::*;

use minicc_mid::rewrite::{Rewriter, Step, rewrite};

pub fn run(func: &mut Function, target: Target) {
    if func
        .instructions()
        .any(|value| func.as_pure(value).is_some_and(|pure| divisor(func, pure, target).is_some()))
    {
        rewrite(func, &ByConstant(target));
    }
}

/// A Cortex-M3 divides a word nearly as fast as it makes a long product, so there it pays only if
/// one shift is all the rest.
fn divisor(func: &Function, pure: Pure, target: Target) -> Option<u64> {
    let is_division = matches!(pure.op, Op::UDiv | Op::SDiv | Op::URem | Op::SRem);
    let ty = func.ty(pure.args[0]);
    let is_plain = |divisor| {
        matches!(pure.op, Op::UDiv | Op::URem) && reciprocal(divisor, 32, 32).0 >> 32 == 0
    };
    is_division
        .then(|| func.as_bits(pure.args[1]))?
        .filter(|&bits| (3..ty.sign_bit()).contains(&bits) && !bits.is_power_of_two())
        .filter(|&bits| ty == Type::I64 || ty == Type::I32 && (target.is_gpu() || is_plain(bits)))
}

/// The smallest shift, and its multiplier, for dividends of `precision` bits in a type of `width`.
fn reciprocal(divisor: u64, width: u32, precision: u32) -> (u128, u32) {
    let candidate = |shift: u32| ((1u128 << (width + shift)).div_ceil(divisor.into()), shift);
    let is_close = |&(multiplier, shift): &(u128, u32)| {
        multiplier * u128::from(divisor) - (1 << (width + shift))
            <= 1 << (shift + width - precision)
    };
    (0..width).map(candidate).find(is_close).expect("the divisor's own length is enough")
}

struct ByConstant(Target);

impl Step for ByConstant {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let (divisor, dividend) = (divisor(rewriter.func, pure, self.0)?, pure.args[0]);
        let is_signed = matches!(pure.op, Op::SDiv | Op::SRem);
        let (multiplier, shift) = reciprocal(divisor, ty.bits(), ty.bits() - u32::from(is_signed));
        let shifted = |rewriter: &mut Rewriter, op, value, amount: u32| {
            let amount = rewriter.func.bits(Type::I32, amount.into());
            rewriter.op(op, ty, &[value, amount])
        };
        let factor = rewriter.func.bits(ty, multiplier as u64);
        let mut top =
            rewriter.op(if is_signed { Op::SMulH } else { Op::UMulH }, ty, &[dividend, factor]);
        // A multiplier that is one bit too long has lost `2^w`, which would have added the dividend.
        let is_too_long = multiplier >> (ty.bits() - u32::from(is_signed)) != 0;
        let quotient = if is_signed {
            if is_too_long {
                top = rewriter.op(Op::IAdd, ty, &[top, dividend]);
            }
            let (floor, sign) = (
                shifted(rewriter, Op::AShr, top, shift),
                shifted(rewriter, Op::AShr, dividend, ty.bits() - 1),
            );
            rewriter.op(Op::ISub, ty, &[floor, sign])
        } else if is_too_long {
            // Their average cannot overflow.
            let gap = rewriter.op(Op::ISub, ty, &[dividend, top]);
            let half_gap = shifted(rewriter, Op::LShr, gap, 1);
            let average = rewriter.op(Op::IAdd, ty, &[top, half_gap]);
            shifted(rewriter, Op::LShr, average, shift - 1)
        } else {
            shifted(rewriter, Op::LShr, top, shift)
        };
        if matches!(pure.op, Op::UDiv | Op::SDiv) {
            return Some(quotient);
        }
        let product = rewriter.op(Op::IMul, ty, &[quotient, pure.args[1]]);
        Some(rewriter.op(Op::ISub, ty, &[dividend, product]))
    }
}
