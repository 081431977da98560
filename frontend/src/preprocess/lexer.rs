//! Cuts one file into preprocessing tokens, and notes the white space between them.

use crate::name::{Name, Names};
use crate::text::Text;
use crate::token::{Flags, Kind, Token};
use logos::Logos;
use minicc_mid::ir::Loc;
use std::ops::Range;
use std::sync::Arc;

pub struct Lexer {
    text: Arc<Text>,
    start: Loc,
    offset: usize,
    at_line_start: bool,
    /// How many tokens it has given, newlines aside.
    pub count: u32,
}

impl Lexer {
    pub fn new(text: Arc<Text>, start: Loc) -> Self {
        Self { text, start, offset: 0, at_line_start: true, count: 0 }
    }

    /// The next token, which may be a `Newline`.
    #[inline(always)]
    pub fn next<'a>(&mut self, names: &mut Names<'a>) -> Token<'a> {
        let text = self.text.logical();
        let (kind, span) = scan(text, self.offset);
        let mut flags = Flags::empty();
        flags.set(Flags::AFTER_SPACE, self.at_line_start || span.start > self.offset);
        flags.set(Flags::STARTS_LINE, self.at_line_start);
        self.offset = span.end;
        self.at_line_start = kind == Kind::Newline;
        self.count += u32::from(!matches!(kind, Kind::Newline | Kind::End));

        let (loc, spelling) = (Loc(self.start.0 + span.start as u32), &text[span]);
        let (kind, name) = match kind {
            Kind::ExtendedIdentifier => extended_identifier(spelling, names),
            _ => (kind, names.intern(spelling)),
        };
        Token { kind, flags, loc, name }
    }

    /// Passes over the rest of a line, and all that comes before the next line that starts with `#`.
    pub fn skip_to_directive(&mut self) {
        loop {
            // Only a comment can hide the end of a line, so the rest of one with no slash needs no lexing.
            let rest = &self.text.logical()[self.offset..];
            if !self.at_line_start
                && let Some(end) =
                    memchr::memchr3(b'\n', b'\r', b'/', rest).filter(|&at| rest[at] != b'/')
            {
                self.offset += end;
            }
            let (kind, span) = scan(self.text.logical(), self.offset);
            let is_directive = kind == Kind::Hash && self.at_line_start;
            if is_directive || matches!(kind, Kind::End | Kind::UnterminatedComment) {
                return;
            }
            self.offset = span.end;
            self.at_line_start = kind == Kind::Newline;
        }
    }
}

#[inline(always)]
fn scan(text: &[u8], mut from: usize) -> (Kind, Range<usize>) {
    // The automaton would skip these too, but starts afresh after doing so.
    while text.get(from) == Some(&b' ') {
        from += 1;
    }
    let mut lexer = Kind::lexer(&text[from..]);
    match lexer.next() {
        Some(kind) => {
            (kind.unwrap_or(Kind::Stray), from + lexer.span().start..from + lexer.span().end)
        }
        None => (Kind::End, text.len()..text.len()),
    }
}

/// The kind of token that `text` is, if it is exactly one.
pub fn single_token(text: &[u8]) -> Option<Kind> {
    match scan(text, 0) {
        (_, span) if span != (0..text.len()) => None,
        (Kind::UnterminatedComment, _) => None,
        (Kind::ExtendedIdentifier, _) => decode_identifier(text).map(|_| Kind::Identifier),
        (kind, _) => Some(kind),
    }
}

/// The spellings of the tokens in one line of text.
pub fn words(text: &[u8]) -> Vec<&str> {
    let spelling = |(_, span)| str::from_utf8(&text[span]).unwrap_or_default();
    Kind::lexer(text).spanned().map(spelling).collect()
}

#[cold]
fn extended_identifier<'a>(spelling: &[u8], names: &mut Names<'a>) -> (Kind, Name<'a>) {
    match decode_identifier(spelling) {
        Some(decoded) => (Kind::Identifier, names.intern(decoded.as_bytes())),
        None => (Kind::Stray, names.intern(spelling)),
    }
}

/// Writes out each universal character name, so that `caf\u00e9` and `café` are one name.
fn decode_identifier(spelling: &[u8]) -> Option<String> {
    let mut pieces = str::from_utf8(spelling).ok()?.split('\\');
    let mut decoded = pieces.next()?.to_owned();
    for piece in pieces {
        let (digits, rest) = piece[1..].split_at(if piece.starts_with('u') { 4 } else { 8 });
        decoded
            .push(char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|c| !c.is_ascii())?);
        decoded.push_str(rest);
    }
    decoded.chars().all(|c| c == '$' || unicode_ident::is_xid_continue(c)).then_some(decoded)
}
