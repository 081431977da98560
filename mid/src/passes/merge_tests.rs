//! Turns two branches that together ask whether a value lies in a range into one unsigned comparison.

use crate::ir::*;
use crate::ssa::clear_unreachable_blocks;
use cranelift_entity::SecondaryMap;

/// The numbers for which a branch takes one of its edges.
struct Range {
    value: Value,
    /// What makes the comparison unsigned, once it is added to the value and to the bounds.
    bias: u64,
    least: u64,
    most: u64,
}

pub fn run(func: &mut Function) {
    let mut entries: SecondaryMap<Block, u32> = crate::table(func.blocks.len());
    func.blocks
        .values()
        .flat_map(|block| block.terminator.successors())
        .for_each(|to| entries[to] += 1);
    let mut changed = false;
    for block in func.blocks.keys() {
        changed |= (0..2).any(|side| merge(func, block, side, &entries).is_some());
    }
    if changed {
        clear_unreachable_blocks(func);
    }
}

fn range(func: &Function, block: Block, side: usize) -> Option<Range> {
    let Exit::Branch(condition) = func.blocks[block].terminator.kind else { return None };
    let Pure { op, args: [a, b, _], .. } = func.as_pure(condition)?;
    let (op, a, b) = if side == 0 { (op, a, b) } else { (op.opposite()?, b, a) };
    let (ty, gap) = (func.ty(a), u64::from(matches!(op, Op::SLt | Op::ULt)));
    let bias = match op {
        Op::SLt | Op::SLe => ty.sign_bit(),
        Op::ULt | Op::ULe => 0,
        _ => return None,
    };
    Some(match func.as_bits(a) {
        Some(bits) => {
            Range { value: b, bias, least: (bits ^ bias).checked_add(gap)?, most: ty.mask() }
        }
        None => {
            Range { value: a, bias, least: 0, most: (func.as_bits(b)? ^ bias).checked_sub(gap)? }
        }
    })
}

/// `side` is the edge that leads to the second test.
fn merge(
    func: &mut Function,
    block: Block,
    side: usize,
    entries: &SecondaryMap<Block, u32>,
) -> Option<()> {
    let first = range(func, block, side)?;
    let Terminator { edges, loc, .. } = &func.blocks[block].terminator;
    let (next, outside, loc) = (edges[side].to, edges[1 - side].clone(), *loc);
    let BlockData { params, insts, terminator, hints } = &func.blocks[next];
    let is_bare =
        entries[next] == 1 && params.is_empty() && insts.len() <= 1 && *hints == Hints::default();
    let inward =
        1 - terminator.edges.iter().take(2).position(|edge| is_bare && *edge == outside)?;
    let second =
        range(func, next, inward).filter(|it| (it.value, it.bias) == (first.value, first.bias))?;
    let least = first.least.max(second.least);
    let width = first.most.min(second.most).checked_sub(least)?;
    let is_only_test = insts.iter().all(|&it| Some(it) == terminator.kind.operand());
    let inside = is_only_test.then(|| terminator.edges[inward].clone())?;

    // The second comparison may have other users.
    let moved = std::mem::take(&mut func.blocks[next].insts);
    func.blocks[block].insts.extend(moved);
    func.blocks[next].terminator = Terminator::default();
    let ty = func.ty(first.value);
    let [least, width] = [least ^ first.bias, width].map(|bits| func.bits(ty, bits));
    let offset = func.append_op(block, Op::ISub, ty, &[first.value, least], loc);
    let test = func.append_op(block, Op::ULe, Type::I1, &[offset, width], loc);
    func.blocks[block].terminator = Terminator::branch(test, inside, outside, loc);
    Some(())
}
