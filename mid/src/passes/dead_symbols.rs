//! Removes the functions and variables that nothing outside the module can reach.

use crate::ir::{Linkage, Module, Symbol};
use cranelift_entity::{EntitySet, SecondaryMap};

pub fn run(module: &mut Module) {
    let symbols = &module.symbols;
    module.functions.retain(|func| symbols[func.symbol].linkage != Linkage::InlineOnly);

    let mut references: SecondaryMap<Symbol, Vec<Symbol>> = SecondaryMap::new();
    for func in &module.functions {
        references[func.symbol].extend(func.callees().chain(func.addresses_taken()));
    }
    for variable in &module.variables {
        references[variable.symbol].extend(variable.addresses_taken());
    }
    for &(alias, target) in &module.aliases {
        references[alias].push(target);
    }

    let mut pending: Vec<_> =
        module.defined_symbols().filter(|&symbol| symbols[symbol].must_be_kept()).collect();
    let mut reached = EntitySet::new();
    while let Some(symbol) = pending.pop() {
        if reached.insert(symbol) {
            pending.append(&mut references[symbol]);
        }
    }
    module.functions.retain(|func| reached.contains(func.symbol));
    module.variables.retain(|variable| reached.contains(variable.symbol));
    module.aliases.retain(|&(alias, _)| reached.contains(alias));
}
