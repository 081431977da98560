//! The types that an argument's data can have.

use half::{bf16, f16};
use minicc_mid::fold;
use minicc_mid::ir::{Op, Type};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub ty: Type,
    /// Matters only for an integer.
    pub signed: bool,
}

const NAMES: [(&str, Type, bool); 12] = [
    ("i8", Type::I8, true),
    ("u8", Type::I8, false),
    ("i16", Type::I16, true),
    ("u16", Type::I16, false),
    ("i32", Type::I32, true),
    ("u32", Type::I32, false),
    ("i64", Type::I64, true),
    ("u64", Type::I64, false),
    ("f16", Type::F16, true),
    ("bf16", Type::BF16, true),
    ("f32", Type::F32, true),
    ("f64", Type::F64, true),
];

impl Element {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|(name, ..)| *name == text);
        found.map(|&(_, ty, signed)| Self { ty, signed }).ok_or_else(|| {
            format!("'{text}' is not one of the types {}", NAMES.map(|(name, ..)| name).join(" "))
        })
    }

    pub fn bytes(self) -> usize {
        self.ty.bytes() as usize
    }

    /// The bits of the element nearest to `value`; for an integer, toward zero.
    pub(super) fn round(self, value: f64) -> u64 {
        match self.ty {
            Type::F64 => value.to_bits(),
            Type::F32 => (value as f32).to_bits().into(),
            ty if ty.is_int() => value as i128 as u64 & ty.mask(),
            ty => fold::evaluate(Op::FTrunc, ty, Type::F64, &[value.to_bits()]).unwrap_or(0),
        }
    }

    pub(super) fn convert(self, value: i128) -> u64 {
        if self.ty.is_int() { value as u64 & self.ty.mask() } else { self.round(value as f64) }
    }

    pub(super) fn value(self, bits: u64) -> f64 {
        match self.ty {
            Type::F16 => f16::from_bits(bits as u16).into(),
            Type::BF16 => bf16::from_bits(bits as u16).into(),
            Type::F32 => f32::from_bits(bits as u32).into(),
            Type::F64 => f64::from_bits(bits),
            _ => self.integer(bits) as f64,
        }
    }

    pub(super) fn integer(self, bits: u64) -> i128 {
        if self.signed { self.ty.sign_extend(bits).into() } else { bits.into() }
    }

    pub(super) fn show(self, bits: u64) -> String {
        match self.ty {
            ty if ty.is_int() => self.integer(bits).to_string(),
            Type::F64 => format!("{:?}", self.value(bits)),
            _ => format!("{:?}", self.value(bits) as f32),
        }
    }

    /// NumPy has no bfloat, so its bits travel as integers.
    pub(super) fn numpy_type(self) -> String {
        let letter = match self.ty {
            Type::BF16 => 'u',
            ty if ty.is_float() => 'f',
            _ if self.signed => 'i',
            _ => 'u',
        };
        format!("{}{letter}{}", if self.bytes() == 1 { '|' } else { '<' }, self.bytes())
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let same =
            |&&(_, ty, signed): &&_| ty == self.ty && (signed == self.signed || self.ty.is_float());
        f.write_str(NAMES.iter().find(same).map_or("u8", |(name, ..)| name))
    }
}
