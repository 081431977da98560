//! Runs a program of the user's on the code.

use crate::error::{Result, cannot};
use crate::files::{self, DATA};
use std::fs::File;
use std::process::{Command, Stdio};

/// What `command` prints when it is given `text`. It is split into words as a shell would, and nothing more.
pub fn through(command: &str, text: &str, verbose: bool) -> Result<String> {
    let words = shlex::split(command).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| format!("'{command}' is not a command"))?;
    // From a file, neither side can wait for the other to read.
    let scratch = files::scratch_folder()?;
    let input = scratch.path().join("input");
    files::write(&input, text.as_bytes(), DATA)?;
    let mut process = Command::new(program);
    process
        .args(arguments)
        .stdin(File::open(&input).map_err(cannot("read", &input))?)
        .stderr(Stdio::inherit());
    if verbose {
        eprintln!("{command}");
    }
    let output = process.output().map_err(cannot("run", program.as_ref()))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("'{command}' failed ({})", output.status).into()),
    }
}
