//! The journal of a compilation that someone is studying: what each pass did, what it did not do and
//! why, and which rewrites it may make at all.
//!
//! All the functions of the module share one, and its passes then run one at a time. An ordinary
//! compilation has none, so a pass pays one test for each remark that it might have made.

use super::{Function, Loc, Symbol};
use std::sync::{Mutex, MutexGuard};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    Applied,
    /// It would have applied, but for something that the programmer can change.
    Missed,
    /// It needs a fact that is not known. Most rules that look at known bits end so, so these are
    /// shown only to whoever asks for the rule by name.
    Unproven,
    /// A fact about the finished code, rather than a decision.
    Analysis,
    /// An optional step got this number, and was taken if that is within the limit.
    Counted {
        number: u64,
        is_taken: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub verdict: Verdict,
    pub pass: &'static str,
    /// None for a pass over the whole module.
    pub function: Option<Symbol>,
    pub loc: Loc,
    /// Of the rule, or of the kind of decision.
    pub name: String,
    pub message: String,
}

#[derive(Debug)]
pub struct Journal {
    disabled_rules: Vec<String>,
    /// How many optional steps may be taken. Halving it finds the one that breaks a program.
    limit: Option<u64>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    pass: &'static str,
    is_optional: bool,
    steps: u64,
    remarks: Vec<Remark>,
}

impl PartialEq for Journal {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Journal {
    pub fn new(disabled_rules: Vec<String>, limit: Option<u64>) -> Self {
        Self { disabled_rules, limit, state: Mutex::default() }
    }

    /// The rewrites of a pass that is not optional are not optional either.
    pub fn begin_pass(&self, pass: &'static str, is_optional: bool) {
        let mut state = self.state();
        (state.pass, state.is_optional) = (pass, is_optional);
    }

    pub fn is_disabled(&self, rule: &str) -> bool {
        self.disabled_rules.iter().any(|name| name == rule)
    }

    /// Whether one more step may be taken: the whole pass on a function, or the rewrite `name`.
    pub fn permits(&self, function: Option<Symbol>, name: &str, loc: Loc) -> bool {
        let mut state = self.state();
        let Some(limit) = self.limit.filter(|_| state.is_optional) else { return true };
        state.steps += 1;
        let (number, is_taken) = (state.steps, state.steps <= limit);
        state.record(Verdict::Counted { number, is_taken }, function, name, loc, String::new());
        is_taken
    }

    /// Those made since it was last asked.
    pub fn take_remarks(&self) -> Vec<Remark> {
        std::mem::take(&mut self.state().remarks)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the journal")
    }
}

impl State {
    fn record(
        &mut self,
        verdict: Verdict,
        function: Option<Symbol>,
        name: &str,
        loc: Loc,
        message: String,
    ) {
        self.remarks.push(Remark {
            verdict,
            pass: self.pass,
            function,
            loc,
            name: name.to_owned(),
            message,
        });
    }
}

impl Function {
    /// Tells whoever is studying the compilation of one decision. Otherwise `message` is not called.
    #[inline]
    pub fn remark(&self, verdict: Verdict, name: &str, loc: Loc, message: impl FnOnce() -> String) {
        if let Some(journal) = &self.journal {
            let message = message();
            journal.state().record(verdict, Some(self.symbol), name, loc, message);
        }
    }
}
