//! Which edges enter each block, and emptying the blocks that none reaches.

use crate::analysis::Cfg;
use crate::ir::*;
use cranelift_entity::EntityRef;
use std::ops::Index;

/// For each block, the edges that enter it: a predecessor, and an index among its edges.
pub struct Incoming {
    /// Where each block's edges start in `edges`, and then where the last one's end.
    starts: Vec<u32>,
    edges: Vec<(Block, u32)>,
}

impl Index<Block> for Incoming {
    type Output = [(Block, u32)];

    /// A block that has been made since has none.
    fn index(&self, block: Block) -> &Self::Output {
        match self.starts.get(block.index()..block.index() + 2) {
            Some(&[start, end]) => &self.edges[start as usize..end as usize],
            _ => &[],
        }
    }
}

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
    // A counting sort. Each block's entry is first its end, and moves back as its edges are filled in.
    let mut starts = vec![0; func.blocks.len() + 1];
    for data in func.blocks.values() {
        data.terminator.edges.iter().for_each(|edge| starts[edge.to.index()] += 1);
    }
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut edges = vec![(Block::ENTRY, 0); starts[func.blocks.len()] as usize];
    for (from, data) in func.blocks.iter().rev() {
        for (index, edge) in data.terminator.edges.iter().enumerate().rev() {
            starts[edge.to.index()] -= 1;
            edges[starts[edge.to.index()] as usize] = (from, index as u32);
        }
    }
    Incoming { starts, edges }
}
