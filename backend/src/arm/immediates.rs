//! The constants that fit inside a Thumb-2 instruction.

use super::opcodes::*;
use crate::machine::{Opcode, Operand};

/// The offsets that a load or store can add to a register.
pub const OFFSETS: std::ops::RangeInclusive<i64> = -255..=4095;

pub fn immediate(bits: u32) -> Operand {
    Operand::Imm((bits as i32).into())
}

/// Whether Thumb-2 can encode `bits` in a data-processing instruction: as a byte at any position,
/// or as a byte repeated in every other or every byte.
pub fn is_modified_immediate(bits: u32) -> bool {
    let [low, second, ..] = bits.to_le_bytes().map(u32::from);
    bits.leading_zeros() + bits.trailing_zeros() >= 24
        || [low * 0x0001_0001, second * 0x0100_0100, low * 0x0101_0101].contains(&bits)
}

/// The one instruction that adds `bits`, if there is one.
pub fn add_immediate(bits: u32) -> Option<(&'static Opcode, Operand)> {
    let negated = bits.wrapping_neg();
    let choices = [
        (&SUB, negated, negated < 256),
        (&ADD, bits, is_modified_immediate(bits)),
        (&SUB, negated, is_modified_immediate(negated)),
        (&ADDW, bits, bits < 4096),
        (&SUBW, negated, negated < 4096),
    ];
    choices
        .into_iter()
        .find(|choice| choice.2)
        .map(|(opcode, amount, _)| (opcode, immediate(amount)))
}
