//! Frees a variable from memory until its address is first given away.
//!
//! In `int sum = 0; for (...) sum += ...; report(&sum);` the accesses before the call go to a new slot,
//! which is copied to the old one just then. Nothing takes the new one's address, so it can be promoted.

use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// A larger slot is not worth copying.
const MAX_SLOT_SIZE: u32 = 32;

/// What becomes of a slot's address, in the order of the blocks.
#[derive(Clone, Default)]
struct History {
    early_accesses: Vec<Value>,
    /// Whether one of those is in a loop, without which there is little to gain.
    is_in_loop: bool,
    /// The first instruction that does anything else with it.
    escape: Option<(Block, Value)>,
    must_stay: bool,
}

/// Tells whether anything changed.
pub fn run(func: &mut Function) -> bool {
    if func.slots.values().all(|slot| slot.size > MAX_SLOT_SIZE) {
        return false;
    }
    let cfg = Cfg::of(func);
    if !cfg.order().iter().any(|&block| cfg.is_reentered(block)) {
        return false;
    }
    let mut changed = false;
    for (slot, History { early_accesses, escape, is_in_loop, must_stay }) in
        histories(func, &cfg).iter()
    {
        let SlotData { size, align } = func.slots[slot];
        let Some((block, escape)) = escape.filter(|_| *is_in_loop && !must_stay) else {
            continue;
        };
        let (old, new) =
            (func.constant(func.pointer, Inst::Slot(slot)), func.new_slot(size, align));
        // The new addresses are constants in effect, so they can all be made at the start.
        let rest = func.take_instructions(Block::ENTRY);
        for &access in early_accesses {
            let offset = func.base_and_offset(func[access].operands()[0]).1;
            func[access].operands_mut()[0] =
                func.append_offset(Block::ENTRY, new, offset as u32, func.loc(access));
        }
        func.blocks[Block::ENTRY].insts.extend(rest);
        let copy = Inst::CopyMemory { access: Access::aligned(align), size, args: [old, new] };
        let copy = func.create(copy, Type::Void, func.loc(escape));
        let insts = &mut func.blocks[block].insts;
        insts.insert(insts.iter().position(|&it| it == escape).expect("it is there"), copy);
        changed = true;
    }
    changed
}

fn histories(func: &Function, cfg: &Cfg) -> SecondaryMap<Slot, History> {
    let slot_of = |address| match func[func.base_and_offset(address).0] {
        Inst::Slot(slot) if func.slots[slot].size <= MAX_SLOT_SIZE => Some(slot),
        _ => None,
    };
    let mut histories: SecondaryMap<Slot, History> = SecondaryMap::new();
    // The last position from which an edge goes back to where the walk has been.
    let mut loops_end = None;
    for (position, &block) in cfg.order().iter().enumerate() {
        let latest = cfg.predecessors(block).iter().map(|&from| cfg.position(from)).max();
        loops_end = loops_end.max(latest).filter(|&end| end >= position);
        let BlockData { insts, terminator, .. } = &func.blocks[block];
        for &value in insts.iter().filter(|&&it| slot_of(it).is_none()) {
            let is_access = matches!(func[value], Inst::Load { access, .. } | Inst::Store { access, .. } | Inst::ZeroMemory { access, .. } if !access.volatile);
            for (index, &operand) in func[value].operands().iter().enumerate() {
                let Some(history) = slot_of(operand).map(|slot| &mut histories[slot]) else {
                    continue;
                };
                match history.escape {
                    Some((first, _)) => {
                        history.must_stay |= !Dominators::new(cfg).dominates(first, block)
                    }
                    None if is_access && index == 0 => {
                        history.early_accesses.push(value);
                        history.is_in_loop |= loops_end.is_some();
                    }
                    None => {
                        history.must_stay |=
                            loops_end.is_some() || history.early_accesses.last() == Some(&value);
                        history.escape = Some((block, value));
                    }
                }
            }
        }
        for slot in terminator.operands().filter_map(slot_of) {
            histories[slot].must_stay = true;
        }
    }
    histories
}
