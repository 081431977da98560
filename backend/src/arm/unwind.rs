//! Tells a debugger how to find the caller's registers, at every instruction.
//!
//! It reads the final instructions and follows what each does to the stack, so it holds wherever
//! prologues and epilogues are put, and for any order of blocks. Distances are measured down from
//! the *canonical frame address*, which is what `sp` was before the call.

use super::opcodes::*;
use super::{ARGUMENT_REGISTERS, FP, IP, LR, PC, SP};
use crate::machine::*;
use crate::syntax::written_operands;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::Block;
use smallvec::SmallVec;
use std::fmt::{self, Formatter};

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// How far down `sp` is; or the frame pointer, while `sp` is free to move.
    depth: i32,
    uses_frame_pointer: bool,
    /// How far down the caller's value of each register is, if it has been saved.
    saved: [Option<i32>; 16],
    /// The last number put in `ip`, which is how a large frame's size comes to `sp`.
    scratch: u32,
}

pub struct Unwinder {
    has_frame_pointer: bool,
    on_entry: SecondaryMap<Block, Option<State>>,
    /// What the directives so far have said.
    said: State,
}

impl Unwinder {
    pub fn begin(f: &mut Formatter, func: &MFunction) -> Result<Self, fmt::Error> {
        let has_frame_pointer = func.frame.has_pointer;
        let mut on_entry: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
        // All paths to a block agree about the stack, so the first will do.
        let mut pending = vec![(Block::ENTRY, State::default())];
        while let Some((block, mut state)) = pending.pop() {
            if on_entry[block].is_none() {
                on_entry[block] = Some(state);
                func.blocks[block]
                    .insts
                    .iter()
                    .for_each(|inst| state.step(inst, has_frame_pointer));
                pending.extend(func.blocks[block].edges.iter().map(|edge| (edge.to, state)));
            }
        }
        writeln!(f, "\t.cfi_startproc")?;
        Ok(Self { has_frame_pointer, on_entry, said: State::default() })
    }

    pub fn enter(&mut self, f: &mut Formatter, block: Block) -> fmt::Result {
        self.say(f, self.on_entry[block].unwrap_or_default())
    }

    pub fn after(&mut self, f: &mut Formatter, inst: &MInst) -> fmt::Result {
        let mut state = self.said;
        state.step(inst, self.has_frame_pointer);
        self.say(f, state)
    }

    pub fn end(self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "\t.cfi_endproc")
    }

    fn say(&mut self, f: &mut Formatter, new: State) -> fmt::Result {
        let old = std::mem::replace(&mut self.said, new);
        if (new.depth, new.uses_frame_pointer) != (old.depth, old.uses_frame_pointer) {
            writeln!(f, "\t.cfi_def_cfa\t{}, {}", new.base(), new.depth)?;
        }
        for register in (0..new.saved.len()).filter(|&it| new.saved[it] != old.saved[it]) {
            match new.saved[register] {
                Some(depth) => writeln!(f, "\t.cfi_offset\t{register}, {}", -depth),
                None => writeln!(f, "\t.cfi_restore\t{register}"),
            }?;
        }
        Ok(())
    }
}

impl State {
    fn base(&self) -> u8 {
        if self.uses_frame_pointer { FP } else { SP }
    }

    fn step(&mut self, inst: &MInst, has_frame_pointer: bool) {
        let registers = || inst.registers().filter(|it| !it.is_implicit).filter_map(|it| it.index);
        // What follows a return, even a conditional one, is reached only if that was not taken.
        if inst.is(&POP) && registers().any(|register| register == PC) {
            return;
        }
        if inst.has(LIST) && !self.uses_frame_pointer {
            let mut list: SmallVec<[u8; 16]> = registers().collect();
            list.sort_unstable();
            return if inst.is(&PUSH) { self.push(&list) } else { self.pop(&list) };
        }
        let number = |operand: &Operand| match *operand {
            Operand::Imm(number) => Some(number as i32),
            _ => (operand.as_register()?.index == Some(IP)).then_some(self.scratch as i32),
        };
        let (mut named, last) = (registers(), written_operands(inst).last().and_then(number));
        let added = match last {
            Some(amount) if inst.is(&ADD) || inst.is(&ADDW) => Some(amount),
            Some(amount) if inst.is(&SUB) || inst.is(&SUBW) => Some(amount.wrapping_neg()),
            _ => inst.is(&MOV).then_some(0),
        };
        match (named.next(), named.next(), added, last) {
            (Some(SP), Some(from), Some(added), _) if from == self.base() => {
                (self.depth, self.uses_frame_pointer) = (self.depth - added, false)
            }
            (Some(FP), Some(SP), Some(added), _)
                if has_frame_pointer && !self.uses_frame_pointer =>
            {
                (self.depth, self.uses_frame_pointer) = (self.depth - added, true)
            }
            (Some(IP), None, _, Some(bits)) if inst.is(&MOVT) => {
                self.scratch |= (bits as u32) << 16
            }
            (Some(IP), None, _, Some(bits)) if inst.is(&MVN) => self.scratch = !bits as u32,
            (Some(IP), None, _, Some(bits)) => self.scratch = bits as u32,
            _ => {}
        }
    }

    fn push(&mut self, list: &[u8]) {
        for &register in list.iter().rev() {
            self.depth += 4;
            if (ARGUMENT_REGISTERS..IP).contains(&register) || register == LR {
                self.saved[usize::from(register)].get_or_insert(self.depth);
            }
        }
    }

    fn pop(&mut self, list: &[u8]) {
        for &register in list {
            self.saved[usize::from(register)].take_if(|depth| *depth == self.depth);
            self.depth -= 4;
        }
    }
}
