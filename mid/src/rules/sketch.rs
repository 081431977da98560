//! The first test of a rule: one comparison that rejects most patterns before any is walked.
//!
//! A sketch says a little about each operand of an operation: which operation makes it, or that it
//! is a constant, and whether that is 0, 1 or all ones. A pattern asks for some of those bits.

use super::{Literal, Shape, Term};
use crate::ir::{Function, Inst, Pure, Value};

/// The bits below these hold the operation.
const OPERATION: u64 = 1 << 8;
const CONSTANT: u64 = 1 << 9;
const ZERO: u64 = 1 << 10;
const ONE: u64 = 1 << 11;
const ALL_ONES: u64 = 1 << 12;
const BITS_PER_OPERAND: usize = 16;

#[derive(Clone, Copy)]
pub struct Sketch(u64);

impl Sketch {
    pub fn of(func: &Function, pure: Pure) -> Self {
        Self(join(pure.operands().iter().map(|&operand| sketch_operand(func, operand))))
    }
}

fn sketch_operand(func: &Function, operand: Value) -> u64 {
    match func[operand] {
        Inst::Pure { op, .. } => OPERATION | op as u64,
        Inst::Bits(bits) => {
            let when = |value: u64, flag: u64| if bits == value { flag } else { 0 };
            CONSTANT | when(0, ZERO) | when(1, ONE) | when(func.ty(operand).mask(), ALL_ONES)
        }
        _ => 0,
    }
}

/// The sketches that a pattern might match.
#[derive(Clone, Copy)]
pub struct Filter {
    mask: u64,
    wanted: u64,
}

impl Filter {
    pub fn for_pattern(pattern: &Term) -> Self {
        let operands =
            if let Shape::Op { operands, .. } = &pattern.shape { &operands[..] } else { &[] };
        let wanted = || operands.iter().map(wanted_bits);
        let mask =
            wanted().map(|bits| if bits & OPERATION != 0 { 2 * OPERATION - 1 } else { bits });
        Self { mask: join(mask), wanted: join(wanted()) }
    }

    pub fn passes(self, sketch: Sketch) -> bool {
        sketch.0 & self.mask == self.wanted
    }
}

fn wanted_bits(operand: &Term) -> u64 {
    match operand.shape {
        Shape::Value(_) => 0,
        Shape::Op { op, .. } => OPERATION | op as u64,
        Shape::Literal(Literal::Int(0)) => CONSTANT | ZERO,
        Shape::Literal(Literal::Int(1)) => CONSTANT | ONE,
        Shape::Literal(Literal::Int(-1)) => CONSTANT | ALL_ONES,
        Shape::Literal(_) | Shape::Constant(_) => CONSTANT,
    }
}

fn join(operands: impl Iterator<Item = u64>) -> u64 {
    operands.fold(0, |joined, operand| joined << BITS_PER_OPERAND | operand)
}
