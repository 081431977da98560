//! Gives the ends of blocks the forms that take the fewest instructions.

use cranelift_entity::SecondaryMap;
use minicc_mid::ir::*;
use minicc_mid::ssa::clear_unreachable_blocks;

/// Gives each path its own `return`, so that one may be a tail call, or need no frame.
pub fn copy_returns(func: &mut Function) {
    let mut changed = false;
    for block in func.blocks.keys() {
        for index in 0..func.blocks[block].terminator.edges.len() {
            let edge = &func.blocks[block].terminator.edges[index];
            let BlockData { params, insts, terminator, .. } = &func.blocks[edge.to];
            let (Exit::Return(result), []) = (&terminator.kind, &insts[..]) else { continue };
            let passed =
                |value| params.iter().position(|&it| it == value).map_or(value, |at| edge.args[at]);
            let copy = Terminator::leave(Exit::Return(result.map(passed)), terminator.loc);
            let home = match func.blocks[block].terminator.kind {
                Exit::Jump => block,
                Exit::Branch(_) => func.new_block(),
                _ => continue,
            };
            func.blocks[block].terminator.edges[index] = home.into();
            func.blocks[home].terminator = copy;
            changed = true;
        }
    }
    if changed {
        clear_unreachable_blocks(func);
    }
}

/// Two branches are shorter than making two truth values and combining them.
pub fn split_condition(func: &mut Function, block: Block, uses: &SecondaryMap<Value, u32>) -> bool {
    let terminator = &func.blocks[block].terminator;
    let Exit::Branch(condition) = terminator.kind else { return false };
    let negated = func.as_not(condition);
    let mut second = terminator.clone();
    match func.as_pure(condition).filter(|_| uses[condition] == 1) {
        Some(_) if let Some(opposite) = negated => {
            second.kind = Exit::Branch(opposite);
            second.edges.swap(0, 1);
            func.blocks[block].terminator = second;
        }
        Some(Pure { op: op @ (Op::And | Op::Or), args: [left, right, _], .. }) => {
            let between = func.new_block();
            second.kind = Exit::Branch(right);
            func.blocks[between].terminator = second;
            let first = &mut func.blocks[block].terminator;
            first.kind = Exit::Branch(left);
            first.edges[usize::from(op == Op::Or)] = between.into();
        }
        _ => return false,
    }
    true
}

/// Makes the branch of `while (n--)` test the new `n`, so that the old one need not outlive it.
pub fn test_after_increment(func: &mut Function, block: Block) -> Option<()> {
    let Terminator { kind: Exit::Branch(condition), ref edges, loc } =
        func.blocks[block].terminator
    else {
        return None;
    };
    let Pure { op: op @ (Op::IEq | Op::INe), args: [old, limit, _], .. } =
        func.as_pure(condition)?
    else {
        return None;
    };
    let step_of = |new| {
        Some((new, func.as_bits(func.as_op(new, Op::IAdd).filter(|args| args[0] == old)?[1])?))
    };
    let (new, step) = edges.iter().flat_map(|edge| &edge.args).copied().find_map(step_of)?;
    let limit = func.bits(func.ty(old), func.as_bits(limit)?.wrapping_add(step));
    func.blocks[block].terminator.kind =
        Exit::Branch(func.append_op(block, op, Type::I1, &[new, limit], loc));
    Some(())
}
