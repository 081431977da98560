//! `#define`: checks a macro's definition, and works out once what each token of its body does.

use super::Preprocessor;
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::token::{Flags, Kind, Token};
use minicc_mid::ir::Loc;
use std::cell::Cell;

/// Parameters are found by a linear search.
const MAX_PARAMETERS: usize = 4096;

/// A macro that has no body: `predefined` computes what it gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasAttribute,
    HasBuiltin,
}

pub struct Macro<'a> {
    pub name: Token<'a>,
    /// None for an object-like macro.
    pub parameters: Option<&'a [Name<'a>]>,
    /// Whether the last parameter takes all the remaining arguments.
    pub is_variadic: bool,
    /// The body as written.
    pub tokens: &'a [Token<'a>],
    /// The body as it is substituted; empty if that is a mere copy of `tokens`.
    pub pieces: &'a [Piece<'a>],
    /// Set if the preprocessor computes the expansion itself.
    pub special: Option<Special>,
    pub is_expanding: Cell<bool>,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub token: Token<'a>,
    pub role: Role<'a>,
    /// Whether `#` comes before it.
    pub is_stringified: bool,
    /// Whether `##` comes after it.
    pub pastes: bool,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    Literal,
    Parameter(usize),
    /// `__VA_OPT__(...)`.
    Optional(&'a [Piece<'a>]),
}

type Fault = (Loc, &'static str);

impl<'a> Macro<'a> {
    pub fn named(name: Token<'a>) -> Self {
        let is_expanding = Cell::new(false);
        Self {
            name,
            parameters: None,
            is_variadic: false,
            tokens: &[],
            pieces: &[],
            special: None,
            is_expanding,
        }
    }

    /// C17 6.10.3p1.
    fn is_same_as(&self, other: &Self) -> bool {
        let shape = |(index, token): (usize, &Token<'a>)| {
            (token.name, index > 0 && token.flags.contains(Flags::AFTER_SPACE))
        };
        let body = |of: &Self| of.tokens.iter().enumerate().map(shape);
        let head = |of: &Self| (of.parameters, of.is_variadic, of.special);
        head(self) == head(other) && body(self).eq(body(other))
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn define(&mut self, name: Token<'a>, rest: &[Token<'a>]) {
        let defined = match self.read_definition(name, rest) {
            Ok(defined) => self.arena.alloc(defined),
            Err((loc, message)) => return self.report.error(loc, message),
        };
        if let Some(old) =
            self.macros.set(name.name, Some(defined)).filter(|old| !old.is_same_as(defined))
        {
            self.report.warn(
                Warning::MacroRedefined,
                name.loc,
                format!("'{}' macro redefined", name.name),
            );
            self.report.note(old.name.loc, "previous definition is here");
        }
    }

    fn read_definition(
        &mut self,
        name: Token<'a>,
        mut rest: &[Token<'a>],
    ) -> Result<Macro<'a>, Fault> {
        let mut defined = Macro::named(name);
        if let [open @ Token { kind: Kind::OpenParen, .. }, inside @ ..] = rest
            && !open.flags.contains(Flags::AFTER_SPACE)
        {
            let close = inside.iter().position(|token| token.kind == Kind::CloseParen);
            let close = close.ok_or((open.loc, "missing ')' in macro parameter list"))?;
            self.read_parameters(&mut defined, &inside[..close], open.loc)?;
            rest = &inside[close + 1..];
        }
        // C17 6.10.3p5.
        let parameters = defined.parameters.unwrap_or_default();
        let is_stray =
            |token: &&Token| token.name.is("__VA_ARGS__") && !parameters.contains(&token.name);
        if let Some(stray) = rest.iter().find(is_stray) {
            return Err((stray.loc, "__VA_ARGS__ needs a macro whose last parameter is '...'"));
        }
        defined.tokens = self.arena.alloc_slice_copy(rest);
        if defined.parameters.is_some() || rest.iter().any(|token| token.kind == Kind::HashHash) {
            defined.pieces = self.read_pieces(&defined, rest, defined.is_variadic)?;
        }
        Ok(defined)
    }

    fn read_parameters(
        &mut self,
        defined: &mut Macro<'a>,
        list: &[Token<'a>],
        open: Loc,
    ) -> Result<(), Fault> {
        let mut names = Vec::new();
        for parameter in list.split(|token| token.kind == Kind::Comma).filter(|_| !list.is_empty())
        {
            let loc = parameter.first().map_or(open, |token| token.loc);
            let name = match parameter {
                _ if defined.is_variadic => return Err((loc, "'...' must be the last parameter")),
                _ if names.len() == MAX_PARAMETERS => {
                    return Err((loc, "too many macro parameters"));
                }
                [Token { kind: Kind::Ellipsis, .. }] => self.names.intern(b"__VA_ARGS__"),
                [Token { kind: Kind::Identifier, name, .. }]
                | [
                    Token { kind: Kind::Identifier, name, .. },
                    Token { kind: Kind::Ellipsis, .. },
                ] => *name,
                _ => return Err((loc, "expected a parameter name")),
            };
            if names.contains(&name) {
                return Err((loc, "duplicate macro parameter"));
            }
            defined.is_variadic = parameter.last().is_some_and(|last| last.kind == Kind::Ellipsis);
            names.push(name);
        }
        defined.parameters = Some(self.arena.alloc_slice_copy(&names));
        Ok(())
    }

    fn read_pieces(
        &self,
        defined: &Macro<'a>,
        mut body: &[Token<'a>],
        allows_optional: bool,
    ) -> Result<&'a [Piece<'a>], Fault> {
        let mut pieces: Vec<Piece> = Vec::with_capacity(body.len());
        while let Some(&token) = body.split_off_first() {
            if token.kind == Kind::HashHash {
                let left = pieces.last_mut().filter(|_| !body.is_empty());
                left.ok_or((token.loc, "'##' cannot be at either end of a macro"))?.pastes = true;
                continue;
            }
            let parameters = defined.parameters.unwrap_or_default();
            // In assembly it also marks a constant.
            let is_stringified = token.kind == Kind::Hash
                && defined.parameters.is_some()
                && (!self.options.is_assembly
                    || body.first().is_some_and(|next| parameters.contains(&next.name)));
            let operand =
                if is_stringified { body.split_off_first().unwrap_or(&token) } else { &token };
            let role = match parameters.iter().position(|&name| name == operand.name) {
                Some(index) => Role::Parameter(index),
                None if allows_optional && operand.name.is("__VA_OPT__") => {
                    let inside = parenthesized(&mut body)
                        .ok_or((operand.loc, "expected '(...)' after __VA_OPT__"))?;
                    Role::Optional(self.read_pieces(defined, inside, false)?)
                }
                None if is_stringified => {
                    return Err((token.loc, "'#' is not followed by a macro parameter"));
                }
                None => Role::Literal,
            };
            pieces.push(Piece { token, role, is_stringified, pastes: false });
        }
        Ok(self.arena.alloc_slice_copy(&pieces))
    }
}

/// Takes a leading `(...)` off `tokens`, and gives what is inside.
fn parenthesized<'t, 'a>(tokens: &mut &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    tokens.first().filter(|open| open.kind == Kind::OpenParen)?;
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth +=
            i32::from(token.kind == Kind::OpenParen) - i32::from(token.kind == Kind::CloseParen);
        depth == 0
    })?;
    tokens.split_off(..=close).map(|whole| &whole[1..close])
}
