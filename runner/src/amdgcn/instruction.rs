//! A decoded instruction: what it does, and which registers it touches.

use super::alu::{Kind, LaneMove, ScalarAlu, VectorAlu};
use super::checks::waits::COUNTERS;
use super::chip::Chip;
use super::memory::{Access, Permute, ScalarLoad, Space};
use super::registers::{EXEC, RegisterSet, SCC, Span, VCC};
use super::text::{Operand, Operands, Statement, Symbols, code_address, split_word};

pub struct Instruction {
    /// As the tables spell it.
    pub name: String,
    pub action: Action,
    /// Without EXEC, unless an operand names it.
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    pub line: u32,
}

pub enum Action {
    Scalar(ScalarAlu),
    /// One operation, or the two of a dual instruction.
    Vector(Vec<VectorAlu>),
    LaneMove(LaneMove),
    ScalarLoad(ScalarLoad),
    Access(Access),
    Permute(Permute),
    /// Writes back or invalidates a cache. It counts as a vector memory operation.
    CacheControl,
    /// Invalidates the first-level cache, if not the one above it.
    Invalidate {
        first_level: bool,
    },
    /// Goes to the address, if the registers' being nonzero is as the condition wants.
    Jump {
        target: Operand,
        condition: Option<(Span, bool)>,
        link: Option<Span>,
    },
    /// The most operations that may be outstanding on each counter.
    Wait([u64; COUNTERS.len()]),
    /// Waits until every VALU result is written.
    DrainValu,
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

impl Instruction {
    /// Decodes statement number `index`.
    pub fn decode(
        statement: &Statement,
        index: usize,
        chip: &'static Chip,
        symbols: &Symbols,
    ) -> Self {
        let halves = statement.text.split("::").map(|text| {
            let (mnemonic, rest) = split_word(text.trim());
            Self::single(mnemonic, Operands::new(rest, index, chip, symbols), statement.line)
        });
        halves.reduce(Self::paired_with).expect("a split has at least one part")
    }

    fn single(mnemonic: &str, mut operands: Operands, line: u32) -> Self {
        let name = operands.chip.table_name(mnemonic);
        let action = match action(&name, &mut operands) {
            Ok(Some(action)) => operands.finish().map(|()| action),
            Ok(None) => Err(format!("the simulator does not know the instruction '{mnemonic}'")),
            Err(message) => Err(message),
        };
        let action = action.unwrap_or_else(Action::Stop);
        Self { name, action, reads: operands.reads, writes: operands.writes, line }
    }

    fn paired_with(self, other: Self) -> Self {
        let action = match (self.action, other.action) {
            (Action::Vector(mut both), Action::Vector(second)) if both.len() == 1 => {
                both.extend(second);
                Action::Vector(both)
            }
            (Action::Stop(message), _) | (_, Action::Stop(message)) => Action::Stop(message),
            _ => Action::Stop("'::' joins two vector instructions".to_owned()),
        };
        Self { action, reads: self.reads | other.reads, writes: self.writes | other.writes, ..self }
    }

    pub fn unit(&self) -> Unit {
        match &self.action {
            Action::Vector(_) | Action::LaneMove(_) => Unit::Vector,
            Action::Permute(permute) if !permute.uses_lds() => Unit::Vector,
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
        |name, operands| Ok(VectorAlu::decode(name, operands)?.map(|v| Action::Vector(vec![v]))),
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
        "v_nop"
        | "s_sleep"
        | "s_setprio"
        | "s_clause"
        | "s_delay_alu"
        | "s_set_inst_prefetch_distance" => {
            operands.discard();
            Action::Idle(1)
        }
        "s_sendmsg" => {
            operands.all_are_modifiers();
            operands.flag("sendmsg(MSG_DEALLOC_VGPRS)");
            Action::Idle(1)
        }
        "s_waitcnt_vscnt" => {
            operands.scalar(Kind::Integer32)?;
            Action::Wait([u64::MAX, u64::MAX, operands.integer()? as u64])
        }
        "s_waitcnt_depctr" => wait_for_alu(operands)?,
        "buffer_gl0_inv" | "buffer_gl1_inv" => {
            Action::Invalidate { first_level: name.contains('0') }
        }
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
    Ok(Action::Wait([vm?, lgkm?, u64::MAX]))
}

/// Only one of its fields matters here: `va_vdst`, the top four bits.
fn wait_for_alu(operands: &mut Operands) -> Result<Action, String> {
    let allowed = match operands.integer() {
        Ok(fields) => fields >> 12 & 15,
        Err(_) => i64::from(!operands.text.contains("depctr_va_vdst(0)")),
    };
    operands.discard();
    Ok(if allowed == 0 { Action::DrainValu } else { Action::Idle(1) })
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
