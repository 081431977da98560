//! minicc's tests and their runner. `docs/testing.md` says how to write and run them.
//!
//! Everything here treats the compiler as a user does: as a program to be started.

mod cc_crate;
pub mod filecheck;
pub mod generate;
pub mod harness;
mod kernels;
mod limits;
mod lit;
pub mod random;
mod runtime;
mod source_forms;
mod study;
mod update;

use harness::{FindTool, Harness};
use std::path::Path;
use std::process::ExitCode;

/// Runs the tests that the command line selects.
///
/// RUN lines reach our FileCheck through a link to the running executable, so under that name this
/// is FileCheck instead.
pub fn main(minicc: &Path, find_tool: FindTool) -> ExitCode {
    if std::env::args_os().next().is_some_and(|name| Path::new(&name).ends_with("FileCheck")) {
        return filecheck::main();
    }
    let harness = Harness::new(minicc, find_tool);
    let trials = [
        lit::trials,
        cc_crate::trials,
        runtime::trials,
        source_forms::trials,
        limits::trials,
        generate::trials,
        kernels::trials,
        study::trials,
    ]
    .iter()
    .flat_map(|trials| trials(&harness))
    .collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
