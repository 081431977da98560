//! Marks the functions that are called from a loop, directly or not. Their speed is worth some size.

use crate::analysis::{Cfg, Dominators, Loops, callees_first, rare_blocks};
use crate::ir::*;
use cranelift_entity::EntitySet;

pub fn run(module: &mut Module) {
    let (mut defined, mut hot) = (EntitySet::new(), EntitySet::new());
    defined.extend(module.functions.iter().map(|func| func.symbol));
    for index in callees_first(module).into_iter().rev() {
        let func = &mut module.functions[index];
        let is_hot = hot.contains(func.symbol);
        if is_hot {
            func.blocks[Block::ENTRY].hints.heat = Heat::Hot;
        }
        if !func.callees().any(|callee| defined.contains(callee) && !hot.contains(callee)) {
            continue;
        }
        let cfg = Cfg::of(func);
        if !is_hot && !cfg.order().iter().any(|&block| cfg.is_reentered(block)) {
            continue;
        }
        let (rare, loops) = (rare_blocks(func, &cfg), Loops::new(&cfg, &Dominators::new(&cfg)));
        let repeats =
            |block| !rare.contains(block) && (is_hot || loops.around(block).next().is_some());
        let blocks = cfg.order().iter().filter(|&&block| repeats(block));
        hot.extend(
            blocks
                .flat_map(|&block| &func.blocks[block].insts)
                .filter_map(|&value| func[value].direct_callee()),
        );
    }
}
