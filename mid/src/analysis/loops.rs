//! Natural loops, and an order of blocks that keeps each loop together.

use super::{Cfg, Dominators};
use crate::ir::Block;
use crate::table;
use cranelift_entity::SecondaryMap;
use std::ops::Range;
use std::rc::Rc;

/// A loop is named by its header. Cycles with several entries are not loops.
#[derive(Clone)]
pub struct Loops(Rc<Forest>);

struct Forest {
    /// For a header, the loop itself.
    innermost: SecondaryMap<Block, Option<Block>>,
    parent: SecondaryMap<Block, Option<Block>>,
    order: Vec<Block>,
    /// Where each block lies in `order`; for a header, where its whole loop does.
    span: SecondaryMap<Block, Range<usize>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        cfg.loops().get_or_init(|| Self::find(cfg, dominators)).clone()
    }

    fn find(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut innermost: SecondaryMap<Block, Option<Block>> = table(cfg.block_count());
        let mut parent = table(cfg.block_count());
        // The outermost loop found so far around a block, so that the walk can step over it whole.
        let mut enclosing: SecondaryMap<Block, Option<Block>> = table(cfg.block_count());
        let mut size = SecondaryMap::with_default(1);
        size.resize(cfg.block_count());
        let mut pending = Vec::new();
        for &header in cfg.order().iter().rev() {
            let latches =
                cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from));
            pending.extend(latches.copied());
            while let Some(mut block) = pending.pop() {
                innermost[header] = Some(header);
                while let Some(outer) = enclosing[block] {
                    enclosing[block] = enclosing[outer].or(Some(outer));
                    block = outer;
                }
                if block != header {
                    enclosing[block] = Some(header);
                    parent[block] = Some(header);
                    innermost[block].get_or_insert(header);
                    size[header] += size[block];
                    pending.extend(cfg.predecessors(block));
                }
            }
        }

        // Each block takes the next free place in its loop, and a header reserves room for its own.
        let mut order = vec![Block::ENTRY; cfg.order().len()];
        let mut span: SecondaryMap<Block, Range<usize>> = table(cfg.block_count());
        let mut outside_loops = 0;
        for &block in dominators.preorder() {
            let free = parent[block].map_or(&mut outside_loops, |header| &mut span[header].end);
            let start = std::mem::replace(free, *free + size[block]);
            order[start] = block;
            span[block] = start..start + 1;
        }
        Self(Rc::new(Forest { innermost, parent, order, span }))
    }

    /// The dominator tree's preorder, except that the blocks of a loop are adjacent. An edge goes
    /// backward only if it closes a cycle.
    pub fn order(&self) -> &[Block] {
        &self.0.order
    }

    pub fn position(&self, block: Block) -> usize {
        self.0.span[block].start
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.0.innermost[block] == Some(block)
    }

    /// The positions of a loop's blocks.
    pub fn span(&self, header: Block) -> Range<usize> {
        self.0.span[header].clone()
    }

    pub fn contains(&self, header: Block, block: Block) -> bool {
        self.0.span[header].contains(&self.position(block))
    }

    /// The loops that contain a block, the innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.0.innermost[block], |&header| self.0.parent[header])
    }

    /// The loops that an edge leaves, the innermost first.
    pub fn left_by(&self, from: Block, to: Block) -> impl Iterator<Item = Block> {
        self.around(from).take_while(move |&header| !self.contains(header, to))
    }
}
