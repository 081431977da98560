//! The control-flow graph, apart from any instructions, so that machine code can use it too.
//!
//! Most passes begin by making one, so all its lists of neighbours lie end to end in one vector. And
//! most passes leave the edges alone, so each thread keeps its latest graph, with the dominators and
//! loops found in it, and hands that out again for as long as it matches the function. Checking
//! costs a tenth of building, and no pass has to say what it has changed.

use super::{Dominators, Loops};
use crate::ir::{Block, Function};
use cranelift_entity::SecondaryMap;
use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

thread_local! {
 static LATEST: RefCell<Option<Cfg>> = const { RefCell::new(None) };
}

/// Only blocks that the entry reaches are in it. A block is listed once for each edge.
#[derive(Clone)]
pub struct Cfg(Rc<Graph>);

struct Graph {
    nodes: SecondaryMap<Block, Node>,
    neighbours: Vec<Block>,
    order: Vec<Block>,
    visits: Vec<Visit>,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
}

#[derive(Clone)]
struct Node {
    position: u32,
    visit: u32,
    /// Both are parts of `neighbours`.
    successors: Range<u32>,
    predecessors: Range<u32>,
}

/// The depth-first search's first arrival at a block.
pub(super) struct Visit {
    pub block: Block,
    /// The number of the visit that it came from.
    pub from: u32,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn of(func: &Function) -> Self {
        Self::new(func.blocks.len(), |block| func.blocks[block].terminator.successors())
    }

    pub fn new<I: IntoIterator<Item = Block>>(blocks: usize, edges: impl Fn(Block) -> I) -> Self {
        let matches = |cfg: &Cfg| {
            let has_same_edges =
                |&block: &Block| edges(block).into_iter().eq(cfg.successors(block).iter().copied());
            cfg.block_count() == blocks && cfg.order().iter().all(has_same_edges)
        };
        let cfg = LATEST
            .take()
            .filter(matches)
            .unwrap_or_else(|| Self(Rc::new(Graph::new(blocks, edges))));
        LATEST.set(Some(cfg.clone()));
        cfg
    }

    pub(super) fn visits(&self) -> &[Visit] {
        &self.0.visits
    }

    pub(super) fn visit_number(&self, block: Block) -> usize {
        self.0.nodes[block].visit as usize
    }

    pub(super) fn dominators(&self) -> &OnceCell<Dominators> {
        &self.0.dominators
    }

    pub(super) fn loops(&self) -> &OnceCell<Loops> {
        &self.0.loops
    }

    /// Reverse postorder: a block comes before its successors, except along a loop's back edge.
    pub fn order(&self) -> &[Block] {
        &self.0.order
    }

    /// The block's index in [`Self::order`].
    pub fn position(&self, block: Block) -> usize {
        self.0.nodes[block].position as usize
    }

    /// How many blocks the function had, reachable or not.
    pub fn block_count(&self) -> usize {
        self.0.nodes.values().len()
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.0.nodes[block].position != UNREACHED
    }

    /// Whether an edge comes back to the block, which then starts a cycle.
    pub fn is_reentered(&self, block: Block) -> bool {
        self.predecessors(block)
            .last()
            .is_some_and(|&from| self.position(from) >= self.position(block))
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        self.list(&self.0.nodes[block].successors)
    }

    /// In the order of [`Self::order`].
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.list(&self.0.nodes[block].predecessors)
    }

    fn list(&self, part: &Range<u32>) -> &[Block] {
        &self.0.neighbours[part.start as usize..part.end as usize]
    }
}

impl Graph {
    fn new<I: IntoIterator<Item = Block>>(blocks: usize, edges: impl Fn(Block) -> I) -> Self {
        let mut nodes = SecondaryMap::with_default(Node {
            position: UNREACHED,
            visit: UNREACHED,
            successors: 0..0,
            predecessors: 0..0,
        });
        nodes.resize(blocks);
        let (mut neighbours, mut order) =
            (Vec::with_capacity(4 * blocks), Vec::with_capacity(blocks));
        let (mut path, mut visits) = (Vec::with_capacity(blocks), Vec::with_capacity(blocks));
        let mut entering = Some(Visit { block: Block::ENTRY, from: 0 });
        loop {
            if let Some(visit @ Visit { block, .. }) = entering.take() {
                let start = neighbours.len() as u32;
                neighbours.extend(edges(block));
                let node = &mut nodes[block];
                (node.visit, node.successors) =
                    (visits.len() as u32, start..neighbours.len() as u32);
                visits.push(visit);
                path.push((block, node.successors.clone()));
            }
            let Some((block, unvisited)) = path.last_mut() else { break };
            // Visiting the first successor last puts it first in the reversed order.
            if let Some(edge) = unvisited.next_back() {
                let to = neighbours[edge as usize];
                nodes[to].predecessors.end += 1;
                entering = (nodes[to].visit == UNREACHED)
                    .then(|| Visit { block: to, from: nodes[*block].visit });
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order.reverse();
        let (dominators, loops) = Default::default();
        let mut graph = Self { nodes, neighbours, order, visits, dominators, loops };
        graph.list_predecessors();
        graph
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
}
