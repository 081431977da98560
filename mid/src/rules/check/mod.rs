//! Checks a rule from its one definition, at every type at which it can apply.
//!
//! Each such instance is tried on edge and random values, or on all values if they are few, and is
//! then given to a solver. A rule that regroups is only a permission, with nothing to prove of its
//! bits: it is checked as algebra, and for its flags.

mod algebra;
mod instance;
mod sample;
mod smt;

use super::{Rule, Shape, Term};
use crate::ir::{FastMath, Op};
use instance::Instance;
use std::collections::BTreeMap;

/// From the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Solver,
    Exhaustive,
    Sampled,
    Algebra,
}

/// Runs an SMT-LIB script and gives what it printed.
pub type Solver<'a> = &'a dyn Fn(&str) -> Option<String>;

/// How many instances each method settled; or why the rule is wrong, with a counterexample.
pub fn check(rule: &Rule, solver: Option<Solver>) -> Result<BTreeMap<Method, usize>, String> {
    let flags = required_flags(&rule.pattern)?.unwrap_or_default();
    let mut methods = Vec::new();
    let mut unproved = Vec::new();
    for instance in Instance::all(rule, flags) {
        if flags.contains(FastMath::REASSOC) {
            algebra::check(&instance, flags)?;
            methods.push(Method::Algebra);
            continue;
        }
        match sample::check(&instance)? {
            Some(Method::Sampled) => unproved.push(instance),
            method => methods.extend(method),
        }
    }
    let script: String = unproved.iter().map(smt::script).collect();
    let output = solver
        .filter(|_| !unproved.is_empty())
        .and_then(|solver| solver(&script))
        .unwrap_or_default();
    let mut answers = output.split(smt::SEPARATOR);
    for instance in &unproved {
        let is_proved = smt::read_answer(instance, answers.next().unwrap_or_default())?;
        methods.push(if is_proved { Method::Solver } else { Method::Sampled });
    }
    if methods.is_empty() {
        return Err("it applies at no type, or to no values that were tried".into());
    }
    let mut counts = BTreeMap::new();
    methods.into_iter().for_each(|method| *counts.entry(method).or_default() += 1);
    Ok(counts)
}

/// A rewrite needs its flags on every floating-point operation that it consumes.
fn required_flags(pattern: &Term) -> Result<Option<FastMath>, String> {
    let Shape::Op { op, flags, operands, .. } = &pattern.shape else { return Ok(None) };
    let mut common = Op::is_float(*op).then_some(*flags);
    for operand in operands {
        if let Some(inner) = required_flags(operand)?
            && *common.get_or_insert(inner) != inner
        {
            return Err(
                "the floating-point operations that it consumes do not all have the same flags"
                    .into(),
            );
        }
    }
    Ok(common)
}
