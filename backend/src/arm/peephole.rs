//! Merges instructions once their registers are known.

use super::immediates::OFFSETS;
use super::opcodes::*;
use super::{SP, register};
use crate::machine::*;

/// How far apart a load or store and the increment of its address may be.
const REACH: usize = 48;

pub fn run(func: &mut MFunction) {
    for block in func.blocks.values_mut() {
        let mut done: Vec<MInst> = Vec::with_capacity(block.insts.len());
        for mut inst in block.insts.drain(..) {
            increment_first(&mut done, &mut inst);
            if !is_copy_back(&done, &inst) && increment_earlier(&mut done, &inst).is_none() {
                done.push(inst);
            }
        }
        block.insts = done;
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

/// The register that an instruction moves by a step which an access could take too.
fn as_increment(inst: &MInst) -> Option<(Operand, i64)> {
    let [to, from, Operand::Imm(step @ 1..256)] = inst.operands[..] else { return None };
    let step = [(&ADD, step), (&SUB, -step)].into_iter().find(|it| inst.is(it.0))?.1;
    (to.is_same_register(&from) && !to.is_same_register(&register(SP))).then_some((from, step))
}

/// The base and the offset of an access that could move its base.
fn as_access(inst: &MInst) -> Option<(Operand, i64)> {
    let (data, base, offset) = match inst.operands[..] {
        [data, base] => (data, base, 0),
        [data, base, Operand::Imm(offset)] => (data, base, offset),
        _ => return None,
    };
    (inst.has(MEMORY) && !inst.is(&LDRD) && !data.is_same_register(&base)).then_some((base, offset))
}

fn may_touch(inst: &MInst, register: Operand) -> bool {
    inst.has(CALLS)
        || inst.is(&TEXT)
        || inst.operands.iter().any(|it| it.is_same_register(&register))
}

fn set_offset(access: &mut MInst, offset: Operand) {
    access.operands.truncate(2);
    access.operands.push(offset);
}

fn write_back(access: &mut MInst, when: &'static str, step: i64) {
    set_offset(access, Operand::Modifier(when, Some(step as i16)));
    access.operands[1] = access.operands[1].written();
}

/// `ldr r0, [r1]` and a later `add r1, r1, #4` become `ldr r0, [r1], #4`. Accesses in between
/// have their offsets corrected.
fn increment_earlier(done: &mut [MInst], increment: &MInst) -> Option<()> {
    let (pointer, step) = as_increment(increment)?;
    let mut between = Vec::new();
    for inst in done.iter_mut().rev().take(REACH).filter(|inst| may_touch(inst, pointer)) {
        let (_, offset) = as_access(inst).filter(|it| it.0.is_same_register(&pointer))?;
        if offset == 0 || offset == step {
            write_back(inst, if offset == 0 { POST_INDEX } else { PRE_INDEX }, step);
            between
                .into_iter()
                .for_each(|(access, offset)| set_offset(access, Operand::Imm(offset)));
            return Some(());
        }
        between.push((inst, Some(offset - step).filter(|it| OFFSETS.contains(it))?));
    }
    None
}

/// `add r1, r1, #4` and a later `ldr r0, [r1]` become `ldr r0, [r1, #4]!`.
fn increment_first(done: &mut Vec<MInst>, access: &mut MInst) -> Option<()> {
    let (pointer, _) = as_access(access).filter(|it| it.1 == 0)?;
    let back = done.iter().rev().take(REACH).position(|inst| may_touch(inst, pointer))?;
    let at = done.len() - 1 - back;
    write_back(access, PRE_INDEX, as_increment(&done[at])?.1);
    done.remove(at);
    Some(())
}
