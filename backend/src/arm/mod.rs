//! ARM: the Thumb-2 instructions of ARMv7-M, with the soft-float EABI.

pub mod addresses;
mod arithmetic;
mod atomics;
mod bitwise;
mod calls;
mod conditions;
pub mod emit;
pub mod expand;
pub mod flags;
mod frame;
pub mod gather_loads;
mod immediates;
mod inline_asm;
pub mod inline_float;
pub mod it_blocks;
pub mod layout;
mod memory;
pub mod narrow;
mod opcodes;
pub mod peephole;
pub mod predicate;
pub mod prepare;
mod register_names;
pub mod repeat;
mod saturation;
pub mod select;
pub mod soft_float;
mod unwind;
pub mod widen;

use crate::legalize::Action;
use crate::machine::text::Dialect;
use crate::machine::{Bank, Class, MFunction, MInst, Operand, RegSet};
use crate::regalloc::RegisterFile;
use minicc_mid::ir::{Op, Type};

pub static DIALECT: Dialect = Dialect { opcodes: opcodes::OPCODES, banks: &[(Bank::Scalar, 'r')] };

const WORD: Class = Class::word(Bank::Scalar);

/// The frame pointer, in a function whose stack pointer moves.
const FP: u8 = 11;
/// The first choice for parallel copies and far offsets. Some functions keep it free.
const IP: u8 = 12;
const SP: u8 = 13;
const LR: u8 = 14;
const PC: u8 = 15;
const ARGUMENT_REGISTERS: u8 = 4;
/// With more than this in its frame, a function is likely to have offsets that need a register.
const NEAR_SLOT_BYTES: u64 = 3500;

const fn register(index: u8) -> Operand {
    Operand::real(WORD, index)
}

/// What to do with `op`, whose result has the type `ty` and first operand the type `from`.
pub fn action(op: Op, ty: Type, from: Type) -> Action {
    use {Op::*, Type::*};
    match (op, ty, from) {
        // A trip through f32 would quiet a signalling NaN.
        (FNeg | FAbs | FCopySign, ..) | (FNe | FMulAdd, ..) | (FExt, F32, BF16) => Action::Expand,
        // In f32 these would round twice.
        (Fma | FTrunc, ..) | (FExt, F32, F16) | (SIToFP | UIToFP, BF16, I64) => Action::Libcall,
        (SIToFP | UIToFP, BF16, _) => Action::Promote(F64),
        (FMin | FMax, ..) => Action::Expand,
        (_, F16 | BF16, _) | (_, _, F16 | BF16) if op.is_float() => Action::Promote(F32),
        _ if op.is_float() => Action::Libcall,

        (SDiv | UDiv | SRem | URem, I64, _) => Action::Libcall,
        // Subtracting the two halves in turn sets the flags for any ordered comparison.
        (Pair | High | Trunc | Bitcast | SLt | SLe | ULt | ULe, _, I64 | F64)
        | (Pair | AddC | SubB, I64, _) => Action::Legal,
        (_, I64, _) | (_, _, I64) => Action::Expand,
        (SRem | URem | Popcnt, I32, _) => Action::Expand,
        (ShlByte | LShrByte | AShrByte | ClampByte, ..) => Action::Legal,
        _ => crate::legalize::narrow_action(op, from),
    }
}

pub fn register_file(func: &MFunction) -> RegisterFile {
    let mut allocatable: RegSet = (0..=IP).chain([LR]).collect();
    let slot_bytes: u64 = func.slots.values().map(|slot| u64::from(slot.size)).sum();
    let needs_scratch = |inst: &MInst| inst.is(&opcodes::ALLOCA) || inst.is(&opcodes::TEXT);
    if slot_bytes > NEAR_SLOT_BYTES || func.instructions().any(needs_scratch) {
        allocatable.remove(IP);
    }
    if frame::needs_frame_pointer(func) {
        allocatable.remove(FP);
    }
    let call_clobbers = (0..ARGUMENT_REGISTERS).chain([IP, LR]).collect();
    RegisterFile {
        bank: Bank::Scalar,
        allocatable,
        call_clobbers,
        scratch: IP,
        short: (0..8).collect(),
        kept_operand: conditions::kept_operand,
    }
}
