//! Writes the preprocessor's output as text, for `-E`.

use super::define::Macro;
use super::{Preprocessor, lexer, quoted, spell};
use crate::options::Listing;
use crate::source::Position;
use crate::token::{Flags, Kind, Token};
use std::ffi::OsString;

/// A longer gap is crossed with a line marker instead of blank lines.
const MAX_BLANK_LINES: u32 = 8;

/// The place in the source that the latest line of the listing stands for.
#[derive(Default)]
struct Cursor {
    path: OsString,
    line: u32,
}

impl Cursor {
    fn move_to(&mut self, at: Position, out: &mut Vec<u8>) {
        match at.line.checked_sub(self.line + 1) {
            Some(gap @ ..=MAX_BLANK_LINES) if at.path.as_os_str() == self.path => {
                out.extend((0..gap).map(|_| b'\n'))
            }
            _ => {
                self.path = at.path.into();
                let name = quoted(self.path.as_encoded_bytes());
                out.extend([format!("# {} ", at.line).as_bytes(), &name, b"\n"].concat());
            }
        }
        self.line = at.line.min(u32::MAX - 1);
    }
}

impl<'a> Preprocessor<'a> {
    /// Reads all the remaining tokens.
    pub fn list(&mut self, listing: Listing) -> Vec<u8> {
        let mut out = Vec::new();
        let mut cursor = Cursor::default();
        let mut previous: Option<Token> = None;
        let report = self.report;
        for token in std::iter::repeat_with(|| self.next()).take_while(|it| it.kind != Kind::End) {
            let is_apart =
                token.kind == Kind::Pragma || previous.is_none_or(|it| it.kind == Kind::Pragma);
            // Finding a token's line takes several searches, so only the first of a line asks.
            if (is_apart || token.flags.contains(Flags::STARTS_LINE))
                && let Some(at) = report.sources.borrow().position(token.loc)
            {
                out.extend(previous.take().map(|_| b'\n'));
                if listing != Listing::Plain {
                    cursor.move_to(at, &mut out);
                }
                match token.kind {
                    Kind::Pragma => out.extend(b"#pragma "),
                    _ if token.flags.contains(Flags::STARTS_LINE) => {
                        out.extend((1..at.column).map(|_| b' '))
                    }
                    _ => {}
                }
            }
            if previous.is_some_and(|left| {
                token.flags.contains(Flags::AFTER_SPACE) || would_join(left, token)
            }) {
                out.push(b' ');
            }
            out.extend(token.name.bytes());
            previous = Some(token);
        }
        out.extend(previous.map(|_| b'\n'));
        if listing == Listing::Macros {
            let mut lines: Vec<_> =
                self.macros.values().filter(|it| it.special.is_none()).map(definition).collect();
            lines.sort();
            return lines.concat();
        }
        out
    }
}

/// Whether two tokens would be read as something else if nothing came between them.
fn would_join(left: Token, right: Token) -> bool {
    let (first, second) = (left.name.bytes(), right.name.bytes());
    let were_adjacent = left.loc.0.wrapping_add(first.len() as u32) == right.loc.0;
    let stands_alone = |token: Token| {
        matches!(token.kind, Kind::OpenParen | Kind::CloseParen | Kind::Comma | Kind::Semicolon)
    };
    let joined = || [first, &second[..1]].concat();
    let prefixes_literal =
        left.kind == Kind::Identifier && matches!(right.kind, Kind::String | Kind::Character);
    !(were_adjacent || stands_alone(left) || stands_alone(right))
        && (prefixes_literal
            || matches!(&joined()[..], b".." | b"//" | b"/*")
            || lexer::single_token(&joined()).is_some())
}

fn definition(defined: &Macro) -> Vec<u8> {
    let mut head = format!("#define {}", defined.name.name);
    if let Some(parameters) = defined.parameters {
        let names: Vec<_> = parameters.iter().map(|name| name.text()).collect();
        let dots = if defined.is_variadic { "..." } else { "" };
        head += &format!("({}{dots})", names.join(",")).replace("__VA_ARGS__", "");
    }
    [head.as_bytes(), b" ", &spell(defined.tokens), b"\n"].concat()
}
