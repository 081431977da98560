//! Merges instructions once their registers are known.

use super::opcodes::*;
use super::{SP, register};
use crate::machine::*;

/// How far apart a load or store and the increment of its address may be.
const REACH: usize = 8;

pub fn run(func: &mut MFunction) {
    for block in func.blocks.values_mut() {
        let mut done: Vec<MInst> = Vec::with_capacity(block.insts.len());
        for inst in block.insts.drain(..) {
            if !is_copy_back(&done, &inst) && post_increment(&mut done, &inst).is_none() {
                done.push(inst);
            }
        }
        block.insts = done;
        reuse_flags(block);
    }
}

/// A `mov` back to the register that was just copied.
fn is_copy_back(done: &[MInst], inst: &MInst) -> bool {
    let registers = |inst: &MInst| {
        if let (true, &[to, from]) = (inst.is(&MOV), &inst.operands[..]) {
            Some((to, from))
        } else {
            None
        }
    };
    let both = done.last().and_then(registers).zip(registers(inst));
    both.is_some_and(|(first, second)| {
        first.0.is_same_register(&second.1) && first.1.is_same_register(&second.0)
    })
}

/// `ldr r0, [r1]` and a later `add r1, r1, #4` become `ldr r0, [r1], #4`.
fn post_increment(done: &mut [MInst], increment: &MInst) -> Option<()> {
    let [to, from, Operand::Imm(step @ 1..256)] = increment.operands[..] else { return None };
    let step = if increment.is(&ADD) {
        step
    } else if increment.is(&SUB) {
        -step
    } else {
        return None;
    };
    let names = |operand: &Operand| operand.is_same_register(&from);
    let is_barrier =
        |inst: &&mut MInst| inst.has(CALLS) || inst.is(&TEXT) || inst.operands.iter().any(names);
    let access = done
        .iter_mut()
        .rev()
        .take(REACH)
        .find(is_barrier)
        .filter(|_| names(&to) && !names(&register(SP)))?;
    match access.operands[..] {
        [data, _] if access.has(MEMORY) && !names(&data) => {
            access.operands.push(Operand::Modifier(POST_INDEX, Some(step as i16)))
        }
        _ => return None,
    }
    Some(())
}

/// A branch on whether a result is zero needs no comparison, if its instruction sets the flags.
fn reuse_flags(block: &mut MBlock) {
    let [.., before, compare] = &mut block.insts[..] else { return };
    let [tested, Operand::Imm(0)] = compare.operands[..] else { return };
    let can_set_flags = [&ADD, &SUB, &RSB, &AND, &BIC, &ORR, &EOR, &LSL, &LSR, &ASR]
        .into_iter()
        .any(|opcode| before.is(opcode));
    if compare.is(&CMP)
        && [Some(EQ), Some(!EQ)].contains(&block.condition)
        && can_set_flags
        && before.operands[0].is_same_register(&tested)
    {
        before.operands.insert(0, SET_FLAGS);
        block.insts.pop();
    }
}
