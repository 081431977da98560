//! The Thumb-2 instructions that the back end uses, and their conditions.
//!
//! Until `frame` makes it an IT block, a conditional instruction has the operands
//! `result, condition, its opposite, the result otherwise, sources...`.

use crate::machine::{CALLS, Condition, Operand, opcodes};

pub const SETS_FLAGS: u32 = 1;
pub const READS_FLAGS: u32 = 1 << 1;
/// Has a 16-bit encoding that also sets the flags.
pub const NARROWS: u32 = 1 << 2;
/// All operands but the first are an address, written in brackets.
pub const MEMORY: u32 = 1 << 3;
/// Its operands are a list of registers, written in braces.
pub const LIST: u32 = 1 << 4;

opcodes! {
    [NARROWS] MOV MVN ADD SUB RSB AND BIC ORR EOR LSL LSR ASR MUL;
    [0] ORN ADDW SUBW MOVW MOVT MLA MLS UMULL SMULL SDIV UDIV;
    [0] CLZ RBIT REV UXTB UXTH SXTB SXTH UBFX ROR USAT;
    [SETS_FLAGS] ADDS SUBS RSBS CMP CMN TST;
    [READS_FLAGS] ADC SBC IT ITE;
    [READS_FLAGS | SETS_FLAGS] SBCS;
    [MEMORY] LDR LDRH LDRB LDRSH LDRSB STR STRH STRB;
    [LIST] PUSH POP;
    [CALLS | SETS_FLAGS] BL BLX;
    [0] BX DMB UDF;

    /// Assembly text, with each operand pinned to the register that the text names.
    [SETS_FLAGS] TEXT;
    /// The rest stand for short sequences, which depend on the registers or on the frame's layout.
    /// `result, number or symbol or place in the frame`.
    [0] CONSTANT;
    /// `result, symbol`, in position-independent code.
    [0] ADDRESS;
    /// `result, size` and `mark`.
    [0] ALLOCA RESTORE_STACK;
    [0] RETURN;
    /// `index`: takes that one of the block's edges.
    [0] TABLE_JUMP;
}

/// Makes an instruction set the flags.
pub const SET_FLAGS: Operand = Operand::Suffix("s");
/// The modifier for what is added to an address register after the access.
pub const POST_INDEX: &str = "then_add";

pub const EQ: Condition = Condition("eq", "ne");
pub const LT: Condition = Condition("lt", "ge");
pub const LE: Condition = Condition("le", "gt");
/// Unsigned lower, which is also "carry clear".
pub const LO: Condition = Condition("lo", "hs");
pub const LS: Condition = Condition("ls", "hi");
