//! Debug information, as assembly.
//!
//! Only the assembler knows addresses, so it makes the line table, from the `.file` and `.loc`
//! directives of `lines`. `unit` writes the DWARF entries that describe functions, variables and
//! `types`, and `dwarf` knows their encoding. How to unwind a frame is up to each target.

mod dwarf;
mod frames;
pub mod lines;
pub mod scopes;
mod types;
pub mod unit;

use minicc_mid::ir::Symbol;
use std::fmt::{Display, from_fn};

/// A function's own symbol will not do as its address: on ARM it has the Thumb bit, and a weak one
/// may stand for another file's code.
pub fn function_start(function: Symbol) -> impl Display {
    from_fn(move |f| write!(f, ".Lfunc_begin{}", function.as_u32()))
}

pub fn function_end(function: Symbol) -> impl Display {
    from_fn(move |f| write!(f, ".Lfunc_end{}", function.as_u32()))
}
