//! Removes stores that nothing reads: those that a later one in the block overwrites, and those to
//! a slot just before the function returns.

use crate::analysis::{Aliases, Cfg, Globals, Region};
use crate::ir::*;

/// Each instruction looks at all the later stores, so only the nearest are remembered.
const MAX_REMEMBERED: usize = 16;

pub fn run(func: &mut Function, globals: &Globals) {
    let is_store = |value: &&Value| matches!(func[**value], Inst::Store { .. });
    let may_have_any = |data: &BlockData| {
        data.insts.iter().filter(is_store).count() + usize::from(!func.slots.is_empty()) > 1
    };
    let blocks: Vec<_> = func.blocks.keys().filter(|&it| may_have_any(&func.blocks[it])).collect();
    if blocks.is_empty() {
        return;
    }
    let aliases = Aliases::new(func, &Cfg::of(func), globals);
    for block in blocks {
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        let mut frame_is_dead = matches!(func.blocks[block].terminator.kind, Exit::Return(_));
        let mut overwritten: Vec<Region> = Vec::new();
        insts.reverse();
        insts.retain(|&value| match aliases.accessed(func, value) {
            Some((region, contents)) if contents != value => {
                let is_dead =
                    overwritten.iter().any(|&it| it.is_at(region) && it.size >= region.size)
                        || frame_is_dead && matches!(func[region.base], Inst::Slot(_));
                overwritten.truncate(MAX_REMEMBERED);
                // What the earlier store writes may have another type.
                let mut later = region;
                later.holds = Holds::Anything;
                overwritten.insert(0, later);
                !is_dead
            }
            _ if func.as_pure(value).is_some() => true,
            _ => {
                overwritten.retain(|&region| !aliases.may_read(func, value, region));
                frame_is_dead = false;
                true
            }
        });
        insts.reverse();
        func.blocks[block].insts = insts;
    }
}
