//! Legalization: rewrites what a target cannot do into what it can.
//!
//! A target answers, from a table, what to do with each operation at each type. The work is done
//! in steps that each finish before the next begins, and the IR between them prints, verifies and
//! runs. A step also deals with anything of an earlier step's kind that its own rewrites create.

pub mod abi;
pub mod control_flow;
pub mod memory;
mod soften;
mod split;

use crate::Target;
use minicc_mid::ir::*;
use minicc_mid::rewrite::{Rewriter, Step, rewrite};
use minicc_mid::rules::BuiltIn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Legal,
    /// Do it in a wider type.
    Promote(Type),
    /// Rewrite it by a rule.
    Expand,
    /// Call the runtime.
    Libcall,
}

/// In the order that they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    PromoteHalf,
    SoftenFloat,
    CallDivision,
    SplitI64,
    ExpandOps,
}

pub static FLOAT_EXPANSIONS: BuiltIn =
    BuiltIn::new("legalize/float.rules", include_str!("float.rules"));
pub static I64_EXPANSIONS: BuiltIn = BuiltIn::new("legalize/i64.rules", include_str!("i64.rules"));
pub static INTEGER_EXPANSIONS: BuiltIn =
    BuiltIn::new("legalize/integer.rules", include_str!("integer.rules"));

/// Each 16-bit float operation that the target lacks is done in `f32`, and rounded back at once.
pub fn promote_half(func: &mut Function, target: Target) {
    run(func, target, Stage::PromoteHalf);
}

/// Each float operation that the target lacks becomes integer operations or a call. With no float
/// registers at all, floats then become the integers that hold their bits.
pub fn soften_float(func: &mut Function, target: Target) {
    run(func, target, Stage::SoftenFloat);
    if !target.is_gpu() {
        soften::retype_floats(func);
    }
}

pub fn call_division(func: &mut Function, target: Target) {
    run(func, target, Stage::CallDivision);
}

/// Each 64-bit operation that the target lacks becomes a `pair` of 32-bit ones. With no 64-bit
/// registers, loads, stores and block parameters are split too.
pub fn split_i64(func: &mut Function, target: Target) {
    if target.is_gpu() {
        run(func, target, Stage::SplitI64);
    } else if split::split_storage(func) {
        rewrite(func, &Legalizer { target, stage: Stage::SplitI64 });
    }
}

/// Deals with all that is left: narrow integers, remainders, bit counting.
pub fn expand_ops(func: &mut Function, target: Target) -> Result<(), Error> {
    if !run(func, target, Stage::ExpandOps) {
        return Ok(());
    }
    let illegal = func
        .instructions()
        .find(|&value| action(func, value, target).is_some_and(|it| it.1 != Action::Legal));
    illegal.map_or(Ok(()), |value| {
        let name = func.as_pure(value).map_or("", |pure| pure.op.name());
        let message =
            format!("'{name}' of {} is not supported on this target", func.ty(value).spelling());
        Err(Error::new(func.loc(value), message))
    })
}

/// Whether `value` is a pure operation that takes the target an instruction or two.
pub fn is_cheap(func: &Function, value: Value, target: Target) -> bool {
    func.as_pure(value).is_some_and(|Pure { op, args, .. }| match op {
        Op::SDiv | Op::UDiv | Op::FDiv | Op::FSqrt => false,
        Op::FNeg | Op::FAbs => true,
        _ => target.action(op, func.ty(value), func.ty(args[0])) == Action::Legal,
    })
}

/// The action for an integer operation of up to 32 bits, on a target whose registers have that many
/// and leave the bits above a narrower value unspecified.
pub fn narrow_action(op: Op, from: Type) -> Action {
    use Op::*;
    match op {
        ShlByte | LShrByte | AShrByte | ClampByte => Action::Expand,
        _ if !matches!(from, Type::I8 | Type::I16) => Action::Legal,
        Clz | Ctz | BSwap | UMulH | SMulH | Carry => Action::Expand,
        SDiv | UDiv | SRem | URem | LShr | AShr | Popcnt => Action::Promote(Type::I32),
        _ if op.is_int_comparison() => Action::Promote(Type::I32),
        _ => Action::Legal,
    }
}

/// Tells whether there was anything to do.
fn run(func: &mut Function, target: Target, stage: Stage) -> bool {
    let is_due = |(due, action)| action != Action::Legal && due <= stage;
    let may_be_due = |&value: &Value| {
        func.as_pure(value).is_some_and(|pure| stage > Stage::SoftenFloat || pure.op.is_float())
    };
    let has_work = func
        .instructions()
        .filter(may_be_due)
        .any(|value| action(func, value, target).is_some_and(is_due));
    if has_work {
        rewrite(func, &Legalizer { target, stage });
    }
    has_work
}

fn action(func: &Function, value: Value, target: Target) -> Option<(Stage, Action)> {
    func.as_pure(value).map(|pure| plan(target, pure.op, func.ty(value), func.ty(pure.args[0])))
}

fn plan(target: Target, op: Op, ty: Type, from: Type) -> (Stage, Action) {
    let action = target.action(op, ty, from);
    let stage = match action {
        Action::Promote(_) if op.is_float() => Stage::PromoteHalf,
        _ if op.is_float() => Stage::SoftenFloat,
        Action::Libcall => Stage::CallDivision,
        _ if ty.bits() == 64 || from == Type::I64 => Stage::SplitI64,
        _ => Stage::ExpandOps,
    };
    (stage, action)
}

struct Legalizer {
    target: Target,
    stage: Stage,
}

impl Step for Legalizer {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let from = rewriter.func.ty(pure.args[0]);
        match plan(self.target, pure.op, ty, from) {
            (stage, _) if stage > self.stage => None,
            // Taking a half of a pair is legal, and should still cancel.
            (_, Action::Legal) if matches!(pure.op, Op::Trunc | Op::High) => {
                I64_EXPANSIONS.apply(rewriter, pure, ty)
            }
            (_, Action::Legal) => None,
            (_, Action::Promote(wide)) => {
                let message = || {
                    format!(
                        "{} of {} is done in {}",
                        pure.op.name(),
                        if ty.is_float() && !from.is_float() { ty } else { from }.spelling(),
                        wide.spelling()
                    )
                };
                rewriter.attempt("promote", message, |rewriter| promote(rewriter, pure, ty, wide))
            }
            (_, Action::Libcall) => call_routine(rewriter, pure, ty),
            (Stage::SoftenFloat, Action::Expand) => FLOAT_EXPANSIONS.apply(rewriter, pure, ty),
            (Stage::SplitI64, Action::Expand) => I64_EXPANSIONS.apply(rewriter, pure, ty),
            (_, Action::Expand) => INTEGER_EXPANSIONS.apply(rewriter, pure, ty),
        }
    }
}

/// Widens the narrow operands, does the operation, and narrows the result if it was narrow.
fn promote(rewriter: &mut Rewriter, mut pure: Pure, ty: Type, wide: Type) -> Value {
    let is_narrow =
        |ty: Type| ty.is_float() == wide.is_float() && (8..wide.bits()).contains(&ty.bits());
    let (widen, narrow) = match pure.op {
        _ if wide.is_float() => (Op::FExt, Op::FTrunc),
        Op::SDiv | Op::SRem | Op::AShr | Op::SLt | Op::SLe => (Op::SExt, Op::Trunc),
        _ => (Op::ZExt, Op::Trunc),
    };
    for operand in &mut pure.args[..pure.op.arity()] {
        if is_narrow(rewriter.func.ty(*operand)) {
            *operand = rewriter.op(widen, wide, &[*operand]);
        }
    }
    if !is_narrow(ty) {
        return rewriter.build(pure, ty);
    }
    let result = rewriter.build(pure, wide);
    rewriter.op(narrow, ty, &[result])
}

pub fn call_routine(rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
    let from = rewriter.func.ty(pure.args[0]);
    let routine = Routine::with_meaning(Meaning::Pure { op: pure.op, from, to: ty })?;
    let call = routine.call(pure.operands(), rewriter.func.pointer);
    if ty != Type::I1 {
        return Some(rewriter.emit(call, ty));
    }
    let (answer, zero) = (rewriter.emit(call, Type::I32), rewriter.func.bits(Type::I32, 0));
    Some(rewriter.op(Op::INe, ty, &[answer, zero]))
}
