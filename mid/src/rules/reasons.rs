//! Puts into words why a rule whose pattern fits was not applied.

use super::apply::{Match, Obstacle};
use super::typing::AnyOperation;
use super::*;
use crate::ir::{Value, Verdict};
use crate::rewrite::Rewriter;

/// The option that gives each flag.
const OPTIONS: [(FastMath, &str); 7] = [
    (FastMath::CONTRACT, "-ffp-contract=fast"),
    (FastMath::REASSOC, "-fassociative-math"),
    (FastMath::NNAN, "-fno-honor-nans"),
    (FastMath::NINF, "-fno-honor-infinities"),
    (FastMath::NSZ, "-fno-signed-zeros"),
    (FastMath::ARCP, "-freciprocal-math"),
    (FastMath::AFN, "-fapprox-func"),
];

/// None if the rule was never meant for this operation: it has other types, or other constants.
pub(super) fn explain(
    rewriter: &Rewriter,
    rule: &Rule,
    found: &Match,
    ty: Type,
    obstacle: Obstacle,
) -> Option<(Verdict, String)> {
    found.typing.clone().check(&rule.replacement, ty, &AnyOperation).then_some(())?;
    let (verdict, reason) = match obstacle {
        Obstacle::Condition(condition) => (Verdict::Unproven, unproven(rule, condition)?),
        Obstacle::Replacement => {
            (Verdict::Missed, "the target has no instruction for the result".into())
        }
        Obstacle::Flags(missing) => {
            let options = OPTIONS.iter().filter(|row| missing.contains(row.0)).map(|row| row.1);
            (Verdict::Missed, format!("needs {}", options.collect::<Vec<_>>().join(" ")))
        }
        Obstacle::Preference(preference) => (Verdict::Missed, unpaid(rewriter, found, preference)),
        Obstacle::Disabled => (Verdict::Missed, "the rule is switched off".into()),
    };
    let fuses = matches!(rule.replacement.shape, Shape::Op { op: Op::Fma, .. });
    Some((verdict, format!("not {}: {reason}", if fuses { "fused" } else { "rewritten" })))
}

fn unproven(rule: &Rule, condition: &Condition) -> Option<String> {
    match *condition {
        Condition::ZeroBits(variable, _) => Some(format!(
            "the bits of {} that must be zero are not known to be",
            rule.variables[variable]
        )),
        Condition::Never(kinds, variable) => {
            let kinds: Vec<_> = kinds.iter_names().map(|(name, _)| name.to_lowercase()).collect();
            Some(format!(
                "{} is not known never to be {}",
                rule.variables[variable],
                kinds.join(" or ")
            ))
        }
        _ => None,
    }
}

fn unpaid(rewriter: &Rewriter, found: &Match, preference: &Preference) -> String {
    let others = |variable| match rewriter.uses(found.get(variable)).saturating_sub(1) {
        0 => "no other use".to_owned(),
        1 => "1 other use".to_owned(),
        count => format!("{count} other uses"),
    };
    let noun = |variable| noun(rewriter, found.get(variable));
    match *preference {
        Preference::OneUse(it) => format!("the {} has {}", noun(it), others(it)),
        Preference::NoMoreUses(it, rival) => {
            format!("the {} has {}, and its rival has {}", noun(it), others(it), others(rival))
        }
        Preference::Comparison(_) => "the truth value does not come from a comparison".into(),
    }
}

fn noun(rewriter: &Rewriter, value: Value) -> &'static str {
    match rewriter.func.as_pure(value).map(|pure| pure.op) {
        Some(Op::IMul | Op::FMul) => "product",
        Some(Op::IAdd | Op::FAdd) => "sum",
        Some(Op::ISub | Op::FSub) => "difference",
        Some(Op::PtrAdd) => "address",
        Some(op) => op.name(),
        None => "value",
    }
}
