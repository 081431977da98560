//! The engine: matches a table of rules against one operation, and builds the replacement.

use super::typing::Typing;
use super::*;
use crate::analysis::{float_kinds, known_zeros};
use crate::fold;
use crate::ir::{Function, Pure, Value, Verdict};
use crate::rewrite::Rewriter;

/// What a pattern has matched.
pub(super) struct Match {
    values: [Option<Value>; MAX_VARIABLES],
    pub typing: Typing,
    /// Those that every matched floating-point operation has. The new ones inherit them.
    flags: FastMath,
    /// Those that the pattern asks for in vain. Only if `is_studied` does matching go on even so.
    missing: FastMath,
    is_studied: bool,
}

/// What stops a rule whose pattern fits.
pub(super) enum Obstacle<'a> {
    Condition(&'a Condition),
    /// It is ill typed here, or has an operation that the step does not allow.
    Replacement,
    Flags(FastMath),
    Preference(&'a Preference),
    Disabled,
}

impl RuleSet {
    /// The replacement that the first fitting rule gives. Only a built-in expansion needs no fuel.
    #[inline]
    pub fn apply(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let rows = Some(self.rows_for(pure.op)).filter(|rows| !rows.is_empty())?;
        let sketch = Sketch::of(rewriter.func, pure);
        let first = rows.iter().position(|row| row.filter.passes(sketch))?;
        let candidates = rows[first..].iter().filter(|row| row.filter.passes(sketch));
        self.apply_first(candidates, rewriter, pure, ty)
    }

    #[inline(never)]
    fn apply_first<'a>(
        &self,
        rows: impl Iterator<Item = &'a Row>,
        rewriter: &mut Rewriter,
        pure: Pure,
        ty: Type,
    ) -> Option<Value> {
        let (rule, mut found) = self.find(rows, rewriter, pure, ty)?;
        if rule.is_expansion {
            found.flags = FastMath::empty();
        }
        if !(rule.is_expansion && self.is_built_in || rewriter.take_fuel()) {
            return None;
        }
        rewriter.attempt(
            &rule.name,
            || self.quote(rule),
            |it| found.build(it, &rule.replacement, ty),
        )
    }

    fn find<'a>(
        &self,
        mut rows: impl Iterator<Item = &'a Row>,
        rewriter: &Rewriter,
        pure: Pure,
        ty: Type,
    ) -> Option<(&Rule, Match)> {
        let func = &*rewriter.func;
        let is_studied = func.journal.is_some();
        let mut misses: Vec<(&Rule, Verdict, String)> = Vec::new();
        let winner = rows.find_map(|row| {
            let rule = &self.rules[row.rule];
            let mut found = Match::new(func.ty(pure.args[0]).bits(), is_studied);
            (has_type(&row.pattern, ty) && found.operation(func, &row.pattern, pure))
                .then_some(())?;
            let Some(obstacle) = found.obstacle(rewriter, rule, ty) else {
                return Some((rule, found));
            };
            let (verdict, reason) =
                is_studied.then(|| reasons::explain(rewriter, rule, &found, ty, obstacle))??;
            misses.push((rule, verdict, reason));
            None
        });
        // A rule has a row for each order of its operands, and misses only if they all do.
        misses.dedup_by(|later, earlier| std::ptr::eq(later.0, earlier.0));
        for (rule, verdict, reason) in misses {
            if winner.as_ref().is_none_or(|winner| !std::ptr::eq(winner.0, rule)) {
                func.remark(verdict, &rule.name, rewriter.loc(), || reason);
            }
        }
        winner
    }
}

fn has_type(pattern: &Term, ty: Type) -> bool {
    pattern.ty.is_none_or(|name| name == TypeName::Fixed(ty))
}

impl Match {
    fn new(width: u32, is_studied: bool) -> Self {
        Self {
            values: [None; MAX_VARIABLES],
            typing: Typing { variables: [None; MAX_VARIABLES], width },
            flags: FastMath::all(),
            missing: FastMath::empty(),
            is_studied,
        }
    }

    fn obstacle<'a>(
        &mut self,
        rewriter: &Rewriter,
        rule: &'a Rule,
        ty: Type,
    ) -> Option<Obstacle<'a>> {
        let func = &*rewriter.func;
        // Preferences are the cheapest to test, and the least interesting to report.
        let unwelcome = rule
            .preferences
            .iter()
            .find(|it| !self.prefers(rewriter, it))
            .map(Obstacle::Preference);
        if unwelcome.is_some() && !self.is_studied {
            return unwelcome;
        }
        if let Some(unmet) = rule.conditions.iter().find(|it| self.holds(func, it) != Some(true)) {
            return Some(Obstacle::Condition(unmet));
        }
        if !self.typing.check(&rule.replacement, ty, rewriter.step) {
            return Some(Obstacle::Replacement);
        }
        if !self.missing.is_empty() {
            return Some(Obstacle::Flags(self.missing));
        }
        unwelcome.or_else(|| {
            func.journal.as_ref()?.is_disabled(&rule.name).then_some(Obstacle::Disabled)
        })
    }

    fn operation(&mut self, func: &Function, pattern: &Term, pure: Pure) -> bool {
        let Shape::Op { op, flags, operands, .. } = &pattern.shape else { return false };
        if pure.op.is_float() {
            self.flags &= pure.flags;
        }
        self.missing |= *flags - pure.flags;
        *op == pure.op
            && (self.missing.is_empty() || self.is_studied)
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

    pub fn get(&self, variable: Variable) -> Value {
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
