//! The tables of passes as one list of steps.

use crate::machine::{Bank, MFunction};
use crate::passes::*;
use crate::regalloc::RegisterFile;
use crate::{Level, Settings, amdgcn, arm};

#[derive(Clone)]
pub struct Step {
    pub name: &'static str,
    /// Tells apart the steps that share a name: the third `simplify` is `simplify.3`.
    pub label: String,
    /// Whether this level of optimization takes it.
    pub is_enabled: bool,
    /// Whether the program still compiles without it.
    pub is_optional: bool,
    pub is_in_optimizer: bool,
    /// Whether legalization has finished before it, so that only legal operations may be made.
    pub(super) is_past_legalization: bool,
    pub(super) work: Work,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    Ir(&'static Pass<OnIr>),
    Select,
    Machine(&'static Pass<OnMachine>),
}

/// Every step that the target has, at any level, in order.
pub fn steps(settings: &Settings) -> Vec<Step> {
    let on_ir = [OPTIMIZER, LEGALIZATION].into_iter().flatten();
    let on_ir = on_ir.map(|pass| (pass.name, pass.when, Work::Ir(pass)));
    let on_machine = MACHINE.iter().map(|pass| (pass.name, pass.when, Work::Machine(pass)));
    let levels = Level::ALL.map(|level| Settings { level, ..settings.clone() });
    let mut steps: Vec<Step> = Vec::new();
    let all = on_ir.chain([(SELECT, When::Always, Work::Select)]).chain(on_machine);
    for (index, (name, when, work)) in all.enumerate() {
        // PTX is written straight from the IR.
        let is_past_ptx = settings.target.is_nvptx() && !matches!(work, Work::Ir(_));
        if is_past_ptx || !levels.iter().any(|level| when.holds(level)) {
            continue;
        }
        let namesakes = steps.iter().filter(|step| step.name == name).count();
        steps.push(Step {
            name,
            label: if namesakes == 0 {
                name.to_owned()
            } else {
                format!("{name}.{}", namesakes + 1)
            },
            is_enabled: when.holds(settings),
            // Without optimizing, the inliner does only what the source demands.
            is_optional: !when.holds(&levels[0])
                || (name == "inline" && settings.level != Level::O0),
            is_in_optimizer: index < OPTIMIZER.len(),
            is_past_legalization: steps.iter().any(|step| step.name == "expand-ops"),
            work,
        });
    }
    steps
}

impl Step {
    pub fn takes_ir(&self) -> bool {
        !matches!(self.work, Work::Machine(_))
    }

    pub fn leaves_ir(&self) -> bool {
        matches!(self.work, Work::Ir(_))
    }

    /// The bank whose registers it allocates, if it does.
    pub(super) fn allocates(&self) -> Option<Bank> {
        match self.name {
            "regalloc" | "regalloc-scalar" => Some(Bank::Scalar),
            "regalloc-vector" => Some(Bank::Vector),
            _ => None,
        }
    }

    pub(super) fn register_file(
        &self,
        func: &MFunction,
        settings: &Settings,
    ) -> Option<RegisterFile> {
        self.allocates().map(|bank| match settings.target.is_gpu() {
            true => amdgcn::register_file(func, settings.target.chip(), bank),
            false => arm::register_file(func),
        })
    }
}
