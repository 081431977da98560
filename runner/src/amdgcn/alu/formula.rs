//! Reading an instruction's operand list off the type of the closure that computes it.
//!
//! A `bool` is a lane's bit of a mask for a vector instruction, and SCC for a scalar one. A result
//! `(u32, bool)` is a value with a carry.

use super::Real;
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Integer16,
    Integer32,
    Unsigned64,
    Signed64,
    Float16,
    Float32,
    Float64,
    /// Not written in the assembly: the number of the lane itself.
    LaneNumber,
}

/// The 64-bit 1/(2π), the one inline constant whose low word is not zero.
const INVERSE_TAU: u64 = 0x3fc4_5f30_6dc9_c882;

impl Kind {
    pub const fn bits(self) -> u32 {
        match self {
            Kind::Flag => 1,
            Kind::Integer16 | Kind::Float16 => 16,
            Kind::Integer32 | Kind::Float32 | Kind::LaneNumber => 32,
            Kind::Unsigned64 | Kind::Signed64 | Kind::Float64 => 64,
        }
    }

    pub const fn words(self) -> usize {
        self.bits().div_ceil(32) as usize
    }

    pub fn is_float(self) -> bool {
        matches!(self, Kind::Float16 | Kind::Float32 | Kind::Float64)
    }

    /// What an operand of this kind reads when it is written as an integer. Only an inline constant
    /// is sign-extended: any other is a literal of 32 bits.
    pub fn integer_constant(self, value: i64) -> u64 {
        let is_word = i32::try_from(value).is_ok() || u32::try_from(value).is_ok();
        match self {
            _ if (-16..=64).contains(&value) || !is_word => value as u64,
            Kind::Float64 => (value as u64) << 32,
            Kind::Signed64 => value as i32 as u64,
            _ => (value as u32).into(),
        }
    }

    /// The same when it is written with a decimal point.
    pub fn float_constant(self, value: f64) -> u64 {
        match self.bits() {
            16 => f16::round(value).to_bits().into(),
            64 if value.to_bits() == INVERSE_TAU => INVERSE_TAU,
            64 => value.to_bits() >> 32 << 32,
            _ => (value as f32).to_bits().into(),
        }
    }
}

/// What one lane holds of an operand.
pub trait Lane: Copy + 'static {
    const KIND: Kind;
    fn from_raw(bits: u64) -> Self;
    /// With zeros above its width.
    fn raw(self) -> u64;
}

#[derive(Clone, Copy)]
pub struct LaneNumber(pub u32);

macro_rules! lanes {
    ($($ty:ty: $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl Lane for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                const FROM: fn(u64) -> $ty = $from;
                FROM(bits)
            }

            #[inline(always)]
            fn raw(self) -> u64 {
                const TO: fn($ty) -> u64 = $to;
                TO(self)
            }
        }
    )*};
}

lanes! {
    bool: Flag, |bits| bits & 1 == 1, u64::from;
    u16: Integer16, |bits| bits as u16, u64::from;
    i16: Integer16, |bits| bits as i16, |x| (x as u16).into();
    u32: Integer32, |bits| bits as u32, u64::from;
    i32: Integer32, |bits| bits as i32, |x| (x as u32).into();
    u64: Unsigned64, |bits| bits, |x| x;
    i64: Signed64, |bits| bits as i64, |x| x as u64;
    f16: Float16, |bits| f16::from_bits(bits as u16), |x| x.to_bits().into();
    f32: Float32, |bits| f32::from_bits(bits as u32), |x| x.to_bits().into();
    f64: Float64, f64::from_bits, f64::to_bits;
    LaneNumber: LaneNumber, |bits| LaneNumber(bits as u32), |x| x.0.into();
}

/// What an instruction gives: a value, a flag, or both.
pub trait Results {
    const VALUE: Option<Kind>;
    const FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Lane> Results for T {
    const VALUE: Option<Kind> = if Self::FLAG { None } else { Some(T::KIND) };
    const FLAG: bool = matches!(T::KIND, Kind::Flag);

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.raw(), self.raw() != 0)
    }
}

impl<T: Lane> Results for (T, bool) {
    const VALUE: Option<Kind> = Some(T::KIND);
    const FLAG: bool = true;

    #[inline(always)]
    fn split(self) -> (u64, bool) {
        (self.0.raw(), self.1)
    }
}

pub const MAX_SOURCES: usize = 4;

#[derive(Clone, Copy)]
pub struct Shape {
    pub sources: &'static [Kind],
    pub value: Option<Kind>,
    pub flag: bool,
}

/// A closure of up to four lanes' worth of operands. `Sources` is the tuple of their types.
pub trait Formula<Sources>: 'static {
    const SHAPE: Shape;
    fn apply(&self, source: impl Fn(usize) -> u64) -> (u64, bool);
}

macro_rules! formula {
    ($($source:ident $index:literal),*) => {
        impl<F, R: Results, $($source: Lane),*> Formula<($($source,)*)> for F
        where
            F: Fn($($source),*) -> R + 'static,
        {
            const SHAPE: Shape =
                Shape { sources: &[$($source::KIND),*], value: R::VALUE, flag: R::FLAG };

            #[inline(always)]
            fn apply(&self, source: impl Fn(usize) -> u64) -> (u64, bool) {
                self($($source::from_raw(source($index))),*).split()
            }
        }
    };
}

formula!(A 0);
formula!(A 0, B 1);
formula!(A 0, B 1, C 2);
formula!(A 0, B 1, C 2, D 3);
