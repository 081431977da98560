//! Prints the journal's remarks, as `-Rpass` and its kin, and `-opt-bisect-limit` ask.

use crate::error::Result;
use crate::schedule::StudyOptions;
use crate::session::Session;
use minicc_backend::study::Code;
use minicc_frontend::{Diagnostic, Severity, SourceMap};
use minicc_mid::ir::{Loc, Remark, Symbol, Verdict};
use regex_lite::Regex;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Reporter {
    /// Each is matched against the name of the pass and that of the rule.
    applied: Vec<Regex>,
    missed: Vec<Regex>,
    analyses: Vec<Regex>,
    /// The simplifier runs several times, and would miss the same chance each time.
    misses: FxHashSet<(Option<Symbol>, Loc, String, String)>,
}

impl Reporter {
    pub fn new(options: &StudyOptions) -> Result<Self> {
        let mut reporter = Self::default();
        for value in &options.remarks {
            let (kind, pattern) = value.split_once('=').unwrap_or((value, ""));
            let filters = match kind {
                "pass" => &mut reporter.applied,
                "pass-missed" => &mut reporter.missed,
                "pass-analysis" => &mut reporter.analyses,
                _ => return Err(format!("unknown option '-R{value}'").into()),
            };
            filters.push(Regex::new(pattern).map_err(|error| format!("in '-R{value}': {error}"))?);
        }
        Ok(reporter)
    }

    /// Gives the remarks back, without the misses that have been reported before.
    pub fn report(
        &mut self,
        session: &Session,
        sources: &SourceMap,
        code: &Code,
        mut remarks: Vec<Remark>,
    ) -> Vec<Remark> {
        remarks.retain(|it| {
            !matches!(it.verdict, Verdict::Missed | Verdict::Unproven)
                || self.misses.insert((it.function, it.loc, it.name.clone(), it.message.clone()))
        });
        let show = |remark, option| session.show(sources, &diagnostic(remark, option));
        for remark @ Remark { pass, name, .. } in &remarks {
            let picks = |filter: &Regex| filter.is_match(pass) || filter.is_match(name);
            match remark.verdict {
                Verdict::Applied if self.applied.iter().any(picks) => show(remark, "pass"),
                Verdict::Missed if self.missed.iter().any(picks) => show(remark, "pass-missed"),
                Verdict::Unproven if self.missed.iter().any(|it| it.as_str() == name) => {
                    show(remark, "pass-missed")
                }
                Verdict::Analysis if self.analyses.iter().any(|it| it.is_match(name)) => {
                    show(remark, "pass-analysis")
                }
                Verdict::Counted { number, is_taken } => {
                    eprintln!(
                        "BISECT: {}running ({number}) {}",
                        if is_taken { "" } else { "NOT " },
                        counted(sources, code, remark)
                    )
                }
                _ => {}
            }
        }
        remarks
    }
}

fn diagnostic(
    Remark { verdict, pass, loc, name, message, .. }: &Remark,
    option: &str,
) -> Diagnostic {
    let message = match verdict {
        Verdict::Analysis => format!("{message} [-R{option}={name}]"),
        _ => format!("{name}: {message} [-R{option}={pass}]"),
    };
    Diagnostic { severity: Severity::Remark, loc: *loc, message, notes: Vec::new() }
}

fn counted(
    sources: &SourceMap,
    code: &Code,
    Remark { pass, function, loc, name, .. }: &Remark,
) -> String {
    let what =
        if name.is_empty() { format!("pass {pass}") } else { format!("rule {name} of {pass}") };
    let on = function.map_or("the module", |symbol| &code.module.symbols[symbol].name);
    let at = sources
        .position(*loc)
        .map(|at| format!(" at {}:{}:{}", at.path.display(), at.line, at.column));
    format!("{what} on {}{}", on.escape_debug(), at.unwrap_or_default())
}
