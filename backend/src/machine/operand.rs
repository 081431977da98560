//! The operands of machine instructions: above all registers, virtual and real.

use cranelift_entity::entity_impl;
use minicc_mid::ir::{Slot, Symbol};
use std::ops::{BitOr, Range, Sub};

/// A virtual register: a value that is defined once.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// ARM's registers, and a GPU's registers that all lanes share.
    Scalar,
    /// A GPU's registers that hold a word for each lane.
    Vector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub bank: Bank,
    /// In adjacent 32-bit registers.
    pub width: u8,
}

impl Class {
    pub const fn word(bank: Bank) -> Class {
        Class { bank, width: 1 }
    }

    /// What must divide the number of the first register.
    pub fn align(self) -> u8 {
        self.width.min(if self.bank == Bank::Scalar { 4 } else { 2 })
    }
}

/// Some adjacent words of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub vreg: VReg,
    pub first: u8,
    pub class: Class,
}

impl Part {
    pub fn word(self, index: u8) -> Part {
        Part { first: self.first + index, class: Class::word(self.class.bank), ..self }
    }

    pub fn words(self) -> impl Iterator<Item = Part> {
        (0..self.class.width).map(move |index| self.word(index))
    }

    pub fn read(self) -> Operand {
        Operand::Reg(RegOperand {
            vreg: Some(self.vreg),
            first: self.first,
            ..RegOperand::unnamed(self.class)
        })
    }

    pub fn write(self) -> Operand {
        self.read().with(|operand| operand.is_def = true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegOperand {
    /// None if the instruction names a real register itself.
    pub vreg: Option<VReg>,
    pub first: u8,
    pub class: Class,
    /// The first real register. If it is set before allocation, the allocator must obey it.
    pub index: Option<u8>,
    pub is_def: bool,
    /// Set by liveness: nothing reads the value after this instruction.
    pub is_last: bool,
    /// Not written in the assembly, as a call's arguments are not.
    pub is_implicit: bool,
    /// The result overwrites this operand, which must have no other use.
    pub is_tied: bool,
    /// A GPU's source modifiers. The absolute value is taken first.
    pub abs: bool,
    pub neg: bool,
}

impl RegOperand {
    pub(super) const fn unnamed(class: Class) -> Self {
        Self {
            vreg: None,
            first: 0,
            class,
            index: None,
            is_def: false,
            is_last: false,
            is_implicit: false,
            is_tied: false,
            abs: false,
            neg: false,
        }
    }

    /// The real registers, if they are known.
    pub fn indices(&self) -> impl Iterator<Item = u8> + use<> {
        let width = self.class.width;
        self.index.into_iter().flat_map(move |index| (0..width).map(move |word| index + word))
    }

    pub fn overlaps(&self, other: &RegOperand) -> bool {
        let Some((mine, theirs)) = self.index.zip(other.index) else { return false };
        self.class.bank == other.class.bank
            && match mine.checked_sub(theirs) {
                Some(distance) => distance < other.class.width,
                None => theirs - mine < self.class.width,
            }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Symbol(Symbol, i32),
    /// An offset into one area of the stack frame.
    Frame(Area, i32),
    /// Written as it stands, like `0.5` or `memcpy`.
    Name(&'static str),
    /// A word and perhaps a number that qualify the instruction, like `lsl #2` or `offset:16`.
    Modifier(&'static str, Option<i16>),
    /// Joined to the mnemonic, like ARM's conditions.
    Suffix(&'static str),
    /// An index into the function's `texts`.
    Text(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Slot(Slot),
    Spills,
    /// The arguments that this function was given on the stack, and those that it passes.
    Incoming,
    Outgoing,
}

impl Operand {
    /// A read of real registers.
    pub const fn real(class: Class, index: u8) -> Operand {
        Operand::Reg(RegOperand { index: Some(index), ..RegOperand::unnamed(class) })
    }

    pub fn as_register(&self) -> Option<&RegOperand> {
        match self {
            Operand::Reg(register) => Some(register),
            _ => None,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut RegOperand)) -> Operand {
        if let Operand::Reg(register) = &mut self {
            change(register);
        }
        self
    }

    pub fn written(self) -> Operand {
        self.with(|operand| operand.is_def = true)
    }

    pub fn implicit(self) -> Operand {
        self.with(|operand| operand.is_implicit = true)
    }

    /// The old contents of a result that is written only in part.
    pub fn tied(self) -> Operand {
        self.implicit().with(|operand| operand.is_tied = true)
    }

    /// An operand that the calling convention puts in a certain register.
    pub fn pinned(self, index: u8) -> Operand {
        self.implicit().with(|operand| operand.index = Some(index))
    }

    /// Whether both name the same real registers.
    pub fn is_same_register(&self, other: &Operand) -> bool {
        let place =
            |operand: &Operand| operand.as_register().and_then(|it| Some((it.class, it.index?)));
        place(self).is_some() && place(self) == place(other)
    }
}

/// Real registers of one bank.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegSet([u64; 4]);

impl RegSet {
    /// Made whole, since a set whose one word has just been written is slow to read back.
    fn only(index: u8) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == usize::from(index / 64)) << (index % 64)))
    }

    pub fn contains(&self, index: u8) -> bool {
        self.0[usize::from(index / 64)] >> (index % 64) & 1 == 1
    }

    pub fn insert(&mut self, index: u8) {
        *self = *self | Self::only(index);
    }

    pub fn remove(&mut self, index: u8) {
        *self = *self - Self::only(index);
    }

    pub fn is_empty(&self) -> bool {
        self.0 == [0; 4]
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// In ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let (mut word, mut bits) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                word += 1;
                bits = *self.0.get(word)?;
            }
            let index = (64 * word as u32 + bits.trailing_zeros()) as u8;
            bits &= bits - 1;
            Some(index)
        })
    }
}

impl From<Range<u8>> for RegSet {
    fn from(range: Range<u8>) -> Self {
        range.collect()
    }
}

impl FromIterator<u8> for RegSet {
    fn from_iter<I: IntoIterator<Item = u8>>(indices: I) -> Self {
        let mut set = Self::default();
        indices.into_iter().for_each(|index| set.insert(index));
        set
    }
}

impl BitOr for RegSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }
}
