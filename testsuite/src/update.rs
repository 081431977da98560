//! Regenerating CHECK lines from what the compiler prints now.
//!
//! The test runs once with a FileCheck that only records its input. Then each recorded function
//! becomes a LABEL and a run of NEXT lines, above the function's definition in the test.

use crate::harness::{Outcome, Workspace};
use fancy_regex::Regex;
use std::fs;
use std::path::Path;

/// Only a test that contains these words is rewritten.
const MARK: &str = "CHECK lines are generated";

/// While this directory exists, FileCheck saves its input there, under the name of its last prefix.
pub const RECORDINGS: &str = "recorded-checks";

pub fn regenerate(test: &Path, workspace: &Workspace, run: impl FnOnce() -> Outcome) -> Outcome {
    let mut text = String::from_utf8_lossy(&fs::read(test)?).into_owned();
    if !text.contains(MARK) {
        return Ok(());
    }
    let folder = workspace.path(RECORDINGS);
    fs::create_dir(&folder)?;
    run()?;
    let mut recordings =
        fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    recordings.sort();
    for recording in recordings {
        let prefix = recording.file_name().expect("a file").to_string_lossy();
        text = rewrite(&text, &prefix, &fs::read_to_string(&recording)?)?;
    }
    fs::remove_dir_all(folder)?;
    Ok(fs::write(test, text)?)
}

fn rewrite(test: &str, prefix: &str, output: &str) -> Outcome<String> {
    let comment =
        test.lines().find_map(|line| Some(line.split_once("RUN:")?.0)).unwrap_or_default();
    let old_check = Regex::new(&format!(
        r"^\s*{}{prefix}(-LABEL|-NEXT|-EMPTY)?:",
        fancy_regex::escape(comment)
    ))?;
    let mut lines: Vec<_> =
        test.lines().filter(|line| !matches(&old_check, line)).map(String::from).collect();
    let functions = functions(output)?;
    if functions.is_empty() {
        return Err(format!("the output for {prefix} has no function to write checks for").into());
    }
    // Labels must stay in the order of the output, so the search for a definition only moves on.
    let mut at = 0;
    for Function { name, body } in functions {
        let definition =
            Regex::new(&format!(r"^(\w.*\W)?{}\((?!.*\);\s*$)", fancy_regex::escape(name)))?;
        at += lines[at..].iter().take_while(|line| !matches(&definition, line)).count();
        for (index, line) in body.iter().enumerate() {
            let check = match index {
                0 => format!("-LABEL: {}", escape(line)),
                _ if line.is_empty() => "-EMPTY:".into(),
                _ => format!("-NEXT: {}", escape(line)),
            };
            lines.insert(at, format!("{comment}{prefix}{check}"));
            at += 1;
        }
    }
    Ok(lines.join("\n") + "\n")
}

struct Function<'a> {
    name: &'a str,
    body: Vec<&'a str>,
}

/// The functions in assembly or in IR text.
fn functions(output: &str) -> Outcome<Vec<Function<'_>>> {
    let start = Regex::new(r"^(?:(\w+):$|\w[^@]*@(\w+)\(.*\{$)")?;
    let end = Regex::new(r"^(\}$|\s*\.(size|section|amdhsa_kernel)\s|\.Lfunc_end)")?;
    let mut functions = Vec::new();
    let mut lines = output.lines();
    while let Some(line) = lines.next() {
        let Some(names) = start.captures(line)? else { continue };
        let name = names.get(1).or(names.get(2)).expect("one of the forms matched").as_str();
        if names.get(1).is_none()
            || output.contains(&format!("{name},%function"))
            || output.contains(&format!("{name},@function"))
        {
            let rest = lines.by_ref().take_while(|line| !matches(&end, line));
            functions.push(Function { name, body: [line].into_iter().chain(rest).collect() });
        }
    }
    Ok(functions)
}

fn matches(regex: &Regex, line: &str) -> bool {
    regex.is_match(line).unwrap_or(false)
}

fn escape(line: &str) -> String {
    let indent = if line.starts_with([' ', '\t']) { "  " } else { "" };
    let words: Vec<_> = line.split_whitespace().collect();
    format!("{indent}{}", words.join(" ").replace("{{", r"{{\{\{}}").replace("[[", r"{{\[\[}}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_old_checks_above_each_definition() {
        let test =
            "// RUN: x\nint f(void);\n// A-NEXT: old\n// B: kept\nint f(void) { return 1; }\n";
        let output = "\t.type f,%function\nf:\n\tmovs\tr0, #1\n\n\tbx lr\n\t.size f, .-f\ndata:\n\t.word 1\n";
        let checks = "// A-LABEL: f:\n// A-NEXT:   movs r0, #1\n// A-EMPTY:\n// A-NEXT:   bx lr\n";
        let updated = rewrite(test, "A", output).unwrap();
        assert_eq!(
            updated,
            format!("// RUN: x\nint f(void);\n// B: kept\n{checks}int f(void) {{ return 1; }}\n")
        );
        assert_eq!(rewrite(&updated, "A", output).unwrap(), updated);
        assert!(rewrite(test, "A", "").is_err());
    }
}
