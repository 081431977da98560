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

pub trait Storage {
    /// Whether each lane has its own. Only such memory may hold undefined values that a wave stores.
    const IS_PRIVATE: bool = false;

    fn load(&mut self, lane: usize, address: u64, size: usize, how: Use) -> Loaded;

    fn store(
        &mut self,
        lane: usize,
        address: u64,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String>;

    /// The second half of an atomic, whose `load` has made any check for races.
    fn finish_atomic(&mut self, address: u64, size: usize, bits: u128) -> Result<(), String> {
        self.store(0, address, size, Noisy { bits, noise: 0 })
    }
}

type Loaded = Result<Noisy<u128>, String>;

pub struct Global {
    pub memory: Memory,
    /// For each page of 64 lines of 64 bytes, which bytes this launch has written.
    written: FxHashMap<u64, Box<[u64; 64]>>,
    /// The line that was written last, and bytes of it that are not yet in `written`.
    latest: (u64, u64),
}

impl Global {
    pub fn new(memory: Memory) -> Self {
        Self { memory, written: FxHashMap::default(), latest: (0, 0) }
    }

    /// Which of the 64 bytes from `address` on the scalar cache may hold stale.
    pub fn written_bytes(&self, address: u64) -> u64 {
        let [low, high] = [address / 64, address / 64 + 1].map(|line| {
            let recent = if self.latest.0 == line { self.latest.1 } else { 0 };
            u128::from(
                self.written.get(&(line / 64)).map_or(0, |page| page[line as usize % 64]) | recent,
            )
        });
        ((low | high << 64) >> (address % 64)) as u64
    }

    #[inline(always)]
    fn note_write(&mut self, line: u64, bytes: u64) {
        if line != self.latest.0 {
            let (line, bytes) = std::mem::replace(&mut self.latest, (line, 0));
            self.written.entry(line / 64).or_insert_with(|| Box::new([0; 64]))
                [line as usize % 64] |= bytes;
        }
        self.latest.1 |= bytes;
    }
}

impl Storage for Global {
    #[inline(always)]
    fn load(&mut self, _: usize, address: u64, size: usize, _: Use) -> Loaded {
        let mut wide = [0; WIDEST];
        wide[..size].copy_from_slice(&self.memory.read(address, size as u64)?[..size]);
        Ok(Noisy { bits: u128::from_le_bytes(wide), noise: 0 })
    }

    #[inline(always)]
    fn store(
        &mut self,
        _: usize,
        address: u64,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String> {
        self.memory.modify(address, size as u64)?[..size]
            .copy_from_slice(&value.bits.to_le_bytes()[..size]);
        let bytes = ((1u128 << size) - 1) << (address % 64);
        self.note_write(address / 64, bytes as u64);
        if bytes >> 64 != 0 {
            self.note_write(address / 64 + 1, (bytes >> 64) as u64);
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Plane(Vec<u8>);

impl Plane {
    fn grow(&mut self, size: usize, fill: impl Fn(usize) -> u8) {
        self.0.extend((self.0.len()..size).map(fill));
    }

    #[inline(always)]
    fn get(&self, at: usize, size: usize) -> u128 {
        let mut wide = [0; WIDEST];
        wide[..size].copy_from_slice(&self.0[at..][..size]);
        u128::from_le_bytes(wide)
    }

    #[inline(always)]
    fn set(&mut self, at: usize, size: usize, bits: u128) {
        self.0[at..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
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

    #[inline(always)]
    fn load(&self, at: usize, size: usize) -> Noisy<u128> {
        Noisy { bits: self.0.bits.get(at, size), noise: self.0.noise.get(at, size) }
    }

    #[inline(always)]
    fn store(&mut self, at: usize, size: usize, value: Noisy<u128>) {
        self.0.bits.set(at, size, value.bits);
        self.0.noise.set(at, size, value.noise);
    }
}

#[inline(always)]
fn in_bounds(address: u64, size: usize, limit: u64, space: &str) -> Result<usize, String> {
    #[cold]
    fn outside(offset: i64, size: usize, limit: u64, space: &str) -> String {
        format!("{size}-byte access out of bounds: offset {offset} in {space} of {limit} bytes")
    }
    match address.checked_add(size as u64) {
        Some(end) if end <= limit => Ok(address as usize),
        _ => Err(outside(address as i64, size, limit, space)),
    }
}

/// Each lane's private memory, which grows on first use.
pub struct Scratch {
    lanes: Vec<Tracked>,
    limit: u64,
}

impl Scratch {
    pub fn new(limit: u64) -> Self {
        Self { lanes: vec![Tracked::default(); if limit == 0 { 0 } else { LANES }], limit }
    }

    fn reach(&mut self, lane: usize, address: u64, size: usize) -> Result<&mut Tracked, String> {
        let at = in_bounds(address, size, self.limit, "a lane's scratch")?;
        self.lanes[lane].grow(at + size);
        Ok(&mut self.lanes[lane])
    }
}

impl Storage for Scratch {
    const IS_PRIVATE: bool = true;

    #[inline(always)]
    fn load(&mut self, lane: usize, address: u64, size: usize, _: Use) -> Loaded {
        Ok(self.reach(lane, address, size)?.load(address as usize, size))
    }

    #[inline(always)]
    fn store(
        &mut self,
        lane: usize,
        address: u64,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String> {
        self.reach(lane, address, size)?.store(address as usize, size, value);
        Ok(())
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

    /// The memory as wave number `wave` uses it.
    pub fn view(&mut self, wave: usize) -> LdsView<'_> {
        LdsView { lds: self, mark: u128::from_le_bytes([MARKS[wave]; WIDEST]) }
    }
}

pub struct LdsView<'a> {
    lds: &'a mut Lds,
    mark: u128,
}

impl LdsView<'_> {
    #[inline(always)]
    fn claim(&mut self, at: usize, size: usize, how: Use, rivals: &[Use]) -> Result<(), String> {
        let marks = &mut self.lds.marks;
        for &rival in rivals {
            if marks[rival as usize].get(at, size) & !self.mark != 0 {
                return Err(race(at, how, rival));
            }
        }
        if let Some(plane) = marks.get_mut(how as usize) {
            plane.set(at, size, plane.get(at, size) | self.mark);
        }
        Ok(())
    }
}

impl Storage for LdsView<'_> {
    #[inline(always)]
    fn load(&mut self, _: usize, address: u64, size: usize, how: Use) -> Loaded {
        let at = in_bounds(address, size, self.lds.limit, "LDS")?;
        match how {
            Use::Read => self.claim(at, size, how, &[Use::Write, Use::Atomic])?,
            Use::CompareSwap => self.claim(at, size, how, &[Use::Write])?,
            _ => self.claim(at, size, how, &[Use::Write, Use::Read])?,
        }
        Ok(self.lds.contents.load(at, size))
    }

    #[inline(always)]
    fn store(
        &mut self,
        _: usize,
        address: u64,
        size: usize,
        value: Noisy<u128>,
    ) -> Result<(), String> {
        let at = in_bounds(address, size, self.lds.limit, "LDS")?;
        let rivals = [Use::Read, Use::Atomic, Use::Write];
        let is_same = self.lds.contents.load(at, size) == value;
        self.claim(at, size, Use::Write, &rivals[..if is_same { 2 } else { 3 }])?;
        self.lds.contents.store(at, size, value);
        Ok(())
    }

    #[inline(always)]
    fn finish_atomic(&mut self, address: u64, size: usize, bits: u128) -> Result<(), String> {
        self.lds.contents.store(address as usize, size, Noisy { bits, noise: 0 });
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
