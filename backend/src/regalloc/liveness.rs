//! Where each value is live, how far off its next use is, and how crowded each loop is.
//!
//! In SSA a value is live exactly on the paths back from its uses to its definition, so no fixpoint
//! is needed. A constant is live from one use to the next within a block, and all round a small loop
//! that uses it.

use super::RegisterFile;
use crate::machine::{CALLS, Class, MBlock, MFunction, VReg};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use minicc_mid::analysis::{Cfg, Loops};
use minicc_mid::ir::Block;
use minicc_mid::table;
use smallvec::SmallVec;
use std::ops::Range;

/// Instructions are numbered through all blocks in the order of [`Loops`]. A block's edges count as
/// one more instruction, at its end.
pub type Position = u32;

/// A use that lies outside the current loop counts as this much further off.
const LOOP_EXIT_DISTANCE: u64 = 1 << 32;
/// Looking through more enclosing loops than this would hardly change a choice.
const LOOPS_CONSIDERED: usize = 4;

/// A larger loop has too many constants to keep, and most are used rarely.
const SMALL_LOOP_BLOCKS: usize = 80;

/// Room for this many values spares most lists from growing.
const USUALLY_LIVE: usize = 16;

pub struct Liveness<'a> {
    pub loops: &'a Loops,
    /// Sorted, and without the block's own parameters.
    pub live_in: SecondaryMap<Block, Vec<VReg>>,
    pub crosses_call: EntitySet<VReg>,
    /// For a loop's header, the most registers that any point of the loop needs, calls' clobbers included.
    pub pressure: SecondaryMap<Block, u32>,
    pub has_call: EntitySet<Block>,
    /// The registers that a value counts for. A constant counts for none, since it can be made again.
    pub widths: PrimaryMap<VReg, u8>,
    /// The sum of those over `live_in`.
    words_in: SecondaryMap<Block, u32>,
    positions: SecondaryMap<Block, Range<Position>>,
    defined_at: SecondaryMap<VReg, Position>,
    /// Sorted by register and then by position.
    uses: Vec<(VReg, Position, Block)>,
    uses_of: SecondaryMap<VReg, Range<usize>>,
}

/// What the backward scan of a block knows of a value.
#[derive(Clone, Copy, Default)]
enum Seen {
    #[default]
    Not,
    Dead,
    /// It became live when the scan had passed this many calls.
    LiveAfter(u32),
}

impl<'a> Liveness<'a> {
    /// Also sets `is_last` on the operands.
    pub fn new(func: &mut MFunction, file: &RegisterFile, cfg: &Cfg, loops: &'a Loops) -> Self {
        let width = |(vreg, class): (VReg, &Class)| {
            if func.constants[vreg].is_some() { 0 } else { class.width }
        };
        let mut liveness = Liveness {
            loops,
            live_in: table(func.blocks.len()),
            crosses_call: EntitySet::new(),
            pressure: table(func.blocks.len()),
            has_call: EntitySet::new(),
            widths: func.classes.iter().map(width).collect(),
            words_in: table(func.blocks.len()),
            positions: table(func.blocks.len()),
            defined_at: table(func.classes.len()),
            uses: Vec::new(),
            uses_of: table(func.classes.len()),
        };
        liveness.number(func, file);
        liveness.walk_back_from_uses(cfg);
        let mut seen = table(func.classes.len());
        for &block in loops.order().iter().rev() {
            liveness.scan_block(&mut func.blocks[block], file, block, &mut seen);
            if let Some(outer) = loops.around(block).find(|&header| header != block) {
                liveness.pressure[outer] = liveness.pressure[outer].max(liveness.pressure[block]);
                liveness.has_call.extend(liveness.has_call.contains(block).then_some(outer));
            }
        }
        liveness
    }

    fn number(&mut self, func: &MFunction, file: &RegisterFile) {
        let (mut position, mut uses) = (0, Vec::with_capacity(2 * func.classes.len()));
        for &block in self.loops.order() {
            let (data, start) = (&func.blocks[block], position);
            data.params.iter().for_each(|&param| self.defined_at[param] = start);
            for inst in &data.insts {
                for (operand, vreg) in inst.registers().filter_map(|it| Some((it, file.vreg(it)?)))
                {
                    match operand.is_def {
                        true => self.defined_at[vreg] = position,
                        false => uses.push((vreg, position, block)),
                    }
                }
                position += 1;
            }
            let args = data
                .edges
                .iter()
                .flat_map(|edge| &edge.args)
                .filter(|arg| arg.class.bank == file.bank);
            uses.extend(args.map(|arg| (arg.vreg, position, block)));
            position += 1;
            self.positions[block] = start..position;
        }
        self.group_uses(uses);
    }

    /// A counting sort, which keeps each register's uses in order.
    fn group_uses(&mut self, uses: Vec<(VReg, Position, Block)>) {
        uses.iter().for_each(|it| self.uses_of[it.0].end += 1);
        let mut free = 0;
        for range in self.uses_of.values_mut() {
            free += std::mem::replace(range, free..free).end;
        }
        self.uses = uses.clone();
        for it in uses {
            self.uses[self.uses_of[it.0].end] = it;
            self.uses_of[it.0].end += 1;
        }
    }

    fn walk_back_from_uses(&mut self, cfg: &Cfg) {
        let mut pending = Vec::new();
        // For each block, the last value that was found to be live into it.
        let mut latest: SecondaryMap<Block, Option<VReg>> = table(cfg.block_count());
        for &(vreg, _, block) in &self.uses {
            let width = self.widths[vreg];
            let mut is_news = |block: Block| {
                let is_news = latest[block].replace(vreg) != Some(vreg);
                if is_news {
                    let list = &mut self.live_in[block];
                    list.reserve(if list.is_empty() { USUALLY_LIVE } else { 1 });
                    list.push(vreg);
                    self.words_in[block] += u32::from(width);
                }
                is_news
            };
            if width == 0 {
                let span = self.loops.around(block).next().map(|header| self.loops.span(header));
                let span = span.filter(|it| it.len() <= SMALL_LOOP_BLOCKS).unwrap_or_default();
                self.loops.order()[span].iter().for_each(|&block| _ = is_news(block));
                continue;
            }
            let (defined_at, mut next) = (self.defined_at[vreg], Some(block));
            while let Some(block) = next.take().or_else(|| pending.pop()) {
                if !self.positions[block].contains(&defined_at)
                    && is_news(block)
                    && let [first, others @ ..] = cfg.predecessors(block)
                {
                    next = Some(*first);
                    others.iter().for_each(|&from| pending.push(from));
                }
            }
        }
    }

    /// Goes backward, and looks only at the values that the block names, unless it has a call. `live`
    /// is left empty again.
    fn scan_block(
        &mut self,
        data: &mut MBlock,
        file: &RegisterFile,
        block: Block,
        live: &mut SecondaryMap<VReg, Seen>,
    ) {
        let MBlock { params, insts, edges, is_rare, .. } = data;
        let mut named = SmallVec::<[VReg; 64]>::new();
        let (mut words, mut most, mut calls) = (0, 0, 0);
        for arg in
            edges.iter().flat_map(|edge| &edge.args).filter(|arg| arg.class.bank == file.bank)
        {
            live[arg.vreg] = Seen::LiveAfter(0);
            named.push(arg.vreg);
        }
        let live_out = || edges.iter().map(|edge| &self.live_in[edge.to]);
        let mut calls_then = |live: &mut SecondaryMap<VReg, Seen>, vreg: VReg| match live[vreg] {
            Seen::LiveAfter(calls) => Some(calls),
            Seen::Dead => None,
            Seen::Not => {
                named.push(vreg);
                live_out().any(|list| is_listed(list, vreg)).then_some(0)
            }
        };
        let width = |vreg: VReg| i32::from(self.widths[vreg]);
        for inst in insts.iter_mut().rev() {
            for operand in inst.registers_mut().filter(|operand| operand.is_def) {
                let Some(vreg) = file.vreg(operand) else { continue };
                let then = calls_then(live, vreg);
                (live[vreg], operand.is_last) = (Seen::Dead, then.is_none());
                words -= then.map_or(0, |_| width(vreg));
                self.crosses_call.extend(then.filter(|&then| then < calls).map(|_| vreg));
            }
            // Values move out of the way of a rare call only when it comes.
            if inst.has(CALLS) && !*is_rare {
                calls += 1;
                let clobbered = file.allocatable - (file.allocatable - file.call_clobbers);
                most = most.max(words + clobbered.len() as i32);
            }
            for operand in inst.registers_mut().filter(|operand| !operand.is_def) {
                let Some(vreg) = file.vreg(operand) else { continue };
                let then = calls_then(live, vreg);
                (live[vreg], operand.is_last) =
                    (Seen::LiveAfter(then.unwrap_or(calls)), then.is_none());
                words += then.map_or(width(vreg), |_| 0);
            }
            most = most.max(words);
        }
        // So far `words` has counted from the end of the block, and here is what it comes to at the start.
        let is_used = |param: &&VReg| !self.uses_of[**param].is_empty();
        let at_start = self.words_in[block] as i32
            + params.iter().filter(is_used).map(|&param| width(param)).sum::<i32>();
        self.pressure[block] = self.pressure[block].max((at_start + most - words) as u32);
        if calls > 0 {
            self.has_call.insert(block);
            for &vreg in params.iter().filter(is_used).chain(&self.live_in[block]) {
                if calls_then(live, vreg).is_some_and(|then| then < calls) {
                    self.crosses_call.insert(vreg);
                }
            }
        }
        named.into_iter().for_each(|vreg| live[vreg] = Seen::Not);
    }

    pub fn start(&self, block: Block) -> Position {
        self.positions[block].start
    }

    pub fn is_live_in(&self, block: Block, vreg: VReg) -> bool {
        is_listed(&self.live_in[block], vreg)
    }

    pub fn use_count(&self, vreg: VReg) -> usize {
        self.uses_of[vreg].len()
    }

    pub fn is_used_in_loop(&self, vreg: VReg, header: Block) -> bool {
        let span = self.loop_positions(header);
        self.first_use_from(vreg, span.start).is_some_and(|at| at < span.end)
    }

    fn loop_positions(&self, header: Block) -> Range<Position> {
        let last = self.loops.order()[self.loops.span(header).end - 1];
        self.start(header)..self.positions[last].end
    }

    fn first_use_from(&self, vreg: VReg, position: Position) -> Option<Position> {
        let uses = &self.uses[self.uses_of[vreg].clone()];
        uses.get(uses.partition_point(|it| it.1 < position)).map(|it| it.1)
    }

    /// Roughly how many instructions run, from `position` in `block`, before `vreg` is next used.
    pub fn distance(&self, vreg: VReg, block: Block, position: Position) -> u64 {
        let next = self.first_use_from(vreg, position).unwrap_or(Position::MAX);
        let mut exits = 0;
        for header in self.loops.around(block).take(LOOPS_CONSIDERED) {
            let span = self.loop_positions(header);
            if next < span.end {
                break;
            }
            let next_time_round = self.first_use_from(vreg, span.start).filter(|&at| at < span.end);
            if let Some(at) = next_time_round.filter(|_| self.defined_at[vreg] < span.start) {
                return exits + u64::from(span.end - position + at - span.start);
            }
            exits += LOOP_EXIT_DISTANCE;
        }
        exits + u64::from(next - position)
    }
}

/// Comparing with all of a short list at once is quicker than halving it.
fn is_listed(sorted: &[VReg], vreg: VReg) -> bool {
    match sorted.len() {
        ..=64 => sorted.iter().fold(false, |found, &it| found | (it == vreg)),
        _ => sorted.binary_search(&vreg).is_ok(),
    }
}
