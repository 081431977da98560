//! Words a syntax error, and edits the tokens so that parsing the declaration again gets further.
//!
//! A likely slip, such as a forgotten `;`, is mended. Otherwise the statement is dropped.

use super::feed::Feed;
use super::{Context, SyntaxError};
use crate::ast::{Basic, BinaryOp};
use crate::name::Mark;
use crate::suggestion::suggestion;
use crate::token::{Flags, Keyword, Kind, Token};
use lalrpop_util::ParseError;
use minicc_mid::ir::Loc;
use std::ops::Range;

/// What to say was expected: the first of these terminals that the parser would have taken.
const EXPECTATIONS: [(&str, &str); 13] = [
    ("\"goto\"", "a statement"),
    ("NUMBER", "an expression"),
    ("\"_Static_assert\"", "a declaration"),
    ("\";\"", "';'"),
    ("\")\"", "')'"),
    ("\"]\"", "']'"),
    ("\"}\"", "'}'"),
    ("\":\"", "':'"),
    ("NAME", "a name"),
    ("\"(\"", "'('"),
    ("\"while\"", "'while'"),
    ("STRING", "a string"),
    ("\",\"", "','"),
];

/// Words that, where C cannot go on, give C++ away.
const CPP_WORDS: [&str; 7] =
    ["template", "namespace", "class", "using", "std", "static_cast", "reinterpret_cast"];

impl<'a> Context<'a> {
    /// Tells whether to parse again.
    pub(super) fn repair(&self, error: &SyntaxError<'a>) -> bool {
        let expected = match error {
            ParseError::UnrecognizedToken { expected, .. }
            | ParseError::UnrecognizedEof { expected, .. } => expected.clone(),
            _ => vec!["\";\"".to_owned()],
        };
        let feed = &mut *self.feed.borrow_mut();
        let at = feed.given - 1;
        let token = feed.at(at);
        feed.given = 0;
        let is_news = !feed.history[at.saturating_sub(1)..=at]
            .iter()
            .any(|it| it.0.flags.contains(Flags::REPAIR));
        if is_news && self.mend(feed, at, &expected) {
            return !self.report.has_stopped();
        }
        if token.kind == Kind::End {
            return false;
        }
        let dropped = statement_around(feed, at);
        let (first, state) = feed.history[dropped.start];
        let filler = (Token { kind: Kind::Semicolon, flags: Flags::REPAIR, ..first }, state);
        self.unit
            .borrow_mut()
            .lost
            .extend(feed.history.splice(dropped, [filler]).map(|it| it.0.name));
        !self.report.has_stopped()
    }

    /// Reports the error at token `at`, and tells whether a small edit has mended it.
    fn mend(&self, feed: &mut Feed<'a>, at: usize, expected: &[String]) -> bool {
        let (token, before) = (feed.at(at), at.saturating_sub(1));
        let previous = feed.at(before);
        if let Some((loc, what)) = self.cpp_at(feed, at, expected) {
            self.report.fatal(loc, format!("{what} is C++, and minicc compiles only C"));
            return false;
        }
        let accepts = |terminal: &str| expected.iter().any(|it| it == terminal);
        // Only a TYPE would have done, so the identifier at fault is this one.
        let suspect = if accepts("TYPE") { at } else { before };
        if self.mend_unknown_type(feed, suspect) {
            return true;
        }
        let wanted = match EXPECTATIONS.iter().find(|(terminal, _)| accepts(terminal)) {
            _ if token.kind == Kind::End && accepts("\"}\"") => "'}'",
            Some((_, wanted)) => wanted,
            None if accepts("TYPE") => "a type",
            None => "something else",
        };
        let (missing, is_likely) = match wanted {
            "';'" => (
                Kind::Semicolon,
                token.flags.contains(Flags::STARTS_LINE)
                    || matches!(token.kind, Kind::CloseBrace | Kind::End),
            ),
            "')'" => (Kind::CloseParen, matches!(token.kind, Kind::Semicolon | Kind::OpenBrace)),
            _ => (Kind::CloseBrace, wanted == "'}'" && token.kind == Kind::End),
        };
        let message = match token.kind {
            Kind::End => format!("expected {wanted} at the end of the input"),
            Kind::OpenBrace
                if missing == Kind::Semicolon
                    && previous.kind == Kind::CloseParen
                    && !open_brackets(feed, at).is_empty() =>
            {
                self.report
                    .error(token.loc, "nested functions are not supported; is a '}' missing?");
                return false;
            }
            Kind::Identifier if accepts("VARIABLE") && !accepts("TYPE") => {
                format!("unexpected type name '{}'", token.name)
            }
            _ => format!("expected {wanted} before '{}'", token.name),
        };
        let belongs_before = at > 0 && (is_likely || token.kind == Kind::End);
        self.report.error(if belongs_before { self.end_of(previous) } else { token.loc }, message);
        if let Some(open) =
            open_brackets(feed, at).last().filter(|_| matches!(wanted, "')'" | "']'" | "'}'"))
        {
            self.report.note(open.token.loc, format!("to match this '{}'", open.token.name));
        }
        if is_likely {
            let state = feed.history[at].1;
            feed.history
                .insert(at, (Token { kind: missing, flags: Flags::REPAIR, ..token }, state));
        }
        is_likely
    }

    /// Names the C++ that made the parser stop at token `at`, if it was that.
    fn cpp_at(&self, feed: &mut Feed<'a>, at: usize, expected: &[String]) -> Option<(Loc, String)> {
        let is_cpp = |word: &Token| {
            CPP_WORDS.contains(&word.name.text()) && self.is_type.borrow().get(word.name).is_none()
        };
        if let Some(word) = (at.saturating_sub(2)..=at).map(|index| feed.at(index)).find(is_cpp) {
            return Some((word.loc, format!("'{}'", word.name)));
        }
        let in_parentheses =
            open_brackets(feed, at).last().is_some_and(|open| open.token.kind == Kind::OpenParen);
        let accepts = |terminal: &str| expected.iter().any(|it| it == terminal);
        let what = match (feed.at(at.saturating_sub(1)).kind, feed.at(at).kind) {
            (Kind::Operator(BinaryOp::Shl), Kind::Operator(BinaryOp::Lt)) => {
                "a kernel launch, like all host code,"
            }
            (_, Kind::Operator(BinaryOp::And)) if accepts("QUALIFIER") => "a reference",
            (Kind::Identifier, Kind::Assign) if in_parentheses && accepts("\"__attribute__\"") => {
                "a default argument"
            }
            _ => return None,
        };
        Some((feed.at(at).loc, what.to_owned()))
    }

    /// An undeclared name that a declarator follows was meant as a type.
    fn mend_unknown_type(&self, feed: &mut Feed<'a>, at: usize) -> bool {
        let (name, next) = (feed.at(at), feed.at(at + 1));
        let is_type = self.is_type.borrow();
        let starts_declaration = at == 0
            || matches!(
                feed.at(at - 1).kind,
                Kind::Semicolon
                    | Kind::OpenBrace
                    | Kind::CloseBrace
                    | Kind::OpenParen
                    | Kind::CloseParen
                    | Kind::Comma
                    | Kind::Storage(_)
                    | Kind::Qualifier(_)
                    | Kind::Keyword(Keyword::Inline)
            );
        let precedes_declarator = matches!(
            next.kind,
            Kind::Identifier | Kind::Qualifier(_) | Kind::Operator(BinaryOp::Mul)
        );
        let is_known = is_type.get(name.name).is_some();
        if name.kind != Kind::Identifier || is_known || !starts_declaration || !precedes_declarator
        {
            return false;
        }
        if self.unit.borrow_mut().lost.insert(name.name) {
            let typedefs =
                is_type.declared_since(Mark::default()).filter(|it| it.1).map(|it| it.0.text());
            let keywords = [
                "int", "char", "long", "short", "float", "double", "unsigned", "void", "struct",
                "return", "const", "static",
            ];
            let hint = suggestion(name.name.text(), typedefs.chain(keywords));
            self.report.error(name.loc, format!("unknown type name '{}'{hint}", name.name));
        }
        feed.history[at].0.kind = Kind::Basic(Basic::Error);
        feed.history[at].0.flags |= Flags::REPAIR;
        true
    }

    /// Just past a token, if the user wrote it.
    fn end_of(&self, token: Token<'a>) -> Loc {
        let sources = self.report.sources.borrow();
        let is_in_file = sources.expansion(token.loc).is_none()
            && sources.spelled_from(token.loc).starts_with(token.name.bytes());
        Loc(token.loc.0 + if is_in_file { token.name.bytes().len() as u32 } else { 0 })
    }
}

struct Bracket<'a> {
    token: Token<'a>,
    /// Whether statements or members lie directly inside it.
    is_block: bool,
    /// Where the statement that holds the bracket starts.
    statement: usize,
}

/// The brackets that are open just before token `end`.
fn open_brackets<'a>(feed: &Feed<'a>, end: usize) -> Vec<Bracket<'a>> {
    scan_brackets(feed, end).0
}

/// Also gives the start of the innermost statement.
fn scan_brackets<'a>(feed: &Feed<'a>, end: usize) -> (Vec<Bracket<'a>>, usize) {
    let (mut open, mut statement) = (Vec::<Bracket>::new(), 0);
    for (index, &(token, _)) in feed.history[..end].iter().enumerate() {
        let in_block = open.last().is_none_or(|bracket| bracket.is_block);
        let follows =
            |back: usize, kind: Kind| index >= back && feed.history[index - back].0.kind == kind;
        match token.kind {
            Kind::OpenParen | Kind::OpenBracket => {
                open.push(Bracket { token, is_block: false, statement })
            }
            Kind::OpenAttributes => {
                open.extend([(); 2].map(|()| Bracket { token, is_block: false, statement }))
            }
            Kind::OpenBrace => {
                let is_list = follows(1, Kind::Assign)
                    || (1..=2).any(|back| follows(back, Kind::Keyword(Keyword::Enum)));
                let is_block = in_block && !is_list || follows(1, Kind::OpenParen);
                open.push(Bracket { token, is_block, statement });
                statement = if is_block { index + 1 } else { statement };
            }
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                let Some(closed) = open.pop() else { continue };
                let ends_statement =
                    closed.is_block && open.last().is_none_or(|outer| outer.is_block);
                statement = if ends_statement { index + 1 } else { closed.statement };
            }
            Kind::Semicolon if in_block => statement = index + 1,
            _ => {}
        }
    }
    (open, statement)
}

/// The tokens of the statement or declaration that holds token `at`.
fn statement_around(feed: &mut Feed, at: usize) -> Range<usize> {
    let (open, start) = scan_brackets(feed, at);
    let inside = open.iter().rev().take_while(|bracket| !bracket.is_block);
    let mut braces = inside.filter(|bracket| bracket.token.kind == Kind::OpenBrace).count();
    let mut header_semicolons =
        if feed.at(start).kind == Kind::Keyword(Keyword::For) { 2 } else { 0 };
    header_semicolons -=
        (start..at).filter(|&index| feed.at(index).kind == Kind::Semicolon).count() as i32;
    for index in at.. {
        let next = feed.at(index + 1).kind;
        match feed.at(index).kind {
            Kind::End => return start..index,
            Kind::CloseBrace if braces == 0 => return start..index + usize::from(open.is_empty()),
            Kind::OpenBrace => braces += 1,
            Kind::CloseBrace => braces -= 1,
            Kind::Semicolon => header_semicolons -= 1,
            _ => continue,
        }
        let may_end = header_semicolons < 0
            || feed.at(index).kind == Kind::CloseBrace && next != Kind::Semicolon;
        if may_end && braces == 0 && next != Kind::Keyword(Keyword::Else) {
            return start..index + 1;
        }
    }
    unreachable!("the tokens end")
}
