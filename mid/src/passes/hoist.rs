//! Moves what a loop would compute the same each time to just before the loop.

use super::IsCheap;
use crate::analysis::{Aliases, Cfg, Dominators, Loops, shared_names};
use crate::ir::*;
use crate::ssa::add_preheaders;
use cranelift_entity::SecondaryMap;

/// A load is compared with each write in its loop, so with more than this it stays.
const MAX_WRITERS: usize = 32;
/// Each loop looks at all its blocks, so one with loops nested this deeply inside is left alone.
const MAX_HEIGHT: u32 = 4;
/// Whether a block runs in each iteration only guides a choice, so a few back edges are enough to ask.
const MAX_LATCHES: usize = 4;
/// Each hoisted value takes a register throughout the loop; for cheap ones, that stops paying.
const MAX_CHEAP: usize = 8;

pub fn run(module: &mut Module, is_cheap: IsCheap) {
    let shared_names = shared_names(module);
    for func in &mut module.functions {
        if !add_preheaders(func) {
            continue;
        }
        let cfg = Cfg::of(func);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let aliases = Aliases::new(func, &module.symbols, &shared_names);
        let home = func
            .blocks
            .iter()
            .flat_map(|(block, data)| data.values().map(move |value| (value, Some(block))))
            .collect();
        let mut hoister =
            Hoister { cfg: &cfg, dominators: &dominators, loops: &loops, aliases, home, is_cheap };
        let mut height: SecondaryMap<Block, u32> = SecondaryMap::new();
        for &header in loops.order().iter().rev().filter(|&&block| loops.is_header(block)) {
            if height[header] < MAX_HEIGHT {
                hoister.hoist(func, header);
            }
            loops
                .around(header)
                .nth(1)
                .into_iter()
                .for_each(|outer| height[outer] = height[outer].max(height[header] + 1));
        }
    }
}

struct Hoister<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    aliases: Aliases<'a>,
    home: SecondaryMap<Value, Option<Block>>,
    is_cheap: IsCheap<'a>,
}

impl Hoister<'_> {
    fn hoist(&mut self, func: &mut Function, header: Block) {
        let blocks = &self.loops.order()[self.loops.span(header)];
        let preheader = self.dominators.parent(header).expect("a loop is entered");
        let latches = || self.cfg.predecessors(header).iter().filter(|&&from| from != preheader);
        let all = blocks.iter().flat_map(|&block| &func.blocks[block].insts).copied();
        let writers: Vec<_> =
            all.filter(|&value| func[value].has_effect()).take(MAX_WRITERS + 1).collect();
        let mut cheap_left = MAX_CHEAP;
        // Until the first call or branch, whatever runs is sure to run once the loop is entered.
        let mut is_sure = true;
        for &block in blocks {
            let is_each_time =
                latches().take(MAX_LATCHES).all(|&latch| self.dominators.dominates(block, latch));
            for value in std::mem::take(&mut func.blocks[block].insts) {
                let is_outside = |&operand: &Value| {
                    self.home[operand].is_none_or(|home| !self.loops.contains(header, home))
                };
                let moves = is_each_time
                    && func[value].operands().iter().all(is_outside)
                    && match func[value] {
                        // A user makes a comparison again, or adds a constant offset, for nothing.
                        Inst::Pure { op, .. } if op.is_int_comparison() => false,
                        Inst::Pure { .. }
                            if !(self.is_cheap)(func, value)
                                || func.base_and_offset(value).0 != value =>
                        {
                            true
                        }
                        Inst::Pure { .. } => {
                            cheap_left.checked_sub(1).map(|left| cheap_left = left).is_some()
                        }
                        Inst::Load { access, address }
                            if !access.volatile && writers.len() <= MAX_WRITERS =>
                        {
                            let region = self.aliases.region(func, address, func.ty(value).bytes());
                            (is_sure || self.aliases.is_readable(func, region))
                                && !writers
                                    .iter()
                                    .any(|&writer| self.aliases.may_change(func, writer, region))
                        }
                        _ => false,
                    };
                is_sure &= !func[value].has_effect() || matches!(func[value], Inst::Store { .. });
                let home = if moves { preheader } else { block };
                func.blocks[home].insts.push(value);
                self.home[value] = Some(home);
            }
            is_sure &= self.cfg.successors(block).len() == 1;
        }
    }
}
