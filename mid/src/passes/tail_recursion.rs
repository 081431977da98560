//! Turns a function's calls to itself into jumps to its start, where it would only return after them.

use crate::ir::*;

pub fn run(func: &mut Function, symbols: &Symbols) {
    let sites: Vec<_> =
        func.blocks.keys().filter(|&block| ends_by_recurring(func, block)).collect();
    if sites.is_empty() || !can_share_one_frame(func, symbols) {
        return;
    }
    // No edge may enter the entry block, so all of it moves to a new one.
    let (start, loc) = (func.new_block(), func.loc(func.blocks[sites[0]].insts[0]));
    func.blocks[start] = std::mem::take(&mut func.blocks[Block::ENTRY]);
    func.blocks[Block::ENTRY].hints = std::mem::take(&mut func.blocks[start].hints);
    let params = func.blocks[start].params.clone();
    let args = params.iter().map(|&it| func.add_param(Block::ENTRY, func.ty(it), loc)).collect();
    func.blocks[Block::ENTRY].terminator = Terminator::jump(Edge { to: start, args }, loc);
    // Each call made its own promise, and one loop cannot keep them all.
    func.restricted.clear();
    for site in sites.into_iter().map(|it| if it == Block::ENTRY { start } else { it }) {
        let call = func.blocks[site].insts.pop().expect("it ends with the call");
        let edge = Edge { to: start, args: func[call].operands().iter().copied().collect() };
        func.blocks[site].terminator = Terminator::jump(edge, func.loc(call));
        func.remark(Verdict::Applied, "tail-recursion", func.loc(call), || "it is a jump".into());
    }
    crate::ssa::clear_unreachable_blocks(func);
}

fn ends_by_recurring(func: &Function, block: Block) -> bool {
    let BlockData { insts, terminator, .. } = &func.blocks[block];
    let Some(&last) = insts.last() else { return false };
    let Inst::Call(call) = &func[last] else { return false };
    let returns = |exit: &Exit, is_result: &dyn Fn(Value) -> bool| matches!(exit, Exit::Return(result) if result.is_none_or(is_result));
    let returns_next = |edge: &Edge| {
        let BlockData { params, insts, terminator, .. } = &func.blocks[edge.to];
        let is_result =
            |it| it == last || params.iter().zip(&edge.args).any(|pair| pair == (&it, &last));
        insts.is_empty() && returns(&terminator.kind, &is_result)
    };
    func[last].direct_callee() == Some(func.symbol)
        && call.signature == func.signature
        && match terminator.kind {
            Exit::Jump => returns_next(&terminator.edges[0]),
            ref exit => returns(exit, &|it| it == last),
        }
}

/// Whether every call surely reaches this body, and leaves nothing on the stack for the next to use.
fn can_share_one_frame(func: &Function, symbols: &Symbols) -> bool {
    let mut passed = func.signature.arguments();
    symbols[func.symbol].linkage != Linkage::Weak
        && func.kernel.is_none()
        && !passed.any(|it| matches!(it, Passed::Aggregate { .. }))
        && func.has_private_frame()
}
