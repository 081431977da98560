//! The intermediate representation, with its analyses and passes.
//!
//! This crate knows no C and no target.

pub mod analysis;
pub mod appender;
pub mod debug;
pub mod duplicate;
pub mod fold;
pub mod groups;
pub mod induction;
pub mod interpret;
pub mod ir;
pub mod meter;
pub mod nest;
pub mod parallel;
pub mod passes;
pub mod rewrite;
pub mod rules;
pub mod samples;
pub mod ssa;
mod table;
pub mod text;
pub mod verify;

pub use table::table;
