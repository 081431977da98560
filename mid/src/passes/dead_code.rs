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
    let mut mark = |value: Value, pending: &mut Vec<Value>| {
        if !std::mem::replace(&mut live[value], true) {
            pending.push(value);
        }
    };
    for data in func.blocks.values() {
        data.terminator.kind.operand().into_iter().for_each(|value| mark(value, &mut pending));
        for &value in &data.insts {
            if func[value].has_effect() {
                mark(value, &mut pending);
            }
        }
    }
    let (incoming, places) = (incoming_edges(func), func.param_places());
    while let Some(value) = pending.pop() {
        func[value].operands().iter().for_each(|&operand| mark(operand, &mut pending));
        if let Inst::Param = func[value]
            && let Some(&(block, index)) = places.get(&value)
        {
            for &(from, edge) in &incoming[block] {
                mark(func.blocks[from].terminator.edges[edge as usize].args[index], &mut pending);
            }
        }
    }
    func.retain_instructions(|_, value| live[value]);
    retain_params(func, |_, param| live[param]);
}
