//! minicc's front end: from C text to SSA.

mod diagnostic;
mod options;
mod render;
mod source;

pub use diagnostic::{Diagnostic, Severity, Warnings};
pub use options::{Headers, Listing, MacroOption, Options, Platform, Standard};
pub use source::{Origin, Position, SourceMap};

use diagnostic::Reporter;
use minicc_mid::ir::{Loc, Module, Type};
use std::path::Path;

/// What came of one translation unit.
pub struct Outcome<T> {
    /// Present unless a diagnostic is an error.
    pub product: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Compiled {
    pub module: Module,
    pub kernels: Vec<KernelInfo>,
}

/// What the IR does not say about a `__global__` function.
pub struct KernelInfo {
    pub name: String,
    pub params: Vec<KernelParam>,
}

pub struct KernelParam {
    pub name: String,
    pub is_pointer: bool,
    /// Whether what it points to is `const`.
    pub is_const: bool,
    /// The first scalar in the parameter, or in what it points to, and whether that is signed.
    pub element: Option<(Type, bool)>,
}

/// Compiles `text`, the contents of the file at `path`.
pub fn compile(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    sources: &mut SourceMap,
) -> Outcome<Compiled> {
    refuse(path, text, options, sources)
}

/// Runs the preprocessor alone.
pub fn preprocess(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    _listing: Listing,
    sources: &mut SourceMap,
) -> Outcome<Vec<u8>> {
    refuse(path, text, options, sources)
}

fn refuse<T>(path: &Path, text: Vec<u8>, options: &Options, sources: &mut SourceMap) -> Outcome<T> {
    let start: Loc = sources.add_file(path, text).unwrap_or_default();
    let reporter = Reporter::new(sources, options.warnings.clone(), false);
    reporter.error(start, "C input is not supported yet");
    Outcome { product: None, diagnostics: reporter.take() }
}
