//! Runs what minicc compiles, on a machine that has neither an ARM core nor a GPU.

pub mod program;
