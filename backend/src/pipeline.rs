//! Runs the tables of passes, printing, verifying and stopping as the settings ask.

use crate::assembly::Elf;
use crate::machine::{self, MFunction};
use crate::passes::*;
use crate::{Level, Settings, Target, amdgcn, arm};
use minicc_mid::ir::{Error, Module};
use minicc_mid::ssa::clear_unreachable_blocks;
use minicc_mid::{text, verify};

/// Receives the name of a pass, and the program as text after it.
pub type Dump<'a> = &'a mut dyn FnMut(&str, &str);

const OPTIMIZER: [&[Pass<OnIr>]; 2] = [CLEANUP, AFTER_CLEANUP];
const ALL_ON_IR: [&[Pass<OnIr>]; 3] = [CLEANUP, AFTER_CLEANUP, LEGALIZATION];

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
    let mut functions = select(&module, settings)?;
    if after(SELECT, settings, dump, || print(&functions)) {
        return Ok(print(&functions));
    }
    for pass in enabled(&[MACHINE], settings) {
        match pass.run {
            OnMachine::Plain(run) => functions.iter_mut().for_each(run),
            OnMachine::ForChip(run) => {
                functions.iter_mut().for_each(|func| run(func, settings.target.chip()))
            }
            OnMachine::Fallible(run) => {
                functions.iter_mut().try_for_each(|func| run(func, settings))?
            }
        }
        if after(pass.name, settings, dump, || print(&functions)) {
            return Ok(print(&functions));
        }
    }
    let write = if settings.target.is_gpu() { amdgcn::emit::write } else { arm::emit::write };
    Ok(std::fmt::from_fn(|f| write(f, &Elf { module: &module, settings }, &functions)).to_string())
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
    for pass in passes {
        match pass.run {
            OnIr::Module(run) => run(module, settings),
            OnIr::Function(run) => module.functions.iter_mut().for_each(|func| run(func, settings)),
            OnIr::Checked(run) => {
                module.functions.iter_mut().try_for_each(|func| run(func, settings))?
            }
        }
        let stops = after(pass.name, settings, dump, || text::print(module));
        verify_after(pass.name, module, settings)?;
        if stops {
            return Ok(true);
        }
    }
    Ok(false)
}

fn verify_after(name: &str, module: &Module, settings: &Settings) -> Result<(), Error> {
    let outcome = if settings.verify_each { verify::verify(module) } else { Ok(()) };
    outcome.map_err(|error| {
        Error::new(error.loc, format!("the IR is invalid after {name}: {}", error.message))
    })
}

/// Prints the program if that is wanted after this pass, and tells whether to stop.
fn after(name: &str, settings: &Settings, dump: Dump, print: impl FnOnce() -> String) -> bool {
    if settings.print_after_all || settings.print_after.iter().any(|wanted| wanted == name) {
        dump(name, &print());
    }
    settings.stop_after.as_deref() == Some(name)
}
