//! The instructions that the back end uses, by their names on gfx942.
//!
//! The assembler picks the shortest encoding that fits. Comparisons and memory instructions are
//! listed by family: a suffix operand completes the name.

use crate::machine::{ACCUMULATES, CALLS, Condition, WRITES_EARLY, opcodes};

pub const VALU: u32 = 1;
/// Has a 4-byte encoding: the only kind that can take a literal, and only as its first source.
pub const SHORT: u32 = 1 << 1;
pub const COMMUTES: u32 = 1 << 2;
/// Runs on the transcendental unit.
pub const TRANS: u32 = 1 << 3;
/// Memory, by which counter tracks it. A flat access may turn out to be either of two kinds.
pub const VMEM: u32 = 1 << 4;
pub const LDS: u32 = 1 << 5;
pub const SMEM: u32 = 1 << 6;
pub const STORES: u32 = 1 << 7;
/// Leaves the function, so nothing may be in flight.
pub const LEAVES: u32 = 1 << 8;
/// Works on masks, so the size of a wave completes its name.
pub const MASK: u32 = 1 << 9;
/// Reads the constant bus once at most, on any chip.
pub const NARROW_BUS: u32 = 1 << 10;

/// Its modifiers pick a part of each source. With `PAIRS`, those parts are whole registers.
pub const SELECTS: u32 = 1 << 11;
pub const PAIRS: u32 = 1 << 12;
/// On a chip that issues two instructions as one, it can be the second; with `LEADS`, either.
pub const DUAL: u32 = 1 << 13;
pub const LEADS: u32 = 1 << 14;

opcodes! {
    [0] S_MOV_B32 S_MOV_B64 S_CSELECT_B32 S_CSELECT_B64 S_CMP;
    [0] S_ADD_U32 S_ADDC_U32 S_SUB_U32 S_SUBB_U32 S_MUL_I32 S_MUL_HI_U32 S_MUL_HI_I32;
    [0] S_MIN_U32 S_MAX_U32 S_MIN_I32 S_MAX_I32 S_PACK_LL_B32_B16;
    [0] S_LSHL1_ADD_U32 S_LSHL2_ADD_U32 S_LSHL3_ADD_U32 S_LSHL4_ADD_U32;
    [0] S_AND_B32 S_OR_B32 S_XOR_B32;
    [MASK] S_MOV S_CSELECT S_AND S_ANDN2 S_OR S_XOR S_AND_SAVEEXEC S_OR_SAVEEXEC;
    [0] S_LSHL_B32 S_LSHR_B32 S_ASHR_I32 S_LSHL_B64 S_LSHR_B64 S_ASHR_I64;
    [0] S_SEXT_I32_I8 S_SEXT_I32_I16 S_FLBIT_I32_B32 S_FF1_I32_B32 S_BCNT1_I32_B32;
    [0] S_GETPC_B64;
    [0] S_WAITCNT S_NOP S_BARRIER S_TRAP S_ENDPGM BUFFER_WBL2 BUFFER_INV;
    [0] S_WAITCNT_VSCNT S_WAITCNT_DEPCTR BUFFER_GL0_INV BUFFER_GL1_INV;
    [LEAVES] S_SETPC_B64;
    [LEAVES | CALLS] S_SWAPPC_B64;

    [VALU | SHORT | DUAL | LEADS] V_MOV_B32;
    [VALU | SHORT | DUAL] V_LSHLREV_B32;
    [VALU | SHORT] V_SUB_U32 V_LSHRREV_B32 V_ASHRREV_I32 V_FFBH_U32 V_FFBL_B32;
    [VALU | SHORT | COMMUTES | DUAL] V_ADD_U32 V_AND_B32;
    [VALU | SHORT | COMMUTES] V_OR_B32 V_XOR_B32 V_MIN_U32 V_MAX_U32 V_MIN_I32 V_MAX_I32 V_MUL_U32_U24;
    [VALU] V_MOV_B64 V_CNDMASK_B32 V_CMP V_CMPX V_ADD_CO_U32 V_ADDC_CO_U32 V_SUBB_CO_U32;
    [VALU] V_MUL_LO_U32 V_MUL_HI_U32 V_MUL_HI_I32 V_BFE_U32 V_BFE_I32 V_BCNT_U32_B32 V_PERM_B32 V_BFI_B32;
    [VALU] V_LSHL_ADD_U32 V_LSHL_ADD_U64 V_ADD3_U32 V_ADD_LSHL_U32 V_LSHL_OR_B32 V_AND_OR_B32 V_OR3_B32 V_XOR3_B32;
    [VALU] V_MAD_U32_U24 V_PERMLANEX16_B32;
    [VALU | WRITES_EARLY] V_MAD_U64_U32 V_MAD_I64_I32;
    [VALU | NARROW_BUS] V_LSHLREV_B64 V_LSHRREV_B64 V_ASHRREV_I64;
    [VALU] V_MBCNT_LO_U32_B32 V_MBCNT_HI_U32_B32 V_READLANE_B32 V_READFIRSTLANE_B32 V_WRITELANE_B32;

    [VALU | SHORT] V_SUB_F16;
    [VALU | SHORT | COMMUTES] V_ADD_F16 V_MUL_F16 V_MIN_F16 V_MAX_F16;
    [VALU | SHORT | DUAL | LEADS] V_SUB_F32 V_SUBREV_F32;
    [VALU | SHORT | COMMUTES | DUAL | LEADS] V_ADD_F32 V_MUL_F32 V_MIN_F32 V_MAX_F32 V_FMAC_F32;
    [VALU | ACCUMULATES] V_FMA_F32;
    [VALU] V_ADD_F64 V_MUL_F64 V_MIN_F64 V_MAX_F64 V_FMA_F16 V_FMA_F64 V_LDEXP_F64 V_CVT V_DIV_FIXUP_F16;
    [VALU | SELECTS] V_PK_ADD_F16 V_PK_MUL_F16 V_PK_FMA_F16 V_FMA_MIX_F32 V_FMA_MIXLO_F16 V_FMA_MIXHI_F16;
    [VALU | SELECTS | PAIRS] V_PK_ADD_F32 V_PK_MUL_F32;
    [VALU | SELECTS | PAIRS | ACCUMULATES] V_PK_FMA_F32;
    [VALU] V_DIV_SCALE_F32 V_DIV_SCALE_F64 V_DIV_FMAS_F32 V_DIV_FMAS_F64 V_DIV_FIXUP_F32 V_DIV_FIXUP_F64;
    [VALU | TRANS] V_RCP_F32 V_RCP_F64 V_RSQ_F32 V_RSQ_F64 V_SQRT_F16 V_SQRT_F32 V_EXP_F32 V_LOG_F32;

    [SMEM] S_LOAD;
    [VMEM] GLOBAL_LOAD SCRATCH_LOAD;
    [VMEM | STORES] GLOBAL_STORE SCRATCH_STORE GLOBAL_ATOMIC;
    [VMEM | LDS] FLAT_LOAD;
    [VMEM | LDS | STORES] FLAT_STORE FLAT_ATOMIC;
    [LDS] DS DS_BPERMUTE_B32 DS_SWIZZLE_B32;

    /// `result, symbol` and `result, place in the frame`: short sequences, which `frame` expands.
    [0] SYMBOL_ADDRESS FRAME_ADDRESS;
    /// `mask`: ends a block whose lanes may part. Those in the mask take the first edge.
    [0] LANE_BRANCH;
    /// Two instructions that are issued as one: the name and operands of each.
    [VALU] V_DUAL;
}

/// The modifier that every DPP instruction has.
pub const DPP_MARK: &str = "bank_mask";

pub const SCC_SET: Condition = Condition("scc1", "scc0");
pub const NO_LANES: Condition = Condition("execz", "execnz");
/// The condition after a `LANE_BRANCH`, until `exec_mask` replaces both.
pub const IN_MASK: Condition = Condition("in_mask", "not_in_mask");
