//! The verifier: checks everything that a pass may assume of the IR.

use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

/// The first fault in the module.
pub fn verify(module: &Module) -> Result<(), Error> {
    verify_symbols(module)?;
    module
        .functions
        .iter()
        .try_for_each(|func| verify_function(func, module.symbols[func.symbol].loc))
}

fn require(holds: bool, loc: Loc, fault: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::new(loc, fault())) }
}

fn verify_symbols(module: &Module) -> Result<(), Error> {
    let check = |symbol: Symbol, holds: bool, fault: &str| {
        let SymbolData { name, loc, .. } = &module.symbols[symbol];
        require(holds, *loc, || format!("'{name}' {fault}"))
    };
    let is_function = |symbol: Symbol| module.symbols[symbol].kind == SymbolKind::Function;
    let mut defined = EntitySet::new();
    for symbol in module.defined_symbols() {
        check(symbol, defined.insert(symbol), "is defined twice")?;
    }
    for func in &module.functions {
        check(func.symbol, is_function(func.symbol), "has a body, but is not a function")?;
    }
    for &(alias, target) in &module.aliases {
        check(alias, defined.contains(target), "is an alias of something not defined here")?;
    }
    for Variable { symbol, size, contents } in &module.variables {
        check(*symbol, !is_function(*symbol), "has data, but is a function")?;
        check(*symbol, *size <= module.pointer.mask() / 2, "is too large")?;
        let mut end = 0;
        for (offset, data) in contents {
            check(*symbol, *offset >= end, "has contents that overlap or are out of order")?;
            end = offset.saturating_add(data.size(module.pointer));
        }
        check(*symbol, end <= *size, "has contents past its end")?;
    }
    Ok(())
}

fn verify_function(func: &Function, loc: Loc) -> Result<(), Error> {
    let entry_types = func.blocks[Block::ENTRY].params.iter().map(|&param| func.ty(param));
    let is_definable =
        func.signature.named.is_none_or(|named| named as usize == func.signature.params.len());
    require(is_definable && takes(&func.signature, entry_types, func.pointer), loc, || {
        "the entry block's parameters do not match the signature".into()
    })?;

    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let mut home: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    // Dominators come first in this order, so a definition is always seen before its uses.
    for &block in cfg.order() {
        let data = &func.blocks[block];
        let is_available = |home: &SecondaryMap<Value, Option<Block>>, value: Value| {
            func[value].is_constant()
                || home[value].is_some_and(|at| dominators.dominates(at, block))
        };
        let undominated = || "an operand is not defined on every path to here".into();
        for (index, value) in data.values().enumerate() {
            let (inst, loc) = (&func[value], func.loc(value));
            let is_in_place = (*inst == Inst::Param) == (index < data.params.len());
            require(is_in_place && home[value].is_none(), loc, || format!("{value} is misplaced"))?;
            require(inst.operands().iter().all(|&arg| is_available(&home, arg)), loc, undominated)?;
            require(is_well_typed(func, value), loc, || {
                let types: Vec<_> =
                    inst.operands().iter().map(|&arg| func.ty(arg).spelling()).collect();
                format!(
                    "this cannot take ({}) and give {}",
                    types.join(", "),
                    func.ty(value).spelling()
                )
            })?;
            home[value] = Some(block);
        }
        let terminator = &data.terminator;
        require(
            terminator.operands().all(|arg| is_available(&home, arg)),
            terminator.loc,
            undominated,
        )?;
        verify_terminator(func, terminator)?;
    }
    Ok(())
}

fn is_storable(ty: Type) -> bool {
    ty.bits() >= 8
}

fn takes(signature: &Signature, types: impl Iterator<Item = Type>, pointer: Type) -> bool {
    let is_passable = |passed: &Passed| is_storable(passed.ty(pointer));
    (!signature.returns_vector
        || matches!(signature.result, Some(Passed::Aggregate { size: 8 | 16, .. })))
        && signature.params.iter().chain(&signature.result).all(is_passable)
        && signature.arguments().map(|passed| passed.ty(pointer)).eq(types)
}

fn is_well_typed(func: &Function, value: Value) -> bool {
    let (ty, pointer) = (func.ty(value), func.pointer);
    let types: Vec<_> = func[value].operands().iter().map(|&arg| func.ty(arg)).collect();
    let is = |operands: &[Type], result: Type| types == operands && ty == result;
    let address = |access: &Access| access.space.address_type(pointer);
    match &func[value] {
        Inst::Param => ty != Type::Void,
        Inst::Bits(_) | Inst::Symbol(_) | Inst::Slot(_) | Inst::Alias(_) => false,
        Inst::Pure { op, flags, .. } => {
            op.accepts(&types, ty) && (op.is_float() || flags.is_empty())
        }
        Inst::Load { access, .. } => is_storable(ty) && types == [address(access)],
        Inst::Store { access, .. } => {
            is_storable(types[1]) && is(&[address(access), types[1]], Type::Void)
        }
        Inst::CopyMemory { access, .. } => {
            access.space == Space::Any && is(&[pointer; 2], Type::Void)
        }
        Inst::ZeroMemory { access, .. } => access.space == Space::Any && is(&[pointer], Type::Void),
        Inst::Atomic { op, access, .. } => {
            let has_op = ty.is_int() || (*op, ty) == (AtomicOp::Add, Type::F32);
            has_op && is_storable(ty) && types == [address(access), ty]
        }
        Inst::CompareSwap { access, .. } => {
            ty.is_int() && is_storable(ty) && types == [address(access), ty, ty]
        }
        Inst::Fence | Inst::Trap | Inst::Barrier => ty == Type::Void,
        Inst::Call(call) => is_valid_call(func, call) && ty == call.signature.result_type(pointer),
        Inst::VaStart => func.signature.named.is_some() && ty == pointer,
        Inst::Alloca { .. } => is(&[pointer], pointer),
        Inst::StackSave => ty == pointer,
        Inst::StackRestore { .. } => is(&[pointer], Type::Void),
        Inst::Asm(asm) => {
            let is_valid = |operand: &AsmOperand| {
                let is_read_only = matches!(operand.place, AsmPlace::Immediate | AsmPlace::Memory);
                operand
                    .input
                    .map_or(operand.output.is_some(), |index| (index as usize) < types.len())
                    && operand.output.is_none_or(|ty| is_storable(ty) && !is_read_only)
            };
            ty == Type::Void
                && types.iter().all(|&ty| is_storable(ty))
                && asm.operands.iter().all(is_valid)
        }
        Inst::AsmOutput { asm, index } => matches!(&func[*asm], Inst::Asm(asm)
            if asm.operands.get(*index as usize).is_some_and(|operand| operand.output == Some(ty))),
        Inst::Grid { query, axis } => {
            *axis < 3 - u8::from(*query == GridQuery::PrintfBuffer) && ty == Type::I32
        }
        Inst::Ballot { .. } => is(&[Type::I1], Type::I32),
        Inst::FirstLane { .. } => is(&[Type::I64], Type::I64),
        Inst::Shuffle { .. } => ty.bits() == 32 && types == [ty, Type::I32, Type::I32],
    }
}

fn is_valid_call(func: &Function, call: &Call) -> bool {
    let types = || call.arguments().iter().map(|&arg| func.ty(arg));
    let suits_callee = match call.callee {
        Callee::Direct(_) => true,
        Callee::Indirect => {
            call.args.last().is_some_and(|&address| func.ty(address) == func.pointer)
        }
        Callee::Runtime(routine) => {
            let expected = routine.signature(func.pointer);
            let width = |passed: Passed| passed.ty(func.pointer).bits();
            types().map(Type::bits).eq(expected.arguments().map(width))
                && call.signature.result.map(width) == expected.result.map(width)
        }
    };
    suits_callee && takes(&call.signature, types(), func.pointer)
}

fn verify_terminator(
    func: &Function,
    Terminator { kind, edges, loc }: &Terminator,
) -> Result<(), Error> {
    let (is_valid, edge_count) = match kind {
        Exit::Jump => (true, 1),
        Exit::Branch(condition) => (func.ty(*condition) == Type::I1, 2),
        Exit::Switch(value, cases) => {
            let (ty, mut seen) = (func.ty(*value), FxHashSet::default());
            let are_distinct = cases.iter().all(|&case| case <= ty.mask() && seen.insert(case));
            (matches!(ty, Type::I32 | Type::I64) && are_distinct, cases.len() + 1)
        }
        Exit::Return(value) => {
            let ty = value.map_or(Type::Void, |value| func.ty(value));
            (ty == func.signature.result_type(func.pointer), 0)
        }
        Exit::Trap | Exit::Unreachable => (true, 0),
    };
    require(is_valid && edges.len() == edge_count, *loc, || {
        "this terminator has an operand of the wrong type, or a case that is repeated or too large"
            .into()
    })?;
    for Edge { to, args } in edges {
        require(*to != Block::ENTRY, *loc, || "no edge may enter the entry block".into())?;
        let ty = |&value: &Value| func.ty(value);
        require(args.iter().map(ty).eq(func.blocks[*to].params.iter().map(ty)), *loc, || {
            "an edge's arguments do not match its block's parameters".into()
        })?;
    }
    Ok(())
}
