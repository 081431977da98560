//! The memory instructions, and the three memories that they reach.

mod access;
mod atomic;
mod decode;
mod permute;
mod scalar_load;
mod spaces;

pub use access::{Access, Memories, Space};
pub use permute::Permute;
pub use scalar_load::ScalarLoad;
pub use spaces::{Global, Lds, Scratch};

/// A flat address whose high word is that of one of these means LDS or scratch.
pub const LDS_APERTURE: u64 = 0x0100_0000 << 32;
pub const SCRATCH_APERTURE: u64 = 0x0200_0000 << 32;
