//! What differs from one chip to the next.

use crate::gpu::Abilities;
use crate::machine::{Bank, Class};

pub struct Chip {
    pub name: &'static str,
    pub lanes: u32,
    pub abilities: Abilities,
    /// All the waves of the largest block must fit on four SIMDs.
    pub vgprs_in_largest_block: u32,
    /// What a SIMD shares out among its waves: its vector registers, in multiples of a granule, and
    /// its scalar ones; and what several SIMDs share out among their blocks.
    pub most_waves: u32,
    pub vgpr_file: u32,
    pub vgpr_granule: u32,
    pub sgpr_file: u32,
    pub lds_bytes: u32,
    /// How many scalar registers and literals one vector instruction can read.
    pub constant_bus: usize,
    /// Any encoding can take a literal, and not only the short one.
    pub has_long_literals: bool,
    /// `v_mov_b64` and `v_lshl_add_u64`.
    pub has_wide_vector_ops: bool,
    /// A pair of vector registers starts at an even one.
    pub aligns_pairs: bool,
    /// `null` discards what is written to it.
    pub has_null_register: bool,
    /// Two simple vector instructions can be issued as one.
    pub has_dual_issue: bool,
    /// `row_xmask` and `v_permlanex16`, which exchange lanes by any `xor` below 32.
    pub has_lane_xor: bool,
    /// `v_xor3_b32`.
    pub has_triple_xor: bool,
    /// `ds_cmpstore` takes the new value before the expected one.
    pub swaps_shared_compare: bool,

    /// The bits that make an atomic operation return, and a volatile load or store bypass the caches.
    pub returns_bit: &'static str,
    pub volatile_load_bits: &'static [&'static str],
    pub volatile_store_bits: &'static [&'static str],
    /// Stores are counted on `vscnt` rather than on `vmcnt`.
    pub counts_stores_apart: bool,
    /// A block's waves may use two first-level caches, so a barrier must also order global memory.
    pub block_spans_caches: bool,
    pub hazards: Hazards,

    /// A hardware bug needs the initial scalar registers to number at least this many.
    pub least_initial_sgprs: u8,
    /// VCC and others, which the metadata counts as scalar registers.
    pub special_sgprs: u32,
    /// It has a second file of vector registers, whose start the descriptor must give.
    pub has_accumulators: bool,
    /// What the instruction prefetcher must find past the last function.
    pub padding: &'static str,
    /// Its names for opcodes and suffixes, where they are not gfx942's.
    pub spellings: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Hazards {
    Cdna3,
    Rdna3,
}

impl Chip {
    /// The class of a mask, which has one bit for each lane.
    pub fn mask(&self) -> Class {
        Class { bank: Bank::Scalar, width: (self.lanes / 32) as u8 }
    }

    /// The waves that a SIMD can hold, if each has so many vector registers.
    pub fn waves_by_vgprs(&self, vgprs: u32) -> u32 {
        self.most_waves.min(self.vgpr_file / vgprs.max(1).next_multiple_of(self.vgpr_granule))
    }

    pub fn spelling(&self, usual: &'static str) -> &'static str {
        self.spellings.iter().find(|row| row.0 == usual).map_or(usual, |row| row.1)
    }

    /// The block ids follow these, the first two of which hold the address of the arguments.
    pub fn user_sgprs(&self, block_axes: u8) -> u8 {
        self.least_initial_sgprs.saturating_sub(block_axes).max(2)
    }
}

/// CDNA3: the MI300.
pub static GFX942: Chip = Chip {
    name: "gfx942",
    lanes: 64,
    abilities: Abilities {
        unaligned_access: true,
        odd_accesses: true,
        packed_floats: true,
        global_arguments: true,
        bytes_in_flight: 16,
    },
    vgprs_in_largest_block: 128,
    most_waves: 8,
    vgpr_file: 512,
    vgpr_granule: 8,
    sgpr_file: 800,
    lds_bytes: 64 << 10,
    constant_bus: 1,
    has_long_literals: false,
    has_wide_vector_ops: true,
    aligns_pairs: true,
    has_null_register: false,
    has_dual_issue: false,
    has_lane_xor: false,
    has_triple_xor: false,
    swaps_shared_compare: false,
    returns_bit: "sc0",
    volatile_load_bits: &["sc0", "sc1"],
    volatile_store_bits: &["sc0", "sc1"],
    counts_stores_apart: false,
    block_spans_caches: false,
    hazards: Hazards::Cdna3,
    least_initial_sgprs: 0,
    special_sgprs: 6,
    has_accumulators: true,
    padding: ".p2alignl 6, 0xbf800000\n\t.fill 256, 4, 0xbf800000",
    spellings: &[],
};

/// RDNA3: the Radeon RX 7900 and PRO W7900.
pub static GFX1100: Chip = Chip {
    name: "gfx1100",
    lanes: 32,
    abilities: Abilities {
        unaligned_access: true,
        odd_accesses: true,
        packed_floats: false,
        global_arguments: true,
        bytes_in_flight: 16,
    },
    vgprs_in_largest_block: 192,
    most_waves: 16,
    vgpr_file: 1536,
    vgpr_granule: 24,
    sgpr_file: 2048,
    lds_bytes: 128 << 10,
    constant_bus: 2,
    has_long_literals: true,
    has_wide_vector_ops: false,
    aligns_pairs: false,
    has_null_register: true,
    has_dual_issue: true,
    has_lane_xor: true,
    has_triple_xor: true,
    swaps_shared_compare: true,
    returns_bit: "glc",
    volatile_load_bits: &["glc", "dlc"],
    volatile_store_bits: &["dlc"],
    counts_stores_apart: true,
    block_spans_caches: true,
    hazards: Hazards::Rdna3,
    least_initial_sgprs: 16,
    special_sgprs: 2,
    has_accumulators: false,
    padding: ".p2alignl 7, 0xbf9f0000\n\t.fill 96, 4, 0xbf9f0000",
    spellings: RDNA3_SPELLINGS,
};

#[rustfmt::skip]
const RDNA3_SPELLINGS: &[(&str, &str)] = &[
    ("S_ANDN2", "S_AND_NOT1"), ("S_FLBIT_I32_B32", "S_CLZ_I32_U32"), ("S_FF1_I32_B32", "S_CTZ_I32_B32"),
    ("_dwordx3", "_b96"), ("_dwordx4", "_b128"), ("_dwordx8", "_b256"), ("_dwordx16", "_b512"),
    ("_read_b96", "_load_b96"), ("_read_b128", "_load_b128"), ("_write_b96", "_store_b96"), ("_write_b128", "_store_b128"),
    ("_read2_b32", "_load_2addr_b32"), ("_read2st64_b32", "_load_2addr_stride64_b32"),
    ("_read2_b64", "_load_2addr_b64"), ("_read2st64_b64", "_load_2addr_stride64_b64"),
    ("_write2_b32", "_store_2addr_b32"), ("_write2st64_b32", "_store_2addr_stride64_b32"),
    ("_write2_b64", "_store_2addr_b64"), ("_write2st64_b64", "_store_2addr_stride64_b64"),
    ("V_ADD_U32", "V_ADD_NC_U32"), ("V_SUB_U32", "V_SUB_NC_U32"),
    ("V_ADDC_CO_U32", "V_ADD_CO_CI_U32"), ("V_SUBB_CO_U32", "V_SUB_CO_CI_U32"),
    ("V_FFBH_U32", "V_CLZ_I32_U32"), ("V_FFBL_B32", "V_CTZ_I32_B32"),
    ("_ubyte", "_u8"), ("_sbyte", "_i8"), ("_ushort", "_u16"), ("_sshort", "_i16"),
    ("_byte", "_b8"), ("_short", "_b16"), ("_dword", "_b32"), ("_dwordx2", "_b64"),
    ("_read_u8", "_load_u8"), ("_read_i8", "_load_i8"), ("_read_u16", "_load_u16"), ("_read_i16", "_load_i16"),
    ("_read_b32", "_load_b32"), ("_read_b64", "_load_b64"),
    ("_write_b8", "_store_b8"), ("_write_b16", "_store_b16"), ("_write_b32", "_store_b32"), ("_write_b64", "_store_b64"),
    ("_add", "_add_u32"), ("_and", "_and_b32"), ("_or", "_or_b32"), ("_xor", "_xor_b32"),
    ("_add_x2", "_add_u64"), ("_and_x2", "_and_b64"), ("_or_x2", "_or_b64"), ("_xor_x2", "_xor_b64"),
    ("_swap", "_swap_b32"), ("_cmpswap", "_cmpswap_b32"), ("_swap_x2", "_swap_b64"), ("_cmpswap_x2", "_cmpswap_b64"),
    ("_wrxchg_rtn_b32", "_storexchg_rtn_b32"), ("_wrxchg_rtn_b64", "_storexchg_rtn_b64"),
    ("_cmpst_rtn_b32", "_cmpstore_rtn_b32"), ("_cmpst_rtn_b64", "_cmpstore_rtn_b64"),
];
