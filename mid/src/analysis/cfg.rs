//! The control-flow graph, apart from any instructions, so that machine code can use it too.
//!
//! Most passes begin by making one, so all its lists of neighbours lie end to end in one vector.

use crate::ir::{Block, Function};
use cranelift_entity::SecondaryMap;
use std::ops::Range;

/// Only blocks that the entry reaches are in it. A block is listed once for each edge.
pub struct Cfg {
    nodes: SecondaryMap<Block, Node>,
    neighbours: Vec<Block>,
    order: Vec<Block>,
}

#[derive(Clone)]
struct Node {
    position: u32,
    /// Both are parts of `neighbours`.
    successors: Range<u32>,
    predecessors: Range<u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn of(func: &Function) -> Self {
        Self::new(func.blocks.len(), |block| func.blocks[block].terminator.successors())
    }

    pub fn new<I: IntoIterator<Item = Block>>(blocks: usize, edges: impl Fn(Block) -> I) -> Self {
        let mut nodes = SecondaryMap::with_default(Node {
            position: UNREACHED,
            successors: 0..0,
            predecessors: 0..0,
        });
        nodes.resize(blocks);
        let (mut neighbours, mut order) =
            (Vec::with_capacity(4 * blocks), Vec::with_capacity(blocks));
        let mut path = Vec::with_capacity(blocks);
        let mut entering = Some(Block::ENTRY);
        loop {
            if let Some(block) = entering.take() {
                let start = neighbours.len() as u32;
                neighbours.extend(edges(block));
                let node = &mut nodes[block];
                (node.position, node.successors) = (0, start..neighbours.len() as u32);
                path.push((block, node.successors.clone()));
            }
            let Some((block, unvisited)) = path.last_mut() else { break };
            // Visiting the first successor last puts it first in the reversed order.
            if let Some(edge) = unvisited.next_back() {
                let to = neighbours[edge as usize];
                nodes[to].predecessors.end += 1;
                entering = (nodes[to].position == UNREACHED).then_some(to);
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order.reverse();
        let mut cfg = Self { nodes, neighbours, order };
        cfg.list_predecessors();
        cfg
    }

    /// They have been counted, so each block can be given its room before any is filled.
    fn list_predecessors(&mut self) {
        let mut free = self.neighbours.len() as u32;
        for (position, &block) in (0..).zip(&self.order) {
            let node = &mut self.nodes[block];
            let count = node.predecessors.end;
            (node.position, node.predecessors) = (position, free..free);
            free += count;
        }
        self.neighbours.resize(free as usize, Block::ENTRY);
        for &from in &self.order {
            for edge in self.nodes[from].successors.clone() {
                let end = &mut self.nodes[self.neighbours[edge as usize]].predecessors.end;
                self.neighbours[*end as usize] = from;
                *end += 1;
            }
        }
    }

    /// Reverse postorder: a block comes before its successors, except along a loop's back edge.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's index in [`Self::order`].
    pub fn position(&self, block: Block) -> usize {
        self.nodes[block].position as usize
    }

    /// How many blocks the function had, reachable or not.
    pub fn block_count(&self) -> usize {
        self.nodes.values().len()
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].position != UNREACHED
    }

    /// Whether an edge comes back to the block, which then starts a cycle.
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors(block)
            .last()
            .is_some_and(|&from| self.position(from) >= self.position(block))
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.list(&self.nodes[block].successors)
    }

    /// In the order of [`Self::order`].
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.list(&self.nodes[block].predecessors)
    }

    fn list(&self, part: &Range<u32>) -> &[Block] {
        &self.neighbours[part.start as usize..part.end as usize]
    }
}
