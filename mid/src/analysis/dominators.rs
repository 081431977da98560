//! The dominator tree (Cooper, Harvey and Kennedy, 2001).

use super::Cfg;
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

/// In a table of parents, which names blocks by their positions in reverse postorder.
const UNPLACED: usize = usize::MAX;

/// Makes each block's parent the nearest common ancestor of its predecessors. Tells whether any moved.
fn improve(parents: &mut [usize], cfg: &Cfg) -> bool {
    let mut changed = false;
    for (position, &block) in cfg.order().iter().enumerate().skip(1) {
        // Starting from the deepest keeps a join of a long `else if` chain linear.
        let predecessors = cfg.predecessors(block).iter().rev().map(|&from| cfg.position(from));
        let common =
            predecessors.filter(|&from| parents[from] != UNPLACED).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
        let common = common.expect("some predecessor comes earlier");
        changed |= std::mem::replace(&mut parents[position], common) != common;
    }
    changed
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        cfg.dominators().get_or_init(|| Self::find(cfg)).clone()
    }

    fn find(cfg: &Cfg) -> Self {
        let mut parents = vec![UNPLACED; cfg.order().len()];
        parents[0] = 0;
        // The first sweep sees only forward edges. The others matter only where `goto` has given a
        // cycle several entries.
        improve(&mut parents, cfg);
        let tree = Self::numbered(&parents, cfg);
        let is_entered_once = |&block: &Block| {
            let latest_first = cfg.predecessors(block).iter().rev();
            latest_first
                .take_while(|&&from| cfg.position(from) >= cfg.position(block))
                .all(|&from| tree.dominates(block, from))
        };
        if cfg.order().iter().all(is_entered_once) {
            return tree;
        }
        while improve(&mut parents, cfg) {}
        Self::numbered(&parents, cfg)
    }

    fn numbered(parents: &[usize], cfg: &Cfg) -> Self {
        let order = cfg.order();
        let mut sizes = vec![1; order.len()];
        (1..order.len()).rev().for_each(|position| sizes[parents[position]] += sizes[position]);
        let mut nodes: SecondaryMap<Block, Node> = table(cfg.block_count());
        nodes[Block::ENTRY].end = 1;
        let mut preorder = vec![Block::ENTRY; order.len()];
        for (position, &block) in order.iter().enumerate().skip(1) {
            // A parent's end grows as its children take their numbers.
            let parent = order[parents[position]];
            let first = nodes[parent].end;
            nodes[parent].end += sizes[position];
            nodes[block] = Node { parent: Some(parent), first, end: first + 1 };
            preorder[first as usize] = block;
        }
        Self(Rc::new(Tree { nodes, preorder }))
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
}
