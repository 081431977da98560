//! A decoded instruction: what it does, and which registers it touches.

use super::alu::{Kind, LaneMove, ScalarAlu, VectorAlu};
use super::memory::{Access, Permute, ScalarLoad, Space};
use super::registers::{EXEC, RegisterSet, SCC, Span, VCC};
use super::text::{Operand, Operands, code_address};

pub struct Instruction<'a> {
    /// Without a suffix that only picks an encoding.
    pub name: &'a str,
    pub action: Action,
    /// Without EXEC, unless an operand names it.
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    pub line: u32,
}

pub enum Action {
    Scalar(ScalarAlu),
    Vector(Box<VectorAlu>),
    LaneMove(LaneMove),
    ScalarLoad(ScalarLoad),
    Access(Access),
    Permute(Permute),
    /// Writes back or invalidates a cache. It counts as a vector memory operation.
    CacheControl,
    /// Goes to the address, if the registers' being nonzero is as the condition wants.
    Jump {
        target: Operand,
        condition: Option<(Span, bool)>,
        link: Option<Span>,
    },
    /// The most operations that may be outstanding on each counter.
    Wait {
        vm: u64,
        lgkm: u64,
    },
    /// Does nothing for this many wait states.
    Idle(u32),
    Barrier,
    End,
    /// An error, but only if it runs.
    Stop(String),
}

/// The part of the hardware that executes an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Scalar,
    Vector,
    ScalarMemory,
    VectorMemory,
    Lds,
}

impl<'a> Instruction<'a> {
    pub fn decode(mnemonic: &'a str, mut operands: Operands, line: u32) -> Self {
        let encodings = ["_e32", "_e64", "_sdwa", "_dpp"];
        let name = encodings.iter().find_map(|e| mnemonic.strip_suffix(e)).unwrap_or(mnemonic);
        let action = match action(name, &mut operands) {
            Ok(Some(action)) => operands.finish().map(|()| action),
            Ok(None) => Err(format!("the simulator does not know the instruction '{mnemonic}'")),
            Err(message) => Err(message),
        };
        let action = action.unwrap_or_else(Action::Stop);
        Self { name, action, reads: operands.reads, writes: operands.writes, line }
    }

    pub fn unit(&self) -> Unit {
        match &self.action {
            Action::Vector(_) | Action::LaneMove(_) => Unit::Vector,
            Action::ScalarLoad(_) => Unit::ScalarMemory,
            Action::Access(access) if access.space != Space::Lds => Unit::VectorMemory,
            Action::Access(_) | Action::Permute(_) => Unit::Lds,
            _ => Unit::Scalar,
        }
    }

    pub fn wait_states(&self) -> u32 {
        match self.action {
            Action::Idle(states) => states,
            _ => 1,
        }
    }
}

type Decoded = Result<Option<Action>, String>;

/// Each decoder takes no operand unless it knows the name.
fn action(name: &str, operands: &mut Operands) -> Decoded {
    let decoders: [fn(&str, &mut Operands) -> Decoded; 8] = [
        control,
        jump,
        |name, operands| Ok(ScalarLoad::decode(name, operands)?.map(Action::ScalarLoad)),
        |name, operands| Ok(ScalarAlu::decode(name, operands)?.map(Action::Scalar)),
        |name, operands| Ok(LaneMove::decode(name, operands)?.map(Action::LaneMove)),
        |name, operands| Ok(VectorAlu::decode(name, operands)?.map(|v| Action::Vector(v.into()))),
        |name, operands| Ok(Permute::decode(name, operands)?.map(Action::Permute)),
        |name, operands| Ok(Access::decode(name, operands)?.map(Action::Access)),
    ];
    decoders.iter().find_map(|decode| decode(name, operands).transpose()).transpose()
}

fn control(name: &str, operands: &mut Operands) -> Decoded {
    Ok(Some(match name {
        "s_endpgm" => Action::End,
        "s_barrier" => Action::Barrier,
        "s_trap" => operands.integer().map(|_| Action::Stop("the kernel trapped".to_owned()))?,
        "s_nop" => Action::Idle(operands.integer()? as u32 % 16 + 1),
        "s_sleep" | "s_setprio" => operands.integer().map(|_| Action::Idle(1))?,
        "v_nop" => Action::Idle(1),
        "s_waitcnt" => wait(operands)?,
        "buffer_inv" | "buffer_wbl2" => {
            operands.all_are_modifiers();
            operands.flag("sc0");
            operands.flag("sc1");
            Action::CacheControl
        }
        _ => return Ok(None),
    }))
}

fn wait(operands: &mut Operands) -> Result<Action, String> {
    operands.all_are_modifiers();
    let unnamed = if operands.flag("0") { 0 } else { u64::MAX };
    while operands.flag("&") {}
    let [vm, lgkm, exports] = ["vmcnt", "lgkmcnt", "expcnt"]
        .map(|counter| operands.number(counter).map(|n| n.map_or(unnamed, |n| n as u64)));
    exports?;
    Ok(Action::Wait { vm: vm?, lgkm: lgkm? })
}

fn jump(name: &str, operands: &mut Operands) -> Decoded {
    let mask = |first| Span::new(first, operands.chip.mask_words());
    let condition = match name {
        "s_branch" | "s_setpc_b64" | "s_swappc_b64" | "s_call_b64" => None,
        "s_cbranch_scc0" => Some((Span::new(SCC, 1), false)),
        "s_cbranch_scc1" => Some((Span::new(SCC, 1), true)),
        "s_cbranch_vccz" => Some((mask(VCC), false)),
        "s_cbranch_vccnz" => Some((mask(VCC), true)),
        "s_cbranch_execz" => Some((mask(EXEC), false)),
        "s_cbranch_execnz" => Some((mask(EXEC), true)),
        "s_getpc_b64" => {
            let next = Operand::Constant(code_address(operands.index + 1));
            return Ok(Some(Action::Scalar(ScalarAlu::copy(operands.scalar_result(2)?, next))));
        }
        _ => return Ok(None),
    };
    if let Some((tested, _)) = condition {
        operands.implied(tested);
    }
    let links = matches!(name, "s_swappc_b64" | "s_call_b64");
    let link = links.then(|| operands.scalar_result(2)).transpose()?;
    let target = match name.ends_with("pc_b64") {
        true => operands.scalar(Kind::Unsigned64)?,
        false => Operand::Constant(operands.integer()? as u64),
    };
    Ok(Some(Action::Jump { target, condition, link }))
}
