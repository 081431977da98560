//! Naked functions, which have no frame and no return: the body is all the code that there is.

use super::Sema;
use crate::tree::{AsmPlace, Body, ExprKind, Intrinsic, Object, Stmt};
use crate::types::Qualifiers;

impl<'a> Sema<'a> {
    /// Refuses whatever might need a register or the stack.
    pub fn check_naked(&self, function: &Object<'a>, body: &Body<'a>) {
        let refuse = |loc, what| self.report.error(loc, format!("a naked function cannot {what}"));
        let needs_memory = |parameter: &&Object| {
            let ty = parameter.ty.get();
            ty.ir().is_none() || ty.is(Qualifiers::VOLATILE | Qualifiers::ATOMIC)
        };
        if self.is_gpu() {
            refuse(function.loc.get(), "be compiled for a GPU");
        } else if body.signature.is_variadic || body.parameters.iter().any(needs_memory) {
            refuse(
                function.loc.get(),
                "have variable arguments, or a parameter that is no plain scalar",
            );
        }
        let first_fault = body.statements.iter().find_map(|statement| match *statement {
            Stmt::Asm(asm) => {
                let is_plain =
                    asm.operands.iter().all(|it| matches!(it.place, AsmPlace::Immediate));
                (!is_plain).then_some(asm.loc)
            }
            Stmt::Expr(expr) => {
                let is_end = matches!(expr.kind, ExprKind::Intrinsic(Intrinsic::Unreachable, _));
                (expr.has_effects && !is_end).then_some(expr.loc)
            }
            Stmt::Define(object, _) => Some(object.loc.get()),
            Stmt::Return(_, _, loc) | Stmt::Goto(_, _, loc) => Some(loc),
            _ => Some(function.loc.get()),
        });
        if let Some(loc) = first_fault {
            refuse(loc, "hold anything but assembly whose operands are constants");
        }
    }
}
