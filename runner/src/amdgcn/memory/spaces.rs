//! Global memory, a block's LDS and a wave's scratch, each with the checks that suit it.
//!
//! One access moves up to 16 bytes, which travel as a `u128`.

use crate::amdgcn::wave::{LANES, Noisy, garbage};
use minicc_mid::interpret::Memory;
use rustc_hash::FxHashMap;

const WIDEST: usize = size_of::<u128>();

/// The bits of the low `size` bytes.
#[inline]
pub fn byte_mask(size: usize) -> u128 {
    u128::MAX >> (8 * (WIDEST - size))
}

pub struct Global {
    pub memory: Memory,
    /// For each line of 64 bytes, which of them this launch has written.
    written: FxHashMap<u64, u64>,
}

impl Global {
    pub fn new(memory: Memory) -> Self {
        Self { memory, written: FxHashMap::default() }
    }

    #[inline]
    pub fn load(&self, address: u64, size: usize) -> Result<u128, String> {
        let bytes = self.memory.read(address, size as u64)?;
        if let Ok(word) = bytes.try_into() {
            return Ok(u32::from_le_bytes(word).into());
        }
        let mut wide = [0; WIDEST];
        wide[..size].copy_from_slice(bytes);
        Ok(u128::from_le_bytes(wide))
    }

    #[inline]
    pub fn store(&mut self, address: u64, size: usize, bits: u128) -> Result<(), String> {
        self.memory.write(address, &bits.to_le_bytes()[..size])?;
        let bytes = ((1u128 << size) - 1) << (address % 64);
        for (line, bytes) in (address / 64..).zip([bytes as u64, (bytes >> 64) as u64]) {
            if bytes != 0 {
                *self.written.entry(line).or_default() |= bytes;
            }
        }
        Ok(())
    }

    /// Which of the 64 bytes from `address` on the scalar cache may hold stale.
    pub fn written_bytes(&self, address: u64) -> u64 {
        let line =
            |at: u64| u128::from(self.written.get(&(address / 64 + at)).copied().unwrap_or(0));
        ((line(0) | line(1) << 64) >> (address % 64)) as u64
    }
}

/// Bytes with room after the last, so that any access can be a masked one of the widest size.
#[derive(Clone, Default)]
struct Plane(Vec<u8>);

impl Plane {
    fn grow(&mut self, size: usize, fill: impl Fn(usize) -> u8) {
        self.0.extend((self.0.len()..size + WIDEST).map(fill));
    }

    #[inline]
    fn get(&self, at: usize, mask: u128) -> u128 {
        u128::from_le_bytes(self.0[at..at + WIDEST].try_into().expect("the length is right")) & mask
    }

    /// Stores exactly `size` bytes: the host stalls on overlapping wide stores.
    #[inline]
    fn set(&mut self, at: usize, size: usize, bits: u128) {
        let bytes = bits.to_le_bytes();
        match size {
            4 => self.0[at..at + 4].copy_from_slice(&bytes[..4]),
            WIDEST => self.0[at..at + WIDEST].copy_from_slice(&bytes),
            _ => self.0[at..at + size].copy_from_slice(&bytes[..size]),
        }
    }
}

/// Memory that starts undefined.
#[derive(Clone, Default)]
struct Tracked(Noisy<Plane>);

impl Tracked {
    fn grow(&mut self, size: usize) {
        self.0.bits.grow(size, |at| (garbage(at) >> 24) as u8);
        self.0.noise.grow(size, |_| u8::MAX);
    }

    #[inline]
    fn load(&self, at: usize, size: usize) -> Noisy<u128> {
        let mask = byte_mask(size);
        Noisy { bits: self.0.bits.get(at, mask), noise: self.0.noise.get(at, mask) }
    }

    #[inline]
    fn store(&mut self, at: usize, size: usize, value: Noisy<u128>) {
        self.0.bits.set(at, size, value.bits);
        self.0.noise.set(at, size, value.noise);
    }
}

#[inline]
fn in_bounds(address: u64, size: usize, limit: u64, space: &str) -> Result<usize, String> {
    if address > limit || address + size as u64 > limit {
        let offset = address as i64;
        return Err(format!(
            "{size}-byte access out of bounds: offset {offset} in {space} of {limit} bytes"
        ));
    }
    Ok(address as usize)
}

/// Each lane's private memory. It may hold undefined values, since registers are saved here.
pub struct Scratch {
    lanes: Vec<Tracked>,
    limit: u64,
}

impl Scratch {
    pub fn new(limit: u64) -> Self {
        Self { lanes: vec![Tracked::default(); if limit == 0 { 0 } else { LANES }], limit }
    }

    pub fn load(&mut self, lane: usize, address: u64, size: usize) -> Result<Noisy<u128>, String> {
        let at = self.reach(lane, address, size)?;
        Ok(self.lanes[lane].load(at, size))
    }

    pub fn store(
        &mut self,
        lane: usize,
        address: u64,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String> {
        let at = self.reach(lane, address, size)?;
        self.lanes[lane].store(at, size, value);
        Ok(())
    }

    fn reach(&mut self, lane: usize, address: u64, size: usize) -> Result<usize, String> {
        let at = in_bounds(address, size, self.limit, "a lane's scratch")?;
        self.lanes[lane].grow(at + size);
        Ok(at)
    }
}

/// How a wave uses some bytes of LDS.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Atomic,
    /// A loop around one starts with a plain read, so this does not race with reads.
    CompareSwap,
}

/// Each wave's mark: a byte with four bits set. No mark contains another, so the union of several
/// has a bit outside each one's own.
const MARKS: [u8; 32] = {
    let (mut marks, mut found, mut byte) = ([0; 32], 0, 0u8);
    while found < marks.len() {
        marks[found] = byte;
        found += (byte.count_ones() == 4) as usize;
        byte += 1;
    }
    marks
};

/// A block's shared memory. Two waves race if they use a byte between the same two barriers,
/// unless both read, both are atomic, or both write the same value.
pub struct Lds {
    contents: Tracked,
    limit: u64,
    /// For each kind of use but the last, the marks of the waves that have made it of each byte.
    marks: [Plane; 3],
}

impl Lds {
    pub fn new(limit: u64) -> Self {
        let mut lds = Self { contents: Tracked::default(), limit, marks: Default::default() };
        lds.contents.grow(limit as usize);
        lds.marks.iter_mut().for_each(|plane| plane.grow(limit as usize, |_| 0));
        lds
    }

    /// All the waves have met at a barrier.
    pub fn forget_accesses(&mut self) {
        self.marks.iter_mut().for_each(|plane| plane.0.fill(0));
    }

    #[inline]
    pub fn load(
        &mut self,
        wave: usize,
        address: u64,
        size: usize,
        how: Use,
    ) -> Result<Noisy<u128>, String> {
        let at = in_bounds(address, size, self.limit, "LDS")?;
        let rivals: &[Use] = match how {
            Use::Read => &[Use::Write, Use::Atomic],
            Use::CompareSwap => &[Use::Write],
            _ => &[Use::Write, Use::Read],
        };
        self.claim(wave, at, size, how, rivals)?;
        Ok(self.contents.load(at, size))
    }

    #[inline]
    pub fn store(
        &mut self,
        wave: usize,
        address: u64,
        size: usize,
        bits: u128,
    ) -> Result<(), String> {
        let at = in_bounds(address, size, self.limit, "LDS")?;
        let value = Noisy { bits, noise: 0 };
        let rivals = [Use::Read, Use::Atomic, Use::Write];
        let is_same = self.contents.load(at, size) == value;
        self.claim(wave, at, size, Use::Write, &rivals[..if is_same { 2 } else { 3 }])?;
        self.contents.store(at, size, value);
        Ok(())
    }

    /// The second half of an atomic, whose `load` has made the checks.
    pub fn update(&mut self, address: u64, size: usize, bits: u128) {
        self.contents.store(address as usize, size, Noisy { bits, noise: 0 });
    }

    #[inline]
    fn claim(
        &mut self,
        wave: usize,
        at: usize,
        size: usize,
        how: Use,
        rivals: &[Use],
    ) -> Result<(), String> {
        let (own, mask) = (u128::from_le_bytes([MARKS[wave]; WIDEST]), byte_mask(size));
        if let Some(&rival) =
            rivals.iter().find(|&&r| self.marks[r as usize].get(at, mask & !own) != 0)
        {
            return Err(race(at, how, rival));
        }
        if let Some(plane) = self.marks.get_mut(how as usize) {
            plane.set(at, size, plane.get(at, mask) | own);
        }
        Ok(())
    }
}

#[cold]
fn race(at: usize, how: Use, rival: Use) -> String {
    let [this, other] = [how, rival].map(|kind| match kind {
        Use::Read => "read",
        Use::Write => "write",
        Use::Atomic | Use::CompareSwap => "atomic",
    });
    format!(
        "race on LDS at offset {at}: no barrier lies between this {this} and another wave's {other}"
    )
}
