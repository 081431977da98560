//! Runs the tables of passes from start to end, as fast as it can. `study` takes them one at a time.
//!
//! Passes are taken in *stretches*. Within one, each function goes through all the passes on its own,
//! while it is in the cache, and on whichever thread is free. A stretch ends where something must
//! see the whole module: a pass such as the inliner, or the verifier.

use crate::assembly::Elf;
use crate::machine::MFunction;
use crate::passes::*;
use crate::{Placement, Settings, Target, amdgcn, arm, ptx};
use minicc_mid::analysis::Globals;
use minicc_mid::ir::{Error, Function, Module};
use minicc_mid::meter::measure;
use minicc_mid::parallel::{SHALLOW_STACK, Threads};
use minicc_mid::ssa::clear_unreachable_blocks;
use minicc_mid::verify;
use std::fmt::from_fn;

const EMIT: &str = "emit";

/// Moving functions between processors' caches adds up to a tenth to the CPU time. So a thread starts
/// only for what takes some tens of milliseconds, where the wait would be felt.
const INSTRUCTIONS_PER_THREAD: usize = 20_000;

fn enabled<'a, Run>(tables: &[&'a [Pass<Run>]], settings: &Settings) -> Vec<&'a Pass<Run>> {
    tables.iter().copied().flatten().filter(|pass| pass.when.holds(settings)).collect()
}

/// The IR after the optimizer.
pub fn optimize(mut module: Module, settings: &Settings) -> Result<Module, Error> {
    run_on_ir(&mut module, &enabled(&[OPTIMIZER], settings), settings).map(|()| module)
}

/// The assembly.
pub fn compile(mut module: Module, settings: &Settings) -> Result<String, Error> {
    run_on_ir(&mut module, &enabled(&[OPTIMIZER, LEGALIZATION], settings), settings)?;
    if settings.target.is_nvptx() {
        return emit(&module, &[], settings);
    }
    let (select, passes) = (selector(&module, settings), enabled(&[MACHINE], settings));
    let elf = Elf::new(&module, settings);
    let finished = threads(&module, settings).map(module.functions.iter(), |func| {
        let mut func = measure(SELECT, || select(func))?;
        passes.iter().try_for_each(|pass| run_on_machine(pass, &mut func, settings))?;
        let body = write_function(&elf, &func);
        // The next function can then have this memory, while it is in the cache. A GPU's descriptors,
        // and the addresses of movable code, are still to be gathered from the instructions.
        if !settings.target.is_gpu() && settings.placement == Placement::Fixed {
            func.blocks = Default::default();
        }
        Ok((func, body))
    });
    let (functions, bodies): (Vec<_>, Vec<_>) =
        finished.into_iter().collect::<Result<_, Error>>()?;
    let assembly = write_file(&elf, &functions, &bodies);
    drop((select, elf));
    if settings.exits_soon {
        std::mem::forget((module, functions));
    }
    Ok(assembly)
}

/// PTX is written straight from the IR, and has no machine functions.
pub(crate) fn emit(
    module: &Module,
    functions: &[MFunction],
    settings: &Settings,
) -> Result<String, Error> {
    if let Target::Nvptx(architecture) = settings.target {
        return measure(EMIT, || ptx::write(module, architecture, settings));
    }
    let elf = Elf::new(module, settings);
    let bodies: Vec<_> = functions.iter().map(|func| write_function(&elf, func)).collect();
    Ok(write_file(&elf, functions, &bodies))
}

fn write_function(elf: &Elf, func: &MFunction) -> String {
    let write =
        if elf.settings.target.is_gpu() { amdgcn::emit::function } else { arm::emit::function };
    measure(EMIT, || from_fn(|f| write(f, elf, func)).to_string())
}

fn write_file(elf: &Elf, functions: &[MFunction], bodies: &[String]) -> String {
    let write = if elf.settings.target.is_gpu() { amdgcn::emit::write } else { arm::emit::write };
    measure(EMIT, || from_fn(|f| write(f, elf, functions, bodies)).to_string())
}

fn run_on_ir(
    module: &mut Module,
    passes: &[&Pass<OnIr>],
    settings: &Settings,
) -> Result<(), Error> {
    module.functions.iter_mut().for_each(|func| _ = clear_unreachable_blocks(func));
    verify_after("lowering", module, settings)?;
    let is_local = |pass: &Pass<OnIr>| !matches!(pass.run, OnIr::Module(_));
    let go_together = |pass: &&Pass<OnIr>, next: &&Pass<OnIr>| {
        is_local(pass) && is_local(next) && !settings.verify_each
    };
    for stretch in passes.chunk_by(go_together) {
        let last = stretch[stretch.len() - 1];
        if let OnIr::Module(run) = last.run {
            measure(last.name, || run(module, settings));
        } else {
            let threads = threads(module, settings);
            let (globals, functions) = Globals::of(module);
            let results = threads.map(functions.iter_mut(), |func| {
                stretch.iter().try_for_each(|pass| run_on_function(pass, func, &globals, settings))
            });
            results.into_iter().collect::<Result<(), _>>()?;
        }
        verify_after(last.name, module, settings)?;
    }
    Ok(())
}

pub(crate) fn run_on_function(
    pass: &Pass<OnIr>,
    func: &mut Function,
    globals: &Globals,
    settings: &Settings,
) -> Result<(), Error> {
    measure(pass.name, || {
        match pass.run {
            OnIr::Function(run) => run(func, settings),
            OnIr::WithGlobals(run) => run(func, globals, settings),
            OnIr::Checked(run) => run(func, settings)?,
            OnIr::Module(_) => unreachable!("such a pass is a stretch of its own"),
        }
        Ok(())
    })
}

pub(crate) fn run_on_machine(
    pass: &Pass<OnMachine>,
    func: &mut MFunction,
    settings: &Settings,
) -> Result<(), Error> {
    measure(pass.name, || {
        match pass.run {
            OnMachine::Plain(run) => run(func),
            OnMachine::ForChip(run) => run(func, settings.target.chip()),
            OnMachine::Fallible(run) => run(func, settings)?,
        }
        Ok(())
    })
}

/// The largest function is one thread's work, however large: more threads help only with the rest.
fn threads(module: &Module, settings: &Settings) -> Threads {
    let size =
        |func: &Function| func.blocks.values().map(|block| block.insts.len() + 1).sum::<usize>();
    let sizes: Vec<_> = module.functions.iter().map(size).collect();
    let rest = sizes.iter().sum::<usize>() - sizes.iter().max().unwrap_or(&0);
    let useful = module.functions.len().min(1 + rest / INSTRUCTIONS_PER_THREAD);
    Threads::new(useful, settings.threads, SHALLOW_STACK)
}

pub(crate) fn verify_after(name: &str, module: &Module, settings: &Settings) -> Result<(), Error> {
    let outcome = if settings.verify_each { verify::verify(module) } else { Ok(()) };
    outcome.map_err(|error| {
        Error::new(error.loc, format!("the IR is invalid after {name}: {}", error.message))
    })
}
