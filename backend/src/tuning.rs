//! What the optimizer's passes are told of a target and a level: their limits and costs, and what
//! tidies up after each.

use crate::{Level, Settings, Target, arm, legalize};
use minicc_mid::analysis::Globals;
use minicc_mid::ir::{Function, Inst, Module, Op, Type, Value};
use minicc_mid::passes::inline::Limits;
use minicc_mid::passes::*;

pub fn simplify_control_flow(func: &mut Function, settings: &Settings) {
    simplify_cfg::run(func, &|func, value| legalize::is_cheap(func, value, settings.target));
}

pub fn inline_calls(module: &mut Module, settings: &Settings) {
    let limits = match settings.level {
        Level::O0 => Limits::NONE,
        _ if settings.target.is_gpu() => Limits::EAGER,
        Level::O1 | Level::Os => Limits::FOR_SIZE,
        Level::O2 => Limits::FOR_SPEED,
    };
    inline::run(module, limits, |func| clean_up(func, settings));
}

pub fn rotate_loops(func: &mut Function, settings: &Settings) {
    rotate::run(func, if settings.level == Level::O2 { 12 } else { 1 });
}

pub fn hoist_invariants(func: &mut Function, globals: &Globals, settings: &Settings) {
    let is_cheap = |func: &Function, value| legalize::is_cheap(func, value, settings.target);
    hoist::run(func, Some(globals), &is_cheap, 8);
}

/// The inline code needs many registers itself, so little of it is hoisted.
pub fn inline_float(func: &mut Function, settings: &Settings) {
    if arm::inline_float::run(func, settings.promote_half) {
        simplify::run(func);
        dead_code::run(func);
        hoist::run(func, None, &|_, _| true, 3);
        sink::run(func);
        simplify_control_flow(func, settings);
    }
}

/// On ARM a loop of calls, as soft float is, would gain little from unrolling for its size.
fn unrolling_cost(func: &Function, value: Value, target: Target) -> usize {
    let is_dear = match func[value] {
        Inst::Pure { op: Op::PtrAdd | Op::ZExt | Op::Trunc, .. } if !target.is_gpu() => return 0,
        // These stay unpacked, which is short.
        Inst::Pure { op: Op::FAdd | Op::FSub | Op::FMul, flags, .. }
            if flags.is_all() && func.ty(value) != Type::F64 && !target.is_gpu() =>
        {
            return 15;
        }
        Inst::Pure { op, .. } => op.is_float() && !legalize::is_cheap(func, value, target),
        ref other => matches!(other, Inst::Call(_)),
    };
    if is_dear && !target.is_gpu() { 48 } else { 1 }
}

/// On a GPU an array stays in registers only if every loop over it is unrolled.
pub fn unroll_loops(func: &mut Function, settings: &Settings) {
    let limit = if settings.target.is_gpu() { 1000 } else { 200 };
    let cost = |func: &Function, value| unrolling_cost(func, value, settings.target);
    unroll::run(func, limit, &cost, |func| clean_up(func, settings));
}

pub fn reduce_loop_strength(func: &mut Function, _: &Settings) {
    let size = func.value_count();
    reduce_strength::run(func);
    if func.value_count() > size {
        dead_code::run(func);
    }
}

/// A GPU hides the cost of a loop's test, so there only `#pragma unroll` counts.
pub fn unroll_loops_partly(func: &mut Function, settings: &Settings) {
    let (limit, size) = (if settings.target.is_gpu() { 0 } else { 72 }, func.value_count());
    unroll_partly::run(func, limit, &|func, value| unrolling_cost(func, value, settings.target));
    if func.value_count() > size {
        simplify::run(func);
        simplify_control_flow(func, settings);
        dead_code::run(func);
    }
}

/// Runs on each function that inlining or unrolling has changed. With its copied blocks merged
/// first, one round of simplifying is enough unless that frees some locals from memory.
pub fn clean_up(func: &mut Function, settings: &Settings) {
    let may_run = |name| settings.level != Level::O0 && !settings.disables(name);
    let tidy_branches = |func: &mut Function| {
        if may_run("simplify-cfg") {
            simplify_control_flow(func, settings)
        }
    };
    let simplify = |func: &mut Function| {
        if may_run("simplify") {
            simplify::run(func);
        }
        tidy_branches(func);
    };
    tidy_branches(func);
    simplify(func);
    if may_run("promote-locals") {
        let size = func.instructions().count();
        promote_locals::run(func);
        if func.instructions().count() != size {
            simplify(func);
        }
    }
    if !settings.disables("dead-code") {
        dead_code::run(func);
    }
}
