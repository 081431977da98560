//! Replaces a load by the value that is known to be in memory already: one that was stored or
//! loaded before, or that a read-only variable starts with.

use crate::analysis::{Aliases, Cfg, Region, shared_names};
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// Each write looks at everything that is known, so the oldest is forgotten beyond this.
const MAX_KNOWN: usize = 24;

type Known = Vec<(Region, Value)>;

pub fn run(module: &mut Module) {
    let shared_names = shared_names(module);
    let Module { symbols, functions, variables, pointer, .. } = module;
    let is_fixed = |symbol: Symbol| {
        symbols[symbol].kind == SymbolKind::ReadOnly && symbols[symbol].linkage != Linkage::Weak
    };
    let fixed: SecondaryMap<Symbol, Option<&Variable>> =
        variables.iter().filter(|it| is_fixed(it.symbol)).map(|it| (it.symbol, Some(it))).collect();
    for func in functions {
        let aliases = Aliases::new(func, symbols, &shared_names);
        forward(func, &aliases, |func, region, ty| match func[region.base] {
            Inst::Symbol(symbol) => {
                initial_value(func, fixed[symbol]?, region.offset.try_into().ok()?, ty, *pointer)
            }
            _ => None,
        });
    }
}

fn forward(
    func: &mut Function,
    aliases: &Aliases,
    constant: impl Fn(&mut Function, Region, Type) -> Option<Value>,
) {
    let cfg = Cfg::of(func);
    let mut at_end: SecondaryMap<Block, Known> = SecondaryMap::new();
    for &block in cfg.order() {
        // A predecessor that comes later, round a loop, knows nothing yet.
        let mut predecessors = cfg.predecessors(block).iter().map(|&from| &at_end[from]);
        let mut known = predecessors.next().cloned().unwrap_or_default();
        predecessors.for_each(|other| known.retain(|fact| other.contains(fact)));
        for index in 0..func.blocks[block].insts.len() {
            let value = func.blocks[block].insts[index];
            func.resolve_operands(value);
            if func[value].has_effect() {
                known.retain(|fact| !aliases.may_change(func, value, fact.0));
            }
            let (address, contents) = match func[value] {
                Inst::Load { access, address } if !access.volatile => (address, value),
                Inst::Store { access, args: [address, stored] } if !access.volatile => {
                    (address, stored)
                }
                _ => continue,
            };
            let (ty, region) =
                (func.ty(contents), aliases.region(func, address, func.ty(contents).bytes()));
            let earlier = known
                .iter()
                .find(|fact| fact.0 == region && func.ty(fact.1) == ty)
                .map(|fact| fact.1);
            match (contents == value)
                .then(|| earlier.or_else(|| constant(func, region, ty)))
                .flatten()
            {
                Some(same) => func.replace(value, same),
                None => known.push((region, contents)),
            }
            if known.len() > MAX_KNOWN {
                known.remove(0);
            }
        }
        at_end[block] = known;
    }
    func.resolve_aliases();
}

fn initial_value(
    func: &mut Function,
    variable: &Variable,
    offset: u64,
    ty: Type,
    pointer: Type,
) -> Option<Value> {
    let end = offset.checked_add(ty.bytes().into()).filter(|&end| end <= variable.size)?;
    let first =
        variable.contents.partition_point(|(start, data)| start + data.size(pointer) <= offset);
    let mut bits = 0;
    for (start, data) in variable.contents[first..].iter().take_while(|it| it.0 < end) {
        let Data::Bytes(bytes) = data else {
            let &Data::Address(symbol, 0) = data else { return None };
            return (*start == offset && ty == pointer).then(|| func.symbol_address(symbol));
        };
        for at in offset.max(*start)..end.min(start + bytes.len() as u64) {
            bits |= u64::from(bytes[(at - start) as usize]) << (8 * (at - offset));
        }
    }
    Some(func.bits(ty, bits))
}
