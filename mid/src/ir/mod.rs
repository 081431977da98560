//! Typed SSA with block parameters.
//!
//! Every instruction has at most one result, so an instruction and its result share one name: a
//! [`Value`]. Pointers are integers of the module's pointer width.
//!
//! There is no "undefined" value that spreads through the program. Where an operation is said to
//! give an *unspecified* result it gives one ordinary value, which all its users agree on, and it
//! does not trap. A variable that is read before it is written gives zero.

mod function;
mod inst;
mod journal;
mod keyword;
mod module;
mod op;
mod routine;
mod signature;
mod types;

pub use function::*;
pub use inst::*;
pub use journal::*;
pub use keyword::*;
pub use module::*;
pub use op::*;
pub use routine::*;
pub use signature::*;
pub use types::*;

use cranelift_entity::entity_impl;

/// An instruction and its result, a block parameter, or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// Memory in a function's stack frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// The name of a function or variable, defined in this module or elsewhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// A place in the source. Only whoever read the source can turn it into a line and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loc(pub u32);

/// Why a stage after the front end refuses a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub loc: Loc,
    pub message: String,
}

impl Error {
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        Self { loc, message: message.into() }
    }
}
