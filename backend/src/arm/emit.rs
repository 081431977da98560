//! Writes Thumb-2 assembly, in the unified syntax that GNU as and LLVM both read.

use super::addresses::{self, ADDRESS_BYTES};
use super::inline_asm::{has_pending_literal, most_bytes};
use super::opcodes::*;
use super::register_names::register_name;
use super::unwind::Unwinder;
use crate::assembly::Elf;
use crate::machine::branches::{Placed, extents, place};
use crate::machine::*;
use crate::syntax::{label, mnemonic, symbol_plus, written_operands};
use crate::{Placement, Settings, Target, debug};
use minicc_mid::ir::{Align, Block};
use std::fmt::{self, Formatter, Write};

/// How many bytes forward each kind of branch reaches. Beyond a conditional one's reach, an IT block
/// makes the unconditional branch conditional, which reaches 16 MiB.
const CONDITIONAL_REACH: u64 = 1 << 20;
const COMPARE_AND_BRANCH_REACH: u64 = 126;
const BYTE_TABLE_REACH: u64 = 510;
const HALFWORD_TABLE_REACH: u64 = 131_070;
/// How far `ldr r0, =value` may be from its pool, with room for the pool itself.
const LITERAL_REACH: u64 = 3 << 10;

/// `bodies` has what [`function`] wrote for each function.
pub fn write(
    f: &mut Formatter,
    elf: &Elf,
    functions: &[MFunction],
    bodies: &[String],
) -> fmt::Result {
    build_attributes(f, elf.settings)?;
    debug::lines::files(f, elf.module)?;
    if elf.settings.describe_frames {
        writeln!(f, "\t.cfi_sections\t.debug_frame")?;
    }
    for text in &elf.module.assembly {
        let pool = if has_pending_literal(text) { "\t.ltorg\n" } else { "" };
        writeln!(f, "\t.text\n{text}\n{pool}\t.syntax\tunified\n\t.thumb")?;
    }
    bodies.iter().try_for_each(|body| f.write_str(body))?;
    addresses::write_cells(f, elf, functions)?;
    elf.data(f)?;
    debug::unit::write(f, elf, functions)
}

/// What the linker compares between objects, to see whether they can call each other.
fn build_attributes(f: &mut Formatter, settings: &Settings) -> fmt::Result {
    // Objects tagged as M-profile link with glibc without complaint, and then crash.
    let architecture = if settings.target == Target::ArmLinux { "armv7ve" } else { "armv7-m" };
    writeln!(f, "\t.syntax\tunified\n\t.arch\t{architecture}\n\t.thumb")?;
    let always = [
        ("ABI_PCS_wchar_t", 4),
        ("ABI_FP_denormal", 1),
        // All of IEEE 754's values.
        ("ABI_FP_number_model", 3),
        // The stack is aligned to 8 bytes.
        ("ABI_align_needed", 1),
        ("ABI_align_preserved", 1),
        ("CPU_unaligned_access", 1),
        // IEEE's, and not Arm's alternative.
        ("ABI_FP_16bit_format", 1),
    ];
    let enums =
        settings.short_enums.map(|is_short| ("ABI_enum_size", if is_short { 1 } else { 2 }));
    always
        .into_iter()
        .chain(enums)
        .try_for_each(|(tag, value)| writeln!(f, "\t.eabi_attribute\tTag_{tag}, {value}"))
}

fn text_of<'a>(func: &'a MFunction, inst: &MInst) -> Option<&'a str> {
    match inst.operands.first() {
        Some(&Operand::Text(index)) => Some(&func.texts[index as usize]),
        _ => None,
    }
}

/// No fewer bytes than an instruction takes. Assembly text may call macros, so it gets a margin.
fn longest(func: &MFunction, inst: &MInst) -> u64 {
    match text_of(func, inst) {
        Some(text) => most_bytes(text).map_or(CONDITIONAL_REACH, |bytes| BYTE_TABLE_REACH + bytes),
        None if inst.is(&ADDRESS) => ADDRESS_BYTES,
        None => 4,
    }
}

pub fn function(f: &mut Formatter, elf: &Elf, func: &MFunction) -> fmt::Result {
    let mut body = elf.begin_function(f, func, Align::new(2))?;
    let mut unwinder =
        elf.settings.describe_frames.then(|| Unwinder::begin(f, func)).transpose()?;
    let layout = place(func, &func.blocks.keys().collect::<Vec<_>>());
    let extents = extents(&layout, |placed| {
        let MBlock { insts, edges, .. } = &func.blocks[placed.block];
        insts.iter().map(|inst| longest(func, inst)).sum::<u64>() + 6 * edges.len() as u64
    });
    let length = layout.last().map_or(0, |last| extents[last.block].end);
    let mut line = String::new();
    for (position, Placed { block, needs_label, branches }) in layout.iter().enumerate() {
        if *needs_label {
            writeln!(f, "{}:", label(func.symbol, *block))?;
        }
        unwinder.iter_mut().try_for_each(|unwinder| unwinder.enter(f, *block))?;
        // How far ahead a block starts, from before this one's branches.
        let end = extents[*block].end - 6 * func.blocks[*block].edges.len() as u64;
        let ahead = |to: Block| extents[to].start.checked_sub(end).filter(|_| to != *block);
        let (mut insts, mut branches) = (&func.blocks[*block].insts[..], &branches[..]);
        let mut ending = None;
        match (insts, branches) {
            ([others @ .., last], _) if last.is(&TABLE_JUMP) => {
                let targets: Vec<_> =
                    func.blocks[*block].edges.iter().map(|edge| edge.to).collect();
                let reach = targets.iter().try_fold(0, |reach, &to| Some(ahead(to)?.max(reach)));
                let jump = table_jump(elf, func, *block, first_register(last), &targets, reach);
                (insts, ending) = (others, Some((last, jump)));
            }
            ([others @ .., last], [(Some(condition), to), rest @ ..])
                if is_zero_test(last) && [EQ, !EQ].contains(condition) && ahead(*to).is_some_and(|it| it <= COMPARE_AND_BRANCH_REACH)
                    // It cannot branch to the very next instruction.
                    && layout[position + 1].block != *to && !func.blocks[layout[position + 1].block].insts.is_empty() =>
            {
                let name = if *condition == EQ { "cbz" } else { "cbnz" };
                let branch =
                    format!("\t{name}\t{}, {}\n", first_register(last), label(func.symbol, *to));
                (insts, branches, ending) = (others, rest, Some((last, branch)));
            }
            _ => {}
        }
        for (index, inst) in insts.iter().enumerate() {
            body.before(f, inst)?;
            instruction(f, &mut line, elf, func, inst)?;
            unwinder.iter_mut().try_for_each(|unwinder| unwinder.after(f, inst))?;
            // If the end of the function may be too far for a literal, it goes here.
            if length - extents[*block].start > LITERAL_REACH
                && text_of(func, inst).is_some_and(has_pending_literal)
            {
                let past = format!("{}_pool{index}", label(func.symbol, *block));
                writeln!(f, "\tb\t{past}\n\t.ltorg\n{past}:")?;
            }
        }
        if let Some((last, text)) = ending {
            body.before(f, last)?;
            f.write_str(&text)?;
        }
        for &(condition, to) in branches {
            let condition = condition.map_or("", |condition| condition.0);
            if !condition.is_empty() && end.abs_diff(extents[to].start) + 12 >= CONDITIONAL_REACH {
                writeln!(f, "\tit\t{condition}")?;
            }
            writeln!(f, "\tb{condition}\t{}", label(func.symbol, to))?;
        }
    }
    if func.texts.iter().any(|text| has_pending_literal(text)) {
        writeln!(f, "\t.ltorg")?;
    }
    unwinder.map_or(Ok(()), |unwinder| unwinder.end(f))?;
    body.end(f)
}

fn first_register(inst: &MInst) -> &'static str {
    register_name(inst.registers().find_map(|register| register.index).expect("it has a register"))
}

fn is_zero_test(inst: &MInst) -> bool {
    inst.is(&CMP)
        && matches!(
            inst.operands[..],
            [Operand::Reg(RegOperand { index: Some(0..8), .. }), Operand::Imm(0)]
        )
}

/// A table of short distances if every target lies within `reach` ahead, and else of addresses,
/// or of branches where the code may be loaded anywhere.
fn table_jump(
    elf: &Elf,
    func: &MFunction,
    block: Block,
    index: &str,
    targets: &[Block],
    reach: Option<u64>,
) -> String {
    let table = format!("{}_table", label(func.symbol, block));
    let distance =
        |size, to| format!("\t.{size}byte\t({} - {table}) / 2\n", label(func.symbol, to));
    let (jump, entries): (_, String) = match reach {
        Some(..=BYTE_TABLE_REACH) => {
            (format!("tbb\t[pc, {index}]"), targets.iter().map(|&to| distance("", to)).collect())
        }
        Some(..=HALFWORD_TABLE_REACH) => (
            format!("tbh\t[pc, {index}, lsl #1]"),
            targets.iter().map(|&to| distance("2", to)).collect(),
        ),
        _ if elf.settings.placement != Placement::Fixed => (
            format!(
                "adr.w\tip, {table}\n\tadd\tip, ip, {index}, lsl #2\n\tmov\tpc, ip\n\t.p2align\t2"
            ),
            targets.iter().map(|&to| format!("\tb.w\t{}\n", label(func.symbol, to))).collect(),
        ),
        _ => (
            format!("adr.w\tip, {table}\n\tldr\tpc, [ip, {index}, lsl #2]\n\t.p2align\t2"),
            targets
                .iter()
                .map(|&to| format!("\t.word\t{} + 1\n", label(func.symbol, to)))
                .collect(),
        ),
    };
    format!("\t{jump}\n{table}:\n{entries}\t.p2align\t1\n")
}

/// `line` is only a buffer: adding pieces to it is much quicker than passing each through `f`.
fn instruction(
    f: &mut Formatter,
    line: &mut String,
    elf: &Elf,
    func: &MFunction,
    inst: &MInst,
) -> fmt::Result {
    if let Some(text) = text_of(func, inst) {
        return writeln!(f, "\t{text}");
    }
    if let (true, &[_, Operand::Symbol(symbol, addend)]) = (inst.is(&ADDRESS), &inst.operands[..]) {
        return addresses::write(f, elf, first_register(inst), symbol, addend);
    }
    line.clear();
    plain_instruction(line, elf, inst)?;
    f.write_str(line)
}

fn plain_instruction(f: &mut String, elf: &Elf, inst: &MInst) -> fmt::Result {
    mnemonic(f, inst, |usual| usual)?;
    for (index, operand) in written_operands(inst).enumerate() {
        if let Operand::Modifier(POST_INDEX, Some(step)) = operand {
            return writeln!(f, "], #{step}");
        } else if let Operand::Modifier(PRE_INDEX, Some(step)) = operand {
            return writeln!(f, ", #{step}]!");
        }
        f.write_str(match index {
            0 if inst.has(LIST) => "\t{",
            0 => "\t",
            1 if inst.has(MEMORY) && !inst.is(&LDRD) => ", [",
            2 if inst.is(&LDRD) => ", [",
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
