//! Seeded random choices, and the awkward numbers that find faults.

use minicc_mid::ir::Type;
use minicc_mid::samples::Samples;
use std::ops::RangeInclusive;

/// A seed gives the same test on every machine.
pub struct Rng(Samples);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(Samples::new(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.below(bound.into()) as u32
    }

    pub fn between(&mut self, range: RangeInclusive<i32>) -> i32 {
        range.start() + self.below((range.end() - range.start() + 1) as u32) as i32
    }

    pub fn one_in(&mut self, n: u32) -> bool {
        self.below(n) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// An integer of `width` bits that is likely to have long runs, and so to carry, tie or cancel.
    pub fn awkward_integer(&mut self, width: u32) -> u64 {
        self.0.integer(width) & mask(width)
    }

    /// The bits of a number that is likely to be near a limit of this format or of another type.
    pub fn awkward_float(&mut self, format: Format) -> u64 {
        self.0.value(match format {
            Format::HALF => Type::F16,
            Format::BFLOAT => Type::BF16,
            Format::SINGLE => Type::F32,
            _ => Type::F64,
        })
    }
}

/// The low `width` bits.
pub fn mask(width: u32) -> u64 {
    ((1u128 << width) - 1) as u64
}

/// The layout of a binary floating-point number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub width: u32,
    pub fraction_bits: u32,
}

impl Format {
    pub const HALF: Self = Self { width: 16, fraction_bits: 10 };
    pub const BFLOAT: Self = Self { width: 16, fraction_bits: 7 };
    pub const SINGLE: Self = Self { width: 32, fraction_bits: 23 };
    pub const DOUBLE: Self = Self { width: 64, fraction_bits: 52 };

    pub fn bias(self) -> i32 {
        (1 << (self.width - self.fraction_bits - 2)) - 1
    }

    pub fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    pub fn infinity(self) -> u64 {
        mask(self.width - 1) & !mask(self.fraction_bits)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & mask(self.width - 1) > self.infinity()
    }
}
