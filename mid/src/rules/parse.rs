//! Reads a `.rules` file.

use super::*;
use crate::fold::parse_float;
use crate::ir::Keyword;
use logos::Logos;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r\n\u{feff}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
enum Kind {
    #[regex(r"\$?[a-z_][a-z0-9_]*")]
    Name,
    #[regex(r"-?(0x[0-9a-f]+|[0-9]+)")]
    Int,
    #[regex(r"-?([0-9]+\.[0-9]+|0x[0-9a-f]+p-?[0-9]+)")]
    Float,
    #[regex(r"[():.@]|=>")]
    Punctuation,
}

/// No rule needs more, and matching recurses once for each level.
const MAX_DEPTH: usize = 16;

type Parsed<T> = Result<T, Error>;

struct Parser<'a> {
    lexer: logos::Lexer<'a, Kind>,
    kind: Option<Result<Kind, ()>>,
    base: Loc,
    variables: Vec<&'a str>,
    /// In a pattern, a new name is a new variable; elsewhere it is a mistake.
    in_pattern: bool,
}

pub fn rules(source: &str, base: Loc) -> Parsed<Vec<Rule>> {
    let mut lexer = Kind::lexer(source);
    let mut parser =
        Parser { kind: lexer.next(), lexer, base, variables: Vec::new(), in_pattern: true };
    let mut rules = Vec::new();
    let is_expansion = parser.eat("expansions");
    while parser.kind.is_some() {
        rules.push(parser.rule(is_expansion)?);
    }
    Ok(rules)
}

impl<'a> Parser<'a> {
    /// `NAME: TERM [if CONDITION...] [when PREFERENCE...] => TERM`
    fn rule(&mut self, is_expansion: bool) -> Parsed<Rule> {
        let loc = self.loc();
        let name = self.name("the name of a rule", Some)?.to_owned();
        self.expect(":")?;
        let start = self.lexer.span().start;
        self.variables.clear();
        self.in_pattern = true;
        if self.text() != "(" {
            return self.expected("an operation to match");
        }
        let pattern = self.term(0)?;
        self.in_pattern = false;
        let conditions = self.guards("if", Self::condition)?;
        let preferences = self.guards("when", Self::preference)?;
        self.expect("=>")?;
        let replacement = self.term(0)?;
        let variables = self.variables.iter().map(|&name| name.to_owned()).collect();
        let body = start..self.lexer.span().start;
        Ok(Rule {
            name,
            loc,
            body,
            variables,
            is_expansion,
            pattern,
            conditions,
            preferences,
            replacement,
        })
    }

    fn guards<T>(&mut self, keyword: &str, guard: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut guards = Vec::new();
        if self.eat(keyword) {
            while self.eat("(") {
                guards.push(guard(self)?);
                self.expect(")")?;
            }
        }
        Ok(guards)
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if self.eat("zero_bits") {
            Ok(Condition::ZeroBits(self.variable()?, self.term(0)?))
        } else if self.eat("exact_reciprocal") {
            Ok(Condition::ExactReciprocal(self.variable()?))
        } else if self.eat("never") {
            let mut kinds = FloatKinds::empty();
            while self.eat(".") {
                kinds |= self
                    .name("a kind of float", |word| FloatKinds::from_name(&word.to_uppercase()))?;
            }
            Ok(Condition::Never(kinds, self.variable()?))
        } else {
            self.operation(None, 0).map(Condition::Holds)
        }
    }

    fn preference(&mut self) -> Parsed<Preference> {
        if self.eat("one_use") {
            Ok(Preference::OneUse(self.variable()?))
        } else if self.eat("no_more_uses") {
            Ok(Preference::NoMoreUses(self.variable()?, self.variable()?))
        } else if self.eat("comparison") {
            Ok(Preference::Comparison(self.variable()?))
        } else {
            self.expected("one_use, no_more_uses or comparison")
        }
    }

    /// `[NAME@](OPERATION)`, or a literal or a variable with an optional `:TYPE`.
    fn term(&mut self, depth: usize) -> Parsed<Term> {
        let is_named = self.lexer.remainder().starts_with('@');
        if is_named || self.text() == "(" {
            let name = is_named.then(|| self.new_variable()).transpose()?;
            self.eat("@");
            self.expect("(")?;
            let term = self.operation(name, depth)?;
            return self.expect(")").map(|()| term);
        }
        let shape = match self.literal() {
            Some(literal) => {
                self.advance();
                Shape::Literal(literal)
            }
            None if self.text().starts_with('$') => Shape::Constant(self.variable()?),
            None => Shape::Value(self.variable()?),
        };
        Ok(Term { shape, ty: self.type_name()? })
    }

    /// `OP[.FLAG...][:TYPE] TERM...`
    fn operation(&mut self, name: Option<Variable>, depth: usize) -> Parsed<Term> {
        if depth == MAX_DEPTH {
            return self.expected("a term that is nested less deeply");
        }
        let op = self.name("an operation", Op::from_name)?;
        let mut flags = FastMath::empty();
        while self.eat(".") {
            flags |= self.name("a fast-math flag", FastMath::from_spelling)?;
        }
        let ty = self.type_name()?;
        let mut operands = Vec::with_capacity(op.arity());
        for _ in 0..op.arity() {
            operands.push(self.term(depth + 1)?);
        }
        Ok(Term { shape: Shape::Op { op, flags, operands, name }, ty })
    }

    fn literal(&self) -> Option<Literal> {
        match (self.kind?.ok()?, self.text()) {
            (Kind::Name, "infinity") => Some(Literal::Infinity),
            (Kind::Name, "sign") => Some(Literal::Sign),
            (Kind::Name, "width") => Some(Literal::Width),
            (Kind::Float, text) => parse_float(Type::F64, text).map(Literal::Float),
            (Kind::Int, text) if text.contains("0x") => {
                i64::from_str_radix(&text.replace("0x", ""), 16).ok().map(Literal::Int)
            }
            (Kind::Int, text) => text.parse().ok().map(Literal::Int),
            _ => None,
        }
    }

    fn type_name(&mut self) -> Parsed<Option<TypeName>> {
        if !self.eat(":") {
            return Ok(None);
        }
        let of = self.known_variable().filter(|_| !self.in_pattern).map(TypeName::Of);
        self.name("a type", |word| Type::from_spelling(word).map(TypeName::Fixed).or(of)).map(Some)
    }

    fn known_variable(&self) -> Option<Variable> {
        self.variables.iter().position(|&name| name == self.text())
    }

    fn variable(&mut self) -> Parsed<Variable> {
        match self.known_variable() {
            None if self.in_pattern => self.new_variable(),
            known => self.name("a name from the pattern", |_| known),
        }
    }

    fn new_variable(&mut self) -> Parsed<Variable> {
        let is_allowed = self.known_variable().is_none() && self.variables.len() < MAX_VARIABLES;
        let name =
            self.name("a new name, of a dozen at most", |name| is_allowed.then_some(name))?;
        self.variables.push(name);
        Ok(self.variables.len() - 1)
    }

    fn name<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        match read(self.text()).filter(|_| self.kind == Some(Ok(Kind::Name))) {
            Some(read) => {
                self.advance();
                Ok(read)
            }
            None => self.expected(what),
        }
    }

    fn text(&self) -> &'a str {
        self.lexer.slice()
    }

    fn advance(&mut self) {
        self.kind = self.lexer.next();
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text() == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}'")) }
    }

    fn loc(&self) -> Loc {
        Loc(self.base.0 + self.lexer.span().start as u32)
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        Err(Error::new(self.loc(), format!("expected {what}")))
    }
}
