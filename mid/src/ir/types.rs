//! The types of values, and alignments.

/// Integers have no sign: the operations on them do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// Of an instruction that has no result.
    Void,
    /// A truth value. It is never loaded, stored, passed or returned.
    I1,
    I8,
    I16,
    I32,
    I64,
    F16,
    BF16,
    F32,
    F64,
}

impl Type {
    pub const fn bits(self) -> u32 {
        match self {
            Type::Void => 0,
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 | Type::F16 | Type::BF16 => 16,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::BF16 | Type::F32 | Type::F64)
    }

    pub const fn is_int(self) -> bool {
        matches!(self, Type::I1 | Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// The integer type of the same width.
    pub const fn as_int(self) -> Type {
        match self {
            Type::F16 | Type::BF16 => Type::I16,
            Type::F32 => Type::I32,
            Type::F64 => Type::I64,
            other => other,
        }
    }

    /// The widest integer type that has at most `limit` bytes, and fits in `room`.
    pub fn widest_int(limit: u64, room: u32) -> Type {
        let fits = |ty: &Type| u64::from(ty.bytes()) <= limit.min(room.into());
        [Type::I64, Type::I32, Type::I16].into_iter().find(fits).unwrap_or(Type::I8)
    }

    /// The value with every bit set.
    pub const fn mask(self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.bits())
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Reads `bits` as a signed integer of this width.
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align(u8);

impl Align {
    pub const BYTE: Align = Align(0);

    /// The largest power of two that divides `bytes`.
    pub const fn new(bytes: u64) -> Align {
        Align(bytes.trailing_zeros() as u8)
    }

    pub const fn of(ty: Type) -> Align {
        Align::new(ty.bytes() as u64)
    }

    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    pub const fn log2(self) -> u32 {
        self.0 as u32
    }

    /// What is known of an address `offset` bytes past one with this alignment.
    pub const fn at_offset(self, offset: u64) -> Align {
        Align::new(self.bytes() | offset)
    }
}
