//! Folds constants, numbers values, and applies the algebraic rules that suit every target.

use crate::ir::*;
use crate::rewrite::{Rewriter, Step, rewrite};
use crate::rules::BuiltIn;

pub static INTEGER_RULES: BuiltIn =
    BuiltIn::new("passes/integer.rules", include_str!("integer.rules"));
pub static FLOAT_RULES: BuiltIn = BuiltIn::new("passes/float.rules", include_str!("float.rules"));

pub fn run(func: &mut Function) {
    rewrite(func, &Simplify);
}

pub struct Simplify;

impl Step for Simplify {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        INTEGER_RULES.apply(rewriter, pure, ty).or_else(|| FLOAT_RULES.apply(rewriter, pure, ty))
    }

    fn other(&self, rewriter: &mut Rewriter, value: Value) -> Option<Value> {
        let func = &*rewriter.func;
        match &func[value] {
            Inst::Call(call) if call.callee == Callee::Indirect => {
                let Inst::Symbol(symbol) = func[*call.args.last()?] else { return None };
                let (signature, args) = (call.signature.clone(), call.arguments().into());
                let direct = Call { callee: Callee::Direct(symbol), signature, args };
                Some(rewriter.emit(Inst::Call(Box::new(direct)), func.ty(value)))
            }
            _ => None,
        }
    }

    fn terminator(&self, rewriter: &mut Rewriter, terminator: &mut Terminator) {
        if let Exit::Branch(condition) = &mut terminator.kind
            && let Some(opposite) = rewriter.func.as_not(*condition)
        {
            *condition = opposite;
            terminator.edges.swap(0, 1);
        }
    }
}
