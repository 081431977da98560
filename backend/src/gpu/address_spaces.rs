//! Infers where each access goes, by following its address to where it came from: to which kind of
//! memory, how well aligned, and whether the kernel ever writes there.
//!
//! A pointer is a 64-bit flat address, which works for any memory. An access whose memory is known
//! gets a faster instruction; for shared and private memory it needs only the pointer's low half.

use super::Abilities;
use super::accesses::{WIDEST, alignment_from_root, root};
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::Cfg;
use minicc_mid::ir::*;

#[derive(Clone, Copy, PartialEq)]
struct Origin {
    space: Space,
    /// The argument, symbol or slot that it points into, if there is only one.
    object: Option<Value>,
}

const ANYWHERE: Origin = Origin { space: Space::Any, object: None };

/// `None` is a value that no path has reached yet, or a null pointer: either agrees with any origin.
type Origins = SecondaryMap<Value, Option<Origin>>;

pub fn run(module: &mut Module, abilities: &Abilities, is_optimizing: bool) {
    let Module { symbols, variables, functions, .. } = module;
    // Such a variable then suits the widest accesses, and leaves no gap before the next.
    for variable in variables.iter().filter(|it| it.size.is_multiple_of(WIDEST.into())) {
        let symbol = &mut symbols[variable.symbol];
        if symbol.kind == SymbolKind::Shared {
            symbol.align = symbol.align.max(Align::new(WIDEST.into()));
        }
    }
    for func in functions {
        let origins = infer(func, symbols, abilities);
        let origin = |func: &Function, address| {
            origin_of(func, symbols, &origins, address).unwrap_or(ANYWHERE)
        };
        let written = is_optimizing.then(|| written_objects(func, origin)).flatten();
        for block in func.blocks.keys() {
            for value in func.take_instructions(block) {
                if func[value].access_mut().is_some_and(|access| access.space == Space::Any) {
                    let Origin { space, object } = origin(func, func[value].operands()[0]);
                    let is_unwritten = space == Space::Global
                        && matches!(func[value], Inst::Load { .. })
                        && written.as_ref().is_some_and(|all| is_unwritten(func, object, all));
                    let space = if is_unwritten { Space::Constant } else { space };
                    mark(func, symbols, block, value, space);
                }
                func.blocks[block].insts.push(value);
            }
        }
    }
}

fn mark(func: &mut Function, symbols: &Symbols, block: Block, value: Value, space: Space) {
    let address = func[value].operands()[0];
    let align = root_alignment(func, symbols, root(func, address))
        .map_or(Align::BYTE, |align| align.min(alignment_from_root(func, address)));
    if space.address_type(Type::I64) == Type::I32 {
        func[value].operands_mut()[0] =
            func.append_op(block, Op::Trunc, Type::I32, &[address], func.loc(value));
    }
    let access = func[value].access_mut().expect("it accesses memory");
    (access.space, access.align) = (space, access.align.max(align));
}

fn root_alignment(func: &Function, symbols: &Symbols, root: Value) -> Option<Align> {
    match func[root] {
        Inst::Symbol(symbol) => Some(symbols[symbol].align),
        Inst::Slot(slot) => Some(func.slots[slot].align),
        _ => arguments(func).find_map(|(param, passed)| match passed {
            Passed::Aggregate { align, .. } if param == root && func.kernel.is_some() => {
                Some(align)
            }
            _ => None,
        }),
    }
}

fn arguments(func: &Function) -> impl Iterator<Item = (Value, Passed)> {
    func.blocks[Block::ENTRY].params.iter().copied().zip(func.signature.arguments())
}

/// The objects in global memory that a kernel writes, if all are known, and it has no way of
/// learning that someone else has written.
fn written_objects(
    func: &Function,
    origin: impl Fn(&Function, Value) -> Origin,
) -> Option<Vec<Value>> {
    func.kernel?;
    let mut written = Vec::new();
    for value in func.instructions() {
        let (address, is_volatile) = match func[value] {
            Inst::Store { access, args } => (args[0], access.volatile),
            Inst::Load { access, address } if access.volatile => (address, true),
            Inst::Atomic { args: [address, _], .. }
            | Inst::CompareSwap { args: [address, ..], .. } => (address, false),
            Inst::Barrier | Inst::Trap => continue,
            ref other if other.has_effect() => return None,
            _ => continue,
        };
        match origin(func, address) {
            Origin { space: Space::Shared | Space::Private, .. } => {}
            Origin { object: Some(object), .. } if !is_volatile => written.push(object),
            _ => return None,
        }
    }
    written.sort_unstable();
    written.dedup();
    Some(written)
}

fn is_unwritten(func: &Function, object: Option<Value>, written: &[Value]) -> bool {
    let is_restricted = |object: &Value| func.restricted.contains(object);
    written.is_empty()
        || object.is_some_and(|object| {
            written.binary_search(&object).is_err()
                && (is_restricted(&object) || written.iter().all(is_restricted))
        })
}

fn meet(left: Option<Origin>, right: Option<Origin>) -> Option<Origin> {
    let (Some(left), Some(right)) = (left, right) else { return left.or(right) };
    let space = match (left.space, right.space) {
        (left, right) if left == right => left,
        (Space::Global | Space::Constant, Space::Global | Space::Constant) => Space::Global,
        _ => Space::Any,
    };
    Some(Origin { space, object: left.object.filter(|_| left.object == right.object) })
}

fn origin_of(
    func: &Function,
    symbols: &Symbols,
    origins: &Origins,
    value: Value,
) -> Option<Origin> {
    let space = match func[value] {
        Inst::Bits(0) => return None,
        Inst::Slot(_) => Space::Private,
        Inst::Symbol(symbol) => match symbols[symbol].kind {
            SymbolKind::Shared => Space::Shared,
            SymbolKind::Constant | SymbolKind::ReadOnly => Space::Constant,
            _ => Space::Global,
        },
        Inst::Param | Inst::Pure { op: Op::PtrAdd | Op::Select, .. } => return origins[value],
        _ => return Some(ANYWHERE),
    };
    Some(Origin { space, object: Some(value) })
}

/// Each value can only lose its object, and go from one space to global to any, so the rounds end.
fn infer(func: &Function, symbols: &Symbols, abilities: &Abilities) -> Origins {
    let mut origins = Origins::new();
    for (param, passed) in arguments(func) {
        let space = match (func.kernel, passed) {
            (Some(_), Passed::Pointer) => Space::Global,
            (Some(_), Passed::Aggregate { .. }) if abilities.global_arguments => Space::Constant,
            _ => Space::Any,
        };
        origins[param] = Some(Origin { space, object: (space != Space::Any).then_some(param) });
    }
    let cfg = Cfg::of(func);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut flow = |from: Value, to: Value, is_offset: bool| {
            // Null plus an offset may be an address of any kind.
            let origin = origin_of(func, symbols, &origins, from).or(is_offset.then_some(ANYWHERE));
            let met = meet(origins[to], origin);
            changed |= std::mem::replace(&mut origins[to], met) != met;
        };
        for block in cfg.order().iter().map(|&block| &func.blocks[block]) {
            for &value in block.insts.iter().filter(|&&value| func.ty(value) == Type::I64) {
                match func.as_pure(value) {
                    Some(Pure { op: Op::PtrAdd, args, .. }) => flow(args[0], value, true),
                    Some(Pure { op: Op::Select, args, .. }) => {
                        args[1..].iter().for_each(|&arm| flow(arm, value, false))
                    }
                    _ => {}
                }
            }
            for edge in &block.terminator.edges {
                edge.args
                    .iter()
                    .zip(&func.blocks[edge.to].params)
                    .for_each(|(&arg, &param)| flow(arg, param, false));
            }
        }
    }
    origins
}
