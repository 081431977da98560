//! Rewrites a C compiler's command line into the regular form that clap reads.
//!
//! C compilers take long options after one dash, never bundle short ones, and read more words from
//! `@file`. Afterwards each option is one word, `--name=value` or `-n=value`.

use crate::error::{Result, cannot, unknown_option};
use crate::features;
use crate::files::BYTE_ORDER_MARK;
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Long options whose value may follow with no space or `=`.
const JOINED: &[&str] = &["idirafter", "iquote", "isystem", "MF", "MQ", "MT"];

/// A response file may name others, and one that names itself must not go on for ever.
const MAX_RESPONSE_FILES: usize = 2000;

pub struct CommandLine {
    pub words: Vec<OsString>,
    pub response_files: Vec<PathBuf>,
}

pub fn regularize(
    words: impl Iterator<Item = OsString>,
    command: &clap::Command,
) -> Result<CommandLine> {
    let mut words = words.peekable();
    let own = std::iter::from_fn(|| words.next_if(|word| word != "--")).collect();
    let mut response_files = Vec::new();
    let mut rest = expand(own, &mut response_files)?;
    let mut regular = vec![command.get_name().into()];
    while let Some(word) = rest.pop_front() {
        match word.as_bytes() {
            [b'-', b'W', b'l', b',', list @ ..] => regular.extend(passed_on("--Xlinker", list)),
            [b'-', b'W', b'a', b',', list @ ..] => regular.extend(passed_on("--Xassembler", list)),
            [b'-', b'W', b'p', b',', list @ ..] => {
                preprocessor_words(list).into_iter().rev().for_each(|word| rest.push_front(word))
            }
            // The linker's own options, which gcc takes too.
            b"-e" | b"-u" | b"-z" => {
                let value = value_after(&word, &mut rest)?;
                regular.extend([word, value].map(|word| with_value("--Xlinker", word.as_bytes())));
            }
            joined @ ([b'-', b'u', b'_', ..] | b"-s") => {
                regular.push(with_value("--Xlinker", joined))
            }
            other if let Some(usual) = synonym(other) => regular.push(usual.into()),
            [b'-', _, ..] => regular.push(option(&word, &mut rest, command)?),
            _ => regular.push(word),
        }
    }
    regular.extend(words);
    Ok(CommandLine { words: regular, response_files })
}

fn synonym(word: &[u8]) -> Option<&'static str> {
    Some(match str::from_utf8(word).ok()? {
        "-###" => "--dry-run",
        "-O" => "-O1",
        "-W" => "-Wextra",
        "-ansi" => "--std=c89",
        "-pedantic" => "-Wpedantic",
        "-g" | "-ggdb" | "-ggdb2" | "-ggdb3" | "-gdwarf" | "-gdwarf-2" | "-gdwarf-3"
        | "-gdwarf-4" | "-gdwarf-5" => "-g2",
        "-ggdb1" | "-gline-tables-only" => "-g1",
        "-ggdb0" => "-g0",
        _ => return None,
    })
}

fn passed_on(option: &str, list: &[u8]) -> impl Iterator<Item = OsString> {
    list.split(|&byte| byte == b',').map(move |word| with_value(option, word))
}

/// The preprocessor is no separate program, so its options are minicc's. But its `-MD` names the file.
fn preprocessor_words(list: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    for word in list.split(|&byte| byte == b',') {
        words.push(OsStr::from_bytes(word).into());
        words.extend(matches!(word, b"-MD" | b"-MMD").then(|| "-MF".into()));
    }
    words
}

/// Replaces each `@file` by the words in it.
fn expand(mut pending: VecDeque<OsString>, read: &mut Vec<PathBuf>) -> Result<VecDeque<OsString>> {
    let mut expanded = VecDeque::new();
    while let Some(word) = pending.pop_front() {
        let Some(path) = word.as_bytes().strip_prefix(b"@") else {
            expanded.push_back(word);
            continue;
        };
        let path = Path::new(OsStr::from_bytes(path));
        if read.len() == MAX_RESPONSE_FILES {
            return Err(format!("the response file '{}' names itself", path.display()).into());
        }
        response_file(path)?.into_iter().rev().for_each(|word| pending.push_front(word));
        read.push(path.into());
    }
    Ok(expanded)
}

fn response_file(path: &Path) -> Result<Vec<OsString>> {
    let text = std::fs::read(path).map_err(cannot("read", path))?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text[..] {
        return Err(format!("'{}' is in UTF-16; save it as UTF-8", path.display()).into());
    }
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
    let text: Vec<_> = text.iter().copied().filter(|&byte| byte != b'\r').collect();
    let words = shlex::bytes::split(&text)
        .ok_or_else(|| format!("'{}' has an unclosed quote", path.display()))?;
    Ok(words.iter().map(|word| OsStr::from_bytes(word).into()).collect())
}

fn value_after(option: &OsStr, rest: &mut VecDeque<OsString>) -> Result<OsString> {
    Ok(rest.pop_front().ok_or_else(|| format!("'{}' needs a value", option.display()))?)
}

fn option(
    word: &OsStr,
    rest: &mut VecDeque<OsString>,
    command: &clap::Command,
) -> Result<OsString> {
    let Some((name, takes_value, attached)) = recognize(&word.as_bytes()[1..], command) else {
        let long = command.get_arguments().filter_map(|argument| argument.get_long());
        let known = long.map(|name| format!("-{name}")).chain(features::spellings());
        return Err(unknown_option(&word.to_string_lossy(), known));
    };
    Ok(match attached {
        Some(value) => with_value(&name, value),
        None if takes_value => with_value(&name, value_after(word, rest)?.as_bytes()),
        None => name.into(),
    })
}

/// The option's regular name, whether it takes a value, and the value that is in the same word.
fn recognize<'w>(
    word: &'w [u8],
    command: &clap::Command,
) -> Option<(String, bool, Option<&'w [u8]>)> {
    let long_word = word.strip_prefix(b"-").unwrap_or(word);
    let mut names = command.get_arguments().flat_map(|argument| {
        let aliases = argument.get_all_aliases().into_iter().flatten();
        argument.get_long().into_iter().chain(aliases).map(move |name| (argument, name))
    });
    let long = names.find_map(|(argument, name)| {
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
