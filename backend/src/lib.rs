//! The back end: from SSA to ARM and AMDGCN assembly.
//!
//! It never sees a syntax tree.

mod target;

pub use target::Target;
