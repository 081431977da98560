//! The pipeline, as tables: the optimizer, legalization, and the passes over machine code.
//!
//! A pass does its one job. The loop over the tables, in `pipeline`, prints and verifies.

use crate::amdgcn::chip::Chip;
use crate::amdgcn::inputs::SharedMemory;
use crate::legalize::{self, control_flow};
use crate::machine::{Bank, MFunction, branches};
use crate::tuning::*;
use crate::{Level, Placement, Settings, amdgcn, arm, combine, divide, gpu, regalloc};
use minicc_mid::analysis::Globals;
use minicc_mid::ir::{Error, Function, Module};
use minicc_mid::passes::*;

pub struct Pass<Run> {
    pub name: &'static str,
    pub when: When,
    pub run: Run,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    Optimizing,
    /// Optimizing, and willing to make the code larger.
    ForSpeed,
    Arm,
    OptimizingArm,
    /// The code is position-independent.
    Movable,
    ForSpeedArm,
    Gpu,
    OptimizingGpu,
    GpuForSpeed,
    Amdgcn,
    OptimizingAmdgcn,
}

type Outcome = Result<(), Error>;

pub enum OnIr {
    Module(fn(&mut Module, &Settings)),
    Function(fn(&mut Function, &Settings)),

    /// One that asks about the module's variables.
    WithGlobals(fn(&mut Function, &Globals, &Settings)),
    /// One that may refuse the program.
    Checked(fn(&mut Function, &Settings) -> Outcome),
}

pub enum OnMachine {
    Plain(fn(&mut MFunction)),
    ForChip(fn(&mut MFunction, &Chip)),
    Fallible(fn(&mut MFunction, &Settings) -> Outcome),
}

const fn pass<Run>(name: &'static str, when: When, run: Run) -> Pass<Run> {
    Pass { name, when, run }
}

use OnIr::{Checked, Function as Each, Module as Whole, WithGlobals};
use OnMachine::{Fallible, ForChip, Plain};
use When::*;

const SIMPLIFY: Pass<OnIr> = pass("simplify", Optimizing, Each(|func, _| simplify::run(func)));
const SIMPLIFY_CFG: Pass<OnIr> = pass("simplify-cfg", Optimizing, Each(simplify_control_flow));
const PROMOTE_LOCALS: Pass<OnIr> =
    pass("promote-locals", Optimizing, Each(|func, _| promote_locals::run(func)));
const FORWARD_LOADS: Pass<OnIr> = pass(
    "forward-loads",
    Optimizing,
    WithGlobals(|func, globals, _| forward_loads::run(func, globals)),
);
const WIDEN_PARAMS: Pass<OnIr> =
    pass("widen-params", OptimizingArm, Each(|func, _| arm::widen::run(func)));
const DEAD_CODE: Pass<OnIr> = pass("dead-code", Always, Each(|func, _| dead_code::run(func)));

pub const OPTIMIZER: &[Pass<OnIr>] = &[
    SIMPLIFY,
    SIMPLIFY_CFG,
    PROMOTE_LOCALS,
    SIMPLIFY,
    SIMPLIFY_CFG,
    DEAD_CODE,
    pass(
        "tail-recursion",
        OptimizingArm,
        WithGlobals(|func, globals, _| tail_recursion::run(func, globals.symbols)),
    ),
    pass("find-hot", ForSpeedArm, Whole(|module, _| find_hot::run(module))),
    pass("inline", Always, Whole(inline_calls)),
    pass("dead-symbols", Always, Whole(|module, _| dead_symbols::run(module))),
    pass(
        "constant-arguments",
        Optimizing,
        Whole(|module, settings| constant_arguments::run(module, |func| clean_up(func, settings))),
    ),
    pass("gather-coordinates", OptimizingGpu, Each(|func, _| gpu::coordinates::run(func))),
    pass(
        "delay-escapes",
        ForSpeedArm,
        Each(|func, settings| {
            if delay_escapes::run(func) {
                promote_locals::run(func);
                simplify_control_flow(func, settings);
            }
        }),
    ),
    pass("merge-tests", OptimizingArm, Each(|func, _| merge_tests::run(func))),
    FORWARD_LOADS, // Before a loop's test is copied, its loads dominate the body.
    pass(
        "use-ranges",
        Optimizing,
        Each(|func, settings| use_ranges::run(func, settings.level == Level::O2)),
    ),
    pass("rotate", Optimizing, Each(rotate_loops)),
    SIMPLIFY,
    pass("decide-comparisons", Optimizing, Each(|func, _| decide_comparisons::run(func))),
    pass("thread-jumps", Optimizing, Each(|func, _| thread_jumps::run(func))),
    SIMPLIFY_CFG,
    pass("unroll", ForSpeed, Each(unroll_loops)),
    pass("merge-loads", OptimizingArm, Each(|func, _| merge_loads::run(func))),
    pass("reassociate", Optimizing, Each(|func, _| reassociate::run(func))),
    pass("hoist", Optimizing, WithGlobals(hoist_invariants)),
    pass(
        "promote-memory",
        Optimizing,
        WithGlobals(|func, globals, _| promote_memory::run(func, globals)),
    ),
    FORWARD_LOADS,
    pass(
        "dead-stores",
        Optimizing,
        WithGlobals(|func, globals, _| dead_stores::run(func, globals)),
    ),
    WIDEN_PARAMS,
    pass("propagate", Optimizing, Each(|func, _| propagate::run(func))),
    SIMPLIFY,
    SIMPLIFY_CFG,
    DEAD_CODE,
    pass("sink", OptimizingArm, Each(|func, _| sink::run(func))),
    pass("reduce-strength", ForSpeedArm, Each(reduce_loop_strength)),
    pass("unroll-partly", ForSpeed, Each(unroll_loops_partly)),
    pass("ration-float", ForSpeedArm, Whole(|module, _| arm::inline_float::ration::run(module))),
];

pub const LEGALIZATION: &[Pass<OnIr>] = &[
    pass("lower-abi", Always, Each(|func, settings| legalize::abi::run(func, settings.target))),
    PROMOTE_LOCALS, // Of the slots that aggregates were just given.
    pass(
        "lower-memory",
        Always,
        Each(|func, settings| legalize::memory::run(func, settings.target)),
    ),
    pass(
        "lower-switch",
        Always,
        Each(|func, settings| control_flow::lower_switches(func, !settings.target.is_gpu())),
    ),
    pass(
        "divide-by-constants",
        ForSpeed,
        Each(|func, settings| divide::run(func, settings.target)),
    ),
    pass("inline-float", ForSpeedArm, Each(inline_float)),
    pass(
        "float-shortcuts",
        OptimizingArm,
        Each(|func, settings| arm::soft_float::run(func, settings.promote_half)),
    ),
    pass(
        "promote-half",
        Always,
        Each(|func, settings| legalize::promote_half(func, settings.target)),
    ),
    // Also softens the f32 made above.
    pass(
        "soften-float",
        Always,
        Each(|func, settings| legalize::soften_float(func, settings.target)),
    ),
    pass(
        "call-division",
        Always,
        Each(|func, settings| legalize::call_division(func, settings.target)),
    ),
    pass("inline-routines", Gpu, Each(|func, _| gpu::routines::run(func))),
    pass(
        "address-spaces",
        Gpu,
        Whole(|module, settings| {
            gpu::address_spaces::run(
                module,
                settings.target.abilities(),
                Optimizing.holds(settings),
            )
        }),
    ),
    pass(
        "overlap-iterations",
        GpuForSpeed,
        Each(|func, settings| gpu::overlap::run(func, settings.target.abilities())),
    ),
    pass("shape-addresses", OptimizingGpu, Each(|func, _| gpu::addresses::run(func))),
    pass(
        "merge-accesses",
        OptimizingGpu,
        Each(|func, settings| gpu::merge::run(func, settings.target.abilities())),
    ),
    // Also splits the softened f64.
    pass("split-i64", Always, Each(|func, settings| legalize::split_i64(func, settings.target))),
    pass(
        "expand-ops",
        Always,
        Checked(|func, settings| legalize::expand_ops(func, settings.target)),
    ),
    pass("divide-by-reciprocal", Amdgcn, Each(|func, _| amdgcn::division::run(func))),
    WIDEN_PARAMS, // Those that were halves.
    pass("trim-bits", OptimizingArm, Each(|func, _| trim_bits::run(func))),
    pass("combine", Optimizing, Each(|func, settings| combine::run(func, settings.target))),
    pass(
        "pack",
        OptimizingGpu,
        Each(|func, settings| gpu::pack::run(func, settings.target.abilities())),
    ),
    DEAD_CODE,
    pass(
        "gather-loads",
        OptimizingArm,
        WithGlobals(|func, globals, _| arm::gather_loads::run(func, globals)),
    ),
    pass(
        "prepare",
        OptimizingArm,
        Each(|func, settings| arm::prepare::run(func, settings.level == Level::O2)),
    ),
    pass("structurize", Amdgcn, Each(|func, _| amdgcn::structurize::run(func))),
    pass(
        "schedule",
        OptimizingAmdgcn,
        Each(|func, settings| amdgcn::schedule::run(func, settings.target.chip())),
    ),
    pass("split-edges", Always, Each(|func, _| control_flow::split_edges(func))),
];

/// The name of the step between the tables, which turns IR into machine IR.
pub const SELECT: &str = "select";

pub fn selector(
    module: &Module,
    settings: &Settings,
) -> impl Fn(&Function) -> Result<MFunction, Error> {
    let (symbols, target) = (&module.symbols, settings.target);
    let shared = target.is_gpu().then(|| SharedMemory::new(module));
    move |func| match &shared {
        Some(shared) => amdgcn::select::run(func, symbols, shared, target.chip()),
        None => arm::select::run(func, symbols, settings),
    }
}

pub const MACHINE: &[Pass<OnMachine>] = &[
    pass(
        "regalloc",
        Arm,
        Fallible(|func, settings| {
            regalloc::allocate(func, &arm::register_file(func), settings.verify_each)
        }),
    ),
    pass("relative-addresses", Movable, Plain(arm::addresses::make_relative)),
    pass(
        "frame",
        Arm,
        Fallible(|func, settings| arm::expand::run(func, settings.level != Level::O0)),
    ),
    pass("save-copies", OptimizingAmdgcn, Plain(amdgcn::copies::run)),
    pass(
        "regalloc-vector",
        Amdgcn,
        Fallible(|func, settings| allocate_bank(func, Bank::Vector, settings)),
    ),
    pass("exec-mask", Amdgcn, ForChip(amdgcn::exec_mask::run)),
    pass(
        "regalloc-scalar",
        Amdgcn,
        Fallible(|func, settings| allocate_bank(func, Bank::Scalar, settings)),
    ),
    pass(
        "frame",
        Amdgcn,
        Fallible(|func, settings| amdgcn::frame::run(func, settings.target.chip())),
    ),
    pass("tidy-branches", Always, Plain(branches::tidy)),
    pass("peephole", OptimizingArm, Plain(arm::peephole::run)),
    pass("reuse-flags", OptimizingArm, Plain(arm::flags::run)),
    pass("predicate", ForSpeedArm, Plain(arm::predicate::run)),
    pass("repeat-loops", ForSpeedArm, Plain(arm::repeat::run)),
    pass(
        "layout",
        Arm,
        Fallible(|func, settings| {
            arm::layout::run(func, settings.level);
            Ok(())
        }),
    ),
    pass("it-blocks", Arm, Plain(arm::it_blocks::run)),
    pass("narrow", Arm, Plain(arm::narrow::run)),
    pass("peephole", OptimizingAmdgcn, ForChip(amdgcn::peephole::run)),
    pass("dual-issue", OptimizingAmdgcn, ForChip(amdgcn::dual::run)),
    pass("waits", Amdgcn, ForChip(amdgcn::waits::run)),
    pass("hazards", Amdgcn, ForChip(amdgcn::hazards::run)),
];

impl When {
    pub fn holds(self, settings: &Settings) -> bool {
        match self {
            Always => true,
            Optimizing => settings.level != Level::O0,
            ForSpeed => settings.level == Level::O2,
            OptimizingArm => Optimizing.holds(settings) && Arm.holds(settings),
            ForSpeedArm => ForSpeed.holds(settings) && Arm.holds(settings),
            Arm => !settings.target.is_gpu(),
            Movable => settings.placement != Placement::Fixed,
            Gpu => settings.target.is_gpu(),
            OptimizingGpu => Optimizing.holds(settings) && Gpu.holds(settings),
            GpuForSpeed => ForSpeed.holds(settings) && Gpu.holds(settings),
            Amdgcn => settings.target.is_amdgcn(),
            OptimizingAmdgcn => Optimizing.holds(settings) && Amdgcn.holds(settings),
        }
    }
}

fn allocate_bank(func: &mut MFunction, bank: Bank, settings: &Settings) -> Outcome {
    regalloc::allocate(
        func,
        &amdgcn::register_file(func, settings.target.chip(), bank),
        settings.verify_each,
    )
}
