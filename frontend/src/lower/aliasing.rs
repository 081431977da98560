//! What the type of an access promises about the memory that it touches (C17 6.5p7).
//!
//! As in gcc, any member of a union may be read, provided that the access goes through the union.

use crate::tree::{Expr, ExprKind};
use crate::types::{Kind, Type as CType};
use minicc_mid::ir::{Holds, Op, Type};

pub fn holds(place: &Expr) -> Holds {
    match place.ty.ir() {
        None | Some(Type::I8) => Holds::Anything,
        _ if place.bit_field().is_some() || is_in_union(place) => Holds::Anything,
        _ if place.ty.is_pointer() => Holds::Pointer,
        Some(Type::I16) => Holds::Short,
        Some(Type::I32) => Holds::Int,
        Some(Type::F16 | Type::BF16) => Holds::Half,
        Some(Type::F32) => Holds::Float,
        Some(Type::F64) => Holds::Double,
        Some(_) => Holds::Long,
    }
}

/// Follows the members and subscripts that name a place back to where they start.
fn is_in_union(mut expr: &Expr) -> bool {
    loop {
        expr = match expr.kind {
            ExprKind::Part(whole, offset, _) if has_union_at(whole.ty, offset) => return true,
            // The address of a first member is that of the whole, under another type.
            ExprKind::Retype(inner) if inner.ty.pointee().is_some_and(|it| has_union_at(it, 0)) => {
                return true;
            }
            ExprKind::Part(inner, ..)
            | ExprKind::Deref(inner)
            | ExprKind::Address(inner)
            | ExprKind::Retype(inner)
            | ExprKind::Op(Op::PtrAdd, &[inner, _]) => inner,
            _ => return has_union_at(expr.ty, 0),
        }
    }
}

/// Vectors count too: programs move all kinds of data as them.
fn has_union_at(ty: CType, offset: u64) -> bool {
    match ty.kind() {
        Kind::Vector(..) => true,
        Kind::Array(element, _) => {
            has_union_at(element, offset % element.size().unwrap_or(1).max(1))
        }
        Kind::Record(record) => {
            let started = record.members().partition_point(|member| member.offset <= offset);
            let member = record.members()[..started].last();
            record.is_union || member.is_some_and(|it| has_union_at(it.ty, offset - it.offset))
        }
        _ => false,
    }
}
