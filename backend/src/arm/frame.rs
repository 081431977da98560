//! Lays out the stack frame, and decides where it is set up.
//!
//! From high addresses to low, a frame holds: the argument registers, if the function is variadic;
//! the saved registers; slots; spills; whatever `alloca` takes; outgoing arguments.

use super::opcodes::*;
use super::*;
use crate::machine::frame::place_slots;
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::Dominators;
use minicc_mid::ir::{Block, Error, Slot};

pub const STACK_ALIGN: u32 = 8;
/// Each place that is tried for the prologue takes a look at the whole graph.
const MAX_PLACES_TRIED: usize = 4;

pub fn needs_frame_pointer(func: &MFunction) -> bool {
    func.instructions().any(|inst| inst.is(&ALLOCA))
}

#[derive(Default)]
pub struct Frame {
    pub saved: RegSet,
    /// The register that points at the bottom of the frame, as it was after the prologue.
    pub base: u8,
    pub outgoing_bytes: u32,
    pub slots: SecondaryMap<Slot, u32>,
    /// Below the saved registers.
    pub local_bytes: u32,
    pub is_variadic: bool,
    /// Whether no value lives in `ip`, so that a far offset can.
    pub has_scratch: bool,
}

/// Shrink-wrapping: a block that dominates all use of the frame, runs at most once, and leads only
/// to blocks that it dominates.
pub fn framed_part(func: &MFunction) -> Option<(Block, Dominators)> {
    let is_framed = |block: Block| func.blocks[block].insts.iter().any(uses_frame);
    let cfg = (!is_framed(Block::ENTRY)).then(|| func.cfg())?;
    let dominators = Dominators::new(&cfg);
    let upward = |block| std::iter::successors(Some(block), |&it| dominators.parent(it));
    let users = cfg.order().iter().copied().filter(|&block| is_framed(block));
    let lowest = users.reduce(|top, user| {
        upward(top).find(|&it| dominators.dominates(it, user)).unwrap_or(top)
    })?;
    let is_closed = |&top: &Block| {
        let inside = cfg.order().iter().filter(|&&block| dominators.dominates(top, block));
        inside
            .flat_map(|&block| cfg.successors(block))
            .all(|&to| to != top && dominators.dominates(top, to))
    };
    let top = upward(lowest).take(MAX_PLACES_TRIED).find(is_closed)?;
    Some((top, dominators))
}

fn uses_frame(inst: &MInst) -> bool {
    let is_saved = |index| index >= ARGUMENT_REGISTERS && index != IP;
    inst.has(CALLS | KEEPS_LIVE)
        || [&SPILL, &RELOAD, &TEXT, &RESTORE_STACK].into_iter().any(|opcode| inst.is(opcode))
        || inst.operands.iter().any(|operand| match operand {
            Operand::Reg(register) => register.indices().any(is_saved),
            other => matches!(other, Operand::Frame(..)),
        })
}

impl Frame {
    pub fn of(func: &MFunction) -> Result<Frame, Error> {
        let used = func.used_registers(Bank::Scalar);
        let base = if needs_frame_pointer(func) { FP } else { SP };
        let mut saved: RegSet = (ARGUMENT_REGISTERS..IP)
            .filter(|&index| used.contains(index) || index == base)
            .collect();
        if !saved.is_empty()
            || used.contains(LR)
            || func.instructions().any(|inst| inst.has(CALLS | KEEPS_LIVE))
        {
            saved.insert(LR);
        }
        let outgoing_bytes = func.outgoing_bytes.next_multiple_of(STACK_ALIGN);
        let (slots, end) =
            place_slots(func, outgoing_bytes + 4 * func.spill_words[Bank::Scalar as usize])?;
        let saved_bytes = 4 * saved.len() as u32;
        let mut local_bytes = (end + saved_bytes).next_multiple_of(STACK_ALIGN) - saved_bytes;
        if (end, local_bytes) == (0, 4) {
            // Pushing one more register aligns the stack with no instruction of its own. It must not
            // be r3 if that may carry an argument when it is popped.
            let has_tail_call = func.instructions().any(|inst| inst.is(&TAIL_CALL));
            saved.insert(if has_tail_call {
                (4..=IP).find(|&it| !saved.contains(it)).unwrap_or(IP)
            } else {
                3
            });
            local_bytes = 0;
        }
        let (is_variadic, has_scratch) = (func.is_variadic, !used.contains(IP));
        Ok(Frame { saved, base, outgoing_bytes, slots, local_bytes, is_variadic, has_scratch })
    }

    /// A place in the frame, as a register and an offset from it.
    pub fn locate(&self, area: Area, offset: i32) -> (u8, i32) {
        let pushed =
            self.saved.len() as u32 + if self.is_variadic { ARGUMENT_REGISTERS.into() } else { 0 };
        let (base, start) = match area {
            Area::Outgoing => (SP, 0),
            Area::Spills => (self.base, self.outgoing_bytes),
            Area::Slot(slot) => (self.base, self.slots[slot]),
            Area::Incoming => (self.base, self.local_bytes + 4 * pushed),
        };
        (base, start as i32 + offset)
    }
}
