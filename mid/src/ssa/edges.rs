//! Which edges enter each block, and emptying the blocks that none reaches.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::table;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// For each block, the edges that enter it: a predecessor, and an index among its edges.
pub type Incoming = SecondaryMap<Block, SmallVec<[(Block, u32); 2]>>;

/// Empties the blocks that the entry does not reach. Gives the graph of the others.
pub fn clear_unreachable_blocks(func: &mut Function) -> Cfg {
    let cfg = Cfg::of(func);
    clear_blocks_outside(func, &cfg);
    cfg
}

pub fn clear_blocks_outside(func: &mut Function, cfg: &Cfg) {
    for (_, data) in func.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
        *data = Default::default();
    }
}

pub fn incoming_edges(func: &Function) -> Incoming {
    let mut incoming: Incoming = table(func.blocks.len());
    for (from, data) in &func.blocks {
        for (edge, to) in (0..).zip(data.terminator.successors()) {
            incoming[to].push((from, edge));
        }
    }
    incoming
}
