//! The facts in which one chip differs from another.

use super::checks::hazards::{self, Hazards};

pub struct Chip {
    pub name: &'static str,
    /// In a wave.
    pub lanes: usize,
    /// That a wave can name as `s0` and up.
    pub sgprs: usize,
    /// What `vcc` and the other special registers add to a wave's allocation.
    special_sgprs: usize,
    /// A SIMD's registers, shared out among its waves.
    sgpr_file: usize,
    vgpr_file: usize,
    /// A wave's vector registers are allocated in multiples of this.
    vgpr_granule: usize,
    waves_per_simd: usize,
    /// The SIMDs that share an LDS, and on which one block must fit.
    simds: usize,
    lds_bytes: u64,
    /// The least number of scalar registers that a descriptor must have the hardware set up.
    pub min_initial_sgprs: usize,
    /// Whether every 16-bit result leaves the other half of its register alone.
    pub splits_registers: bool,
    /// Whether stores count on `vscnt` and not on `vmcnt`.
    pub counts_stores_apart: bool,
    /// Whether a flat access keeps its place in the order of both counters.
    pub orders_flat: bool,
    /// Whether a block spans two caches. Then a barrier orders global memory only if the accesses
    /// before it have finished, and the cache is invalidated after it.
    pub spans_caches: bool,
    pub hazards: Hazards,
    /// Replacements, made in order, that turn its mnemonics into those of the tables.
    spellings: &'static [(&'static str, &'static str)],
}

/// The most LDS that one block can have.
const BLOCK_LDS_BYTES: u64 = 64 << 10;

pub const CHIPS: &[Chip] = &[
    Chip {
        name: "gfx942",
        lanes: 64,
        sgprs: 102,
        special_sgprs: 6,
        sgpr_file: 800,
        vgpr_file: 512,
        vgpr_granule: 8,
        waves_per_simd: 8,
        simds: 4,
        lds_bytes: 64 << 10,
        min_initial_sgprs: 0,
        splits_registers: false,
        counts_stores_apart: false,
        orders_flat: false,
        spans_caches: false,
        hazards: hazards::GFX942,
        spellings: &[],
    },
    Chip {
        name: "gfx1100",
        lanes: 32,
        sgprs: 106,
        special_sgprs: 2,
        sgpr_file: 2048,
        vgpr_file: 1536,
        vgpr_granule: 24,
        waves_per_simd: 16,
        simds: 4,
        lds_bytes: 128 << 10,
        min_initial_sgprs: 16,
        splits_registers: true,
        counts_stores_apart: true,
        orders_flat: true,
        spans_caches: true,
        hazards: hazards::GFX1100,
        spellings: &[
            ("v_dual_", "v_"),
            ("_nc_", "_"),
            ("add_co_ci", "addc_co"),
            ("sub_co_ci", "subb_co"),
            ("subrev_co_ci", "subbrev_co"),
            ("v_clz_i32_", "v_ffbh_"),
            ("v_ctz_i32_", "v_ffbl_"),
            ("v_cls_", "v_ffbh_"),
            ("s_clz_i32_u", "s_flbit_i32_b"),
            ("s_ctz_", "s_ff1_"),
            ("s_cls_", "s_flbit_"),
            ("cvt_floor_", "cvt_flr_"),
            ("cvt_nearest_", "cvt_rpi_"),
            ("_not0", "n1"),
            ("_not1", "n2"),
            ("_2addr", "2"),
            ("_stride64", "st64"),
            ("ds_storexchg", "ds_wrxchg"),
            ("ds_load", "ds_read"),
            ("ds_store", "ds_write"),
        ],
    },
];

impl Chip {
    /// The tables' name for an instruction, without any suffix that only picks an encoding.
    pub fn table_name(&self, mnemonic: &str) -> String {
        let encodings = ["_dpp", "_sdwa", "_e32", "_e64"];
        let name = encodings.iter().fold(mnemonic, |name, suffix| name.trim_end_matches(suffix));
        self.spellings.iter().fold(name.to_owned(), |name, (own, usual)| name.replace(own, usual))
    }

    /// How many scalar registers hold one bit for each lane.
    pub fn mask_words(&self) -> usize {
        self.lanes / 32
    }

    /// The waves that a SIMD holds, or zero if not even one block fits.
    pub fn occupancy(&self, vgprs: usize, sgprs: usize, lds_bytes: u64, threads: usize) -> usize {
        if lds_bytes > BLOCK_LDS_BYTES {
            return 0;
        }
        let by_vgprs = self.vgpr_file / vgprs.max(1).next_multiple_of(self.vgpr_granule);
        let by_sgprs = self.sgpr_file / (sgprs + self.special_sgprs);
        let waves = self.waves_per_simd.min(by_vgprs).min(by_sgprs);
        let waves_per_block = threads.div_ceil(self.lanes);
        let by_lds = (self.lds_bytes / lds_bytes.max(1)) as usize;
        let blocks = by_lds.min(waves * self.simds / waves_per_block);
        (blocks * waves_per_block).div_ceil(self.simds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn occupancy_is_limited_by_each_resource() {
        let gfx942 = &CHIPS[0];
        for (vgprs, waves) in
            [(64, 8), (65, 7), (72, 7), (80, 6), (96, 5), (128, 4), (168, 3), (169, 2)]
        {
            assert_eq!(gfx942.occupancy(vgprs, 10, 0, 64), waves, "{vgprs} VGPRs");
        }
        assert_eq!([94, 95].map(|sgprs| gfx942.occupancy(4, sgprs, 0, 64)), [8, 7]);
        assert_eq!([16384, 16385, 65537].map(|lds| gfx942.occupancy(4, 10, lds, 256)), [4, 3, 0]);
        assert_eq!([128, 129].map(|vgprs| gfx942.occupancy(vgprs, 10, 0, 1024)), [4, 0]);

        let gfx1100 = &CHIPS[1];
        let waves =
            [96, 97, 144, 168, 192, 216, 240, 256].map(|n| gfx1100.occupancy(n, 106, 0, 32));
        assert_eq!(waves, [16, 12, 10, 9, 8, 7, 6, 5]);
        assert_eq!([192, 193].map(|vgprs| gfx1100.occupancy(vgprs, 10, 0, 1024)), [8, 0]);
    }
}
