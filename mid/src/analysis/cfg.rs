//! The control-flow graph, apart from any instructions, so that machine code can use it too.

use crate::ir::{Block, Function};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

type Neighbours = SecondaryMap<Block, SmallVec<[Block; 4]>>;

/// Only blocks that the entry reaches are in it. A block is listed once for each edge.
pub struct Cfg {
    successors: Neighbours,
    predecessors: Neighbours,
    order: Vec<Block>,
    position: SecondaryMap<Block, u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn of(func: &Function) -> Self {
        Self::new(func.blocks.len(), |block| func.blocks[block].terminator.successors())
    }

    pub fn new<I: IntoIterator<Item = Block>>(blocks: usize, edges: impl Fn(Block) -> I) -> Self {
        let mut successors = Neighbours::with_capacity(blocks);
        let mut visited = vec![false; blocks];
        let mut order = Vec::with_capacity(blocks);
        let mut path = Vec::new();
        let mut entering = Some(Block::ENTRY);
        loop {
            if let Some(block) = entering.take() {
                visited[block.index()] = true;
                successors[block].extend(edges(block));
                path.push((block, successors[block].len()));
            }
            let Some((block, unvisited)) = path.last_mut() else { break };
            if *unvisited == 0 {
                order.push(*block);
                path.pop();
            } else {
                // Visiting the first successor last puts it first in the reversed order.
                *unvisited -= 1;
                entering = Some(successors[*block][*unvisited]).filter(|to| !visited[to.index()]);
            }
        }
        order.reverse();

        let mut predecessors = Neighbours::with_capacity(blocks);
        let mut position = SecondaryMap::with_default(UNREACHED);
        for (index, &block) in order.iter().enumerate() {
            position[block] = index as u32;
            successors[block].iter().for_each(|&to| predecessors[to].push(block));
        }
        Self { successors, predecessors, order, position }
    }

    /// Reverse postorder: a block comes before its successors, except along a loop's back edge.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's index in [`Self::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }

    /// Whether an edge comes back to the block, which then starts a cycle.
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors[block].iter().any(|&from| self.position[from] >= self.position[block])
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}
