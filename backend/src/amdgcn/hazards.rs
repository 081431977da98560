//! Makes an instruction wait where the hardware does not notice that it depends on an earlier one.
//!
//! A hazard is over once enough *wait states* have passed. Hazards reach across branches, so the
//! search goes back along every path; a branch itself is not counted.

use super::chip::{Chip, Hazards};
use super::opcodes::*;
use crate::machine::*;
use minicc_mid::analysis::Cfg;
use minicc_mid::ir::Block;

/// No hazard needs more wait states.
const LONGEST: u32 = 6;
/// On RDNA3, a transcendental instruction is done once this many more have started.
const TRANSCENDENTALS_IN_FLIGHT: u32 = 2;
/// For `s_waitcnt_depctr`: until every vector instruction has written its result.
const VECTOR_RESULTS: i64 = 0xfff;

fn is_dpp(inst: &MInst) -> bool {
    inst.operands.iter().any(|operand| matches!(operand, Operand::Modifier(DPP_MARK, _)))
}

/// The result of such an instruction is forwarded late. The hardware goes by one bit of its encoding.
fn writes_part(inst: &MInst) -> bool {
    let selects_high =
        |it: &Operand| matches!(it, Operand::Modifier("op_sel_hi", Some(bits)) if bits & 1 == 1);
    inst.is(&V_FMA_MIXHI_F16) || (inst.has(SELECTS) && inst.operands.iter().any(selects_high))
}

/// The wait states needed between `first` and `then`.
fn required(model: Hazards, first: &MInst, then: &MInst) -> u32 {
    let passes = |bank| {
        first.defs().any(|def| def.class.bank == bank && then.uses().any(|it| it.overlaps(def)))
    };
    let sets_exec = first.is(&V_CMPX);
    let is_lane_move =
        [&V_READLANE_B32, &V_READFIRSTLANE_B32, &V_WRITELANE_B32].iter().any(|it| then.is(it));
    let touches = || first.defs().any(|def| then.registers().any(|it| it.overlaps(def)));
    if model == Hazards::Rdna3 {
        if first.has(TRANS) && then.has(VALU) && passes(Bank::Vector) { LONGEST } else { 0 }
    } else if sets_exec && (is_dpp(then) || is_lane_move) {
        if is_lane_move { 4 } else { 5 }
    } else if first.has(VALU) && passes(Bank::Scalar) {
        match () {
            () if then.has(VMEM) => 5,
            () if then.is(&V_DIV_FMAS_F32) || then.is(&V_DIV_FMAS_F64) => 4,
            () if then.has(VALU) => 2,
            () => 0,
        }
    } else if first.has(VALU) && then.has(VALU) && touches() {
        match () {
            () if is_dpp(then) => 2,
            () if writes_part(first) => 1,
            () if !passes(Bank::Vector) => 0,
            () => u32::from(
                (is_lane_move && !then.is(&V_WRITELANE_B32))
                    || (first.has(TRANS) && !then.has(TRANS)),
            ),
        }
    } else if first.has(STORES) && then.has(VALU) {
        let mut long_data = first.uses().filter(|it| it.class.width > 2);
        if long_data.any(|data| then.defs().any(|def| def.overlaps(data))) { 2 } else { 0 }
    } else {
        0
    }
}

/// On CDNA3, adjacent loads of one kind may be replayed together after a page fault. So no store may join
/// them, and together they may not write a register that they read.
fn breaks_replay(run: &[&MInst], then: &MInst) -> bool {
    let all = || run.iter().copied().chain([then]);
    then.has(STORES)
        || all()
            .flat_map(MInst::defs)
            .any(|def| all().flat_map(MInst::uses).any(|it| it.overlaps(def)))
}

/// The wait states that pass with one instruction.
fn wait_states(model: Hazards, inst: &MInst) -> u32 {
    match (model, &inst.operands[..]) {
        (Hazards::Cdna3, &[Operand::Imm(more)]) if inst.is(&S_NOP) => 1 + more as u32,
        (Hazards::Cdna3, _) => 1,
        (Hazards::Rdna3, _) if inst.has(VMEM | LDS) || inst.is(&S_WAITCNT_DEPCTR) => LONGEST,
        (Hazards::Rdna3, _) => inst.has(VALU).into(),
    }
}

pub fn run(func: &mut MFunction, chip: &Chip) {
    let cfg = func.cfg();
    for &block in cfg.order() {
        let mut done = Vec::with_capacity(func.blocks[block].insts.len());
        for inst in &func.blocks[block].insts {
            if inst.has(VALU | VMEM | SMEM)
                && let missing @ 1.. = missing_states(chip.hazards, func, &cfg, block, &done, inst)
            {
                done.push(match chip.hazards {
                    Hazards::Cdna3 => {
                        MInst::new(&S_NOP, [Operand::Imm(i64::from(missing) - 1)], inst.loc)
                    }
                    Hazards::Rdna3 => {
                        MInst::new(&S_WAITCNT_DEPCTR, [Operand::Imm(VECTOR_RESULTS)], inst.loc)
                    }
                });
            }
            done.push(inst.clone());
        }
        func.blocks[block].insts = done;
    }
}

/// How many more wait states `then` needs, after the instructions `before` it in its block.
fn missing_states(
    model: Hazards,
    func: &MFunction,
    cfg: &Cfg,
    block: Block,
    before: &[MInst],
    then: &MInst,
) -> u32 {
    let replayed = if model == Hazards::Cdna3 { VMEM | SMEM } else { 0 };
    let is_same_kind = |inst: &MInst| inst.opcode.traits & then.opcode.traits & replayed != 0;
    let run: Vec<_> = before.iter().rev().take_while(|inst| is_same_kind(inst)).collect();
    let mut missing =
        u32::from(run.iter().any(|inst| inst.defs().next().is_some()) && breaks_replay(&run, then));

    let mut paths = vec![(block, before, 0)];
    let mut seen = Vec::new();
    while let Some((block, insts, mut passed)) = paths.pop() {
        let mut transcendentals = 0;
        for first in insts.iter().rev() {
            if passed >= LONGEST {
                break;
            }
            // A run is not followed into another block, but ended there.
            let joins_run = before.is_empty() && passed == 0 && is_same_kind(first);
            missing = missing
                .max(required(model, first, then).saturating_sub(passed))
                .max(joins_run.into());
            passed += wait_states(model, first);
            transcendentals += u32::from(first.has(TRANS));
            if model == Hazards::Rdna3 && transcendentals == TRANSCENDENTALS_IN_FLIGHT {
                passed = LONGEST;
            }
        }
        if passed < LONGEST && !seen.contains(&(block, passed)) {
            seen.push((block, passed));
            paths.extend(
                cfg.predecessors(block)
                    .iter()
                    .map(|&from| (from, &func.blocks[from].insts[..], passed)),
            );
        }
    }
    missing
}
