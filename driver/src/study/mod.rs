//! Takes a compilation one step at a time, for the options that watch it or change its parts.
//!
//! `crate::schedule` turns those options into a list of actions. After each, the code is shown to whoever
//! asked: `-print-after`, `-Rpass`, `-draw` and `--explain`. Without such an option none of this runs.

mod blame;
mod draw;
mod pipe;
mod remarks;

use crate::error::Result;
use crate::explain::{self, Recorder};
use crate::schedule::{Action, Entry, Goal};
use crate::session::Session;
use minicc_backend::study::Code;
use minicc_frontend::SourceMap;
use minicc_mid::ir::Journal;
use remarks::Reporter;
use std::path::Path;
use std::sync::Arc;

/// What a study leaves.
pub struct Outcome<'a> {
    pub code: Code,
    /// If the code went all the way.
    pub assembly: Option<String>,
    /// The page and the drawings, which are still to be written.
    pub files: Vec<(&'a Path, String)>,
}

/// `name` is the input's.
pub fn run<'a>(
    session: &'a Session,
    name: &Path,
    sources: &mut SourceMap,
    mut code: Code,
    goal: Goal,
) -> Result<Outcome<'a>> {
    let is_resumed = code.machine_step().is_some();
    let (options, settings) = (&session.cli.study, &session.settings);
    let schedule = session.schedule()?;
    let (entries, emits) = schedule.choose(options, code.machine_step(), goal)?;
    let journal = options
        .needs_journal()
        .then(|| Arc::new(Journal::new(options.disable_rule.clone(), options.opt_bisect_limit)));
    code.keep_journal(journal.clone());
    let new_remarks = || journal.as_ref().map(|it| it.take_remarks()).unwrap_or_default();
    let mut reporter = Reporter::new(options)?;
    let mut recorder = options.explain.is_some().then(Recorder::default);
    recorder.iter_mut().for_each(|it| it.after("input", &code, &[], settings));

    let mut is_foreign = is_resumed || options.breaks_assumptions();
    for entry in entries {
        is_foreign |= !matches!(entry.action, Action::Take);
        blame::blaming(is_foreign.then_some(&entry.label), || {
            perform(session, sources, &mut code, entry)
        })?;
        let remarks = reporter.report(session, sources, &code, new_remarks());
        if options.print_after_all || options.print_after.iter().any(|name| entry.is_called(name)) {
            eprint!("; After {}\n{}", entry.label, code.excerpt(settings));
        }
        if let Some(recorder) = &mut recorder {
            if matches!(entry.action, Action::Pipe { .. }) {
                recorder.begin_era();
            }
            recorder.after(&entry.label, &code, &remarks, settings);
        }
    }
    let assembly = emits
        .then(|| blame::blaming(is_foreign.then_some("emit"), || code.assembly(settings)))
        .transpose()
        .map_err(|error| session.report(sources, error))?;
    reporter.report(session, sources, &code, new_remarks());

    let mut outputs = options
        .draw
        .iter()
        .map(|it| draw::file(it, &code, settings))
        .collect::<Result<Vec<_>>>()?;
    if let Some((path, mut recorder)) = options.explain.as_deref().zip(recorder) {
        if emits {
            recorder.after_emitting(&code, settings);
        }
        outputs.push((path, explain::page(&name.to_string_lossy(), settings, recorder, sources)));
    }
    Ok(Outcome { code, assembly, files: outputs })
}

fn perform(
    session: &Session,
    sources: &mut SourceMap,
    code: &mut Code,
    Entry { step, action, name, .. }: &Entry,
) -> Result {
    let settings = &session.settings;
    let outcome = match action {
        Action::Take => code.take(step, settings),
        Action::Rules(rules) => code.apply_rules(name, rules, step, settings),
        Action::Pipe { command, stands_in } => {
            let reply =
                pipe::through(command, &code.text_for(step, settings), session.cli.verbose)?;
            let base = sources
                .add_file(format!("<output of {command}>").as_ref(), reply.as_bytes().into());
            code.accept(
                &reply,
                base.ok_or("the program's output is too large")?,
                step,
                *stands_in,
                settings,
            )
        }
    };
    outcome.map_err(|error| session.report(sources, error))
}
