//! Lays out the stack slots that a function still uses.

use super::{Area, MFunction, Operand};
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::{Error, Slot};

/// Offsets must fit an `i32` with room to spare for the rest of the frame.
const MAX_FRAME_BYTES: u64 = (1 << 31) - (1 << 24);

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

    let mut offsets = SecondaryMap::new();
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
