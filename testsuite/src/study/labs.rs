//! Each lab's solution passes, and its starter and its wrong answer fail, each for its own reason.

use crate::harness::{ARM, Harness, Outcome, Workspace, repository};
use libtest_mimic::Trial;
use serde_json::Value;
use std::fs;
use std::sync::Arc;

const RESULTS: &str = "gives the right results";
const LOST_VALUE: &str = "register allocation is wrong";

/// The directory and its answers' suffix; what the grade says of the starter, and of the wrong answer.
const LABS: [(&str, &str, &str, &str); 9] = [
    ("1-fold", "py", "arithmetic: instructions left", "division() = -1020"),
    (
        "2-fast-math",
        "rules",
        "'plus_zero' is wrong: with x = f16 0x8000",
        "under -fno-signed-zeros alone",
    ),
    ("3-negation", "rules", "negate_half: float operations", "'negate' is wrong: with x = f16 0x0"),
    ("4-promote-half", "rules", "multiply: operations in f16", "fused"),
    ("5-inline-constants", "py", "constants in registers", RESULTS),
    ("6-fma", "rules", "difference: float instructions", "left_is_shared: float instructions"),
    ("7-carry", "rules", "subtract_if: instructions", "'wrapped' is wrong"),
    ("8-parallel-copy", "py", LOST_VALUE, LOST_VALUE),
    ("9-allocation", "py", "mix: spills or reloads", LOST_VALUE),
];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let mut trials = Vec::new();
    for (folder, suffix, of_starter, of_wrong) in LABS {
        let tools = [&["python3"][..], if folder >= "8" { ARM } else { &[] }].concat();
        for (answer, fault) in
            [("solution", None), ("starter", Some(of_starter)), ("wrong", Some(of_wrong))]
        {
            let test = move |workspace: &Workspace| {
                grade(workspace, folder, &format!("{answer}.{suffix}"), fault)
            };
            trials.push(harness.trial(format!("labs/{folder}/{answer}"), &tools, test));
        }
    }
    trials
}

/// The answer is a copy, as a student's would be. `fault` is part of the first check that it fails.
fn grade(workspace: &Workspace, folder: &str, answer: &str, fault: Option<&str>) -> Outcome {
    workspace.write(answer, fs::read(repository("labs").join(folder).join(answer))?)?;
    let mut command = workspace.command(["python3", "-B"]);
    command.arg(repository("labs/grade")).args([
        &folder[..1],
        answer,
        "--minicc=minicc",
        "--json=grade.json",
    ]);
    let output = command.output()?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.code() != Some(fault.is_some().into()) {
        return Err(format!("{printed}{}", output.status).into());
    }
    let grade: Value = serde_json::from_slice(&fs::read(workspace.path("grade.json"))?)?;
    let failed =
        grade["checks"].as_array().into_iter().flatten().find(|check| check["passed"] == false);
    let is_as_expected = match fault {
        None => grade["passed"] == true && failed.is_none(),
        Some(fault) => {
            grade["passed"] == false
                && failed.is_some_and(|it| it.to_string().contains(fault))
                && printed.contains(fault)
        }
    };
    if is_as_expected {
        Ok(())
    } else {
        Err(format!("expected the fault {fault:?}:\n{printed}").into())
    }
}
