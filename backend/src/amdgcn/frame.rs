//! Lays out each lane's frame in scratch memory, and expands every instruction that stood for a
//! sequence.
//!
//! From low addresses up, a frame holds: incoming arguments; spilled vector registers; two places
//! for the registers whose lanes hold spilled scalars; slots. Outgoing arguments lie just past it,
//! where the callee's frame begins. A kernel's frame starts at zero.

use super::opcodes::*;
use super::*;
use crate::machine::frame::place_slots;
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::{Block, Error, Loc, Slot};
use std::ops::Range;

const STACK_ALIGN: u32 = 16;
const MAX_OFFSET: u32 = 4095;
const OFF: Operand = Operand::Name("off");

struct Frame {
    is_kernel: bool,
    lanes: u32,
    spills: u32,
    /// A scalar is spilled to one lane of one of these. Writing a lane ignores EXEC, so they are saved
    /// whole: the caller's contents on entry, and this function's own around a call.
    lane_registers: Range<u8>,
    saved_on_entry: u32,
    saved_at_call: u32,
    slots: SecondaryMap<Slot, u32>,
    bytes: u32,
}

pub fn run(func: &mut MFunction, chip: &Chip) -> Result<(), Error> {
    let loc = func.loc;
    let used = func.used_registers(Bank::Vector);
    let scratch =
        used.iter().filter(|&index| index != VECTOR_SCRATCH).last().map_or(0, |last| last + 1);
    let first_for_lanes = u32::from(scratch) + u32::from(used.contains(VECTOR_SCRATCH));
    let lane_registers = func.spill_words[Bank::Scalar as usize].div_ceil(chip.lanes);
    if first_for_lanes + lane_registers >= vgpr_limit(chip, func.kernel) {
        return Err(Error::new(
            loc,
            "this function has too many uniform values for the registers to hold",
        ));
    }

    let (is_kernel, has_calls) =
        (func.kernel.is_some(), func.instructions().any(|inst| inst.has(CALLS)));
    let spills = func.incoming_bytes;
    let saved_on_entry = spills + 4 * func.spill_words[Bank::Vector as usize];
    let saved_at_call = saved_on_entry + if is_kernel { 0 } else { 4 * lane_registers };
    let (slots, end) =
        place_slots(func, saved_at_call + if has_calls { 4 * lane_registers } else { 0 })?;
    let lane_registers = first_for_lanes as u8..(first_for_lanes + lane_registers) as u8;
    let frame = Frame {
        is_kernel,
        lanes: chip.lanes,
        spills,
        lane_registers,
        saved_on_entry,
        saved_at_call,
        slots,
        bytes: end.next_multiple_of(STACK_ALIGN),
    };
    func.frame_bytes = frame.bytes;

    func.expand_instructions(|mut inst, out| {
        let stand_ins = inst
            .registers_mut()
            .filter(|it| it.class.bank == Bank::Vector && it.index == Some(VECTOR_SCRATCH));
        stand_ins.for_each(|register| register.index = Some(scratch));
        Expander { frame: &frame, loc: inst.loc, out }.expand(inst);
    });
    let mut prologue = Vec::new();
    if !is_kernel {
        Expander { frame: &frame, loc, out: &mut prologue }
            .transfer_lanes(&SCRATCH_STORE, saved_on_entry);
    }
    func.blocks[Block::ENTRY].insts.splice(..0, prologue);
    Ok(())
}

/// Where an instruction wants a pair of which only one word matters, selection gives it that word
/// alone. Now it gets the pair that the word has landed in, and is told which end to read.
fn with_whole_pairs(mut inst: MInst) -> MInst {
    let (selects, mut odd) = (inst.has(PAIRS), 0);
    let first = if selects { 1 } else { 4 };
    for (at, operand) in inst.operands[first..].iter_mut().enumerate() {
        match operand {
            Operand::Reg(RegOperand { class, index: Some(index), .. }) if class.width == 1 => {
                let end = if selects { *index % 2 } else { 0 };
                (class.width, *index, odd) = (2, *index - end, odd | i16::from(end) << at);
            }
            Operand::Modifier("op_sel" | "op_sel_hi", Some(bits)) => *bits |= odd,
            _ => {}
        }
    }
    inst
}

struct Expander<'a> {
    frame: &'a Frame,
    loc: Loc,
    out: &'a mut Vec<MInst>,
}

impl Expander<'_> {
    fn emit(&mut self, opcode: &'static Opcode, operands: impl IntoIterator<Item = Operand>) {
        self.out.push(MInst::new(opcode, operands, self.loc));
    }

    fn offset(&self, area: Area, offset: i32) -> u32 {
        offset as u32
            + match area {
                Area::Incoming => 0,
                Area::Spills => self.frame.spills,
                Area::Slot(slot) => self.frame.slots[slot],
                Area::Outgoing => self.frame.bytes,
            }
    }

    fn expand(&mut self, mut inst: MInst) {
        let is_scalar =
            inst.registers().next().is_some_and(|register| register.class.bank == Bank::Scalar);
        let lane = |word: i64| {
            let register = self.frame.lane_registers.start + (word as u32 / self.frame.lanes) as u8;
            (Operand::real(VGPR, register), Operand::Imm(word % i64::from(self.frame.lanes)))
        };
        match inst.operands[..] {
            [to, from] if inst.is(&MOVE) => {
                self.emit(if is_scalar { &S_MOV_B32 } else { &V_MOV_B32 }, [to, from])
            }
            [from, Operand::Imm(word)] if inst.is(&SPILL) && is_scalar => {
                let (register, lane) = lane(word);
                self.emit(&V_WRITELANE_B32, [register.written(), from, lane]);
            }
            [to, Operand::Imm(word)] if inst.is(&RELOAD) && is_scalar => {
                let (register, lane) = lane(word);
                self.emit(&V_READLANE_B32, [to, register, lane]);
            }
            [register, Operand::Imm(word)] if inst.is(&SPILL) || inst.is(&RELOAD) => {
                let opcode = if inst.is(&SPILL) { &SCRATCH_STORE } else { &SCRATCH_LOAD };
                self.transfer(opcode, register, self.offset(Area::Spills, 4 * word as i32));
            }
            [to, Operand::Frame(area, offset)] if inst.is(&FRAME_ADDRESS) => {
                self.frame_address(to, self.offset(area, offset))
            }
            [.., Operand::Frame(area, offset)] => {
                inst.operands.pop();
                inst.operands.extend(self.scratch_address(self.offset(area, offset)));
                self.out.push(inst);
            }
            [to, Operand::Symbol(symbol, _)] if inst.is(&SYMBOL_ADDRESS) => {
                // Each relocation is relative to its own place, so many bytes past where `s_getpc` points.
                self.emit(&S_GETPC_B64, [to]);
                for (word, opcode, distance) in [(0, &S_ADD_U32, 4), (1, &S_ADDC_U32, 12)] {
                    let half = to.with(|it| {
                        (it.class, it.index) = (SGPR, it.index.map(|index| index + word))
                    });
                    self.emit(
                        opcode,
                        [
                            half,
                            half.with(|it| it.is_def = false),
                            Operand::Symbol(symbol, distance),
                        ],
                    );
                }
            }
            _ if inst.has(PAIRS | WRITES_EARLY) => self.out.push(with_whole_pairs(inst)),
            _ if inst.has(CALLS) => self.call(inst),
            _ if inst.is(&S_SETPC_B64) => {
                self.transfer_lanes(&SCRATCH_LOAD, self.frame.saved_on_entry);
                self.out.push(inst);
            }
            _ => self.out.push(inst),
        }
    }

    fn frame_address(&mut self, to: Operand, offset: u32) {
        match self.frame.is_kernel {
            true => self.emit(&S_MOV_B32, [to, Operand::Imm(offset.into())]),
            false => self.emit(&S_ADD_U32, [to, STACK_POINTER, Operand::Imm(offset.into())]),
        }
    }

    /// The last operands of a scratch instruction.
    fn scratch_address(&mut self, offset: u32) -> Operands {
        if offset > MAX_OFFSET {
            let address = Operand::real(SGPR, SCALAR_SCRATCH);
            self.frame_address(address.written(), offset);
            return [address][..].into();
        }
        let modifier = (offset > 0).then_some(Operand::Modifier("offset", Some(offset as i16)));
        [if self.frame.is_kernel { OFF } else { STACK_POINTER }]
            .into_iter()
            .chain(modifier)
            .collect()
    }

    /// Stores or loads one vector register.
    fn transfer(&mut self, opcode: &'static Opcode, register: Operand, offset: u32) {
        let leading =
            if opcode.traits & STORES != 0 { [OFF, register] } else { [register.written(), OFF] };
        let address = self.scratch_address(offset);
        self.emit(opcode, [Operand::Suffix("_dword")].into_iter().chain(leading).chain(address));
    }

    fn transfer_lanes(&mut self, opcode: &'static Opcode, start: u32) {
        if self.frame.lane_registers.is_empty() {
            return;
        }
        self.emit(&S_OR_SAVEEXEC, [VCC.written(), Operand::Imm(-1)]);
        for (index, offset) in self.frame.lane_registers.clone().zip((start..).step_by(4)) {
            self.transfer(opcode, Operand::real(VGPR, index), offset);
        }
        self.emit(&S_MOV, [EXEC.written(), VCC]);
    }

    fn call(&mut self, call: MInst) {
        self.transfer_lanes(&SCRATCH_STORE, self.frame.saved_at_call);
        self.frame_address(STACK_POINTER.written(), self.frame.bytes);
        self.out.push(call);
        if !self.frame.is_kernel {
            self.emit(
                &S_SUB_U32,
                [STACK_POINTER.written(), STACK_POINTER, Operand::Imm(self.frame.bytes.into())],
            );
        }
        self.transfer_lanes(&SCRATCH_LOAD, self.frame.saved_at_call);
    }
}
