//! Shortens code once its registers are known, above all the work on masks around a branch.

use super::chip::Chip;
use super::opcodes::*;
use super::{EXEC, VCC};
use crate::machine::*;

/// How far a mask may be from its last use, to be moved to VCC.
const VCC_REACH: usize = 12;
/// To run this many instructions with no lanes costs about as much as the branch past them.
const SKIPPED_WITHOUT_BRANCH: usize = 2;

/// Each comparison, its opposite, and the one with its operands exchanged.
macro_rules! relations {
    ($($ty:literal)+ => $rows:tt) => { [$(relations!(@rows $ty $rows)),+] };
    (@rows $ty:literal [$($is:literal $not:literal $mirror:literal),+]) => {
        [$([concat!($is, $ty), concat!($not, $ty), concat!($mirror, $ty)]),+].as_slice()
    };
}
const INTEGER_RELATIONS: [&[[&str; 3]]; 4] = relations!("_u32" "_i32" "_u64" "_i64" => [
    "_eq" "_ne" "_eq", "_ne" "_eq" "_ne", "_lt" "_ge" "_gt", "_le" "_gt" "_ge", "_gt" "_le" "_lt",
    "_ge" "_lt" "_le"
]);
const FLOAT_RELATIONS: [&[[&str; 3]]; 3] = relations!("_f32" "_f16" "_f64" => [
    "_eq" "_neq" "_eq", "_neq" "_eq" "_neq", "_lt" "_nlt" "_gt", "_le" "_nle" "_ge",
    "_nlt" "_lt" "_ngt", "_nle" "_le" "_nge", "_u" "_o" "_u", "_o" "_u" "_o"
]);

pub fn run(func: &mut MFunction, chip: &Chip) {
    for block in func.blocks.values_mut() {
        for inst in std::mem::take(&mut block.insts) {
            append(&mut block.insts, inst, chip);
        }
        // From the end, so that each comparison sees whether a later one has taken VCC.
        (0..block.insts.len()).rev().for_each(|index| use_vcc(&mut block.insts[index..]));
        block.insts.iter_mut().for_each(shorten);
    }
    drop_needless_skips(func);
    if chip.has_lane_xor {
        separate_lane_exchanges(func);
    }
}

/// The suffixes of a comparison's opposite, and of its mirror image.
fn relatives(compare: &MInst) -> Option<[Operand; 2]> {
    let Operand::Suffix(suffix) = compare.operands[0] else { return None };
    let rows = INTEGER_RELATIONS.into_iter().chain(FLOAT_RELATIONS).flatten();
    rows.into_iter().find(|row| row[0] == suffix).map(|row| [row[1], row[2]].map(Operand::Suffix))
}

/// Appends an instruction, which if it narrows EXEC may merge with the last one or two.
fn append(code: &mut Vec<MInst>, mut inst: MInst, chip: &Chip) {
    let narrows =
        (inst.is(&S_AND) || inst.is(&S_ANDN2)) && inst.operands[..2] == [EXEC.written(), EXEC];
    let Some(&mask) = inst.operands.get(2).filter(|_| narrows) else { return code.push(inst) };
    let saves = |last: &mut MInst| {
        last.is(&S_MOV) && last.operands[1] == EXEC && !last.operands[0].is_same_register(&mask)
    };
    let save = code.pop_if(saves);
    let is_only_use = mask.as_register().is_some_and(|mask| mask.is_last);
    let mut compare = code
        .last_mut()
        .filter(|last| is_only_use && last.is(&V_CMP) && last.operands[1].is_same_register(&mask));
    if let Some(compare) = &mut compare
        && inst.is(&S_ANDN2)
        && let Some([opposite, _]) = relatives(compare)
    {
        (compare.operands[0], inst.opcode) = (opposite, &S_AND);
    }
    match (save, compare) {
        (save, _) if inst.is(&S_ANDN2) => code.extend(save.into_iter().chain([inst])),
        (Some(save), _) => {
            code.push(MInst::new(&S_AND_SAVEEXEC, [save.operands[0], mask], inst.loc))
        }
        (None, Some(compare)) => {
            // An older chip writes the result to a mask as well.
            compare.opcode = &V_CMPX;
            compare.operands[1] =
                if chip.has_null_register { VCC.written().implicit() } else { VCC.written() };
            compare.operands.push(EXEC.written().implicit());
        }
        (None, None) => code.push(inst),
    }
}

/// If the first instruction is a comparison whose mask is soon dead, moves that to VCC, which the
/// short encodings imply.
fn use_vcc(code: &mut [MInst]) {
    let Some(&mask) = code[0].defs().next().filter(|_| code[0].is(&V_CMP)) else { return };
    let vcc = *VCC.as_register().expect("it is one");
    let is_use = |it: &RegOperand| !it.is_def && (it.vreg, it.class) == (mask.vreg, mask.class);
    for last in 1..code.len().min(VCC_REACH) {
        let inst = &code[last];
        let is_last = inst.uses().any(|it| is_use(it) && it.is_last);
        let interferes = |it: &RegOperand| {
            !(is_last && it.is_def) && (it.overlaps(&vcc) || (it.overlaps(&mask) && !is_use(it)))
        };
        if inst.has(LEAVES) || inst.registers().any(interferes) {
            return;
        }
        if is_last {
            let uses =
                code[1..=last].iter_mut().flat_map(MInst::registers_mut).filter(|it| is_use(it));
            uses.for_each(|register| *register = vcc);
            code[0].operands[1] = VCC.written();
            return;
        }
    }
}

pub fn is_vector(operand: &Operand) -> bool {
    operand.as_register().is_some_and(|register| register.class.bank == Bank::Vector)
}

pub fn is_modified(inst: &MInst) -> bool {
    let has_modifier = |operand: &Operand| matches!(operand, Operand::Modifier(..));
    inst.registers().any(|it| it.abs || it.neg) || inst.operands.iter().any(has_modifier)
}

/// A 4-byte encoding needs a vector register as its second source, and has no third.
fn shorten(inst: &mut MInst) {
    let opcode = match inst.operands[..] {
        _ if is_modified(inst) => return,
        [result, a, b, addend] if inst.is(&V_FMA_F32) && result.is_same_register(&addend) => {
            if is_vector(&a) || is_vector(&b) {
                let [a, b] = if is_vector(&b) { [a, b] } else { [b, a] };
                *inst = MInst::new(&V_FMAC_F32, [result, a, b, addend.implicit()], inst.loc);
            }
            return;
        }
        [_, a, b] if inst.is(&V_SUB_F32) && is_vector(&a) && !is_vector(&b) => &V_SUBREV_F32,
        [_, mask, a, b, ..] if mask.is_same_register(&VCC) && is_vector(&a) && !is_vector(&b) => {
            if let Some([_, mirror]) =
                relatives(inst).filter(|_| inst.is(&V_CMP) || inst.is(&V_CMPX))
            {
                inst.operands[0] = mirror;
                inst.operands.swap(2, 3);
            }
            return;
        }
        _ => return,
    };
    inst.opcode = opcode;
    inst.operands.swap(1, 2);
}

/// Removes the branch past a very short block when no lane is active, if that block then goes to the
/// same place. Vector instructions do nothing there, and the masks that it computes are empty.
fn drop_needless_skips(func: &mut MFunction) {
    let cfg = func.cfg();
    let ends_if_empty = |block: &MBlock| match (block.condition, &block.edges[..]) {
        (Some(NO_LANES), [skip, other]) => Some((skip.to, other.to)),
        (Some(condition), [other, skip]) if condition == !NO_LANES => Some((skip.to, other.to)),
        _ => None,
    };
    let is_harmless = |inst: &MInst| {
        let scalar = [&S_ADD_U32, &S_MOV_B32].iter().any(|it| inst.is(it));
        let vector =
            inst.has(VALU | VMEM | LDS) && inst.defs().all(|it| it.class.bank == Bank::Vector);
        scalar || vector || inst.is(&V_CMPX)
    };
    for &block in cfg.order() {
        let Some((skip, next)) = ends_if_empty(&func.blocks[block]) else { continue };
        let body = &func.blocks[next];
        let after = ends_if_empty(body).map(|it| it.0).or(body
            .edges
            .first()
            .filter(|_| body.edges.len() == 1)
            .map(|it| it.to));
        if after == Some(skip)
            && cfg.predecessors(next).len() == 1
            && body.insts.len() <= SKIPPED_WITHOUT_BRANCH
            && body.insts.iter().all(is_harmless)
        {
            let data = &mut func.blocks[block];
            (data.condition, data.edges) = (None, [next.into()].into_iter().collect());
        }
    }
}

/// `v_permlane` misses what `v_cmpx` did to EXEC, unless another vector instruction lies between.
fn separate_lane_exchanges(func: &mut MFunction) {
    if !func.instructions().any(|inst| inst.is(&V_CMPX)) {
        return;
    }
    for block in func.blocks.values_mut() {
        let mut may_follow_compare = true;
        for inst in std::mem::take(&mut block.insts) {
            if inst.is(&V_PERMLANEX16_B32) && may_follow_compare {
                let data = inst.operands[1];
                block.insts.push(MInst::new(&V_MOV_B32, [data.written(), data], inst.loc));
            }
            if inst.has(VALU) {
                may_follow_compare = inst.is(&V_CMPX);
            }
            block.insts.push(inst);
        }
    }
}
