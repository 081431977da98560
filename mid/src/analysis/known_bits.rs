//! Which bits of an integer are zero in every execution.

use crate::ir::{Function, GridQuery, Inst, Op, Value};

/// Each level may look at two operands, so this bounds one query at a few dozen values.
const MAX_DEPTH: u32 = 5;

/// No block of threads is larger, on any GPU.
pub const MAX_BLOCK_THREADS: u32 = 1024;

/// A mask of the bits known to be zero. It includes those above the value's width.
pub fn known_zeros(func: &Function, value: Value) -> u64 {
    !possible_ones(func, value, MAX_DEPTH)
}

fn possible_ones(func: &Function, value: Value, depth: u32) -> u64 {
    if depth == 0 {
        return func.as_bits(value).unwrap_or(func.ty(value).mask());
    }
    ones_from_operands(func, value, |operand| possible_ones(func, operand, depth - 1))
}

/// The bits of `value` that may be set, given those of its operands.
pub fn ones_from_operands(func: &Function, value: Value, ones_of: impl Fn(Value) -> u64) -> u64 {
    let ty = func.ty(value);
    let (op, args) = match func[value] {
        Inst::Bits(bits) => return bits,
        Inst::Grid { query: GridQuery::ThreadIdx, .. } => {
            return up_to(u64::from(MAX_BLOCK_THREADS) - 1);
        }
        Inst::Grid { query: GridQuery::BlockDim, .. } => return up_to(MAX_BLOCK_THREADS.into()),
        Inst::Pure { op, args, .. } => (op, args),
        _ => return ty.mask(),
    };
    let ones = |index: usize| ones_of(args[index]);
    let amount = || func.as_bits(args[1]).filter(|&amount| amount < ty.bits().into());
    let ones = match op {
        Op::And => ones(0) & ones(1),
        Op::Or | Op::Xor => ones(0) | ones(1),
        Op::Select => ones(1) | ones(2),
        Op::ZExt | Op::Trunc => ones(0),
        Op::High => ones(0) >> 32,
        Op::Pair => ones(0) | ones(1) << 32,
        Op::Shl if let Some(amount) = amount() => ones(0) << amount,
        Op::LShr if let Some(amount) = amount() => ones(0) >> amount,
        Op::AShr if let (Some(amount), ones) = (amount(), ones(0)) => {
            (ty.sign_extend(ones) >> amount) as u64
        }
        Op::LShrByte => up_to(ones(0)),
        Op::ClampByte => 255,
        Op::UDiv if let Some(divisor @ 1..) = func.as_bits(args[1]) => up_to(ones(0) / divisor),
        Op::URem if let Some(divisor @ 1..) = func.as_bits(args[1]) => up_to(divisor - 1),
        Op::Clz | Op::Ctz | Op::Popcnt => up_to(ty.bits().into()),
        Op::IAdd | Op::PtrAdd => {
            let (left, right) = (ones(0), ones(1));
            up_to(left.saturating_add(right)) & from_bit((left | right).trailing_zeros())
        }
        Op::IMul => {
            let (left, right) = (ones(0), ones(1));
            up_to(left.saturating_mul(right))
                & from_bit(left.trailing_zeros() + right.trailing_zeros())
        }
        _ => u64::MAX,
    };
    ones & ty.mask()
}

/// The bits that a number no larger than `limit` may have.
pub(super) fn up_to(limit: u64) -> u64 {
    u64::MAX.unbounded_shr(limit.leading_zeros())
}

fn from_bit(lowest: u32) -> u64 {
    u64::MAX.unbounded_shl(lowest)
}
