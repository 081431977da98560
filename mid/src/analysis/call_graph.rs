//! Which functions call which.

use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// Indices of the functions, in a postorder of the call graph.
pub fn callees_first(module: &Module) -> Vec<usize> {
    let mut unvisited: SecondaryMap<Symbol, Option<usize>> = module
        .functions
        .iter()
        .enumerate()
        .map(|(index, func)| (func.symbol, Some(index)))
        .collect();
    let mut order = Vec::new();
    let mut path = Vec::new();
    for root in &module.functions {
        let mut next = Some(root.symbol);
        while next.is_some() || !path.is_empty() {
            match next {
                Some(symbol) => path.extend(
                    unvisited[symbol].take().map(|at| (at, module.functions[at].callees())),
                ),
                None => order.extend(path.pop().map(|(index, _)| index)),
            }
            next = path.last_mut().and_then(|(_, callees)| callees.next());
        }
    }
    order
}
