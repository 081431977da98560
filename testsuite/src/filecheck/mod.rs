//! FileCheck, with LLVM's syntax: checks that a text contains what the comments of a test say.
//!
//! The LABEL directives first cut the input into regions. Within a region, each other directive
//! searches on from where the last one matched.

mod directive;
mod pattern;
#[cfg(test)]
mod tests;

use crate::update::RECORDINGS;
use clap::Parser;
use directive::{Directive, Kind};
use pattern::Variables;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

#[derive(Parser)]
#[command(name = "FileCheck")]
struct Options {
    test: PathBuf,
    #[arg(long, alias = "check-prefix", value_delimiter = ',', default_value = "CHECK")]
    check_prefixes: Vec<String>,
    /// Read this instead of standard input
    #[arg(long)]
    input_file: Option<PathBuf>,
    /// Forbid this pattern wherever no directive matches
    #[arg(long)]
    implicit_check_not: Vec<String>,
    #[arg(long)]
    match_full_lines: bool,
    #[arg(long)]
    strict_whitespace: bool,
    #[arg(long)]
    allow_empty: bool,
}

pub fn main() -> ExitCode {
    // LLVM's tools take a long option after one dash as well.
    let long = |word: String| {
        if word.starts_with('-') && !word.starts_with("--") { format!("-{word}") } else { word }
    };
    let options = Options::parse_from(std::env::args().map(long));
    match run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{}:{error}", options.test.display());
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), Box<dyn std::error::Error>> {
    let input = fs::read(options.input_file.as_deref().unwrap_or(Path::new("/dev/stdin")))?;
    if Path::new(RECORDINGS).is_dir() {
        let prefix = options.check_prefixes.last().expect("there is a default prefix");
        return Ok(fs::write(Path::new(RECORDINGS).join(prefix), input)?);
    }
    let test = fs::read(&options.test)?;
    Ok(check(&String::from_utf8_lossy(&test), &String::from_utf8_lossy(&input), options)
        .map_err(io::Error::other)?)
}

/// An error starts with the number of the line in the test.
fn check(test: &str, input: &str, options: &Options) -> Result<(), String> {
    let directives = directive::parse(&canonical(test, options), options)?;
    if input.is_empty() && !options.allow_empty {
        return Err("1: error: the input is empty".into());
    }
    let everywhere = options.implicit_check_not.iter().map(|text| Directive::forbidding(text));
    let everywhere = everywhere.collect::<Result<Vec<_>, _>>()?;
    let input = canonical(input, options);
    let mut matcher =
        Matcher { input: &input, everywhere: &everywhere, variables: Variables::new() };
    let mut start = 0;
    for group in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
        let last = group.last().expect("groups are not empty");
        let end = match last.kind {
            Kind::Label => matcher.require(last, start..input.len())?.end,
            _ => input.len(),
        };
        matcher.check_region(group, start..end)?;
        start = end;
    }
    matcher.check_region(&[], start..input.len())
}

/// Unless white space is strict, any run of spaces and tabs counts as one space.
fn canonical(text: &str, options: &Options) -> String {
    let text = text.replace("\r\n", "\n");
    if options.strict_whitespace {
        return text;
    }
    let mut characters: Vec<_> = text.replace('\t', " ").chars().collect();
    characters.dedup_by(|next, previous| *next == ' ' && *previous == ' ');
    characters.into_iter().collect()
}

struct Matcher<'a> {
    input: &'a str,
    everywhere: &'a [Directive],
    variables: Variables,
}

impl Matcher<'_> {
    fn check_region(
        &mut self,
        directives: &[Directive],
        mut rest: Range<usize>,
    ) -> Result<(), String> {
        let mut forbidden = Vec::new();
        for group in directives.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let found = match group[0].kind {
                Kind::Not => {
                    forbidden.push(&group[0]);
                    continue;
                }
                Kind::Dag => self.match_in_any_order(group, rest.clone())?,
                _ => self.match_in_place(&group[0], rest.clone())?,
            };
            self.forbid(&std::mem::take(&mut forbidden), rest.start..found.start)?;
            rest.start = found.end;
        }
        self.forbid(&forbidden, rest)
    }

    fn match_in_place(
        &mut self,
        directive: &Directive,
        rest: Range<usize>,
    ) -> Result<Range<usize>, String> {
        let mut found = self.require(directive, rest.clone())?;
        let lines_skipped = self.input[rest.start..found.start].matches('\n').count();
        match directive.kind {
            Kind::Next if lines_skipped != 1 => {
                return Err(self.error(directive, "is not on the next line", found.start));
            }
            Kind::Same if lines_skipped != 0 => {
                return Err(self.error(directive, "is not on the same line", found.start));
            }
            // Its pattern is the line break before the empty line.
            Kind::Empty if lines_skipped != 0 => {
                return Err(self.error(directive, "finds text on the next line", rest.start));
            }
            Kind::Count(count) => {
                for _ in 1..count {
                    found.end = self.require(directive, found.end..rest.end)?.end;
                }
            }
            _ => {}
        }
        Ok(found)
    }

    /// Gives each directive its own text, and returns the span of them all.
    fn match_in_any_order(
        &mut self,
        group: &[Directive],
        rest: Range<usize>,
    ) -> Result<Range<usize>, String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut found = self.require(directive, rest.clone())?;
            while let Some(other) =
                taken.iter().find(|other| other.start < found.end && found.start < other.end)
            {
                found = self.require(directive, other.end..rest.end)?;
            }
            taken.push(found);
        }
        Ok(taken
            .into_iter()
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
            .expect("groups are not empty"))
    }

    fn forbid(&mut self, directives: &[&Directive], gap: Range<usize>) -> Result<(), String> {
        for directive in directives.iter().copied().chain(self.everywhere) {
            if let Some(found) = self.find(directive, gap.clone())? {
                return Err(self.error(directive, "is present", found.start));
            }
        }
        Ok(())
    }

    fn require(
        &mut self,
        directive: &Directive,
        within: Range<usize>,
    ) -> Result<Range<usize>, String> {
        self.find(directive, within.clone())?
            .ok_or_else(|| self.error(directive, "is not found", within.start))
    }

    fn find(
        &mut self,
        directive: &Directive,
        within: Range<usize>,
    ) -> Result<Option<Range<usize>>, String> {
        let found = directive.pattern.find(&self.input[within.clone()], &mut self.variables);
        let found = found.map_err(|message| format!("{}: error: {message}", directive.line))?;
        Ok(found.map(|found| within.start + found.start..within.start + found.end))
    }

    /// Shows the input around an offset.
    fn error(&self, directive: &Directive, problem: &str, offset: usize) -> String {
        let here = self.input[..offset].matches('\n').count();
        let mut message = format!("{}: error: `{}` {problem}", directive.line, directive.text);
        for (index, line) in self.input.lines().enumerate().skip(here.saturating_sub(5)).take(40) {
            message +=
                &format!("\n{} {:4} | {line}", if index == here { '>' } else { ' ' }, index + 1);
        }
        message
    }
}
