//! Builds the stack frame, and expands every instruction that stood for a sequence.
//!
//! From high addresses to low, a frame holds: the argument registers, if the function is variadic;
//! the saved registers; slots; spills; whatever `alloca` takes; outgoing arguments.

use super::opcodes::*;
use super::select::{OFFSETS, add_immediate, immediate};
use super::*;
use crate::machine::frame::{FrameMap, place_slots};
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::{Block, Error, Loc, Slot};

const STACK_ALIGN: u32 = 8;

pub fn needs_frame_pointer(func: &MFunction) -> bool {
    func.instructions().any(|inst| inst.is(&ALLOCA))
}

struct Frame {
    saved: RegSet,
    /// The register that points at the bottom of the frame, as it was after the prologue.
    base: u8,
    outgoing_bytes: u32,
    slots: SecondaryMap<Slot, u32>,
    /// Below the saved registers.
    local_bytes: u32,
    is_variadic: bool,
}

pub fn run(func: &mut MFunction) -> Result<(), Error> {
    let loc = func.loc;
    let file = register_file(func);
    let used = func.used_registers(Bank::Scalar);
    let base = if file.allocatable.contains(FP) { SP } else { FP };
    let mut saved: RegSet =
        (ARGUMENT_REGISTERS..IP).filter(|&index| used.contains(index) || index == base).collect();
    if !saved.is_empty() || used.contains(LR) || func.instructions().any(|inst| inst.has(CALLS)) {
        saved.insert(LR);
    }
    let outgoing_bytes = func.outgoing_bytes.next_multiple_of(STACK_ALIGN);
    let (slots, end) =
        place_slots(func, outgoing_bytes + 4 * func.spill_words[Bank::Scalar as usize])?;
    let saved_bytes = 4 * saved.iter().count() as u32;
    let mut local_bytes = (end + saved_bytes).next_multiple_of(STACK_ALIGN) - saved_bytes;
    if (end, local_bytes) == (0, 4) {
        // Pushing one more register aligns the stack with no instruction of its own.
        saved.insert(3);
        local_bytes = 0;
    }

    let frame =
        Frame { saved, base, outgoing_bytes, slots, local_bytes, is_variadic: func.is_variadic };
    func.expand_instructions(|inst, out| {
        Expander { frame: &frame, loc: inst.loc, out }.expand(inst)
    });
    let mut prologue = Vec::new();
    Expander { frame: &frame, loc, out: &mut prologue }.prologue();
    func.blocks[Block::ENTRY].insts.splice(..0, prologue);
    let top = frame.locate(Area::Incoming, 0).1;
    func.frame = FrameMap { slots: frame.slots, top, has_pointer: base == FP };
    Ok(())
}

impl Frame {
    /// A place in the frame, as a register and an offset from it.
    fn locate(&self, area: Area, offset: i32) -> (u8, i32) {
        let pushed = self.saved.iter().count() as u32
            + if self.is_variadic { ARGUMENT_REGISTERS.into() } else { 0 };
        let (base, start) = match area {
            Area::Outgoing => (SP, 0),
            Area::Spills => (self.base, self.outgoing_bytes),
            Area::Slot(slot) => (self.base, self.slots[slot]),
            Area::Incoming => (self.base, self.local_bytes + 4 * pushed),
        };
        (base, start as i32 + offset)
    }
}

/// None of what it adds touches the flags, which may be live.
struct Expander<'a> {
    frame: &'a Frame,
    loc: Loc,
    out: &'a mut Vec<MInst>,
}

impl Expander<'_> {
    fn emit(&mut self, opcode: &'static Opcode, operands: impl IntoIterator<Item = Operand>) {
        self.out.push(MInst::new(opcode, operands, self.loc));
    }

    fn expand(&mut self, inst: MInst) {
        let spill_place = |word: i64| (Area::Spills, 4 * word as i32);
        match inst.operands[..] {
            [to, from] if inst.is(&MOVE) => self.emit(&MOV, [to, from]),
            [from, Operand::Imm(word)] if inst.is(&SPILL) => {
                self.access(&STR, from, spill_place(word))
            }
            [to, Operand::Imm(word)] if inst.is(&RELOAD) => {
                self.access(&LDR, to, spill_place(word))
            }
            [data, Operand::Frame(area, offset)] if inst.has(MEMORY) => {
                self.access(inst.opcode, data, (area, offset))
            }
            [to, source] if inst.is(&CONSTANT) => self.constant(to, source),
            [to, Operand::Name(holds), Operand::Name(fails), other, ref sources @ ..] => {
                self.it_block(to, [(holds, inst.opcode, sources), (fails, &MOV, &[other])])
            }
            [to, size] if inst.is(&ALLOCA) => {
                self.emit(&ADD, [register(IP).written(), size, immediate(STACK_ALIGN - 1)]);
                self.emit(&BIC, [register(IP).written(), register(IP), immediate(STACK_ALIGN - 1)]);
                self.emit(&SUB, [register(SP).written(), register(SP), register(IP)]);
                self.add(to, SP, self.frame.outgoing_bytes as i32);
            }
            [mark] if inst.is(&RESTORE_STACK) => self.emit(&MOV, [register(SP).written(), mark]),
            _ if inst.is(&RETURN) => self.epilogue(),
            _ => self.out.push(inst),
        }
    }

    fn prologue(&mut self) {
        if self.frame.is_variadic {
            self.emit(&PUSH, (0..ARGUMENT_REGISTERS).map(register));
        }
        if !self.frame.saved.is_empty() {
            self.emit(&PUSH, self.frame.saved.iter().map(register));
        }
        self.add(register(SP).written(), SP, -(self.frame.local_bytes as i32));
        self.add(register(self.frame.base).written(), SP, 0);
    }

    fn epilogue(&mut self) {
        let Frame { saved, base, local_bytes, is_variadic, .. } = *self.frame;
        self.add(register(SP).written(), base, 0);
        self.add(register(SP).written(), SP, local_bytes as i32);
        let pops_return = saved.contains(LR) && !is_variadic;
        if !saved.is_empty() {
            let restored =
                saved.iter().map(|index| if index == LR && pops_return { PC } else { index });
            self.emit(&POP, restored.map(|index| register(index).written()));
        }
        if is_variadic {
            self.add(register(SP).written(), SP, 4 * i32::from(ARGUMENT_REGISTERS));
        }
        if !pops_return {
            self.emit(&BX, [register(LR)]);
        }
    }

    /// `to = base + offset`.
    fn add(&mut self, to: Operand, base: u8, offset: i32) {
        match add_immediate(offset as u32) {
            _ if offset == 0 && to.is_same_register(&register(base)) => {}
            _ if offset == 0 => self.emit(&MOV, [to, register(base)]),
            Some((opcode, amount)) => self.emit(opcode, [to, register(base), amount]),
            None => {
                self.number(register(IP).written(), offset as u32);
                self.emit(&ADD, [to, register(base), register(IP)]);
            }
        }
    }

    fn access(&mut self, opcode: &'static Opcode, data: Operand, (area, offset): (Area, i32)) {
        let (base, offset) = self.frame.locate(area, offset);
        if OFFSETS.contains(&offset.into()) {
            self.emit(opcode, [data, register(base), Operand::Imm(offset.into())]);
        } else if std::ptr::eq(opcode, &STR) && data.is_same_register(&register(IP)) {
            // The scratch register holds the data, so another is borrowed for the offset.
            self.emit(&PUSH, [register(0)]);
            self.number(register(0).written(), (offset + if base == SP { 4 } else { 0 }) as u32);
            self.emit(opcode, [data, register(base), register(0)]);
            self.emit(&POP, [register(0).written()]);
        } else {
            self.number(register(IP).written(), offset as u32);
            self.emit(opcode, [data, register(base), register(IP)]);
        }
    }

    /// Building constants from halves needs no literal pool, so nothing can be out of reach.
    fn constant(&mut self, to: Operand, source: Operand) {
        match source {
            Operand::Imm(number) => self.number(to, number as u32),
            Operand::Frame(area, offset) => {
                let (base, offset) = self.frame.locate(area, offset);
                self.add(to, base, offset);
            }
            symbol => [&MOVW, &MOVT].into_iter().for_each(|opcode| self.emit(opcode, [to, symbol])),
        }
    }

    fn number(&mut self, to: Operand, bits: u32) {
        if is_modified_immediate(bits) {
            self.emit(&MOV, [to, immediate(bits)]);
        } else if is_modified_immediate(!bits) {
            self.emit(&MVN, [to, immediate(!bits)]);
        } else {
            self.emit(&MOVW, [to, immediate(bits & 0xffff)]);
            if bits >> 16 != 0 {
                self.emit(&MOVT, [to, immediate(bits >> 16)]);
            }
        }
    }

    /// Each arm is a condition, and the instruction for it. A move to where the value is already is left out.
    fn it_block(&mut self, to: Operand, arms: [(&'static str, &'static Opcode, &[Operand]); 2]) {
        let needed = || {
            arms.into_iter().filter(|arm| !matches!(arm.2, [from] if from.is_same_register(&to)))
        };
        if let Some((first, ..)) = needed().next() {
            self.emit(if needed().count() == 2 { &ITE } else { &IT }, [Operand::Name(first)]);
        }
        for (condition, opcode, sources) in needed() {
            self.emit(
                opcode,
                [Operand::Suffix(condition), to].into_iter().chain(sources.iter().copied()),
            );
        }
    }
}
