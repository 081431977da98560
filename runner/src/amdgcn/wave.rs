//! A wave's registers, and which of their bits are undefined.
//!
//! Compilers compute with garbage on purpose: in the unused half of a register, in the inactive
//! bits of a mask. So reading an undefined register is no error, and the question is whether a
//! result *depends* on it. To answer that without a rule for each instruction, the wave runs in two
//! worlds that start with opposite garbage. A register keeps its `bits` in the first world, and as
//! `noise` the bits that are flipped in the second. An instruction with a noisy operand is computed
//! in both, and noise that reaches memory or a branch stops the run.

use super::registers::{COUNT, EXEC, Name, Register, Span, V0};

/// The most lanes that a wave has.
pub const LANES: usize = 64;
pub type Lanes = [u32; LANES];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Noisy<T> {
    pub bits: T,
    pub noise: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum World {
    First,
    Second,
}

impl Noisy<u64> {
    pub fn defined(bits: u64) -> Self {
        Self { bits, noise: 0 }
    }

    pub fn in_world(self, world: World) -> u64 {
        if world == World::First { self.bits } else { self.bits ^ self.noise }
    }
}

pub struct VectorRegister {
    pub bits: Lanes,
    /// Meaningful only in the `noisy` lanes, so that a clean write need not touch it.
    noise: Lanes,
    pub noisy: u64,
}

impl VectorRegister {
    #[inline]
    pub fn lane(&self, lane: usize) -> Noisy<u32> {
        let noise = if self.noisy >> lane & 1 == 1 { self.noise[lane] } else { 0 };
        Noisy { bits: self.bits[lane], noise }
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, value: Noisy<u32>) {
        self.bits[lane] = value.bits;
        self.noise[lane] = value.noise;
        self.noisy = self.noisy & !(1 << lane) | u64::from(value.noise != 0) << lane;
    }

    pub fn read(&self, world: World, into: &mut Lanes) {
        *into = self.bits;
        if world == World::Second {
            lanes_of(self.noisy).for_each(|lane| into[lane] ^= self.noise[lane]);
        }
    }

    /// Writes defined bits to the `active` lanes. The old bits that are set in `kept` remain.
    pub fn write(&mut self, active: u64, bits: &Lanes, kept: u32) {
        if active == u64::MAX && kept == 0 {
            (self.bits, self.noisy) = (*bits, 0);
            return;
        }
        let mut chosen = [0; LANES];
        spread(active, &mut chosen);
        for ((old, new), chosen) in self.bits.iter_mut().zip(bits).zip(chosen) {
            let written = chosen & !kept;
            *old = *old & !written | new & written;
        }
        if kept == 0 {
            self.noisy &= !active;
            return;
        }
        for lane in lanes_of(self.noisy & active) {
            self.set_lane(lane, Noisy { bits: self.bits[lane], noise: self.noise[lane] & kept });
        }
    }

    pub fn add_noise(&mut self, lane: usize, noise: u32) {
        let old = self.lane(lane);
        self.set_lane(lane, Noisy { noise: old.noise | noise, ..old });
    }
}

/// Where a register's noise came from, by line of the assembly.
#[derive(Clone, Copy)]
pub enum Origin {
    Initial,
    Read { register: Register, line: u32 },
    Loaded { line: u32 },
    ScalarLoad { line: u32 },
}

pub struct Wave {
    /// The line of the instruction that is running.
    pub line: u32,
    scalars: [Noisy<u32>; V0],
    vectors: Vec<VectorRegister>,
    origins: Vec<Origin>,
}

impl Wave {
    /// A wave with every register below `end` undefined.
    pub fn new(end: Register) -> Self {
        let by_lane: Lanes = std::array::from_fn(garbage);
        let vector = |register| VectorRegister {
            bits: by_lane.map(|bits| bits ^ garbage(register * LANES)),
            noise: [u32::MAX; LANES],
            noisy: u64::MAX,
        };
        Self {
            line: 0,
            scalars: std::array::from_fn(|at| Noisy { bits: garbage(at), noise: u32::MAX }),
            vectors: (V0..end).map(vector).collect(),
            origins: vec![Origin::Initial; COUNT],
        }
    }

    pub fn exec(&self) -> u64 {
        self.scalar(Span::new(EXEC, 2)).bits
    }

    /// The value of one or two scalar registers.
    #[inline]
    pub fn scalar(&self, span: Span) -> Noisy<u64> {
        let low = self.scalars[span.first];
        let high = if span.count > 1 { self.scalars[span.first + 1] } else { Noisy::default() };
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        Noisy { bits: join(low.bits, high.bits), noise: join(low.noise, high.noise) }
    }

    #[inline]
    pub fn set_scalar(&mut self, span: Span, value: Noisy<u64>) {
        self.scalars[span.first] = Noisy { bits: value.bits as u32, noise: value.noise as u32 };
        if span.count > 1 {
            let (bits, noise) = ((value.bits >> 32) as u32, (value.noise >> 32) as u32);
            self.scalars[span.first + 1] = Noisy { bits, noise };
        }
    }

    #[inline]
    pub fn vector(&self, register: Register) -> &VectorRegister {
        &self.vectors[register - V0]
    }

    #[inline]
    pub fn vector_mut(&mut self, register: Register) -> &mut VectorRegister {
        &mut self.vectors[register - V0]
    }

    /// The first register of `span` that has noise, for a vector register in one of the `lanes`.
    #[inline]
    pub fn noisy_register(&self, span: Span, lanes: u64) -> Option<Register> {
        span.registers().find(|&register| match span.is_vector() {
            true => self.vector(register).noisy & lanes != 0,
            false => self.scalars[register].noise != 0,
        })
    }

    /// Fails if `span` has noise, which would then reach `what`.
    #[inline]
    pub fn require_defined(&self, span: Span, lanes: u64, what: &str) -> Result<(), String> {
        self.noisy_register(span, lanes).map_or(Ok(()), |at| Err(self.undefined(at, what)))
    }

    /// The origin of noise that the running instruction takes from `register`.
    pub fn origin(&self, register: Register) -> Origin {
        match self.origins[register] {
            Origin::Initial => Origin::Read { register, line: self.line },
            older => older,
        }
    }

    pub fn blame(&mut self, span: Span, origin: Origin) {
        self.origins[span.registers()].fill(origin);
    }

    #[cold]
    pub fn undefined(&self, register: Register, what: &str) -> String {
        let reason = match self.origins[register] {
            Origin::Initial => "has not been written".to_owned(),
            Origin::Read { register, line } => {
                format!(
                    "depends on {}, which line {line} read before it was written",
                    Name(register)
                )
            }
            Origin::Loaded { line } => {
                format!("depends on memory that held no defined value when line {line} loaded it")
            }
            Origin::ScalarLoad { line } => format!(
                "depends on the scalar load at line {line}, of bytes that are out of bounds or \
                 that the kernel has written"
            ),
        };
        format!("an undefined value reaches {what}: {} {reason}", Name(register))
    }
}

/// Arbitrary bits, the same in every run.
pub fn garbage(seed: usize) -> u32 {
    (seed as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9)
}

/// The numbers of the bits that are set in `mask`.
#[inline]
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Turns each bit of `mask` into a word of all ones or all zeros.
pub fn spread(mask: u64, into: &mut Lanes) {
    const BITS: [u32; 32] = {
        let (mut bits, mut at) = ([0; 32], 0);
        while at < 32 {
            bits[at] = 1 << at;
            at += 1;
        }
        bits
    };
    for (half, word) in into.chunks_exact_mut(32).zip([mask as u32, (mask >> 32) as u32]) {
        for (lane, bit) in half.iter_mut().zip(BITS) {
            *lane = if word & bit == bit { u32::MAX } else { 0 };
        }
    }
}
