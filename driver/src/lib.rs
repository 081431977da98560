//! An optimizing C compiler for FPU-less ARM and for GPUs.
