//! The tokens of IR text and of machine IR text, and the steps that a parser takes over them.

use crate::ir::{Align, Error, Keyword, Loc};
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
pub enum Kind {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word,
    #[regex(r"-?(0x[0-9a-fA-F]+|[0-9]+)")]
    Number,
    #[regex(r#""([^"\\\n]|\\.)*""#)]
    Text,
    #[regex(r#"@([a-zA-Z0-9_.$]+|"([^"\\\n]|\\.)*")"#)]
    Symbol,
    #[regex(r"[(){}\[\],:=+.%|!*-]|->|\.\.\.")]
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub loc: Loc,
    pub starts_line: bool,
}

pub type Parsed<T> = Result<T, Error>;

pub struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, base: Loc) -> Parsed<Self> {
        let mut tokens = Vec::new();
        let mut previous_end = 0;
        for (kind, span) in Kind::lexer(source).spanned() {
            let loc = Loc(base.0 + span.start as u32);
            let kind = kind.map_err(|()| Error::new(loc, "this is not a token of IR text"))?;
            let starts_line = source[previous_end..span.start].contains('\n');
            previous_end = span.end;
            tokens.push(Token { kind, text: &source[span], loc, starts_line });
        }
        let loc = Loc(base.0 + previous_end as u32);
        tokens.push(Token { kind: Kind::End, text: "", loc, starts_line: true });
        Ok(Self { tokens, next: 0 })
    }

    /// The tokens not yet taken, of which the last is the end.
    pub fn rest(&self) -> &[Token<'a>] {
        &self.tokens[self.next..]
    }

    pub fn peek(&self) -> Token<'a> {
        self.rest()[0]
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(Error::new(self.peek().loc, format!("expected {what}")))
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take_if<T>(&mut self, read: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let token = self.peek();
        let taken = read(token).filter(|_| token.kind != Kind::End);
        self.next += usize::from(taken.is_some());
        taken
    }

    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(Token<'a>) -> Option<T>) -> Parsed<T> {
        self.take_if(read).map_or_else(|| self.expected(what), Ok)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.take_if(|token| (token.text == text).then_some(())).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.take(what, |token| (token.kind == Kind::Word).then_some(token.text))
    }

    pub fn keyword<K: Keyword>(&mut self) -> Parsed<K> {
        self.take_if(|token| K::from_spelling(token.text)).map_or_else(
            || {
                let words: Vec<_> = K::SPELLINGS.iter().map(|row| row.1).collect();
                self.expected(&format!("one of {}", words.join(", ")))
            },
            Ok,
        )
    }

    pub fn number<N: TryFrom<i128>>(&mut self) -> Parsed<N> {
        self.take("a number in range", |token| {
            let magnitude = token.text.trim_start_matches('-');
            let (digits, radix) =
                magnitude.strip_prefix("0x").map_or((magnitude, 10), |hex| (hex, 16));
            let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
            N::try_from(if token.text.starts_with('-') { -value } else { value }).ok()
        })
    }

    /// `align N`.
    pub fn align(&mut self) -> Parsed<Align> {
        self.expect("align")?;
        let loc = self.peek().loc;
        match self.number::<u32>()? {
            bytes if bytes.is_power_of_two() => Ok(Align::new(bytes.into())),
            _ => Err(Error::new(loc, "an alignment is a power of two")),
        }
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        self.take("a string", |token| unquote(token.text))
    }

    pub fn string(&mut self) -> Parsed<String> {
        self.take("a string of UTF-8", |token| String::from_utf8(unquote(token.text)?).ok())
    }

    pub fn symbol_name(&mut self) -> Parsed<String> {
        self.take("a symbol", |token| match token.text.strip_prefix('@')? {
            quoted if quoted.starts_with('"') => String::from_utf8(unquote(quoted)?).ok(),
            plain => Some(plain.to_owned()),
        })
    }
}

/// Undoes `escape_ascii`.
fn unquote(quoted: &str) -> Option<Vec<u8>> {
    let mut rest = quoted.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        bytes.push(match byte {
            b'\\' => match rest.next()? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'x' => u8::from_str_radix(str::from_utf8(&[rest.next()?, rest.next()?]).ok()?, 16)
                    .ok()?,
                itself @ (b'\\' | b'"' | b'\'') => itself,
                _ => return None,
            },
            plain => plain,
        });
    }
    Some(bytes)
}
