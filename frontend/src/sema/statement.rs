//! Statements (C17 6.8). Blocks dissolve into flat lists, and `break` and `continue` become jumps.

use super::convert::Purpose;
use super::{Checked, Level, Reported, Sema, Typed};
use crate::ast::{self, ExprKind as Syntax, StmtKind};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::tree::{ExprKind, Guards, Label, Loop, Stmt, Switch, Traits, guards_left, named_callee};
use crate::types::{Qualifiers, Type};
use minicc_mid::ir::Loc;
use std::collections::BTreeMap;

pub struct OpenSwitch<'a> {
    ty: Type<'a>,
    guards: Guards<'a>,
    /// From each case's lowest value to its highest.
    cases: BTreeMap<i128, (i128, &'a Label<'a>)>,
    default: Option<&'a Label<'a>>,
}

impl<'a> Sema<'a> {
    /// The statements that `inside` adds.
    pub fn collect(&mut self, inside: impl FnOnce(&mut Self)) -> &'a [Stmt<'a>] {
        let first = self.statements.len();
        inside(self);
        let collected = self.list(&self.statements[first..]);
        self.statements.truncate(first);
        collected
    }

    /// A block's scope. At its end, the guarded regions that began in it are left.
    pub fn block_scope<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, labels) =
            (self.guards(), self.function.as_ref().map_or(0, |it| it.local_labels.len()));
        let result = self.scoped(Level::Block, inside);
        self.statements.extend(
            guards_left(self.guards(), outer).filter_map(|guard| guard.on_exit).map(Stmt::Expr),
        );
        if let Some(current) = &mut self.function {
            current.guards = outer;
            current.local_labels.truncate(labels);
        }
        result
    }

    pub fn statement(&mut self, statement: &'a ast::Stmt<'a>) {
        _ = self.at(statement.loc, |sema| sema.statement_here(&statement.kind));
    }

    fn substatement(&mut self, statement: &'a ast::Stmt<'a>) {
        self.block_scope(|sema| sema.statement(statement));
    }

    fn statement_here(&mut self, syntax: &'a StmtKind<'a>) -> Checked<()> {
        match *syntax {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.expression_statement(expr)?,
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Block(block) => {
                self.block_scope(|sema| block.items.iter().for_each(|item| sema.statement(item)))
            }
            StmtKind::Labeled(items) => items.iter().for_each(|item| self.statement(item)),
            StmtKind::Label(name) => self.named_label(name)?,
            StmtKind::Case(low, high) => self.case(low, high)?,
            StmtKind::Default => self.default()?,
            StmtKind::LocalLabels(names) => {
                let labels: Vec<_> = names.iter().map(|it| self.new_label(Some(it.name))).collect();
                self.current()?.local_labels.extend(labels);
            }
            StmtKind::If(test, then, other) => {
                self.block_scope(|sema| sema.if_statement(test, then, other))
            }
            StmtKind::Switch(value, body) => self.block_scope(|sema| sema.switch(value, body))?,
            StmtKind::For { start, condition, step, body } => self.block_scope(|sema| {
                start.inspect(|start| sema.for_start(start));
                let condition = condition.map_or(sema.int(1), |test| sema.test(test));
                sema.repeat(true, body, step, |_| condition)
            })?,
            StmtKind::DoWhile(body, test) => {
                self.block_scope(|sema| sema.repeat(false, body, None, |sema| sema.test(test)))?
            }
            StmtKind::Goto(target) => {
                let jump = (self.use_label(target.name, target.loc)?, self.guards(), self.here);
                self.current()?.jumps.push(jump);
                self.jump(Some(jump.0), "")?;
            }
            StmtKind::ComputedGoto(target) => {
                let target = self.value(target)?;
                let pointer = self.types.pointer(self.types.void.with(Qualifiers::CONST));
                self.statements.push(Stmt::ComputedGoto(self.convert_as_if_assigned(
                    target,
                    pointer,
                    Purpose::Passing,
                )?));
            }
            StmtKind::Continue => self
                .current()
                .map(|it| it.continue_to)
                .and_then(|to| self.jump(to, "'continue' is not in a loop"))?,
            StmtKind::Break => self
                .current()
                .map(|it| it.break_to)
                .and_then(|to| self.jump(to, "'break' is not in a loop or a switch"))?,
            StmtKind::Return(value) => self.return_statement(value)?,
            StmtKind::Asm(asm) => self.asm(asm)?,
        }
        Ok(())
    }

    fn jump(&mut self, to: Option<&'a Label<'a>>, otherwise: &str) -> Checked<()> {
        let Some(label) = to else { return self.fail(otherwise) };
        self.statements.push(Stmt::Goto(label, self.guards(), self.here));
        Ok(())
    }

    /// `Node *p = 0;` parses as a product if `Node` is unknown, but nobody means it as one.
    fn check_not_declaration(&mut self, mut syntax: &'a ast::Expr<'a>) -> Checked<()> {
        while let Syntax::Assign(None, left, _) | Syntax::Comma(left, _) = syntax.kind {
            syntax = left;
        }
        if let Syntax::Binary(ast::BinaryOp::Mul, first, second) = syntax.kind
            && let (Syntax::Name(ty), Syntax::Name(variable)) = (first.kind, second.kind)
            && self.names.get(ty).is_none()
        {
            self.declare_broken(variable);
            if self.lost.insert(ty) {
                self.report
                    .error(first.loc, format!("unknown type name '{ty}'{}", self.similar_name(ty)));
            }
            return Err(Reported);
        }
        Ok(())
    }

    fn expression_statement(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<()> {
        self.check_not_declaration(syntax)?;
        let value = self.value(syntax)?;
        let is_from_macro = || self.report.sources.borrow().expansion(syntax.loc).is_some();
        if let ExprKind::Call([callee, ..]) = value.kind
            && let Some(function) = named_callee(callee).filter(|it| it.has(Traits::MUST_USE))
        {
            self.warn(
                Warning::UnusedResult,
                format!("the result of '{}' should be used", function.text()),
            );
        } else if !value.has_effects
            && !value.ty.is_void()
            && !matches!(syntax.kind, Syntax::Call(_))
            && !is_from_macro()
        {
            self.warn(Warning::UnusedValue, "the statement has no effect");
        }
        self.statements.push(Stmt::Expr(value));
        Ok(())
    }

    /// The condition of an `if` or a loop. After an error it is made up, so that the rest is checked.
    fn test(&mut self, syntax: &'a ast::Expr<'a>) -> Typed<'a> {
        if let Syntax::Assign(None, ..) = syntax.kind {
            self.report.warn(
                Warning::Parentheses,
                syntax.loc,
                "an assignment is used as a condition; did you mean '=='?",
            );
        }
        self.condition(syntax).unwrap_or(self.int(0))
    }

    fn if_statement(
        &mut self,
        test: &'a ast::Expr<'a>,
        then: &'a ast::Stmt<'a>,
        other: Option<&'a ast::Stmt<'a>>,
    ) {
        let condition = self.test(test);
        let then = self.collect(|sema| sema.substatement(then));
        let other =
            self.collect(|sema| other.into_iter().for_each(|other| sema.substatement(other)));
        self.statements.push(Stmt::If(self.arena.alloc((condition, then, other))));
    }

    /// C17 6.8.5p3.
    fn for_start(&mut self, start: &'a ast::Stmt<'a>) {
        use ast::Storage::{Extern, Static, Typedef};
        if let StmtKind::Declaration(ast::Declaration::Ordinary((specifiers, _))) = start.kind
            && let Some((loc, _)) = specifiers
                .iter()
                .find(|it| matches!(it.1, ast::Specifier::Storage(Static | Extern | Typedef)))
        {
            self.report.error(*loc, "a 'for' can declare only automatic variables");
        }
        self.statement(start);
    }

    fn repeat(
        &mut self,
        tests_first: bool,
        body: &'a ast::Stmt<'a>,
        step: Option<&'a ast::Expr<'a>>,
        condition: impl FnOnce(&mut Self) -> Typed<'a>,
    ) -> Checked<()> {
        let unroll = self.unrolled.get(&self.here).copied();
        let step = self.collect(|sema| _ = step.map(|step| sema.expression_statement(step)));
        let (end, next) = (self.new_label(None), self.new_label(None));
        let current = self.current()?;
        let outer = (current.break_to.replace(end), current.continue_to.replace(next));
        let body = self.collect(|sema| {
            sema.substatement(body);
            sema.statements.push(Stmt::Label(next));
            sema.statements.extend(step);
        });
        let current = self.current()?;
        (current.break_to, current.continue_to) = outer;
        let condition = condition(self);
        self.statements.extend([
            Stmt::Loop(self.arena.alloc(Loop { condition, tests_first, unroll, body })),
            Stmt::Label(end),
        ]);
        Ok(())
    }

    /// C17 6.8.4.2.
    fn switch(&mut self, value: &'a ast::Expr<'a>, body: &'a ast::Stmt<'a>) -> Checked<()> {
        let value = self.value(value).and_then(|value| match value.ty.is_integer() {
            true => Ok(self.promote(value)),
            false => {
                self.fail_at(value.loc, format!("a switch needs an integer, not '{}'", value.ty))
            }
        });
        let (value, end) = (value.unwrap_or(self.int(0)), self.new_label(None));
        let open = OpenSwitch {
            ty: value.ty,
            guards: self.guards(),
            cases: BTreeMap::new(),
            default: None,
        };
        let current = self.current()?;
        let (outer_switch, outer_break) =
            (current.switch.replace(open), current.break_to.replace(end));
        let body = self.collect(|sema| sema.substatement(body));
        let current = self.current()?;
        current.break_to = outer_break;
        let Some(OpenSwitch { cases, default, .. }) =
            std::mem::replace(&mut current.switch, outer_switch)
        else {
            return Ok(());
        };
        let cases = self.arena.alloc_slice_fill_iter(
            cases.into_iter().map(|(low, (high, label))| (low as u64, high as u64, label)),
        );
        let switch =
            self.arena.alloc(Switch { value, cases, default: default.unwrap_or(end), body });
        self.statements.extend([Stmt::Switch(switch), Stmt::Label(end)]);
        Ok(())
    }

    /// Places a label that the innermost switch jumps to.
    fn switch_label(&mut self, keyword: &str) -> Checked<(&'a Label<'a>, &mut OpenSwitch<'a>)> {
        let Some(from) = self.current()?.switch.as_ref().map(|switch| switch.guards) else {
            return self.fail(format!("'{keyword}' is not in a switch"));
        };
        self.check_jump(from, self.guards(), self.here)?;
        let label = self.new_label(None);
        label.defined_at.set(Some(self.here));
        self.statements.push(Stmt::Label(label));
        Ok((label, self.current()?.switch.as_mut().ok_or(Reported)?))
    }

    fn case(&mut self, low: &'a ast::Expr<'a>, high: Option<&'a ast::Expr<'a>>) -> Checked<()> {
        let first = self.integer_constant(low, "a case's value")?;
        let last = high.map_or(Ok(first), |high| self.integer_constant(high, "a case's value"))?;
        let (label, &mut OpenSwitch { ty, .. }) = self.switch_label("case")?;
        let [first, last] =
            [first, last].map(|value| self.constant(ty, value as u64).integer().unwrap_or(value));
        let Some(OpenSwitch { cases, .. }) =
            self.current()?.switch.as_mut().filter(|_| first <= last)
        else {
            return Ok(());
        };
        if let Some((&start, &(_, earlier))) =
            cases.range(..=last).next_back().filter(|(_, (end, _))| *end >= first)
        {
            return self.conflict(
                low.loc,
                format!("duplicate case value {}", first.max(start)),
                earlier.defined_at.get().unwrap_or_default(),
            );
        }
        cases.insert(first, (last, label));
        Ok(())
    }

    fn default(&mut self) -> Checked<()> {
        let (label, switch) = self.switch_label("default")?;
        let earlier = switch.default.replace(label).and_then(|earlier| earlier.defined_at.get());
        earlier.map_or(Ok(()), |earlier| {
            self.conflict(self.here, "the switch has two defaults".into(), earlier)
        })
    }

    fn named_label(&mut self, name: Name<'a>) -> Checked<()> {
        let label = self.label_named(name)?;
        if let Some(earlier) = label.defined_at.replace(Some(self.here)) {
            return self.conflict(self.here, format!("redefinition of label '{name}'"), earlier);
        }
        label.guards.set(self.guards());
        self.statements.push(Stmt::Label(label));
        Ok(())
    }

    /// C17 6.8.6.4.
    fn return_statement(&mut self, value: Option<&'a ast::Expr<'a>>) -> Checked<()> {
        let (name, result) = self.current().map(|it| (it.object.text(), it.signature.result))?;
        let value = match value.map(|value| self.value(value)).transpose()? {
            Some(value) if result.is_void() => {
                if !value.ty.is_void() {
                    self.warn(
                        Warning::ReturnMismatch,
                        format!("void function '{name}' should not return a value"),
                    );
                }
                self.statements.push(Stmt::Expr(value));
                None
            }
            Some(value) => Some(self.convert_as_if_assigned(value, result, Purpose::Returning)?),
            None if result.is_void() => None,
            None => {
                self.warn(
                    Warning::ReturnMismatch,
                    format!("function '{name}' should return a value"),
                );
                None
            }
        };
        if let Some(ExprKind::Address(place)) = value.map(|value| value.without_retypes().kind)
            && let Some(local) = place
                .object()
                .filter(|it| it.is_automatic() && it.name.is_some() && result.is_pointer())
        {
            self.warn(
                Warning::ReturnLocalAddr,
                format!("returning the address of local variable '{}'", local.text()),
            );
        }
        self.statements.push(Stmt::Return(value, self.guards(), self.here));
        Ok(())
    }

    /// GNU's `({ ...; value; })`.
    pub fn statement_expression(&mut self, block: &'a ast::Block<'a>) -> Checked<Typed<'a>> {
        self.current()?;
        let (items, last) = match block.items {
            [items @ .., ast::Stmt { kind: StmtKind::Expr(last), .. }] => (items, Some(*last)),
            items => (items, None),
        };
        let mut result = Ok(self.nothing());
        let statements = self.collect(|sema| {
            sema.block_scope(|sema| {
                sema.guard("a statement expression", None);
                items.iter().for_each(|item| sema.statement(item));
                last.inspect(|last| result = sema.last_value(last, block.close));
            });
        });
        Ok(self.comma(self.node(ExprKind::Statements(statements), self.types.void), result?))
    }

    /// Keeps the value in a temporary, which outlives the block's variables and their cleanups.
    fn last_value(&mut self, last: &'a ast::Expr<'a>, close: Loc) -> Checked<Typed<'a>> {
        let value = self.value(last)?;
        self.at(close, |sema| {
            let kept = (!value.ty.is_void()).then(|| sema.temporary(value.ty));
            sema.statements.push(Stmt::Expr(kept.map_or(value, |kept| sema.assign(kept, value))));
            Ok(kept.map_or(sema.nothing(), |kept| sema.load(kept)))
        })
    }
}
