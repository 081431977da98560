//! The DAG combiner: after legalization, rewrites the value graph toward the target's instructions,
//! and cleans up what legalization left. No rule may create an operation that is not legal.

use crate::Target;
use crate::legalize::Action;
use minicc_mid::ir::*;
use minicc_mid::passes::simplify::Simplify;
use minicc_mid::rewrite::{Rewriter, Step, rewrite};
use minicc_mid::rules::BuiltIn;

pub static GPU_COMBINES: BuiltIn =
    BuiltIn::new("gpu/combine.rules", include_str!("gpu/combine.rules"));
pub static AMDGCN_COMBINES: BuiltIn =
    BuiltIn::new("amdgcn/combine.rules", include_str!("amdgcn/combine.rules"));
pub static ARM_COMBINES: BuiltIn =
    BuiltIn::new("arm/combine.rules", include_str!("arm/combine.rules"));

pub fn run(func: &mut Function, target: Target) {
    rewrite(func, &Combiner(target));
}

struct Combiner(Target);

impl Step for Combiner {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let tables: &[&BuiltIn] = match self.0 {
            target if target.is_amdgcn() => &[&GPU_COMBINES, &AMDGCN_COMBINES],
            target if target.is_gpu() => &[&GPU_COMBINES],
            _ => &[&ARM_COMBINES],
        };
        Simplify
            .pure(rewriter, pure, ty)
            .or_else(|| tables.iter().find_map(|table| table.apply(rewriter, pure, ty)))
    }

    fn allows(&self, op: Op, ty: Type, from: Type) -> bool {
        self.0.action(op, ty, from) == Action::Legal
    }

    fn terminator(&self, rewriter: &mut Rewriter, terminator: &mut Terminator) {
        Simplify.terminator(rewriter, terminator);
    }
}
