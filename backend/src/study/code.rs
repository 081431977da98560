//! A program between two steps: taking the next one, writing the program as text, and reading it
//! back with nothing taken on trust.

use super::steps::{Step, Work, steps};
use crate::legalize::Action;
use crate::machine::verify::{verify, verify_only_allocated};
use crate::machine::{self, MFunction};
use crate::passes::{OnIr, selector};
use crate::regalloc::checker;
use crate::{Level, Settings, pipeline};
use minicc_mid::analysis::Globals;
use minicc_mid::ir::*;
use minicc_mid::meter::measure;
use minicc_mid::rewrite::{self, Rewriter, rewrite};
use minicc_mid::rules::RuleSet;
use minicc_mid::ssa::clear_unreachable_blocks;
use minicc_mid::text::{self, lexer::Tokens};
use std::sync::Arc;

pub struct Code {
    pub module: Module,
    /// From selection on. The module then stays as it is, for its symbols and data.
    pub(super) machine: Option<Machine>,
    journal: Option<Arc<Journal>>,
}

pub(super) struct Machine {
    pub functions: Vec<MFunction>,
    /// The last that it has been through.
    pub step: Step,
}

impl From<Module> for Code {
    fn from(mut module: Module) -> Self {
        module.functions.iter_mut().for_each(|func| _ = clear_unreachable_blocks(func));
        Self { module, machine: None, journal: None }
    }
}

impl Code {
    /// Reads and verifies IR or machine IR. A location is `base` plus an offset into `source`.
    pub fn parse(source: &str, base: Loc, settings: &Settings) -> Result<Self, Error> {
        let starts_ir = |&at: &usize| source[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        let ir_start = source.match_indices("version ").map(|it| it.0).find(starts_ir);
        let mut tokens = Tokens::new(&source[..ir_start.unwrap_or(source.len())], base)?;
        if !tokens.eat("machine") {
            return text::parse(source, base).map(Self::from);
        }
        let (loc, cpu) = (tokens.peek().loc, tokens.string()?);
        if cpu != settings.target.cpu() {
            let message = format!("this is code for '{cpu}'; choose that with -target and -mcpu");
            return Err(Error::new(loc, message));
        }
        tokens.expect("after")?;
        let steps = steps(settings);
        let is_named =
            |step: &Step, name: &str| !step.leaves_ir() && name.trim_matches('"') == step.label;
        let at = tokens.take("a pass that leaves machine IR", |it| {
            steps.iter().position(|step| is_named(step, it.text))
        })?;
        let ir_start = ir_start.unwrap_or(source.len());
        let module = text::parse(&source[ir_start..], Loc(base.0 + ir_start as u32))?;
        let functions = machine::text::parse(&mut tokens, &module, settings.target.dialect())?;
        let unallocated: Vec<_> = steps[at + 1..].iter().filter_map(Step::allocates).collect();
        for func in &functions {
            verify(func, &unallocated)?;
            steps[at]
                .register_file(func, settings)
                .map_or(Ok(()), |file| checker::check(func, &file))?;
        }
        Ok(Self { machine: Some(Machine { functions, step: steps[at].clone() }), ..module.into() })
    }

    /// All that `parse` needs.
    pub fn text(&self, settings: &Settings) -> String {
        let Some(Machine { step, .. }) = &self.machine else { return text::print(&self.module) };
        let (cpu, functions, module) =
            (settings.target.cpu(), self.excerpt(settings), text::print(&self.module));
        format!("machine \"{cpu}\" after \"{}\"\n\n{functions}\n{module}", step.label)
    }

    /// The text of what the latest step may have changed.
    pub fn excerpt(&self, settings: &Settings) -> String {
        let Some(Machine { functions, .. }) = &self.machine else {
            return text::print(&self.module);
        };
        let print = |func| {
            let listing =
                machine::text::list(func, &self.module.symbols, settings.target.dialect());
            listing.lines().flat_map(|line| [&line.text, "\n"]).chain(["}\n"]).collect::<String>()
        };
        functions.iter().map(print).collect::<Vec<_>>().join("\n")
    }

    /// For machine IR, the step that it has just been through.
    pub fn machine_step(&self) -> Option<&Step> {
        self.machine.as_ref().map(|machine| &machine.step)
    }

    /// The code must have been through all the steps.
    pub fn assembly(&self, settings: &Settings) -> Result<String, Error> {
        let functions = self.machine.as_ref().map_or(&[][..], |machine| &machine.functions);
        pipeline::emit(&self.module, functions, settings)
    }

    pub fn keep_journal(&mut self, journal: Option<Arc<Journal>>) {
        self.module.functions.iter_mut().for_each(|func| func.journal = journal.clone());
        self.journal = journal;
    }

    /// The step must suit the code: see [`Step::takes_ir`].
    pub fn take(&mut self, step: &Step, settings: &Settings) -> Result<(), Error> {
        let Self { module, machine, journal } = self;
        journal.iter().for_each(|journal| journal.begin_pass(step.name, step.is_optional));
        let is_disabled = settings.disables(step.name) || settings.disables(&step.label);
        let is_taken = |symbol| {
            !is_disabled && journal.as_ref().is_none_or(|it| it.permits(symbol, "", Loc(0)))
        };
        match (step.work, machine.as_mut()) {
            (Work::Ir(pass), None) if let OnIr::Module(run) = pass.run => {
                let unoptimized = Settings { level: Level::O0, ..settings.clone() };
                if is_taken(None) {
                    measure(pass.name, || run(module, settings));
                } else if pass.when.holds(&unoptimized) {
                    run(module, &unoptimized);
                }
            }
            (Work::Ir(pass), None) => {
                let (globals, functions) = Globals::of(module);
                let mut taken = functions.iter_mut().filter(|func| is_taken(Some(func.symbol)));
                taken.try_for_each(|func| {
                    pipeline::run_on_function(pass, func, &globals, settings)
                })?;
            }
            (Work::Select, None) => {
                module.functions.iter().try_for_each(|func| check_legal(func, settings))?;
                let select = selector(module, settings);
                let functions =
                    module.functions.iter().map(|func| measure(step.name, || select(func)));
                *machine = Some(Machine {
                    functions: functions.collect::<Result<_, _>>()?,
                    step: step.clone(),
                });
            }
            (Work::Machine(pass), Some(machine)) => {
                let mut functions =
                    machine.functions.iter_mut().filter(|func| is_taken(Some(func.symbol)));
                functions.try_for_each(|func| pipeline::run_on_machine(pass, func, settings))?;
                machine.step = step.clone();
            }
            _ => unreachable!("'{}' does not suit this code", step.name),
        }
        if step.leaves_ir() { pipeline::verify_after(step.name, module, settings) } else { Ok(()) }
    }

    /// Rewrites the IR by someone's own rules, just before `next`.
    pub fn apply_rules(
        &mut self,
        name: &'static str,
        rules: &RuleSet,
        next: &Step,
        settings: &Settings,
    ) -> Result<(), Error> {
        self.journal.iter().for_each(|journal| journal.begin_pass(name, true));
        let step = OwnRules { rules, settings, must_be_legal: next.is_past_legalization };
        self.module.functions.iter_mut().for_each(|func| rewrite(func, &step));
        pipeline::verify_after(name, &self.module, settings)
    }

    /// The text for a program that stands in for `step`. It names that step, as the reply must.
    pub fn text_for(&mut self, step: &Step, settings: &Settings) -> String {
        self.machine.iter_mut().for_each(|machine| machine.step = step.clone());
        self.text(settings)
    }

    /// Takes a program's reply, which is to be the code as it is after `step`. With `stands_in`, the
    /// program was to do that step's work.
    pub fn accept(
        &mut self,
        reply: &str,
        base: Loc,
        step: &Step,
        stands_in: bool,
        settings: &Settings,
    ) -> Result<(), Error> {
        let mut new = Self::parse(reply, base, settings)?;
        if new.machine_step().map(|it| &it.label) != (!step.leaves_ir()).then_some(&step.label) {
            return Err(Error::new(
                base,
                format!("expected the code as it is after '{}'", step.label),
            ));
        } else if new.module.pointer != self.module.pointer {
            return Err(Error::new(base, "the type of pointers has changed"));
        }
        if let (Some(before), Some(after)) = (&self.machine, &new.machine)
            && stands_in
            && step.allocates().is_some()
        {
            for (before, after) in before.functions.iter().zip(&after.functions) {
                verify_only_allocated(
                    (before, &self.module.symbols),
                    (after, &new.module.symbols),
                )?;
            }
        }
        super::locations::restore(&mut new, reply, base, self, settings);
        new.keep_journal(self.journal.take());
        *self = new;
        Ok(())
    }
}

/// The pipeline legalizes everything, but someone's own part may have put something back.
fn check_legal(func: &Function, settings: &Settings) -> Result<(), Error> {
    for value in func.instructions() {
        if let Some(Pure { op, args, .. }) = func.as_pure(value)
            && let (ty, from) = (func.ty(value), func.ty(args[0]))
            && settings.target.action(op, ty, from) != Action::Legal
        {
            let message = format!(
                "'{}' of {} has reached selection without being legalized",
                op.name(),
                from.spelling()
            );
            return Err(Error::new(func.loc(value), message));
        }
    }
    Ok(())
}

struct OwnRules<'a> {
    rules: &'a RuleSet,
    settings: &'a Settings,
    must_be_legal: bool,
}

impl rewrite::Step for OwnRules<'_> {
    fn pure(&self, rewriter: &mut Rewriter, pure: Pure, ty: Type) -> Option<Value> {
        let is_legal = self.settings.target.action(pure.op, ty, rewriter.func.ty(pure.args[0]))
            == Action::Legal;
        if is_legal && self.rules.are_expansions() {
            None
        } else {
            self.rules.apply(rewriter, pure, ty)
        }
    }

    fn allows(&self, op: Op, ty: Type, from: Type) -> bool {
        !self.must_be_legal || self.settings.target.action(op, ty, from) == Action::Legal
    }
}
