//! The machines that code can be made for, by the names that the command line gives them.

use crate::amdgcn::chip::{Chip, GFX942, GFX1100};
use crate::gpu::Abilities;
use crate::legalize::Action;
use crate::machine::text::Dialect;
use crate::{amdgcn, arm, ptx};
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
    /// PTX, for NVIDIA's GPUs.
    Nvptx(&'static ptx::Architecture),
}

const DEFAULT_NVPTX: Target = Target::Nvptx(&ptx::ARCHITECTURES[0]);

impl Target {
    /// The target for `-target name` and `-mcpu=cpu`, or a message that says why there is none.
    pub fn parse(name: &str, cpu: Option<&str>) -> Result<Target, String> {
        let target = match name {
            "arm" => Some(Target::ArmLinux),
            "gpu" => Some(Target::Gfx942),
            "nvptx" => Some(DEFAULT_NVPTX),
            // target-lexicon wants the empty vendor of `armv7--none-eabi` left out.
            triple => triple.replace("--", "-").parse().ok().and_then(Target::from_triple),
        };
        let target = target.ok_or_else(|| {
            format!(
                "unknown target '{name}'; the targets are arm, thumbv7m-none-eabi, gpu and nvptx"
            )
        })?;
        let Some(cpu) = cpu else { return Ok(target) };
        let family = match target {
            Target::Nvptx(_) => ptx::ARCHITECTURES.iter().map(Target::Nvptx).collect(),
            _ if target.is_gpu() => vec![Target::Gfx942, Target::Gfx1100],
            _ => vec![target],
        };
        family.iter().copied().find(|member| member.cpu() == cpu).ok_or_else(|| {
            let known: Vec<_> = family.iter().map(|member| member.cpu()).collect();
            let between = if known.len() == 2 { " and " } else { ", " };
            format!("target '{name}' has no CPU '{cpu}'; it has {}", known.join(between))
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
            (Architecture::Nvptx64, Os::Cuda, _) => Some(DEFAULT_NVPTX),
            _ => None,
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Target::ArmLinux => "thumbv7a-unknown-linux-gnueabi",
            Target::ArmBareMetal => "thumbv7m-none-eabi",
            Target::Gfx942 | Target::Gfx1100 => "amdgcn-amd-amdhsa",
            Target::Nvptx(_) => "nvptx64-nvidia-cuda",
        }
    }

    pub fn cpu(self) -> &'static str {
        match self {
            Target::ArmLinux => "generic",
            Target::ArmBareMetal => "cortex-m3",
            Target::Gfx942 | Target::Gfx1100 => self.chip().name,
            Target::Nvptx(architecture) => architecture.name,
        }
    }

    pub fn is_gpu(self) -> bool {
        self.is_amdgcn() || self.is_nvptx()
    }

    pub fn is_amdgcn(self) -> bool {
        matches!(self, Target::Gfx942 | Target::Gfx1100)
    }

    pub fn is_nvptx(self) -> bool {
        matches!(self, Target::Nvptx(_))
    }

    /// For a GPU.
    pub(crate) fn abilities(self) -> &'static Abilities {
        if self.is_nvptx() { &ptx::ABILITIES } else { &self.chip().abilities }
    }

    /// For AMDGCN.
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
        // No rule expands what only some GPUs have, so for the others it is an error.
        let is_packed = op == Op::Pack || op.packed_lane().is_some();
        match self {
            _ if is_packed
                && (!self.is_gpu() || (ty == Type::I64 && !self.abilities().packed_floats)) =>
            {
                Action::Expand
            }
            _ if is_packed => Action::Legal,
            Target::ArmLinux | Target::ArmBareMetal => arm::action(op, ty, from),
            Target::Gfx942 | Target::Gfx1100 => amdgcn::action(op, ty, from),
            Target::Nvptx(_) => ptx::action(op, ty, from),
        }
    }

    /// The integer type of addresses.
    pub fn pointer(self) -> Type {
        if self.is_gpu() { Type::I64 } else { Type::I32 }
    }
}
