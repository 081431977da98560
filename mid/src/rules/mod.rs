//! Rewrite rules as data. `docs/rules.md` describes the notation.
//!
//! A `.rules` file is compiled to a table with one row for each order of a rule's commutative
//! operands. The engine looks only at the rows for an instruction's operation, and rejects most of
//! those by a sketch of its operands, before it walks any pattern.

mod apply;
pub mod check;
mod parse;
mod reasons;
mod sketch;
mod typing;

use crate::analysis::FloatKinds;
use crate::ir::{Error, FastMath, Loc, Op, Type};
use sketch::{Filter, Sketch};
use std::ops::{Deref, Range};
use std::sync::OnceLock;

pub struct RuleSet {
    pub rules: Vec<Rule>,
    /// Indexed by the operation at the root of the pattern, and in the order of the file.
    rows: Vec<OnceLock<Vec<Row>>>,
    source: Box<str>,
    /// Only the compiler's own expansions are trusted to come to an end.
    is_built_in: bool,
}

#[derive(Debug)]
pub struct Rule {
    pub name: String,
    /// Of its name.
    pub loc: Loc,
    /// Where all that follows its name lies in the source.
    body: Range<usize>,
    /// As they are spelled, by their numbers.
    pub variables: Vec<String>,
    /// It comes from a file of rewrites that must happen. What it creates has no fast-math flags,
    /// since it counts on each step being exact.
    pub is_expansion: bool,
    pub pattern: Term,
    /// Without these the rule would be wrong.
    pub conditions: Vec<Condition>,
    /// Without these it would be right, but no gain.
    pub preferences: Vec<Preference>,
    pub replacement: Term,
}

/// The number that a rule's parser gave to a name.
pub type Variable = usize;

const MAX_VARIABLES: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub shape: Shape,
    pub ty: Option<TypeName>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `x`: any value.
    Value(Variable),
    /// `$c`: a constant's bits.
    Constant(Variable),
    Literal(Literal),
    /// `name@(op.flags operands)`.
    Op {
        op: Op,
        flags: FastMath,
        operands: Vec<Term>,
        name: Option<Variable>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeName {
    Fixed(Type),
    Of(Variable),
}

/// A constant that takes its type from where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Infinity,
    /// The integer with only its top bit set.
    Sign,
    /// The number of bits in the first operand of the instruction being rewritten.
    Width,
}

#[derive(Debug)]
pub enum Condition {
    /// A truth value computed from constants.
    Holds(Term),
    /// `(zero_bits x MASK)`: those bits of `x` are known to be zero.
    ZeroBits(Variable, Term),
    /// `(exact_reciprocal $c)`.
    ExactReciprocal(Variable),
    /// `(never.nan.infinite x)`: the float is known to be of none of these kinds.
    Never(FloatKinds, Variable),
}

#[derive(Debug)]
pub enum Preference {
    /// `(one_use x)`.
    OneUse(Variable),
    /// `(no_more_uses x y)`: `x` has at most as many uses as `y`.
    NoMoreUses(Variable, Variable),
    /// `(comparison x)`.
    Comparison(Variable),
}

/// One order of one rule's operands.
struct Row {
    rule: usize,
    pattern: Term,
    filter: Filter,
}

impl RuleSet {
    /// A location is `base` plus an offset into `source`.
    pub fn parse(source: &str, base: Loc) -> Result<RuleSet, Error> {
        let rules = parse::rules(source, base)?;
        let rows = Op::ALL.iter().map(|_| OnceLock::new()).collect();
        Ok(RuleSet { rules, rows, source: source.into(), is_built_in: false })
    }

    /// They are made on first use, since a small program meets few operations.
    fn rows_for(&self, root: Op) -> &[Row] {
        self.rows[root as usize].get_or_init(|| {
            let has_root =
                |rule: &Rule| matches!(rule.pattern.shape, Shape::Op { op, .. } if op == root);
            let rules = self.rules.iter().enumerate().filter(|(_, rule)| has_root(rule));
            let patterns = rules.flat_map(|(index, rule)| {
                rule.pattern.orders().into_iter().map(move |it| (index, it))
            });
            patterns
                .map(|(rule, pattern)| Row { rule, filter: Filter::for_pattern(&pattern), pattern })
                .collect()
        })
    }

    /// Whether its file starts with the word `expansions`.
    pub fn are_expansions(&self) -> bool {
        self.rules.first().is_some_and(|rule| rule.is_expansion)
    }

    /// One of its rules as it was written, on one line and without its name.
    fn quote(&self, rule: &Rule) -> String {
        let code = self.source[rule.body.clone()].lines().flat_map(|line| line.split('#').next());
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }
}

/// A file of rules that is part of the compiler. It is compiled when it is first used.
pub struct BuiltIn {
    pub name: &'static str,
    source: &'static str,
    compiled: OnceLock<RuleSet>,
}

impl BuiltIn {
    pub const fn new(name: &'static str, source: &'static str) -> Self {
        Self { name, source, compiled: OnceLock::new() }
    }
}

impl Deref for BuiltIn {
    type Target = RuleSet;

    fn deref(&self) -> &RuleSet {
        self.compiled.get_or_init(|| {
            let set = RuleSet::parse(self.source, Loc(0)).unwrap_or_else(|error| {
                let line = self.source[..error.loc.0 as usize].lines().count();
                panic!("{}, line {line}: {}", self.name, error.message)
            });
            RuleSet { is_built_in: true, ..set }
        })
    }
}

impl Term {
    fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Constant(_) | Shape::Literal(_))
    }

    fn is_constant(&self) -> bool {
        match &self.shape {
            Shape::Op { operands, .. } => operands.iter().all(Term::is_constant),
            _ => self.is_number(),
        }
    }

    /// The pattern with each order of its commutative operands, the written one first.
    fn orders(&self) -> Vec<Term> {
        let Shape::Op { op, flags, ref operands, name } = self.shape else {
            return vec![self.clone()];
        };
        let mut lists = product(operands.iter().map(Term::orders));
        // The rewriter always puts a constant second.
        if op.is_commutative() && operands[0] != operands[1] && !operands[1].is_number() {
            let written = lists.len();
            lists.extend_from_within(..);
            lists[written..].iter_mut().for_each(|list| list.swap(0, 1));
        }
        let term = |operands| Term { shape: Shape::Op { op, flags, operands, name }, ty: self.ty };
        lists.into_iter().map(term).collect()
    }
}

/// Every way to take one item from each list, the first items first.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |starts, items| {
        let longer = |start: &Vec<T>| {
            items
                .iter()
                .map(|item| [start, std::slice::from_ref(item)].concat())
                .collect::<Vec<_>>()
        };
        starts.iter().flat_map(longer).collect()
    })
}
