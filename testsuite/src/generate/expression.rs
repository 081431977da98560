//! Random C expressions that have no side effects and exactly one right value.
//!
//! They rely on the types and macros of [`PRELUDE`].

use super::scalar::Scalar;
use crate::random::{Format, Rng};

pub const PRELUDE: &str = include_str!("prelude.h");

/// Something that an expression may read: a variable, an element or a member.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Scalar,
}

pub struct Expressions<'a> {
    pub rng: &'a mut Rng,
    pub variables: &'a [Variable],
}

impl Expressions<'_> {
    /// An expression of type `ty`, at most `depth` operations deep. It binds as tightly as a cast.
    pub fn value(&mut self, ty: Scalar, depth: u32) -> String {
        if depth == 0 || self.rng.one_in(8) {
            return self.leaf(ty);
        }
        let depth = depth - 1;
        let operation = match (self.rng.below(10), ty) {
            (0, _) => format!(
                "{} ? {} : {}",
                self.condition(depth),
                self.value(ty, depth),
                self.value(ty, depth)
            ),
            (1 | 2, _) => {
                let from = Scalar::any(self.rng);
                convert(&self.value(from, depth), from, ty)
            }
            (_, Scalar::Integer { width, .. }) => self.integer_operation(ty, width, depth),
            (_, Scalar::Float(format)) => self.float_operation(format, depth),
        };
        format!("({ty})({operation})")
    }

    /// An `int` that is 0 or 1, in parentheses.
    pub fn condition(&mut self, depth: u32) -> String {
        let ty = Scalar::any(self.rng);
        match self.rng.below(10) {
            0 | 1 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.condition(depth - 1),
                    self.rng.pick(&["&&", "||", "&", "|", "^"]),
                    self.condition(depth - 1)
                )
            }
            2 => format!("(!{})", self.condition(depth.saturating_sub(1))),
            3 => format!("(!{})", self.value(ty, depth)),
            4 => {
                let ty = Scalar::any_float(self.rng);
                format!(
                    "(!!__builtin_{}({}))",
                    self.rng.pick(&["isnan", "isinf", "isfinite"]),
                    self.value(ty, depth)
                )
            }
            _ => format!(
                "({} {} {})",
                self.value(ty, depth),
                self.rng.pick(&["<", "<=", ">", ">=", "==", "!="]),
                self.value(ty, depth)
            ),
        }
    }

    fn leaf(&mut self, ty: Scalar) -> String {
        if self.variables.is_empty() || self.rng.one_in(4) {
            return ty.constant(self.rng);
        }
        let alike: Vec<_> =
            self.variables.iter().filter(|variable| variable.ty == ty).cloned().collect();
        let variable = self.rng.pick(if alike.is_empty() { self.variables } else { &alike });
        convert(&variable.name, variable.ty, ty)
    }

    fn integer_operation(&mut self, ty: Scalar, width: u32, depth: u32) -> String {
        // Whatever could overflow is done without a sign.
        let wide = width.max(32);
        let ll = if wide == 64 { "ll" } else { "" };
        let a = self.value(ty, depth);
        match self.rng.below(14) {
            0..4 => format!(
                "(u{wide}){a} {} (u{wide}){}",
                self.rng.pick(&["+", "-", "*"]),
                self.value(ty, depth)
            ),
            4 | 5 => format!("{a} {} {}", self.rng.pick(&["&", "|", "^"]), self.value(ty, depth)),
            6 => format!(
                "{a} {} DIVISOR({ty}, {})",
                self.rng.pick(&["/", "%"]),
                self.value(ty, depth)
            ),
            7 => format!("(u{wide}){a} << {}", self.shift_count(wide, depth)),
            8 => format!("{a} >> {}", self.shift_count(wide, depth)),
            9 => format!("{}(u{wide}){a}", self.rng.pick(&["-", "~"])),
            10 => format!(
                "(u{wide}){a} {} {}",
                self.rng.pick(&["+", "-", "+ -"]),
                self.condition(depth)
            ),
            11 => match self.rng.pick(&["clz", "ctz", "popcount", "bswap"]) {
                "bswap" => format!("__builtin_bswap{wide}({a})"),
                count => format!("__builtin_{count}{ll}({a} | 1 << {})", self.rng.below(31)),
            },
            12 => {
                let factor = Scalar::Integer { width: 32, signed: self.rng.one_in(2) };
                format!(
                    "(u64)({factor}){a} * (u64){} >> {}",
                    self.value(factor, depth),
                    self.rng.pick(&[0, 15, 32, 35])
                )
            }
            _ => {
                let float = Scalar::any_float(self.rng);
                format!("{a} ^ {}", bits(&self.value(float, depth), float))
            }
        }
    }

    fn shift_count(&mut self, width: u32, depth: u32) -> String {
        if self.rng.one_in(2) {
            return self.rng.below(width).to_string();
        }
        format!("({} & {})", self.value(Scalar::INT, depth), width - 1)
    }

    fn float_operation(&mut self, format: Format, depth: u32) -> String {
        let ty = Scalar::Float(format);
        let a = self.value(ty, depth);
        let operator = self.rng.pick(&["+", "-", "*", "/"]);
        // bfloat has no builtins of its own, and float's are exact for it, or round twice everywhere.
        let suffix = match format {
            Format::HALF => "f16",
            Format::DOUBLE => "",
            _ => "f",
        };
        match self.rng.below(16) {
            0 => format!("- {a}"),
            1 => format!("__builtin_fabs{suffix}({a})"),
            2 => format!("__builtin_sqrt{suffix}({a})"),
            3 => format!(
                "__builtin_{}{suffix}({a}, {})",
                self.rng.pick(&["fmin", "fmax"]),
                self.value(ty, depth)
            ),
            4 => {
                format!("__builtin_copysign{suffix}({a}, NUMBER({ty}, {}))", self.value(ty, depth))
            }
            5 => format!(
                "__builtin_fma{suffix}({a}, {}, {})",
                self.value(ty, depth),
                self.value(ty, depth)
            ),
            6 => {
                let integer = Scalar::any_integer(self.rng);
                format!("{a} {operator} {}", self.value(integer, depth))
            }
            7 => {
                let integer = Scalar::Integer { width: format.width, signed: false };
                format!("{a} {operator} FROM_BITS({ty}, {integer}, {})", self.value(integer, depth))
            }
            _ => format!("{a} {operator} {}", self.value(ty, depth)),
        }
    }
}

/// A conversion that is defined for every value.
pub fn convert(value: &str, from: Scalar, to: Scalar) -> String {
    match (from, to) {
        _ if from == to => value.into(),
        (Scalar::Float(_), Scalar::Integer { width, signed }) => {
            let high = format!("0x1p{}f", width - u32::from(signed));
            let low = if signed { format!("-{high}") } else { "-1.0f".into() };
            format!("TRUNCATE({to}, {from}, {value}, {low}, {high})")
        }
        _ => format!("({to}){value}"),
    }
}

/// An integer that tells every two values apart, except NaNs.
pub fn bits(value: &str, ty: Scalar) -> String {
    match ty {
        Scalar::Float(format) => format!("BITS(u{}, {ty}, {value})", format.width),
        Scalar::Integer { .. } => value.into(),
    }
}
