//! The facts in which one chip differs from another.

use super::checks::hazards::{GFX942_HAZARDS, Hazard};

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
    pub hazards: &'static [Hazard],
}

pub const CHIPS: &[Chip] = &[Chip {
    name: "gfx942",
    lanes: 64,
    sgprs: 102,
    special_sgprs: 6,
    sgpr_file: 800,
    vgpr_file: 512,
    vgpr_granule: 8,
    waves_per_simd: 8,
    simds: 4,
    lds_bytes: 65536,
    hazards: GFX942_HAZARDS,
}];

impl Chip {
    /// How many scalar registers hold one bit for each lane.
    pub fn mask_words(&self) -> usize {
        self.lanes / 32
    }

    /// The waves that a SIMD holds, or zero if not even one block fits.
    pub fn occupancy(&self, vgprs: usize, sgprs: usize, lds_bytes: u64, threads: usize) -> usize {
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
    }
}
