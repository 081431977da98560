//! The walk that assigns registers: what each block starts with, what each instruction needs, and
//! the copies on edges and the stores of spilled values that follow from those choices.

use super::RegisterFile;
use super::liveness::Liveness;
use super::parallel_copy::{Location, ParallelCopy, transfer};
use super::state::{Snapshot, State};
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::Cfg;
use minicc_mid::ir::{Block, Loc};
use minicc_mid::table;
use smallvec::SmallVec;

/// Values that only pass through a loop give way to this many of its constants.
const MAX_FAVOURED_CONSTANTS: i32 = 4;

struct Walk<'a> {
    file: &'a RegisterFile,
    cfg: &'a Cfg,
    liveness: &'a Liveness<'a>,
    state: State<'a>,
    /// What must happen before the current instruction. Sources are as they were before all of it.
    copy: ParallelCopy,
    on_entry: SecondaryMap<Block, Snapshot>,
    on_exit: SecondaryMap<Block, Option<Snapshot>>,
    /// For a loop's header, the registers of its parameters.
    awaited: SecondaryMap<Block, RegSet>,
}

pub fn run(func: &mut MFunction, file: &RegisterFile, cfg: &Cfg, liveness: &Liveness) {
    let state = State::new(func, file, liveness);
    let (on_entry, on_exit) = (table(func.blocks.len()), table(func.blocks.len()));
    let mut walk = Walk {
        file,
        cfg,
        liveness,
        state,
        copy: ParallelCopy::default(),
        on_entry,
        on_exit,
        awaited: SecondaryMap::new(),
    };
    let order = liveness.loops.order();
    order.iter().for_each(|&block| walk.block(func, block));
    order.iter().for_each(|&block| walk.leave(func, block));
    if walk.state.spill_words > 0 {
        order.iter().for_each(|&block| walk.store_spilled(func, block));
    }
    func.spill_words[file.bank as usize] = walk.state.spill_words;
}

impl Walk<'_> {
    fn block(&mut self, func: &mut MFunction, block: Block) {
        (self.state.block, self.state.position) = (block, self.liveness.start(block));
        self.enter(func, block);
        self.on_entry[block] = self.state.snapshot();
        for &param in &func.blocks[block].params {
            self.state
                .home(param)
                .into_iter()
                .for_each(|first| self.state.affinities.record_entry(param, first));
        }
        // Using more vector registers would cost a GPU more than a copy does.
        if self.liveness.loops.is_header(block) && self.file.bank == Bank::Scalar {
            let params = func.blocks[block].params.iter();
            let held =
                params.filter_map(|&param| Some(self.state.span(param, self.state.home(param)?)));
            self.awaited[block] = held.flatten().collect();
        }
        let header = self.liveness.loops.around(block).next();
        self.state.awaited = header.map_or(RegSet::default(), |header| self.awaited[header]);
        let old = std::mem::take(&mut func.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len() + old.len() / 2);
        for mut inst in old {
            if inst.is(&COLLECT) {
                self.collect(&mut inst)
            } else {
                self.instruction(&mut inst)
            }
            if !self.copy.is_empty() {
                let busy =
                    self.state.taken | inst.registers().flat_map(RegOperand::indices).collect();
                self.copy.emit(
                    func,
                    self.file,
                    busy,
                    &mut self.state.spill_words,
                    inst.loc,
                    &mut insts,
                );
            }
            insts.push(inst);
            self.state.position += 1;
        }
        func.blocks[block].insts = insts;
        self.on_exit[block] = Some(self.state.snapshot());
    }

    /// Starts from the latest finished predecessor, keeping what all finished ones have in registers.
    /// A rare one has no say, and adapts to the others.
    fn enter(&mut self, func: &MFunction, block: Block) {
        let finished = || {
            self.cfg
                .predecessors(block)
                .iter()
                .filter_map(|&from| Some((from, self.on_exit[from].as_ref()?)))
        };
        let Some((primary, inherited)) =
            finished().max_by_key(|it| (!func.blocks[it.0].is_rare, self.liveness.start(it.0)))
        else {
            return;
        };
        let home_in = |snapshot: &Snapshot, vreg| {
            snapshot.iter().find(|held| held.0 == vreg).map(|held| held.1)
        };
        // What the loop starts with is better reloaded on just the paths that lost it.
        let header = self.liveness.loops.around(block).next().filter(|&header| header != block);
        let is_kept_round =
            |vreg| header.is_some_and(|header| home_in(&self.on_entry[header], vreg).is_some());
        let stays = |vreg| {
            let is_everywhere = || {
                finished().all(|it| {
                    it.0 == primary || func.blocks[it.0].is_rare || home_in(it.1, vreg).is_some()
                })
            };
            self.liveness.is_live_in(block, vreg) && (is_everywhere() || is_kept_round(vreg))
        };
        self.state.restore(inherited.iter().copied().filter(|held| stays(held.0)));
        let args = func.blocks[primary].edges.iter().flat_map(|edge| &edge.args);
        let params: Vec<_> = (func.blocks[block].params.iter().zip(args))
            .filter(|(param, arg)| {
                arg.class.bank == self.file.bank && self.liveness.use_count(**param) > 0
            })
            .map(|(&param, arg)| {
                (param, home_in(inherited, arg.vreg).map(|index| index + arg.first))
            })
            .collect();

        let elsewhere = finished()
            .filter(|it| it.0 != primary && !func.blocks[it.0].is_rare)
            .flat_map(|it| it.1);
        let regained: SmallVec<[_; 16]> = elsewhere
            .copied()
            .filter(|held| is_kept_round(held.0) && self.liveness.is_live_in(block, held.0))
            .collect();

        let is_header = self.liveness.loops.is_header(block);
        let room = is_header.then(|| self.make_room_for_loop(block));
        // Those whose arguments are in registers choose first, and so can stay where they are.
        let mut others = params;
        others.retain(|&(param, hint)| {
            hint.filter(|_| is_header)
                .into_iter()
                .for_each(|first| self.state.prefer(param, first));
            !hint.is_some_and(|first| self.state.try_occupy(param, first))
        });
        others.sort_by_key(|param| param.1.is_none());
        for (param, hint) in others {
            self.state.try_place(param, hint, RegSet::default());
        }
        for (vreg, first) in regained {
            if self.state.home(vreg).is_none() {
                self.state.try_occupy(vreg, first);
            }
        }
        room.into_iter().for_each(|room| self.settle_loop_values(block, room));
    }

    /// Evicts values that only pass through a crowded loop now, rather than in each iteration.
    /// Gives the number of registers that are then to spare, or missing.
    fn make_room_for_loop(&mut self, header: Block) -> i32 {
        let mut excess = self.liveness.pressure[header] as i32 - self.file.allocatable.len() as i32;
        let live = self.liveness.live_in[header].iter();
        let own = live
            .filter(|&&it| self.state.is_constant(it) && self.liveness.is_used_in_loop(it, header))
            .count() as i32;
        excess += self.keep_constants(header, -excess - own);
        let wanted =
            if self.file.bank == Bank::Scalar { own.min(MAX_FAVOURED_CONSTANTS) } else { 0 };
        if excess + wanted > 0 {
            let live = self.liveness.live_in[header]
                .iter()
                .copied()
                .filter(|&vreg| !self.state.is_constant(vreg));
            let mut passing: Vec<_> =
                live.filter(|&vreg| !self.liveness.is_used_in_loop(vreg, header)).collect();
            passing.sort_by_cached_key(|&vreg| {
                (self.state.home(vreg).is_some(), !self.state.remoteness(vreg))
            });
            for vreg in passing {
                if excess + wanted > 0 {
                    self.state.release(vreg);
                    excess -= i32::from(self.state.width(vreg));
                }
            }
        }
        -excess
    }

    /// An inner loop with room for them leaves the outer one its constants. Gives how many are kept.
    fn keep_constants(&mut self, header: Block, room: i32) -> i32 {
        let is_used = |vreg| self.liveness.is_used_in_loop(vreg, header);
        // More vector registers would cost a GPU more than making a constant again does.
        let is_inner =
            self.liveness.loops.around(header).nth(1).is_some() && self.file.bank == Bank::Scalar;
        let (most, mut kept) = (if is_inner { room - 1 } else { 0 }, 0);
        for (vreg, _) in self.state.snapshot() {
            if self.state.is_constant(vreg) {
                if kept < most && !is_used(vreg) { kept += 1 } else { self.state.release(vreg) }
            }
        }
        kept
    }

    /// Moves values out of the way of a loop's calls, and loads those that it uses, before it starts.
    fn settle_loop_values(&mut self, header: Block, mut room: i32) {
        let clobbered = if self.liveness.has_call.contains(header) {
            self.file.call_clobbers
        } else {
            RegSet::default()
        };
        for vreg in self.state.holders(clobbered) {
            if self.liveness.is_live_in(header, vreg) {
                self.state.release(vreg);
                self.state.try_place(vreg, None, clobbered);
            }
        }
        let absent = |&vreg: &VReg| {
            room >= 0
                && self.state.home(vreg).is_none()
                && self.liveness.is_used_in_loop(vreg, header)
        };
        let mut wanted: Vec<_> =
            self.liveness.live_in[header].iter().copied().filter(absent).collect();
        wanted.sort_by_key(|&vreg| (self.state.is_constant(vreg), !self.liveness.use_count(vreg)));
        let is_crowded =
            self.liveness.pressure[header] as usize + wanted.len() > self.file.short.len();
        for vreg in wanted {
            room -= i32::from(self.state.is_constant(vreg));
            if room >= 0 {
                let aside = is_crowded
                    .then(|| self.state.find_free(vreg, None, clobbered | self.file.short));
                self.state.try_place(vreg, aside.flatten(), clobbered);
            }
        }
    }

    fn instruction(&mut self, inst: &mut MInst) {
        let file = self.file;
        let dying: SmallVec<[VReg; 4]> =
            inst.uses().filter(|it| it.is_last).filter_map(|it| file.vreg(it)).collect();
        let reserved = self.satisfy_pins(inst, &dying);

        // Operands that are in registers already must not be evicted for the others.
        let unpinned =
            || inst.uses().filter(|it| it.index.is_none()).filter_map(|it| file.vreg(it));
        let mut locked = reserved;
        for vreg in unpinned() {
            self.state
                .home(vreg)
                .into_iter()
                .flat_map(|first| self.state.span(vreg, first))
                .for_each(|index| locked.insert(index));
        }
        for operand in inst.registers_mut().filter(|it| !it.is_def && it.index.is_none()) {
            let Some(vreg) = file.vreg(operand) else { continue };
            let first = self.state.home(vreg).unwrap_or_else(|| self.reload(vreg, &mut locked));
            operand.index = Some(first + operand.first);
        }

        self.clear_awaited_register(inst, locked);

        // Many short encodings want the result where the first operand was.
        let class = inst.defs().next().map(|it| it.class);
        let freed = || {
            inst.uses()
                .filter(|it| it.is_last && file.vreg(it).is_some() && Some(it.class) == class)
        };
        let hint = if inst.has(ACCUMULATES) { freed().last() } else { freed().next() };
        let hint = hint.and_then(|it| it.index);
        let is_split = inst.is(&SPLIT);
        let overwritten = inst.uses().filter(|it| it.is_tied || is_split);
        let forced: SmallVec<[u8; 4]> = overwritten.flat_map(RegOperand::indices).collect();
        let mut words = 0;
        dying.iter().for_each(|&vreg| self.state.release(vreg));
        let mut locked = if inst.has(WRITES_EARLY) { locked } else { reserved };
        for operand in inst.registers_mut().filter(|it| it.is_def) {
            let Some(vreg) = file.vreg(operand) else { continue };
            match operand.index.or(forced.get(words).copied()) {
                Some(first) => self.state.occupy(vreg, *operand.index.insert(first)),
                None => operand.index = Some(self.state.place(vreg, hint, locked)),
            }
            words += usize::from(operand.class.width);
            operand.indices().for_each(|index| locked.insert(index));
        }
        if inst.has(KEEPS_LIVE) {
            let results: RegSet = inst.defs().flat_map(RegOperand::indices).collect();
            let kept = self.state.taken - (self.state.taken - file.call_clobbers) - results;
            inst.operands.extend(
                kept.iter().map(|index| Operand::real(Class::word(file.bank), index).implicit()),
            );
        }
        inst.defs()
            .filter(|it| it.is_last)
            .filter_map(|it| file.vreg(it))
            .for_each(|vreg| self.state.release(vreg));
    }

    /// In `i = j; j = j + 1` the old `j` must be copied at some point. Doing so just before the new
    /// one is made lets that take its place, where doing so at the loop's end would need a swap.
    fn clear_awaited_register(&mut self, inst: &MInst, locked: RegSet) -> Option<()> {
        let result = inst.defs().find(|it| it.index.is_none()).and_then(|it| self.file.vreg(it))?;
        let wanted = self.state.affinities.awaiting(result).filter(|_| self.copy.is_empty())?;
        let holder = self.state.holder(wanted).filter(|&it| self.state.width(it) == 1)?;
        let onward = self.state.affinities.awaiting(holder).filter(|&it| !locked.contains(it))?;
        let dies = inst.uses().any(|it| it.is_last && it.vreg == Some(holder));
        if !dies && self.state.holder(onward).is_none() {
            self.state.release(holder);
            self.state.occupy(holder, onward);
            self.copy_to(onward, [Location::Register(wanted)]);
        }
        Some(())
    }

    fn reload(&mut self, vreg: VReg, locked: &mut RegSet) -> u8 {
        let sources = self.sources(vreg, 0, self.state.width(vreg));
        let first = self.state.place(vreg, None, *locked);
        self.state.span(vreg, first).for_each(|index| locked.insert(index));
        self.copy_to(first, sources);
        first
    }

    fn sources(&mut self, vreg: VReg, first: u8, width: u8) -> SmallVec<[Location; 2]> {
        (first..first + width).map(|word| self.state.locate(vreg, word)).collect()
    }

    fn copy_to(&mut self, first: u8, sources: impl IntoIterator<Item = Location>) {
        for (word, source) in (0..).zip(sources) {
            self.copy.set_register(first + word, source);
        }
    }

    /// Copies pinned operands to their registers, and moves live values out of those and of any
    /// that the instruction overwrites. Gives all those registers.
    fn satisfy_pins(&mut self, inst: &MInst, dying: &[VReg]) -> RegSet {
        let file = self.file;
        let mut reserved: RegSet = inst
            .registers()
            .filter(|it| it.class.bank == file.bank)
            .flat_map(RegOperand::indices)
            .collect();
        if inst.has(CALLS) {
            reserved = reserved | file.call_clobbers;
        }
        if reserved.is_empty() {
            return reserved;
        }
        for operand in inst.uses() {
            if let Some((vreg, index)) = file.vreg(operand).zip(operand.index) {
                let sources = self.sources(vreg, operand.first, operand.class.width);
                self.copy_to(index, sources);
            }
        }
        // Moving a value into the register that an argument is just leaving would make a cycle of copies.
        let leaving: RegSet = dying.iter().filter_map(|&vreg| self.state.home(vreg)).collect();
        let is_in_loop = self.liveness.loops.around(self.state.block).next().is_some();
        let is_unpinned_use =
            |vreg| inst.uses().any(|it| it.index.is_none() && file.vreg(it) == Some(vreg));
        dying
            .iter()
            .filter(|&&vreg| !is_unpinned_use(vreg))
            .for_each(|&vreg| self.state.release(vreg));
        for vreg in self.state.holders(reserved) {
            let sources = self.sources(vreg, 0, self.state.width(vreg));
            self.state.release(vreg);
            let avoids_cycle =
                is_in_loop && self.state.find_free(vreg, None, reserved | leaving).is_some();
            let avoid = if avoids_cycle { reserved | leaving } else { reserved };
            if !self.state.is_constant(vreg)
                && let Some(first) = self.state.try_place(vreg, None, avoid)
            {
                self.copy_to(first, sources);
            }
        }
        reserved
    }

    /// The result goes, if it can, where its first part lies already.
    fn collect(&mut self, inst: &mut MInst) {
        let file = self.file;
        let Some((result, is_dead)) = inst.defs().find_map(|it| Some((file.vreg(it)?, it.is_last)))
        else {
            return;
        };
        let parts = || inst.uses().filter_map(|it| Some((file.vreg(it)?, it)));
        let sources: Vec<_> =
            parts().flat_map(|(vreg, it)| self.sources(vreg, it.first, it.class.width)).collect();
        parts().filter(|part| part.1.is_last).for_each(|(vreg, _)| self.state.release(vreg));
        let hint = if let Location::Register(index) = sources[0] { Some(index) } else { None };
        let first = self.state.place(result, hint, RegSet::default());
        self.copy_to(first, sources);
        if is_dead {
            self.state.release(result);
        }
        let mut next = first;
        for operand in inst.registers_mut() {
            operand.index = Some(next);
            next = if operand.is_def { first } else { next.wrapping_add(operand.class.width) };
        }
    }

    /// Ends a jump with the copies that put everything where the next block expects it.
    fn leave(&mut self, func: &mut MFunction, block: Block) {
        let [edge] = &func.blocks[block].edges[..] else { return };
        let (held, expected) =
            (self.on_exit[block].take().unwrap_or_default(), &self.on_entry[edge.to]);
        if edge.args.is_empty() && held == *expected {
            return;
        }
        self.state.restore(held);
        for &(vreg, first) in
            expected.iter().filter(|held| self.liveness.is_live_in(edge.to, held.0))
        {
            for word in 0..self.state.width(vreg) {
                self.copy.add(Location::Register(first + word), self.state.locate(vreg, word));
            }
        }
        for (&param, arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
            if arg.class.bank != self.file.bank || self.liveness.use_count(param) == 0 {
                continue;
            }
            for word in 0..arg.class.width {
                let to = match expected.iter().find(|held| held.0 == param) {
                    Some(&(_, first)) => Location::Register(first + word),
                    None => Location::Spill(self.state.spill_place(param) + u32::from(word)),
                };
                self.copy.add(to, self.state.locate(arg.vreg, arg.first + word));
            }
        }
        let mut insts = std::mem::take(&mut func.blocks[block].insts);
        let loc = insts.last().map_or(Loc::default(), |inst| inst.loc);
        let busy =
            expected.iter().flat_map(|&(vreg, first)| self.state.span(vreg, first)).collect();
        self.copy.emit(func, self.file, busy, &mut self.state.spill_words, loc, &mut insts);
        func.blocks[block].insts = insts;
    }

    /// Stores each value that is ever reloaded, where it is defined.
    fn store_spilled(&mut self, func: &mut MFunction, block: Block) {
        let store = |vreg: VReg, first: u8, loc: Loc, insts: &mut Vec<MInst>| {
            let Some(place) = self.state.spill_word[vreg] else { return };
            for (word, index) in (place..).zip(self.state.span(vreg, first)) {
                insts.push(transfer(
                    self.file.bank,
                    Location::Spill(word),
                    Location::Register(index),
                    loc,
                ));
            }
        };
        let data = &mut func.blocks[block];
        let results = data.insts.iter().flat_map(MInst::defs).filter_map(|it| self.file.vreg(it));
        let stores = results
            .chain(data.params.iter().copied())
            .filter(|&it| self.state.spill_word[it].is_some())
            .count();
        if stores == 0 {
            return;
        }
        let mut insts = Vec::with_capacity(data.insts.len() + stores);
        for &(param, first) in
            self.on_entry[block].iter().filter(|held| !self.liveness.is_live_in(block, held.0))
        {
            store(
                param,
                first,
                data.insts.first().map_or(Loc::default(), |inst| inst.loc),
                &mut insts,
            );
        }
        for inst in data.insts.drain(..) {
            let defs: SmallVec<[_; 2]> =
                inst.defs().filter_map(|it| self.file.vreg(it).zip(it.index)).collect();
            let loc = inst.loc;
            insts.push(inst);
            defs.into_iter().for_each(|(vreg, first)| store(vreg, first, loc, &mut insts));
        }
        data.insts = insts;
    }
}
