//! A function's loops, made ready for a pass to change.

use crate::analysis::{Cfg, Dominators, Loops};
use crate::ir::*;
use crate::ssa::add_preheaders;
use crate::table;
use cranelift_entity::SecondaryMap;

/// Whether a block runs in each iteration only guides a choice, so a few back edges are enough to ask.
const MAX_LATCHES: usize = 4;

pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The block that defines each value. A constant has none, nor has a value made since.
    pub home: SecondaryMap<Value, Option<Block>>,
}

impl Nest {
    /// Gives each loop a preheader. A function without loops has no nest.
    pub fn of(func: &mut Function) -> Option<Nest> {
        add_preheaders(func).map(|(cfg, dominators)| Nest::new(func, cfg, dominators))
    }

    pub fn with_or_without_loops(func: &mut Function) -> Nest {
        Nest::of(func).unwrap_or_else(|| {
            let cfg = Cfg::of(func);
            let dominators = Dominators::new(&cfg);
            Nest::new(func, cfg, dominators)
        })
    }

    fn new(func: &Function, cfg: Cfg, dominators: Dominators) -> Nest {
        let loops = Loops::new(&cfg, &dominators);
        let mut home = table(func.value_count());
        for (block, data) in &func.blocks {
            data.values().for_each(|value| home[value] = Some(block));
        }
        Nest { cfg, dominators, loops, home }
    }

    /// Outer loops before inner ones.
    pub fn headers(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.loops.order().iter().copied().filter(|&block| self.loops.is_header(block))
    }

    /// The headers of the loops that contain no other.
    pub fn innermost(&self) -> impl Iterator<Item = Block> {
        self.headers()
            .filter(|&header| !self.blocks(header)[1..].iter().any(|&it| self.loops.is_header(it)))
    }

    /// The header first, and each block before its successors.
    pub fn blocks(&self, header: Block) -> &[Block] {
        &self.loops.order()[self.loops.span(header)]
    }

    pub fn instructions(&self, func: &Function, header: Block) -> impl Iterator<Item = Value> {
        self.blocks(header).iter().flat_map(|&block| &func.blocks[block].insts).copied()
    }

    pub fn preheader(&self, header: Block) -> Block {
        self.dominators.parent(header).expect("a loop is entered")
    }

    pub fn is_invariant(&self, header: Block, value: Value) -> bool {
        self.home[value].is_none_or(|home| !self.loops.contains(header, home))
    }

    pub fn leaves(&self, header: Block, block: Block) -> bool {
        self.cfg.successors(block).iter().any(|&to| !self.loops.contains(header, to))
    }

    /// Whether no iteration goes round without running the block.
    pub fn runs_each_time(&self, header: Block, block: Block) -> bool {
        let from = self.cfg.predecessors(header).iter();
        let latches = from.filter(|&&from| self.loops.contains(header, from));
        latches.take(MAX_LATCHES).all(|&latch| self.dominators.dominates(block, latch))
    }

    /// The loop's instructions, as far as they are sure to run once it is entered.
    pub fn sure_instructions(&self, func: &Function, header: Block) -> Vec<Value> {
        let mut sure = Vec::new();
        for &block in self.blocks(header) {
            if block != header && self.loops.is_header(block) {
                break;
            }
            let is_sure = self.runs_each_time(header, block);
            for &value in &func.blocks[block].insts {
                if func[value].has_effect() && !matches!(func[value], Inst::Store { .. }) {
                    return sure;
                }
                sure.extend(is_sure.then_some(value));
            }
            if self.leaves(header, block) || self.cfg.successors(block).contains(&header) {
                break;
            }
        }
        sure
    }

    /// How many copies of the loop the programmer has asked for.
    pub fn unroll_hint(&self, func: &Function, header: Block) -> Option<u16> {
        self.blocks(header).iter().find_map(|&block| func.blocks[block].hints.unroll)
    }
}
