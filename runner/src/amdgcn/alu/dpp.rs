//! Data-parallel primitives: a modifier that takes an instruction's first source from another lane.

use crate::amdgcn::text::Operands;
use crate::amdgcn::wave::{LANES, Lanes, lanes_of};

const ROW: usize = 16;
const BANK: usize = 4;

/// From a lane and the modifier's number, the lane that it reads.
type Pattern = fn(usize, usize) -> Option<usize>;

const NUMBERED: [(&str, Pattern); 11] = [
    ("row_shl", |lane, by| (lane % ROW + by < ROW).then_some(lane + by)),
    ("row_shr", |lane, by| (lane % ROW >= by).then(|| lane - by)),
    ("row_ror", |lane, by| Some(lane - lane % ROW + (lane + LANES - by) % ROW)),
    ("row_newbcast", |lane, which| Some(lane - lane % ROW + which % ROW)),
    ("row_share", |lane, which| Some(lane - lane % ROW + which % ROW)),
    ("row_xmask", |lane, mask| Some(lane ^ (mask % ROW))),
    ("row_bcast", |lane, last| (lane - lane % (last + 1)).checked_sub(1)),
    ("wave_shl", |lane, _| Some(lane + 1).filter(|&next| next < LANES)),
    ("wave_shr", |lane, _| lane.checked_sub(1)),
    ("wave_rol", |lane, _| Some((lane + 1) % LANES)),
    ("wave_ror", |lane, _| Some((lane + LANES - 1) % LANES)),
];

pub struct Dpp {
    sources: [Option<usize>; LANES],
    /// The lanes that the row and bank masks allow to be written.
    enabled: u64,
    /// Whether a lane with no active source reads zero, rather than being left alone.
    reads_zero: bool,
}

impl Dpp {
    pub fn decode(operands: &mut Operands) -> Result<Option<Self>, String> {
        let Some(sources) = sources(operands)? else { return Ok(None) };
        let rows = operands.number("row_mask")?.unwrap_or(-1);
        let banks = operands.number("bank_mask")?.unwrap_or(-1);
        let is_enabled =
            |lane: &usize| rows >> (lane / ROW) & banks >> (lane % ROW / BANK) & 1 == 1;
        let enabled = (0..LANES).filter(is_enabled).fold(0, |mask, lane| mask | 1 << lane);
        // For historical reasons `bound_ctrl:0` and `bound_ctrl:1` both set the bit.
        Ok(Some(Self { sources, enabled, reads_zero: operands.setting("bound_ctrl").is_some() }))
    }

    pub fn written_lanes(&self, exec: u64) -> u64 {
        let has_input = |&lane: &usize| self.reads_zero || self.source(lane, exec).is_some();
        lanes_of(exec & self.enabled).filter(has_input).fold(0, |mask, lane| mask | 1 << lane)
    }

    pub fn permute(&self, lanes: &mut Lanes, exec: u64) {
        *lanes = std::array::from_fn(|lane| self.source(lane, exec).map_or(0, |from| lanes[from]));
    }

    fn source(&self, lane: usize, exec: u64) -> Option<usize> {
        self.sources[lane].filter(|from| exec >> from & 1 == 1)
    }
}

fn sources(operands: &mut Operands) -> Result<Option<[Option<usize>; LANES]>, String> {
    let table = |source: &dyn Fn(usize) -> Option<usize>| Ok(Some(std::array::from_fn(source)));
    for (name, pattern) in NUMBERED {
        if let Some(number) = operands.number(name)? {
            return table(&|lane| pattern(lane, number as usize % 32));
        }
    }
    let quad = operands.list("quad_perm", BANK)?;
    if !quad.contains(&BANK) {
        table(&|lane| Some(lane - lane % BANK + quad[lane % BANK]))
    } else if operands.flag("row_mirror") {
        table(&|lane| Some(lane ^ (ROW - 1)))
    } else if operands.flag("row_half_mirror") {
        table(&|lane| Some(lane ^ (ROW / 2 - 1)))
    } else {
        Ok(None)
    }
}
