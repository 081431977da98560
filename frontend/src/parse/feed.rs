//! Turns the preprocessor's tokens into the parser's (C17 5.1.1.2, phase 7): finds the keywords,
//! obeys the pragmas and refuses what is no token.
//!
//! It remembers the tokens of the current external declaration, so that after a syntax error they
//! can be repaired and parsed again.

use super::keywords;
use super::pragma::{PragmaState, Pragmas};
use crate::diagnostic::Reporter;
use crate::name::NameMap;
use crate::options::{Options, Platform, Standard};
use crate::preprocess::Preprocessor;
use crate::token::{Flags, Keyword, Kind, Token};
use crate::types::Qualifiers;

const MAX_BRACKET_DEPTH: u32 = 4096;

pub struct Feed<'a> {
    pub preprocessor: Preprocessor<'a>,
    pub pragmas: Pragmas<'a>,
    options: &'a Options,
    report: &'a Reporter,
    kinds: NameMap<Kind>,
    peeked: Option<Token<'a>>,
    depth: u32,
    /// How many `extern "C" {` are open. Their braces mean nothing, and are dropped.
    linkage_blocks: u32,
    pub history: Vec<(Token<'a>, PragmaState)>,
    /// How much of the history the parser has been given.
    pub given: usize,
}

impl<'a> Feed<'a> {
    pub fn new(preprocessor: Preprocessor<'a>, options: &'a Options, report: &'a Reporter) -> Self {
        let (pragmas, kinds) = (Pragmas::new(options), NameMap::default());
        Self {
            preprocessor,
            pragmas,
            options,
            report,
            kinds,
            peeked: None,
            depth: 0,
            linkage_blocks: 0,
            history: Vec::new(),
            given: 0,
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> (Token<'a>, PragmaState) {
        self.given += 1;
        match self.history.get(self.given - 1) {
            Some(&known) => known,
            None => self.extend_history(),
        }
    }

    /// A token of the history, which grows to have it.
    pub fn at(&mut self, index: usize) -> Token<'a> {
        while index >= self.history.len() {
            self.extend_history();
        }
        self.history[index].0
    }

    #[inline(always)]
    fn extend_history(&mut self) -> (Token<'a>, PragmaState) {
        loop {
            if let Some(token) = self.read() {
                self.history.push((token, self.pragmas.state));
                return (token, self.pragmas.state);
            }
        }
    }

    pub fn lookahead(&self) -> Token<'a> {
        self.history[self.given - 1].0
    }

    /// Keeps only the lookahead, and what follows it.
    pub fn forget_parsed(&mut self) {
        self.history.drain(..self.given - 1);
        self.given = 1;
    }

    pub fn forget_all(&mut self) {
        (self.history, self.given, self.peeked) = (Vec::new(), 0, None);
    }

    #[inline(always)]
    fn read(&mut self) -> Option<Token<'a>> {
        let mut token = match self.peeked.take() {
            Some(peeked) => peeked,
            None => self.preprocessor.next_inlined(),
        };
        match token.kind {
            Kind::Identifier => token.kind = self.classify(token)?,
            Kind::OpenParen => self.open(token),
            Kind::OpenBracket => {
                self.open(token);
                if self.peek() == Kind::OpenBracket {
                    self.peeked.take().inspect(|&second| self.open(second));
                    token.kind = Kind::OpenAttributes;
                }
            }
            Kind::OpenBrace => {
                self.open(token);
                self.pragmas.enter_block();
            }
            Kind::CloseBrace if self.depth == 0 && self.linkage_blocks > 0 => {
                self.linkage_blocks -= 1;
                return None;
            }
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                self.depth = self.depth.saturating_sub(1);
                if token.kind == Kind::CloseBrace {
                    self.pragmas.leave_block();
                }
            }
            Kind::Pragma => {
                let next = self.peeked.get_or_insert_with(|| self.preprocessor.next()).loc;
                self.pragmas.obey(token, next, &mut self.preprocessor.names, self.report);
                return None;
            }
            Kind::Stray | Kind::Hash | Kind::HashHash => {
                self.report.error(token.loc, describe_stray(token));
                // The parser will stumble on it, and drop its statement in silence.
                token.flags |= Flags::REPAIR;
            }
            _ => {}
        }
        Some(token)
    }

    fn peek(&mut self) -> Kind {
        self.peeked.get_or_insert_with(|| self.preprocessor.next()).kind
    }

    fn open(&mut self, bracket: Token<'a>) {
        self.depth += 1;
        if self.depth > MAX_BRACKET_DEPTH {
            self.report.fatal(
                bracket.loc,
                format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep"),
            );
        }
    }

    #[inline(always)]
    fn classify(&mut self, word: Token<'a>) -> Option<Kind> {
        let kind = self.kinds.get(word.name).unwrap_or_else(|| {
            let kind = keywords::classify(word.name.text(), self.options);
            self.kinds.set(word.name, Some(kind));
            kind
        });
        let Options { strict_iso, standard, platform, .. } = *self.options;
        Some(match kind {
            Kind::Keyword(Keyword::Extension) => return None,
            Kind::Keyword(Keyword::AtomicOf) if self.peek() != Kind::OpenParen => {
                Kind::Qualifier(Qualifiers::ATOMIC)
            }
            // Kernels are often written for a C++ compiler, and ask it for C's names.
            Kind::Storage(_)
                if platform == Platform::Gpu
                    && word.name.is("extern")
                    && self.peek() == Kind::String =>
            {
                self.peeked.take_if(|language| language.name.is("\"C\""));
                if self.depth == 0 && self.peek() == Kind::OpenBrace {
                    (self.peeked, self.linkage_blocks) = (None, self.linkage_blocks + 1);
                    return None;
                }
                kind
            }
            Kind::Identifier if !strict_iso || standard >= Standard::C23 => {
                let keyword = keywords::before_parenthesis(word.name.bytes());
                keyword.filter(|_| self.peek() == Kind::OpenParen).map_or(kind, Kind::Keyword)
            }
            _ => kind,
        })
    }
}

fn describe_stray(token: Token) -> String {
    let bytes = token.name.bytes();
    let is_foreign = |c: &char| !c.is_ascii() && !unicode_ident::is_xid_continue(*c);
    match (bytes[0], str::from_utf8(bytes).map(|text| text.chars().find(is_foreign))) {
        (quote @ (b'"' | b'\''), _) => {
            format!("missing terminating {} character", char::from(quote))
        }
        (_, Err(_)) => "source is not UTF-8 outside comments and literals".into(),
        (_, Ok(Some(foreign))) => {
            format!("unexpected character '{foreign}' (U+{:04X})", u32::from(foreign))
        }
        (_, Ok(None)) => format!("stray '{}' in program", token.name.text().escape_debug()),
    }
}
