//! One directive's pattern: literal text with `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and
//! `[[@LINE+1]]` in it.

use fancy_regex::{Regex, escape};
use std::collections::HashMap;
use std::ops::Range;

pub type Variables = HashMap<String, String>;

pub struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(String),
    Define(String, String),
    Use(String),
}

impl Pattern {
    pub fn parse(mut text: &str, line: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(start) = next_opening(text) {
            pieces.push(Piece::Text(text[..start].into()));
            let inside = &text[start + 2..];
            let length = if text[start..].starts_with('{') {
                let length = inside.find("}}").ok_or("`{{` is never closed")?;
                pieces.push(Piece::Regex(from_posix(&inside[..length])));
                length
            } else {
                let length = closing_brackets(inside).ok_or("`[[` is never closed")?;
                pieces.push(substitution(&inside[..length], line)?);
                length
            };
            text = &inside[length + 2..];
        }
        pieces.push(Piece::Text(text.into()));
        Ok(Self(pieces))
    }

    pub fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Define(..) | Piece::Use(_)))
    }

    /// The first match, whose definitions go into `variables`.
    pub fn find(
        &self,
        input: &str,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        if let [Piece::Text(text)] = &self.0[..] {
            return Ok(input.find(text).map(|start| start..start + text.len()));
        }
        let mut regex = String::from("(?m)");
        let mut defined = Vec::new();
        for piece in &self.0 {
            regex += &match piece {
                Piece::Text(text) => escape(text).into_owned(),
                Piece::Regex(inner) => format!("(?:{inner})"),
                Piece::Define(name, inner) => {
                    defined.push(name);
                    format!("(?<{name}>{inner})")
                }
                Piece::Use(name) if defined.contains(&name) => format!(r"\k<{name}>"),
                Piece::Use(name) => {
                    escape(variables.get(name).ok_or(format!("{name} is not defined"))?)
                        .into_owned()
                }
            };
        }
        let found = Regex::new(&regex)
            .and_then(|regex| regex.captures(input))
            .map_err(|error| error.to_string())?;
        let Some(found) = found else { return Ok(None) };
        variables
            .extend(defined.into_iter().map(|name| (name.clone(), found[name.as_str()].into())));
        Ok(found.get(0).map(|whole| whole.range()))
    }
}

/// In `[[[X]]]`, the outer brackets are text.
fn next_opening(text: &str) -> Option<usize> {
    text.char_indices().map(|(at, _)| at).find(|&at| {
        let rest = &text[at..];
        rest.starts_with("{{") || rest.starts_with("[[") && !rest.starts_with("[[[")
    })
}

/// The `]]` that is not part of the regular expression before it.
fn closing_brackets(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            ']' if depth == 0 => return text[at..].starts_with("]]").then_some(at),
            ']' => depth -= 1,
            '[' => depth += 1,
            '\\' => drop(characters.next()),
            _ => {}
        }
    }
    None
}

fn substitution(text: &str, line: usize) -> Result<Piece, String> {
    if let Some(offset) = text.trim_start_matches('#').strip_prefix("@LINE") {
        let offset: isize = if offset.is_empty() {
            0
        } else {
            offset.replace(' ', "").parse().map_err(|_| "bad line offset")?
        };
        return Ok(Piece::Text(line.saturating_add_signed(offset).to_string()));
    }
    let (name, regex) =
        text.split_once(':').map_or((text, None), |(name, regex)| (name, Some(regex)));
    if name.starts_with(char::is_numeric)
        || name.is_empty()
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err(format!("`{name}` is not a variable's name"));
    }
    Ok(regex.map_or(Piece::Use(name.into()), |regex| Piece::Define(name.into(), from_posix(regex))))
}

/// LLVM's expressions are POSIX ones. They differ from Rust's within brackets: nothing is special
/// there but a class such as `[:alpha:]`, and a negated set does not match a line break.
fn from_posix(regex: &str) -> String {
    let brackets =
        Regex::new(r"\\.|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]").expect("a valid expression");
    let special = Regex::new(r"[\\\]&~]|\[(?!:\w+:\])").expect("a valid expression");
    let translated = brackets.replace_all(regex, |found: &fancy_regex::Captures<str>| {
        let Some(members) = found.get(2) else { return found[0].to_string() };
        let members = special.replace_all(members.as_str(), r"\$0").replace(r":\]", ":]");
        if found[1].is_empty() { format!("[{members}]") } else { format!("[[^{members}]&&[^\\n]]") }
    });
    translated.into_owned()
}
