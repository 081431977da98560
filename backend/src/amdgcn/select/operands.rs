//! Finds where a value is, and fits operands to what an instruction's encoding can take.
//!
//! Whether a constant is free is decided by its bits and the operand's width, never through a host
//! float: in a float operand the inline integer -2 is the NaN `0xfffffffe`, and not -2.0.

use super::super::opcodes::*;
use super::super::{SGPR, SGPR_PAIR};
use super::Gpu;
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::SmallVec;

/// The floats that cost nothing, with their bits at 16, 32 and 64. The last is 1/(2π).
const INLINE_FLOATS: [(&str, [u64; 3]); 9] = [
    ("0.5", [0x3800, 0x3f00_0000, 0x3fe0_0000_0000_0000]),
    ("-0.5", [0xb800, 0xbf00_0000, 0xbfe0_0000_0000_0000]),
    ("1.0", [0x3c00, 0x3f80_0000, 0x3ff0_0000_0000_0000]),
    ("-1.0", [0xbc00, 0xbf80_0000, 0xbff0_0000_0000_0000]),
    ("2.0", [0x4000, 0x4000_0000, 0x4000_0000_0000_0000]),
    ("-2.0", [0xc000, 0xc000_0000, 0xc000_0000_0000_0000]),
    ("4.0", [0x4400, 0x4080_0000, 0x4010_0000_0000_0000]),
    ("-4.0", [0xc400, 0xc080_0000, 0xc010_0000_0000_0000]),
    ("0.15915494309189532", [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882]),
];

/// An operand as the instruction would like it.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The type is the operand's: it is a float only for a float instruction.
    Bits(u64, Type),
    Register {
        part: Part,
        abs: bool,
        neg: bool,
    },
    /// Must stay in its scalar registers.
    Mask(Part),
}

impl From<Part> for Source {
    fn from(part: Part) -> Self {
        Source::Register { part, abs: false, neg: false }
    }
}

impl From<u32> for Source {
    fn from(bits: u32) -> Self {
        Source::Bits(bits.into(), Type::I32)
    }
}

impl std::ops::Neg for Source {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Source::Bits(bits, ty) => Source::Bits(bits ^ ty.sign_bit(), ty),
            Source::Register { part, abs, neg } => Source::Register { part, abs, neg: !neg },
            Source::Mask(_) => unreachable!("a mask is not a float"),
        }
    }
}

impl Source {
    pub fn word(self, index: u8) -> Source {
        match self {
            Source::Bits(bits, ty) if ty.bits() == 64 => ((bits >> (32 * index)) as u32).into(),
            Source::Bits(bits, ty) => Source::Bits(bits, ty.as_int()),
            Source::Register { part, .. } | Source::Mask(part) => part.word(index).into(),
        }
    }

    fn inline(self) -> Option<Operand> {
        let Source::Bits(bits, ty) = self else { return None };
        let column = match ty {
            _ if (-16..=64).contains(&ty.sign_extend(bits)) => {
                return Some(Operand::Imm(ty.sign_extend(bits)));
            }
            Type::F16 => 0,
            Type::F32 | Type::I32 => 1,
            Type::F64 => 2,
            _ => return None,
        };
        INLINE_FLOATS.iter().find(|row| row.1[column] == bits).map(|row| Operand::Name(row.0))
    }

    pub fn is_inline(self) -> bool {
        self.inline().is_some()
    }

    /// A constant of up to 32 bits, as the word that follows the instruction.
    fn literal(self) -> Option<Operand> {
        match self {
            Source::Bits(bits, ty) if ty.bits() <= 32 => Some(Operand::Imm(bits as i64)),
            _ => None,
        }
    }

    fn is_in(self, bank: Bank) -> bool {
        matches!(self, Source::Register { part, .. } if part.class.bank == bank)
    }

    fn is_modified(self) -> bool {
        matches!(self, Source::Register { abs, neg, .. } if abs || neg)
    }
}

impl Gpu<'_> {
    /// If `value` only renames registers: the value that has them, and the first word that it takes.
    pub fn renamed(&mut self, value: Value) -> Option<(Value, u8)> {
        let Pure { op, args: [operand, ..], .. } = self.func.as_pure(value)?;
        match op {
            Op::Trunc | Op::Bitcast => Some((operand, 0)),
            Op::High => Some((operand, 1)),
            _ => self.out.is_extending_load(op, operand).then_some((operand, 0)),
        }
    }

    /// Where a value is now, as bits: in registers of either bank, or a constant.
    pub fn source(&mut self, value: Value) -> Source {
        self.words(value, 0, self.class(value, Bank::Scalar).width)
    }

    fn words(&mut self, value: Value, first: u8, width: u8) -> Source {
        let whole = if self.uniformity.escapes(value, self.out.block)
            && !self.uniformity.is_vector(value)
        {
            self.escaped_copy(value).into()
        } else if let Some((operand, offset)) = self.renamed(value) {
            return self.words(operand, first + offset, width);
        } else {
            match self.func[value] {
                Inst::Bits(bits) => Source::Bits(bits, self.func.ty(value).as_int()),
                Inst::Grid { query, axis } => self.coordinate(query, axis).into(),
                Inst::Symbol(symbol) if let Some(&offset) = self.shared.offsets.get(&symbol) => {
                    return self.windowed((offset as u32).into(), "src_shared_base", first, width);
                }
                Inst::Symbol(symbol) => self.symbol_address(symbol).into(),
                Inst::Slot(slot) => {
                    let offset = self.out.compute(
                        SGPR,
                        &FRAME_ADDRESS,
                        [Operand::Frame(Area::Slot(slot), 0)],
                    );
                    return self.windowed(offset.into(), "src_private_base", first, width);
                }
                _ => self.result(value).into(),
            }
        };
        if width == 1 { whole.word(first) } else { whole }
    }

    /// Words of a flat address in shared or private memory, whose high half the hardware provides.
    pub fn windowed(
        &mut self,
        offset: Source,
        window: &'static str,
        first: u8,
        width: u8,
    ) -> Source {
        if (first, width) == (0, 1) {
            return offset;
        }
        let high = self.out.compute(SGPR_PAIR, &S_MOV_B64, [Operand::Name(window)]).word(1);
        if width == 1 {
            high.into()
        } else {
            self.collected(Bank::Scalar, &[offset, high.into()]).into()
        }
    }

    /// The float that `value` is apart from its sign; whether the magnitude of that is taken; and
    /// whether it is then negated.
    pub fn without_sign(&self, mut value: Value) -> (Value, bool, bool) {
        let (mut abs, mut neg) = (false, false);
        while let Some(Pure { op: op @ (Op::FNeg | Op::FAbs), args: [operand, ..], .. }) =
            self.visible(value)
        {
            neg ^= op == Op::FNeg && !abs;
            abs |= op == Op::FAbs;
            value = operand;
        }
        (value, abs, neg)
    }

    /// An operand of a float instruction, which can negate it or take its magnitude for nothing.
    pub fn float_source(&mut self, value: Value) -> Source {
        let (value, abs, neg) = self.without_sign(value);
        let ty = self.func.ty(value);
        let source = match self.source(value) {
            Source::Bits(bits, _) => {
                Source::Bits(bits & if abs { ty.mask() >> 1 } else { ty.mask() }, ty)
            }
            Source::Register { part, .. } | Source::Mask(part) => {
                Source::Register { part, abs, neg: false }
            }
        };
        if neg { -source } else { source }
    }

    pub fn vector(&mut self, value: Value) -> Part {
        let source = self.source(value);
        self.in_bank(source, Bank::Vector)
    }

    /// Registers of `bank` that hold the source, without its modifiers.
    pub fn in_bank(&mut self, source: Source, bank: Bank) -> Part {
        match source {
            Source::Bits(_, ty) if ty.bits() == 64 => {
                self.collected(bank, &[source.word(0), source.word(1)])
            }
            Source::Bits(bits, _) => {
                let (word, is_vector) = (Source::from(bits as u32), bank == Bank::Vector);
                let operand = word.inline().unwrap_or(Operand::Imm(bits as i64));
                let opcode = if is_vector { &V_MOV_B32 } else { &S_MOV_B32 };
                *self
                    .numbers
                    .entry((is_vector, bits as u32))
                    .or_insert_with(|| self.out.constant(bank, opcode, operand))
            }
            Source::Register { part, .. } | Source::Mask(part) if part.class.bank == bank => part,
            Source::Register { part, .. } | Source::Mask(part) => {
                assert_eq!(bank, Bank::Vector, "a scalar instruction has only scalar operands");
                let copy = self.out.machine.new_vreg(Class { bank, ..part.class });
                self.move_to(copy, part.into());
                copy
            }
        }
    }

    /// Adjacent registers that hold the sources in turn.
    pub fn collected(&mut self, bank: Bank, sources: &[Source]) -> Part {
        let parts: SmallVec<[Part; 2]> =
            sources.iter().map(|&source| self.in_bank(source, bank)).collect();
        let class = Class { bank, width: parts.iter().map(|part| part.class.width).sum() };
        self.out.compute(class, &COLLECT, parts.into_iter().map(Part::read))
    }

    pub fn move_to(&mut self, vector: Part, source: Source) {
        if vector.class.width == 2 && self.chip.has_wide_vector_ops {
            return self.alu(&V_MOV_B64, vector, &[source]);
        }
        self.word_by_word(vector, |gpu, word, index| {
            gpu.alu(&V_MOV_B32, word, &[source.word(index)])
        });
    }

    /// Emits a scalar or vector instruction that has one result.
    pub fn alu(&mut self, opcode: &'static Opcode, result: Part, sources: &[Source]) {
        if opcode.traits & VALU != 0 {
            return self.valu(opcode, &[result.write()], sources);
        }
        let sources = self.scalar_operands(sources);
        self.out.emit(opcode, [result.write()].into_iter().chain(sources));
    }

    /// A scalar instruction takes one literal.
    pub fn scalar_operands(&mut self, sources: &[Source]) -> Operands {
        let mut has_literal = false;
        let mut fit = |source: Source| {
            let mut literal =
                || source.literal().filter(|_| !std::mem::replace(&mut has_literal, true));
            source
                .inline()
                .or_else(&mut literal)
                .unwrap_or_else(|| self.in_bank(source, Bank::Scalar).read())
        };
        sources.iter().map(|&source| fit(source)).collect()
    }

    pub fn valu(&mut self, opcode: &'static Opcode, leading: &[Operand], sources: &[Source]) {
        let operands = self.vector_operands(opcode, leading, sources);
        self.out.emit(opcode, operands);
    }

    /// A vector instruction reads only so many scalar registers and literals, over the constant bus.
    /// The other sources that are neither inline nor in vector registers are copied to some.
    pub fn vector_operands(
        &mut self,
        opcode: &'static Opcode,
        leading: &[Operand],
        sources: &[Source],
    ) -> Operands {
        let mut sources: SmallVec<[Source; 3]> = sources.into();
        if opcode.traits & COMMUTES != 0 && !sources[1].is_in(Bank::Vector) {
            sources.swap(0, 1);
        }
        let is_short = opcode.traits & SHORT != 0
            && sources[1..].iter().all(|source| source.is_in(Bank::Vector))
            && !sources.iter().any(|source| source.is_modified());
        let mut takes_literal =
            is_short || (self.chip.has_long_literals && opcode.traits & SELECTS == 0);
        let capacity = if opcode.traits & NARROW_BUS != 0 { 1 } else { self.chip.constant_bus };
        let mut room =
            capacity - sources.iter().filter(|source| matches!(source, Source::Mask(_))).count();
        let mut take_room = || room.checked_sub(1).map(|left| room = left).is_some();

        let mut operands: Operands = leading.into();
        for source in sources {
            operands.push(source.inline().unwrap_or_else(|| match source {
                Source::Mask(mask) => mask.read(),
                Source::Bits(..) if !take_room() => self.in_bank(source, Bank::Vector).read(),
                Source::Bits(..) => {
                    let literal = source.literal().filter(|_| std::mem::take(&mut takes_literal));
                    literal.unwrap_or_else(|| self.in_bank(source, Bank::Scalar).read())
                }
                Source::Register { part, abs, neg } => {
                    let stays = part.class.bank == Bank::Scalar
                        && (operands.contains(&part.read()) || take_room());
                    let part = if stays { part } else { self.in_bank(source, Bank::Vector) };
                    part.read().with(|operand| (operand.abs, operand.neg) = (abs, neg))
                }
            }));
        }
        operands
    }
}
