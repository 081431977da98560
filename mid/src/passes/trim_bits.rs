//! Removes masks and extensions that change only bits on which nothing depends.
//!
//! What is demanded of each value is found backward, from the effects, and round loops.

use crate::ir::*;
use crate::ssa::incoming_edges;
use crate::table;
use cranelift_entity::SecondaryMap;

pub fn run(func: &mut Function) {
    let candidates: Vec<_> =
        func.instructions().filter_map(|value| Some((value, kept_part(func, value)?))).collect();
    if candidates.is_empty() {
        return;
    }
    let demanded = demanded_bits(func);
    let mut changed = false;
    for (value, (operand, kept)) in candidates {
        if demanded[value] & !kept == 0 {
            func.replace(value, operand);
            changed = true;
        }
    }
    if changed {
        func.resolve_aliases();
    }
}

/// An operand of the same type, and the bits in which `value` equals it.
fn kept_part(func: &Function, value: Value) -> Option<(Value, u64)> {
    func.as_masked(value).or_else(|| {
        let [narrow, ..] = func.as_op(value, Op::SExt)?;
        let [wide, ..] = func.as_op(narrow, Op::Trunc)?;
        (func.ty(wide) == func.ty(value)).then_some((wide, func.ty(narrow).mask()))
    })
}

fn demanded_bits(func: &Function) -> SecondaryMap<Value, u64> {
    let (incoming, places) = (incoming_edges(func), func.param_places());
    let mut pending: Vec<(Value, u64)> = Vec::new();
    for data in func.blocks.values() {
        // A load needs its whole address, even if none of what it reads is used.
        let effects = data.insts.iter().copied().filter(|&value| func.as_pure(value).is_none());
        pending
            .extend(effects.chain(data.terminator.kind.operand()).map(|value| (value, u64::MAX)));
    }

    let mut demanded = table(func.value_count());
    while let Some((value, bits)) = pending.pop() {
        // An effect has no bits, and must still be visited once.
        let bits = demanded[value] | bits & (func.ty(value).mask() | 1);
        if std::mem::replace(&mut demanded[value], bits) == bits {
            continue;
        }
        let operands = func[value].operands().iter().enumerate();
        pending.extend(
            operands.map(|(index, &operand)| (operand, of_operand(func, value, index, bits))),
        );
        if let Inst::Param = func[value]
            && let Some(&(block, index)) = places.get(&value)
        {
            pending.extend(incoming[block].iter().map(|&(from, edge)| {
                (func.blocks[from].terminator.edges[edge as usize].args[index], bits)
            }));
        }
    }
    demanded
}

/// The bits of one operand on which those `bits` of the result depend.
fn of_operand(func: &Function, value: Value, index: usize, bits: u64) -> u64 {
    let Some(Pure { op, args, .. }) = func.as_pure(value) else { return u64::MAX };
    let ty = func.ty(args[0]);
    let amount = || func.as_bits(args[1]).filter(|&amount| amount < ty.bits().into());
    let sign_if = |is_copied: bool| if is_copied { ty.sign_bit() } else { 0 };
    match op {
        Op::And => bits & func.as_bits(args[1]).unwrap_or(u64::MAX),
        Op::Or | Op::Xor | Op::Trunc | Op::ZExt => bits,
        Op::Select if index > 0 => bits,
        Op::SExt => bits | sign_if(bits > ty.mask()),
        // Carries only go upward.
        Op::IAdd | Op::ISub | Op::IMul | Op::AddC | Op::SubB => u64::MAX >> bits.leading_zeros(),
        Op::Shl if let Some(amount) = amount() => bits >> amount,
        Op::LShr if let Some(amount) = amount() => bits << amount,
        Op::AShr if let Some(amount) = amount() => {
            bits << amount | sign_if(bits > ty.mask() >> amount)
        }
        _ => u64::MAX,
    }
}
