//! Hazards: pairs of instructions that the pipeline gets wrong if they come too close together.
//!
//! They depend only on which instructions a wave ran last, so each such run is checked once, and
//! the rules can be a plain table.

use crate::amdgcn::alu::{LaneMove, VectorAlu};
use crate::amdgcn::instruction::{Action, Instruction, Unit};
use crate::amdgcn::registers::{EXEC, Name, RegisterSet, Span, VCC};
use crate::amdgcn::text::Operand;

/// One chip's rules.
pub struct Hazards {
    pairs: &'static [Hazard],
    /// A rule that is not about one pair. It gets an instruction and those before it.
    other: fn(&Instruction, &[&Instruction]) -> Result<(), String>,
    /// Whether an instruction puts any distance between two others.
    pub separates: fn(&Instruction) -> bool,
}

pub const GFX942: Hazards =
    Hazards { pairs: GFX942_PAIRS, other: check_clause, separates: |_| true };

pub const GFX1100: Hazards = Hazards {
    pairs: &[],
    other: |current, earlier| {
        check_transcendental(current, earlier)
            .and(check_wide_product(current))
            .and(check_exchange(current, earlier))
    },
    separates: |instruction| is_valu(instruction) || drains_valu(instruction),
};

/// If a register is in both sets, so many wait states must lie between the two instructions.
struct Hazard {
    first: Role,
    then: Role,
    states: u32,
}

/// What an instruction does, and the registers to which a given one does it.
type Role = (&'static str, fn(&Instruction) -> Option<RegisterSet>);

const GFX942_PAIRS: &[Hazard] = &[
    Hazard { first: WRITES_SGPR, then: VECTOR_MEMORY_READS, states: 5 },
    Hazard { first: WRITES_SGPR, then: DPP_NEEDS_EXEC, states: 5 },
    Hazard { first: WRITES_SGPR, then: LANE_MOVE_NEEDS_EXEC, states: 4 },
    Hazard { first: WRITES_SGPR, then: SELECTS_LANE, states: 4 },
    Hazard { first: WRITES_SGPR, then: DIV_FMAS_READS, states: 4 },
    Hazard { first: WRITES_SGPR, then: VALU_READS, states: 2 },
    Hazard { first: WRITES_VGPR, then: DPP_READS, states: 2 },
    Hazard { first: WRITES_VGPR, then: LANE_MOVE_READS, states: 1 },
    Hazard { first: TRANS_WRITES, then: PLAIN_VALU_READS, states: 1 },
    Hazard { first: WRITES_PART, then: VALU_TOUCHES, states: 1 },
    Hazard { first: WIDE_STORE_READS, then: WRITES_VGPR, states: 2 },
];

const WRITES_SGPR: Role = ("a VALU write", |i| is_valu(i).then(|| i.writes.scalars()));
const WRITES_VGPR: Role = ("a VALU write", |i| is_valu(i).then(|| i.writes.vectors()));
const WRITES_PART: Role = ("a partial write", |i| alu(i)?.writes_part.then(|| i.writes.vectors()));
const TRANS_WRITES: Role = ("a transcendental's write", |i| is_trans(i).then_some(i.writes));
const WIDE_STORE_READS: Role = ("a wide store's read", |i| match &i.action {
    Action::Access(access) if i.unit() == Unit::VectorMemory => {
        access.data().filter(|data| data.count > 2).map(RegisterSet::from)
    }
    _ => None,
});
const VALU_READS: Role = ("a VALU read", |i| is_valu(i).then_some(i.reads));
const PLAIN_VALU_READS: Role = ("a VALU read", |i| (is_valu(i) && !is_trans(i)).then_some(i.reads));
const VALU_TOUCHES: Role = ("a VALU use", |i| is_valu(i).then(|| i.reads | i.writes));
const VECTOR_MEMORY_READS: Role =
    ("a vector memory read", |i| (i.unit() == Unit::VectorMemory).then_some(i.reads));
const DIV_FMAS_READS: Role =
    ("v_div_fmas", |i| i.name.starts_with("v_div_fmas").then(|| Span::new(VCC, 2).into()));
const DPP_READS: Role = ("a DPP read", |i| alu(i)?.uses_dpp().then_some(i.reads));
const DPP_NEEDS_EXEC: Role = ("DPP", |i| alu(i)?.uses_dpp().then(|| Span::new(EXEC, 2).into()));
const LANE_MOVE_READS: Role = ("a read of one lane", |i| lane_move(i).map(|_| i.reads));
const LANE_MOVE_NEEDS_EXEC: Role =
    ("an access to one lane", |i| lane_move(i).map(|_| Span::new(EXEC, 2).into()));
const SELECTS_LANE: Role = ("its use as a lane number", |i| match lane_move(i)?.lane? {
    Operand::Registers(span) => Some(span.into()),
    Operand::Constant(_) => None,
});

fn is_valu(instruction: &Instruction) -> bool {
    instruction.unit() == Unit::Vector
}

fn is_trans(instruction: &Instruction) -> bool {
    let families = ["v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"];
    families.iter().any(|family| instruction.name.starts_with(family))
}

fn drains_valu(instruction: &Instruction) -> bool {
    matches!(instruction.action, Action::DrainValu)
        || matches!(instruction.unit(), Unit::VectorMemory | Unit::Lds)
}

fn alu(instruction: &Instruction) -> Option<&VectorAlu> {
    match &instruction.action {
        Action::Vector(alus) => alus.first(),
        _ => None,
    }
}

fn lane_move(instruction: &Instruction) -> Option<&LaneMove> {
    match &instruction.action {
        Action::LaneMove(lane_move) => Some(lane_move),
        _ => None,
    }
}

/// The numbers of a wave's last seven instructions: no hazard reaches further back.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct History(u128);

impl History {
    const LENGTH: u32 = 7;
    const BITS: u32 = u128::BITS / Self::LENGTH;
    /// A field holds an instruction's number plus one, or zero before the first.
    pub const MAX_INSTRUCTIONS: usize = (1 << Self::BITS) - 1;

    pub fn then(self, index: usize) -> Self {
        let all = (1 << (Self::BITS * Self::LENGTH)) - 1;
        Self((self.0 << Self::BITS | (index as u128 + 1)) & all)
    }

    /// The latest first.
    pub fn instructions(self) -> impl Iterator<Item = usize> {
        let field = move |age| (self.0 >> (age * Self::BITS)) as usize & Self::MAX_INSTRUCTIONS;
        (0..Self::LENGTH).map_while(move |age| field(age).checked_sub(1))
    }
}

/// Checks the latest instruction of `history` against those before it.
pub fn check(hazards: &Hazards, program: &[Instruction], history: History) -> Result<(), String> {
    let recent: Vec<_> = history.instructions().map(|index| &program[index]).collect();
    let Some((current, earlier)) = recent.split_first() else { return Ok(()) };
    for &Hazard { first: (cause, causes), then: (effect, suffers), states } in hazards.pairs {
        let Some(exposed) = suffers(current) else { continue };
        let mut between = 0;
        for older in earlier {
            if between < states
                && let Some(register) = causes(older).and_then(|set| (set & exposed).first())
            {
                let (register, line, nop) = (Name(register), older.line, states - between - 1);
                return Err(format!(
                    "hazard on {register}: missing 's_nop {nop}' between {cause} at line {line} \
                     and {effect}"
                ));
            }
            between += older.wait_states();
        }
    }
    (hazards.other)(current, earlier)
}

/// A transcendental's result is not interlocked until six VALU instructions, or two more
/// transcendentals, have followed it.
fn check_transcendental(current: &Instruction, earlier: &[&Instruction]) -> Result<(), String> {
    let in_flight = earlier.iter().take_while(|older| is_valu(current) && !drains_valu(older));
    for older in in_flight.filter(|older| is_trans(older)).take(2) {
        if let Some(register) = (older.writes & current.reads).first() {
            return Err(format!(
                "hazard on {}: missing 's_waitcnt_depctr 0xfff' between a transcendental's write \
                 at line {} and a VALU read",
                Name(register),
                older.line
            ));
        }
    }
    Ok(())
}

/// The low half of the product is written before the high half has read the factors.
fn check_wide_product(current: &Instruction) -> Result<(), String> {
    let is_product = matches!(&*current.name, "v_mad_u64_u32" | "v_mad_i64_i32");
    let factors =
        alu(current).filter(|_| is_product).into_iter().flat_map(|alu| &alu.parts[0].sources[..2]);
    for factor in factors {
        if let Operand::Registers(span) = factor.written.operand
            && current.writes.vectors().meets(&span.into())
        {
            return Err(format!("hazard on {}: the result overlaps a factor", Name(span.first)));
        }
    }
    Ok(())
}

/// `v_permlane` would see the lanes that were active before a `v_cmpx` just ahead of it.
fn check_exchange(current: &Instruction, earlier: &[&Instruction]) -> Result<(), String> {
    match earlier.iter().find(|older| is_valu(older)) {
        Some(older)
            if older.name.starts_with("v_cmpx") && current.name.starts_with("v_permlane") =>
        {
            Err(format!(
                "hazard on exec: missing a VALU instruction after v_cmpx at line {}",
                older.line
            ))
        }
        _ => Ok(()),
    }
}

/// How far back LLVM looks for the start of a run of memory instructions. Its code must pass.
const REPLAYED: usize = 5;

/// Adjacent memory instructions of one kind are replayed together after a page fault. So once one
/// of them has loaded, none may store, and none may overwrite what another reads.
fn check_clause(current: &Instruction, earlier: &[&Instruction]) -> Result<(), String> {
    if !matches!(current.unit(), Unit::ScalarMemory | Unit::VectorMemory) {
        return Ok(());
    }
    let clause = earlier.iter().take(REPLAYED).take_while(|older| older.unit() == current.unit());
    let (reads, writes) = clause.fold((current.reads, RegisterSet::default()), |all, older| {
        (all.0 | older.reads, all.1 | older.writes)
    });
    let missing = "hazard: missing 's_nop 0' in a run of memory instructions that may be replayed";
    if writes == RegisterSet::default() {
        Ok(())
    } else if matches!(&current.action, Action::Access(access) if access.data().is_some()) {
        Err(format!("{missing}, as a store follows a load"))
    } else if let Some(register) = (reads & (writes | current.writes)).first() {
        Err(format!("{missing}, as it both reads and writes {}", Name(register)))
    } else {
        Ok(())
    }
}
