//! The dominator tree (Cooper, Harvey and Kennedy, 2001).

use super::Cfg;
use crate::ir::Block;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

pub struct Dominators {
    parent: SecondaryMap<Block, PackedOption<Block>>,
    /// The first and one past the last preorder number of each block's subtree.
    subtree: SecondaryMap<Block, (u32, u32)>,
    preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let mut parent: SecondaryMap<Block, PackedOption<Block>> = SecondaryMap::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order()[1..] {
                // Starting from the deepest keeps a join of a long `else if` chain linear.
                let placed = cfg.predecessors(block).iter().rev().copied();
                let placed = placed.filter(|&from| from == Block::ENTRY || parent[from].is_some());
                let common = placed.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if cfg.position(a) > cfg.position(b) { &mut a } else { &mut b };
                        *later = parent[*later].unwrap();
                    }
                    a
                });
                changed |= parent[block].expand() != common;
                parent[block] = common.into();
            }
        }

        let mut size = SecondaryMap::with_default(1);
        for &block in cfg.order()[1..].iter().rev() {
            size[parent[block].unwrap()] += size[block];
        }
        let mut subtree: SecondaryMap<Block, (u32, u32)> = SecondaryMap::new();
        subtree[Block::ENTRY] = (0, 1);
        for &block in &cfg.order()[1..] {
            // A parent's end grows as its children take their numbers.
            let first = subtree[parent[block].unwrap()].1;
            subtree[parent[block].unwrap()].1 += size[block];
            subtree[block] = (first, first + 1);
        }
        let mut preorder = vec![Block::ENTRY; cfg.order().len()];
        cfg.order().iter().for_each(|&block| preorder[subtree[block].0 as usize] = block);
        Self { parent, subtree, preorder }
    }

    /// Each block, directly followed by those that it dominates. As in reverse postorder, an edge
    /// goes backward only if it closes a cycle.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block].expand()
    }

    /// Whether every path to the reachable `block` passes through `by`.
    pub fn dominates(&self, by: Block, block: Block) -> bool {
        let (first, end) = self.subtree[by];
        (first..end).contains(&self.subtree[block].0)
    }
}
