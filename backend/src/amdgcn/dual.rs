//! Joins two simple vector instructions into one that does both, on a chip with dual issue.
//!
//! The two must not depend on each other, and must not need the same port of the register file: one
//! result is in an even register and one in an odd, and corresponding sources lie in different banks.
//! Each instruction looks a short way ahead for a partner that can move up to it.

use super::EXEC;
use super::chip::Chip;
use super::opcodes::*;
use super::peephole::{is_modified, is_vector};
use crate::machine::*;

/// A register's bank is its number modulo this.
const BANKS: u8 = 4;
/// Enough for the sixteen multiply-adds of a tile of four by four.
const REACH: usize = 20;
const MEMORY: u32 = VMEM | LDS;

pub fn run(func: &mut MFunction, chip: &Chip) {
    for block in func.blocks.values_mut().filter(|_| chip.has_dual_issue) {
        let mut rest: Vec<_> = std::mem::take(&mut block.insts).into_iter().map(Some).collect();
        // What has been loaded and not yet read.
        let mut awaited = Touched::default();
        for index in 0..rest.len() {
            let Some(inst) = rest[index].take() else { continue };
            awaited.remove(inst.registers());
            awaited.add(inst.defs().filter(|_| inst.has(MEMORY)));
            let both = can_be_half(&inst)
                .then(|| with_partner(&inst, &mut rest[index + 1..], &awaited))
                .flatten();
            block.insts.push(both.unwrap_or(inst));
        }
    }
}

fn can_be_half(inst: &MInst) -> bool {
    inst.has(DUAL) && !is_modified(inst) && inst.operands.get(2).is_none_or(is_vector)
}

/// The registers of both banks that some instructions name.
#[derive(Default)]
struct Touched([RegSet; 2]);

impl Touched {
    fn add<'a>(&mut self, registers: impl Iterator<Item = &'a RegOperand>) {
        registers.for_each(|it| {
            it.indices().for_each(|index| self.0[it.class.bank as usize].insert(index))
        });
    }

    fn remove<'a>(&mut self, registers: impl Iterator<Item = &'a RegOperand>) {
        registers.for_each(|it| {
            it.indices().for_each(|index| self.0[it.class.bank as usize].remove(index))
        });
    }

    fn has(&self, register: &RegOperand) -> bool {
        register.indices().any(|index| self.0[register.class.bank as usize].contains(index))
    }
}

/// Takes a partner out of the `later` instructions, and gives the two as one.
fn with_partner(first: &MInst, later: &mut [Option<MInst>], awaited: &Touched) -> Option<MInst> {
    // Both read before either writes, so the partner may overwrite what the first one reads.
    let (mut written, mut read) = (Touched::default(), Touched::default());
    written.add(first.defs());
    let mut passes_memory = false;
    for slot in later.iter_mut().filter(|slot| slot.is_some()).take(REACH) {
        let inst = slot.as_ref()?;
        let is_free = || !inst.registers().any(|it| written.has(it) || (it.is_def && read.has(it)));
        // To wait for one load before starting the next would undo the schedule.
        let stalls = || passes_memory && inst.uses().any(|it| awaited.has(it));
        if can_be_half(inst)
            && is_free()
            && !stalls()
            && let Some(both) = joined(first, inst)
        {
            *slot = None;
            return Some(both);
        }
        let sets_exec = inst.defs().any(|&it| Operand::Reg(it).is_same_register(&EXEC));
        if sets_exec || inst.is(&S_AND_SAVEEXEC) || inst.is(&S_OR_SAVEEXEC) || inst.has(LEAVES) {
            break;
        }
        written.add(inst.defs());
        read.add(inst.uses());
        passes_memory |= inst.has(MEMORY);
    }
    None
}

fn joined(one: &MInst, other: &MInst) -> Option<MInst> {
    let bank = |operand: &Operand| {
        operand.as_register().filter(|_| is_vector(operand))?.index.map(|it| it % BANKS)
    };
    let sources = || [one, other].into_iter().flat_map(|inst| &inst.operands[1..]);
    let literals = sources().filter(|it| matches!(it, Operand::Imm(..-16 | 65..))).count();
    if bank(&one.operands[0])? % 2 == bank(&other.operands[0])? % 2 || literals > 1 {
        return None;
    }
    let clash = |(a, b): (&Operand, &Operand)| bank(a).is_some() && bank(a) == bank(b);
    let [x, y] = if one.has(LEADS) { [one, other] } else { [other, one] };
    let mut both = orders(x).flat_map(|x| orders(y).map(move |y| (x.clone(), y)));
    let (x, y) = both.find(|(x, y)| {
        x.has(LEADS) && !x.operands.iter().zip(&y.operands).skip(1).take(2).any(clash)
    })?;
    let half = |inst: MInst| [Operand::Name(inst.opcode.name)].into_iter().chain(inst.operands);
    Some(MInst::new(&V_DUAL, half(x).chain(half(y)), one.loc))
}

/// The instruction, and the same with its sources exchanged, if they can be.
fn orders(inst: &MInst) -> impl Iterator<Item = MInst> {
    let opcode = if inst.is(&V_SUB_F32) {
        Some(&V_SUBREV_F32)
    } else {
        inst.has(COMMUTES).then_some(inst.opcode)
    };
    let exchanged = opcode.filter(|_| is_vector(&inst.operands[1])).map(|opcode| {
        let mut exchanged = MInst { opcode, ..inst.clone() };
        exchanged.operands.swap(1, 2);
        exchanged
    });
    [inst.clone()].into_iter().chain(exchanged)
}
