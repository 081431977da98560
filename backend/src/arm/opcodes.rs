//! The Thumb-2 instructions that the back end uses, and their conditions.
//!
//! A conditional instruction has its condition as a suffix. One with a result has, until `frame`, the
//! operands `result, condition, its opposite, the result otherwise, sources...`.

use crate::machine::{CALLS, Condition, KEEPS_LIVE, MInst, Operand, WRITES_EARLY, opcodes};

pub const SETS_FLAGS: u32 = 1;
pub const READS_FLAGS: u32 = 1 << 1;
/// Can take [`SET_FLAGS`], and then has a 16-bit encoding.
pub const MAY_SET_FLAGS: u32 = 1 << 2;
/// All operands but the first are an address, written in brackets.
pub const MEMORY: u32 = 1 << 3;
/// Its operands are a list of registers, written in braces.
pub const LIST: u32 = 1 << 4;
/// Does nothing but set the flags.
pub const COMPARES: u32 = 1 << 5;

opcodes! {
    [MAY_SET_FLAGS] MOV MVN ADD SUB RSB AND BIC ORR EOR LSL LSR ASR MUL;
    [0] ORN ADDW SUBW MOVW MOVT MLA MLS UMULL SMULL UMLAL SMLAL SDIV UDIV;
    [0] CLZ RBIT REV REV16 UXTB UXTH SXTB SXTH UBFX SBFX BFC BFI ROR SSAT USAT;
    [SETS_FLAGS] ADDS SUBS RSBS LSLS LSRS;
    [SETS_FLAGS | COMPARES] CMP CMN TST;
    [READS_FLAGS] ADC SBC IT;
    [READS_FLAGS | SETS_FLAGS] ADCS SBCS;
    [MEMORY] LDR LDRH LDRB LDRSH LDRSB STR STRH STRB;
    [MEMORY | WRITES_EARLY] LDRD;
    [LIST] PUSH POP;
    [CALLS | SETS_FLAGS] BL BLX;
    [0] B BX DMB UDF;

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
    /// `callee`: leaves the function as `return` does, but for the callee.
    [0] TAIL_CALL;
    /// `results..., routine, arguments...`, in any registers. It saves whatever else is live, so that
    /// a call which is seldom made costs the code around it nothing.
    [SETS_FLAGS | KEEPS_LIVE] RARE_CALL;
    /// `index`: takes that one of the block's edges.
    [0] TABLE_JUMP;
}

/// Makes an instruction set the flags.
pub const SET_FLAGS: Operand = Operand::Suffix("s");
/// The modifiers for what is added to an address register before the access, and after it.
pub const PRE_INDEX: &str = "first_add";
pub const POST_INDEX: &str = "then_add";

pub const EQ: Condition = Condition("eq", "ne");
pub const LT: Condition = Condition("lt", "ge");
pub const LE: Condition = Condition("le", "gt");
/// Unsigned lower, which is also "carry clear".
pub const LO: Condition = Condition("lo", "hs");
pub const LS: Condition = Condition("ls", "hi");
pub const MI: Condition = Condition("mi", "pl");

pub fn opposite(name: &str) -> Option<&'static str> {
    let conditions = [EQ, LT, LE, LO, LS, MI].into_iter().flat_map(|it| [it, !it]);
    conditions.into_iter().find(|it| it.0 == name).map(|it| it.1)
}

/// The condition of a conditional instruction.
pub fn predicate(inst: &MInst) -> Option<&'static str> {
    match inst.operands.first() {
        Some(&Operand::Suffix(condition)) if condition.len() == 2 && !inst.is(&IT) => {
            Some(condition)
        }
        _ => None,
    }
}

pub fn sets_flags(inst: &MInst) -> bool {
    inst.has(SETS_FLAGS) || inst.operands.first() == Some(&SET_FLAGS)
}

pub fn reads_flags(inst: &MInst) -> bool {
    inst.has(READS_FLAGS) || predicate(inst).is_some()
}
