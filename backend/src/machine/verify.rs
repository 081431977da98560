//! Checks machine IR that has come from outside the compiler, as far as that can be done without
//! knowing what each opcode means. The allocator's checker judges the registers.

use super::*;
use minicc_mid::ir::{Error, Symbols};

/// `unallocated` are the banks that are still in SSA. In the others every operand has a register.
pub fn verify(func: &MFunction, unallocated: &[Bank]) -> Result<(), Error> {
    let cfg = func.cfg();
    if !cfg.predecessors(Block::ENTRY).is_empty() {
        return Err(Error::new(func.loc, "an edge enters the first block"));
    }
    for &block in cfg.order() {
        func.blocks[block]
            .insts
            .iter()
            .try_for_each(|inst| instruction(func, inst, unallocated))?;
        edges(func, block).map_err(|fault| Error::new(func.loc, format!("in {block}, {fault}")))?;
    }
    unallocated.iter().try_for_each(|&bank| single_assignment(func, &cfg, bank))
}

fn instruction(func: &MFunction, inst: &MInst, unallocated: &[Bank]) -> Result<(), Error> {
    let fail = |message: String| Err(Error::new(inst.loc, message));
    for register in inst.registers() {
        let Some(vreg) = register.vreg else { continue };
        if register.first.saturating_add(register.class.width) > func.classes[vreg].width {
            return fail(format!("{vreg} has no word {}", register.first));
        } else if register.index.is_none() && !unallocated.contains(&register.class.bank) {
            return fail(format!("{vreg} has not been given a register"));
        }
    }
    match inst.operands[..] {
        _ if !inst.is_copy() => Ok(()),
        [Operand::Reg(_), Operand::Reg(_)] if inst.is(&MOVE) => Ok(()),
        [Operand::Reg(register), Operand::Imm(word)] if !inst.is(&MOVE) => {
            match func.spill_words[register.class.bank as usize] {
                words if (0..words.into()).contains(&word) => Ok(()),
                words => fail(format!("this is spill word {word}, but the function declares {words}")),
            }
        }
        _ => fail("expected 'REGISTER = move REGISTER', 'REGISTER = reload WORD' or 'spill REGISTER, WORD'".into()),
    }
}

fn edges(func: &MFunction, block: Block) -> Result<(), String> {
    for MEdge { to, args } in &func.blocks[block].edges {
        let params = func.blocks[*to].params.iter().map(|&param| func.classes[param]);
        if !params.eq(args.iter().map(|arg| arg.class)) {
            return Err(format!("the arguments do not suit the parameters of {to}"));
        }
    }
    Ok(())
}

/// Each virtual register is defined once, before each use on every path.
fn single_assignment(func: &MFunction, cfg: &Cfg, bank: Bank) -> Result<(), Error> {
    let dominators = Dominators::new(cfg);
    let is_variable =
        |&vreg: &VReg| func.classes[vreg].bank == bank && func.constants[vreg].is_none();
    let mut homes: SecondaryMap<VReg, Option<Block>> = SecondaryMap::new();
    for &block in dominators.preorder() {
        let mut mention = |vreg: VReg, is_def: bool, loc| match (is_def, homes[vreg]) {
            _ if !is_variable(&vreg) => Ok(()),
            (true, None) => {
                homes[vreg] = Some(block);
                Ok(())
            }
            (true, Some(_)) => Err(Error::new(loc, format!("{vreg} is defined twice"))),
            (false, Some(home)) if dominators.dominates(home, block) => Ok(()),
            (false, _) => {
                Err(Error::new(loc, format!("{vreg} may be used in {block} before it is defined")))
            }
        };
        let data = &func.blocks[block];
        data.params.iter().try_for_each(|&param| mention(param, true, func.loc))?;
        for inst in &data.insts {
            for register in inst.uses().chain(inst.defs()) {
                register.vreg.map_or(Ok(()), |vreg| mention(vreg, register.is_def, inst.loc))?;
            }
        }
        let mut args = data.edges.iter().flat_map(|edge| &edge.args);
        args.try_for_each(|arg| mention(arg.vreg, false, func.loc))?;
    }
    Ok(())
}

/// Checks that `after` is `before` with registers chosen and copies added, and is otherwise the same.
/// Each comes with the symbols of its module.
pub fn verify_only_allocated(
    (before, old_symbols): (&MFunction, &Symbols),
    (after, new_symbols): (&MFunction, &Symbols),
) -> Result<(), Error> {
    let fits = |pair: (&Operand, &Operand)| match pair {
        (Operand::Reg(new), Operand::Reg(old)) => {
            *new == RegOperand { index: old.index.or(new.index), is_last: new.is_last, ..*old }
        }
        (&Operand::Symbol(new, new_offset), &Operand::Symbol(old, old_offset)) => {
            new_symbols[new].name == old_symbols[old].name && new_offset == old_offset
        }
        (&Operand::Text(new), &Operand::Text(old)) => {
            after.texts[new as usize] == before.texts[old as usize]
        }
        (new, old) => new == old,
    };
    let is_allocation_of = |new: &MInst, old: &MInst| {
        new.is(old.opcode)
            && new.operands.len() == old.operands.len()
            && new.operands.iter().zip(&old.operands).all(fits)
    };
    for &block in before.cfg().order() {
        let old = &before.blocks[block];
        let edges = |data: &MBlock| {
            data.edges.iter().map(|it| (it.to, it.args.clone())).collect::<Vec<_>>()
        };
        let is_same = |new: &&MBlock| {
            new.params == old.params && new.condition == old.condition && edges(new) == edges(old)
        };
        let changed =
            |loc, what| Error::new(loc, format!("an allocator must not change {what} of {block}"));
        let new = after
            .blocks
            .get(block)
            .filter(is_same)
            .ok_or_else(|| changed(after.loc, "the parameters or edges"))?;
        let mut expected = old.insts.iter().peekable();
        for inst in &new.insts {
            let constant = inst.defs().next().and_then(|it| before.constants[it.vreg?].as_deref());
            let is_added = inst.is_copy() || constant.is_some_and(|it| is_allocation_of(inst, it));
            if expected.next_if(|it| is_allocation_of(inst, it)).is_none() && !is_added {
                return Err(changed(inst.loc, "the instructions, or the pinned registers,"));
            }
        }
        if expected.next().is_some() {
            return Err(changed(after.loc, "the number of instructions"));
        }
    }
    Ok(())
}
