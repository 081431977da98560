//! Turns the control flow of one lane into that of the whole wave.
//!
//! At each point some lanes are running, and the rest wait, each set in a mask, to enter some later
//! block. An edge into such a block adds the running lanes to its mask, and the wave goes on to the
//! earliest block that has one, skipping it if the mask is empty. No block ever runs with no lanes.
//! The masks are ordinary scalar values, in SSA.
//!
//! Where all the lanes that ran a block are sure to meet again, as after an `if`, nothing is added
//! up: the mask is the one saved there.

use super::EXEC;
use super::chip::Chip;
use super::opcodes::*;
use super::uniformity::{WaveOrder, loop_exits};
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::{Block, Loc};
use std::collections::BTreeMap;

/// The mask for each block that lanes may be waiting at, by the block's position. Lanes that wait
/// only to end the kernel need none.
type Waiting = BTreeMap<u32, Option<Part>>;

/// The end of a block that is to jump somewhere.
#[derive(Clone)]
struct Path {
    from: Block,
    waiting: Waiting,
    /// The arguments that the program passes.
    args: Vec<Part>,
}

struct Lowering<'a> {
    func: &'a mut MFunction,
    order: &'a WaveOrder,
    mask: Class,
    arrivals: SecondaryMap<Block, Vec<Path>>,
    /// For a block where lanes meet again, the mask that they all had.
    meeting: SecondaryMap<Block, Option<Option<Part>>>,
    /// For a block that has been entered, a block that jumps to it; for a header, the only one yet.
    entered_from: SecondaryMap<Block, Option<Block>>,
    /// For a loop's header, the positions whose masks are its last parameters.
    carried: SecondaryMap<Block, Vec<u32>>,
    loc: Loc,
}

pub fn run(func: &mut MFunction, chip: &Chip) {
    if !func.blocks.values().any(|block| block.lanes_wait) {
        return;
    }
    let cfg = func.cfg();
    let tails =
        |_: &Loops| func.blocks.iter().filter(|it| it.1.runs_in_loop).map(|it| it.0).collect();
    let order = WaveOrder::new(&cfg, func.blocks.len(), tails);
    let (arrivals, meeting, entered_from, carried) = Default::default();
    let mut lowering = Lowering {
        order: &order,
        loc: func.loc,
        mask: chip.mask(),
        func,
        arrivals,
        meeting,
        entered_from,
        carried,
    };
    lowering.drop_vector_parameters();
    lowering.skip_empty_blocks();
    lowering.save_masks(&cfg, &order.dominators, &order.loops);
    let cfg = lowering.func.clear_unreachable_blocks();
    for block in order.blocks.iter().copied().filter(|&block| cfg.is_reachable(block)) {
        let mut waiting = lowering.enter(block);
        if lowering.func.blocks[block].lanes_leave_loop {
            lowering.carry_exit_masks(block, loop_exits(&cfg, &order.loops, block), &mut waiting);
        }
        lowering.leave(block, waiting);
    }
}

impl Lowering<'_> {
    /// Their copies are in place by now.
    fn drop_vector_parameters(&mut self) {
        for block in self.func.blocks.values_mut() {
            block.params.retain(|&param| self.func.classes[param].bank == Bank::Scalar);
            block
                .edges
                .iter_mut()
                .for_each(|edge| edge.args.retain(|arg| arg.class.bank == Bank::Scalar));
        }
    }

    /// Lanes that would do nothing on the way to a block where they wait can wait there at once.
    fn skip_empty_blocks(&mut self) {
        for &block in self.order.blocks.iter().rev() {
            for index in 0..self.func.blocks[block].edges.len() {
                let next = &self.func.blocks[self.func.blocks[block].edges[index].to];
                if let ([], [], [onward]) = (&next.params[..], &next.insts[..], &next.edges[..])
                    && self.func.blocks[onward.to].lanes_wait
                    && !next.lanes_leave_loop
                {
                    self.func.blocks[block].edges[index].to = onward.to;
                }
            }
        }
    }

    /// Lanes meet again at a block if no edge since its dominator leads anywhere past it.
    fn save_masks(&mut self, cfg: &Cfg, dominators: &Dominators, loops: &Loops) {
        let remaining = self.func.cfg();
        for &block in self.order.blocks.iter().filter(|&&block| remaining.is_reachable(block)) {
            let MBlock { lanes_wait: true, insts, .. } = &self.func.blocks[block] else { continue };
            if matches!(&insts[..], [only] if only.is(&S_ENDPGM)) {
                self.meeting[block] = Some(None);
                continue;
            }
            // Inside a loop, only the lanes of one iteration would be saved.
            let mut ancestors =
                std::iter::successors(dominators.parent(block), |&it| dominators.parent(it));
            let Some(start) = ancestors.find(|&it| {
                loops.left_by(it, block).next().is_none() && remaining.is_reachable(it)
            }) else {
                continue;
            };
            let position = &self.order.position;
            let between = &self.order.blocks[position[start] as usize..position[block] as usize];
            if between
                .iter()
                .flat_map(|&it| cfg.successors(it))
                .all(|&to| position[to] <= position[block])
            {
                let saved = self.func.new_vreg(self.mask);
                let insts = &mut self.func.blocks[start].insts;
                let end = insts.len()
                    - usize::from(insts.last().is_some_and(|last| last.is(&LANE_BRANCH)));
                insts.insert(end, MInst::new(&S_MOV, [saved.write(), EXEC], self.loc));
                self.meeting[block] = Some(Some(saved));
            }
        }
    }

    fn compute(&mut self, block: Block, opcode: &'static Opcode, sources: &[Operand]) -> Part {
        let mask = self.func.new_vreg(self.mask);
        let operands = [mask.write()].into_iter().chain(sources.iter().copied());
        self.func.blocks[block].insts.push(MInst::new(opcode, operands, self.loc));
        mask
    }

    /// Joins the paths into a block, and switches on its lanes if they have waited.
    fn enter(&mut self, block: Block) -> Waiting {
        let paths = std::mem::take(&mut self.arrivals[block]);
        if !self.func.blocks[block].lanes_wait {
            return self.join(&paths, block);
        }
        let guard = match &paths[..] {
            [only] => only.from,
            _ => self.func.blocks.push(MBlock::default()),
        };
        let mut waiting =
            if let [only] = &paths[..] { only.waiting.clone() } else { self.join(&paths, guard) };
        let Some((_, Some(mask))) = waiting.pop_first() else {
            self.func.blocks[guard].edges.push(block.into());
            return waiting;
        };

        let insts = &mut self.func.blocks[guard].insts;
        let mut may_be_empty = !waiting.is_empty() && self.meeting[block].is_none();
        match insts.last_mut().filter(|last| last.operands.first() == Some(&mask.write())) {
            Some(last) if last.is(&S_MOV) && last.operands[1] == EXEC => {
                insts.pop();
                may_be_empty = false;
            }
            Some(last) => last.operands[0] = EXEC.written(),
            None => insts.push(MInst::new(&S_MOV, [EXEC.written(), mask.read()], self.loc)),
        }
        if may_be_empty {
            let skip = self.func.blocks.push(MBlock::default());
            self.func.blocks[guard].condition = Some(!NO_LANES);
            self.func.blocks[guard].edges.extend([block.into(), skip.into()]);
            self.go_to_earliest(skip, waiting.clone());
        } else {
            self.func.blocks[guard].edges.push(block.into());
        }
        waiting
    }

    /// Ends each path with a jump to `to`, which gets a parameter for each mask that they disagree on.
    fn join(&mut self, paths: &[Path], to: Block) -> Waiting {
        let mut waiting: Waiting = paths.iter().flat_map(|path| path.waiting.clone()).collect();
        let mut differing = Vec::new();
        for (&position, mask) in &mut waiting {
            let is_saved = self.meeting[self.order.blocks[position as usize]].is_some();
            if !is_saved && paths.iter().any(|path| path.waiting.get(&position) != Some(mask)) {
                *mask = Some(self.add_parameter(to));
                differing.push(position);
            }
        }
        for path in paths {
            let masks = self.masks(path.from, &path.waiting, &differing);
            self.func.blocks[path.from]
                .edges
                .push(MEdge { to, args: [&path.args[..], &masks].concat() });
        }
        self.entered_from[to] = paths.first().map(|path| path.from);
        waiting
    }

    fn add_parameter(&mut self, block: Block) -> Part {
        let mask = self.func.new_vreg(self.mask);
        self.func.blocks[block].params.push(mask.vreg);
        mask
    }

    /// The masks for some positions at the end of `block`, which are empty where no lanes wait.
    fn masks(&mut self, block: Block, waiting: &Waiting, positions: &[u32]) -> Vec<Part> {
        let known = positions.iter().map(|position| waiting.get(position).copied().flatten());
        known
            .map(|mask| mask.unwrap_or_else(|| self.compute(block, &S_MOV, &[Operand::Imm(0)])))
            .collect()
    }

    /// Lanes that left in earlier iterations wait at the loop's exits.
    fn carry_exit_masks(
        &mut self,
        header: Block,
        exits: impl Iterator<Item = Block>,
        waiting: &mut Waiting,
    ) {
        let mut carried = Vec::new();
        for exit in exits {
            match self.meeting[exit] {
                Some(saved) => _ = waiting.insert(self.order.position[exit], saved),
                None => carried.push(self.order.position[exit]),
            }
        }
        carried.sort_unstable();
        carried.dedup();
        let preheader = self.entered_from[header].expect("a loop is entered");
        let initial = self.masks(preheader, waiting, &carried);
        self.func.blocks[preheader].edges[0].args.extend(initial);
        for &position in &carried {
            waiting.insert(position, Some(self.add_parameter(header)));
        }
        self.carried[header] = carried;
    }

    fn leave(&mut self, block: Block, mut waiting: Waiting) {
        let data = &mut self.func.blocks[block];
        let mut edges = std::mem::take(&mut data.edges);
        self.loc = data.insts.last().map_or(self.loc, |last| last.loc);
        if let Some(branch) = data.insts.pop_if(|last| last.is(&LANE_BRANCH)) {
            data.condition = None;
            // The earlier block's mask comes last, so that it can be computed straight into EXEC.
            let mut arms = [(edges[0].to, &S_AND), (edges[1].to, &S_ANDN2)];
            arms.sort_by_key(|arm| !self.order.position[arm.0]);
            for (to, opcode) in arms {
                self.add_lanes(block, to, &mut waiting, Some((opcode, branch.operands[0])));
            }
            self.go_to_earliest(block, waiting);
        } else if edges.len() == 1 {
            self.jump(block, edges.remove(0), waiting);
        } else {
            for edge in edges {
                let between = self.func.blocks.push(MBlock::default());
                self.func.blocks[block].edges.push(between.into());
                self.jump(between, edge, waiting.clone());
            }
        }
    }

    /// All the running lanes take `edge`.
    fn jump(&mut self, from: Block, mut edge: MEdge, mut waiting: Waiting) {
        if self.func.blocks[edge.to].lanes_wait {
            self.add_lanes(from, edge.to, &mut waiting, None);
            self.go_to_earliest(from, waiting);
        } else if self.entered_from[edge.to].is_some() {
            edge.args.extend(self.masks(from, &waiting, &self.carried[edge.to].clone()));
            self.func.blocks[from].edges.push(edge);
        } else {
            self.arrivals[edge.to].push(Path { from, waiting, args: edge.args });
        }
    }

    /// Makes the running lanes wait at `to`: all of them, or those that an instruction picks by a mask.
    fn add_lanes(
        &mut self,
        from: Block,
        to: Block,
        waiting: &mut Waiting,
        pick: Option<(&'static Opcode, Operand)>,
    ) {
        let position = self.order.position[to];
        let mask = self.meeting[to].unwrap_or_else(|| {
            let picked = pick.map(|(opcode, mask)| self.compute(from, opcode, &[EXEC, mask]));
            Some(match (waiting.get(&position).copied().flatten(), picked) {
                (Some(earlier), _) => {
                    self.compute(from, &S_OR, &[earlier.read(), picked.map_or(EXEC, Part::read)])
                }
                (None, Some(picked)) => picked,
                (None, None) => self.compute(from, &S_MOV, &[EXEC]),
            })
        });
        waiting.insert(position, mask);
    }

    fn go_to_earliest(&mut self, from: Block, waiting: Waiting) {
        let (&earliest, _) = waiting.first_key_value().expect("some lanes wait");
        self.arrivals[self.order.blocks[earliest as usize]].push(Path {
            from,
            waiting,
            args: Vec::new(),
        });
    }
}
