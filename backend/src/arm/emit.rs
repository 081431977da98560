//! Writes Thumb-2 assembly, in the unified syntax that GNU as and LLVM both read.

use super::opcodes::*;
use crate::Target;
use crate::assembly::{Elf, label, mnemonic, symbol_plus, written_operands};
use crate::machine::branches::layout;
use crate::machine::*;
use minicc_mid::ir::Align;
use std::fmt::{self, Formatter};

const REGISTER_NAMES: [&str; 16] = [
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr",
    "pc",
];

/// A conditional branch reaches 1 MiB, which is this many instructions at the least. In a function
/// that may be longer, an IT block makes the unconditional branch conditional, which reaches 16.
const CONDITIONAL_REACH: usize = 1 << 18;

pub fn register_name(index: u8) -> &'static str {
    REGISTER_NAMES[usize::from(index)]
}

pub fn register_number(name: &str) -> Option<u8> {
    let other_names =
        [("sb", 9), ("sl", 10), ("fp", 11), ("ip", 12), ("r13", 13), ("r14", 14), ("r15", 15)];
    REGISTER_NAMES
        .into_iter()
        .zip(0..)
        .chain(other_names)
        .find(|row| row.0 == name)
        .map(|row| row.1)
}

pub fn write(f: &mut Formatter, elf: &Elf, functions: &[MFunction]) -> fmt::Result {
    // Objects tagged as M-profile link with glibc without complaint, and then crash.
    let architecture = if elf.settings.target == Target::ArmLinux { "armv7ve" } else { "armv7-m" };
    writeln!(f, "\t.syntax\tunified\n\t.arch\t{architecture}\n\t.thumb")?;
    for tag in ["Tag_ABI_align_needed", "Tag_ABI_align_preserved", "Tag_ABI_FP_16bit_format"] {
        writeln!(f, "\t.eabi_attribute\t{tag}, 1")?;
    }
    for text in &elf.module.assembly {
        writeln!(f, "\t.text\n{text}\n\t.syntax\tunified\n\t.thumb")?;
    }
    functions.iter().try_for_each(|func| function(f, elf, func))?;
    elf.data(f)
}

fn function(f: &mut Formatter, elf: &Elf, func: &MFunction) -> fmt::Result {
    elf.begin_function(f, func.symbol, Align::new(2))?;
    let in_texts: usize = func.texts.iter().map(|text| text.lines().count()).sum();
    let is_long =
        func.instructions().count() + 2 * func.blocks.len() + in_texts >= CONDITIONAL_REACH;
    for placed in layout(func) {
        if placed.needs_label {
            writeln!(f, "{}:", label(func.symbol, placed.block))?;
        }
        func.blocks[placed.block]
            .insts
            .iter()
            .try_for_each(|inst| instruction(f, elf, func, inst))?;
        for (condition, to) in placed.branches {
            let condition = condition.map_or("", |condition| condition.0);
            if is_long && !condition.is_empty() {
                writeln!(f, "\tit\t{condition}")?;
            }
            writeln!(f, "\tb{condition}\t{}", label(func.symbol, to))?;
        }
    }
    elf.end_function(f, func.symbol)
}

fn instruction(f: &mut Formatter, elf: &Elf, func: &MFunction, inst: &MInst) -> fmt::Result {
    if let [Operand::Text(index), ..] = inst.operands[..] {
        return writeln!(f, "\t{}", func.texts[index as usize]);
    }
    mnemonic(f, inst, |usual| usual)?;
    for (index, operand) in written_operands(inst).enumerate() {
        f.write_str(match index {
            0 if inst.has(LIST) => "\t{",
            0 => "\t",
            1 if inst.has(MEMORY) => ", [",
            _ => ", ",
        })?;
        match *operand {
            Operand::Reg(register) => f.write_str(register_name(register.index.ok_or(fmt::Error)?)),
            Operand::Imm(number @ -4095..=0xffff) => write!(f, "#{number}"),
            Operand::Imm(number) => write!(f, "#{:#x}", number as u32),
            Operand::Symbol(symbol, addend) => {
                let half = if inst.is(&MOVW) {
                    "#:lower16:"
                } else if inst.is(&MOVT) {
                    "#:upper16:"
                } else {
                    ""
                };
                write!(f, "{half}{}", symbol_plus(&elf.module.symbols[symbol].name, addend.into()))
            }
            Operand::Name(name) => f.write_str(name),
            Operand::Modifier(shift, Some(amount)) => write!(f, "{shift} #{amount}"),
            other => unreachable!("{other:?} is not an operand of ARM assembly"),
        }?;
    }
    f.write_str(if inst.has(LIST) {
        "}\n"
    } else if inst.has(MEMORY) {
        "]\n"
    } else {
        "\n"
    })
}
