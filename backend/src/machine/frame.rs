//! Lays out the stack slots that a function still uses.

use super::{Area, MFunction, Operand};
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::{Error, Slot};

/// Offsets must fit an `i32` with room to spare for the rest of the frame.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 24);

/// The offset of a slot that nothing uses.
const UNPLACED: u32 = u32::MAX;

/// What a debugger needs to know of a finished frame.
#[derive(Default)]
pub struct FrameMap {
    /// As [`place_slots`] gave them.
    pub slots: SecondaryMap<Slot, u32>,
    /// The offset at which the caller's frame begins.
    pub top: i32,
    /// Whether a register marks the frame, because the stack pointer moves.
    pub has_pointer: bool,
}

impl FrameMap {
    pub fn offset_from_top(&self, slot: Slot) -> Option<i32> {
        let offset = *self.slots.get(slot).filter(|&&offset| offset != UNPLACED)?;
        Some(offset as i32 - self.top)
    }
}

/// Gives each slot's offset, the first being at `start` or later, and where the last one ends.
pub fn place_slots(func: &MFunction, start: u32) -> Result<(SecondaryMap<Slot, u32>, u32), Error> {
    let operands = func.instructions().flat_map(|inst| &inst.operands);
    let mut slots: Vec<Slot> = (operands.filter_map(|operand| match operand {
        Operand::Frame(Area::Slot(slot), _) => Some(*slot),
        _ => None,
    }))
    .collect();
    // Small ones first, so that most are within reach of a short offset.
    slots.sort_unstable_by_key(|&slot| (func.slots[slot].size, slot));
    slots.dedup();

    let mut offsets = SecondaryMap::with_default(UNPLACED);
    let mut end = u64::from(start);
    for slot in slots {
        end = end.next_multiple_of(func.slots[slot].align.bytes());
        offsets[slot] = end as u32;
        end += u64::from(func.slots[slot].size);
    }
    if end > MAX_FRAME_BYTES {
        return Err(Error::new(
            func.loc,
            format!("this function's variables need {end} bytes of stack, which is too many"),
        ));
    }
    Ok((offsets, end as u32))
}
