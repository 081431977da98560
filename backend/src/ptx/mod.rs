//! PTX, the virtual instruction set of NVIDIA's GPUs.
//!
//! It has as many registers as are wanted and each thread has its own control flow, so there is no
//! machine IR: the text is written straight from the legalized IR, and NVIDIA's assembler does the
//! rest. A register has the number of its value: `v12` becomes `%r12`.

mod calls;
mod context;
mod function;
mod memory;
mod module;
mod operations;
mod warps;

pub use module::write;

use crate::gpu::Abilities;
use crate::legalize::{Action, narrow_action};
use minicc_mid::ir::{Op, Type};

/// One of NVIDIA's architectures. Its PTX also runs on all later ones.
#[derive(Debug, PartialEq, Eq)]
pub struct Architecture {
    pub name: &'static str,
    /// The oldest version of PTX that has it, and all that is used here.
    version: &'static str,
}

/// The first is the default, and the oldest that has `min` of halves and conversion to bfloat.
pub static ARCHITECTURES: [Architecture; 7] = [
    Architecture { name: "sm_80", version: "7.8" },
    Architecture { name: "sm_86", version: "7.8" },
    Architecture { name: "sm_87", version: "7.8" },
    Architecture { name: "sm_89", version: "7.8" },
    Architecture { name: "sm_90", version: "7.8" },
    Architecture { name: "sm_100", version: "8.6" },
    Architecture { name: "sm_120", version: "8.7" },
];

pub const ABILITIES: Abilities = Abilities {
    unaligned_access: false,
    odd_accesses: false,
    packed_floats: false,
    global_arguments: false,
    bytes_in_flight: 64,
};

/// What to do with `op`, whose result has the type `ty` and first operand the type `from`.
pub fn action(op: Op, ty: Type, from: Type) -> Action {
    use {Op::*, Type::*};
    match (op, ty, from) {
        (FNeg | FAbs | FMulAdd | Fma, BF16, _) | (FCopySign, ..) | (FExt, F32, BF16) => {
            Action::Expand
        }
        (FTrunc, BF16, F32) => Action::Legal,
        (FTrunc, BF16, _) | (SIToFP | UIToFP, BF16, I64) => Action::Expand,
        (SIToFP | UIToFP, BF16, _) => Action::Promote(F64),
        (_, BF16, _) | (_, _, BF16) | (FSqrt, F16, _) if op.is_float() => Action::Promote(F32),
        _ if op.is_float() => Action::Legal,

        (Select, I1, _) | (BSwap | Ctz | Clz | Popcnt, I64, _) => Action::Expand,

        _ => narrow_action(op, from),
    }
}
