//! C's arithmetic types, and constants of them.

use crate::random::{Format, Rng, mask};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Integer { width: u32, signed: bool },
    Float(Format),
}

impl Scalar {
    pub const INT: Self = Self::Integer { width: 32, signed: true };
    pub const UNSIGNED: Self = Self::Integer { width: 32, signed: false };

    pub fn any(rng: &mut Rng) -> Self {
        if rng.one_in(2) { Self::any_integer(rng) } else { Self::any_float(rng) }
    }

    pub fn any_integer(rng: &mut Rng) -> Self {
        Self::Integer { width: rng.pick(&[8, 16, 32, 32, 32, 64, 64]), signed: rng.one_in(2) }
    }

    pub fn any_float(rng: &mut Rng) -> Self {
        Self::Float(rng.pick(&[
            Format::HALF,
            Format::HALF,
            Format::BFLOAT,
            Format::SINGLE,
            Format::SINGLE,
            Format::DOUBLE,
        ]))
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } | Self::Float(Format { width, .. }) => width,
        }
    }

    /// A constant expression of this type. It is never a NaN.
    pub fn constant(self, rng: &mut Rng) -> String {
        match self {
            Self::Integer { .. } if rng.one_in(3) => format!("({self}){}", rng.between(-3..=17)),
            Self::Integer { width, .. } => format!("({self}){:#x}ull", rng.awkward_integer(width)),
            Self::Float(_) if rng.one_in(3) => {
                format!(
                    "({self}){}",
                    rng.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "-4.0", "3.0", "0.1"])
                )
            }
            Self::Float(format) => {
                format!("({self}){}", float_literal(format, rng.awkward_float(format)))
            }
        }
    }
}

/// As a double, which holds every value of every format. A NaN becomes an infinity.
fn float_literal(format: Format, bits: u64) -> String {
    let sign = if bits & format.sign() == 0 { "" } else { "-" };
    if bits & format.infinity() == format.infinity() {
        return format!("{sign}__builtin_inf()");
    }
    let field = ((bits & !format.sign()) >> format.fraction_bits) as i32;
    let significand =
        bits & mask(format.fraction_bits) | u64::from(field != 0) << format.fraction_bits;
    format!("{sign}{significand:#x}p{}", field.max(1) - format.bias() - format.fraction_bits as i32)
}

/// The names that `prelude.h` gives the types.
impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Integer { width, signed } => {
                write!(out, "{}{width}", if signed { 'i' } else { 'u' })
            }
            Self::Float(Format::BFLOAT) => write!(out, "bf16"),
            Self::Float(format) => write!(out, "f{}", format.width),
        }
    }
}
