//! What each atomic instruction leaves in memory.

use crate::amdgcn::alu::{maximum, minimum};
use half::f16;

/// From the old contents, the operand and their width in bits, the new contents.
pub type Combine = fn(u64, u64, u32) -> u64;

/// `stem` and `ty` are as an LDS instruction spells them: `min` and `i32`, say. A compare-and-swap
/// is an exchange that its caller makes conditional.
pub fn lookup(stem: &str, ty: &str) -> Option<Combine> {
    fn single(old: u64, operand: u64, function: fn(f32, f32) -> f32) -> u64 {
        function(f32::from_bits(old as u32), f32::from_bits(operand as u32)).to_bits().into()
    }
    fn double(old: u64, operand: u64, function: fn(f64, f64) -> f64) -> u64 {
        function(f64::from_bits(old), f64::from_bits(operand)).to_bits()
    }
    fn signed(bits: u64, width: u32) -> i64 {
        (bits << (64 - width)) as i64
    }
    Some(match (stem, ty) {
        ("wrxchg" | "swap" | "cmpst" | "cmpstore" | "cmpswap", "b32" | "b64") => |_, new, _| new,
        ("and", "b32" | "b64") => |old, x, _| old & x,
        ("or", "b32" | "b64") => |old, x, _| old | x,
        ("xor", "b32" | "b64") => |old, x, _| old ^ x,
        ("add", "u32" | "u64") => |old, x, _| old.wrapping_add(x),
        ("sub", "u32" | "u64") => |old, x, _| old.wrapping_sub(x),
        ("rsub", "u32" | "u64") => |old, x, _| x.wrapping_sub(old),
        ("inc", "u32" | "u64") => |old, top, _| if old >= top { 0 } else { old + 1 },
        ("dec", "u32" | "u64") => |old, top, _| if old == 0 || old > top { top } else { old - 1 },
        ("min", "u32" | "u64") => |old, x, _| old.min(x),
        ("max", "u32" | "u64") => |old, x, _| old.max(x),
        ("min", "i32" | "i64") => |old, x, n| if signed(x, n) < signed(old, n) { x } else { old },
        ("max", "i32" | "i64") => |old, x, n| if signed(x, n) > signed(old, n) { x } else { old },
        ("add", "f32") => |old, x, _| single(old, x, |a, b| a + b),
        ("min", "f32") => |old, x, _| single(old, x, minimum),
        ("max", "f32") => |old, x, _| single(old, x, maximum),
        ("add", "f64") => |old, x, _| double(old, x, |a, b| a + b),
        ("min", "f64") => |old, x, _| double(old, x, minimum),
        ("max", "f64") => |old, x, _| double(old, x, maximum),
        ("pk_add", "f16") => |old, x, _| {
            let half = |bits: u64, shift: u32| f16::from_bits((bits >> shift) as u16);
            let sum = |shift| u64::from((half(old, shift) + half(x, shift)).to_bits()) << shift;
            sum(0) | sum(16)
        },
        _ => return None,
    })
}

/// The stem and type of what follows `global_atomic_` or `flat_atomic_`.
pub fn respell(name: &str) -> Option<(&str, String)> {
    let (name, width) = name.strip_suffix("_x2").map_or((name, 32), |narrow| (narrow, 64));
    let (stem, letter) = match name {
        "swap" | "cmpswap" | "and" | "or" | "xor" => (name, 'b'),
        "add" | "sub" | "inc" | "dec" => (name, 'u'),
        "umin" | "umax" => (&name[1..], 'u'),
        "smin" | "smax" => (&name[1..], 'i'),
        _ => return name.rsplit_once('_').map(|(stem, ty)| (stem, ty.to_owned())),
    };
    Some((stem, format!("{letter}{width}")))
}
