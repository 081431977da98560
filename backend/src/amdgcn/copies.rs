//! Saves copies into vector registers, and the work on masks that they would need.
//!
//! In `x = c ? load : 0` the lanes that get the zero would need a mask of their own, and a turn. If all
//! lanes get the zero first, and the others then overwrite it, that arm is empty and is never run.

use super::VGPR;
use super::opcodes::*;
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::Block;

/// Each value that is set before a branch takes a register from there on.
const MAX_COPIES: usize = 4;
/// How far back to look for a copy of the same scalar.
const REACH: usize = 12;

pub fn run(func: &mut MFunction) {
    func.blocks.values_mut().for_each(|block| reuse_broadcasts(&mut block.insts));
    let diverges = |block: &MBlock| block.insts.last().is_some_and(|last| last.is(&LANE_BRANCH));
    if !func.blocks.values().any(diverges) {
        return;
    }
    let cfg = func.cfg();
    let mut last_use: SecondaryMap<VReg, usize> = minicc_mid::table(func.classes.len());
    for (position, block) in cfg.order().iter().map(|&block| &func.blocks[block]).enumerate() {
        let args = block.edges.iter().flat_map(|edge| &edge.args).map(|arg| arg.vreg);
        let uses = block.insts.iter().flat_map(MInst::uses).filter_map(|it| it.vreg);
        uses.chain(args).for_each(|vreg| last_use[vreg] = position);
    }
    for &block in cfg.order() {
        if diverges(&func.blocks[block]) {
            let later = |vreg| cfg.position(block) + 1..=last_use[vreg];
            empty_arms(func, block, |vreg, join| later(vreg).contains(&cfg.position(join)));
        }
    }
}

/// A scalar that was just copied to a vector register is taken from there, which costs nothing if
/// that one has no further use.
fn reuse_broadcasts(insts: &mut [MInst]) {
    let mut recent: Vec<(usize, Operand, Operand)> = Vec::new();
    for (index, inst) in insts.iter_mut().enumerate().filter(|it| it.1.is(&V_MOV_B32)) {
        let [to, from @ Operand::Reg(RegOperand { class: Class { bank: Bank::Scalar, .. }, .. })] =
            inst.operands[..]
        else {
            continue;
        };
        recent.retain(|copy| index - copy.0 <= REACH);
        if let Some(&(_, _, earlier)) = recent.iter().rfind(|copy| copy.1 == from) {
            *inst = MInst::new(&COLLECT, [to, earlier], inst.loc);
        }
        recent.push((index, from, to.with(|it| it.is_def = false)));
    }
}

/// `outlives` tells whether a value is still needed at a block, so that a parameter there cannot
/// just take over its register.
fn empty_arms(func: &mut MFunction, block: Block, outlives: impl Fn(VReg, Block) -> bool) {
    let loc = func.blocks[block].insts.last().map_or(func.loc, |branch| branch.loc);
    let (mut moved, mut made) = (Vec::new(), Vec::<(Part, Part)>::new());
    for arm in [0, 1].map(|side| func.blocks[block].edges[side].to) {
        let MBlock { insts, edges, .. } = &func.blocks[arm];
        let [edge] = &edges[..] else { continue };
        let needs_copy = |&index: &usize| {
            let arg = edge.args[index];
            arg.class == VGPR && (func.constants[arg.vreg].is_some() || outlives(arg.vreg, edge.to))
        };
        let copied: Vec<_> = (0..edge.args.len()).filter(needs_copy).collect();
        if !insts.iter().all(is_copy) || insts.len() + copied.len() > MAX_COPIES {
            continue;
        }
        moved.append(&mut func.blocks[arm].insts);
        // Often the other arm starts a loop with the same value.
        let mut shared = std::mem::take(&mut made);
        for index in copied {
            let arg = func.blocks[arm].edges[0].args[index];
            let earlier = shared.iter().position(|it| it.0 == arg).map(|at| shared.remove(at).1);
            func.blocks[arm].edges[0].args[index] = earlier.unwrap_or_else(|| {
                let copy = func.new_vreg(VGPR);
                moved.push(MInst::new(&COLLECT, [copy.write(), arg.read()], loc));
                made.push((arg, copy));
                copy
            });
        }
    }
    // The comparison stays next to the branch, so that the two can merge.
    let insts = &mut func.blocks[block].insts;
    let compares = matches!(&insts[..], [.., compare, _] if compare.is(&V_CMP));
    let before = insts.len() - 1 - usize::from(compares);
    insts.splice(before..before, moved);
}

/// A move that reads another lane is not one.
fn is_copy(inst: &MInst) -> bool {
    inst.is(&COLLECT) || ((inst.is(&V_MOV_B32) || inst.is(&V_MOV_B64)) && inst.operands.len() == 2)
}
