//! Finds the integer instructions that do the work of two operations.

use super::super::opcodes::*;
use super::super::{VCC, VGPR, VGPR_PAIR};
use super::Gpu;
use super::operands::Source;
use crate::machine::*;
use minicc_mid::analysis::known_zeros;
use minicc_mid::ir::*;

/// An operation, one that gives it an operand, and the instruction that takes the inner one's two
/// operands and then the outer one's other.
const NESTED: [(Op, Op, &Opcode); 6] = [
    (Op::IAdd, Op::Shl, &V_LSHL_ADD_U32),
    (Op::IAdd, Op::IAdd, &V_ADD3_U32),
    (Op::Shl, Op::IAdd, &V_ADD_LSHL_U32),
    (Op::Or, Op::Shl, &V_LSHL_OR_B32),
    (Op::Or, Op::And, &V_AND_OR_B32),
    (Op::Or, Op::Or, &V_OR3_B32),
];

/// A 64-bit product of two words.
pub struct WideProduct {
    factor: Value,
    other: Factor,
    is_signed: bool,
}

enum Factor {
    Known(u32),
    Unknown(Value),
}

impl Gpu<'_> {
    /// Selects a 32-bit operation together with the one that gives it an operand, if it can.
    pub fn try_fuse(&mut self, result: Part, op: Op, [a, b]: [Value; 2]) -> bool {
        let op = if op == Op::PtrAdd { Op::IAdd } else { op };
        let orders = [(a, b), (b, a)].into_iter().take(if op.is_commutative() { 2 } else { 1 });
        for (inner, other) in orders {
            let Some(Pure { op: first, args: [x, y, _], .. }) =
                self.visible(inner).filter(|it| it.op.arity() == 2)
            else {
                continue;
            };
            let is_same_unit = self.is_vector(inner) == (result.class.bank == Bank::Vector);
            if self.is_foldable(inner)
                && is_same_unit
                && self.fuse(result, [op, first], [x, y, other])
            {
                return true;
            }
        }
        let is_short =
            op == Op::IMul && result.class.bank == Bank::Vector && self.fit_24_bits([a, b]);
        if is_short {
            let sources = [self.source(a), self.source(b)];
            self.alu(&V_MUL_U32_U24, result, &sources);
        }
        is_short
    }

    fn fuse(&mut self, result: Part, ops: [Op; 2], operands @ [x, y, other]: [Value; 3]) -> bool {
        let known = operands.map(|operand| self.func.as_bits(operand));
        let opcode = match (result.class.bank, ops, known) {
            (Bank::Scalar, [Op::IAdd, Op::Shl], [_, Some(by @ 1..=4), _]) => {
                let opcode =
                    [&S_LSHL1_ADD_U32, &S_LSHL2_ADD_U32, &S_LSHL3_ADD_U32, &S_LSHL4_ADD_U32];
                let sources = [self.source(x), self.source(other)];
                self.alu(opcode[by as usize - 1], result, &sources);
                return true;
            }
            (Bank::Scalar, ..) => None,
            (_, [Op::And, Op::LShr], [_, Some(by @ ..32), Some(mask @ ..0xffff_ffff)])
                if (mask + 1).is_power_of_two() && self.func.ty(x) == Type::I32 =>
            {
                let word = self.source(x);
                self.alu(&V_BFE_U32, result, &[word, (by as u32).into(), mask.count_ones().into()]);
                return true;
            }
            (_, [Op::IAdd, Op::IMul], _) if self.fit_24_bits([x, y]) => Some(&V_MAD_U32_U24),
            (_, [Op::IAdd, Op::IMul], _) if !self.chip.aligns_pairs => Some(&V_MAD_U64_U32),
            (_, [Op::Xor, Op::Xor], _) if self.chip.has_triple_xor => Some(&V_XOR3_B32),
            _ => NESTED.iter().find(|row| [row.0, row.1] == ops).map(|row| row.2),
        };
        let Some(opcode) = opcode.filter(|_| self.fit_one_instruction(&operands)) else {
            return false;
        };
        let mut sources = operands.map(|operand| self.source(operand));
        if opcode.traits & WRITES_EARLY == 0 {
            self.alu(opcode, result, &sources);
            return true;
        }
        // Only the low half is kept, so the addend's high half may be whatever lies next to it.
        if let Source::Bits(bits, _) = sources[2] {
            sources[2] = Source::Bits(Type::I32.sign_extend(bits) as u64, Type::I64);
        } else {
            sources[2] = self.in_bank(sources[2], Bank::Vector).into();
        }
        let (both, high) = (self.out.machine.new_vreg(VGPR_PAIR), self.out.machine.new_vreg(VGPR));
        self.valu(opcode, &[both.write(), self.discarded_mask()], &sources);
        self.out.emit(&SPLIT, [result.write(), high.write(), both.read()]);
        true
    }

    fn fit_24_bits(&self, factors: [Value; 2]) -> bool {
        factors
            .iter()
            .all(|&it| self.func.ty(it) == Type::I32 && !known_zeros(self.func, it) < 1 << 24)
    }

    /// Whether a long encoding can take all of these as they are.
    fn fit_one_instruction(&self, operands: &[Value]) -> bool {
        let (mut scalars, mut literals) = (0, 0);
        for &operand in operands {
            match self.func.as_bits(operand) {
                Some(bits) => literals += usize::from(!Source::from(bits as u32).is_inline()),
                None => scalars += usize::from(!self.is_vector(operand)),
            }
        }
        literals <= usize::from(self.chip.has_long_literals)
            && scalars + literals <= self.chip.constant_bus
    }

    /// For a carry that nothing reads.
    pub fn discarded_mask(&self) -> Operand {
        if self.chip.has_null_register { Operand::Name("null") } else { VCC.written() }
    }

    /// Selects a choice between the two values that its condition compares.
    pub fn try_extreme(&mut self, result: Part, [condition, then, other]: [Value; 3]) -> bool {
        let Some(Pure { op, args: [a, b, _], .. }) = self.visible(condition) else { return false };
        let opcodes = match op {
            Op::SLt | Op::SLe => [[&S_MIN_I32, &S_MAX_I32], [&V_MIN_I32, &V_MAX_I32]],
            Op::ULt | Op::ULe => [[&S_MIN_U32, &S_MAX_U32], [&V_MIN_U32, &V_MAX_U32]],
            _ => return false,
        };
        let which = [[a, b], [b, a]].iter().position(|&arms| arms == [then, other]);
        let Some(which) = which.filter(|_| self.func.ty(a) == Type::I32) else { return false };
        let opcode = opcodes[result.class.bank as usize][which];
        if !self.try_shuffled(opcode, result, [a, b]) {
            let sources = [self.source(a), self.source(b)];
            self.alu(opcode, result, &sources);
        }
        true
    }

    /// The word that a 64-bit value extends, and whether by its sign.
    fn extended_word(&self, value: Value) -> Option<(Value, bool)> {
        let [low, high, _] = self.visible_op(value, Op::Pair)?;
        let is_sign = |[of, by, _]: [Value; 3]| of == low && self.func.as_bits(by) == Some(31);
        let is_signed = self.visible_op(high, Op::AShr).is_some_and(is_sign);
        (is_signed || self.func.as_bits(high) == Some(0)).then_some((low, is_signed))
    }

    /// An index times the size of its element is one.
    pub fn wide_product(&self, value: Value) -> Option<WideProduct> {
        let scaled = |word, by: u64| {
            let (factor, is_signed) = self.extended_word(word).filter(|_| by < 31)?;
            Some(WideProduct { factor, other: Factor::Known(1 << by), is_signed })
        };
        let Pure { op, args: [a, b, _], .. } = self.visible(value)?;
        let second = (op == Op::Pair).then(|| self.visible(b)).flatten();
        match (op, self.visible_op(a, Op::IMul), second) {
            (Op::Shl, ..) => scaled(a, self.func.as_bits(b)?),
            (
                Op::Pair,
                Some([x, y, _]),
                Some(Pure { op: op @ (Op::UMulH | Op::SMulH), args, .. }),
            ) if args[..2] == [x, y] || args[..2] == [y, x] => Some(WideProduct {
                factor: x,
                other: Factor::Unknown(y),
                is_signed: op == Op::SMulH,
            }),
            _ => scaled(value, 0),
        }
    }

    pub fn multiply_add(&mut self, result: Part, product: WideProduct, addend: Source) {
        let other = match product.other {
            Factor::Known(bits) => bits.into(),
            Factor::Unknown(value) => self.source(value),
        };
        let factor = self.source(product.factor);
        let opcode = if product.is_signed { &V_MAD_I64_I32 } else { &V_MAD_U64_U32 };
        self.valu(opcode, &[result.write(), self.discarded_mask()], &[factor, other, addend]);
    }
}
