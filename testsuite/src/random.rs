//! Seeded random choices, and the awkward numbers that find faults.

use std::ops::RangeInclusive;

/// SplitMix64. A seed gives the same test on every machine and in every version.
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        (((self.bits() >> 32) * u64::from(bound)) >> 32) as u32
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
        let mut ones = || mask(self.below(width + 1));
        let (run, other_run) = (ones(), ones());
        let bits = match self.below(8) {
            0 => self.below(4).into(),
            1 => run,
            2 => run ^ other_run,
            3 => (run ^ other_run).wrapping_add(self.between(-2..=2) as u64),
            4 => self.bits() & run,
            5 => self.bits() & !run | u64::from(self.one_in(4)),
            _ => self.bits(),
        };
        (if self.one_in(3) { !bits } else { bits }) & mask(width)
    }

    /// The bits of a number that is likely to be near a limit of this format or of another type.
    pub fn awkward_float(&mut self, format: Format) -> u64 {
        let (bias, top) = (format.bias(), 2 * format.bias() + 1);
        let exponent = match self.below(8) {
            0 => self.pick(&[0, 0, 1, top - 1, top]),
            1 => self.between(0..=top),
            2 => {
                bias + self.pick(&[-149, -133, -126, -24, -14, 15, 31, 63, 127])
                    + self.between(-2..=2)
            }
            3 => self.pick(&[0, bias / 2, bias + bias / 2, top]) + self.between(-12..=12),
            4 => bias + self.between(-1..=1) * self.between(0..=format.fraction_bits as i32 + 4),
            _ => bias + self.between(-5..=5),
        };
        let fraction = if self.one_in(10) { 0 } else { self.awkward_integer(format.fraction_bits) };
        self.bits() & format.sign()
            | (exponent.clamp(0, top) as u64) << format.fraction_bits
            | fraction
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
