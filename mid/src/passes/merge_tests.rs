//! Turns two branches into one where together they ask whether a value lies in a range, or whether a
//! loop's counter is below two bounds.

use crate::ir::*;
use crate::ssa::clear_unreachable_blocks;
use cranelift_entity::SecondaryMap;

/// A header's values are searched one by one, so it may have no more of each kind.
const MAX_SEARCHED: usize = 16;

/// A comparison for order, and its operands.
type Test = (Op, Value, Value);

/// The numbers that pass a test.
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

/// The order that holds when a branch takes one of its edges.
fn passing(func: &Function, block: Block, side: usize) -> Option<Test> {
    let Exit::Branch(condition) = func.blocks[block].terminator.kind else { return None };
    let Pure { op, args: [a, b, _], .. } = func.as_pure(condition)?;
    matches!(op, Op::SLt | Op::SLe | Op::ULt | Op::ULe).then_some(())?;
    Some(if side == 0 { (op, a, b) } else { (op.opposite()?, b, a) })
}

fn range(func: &Function, (op, a, b): Test) -> Option<Range> {
    let (ty, gap) = (func.ty(a), u64::from(matches!(op, Op::SLt | Op::ULt)));
    let bias = if matches!(op, Op::SLt | Op::SLe) { ty.sign_bit() } else { 0 };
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
    let Terminator { kind: Exit::Branch(_), edges, loc } = &func.blocks[block].terminator else {
        return None;
    };
    let (next, outside, loc) = (edges[side].to, edges[1 - side].clone(), *loc);
    let BlockData { params, insts, terminator, hints } = &func.blocks[next];
    let is_bare =
        entries[next] == 1 && params.is_empty() && insts.len() <= 1 && *hints == Hints::default();
    let inward =
        1 - terminator.edges.iter().take(2).position(|edge| is_bare && *edge == outside)?;
    let is_only_test = insts.iter().all(|&it| Some(it) == terminator.kind.operand());
    let tests = [passing(func, block, side)?, passing(func, next, inward)?];
    let inside = is_only_test.then(|| terminator.edges[inward].clone())?;

    let merged =
        in_range(func, tests, block, loc).or_else(|| below_both(func, tests, block, loc))?;
    // The second comparison may have other users.
    let moved = std::mem::take(&mut func.blocks[next].insts);
    func.blocks[block].insts.extend(moved);
    func.blocks[next].terminator = Terminator::default();
    func.blocks[block].terminator = Terminator::branch(merged, inside, outside, loc);
    Some(())
}

fn in_range(func: &mut Function, tests: [Test; 2], block: Block, loc: Loc) -> Option<Value> {
    let first = range(func, tests[0])?;
    let second =
        range(func, tests[1]).filter(|it| (it.value, it.bias) == (first.value, first.bias))?;
    let least = first.least.max(second.least);
    let width = first.most.min(second.most).checked_sub(least)?;
    let ty = func.ty(first.value);
    let [shift, width] =
        [(least ^ first.bias).wrapping_neg(), width].map(|bits| func.bits(ty, bits));
    let offset = func.append_op(block, Op::IAdd, ty, &[first.value, shift], loc);
    Some(func.append_op(block, Op::ULe, Type::I1, &[offset, width], loc))
}

/// What a loop's header uses and does not define is invariant, so the lesser bound will be hoisted.
fn below_both(func: &mut Function, tests: [Test; 2], block: Block, loc: Loc) -> Option<Value> {
    let ([(op, counter, a), second], data) = (tests, &func.blocks[block]);
    let b = second.2;
    let is_simple = data.insts.len() <= MAX_SEARCHED && data.params.len() <= MAX_SEARCHED;
    let fits = is_simple
        && (op, counter) == (second.0, second.1)
        && data.params.contains(&counter)
        && !data.values().any(|it| it == a || it == b);
    fits.then_some(())?;
    let is_less = func.append_op(block, op, Type::I1, &[a, b], loc);
    let bound = func.append_op(block, Op::Select, func.ty(a), &[is_less, a, b], loc);
    Some(func.append_op(block, op, Type::I1, &[counter, bound], loc))
}
