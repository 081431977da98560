//! What each vector instruction computes in one lane. The names lack their `v_`.

use super::float::{self, Real, estimate, maximum, minimum};
use super::formula::{Lane, LaneNumber};
use super::vector::{Operation, hot, op};
use super::{bit_field, found, holds, relations};
use half::f16;
use std::f64::consts::TAU;

pub fn lookup(name: &str) -> Option<Operation> {
    let specific = [integer_32, bit_manipulation, integer_16_and_64, conversion, special_float];
    specific.iter().find_map(|table| table(name)).or_else(|| {
        let (stem, ty) = name.rsplit_once('_')?;
        match ty {
            "f16" => real::<f16>(stem),
            "f32" => real::<f32>(stem),
            "f64" => real::<f64>(stem),
            "u16" => ordered::<u16>(stem),
            "i16" => ordered::<i16>(stem),
            "u32" => ordered::<u32>(stem),
            "i32" => ordered::<i32>(stem),
            "u64" => comparison::<u64>(stem),
            "i64" => comparison::<i64>(stem),
            _ => None,
        }
    })
}

/// An integer instruction with the `clamp` modifier.
pub fn saturating(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u32" => op(u32::saturating_add),
        "sub_u32" => op(u32::saturating_sub),
        "add_i32" => op(i32::saturating_add),
        "sub_i32" => op(i32::saturating_sub),
        "add_u16" => op(u16::saturating_add),
        "sub_u16" => op(u16::saturating_sub),
        "add_i16" => op(i16::saturating_add),
        "sub_i16" => op(i16::saturating_sub),
        _ => return None,
    })
}

fn comparison<T: Lane + PartialOrd>(stem: &str) -> Option<Operation> {
    let relations = relations(stem.strip_prefix("cmp_")?)?;
    Some(op(move |a: T, b: T| holds(relations, a, b)))
}

fn ordered<T: Lane + Ord>(stem: &str) -> Option<Operation> {
    Some(match stem {
        "min" => op(T::min),
        "max" => op(T::max),
        "min3" => op(|a: T, b: T, c: T| a.min(b).min(c)),
        "max3" => op(|a: T, b: T, c: T| a.max(b).max(c)),
        "minmax" => op(|a: T, b: T, c: T| a.min(b).max(c)),
        "maxmin" => op(|a: T, b: T, c: T| a.max(b).min(c)),
        "med3" => op(|a: T, b: T, c: T| a.min(b).max(a.max(b).min(c))),
        _ => return comparison::<T>(stem),
    })
}

/// The instructions that exist for several floating-point formats.
fn real<F: Real>(stem: &str) -> Option<Operation> {
    let exact = |function: fn(f64) -> f64| op(move |a: F| F::round(function(a.widen())));
    let approximate = |function: fn(f64) -> f64| op(move |a: F| estimate(a, function));
    Some(match stem {
        "add" => hot(F::add),
        "sub" => op(F::sub),
        "subrev" => op(|a: F, b: F| b - a),
        "mul" => hot(F::mul),
        "fma" | "fmac" | "fmaak" | "fmamk" | "fma_mix" => hot(F::fma),
        "min" => op(minimum::<F>),
        "max" => op(maximum::<F>),
        "min3" => op(|a: F, b: F, c: F| minimum(minimum(a, b), c)),
        "max3" => op(|a: F, b: F, c: F| maximum(maximum(a, b), c)),
        "minmax" => op(|a: F, b: F, c: F| maximum(minimum(a, b), c)),
        "maxmin" => op(|a: F, b: F, c: F| minimum(maximum(a, b), c)),
        "med3" => op(float::median::<F>),
        "floor" => exact(f64::floor),
        "ceil" => exact(f64::ceil),
        "trunc" => exact(f64::trunc),
        "rndne" => exact(f64::round_ties_even),
        "fract" => op(float::fraction::<F>),
        "frexp_mant" => exact(|x| libm::frexp(x).0),
        "frexp_exp_i32" => op(|a: F| libm::frexp(a.widen()).1),
        "ldexp" => op(float::scale::<F>),
        "rcp" | "rcp_iflag" => approximate(f64::recip),
        "rsq" => approximate(|x| x.sqrt().recip()),
        "sqrt" => approximate(f64::sqrt),
        "exp" => approximate(libm::exp2),
        "log" => approximate(libm::log2),
        "sin" => approximate(|turns| libm::sin(turns.fract() * TAU)),
        "cos" => approximate(|turns| libm::cos(turns.fract() * TAU)),
        "div_scale" => op(float::div_scale::<F>),
        "div_fmas" => hot(float::div_fmas::<F>),
        "div_fixup" => op(float::div_fixup::<F>),
        "cmp_class" => op(float::is_in_class::<F>),
        _ => return comparison::<F>(stem),
    })
}

fn special_float(name: &str) -> Option<Operation> {
    Some(match name {
        "sqrt_f32" => op(float::rough_square_root),
        "ldexp_f16" => op(|a: f16, exponent: i16| float::scale(a, exponent.into())),
        "fma_mixlo_f16" | "fma_mixhi_f16" => {
            hot(|a: f32, b: f32, c: f32| f16::from_f32(a.mul_add(b, c)))
        }
        "frexp_exp_i16_f16" => op(|a: f16| libm::frexp(a.widen()).1 as i16),
        "mad_f16" | "mad_legacy_f16" => op(|a: f16, b: f16, c: f16| a * b + c),
        "pack_b32_f16" => op(|low: f16, high: f16| (low.raw() | high.raw() << 16) as u32),
        _ => return None,
    })
}

/// Rust's casts saturate and turn a NaN into zero, as the hardware does.
fn conversion(name: &str) -> Option<Operation> {
    let byte = |which: u32| op(move |a: u32| f32::from((a >> (8 * which)) as u8));
    Some(match name.strip_prefix("cvt_")? {
        "f16_f32" => hot(f16::from_f32),
        "f32_f16" => hot(f16::to_f32),
        "f32_f64" => op(|a: f64| a as f32),
        "f64_f32" => op(|a: f32| f64::from(a)),
        "f16_i16" => op(|a: i16| f16::from_f32(a.into())),
        "f16_u16" => op(|a: u16| f16::from_f32(a.into())),
        "f32_i32" => op(|a: i32| a as f32),
        "f32_u32" => op(|a: u32| a as f32),
        "f64_i32" => op(|a: i32| f64::from(a)),
        "f64_u32" => op(|a: u32| f64::from(a)),
        "i16_f16" => op(|a: f16| a.to_f32() as i16),
        "u16_f16" => op(|a: f16| a.to_f32() as u16),
        "i32_f32" => op(|a: f32| a as i32),
        "u32_f32" => op(|a: f32| a as u32),
        "i32_f64" => op(|a: f64| a as i32),
        "u32_f64" => op(|a: f64| a as u32),
        "i32_i16" => op(|a: i16| i32::from(a)),
        "u32_u16" => op(|a: u16| u32::from(a)),
        "flr_i32_f32" => op(|a: f32| a.floor() as i32),
        "rpi_i32_f32" => op(|a: f32| (a + 0.5).floor() as i32),
        "f32_ubyte0" => byte(0),
        "f32_ubyte1" => byte(1),
        "f32_ubyte2" => byte(2),
        "f32_ubyte3" => byte(3),
        "pk_u16_u32" => op(|low: u32, high: u32| low.min(0xffff) | high.min(0xffff) << 16),
        "pk_i16_i32" => op(|low: i32, high: i32| {
            low.clamp(-0x8000, 0x7fff) & 0xffff | high.clamp(-0x8000, 0x7fff) << 16
        }),
        _ => return None,
    })
}

fn unsigned_product_24(a: u32, b: u32) -> u64 {
    u64::from(a & 0xff_ffff) * u64::from(b & 0xff_ffff)
}

fn signed_product_24(a: i32, b: i32) -> i64 {
    i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8)
}

fn integer_32(name: &str) -> Option<Operation> {
    Some(match name {
        "mov_b32" | "accvgpr_read_b32" | "accvgpr_write_b32" | "accvgpr_mov_b32" => op(|a: u32| a),
        "cndmask_b32" => op(|a: u32, b: u32, chosen: bool| if chosen { b } else { a }),
        "add_u32" | "add_i32" => op(u32::wrapping_add),
        "sub_u32" | "sub_i32" => op(u32::wrapping_sub),
        "subrev_u32" => op(|a: u32, b: u32| b.wrapping_sub(a)),
        "add_co_u32" => op(u32::overflowing_add),
        "sub_co_u32" => op(u32::overflowing_sub),
        "subrev_co_u32" => op(|a: u32, b: u32| b.overflowing_sub(a)),
        "addc_co_u32" => op(u32::carrying_add),
        "subb_co_u32" => op(u32::borrowing_sub),
        "subbrev_co_u32" => op(|a: u32, b: u32, borrow: bool| b.borrowing_sub(a, borrow)),
        "add3_u32" => op(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "xad_u32" => op(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "sad_u32" => op(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        "lshl_add_u32" => op(|a: u32, by: u32, c: u32| a.wrapping_shl(by).wrapping_add(c)),
        "add_lshl_u32" => op(|a: u32, b: u32, by: u32| a.wrapping_add(b).wrapping_shl(by)),
        "mul_lo_u32" => op(u32::wrapping_mul),
        "mul_hi_u32" => op(|a: u32, b: u32| a.carrying_mul(b, 0).1),
        "mul_hi_i32" => op(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "mul_u32_u24" => op(|a, b| unsigned_product_24(a, b) as u32),
        "mul_i32_i24" => op(|a, b| signed_product_24(a, b) as i32),
        "mul_hi_u32_u24" => op(|a, b| (unsigned_product_24(a, b) >> 32) as u32),
        "mul_hi_i32_i24" => op(|a, b| (signed_product_24(a, b) >> 32) as i32),
        "mad_u32_u24" => op(|a, b, c: u32| c.wrapping_add(unsigned_product_24(a, b) as u32)),
        "mad_i32_i24" => op(|a, b, c: i32| c.wrapping_add(signed_product_24(a, b) as i32)),
        "mad_u32_u16" => op(|a: u16, b: u16, c: u32| c.wrapping_add(u32::from(a) * u32::from(b))),
        "mad_i32_i16" => op(|a: i16, b: i16, c: i32| c.wrapping_add(i32::from(a) * i32::from(b))),
        _ => return None,
    })
}

/// One byte of `v_perm_b32`: a byte of the pair, the sign of one of its halves, or a constant.
fn permuted_byte(pair: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (pair >> (8 * selector)) as u8,
        8..12 => ((pair >> (16 * (selector - 8) + 8)) as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    }
}

fn bit_manipulation(name: &str) -> Option<Operation> {
    let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let count_lower_lanes = |first: u32| {
        op(move |mask: u32, sum: u32, LaneNumber(lane): LaneNumber| {
            let lower = ((1u64 << lane) - 1) >> first;
            sum.wrapping_add((mask & lower as u32).count_ones())
        })
    };
    Some(match name {
        "not_b32" => op(|a: u32| !a),
        "and_b32" => op(|a: u32, b: u32| a & b),
        "or_b32" => op(|a: u32, b: u32| a | b),
        "xor_b32" => op(|a: u32, b: u32| a ^ b),
        "xnor_b32" => op(|a: u32, b: u32| !(a ^ b)),
        "xor3_b32" => op(|a: u32, b: u32, c: u32| a ^ b ^ c),
        "or3_b32" => op(|a: u32, b: u32, c: u32| a | b | c),
        "and_or_b32" => op(|a: u32, b: u32, c: u32| a & b | c),
        "lshl_or_b32" => op(|a: u32, by: u32, c: u32| a.wrapping_shl(by) | c),
        "lshlrev_b32" => op(|by: u32, a: u32| a.wrapping_shl(by)),
        "lshrrev_b32" => op(|by: u32, a: u32| a.wrapping_shr(by)),
        "ashrrev_i32" => op(|by: u32, a: i32| a.wrapping_shr(by)),
        "bfe_u32" => {
            op(|a: u32, at: u32, size: u32| a.wrapping_shr(at) & !u32::MAX.wrapping_shl(size))
        }
        "bfe_i32" => {
            op(|a: i32, at: u32, size: u32| bit_field(a.into(), at % 32, size % 32, true) as u32)
        }
        "bfi_b32" => op(|mask: u32, a: u32, b: u32| a & mask | b & !mask),
        "bfm_b32" => op(|size: u32, at: u32| (!u32::MAX.wrapping_shl(size)).wrapping_shl(at)),
        "bfrev_b32" => op(u32::reverse_bits),
        "alignbit_b32" => op(move |high, low, by: u32| (pair(high, low) >> (by % 32)) as u32),
        "alignbyte_b32" => op(move |high, low, by: u32| (pair(high, low) >> (by % 4 * 8)) as u32),
        "perm_b32" => op(move |high, low, selectors: u32| {
            u32::from_le_bytes(selectors.to_le_bytes().map(|s| permuted_byte(pair(high, low), s)))
        }),
        "ffbh_u32" => op(|a: u32| found(a.leading_zeros(), 32)),
        "ffbh_i32" => op(|a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        "ffbl_b32" => op(|a: u32| found(a.trailing_zeros(), 32)),
        "bcnt_u32_b32" => op(|a: u32, sum: u32| sum.wrapping_add(a.count_ones())),
        "mbcnt_lo_u32_b32" => count_lower_lanes(0),
        "mbcnt_hi_u32_b32" => count_lower_lanes(32),
        _ => return None,
    })
}

fn integer_16_and_64(name: &str) -> Option<Operation> {
    Some(match name {
        "add_u16" | "add_i16" => op(u16::wrapping_add),
        "sub_u16" | "sub_i16" => op(u16::wrapping_sub),
        "subrev_u16" => op(|a: u16, b: u16| b.wrapping_sub(a)),
        "mov_b16" => op(|a: u16| a),
        "not_b16" => op(|a: u16| !a),
        "and_b16" => op(|a: u16, b: u16| a & b),
        "or_b16" => op(|a: u16, b: u16| a | b),
        "xor_b16" => op(|a: u16, b: u16| a ^ b),
        "cndmask_b16" => op(|a: u16, b: u16, chosen: bool| if chosen { b } else { a }),
        "mul_lo_u16" => op(u16::wrapping_mul),
        "mad_u16" | "mad_i16" | "mad_legacy_u16" | "mad_legacy_i16" => {
            op(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        "lshlrev_b16" => op(|by: u16, a: u16| a.wrapping_shl(by.into())),
        "lshrrev_b16" => op(|by: u16, a: u16| a.wrapping_shr(by.into())),
        "ashrrev_i16" => op(|by: u16, a: i16| a.wrapping_shr(by.into())),
        "mov_b64" => op(|a: u64| a),
        "lshlrev_b64" => op(|by: u32, a: u64| a.wrapping_shl(by)),
        "lshrrev_b64" => op(|by: u32, a: u64| a.wrapping_shr(by)),
        "ashrrev_i64" => op(|by: u32, a: i64| a.wrapping_shr(by)),
        // The hardware shifts by at most 4, and takes any other count for zero.
        "lshl_add_u64" => {
            op(|a: u64, by: u32, c: u64| (a << if by % 8 > 4 { 0 } else { by % 8 }).wrapping_add(c))
        }
        "mad_u64_u32" => {
            op(|a: u32, b: u32, c: u64| c.overflowing_add(u64::from(a) * u64::from(b)))
        }
        "mad_i64_i32" => op(|a: i32, b: i32, c: i64| {
            let sum = i128::from(i64::from(a) * i64::from(b)) + i128::from(c);
            (sum as i64, sum < 0)
        }),
        _ => return None,
    })
}
