//! Removes the instructions and block parameters on which no effect depends.
//!
//! Marking from the effects, rather than counting uses, also finds values that only feed
//! themselves round a loop.

use crate::ir::{Block, Function, Value};
use crate::ssa::{incoming_edges, retain_params};
use cranelift_entity::{EntitySet, SecondaryMap};

pub fn run(func: &mut Function) {
    let incoming = incoming_edges(func);
    let mut param_place: SecondaryMap<Value, Option<(Block, u32)>> = SecondaryMap::new();
    let mut pending: Vec<Value> =
        func.instructions().filter(|&value| func[value].has_effect()).collect();
    for (block, data) in &func.blocks {
        pending.extend(data.terminator.kind.operand());
        (0..)
            .zip(&data.params)
            .for_each(|(index, &param)| param_place[param] = Some((block, index)));
    }

    let mut live = EntitySet::with_capacity(func.value_count());
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        pending.extend(func[value].operands());
        if let Some((block, index)) = param_place[value] {
            pending.extend(incoming[block].iter().map(|&(from, edge)| {
                func.blocks[from].terminator.edges[edge as usize].args[index as usize]
            }));
        }
    }
    func.retain_instructions(|_, value| live.contains(value));
    retain_params(func, |_, param| live.contains(param));
}
