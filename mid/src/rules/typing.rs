//! The types in a rule's replacement, most of which the rule leaves unsaid.
//!
//! A rule applies only at the types for which its replacement is well typed. That lets one line
//! serve every width, and lets `(trunc (zext x)) => x` stand beside `=> (zext x)` with no guard.

use super::{Literal, MAX_VARIABLES, Shape, Term, TypeName};
use crate::fold::{evaluate, infinity};
use crate::ir::{Op, Type};
use crate::rewrite::Step;

/// The type of each variable that has a value so far, and the width that `width` stands for.
#[derive(Clone, Copy)]
pub struct Typing {
    pub variables: [Option<Type>; MAX_VARIABLES],
    pub width: u32,
}

/// For checking types alone, whatever the target.
pub struct AnyOperation;

impl Step for AnyOperation {}

impl Typing {
    /// Whether `term` can have the type `ty`, using only operations that `step` allows. Gives types
    /// to the names that it introduces.
    pub fn check(&mut self, term: &Term, ty: Type, step: &dyn Step) -> bool {
        self.stated(term).is_none_or(|stated| stated == ty)
            && match &term.shape {
                Shape::Value(variable) | Shape::Constant(variable) => {
                    self.variables[*variable] == Some(ty)
                }
                Shape::Literal(literal) => self.bits(*literal, ty).is_some(),
                Shape::Op { op, operands, name, .. } => {
                    let mut types = [Type::Void; 3];
                    let are_typed = operands.iter().enumerate().all(|(index, operand)| {
                        self.operand(*op, operands, index, ty).is_some_and(|expected| {
                            types[index] = expected;
                            self.check(operand, expected, step)
                        })
                    });
                    name.iter().for_each(|&name| self.variables[name] = Some(ty));
                    are_typed
                        && op.accepts(&types[..operands.len()], ty)
                        && (step.allows(*op, ty, types[0]) || term.is_constant())
                }
            }
    }

    /// The type of operand `index` of an operation whose result has the type `ty`.
    pub fn operand(&self, op: Op, operands: &[Term], index: usize, ty: Type) -> Option<Type> {
        use Op::*;
        match (op, index) {
            (Shl | LShr | AShr, 1) | (Pair, _) => Some(Type::I32),
            (Select, 0) | (AddC | SubB, 2) => Some(Type::I1),
            (High, _) => Some(Type::I64),
            (Pack, _) => Some(if ty == Type::I32 { Type::I16 } else { Type::I8 }),
            (Bitcast, _) if ty.is_float() => Some(ty.as_int()),
            _ if op.is_conversion() || op.gives_truth() => {
                operands.iter().find_map(|term| self.infer(term))
            }
            _ => Some(ty),
        }
    }

    /// The type of a term, if it shows without looking at where the term stands.
    pub fn infer(&self, term: &Term) -> Option<Type> {
        self.stated(term).or_else(|| match &term.shape {
            Shape::Value(variable) | Shape::Constant(variable) => self.variables[*variable],
            Shape::Literal(_) => None,
            Shape::Op { op, operands, .. } => match op {
                Op::Pair => Some(Type::I64),
                Op::High => Some(Type::I32),
                Op::Bitcast => {
                    self.infer(&operands[0]).filter(|ty| ty.is_float()).map(Type::as_int)
                }
                Op::Shl | Op::LShr | Op::AShr | Op::AddC | Op::SubB => self.infer(&operands[0]),
                _ if op.gives_truth() => Some(Type::I1),
                _ if op.is_conversion() || *op == Op::Pack => None,
                _ => operands
                    .iter()
                    .skip(usize::from(*op == Op::Select))
                    .find_map(|term| self.infer(term)),
            },
        })
    }

    fn stated(&self, term: &Term) -> Option<Type> {
        match term.ty? {
            TypeName::Fixed(ty) => Some(ty),
            TypeName::Of(variable) => self.variables[variable],
        }
    }

    /// A literal's bits in the type `ty`, if that type has such a value.
    pub fn bits(&self, literal: Literal, ty: Type) -> Option<u64> {
        match literal {
            Literal::Float(bits) if ty == Type::F64 => Some(bits),
            Literal::Float(bits) if ty.is_float() => evaluate(Op::FTrunc, ty, Type::F64, &[bits]),
            Literal::Infinity if ty.is_float() => Some(infinity(ty)),
            Literal::Float(_) | Literal::Infinity => None,
            _ if !ty.is_int() => None,
            Literal::Int(number) => {
                (number < 0 || number as u64 <= ty.mask()).then_some(number as u64 & ty.mask())
            }
            Literal::Sign => Some(ty.sign_bit()),
            Literal::Width => Some(self.width.into()),
        }
    }
}
