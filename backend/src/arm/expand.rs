//! Expands every instruction that stood for a sequence, now that registers and the frame are known.
//! The prologue and the returns are such sequences too.

use super::frame::{Frame, STACK_ALIGN, framed_part};
use super::immediates::{OFFSETS, add_immediate, immediate, is_modified_immediate};
use super::opcodes::*;
use super::*;
use crate::machine::frame::FrameMap;
use crate::machine::*;
use crate::regalloc::order_moves;
use minicc_mid::ir::{Block, Error, Loc};

/// With `shrinks`, paths that need no frame get none.
pub fn run(func: &mut MFunction, shrinks: bool) -> Result<(), Error> {
    let frame = Frame::of(func)?;
    let is_simple =
        frame.base == SP && !frame.is_variadic && OFFSETS.contains(&frame.local_bytes.into());
    let wrapped =
        (shrinks && is_simple && !frame.saved.is_empty()).then(|| framed_part(func)).flatten();
    let absent = Frame { base: SP, ..Frame::default() };
    func.expand_instructions_by_block(|block, inst, out| {
        let is_framed =
            wrapped.as_ref().is_none_or(|(top, dominators)| dominators.dominates(*top, block));
        Expander { frame: if is_framed { &frame } else { &absent }, loc: inst.loc, out }
            .expand(inst)
    });
    let mut prologue = Vec::new();
    Expander { frame: &frame, loc: func.loc, out: &mut prologue }.prologue();
    func.blocks[wrapped.map_or(Block::ENTRY, |it| it.0)].insts.splice(..0, prologue);
    let top = frame.locate(Area::Incoming, 0).1;
    func.frame = FrameMap { slots: frame.slots, top, has_pointer: frame.base == FP };
    Ok(())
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
                self.either(to, [(holds, inst.opcode, sources), (fails, &MOV, &[other])])
            }
            [to, size] if inst.is(&ALLOCA) => {
                self.emit(&ADD, [register(IP).written(), size, immediate(STACK_ALIGN - 1)]);
                self.emit(&BIC, [register(IP).written(), register(IP), immediate(STACK_ALIGN - 1)]);
                self.emit(&SUB, [register(SP).written(), register(SP), register(IP)]);
                self.add(to, SP, self.frame.outgoing_bytes as i32);
            }
            [mark] if inst.is(&RESTORE_STACK) => self.emit(&MOV, [register(SP).written(), mark]),
            _ if inst.is(&RETURN) => self.epilogue(None),
            [callee, ..] if inst.is(&TAIL_CALL) => self.epilogue(Some(callee)),
            _ if inst.is(&RARE_CALL) => self.rare_call(&inst),
            _ => self.out.push(inst),
        }
    }

    fn prologue(&mut self) {
        if self.frame.is_variadic {
            self.emit(&PUSH, (0..ARGUMENT_REGISTERS).map(register));
        }
        self.emit_list(&PUSH, self.frame.saved.iter().map(register));
        self.add(register(SP).written(), SP, -(self.frame.local_bytes as i32));
        self.add(register(self.frame.base).written(), SP, 0);
    }

    fn epilogue(&mut self, callee: Option<Operand>) {
        let Frame { saved, base, local_bytes, is_variadic, .. } = *self.frame;
        self.add(register(SP).written(), base, 0);
        self.add(register(SP).written(), SP, local_bytes as i32);
        let pops_return = saved.contains(LR) && !is_variadic && callee.is_none();
        let restored =
            saved.iter().map(|index| if index == LR && pops_return { PC } else { index });
        self.emit_list(&POP, restored.map(|index| register(index).written()));
        if is_variadic {
            self.add(register(SP).written(), SP, 4 * i32::from(ARGUMENT_REGISTERS));
        }
        match callee {
            Some(callee) => self.emit(&B, [callee]),
            None if !pops_return => self.emit(&BX, [register(LR)]),
            None => {}
        }
    }

    fn rare_call(&mut self, call: &MInst) {
        let named = |is_def| {
            call.registers()
                .filter(move |it| it.is_def == is_def && !it.is_implicit)
                .filter_map(|it| it.index)
        };
        let mut kept: RegSet =
            call.uses().filter(|it| it.is_implicit).filter_map(|it| it.index).collect();
        if kept.len() % 2 == 1 {
            // One more keeps the stack aligned.
            kept.insert(
                (0..IP)
                    .find(|&it| !kept.contains(it) && !named(true).any(|own| own == it))
                    .unwrap_or(IP),
            );
        }
        self.emit_list(&PUSH, kept.iter().map(register));
        self.moves((0..).zip(named(false)), LR);
        self.emit(&BL, call.operands.iter().copied().filter(|it| matches!(it, Operand::Name(_))));
        self.moves(named(true).zip(0..), 2);
        self.emit_list(&POP, kept.iter().map(|index| register(index).written()));
    }

    fn emit_list(&mut self, opcode: &'static Opcode, registers: impl Iterator<Item = Operand>) {
        let list = MInst::new(opcode, registers, self.loc);
        self.out.extend(Some(list).filter(|it| !it.operands.is_empty()));
    }

    /// Each is a destination and a source, and all happen at once.
    fn moves(&mut self, moves: impl Iterator<Item = (u8, u8)>, scratch: u8) {
        for (to, from) in order_moves(moves, scratch) {
            self.emit(&MOV, [register(to).written(), register(from)]);
        }
    }

    /// `to = base + offset`.
    fn add(&mut self, to: Operand, base: u8, offset: i32) {
        match add_immediate(offset as u32) {
            _ if offset == 0 && to.is_same_register(&register(base)) => {}
            _ if offset == 0 => self.emit(&MOV, [to, register(base)]),
            Some((opcode, amount)) => self.emit(opcode, [to, register(base), amount]),
            None => {
                // Where `sp` moves, nothing lives in `ip`.
                let own = to.as_register().and_then(|it| it.index).filter(|&it| it != SP);
                let amount = register(own.unwrap_or(IP));
                self.number(amount.written(), offset as u32);
                self.emit(&ADD, [to, register(base), amount]);
            }
        }
    }

    fn access(&mut self, opcode: &'static Opcode, data: Operand, (area, offset): (Area, i32)) {
        let (base, offset) = self.frame.locate(area, offset);
        if OFFSETS.contains(&offset.into()) {
            self.emit(opcode, [data, register(base), Operand::Imm(offset.into())]);
            return;
        }
        let own = data.as_register().and_then(|it| it.index.filter(|_| it.is_def));
        // With no register free for the offset, one is borrowed.
        let free = own.or(self.frame.has_scratch.then_some(IP));
        let amount = register(free.unwrap_or(data.is_same_register(&register(0)).into()));
        let borrowed = || free.is_none().then_some(amount).into_iter();
        self.emit_list(&PUSH, borrowed());
        self.number(
            amount.written(),
            (offset + if free.is_none() && base == SP { 4 } else { 0 }) as u32,
        );
        self.emit(opcode, [data, register(base), amount]);
        self.emit_list(&POP, borrowed().map(Operand::written));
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
    fn either(&mut self, to: Operand, arms: [(&'static str, &'static Opcode, &[Operand]); 2]) {
        let is_needed =
            |sources: &[Operand]| !matches!(sources, [from] if from.is_same_register(&to));
        for (condition, opcode, sources) in arms.into_iter().filter(|arm| is_needed(arm.2)) {
            self.emit(
                opcode,
                [Operand::Suffix(condition), to].into_iter().chain(sources.iter().copied()),
            );
        }
    }
}
