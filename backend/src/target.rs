//! The machines that code can be made for, by the names that the command line gives them.

use crate::amdgcn::chip::{Chip, GFX942, GFX1100};
use crate::legalize::Action;
use crate::machine::text::Dialect;
use crate::{amdgcn, arm};
use minicc_mid::ir::{Align, Op, Type};
use target_lexicon::{Architecture, ArmArchitecture, Environment, OperatingSystem, Triple};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// Thumb-2 with soft float, under Linux.
    ArmLinux,
    /// The same instructions on a Cortex-M3, with no operating system.
    ArmBareMetal,
    /// AMDGCN, on each of two chips.
    Gfx942,
    Gfx1100,
}

impl Target {
    /// The target for `-target name` and `-mcpu=cpu`, or a message that says why there is none.
    pub fn parse(name: &str, cpu: Option<&str>) -> Result<Target, String> {
        let target = match name {
            "arm" => Some(Target::ArmLinux),
            "gpu" => Some(Target::Gfx942),
            // target-lexicon wants the empty vendor of `armv7--none-eabi` left out.
            triple => triple.replace("--", "-").parse().ok().and_then(Target::from_triple),
        };
        let target = target.ok_or_else(|| {
            format!("unknown target '{name}'; the targets are arm, thumbv7m-none-eabi and gpu")
        })?;
        let Some(cpu) = cpu else { return Ok(target) };
        let family =
            if target.is_gpu() { &[Target::Gfx942, Target::Gfx1100][..] } else { &[target] };
        family.iter().copied().find(|member| member.cpu() == cpu).ok_or_else(|| {
            let known: Vec<_> = family.iter().map(|member| member.cpu()).collect();
            format!("target '{name}' has no CPU '{cpu}'; it has {}", known.join(" and "))
        })
    }

    fn from_triple(triple: Triple) -> Option<Target> {
        use {
            ArmArchitecture::*,
            Environment::{Eabi, Gnueabi},
            OperatingSystem as Os,
        };
        match (triple.architecture, triple.operating_system, triple.environment) {
            (Architecture::Arm(Arm | Armv7 | Armv7a | Thumbv7a), Os::Linux, Gnueabi) => {
                Some(Target::ArmLinux)
            }
            (Architecture::Arm(Arm | Armv7 | Armv7m | Thumbv7m), Os::None_ | Os::Unknown, Eabi) => {
                Some(Target::ArmBareMetal)
            }
            (Architecture::AmdGcn, Os::AmdHsa, _) => Some(Target::Gfx942),
            _ => None,
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Target::ArmLinux => "thumbv7a-unknown-linux-gnueabi",
            Target::ArmBareMetal => "thumbv7m-none-eabi",
            Target::Gfx942 | Target::Gfx1100 => "amdgcn-amd-amdhsa",
        }
    }

    pub fn cpu(self) -> &'static str {
        match self {
            Target::ArmLinux => "generic",
            Target::ArmBareMetal => "cortex-m3",
            Target::Gfx942 | Target::Gfx1100 => self.chip().name,
        }
    }

    pub fn is_gpu(self) -> bool {
        matches!(self, Target::Gfx942 | Target::Gfx1100)
    }

    /// For a GPU.
    pub(crate) fn chip(self) -> &'static Chip {
        if self == Target::Gfx1100 { &GFX1100 } else { &GFX942 }
    }

    pub(crate) fn dialect(self) -> &'static Dialect {
        if self.is_gpu() { &amdgcn::DIALECT } else { &arm::DIALECT }
    }

    pub(crate) fn stack_align(self) -> Align {
        Align::new(if self.is_gpu() { 16 } else { 8 })
    }

    /// What legalization must do with `op`, whose result has the type `ty` and first operand `from`.
    pub(crate) fn action(self, op: Op, ty: Type, from: Type) -> Action {
        if self.is_gpu() { amdgcn::action(op, ty, from) } else { arm::action(op, ty, from) }
    }

    /// The integer type of addresses.
    pub fn pointer(self) -> Type {
        if self.is_gpu() { Type::I64 } else { Type::I32 }
    }
}
