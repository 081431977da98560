//! The preprocessor (C17 6.10): files in, tokens out, one at a time.
//!
//! Tokens come from a stack of pending ones, onto which macros expand, and when that is empty from
//! the innermost open file. Directives are obeyed as the file is read.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
pub mod lexer;
mod listing;
mod predefined;

use crate::arena::Arena;
use crate::diagnostic::{Reporter, Warnings};
use crate::name::{Name, NameMap, Names};
use crate::options::Options;
use crate::token::{Flags, Kind, Token};
use define::Macro;
use include::{Includes, OpenFile};
use minicc_mid::ir::Loc;

pub struct Preprocessor<'a> {
    arena: &'a Arena,
    options: &'a Options,
    report: &'a Reporter,
    vocabulary: Vocabulary,
    pub names: Names<'a>,
    macros: NameMap<&'a Macro<'a>>,
    /// In reverse: the next token is the last.
    pending: Vec<Token<'a>>,
    files: Vec<OpenFile<'a>>,
    includes: Includes<'a>,
    /// The spacing of a macro's name, owed to whatever token comes in its place.
    owed_spacing: Flags,
    /// How many tokens have been handled for the outermost macro call in progress.
    expansion_work: usize,
    argument_depth: u32,
    counter: u32,
    /// What `#pragma push_macro` and `#pragma GCC diagnostic push` have saved.
    saved_macros: Vec<(Name<'a>, Option<&'a Macro<'a>>)>,
    saved_warnings: Vec<Warnings>,
    /// What comes after the last token.
    end: Token<'a>,
}

/// What the later stages know, for `__has_attribute` and `__has_builtin` to tell.
#[derive(Clone, Copy)]
pub struct Vocabulary {
    pub has_attribute: fn(&str) -> bool,
    pub has_builtin: fn(&str) -> bool,
}

impl<'a> Preprocessor<'a> {
    /// Starts on the prelude: the predefined macros, and the declarations outside file scope.
    pub fn new(
        arena: &'a Arena,
        options: &'a Options,
        report: &'a Reporter,
        vocabulary: Vocabulary,
    ) -> Self {
        let mut names = Names::new(arena);
        let name = names.intern(b"");
        let mut preprocessor = Self {
            arena,
            options,
            report,
            vocabulary,
            names,
            macros: NameMap::default(),
            pending: Vec::new(),
            files: Vec::new(),
            includes: Includes::new(&options.headers),
            owed_spacing: Flags::empty(),
            expansion_work: 0,
            argument_depth: 0,
            counter: 0,
            saved_macros: Vec::new(),
            saved_warnings: Vec::new(),
            end: Token { kind: Kind::End, flags: Flags::empty(), loc: Loc::default(), name },
        };
        preprocessor.open_prelude();
        preprocessor
    }

    /// The next token after macro expansion.
    pub fn next(&mut self) -> Token<'a> {
        self.next_inlined()
    }

    /// The same, for the parser's loop. A token that is returned through memory is written field by field
    /// and read back whole, which stalls the processor; inlined, it stays in registers.
    #[inline(always)]
    pub fn next_inlined(&mut self) -> Token<'a> {
        loop {
            let mut token = self.next_unexpanded();
            token.flags |= std::mem::replace(&mut self.owed_spacing, Flags::empty());
            if token.kind != Kind::Identifier || token.flags.contains(Flags::PAINTED) {
                return token;
            }
            if !self.macros.get(token.name).is_some_and(|called| self.expand(token, called)) {
                return token;
            }
            self.owed_spacing = token.flags;
        }
    }

    #[inline(always)]
    fn next_unexpanded(&mut self) -> Token<'a> {
        while !self.report.has_stopped() {
            let next = if self.pending.is_empty() { self.read_file() } else { self.pending.pop() };
            let Some(mut token) = next else { continue };
            match (token.kind, self.macros.get(token.name)) {
                (Kind::EndOfMacro, Some(ended)) => ended.is_expanding.set(false),
                (Kind::EndOfMacro, None) => {}
                (_, named) => {
                    if named.is_some_and(|named| named.is_expanding.get()) {
                        token.flags |= Flags::PAINTED;
                    }
                    return token;
                }
            }
        }
        self.end
    }

    /// A token from the innermost file, or nothing if what came next was for the preprocessor.
    #[inline(always)]
    fn read_file(&mut self) -> Option<Token<'a>> {
        let token = self.lex();
        self.expansion_work = 0;
        match token.kind {
            Kind::Newline => {}
            Kind::Hash if token.flags.contains(Flags::STARTS_LINE) => self.directive(),
            Kind::End if !self.files.is_empty() => self.close_file(token),
            _ => return Some(token),
        }
        None
    }

    #[inline(always)]
    fn lex(&mut self) -> Token<'a> {
        let Some(file) = self.files.last_mut() else { return self.end };
        let token = file.lexer.next(&mut self.names);
        if token.kind == Kind::UnterminatedComment {
            self.report.fatal(token.loc, "unterminated /* comment");
            return self.end;
        }
        token
    }

    /// Makes `tokens` the next ones, followed by an `End`.
    fn push_sequence(&mut self, tokens: &[Token<'a>], end: Loc) {
        self.pending.push(Token { loc: end, ..self.end });
        self.pending.extend(tokens.iter().rev());
    }

    /// Expands `tokens` as if nothing followed them.
    fn expand_sequence(&mut self, tokens: &[Token<'a>], end: Loc, out: &mut Vec<Token<'a>>) {
        self.push_sequence(tokens, end);
        out.extend(std::iter::repeat_with(|| self.next()).take_while(|it| it.kind != Kind::End));
        self.owed_spacing = Flags::empty();
    }

    /// Takes the next token, unexpanded, if it is of this kind.
    fn take(&mut self, kind: Kind) -> Option<Token<'a>> {
        let token = self.next_unexpanded();
        if token.kind != kind {
            self.pending.push(token);
        }
        (token.kind == kind).then_some(token)
    }

    fn make(&mut self, kind: Kind, spelling: &[u8], loc: Loc) -> Token<'a> {
        Token { kind, flags: Flags::empty(), loc, name: self.names.intern(spelling) }
    }
}

/// The tokens as text, with one space wherever there was any.
fn spell(tokens: &[Token]) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if !text.is_empty() && token.flags.contains(Flags::AFTER_SPACE) {
            text.push(b' ');
        }
        text.extend_from_slice(token.name.bytes());
    }
    text
}

/// The string literal whose value is `bytes`.
fn quoted(bytes: &[u8]) -> Vec<u8> {
    let mut literal = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => literal.extend([b'\\', byte]),
            ..b' ' => literal.extend(format!("\\{byte:03o}").bytes()),
            _ => literal.push(byte),
        }
    }
    literal.push(b'"');
    literal
}
