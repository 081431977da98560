//! Selects the operations by which lanes see each other's values.

use super::super::opcodes::*;
use super::super::{EXEC, VGPR, VGPR_PAIR};
use super::Gpu;
use super::operands::Source;
use crate::machine::*;
use minicc_mid::ir::*;

/// The lanes of a *row* can read each other's registers directly, through the DPP modifiers.
const ROW: u64 = 16;
const WARP: u64 = 32;

/// A DPP modifier, and which of each row's four banks of four lanes it writes.
type Route = (&'static str, i16, i16);

impl Gpu<'_> {
    /// The DPP instructions, one or two, that together do a shuffle.
    fn routes(&self, shuffle: Value) -> Option<Vec<Route>> {
        let Inst::Shuffle { mode: ShuffleMode::Xor, args: [_, mask, width] } = self.func[shuffle]
        else {
            return None;
        };
        let width = self.func.as_bits(width)?;
        let mask = self.func.as_bits(mask).filter(|&mask| mask < width.min(ROW))? as i16;
        Some(match mask {
            _ if self.chip.has_lane_xor => vec![("row_xmask", mask, 0xf)],
            0..4 => vec![("quad_perm", (0..4).map(|lane| (lane ^ mask) << (2 * lane)).sum(), 0xf)],
            4 => vec![("row_shl", 4, 0x5), ("row_shr", 4, 0xa)],
            8 => vec![("row_ror", 8, 0xf)],
            _ => return None,
        })
    }

    /// Selects a commutative instruction so that it reads one operand from another lane itself.
    pub fn try_shuffled(
        &mut self,
        opcode: &'static Opcode,
        result: Part,
        [a, b]: [Value; 2],
    ) -> bool {
        if opcode.traits & COMMUTES == 0 {
            return false;
        }
        for (operand, other) in [(a, b), (b, a)] {
            let shuffle = self.visible_op(operand, Op::Bitcast).map_or(operand, |args| args[0]);
            // In another block, other lanes may be active.
            if let Some(routes) = self.routes(shuffle).filter(|_| self.is_near(shuffle)) {
                let sources =
                    [self.func[shuffle].operands()[0], other].map(|it| self.vector(it).read());
                self.along_routes(opcode, result, &sources, &routes);
                return true;
            }
        }
        false
    }

    fn along_routes(
        &mut self,
        opcode: &'static Opcode,
        result: Part,
        sources: &[Operand],
        routes: &[Route],
    ) {
        let mut partial = None;
        for (index, &(name, number, banks)) in routes.iter().enumerate() {
            let to =
                if index + 1 == routes.len() { result } else { self.out.machine.new_vreg(VGPR) };
            let modifiers =
                [(name, number), ("row_mask", 0xf), (DPP_MARK, banks), ("bound_ctrl", 1)];
            let modifiers = modifiers.map(|(name, number)| Operand::Modifier(name, Some(number)));
            let earlier = partial.replace(to.read().tied());
            self.out.emit(
                opcode,
                [&[to.write()], sources, &modifiers].concat().into_iter().chain(earlier),
            );
        }
    }

    /// Selects a shuffle whose pattern is known, in a way that needs no lane to work out its partner.
    fn try_fixed_shuffle(
        &mut self,
        value: Value,
        mode: ShuffleMode,
        data: Value,
        [operand, width]: [u64; 2],
    ) -> bool {
        let (result, data) = (self.result(value), self.vector(data));
        // In each 32 lanes, it reads lane `(own & keep | set) ^ flip`.
        let swizzle = |keep: u64, set: u64, flip: u64| {
            [
                result.write(),
                data.read(),
                Operand::Modifier("offset", Some((keep | set << 5 | flip << 10) as i16)),
            ]
        };
        match mode {
            _ if let Some(routes) = self.routes(value) => {
                self.along_routes(&V_MOV_B32, result, &[data.read()], &routes)
            }
            ShuffleMode::Xor if operand >= width => return false,
            ShuffleMode::Xor if operand == ROW && self.chip.has_lane_xor => {
                // Each lane names the lane of the other row that has its own number.
                self.alu(
                    &V_PERMLANEX16_B32,
                    result,
                    &[data.into(), 0x7654_3210.into(), 0xfedc_ba98.into()],
                )
            }
            ShuffleMode::Xor => self.out.emit(&DS_SWIZZLE_B32, swizzle(WARP - 1, 0, operand)),
            ShuffleMode::Index => {
                self.out.emit(&DS_SWIZZLE_B32, swizzle(WARP - width, operand % width, 0))
            }
            ShuffleMode::Up | ShuffleMode::Down => {
                self.shift_lanes(result, data, mode, operand.min(width), width)
            }
        }
        true
    }

    /// Every lane reads at the same distance, and those that should not have keep their own value.
    fn shift_lanes(&mut self, result: Part, data: Part, mode: ShuffleMode, by: u64, width: u64) {
        let is_down = mode == ShuffleMode::Down;
        let is_in_reach =
            |lane: &u64| if is_down { lane % width + by < width } else { lane % width >= by };
        let reaching =
            Source::from((0..WARP).filter(is_in_reach).map(|lane| 1 << lane).sum::<u32>());
        let read = self.out.machine.new_vreg(VGPR);
        if width <= ROW && (1..width).contains(&by) {
            let route = (if is_down { "row_shl" } else { "row_shr" }, by as i16, 0xf);
            self.along_routes(&V_MOV_B32, read, &[data.read()], &[route]);
        } else {
            let distance = if is_down { by } else { u64::from(self.chip.lanes) - by };
            let offset = Operand::Modifier("offset", Some(4 * distance as i16));
            let operands = [read.write(), self.lane_address().read(), data.read(), offset];
            self.out.emit(&DS_BPERMUTE_B32, operands);
        }
        let mask = self.collected(Bank::Scalar, &[reaching; 2][..self.chip.mask().width.into()]);
        self.choose(result, mask, read.into(), data.into());
    }

    pub fn shuffle(&mut self, value: Value, mode: ShuffleMode, [data, operand, width]: [Value; 3]) {
        let known = self.func.as_bits(operand).zip(self.func.as_bits(width));
        if let Some((operand, width @ ..=WARP)) = known
            && width.is_power_of_two()
            && self.try_fixed_shuffle(value, mode, data, [operand, width])
        {
            return;
        }
        let (lane, operand, width) =
            (Source::from(self.lane_number()), self.source(operand), self.source(width));
        let partner = self.partner(mode, lane, operand, width);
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
