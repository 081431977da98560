//! Seeded generators of C programs, and the tests that judge what minicc makes of them.
//!
//! `MINICC_SEEDS=FIRST..LAST` replaces each generator's usual seeds.

mod calls;
mod csmith;
pub mod expression;
mod loops;
pub mod numeric;
mod relaxed;
pub mod scalar;

use crate::harness::{ARM, Harness, Outcome, Workspace};
use libtest_mimic::Trial;
use std::sync::Arc;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let csmith_tools = [ARM, &["csmith"]].concat();
    let groups = [
        seeded(harness, "generated/stages", 16, &[], numeric::check_stages),
        seeded(harness, "generated/arm", 16, ARM, numeric::check_arm),
        seeded(harness, "generated/gpu", 16, &[], numeric::check_gpu),
        seeded(harness, "generated/fast-math", 9, ARM, relaxed::check),
        seeded(harness, "generated/loops", 21, ARM, loops::check),
        seeded(harness, "generated/calls", 8, ARM, calls::check),
        seeded(harness, "generated/csmith", 24, &csmith_tools, csmith::check),
    ];
    groups.into_iter().flatten().collect()
}

/// One test for each seed.
pub fn seeded(
    harness: &Arc<Harness>,
    name: &str,
    usual_count: u64,
    tools: &[&str],
    check: fn(&Workspace, u64) -> Outcome,
) -> Vec<Trial> {
    let seeds = std::env::var("MINICC_SEEDS").map_or(1..=usual_count, |text| {
        let bounds = text
            .split_once("..")
            .and_then(|(first, last)| Some(first.parse().ok()?..=last.parse().ok()?));
        bounds.expect("MINICC_SEEDS is FIRST..LAST")
    });
    let trial = |seed| {
        harness.trial(format!("{name}/{seed}"), tools, move |workspace| check(workspace, seed))
    };
    seeds.map(trial).collect()
}

/// Runs a command line, which must print `expected`.
fn expect(workspace: &Workspace, line: &str, expected: &str) -> Outcome {
    compare(line, &workspace.run(line)?, expected)
}

pub fn compare(line: &str, printed: &str, expected: &str) -> Outcome {
    if printed == expected {
        return Ok(());
    }
    let (got, wanted) =
        printed.lines().zip(expected.lines()).find(|(a, b)| a != b).unwrap_or((printed, expected));
    Err(format!("{line}\n printed: {got}\nexpected: {wanted}").into())
}
