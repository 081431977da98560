//! The IR as text, out and in. `docs/ir.md` describes the format.

pub mod lexer;
mod listing;
mod parse_function;
mod parse_module;
mod print;

pub use listing::{Line, ListedBlock, Listing};
pub use parse_module::parse;
pub use print::{list, print, quoted, symbol_name};

/// The first line of a file names the version of the format that it is written in.
const VERSION: u64 = 1;
