//! Tries an instance on values: all of them if they are few, else edge cases and random ones.

use super::Method;
use super::instance::*;
use crate::analysis::FloatKinds;
use crate::fold::{self, evaluate};
use crate::ir::{FastMath, Op, Type};
use crate::samples::Samples;

const EXHAUSTIVE_BITS: u32 = 16;
const SAMPLES: usize = 3000;

/// A value, and what the IR leaves open about it.
#[derive(Clone, Copy, Default)]
struct Outcome {
    bits: u64,
    is_unspecified: bool,
    /// It is a NaN that arithmetic made, which may be any NaN.
    is_any_nan: bool,
}

/// None if the rule's conditions held for none of the values.
pub fn check(instance: &Instance) -> Result<Option<Method>, String> {
    let types: Vec<_> = instance.inputs().map(|input| input.1).collect();
    let total_bits: u32 = types.iter().map(|ty| ty.bits()).sum();
    let mut applied = false;
    let mut inputs = vec![0; types.len()];
    if total_bits <= EXHAUSTIVE_BITS {
        for mut all in 0..1u64 << total_bits {
            for (input, ty) in inputs.iter_mut().zip(&types) {
                (*input, all) = (all & ty.mask(), all >> ty.bits());
            }
            applied |= try_inputs(instance, &inputs)?;
        }
        return Ok(applied.then_some(Method::Exhaustive));
    }
    let mut samples = Samples::new(total_bits.into());
    for _ in 0..SAMPLES {
        samples.fill(&types, &mut inputs);
        clear_assumed_zeros(instance, &mut inputs);
        applied |= try_inputs(instance, &inputs)?;
    }
    Ok(applied.then_some(Method::Sampled))
}

/// Random values would hardly ever have the zeros that a rule asks for.
fn clear_assumed_zeros(instance: &Instance, inputs: &mut [u64]) {
    for assumption in &instance.assumptions {
        if let Assumption::ZeroBits(value, mask) = *assumption
            && let Some(index) = instance.inputs().position(|input| input.0 == value)
        {
            inputs[index] &= !run(instance, inputs)[mask].bits;
        }
    }
}

/// Tells whether the rule applies to these inputs. If it does and is wrong, says how.
pub fn try_inputs(instance: &Instance, inputs: &[u64]) -> Result<bool, String> {
    let outcomes = run(instance, inputs);
    let (bits, ty) = (|id: Id| outcomes[id].bits, |id: Id| instance.nodes[id].ty);
    let (before, after) = (outcomes[instance.before], outcomes[instance.after]);
    let applies = instance.assumptions.iter().all(|assumption| match *assumption {
        Assumption::Holds(id) => bits(id) == 1,
        Assumption::ZeroBits(value, mask) => bits(value) & bits(mask) == 0,
        Assumption::ExactReciprocal(id) => fold::exact_reciprocal(ty(id), bits(id)).is_some(),
        Assumption::Never(kinds, id) => !FloatKinds::of_bits(ty(id), bits(id)).intersects(kinds),
    });
    if !applies || before.is_unspecified {
        return Ok(false);
    }
    let ty = ty(instance.before);
    let are_zeros = ty.is_float()
        && instance.flags.contains(FastMath::NSZ)
        && (before.bits | after.bits) & !ty.sign_bit() == 0;
    let agrees = if before.is_any_nan {
        fold::is_nan(ty, after.bits)
    } else {
        (before.bits == after.bits || are_zeros) && !after.is_any_nan
    };
    if agrees && !after.is_unspecified {
        return Ok(true);
    }

    let names = instance.inputs().zip(inputs).map(|((_, ty, variable), &bits)| {
        format!("{} = {}", instance.rule.variables[variable], fold::describe(ty, bits))
    });
    let describe = |outcome: Outcome| match outcome {
        Outcome { is_unspecified: true, .. } => "an unspecified value".to_owned(),
        Outcome { is_any_nan: true, .. } => "any NaN".to_owned(),
        _ => fold::describe(ty, outcome.bits),
    };
    Err(format!(
        "with {}, it turns {} into {}",
        names.collect::<Vec<_>>().join(", "),
        describe(before),
        describe(after)
    ))
}

fn run(instance: &Instance, inputs: &[u64]) -> Vec<Outcome> {
    let mut inputs = inputs.iter().copied();
    let mut outcomes: Vec<Outcome> = Vec::with_capacity(instance.nodes.len());
    for (id, node) in instance.nodes.iter().enumerate() {
        outcomes.push(match &node.kind {
            Kind::Input(_) => Outcome { bits: inputs.next().unwrap_or(0), ..Outcome::default() },
            Kind::Bits(bits) => Outcome { bits: *bits, ..Outcome::default() },
            Kind::Op(Op::Select, _, operands) => {
                let chosen = outcomes[operands[2 - outcomes[operands[0]].bits as usize]];
                Outcome {
                    is_unspecified: chosen.is_unspecified || outcomes[operands[0]].is_unspecified,
                    ..chosen
                }
            }
            Kind::Op(op, flags, operands) => {
                let args: [_; 3] = std::array::from_fn(|index| {
                    operands.get(index).map_or(0, |&it| outcomes[it].bits)
                });
                let (args, from) = (&args[..operands.len()], instance.nodes[operands[0]].ty);
                let bits = compute(instance, id, *op, from, args);
                let is_nan =
                    node.ty.is_float() && bits.is_some_and(|bits| fold::is_nan(node.ty, bits));
                let keeps_bits = matches!(op, Op::FNeg | Op::FAbs | Op::FCopySign | Op::Bitcast);
                Outcome {
                    bits: bits.unwrap_or(0),
                    is_unspecified: operands.iter().any(|&it| outcomes[it].is_unspecified)
                        || bits.is_none_or(|bits| {
                            !fold::is_specified(*op, *flags, (node.ty, bits), from, args)
                        }),
                    is_any_nan: is_nan && (!keeps_bits || outcomes[operands[0]].is_any_nan),
                }
            }
        });
    }
    outcomes
}

fn compute(instance: &Instance, id: Id, op: Op, from: Type, args: &[u64]) -> Option<u64> {
    let ty = instance.nodes[id].ty;
    match op {
        Op::Fma if instance.may_round_product(id) => evaluate(Op::FMulAdd, ty, from, args),
        Op::FDiv if instance.may_use_reciprocal(id) => {
            let one = evaluate(Op::UIToFP, ty, Type::I32, &[1])?;
            evaluate(Op::FMul, ty, ty, &[args[0], evaluate(op, ty, ty, &[one, args[1]])?])
        }
        _ => evaluate(op, ty, from, args),
    }
}
