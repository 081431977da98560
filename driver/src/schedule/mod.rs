//! The list of what to do: the target's steps, with the user's own parts put in among them.

mod options;

pub use options::{Drawing, StudyOptions};

use crate::error::Result;
use crate::rule_files;
use minicc_backend::study::{Step, steps};
use minicc_backend::{RULE_FILES, Settings};
use minicc_mid::rules::RuleSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How far to go, unless an option says.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// IR: after the optimizer, or after the last of the user's parts if that is later.
    Ir,
    Assembly,
}

pub struct Schedule {
    entries: Vec<Entry>,
    /// The files of rules, and whatever the commands may name.
    pub own_files: Vec<PathBuf>,
}

pub struct Entry {
    pub name: &'static str,
    /// As a step's label, it tells namesakes apart.
    pub label: String,
    pub action: Action,
    /// The one that it is, follows or precedes.
    pub step: Step,
}

pub enum Action {
    Take,
    Rules(Arc<RuleSet>),
    Pipe { command: String, stands_in: bool },
}

impl Entry {
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.label == name
    }

    /// The user's parts run at every level, even where the pass beside them does not.
    fn is_enabled(&self) -> bool {
        self.step.is_enabled || !matches!(self.action, Action::Take)
    }

    fn takes_ir(&self) -> bool {
        match self.action {
            Action::Pipe { stands_in: false, .. } => self.step.leaves_ir(),
            _ => self.step.takes_ir(),
        }
    }

    fn leaves_ir(&self) -> bool {
        self.step.leaves_ir() || matches!(self.action, Action::Rules(_))
    }
}

impl Schedule {
    /// Loads and checks the files of rules, and checks every name that the options give.
    pub fn new(options: &StudyOptions, settings: &Settings) -> Result<Self> {
        let entry = |step: Step| Entry {
            name: step.name,
            label: step.label.clone(),
            action: Action::Take,
            step,
        };
        let mut schedule = Self {
            entries: steps(settings).into_iter().map(entry).collect(),
            own_files: Vec::new(),
        };
        options.rules.iter().try_for_each(|value| schedule.add_rules(value))?;
        options.replace_pass.iter().try_for_each(|value| schedule.add_pipe(value, true))?;
        options.pipe_after.iter().try_for_each(|value| schedule.add_pipe(value, false))?;
        schedule.label_own_parts();

        for name in options.print_after.iter().chain(&options.stop_after) {
            find(&schedule.enabled(), name)?;
        }
        for name in options.run_pass.iter().chain(&options.start_after) {
            find(&schedule.all(), name)?;
        }
        options.disable_pass.iter().try_for_each(|name| schedule.check_optional(name))?;
        options.disable_rule.iter().try_for_each(|name| schedule.check_rule_name(name))?;
        Ok(schedule)
    }

    fn all(&self) -> Vec<&Entry> {
        self.entries.iter().collect()
    }

    fn enabled(&self) -> Vec<&Entry> {
        self.entries.iter().filter(|entry| entry.is_enabled()).collect()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.enabled().iter().map(|entry| entry.name).collect()
    }

    /// Without a pass, rules go wherever the built-in ones of their kind are first applied.
    fn add_rules(&mut self, value: &str) -> Result {
        let named = value.split_once(':').filter(|_| !Path::new(value).exists());
        named.map(|(pass, _)| find(&self.all(), pass)).transpose()?;
        let path = Path::new(named.map_or(value, |it| it.1));
        let rules = Arc::new(rule_files::load(path)?);
        self.own_files.push(path.to_owned());
        let passes = match named {
            Some((pass, _)) => &[pass][..],
            None if rules.are_expansions() => &["lower-abi"],
            None => &["simplify", "combine"],
        };
        for entry in std::mem::take(&mut self.entries) {
            if matches!(entry.action, Action::Take)
                && passes.iter().any(|pass| entry.is_called(pass))
            {
                if !entry.takes_ir() {
                    return Err(format!(
                        "rules rewrite the IR, but '{}' comes after selection",
                        entry.name
                    )
                    .into());
                }
                self.entries.push(own_part("rules", Action::Rules(rules.clone()), &entry.step));
            }
            self.entries.push(entry);
        }
        Ok(())
    }

    fn add_pipe(&mut self, value: &str, stands_in: bool) -> Result {
        let (pass, command) = value
            .split_once(':')
            .ok_or_else(|| format!("'{value}' is not of the form PASS:COMMAND"))?;
        let at = self.position(pass)?;
        self.own_files.extend(shlex::split(command).into_iter().flatten().map(PathBuf::from));
        let action = Action::Pipe { command: command.to_owned(), stands_in };
        if stands_in {
            self.entries[at].action = action;
        } else {
            let earlier =
                self.entries[at + 1..].iter().take_while(|entry| entry.name == "pipe").count();
            self.entries.insert(at + 1 + earlier, own_part("pipe", action, &self.entries[at].step));
        }
        Ok(())
    }

    /// A name means the first pass that has it, of those that run if any do.
    fn position(&self, name: &str) -> Result<usize> {
        let running =
            self.entries.iter().position(|entry| entry.is_enabled() && entry.is_called(name));
        running.map_or_else(|| find(&self.all(), name), Ok)
    }

    fn label_own_parts(&mut self) {
        for name in ["rules", "pipe"] {
            let namesakes = self.entries.iter_mut().filter(|entry| entry.name == name).zip(1..);
            namesakes.skip(1).for_each(|(entry, number)| entry.label = format!("{name}.{number}"));
        }
    }

    fn check_optional(&self, name: &str) -> Result {
        match &self.entries[self.position(name)?] {
            Entry { action: Action::Take, step, .. } if step.is_optional => Ok(()),
            _ => Err(format!(
                "the pass '{name}' cannot be left out, though -replace-pass can stand in for it"
            )
            .into()),
        }
    }

    fn check_rule_name(&self, name: &str) -> Result {
        let own = self.entries.iter().filter_map(|entry| match &entry.action {
            Action::Rules(rules) => Some(&**rules),
            _ => None,
        });
        let mut rules =
            RULE_FILES.iter().map(|file| &***file).chain(own).flat_map(|set| &set.rules);
        match rules.any(|rule| rule.name == name) {
            true => Ok(()),
            false => {
                Err(format!("there is no rule '{name}'; -Rpass names those that apply").into())
            }
        }
    }

    /// What to do to code that is IR, or machine IR `after` some step; and whether then to emit it.
    pub fn choose(
        &self,
        options: &StudyOptions,
        after: Option<&Step>,
        goal: Goal,
    ) -> Result<(Vec<&Entry>, bool)> {
        let mut chosen = Vec::new();
        for name in &options.run_pass {
            chosen.push(&self.entries[self.position(name)?]);
        }
        if chosen.is_empty() {
            let start = after.map(|step| &step.label).or(options.start_after.as_ref());
            let start = start.map_or(Ok(0), |name| self.position(name).map(|at| at + 1))?;
            chosen.extend(self.entries[start..].iter().filter(|entry| entry.is_enabled()));
        }
        if let Some(name) = &options.stop_after {
            chosen.truncate(find(&chosen, name)? + 1);
        } else if goal == Goal::Ir && options.run_pass.is_empty() {
            let is_wanted = |entry: &&Entry| {
                entry.step.is_in_optimizer || !matches!(entry.action, Action::Take)
            };
            chosen.truncate(chosen.iter().rposition(is_wanted).map_or(0, |at| at + 1));
        }

        let mut is_ir = after.is_none();
        for entry in &chosen {
            if entry.takes_ir() != is_ir {
                let [wanted, given] =
                    if is_ir { ["machine IR", "IR"] } else { ["IR", "machine IR"] };
                return Err(format!(
                    "the pass '{}' takes {wanted}, but would be given {given}",
                    entry.label
                )
                .into());
            }
            is_ir = entry.leaves_ir();
        }
        if goal == Goal::Ir && !is_ir {
            return Err("only IR can be interpreted or written by -emit-ir, and the code is machine IR after 'select'".into());
        }
        Ok((chosen, goal == Goal::Assembly && !options.stops_early()))
    }
}

fn own_part(name: &'static str, action: Action, step: &Step) -> Entry {
    Entry { name, label: name.to_owned(), action, step: step.clone() }
}

fn find(entries: &[&Entry], name: &str) -> Result<usize> {
    entries.iter().position(|entry| entry.is_called(name)).ok_or_else(|| {
        let known: Vec<_> = entries.iter().map(|entry| entry.label.as_str()).collect();
        format!("the pass '{name}' is not one of these: {}", known.join(", ")).into()
    })
}
