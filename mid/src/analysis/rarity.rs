//! Which blocks seldom run.

use super::Cfg;
use crate::ir::{Block, Exit, Function, Heat};
use cranelift_entity::EntitySet;

/// The arms of branches that are marked as rare or that stop the program, and what only they lead to.
pub fn rare_blocks(func: &Function, cfg: &Cfg) -> EntitySet<Block> {
    let mut rare = EntitySet::new();
    for &block in &cfg.order()[1..] {
        let data = &func.blocks[block];
        let is_marked = data.hints.heat == Heat::Rare
            || matches!(data.terminator.kind, Exit::Trap | Exit::Unreachable);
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
