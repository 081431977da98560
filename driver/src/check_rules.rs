//! `--check-rules`: checks the built-in rules, or those of some files, and says how each was checked.

use crate::error::Result;
use crate::files::{self, DATA};
use crate::{rule_files, tools};
use minicc_mid::rules::RuleSet;
use minicc_mid::rules::check::{Method, check};
use std::path::Path;
use std::process::Command;

pub fn run<'a>(paths: impl Iterator<Item = &'a Path>) -> Result {
    let given =
        paths.map(|path| Ok((path, rule_files::read(path)?.0))).collect::<Result<Vec<_>>>()?;
    let mut sets: Vec<(&Path, &RuleSet)> = given.iter().map(|(path, set)| (*path, set)).collect();
    if let Some((path, _)) = sets.iter().find(|(_, set)| set.rules.is_empty()) {
        return Err(format!("'{}' has no rules to check", path.display()).into());
    }
    if sets.is_empty() {
        sets.extend(minicc_backend::RULE_FILES.map(|file| (Path::new(file.name), &**file)));
    }
    let z3 = tools::find("z3");
    if z3.is_none() {
        eprintln!(
            "minicc: warning: {}, to prove what is now only sampled",
            tools::missing("z3", "z3")
        );
    }
    let scratch = files::scratch_folder()?;
    let solver = |script: &str| {
        let path = scratch.path().join("rule.smt2");
        files::write(&path, script.as_bytes(), DATA).ok()?;
        // z3 fails on being asked for a counterexample that there is not, so its status means nothing.
        Some(
            String::from_utf8_lossy(&Command::new(z3.as_ref()?).arg(path).output().ok()?.stdout)
                .into(),
        )
    };

    let mut wrong = 0;
    for (name, set) in sets {
        print_line(format!("{}:", name.display()))?;
        for rule in &set.rules {
            let verdict = match check(rule, Some(&solver)) {
                Ok(counts) => counts
                    .into_iter()
                    .map(|(method, count)| format!("{count} {}", describe(method)))
                    .collect::<Vec<_>>()
                    .join(", "),
                Err(reason) => {
                    wrong += 1;
                    format!("WRONG: {reason}")
                }
            };
            print_line(format!("  {:26}{verdict}", rule.name))?;
        }
    }
    if wrong == 0 { Ok(()) } else { Err(format!("wrong rules: {wrong}").into()) }
}

fn print_line(line: String) -> Result {
    files::write(files::STANDARD_STREAM.as_ref(), (line + "\n").as_bytes(), DATA)
}

fn describe(method: Method) -> &'static str {
    match method {
        Method::Solver => "proved by z3",
        Method::Exhaustive => "on all values",
        Method::Sampled => "on edge and random values",
        Method::Algebra => "as algebra, and for its flags",
    }
}
