//! The engine: matches a table of rules against one operation, and builds the replacement.

use super::typing::Typing;
use super::*;
use crate::analysis::{float_kinds, known_zeros};
use crate::fold;
use crate::ir::{Function, Inst, Pure, Value};
use crate::rewrite::Rewriter;

/// What a pattern has matched.
struct Match {
    values: [Option<Value>; MAX_VARIABLES],
    typing: Typing,
    /// Those that every matched floating-point operation has. The new ones inherit them.
    flags: FastMath,
}

impl RuleSet {
    /// The replacement that the first fitting rule gives. Only an expansion needs no fuel.
    pub fn apply(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let (rule, mut found) = self.find(rewriter, pure, ty)?;
        if rule.is_expansion {
            found.flags = FastMath::empty();
        }
        (rule.is_expansion || rewriter.take_fuel())
            .then(|| found.build(rewriter, &rule.replacement, ty))
    }

    fn find(&self, rewriter: &Rewriter, pure: Pure, ty: Type) -> Option<(&Rule, Match)> {
        let func = &*rewriter.func;
        let mut kinds = [OperandKind::Any; 3];
        for (kind, &operand) in kinds.iter_mut().zip(pure.operands()) {
            match func[operand] {
                Inst::Bits(_) => *kind = OperandKind::Constant,
                Inst::Pure { op, .. } => *kind = OperandKind::Op(op),
                _ => {}
            }
        }
        let suits = |row: &&Row| {
            row.operands
                .iter()
                .zip(kinds)
                .all(|(&wanted, kind)| wanted == OperandKind::Any || wanted == kind)
        };
        self.rows[pure.op as usize].iter().filter(suits).find_map(|row| {
            let rule = &self.rules[row.rule];
            let typing =
                Typing { variables: [None; MAX_VARIABLES], width: func.ty(pure.args[0]).bits() };
            let mut found = Match { values: [None; MAX_VARIABLES], typing, flags: FastMath::all() };
            let applies = has_type(&row.pattern, ty)
                && found.operation(func, &row.pattern, pure)
                && rule.preferences.iter().all(|preference| found.prefers(rewriter, preference))
                && rule
                    .conditions
                    .iter()
                    .all(|condition| found.holds(func, condition) == Some(true))
                && found.typing.check(&rule.replacement, ty, rewriter.step);
            applies.then_some((rule, found))
        })
    }
}

fn has_type(pattern: &Term, ty: Type) -> bool {
    pattern.ty.is_none_or(|name| name == TypeName::Fixed(ty))
}

impl Match {
    fn operation(&mut self, func: &Function, pattern: &Term, pure: Pure) -> bool {
        let Shape::Op { op, flags, operands, .. } = &pattern.shape else { return false };
        if pure.op.is_float() {
            self.flags &= pure.flags;
        }
        *op == pure.op
            && pure.flags.contains(*flags)
            && operands
                .iter()
                .zip(pure.args)
                .all(|(operand, value)| self.value(func, operand, value))
    }

    fn value(&mut self, func: &Function, pattern: &Term, value: Value) -> bool {
        let ty = func.ty(value);
        has_type(pattern, ty)
            && match pattern.shape {
                Shape::Value(variable) => self.bind(variable, value, ty),
                Shape::Constant(variable) => {
                    func.as_bits(value).is_some() && self.bind(variable, value, ty)
                }
                Shape::Literal(literal) => func
                    .as_bits(value)
                    .is_some_and(|bits| self.typing.bits(literal, ty) == Some(bits)),
                Shape::Op { name, .. } => {
                    func.as_pure(value).is_some_and(|pure| self.operation(func, pattern, pure))
                        && name.is_none_or(|name| self.bind(name, value, ty))
                }
            }
    }

    /// A name that appears twice must match the same value both times.
    fn bind(&mut self, variable: Variable, value: Value, ty: Type) -> bool {
        self.typing.variables[variable] = Some(ty);
        *self.values[variable].get_or_insert(value) == value
    }

    fn get(&self, variable: Variable) -> Value {
        self.values[variable].expect("the parser and the type check see that names are bound")
    }

    fn prefers(&self, rewriter: &Rewriter, preference: &Preference) -> bool {
        let uses = |variable| rewriter.uses(self.get(variable));
        match *preference {
            Preference::OneUse(variable) => uses(variable) <= 1,
            Preference::NoMoreUses(left, right) => uses(left) <= uses(right),
            Preference::Comparison(variable) => {
                rewriter.func.as_pure(self.get(variable)).is_some_and(|pure| pure.op.gives_truth())
            }
        }
    }

    fn holds(&self, func: &Function, condition: &Condition) -> Option<bool> {
        match condition {
            Condition::Holds(term) => Some(self.evaluate(func, term, Type::I1)? == 1),
            Condition::ZeroBits(variable, mask) => {
                let value = self.get(*variable);
                Some(self.evaluate(func, mask, func.ty(value))? & !known_zeros(func, value) == 0)
            }
            Condition::Never(kinds, variable) => {
                let value = self.get(*variable);
                func.ty(value).is_float().then(|| !float_kinds(func, value).intersects(*kinds))
            }
            Condition::ExactReciprocal(variable) => {
                let value = self.get(*variable);
                Some(fold::exact_reciprocal(func.ty(value), func.as_bits(value)?).is_some())
            }
        }
    }

    /// The bits of a term that is made of constants.
    fn evaluate(&self, func: &Function, term: &Term, ty: Type) -> Option<u64> {
        match &term.shape {
            Shape::Value(_) => None,
            Shape::Constant(variable) => func.as_bits(self.get(*variable)),
            Shape::Literal(literal) => self.typing.bits(*literal, ty),
            Shape::Op { op, operands, .. } => {
                let (mut types, mut bits) = ([Type::Void; 3], [0; 3]);
                for (index, operand) in operands.iter().enumerate() {
                    types[index] = self.typing.operand(*op, operands, index, ty)?;
                    bits[index] = self.evaluate(func, operand, types[index])?;
                }
                op.accepts(&types[..operands.len()], ty)
                    .then(|| fold::evaluate(*op, ty, types[0], &bits))?
            }
        }
    }

    /// The term has passed the type check.
    fn build(&mut self, rewriter: &mut Rewriter, term: &Term, ty: Type) -> Value {
        const CHECKED: &str = "the replacement is well typed";
        match &term.shape {
            Shape::Value(variable) | Shape::Constant(variable) => self.get(*variable),
            Shape::Literal(literal) => {
                rewriter.func.bits(ty, self.typing.bits(*literal, ty).expect(CHECKED))
            }
            Shape::Op { op, operands, name, .. } => {
                let mut args = Pure::NO_OPERANDS;
                for (index, operand) in operands.iter().enumerate() {
                    let ty = self.typing.operand(*op, operands, index, ty).expect(CHECKED);
                    args[index] = self.build(rewriter, operand, ty);
                }
                let flags = if op.is_float() { self.flags } else { FastMath::empty() };
                let value = rewriter.build(Pure { op: *op, flags, args }, ty);
                name.iter().for_each(|&name| self.values[name] = Some(value));
                value
            }
        }
    }
}
