//! What each routine of the runtime library must compute.
//!
//! Floats come from `rustc_apfloat`, square roots from the host's IEEE instruction, and integers
//! from Rust. None of them shares anything with the library's C.

use crate::random::Format;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use std::cmp::Ordering::{self, Equal, Greater, Less};

pub struct Routine {
    /// The first is the EABI's, where it has one.
    pub names: Vec<String>,
    pub operands: Vec<Value>,
    pub result: Answer,
    /// Gives nothing where the result is unspecified.
    pub reference: Box<dyn Fn([u64; 3]) -> Option<u128> + Send + Sync>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Float(Format),
    Integer(u32),
    ShiftCount,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    /// Any NaN stands for any other.
    Float(Format),
    /// This many bits, from r0 up.
    Bits(u32),
    /// Z and C, as bits 1 and 0, with r0-r3 unchanged.
    Flags,
}

pub fn routine<const N: usize>(
    names: &str,
    operands: [Value; N],
    result: Answer,
    reference: impl Fn([u64; N]) -> Option<u128> + Send + Sync + 'static,
) -> Routine {
    let reference =
        Box::new(move |all: [u64; 3]| reference(std::array::from_fn(|index| all[index])));
    Routine {
        names: names.split(' ').map(String::from).collect(),
        operands: operands.into(),
        result,
        reference,
    }
}

pub fn format<F: Float>() -> Format {
    Format { width: F::BITS as u32, fraction_bits: F::PRECISION as u32 - 1 }
}

pub fn number<F: Float>(bits: u64) -> F {
    F::from_bits(bits.into())
}

pub fn arithmetic<F: Float + 'static, const N: usize>(
    names: &str,
    operation: fn([F; N]) -> F,
) -> Routine {
    let reference = move |operands: [u64; N]| Some(operation(operands.map(number)).to_bits());
    routine(names, [Value::Float(format::<F>()); N], Answer::Float(format::<F>()), reference)
}

fn fma<F: Float + 'static>(name: &str) -> Routine {
    arithmetic(name, |[a, b, c]: [F; 3]| a.mul_add(b, c).value)
}

pub fn comparison<F: Float>(
    names: &str,
    result: Answer,
    verdict: fn(Option<Ordering>) -> i32,
) -> Routine {
    let reference =
        move |[a, b]: [u64; 2]| Some(verdict(number::<F>(a).partial_cmp(&number(b))) as u128);
    routine(names, [Value::Float(format::<F>()); 2], result, reference)
}

pub fn conversion<F: FloatConvert<T>, T: Float>(names: &str) -> Routine {
    let reference = |[x]: [u64; 1]| Some(number::<F>(x).convert(&mut false).value.to_bits());
    routine(names, [Value::Float(format::<F>())], Answer::Float(format::<T>()), reference)
}

pub fn from_integer<F: Float>(names: &str, width: u32, signed: bool) -> Routine {
    let reference =
        move |[n]: [u64; 1]| Some(F::from_i128(extend(n, width, signed)).value.to_bits());
    routine(names, [Value::Integer(width)], Answer::Float(format::<F>()), reference)
}

fn to_integer<F: FloatConvert<Double>>(names: &str, width: u32, signed: bool) -> Routine {
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    routine(names, [Value::Float(format::<F>())], Answer::Bits(width), move |[x]| {
        let exact = f64::from_bits(number::<F>(x).convert(&mut false).value.to_bits() as u64);
        Some((exact as i128).clamp(lowest, lowest + (1 << width) - 1) as u128)
    })
}

fn extend(bits: u64, width: u32, signed: bool) -> i128 {
    if signed { i128::from(bits) << (128 - width) >> (128 - width) } else { bits.into() }
}

fn flags(order: Option<Ordering>) -> i32 {
    i32::from(order == Some(Equal)) << 1 | i32::from(order != Some(Less))
}

/// `f` and `m` stand for the format in the EABI's names and in GNU's.
fn format_routines<F>(f: &str, m: &str) -> Vec<Routine>
where
    F: FloatConvert<Double> + FloatConvert<Half> + FloatConvert<BFloat> + 'static,
{
    let bits = F::BITS;
    let test = |names: String, verdict| comparison::<F>(&names, Answer::Bits(32), verdict);
    let mut routines = vec![
        arithmetic(&format!("__aeabi_{f}add __add{m}3 __minicc_add_f{bits}"), |[a, b]: [F; 2]| {
            (a + b).value
        }),
        arithmetic(&format!("__aeabi_{f}sub __sub{m}3"), |[a, b]: [F; 2]| (a - b).value),
        arithmetic(&format!("__aeabi_{f}rsub"), |[a, b]: [F; 2]| (b - a).value),
        arithmetic(&format!("__aeabi_{f}mul __mul{m}3 __minicc_mul_f{bits}"), |[a, b]: [F; 2]| {
            (a * b).value
        }),
        arithmetic(&format!("__aeabi_{f}div __div{m}3 __minicc_div_f{bits}"), |[a, b]: [F; 2]| {
            (a / b).value
        }),
        Routine {
            result: Answer::Bits(F::BITS as u32),
            ..arithmetic(&format!("__aeabi_{f}neg __neg{m}2"), |[x]: [F; 1]| -x)
        },
        fma::<F>(&format!("__minicc_fma_f{bits}")),
        test(format!("__aeabi_{f}cmpeq"), |order| (order == Some(Equal)).into()),
        test(format!("__aeabi_{f}cmplt"), |order| (order == Some(Less)).into()),
        test(format!("__aeabi_{f}cmpgt"), |order| (order == Some(Greater)).into()),
        test(format!("__aeabi_{f}cmple"), |order| order.is_some_and(Ordering::is_le).into()),
        test(format!("__aeabi_{f}cmpge"), |order| order.is_some_and(Ordering::is_ge).into()),
        test(format!("__aeabi_{f}cmpun __unord{m}2"), |order| order.is_none().into()),
        test(format!("__cmp{m}2 __eq{m}2 __ne{m}2 __lt{m}2 __le{m}2"), |order| {
            order.unwrap_or(Greater) as i32
        }),
        test(format!("__ge{m}2 __gt{m}2"), |order| order.unwrap_or(Less) as i32),
        comparison::<F>(&format!("__aeabi_c{f}cmple __aeabi_c{f}cmpeq"), Answer::Flags, flags),
        comparison::<F>(&format!("__aeabi_c{f}rcmple"), Answer::Flags, |order| {
            flags(order.map(Ordering::reverse))
        }),
        conversion::<F, Half>(&format!("__aeabi_{f}2h __gnu_{f}2h_ieee")),
        conversion::<F, BFloat>(&format!("__trunc{m}bf2")),
    ];
    let integers = [
        ("i", "si", "si", 32),
        ("ui", "unsi", "si", 32),
        ("l", "di", "di", 64),
        ("ul", "undi", "di", 64),
    ];
    for (eabi, from, to, width) in integers {
        let (signed, uns) = if eabi.starts_with('u') { (false, "uns") } else { (true, "") };
        routines.push(from_integer::<F>(
            &format!("__aeabi_{eabi}2{f} __float{from}{m}"),
            width,
            signed,
        ));
        routines.push(to_integer::<F>(
            &format!("__aeabi_{f}2{eabi}z __fix{uns}{m}{to}"),
            width,
            signed,
        ));
    }
    routines
}

/// `operation` gets the operands as exact integers, and gives the low and high half of a result.
fn integer(
    names: &str,
    width: u32,
    signed: bool,
    result_bits: u32,
    operation: fn(i128, i128) -> Option<[i128; 2]>,
) -> Routine {
    routine(names, [Value::Integer(width); 2], Answer::Bits(result_bits), move |[a, b]| {
        let [low, high] = operation(extend(a, width, signed), extend(b, width, signed))?;
        Some(low as u128 & ((1 << width) - 1) | (high as u128) << width)
    })
}

fn integer_routines() -> Vec<Routine> {
    let divide = |a: i128, b| Some([a.checked_div(b)?, a % b]);
    let remainder = |a: i128, b| Some([a.checked_rem(b)?, 0]);
    let compare = |a: i128, b: i128| Some([a.cmp(&b) as i128, 0]);
    let shift = |names, operation: fn(u64, u64) -> u64| {
        let reference = move |[x, n]: [u64; 2]| Some(operation(x, n).into());
        routine(names, [Value::Integer(64), Value::ShiftCount], Answer::Bits(64), reference)
    };
    vec![
        integer("__aeabi_idiv __divsi3", 32, true, 32, divide),
        integer("__aeabi_uidiv __udivsi3", 32, false, 32, divide),
        integer("__aeabi_idivmod", 32, true, 64, divide),
        integer("__aeabi_uidivmod", 32, false, 64, divide),
        integer("__divdi3", 64, true, 64, divide),
        integer("__udivdi3", 64, false, 64, divide),
        integer("__aeabi_ldivmod", 64, true, 128, divide),
        integer("__aeabi_uldivmod", 64, false, 128, divide),
        integer("__moddi3", 64, true, 64, remainder),
        integer("__umoddi3", 64, false, 64, remainder),
        integer("__aeabi_lmul __muldi3", 64, true, 64, |a, b| Some([a * b, 0])),
        integer("__aeabi_lcmp", 64, true, 32, compare),
        integer("__aeabi_ulcmp", 64, false, 32, compare),
        shift("__aeabi_llsl __ashldi3", |x, n| x << n),
        shift("__aeabi_llsr __lshrdi3", |x, n| x >> n),
        shift("__aeabi_lasr __ashrdi3", |x, n| (x as i64 >> n) as u64),
    ]
}

fn other_routines() -> Vec<Routine> {
    vec![
        conversion::<Half, Single>("__aeabi_h2f __gnu_h2f_ieee __minicc_from_f16_f32"),
        conversion::<BFloat, Single>("__extendbfsf2"),
        conversion::<Single, Double>("__aeabi_f2d __extendsfdf2"),
        conversion::<Double, Single>("__aeabi_d2f __truncdfsf2"),
        from_integer::<BFloat>("__floatdibf", 64, true),
        from_integer::<BFloat>("__floatundibf", 64, false),
        conversion::<Single, Half>("__minicc_to_f16_f32"),
        to_integer::<Single>("__minicc_to_i32_f32", 32, true),
        arithmetic("__minicc_hadd", |[a, b]: [Half; 2]| (a + b).value),
        arithmetic("__minicc_hsub", |[a, b]: [Half; 2]| (a - b).value),
        arithmetic("__minicc_hmul __minicc_mul_f16", |[a, b]: [Half; 2]| (a * b).value),
        arithmetic("__minicc_hdiv __minicc_div_f16", |[a, b]: [Half; 2]| (a / b).value),
        fma::<Half>("__minicc_fma_f16"),
        fma::<BFloat>("__minicc_fma_bf16"),
        arithmetic("__minicc_sqrt_f32", |[x]: [Single; 1]| {
            number(f32::from_bits(x.to_bits() as u32).sqrt().to_bits().into())
        }),
        arithmetic("__minicc_sqrt_f64", |[x]: [Double; 1]| {
            number(f64::from_bits(x.to_bits() as u64).sqrt().to_bits())
        }),
    ]
}

/// Every routine, in a few named families.
pub fn families() -> [(&'static str, Vec<Routine>); 4] {
    [
        ("float", format_routines::<Single>("f", "sf")),
        ("double", format_routines::<Double>("d", "df")),
        ("mixed", other_routines()),
        ("integer", integer_routines()),
    ]
}

/// The rounded product, from which tests make operands that cancel or divide almost exactly.
pub fn product(format: Format, a: u64, b: u64) -> u64 {
    fn of<F: Float>(a: u64, b: u64) -> u64 {
        (number::<F>(a) * number(b)).value.to_bits() as u64
    }
    match format {
        Format::HALF => of::<Half>(a, b),
        Format::BFLOAT => of::<BFloat>(a, b),
        Format::SINGLE => of::<Single>(a, b),
        _ => of::<Double>(a, b),
    }
}

/// The bits of `operation` on two halves, fast enough to try every pair. The host's double has so
/// many bits that rounding its result again does no harm. Every NaN becomes `0x7e00`.
pub fn half_arithmetic(operation: fn(f64, f64) -> f64) -> impl Fn(u16, u16) -> u16 {
    let widen = |bits: u64| {
        FloatConvert::<Double>::convert(number::<Half>(bits), &mut false).value.to_bits()
    };
    let values: Vec<_> = (0..1 << 16).map(|bits| f64::from_bits(widen(bits) as u64)).collect();
    move |a, b| {
        let result = operation(values[usize::from(a)], values[usize::from(b)]);
        if result.is_nan() {
            return 0x7e00;
        }
        let exponent = ((result.abs().to_bits() >> 52) as i64 - 1023).clamp(-14, 16);
        let last_places = result.abs() * f64::from_bits(((1023 + 10 - exponent) as u64) << 52);
        let magnitude = ((exponent + 14) << 10) as f64 + last_places.round_ties_even();
        u16::from(result.is_sign_negative()) << 15 | magnitude.min(f64::from(0x7c00)) as u16
    }
}
