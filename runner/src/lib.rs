//! Runs the GPU kernels that minicc compiles.
