//! Selects the operations by which lanes see each other's values.

use super::super::opcodes::*;
use super::super::{EXEC, VGPR, VGPR_PAIR};
use super::Gpu;
use super::operands::Source;
use crate::machine::*;
use minicc_mid::ir::*;

impl Gpu<'_> {
    pub fn shuffle(&mut self, value: Value, mode: ShuffleMode, [data, operand, width]: [Value; 3]) {
        let known = self.func.as_bits(operand).zip(self.func.as_bits(width));
        let (lane, operand, width) =
            (Source::from(self.lane_number()), self.source(operand), self.source(width));
        let partner = match known {
            Some((mask, width)) if mode == ShuffleMode::Xor && mask < width => {
                self.vector_op(&V_XOR_B32, &[lane, operand])
            }
            _ => self.partner(mode, lane, operand, width),
        };
        let byte_address = self.vector_op(&V_LSHLREV_B32, &[2.into(), partner]);
        let operands = [
            self.result(value).write(),
            self.in_bank(byte_address, Bank::Vector).read(),
            self.vector(data).read(),
        ];
        self.out.emit(&DS_BPERMUTE_B32, operands);
    }

    /// A lane whose partner lies outside its group of `width` reads itself; only by `xor` can it
    /// read an earlier group.
    fn partner(
        &mut self,
        mode: ShuffleMode,
        lane: Source,
        operand: Source,
        width: Source,
    ) -> Source {
        let mut op = |opcode, sources: &[Source]| self.vector_op(opcode, sources);
        let last = op(&V_ADD_U32, &[width, u32::MAX.into()]);
        let (partner, reach, room) = match mode {
            ShuffleMode::Index => return op(&V_BFI_B32, &[last, operand, lane]),
            ShuffleMode::Xor => {
                let partner = op(&V_XOR_B32, &[lane, operand]);
                (partner, partner, op(&V_OR_B32, &[lane, last]))
            }
            ShuffleMode::Up => {
                (op(&V_SUB_U32, &[lane, operand]), operand, op(&V_AND_B32, &[lane, last]))
            }
            ShuffleMode::Down => {
                (op(&V_ADD_U32, &[lane, operand]), operand, op(&V_BFI_B32, &[lane, 0.into(), last]))
            }
        };
        let is_in_reach = self.compare("_le_u32", reach, room);
        self.chosen(VGPR, is_in_reach, partner, lane)
    }

    /// Each half of a wave of 64 takes its own half of the mask.
    pub fn ballot(&mut self, value: Value, truth: Value) {
        let (mask, result) = (self.mask(truth), self.result(value));
        let votes = self.out.compute(mask.class, &S_AND, [mask.read(), EXEC]);
        if self.chip.lanes == 32 {
            return self.move_to(result, votes.into());
        }
        let lane = self.lane_number();
        let start = self.vector_op(&V_AND_B32, &[lane.into(), 32.into()]);
        let shifted = self.temporary(VGPR_PAIR, &V_LSHRREV_B64, &[start, votes.into()]);
        self.move_to(result, shifted.word(0));
    }

    pub fn first_lane(&mut self, value: Value, of: Value) {
        let (result, source) = (self.result(value), self.vector(of));
        self.word_by_word(result, |gpu, word, index| {
            gpu.out.emit(&V_READFIRSTLANE_B32, [word.write(), source.word(index).read()])
        });
    }
}
