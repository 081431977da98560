//! The operators (C17 6.5.3 to 6.5.16): the operands that each accepts, and what it computes.

use super::build::Setup;
use super::convert::Purpose;
use super::{Checked, Sema, Typed};
use crate::ast::{BinaryOp, UnaryOp};
use crate::diagnostic::Warning;
use crate::tree::{Expr, ExprKind};
use crate::types::{Kind, Length, Qualifiers, Type};
use minicc_mid::ir::Op;

impl<'a> Sema<'a> {
    /// `+`, `-` or `~`.
    pub fn unary(&self, op: UnaryOp, operand: Typed<'a>) -> Checked<Typed<'a>> {
        let (ty, element) = (operand.ty, operand.ty.element());
        let needs_integer = op == UnaryOp::Complement && !ty.is_complex();
        if !element.is_real() || needs_integer && !element.is_integer() {
            return self.fail(format!("invalid operand of type '{ty}' to a unary operator"));
        }
        let apply = |index: usize, part: Typed<'a>| match op {
            UnaryOp::Minus => self.negate(part),
            UnaryOp::Complement if needs_integer => {
                self.with_constant(BinaryOp::Xor, part, u64::MAX)
            }
            // GNU: `~` conjugates a complex number.
            UnaryOp::Complement if index == 1 => self.negate(part),
            _ => self.retype(part, part.ty),
        };
        Ok(if ty.is_real() {
            apply(0, self.promote(operand))
        } else {
            self.map_parts(operand, ty, apply)
        })
    }

    pub fn binary(&self, op: BinaryOp, left: Typed<'a>, right: Typed<'a>) -> Checked<Typed<'a>> {
        let (a, b) = (left.ty, right.ty);
        match op {
            _ if a.is_integer() && b.is_integer() => self.real_binary(op, left, right),
            _ if a.is_real() && b.is_real() && op.on_floats().is_some() => {
                self.real_binary(op, left, right)
            }
            _ if a.is_vector() || b.is_vector() => self.vector_binary(op, left, right),
            _ if a.is_arithmetic() && b.is_arithmetic() && (a.is_complex() || b.is_complex()) => {
                self.complex_binary(op, left, right)
            }
            BinaryOp::Add | BinaryOp::Sub if a.is_pointer() && b.is_integer() => {
                self.offset(op, left, right)
            }
            BinaryOp::Add if a.is_integer() && b.is_pointer() => self.offset(op, right, left),
            BinaryOp::Sub if a.pointee().zip(b.pointee()).is_some_and(|(a, b)| a.is_like(b)) => {
                self.difference(left, right)
            }
            _ if op.is_comparison()
                && [a, b].iter().all(|ty| ty.is_pointer() || ty.is_integer()) =>
            {
                Ok(self.compare_pointers(op, left, right))
            }
            _ => self.invalid_operands(op, left, right),
        }
    }

    pub fn invalid_operands(
        &self,
        op: BinaryOp,
        left: Typed<'a>,
        right: Typed<'a>,
    ) -> Checked<Typed<'a>> {
        self.fail(format!(
            "invalid operands to '{}' ('{}' and '{}')",
            op.spelling(),
            left.ty,
            right.ty
        ))
    }

    fn real_binary(&self, op: BinaryOp, left: Typed<'a>, right: Typed<'a>) -> Checked<Typed<'a>> {
        if op.is_shift() {
            let left = self.promote(left);
            if right
                .integer()
                .is_some_and(|count| !(0..8 * i128::from(left.ty.bytes())).contains(&count))
            {
                self.warn(
                    Warning::ShiftCountOverflow,
                    format!("the shift count is out of range for '{}'", left.ty),
                );
            }
            return Ok(self.arithmetic(op, left, right));
        }
        let ty = self.common_real_type(left, right)?;
        let convert = |it| {
            if ty.is_floating() { self.convert_implicitly(it, ty) } else { self.convert(it, ty) }
        };
        let (left, right) = (convert(left), convert(right));
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && right.integer() == Some(0) {
            self.warn(Warning::DivByZero, "division by zero");
        }
        let result =
            self.contracted(op, left, right).unwrap_or_else(|| self.arithmetic(op, left, right));
        let exact =
            left.integer().zip(right.integer()).filter(|_| ty.is_signed()).and_then(|(a, b)| {
                match op {
                    BinaryOp::Add => Some(a + b),
                    BinaryOp::Sub => Some(a - b),
                    BinaryOp::Mul => Some(a * b),
                    _ => None,
                }
            });
        if let Some(exact) = exact.filter(|&exact| result.integer() != Some(exact)) {
            self.warn(Warning::Overflow, format!("the result, {exact}, overflows '{ty}'"));
        }
        Ok(result)
    }

    /// Under `FP_CONTRACT ON`, a sum with a product in it is one operation (C17 6.5p8).
    fn contracted(&self, op: BinaryOp, left: Typed<'a>, right: Typed<'a>) -> Option<Typed<'a>> {
        let signed = |term| if op == BinaryOp::Sub { self.negate(term) } else { term };
        let operands = match (left.kind, right.kind) {
            _ if !self.float_mode.contracts || !matches!(op, BinaryOp::Add | BinaryOp::Sub) => {
                return None;
            }
            (ExprKind::Op(Op::FMul, &[a, b]), _) => [a, b, signed(right)],
            (_, ExprKind::Op(Op::FMul, &[a, b])) => [signed(a), b, left],
            _ => return None,
        };
        Some(self.op(Op::FMulAdd, left.ty, &operands))
    }

    /// `sizeof`, which GNU makes 1 for `void` and for functions.
    pub fn size_of(&self, ty: Type<'a>) -> Checked<Typed<'a>> {
        let count = match (ty.size(), ty.kind()) {
            (Some(size), _) => return Ok(self.constant(self.types.size, size)),
            (_, Kind::Void | Kind::Function(_)) => return Ok(self.constant(self.types.size, 1)),
            (_, Kind::Array(_, Length::Fixed(count))) => self.constant(self.types.size, count),
            (_, Kind::Array(_, Length::Variable(count))) => self.load(self.place_of(count)),
            _ => return self.fail(format!("the size of incomplete type '{ty}' is not known")),
        };
        Ok(self.arithmetic(BinaryOp::Mul, count, self.size_of(ty.element())?))
    }

    fn stride(&self, pointer: Typed<'a>) -> Checked<Typed<'a>> {
        Ok(self
            .convert(self.size_of(pointer.ty.pointee().unwrap_or(pointer.ty))?, self.types.ptrdiff))
    }

    /// C17 6.5.6p8: `pointer + index` or `pointer - index`.
    pub fn offset(&self, op: BinaryOp, pointer: Typed<'a>, index: Typed<'a>) -> Checked<Typed<'a>> {
        let (index, stride) = (self.convert(index, self.types.ptrdiff), self.stride(pointer)?);
        let bytes = if stride.constant() == Some(1) {
            index
        } else {
            self.arithmetic(BinaryOp::Mul, index, stride)
        };
        Ok(self.add_bytes(pointer, if op == BinaryOp::Sub { self.negate(bytes) } else { bytes }))
    }

    fn difference(&self, left: Typed<'a>, right: Typed<'a>) -> Checked<Typed<'a>> {
        let (bytes, stride) =
            (self.op(Op::ISub, self.types.ptrdiff, &[left, right]), self.stride(left)?);
        // The division is exact, so a shift does it even for a negative distance.
        Ok(match stride.constant() {
            Some(1) => bytes,
            Some(size) if size.is_power_of_two() => {
                self.with_constant(BinaryOp::Shr, bytes, size.ilog2().into())
            }
            _ => self.arithmetic(BinaryOp::Div, bytes, stride),
        })
    }

    fn compare_pointers(&self, op: BinaryOp, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let (a, b) = (left.ty, right.ty);
        match (a.pointee(), b.pointee()) {
            _ if self.is_null_constant(left) || self.is_null_constant(right) => {}
            (Some(x), Some(y)) if x.is_like(y) || x.is_void() || y.is_void() => {}
            (Some(_), Some(_)) => {
                self.warn(
                    Warning::CompareDistinctPointerTypes,
                    format!("comparison of distinct pointer types '{a}' and '{b}'"),
                );
            }
            _ => self.warn(
                Warning::IntConversion,
                format!("comparison between a pointer and an integer ('{a}' and '{b}')"),
            ),
        }
        let ty = if a.is_pointer() { a } else { b };
        self.arithmetic(op, self.convert(left, ty), self.convert(right, ty))
    }

    /// C17 6.5.15.
    pub fn conditional(
        &self,
        condition: Typed<'a>,
        then: Typed<'a>,
        other: Typed<'a>,
    ) -> Checked<Typed<'a>> {
        let (a, b) = (then.ty, other.ty);
        let mismatch = || format!("the arms of '?:' have the types '{a}' and '{b}'");
        let ty = match (a.pointee(), b.pointee()) {
            _ if a.is_arithmetic() && b.is_arithmetic() => {
                let real = self.common_real_type(then, other)?;
                if a.is_complex() || b.is_complex() { self.types.complex(real) } else { real }
            }
            _ if a.is_void() || b.is_void() => self.types.void,
            (Some(_), _) if self.is_null_constant(other) => a,
            (_, Some(_)) if self.is_null_constant(then) => b,
            (Some(x), Some(y)) => {
                if !(x.is_like(y) || x.is_void() || y.is_void()) {
                    self.warn(Warning::IncompatiblePointerTypes, mismatch());
                }
                let pointee =
                    if x.is_like(y) { self.types.composite(x, y) } else { self.types.void };
                self.types.pointer(pointee.with(x.qualifiers | y.qualifiers))
            }
            (Some(_), None) | (None, Some(_)) if a.is_integer() || b.is_integer() => {
                self.warn(Warning::IntConversion, mismatch());
                if a.is_pointer() { a } else { b }
            }
            _ if a.is_like(b) => a,
            _ => return self.fail(mismatch()),
        };
        let chosen = self.choose(condition, self.convert(then, ty), self.convert(other, ty));
        Ok(if ty.ir().is_some() { self.retype(chosen, ty) } else { chosen })
    }

    pub fn simple_assignment(&self, place: Typed<'a>, value: Typed<'a>) -> Checked<Typed<'a>> {
        self.check_modifiable(place)?;
        Ok(self.assign(place, self.convert_as_if_assigned(value, place.ty, Purpose::Assigning)?))
    }

    /// `place op= operand`, and with `gives_old` also `place++`.
    pub fn compound_assignment(
        &self,
        op: BinaryOp,
        place: Typed<'a>,
        mut operand: Typed<'a>,
        gives_old: bool,
    ) -> Checked<Typed<'a>> {
        self.check_modifiable(place)?;
        if operand.ty.is_pointer() || operand.ty.is_void() {
            return self.invalid_operands(op, place, operand);
        }
        // The operand's effects come before the place is read, and just once even if that is retried.
        let mut setup = Setup::new();
        if operand.has_effects || place.ty.is(Qualifiers::ATOMIC) {
            operand = self.save(
                if operand.ty.is_integer() { self.promote(operand) } else { operand },
                &mut setup,
            );
        }
        let current = self.load(place);
        let old = self.arena.alloc(Expr { kind: ExprKind::Old, has_effects: false, ..*current });
        let result = self.binary(op, self.convert(old, self.promoted_type(current)), operand)?;
        if result.ty.is_vector() && !place.ty.is_vector() {
            return self.invalid_operands(op, place, operand);
        }
        Ok(self.after(&setup, self.update(place, self.convert(result, place.ty), gives_old)))
    }

    /// C17 6.3.2.1p1.
    pub fn check_modifiable(&self, place: Typed<'a>) -> Checked<()> {
        let ty = place.ty;
        let layout = ty.record().and_then(|record| record.layout.get());
        match place.kind {
            _ if !place.is_lvalue() || ty.is_function() => {
                self.fail("expression is not assignable")
            }
            _ if ty.is_array() => self.fail(format!("cannot assign to an array of type '{ty}'")),
            _ if !ty.is_complete() => self.fail(format!("cannot assign to incomplete type '{ty}'")),
            ExprKind::Object(object) if ty.is(Qualifiers::CONST) => {
                self.report.error(
                    self.here,
                    format!("cannot assign to const variable '{}'", object.text()),
                );
                self.report.note(object.loc.get(), "it is declared here");
                Err(super::Reported)
            }
            _ if ty.is(Qualifiers::CONST) => {
                self.fail(format!("cannot assign to a read-only location of type '{ty}'"))
            }
            _ if layout.is_some_and(|it| it.has_const_member) => {
                self.fail(format!("cannot assign to '{ty}', which has a const member"))
            }
            _ => Ok(()),
        }
    }
}
