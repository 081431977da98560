//! Limits how much a file grows. If it has too many float operations for all to be inline, the
//! blocks that are thought to run least are marked as compact, and keep their calls.

use super::{Path, has_floats, path};
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, Dominators, Loops, callees_first, rare_blocks};
use minicc_mid::ir::{Function, Heat, Module, Symbol, Type, Value};

/// Any file may grow by this many bytes. A large one may grow by a byte for each of its instructions,
/// which is about a third.
const LEAST_ALLOWANCE: usize = 10_000;

pub fn run(module: &mut Module) {
    let instructions =
        || module.functions.iter().flat_map(|func| func.instructions().map(move |it| (func, it)));
    let (size, wanted) = instructions()
        .fold((0, 0), |(size, wanted), (func, value)| (size + 1, wanted + growth(func, value)));
    let mut allowance = LEAST_ALLOWANCE.max(size);
    if wanted <= allowance {
        return;
    }
    // The most loops that are running when each function is called.
    let mut depths: SecondaryMap<Symbol, usize> = SecondaryMap::new();
    let mut claims = Vec::new();
    for index in callees_first(module).into_iter().rev() {
        let func = &module.functions[index];
        if !has_floats(func) && func.callees().next().is_none() {
            continue;
        }
        let (cfg, outside) = (Cfg::of(func), depths[func.symbol]);
        let (rare, loops) = (rare_blocks(func, &cfg), Loops::new(&cfg, &Dominators::new(&cfg)));
        for &block in cfg.order().iter().filter(|&&block| !rare.contains(block)) {
            let (insts, depth) = (
                &func.blocks[block].insts,
                outside + loops.around(block).take(super::MAX_DEPTH).count(),
            );
            for callee in insts.iter().filter_map(|&value| func[value].direct_callee()) {
                depths[callee] = depths[callee].max(depth);
            }
            let bytes: usize = insts.iter().map(|&value| growth(func, value)).sum();
            claims.extend((bytes > 0 && depth > 0).then_some((depth, bytes, index, block)));
        }
    }
    claims.sort_by_key(|&(depth, bytes, index, _)| (!depth, bytes, index));
    for (_, bytes, index, block) in claims {
        if allowance == 0 {
            module.functions[index].blocks[block].hints.heat = Heat::Compact;
        }
        allowance = allowance.saturating_sub(bytes);
    }
}

/// About how many bytes longer an operation is inline than as a call.
fn growth(func: &Function, value: Value) -> usize {
    match path(func, value) {
        None => 0,
        Some(Path::Add(_) | Path::Multiply) if func.ty(value) == Type::F64 => 200,
        Some(Path::Add(_) | Path::Multiply) => 100,
        Some(_) => 25,
    }
}
