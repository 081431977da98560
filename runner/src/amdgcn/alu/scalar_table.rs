//! What each scalar instruction computes. A `bool` is SCC, read or written.

use super::formula::Lane;
use super::scalar::{Operation, op};
use super::{bit_field, found, holds, relations};

pub fn lookup(name: &str) -> Option<Operation> {
    let name = name.strip_prefix("s_")?;
    let (stem, ty) = name.rsplit_once('_')?;
    let generic = match ty {
        "b32" => bitwise::<u32>(stem),
        "b64" => bitwise::<u64>(stem),
        "u32" => ordered::<u32>(stem),
        "i32" => ordered::<i32>(stem),
        "u64" => ordered::<u64>(stem),
        _ => None,
    };
    generic.or_else(|| arithmetic(name))
}

/// Most instructions set SCC if their result is not zero.
fn tested<T: Lane>(bits: u64) -> (T, bool) {
    let value = T::from_raw(bits);
    (value, value.raw() != 0)
}

/// The instructions that exist for 32 and for 64 bits.
fn bitwise<T: Lane>(stem: &str) -> Option<Operation> {
    let width = T::KIND.bits();
    let logic = |f: fn(u64, u64) -> u64| op(move |a: T, b: T| tested::<T>(f(a.raw(), b.raw())));
    let bit = move |at: u32| 1 << (at % width);
    Some(match stem {
        "mov" => op(|a: T| a),
        "cmov" => op(|a: T, old: T, scc: bool| if scc { a } else { old }),
        "cselect" => op(|a: T, b: T, scc: bool| if scc { a } else { b }),
        "not" => op(|a: T| tested::<T>(!a.raw())),
        "and" => logic(|a, b| a & b),
        "or" => logic(|a, b| a | b),
        "xor" => logic(|a, b| a ^ b),
        "nand" => logic(|a, b| !(a & b)),
        "nor" => logic(|a, b| !(a | b)),
        "xnor" => logic(|a, b| !(a ^ b)),
        "andn1" => logic(|a, b| !a & b),
        "andn2" => logic(|a, b| a & !b),
        "orn1" => logic(|a, b| !a | b),
        "orn2" => logic(|a, b| a | !b),
        "lshl" => op(move |a: T, by: u32| tested::<T>(a.raw() << (by % width))),
        "lshr" => op(move |a: T, by: u32| tested::<T>(a.raw() >> (by % width))),
        "bfm" => op(move |size: u32, at: u32| T::from_raw((bit(size) - 1) << (at % width))),
        "brev" => op(move |a: T| T::from_raw(a.raw().reverse_bits() >> (64 - width))),
        "bitset0" => op(move |at: u32, old: T| T::from_raw(old.raw() & !bit(at))),
        "bitset1" => op(move |at: u32, old: T| T::from_raw(old.raw() | bit(at))),
        "bitcmp0" => op(move |a: T, at: u32| a.raw() & bit(at) == 0),
        "bitcmp1" => op(move |a: T, at: u32| a.raw() & bit(at) != 0),
        "bcnt0_i32" => op(move |a: T| tested::<u32>((width - a.raw().count_ones()).into())),
        "bcnt1_i32" => op(|a: T| tested::<u32>(a.raw().count_ones().into())),
        "ff0_i32" => op(move |a: T| found(a.raw().trailing_ones(), width)),
        "ff1_i32" => op(|a: T| found(a.raw().trailing_zeros(), 64)),
        "flbit_i32" => op(move |a: T| found(a.raw().leading_zeros() - (64 - width), width)),
        _ => return None,
    })
}

fn ordered<T: Lane + Ord>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => op(|a: T, b: T| (a.min(b), a < b)),
        "max" => op(|a: T, b: T| (a.max(b), a > b)),
        _ => {
            let relations = relations(stem.strip_prefix("cmp_")?)?;
            op(move |a: T, b: T| holds(relations, a, b))
        }
    })
}

/// The second operand of `s_bfe` holds both the offset and the width.
fn extract<T: Lane + Into<i128>>(signed: bool) -> Operation {
    op(move |a: T, field: u32| {
        tested::<T>(bit_field(a.into(), field % T::KIND.bits(), field >> 16 & 0x7f, signed))
    })
}

fn shift_and_add(by: u32) -> Operation {
    op(move |a: u32, b: u32| {
        let sum = (u64::from(a) << by) + u64::from(b);
        (sum as u32, sum >> 32 != 0)
    })
}

fn arithmetic(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u32" => op(u32::overflowing_add),
        "add_i32" => op(i32::overflowing_add),
        "sub_u32" => op(u32::overflowing_sub),
        "sub_i32" => op(i32::overflowing_sub),
        "addc_u32" => op(u32::carrying_add),
        "subb_u32" => op(u32::borrowing_sub),
        "mul_i32" => op(u32::wrapping_mul),
        "mul_hi_u32" => op(|a: u32, b: u32| a.carrying_mul(b, 0).1),
        "mul_hi_i32" => op(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "abs_i32" => op(|a: i32| (a.wrapping_abs(), a != 0)),
        "absdiff_i32" => op(|a: i32, b: i32| (a.wrapping_sub(b).wrapping_abs(), a != b)),
        "ashr_i32" => op(|a: i32, by: u32| tested::<i32>(a.wrapping_shr(by) as u64)),
        "ashr_i64" => op(|a: i64, by: u32| tested::<i64>(a.wrapping_shr(by) as u64)),
        "lshl1_add_u32" => shift_and_add(1),
        "lshl2_add_u32" => shift_and_add(2),
        "lshl3_add_u32" => shift_and_add(3),
        "lshl4_add_u32" => shift_and_add(4),
        "bfe_u32" => extract::<u32>(false),
        "bfe_i32" => extract::<i32>(true),
        "bfe_u64" => extract::<u64>(false),
        "bfe_i64" => extract::<i64>(true),
        "sext_i32_i8" => op(|a: u32| i32::from(a as i8)),
        "sext_i32_i16" => op(|a: u32| i32::from(a as i16)),
        "flbit_i32" => op(|a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        "flbit_i32_i64" => op(|a: i64| found((a ^ a >> 63).leading_zeros(), 64)),
        "pack_ll_b32_b16" => op(|a: u32, b: u32| a & 0xffff | b << 16),
        "pack_lh_b32_b16" => op(|a: u32, b: u32| a & 0xffff | b & 0xffff_0000),
        "pack_hl_b32_b16" => op(|a: u32, b: u32| a >> 16 | b << 16),
        "pack_hh_b32_b16" => op(|a: u32, b: u32| a >> 16 | b & 0xffff_0000),
        _ => return None,
    })
}
