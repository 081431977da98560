//! Faster ways to the same bits than promoting and softening each float operation.

use minicc_mid::ir::*;
use minicc_mid::rewrite::{Rewriter, Step, rewrite};
use minicc_mid::rules::BuiltIn;

pub static SOFT_FLOAT_RULES: BuiltIn =
    BuiltIn::new("arm/soft_float.rules", include_str!("soft_float.rules"));

/// With `promote_half`, halves are left to be computed through `f32`.
pub fn run(func: &mut Function, promote_half: bool) {
    if func.instructions().any(|value| func.as_pure(value).is_some_and(|pure| pure.op.is_float())) {
        rewrite(func, &Shortcuts { promote_half });
    }
}

struct Shortcuts {
    promote_half: bool,
}

impl Step for Shortcuts {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let from = rewriter.func.ty(pure.args[0]);
        match (pure.op, from) {
            (_, Type::F16) if self.promote_half => None,
            (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv, Type::F16) => {
                crate::legalize::call_routine(rewriter, pure, ty)
            }
            (Op::FNe, _) => {
                let (equal, one) =
                    (rewriter.op(Op::FEq, ty, pure.operands()), rewriter.func.bits(ty, 1));
                Some(rewriter.op(Op::Xor, ty, &[equal, one]))
            }
            _ => SOFT_FLOAT_RULES.apply(rewriter, pure, ty),
        }
    }
}
