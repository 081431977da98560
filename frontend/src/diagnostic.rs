//! Errors and warnings: which are switched on, and how they are collected.

use crate::source::SourceMap;
use minicc_mid::ir::{self, Loc};
use std::cell::{Cell, RefCell};

/// After this many errors, more of them help nobody.
const MAX_ERRORS: u32 = 20;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub loc: Loc,
    pub message: String,
    pub notes: Vec<(Loc, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// What the optimizer did or did not do, for whoever asked.
    Remark,
    Warning,
    Error,
}

impl From<ir::Error> for Diagnostic {
    fn from(ir::Error { loc, message }: ir::Error) -> Self {
        Self { severity: Severity::Error, loc, message, notes: Vec::new() }
    }
}

/// Which options switch a warning on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    /// A constraint violation that old programs commit. It is an error unless `-w`, `-Wno-NAME`,
    /// `-Wno-error=NAME` or `-std=c89` lets it pass.
    Violation,
    Default,
    All,
    Extra,
    ByName,
}

macro_rules! warnings {
    ($($warning:ident $name:literal $group:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Warning { $($warning,)* }

        const WARNINGS: &[(&str, Group)] = &[$(($name, Group::$group),)*];
    };
}

warnings! {
    ImplicitFunctionDeclaration "implicit-function-declaration" Violation,
    ImplicitInt "implicit-int" Violation,
    IncompatiblePointerTypes "incompatible-pointer-types" Violation,
    IntConversion "int-conversion" Violation,
    ReturnMismatch "return-mismatch" Violation,
    ExcessInitializers "excess-initializers" Violation,
    UnknownAttributes "unknown-attributes" Violation,
    CompareDistinctPointerTypes "compare-distinct-pointer-types" Default,
    Cpp "cpp" Default,
    DeprecatedDeclarations "deprecated-declarations" Default,
    DiscardedQualifiers "discarded-qualifiers" Default,
    DivByZero "div-by-zero" Default,
    ExtraTokens "extra-tokens" Default,
    IgnoredAttributes "ignored-attributes" Default,
    LiteralRange "literal-range" Default,
    MacroRedefined "macro-redefined" Default,
    MissingDeclarations "missing-declarations" Default,
    Multichar "multichar" Default,
    Overflow "overflow" Default,
    ReturnLocalAddr "return-local-addr" Default,
    ShiftCountOverflow "shift-count-overflow" Default,
    StaticInInline "static-in-inline" Default,
    UndefinedInternal "undefined-internal" Default,
    UnknownEscapeSequence "unknown-escape-sequence" Default,
    UnusedResult "unused-result" Default,
    Format "format" All,
    Parentheses "parentheses" All,
    PointerSign "pointer-sign" All,
    ReturnType "return-type" All,
    Uninitialized "uninitialized" All,
    UnknownPragmas "unknown-pragmas" All,
    UnusedFunction "unused-function" All,
    UnusedLabel "unused-label" All,
    UnusedValue "unused-value" All,
    UnusedVariable "unused-variable" All,
    UnusedParameter "unused-parameter" Extra,
    DoublePromotion "double-promotion" ByName,
}

/// The warning switches. One that names a warning wins over a group, whatever their order.
#[derive(Clone, Debug)]
pub struct Warnings {
    /// `-w`.
    pub silent: bool,
    all: bool,
    extra: bool,
    all_errors: bool,
    enabled: [Option<bool>; WARNINGS.len()],
    is_error: [Option<bool>; WARNINGS.len()],
}

impl Default for Warnings {
    fn default() -> Self {
        let (enabled, is_error) = ([None; WARNINGS.len()], [None; WARNINGS.len()]);
        Self { silent: false, all: false, extra: false, all_errors: false, enabled, is_error }
    }
}

impl Warnings {
    /// Applies what follows `-W`: `all`, `extra`, `error`, `error=NAME` or `NAME`, each also after
    /// `no-`. Tells whether it knows the switch.
    pub fn apply(&mut self, switch: &str) -> bool {
        let (on, switch) = switch.strip_prefix("no-").map_or((true, switch), |rest| (false, rest));
        match switch {
            "all" => self.all = on,
            "extra" => self.extra = on,
            "error" => self.all_errors = on,
            "unused" => {
                for name in ["function", "label", "value", "variable"] {
                    self.apply(&format!("{}unused-{name}", if on { "" } else { "no-" }));
                }
            }
            _ => {
                let error = switch.strip_prefix("error=");
                let name = error.unwrap_or(switch);
                let Some(index) = WARNINGS.iter().position(|it| it.0 == name) else { return false };
                if error.is_some() {
                    self.is_error[index] = Some(on);
                }
                if on || error.is_none() {
                    self.enabled[index] = Some(on);
                }
            }
        }
        true
    }

    fn severity(&self, warning: Warning, permissive: bool) -> Option<Severity> {
        let index = warning as usize;
        let group = WARNINGS[index].1;
        let enabled = self.enabled[index].unwrap_or(match group {
            Group::Violation | Group::Default => true,
            Group::All => self.all,
            Group::Extra => self.extra,
            Group::ByName => false,
        });
        let by_default = self.all_errors || group == Group::Violation && !permissive;
        let is_error = self.is_error[index].unwrap_or(by_default);
        let severity = if is_error { Severity::Error } else { Severity::Warning };
        (enabled && !self.silent).then_some(severity)
    }
}

/// Collects the diagnostics of one translation unit. Every stage holds a shared reference to it.
pub(crate) struct Reporter {
    pub sources: RefCell<SourceMap>,
    warnings: Warnings,
    /// Whether the violations of old programs are mere warnings.
    permissive: bool,
    /// The switches as each `#pragma GCC diagnostic` left them, in the order of the source.
    changes: RefCell<Vec<(Loc, Warnings)>>,
    diagnostics: RefCell<Vec<Diagnostic>>,
    errors: Cell<u32>,
    stopped: Cell<bool>,
    /// Whether the latest diagnostic was dropped, so that its notes must be too.
    dropped: Cell<bool>,
}

impl Reporter {
    pub fn new(sources: SourceMap, warnings: Warnings, permissive: bool) -> Self {
        Self {
            sources: RefCell::new(sources),
            warnings,
            permissive,
            changes: RefCell::default(),
            diagnostics: RefCell::default(),
            errors: Cell::new(0),
            stopped: Cell::new(false),
            dropped: Cell::new(false),
        }
    }

    #[cold]
    pub fn error(&self, loc: Loc, message: impl Into<String>) {
        self.report(Severity::Error, loc, message.into());
    }

    /// An error after which it makes no sense to go on.
    #[cold]
    pub fn fatal(&self, loc: Loc, message: impl Into<String>) {
        self.error(loc, message);
        self.stopped.set(true);
    }

    #[cold]
    pub fn warn(&self, warning: Warning, loc: Loc, message: impl Into<String>) {
        self.dropped.set(true);
        let (name, group) = WARNINGS[warning as usize];
        let Some(severity) = self.warnings_at(loc).severity(warning, self.permissive) else {
            return;
        };
        let sources = self.sources.borrow();
        // The user is to blame for `int x = NULL`, though the null pointer is spelled in a header.
        let blamed = if group == Group::All { loc } else { sources.outermost(loc) };
        if sources.is_users(blamed) || warning == Warning::Cpp {
            self.report(severity, loc, format!("{} [-W{name}]", message.into()));
        }
    }

    /// Adds to the latest diagnostic.
    pub fn note(&self, loc: Loc, message: impl Into<String>) {
        if let Some(last) = self.diagnostics.borrow_mut().last_mut().filter(|_| !self.dropped.get())
        {
            last.notes.push((loc, message.into()));
        }
    }

    /// Whether a warning is on anywhere, and so worth the work of looking for its cause.
    pub fn wants(&self, warning: Warning) -> bool {
        let is_on = |warnings: &Warnings| warnings.severity(warning, self.permissive).is_some();
        is_on(&self.warnings) || self.changes.borrow().iter().any(|(_, changed)| is_on(changed))
    }

    pub fn warnings_at(&self, loc: Loc) -> Warnings {
        let changes = self.changes.borrow();
        let passed = changes.partition_point(|(from, _)| self.order(*from) <= self.order(loc));
        changes[..passed].last().map_or(&self.warnings, |(_, changed)| changed).clone()
    }

    pub fn change_warnings(&self, from: Loc, warnings: Warnings) {
        self.changes.borrow_mut().push((from, warnings));
    }

    /// Whether so little has been reported that one more message is worth a search for a hint.
    pub fn is_short(&self) -> bool {
        self.diagnostics.borrow().len() < MAX_ERRORS as usize
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.get()
    }

    /// The diagnostics in the order of the source, whichever stage found them.
    pub fn take(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.take();
        diagnostics.sort_by_cached_key(|diagnostic| self.order(diagnostic.loc));
        diagnostics
    }

    /// A key that sorts locations as the preprocessor met them.
    fn order(&self, loc: Loc) -> Vec<Loc> {
        let sources = self.sources.borrow();
        let mut trail = vec![sources.outermost(loc)];
        trail.extend(sources.include_trail(loc));
        trail.reverse();
        trail
    }

    fn report(&self, severity: Severity, loc: Loc, message: String) {
        self.dropped.set(self.has_stopped());
        if self.has_stopped() {
            return;
        }
        self.diagnostics.borrow_mut().push(Diagnostic {
            severity,
            loc,
            message,
            notes: Vec::new(),
        });
        self.errors.set(self.errors.get() + u32::from(severity == Severity::Error));
        if self.errors.get() == MAX_ERRORS {
            self.note(Loc::default(), format!("stopping after {MAX_ERRORS} errors"));
            self.stopped.set(true);
        }
    }
}
