//! Removing block parameters, with the arguments that feed them.

use super::edges::{Incoming, incoming_edges};
use crate::ir::*;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Replaces each parameter whose arguments are all one value, or itself, by that value.
/// Unreachable blocks must be empty. Tells whether there were any.
pub fn remove_redundant_params(func: &mut Function) -> bool {
    let has_params = func.blocks.values().skip(1).any(|data| !data.params.is_empty());
    has_params && remove_redundant(func, &incoming_edges(func))
}

/// The first two different arguments of a parameter, other than itself.
fn witnesses(
    func: &Function,
    edges: &[(Block, u32)],
    index: usize,
    param: Value,
) -> [Option<Value>; 2] {
    let argument = |&(from, edge): &(Block, u32)| {
        func.resolve(func.blocks[from].terminator.edges[edge as usize].args[index])
    };
    let mut args = edges.iter().map(argument).filter(|&arg| arg != param);
    let first = args.next();
    [first, args.find(|&arg| Some(arg) != first)]
}

pub fn remove_redundant(func: &mut Function, incoming: &Incoming) -> bool {
    // Most go in a plain sweep. Only if some did can there be more.
    let (mut pending, mut changed) = (Vec::new(), false);
    for block in func.blocks.keys().skip(1) {
        for index in 0..func.blocks[block].params.len() {
            let param = func.blocks[block].params[index];
            if let [Some(only), None] = witnesses(func, &incoming[block], index, param) {
                func.replace(param, only);
                changed = true;
            } else {
                pending.push((block, index));
            }
        }
    }
    if changed {
        remove_consequences(func, incoming, pending);
        retain_params(func, is_param);
        func.resolve_aliases();
    }
    changed
}

/// Two different arguments prove a parameter needed, until one of them is itself replaced.
fn remove_consequences(func: &mut Function, incoming: &Incoming, mut pending: Vec<(Block, usize)>) {
    let mut watchers: FxHashMap<Value, SmallVec<[(Block, usize); 2]>> =
        FxHashMap::with_capacity_and_hasher(pending.len(), Default::default());
    while let Some((block, index)) = pending.pop() {
        let param = func.blocks[block].params[index];
        if !is_param(func, param) {
            continue;
        }
        match witnesses(func, &incoming[block], index, param) {
            [Some(only), None] => {
                func.replace(param, only);
                pending.extend(watchers.remove(&param).unwrap_or_default());
            }
            both @ [_, Some(_)] => {
                for witness in both.into_iter().flatten().filter(|&arg| is_param(func, arg)) {
                    watchers.entry(witness).or_default().push((block, index));
                }
            }
            _ => {}
        }
    }
}

fn is_param(func: &Function, value: Value) -> bool {
    matches!(func[value], Inst::Param)
}

/// Drops the block parameters that `keep` refuses, with their arguments. The entry's all stay.
pub fn retain_params(func: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    let loses_some = |data: &BlockData| !data.params.iter().all(|&param| keep(func, param));
    let losers: PrimaryMap<Block, bool> = func.blocks.values().map(loses_some).collect();
    for block in func.blocks.keys() {
        for index in 0..func.blocks[block].terminator.edges.len() {
            let Edge { to, ref mut args } = func.blocks[block].terminator.edges[index];
            if losers[to] {
                let (mut args, mut params) = (std::mem::take(args), func.blocks[to].params.iter());
                args.retain(|_| params.next().is_some_and(|&param| keep(func, param)));
                func.blocks[block].terminator.edges[index].args = args;
            }
        }
    }
    for block in func.blocks.keys().skip(1).filter(|&block| losers[block]) {
        let mut params = std::mem::take(&mut func.blocks[block].params);
        params.retain(|&param| keep(func, param));
        func.blocks[block].params = params;
    }
}
