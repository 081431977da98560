//! Rewrites a C compiler's command line into the regular form that clap reads.
//!
//! C compilers take long options after one dash, never bundle short ones, and read more words from
//! `@file`. Afterwards each option is one word, `--name=value` or `-n=value`.

use crate::error::{Result, cannot};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Long options whose value may follow with no space or `=`.
const JOINED: &[&str] = &["iquote", "isystem", "MF", "MQ", "MT"];

pub fn regularize(
    words: impl Iterator<Item = OsString>,
    command: &clap::Command,
) -> Result<Vec<OsString>> {
    let mut words = words.peekable();
    let mut expanded = Vec::new();
    while let Some(word) = words.next_if(|word| word != "--") {
        match word.as_bytes().strip_prefix(b"@") {
            Some(path) => expanded.extend(response_file(OsStr::from_bytes(path).as_ref())?),
            None => expanded.push(word),
        }
    }
    let mut regular = vec![command.get_name().into()];
    let mut expanded = expanded.into_iter();
    while let Some(word) = expanded.next() {
        match word.as_bytes() {
            [b'-', b'W', b'l', b',', list @ ..] => {
                regular.extend(
                    list.split(|&byte| byte == b',').map(|word| with_value("--Xlinker", word)),
                );
            }
            b"-O" => regular.push("-O1".into()),
            b"-W" => regular.push("-Wextra".into()),
            b"-ansi" => regular.push("--std=c89".into()),
            [b'-', b'g', b'0'..=b'3']
            | [b'-', b'g', b'g', b'd', b'b', ..]
            | [b'-', b'g', b'd', b'w', b'a', b'r', b'f', ..] => {
                regular.push("-g".into());
            }
            [b'-', _, ..] => regular.push(option(&word, &mut expanded, command)?),
            _ => regular.push(word),
        }
    }
    regular.extend(words);
    Ok(regular)
}

fn response_file(path: &Path) -> Result<Vec<OsString>> {
    let text = std::fs::read(path).map_err(cannot("read", path))?;
    let text: Vec<_> = text.into_iter().filter(|&byte| byte != b'\r').collect();
    let words = shlex::bytes::split(&text)
        .ok_or_else(|| format!("'{}' has an unclosed quote", path.display()))?;
    Ok(words.iter().map(|word| OsStr::from_bytes(word).into()).collect())
}

fn option(
    word: &OsStr,
    rest: &mut impl Iterator<Item = OsString>,
    command: &clap::Command,
) -> Result<OsString> {
    let (name, takes_value, attached) = recognize(&word.as_bytes()[1..], command)
        .ok_or_else(|| format!("unknown option '{}'", word.display()))?;
    Ok(match attached {
        Some(value) => with_value(&name, value),
        None if takes_value => {
            let value = rest.next().ok_or_else(|| format!("'{}' needs a value", word.display()))?;
            with_value(&name, value.as_bytes())
        }
        None => name.into(),
    })
}

/// The option's regular name, whether it takes a value, and the value that is in the same word.
fn recognize<'w>(
    word: &'w [u8],
    command: &clap::Command,
) -> Option<(String, bool, Option<&'w [u8]>)> {
    let long_word = word.strip_prefix(b"-").unwrap_or(word);
    let long = command.get_arguments().find_map(|argument| {
        let name = argument.get_long()?;
        let attached = match long_word.strip_prefix(name.as_bytes())? {
            [] => None,
            [b'=', value @ ..] => Some(value),
            value if JOINED.contains(&name) => Some(value),
            _ => return None,
        };
        Some((format!("--{name}"), argument.get_action().takes_values(), attached))
    });
    long.or_else(|| {
        let (&letter, value) = word.split_first()?;
        let argument =
            command.get_arguments().find(|argument| argument.get_short() == Some(letter.into()))?;
        let takes_value = argument.get_action().takes_values();
        let attached = (!value.is_empty()).then_some(value);
        (takes_value || attached.is_none())
            .then(|| (format!("-{}", char::from(letter)), takes_value, attached))
    })
}

fn with_value(name: &str, value: &[u8]) -> OsString {
    [name.as_ref(), OsStr::from_bytes(value)].join("=".as_ref())
}
