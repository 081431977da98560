//! Moves a pure operation down to the block that needs it, so that other paths do not compute it.

use crate::analysis::{Cfg, Dominators, Loops};
use crate::ir::*;
use crate::table;
use cranelift_entity::SecondaryMap;

/// How far to climb the dominator tree for each use. An operation that is used further apart stays.
const MAX_CLIMB: usize = 12;

struct Sinker {
    dominators: Dominators,
    loops: Loops,
    /// The lowest block that dominates all the uses seen so far.
    needed_in: SecondaryMap<Value, Option<Block>>,
}

pub fn run(func: &mut Function) {
    if func.blocks[Block::ENTRY].terminator.edges.is_empty() {
        return;
    }
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let (loops, needed_in) = (Loops::new(&cfg, &dominators), table(func.value_count()));
    let mut sinker = Sinker { dominators, loops, needed_in };
    // Users come first, so that their operands can follow them.
    let mut arrivals: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    for &block in cfg.order().iter().rev() {
        func.blocks[block]
            .terminator
            .operands()
            .for_each(|operand| sinker.need(func, operand, block));
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        insts.reverse();
        insts.retain(|&value| {
            let home = sinker.better_home(func, &cfg, value, block).unwrap_or(block);
            func[value].operands().iter().for_each(|&operand| sinker.need(func, operand, home));
            if home != block {
                arrivals[home].push(value);
            }
            home == block
        });
        insts.reverse();
        func.blocks[block].insts = insts;
    }
    for (block, values) in arrivals.iter().filter(|it| !it.1.is_empty()) {
        func.blocks[block].insts.splice(..0, values.iter().rev().copied());
    }
}

impl Sinker {
    fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&it| self.dominators.parent(it)).take(MAX_CLIMB)
    }

    fn need(&mut self, func: &Function, value: Value, block: Block) {
        if func.as_pure(value).is_some() {
            let other = self.needed_in[value].unwrap_or(block);
            let common = self.ancestors(other).find(|&it| self.dominators.dominates(it, block));
            self.needed_in[value] = common.or(Some(Block::ENTRY));
        }
    }

    /// The lowest arm of a branch that dominates the uses, and lies in no new loop.
    fn better_home(&self, func: &Function, cfg: &Cfg, value: Value, block: Block) -> Option<Block> {
        let is_arm = |&to: &Block| {
            matches!(cfg.predecessors(to), &[from] if cfg.successors(from).len() > 1)
                && self
                    .loops
                    .around(to)
                    .next()
                    .is_none_or(|header| self.loops.contains(header, block))
        };
        let is_increment = func.as_pure(value).is_some_and(|Pure { op, args, .. }| {
            matches!(op, Op::IAdd | Op::PtrAdd) && func[args[0]] == Inst::Param
        });
        // Leaving a loop, an increment would keep its counter's old value alive beside the new one.
        // Within the loop, the later it comes the likelier that they can share a register.
        let is_better = |to: &Block| match is_increment {
            true => self.loops.around(*to).next() == self.loops.around(block).next(),
            false => is_arm(to),
        };
        let below = self.ancestors(self.needed_in[value]?);
        below.take_while(|&it| it != block && self.dominators.dominates(block, it)).find(is_better)
    }
}
