//! Regroups fast-math sums and products, and shares reciprocals between divisions.
//!
//! A tree of additions, or of multiplications, is taken apart into its terms and built again in one
//! canonical order, with the constants gathered at the end. Equal runs of terms then become equal
//! subexpressions, which value numbering shares; terms that cancel disappear.

use super::simplify::Simplify;
use crate::fold::evaluate;
use crate::ir::*;
use crate::rewrite::rewrite;
use cranelift_entity::{EntitySet, SecondaryMap};

const REGROUP: FastMath = FastMath::REASSOC.union(FastMath::NSZ);

pub fn run(func: &mut Function) {
    let has_flags =
        |value, wanted| func.as_pure(value).is_some_and(|pure| pure.flags.intersects(wanted));
    if !func.instructions().any(|value| has_flags(value, FastMath::REASSOC | FastMath::ARCP)) {
        return;
    }
    share_reciprocals(func);
    let inner = inner_nodes(func);
    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            match family(func, value) {
                Some(_) if inner.contains(value) => {}
                Some(op) => rebuild(func, block, value, op, &inner),
                None => func.blocks[block].insts.push(value),
            }
        }
    }
    func.resolve_aliases();
    rewrite(func, &Simplify);
}

/// Where a block divides by one value several times, one division and as many products are faster.
fn share_reciprocals(func: &mut Function) {
    let divisor = |func: &Function, value| {
        func.as_pure(value)
            .filter(|pure| pure.op == Op::FDiv && pure.flags.contains(FastMath::ARCP))
            .map(|pure| pure.args[1])
    };
    let mut divisions: SecondaryMap<Value, u32> = SecondaryMap::new();
    for block in func.blocks.keys() {
        let insts = std::mem::take(&mut func.blocks[block].insts);
        let divisors: Vec<_> = insts.iter().filter_map(|&value| divisor(func, value)).collect();
        divisors.iter().for_each(|&divisor| divisions[divisor] += 1);
        for value in insts {
            if let Some(Pure { flags, args: [dividend, by, _], .. }) = func.as_pure(value)
                && divisor(func, value).is_some_and(|by| divisions[by] > 1)
            {
                let (ty, one) = (func.ty(value), whole_number(func, func.ty(value), 1));
                let reciprocal = func.append(
                    block,
                    Pure::new(Op::FDiv, flags, &[one, by]).into(),
                    ty,
                    func.loc(value),
                );
                if dividend == one {
                    func.replace(value, reciprocal);
                    continue;
                }
                func[value] = Pure::new(Op::FMul, flags, &[dividend, reciprocal]).into();
            }
            func.blocks[block].insts.push(value);
        }
        divisors.iter().for_each(|&divisor| divisions[divisor] = 0);
    }
    func.resolve_aliases();
}

pub fn whole_number(func: &mut Function, ty: Type, number: u64) -> Value {
    func.bits(ty, evaluate(Op::UIToFP, ty, Type::I64, &[number]).expect("a conversion folds"))
}

/// `fadd` for a sum or difference that may be regrouped, and `fmul` for such a product.
fn family(func: &Function, value: Value) -> Option<Op> {
    match func.as_pure(value).filter(|pure| pure.flags.contains(REGROUP))?.op {
        Op::FAdd | Op::FSub => Some(Op::FAdd),
        Op::FMul => Some(Op::FMul),
        _ => None,
    }
}

/// The operations whose only user is one of the same family in the same block. Taking apart one
/// from another block could move work into a loop.
fn inner_nodes(func: &Function) -> EntitySet<Value> {
    let uses = func.use_counts();
    let mut home: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    let mut inner = EntitySet::new();
    for (block, data) in &func.blocks {
        for &value in data.insts.iter().filter(|&&value| family(func, value).is_some()) {
            home[value] = Some(block);
            let is_inner = |&it: &Value| {
                home[it] == Some(block) && uses[it] == 1 && family(func, it) == family(func, value)
            };
            inner.extend(func[value].operands().iter().copied().filter(is_inner));
        }
    }
    inner
}

/// Appends the tree at `root` in its canonical form.
fn rebuild(func: &mut Function, block: Block, root: Value, op: Op, inner: &EntitySet<Value>) {
    let (ty, loc) = (func.ty(root), func.loc(root));
    let mut flags = FastMath::all();
    // Each term, and whether it is subtracted.
    let mut terms: Vec<(Value, bool)> = Vec::new();
    let mut constant = None;
    let mut pending = vec![(root, false)];
    while let Some((value, is_negated)) = pending.pop() {
        if let Some(pure) = func.as_pure(value).filter(|_| value == root || inner.contains(value)) {
            flags &= pure.flags;
            pending.extend([
                (pure.args[0], is_negated),
                (pure.args[1], is_negated ^ (pure.op == Op::FSub)),
            ]);
        } else if let Some(bits) =
            func.as_bits(value).map(|bits| if is_negated { bits ^ ty.sign_bit() } else { bits })
        {
            constant =
                constant.map_or(Some(bits), |earlier| evaluate(op, ty, ty, &[earlier, bits]));
        } else {
            terms.push((value, is_negated));
        }
    }

    // Older values first: they tend to be the ones that other expressions have too.
    terms.sort_unstable();
    let mut kept: Vec<(Value, bool)> = Vec::new();
    for &(value, is_negated) in &terms {
        if kept.pop_if(|last| *last == (value, !is_negated)).is_none() {
            kept.push((value, is_negated));
        }
    }
    // `x - x` is not a matter of grouping: programs use it to test for an infinity or a NaN.
    if kept.is_empty() && !flags.contains(FastMath::NNAN) {
        kept = terms;
    }
    kept.extend(constant.map(|bits| (func.bits(ty, bits), false)));
    match kept.iter().position(|term| !term.1) {
        Some(first_added) => kept[..=first_added].rotate_right(1),
        None => kept.insert(0, (func.bits(ty, 0), false)),
    }
    let result = kept[1..].iter().fold(kept[0].0, |so_far, &(term, is_negated)| {
        func.append(
            block,
            Pure::new(if is_negated { Op::FSub } else { op }, flags, &[so_far, term]).into(),
            ty,
            loc,
        )
    });
    func.replace(root, result);
}
