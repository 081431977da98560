//! Infers which kind of memory each access touches, by following addresses to where they came from.
//!
//! A pointer is a 64-bit flat address, which works for any memory. An access whose memory is known
//! gets a faster instruction; for shared and private memory it needs only the pointer's low half.

use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::Cfg;
use minicc_mid::ir::*;

/// `None` is a value that no path has reached yet, or a null pointer: either agrees with any space.
type Spaces = SecondaryMap<Value, Option<Space>>;

pub fn run(module: &mut Module) {
    module.functions.iter_mut().for_each(|func| mark_accesses(func, &module.symbols));
}

fn mark_accesses(func: &mut Function, symbols: &Symbols) {
    let spaces = infer(func, symbols);
    for block in func.blocks.keys() {
        for value in std::mem::take(&mut func.blocks[block].insts) {
            if let Some(access) =
                func[value].access_mut().filter(|access| access.space == Space::Any).copied()
            {
                let address = func[value].operands()[0];
                let space = space_of(func, symbols, &spaces, address).unwrap_or(Space::Any);
                if space.address_type(Type::I64) == Type::I32 {
                    func[value].operands_mut()[0] =
                        func.append_op(block, Op::Trunc, Type::I32, &[address], func.loc(value));
                }
                func[value]
                    .access_mut()
                    .into_iter()
                    .for_each(|it| *it = Access { space, ..access });
            }
            func.blocks[block].insts.push(value);
        }
    }
}

fn meet(left: Option<Space>, right: Option<Space>) -> Option<Space> {
    match (left, right) {
        (None, known) | (known, None) => known,
        _ if left == right => left,
        (Some(Space::Global | Space::Constant), Some(Space::Global | Space::Constant)) => {
            Some(Space::Global)
        }
        _ => Some(Space::Any),
    }
}

fn space_of(func: &Function, symbols: &Symbols, spaces: &Spaces, value: Value) -> Option<Space> {
    match func[value] {
        Inst::Bits(0) => None,
        Inst::Slot(_) => Some(Space::Private),
        Inst::Symbol(symbol) => Some(match symbols[symbol].kind {
            SymbolKind::Shared => Space::Shared,
            SymbolKind::Constant | SymbolKind::ReadOnly => Space::Constant,
            _ => Space::Global,
        }),
        Inst::Param | Inst::Pure { op: Op::PtrAdd | Op::Select, .. } => spaces[value],
        _ => Some(Space::Any),
    }
}

/// Each value can only go from unknown to one space, to global, to any, so the rounds end.
fn infer(func: &Function, symbols: &Symbols) -> Spaces {
    let mut spaces = Spaces::new();
    for (&param, passed) in func.blocks[Block::ENTRY].params.iter().zip(func.signature.arguments())
    {
        spaces[param] = Some(match (func.kernel, passed) {
            (Some(_), Passed::Pointer) => Space::Global,
            (Some(_), Passed::Aggregate { .. }) => Space::Constant,
            _ => Space::Any,
        });
    }
    let cfg = Cfg::of(func);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let mut flow = |from: Value, to: Value, is_offset: bool| {
            // Null plus an offset may be an address of any kind.
            let space = space_of(func, symbols, &spaces, from).or(is_offset.then_some(Space::Any));
            let met = meet(spaces[to], space);
            changed |= std::mem::replace(&mut spaces[to], met) != met;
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
    spaces
}
