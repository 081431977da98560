//! Keeps the course true: its listings and drawings are what minicc gives, and its links lead somewhere.
//!
//! In a block of `console` text, each line that starts with `$ ` is run, and the lines after it are
//! what it prints. `MINICC_UPDATE=1` writes them anew.

use crate::harness::{Harness, Outcome, Workspace, repository, switch};
use crate::lit::entries;
use fancy_regex::Regex;
use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COURSE: &str = "docs/course";
/// Every page's commands start with these.
const INPUTS: [&str; 3] = ["neuron.c", "arm", "gpu"];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let briefs = entries(&repository("labs")).into_iter().map(|folder| folder.join("README.md"));
    let others = ["docs/studying.md", "docs/machine-ir.md", "labs/README.md"].map(repository);
    let pages = entries(&repository(COURSE)).into_iter().chain(others).chain(briefs);
    let trial = |page: PathBuf| {
        let name =
            format!("course/{}", page.strip_prefix(repository("")).unwrap_or(&page).display());
        harness.trial(name.replace(&format!("{COURSE}/"), ""), &[], move |workspace| {
            check(workspace, &page)
        })
    };
    pages
        .filter(|page| page.is_file() && page.extension().is_some_and(|it| it == "md"))
        .map(trial)
        .collect()
}

fn check(workspace: &Workspace, page: &Path) -> Outcome {
    for name in INPUTS {
        workspace.write(name, fs::read(repository(COURSE).join(name))?)?;
    }
    let text = fs::read_to_string(page)?;
    settle(page, &regenerate(workspace, &text)?)?;
    for drawing in entries(&workspace.path(""))
        .iter()
        .filter(|path| path.extension().is_some_and(|it| it == "svg"))
    {
        settle(
            &page.with_file_name(drawing.file_name().expect("a file")),
            &fs::read_to_string(drawing)?,
        )?;
    }
    check_links(page, &text)
}

fn regenerate(workspace: &Workspace, text: &str) -> Outcome<String> {
    let (mut fresh, mut is_listing) = (String::new(), false);
    for line in text.lines() {
        let command = line.strip_prefix("$ ").filter(|_| is_listing);
        if line.starts_with("```") {
            is_listing = line == "```console";
        } else if is_listing && command.is_none() {
            continue;
        }
        fresh += &format!("{line}\n");
        if let Some(command) = command {
            let output =
                workspace.command(["bash", "-c", &format!("exec 2>&1; {command}")]).output()?;
            let printed = String::from_utf8(output.stdout)?;
            // An update must not turn a listing into a complaint about its command.
            if printed.contains("minicc: error") || printed.contains("panicked") {
                return Err(format!("{command}\n{printed}").into());
            }
            fresh += &printed;
        }
    }
    Ok(fresh)
}

/// The file must hold `fresh`, or is made to.
fn settle(path: &Path, fresh: &str) -> Outcome {
    let stored = fs::read_to_string(path).unwrap_or_default();
    if stored == fresh {
        return Ok(());
    } else if switch("MINICC_UPDATE") {
        return Ok(fs::write(path, fresh)?);
    }
    let (old, new) =
        stored.lines().zip(fresh.lines()).find(|(old, new)| old != new).unwrap_or_default();
    let remedy =
        "run `MINICC_UPDATE=1 cargo test --test suite course/`, and see that the prose still fits";
    Err(format!("{} is stale: {remedy}\n was: {old}\n now: {new}", path.display()).into())
}

/// A link whose text is a name in code must lead to a file that has that name in it.
fn check_links(page: &Path, text: &str) -> Outcome {
    for link in Regex::new(r"\[(?:`(\w+)`|[^\]]*)\]\(([^)#]+)[^)]*\)")?.captures_iter(text) {
        let link = link?;
        let target = page.with_file_name(&link[2]);
        let has = |name| {
            fs::read_to_string(&target).is_ok_and(|code| {
                code.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
            })
        };
        if !link.get(1).map_or(target.exists(), |name| has(name.as_str())) {
            return Err(format!("{} leads nowhere", &link[0]).into());
        }
    }
    Ok(())
}
