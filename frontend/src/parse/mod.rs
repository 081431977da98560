//! The parser: tokens in, syntax tree out. `grammar.lalrpop` is the grammar, and this file has what
//! its actions call: building nodes, and keeping track of which names are types.

mod feed;
mod keywords;
mod pragma;
mod recover;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar
);

use crate::arena::Arena;
use crate::ast::*;
use crate::diagnostic::Reporter;
use crate::name::{Mark, Name, Scoped};
use crate::options::Options;
use crate::preprocess::{Preprocessor, Vocabulary};
use crate::token::{Kind, Token};
use feed::Feed;
use lalrpop_util::ParseError;
use minicc_mid::ir::Loc;
use pragma::PragmaState;
use std::cell::{Cell, RefCell};
use std::path::Path;

/// Each attempt repairs one error, and not every error is reported.
const MAX_ATTEMPTS: usize = 64;

/// Parses the prelude, and then `text`.
pub fn parse<'a>(
    path: &Path,
    text: Vec<u8>,
    arena: &'a Arena,
    options: &'a Options,
    report: &'a Reporter,
    vocabulary: Vocabulary,
) -> Unit<'a> {
    let cx = Context {
        arena,
        report,
        feed: RefCell::new(Feed::new(
            Preprocessor::new(arena, options, report, vocabulary),
            options,
            report,
        )),
        is_type: RefCell::default(),
        file_scope: Cell::default(),
        pragmas: Cell::default(),
        unit: RefCell::default(),
    };
    cx.parse_to_end();
    let prelude = std::mem::take(&mut cx.unit.borrow_mut().externals);
    cx.feed.borrow_mut().preprocessor.open_main(path, text);
    cx.parse_to_end();
    let pragma::Pragmas { weak, visibility, unrolled, may_pun_types, .. } =
        cx.feed.into_inner().pragmas;
    Unit { prelude, weak, visibility, unrolled, may_pun_types, ..cx.unit.into_inner() }
}

pub struct Context<'a> {
    arena: &'a Arena,
    report: &'a Reporter,
    feed: RefCell<Feed<'a>>,
    is_type: RefCell<Scoped<'a, bool>>,
    /// The names that were declared when the current external declaration began.
    file_scope: Cell<Mark>,
    /// As they stood at the token before the parser's lookahead.
    pragmas: Cell<PragmaState>,
    unit: RefCell<Unit<'a>>,
}

/// A declaration whose declarators are still coming.
pub struct Declarations<'a> {
    specifiers: Specifiers<'a>,
    is_typedef: bool,
    list: Vec<Declared<'a>>,
}

/// The grammar took what follows a declarator for old-style parameters, and it cannot be that.
pub struct MissingSemicolon;

type SyntaxError<'a> = ParseError<Loc, Token<'a>, MissingSemicolon>;

impl<'a> Context<'a> {
    fn parse_to_end(&self) {
        for _ in 0..MAX_ATTEMPTS {
            match grammar::UnitParser::new().parse(self, self.tokens()) {
                Err(error) if self.repair(&error) => self.leave(self.file_scope.get()),
                _ => break,
            }
        }
        self.feed.borrow_mut().forget_all();
    }

    /// The feed's tokens, each identifier followed by what it names by the time that is asked.
    fn tokens(&self) -> impl Iterator<Item = Result<(Loc, Token<'a>, Loc), MissingSemicolon>> {
        let mut identifier: Option<Token> = None;
        let mut latest = self.pragmas.get();
        std::iter::from_fn(move || {
            self.pragmas.set(latest);
            let token = match identifier.take() {
                Some(token) if self.is_type.borrow().get(token.name) == Some(true) => {
                    Token { kind: Kind::IsType, ..token }
                }
                Some(token) => Token { kind: Kind::IsVariable, ..token },
                None => {
                    let token;
                    (token, latest) = self.feed.borrow_mut().next();
                    identifier = (token.kind == Kind::Identifier).then_some(token);
                    token
                }
            };
            (token.kind != Kind::End).then_some(Ok((token.loc, token, token.loc)))
        })
    }

    fn finish(&self, external: Option<External<'a>>) {
        self.unit.borrow_mut().externals.extend(external);
        self.file_scope.set(self.mark());
        self.feed.borrow_mut().forget_parsed();
    }

    fn mark(&self) -> Mark {
        self.is_type.borrow().mark()
    }

    fn leave(&self, scope: Mark) {
        self.is_type.borrow_mut().undo(scope);
    }

    fn declare_variable(&self, name: Option<Name<'a>>) {
        name.inspect(|&name| self.is_type.borrow_mut().declare(name, false));
    }

    /// The parameters went out of scope at their closing parenthesis, and come back for the body.
    fn enter_function(&self, declarator: Declarator<'a>) -> Result<Mark, SyntaxError<'a>> {
        let parameters = declarator.parameters();
        let is_old_style = matches!(parameters, Some(Parameters::Names([_, ..])));
        if !is_old_style && self.feed.borrow().lookahead().kind != Kind::OpenBrace {
            return Err(ParseError::User { error: MissingSemicolon });
        }
        self.declare_variable(declarator.name);
        let scope = self.mark();
        if let Some(Parameters::Prototype { list, .. }) = parameters {
            list.iter().for_each(|parameter| self.declare_variable(parameter.declarator.name));
        }
        Ok(scope)
    }

    fn begin_declarations(
        &self,
        specifiers: Specifiers<'a>,
        first: Declarator<'a>,
    ) -> Box<Declarations<'a>> {
        let is_typedef =
            specifiers.iter().any(|it| matches!(it.1, Specifier::Storage(Storage::Typedef)));
        self.add_declarator(
            Box::new(Declarations { specifiers, is_typedef, list: Vec::new() }),
            &[],
            first,
        )
    }

    fn add_declarator(
        &self,
        mut to: Box<Declarations<'a>>,
        attributes: Attributes<'a>,
        declarator: Declarator<'a>,
    ) -> Box<Declarations<'a>> {
        declarator.name.inspect(|&name| self.is_type.borrow_mut().declare(name, to.is_typedef));
        to.list.push(Declared { attributes, ..declarator.into() });
        to
    }

    fn end_declarator(
        &self,
        mut of: Box<Declarations<'a>>,
        asm_label: Option<Strings<'a>>,
        attributes: Attributes<'a>,
        initializer: Option<Initializer<'a>>,
    ) -> Box<Declarations<'a>> {
        if let Some(last) = of.list.last_mut() {
            last.asm_label = asm_label.unwrap_or_default();
            last.attributes = self.list([last.attributes, attributes].concat());
            last.initializer = initializer.map(|it| self.node(it));
        }
        of
    }

    fn declaration(&self, specifiers: Specifiers<'a>, list: Vec<Declared<'a>>) -> Declaration<'a> {
        Declaration::Ordinary(self.node((specifiers, self.list(list))))
    }

    fn derive(
        &self,
        inner: Declarator<'a>,
        &(loc, kind): &(Loc, DerivationKind<'a>),
    ) -> Declarator<'a> {
        Declarator {
            outermost: Some(self.node(Derivation { kind, loc, inner: inner.outermost })),
            ..inner
        }
    }

    fn attributed(
        &self,
        inner: Declarator<'a>,
        attributes: Vec<(Loc, Specifier<'a>)>,
    ) -> Declarator<'a> {
        self.derive(inner, &(inner.loc, DerivationKind::Attributes(self.list(attributes))))
    }

    fn function(&self, loc: Loc, parameters: Parameters<'a>) -> &'a (Loc, DerivationKind<'a>) {
        self.node((loc, DerivationKind::Function(self.node(parameters))))
    }

    /// Adds an operator and its right operand to the chain `left`. If it binds more tightly than the
    /// loosest operator so far, it belongs in that one's right operand.
    fn continued(
        &self,
        left: &'a Expr<'a>,
        operator: Token<'a>,
        right: &'a Expr<'a>,
    ) -> &'a Expr<'a> {
        let binds_tighter = |than| precedence(operation(operator, left, right)) > precedence(than);
        let kind = match left.kind {
            ExprKind::Binary(op, first, last) if binds_tighter(left.kind) => {
                ExprKind::Binary(op, first, self.continued(last, operator, right))
            }
            ExprKind::Logical(op, first, last) if binds_tighter(left.kind) => {
                ExprKind::Logical(op, first, self.continued(last, operator, right))
            }
            _ => return self.binary(left, operator, right),
        };
        self.node(Expr { kind, ..*left })
    }

    fn binary(&self, left: &'a Expr<'a>, operator: Token<'a>, right: &'a Expr<'a>) -> &'a Expr<'a> {
        self.expr(operator.loc, operation(operator, left, right))
    }

    fn expr(&self, loc: Loc, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.node(Expr { kind, loc, float_mode: self.pragmas.get().float_mode })
    }

    fn stmt(&self, loc: Loc, kind: StmtKind<'a>) -> &'a Stmt<'a> {
        self.node(Stmt { kind, loc })
    }

    fn intern(&self, text: &str) -> Name<'a> {
        self.feed.borrow_mut().preprocessor.names.intern(text.as_bytes())
    }

    fn node<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn list<T: Copy>(&self, items: Vec<T>) -> &'a [T] {
        self.arena.alloc_slice_copy(&items)
    }
}

/// The grammar could take the token apart itself, but the parser shifts tokens much faster if every
/// terminal has the same type.
fn specifier(keyword: Token) -> (Loc, Specifier) {
    let specifier = match keyword.kind {
        Kind::Storage(class) => Specifier::Storage(class),
        Kind::Qualifier(qualifier) => Specifier::Qualifier(qualifier),
        Kind::Basic(word) => Specifier::Basic(word),
        other => unreachable!("{other:?} is no specifier"),
    };
    (keyword.loc, specifier)
}

fn operation<'a>(operator: Token<'a>, left: &'a Expr<'a>, right: &'a Expr<'a>) -> ExprKind<'a> {
    match operator.kind {
        Kind::Operator(op) => ExprKind::Binary(op, left, right),
        Kind::AndAnd => ExprKind::Logical(LogicalOp::And, left, right),
        Kind::OrOr => ExprKind::Logical(LogicalOp::Or, left, right),
        Kind::Assign => ExprKind::Assign(None, left, right),
        Kind::CompoundAssign(op) => ExprKind::Assign(Some(op), left, right),
        _ => ExprKind::Comma(left, right),
    }
}

fn precedence(operation: ExprKind) -> u8 {
    match operation {
        ExprKind::Binary(op, ..) => op.precedence(),
        ExprKind::Logical(op, ..) => op.precedence(),
        _ => 0,
    }
}

impl<'a> From<Token<'a>> for Ident<'a> {
    fn from(Token { name, loc, .. }: Token<'a>) -> Self {
        Self { name, loc }
    }
}

impl Declarator<'_> {
    fn unnamed(loc: Loc) -> Self {
        Self { name: None, loc, outermost: None }
    }
}

impl<'a> From<Ident<'a>> for Declarator<'a> {
    fn from(Ident { name, loc }: Ident<'a>) -> Self {
        Self { name: Some(name), ..Self::unnamed(loc) }
    }
}

impl<'a> From<Declarator<'a>> for Declared<'a> {
    fn from(declarator: Declarator<'a>) -> Self {
        Self { declarator, asm_label: &[], attributes: &[], initializer: None, width: None }
    }
}
