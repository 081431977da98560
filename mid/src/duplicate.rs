//! Copies blocks, for rotating, unrolling and threading, and repairs SSA afterwards.
//!
//! A value and its copies are treated as assignments to one variable. Once the caller has wired
//! the copies in, each use in another block reads that variable, and SSA is built for it anew.

use crate::ir::*;
use crate::ssa::{SsaBuilder, Var};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Duplicator {
    ssa: SsaBuilder,
    /// For each value that has been copied, or is a copy: its variable, and the block that defines it.
    assigned: SecondaryMap<Value, Option<(Var, Block)>>,
    has_copied: bool,
}

/// Inline assembly may define labels.
pub fn can_copy(func: &Function, block: Block) -> bool {
    func.blocks[block].insts.iter().all(|&value| !matches!(func[value], Inst::Asm(_)))
}

impl Duplicator {
    /// The copy has the same successors, and no predecessors yet.
    pub fn copy(&mut self, func: &mut Function, block: Block) -> Block {
        let mut data = func.blocks[block].clone();
        let new = func.new_block();
        // The copy may lie outside the loop that the hint is for.
        data.hints.unroll = None;
        let mut copies: FxHashMap<Value, Value> = FxHashMap::with_capacity_and_hasher(
            data.params.len() + data.insts.len(),
            Default::default(),
        );
        for value in data.params.iter_mut().chain(&mut data.insts) {
            let (mut inst, ty, loc) = (func[*value].clone(), func.ty(*value), func.loc(*value));
            inst.operands_mut()
                .iter_mut()
                .for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
            let (original, copy) = (*value, func.create(inst, ty, loc));
            func.set_holds(copy, func.holds[original]);
            if ty != Type::Void {
                let (var, _) = *self.assigned[original]
                    .get_or_insert_with(|| (self.ssa.declare(ty, loc), block));
                self.assigned[copy] = Some((var, new));
                self.ssa.write(block, var, original);
                self.ssa.write(new, var, copy);
            }
            copies.insert(original, copy);
            *value = copy;
        }
        data.terminator
            .operands_mut()
            .for_each(|operand| *operand = *copies.get(operand).unwrap_or(operand));
        func.blocks[new] = data;
        self.has_copied = true;
        new
    }

    /// Copies a loop's `blocks`, its header first, and makes `before` enter the copy in place of the
    /// loop. The copy's back edge enters the loop itself. Gives the copies of the header and `latch`.
    pub fn copy_iteration(
        &mut self,
        func: &mut Function,
        blocks: &[Block],
        before: Block,
        latch: Block,
    ) -> (Block, Block) {
        let header = blocks[0];
        let copies: FxHashMap<Block, Block> =
            blocks.iter().map(|&block| (block, self.copy(func, block))).collect();
        for block in blocks {
            let edges = func.blocks[copies[block]].terminator.edges.iter_mut();
            edges
                .filter(|edge| edge.to != header)
                .for_each(|edge| edge.to = *copies.get(&edge.to).unwrap_or(&edge.to));
        }
        func.blocks[before].terminator.redirect(header, copies[&header]);
        (copies[&header], copies[&latch])
    }

    /// From `block` on, uses of a value that has been copied mean `equal` instead.
    pub fn assume(&mut self, block: Block, copied: Value, equal: Value) {
        self.assigned[copied].into_iter().for_each(|(var, _)| self.ssa.write(block, var, equal));
    }

    /// Tells whether anything was copied.
    pub fn finish(mut self, func: &mut Function) -> bool {
        if !self.has_copied {
            return false;
        }
        for block in func.blocks.keys() {
            let mut reread = |func: &mut Function, operand: Value| match self.assigned[operand] {
                Some((var, home)) if home != block => self.ssa.read(func, block, var),
                _ => operand,
            };
            let mut data = std::mem::take(&mut func.blocks[block]);
            for &value in &data.insts {
                for index in 0..func[value].operands().len() {
                    func[value].operands_mut()[index] = reread(func, func[value].operands()[index]);
                }
            }
            data.terminator.operands_mut().for_each(|operand| *operand = reread(func, *operand));
            func.blocks[block] = data;
        }
        self.ssa.finish(func);
        true
    }
}
