//! `-MD` and its family: the files that a compilation read, as a rule for make.

use crate::cli::RuleOptions;
use crate::files::STANDARD_INPUT_NAME;
use minicc_frontend::{Origin, SourceMap};
use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

impl RuleOptions {
    /// Whether the rule takes the place of the usual output.
    pub fn is_product(&self) -> bool {
        self.only_dependencies || self.only_user_dependencies
    }

    pub fn is_by_product(&self) -> bool {
        (self.dependencies || self.user_dependencies) && !self.is_product()
    }
}

pub fn rule(options: &RuleOptions, output: &Path, sources: &SourceMap) -> Vec<u8> {
    let verbatim = options.rule_targets.iter().map(|target| target.as_os_str().as_bytes().to_vec());
    let mut targets: Vec<_> =
        verbatim.chain(options.quoted_rule_targets.iter().map(|target| quote(target))).collect();
    if targets.is_empty() {
        targets.push(quote(output));
    }
    let mut seen = HashSet::new();
    let lists_system = options.dependencies || options.only_dependencies;
    let wanted = |origin| origin == Origin::User || origin == Origin::System && lists_system;
    let files = sources.files().filter(|&(path, origin)| wanted(origin) && seen.insert(path));
    let mut files: Vec<_> = files.map(|(path, _)| quote(path)).collect();
    // make would look for a file of that name.
    let is_piped = files.first().is_some_and(|main| main == STANDARD_INPUT_NAME.as_bytes());
    files.drain(..usize::from(is_piped));
    let mut text = [&targets.join(&b' ')[..], b": ", &files.join(&b" \\\n  "[..]), b"\n"].concat();
    if options.header_rules {
        let headers = files.iter().skip(usize::from(!is_piped));
        text.extend(headers.flat_map(|header| [&header[..], b":\n"].concat()));
    }
    text
}

fn quote(path: &Path) -> Vec<u8> {
    let mut quoted = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b' ' | b'\t' | b'#' | b':' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}
