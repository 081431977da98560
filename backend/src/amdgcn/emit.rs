//! Writes AMDGCN assembly, as llvm-mc reads it, for a version 6 code object.

use super::chip::Chip;
use super::descriptor::{Descriptor, resources};
use super::inputs::SharedMemory;
use super::opcodes::{MASK, S_ADD_U32, S_WAITCNT, V_DUAL};
use super::{EXEC, VCC};
use crate::assembly::Elf;
use crate::debug;
use crate::machine::branches::{extents, layout};
use crate::machine::*;
use crate::syntax::{label, mnemonic, symbol_name, written_operands};
use minicc_mid::ir::{Align, Loc};
use std::fmt::{self, Display, Formatter};

/// A branch reaches 128 KiB either way. No instruction is longer than 8 bytes, and a block's
/// branches, even far ones, are no longer than this many instructions.
const BRANCH_REACH: u64 = (128 << 10) / 8;
const BRANCHES_LENGTH: u64 = 7;

/// `bodies` has what [`function`] wrote for each function.
pub fn write(
    f: &mut Formatter,
    elf: &Elf,
    functions: &[MFunction],
    bodies: &[String],
) -> fmt::Result {
    let (module, target) = (elf.module, elf.settings.target);
    let chip = target.chip();
    let target = format!("{}--{}", target.triple(), target.cpu());
    writeln!(f, "\t.amdgcn_target \"{target}\"\n\t.amdhsa_code_object_version 6")?;
    debug::lines::files(f, module)?;
    module.assembly.iter().try_for_each(|text| writeln!(f, "\t.text\n{text}"))?;

    let shared = SharedMemory::new(module);
    let mut kernels = Vec::new();
    for ((func, body), resources) in
        module.functions.iter().zip(bodies).zip(resources(module, functions, chip))
    {
        f.write_str(body)?;
        if let Some(descriptor) = Descriptor::new(func, &module.symbols, &shared, chip, resources) {
            descriptor.write(f)?;
            descriptor.remark(module.symbols[func.symbol].loc);
            kernels.push(descriptor);
        }
    }
    writeln!(f, "\n\t.text\n\t{}", chip.padding)?;
    debug::unit::write(f, elf, functions)?;
    elf.data(f)?;

    writeln!(
        f,
        "\n\t.amdgpu_metadata\n---\namdhsa.version:\n  - 1\n  - 2\namdhsa.target: {target}"
    )?;
    // The runtime sets up a printf buffer only if a format is listed. Ours travel in the buffer.
    if kernels.iter().any(Descriptor::prints) {
        writeln!(f, "amdhsa.printf:\n  - '0:0:ffffffff,\"Non const format string\"'")?;
    }
    writeln!(f, "amdhsa.kernels:{}", if kernels.is_empty() { " []" } else { "" })?;
    kernels.iter().try_for_each(|kernel| kernel.write_metadata(f))?;
    writeln!(f, "...\n\t.end_amdgpu_metadata")
}

pub fn function(f: &mut Formatter, elf: &Elf, func: &MFunction) -> fmt::Result {
    let mut body =
        elf.begin_function(f, func, Align::new(if func.kernel.is_some() { 256 } else { 4 }))?;
    let layout = layout(func);
    let span =
        extents(&layout, |placed| func.blocks[placed.block].insts.len() as u64 + BRANCHES_LENGTH);
    for placed in layout {
        let here = label(func.symbol, placed.block);
        if placed.needs_label {
            writeln!(f, "{here}:")?;
        }
        for inst in &func.blocks[placed.block].insts {
            body.before(f, inst)?;
            instruction(f, elf, inst)?;
        }
        for (index, (condition, to)) in placed.branches.into_iter().enumerate() {
            let target = label(func.symbol, to);
            match condition {
                _ if span[placed.block].end.abs_diff(span[to].start) + BRANCHES_LENGTH
                    >= BRANCH_REACH =>
                {
                    far_branch(f, condition, target, format_args!("{here}_{index}"))
                }
                Some(condition) => writeln!(f, "\ts_cbranch_{} {target}", condition.0),
                None => writeln!(f, "\ts_branch {target}"),
            }?;
        }
    }
    body.end(f)
}

/// Adds the distance to the program counter. `name` is unique, for the labels that this needs.
fn far_branch(
    f: &mut Formatter,
    condition: Option<Condition>,
    target: impl Display,
    name: impl Display,
) -> fmt::Result {
    condition
        .iter()
        .try_for_each(|condition| writeln!(f, "\ts_cbranch_{} {name}_past", condition.1))?;
    writeln!(f, "\ts_getpc_b64 vcc\n{name}:")?;
    writeln!(f, "\ts_add_u32 vcc_lo, vcc_lo, ({target}-{name})&4294967295")?;
    writeln!(f, "\ts_addc_u32 vcc_hi, vcc_hi, ({target}-{name})>>32")?;
    writeln!(f, "\ts_setpc_b64 vcc\n{name}_past:")
}

fn instruction(f: &mut Formatter, elf: &Elf, inst: &MInst) -> fmt::Result {
    let chip = elf.settings.target.chip();
    if inst.is(&V_DUAL) {
        dual(f, elf, inst)?;
    } else {
        mnemonic(f, inst, |usual| chip.spelling(usual))?;
        if inst.has(MASK) {
            write!(f, "_b{}", chip.lanes)?;
        }
        operands(f, elf, inst, written_operands(inst))?;
    }
    if elf.settings.note_locations && inst.loc != Loc::default() {
        write!(f, " ; loc {}", inst.loc.0)?;
    }
    writeln!(f)
}

/// Each half starts with the name of its opcode.
fn dual(f: &mut Formatter, elf: &Elf, inst: &MInst) -> fmt::Result {
    let is_name =
        |operand: &Operand| matches!(operand, Operand::Name(name) if name.starts_with("V_"));
    let written: Vec<_> = written_operands(inst).copied().collect();
    for (half, before) in written.chunk_by(|_, next| !is_name(next)).zip(["\t", " :: "]) {
        let [Operand::Name(name), rest @ ..] = half else { return Err(fmt::Error) };
        let name = elf.settings.target.chip().spelling(name)[2..].to_ascii_lowercase();
        write!(f, "{before}v_dual_{name}")?;
        operands(f, elf, inst, rest.iter())?;
    }
    Ok(())
}

fn operands<'a>(
    f: &mut Formatter,
    elf: &Elf,
    inst: &MInst,
    operands: impl Iterator<Item = &'a Operand>,
) -> fmt::Result {
    let mut count = 0;
    for operand in operands {
        if let Operand::Modifier(name, Some(number)) = *operand {
            modifier(f, inst, name, number, count.max(1) - 1)?;
            continue;
        }
        f.write_str(if count == 0 || matches!(operand, Operand::Modifier(..)) {
            " "
        } else {
            ", "
        })?;
        count += 1;
        match *operand {
            Operand::Reg(operand) => register(f, operand, elf.settings.target.chip()),
            Operand::Imm(number @ -16..=64) => write!(f, "{number}"),
            Operand::Imm(number) => write!(f, "{:#x}", number as u32),
            Operand::Symbol(symbol, distance) => {
                let half = if inst.is(&S_ADD_U32) { "lo" } else { "hi" };
                let name = symbol_name(&elf.module.symbols[symbol].name);
                write!(f, "{name}@rel32@{half}+{distance}")
            }
            Operand::Name(name) | Operand::Modifier(name, _) => f.write_str(name),
            other => unreachable!("{other:?} is not an operand of AMDGCN assembly"),
        }?;
    }
    Ok(())
}

/// Some are written as lists, with an entry for each of the `sources`, or for each of four lanes.
fn modifier(f: &mut Formatter, inst: &MInst, name: &str, number: i16, sources: u32) -> fmt::Result {
    let (entries, bits) = match name {
        _ if inst.is(&S_WAITCNT) => return write!(f, " {name}({number})"),
        "op_sel" if number == 0 => return Ok(()),
        "op_sel" | "op_sel_hi" | "neg_lo" | "neg_hi" => (sources, 1),
        "quad_perm" => (4, 2),
        _ => return write!(f, " {name}:{number}"),
    };
    let entries = (0..entries).map(|at| (number >> (at * bits) & ((1 << bits) - 1)).to_string());
    write!(f, " {name}:[{}]", entries.collect::<Vec<_>>().join(","))
}

fn register(f: &mut Formatter, operand: RegOperand, chip: &Chip) -> fmt::Result {
    if let Some((_, name)) = [(VCC, "vcc"), (EXEC, "exec")]
        .iter()
        .find(|it| it.0.is_same_register(&Operand::Reg(operand)))
    {
        return write!(f, "{name}{}", if chip.lanes == 32 { "_lo" } else { "" });
    }
    let (minus, bar) = (if operand.neg { "-" } else { "" }, if operand.abs { "|" } else { "" });
    let (letter, first) = (
        if operand.class.bank == Bank::Scalar { 's' } else { 'v' },
        operand.index.ok_or(fmt::Error)?,
    );
    match operand.class.width {
        1 => write!(f, "{minus}{bar}{letter}{first}{bar}"),
        width => write!(f, "{minus}{bar}{letter}[{first}:{}]{bar}", first + width - 1),
    }
}
