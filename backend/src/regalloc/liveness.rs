//! Where each value is live, how far off its next use is, and how crowded each loop is.
//!
//! In SSA a value is live exactly on the paths back from its uses to its definition, so no fixpoint
//! is needed. A constant is live from one use to the next within a block, and all round a small loop
//! that uses it.

use super::RegisterFile;
use crate::machine::{CALLS, MFunction, VReg};
use cranelift_entity::{EntitySet, SecondaryMap};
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

pub struct Liveness<'a> {
    pub loops: &'a Loops,
    /// Sorted, and without the block's own parameters.
    pub live_in: SecondaryMap<Block, Vec<VReg>>,
    pub crosses_call: EntitySet<VReg>,
    /// For a loop's header, the most registers that any point of the loop needs, calls' clobbers included.
    pub pressure: SecondaryMap<Block, u32>,
    pub has_call: EntitySet<Block>,
    positions: SecondaryMap<Block, Range<Position>>,
    defined_at: SecondaryMap<VReg, Position>,
    /// Sorted by register and then by position.
    uses: Vec<(VReg, Position, Block)>,
    uses_of: SecondaryMap<VReg, Range<usize>>,
}

impl<'a> Liveness<'a> {
    /// Also sets `is_last` on the operands.
    pub fn new(func: &mut MFunction, file: &RegisterFile, cfg: &Cfg, loops: &'a Loops) -> Self {
        let mut liveness = Liveness {
            loops,
            live_in: table(func.blocks.len()),
            crosses_call: EntitySet::new(),
            pressure: table(func.blocks.len()),
            has_call: EntitySet::new(),
            positions: table(func.blocks.len()),
            defined_at: table(func.classes.len()),
            uses: Vec::new(),
            uses_of: table(func.classes.len()),
        };
        liveness.number(func, file);
        liveness.walk_back_from_uses(func, cfg);
        let mut calls_after = table(func.classes.len());
        for &block in loops.order().iter().rev() {
            liveness.scan_block(func, file, block, &mut calls_after);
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

    fn walk_back_from_uses(&mut self, func: &MFunction, cfg: &Cfg) {
        let mut pending = Vec::new();
        for &(vreg, _, block) in &self.uses {
            if func.constants[vreg].is_some() {
                let span = self.loops.around(block).next().map(|header| self.loops.span(header));
                for &block in &self.loops.order()
                    [span.filter(|it| it.len() <= SMALL_LOOP_BLOCKS).unwrap_or_default()]
                {
                    if self.live_in[block].last() != Some(&vreg) {
                        self.live_in[block].push(vreg);
                    }
                }
                continue;
            }
            pending.push(block);
            while let Some(block) = pending.pop() {
                let is_home = self.positions[block].contains(&self.defined_at[vreg]);
                if !is_home && self.live_in[block].last() != Some(&vreg) {
                    self.live_in[block].push(vreg);
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
    }

    /// Goes backward. `live` tells, of each live value, how many calls had been passed when it
    /// became live; it is left empty again.
    fn scan_block(
        &mut self,
        func: &mut MFunction,
        file: &RegisterFile,
        block: Block,
        live: &mut SecondaryMap<VReg, Option<u32>>,
    ) {
        let width = |vreg: VReg| {
            if func.constants[vreg].is_some() { 0 } else { u32::from(func.classes[vreg].width) }
        };
        let data = &mut func.blocks[block];
        let mut seen = SmallVec::<[VReg; 64]>::new();
        let (mut words, mut calls) = (0, 0);
        for edge in &data.edges {
            let args =
                edge.args.iter().filter(|arg| arg.class.bank == file.bank).map(|arg| arg.vreg);
            for vreg in args.chain(self.live_in[edge.to].iter().copied()) {
                if live[vreg].replace(0).is_none() {
                    words += width(vreg);
                    seen.push(vreg);
                }
            }
        }
        let mut pressure = words;
        for inst in data.insts.iter_mut().rev() {
            for operand in inst.registers_mut().filter(|operand| operand.is_def) {
                let Some(vreg) = file.vreg(operand) else { continue };
                let calls_then = live[vreg].take();
                operand.is_last = calls_then.is_none();
                words -= calls_then.map_or(0, |_| width(vreg));
                self.crosses_call.extend(calls_then.filter(|&then| then < calls).map(|_| vreg));
            }
            // Values move out of the way of a rare call only when it comes.
            if inst.has(CALLS) && !data.is_rare {
                calls += 1;
                pressure = pressure.max(
                    words
                        + (file.allocatable - (file.allocatable - file.call_clobbers)).len() as u32,
                );
                self.has_call.insert(block);
            }
            for operand in inst.registers_mut().filter(|operand| !operand.is_def) {
                let Some(vreg) = file.vreg(operand) else { continue };
                operand.is_last = live[vreg].is_none();
                if operand.is_last {
                    live[vreg] = Some(calls);
                    words += width(vreg);
                    seen.push(vreg);
                }
            }
            pressure = pressure.max(words);
        }
        for vreg in seen {
            if live[vreg].take().is_some_and(|then| then < calls)
                && (width(vreg) > 0 || self.live_in[block].binary_search(&vreg).is_ok())
            {
                self.crosses_call.insert(vreg);
            }
        }
        self.pressure[block] = self.pressure[block].max(pressure);
    }

    pub fn start(&self, block: Block) -> Position {
        self.positions[block].start
    }

    pub fn is_live_in(&self, block: Block, vreg: VReg) -> bool {
        self.live_in[block].binary_search(&vreg).is_ok()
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
