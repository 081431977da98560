//! Turns copies that happen all at once into instructions that happen one at a time.
//!
//! A copy is safe once nothing else still has to read its destination. When none is safe, all that
//! remain form cycles, and setting one word aside opens a cycle into a chain.

use super::RegisterFile;
use crate::machine::*;
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// Where one word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(u8),
    Spill(u32),
    /// Nowhere: it is made when it is wanted.
    Constant(VReg),
    /// Whichever register is free during the copy.
    Scratch,
    /// One of two spill words that hold something only during the copy.
    Aside(u8),
}

#[derive(Default)]
pub struct ParallelCopy {
    /// Destinations, which all differ, and sources.
    copies: Vec<(Location, Location)>,
    sources: FxHashMap<Location, Location>,
    readers: FxHashMap<Location, u32>,
    aside: [Option<u32>; 2],
}

impl ParallelCopy {
    pub fn add(&mut self, to: Location, from: Location) {
        if to != from {
            self.copies.push((to, from));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    /// Like `add`, but overrides an earlier copy to the same register.
    pub fn set_register(&mut self, index: u8, from: Location) {
        self.copies.retain(|copy| copy.0 != Location::Register(index));
        self.add(Location::Register(index), from);
    }

    /// Appends the instructions, and leaves this empty. `busy` registers hold what must survive.
    pub fn emit(
        &mut self,
        func: &MFunction,
        file: &RegisterFile,
        busy: RegSet,
        spill_words: &mut u32,
        loc: Loc,
        out: &mut Vec<MInst>,
    ) {
        if self.copies.is_empty() {
            return;
        }
        let mut steps = SmallVec::<[_; 8]>::new();
        let copies: SmallVec<[_; 8]> = self.copies.as_slice().into();
        self.order(|to, from| steps.push((to, from)));
        let mut scratch = file.scratch;
        if file.allocatable.contains(scratch)
            && steps.iter().any(|step| step.0 == Location::Scratch)
        {
            let places = copies.iter().flat_map(|&(to, from)| [to, from]);
            let involved = places.filter_map(|it| {
                if let Location::Register(index) = it { Some(index) } else { None }
            });
            let free = file.allocatable - busy - involved.collect();
            if free.is_empty() {
                // The scratch register's contents take part in the copy from memory.
                let (home, away) = (Location::Register(scratch), Location::Aside(1));
                let moved = |place| if place == home { away } else { place };
                self.copies.extend(copies.into_iter().map(|(to, from)| (moved(to), moved(from))));
                steps = smallvec![(away, home)];
                self.order(|to, from| steps.push((to, from)));
                steps.push((home, away));
            } else if !free.contains(scratch) {
                scratch = free.iter().next().expect("it is not empty");
            }
        }
        let mut real = |place| match place {
            Location::Scratch => Location::Register(scratch),
            Location::Aside(index) => Location::Spill(
                *self.aside[usize::from(index)]
                    .get_or_insert_with(|| std::mem::replace(spill_words, *spill_words + 1)),
            ),
            _ => place,
        };
        out.extend(steps.into_iter().map(|(to, from)| match (real(to), real(from)) {
            (Location::Register(index), Location::Constant(vreg)) => {
                let mut inst =
                    *func.constants[vreg].clone().expect("a constant has an instruction");
                inst.operands[0] = inst.operands[0].with(|result| result.index = Some(index));
                MInst { loc, ..inst }
            }
            (to, from) => transfer(file.bank, to, from, loc),
        }));
    }

    /// Gives `step` copies that can happen one at a time, each to or from a register.
    fn order(&mut self, mut step: impl FnMut(Location, Location)) {
        let is_register =
            |place: &Location| matches!(place, Location::Register(_) | Location::Scratch);
        let mut copy = |to: Location, from: Location| {
            if is_register(&to) || is_register(&from) {
                step(to, from);
            } else {
                step(Location::Scratch, from);
                step(to, Location::Scratch);
            }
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
            // A cycle through memory needs the scratch register for other things.
            let aside =
                if cycle.iter().all(is_register) { Location::Scratch } else { Location::Aside(0) };
            let mut to = aside;
            for &from in [start].iter().chain(others).chain([&aside]) {
                copy(to, from);
                to = from;
            }
            cycle.iter().for_each(|place| _ = self.readers.remove(place));
        }
    }
}

/// Puts copies between registers, each a destination and a source, in an order that is safe.
pub fn order_moves(moves: impl Iterator<Item = (u8, u8)>, scratch: u8) -> Vec<(u8, u8)> {
    let (mut copy, mut steps) = (ParallelCopy::default(), Vec::new());
    moves.for_each(|(to, from)| copy.add(Location::Register(to), Location::Register(from)));
    let index = |place| if let Location::Register(index) = place { index } else { scratch };
    copy.order(|to, from| steps.push((index(to), index(from))));
    steps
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
