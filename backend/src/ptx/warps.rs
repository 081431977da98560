//! Writes shuffles and votes, each with the mask of the threads that take part.
//!
//! A warp's threads need not run in step, so the hardware waits for those that the mask names. That
//! mask must be the threads that the *program* brings here together, which the hardware does not
//! know. So it is passed along the edges, as an AMD wave's is: a branch takes a vote among the
//! threads that reach it, and where they are all sure to meet again, their old mask holds once more.

use super::function::{Operand, Writer, put};
use cranelift_entity::{EntityRef, SecondaryMap};
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::*;

const WARP: u64 = 32;
/// How far up the dominator tree to look for a block with the same threads.
const MAX_ANCESTORS: usize = 64;

/// Where the mask of a block's threads comes from.
#[derive(Clone, Copy, PartialEq)]
enum Mask {
    /// Threads that have ended are not waited for.
    Everyone,
    /// The register that belongs to this block, which its incoming edges set.
    Of(Block),
    /// Several paths lead here, and not all threads take one: it is whoever has arrived.
    Arrived,
}

/// Has the blocks whose masks are needed.
#[derive(Default)]
pub struct Warps(SecondaryMap<Block, Option<Mask>>);

impl Warps {
    pub fn new(func: &Function, cfg: &Cfg, dominators: &Dominators, loops: &Loops) -> Self {
        let is_collective =
            |&value: &Value| matches!(func[value], Inst::Shuffle { .. } | Inst::Ballot { .. });
        let has_any = |block: &Block| func.blocks[*block].insts.iter().any(is_collective);
        let mut pending: Vec<_> = cfg.order().iter().copied().filter(has_any).collect();
        let mut warps = Self::default();
        if pending.is_empty() {
            return warps;
        }
        let always_follows = post_dominance(func, cfg);
        while let Some(block) = pending.pop() {
            if warps.0[block].is_some() {
                continue;
            }
            // The threads of a block inside a loop are those of one iteration.
            let has_same_threads = |&earlier: &Block| {
                loops.around(earlier).next() == loops.around(block).next()
                    && always_follows(block, earlier)
            };
            let ancestors =
                std::iter::successors(dominators.parent(block), |&it| dominators.parent(it));
            let first =
                ancestors.take(MAX_ANCESTORS).filter(has_same_threads).last().unwrap_or(block);
            let entries = cfg.predecessors(first);
            let mask = match entries.len() {
                0 if func.kernel.is_some() => Mask::Everyone,
                0 | 1 => Mask::Of(first),
                2 if loops.is_header(first) => Mask::Of(first),
                _ => Mask::Arrived,
            };
            if mask == Mask::Of(first) {
                warps.0[first] = Some(mask);
                pending.extend(entries);
            }
            warps.0[block] = Some(mask);
        }
        warps
    }
}

/// Tells whether every path from one block to the function's end passes through another, given
/// first. That is dominance in the reversed graph, whose entry is the end; so blocks are renumbered.
fn post_dominance(func: &Function, cfg: &Cfg) -> impl Fn(Block, Block) -> bool {
    let shifted = |block: Block| Block::new(block.index() + 1);
    let ends: Vec<_> = (cfg.order().iter().copied())
        .filter(|&block| matches!(func.blocks[block].terminator.kind, Exit::Return(_)))
        .collect();
    let reversed = Cfg::new(func.blocks.len() + 1, |block| {
        let before = block.index().checked_sub(1).map(|index| cfg.predecessors(Block::new(index)));
        before.unwrap_or(&ends).iter().copied().map(shifted)
    });
    let dominators = Dominators::new(&reversed);
    move |later, earlier| {
        reversed.is_reachable(shifted(earlier))
            && dominators.dominates(shifted(later), shifted(earlier))
    }
}

impl Writer<'_> {
    fn mask_register(&self, block: Block) -> Operand {
        Operand::Register(Type::I32, self.func.value_count() + block.index())
    }

    fn owns_mask(&self, block: Block) -> bool {
        self.warps.0[block] == Some(Mask::Of(block))
    }

    fn mask(&mut self) -> Operand {
        match self.warps.0[self.block].expect("it was found to be needed") {
            Mask::Everyone => Operand::Bits(Type::I32, u32::MAX.into()),
            Mask::Of(block) => self.mask_register(block),
            Mask::Arrived => self.compute(Type::I32, "activemask.b32", &[]),
        }
    }

    /// A device function has the threads that call it together.
    pub fn first_mask(&mut self) {
        if self.owns_mask(Block::ENTRY) {
            put!(self, "activemask.b32 {}", self.mask_register(Block::ENTRY));
        }
    }

    /// Sets the masks of the current block's successors.
    pub fn pass_masks(&mut self) {
        let Terminator { kind, edges, .. } = &self.func.blocks[self.block].terminator;
        for (edge, not) in edges.iter().zip(["", "!"]) {
            if !self.owns_mask(edge.to) {
                continue;
            }
            let (onward, mask) = (self.mask_register(edge.to), self.mask());
            match kind.operand().map(|condition| self.register(condition)) {
                Some(truth) => put!(self, "vote.sync.ballot.b32 {onward}, {not}{truth}, {mask}"),
                None => put!(self, "mov.b32 {onward}, {mask}"),
            }
        }
    }

    pub fn ballot(&mut self, value: Value, truth: Value) {
        let sources = [self.register(truth), self.mask()];
        self.emit("vote.sync.ballot.b32", self.result(value), &sources);
    }

    pub fn shuffle(
        &mut self,
        value: Value,
        mode: ShuffleMode,
        [data, operand, width]: [Value; 3],
    ) -> Result<(), Error> {
        let word = |bits| Operand::Bits(Type::I32, bits);
        // The bits of a lane's number that pick its group, and the last lane that may be read.
        let last = if mode == ShuffleMode::Up { 0 } else { WARP - 1 };
        let bounds = match self.source(width) {
            Operand::Bits(_, width) if width > WARP => {
                return self.unsupported("a shuffle wider than 32");
            }
            Operand::Bits(_, width) => word((WARP - width) << 8 | last),
            width => self.compute(
                Type::I32,
                "mad.lo.s32",
                &[width, word(0xffff_ff00), word(WARP << 8 | last)],
            ),
        };
        let mut lane = self.source(operand);
        // The instruction reads five bits of it, and anything further off is out of reach.
        if mode != ShuffleMode::Index
            && !minicc_mid::analysis::known_zeros(self.func, operand) >= WARP
        {
            let is_near = self.compute(Type::I1, "setp.lt.u32", &[lane, word(WARP)]);
            lane = self.compute(Type::I32, "selp.b32", &[lane, word(0), is_near]);
        }
        let opcode = match mode {
            ShuffleMode::Xor => "shfl.sync.bfly.b32",
            ShuffleMode::Up => "shfl.sync.up.b32",
            ShuffleMode::Down => "shfl.sync.down.b32",
            ShuffleMode::Index => "shfl.sync.idx.b32",
        };
        let sources = [self.register(data), lane, bounds, self.mask()];
        self.emit(opcode, self.result(value), &sources);
        Ok(())
    }
}
