//! The rules of timing that hardware leaves to the compiler.

pub mod hazards;
pub mod waits;
