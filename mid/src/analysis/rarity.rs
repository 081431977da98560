//! Which blocks seldom run.

use super::Cfg;
use crate::ir::{Block, BlockData, Exit, Function, Heat};
use cranelift_entity::EntitySet;

/// The arms of branches that are marked as rare or that stop the program, and what only they lead to.
pub fn rare_blocks(func: &Function, cfg: &Cfg) -> EntitySet<Block> {
    let is_marked = |block: Block| {
        let BlockData { hints, terminator, .. } = &func.blocks[block];
        hints.heat == Heat::Rare || matches!(terminator.kind, Exit::Trap | Exit::Unreachable)
    };
    let mut rare = EntitySet::new();
    for &block in &cfg.order()[1..] {
        let BlockData { insts, terminator, .. } = &func.blocks[block];
        let only_jumps = insts.is_empty() && terminator.kind == Exit::Jump;
        let is_marked = is_marked(block) || only_jumps && is_marked(terminator.edges[0].to);
        let mut earlier = cfg
            .predecessors(block)
            .iter()
            .filter(|&&from| cfg.position(from) < cfg.position(block));
        if earlier.all(|&from| rare.contains(from) || is_marked && cfg.successors(from).len() > 1) {
            rare.insert(block);
        }
    }
    rare
}
