//! A rule at one choice of types, as a straight line of operations over its variables.

use crate::analysis::FloatKinds;
use crate::ir::{FastMath, Keyword, Op, Type};
use crate::rules::typing::{AnyOperation, Typing};
use crate::rules::*;

/// An index into an instance's nodes. Operands come before their users.
pub type Id = usize;

pub struct Node {
    pub ty: Type,
    pub kind: Kind,
}

pub enum Kind {
    Input(Variable),
    Bits(u64),
    Op(Op, FastMath, Vec<Id>),
}

/// What a rule's conditions let the check assume.
pub enum Assumption {
    Holds(Id),
    ZeroBits(Id, Id),
    ExactReciprocal(Id),
    Never(FloatKinds, Id),
}

pub struct Instance<'a> {
    pub rule: &'a Rule,
    pub nodes: Vec<Node>,
    pub assumptions: Vec<Assumption>,
    pub before: Id,
    pub after: Id,
    /// Those that the rule asks for.
    pub flags: FastMath,
    typing: Typing,
    named: [Option<Id>; MAX_VARIABLES],
}

impl<'a> Instance<'a> {
    /// What a rule creates inherits whatever flags it found, so one that has floats is also tried
    /// with the two flags that could make its result unspecified.
    pub fn all(rule: &'a Rule, flags: FastMath) -> Vec<Self> {
        let patterns = types().flat_map(|ty| typed(&rule.pattern, ty));
        let mut all = Vec::new();
        for pattern in patterns {
            let plain = Self::new(rule, &pattern, flags, flags);
            let inherits =
                plain.as_ref().is_some_and(Self::has_float_operation) && !rule.is_expansion;
            all.extend(plain);
            all.extend(
                inherits
                    .then(|| {
                        Self::new(rule, &pattern, flags, flags | FastMath::NNAN | FastMath::NINF)
                    })
                    .flatten(),
            );
        }
        all
    }

    fn has_float_operation(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.kind, Kind::Op(op, ..) if op.is_float()))
    }

    fn new(rule: &'a Rule, pattern: &Term, flags: FastMath, found: FastMath) -> Option<Self> {
        let Shape::Op { operands, .. } = &pattern.shape else { return None };
        let mut typing = Typing { variables: [None; MAX_VARIABLES], width: 0 };
        let ty = typing.infer(pattern)?;
        typing.width = typing.infer(&operands[0])?.bits();
        let (nodes, assumptions, named) = Default::default();
        let mut this = Self { rule, nodes, assumptions, before: 0, after: 0, flags, typing, named };
        this.before = this.add(pattern, ty, found)?;
        for condition in &rule.conditions {
            let assumption = match condition {
                Condition::Holds(term) => {
                    Assumption::Holds(this.add(term, Type::I1, FastMath::empty())?)
                }
                Condition::ZeroBits(variable, mask) => {
                    let value = this.named[*variable]?;
                    Assumption::ZeroBits(
                        value,
                        this.add(mask, this.nodes[value].ty, FastMath::empty())?,
                    )
                }
                Condition::ExactReciprocal(variable) => {
                    Assumption::ExactReciprocal(this.named[*variable]?)
                }
                Condition::Never(kinds, variable) => {
                    Assumption::Never(*kinds, this.named[*variable]?)
                }
            };
            this.assumptions.push(assumption);
        }
        this.typing.check(&rule.replacement, ty, &AnyOperation).then_some(())?;
        this.after = this.add(&rule.replacement, ty, found)?;
        Some(this)
    }

    fn add(&mut self, term: &Term, ty: Type, flags: FastMath) -> Option<Id> {
        let (kind, name) = match &term.shape {
            Shape::Value(variable) | Shape::Constant(variable) => match self.named[*variable] {
                Some(id) => return (self.nodes[id].ty == ty).then_some(id),
                None => (Kind::Input(*variable), Some(*variable)),
            },
            Shape::Literal(literal) => (Kind::Bits(self.typing.bits(*literal, ty)?), None),
            Shape::Op { op, operands, name, .. } => {
                let mut ids = Vec::new();
                for (index, operand) in operands.iter().enumerate() {
                    ids.push(self.add(
                        operand,
                        self.typing.operand(*op, operands, index, ty)?,
                        flags,
                    )?);
                }
                let types: Vec<_> = ids.iter().map(|&id| self.nodes[id].ty).collect();
                op.accepts(&types, ty).then_some(())?;
                (Kind::Op(*op, if op.is_float() { flags } else { FastMath::empty() }, ids), *name)
            }
        };
        self.nodes.push(Node { ty, kind });
        if let Some(name) = name {
            (self.named[name], self.typing.variables[name]) =
                (Some(self.nodes.len() - 1), Some(ty));
        }
        Some(self.nodes.len() - 1)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (Id, Type, Variable)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| match node.kind {
            Kind::Input(variable) => Some((id, node.ty, variable)),
            _ => None,
        })
    }

    /// What a permission allows is checked by taking it: under `contract` a new `fma` may round its
    /// product, and under `arcp` the division that was matched may use a reciprocal.
    pub fn may_round_product(&self, id: Id) -> bool {
        self.flags.contains(FastMath::CONTRACT) && id > self.before
    }

    pub fn may_use_reciprocal(&self, id: Id) -> bool {
        self.flags.contains(FastMath::ARCP) && id <= self.before
    }
}

fn types() -> impl Iterator<Item = Type> {
    Type::SPELLINGS.iter().map(|row| row.0).filter(|&ty| ty != Type::Void)
}

/// The pattern with a type on every term, in each way that gives its root the type `ty`.
fn typed(pattern: &Term, ty: Type) -> Vec<Term> {
    if pattern.ty.is_some_and(|stated| stated != TypeName::Fixed(ty)) {
        return Vec::new();
    }
    let term = |shape| Term { shape, ty: Some(TypeName::Fixed(ty)) };
    let Shape::Op { op, flags, ref operands, name } = pattern.shape else {
        return vec![term(pattern.shape.clone())];
    };
    let signatures = product(operands.iter().map(|_| types().collect()))
        .into_iter()
        .filter(|types| op.accepts(types, ty));
    let choices = signatures.flat_map(|types| {
        product(operands.iter().zip(types).map(|(operand, ty)| typed(operand, ty)))
    });
    choices.map(|operands| term(Shape::Op { op, flags, operands, name })).collect()
}
