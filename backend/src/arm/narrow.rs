//! Makes code smaller where the flags are dead.
//!
//! Most 16-bit encodings set the flags, so the assembler uses one only if the mnemonic ends in `s`.

use super::opcodes::*;
use crate::machine::{MFunction, MInst, Operand};

/// The short encodings have three bits for a register.
const LOW_REGISTERS: u8 = 8;

pub fn run(func: &mut MFunction) {
    for block in func.blocks.values_mut() {
        let mut flags_are_live = block.condition.is_some();
        for inst in block.insts.iter_mut().rev() {
            let sets_flags = sets_flags(inst);
            if !flags_are_live && inst.has(MAY_SET_FLAGS) && has_short_form(inst) {
                inst.operands.insert(0, SET_FLAGS);
            }
            flags_are_live = reads_flags(inst) || (flags_are_live && !sets_flags);
        }
    }
}

fn has_short_form(inst: &MInst) -> bool {
    let is_sum = inst.is(&ADD) || inst.is(&SUB);
    let is_shift = inst.is(&LSL) || inst.is(&LSR) || inst.is(&ASR);
    let is_commutative = [&AND, &ORR, &EOR, &MUL].into_iter().any(|opcode| inst.is(opcode));
    let fits = match inst.operands[..] {
        [Operand::Reg(_), Operand::Imm(0..256)] => inst.is(&MOV),
        [Operand::Reg(_), Operand::Reg(_)] => inst.is(&MVN),
        [Operand::Reg(_), Operand::Reg(_), Operand::Imm(0)] if inst.is(&RSB) => true,
        [to @ Operand::Reg(_), from, Operand::Imm(amount @ 0..256)] => {
            is_shift || (is_sum && (amount < 8 || to.is_same_register(&from)))
        }
        [to @ Operand::Reg(_), left @ Operand::Reg(_), right @ Operand::Reg(_)]
            if !inst.is(&RSB) =>
        {
            is_sum || to.is_same_register(&left) || (is_commutative && to.is_same_register(&right))
        }
        _ => false,
    };
    fits && inst.registers().all(|register| register.index < Some(LOW_REGISTERS))
}
