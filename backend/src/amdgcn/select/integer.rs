//! Selects integer arithmetic, comparisons and selects, on either unit.

use super::super::opcodes::*;
use super::super::{SGPR, SGPR_PAIR, VGPR, VGPR_PAIR};
use super::Gpu;
use super::operands::Source;
use crate::machine::*;
use minicc_mid::ir::*;

/// The scalar and the vector instruction for an operation.
fn opcodes(op: Op, is_wide: bool) -> [&'static Opcode; 2] {
    match (op, is_wide) {
        (Op::IAdd | Op::PtrAdd, _) => [&S_ADD_U32, &V_ADD_U32],
        (Op::ISub, _) => [&S_SUB_U32, &V_SUB_U32],
        (Op::IMul, _) => [&S_MUL_I32, &V_MUL_LO_U32],
        (Op::UMulH, _) => [&S_MUL_HI_U32, &V_MUL_HI_U32],
        (Op::SMulH, _) => [&S_MUL_HI_I32, &V_MUL_HI_I32],
        (Op::And, _) => [&S_AND_B32, &V_AND_B32],
        (Op::Or, _) => [&S_OR_B32, &V_OR_B32],
        (Op::Xor, _) => [&S_XOR_B32, &V_XOR_B32],
        (Op::Shl, false) => [&S_LSHL_B32, &V_LSHLREV_B32],
        (Op::LShr, false) => [&S_LSHR_B32, &V_LSHRREV_B32],
        (Op::AShr, false) => [&S_ASHR_I32, &V_ASHRREV_I32],
        (Op::Shl, true) => [&S_LSHL_B64, &V_LSHLREV_B64],
        (Op::LShr, true) => [&S_LSHR_B64, &V_LSHRREV_B64],
        (Op::AShr, true) => [&S_ASHR_I64, &V_ASHRREV_I64],
        (Op::Clz, _) => [&S_FLBIT_I32_B32, &V_FFBH_U32],
        (Op::Ctz, _) => [&S_FF1_I32_B32, &V_FFBL_B32],
        _ => unreachable!("legalization leaves no {op:?}"),
    }
}

/// The end of a comparison's name. The scalar unit spells "not equal" as "less or greater".
fn comparison(op: Op, ty: Type, bank: Bank) -> &'static str {
    let suffixes = match op {
        Op::IEq => ["_eq_u32", "_eq_u64"],
        Op::INe if bank == Bank::Scalar => ["_lg_u32", "_lg_u64"],
        Op::INe => ["_ne_u32", "_ne_u64"],
        Op::SLt => ["_lt_i32", "_lt_i64"],
        Op::SLe => ["_le_i32", "_le_i64"],
        Op::ULt => ["_lt_u32", "_lt_u64"],
        _ => ["_le_u32", "_le_u64"],
    };
    suffixes[usize::from(ty == Type::I64)]
}

impl Gpu<'_> {
    pub fn integer(&mut self, value: Value, op: Op, [a, b, c]: [Value; 3]) {
        let result = self.result(value);
        let bank = result.class.bank;
        match op {
            _ if self.func.ty(value) == Type::I1 => self.truth(value, op, a, b),
            Op::Select if self.try_extreme(result, [a, b, c]) => {}
            Op::Pack => self.pack(value, [a, b]),
            Op::Pair
                if bank == Bank::Vector
                    && self.func.as_op(a, Op::IMul).is_some()
                    && let Some(product) = self.wide_product(value) =>
            {
                self.multiply_add(result, product, Source::Bits(0, Type::I64))
            }
            Op::Select => {
                let arms = [self.source(b), self.source(c)];
                self.select(result, a, arms);
            }
            Op::ZExt | Op::SExt if self.func.ty(a) == Type::I1 => {
                self.select(result, a, [if op == Op::ZExt { 1 } else { u32::MAX }.into(), 0.into()])
            }
            Op::ZExt | Op::SExt => self.extend(result, op, a),
            Op::Pair => {
                let halves = [a, b].map(|half| {
                    let source = self.source(half);
                    self.in_bank(source, bank).read()
                });
                self.out.emit(&COLLECT, [result.write(), halves[0], halves[1]]);
            }
            Op::AddC | Op::SubB => self.with_carry(result, op, [a, b, c]),
            Op::IAdd | Op::PtrAdd if result.class.width == 2 => self.add_wide(result, a, b),
            Op::Clz | Op::Ctz | Op::Popcnt | Op::BSwap => self.count_or_swap(result, op, a),
            _ if result.class.width == 1
                && self.try_shuffled(opcodes(op, false)[bank as usize], result, [a, b]) => {}
            _ if self.func.ty(value) == Type::I32 && self.try_fuse(result, op, [a, b]) => {}
            _ => {
                let sources = [self.source(a), self.source(b)];
                self.binary(result, op, sources);
            }
        }
    }

    pub fn binary(&mut self, result: Part, op: Op, [left, right]: [Source; 2]) {
        let is_reversed =
            result.class.bank == Bank::Vector && matches!(op, Op::Shl | Op::LShr | Op::AShr);
        let opcode = opcodes(op, result.class.width == 2)[result.class.bank as usize];
        self.alu(opcode, result, &if is_reversed { [right, left] } else { [left, right] });
    }

    fn truth(&mut self, value: Value, op: Op, a: Value, b: Value) {
        let mask = self.result(value);
        let negated = self
            .func
            .as_not(value)
            .filter(|&it| self.out.has_one_use(it))
            .and_then(|it| self.visible(it));
        match op {
            _ if let Some(inner) = negated.filter(|it| it.op.is_float_comparison()) => {
                self.float_compare(mask, inner, true)
            }
            Op::And | Op::Or | Op::Xor => {
                let opcode = [(Op::And, &S_AND), (Op::Or, &S_OR)].into_iter().find(|it| it.0 == op);
                let sources = [a, b].map(|it| {
                    self.func
                        .as_bits(it)
                        .map_or_else(|| self.mask(it).read(), |bit| Operand::Imm(-(bit as i64)))
                });
                self.out
                    .emit(opcode.map_or(&S_XOR, |it| it.1), [mask.write(), sources[0], sources[1]]);
            }
            _ if !self.is_vector(value) => {
                self.set_scc(value);
                self.out.emit(&S_CSELECT, [mask.write(), Operand::Imm(-1), Operand::Imm(0)]);
            }
            _ => {
                let sources = [self.source(a), self.source(b)];
                if op == Op::Carry {
                    let sum = self.out.machine.new_vreg(VGPR);
                    return self.valu(&V_ADD_CO_U32, &[sum.write(), mask.write()], &sources);
                }
                let suffix = Operand::Suffix(comparison(op, self.func.ty(a), Bank::Vector));
                self.valu(&V_CMP, &[suffix, mask.write()], &sources);
            }
        }
    }

    /// Sets the scalar condition bit from a uniform truth value. Nearly every scalar instruction
    /// overwrites it, so its user must have found its other operands already.
    pub fn set_scc(&mut self, truth: Value) {
        let (suffix, sources) = match self.visible(truth) {
            Some(Pure { op, args: [a, b, _], .. }) if op.gives_truth() => {
                let sources = [self.source(a), self.source(b)];
                if op == Op::Carry {
                    self.temporary(SGPR, &S_ADD_U32, &sources);
                    return;
                }
                (comparison(op, self.func.ty(a), Bank::Scalar), sources)
            }
            _ => (
                if self.chip.lanes == 32 { "_lg_u32" } else { "_lg_u64" },
                [self.mask(truth).into(), 0.into()],
            ),
        };
        let operands = self.scalar_operands(&sources);
        self.out.emit(&S_CMP, [Operand::Suffix(suffix)].into_iter().chain(operands));
    }

    fn select(&mut self, result: Part, condition: Value, [then, other]: [Source; 2]) {
        if result.class.bank == Bank::Vector {
            let mask = self.mask(condition);
            return self.choose(result, mask, then, other);
        }
        self.set_scc(condition);
        self.alu(
            if result.class == SGPR_PAIR { &S_CSELECT_B64 } else { &S_CSELECT_B32 },
            result,
            &[then, other],
        );
    }

    fn extend(&mut self, result: Part, op: Op, operand: Value) {
        let (from, bank) = (self.func.ty(operand), result.class.bank);
        let (word, start) =
            if bank == Bank::Vector { self.bit_field(operand) } else { (operand, 0) };
        let source = self.source(word);
        match (op, bank) {
            (Op::ZExt, _) if start == 0 => {
                self.binary(result, Op::And, [source, (from.mask() as u32).into()])
            }
            (_, Bank::Vector) => {
                let opcode = if op == Op::ZExt { &V_BFE_U32 } else { &V_BFE_I32 };
                self.alu(opcode, result, &[source, start.into(), from.bits().into()])
            }
            (_, Bank::Scalar) => self.alu(
                if from == Type::I8 { &S_SEXT_I32_I8 } else { &S_SEXT_I32_I16 },
                result,
                &[source],
            ),
        }
    }

    fn with_carry(&mut self, result: Part, op: Op, [a, b, carry]: [Value; 3]) {
        let (left, right) = (self.source(a), self.source(b));
        let [scalar, vector] = if op == Op::AddC {
            [&S_ADDC_U32, &V_ADDC_CO_U32]
        } else {
            [&S_SUBB_U32, &V_SUBB_CO_U32]
        };
        if result.class.bank == Bank::Scalar {
            self.set_scc(carry);
            return self.alu(scalar, result, &[left, right]);
        }
        let carry = Source::Mask(self.mask(carry));
        self.valu(vector, &[result.write(), self.discarded_mask()], &[left, right, carry]);
    }

    fn add_wide(&mut self, result: Part, a: Value, b: Value) {
        for (term, other) in [(b, a), (a, b)].into_iter().filter(|_| result.class == VGPR_PAIR) {
            if let Some(product) = self.wide_product(term) {
                let addend = self.source(other);
                return self.multiply_add(result, product, addend);
            }
            // The 64-bit instruction, where there is one, shifts by 4 at most.
            if let Some([index, by, _]) = self.visible_op(term, Op::Shl)
                && let Some(by @ ..5) = self.func.as_bits(by)
                && self.chip.has_wide_vector_ops
                && self.is_vector(term)
            {
                let sources = [self.source(index), (by as u32).into(), self.source(other)];
                return self.alu(&V_LSHL_ADD_U64, result, &sources);
            }
        }
        let (left, right) = (self.source(a), self.source(b));
        self.add_pairs(result, left, right);
    }

    pub fn add_pairs(&mut self, result: Part, left: Source, right: Source) {
        if result.class.bank == Bank::Vector && self.chip.has_wide_vector_ops {
            return self.alu(&V_LSHL_ADD_U64, result, &[left, 0.into(), right]);
        }
        let carry = self.out.machine.new_vreg(self.chip.mask());
        self.word_by_word(result, |gpu, word, index| {
            let (left, right) = (left.word(index), right.word(index));
            match (word.class.bank, index) {
                (Bank::Scalar, 0) => gpu.alu(&S_ADD_U32, word, &[left, right]),
                (Bank::Scalar, _) => gpu.alu(&S_ADDC_U32, word, &[left, right]),
                (Bank::Vector, 0) => {
                    gpu.valu(&V_ADD_CO_U32, &[word.write(), carry.write()], &[left, right])
                }
                (Bank::Vector, _) => gpu.valu(
                    &V_ADDC_CO_U32,
                    &[word.write(), gpu.discarded_mask()],
                    &[left, right, Source::Mask(carry)],
                ),
            }
        });
    }

    fn count_or_swap(&mut self, result: Part, op: Op, operand: Value) {
        let (source, bank) = (self.source(operand), result.class.bank);
        match op {
            Op::BSwap => self.alu(&V_PERM_B32, result, &[0.into(), source, 0x0001_0203.into()]),
            Op::Popcnt if bank == Bank::Scalar => self.alu(&S_BCNT1_I32_B32, result, &[source]),
            Op::Popcnt => self.alu(&V_BCNT_U32_B32, result, &[source, 0.into()]),
            _ => {
                // The hardware counts -1 for zero.
                let count =
                    self.temporary(result.class, opcodes(op, false)[bank as usize], &[source]);
                self.alu([&S_MIN_U32, &V_MIN_U32][bank as usize], result, &[count, 32.into()]);
            }
        }
    }
}
