//! Removes the instructions and block parameters on which no effect depends.
//!
//! Marking from the effects, rather than counting uses, also finds values that only feed
//! themselves round a loop.

use crate::ir::{Function, Inst, Value};
use crate::ssa::{incoming_edges, retain_params};
use crate::table;
use cranelift_entity::SecondaryMap;

pub fn run(func: &mut Function) {
    let mut live: SecondaryMap<Value, bool> = table(func.value_count());
    let mut pending = Vec::with_capacity(func.value_count() / 2);
    for data in func.blocks.values() {
        pending.extend(data.terminator.kind.operand());
        pending.extend(data.insts.iter().filter(|&&value| func[value].has_effect()));
    }
    let (incoming, places) = (incoming_edges(func), func.param_places());
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        pending.extend(func[value].operands().iter().filter(|&&operand| !live[operand]));
        if let Inst::Param = func[value]
            && let Some(&(block, index)) = places.get(&value)
        {
            pending.extend(incoming[block].iter().map(|&(from, edge)| {
                func.blocks[from].terminator.edges[edge as usize].args[index]
            }));
        }
    }
    func.retain_instructions(|_, value| live[value]);
    retain_params(func, |_, param| live[param]);
}
