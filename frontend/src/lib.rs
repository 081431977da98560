//! minicc's front end: from C text to SSA.
//!
//! | Stage | Gives |
//! | --- | --- |
//! | `preprocess` | tokens, one at a time |
//! | `parse` | the syntax tree, `ast` |
//! | `sema` | the typed `tree`, in which nothing is implicit |
//! | `lower` | the IR |
//! | `describe` | under `-g`, what a debugger needs |
//!
//! Names, types and both trees live in one arena, and are freed together. The stages recurse as deep
//! as the source nests, up to stated limits, so call them on a thread with a large stack.

mod arena;
mod ast;
mod describe;
mod diagnostic;
mod literal;
mod lower;
mod name;
mod options;
mod outline;
mod parse;
mod preprocess;
mod render;
mod sema;
mod source;
mod suggestion;
mod text;
mod token;
mod tree;
mod types;

pub use describe::describe_lines;
pub use diagnostic::{Diagnostic, Severity, Warnings};
pub use lower::{Compiled, KernelInfo, KernelParam};
pub use options::{
    DebugLevel, Headers, Listing, MacroOption, Options, PathMap, Platform, Standard,
};
pub use source::{Origin, Position, SourceMap};

use arena::Arena;
use diagnostic::Reporter;
use minicc_mid::meter::measure;
use preprocess::{Preprocessor, Vocabulary};
use std::path::Path;

const VOCABULARY: Vocabulary =
    Vocabulary { has_attribute: sema::has_attribute, has_builtin: sema::has_builtin };

/// What came of one translation unit.
pub struct Outcome<T> {
    /// Present unless a diagnostic is an error.
    pub product: Option<T>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Compiles `text`, the contents of the file at `path`.
pub fn compile(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    sources: &mut SourceMap,
) -> Outcome<Compiled> {
    run(options, sources, |arena, report| {
        let unit = measure("preprocess-and-parse", || {
            parse::parse(path, text, arena, options, report, VOCABULARY)
        });
        let program = measure("check-types", || sema::analyze(unit, arena, options, report))?;
        let mut compiled = measure("lower", || lower::lower(program, options, report));
        describe_lines(&mut compiled.module, path, options, &report.sources.borrow());
        Some(compiled)
    })
}

/// Runs the preprocessor alone.
pub fn preprocess(
    path: &Path,
    text: Vec<u8>,
    options: &Options,
    listing: Listing,
    sources: &mut SourceMap,
) -> Outcome<Vec<u8>> {
    run(options, sources, |arena, report| {
        let mut preprocessor = Preprocessor::new(arena, options, report, VOCABULARY);
        // Whoever compiles the result has the prelude's declarations already.
        while preprocessor.next().kind != token::Kind::End {}
        preprocessor.open_main(path, text);
        Some(measure("preprocess", || preprocessor.list(listing)))
    })
}

fn run<T>(
    options: &Options,
    sources: &mut SourceMap,
    stages: impl FnOnce(&Arena, &Reporter) -> Option<T>,
) -> Outcome<T> {
    let report = Reporter::new(
        std::mem::take(sources),
        options.warnings.clone(),
        options.standard == Standard::C89,
    );
    let product = stages(&Arena::new(), &report).filter(|_| !report.has_errors());
    let diagnostics = report.take();
    *sources = report.sources.into_inner();
    Outcome { product, diagnostics }
}
