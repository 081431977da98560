//! Walks an expression (C17 6.5), and gives meaning to its leaves: names and members.

use super::build::Setup;
use super::{Checked, Meaning, Reported, Sema, Typed};
use crate::ast::{self, BinaryOp, Designator, ExprKind as Syntax, UnaryOp};
use crate::diagnostic::Warning;
use crate::literal::{self, Encoding};
use crate::name::{Mark, Name};
use crate::suggestion::suggestion;
use crate::tree::{ExprKind, Intrinsic, Storage, Traits};
use crate::types::record::Member;
use crate::types::{Qualifiers, Type};
use minicc_mid::ir::GridQuery;

impl<'a> Sema<'a> {
    /// The result may be a place.
    pub fn expr(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        self.at(expr.loc, |sema| {
            sema.float_mode = expr.float_mode;
            sema.expr_here(expr.kind)
        })
    }

    pub fn value(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let typed = self.expr(expr)?;
        self.rvalue(typed)
    }

    /// Checks both, so that an error in one does not hide an error in the other.
    fn values(
        &mut self,
        left: &'a ast::Expr<'a>,
        right: &'a ast::Expr<'a>,
    ) -> Checked<(Typed<'a>, Typed<'a>)> {
        let (left, right) = (self.value(left), self.value(right));
        Ok((left?, right?))
    }

    pub fn condition(&mut self, expr: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let value = self.value(expr)?;
        self.scalar_truth(value)
    }

    fn scalar_truth(&self, value: Typed<'a>) -> Checked<Typed<'a>> {
        match value.ty.is_scalar() {
            true => Ok(self.truth(value)),
            false => {
                self.fail_at(value.loc, format!("a condition must be a scalar, not '{}'", value.ty))
            }
        }
    }

    /// An integer constant expression (C17 6.6p6), which `what` needs.
    pub fn integer_constant(&mut self, expr: &'a ast::Expr<'a>, what: &str) -> Checked<i128> {
        match self.value(expr)?.integer() {
            Some(value) => Ok(value),
            None => self.fail_at(expr.loc, format!("{what} must be an integer constant")),
        }
    }

    /// The type of an operand that may be a type name, and the operand if it is not.
    pub fn type_of(
        &mut self,
        operand: &'a ast::Expr<'a>,
    ) -> Checked<(Type<'a>, Option<Typed<'a>>)> {
        match operand.kind {
            Syntax::Type(name) => Ok((self.type_name(name)?, None)),
            _ => self.expr(operand).map(|typed| (typed.ty, Some(typed))),
        }
    }

    fn expr_here(&mut self, syntax: Syntax<'a>) -> Checked<Typed<'a>> {
        match syntax {
            Syntax::Name(name) => self.name(name),
            Syntax::Number(spelling) => self.number(spelling),
            Syntax::Character(token) => {
                let (value, encoding) =
                    literal::character(token, self.types.char.is_signed(), self.report);
                let ty = if encoding == Encoding::Plain {
                    self.types.int
                } else {
                    self.unit_type(encoding)
                };
                Ok(self.constant(ty, value as u64))
            }
            Syntax::String(pieces) => {
                let (bytes, encoding) = literal::string(pieces, self.report);
                Ok(self.string(bytes, encoding))
            }
            Syntax::Parenthesized(inner) => self.expr(inner),
            Syntax::Type(_) => self.fail("expected an expression, not a type"),
            Syntax::Unary(op, operand) => self.unary_expr(op, operand),
            Syntax::Binary(op, left, right) => {
                self.values(left, right).and_then(|(left, right)| self.binary(op, left, right))
            }
            Syntax::Logical(op, left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                Ok(self.logical(op, left?, right?))
            }
            Syntax::Assign(op, left, right) => match (op, self.expr(left), self.value(right)) {
                (None, place, value) => self.simple_assignment(place?, value?),
                (Some(op), place, value) => self.compound_assignment(op, place?, value?, false),
            },
            Syntax::Comma(left, right) => {
                self.values(left, right).map(|(left, right)| self.comma(left, right))
            }
            Syntax::Conditional(&(test, then, other)) => self.conditional_expr(test, then, other),
            Syntax::Index(base, index) => self.subscript(base, index),
            Syntax::Call(&(callee, arguments)) => self.call(callee, arguments),
            Syntax::Member(record, name) => {
                self.expr(record).and_then(|record| self.member(record, name))
            }
            Syntax::Arrow(pointer, name) => {
                self.value(pointer).and_then(|pointer| self.arrow(pointer, name))
            }
            Syntax::Cast(ty, operand) => self.with_lengths(|sema| {
                let (ty, operand) = (sema.type_name(ty), sema.value(operand));
                sema.cast(operand?, ty?)
            }),
            Syntax::CompoundLiteral(ty, initializer) => self.compound_literal(ty, *initializer),
            Syntax::Generic(&(chooser, arms)) => self.generic(chooser, arms),
            Syntax::Offsetof(&(ty, path)) => self.offsetof(ty, path),
            Syntax::LabelAddress(name) => self.label_address(name),
            Syntax::Statements(block) => self.statement_expression(block),
        }
    }

    /// Puts before a value the lengths of the variable-length arrays that it names.
    pub fn with_lengths(
        &mut self,
        make: impl FnOnce(&mut Self) -> Checked<Typed<'a>>,
    ) -> Checked<Typed<'a>> {
        let first = self.lengths.len();
        let value = make(self);
        let lengths = self.lengths.split_off(first);
        value.map(|value| {
            if value.constant().is_some() && !value.ty.is_pointer() {
                value
            } else {
                self.after(&lengths, value)
            }
        })
    }

    fn name(&mut self, name: Name<'a>) -> Checked<Typed<'a>> {
        match self.names.get(name) {
            Some(Meaning::Object(object)) => {
                object.add(Traits::REFERENCED);
                if object.storage.get() == Storage::Internal {
                    self.check_use_in_inline(object);
                }
                if object.has(Traits::DEPRECATED) {
                    self.warn(Warning::DeprecatedDeclarations, format!("'{name}' is deprecated"));
                }
                Ok(self.place_of(object))
            }
            Some(Meaning::Enumerator(value) | Meaning::StackPointer(value)) => {
                Ok(self.node(value.kind, value.ty))
            }
            Some(Meaning::Typedef(..)) => {
                self.fail(format!("expected an expression, not the type name '{name}'"))
            }
            Some(Meaning::Broken) => Err(Reported),
            None => self.predefined_name(name).ok_or_else(|| self.undeclared(name)),
        }
    }

    /// The names that have a meaning until a program gives them another.
    fn predefined_name(&mut self, name: Name<'a>) -> Option<Typed<'a>> {
        let query = match name.text() {
            "true" | "false" => {
                return Some(self.constant(self.types.bool, name.is("true").into()));
            }
            "nullptr" => return Some(self.constant(self.types.pointer(self.types.void), 0)),
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let text =
                    self.string(self.function.as_ref()?.object.text().into(), Encoding::Plain);
                return Some(self.node(text.kind, text.ty.with(Qualifiers::CONST)));
            }
            "threadIdx" => GridQuery::ThreadIdx,
            "blockIdx" => GridQuery::BlockIdx,
            "blockDim" => GridQuery::BlockDim,
            "gridDim" => GridQuery::GridDim,
            other => {
                return self
                    .library_function(other.strip_prefix("__builtin_")?)
                    .map(|it| self.place_of(it));
            }
        };
        let axes = [0, 1, 2]
            .map(|axis| self.intrinsic(Intrinsic::Grid(query, axis), self.types.unsigned, &[]));
        Some(self.compose(&axes, self.prelude_type("dim3")?, &[]))
    }

    fn undeclared(&mut self, name: Name<'a>) -> Reported {
        if self.lost.insert(name) {
            self.report.error(
                self.here,
                format!("use of undeclared identifier '{name}'{}", self.similar_name(name)),
            );
        }
        Reported
    }

    pub fn similar_name(&self, name: Name<'a>) -> String {
        suggestion(name.text(), self.names.declared_since(Mark::default()).map(|it| it.0.text()))
    }

    fn unary_expr(&mut self, op: UnaryOp, operand: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let operand = match op {
            UnaryOp::Sizeof => return self.with_lengths(|sema| sema.sizeof(operand)),
            UnaryOp::Alignof => return self.with_lengths(|sema| sema.alignof(operand)),
            _ => self.expr(operand)?,
        };
        match op {
            UnaryOp::Not => Ok(self.not(self.scalar_truth(self.rvalue(operand)?)?)),
            UnaryOp::Deref => self.indirection(self.rvalue(operand)?),
            UnaryOp::Address if !operand.is_lvalue() => {
                self.fail(format!("cannot take the address of a value of type '{}'", operand.ty))
            }
            UnaryOp::Address if operand.bit_field().is_some() => {
                self.fail("cannot take the address of a bit-field")
            }
            UnaryOp::Address => {
                self.check_not_register(operand).map(|()| self.address(operand, operand.ty))
            }
            UnaryOp::Prefix(step) => self.compound_assignment(step, operand, self.int(1), false),
            UnaryOp::Postfix(step) => self.compound_assignment(step, operand, self.int(1), true),
            UnaryOp::Real | UnaryOp::Imag if !operand.ty.is_arithmetic() => {
                self.fail(format!("'{}' has no complex parts", operand.ty))
            }
            UnaryOp::Real | UnaryOp::Imag => {
                let (index, part) = (op == UnaryOp::Imag, operand.ty.element());
                match operand.ty.is_complex() && operand.is_lvalue() {
                    true => Ok(self.part(operand, u64::from(index) * part.bytes(), None, part)),
                    false => Ok(self.complex_part(self.rvalue(operand)?, index.into())),
                }
            }
            _ => self.unary(op, self.rvalue(operand)?),
        }
    }

    fn indirection(&self, pointer: Typed<'a>) -> Checked<Typed<'a>> {
        match pointer.ty.pointee() {
            Some(pointee) => Ok(self.deref(pointer, pointee)),
            None => {
                self.fail(format!("cannot dereference '{}', which is not a pointer", pointer.ty))
            }
        }
    }

    fn sizeof(&mut self, operand: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let (ty, operand) = self.type_of(operand)?;
        match operand {
            Some(operand) if operand.bit_field().is_some() => {
                self.fail("cannot take the size of a bit-field")
            }
            Some(array) if ty.is_variable_array() => {
                Ok(self.despite(self.rvalue(array)?, self.size_of(ty)?))
            }
            _ => self.size_of(ty),
        }
    }

    pub fn alignof(&mut self, operand: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let (ty, operand) = self.type_of(operand)?;
        self.size_of(if ty.is_unsized_array() { ty.element() } else { ty })?;
        let align = match operand.map(|it| (it.kind, it.align())) {
            Some((ExprKind::Part(_, _, Some(_)), _)) => {
                return self.fail("cannot take the alignment of a bit-field");
            }
            Some((ExprKind::Object(_), known)) => known,
            Some((ExprKind::Part(whole, offset, _), known)) => {
                let members = whole.ty.record().map_or(&[][..], |record| record.members());
                let member = members.iter().find(|it| it.offset == offset && it.ty.is_like(ty));
                member.map_or(known.min(ty.align()), |member| member.align)
            }
            _ => ty.align(),
        };
        Ok(self.constant(self.types.size, align.bytes()))
    }

    fn conditional_expr(
        &mut self,
        test: &'a ast::Expr<'a>,
        then: Option<&'a ast::Expr<'a>>,
        other: &'a ast::Expr<'a>,
    ) -> Checked<Typed<'a>> {
        let (test, then, other) =
            (self.value(test), then.map(|then| self.value(then)), self.value(other));
        let mut setup = Setup::new();
        // GNU: `a ?: b` gives `a` itself if that is true.
        let test = test.map(|test| {
            if then.is_none() && test.ty.is_scalar() { self.save(test, &mut setup) } else { test }
        })?;
        Ok(self.after(
            &setup,
            self.conditional(self.scalar_truth(test)?, then.unwrap_or(Ok(test))?, other?)?,
        ))
    }

    fn subscript(
        &mut self,
        base: &'a ast::Expr<'a>,
        index: &'a ast::Expr<'a>,
    ) -> Checked<Typed<'a>> {
        let (base, index) = (self.expr(base), self.value(index));
        let (base, index) = (base?, index?);
        if base.ty.is_vector() && index.ty.is_integer() {
            return self.lane(base, index);
        }
        let base = self.rvalue(base)?;
        match if index.ty.is_pointer() { (index, base) } else { (base, index) } {
            (pointer, _) if !pointer.ty.is_pointer() => self
                .fail(format!("cannot index '{}', which is not an array or a pointer", pointer.ty)),
            (_, index) if !index.ty.is_integer() => {
                self.fail(format!("an index must be an integer, not '{}'", index.ty))
            }
            (pointer, index) => self.indirection(self.offset(BinaryOp::Add, pointer, index)?),
        }
    }

    fn arrow(&self, pointer: Typed<'a>, name: Name<'a>) -> Checked<Typed<'a>> {
        if pointer.ty.record().is_some() {
            return self.fail(format!("'{}' is not a pointer; did you mean '.'?", pointer.ty));
        }
        self.member(self.indirection(pointer)?, name)
    }

    /// C17 6.5.2.3.
    fn member(&self, record: Typed<'a>, name: Name<'a>) -> Checked<Typed<'a>> {
        if record.ty.pointee().is_some_and(|pointee| pointee.record().is_some()) {
            return self.fail(format!("'{}' is a pointer; did you mean '->'?", record.ty));
        }
        let (index, member) = self.find_member(record.ty, name)?;
        if let (ExprKind::Compose(parts), false) = (record.kind, record.has_effects) {
            return Ok(parts[index]);
        }
        let qualifiers = record.ty.qualifiers - Qualifiers::ATOMIC;
        let part = self.part(record, member.offset, member.bits, member.ty.with(qualifiers));
        if member.name.is_some() { Ok(part) } else { self.member(part, name) }
    }

    /// The member called `name`, or the anonymous one that holds it, and its index.
    pub fn find_member(&self, ty: Type<'a>, name: Name<'a>) -> Checked<(usize, &'a Member<'a>)> {
        let Some(record) = ty.record() else {
            return self.fail(format!(
                "cannot take member '{name}' of '{ty}', which is not a struct or a union"
            ));
        };
        match record.find(name) {
            Some(index) => Ok((index, &record.members()[index])),
            None if self.lost.contains(&name) => Err(Reported),
            None if !ty.is_complete() => {
                self.fail(format!("cannot take member '{name}' of incomplete type '{ty}'"))
            }
            None => {
                let hint = suggestion(name.text(), record.names().iter().map(|it| it.0.text()));
                self.fail(format!("no member named '{name}' in '{}'{hint}", ty.unqualified()))
            }
        }
    }

    fn offsetof(
        &mut self,
        ty: &'a ast::TypeName<'a>,
        path: &[Designator<'a>],
    ) -> Checked<Typed<'a>> {
        let ty = self.type_name(ty)?;
        let mut place = self.deref(self.constant(self.types.pointer(ty), 0), ty);
        for &step in path {
            place = match step {
                Designator::Member(member) => self.member(place, member.name)?,
                Designator::Index(index, last) => match self.value(index)? {
                    index if place.ty.is_array() && index.ty.is_integer() && last.is_none() => {
                        self.indirection(self.offset(BinaryOp::Add, self.rvalue(place)?, index)?)?
                    }
                    _ => return self.fail("offsetof needs an array and an integer index"),
                },
            };
        }
        match place.bit_field() {
            Some(_) => self.fail("cannot take the offset of a bit-field"),
            None => Ok(self.convert(self.address(place, place.ty), self.types.size)),
        }
    }

    /// C17 6.5.1.1.
    fn generic(
        &mut self,
        chooser: &'a ast::Expr<'a>,
        arms: &[ast::Association<'a>],
    ) -> Checked<Typed<'a>> {
        let wanted = match self.type_of(chooser)? {
            (_, Some(operand)) => self.rvalue(operand)?.ty,
            (ty, None) => ty,
        };
        let (mut seen, mut chosen, mut default) = (Vec::<Type>::new(), None, None);
        for &(name, arm) in arms {
            let typed = self.expr(arm)?;
            let Some(name) = name else {
                default
                    .replace(typed)
                    .map_or(Ok(()), |_| self.fail_at(arm.loc, "_Generic has two defaults"))?;
                continue;
            };
            let ty = self.type_name(name)?;
            if ty.size().is_none() || ty.is_variably_modified() {
                return self.fail_at(
                    name.declarator.loc,
                    format!("_Generic cannot select on '{ty}', which has no fixed size"),
                );
            }
            if seen.iter().any(|earlier| earlier.is_compatible(ty)) {
                return self.fail_at(
                    name.declarator.loc,
                    format!("_Generic has two associations for '{ty}'"),
                );
            }
            chosen = if ty.is_compatible(wanted) { Some(typed) } else { chosen };
            seen.push(ty);
        }
        chosen
            .or(default)
            .map_or_else(|| self.fail(format!("_Generic has no association for '{wanted}'")), Ok)
    }
}
