//! `-MD` and its family: the files that a compilation read, as a rule for make.

use crate::cli::SourceOptions;
use minicc_frontend::{Origin, SourceMap};
use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub fn rule(options: &SourceOptions, output: &Path, sources: &SourceMap) -> Vec<u8> {
    let verbatim = options.rule_targets.iter().map(|target| target.as_os_str().as_bytes().to_vec());
    let mut targets: Vec<_> =
        verbatim.chain(options.quoted_rule_targets.iter().map(|target| quote(target))).collect();
    if targets.is_empty() {
        targets.push(quote(output));
    }
    let mut seen = HashSet::new();
    let wanted =
        |origin| origin == Origin::User || origin == Origin::System && options.dependencies;
    let files = sources.files().filter(|&(path, origin)| wanted(origin) && seen.insert(path));
    let files: Vec<_> = files.map(|(path, _)| quote(path)).collect();
    let mut text = [&targets.join(&b' ')[..], b": ", &files.join(&b" \\\n  "[..]), b"\n"].concat();
    if options.header_rules {
        text.extend(files.iter().skip(1).flat_map(|header| [&header[..], b":\n"].concat()));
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
