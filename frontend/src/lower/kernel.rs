//! What the IR forgets about a kernel's parameters, and whoever launches it wants to know.

use crate::tree::{Body, Object};
use crate::types::{Kind, Qualifiers, Type};
use minicc_mid::ir;

pub struct KernelInfo {
    pub name: String,
    pub params: Vec<KernelParam>,
}

pub struct KernelParam {
    pub name: String,
    pub is_pointer: bool,
    /// Whether what it points to is `const`.
    pub is_const: bool,
    /// The first scalar in the parameter, or in what it points to, and whether that is signed.
    pub element: Option<(ir::Type, bool)>,
}

impl KernelInfo {
    pub(super) fn of(kernel: &Object, body: &Body) -> Self {
        let describe = |parameter: &&Object| {
            let (ty, pointee) = (parameter.ty.get(), parameter.ty.get().pointee());
            KernelParam {
                name: parameter.text().to_owned(),
                is_pointer: pointee.is_some(),
                is_const: pointee.is_some_and(|it| it.is(Qualifiers::CONST)),
                element: first_scalar(pointee.unwrap_or(ty)),
            }
        };
        Self {
            name: kernel.symbol_name().to_owned(),
            params: body.parameters.iter().map(describe).collect(),
        }
    }
}

fn first_scalar(ty: Type) -> Option<(ir::Type, bool)> {
    match ty.kind() {
        Kind::Record(record) => first_scalar(record.members().first()?.ty),
        Kind::Array(..) | Kind::Vector(..) | Kind::Complex(_) => first_scalar(ty.element()),
        _ => Some((ty.ir()?, ty.is_signed())),
    }
}
