//! Turns copies that happen all at once into instructions that happen one at a time.
//!
//! A copy is safe once nothing else still has to read its destination. When none is safe, all that
//! remain form cycles, and setting one word aside opens a cycle into a chain.

use super::RegisterFile;
use crate::machine::*;
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;

/// Where one word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(u8),
    Spill(u32),
    /// Nowhere: it is made when it is wanted.
    Constant(VReg),
}

#[derive(Default)]
pub struct ParallelCopy {
    /// Destinations, which all differ, and sources.
    copies: Vec<(Location, Location)>,
    sources: FxHashMap<Location, Location>,
    readers: FxHashMap<Location, u32>,
    /// The spill word that opens a cycle which needs the scratch register for other things.
    aside: Option<u32>,
}

impl ParallelCopy {
    pub fn add(&mut self, to: Location, from: Location) {
        if to != from {
            self.copies.push((to, from));
        }
    }

    /// Like `add`, but overrides an earlier copy to the same register.
    pub fn set_register(&mut self, index: u8, from: Location) {
        self.copies.retain(|copy| copy.0 != Location::Register(index));
        self.add(Location::Register(index), from);
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    /// Appends the instructions, and leaves this empty.
    pub fn emit(
        &mut self,
        func: &MFunction,
        file: &RegisterFile,
        spill_words: &mut u32,
        loc: Loc,
        out: &mut Vec<MInst>,
    ) {
        let scratch = Location::Register(file.scratch);
        let direct = |to: Location, from: Location| match (to, from) {
            (Location::Register(index), Location::Constant(vreg)) => {
                let mut inst =
                    *func.constants[vreg].clone().expect("a constant has an instruction");
                inst.operands[0] = inst.operands[0].with(|result| result.index = Some(index));
                MInst { loc, ..inst }
            }
            _ => transfer(file.bank, to, from, loc),
        };
        let mut copy = |to: Location, from: Location| match (to, from) {
            (Location::Register(_), _) | (_, Location::Register(_)) => out.push(direct(to, from)),
            _ => out.extend([direct(scratch, from), direct(to, scratch)]),
        };

        if self.copies.len() <= 1 {
            return self.copies.drain(..).for_each(|(to, from)| copy(to, from));
        }
        self.sources.extend(self.copies.iter().copied());
        self.copies.iter().for_each(|&(_, from)| *self.readers.entry(from).or_default() += 1);
        for &(mut to, _) in &self.copies {
            // Each copy may make the one that overwrites its source safe.
            while !self.readers.contains_key(&to)
                && let Some(from) = self.sources.remove(&to)
            {
                copy(to, from);
                match self.readers.get_mut(&from) {
                    Some(count @ 2..) => *count -= 1,
                    _ => _ = self.readers.remove(&from),
                }
                to = from;
            }
        }
        for (start, _) in self.copies.drain(..) {
            let cycle: Vec<_> =
                std::iter::successors(Some(start), |to| self.sources.remove(to)).collect();
            let [_, others @ .., _] = &cycle[..] else { continue };
            let aside = match cycle.iter().all(|place| matches!(place, Location::Register(_))) {
                true => scratch,
                false => Location::Spill(
                    *self
                        .aside
                        .get_or_insert_with(|| std::mem::replace(spill_words, *spill_words + 1)),
                ),
            };
            let mut to = aside;
            for &from in [start].iter().chain(others).chain([&aside]) {
                copy(to, from);
                to = from;
            }
            cycle.iter().for_each(|place| _ = self.readers.remove(place));
        }
    }
}

/// The instruction that copies a word to or from a register.
pub fn transfer(bank: Bank, to: Location, from: Location, loc: Loc) -> MInst {
    let register = |index| Operand::real(Class::word(bank), index);
    let (opcode, operands) = match (to, from) {
        (Location::Register(to), Location::Register(from)) => {
            (&MOVE, [register(to).written(), register(from)])
        }
        (Location::Register(to), Location::Spill(word)) => {
            (&RELOAD, [register(to).written(), Operand::Imm(word.into())])
        }
        (Location::Spill(word), Location::Register(from)) => {
            (&SPILL, [register(from), Operand::Imm(word.into())])
        }
        _ => unreachable!("no instruction copies {from:?} to {to:?}"),
    };
    MInst::new(opcode, operands, loc)
}
