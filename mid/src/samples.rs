//! Seeded values for checking arithmetic, most of them awkward: near a power of two, with long runs
//! of equal bits, at the ends of a float's range, or close to one another.

use crate::fold::{evaluate, infinity};
use crate::ir::{Op, Type};

pub struct Samples(u64);

impl Samples {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// SplitMix64.
    pub fn random(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.random() % limit
    }

    /// One value of each type. Some nearly equal the one before, so that sums cancel.
    pub fn fill(&mut self, types: &[Type], values: &mut [u64]) {
        for (index, &ty) in types.iter().enumerate() {
            values[index] = match index.checked_sub(1).filter(|&last| types[last] == ty) {
                Some(last) if self.below(6) == 0 => {
                    self.nudged(values[last]) & ty.mask() ^ (self.below(2) * ty.sign_bit())
                }
                _ => self.value(ty),
            };
        }
    }

    pub fn value(&mut self, ty: Type) -> u64 {
        (if ty.is_float() { self.float(ty) } else { self.integer(ty.bits()) }) & ty.mask()
    }

    fn nudged(&mut self, bits: u64) -> u64 {
        bits.wrapping_add([0, 0, 1, u64::MAX][self.below(4) as usize])
    }

    /// Only the low `width` bits count.
    pub fn integer(&mut self, width: u32) -> u64 {
        let [high, low] = [(); 2].map(|()| 1u64 << self.below(width.into()));
        let bits = match self.below(7) {
            0 => self.below(3),
            1 => self.below(65),
            2 => high,
            3 => high | low,
            4 => self.random() & low.wrapping_neg(),
            5 => self.random() & (high - 1),
            _ => self.random(),
        };
        self.nudged(bits).wrapping_mul(if self.below(4) == 0 { u64::MAX } else { 1 })
    }

    fn float(&mut self, ty: Type) -> u64 {
        let fraction_bits = infinity(ty).trailing_zeros();
        let top = infinity(ty) >> fraction_bits;
        let exponent = match self.below(10) {
            0 => return self.below(2) * infinity(ty) + self.below(2) * ty.sign_bit(),
            1 => return evaluate(Op::SIToFP, ty, Type::I64, &[self.integer(64)]).unwrap_or(0),
            2 => self.below(2),
            3 => top - self.below(2),
            4 => self.below(top),
            5 => (top / 2 + self.below(60)).saturating_sub(30).min(top),
            // Where a product leaves the range, and where a conversion leaves float's.
            6 => (top / 4 + self.below(2) * (top / 2) + self.below(24)).saturating_sub(12).min(top),
            7 => {
                let edge = [-149, -133, -126, 127][self.below(4) as usize];
                (top / 2 + self.below(5)).saturating_add_signed(edge - 2).min(top)
            }
            _ => top / 2 - 2 + self.below(5),
        };
        let fraction = self.integer(fraction_bits) & ((1 << fraction_bits) - 1);
        (self.below(2) * ty.sign_bit()) | exponent << fraction_bits | fraction
    }
}
