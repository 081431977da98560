//! One numbering for all of a wave's registers, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign};

/// `s0` is 0. The numbers are the simulator's own, not the hardware's.
pub type Register = usize;

pub const VCC: Register = 106;
pub const M0: Register = 108;
pub const SCC: Register = 109;
pub const EXEC: Register = 110;
/// Takes a result that is not wanted.
pub const NULL: Register = 112;
pub const V0: Register = 128;
/// The accumulation registers: a second bank of vector registers.
pub const A0: Register = V0 + 256;
pub const COUNT: usize = A0 + 256;

/// Consecutive registers that hold one value, the low word first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: Register,
    pub count: usize,
}

impl Span {
    pub const fn new(first: Register, count: usize) -> Self {
        Self { first, count }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Some(&(_, span)) = SPECIAL.iter().find(|(name, _)| *name == text) {
            return Some(span);
        }
        let (bank, numbers) = text.split_at_checked(1)?;
        let (base, size) = match bank {
            "s" => (0, VCC),
            "v" => (V0, A0 - V0),
            "a" => (A0, COUNT - A0),
            _ => return None,
        };
        let range = numbers.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let (low, high) = range.map_or((numbers, numbers), |r| r.split_once(':').unwrap_or((r, r)));
        let (low, high): (usize, usize) = (low.parse().ok()?, high.parse().ok()?);
        (low <= high && high < size).then(|| Self::new(base + low, high - low + 1))
    }

    pub fn is_vector(self) -> bool {
        self.first >= V0
    }

    pub fn registers(self) -> std::ops::Range<Register> {
        self.first..self.first + self.count
    }
}

const SPECIAL: &[(&str, Span)] = &[
    ("vcc", Span::new(VCC, 2)),
    ("vcc_lo", Span::new(VCC, 1)),
    ("vcc_hi", Span::new(VCC + 1, 1)),
    ("exec", Span::new(EXEC, 2)),
    ("exec_lo", Span::new(EXEC, 1)),
    ("exec_hi", Span::new(EXEC + 1, 1)),
    ("m0", Span::new(M0, 1)),
    ("scc", Span::new(SCC, 1)),
    ("src_scc", Span::new(SCC, 1)),
];

/// Prints a register as assembly spells it.
pub struct Name(pub Register);

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match SPECIAL.iter().find(|(_, span)| *span == Span::new(self.0, 1)) {
            Some((name, _)) => f.write_str(name),
            None if self.0 >= A0 => write!(f, "a{}", self.0 - A0),
            None if self.0 >= V0 => write!(f, "v{}", self.0 - V0),
            None => write!(f, "s{}", self.0),
        }
    }
}

/// A bit for each register, and then one for the high half of each of `v0` to `v255`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; (COUNT + A0 - V0) / 64]);

impl RegisterSet {
    /// One half of each register. Only plain vector registers have a high half of their own.
    pub fn halves(span: Span, high: bool) -> Self {
        let mut set = Self::default();
        for register in span.registers() {
            let bit =
                if high && (V0..A0).contains(&register) { COUNT + register - V0 } else { register };
            set.0[bit / 64] |= 1 << (bit % 64);
        }
        set
    }

    pub fn first(&self) -> Option<Register> {
        let word = self.0.iter().position(|&bits| bits != 0)?;
        let bit = word * 64 + self.0[word].trailing_zeros() as usize;
        Some(if bit < COUNT { bit } else { bit - COUNT + V0 })
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |common, (a, b)| common | a & b) != 0
    }

    pub fn without(self, other: Self) -> Self {
        self & Self(other.0.map(|bits| !bits))
    }

    pub fn scalars(self) -> Self {
        Self(std::array::from_fn(|word| if word < V0 / 64 { self.0[word] } else { 0 }))
    }

    pub fn vectors(self) -> Self {
        self.without(self.scalars())
    }
}

impl From<Span> for RegisterSet {
    fn from(span: Span) -> Self {
        Self::halves(span, false) | Self::halves(span, true)
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign<Span> for RegisterSet {
    fn bitor_assign(&mut self, span: Span) {
        *self = *self | span.into();
    }
}
