//! The user's own parts of the compiler: files of rules, and programs that the code is piped through.

use crate::check_rules;
use crate::error::{Error, Result, cannot};
use crate::files::{self, DATA};
use minicc_mid::ir;
use minicc_mid::rules::RuleSet;
use minicc_mid::rules::check::check;
use std::cell::RefCell;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Once;

/// Refuses the file if a counterexample to any rule turns up. Proofs take longer, and are left to
/// `--check-rules`.
pub fn load_rules(path: &Path) -> Result<RuleSet> {
    let (set, sources) = check_rules::read(path)?;
    let faults = set.rules.iter().filter_map(|rule| {
        let message = format!("the rule '{}' is wrong: {}", rule.name, check(rule, None).err()?);
        Some(ir::Error::new(rule.loc, message))
    });
    let count = faults.map(|fault| eprint!("{}", sources.render(&fault.into(), false))).count();
    if count == 0 { Ok(set) } else { Err(Error::Reported) }
}

/// What `command` prints when it is given `text`. It is split into words as a shell would, and nothing more.
pub fn pipe(command: &str, text: &str, verbose: bool) -> Result<String> {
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

thread_local! {
    static ON_FOREIGN_CODE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs a pass. If it is named, its code is not wholly minicc's work, and no verifier knows all that
/// each pass takes for granted: so a failed assertion is then a fault of the input, and is reported as one.
pub fn blaming<T>(pass: Option<&str>, work: impl FnOnce() -> T) -> T {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let Some(pass) = ON_FOREIGN_CODE.take() else { return usual(panic) };
            let (why, place) = (panic.payload_as_str().unwrap_or_default(), panic.location());
            let place =
                place.map(|it| format!(" ({}:{})", it.file(), it.line())).unwrap_or_default();
            Error::from(format!(
                "the code that '{pass}' was given breaks one of its assumptions: {why}{place}"
            ))
            .report();
            std::process::exit(1);
        }));
    });
    ON_FOREIGN_CODE.set(pass.map(String::from));
    let result = work();
    ON_FOREIGN_CODE.set(None);
    result
}
