//! The dominator tree (Lengauer and Tarjan, 1979).
//!
//! The simpler way, intersecting predecessors' dominators until nothing changes, is quadratic in a
//! function with many exits or many `goto`s.

use super::Cfg;
use super::cfg::Visit;
use crate::ir::Block;
use crate::table;
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

#[derive(Clone)]
pub struct Dominators(Rc<Tree>);

struct Tree {
    nodes: SecondaryMap<Block, Node>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<Block>,
    /// The first and one past the last preorder number of the block's subtree.
    first: u32,
    end: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        cfg.dominators().get_or_init(|| Self(Rc::new(Tree::new(cfg)))).clone()
    }

    /// Each block, directly followed by those that it dominates. As in reverse postorder, an edge
    /// goes backward only if it closes a cycle.
    pub fn preorder(&self) -> &[Block] {
        &self.0.preorder
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.0.nodes[block].parent
    }

    /// Whether every path to the reachable `block` passes through `by`.
    pub fn dominates(&self, by: Block, block: Block) -> bool {
        let Node { first, end, .. } = self.0.nodes[by];
        (first..end).contains(&self.0.nodes[block].first)
    }

    /// The one edge that enters a block, besides any that goes round it: where from, and which of that
    /// block's. What is tested there holds all through a loop, since its values are not made in the loop.
    pub fn entering_edge(&self, cfg: &Cfg, block: Block) -> Option<(Block, usize)> {
        let from = match *cfg.predecessors(block) {
            [from] => from,
            [from, latch] if self.dominates(block, latch) => from,
            _ => return None,
        };
        Some((from, usize::from(cfg.successors(from)[0] != block)))
    }
}

impl Tree {
    fn new(cfg: &Cfg) -> Self {
        let mut nodes: SecondaryMap<Block, Node> = table(cfg.block_count());
        let visits = cfg.visits();
        let parents = Search::immediate_dominators(cfg);
        let mut sizes = vec![1; visits.len()];
        (1..visits.len()).rev().for_each(|visit| sizes[parents[visit]] += sizes[visit]);
        nodes[Block::ENTRY].end = 1;
        let mut preorder = vec![Block::ENTRY; visits.len()];
        for &block in &cfg.order()[1..] {
            // A parent's end grows as its children take their numbers.
            let visit = cfg.visit_number(block);
            let parent = visits[parents[visit]].block;
            let first = nodes[parent].end;
            nodes[parent].end += sizes[visit];
            nodes[block] = Node { parent: Some(parent), first, end: first + 1 };
            preorder[first as usize] = block;
        }
        Self { nodes, preorder }
    }
}

/// Names each block by its number in the depth-first search. A block's *semidominator* is the earliest
/// block with a path to it through later blocks only.
struct Search {
    vertices: Vec<Vertex>,
    path: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Vertex {
    semidominator: usize,
    /// A shortcut up the search tree, and the block with the earliest semidominator that it passes.
    ancestor: usize,
    best: usize,
    /// These chain together the blocks that have one semidominator. Zero, the entry, ends a chain.
    first_waiting: usize,
    next_waiting: usize,
}

impl Search {
    fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
        let visits = cfg.visits();
        let vertex = |(number, visit): (usize, &Visit)| Vertex {
            semidominator: number,
            ancestor: visit.from as usize,
            best: number,
            first_waiting: 0,
            next_waiting: 0,
        };
        let mut search =
            Search { vertices: visits.iter().enumerate().map(vertex).collect(), path: Vec::new() };
        let mut dominators = vec![0; visits.len()];
        for current in (0..visits.len()).rev() {
            // Each of these is dominated by the current block, or by what dominates a block between them.
            let mut waiting = search.vertices[current].first_waiting;
            while waiting != 0 {
                let best = search.best_below(waiting, current);
                dominators[waiting] =
                    if search.vertices[best].semidominator < current { best } else { current };
                waiting = search.vertices[waiting].next_waiting;
            }
            let candidates = cfg.predecessors(visits[current].block).iter().map(|&from| {
                let best = search.best_below(cfg.visit_number(from), current);
                search.vertices[best].semidominator
            });
            let semidominator = candidates.min().unwrap_or(0);
            let next_waiting =
                std::mem::replace(&mut search.vertices[semidominator].first_waiting, current);
            let vertex = &mut search.vertices[current];
            (vertex.semidominator, vertex.next_waiting) = (semidominator, next_waiting);
        }
        for visit in 1..visits.len() {
            if dominators[visit] != search.vertices[visit].semidominator {
                dominators[visit] = dominators[dominators[visit]];
            }
        }
        dominators
    }

    /// Of `start` and those of its ancestors that are later than `limit`, the one with the earliest
    /// semidominator. The path is shortened, so that none is walked twice.
    #[inline(always)]
    fn best_below(&mut self, start: usize, limit: usize) -> usize {
        if self.vertices[start].ancestor > limit {
            self.shorten(start, limit);
        }
        self.vertices[start].best
    }

    fn shorten(&mut self, start: usize, limit: usize) {
        let mut top = start;
        while self.vertices[top].ancestor > limit {
            self.path.push(top);
            top = self.vertices[top].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (own, Vertex { ancestor, best, .. }) =
                (self.vertices[below].best, self.vertices[top]);
            let is_better = self.vertices[best].semidominator < self.vertices[own].semidominator;
            let vertex = &mut self.vertices[below];
            (vertex.ancestor, vertex.best, top) =
                (ancestor, if is_better { best } else { own }, below);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::Samples;

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it() {
        let mut samples = Samples::new(1);
        for _ in 0..2000 {
            let count = 2 + samples.below(14);
            let edges: Vec<Vec<Block>> = (0..count)
                .map(|_| {
                    (0..1 + samples.below(3))
                        .map(|_| Block::from_u32(1 + samples.below(count - 1) as u32))
                        .collect()
                })
                .collect();
            let without = |cut: Option<Block>| {
                Cfg::new(edges.len(), |from| {
                    edges[from.as_u32() as usize].iter().copied().filter(move |_| Some(from) != cut)
                })
            };
            let cfg = without(None);
            let dominators = Dominators::new(&cfg);
            for &by in cfg.order() {
                let rest = without(Some(by));
                for &block in cfg.order() {
                    assert_eq!(
                        dominators.dominates(by, block),
                        by == block || !rest.is_reachable(block)
                    );
                }
            }
        }
    }
}
