//! Macro expansion (C17 6.10.3): collects the arguments, substitutes them into the body, and pushes
//! the result to be read again. The macro stays off until its `EndOfMacro` has been read.

use super::define::{Macro, Piece, Role};
use super::{Preprocessor, lexer, spell};
use crate::token::{Flags, Kind, Token};
use minicc_mid::ir::Loc;
use smallvec::SmallVec;
use std::ops::Range;

/// Forty macros that each use the one before twice would otherwise run for days.
const MAX_EXPANSION_TOKENS: usize = 1 << 22;
const MAX_ARGUMENT_DEPTH: u32 = 1024;
const USUAL_ARGUMENT_TOKENS: usize = 32;

struct Call<'a> {
    name: Token<'a>,
    called: &'a Macro<'a>,
    /// Added to a location in the macro's body, gives the one in this expansion.
    relocation: u32,
    /// The tokens of all arguments, first as written and then expanded.
    tokens: Vec<Token<'a>>,
    arguments: SmallVec<[Argument; 4]>,
    omits_variadic: bool,
}

struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl<'a> Call<'a> {
    fn relocate(&self, token: Token<'a>) -> Token<'a> {
        Token { loc: Loc(token.loc.0.wrapping_add(self.relocation)), ..token }
    }

    fn end_argument(&mut self) {
        let start = self.arguments.last().map_or(0, |last| last.written.end);
        self.arguments.push(Argument { written: start..self.tokens.len(), expanded: None });
    }

    fn is_variadic(&self, index: usize) -> bool {
        self.called.is_variadic && self.called.parameters.is_some_and(|all| index + 1 == all.len())
    }
}

impl<'a> Preprocessor<'a> {
    /// Tells whether this was a call: the name of a function-like macro alone is not.
    pub(super) fn expand(&mut self, name: Token<'a>, called: &'a Macro<'a>) -> bool {
        if let Some(special) = called.special {
            return self.expand_special(name, special);
        }
        let (tokens, arguments) = (Vec::new(), SmallVec::new());
        let mut call =
            Call { name, called, relocation: 0, tokens, arguments, omits_variadic: false };
        if let Some(parameters) = called.parameters {
            if self.take(Kind::OpenParen).is_none() {
                return false;
            }
            if !self.collect_arguments(&mut call) || !self.check_count(&mut call, parameters.len())
            {
                return true;
            }
        }
        let (Some(first), Some(last)) = (called.tokens.first(), called.tokens.last()) else {
            return true;
        };
        let length = last.loc.0 - first.loc.0 + 1;
        let start = self.report.sources.borrow_mut().add_expansion(first.loc, length, name.loc);
        let Some(start) = start else {
            self.report.fatal(name.loc, "the translation unit expands too many macros");
            return true;
        };
        call.relocation = start.0.wrapping_sub(first.loc.0);

        let mut substituted = Vec::with_capacity(called.pieces.len() + call.tokens.len() * 2);
        self.substitute(&mut call, called.pieces, &mut substituted);
        let below = self.pending.len();
        self.pending.push(Token { kind: Kind::EndOfMacro, ..name });
        if called.pieces.is_empty() {
            self.pending.extend(called.tokens.iter().rev().map(|&token| call.relocate(token)));
        }
        self.pending.extend(substituted.iter().rev());
        if let Some(first) = self.pending.last_mut() {
            first.flags.remove(Flags::AFTER_SPACE);
        }
        called.is_expanding.set(true);
        self.charge(self.pending.len() - below, name);
        true
    }

    fn charge(&mut self, tokens: usize, call: Token<'a>) {
        self.expansion_work += tokens;
        if self.expansion_work > MAX_EXPANSION_TOKENS {
            let message =
                format!("macro expansion exceeds the limit of {MAX_EXPANSION_TOKENS} tokens");
            self.report.fatal(call.loc, message);
        }
    }

    fn collect_arguments(&mut self, call: &mut Call<'a>) -> bool {
        let mut depth = 0;
        call.tokens.reserve(USUAL_ARGUMENT_TOKENS);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    self.report.fatal(
                        call.name.loc,
                        format!("unterminated call of macro '{}'", call.name.name),
                    );
                    return false;
                }
                Kind::CloseParen if depth == 0 => break,
                Kind::Comma if depth == 0 && !call.is_variadic(call.arguments.len()) => {
                    call.end_argument();
                    continue;
                }
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                _ => {}
            }
            token.flags.remove(Flags::STARTS_LINE);
            call.tokens.push(token);
        }
        call.end_argument();
        self.charge(call.tokens.len(), call.name);
        true
    }

    fn check_count(&mut self, call: &mut Call<'a>, wanted: usize) -> bool {
        let is_empty = call.tokens.is_empty() && call.arguments.len() == 1;
        if call.is_variadic(call.arguments.len()) {
            call.end_argument();
            call.omits_variadic = true;
        }
        call.omits_variadic |= is_empty && !self.options.strict_iso;
        let given = call.arguments.len();
        let fits = given == wanted || wanted == 0 && is_empty;
        if !fits {
            let Token { name, loc, .. } = call.name;
            let problem = if given < wanted { "few" } else { "many" };
            self.report.error(
                loc,
                format!(
                    "too {problem} arguments to macro '{name}': expected {wanted}, have {given}"
                ),
            );
            self.report.note(call.called.name.loc, format!("macro '{name}' is defined here"));
            // A zero stands in for the call, so that the parser finds nothing else wrong.
            self.pending.push(Token {
                kind: Kind::Number,
                name: self.names.intern(b"0"),
                ..call.name
            });
        }
        fits
    }

    fn substitute(&mut self, call: &mut Call<'a>, pieces: &[Piece<'a>], out: &mut Vec<Token<'a>>) {
        // Where the left operand of a `##` starts. It may be empty, and so may the right one.
        let mut left_operand = None;
        // The space before an empty argument goes to whatever follows it.
        let mut has_space = false;
        for piece in pieces {
            let start = out.len();
            let is_operand = left_operand.is_some() || piece.pastes || piece.is_stringified;
            match piece.role {
                Role::Literal => out.push(call.relocate(piece.token)),
                Role::Parameter(index) => {
                    let range = if is_operand {
                        call.arguments[index].written.clone()
                    } else {
                        self.expanded(call, index)
                    };
                    self.charge(range.len(), call.name);
                    out.extend_from_slice(&call.tokens[range]);
                }
                Role::Optional(inside) => {
                    if !self.expanded(call, call.arguments.len() - 1).is_empty() {
                        self.substitute(call, inside, out);
                    }
                }
            }
            if self.report.has_stopped() {
                return;
            }
            if piece.is_stringified {
                let string = self.stringify(&out.split_off(start), call.relocate(piece.token).loc);
                out.push(string);
            }
            has_space |= left_operand.is_none() && piece.token.flags.contains(Flags::AFTER_SPACE);
            if start < out.len() && left_operand.is_none_or(|left| left == start) {
                out[start].flags.set(Flags::AFTER_SPACE, std::mem::take(&mut has_space));
            }
            match (left_operand, piece.role) {
                // GNU: `, ## __VA_ARGS__` pastes nothing, but drops a comma that nothing follows.
                (Some(left), Role::Parameter(index))
                    if left < start
                        && out[start - 1].kind == Kind::Comma
                        && call.is_variadic(index) =>
                {
                    out.truncate(out.len() - usize::from(call.omits_variadic));
                }
                (Some(left), _) if left < start && start < out.len() => self.paste(out, start),
                _ => {}
            }
            left_operand = piece.pastes.then(|| left_operand.unwrap_or(start));
        }
    }

    /// C17 6.10.3.1: an argument is expanded on its own before it is substituted.
    fn expanded(&mut self, call: &mut Call<'a>, index: usize) -> Range<usize> {
        let Argument { written, expanded } = &mut call.arguments[index];
        let range = expanded.get_or_insert_with(|| {
            let tokens = &call.tokens[written.clone()];
            if tokens.iter().all(|token| self.macros.get(token.name).is_none()) {
                return written.clone();
            }
            let mut result = Vec::with_capacity(USUAL_ARGUMENT_TOKENS);
            self.expand_argument(tokens, call.name.loc, &mut result);
            call.tokens.extend_from_slice(&result);
            call.tokens.len() - result.len()..call.tokens.len()
        });
        range.clone()
    }

    pub(super) fn expand_argument(
        &mut self,
        tokens: &[Token<'a>],
        call: Loc,
        out: &mut Vec<Token<'a>>,
    ) {
        if self.argument_depth == MAX_ARGUMENT_DEPTH {
            self.report
                .fatal(call, format!("macro calls are nested more than {MAX_ARGUMENT_DEPTH} deep"));
        }
        self.argument_depth += 1;
        self.expand_sequence(tokens, call, out);
        self.argument_depth -= 1;
    }

    /// C17 6.10.3.2.
    fn stringify(&mut self, tokens: &[Token<'a>], loc: Loc) -> Token<'a> {
        let mut text = vec![b'"'];
        for token in tokens {
            if text.len() > 1 && token.flags.contains(Flags::AFTER_SPACE) {
                text.push(b' ');
            }
            let is_literal = matches!(token.kind, Kind::String | Kind::Character);
            for &byte in token.name.bytes() {
                text.extend((byte == b'"' || is_literal && byte == b'\\').then_some(b'\\'));
                text.push(byte);
            }
        }
        text.push(b'"');
        let string = self.make(Kind::String, &text, loc);
        if lexer::single_token(&text).is_none() {
            self.report.fatal(loc, "'#' does not give a valid string literal");
        }
        self.charge(text.len(), string);
        string
    }

    /// C17 6.10.3.3: joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token<'a>>, right: usize) {
        let (left, mut second) = (tokens[right - 1], tokens[right]);
        second.flags = Flags::empty();
        let text = spell(&[left, second]);
        // An assembler's words, such as `.Lloop`, are not C's.
        let kind = lexer::single_token(&text).or(self.options.is_assembly.then_some(Kind::Stray));
        let Some(kind) = kind else {
            let message = format!(
                "pasting '{}' and '{}' does not give a valid token",
                left.name, second.name
            );
            return self.report.error(left.loc, message);
        };
        tokens[right - 1] =
            Token { flags: left.flags - Flags::PAINTED, ..self.make(kind, &text, left.loc) };
        tokens.remove(right);
        // Bytes count too, or repeated pasting could double a name's length for free.
        self.charge(text.len() / size_of::<Token>(), left);
    }
}
