//! Finding and starting other programs, and saying what to install when one is missing.

use crate::error::{Error, Result, cannot};
use crate::messages;
use minicc_mid::meter::measure;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Debian installs these as `llvm-mc-22`, and the plain name may be a much older version.
const LLVM_TOOLS: &[&str] =
    &["FileCheck", "clang", "ld.lld", "llvm-dwarfdump", "llvm-mc", "llvm-objdump", "llvm-readelf"];

/// LLVM 17 is the first to know gfx942.
const LLVM_VERSIONS: RangeInclusive<u32> = 17..=40;

/// Where a program is on the search path. Of an LLVM tool, the newest, if that is new enough.
pub fn find(name: &str) -> Option<PathBuf> {
    if !LLVM_TOOLS.contains(&name) {
        return which::which(name).ok();
    }
    let versioned =
        LLVM_VERSIONS.rev().find_map(|version| which::which(format!("{name}-{version}")).ok());
    versioned.or_else(|| {
        which::which(name).ok().filter(|path| major_version(path) >= Some(*LLVM_VERSIONS.start()))
    })
}

fn major_version(program: &Path) -> Option<u32> {
    let text = ask(Command::new(program).arg("--version"))?;
    text.split_whitespace().find_map(|word| word.split_once('.')?.0.parse().ok())
}

/// A command for a program that the named Debian package installs.
pub fn command(name: &str, package: &str) -> Result<Command> {
    let version = if LLVM_TOOLS.contains(&name) {
        format!(" {} or later", LLVM_VERSIONS.start())
    } else {
        String::new()
    };
    find(name).map(Command::new).ok_or_else(|| missing(&format!("{name}{version}"), package).into())
}

pub fn missing(what: &str, package: &str) -> String {
    format!("cannot find {what}; on Debian or Ubuntu, install the package {package}")
}

/// Runs a command, whose messages go to the user.
pub fn run(command: &mut Command, verbose: bool) -> Result {
    if verbose {
        show(command);
    }
    let program = PathBuf::from(command.get_program());
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let messages = if messages::are_held() { Stdio::piped() } else { Stdio::inherit() };
    let finish = || command.stderr(messages).spawn()?.wait_with_output();
    let Output { status, stderr, .. } = measure(&name, finish).map_err(cannot("run", &program))?;
    messages::say(stderr);
    if status.success() {
        Ok(())
    } else {
        Err(Error::from(format!("{} failed ({status})", program.display())))
    }
}

/// Prints a command as a shell would take it.
pub fn show(command: &Command) {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let line = shlex::bytes::Quoter::new().allow_nul(true).join(words.map(OsStr::as_bytes));
    messages::say([b" ", &line.unwrap_or_default()[..], b"\n"].concat());
}

/// What a command prints, if it succeeds.
pub fn ask(command: &mut Command) -> Option<String> {
    let output =
        command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
