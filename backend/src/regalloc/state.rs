//! Which value each register holds at the current point of the walk, and the choice of a register.

use super::RegisterFile;
use super::affinity::Affinities;
use super::liveness::{Liveness, Position};
use super::parallel_copy::Location;
use crate::machine::{Class, MFunction, RegSet, VReg};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use minicc_mid::ir::Block;
use minicc_mid::table;

/// The values that are in registers, each with its first one.
pub type Snapshot = Vec<(VReg, u8)>;

const USUALLY_HELD: usize = 14;

pub struct State<'a> {
    file: &'a RegisterFile,
    liveness: &'a Liveness<'a>,
    pub affinities: Affinities,
    /// Of each value; zero for a constant, which takes one register and is never spilled.
    spill_width: &'a PrimaryMap<VReg, u8>,
    pub block: Block,
    pub position: Position,
    holder: [Option<VReg>; 256],
    pub taken: RegSet,
    /// Free, but wanted for the later parts of a value whose first parts have been placed.
    promised: RegSet,
    /// Those of the current loop's parameters, whose next values will want them.
    pub awaited: RegSet,
    home: SecondaryMap<VReg, Option<u8>>,
    /// The first spill word of each value that has ever been looked for in memory.
    pub spill_word: SecondaryMap<VReg, Option<u32>>,
    pub spill_words: u32,
}

impl<'a> State<'a> {
    pub fn new(func: &MFunction, file: &'a RegisterFile, liveness: &'a Liveness) -> Self {
        Self {
            file,
            liveness,
            affinities: Affinities::new(func, file, liveness.loops),
            spill_width: &liveness.widths,
            block: Block::ENTRY,
            position: 0,
            holder: [None; 256],
            taken: RegSet::default(),
            promised: RegSet::default(),
            awaited: RegSet::default(),
            home: table(func.classes.len()),
            spill_word: SecondaryMap::new(),
            spill_words: 0,
        }
    }

    pub fn is_constant(&self, vreg: VReg) -> bool {
        self.spill_width[vreg] == 0
    }

    pub fn width(&self, vreg: VReg) -> u8 {
        self.spill_width[vreg].max(1)
    }

    /// The registers that `vreg` takes if its first is `index`.
    pub fn span(&self, vreg: VReg, index: u8) -> impl Iterator<Item = u8> + use<> {
        (0..self.width(vreg)).map(move |word| index.wrapping_add(word))
    }

    pub fn home(&self, vreg: VReg) -> Option<u8> {
        self.home[vreg]
    }

    pub fn holder(&self, index: u8) -> Option<VReg> {
        self.holder[usize::from(index)]
    }

    /// The values that lie, wholly or partly, in these registers.
    pub fn holders(&self, registers: RegSet) -> Vec<VReg> {
        let held = self.taken - (self.taken - registers);
        let mut holders: Vec<_> =
            held.iter().filter_map(|index| self.holder[usize::from(index)]).collect();
        holders.dedup();
        holders
    }

    /// Where one word of a live value can be read.
    pub fn locate(&mut self, vreg: VReg, word: u8) -> Location {
        match self.home[vreg] {
            Some(index) => Location::Register(index + word),
            None if self.is_constant(vreg) => Location::Constant(vreg),
            None => Location::Spill(self.spill_place(vreg) + u32::from(word)),
        }
    }

    pub fn spill_place(&mut self, vreg: VReg) -> u32 {
        *self.spill_word[vreg].get_or_insert_with(|| {
            self.spill_words += u32::from(self.spill_width[vreg]);
            self.spill_words - u32::from(self.spill_width[vreg])
        })
    }

    /// Puts a value in registers, evicting whatever was there.
    pub fn occupy(&mut self, vreg: VReg, first: u8) {
        for index in self.span(vreg, first) {
            if let Some(evicted) = self.holder[usize::from(index)] {
                self.release(evicted);
            }
            self.holder[usize::from(index)] = Some(vreg);
            self.taken.insert(index);
            self.promised.remove(index);
        }
        self.home[vreg] = Some(first);
        self.affinities.record(vreg, first);
    }

    /// Makes these the registers that the value's group would like.
    pub fn prefer(&mut self, vreg: VReg, first: u8) {
        self.affinities.record(vreg, first);
    }

    pub fn release(&mut self, vreg: VReg) {
        let Some(first) = self.home[vreg].take() else { return };
        for index in self.span(vreg, first) {
            self.holder[usize::from(index)] = None;
            self.taken.remove(index);
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot: Snapshot = Vec::with_capacity(USUALLY_HELD);
        for index in self.taken.iter() {
            if let Some(vreg) = self.holder[usize::from(index)]
                && snapshot.last().is_none_or(|last| last.0 != vreg)
            {
                snapshot.push((vreg, index));
            }
        }
        snapshot
    }

    pub fn restore(&mut self, snapshot: impl IntoIterator<Item = (VReg, u8)>) {
        for index in self.taken.iter() {
            if let Some(vreg) = self.holder[usize::from(index)].take() {
                self.home[vreg] = None;
            }
        }
        let mut taken = RegSet::default();
        for (vreg, first) in snapshot {
            for index in self.span(vreg, first) {
                self.holder[usize::from(index)] = Some(vreg);
                taken.insert(index);
            }
            self.home[vreg] = Some(first);
            self.affinities.record(vreg, first);
        }
        (self.taken, self.promised) = (taken, RegSet::default());
    }

    /// How little it would hurt to have the value out of its register now.
    pub fn remoteness(&self, vreg: VReg) -> u64 {
        if self.is_constant(vreg) {
            u64::MAX - 1
        } else {
            self.liveness.distance(vreg, self.block, self.position)
        }
    }

    fn fits(&self, vreg: VReg, first: u8, within: &RegSet) -> bool {
        first.is_multiple_of(Class { bank: self.file.bank, width: self.width(vreg) }.align())
            && self.span(vreg, first).all(|index| within.contains(index))
    }

    /// Free registers for `vreg`, outside `avoid`. The `hint` counts for less than its own wishes.
    pub fn find_free(&mut self, vreg: VReg, hint: Option<u8>, avoid: RegSet) -> Option<u8> {
        let free = self.file.allocatable - self.taken - avoid;
        let surviving_calls =
            self.liveness.crosses_call.contains(vreg).then(|| free - self.file.call_clobbers);
        surviving_calls
            .into_iter()
            .chain([free])
            .find_map(|within| self.find_within(vreg, hint, within))
    }

    fn find_within(&mut self, vreg: VReg, hint: Option<u8>, within: RegSet) -> Option<u8> {
        let in_tuple = self.affinities.part_of(vreg).and_then(|(tuple, word)| {
            let planned = self.affinities.wishes(tuple).into_iter().flatten().next();
            let first = planned.or_else(|| self.first_fit(tuple, within - self.promised))?;
            self.affinities.record(tuple, first);
            self.promised =
                self.promised | (self.span(tuple, first).collect::<RegSet>() - self.taken);
            first.checked_add(word)
        });
        let spoken_for = self.promised | self.awaited;
        let hint = hint.filter(|&first| !spoken_for.contains(first));
        let mut wishes = self.affinities.wishes(vreg).into_iter().chain([in_tuple, hint]).flatten();
        wishes
            .find(|&first| self.fits(vreg, first, &within))
            .or_else(|| self.first_fit(vreg, within - spoken_for))
            .or_else(|| self.first_fit(vreg, within))
    }

    fn first_fit(&self, vreg: VReg, within: RegSet) -> Option<u8> {
        within.iter().find(|&first| self.fits(vreg, first, &within))
    }

    /// The registers for `vreg`, outside `avoid`, whose holders are needed least, and how remote
    /// the nearest of those is.
    fn find_victim(&self, vreg: VReg, avoid: RegSet) -> Option<(u64, u8)> {
        let within = self.file.allocatable - avoid;
        let candidates = within.iter().filter(|&first| self.fits(vreg, first, &within));
        let nearest = |first| {
            let holders =
                self.span(vreg, first).filter_map(|index| self.holder[usize::from(index)]);
            holders.map(|holder| self.remoteness(holder)).min().unwrap_or(u64::MAX)
        };
        candidates.map(|first| (nearest(first), first)).max()
    }

    /// Gives `vreg` the registers from `first`, if they are free and no call would clobber it there.
    pub fn try_occupy(&mut self, vreg: VReg, first: u8) -> bool {
        let crosses_call = self.liveness.crosses_call.contains(vreg);
        let clobbered = if crosses_call { self.file.call_clobbers } else { RegSet::default() };
        let fits = self.fits(vreg, first, &(self.file.allocatable - self.taken - clobbered));
        if fits {
            self.occupy(vreg, first);
        }
        fits
    }

    /// Gives `vreg` registers, whatever has to go.
    pub fn place(&mut self, vreg: VReg, hint: Option<u8>, avoid: RegSet) -> u8 {
        let first =
            self.find_free(vreg, hint, avoid).or_else(|| Some(self.find_victim(vreg, avoid)?.1));
        let first = first.expect("no instruction needs more registers than there are");
        self.occupy(vreg, first);
        first
    }

    /// Gives `vreg` registers if some are free, or hold what is needed later than it is.
    pub fn try_place(&mut self, vreg: VReg, hint: Option<u8>, avoid: RegSet) -> Option<u8> {
        let first = self.find_free(vreg, hint, avoid).or_else(|| {
            let (remoteness, first) = self.find_victim(vreg, avoid)?;
            (remoteness > self.remoteness(vreg)).then_some(first)
        })?;
        self.occupy(vreg, first);
        Some(first)
    }
}
