//! Machine IR as text, out and in. `docs/machine-ir.md` describes the format.
//!
//! It looks the same for every target, which supplies only a [`Dialect`]. The printer and the parser
//! share the tables below, so a new property is one more row, and a new opcode needs nothing.

mod parse;
mod print;

pub use parse::parse;
pub use print::list;

use super::{Area, Bank, MBlock, MFunction, Opcode};

pub struct Dialect {
    /// Besides those that all targets have.
    pub opcodes: &'static [&'static Opcode],
    /// The letter that starts the names of each bank's registers.
    pub banks: &'static [(Bank, char)],
}

impl Dialect {
    pub fn letter(&self, bank: Bank) -> char {
        self.banks.iter().find(|row| row.0 == bank).expect("the target has this bank").1
    }
}

/// A field that is written as `NAME=NUMBER`, unless it is zero.
struct Property<Of> {
    name: &'static str,
    get: fn(&Of) -> u64,
    /// None if the number is too large for the field.
    set: fn(&mut Of, u64) -> Option<()>,
}

macro_rules! properties {
    ($($name:literal $field:ident $([$index:expr])?,)*) => {&[$(Property {
        name: $name,
        get: |of| of.$field $([$index])? .into(),
        set: |of, number| number.try_into().ok().map(|it| of.$field $([$index])? = it),
    }),*]};
}

/// The other fields follow from the function in the IR.
const FUNCTION_PROPERTIES: &[Property<MFunction>] = properties! {
    "spill_words" spill_words[Bank::Scalar as usize],
    "vector_spill_words" spill_words[Bank::Vector as usize],
    "incoming_bytes" incoming_bytes,
    "outgoing_bytes" outgoing_bytes,
    "frame_bytes" frame_bytes,
};

const BLOCK_PROPERTIES: &[Property<MBlock>] = properties! {
    "rare" is_rare,
    "rolled" stays_rolled,
    "lanes_wait" lanes_wait,
    "lanes_leave_loop" lanes_leave_loop,
    "runs_in_loop" runs_in_loop,
};

const AREAS: [(Area, &str); 3] =
    [(Area::Spills, "spills"), (Area::Incoming, "incoming"), (Area::Outgoing, "outgoing")];
