//! The judge of an allocation. It trusts none of the allocator's reasoning.
//!
//! It runs the code on names instead of numbers: each register and spill word holds the set of
//! virtual registers that it is sure to equal. Every operand must find its own name there, on every
//! path.

use super::RegisterFile;
use super::parallel_copy::Location;
use crate::machine::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::{Block, Error};
use rustc_hash::FxHashMap;

/// One word of a virtual register.
type Name = (VReg, u8);

#[derive(Clone, Default, PartialEq)]
struct Contents(FxHashMap<Location, Vec<Name>>);

pub fn check(func: &MFunction, file: &RegisterFile) -> Result<(), Error> {
    let cfg = func.cfg();
    let mut on_entry: SecondaryMap<Block, Option<Contents>> = SecondaryMap::new();
    on_entry[Block::ENTRY] = Some(Contents::default());
    // What is known only shrinks as more paths are seen, so a fault found early is a real one.
    let mut stale: EntitySet<Block> = EntitySet::new();
    stale.insert(Block::ENTRY);
    while !stale.is_empty() {
        for &block in cfg.order() {
            let Some(mut contents) = stale.remove(block).then(|| on_entry[block].clone()).flatten()
            else {
                continue;
            };
            for inst in &func.blocks[block].insts {
                contents.run(func, file, inst).map_err(|fault| {
                    let name = inst.opcode.name.to_lowercase();
                    Error::new(
                        inst.loc,
                        format!("register allocation is wrong at '{name}' in {block}: {fault}"),
                    )
                })?;
            }
            for edge in &func.blocks[block].edges {
                let mut arriving = contents.renamed(&func.blocks[edge.to].params, &edge.args);
                on_entry[edge.to].iter().for_each(|known| arriving.keep_common(known));
                if on_entry[edge.to].as_ref() != Some(&arriving) {
                    on_entry[edge.to] = Some(arriving);
                    stale.insert(edge.to);
                }
            }
        }
    }
    Ok(())
}

/// Some instructions need their results where an operand is, and some anywhere else.
fn check_placement(inst: &MInst, file: &RegisterFile) -> Result<(), String> {
    let results = || inst.defs().filter(|it| file.vreg(it).is_some());
    let operands = || inst.uses().filter(|it| file.vreg(it).is_some());
    let overwritten = operands().filter(|it| it.is_tied || inst.is(&SPLIT));
    let mut overwritten = overwritten.flat_map(RegOperand::indices).peekable();
    if overwritten.peek().is_some() && !results().flat_map(RegOperand::indices).eq(overwritten) {
        return Err("the result is not where the operand was".into());
    }
    for operand in operands() {
        if inst.has(WRITES_EARLY) && results().any(|result| result.overlaps(operand)) {
            return Err("the result overlaps an operand".into());
        }
    }
    Ok(())
}

impl Contents {
    fn run(&mut self, func: &MFunction, file: &RegisterFile, inst: &MInst) -> Result<(), String> {
        let ours = || inst.registers().filter(|operand| operand.class.bank == file.bank);
        let places: Vec<_> = ours().flat_map(RegOperand::indices).map(Location::Register).collect();
        match (&places[..], inst.operands.get(1)) {
            (&[to, from], _) if inst.is(&MOVE) => self.copy(to, from),
            (&[to], Some(&Operand::Imm(word))) if inst.is(&RELOAD) => {
                self.copy(to, Location::Spill(word as u32))
            }
            (&[from], Some(&Operand::Imm(word))) if inst.is(&SPILL) => {
                self.copy(Location::Spill(word as u32), from)
            }
            _ => {
                ours().try_for_each(|operand| self.check_operand(file, operand))?;
                check_placement(inst, file)?;
                if inst.has(CALLS) {
                    file.call_clobbers
                        .iter()
                        .for_each(|index| _ = self.0.remove(&Location::Register(index)));
                }
                ours()
                    .filter(|operand| operand.is_def)
                    .for_each(|operand| self.define(func, file, operand));
            }
        }
        Ok(())
    }

    fn copy(&mut self, to: Location, from: Location) {
        match self.0.get(&from).cloned() {
            Some(names) => self.0.insert(to, names),
            None => self.0.remove(&to),
        };
    }

    fn check_operand(&self, file: &RegisterFile, operand: &RegOperand) -> Result<(), String> {
        let Some(vreg) = file.vreg(operand) else { return Ok(()) };
        if !operand.index.is_some_and(|index| index.is_multiple_of(operand.class.align())) {
            return Err(format!("{vreg} has no register, or a misaligned one"));
        }
        for (index, word) in operand.indices().zip(operand.first..) {
            if !file.allocatable.contains(index) && index != file.scratch {
                return Err(format!("{vreg} is in the reserved register {index}"));
            }
            let is_there = self
                .0
                .get(&Location::Register(index))
                .is_some_and(|names| names.contains(&(vreg, word)));
            if !operand.is_def && !is_there {
                return Err(format!("register {index} does not hold {vreg}"));
            }
        }
        Ok(())
    }

    fn define(&mut self, func: &MFunction, file: &RegisterFile, operand: &RegOperand) {
        operand.indices().for_each(|index| _ = self.0.remove(&Location::Register(index)));
        let Some(vreg) = file.vreg(operand) else { return };
        if func.constants[vreg].is_none() {
            // Copies from the last time round a loop are now out of date.
            self.retain(|_, name| name.0 != vreg);
        }
        for (index, word) in operand.indices().zip(0..) {
            self.0.insert(Location::Register(index), vec![(vreg, word)]);
        }
    }

    /// After an edge, whatever held an argument holds its parameter too.
    fn renamed(&self, params: &[VReg], args: &[Part]) -> Contents {
        let mut receivers: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
        for (&param, arg) in params.iter().zip(args) {
            for (part, word) in arg.words().zip(0..) {
                receivers.entry((part.vreg, part.first)).or_default().push((param, word));
            }
        }
        let mut redefined = EntitySet::new();
        redefined.extend(params.iter().copied());
        let mut renamed = self.clone();
        for names in renamed.0.values_mut() {
            let received: Vec<Name> =
                names.iter().filter_map(|name| receivers.get(name)).flatten().copied().collect();
            names.retain(|name| !redefined.contains(name.0));
            names.extend(received);
            names.sort_unstable();
        }
        renamed
    }

    fn keep_common(&mut self, other: &Contents) {
        self.retain(|place, name| other.0.get(place).is_some_and(|names| names.contains(name)));
    }

    fn retain(&mut self, keep: impl Fn(&Location, &Name) -> bool) {
        self.0.retain(|place, names| {
            names.retain(|name| keep(place, name));
            !names.is_empty()
        });
    }
}
