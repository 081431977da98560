//! Shapes the IR for ARM's selector and for the allocator.

use crate::legalize::control_flow::replace_params;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::*;

pub fn run(func: &mut Function) {
    let uses = func.use_counts();
    let mut next = 0;
    // The blocks that this adds may branch on an `and` or an `or` too.
    while let Some(block) = func.blocks.keys().nth(next) {
        while split_condition(func, block, &uses) {}
        test_after_increment(func, block);
        delay_increments(func, block);
        next += 1;
    }
}

/// Makes narrow block parameters whole registers, whose upper bits are then known or found unneeded.
pub fn widen_params(func: &mut Function) {
    for ty in [Type::I8, Type::I16] {
        if func.blocks.values().skip(1).flat_map(|block| &block.params).any(|&it| func.ty(it) == ty)
        {
            replace_params(func, ty, &[Op::ZExt], |_, wide| {
                Pure::new(Op::Trunc, FastMath::empty(), wide)
            });
        }
    }
}

/// Two branches are shorter than making two truth values and combining them.
fn split_condition(func: &mut Function, block: Block, uses: &SecondaryMap<Value, u32>) -> bool {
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
fn test_after_increment(func: &mut Function, block: Block) -> Option<()> {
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

/// Moves `i + 1` down to its first use, so that `i` is dead by then and the two can share a register.
fn delay_increments(func: &mut Function, block: Block) {
    /// More waiting at once would keep too many old values alive.
    const MAX_WAITING: usize = 4;
    let mut waiting: Vec<Value> = Vec::new();
    for value in std::mem::take(&mut func.blocks[block].insts) {
        let inst = &func[value];
        let is_increment = matches!(*inst, Inst::Pure { op: Op::IAdd | Op::PtrAdd, args: [old, step, _], .. }
            if func[old] == Inst::Param && func.as_bits(step).is_some());
        let needed: Vec<_> = waiting.extract_if(.., |it| inst.operands().contains(it)).collect();
        func.blocks[block].insts.extend(needed);
        if is_increment && waiting.len() < MAX_WAITING {
            waiting.push(value)
        } else {
            func.blocks[block].insts.push(value)
        }
    }
    func.blocks[block].insts.extend(waiting);
}
