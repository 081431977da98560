//! Tests that are source files with shell commands in their comments, as under LLVM's lit.
//!
//! Each `RUN:` line is a bash command that must succeed, in every part of its pipeline.

use crate::harness::{ARM, Harness, Outcome, TOOLS, Workspace, repository, switch};
use crate::update;
use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let folders =
        entries(&repository("testsuite/tests")).into_iter().chain([repository("examples")]);
    let files = folders.filter(|folder| folder.is_dir()).flat_map(|folder| entries(&folder));
    let tests = files.filter(|path| {
        path.extension().is_some_and(|kind| kind == "c" || kind == "ir" || kind == "test")
    });
    tests.map(|path| trial(harness, path)).collect()
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = listing.map(|entry| entry.expect("a directory entry").path()).collect();
    paths.sort();
    paths
}

fn trial(harness: &Arc<Harness>, path: PathBuf) -> Trial {
    let name: PathBuf = path.iter().skip(path.iter().count() - 2).collect();
    let name = format!("lit/{}", name.display());
    let text = fs::read(&path).map_err(|error| error.to_string());
    match text.and_then(|text| Script::parse(&String::from_utf8_lossy(&text))) {
        Ok(script) => harness
            .trial(name, &script.tools.clone(), move |workspace| script.judge(&path, workspace)),
        Err(message) => Trial::test(name, || Err(message.into())),
    }
}

#[derive(Debug, Default, PartialEq)]
struct Script {
    commands: Vec<String>,
    tools: Vec<&'static str>,
    expects_failure: bool,
}

impl Script {
    fn parse(text: &str) -> Result<Self, String> {
        let mut script = Self::default();
        let mut command = String::new();
        for line in text.lines() {
            let after = |keyword| Some(line.split_once(keyword)?.1.trim());
            if let Some(part) = after("RUN:") {
                command += part.strip_suffix('\\').unwrap_or(part);
                if !part.ends_with('\\') {
                    script.commands.push(std::mem::take(&mut command));
                }
            } else if let Some(features) = after("REQUIRES:") {
                for feature in features.split(',').map(str::trim) {
                    let tools = tools_for(feature)
                        .ok_or(format!("REQUIRES names the unknown `{feature}`"))?;
                    script.tools.extend(tools);
                }
            } else if let Some(condition) = after("XFAIL:") {
                if condition != "*" {
                    return Err("XFAIL takes only `*`".into());
                }
                script.expects_failure = true;
            }
        }
        if !command.is_empty() {
            return Err("the last RUN line ends with a backslash".into());
        }
        if script.commands.is_empty() {
            return Err("the test has no RUN line".into());
        }
        // A command that names a tool requires it.
        let words = script.commands.iter().flat_map(|command| command.split_whitespace());
        script.tools.extend(words.filter(|&word| word != "arm").filter_map(tools_for).flatten());
        script.tools.sort();
        script.tools.dedup();
        Ok(script)
    }

    fn judge(&self, path: &Path, workspace: &Workspace) -> Outcome {
        if switch("MINICC_UPDATE") {
            update::regenerate(path, workspace, || self.run(path, workspace))?;
        }
        match (self.run(path, workspace), self.expects_failure) {
            (Ok(()), true) => Err("the test passes, but is marked XFAIL".into()),
            (Err(_), true) => Ok(()),
            (outcome, false) => outcome,
        }
    }

    fn run(&self, path: &Path, workspace: &Workspace) -> Outcome {
        for command in &self.commands {
            let line = substitute(command, path, &workspace.path("t"))?;
            let program = format!("{}\n{line}", include_str!("prelude.sh"));
            let output = workspace.command(["bash", "-o", "pipefail", "-c", &program]).output()?;
            if !output.status.success() {
                let [stdout, stderr] =
                    [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
                return Err(
                    format!("RUN: {line}\n{stdout:.4000}{stderr:.8000}{}", output.status).into()
                );
            }
        }
        Ok(())
    }
}

fn tools_for(feature: &str) -> Option<&'static [&'static str]> {
    match feature {
        "arm" | "run-arm" => Some(ARM),
        "run-board" => Some(&["arm-none-eabi-gcc", "qemu-system-arm"]),
        "debug-arm" => Some(&["arm-linux-gnueabi-gcc", "gdb-multiarch", "qemu-arm"]),
        _ => TOOLS.iter().find(|&&tool| tool == feature).map(std::slice::from_ref),
    }
}

/// Replaces `%s` by the test, `%S` by its directory, `%t` by a scratch path, and `%%` by `%`.
fn substitute(command: &str, test: &Path, scratch: &Path) -> Outcome<String> {
    let mut line = String::new();
    let mut rest = command;
    while let Some((before, after)) = rest.split_once('%') {
        line += before;
        let path = match after.bytes().next() {
            Some(b's') => test,
            Some(b'S') => test.parent().expect("a test is in a directory"),
            Some(b't') => scratch,
            _ => {
                line.push('%');
                rest = after.strip_prefix('%').unwrap_or(after);
                continue;
            }
        };
        line += &shlex::try_quote(&path.to_string_lossy())?;
        rest = &after[1..];
    }
    Ok(line + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_commands_and_what_they_need() {
        let script = Script::parse(
            "// RUN: minicc -target arm \\\n// RUN: | llvm-mc\n; REQUIRES: z3\n// RUN: true",
        )
        .unwrap();
        assert_eq!(script.commands, ["minicc -target arm | llvm-mc", "true"]);
        assert_eq!(script.tools, ["llvm-mc", "z3"]);
        assert_eq!(Script::parse("RUN: run-arm %s").unwrap().tools, ARM);
        assert!(Script::parse("RUN: false\nXFAIL: *").unwrap().expects_failure);
    }

    #[test]
    fn refuses_a_test_that_could_pass_by_mistake() {
        for text in
            ["int x;", "RUN: true\nRUN: a \\", "RUN: true\nREQUIRES: qmeu", "RUN: true\nXFAIL: arm"]
        {
            assert!(Script::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn substitutes_quoted_paths() {
        let line =
            substitute("%s %S/x %t.o %%s 5%", Path::new("/a b/c.c"), Path::new("/t")).unwrap();
        assert_eq!(line, "'/a b/c.c' '/a b'/x /t.o %s 5%");
    }
}
