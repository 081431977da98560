//! Runs what minicc compiles, even on a machine that has neither an ARM core nor a GPU.
//!
//! [`program`] interprets a whole C program. [`launch`] says how to run a kernel, which the IR
//! interpreter or the [`amdgcn`] simulator then does; or, through [`cuda`], an NVIDIA GPU.

pub mod amdgcn;
pub mod cuda;
mod format;
pub mod launch;
pub mod program;
