//! Recognises a number that is clamped to the range of some count of bits, which takes one instruction.

use super::opcodes::{SSAT, USAT};
use crate::machine::Opcode;
use minicc_mid::ir::*;
use std::ops::Range;

/// A choice of `limit` if `tested` is beyond that, and of `otherwise` if not.
struct Bound {
    tested: Value,
    limit: i64,
    is_upper: bool,
    otherwise: Value,
}

/// The instruction, its count of bits, and its operand.
pub fn of(func: &Function, value: Value) -> Option<(&'static Opcode, u32, Value)> {
    let outer = bound(func, value)?;
    // The second test is either of the first one's result, or of the same number.
    let is_in_turn = narrowing(func, outer.otherwise, outer.tested).is_some();
    let inner = bound(func, if is_in_turn { outer.tested } else { outer.otherwise })?;
    let (kept, fits) = match is_in_turn {
        true => (narrowing(func, outer.otherwise, outer.tested)?, inner.otherwise == inner.tested),
        false => (narrowing(func, inner.otherwise, inner.tested)?, inner.tested == outer.tested),
    };
    let (least, most) = match (outer.is_upper, inner.is_upper) {
        (true, false) => (inner.limit, outer.limit),
        (false, true) => (outer.limit, inner.limit),
        _ => return None,
    };
    let fits = fits && kept.contains(&least) && kept.contains(&most);
    let count = u32::try_from(most + 1).ok().filter(|it| fits && it.is_power_of_two())?;
    match least {
        0 => Some((&USAT, count.ilog2(), inner.tested)),
        _ => (least == -most - 1).then_some((&SSAT, count.ilog2() + 1, inner.tested)),
    }
}

/// If `value` is `number`, perhaps narrowed and extended again: the numbers that this does not change.
fn narrowing(func: &Function, value: Value, number: Value) -> Option<Range<i64>> {
    let is_narrowed = |it| func.as_op(it, Op::Trunc).is_some_and(|args| args[0] == number);
    if value == number || is_narrowed(value) {
        return Some(i64::MIN..i64::MAX);
    }
    let Pure { op, args: [narrow, ..], .. } =
        func.as_pure(value).filter(|it| is_narrowed(it.args[0]))?;
    let half = func.ty(narrow).sign_bit() as i64;
    match op {
        Op::SExt => Some(-half..half),
        Op::ZExt => Some(0..2 * half),
        _ => None,
    }
}

fn bound(func: &Function, value: Value) -> Option<Bound> {
    let [condition, then, other] = func.as_op(value, Op::Select)?;
    let Pure { op, args: [a, b, _], .. } = func.as_pure(condition)?;
    let (op, a, b, chosen, otherwise) = match func.as_bits(then) {
        Some(bits) => (op, a, b, bits, other),
        None => (op.opposite()?, b, a, func.as_bits(other)?, then),
    };
    (matches!(op, Op::SLt | Op::SLe) && func.ty(a) == Type::I32).then_some(())?;
    let is_upper = func.as_bits(a).is_some();
    let (tested, edge, outward) = if is_upper { (b, a, 1) } else { (a, b, -1) };
    let nearest_beyond =
        Type::I32.sign_extend(func.as_bits(edge)?) + outward * i64::from(op == Op::SLt);
    // At the limit itself, either choice gives the same.
    let mut limits = [nearest_beyond - outward, nearest_beyond].into_iter();
    let limit = limits
        .find(|&it| it as u64 & func.ty(value).mask() == chosen && i32::try_from(it).is_ok())?;
    Some(Bound { tested, limit, is_upper, otherwise })
}
