//! Reads the user's files of rules.

use crate::error::{Error, Result};
use crate::files;
use minicc_frontend::SourceMap;
use minicc_mid::ir;
use minicc_mid::rules::RuleSet;
use minicc_mid::rules::check::check;
use std::path::Path;

/// The rules of a file, and the map of their locations.
pub fn read(path: &Path) -> Result<(RuleSet, SourceMap)> {
    let source = String::from_utf8_lossy(&files::read(path)?).into_owned();
    let mut sources = SourceMap::default();
    let base = sources.add_file(path, source.as_bytes().into()).ok_or("the input is too large")?;
    let set = RuleSet::parse(&source, base).map_err(|error| {
        eprint!("{}", sources.render(&error.into(), false));
        Error::Reported
    })?;
    Ok((set, sources))
}

/// Refuses the file if a counterexample to any rule turns up. Proofs take longer, and are left to
/// `--check-rules`.
pub fn load(path: &Path) -> Result<RuleSet> {
    let (set, sources) = read(path)?;
    let faults = set.rules.iter().filter_map(|rule| {
        let message = format!("the rule '{}' is wrong: {}", rule.name, check(rule, None).err()?);
        Some(ir::Error::new(rule.loc, message))
    });
    let count = faults.map(|fault| eprint!("{}", sources.render(&fault.into(), false))).count();
    if count == 0 { Ok(set) } else { Err(Error::Reported) }
}
