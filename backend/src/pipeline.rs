//! Runs the tables of passes, printing, verifying and stopping as the settings ask.
//!
//! Passes are taken in *stretches*. Within one, each function goes through all the passes on its own,
//! while it is in the cache, and on whichever thread is free. A stretch ends where something must
//! see the whole module: a pass such as the inliner, or a user who watches.

use crate::assembly::Elf;
use crate::machine::{self, MFunction};
use crate::passes::*;
use crate::{Level, Settings, Target, amdgcn, arm};
use minicc_mid::ir::{Error, Function, Module};
use minicc_mid::meter::measure;
use minicc_mid::parallel::{SHALLOW_STACK, Threads};
use minicc_mid::ssa::clear_unreachable_blocks;
use minicc_mid::{text, verify};

/// Receives the name of a pass, and the program as text after it.
pub type Dump<'a> = &'a mut dyn FnMut(&str, &str);

const OPTIMIZER: [&[Pass<OnIr>]; 2] = [CLEANUP, AFTER_CLEANUP];
const ALL_ON_IR: [&[Pass<OnIr>]; 3] = [CLEANUP, AFTER_CLEANUP, LEGALIZATION];

/// Starting a thread and warming its memory costs about as much as compiling a few hundred values.
const VALUES_PER_THREAD: usize = 10_000;

fn enabled<'a, Run>(tables: &[&'a [Pass<Run>]], settings: &Settings) -> Vec<&'a Pass<Run>> {
    tables.iter().copied().flatten().filter(|pass| pass.when.holds(settings)).collect()
}

/// The passes that will run, in order.
pub fn pass_names(settings: &Settings) -> Vec<&'static str> {
    let on_machine = enabled(&[MACHINE], settings).into_iter().map(|pass| pass.name);
    enabled(&ALL_ON_IR, settings)
        .into_iter()
        .map(|pass| pass.name)
        .chain([SELECT])
        .chain(on_machine)
        .collect()
}

/// The passes that take IR and leave IR, and so can be run alone.
pub fn runnable_passes(target: Target) -> Vec<&'static str> {
    enabled(&ALL_ON_IR, &Settings::new(target, Level::O2))
        .into_iter()
        .map(|pass| pass.name)
        .collect()
}

/// The IR after the optimizer; or, if the settings name passes to run or to stop after, after those.
pub fn optimize(mut module: Module, settings: &Settings, dump: Dump) -> Result<Module, Error> {
    let passes = if !settings.run_passes.is_empty() {
        let known = enabled(&ALL_ON_IR, &Settings::new(settings.target, Level::O2));
        settings
            .run_passes
            .iter()
            .filter_map(|name| known.iter().copied().find(|pass| pass.name == name))
            .collect()
    } else {
        enabled(if settings.stop_after.is_some() { &ALL_ON_IR } else { &OPTIMIZER }, settings)
    };
    run_on_ir(&mut module, &passes, settings, dump)?;
    Ok(module)
}

/// Assembly; or, if the settings name passes to run or to stop after, the IR or machine IR after those.
pub fn compile(mut module: Module, settings: &Settings, dump: Dump) -> Result<String, Error> {
    if !settings.run_passes.is_empty() {
        return optimize(module, settings, dump).map(|module| text::print(&module));
    }
    if run_on_ir(&mut module, &enabled(&ALL_ON_IR, settings), settings, dump)? {
        return Ok(text::print(&module));
    }
    let letters = if settings.target.is_gpu() { ['s', 'v'] } else { ['r'; 2] };
    let print =
        |functions: &[MFunction]| machine::print::print(functions, &module.symbols, letters);
    let (passes, threads) = (enabled(&[MACHINE], settings), threads(&module, settings));
    let run = |passes: &[&Pass<OnMachine>], mut func| {
        passes.iter().try_for_each(|pass| run_on_machine(pass, &mut func, settings)).map(|()| func)
    };
    let mut stretches = passes.chunk_by(|pass, _| !is_watched(pass.name, settings));
    // Selection joins the first stretch, unless it is watched itself.
    let mut stretch =
        if is_watched(SELECT, settings) { &[] } else { stretches.next().unwrap_or_default() };
    let select = selector(&module, settings);
    let mut results = threads
        .map(module.functions.iter(), |func| run(stretch, measure(SELECT, || select(func))?));
    let functions = loop {
        let functions: Vec<_> = results.into_iter().collect::<Result<_, _>>()?;
        let last = stretch.last().map_or(SELECT, |pass| pass.name);
        if after(last, settings, dump, || print(&functions)) {
            return Ok(print(&functions));
        }
        let Some(next) = stretches.next() else { break functions };
        stretch = next;
        results = threads.map(functions.into_iter(), |func| run(stretch, func));
    };
    let write = if settings.target.is_gpu() { amdgcn::emit::write } else { arm::emit::write };
    let assembly = std::fmt::from_fn(|f| write(f, &Elf::new(&module, settings), &functions));
    Ok(measure("emit", || assembly.to_string()))
}

/// Tells whether it was asked to stop.
fn run_on_ir(
    module: &mut Module,
    passes: &[&Pass<OnIr>],
    settings: &Settings,
    dump: Dump,
) -> Result<bool, Error> {
    module.functions.iter_mut().for_each(|func| _ = clear_unreachable_blocks(func));
    verify_after("lowering", module, settings)?;
    let is_local = |pass: &Pass<OnIr>| !matches!(pass.run, OnIr::Module(_));
    let go_together = |pass: &&Pass<OnIr>, next: &&Pass<OnIr>| {
        is_local(pass)
            && is_local(next)
            && !is_watched(pass.name, settings)
            && !settings.verify_each
    };
    for stretch in passes.chunk_by(go_together) {
        let last = stretch[stretch.len() - 1];
        if let OnIr::Module(run) = last.run {
            measure(last.name, || run(module, settings));
        } else {
            let results = threads(module, settings).map(module.functions.iter_mut(), |func| {
                stretch.iter().try_for_each(|pass| run_on_function(pass, func, settings))
            });
            results.into_iter().collect::<Result<(), _>>()?;
        }
        let stops = after(last.name, settings, dump, || text::print(module));
        verify_after(last.name, module, settings)?;
        if stops {
            return Ok(true);
        }
    }
    Ok(false)
}

fn run_on_function(
    pass: &Pass<OnIr>,
    func: &mut Function,
    settings: &Settings,
) -> Result<(), Error> {
    measure(pass.name, || {
        match pass.run {
            OnIr::Function(run) => run(func, settings),

            OnIr::Checked(run) => run(func, settings)?,
            OnIr::Module(_) => unreachable!("such a pass is a stretch of its own"),
        }
        Ok(())
    })
}

fn run_on_machine(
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
    let sizes = || module.functions.iter().map(Function::value_count);
    let rest = sizes().sum::<usize>() - sizes().max().unwrap_or(0);
    let useful = module.functions.len().min(1 + rest / VALUES_PER_THREAD);
    Threads::new(useful, settings.threads, SHALLOW_STACK)
}

fn verify_after(name: &str, module: &Module, settings: &Settings) -> Result<(), Error> {
    let outcome = if settings.verify_each { verify::verify(module) } else { Ok(()) };
    outcome.map_err(|error| {
        Error::new(error.loc, format!("the IR is invalid after {name}: {}", error.message))
    })
}

fn is_printed(name: &str, settings: &Settings) -> bool {
    settings.print_after_all || settings.print_after.iter().any(|wanted| wanted == name)
}

fn is_last(name: &str, settings: &Settings) -> bool {
    settings.stop_after.as_deref() == Some(name)
}

/// Whether the user wants the whole program as it is after this pass.
fn is_watched(name: &str, settings: &Settings) -> bool {
    is_printed(name, settings) || is_last(name, settings)
}

/// Prints the program if that is wanted after this pass, and tells whether to stop.
fn after(name: &str, settings: &Settings, dump: Dump, print: impl FnOnce() -> String) -> bool {
    if is_printed(name, settings) {
        dump(name, &print());
    }
    is_last(name, settings)
}
