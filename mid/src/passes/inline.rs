//! Inlining: replaces calls by copies of their callees.
//!
//! First, a function that has only one call moves into its caller. That goes from the outermost
//! caller inward, so each body is copied once however long the chain. Then small functions are copied
//! to all their callers, callees first, so a copied body is never searched for calls again and
//! recursion ends by itself. Fast-math flags are on instructions, and so are copied unchanged.

use crate::analysis::callees_first;
use crate::ir::*;
use crate::table;
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

/// How large a callee may be, in instructions, for each reason to inline it.
#[derive(Clone, Copy)]
pub struct Limits {
    pub any: usize,
    /// If it is called from a loop.
    pub hot: usize,
    pub hinted: usize,
    /// How much a caller may grow by functions that then disappear.
    pub only_call: usize,
}

impl Limits {
    /// Inlines only what must be.
    pub const NONE: Limits = Limits { any: 0, hot: 0, hinted: 0, only_call: 0 };
    /// A body this small is about the size of the call.
    pub const FOR_SIZE: Limits = Limits { any: 6, hot: 6, hinted: 10, only_call: 4000 };
    pub const FOR_SPEED: Limits = Limits { any: 30, hot: 64, hinted: 120, only_call: 4000 };
    /// Where calls are dear, as on a GPU.
    pub const EAGER: Limits = Limits { any: 1000, hot: 1000, hinted: 1000, only_call: 20_000 };
}

/// A caller stops growing here, so that calls which double at each level cannot fill the memory.
const MAX_CALLER_SIZE: usize = 100_000;

/// `tidy` runs on each function that has changed, before its size is judged as a callee.
pub fn run(module: &mut Module, limits: Limits, tidy: impl Fn(&mut Function)) {
    // Unoptimized code is for stepping through, and an inlined call should then be one step.
    let locate = if limits.any == 0 { Locate::AtCall } else { Locate::InCallee };
    let mut changed = move_only_callees(module, limits.only_call);
    // The index and size of each finished function that is worth inlining.
    let mut chosen: SecondaryMap<Symbol, Option<(usize, usize)>> = SecondaryMap::new();
    for index in callees_first(module) {
        let (before, [func, after @ ..]) = module.functions.split_at_mut(index) else {
            unreachable!()
        };
        let mut room = MAX_CALLER_SIZE;
        let has_inlined = inline_calls(func, locate, |call| {
            let Callee::Direct(symbol) = call.callee else { return None };
            let (at, size) = chosen[symbol]?;
            room = room.checked_sub(size)?;
            let callee = before.get(at).unwrap_or_else(|| &after[at - index - 1]);
            can_pass_directly(&call.signature, callee).then_some(callee)
        });
        if changed.remove(func.symbol) | has_inlined {
            tidy(func);
        }
        let limit = match func.inline {
            Inline::Always => usize::MAX,
            Inline::Hint => limits.hinted,
            _ if func.blocks[Block::ENTRY].hints.heat == Heat::Hot => limits.hot,
            _ => limits.any,
        };
        chosen[func.symbol] = Some((index, size(func)))
            .filter(|it| it.1 <= limit && can_inline(func, &module.symbols));
    }
}

/// Gives the callers that changed.
fn move_only_callees(module: &mut Module, growth: usize) -> EntitySet<Symbol> {
    let mut mentions: SecondaryMap<Symbol, u32> = SecondaryMap::new();
    module
        .functions
        .iter()
        .flat_map(|func| func.callees())
        .for_each(|symbol| mentions[symbol] += 1);
    module.addresses_taken().for_each(|symbol| mentions[symbol] += 2);
    let is_movable = |func: &Function| {
        mentions[func.symbol] == 1
            && !module.symbols[func.symbol].must_be_kept()
            && can_inline(func, &module.symbols)
    };
    let mut movable: SecondaryMap<Symbol, Option<usize>> = module
        .functions
        .iter()
        .enumerate()
        .map(|(index, func)| (func.symbol, is_movable(func).then_some(index)))
        .collect();

    let (mut changed, mut moved) = (EntitySet::new(), EntitySet::new());
    for index in callees_first(module).into_iter().rev() {
        let (before, [func, after @ ..]) = module.functions.split_at_mut(index) else {
            unreachable!()
        };
        if moved.contains(func.symbol) {
            continue;
        }
        movable[func.symbol] = None;
        let mut room = growth;
        let has_inlined = inline_calls_within(func, Locate::InCallee, usize::MAX, |call| {
            let Callee::Direct(symbol) = call.callee else { return None };
            let at = movable[symbol].take()?;
            let callee = before.get(at).unwrap_or_else(|| &after[at - index - 1]);
            room = room
                .checked_sub(size(callee))
                .filter(|_| can_pass_directly(&call.signature, callee))?;
            moved.insert(symbol);
            Some(callee)
        });
        changed.extend(has_inlined.then_some(func.symbol));
    }
    module.functions.retain(|func| !moved.contains(func.symbol));
    changed
}

/// Stack taken by `alloca` would pile up until the caller returned.
fn can_inline(func: &Function, symbols: &Symbols) -> bool {
    let is_final = symbols[func.symbol].linkage != Linkage::Weak && func.kernel.is_none();
    is_final
        && func.inline != Inline::Never
        && !func.instructions().any(|value| matches!(func[value], Inst::Alloca { .. }))
}

fn size(func: &Function) -> usize {
    let branches = func.blocks.values().map(|block| block.terminator.edges.len());
    1 + func.instructions().count() + branches.sum::<usize>()
}

/// C lets a call disagree with its callee, and then only the calling convention says what happens.
fn can_pass_directly(call: &Signature, callee: &Function) -> bool {
    *call == callee.signature && call.named.is_none()
}

/// Which source locations the copied instructions get.
#[derive(Clone, Copy, PartialEq)]
pub enum Locate {
    InCallee,
    /// For a body that does not come from the user's source.
    AtCall,
}

/// Inlines each call for which `choose` gives a body. Tells whether there were any.
pub fn inline_calls<'a>(
    func: &mut Function,
    locate: Locate,
    choose: impl FnMut(&Call) -> Option<&'a Function>,
) -> bool {
    inline_calls_within(func, locate, func.blocks.len(), choose)
}

/// Looks in the first `blocks` blocks, which may include those that inlining adds.
fn inline_calls_within<'a>(
    func: &mut Function,
    locate: Locate,
    blocks: usize,
    mut choose: impl FnMut(&Call) -> Option<&'a Function>,
) -> bool {
    let original_blocks = func.blocks.len();
    for block in (0..blocks).map(Block::new) {
        if !func.blocks.is_valid(block) {
            break;
        }
        // Going backward, each instruction moves to a new block at most once.
        for index in (0..func.blocks[block].insts.len()).rev() {
            if let Inst::Call(call) = &func[func.blocks[block].insts[index]]
                && let Some(callee) = choose(call)
            {
                inline_call(func, block, index, callee, locate);
            }
        }
    }
    let changed = func.blocks.len() > original_blocks;
    if changed {
        func.resolve_aliases();
        crate::ssa::clear_unreachable_blocks(func);
    }
    changed
}

fn inline_call(func: &mut Function, block: Block, index: usize, callee: &Function, locate: Locate) {
    let (call, rest) = func.split_block(block, index);
    let loc = func.loc(call);
    func.remark(Verdict::Applied, "inline", loc, || {
        format!("the call becomes a copy of its callee, whose size is {}", size(callee))
    });
    let mut args: smallvec::SmallVec<_> = func[call].operands().into();
    for (arg, passed) in args.iter_mut().zip(callee.signature.arguments()) {
        if let Passed::Aggregate { size, align } = passed {
            let copy = func.new_slot(size, align);
            let access = Access::aligned(align);
            func.append(
                block,
                Inst::CopyMemory { access, size, args: [copy, *arg] },
                Type::Void,
                loc,
            );
            *arg = copy;
        }
    }
    if func.ty(call) != Type::Void {
        let result = func.add_param(rest, func.ty(call), loc);
        func.replace(call, result);
    }
    let entry =
        copy_body(func, callee, rest, |own| if locate == Locate::AtCall { loc } else { own });
    func.blocks[block].terminator = Terminator::jump(Edge { to: entry, args }, loc);
}

/// Copies all of `callee` into `func`, with each return a jump to `rest`. Gives the copy's entry.
fn copy_body(
    func: &mut Function,
    callee: &Function,
    rest: Block,
    locate: impl Fn(Loc) -> Loc,
) -> Block {
    let first_block = func.blocks.len();
    let copy_of = |block: Block| Block::new(first_block + block.index());
    let mut copies: SecondaryMap<Value, Option<Value>> = table(callee.value_count());
    for value in callee.blocks.values().flat_map(BlockData::values) {
        let copy = func.create(callee[value].clone(), callee.ty(value), locate(callee.loc(value)));
        func.set_holds(copy, callee.holds[value]);
        copies[value] = Some(copy);
    }
    let mut copy = |func: &mut Function, value: Value| {
        *copies[value].get_or_insert_with(|| match callee[value] {
            Inst::Slot(slot) => func.new_slot(callee.slots[slot].size, callee.slots[slot].align),
            ref constant => func.constant(callee.ty(value), constant.clone()),
        })
    };
    for original in callee.blocks.values() {
        let mut data = original.clone();
        data.terminator.loc = locate(data.terminator.loc);
        for value in data.params.iter_mut().chain(&mut data.insts) {
            let operands = callee[*value].operands();
            *value = copy(func, *value);
            for (index, &operand) in operands.iter().enumerate() {
                func[*value].operands_mut()[index] = copy(func, operand);
            }
        }
        data.terminator.operands_mut().for_each(|operand| *operand = copy(func, *operand));
        data.terminator.edges.iter_mut().for_each(|edge| edge.to = copy_of(edge.to));
        if let Exit::Return(result) = data.terminator.kind {
            let edge = Edge { to: rest, args: result.into_iter().collect() };
            data.terminator = Terminator::jump(edge, data.terminator.loc);
        }
        func.blocks.push(data);
    }
    func.blocks[copy_of(Block::ENTRY)].hints.heat = Heat::Usual;
    copy_of(Block::ENTRY)
}
