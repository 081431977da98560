//! The arithmetic instructions.
//!
//! The tables say what each one computes for one lane, as a Rust closure. The closure's parameter
//! and result types are also the instruction's operand list (see `formula`), so a new instruction
//! is one line. `scalar` and `vector` decode operands and modifiers, and apply the closure.

mod dpp;
mod float;
mod formula;
mod lane_move;
mod scalar;
mod scalar_table;
mod vector;
mod vector_decode;
mod vector_table;

pub use float::{Real, maximum, minimum};
pub use formula::Kind;
pub use lane_move::LaneMove;
pub use scalar::ScalarAlu;
pub use vector::{VectorAlu, Workspace};

use super::text::Operand;
use super::wave::{Noisy, Wave};

impl Operand {
    /// The value of a constant or of scalar registers.
    #[inline]
    pub fn scalar(self, wave: &Wave) -> Noisy<u64> {
        match self {
            Operand::Registers(span) => wave.scalar(span),
            Operand::Constant(bits) => Noisy::defined(bits),
        }
    }

    /// The same, for a value that reaches `what` and so must be defined.
    #[inline]
    pub fn defined(self, wave: &Wave, what: &str) -> Result<u64, String> {
        if let Operand::Registers(span) = self {
            wave.require_defined(span, 0, what)?;
        }
        Ok(self.scalar(wave).bits)
    }

    /// Its first register with noise, for vector registers in one of the `lanes`.
    #[inline]
    fn noisy_register(self, wave: &Wave, lanes: u64) -> Option<usize> {
        match self {
            Operand::Registers(span) => wave.noisy_register(span, lanes),
            Operand::Constant(_) => None,
        }
    }
}

/// The relations for which a comparison is true: one bit each for less, equal, greater, unordered.
fn relations(condition: &str) -> Option<u32> {
    let names = ["f", "lt", "eq", "le", "gt", "lg", "ge", "o"];
    let negations = ["tru", "nlt", "neq", "nle", "ngt", "nlg", "nge", "u"];
    let find = |names: [&str; 8], name| names.iter().position(|&n| n == name).map(|at| at as u32);
    match condition {
        "ne" => find(names, "lg"),
        "t" => Some(0b1111),
        _ => find(names, condition).or_else(|| Some(!find(negations, condition)? & 0b1111)),
    }
}

/// Written without branches, so that a loop over the lanes vectorizes.
#[inline(always)]
fn holds<T: PartialOrd>(relations: u32, a: T, b: T) -> bool {
    let (less, equal, greater) = (a < b, a == b, a > b);
    let wanted = |bit: u32| relations >> bit & 1 == 1;
    less & wanted(0)
        | equal & wanted(1)
        | greater & wanted(2)
        | !(less | equal | greater) & wanted(3)
}

/// `width` bits from bit `offset`, of a value that is first extended as its type says.
#[inline(always)]
fn bit_field(value: i128, offset: u32, width: u32, signed: bool) -> u64 {
    let unused = 128 - width.clamp(1, 64);
    let top = value >> offset << unused;
    match width {
        0 => 0,
        _ if signed => (top >> unused) as u64,
        _ => (top as u128 >> unused) as u64,
    }
}

/// A count of leading or trailing bits as the hardware gives it: all ones if it found no end.
#[inline(always)]
fn found(count: u32, width: u32) -> u32 {
    if count == width { u32::MAX } else { count }
}
