//! Removes comparisons whose flags are there already, or that an earlier instruction can set.
//!
//! The selector makes a comparison anew for each user, so that flags never constrain the allocator.

use super::SP;
use super::opcodes::*;
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::Block;
use minicc_mid::table;

/// While flags are live, instructions cannot take their short encodings.
const REACH: usize = 4;

pub fn run(func: &mut MFunction) {
    let cfg = func.cfg();
    for &block in cfg.order() {
        if let &[from] = cfg.predecessors(block) {
            mirror_equality(func, from, block);
        }
    }
    // The comparison that the flags are from, as a branch leaves each block.
    let mut at_end: SecondaryMap<Block, Option<MInst>> = table(func.blocks.len());
    for &block in cfg.order() {
        let inherited = match cfg.predecessors(block) {
            &[from] => at_end[from].clone(),
            _ => None,
        };
        let data = &mut func.blocks[block];
        let last = drop_repeated(&mut data.insts, inherited);
        // A test for zero may yet become a `cbz`, which sets no flags.
        let may_vanish = |it: &MInst| {
            it.operands[1] == Operand::Imm(0) && [Some(EQ), Some(!EQ)].contains(&data.condition)
        };
        at_end[block] = last.filter(|it| data.condition.is_some() && !may_vanish(it));
    }
    for &block in cfg.order() {
        let mut successors = cfg.successors(block).iter();
        let are_inherited = successors.any(|&to| starts_by_reading(&func.blocks[to]));
        let data = &mut func.blocks[block];
        for index in (0..data.insts.len()).rev() {
            if data.insts[index].is(&CMP) && merge(data, index, are_inherited).is_some() {
                data.insts.remove(index);
            }
        }
    }
}

/// A test for equality takes its operands in the order that suits the comparison after it.
fn mirror_equality(func: &mut MFunction, from: Block, to: Block) -> Option<()> {
    let next =
        func.blocks[to].insts.iter().find(|inst| sets_flags(inst)).filter(|it| it.is(&CMP))?;
    let &[a, b] = &next.operands[..] else { return None };
    let MBlock { insts, condition, .. } = &mut func.blocks[from];
    condition.filter(|it| [EQ, !EQ].contains(it))?;
    let test = insts.last_mut().filter(|it| it.is(&CMP) && are_same(&it.operands, &[b, a]))?;
    test.operands.swap(0, 1);
    Some(())
}

fn writes_operand_of(writer: &MInst, reader: &MInst) -> bool {
    writer.defs().any(|written| reader.uses().any(|read| read.overlaps(written)))
}

fn are_same(left: &[Operand], right: &[Operand]) -> bool {
    left.len() == right.len()
        && left.iter().zip(right).all(|(a, b)| a == b || a.is_same_register(b))
}

/// Gives the comparison that still holds at the end.
fn drop_repeated(insts: &mut Vec<MInst>, mut held: Option<MInst>) -> Option<MInst> {
    let mut age = 0;
    insts.retain(|inst| {
        let is_repeated =
            |held: &MInst| inst.is(held.opcode) && are_same(&inst.operands, &held.operands);
        if held.as_ref().is_some_and(is_repeated) {
            return false;
        }
        age = if sets_flags(inst) || reads_flags(inst) { 0 } else { age + 1 };
        if sets_flags(inst) {
            held = (inst.has(COMPARES) && predicate(inst).is_none()).then(|| inst.clone());
        }
        held.take_if(|held| age > REACH || writes_operand_of(inst, held));
        true
    });
    held
}

fn starts_by_reading(block: &MBlock) -> bool {
    let first = block.insts.iter().find(|inst| sets_flags(inst) || reads_flags(inst));
    first.map_or(block.condition.is_some(), reads_flags)
}

/// Makes an instruction before the `cmp` at `index` set the flags in its place, if one can.
fn merge(block: &mut MBlock, index: usize, are_inherited: bool) -> Option<()> {
    let (earlier, [compare, later @ ..]) = block.insts.split_at_mut(index) else { return None };
    let is_same_subtraction = |inst: &MInst| {
        inst.is(&SUB)
            && are_same(&inst.operands[1..], &compare.operands)
            && !writes_operand_of(inst, compare)
    };
    let stops = |inst: &&mut MInst| {
        sets_flags(inst)
            || reads_flags(inst)
            || writes_operand_of(inst, compare)
            || is_same_subtraction(inst)
    };
    let source = earlier.iter_mut().rev().take(REACH).find(stops)?;
    if sets_flags(source) || predicate(source).is_some() || predicate(compare).is_some() {
        return None;
    }
    if !is_same_subtraction(source) {
        // A result gives only its sign and whether it is zero.
        let by_result = |condition| {
            [("eq", "eq"), ("ne", "ne"), ("lt", "mi"), ("ge", "pl")]
                .into_iter()
                .find(|it| it.0 == condition)
                .map(|it| it.1)
        };
        let overwriter = later.iter().position(|inst| sets_flags(inst) && !reads_flags(inst));
        let end = overwriter.unwrap_or(later.len());
        let branch = block.condition.filter(|_| overwriter.is_none());
        let can_read =
            |inst: &MInst| !sets_flags(inst) && predicate(inst).and_then(by_result).is_some();
        let is_possible = compare.operands[1] == Operand::Imm(0)
            && source.has(MAY_SET_FLAGS)
            && !source.is(&MUL)
            && source.registers().all(|it| it.index != Some(SP))
            && later[..end].iter().filter(|inst| reads_flags(inst)).all(can_read)
            && branch.is_none_or(|condition| !are_inherited && by_result(condition.0).is_some());
        is_possible.then_some(())?;
        for inst in &mut later[..end] {
            predicate(inst)
                .and_then(by_result)
                .into_iter()
                .for_each(|it| inst.operands[0] = Operand::Suffix(it));
        }
        if let Some(Condition(holds, fails)) = branch {
            block.condition =
                by_result(holds).zip(by_result(fails)).map(|it| Condition(it.0, it.1));
        }
    }
    source.operands.insert(0, SET_FLAGS);
    Some(())
}
