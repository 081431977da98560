//! Conversions (C17 6.3): which happen by themselves, which a cast may ask for, and what they do.

use super::{Checked, Sema, Typed};
use crate::ast::BinaryOp;
use crate::diagnostic::Warning;
use crate::tree::{Entry, ExprKind, Initializer, Storage, Traits};
use crate::types::{Floating, Kind, Qualifiers, Rank, Type};
use minicc_mid::fold;
use minicc_mid::ir::Op;
use std::cmp::Ordering;

/// Why a value is being converted as if by assignment.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assigning,
    Initializing,
    Passing,
    Returning,
}

impl Purpose {
    fn describe(self, from: Type, to: Type) -> String {
        match self {
            Purpose::Assigning => format!("assigning '{from}' to '{to}'"),
            Purpose::Initializing => format!("initializing '{to}' with '{from}'"),
            Purpose::Passing => format!("passing '{from}' to a parameter of type '{to}'"),
            Purpose::Returning => format!("returning '{from}' from a function that returns '{to}'"),
        }
    }
}

impl<'a> Sema<'a> {
    /// C17 6.3.2.1: a place gives its contents, but an array or a function gives its address.
    pub fn rvalue(&self, expr: Typed<'a>) -> Checked<Typed<'a>> {
        match expr.ty.kind() {
            _ if !expr.is_place() => Ok(expr),
            Kind::Function(_) => Ok(self.address(expr, expr.ty)),
            Kind::Array(..) => {
                self.check_not_register(expr)?;
                let element = expr.ty.element();
                // An array in a packed struct has elements that are less aligned than their type.
                let is_packed = expr.align() < element.align();
                Ok(self.address(
                    expr,
                    if is_packed { self.types.realigned(element, expr.align()) } else { element },
                ))
            }
            Kind::Void => Ok(self.retype(self.address(expr, expr.ty), self.types.void)),
            _ if !expr.ty.is_complete() => {
                self.fail_at(expr.loc, format!("the type '{}' is incomplete", expr.ty))
            }
            _ => Ok(self.load(expr)),
        }
    }

    pub fn check_not_register(&self, place: Typed<'a>) -> Checked<()> {
        match place.object().filter(|object| object.has(Traits::REGISTER)) {
            Some(object) => self
                .fail(format!("cannot take the address of register variable '{}'", object.text())),
            None => Ok(()),
        }
    }

    /// C17 6.3.1.1p2: anything narrower than `int` is computed as `int`, and `__fp16` as `float`.
    pub fn promoted_type(&self, value: Typed<'a>) -> Type<'a> {
        let width = bit_field_width(value);
        match value.ty.integer() {
            Some((rank, _)) if rank < Rank::Int || width.is_some_and(|width| width < 32) => {
                self.types.int
            }
            Some((_, is_signed)) if width == Some(32) => self.types.integer(Rank::Int, is_signed),
            Some((rank, is_signed)) if matches!(value.ty.kind(), Kind::Enum(_)) => {
                self.types.integer(rank, is_signed)
            }
            _ if value.ty.floating() == Some(Floating::StoredHalf) => {
                self.types.floating(Floating::Float)
            }
            _ => value.ty,
        }
    }

    pub fn promote(&self, value: Typed<'a>) -> Typed<'a> {
        self.convert(value, self.promoted_type(value))
    }

    /// C17 6.5.2.2p6: the type in which an argument travels when no prototype gives one.
    pub fn argument_type(&self, ty: Type<'a>) -> Type<'a> {
        match ty.is_promotable() {
            true if ty.is_floating() => self.types.floating(Floating::Double),
            true => self.types.int,
            false => ty,
        }
    }

    /// C17 6.3.1.8, the usual arithmetic conversions: the real type in which two operands meet.
    pub fn common_real_type(&self, left: Typed<'a>, right: Typed<'a>) -> Checked<Type<'a>> {
        let (a, b) = (self.promoted_type(left).element(), self.promoted_type(right).element());
        let (Some((a_rank, a_signed)), Some((b_rank, b_signed))) = (a.integer(), b.integer())
        else {
            let (low, high) = (a.floating().min(b.floating()), a.floating().max(b.floating()));
            if (low, high) == (Some(Floating::BFloat), Some(Floating::Half)) {
                return self.fail("mixing '_Float16' with '__bf16' needs a cast");
            }
            return Ok(if a.floating() == high { a } else { b });
        };
        let (higher, lower) = if a_rank >= b_rank { (a, b) } else { (b, a) };
        let holds_both =
            a_signed == b_signed || !higher.is_signed() || higher.bytes() > lower.bytes();
        Ok(if holds_both { higher } else { self.types.integer(a_rank.max(b_rank), false) })
    }

    /// Converts between scalar types, or to `void`. The caller has checked that this is allowed.
    pub fn convert(&self, value: Typed<'a>, to: Type<'a>) -> Typed<'a> {
        let (from, to) = (value.ty, to.unqualified());
        if from.is_like(to) {
            return value;
        }
        if to.is_bool() {
            return self.op(Op::INe, to, &[self.truth(value), self.int(0)]);
        }
        if !to.is_void() && (from.is_complex() || to.is_complex()) {
            return self.convert_complex(value, to);
        }
        let (Some(from_ir), Some(to_ir)) = (from.ir(), to.ir()) else {
            return self.retype(value, to);
        };
        let by_way_of = |middle| self.convert(self.convert(value, middle), to);
        let op = match (from_ir.is_float(), to_ir.is_float(), from_ir.bits().cmp(&to_ir.bits())) {
            _ if from_ir == to_ir => return self.retype(value, to),
            (false, false, Ordering::Less) if from.is_signed() => Op::SExt,
            (false, false, Ordering::Less) => Op::ZExt,
            (false, false, _) => Op::Trunc,
            (true, true, Ordering::Less) => Op::FExt,
            (true, true, Ordering::Greater) => Op::FTrunc,
            (true, true, Ordering::Equal) => {
                return by_way_of(self.types.floating(Floating::Float));
            }
            (false, true, _) if from_ir.bits() < 32 => return by_way_of(self.types.int),
            (true, false, _) if to_ir.bits() < 32 => return by_way_of(self.types.int),
            (false, true, _) if from.is_signed() => Op::SIToFP,
            (false, true, _) => Op::UIToFP,
            (true, false, _) if to.is_signed() => Op::FPToSI,
            (true, false, _) => Op::FPToUI,
        };
        self.op(op, to, &[value])
    }

    /// A conversion that the programmer did not write, and might not want.
    pub fn convert_implicitly(&self, value: Typed<'a>, to: Type<'a>) -> Typed<'a> {
        let (from, converted) = (value.ty, self.convert(value, to));
        let is_infinite = |it: Typed| {
            let float = it.ty.floating().map(Floating::ir).zip(it.constant());
            float.is_some_and(|(ir, bits)| bits & !ir.sign_bit() == fold::infinity(ir))
        };
        if from.floating() < Some(Floating::Double)
            && from.is_floating()
            && to.floating() >= Some(Floating::Double)
        {
            self.report.warn(
                Warning::DoublePromotion,
                value.loc,
                format!("implicit conversion from '{from}' to '{to}'"),
            );
        } else if is_infinite(converted) && !is_infinite(value) {
            self.report.warn(
                Warning::Overflow,
                value.loc,
                format!("the constant is too large for '{to}', and becomes infinity"),
            );
        } else if let (Some(old), Some(new)) = (value.integer(), converted.integer())
            && !to.is_bool()
            && !(-(1 << (8 * to.bytes())) / 2..1 << (8 * to.bytes())).contains(&old)
        {
            self.report.warn(
                Warning::Overflow,
                value.loc,
                format!("conversion to '{to}' changes {old} to {new}"),
            );
        }
        converted
    }

    /// An `int` that is 1 if the scalar is not zero, and otherwise 0.
    pub fn truth(&self, value: Typed<'a>) -> Typed<'a> {
        match value.ty.is_complex() {
            true => self.complex_truth(value),
            false if value.is_truth_value() && value.ty.is_like(self.types.int) => value,
            false => self.with_constant(BinaryOp::Ne, value, 0),
        }
    }

    /// C17 6.3.2.3p3.
    pub fn is_null_constant(&self, value: Typed<'a>) -> bool {
        let is_void_pointer =
            value.ty.pointee().is_some_and(|pointee| pointee.is_compatible(self.types.void));
        value.constant() == Some(0) && (value.ty.is_integer() || is_void_pointer)
    }

    /// C17 6.5.16.1.
    pub fn convert_as_if_assigned(
        &self,
        value: Typed<'a>,
        to: Type<'a>,
        purpose: Purpose,
    ) -> Checked<Typed<'a>> {
        let (from, to) = (value.ty, to.unqualified());
        let complain = |warning, what: &str| {
            self.report.warn(warning, value.loc, format!("{} {what}", purpose.describe(from, to)));
        };
        match (from.pointee(), to.pointee()) {
            _ if from.is_arithmetic() && to.is_arithmetic() => {
                return Ok(self.convert_implicitly(value, to));
            }
            (_, Some(_)) if self.is_null_constant(value) => {}
            (Some(_), None) if to.is_bool() => {}
            (Some(source), Some(target)) => {
                let atomic = |ty: Type| ty.is(Qualifiers::ATOMIC);
                let is_generic = source.is_void() || target.is_void();
                if is_generic || source.is_like(target) && atomic(source) == atomic(target) {
                    if !(target.qualifiers | Qualifiers::ATOMIC).contains(source.qualifiers) {
                        complain(Warning::DiscardedQualifiers, "discards qualifiers");
                    }
                } else if differ_only_in_sign(source, target) {
                    complain(Warning::PointerSign, "changes the sign of what it points to");
                } else {
                    complain(Warning::IncompatiblePointerTypes, "mixes incompatible pointer types");
                }
            }
            (None, Some(_)) if from.is_integer() => {
                complain(Warning::IntConversion, "makes a pointer from an integer")
            }
            (Some(_), None) if to.is_integer() => {
                complain(Warning::IntConversion, "makes an integer from a pointer")
            }
            _ if from.is_like(to) && !to.is_void() => {}
            _ if from.is_vector()
                && to.is_vector()
                && differ_only_in_sign(from.element(), to.element())
                && from.size() == to.size() =>
            {
                return Ok(self.reinterpret(value, to));
            }
            _ => {
                return self.fail_at(
                    value.loc,
                    format!("incompatible types when {}", purpose.describe(from, to)),
                );
            }
        }
        Ok(self.convert(value, to))
    }

    /// C17 6.5.4.
    pub fn cast(&self, value: Typed<'a>, to: Type<'a>) -> Checked<Typed<'a>> {
        let (from, to) = (value.ty, to.unqualified());
        let is_address = |ty: Type| ty.is_pointer() || ty.is_integer();
        let is_bits = |ty: Type| ty.is_vector() || ty.is_integer();
        if to.is_void()
            || from.is_arithmetic() && to.is_arithmetic()
            || is_address(from) && is_address(to)
        {
            // Even to the same type, a cast leaves no trace of a bit-field's width.
            let converted = self.convert(value, to);
            Ok(if to.is_complex() { converted } else { self.retype(converted, to) })
        } else if from.is_like(to) {
            Ok(value)
        } else if is_bits(from) && is_bits(to) && from.size() == to.size() {
            Ok(self.reinterpret(value, to))
        } else if to.record().is_some_and(|it| {
            it.is_union && it.members().iter().any(|member| member.ty.is_like(from))
        }) {
            Ok(self.union_of(value, to))
        } else {
            self.fail(format!("cannot cast '{from}' to '{to}'"))
        }
    }

    /// The union that holds `value`.
    pub fn union_of(&self, value: Typed<'a>, union: Type<'a>) -> Typed<'a> {
        let entries = self.list(&[Entry::Value { offset: 0, bits: None, value }]);
        let initializer = self.arena.alloc(Initializer { starts_as_zeros: true, entries });
        self.load(self.node(
            ExprKind::Literal(self.new_object(None, union, Storage::Automatic), initializer),
            union,
        ))
    }

    /// The bytes of a vector or an integer, as another of the same size.
    fn reinterpret(&self, value: Typed<'a>, to: Type<'a>) -> Typed<'a> {
        match value.ty.is_vector() {
            true => self.load(self.part(value, 0, None, to)),
            false => self.node(ExprKind::Compose(self.list(&[value])), to),
        }
    }
}

fn differ_only_in_sign(a: Type, b: Type) -> bool {
    let rank = |ty: Type| {
        ty.integer().map(|(rank, _)| if rank == Rank::PlainChar { Rank::Char } else { rank })
    };
    a.is_integer() && rank(a) == rank(b) && a.is(Qualifiers::ATOMIC) == b.is(Qualifiers::ATOMIC)
}

/// The width of the bit-field that a value has come from.
fn bit_field_width(value: Typed) -> Option<u8> {
    match value.kind {
        ExprKind::Load(place) | ExprKind::Assign(place, _) | ExprKind::Update { place, .. } => {
            Some(place.bit_field()?.width)
        }
        ExprKind::Comma(_, last) => bit_field_width(last),
        _ => None,
    }
}
