//! Addresses that the linker cannot fix: those in position-independent code, and thread-local ones.
//!
//! Code that may be loaded anywhere adds a distance to `pc`. For a symbol that another library may
//! supply, the distance leads to a *cell* of data, into which the loader writes the address. That is
//! a global offset table by other means: no relocation lets `movw` and `movt` name the linker's
//! own, and with cells there are still no literal pools.

use super::WORD;
use super::opcodes::*;
use super::select::Arm;
use crate::assembly::Elf;
use crate::machine::*;
use crate::syntax::{symbol_name, symbol_plus};
use crate::{Placement, Target};
use minicc_mid::ir::{Linkage, Symbol, SymbolKind};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter, from_fn};

/// The most that an `ADDRESS` takes.
pub const ADDRESS_BYTES: u64 = 14;

/// Keeps `frame` from making absolute addresses.
pub fn make_relative(func: &mut MFunction) {
    for inst in func.blocks.values_mut().flat_map(|block| &mut block.insts) {
        if inst.is(&CONSTANT) && matches!(inst.operands[..], [_, Operand::Symbol(..)]) {
            inst.opcode = &ADDRESS;
        }
    }
}

fn needs_cell(elf: &Elf, symbol: Symbol, addend: i32) -> bool {
    let (data, is_defined) = (&elf.module.symbols[symbol], elf.defined.contains(symbol));
    let is_in_this_image = data.linkage == Linkage::Internal
        || is_defined && elf.settings.placement == Placement::MovableProgram
        // A weak one may be missing, and then its address is null wherever the code is.
        || data.hidden && (is_defined || data.linkage != Linkage::Weak);
    // The assembler works out a distance within a section itself, and drops a function's Thumb bit.
    // And the relocation's 16 bits must also hold the way back from `pc`.
    !is_in_this_image || data.kind == SymbolKind::Function || i16::try_from(addend - 12).is_err()
}

fn cell(symbol: Symbol, addend: i32) -> impl Display {
    from_fn(move |f| write!(f, ".Lcell{}_{:x}", symbol.as_u32(), addend))
}

/// Writes an `ADDRESS`. `pc` reads as 4 past the `add`, which is 12 past the `movw`.
pub fn write(f: &mut Formatter, elf: &Elf, to: &str, symbol: Symbol, addend: i32) -> fmt::Result {
    let is_indirect = needs_cell(elf, symbol, addend);
    let place = match is_indirect {
        true => cell(symbol, addend).to_string(),
        false => symbol_plus(&elf.module.symbols[symbol].name, addend.into()).to_string(),
    };
    writeln!(f, "\tmovw\t{to}, #:lower16:({place} - (. + 12))")?;
    writeln!(f, "\tmovt\t{to}, #:upper16:({place} - (. + 8))\n\tadd\t{to}, pc")?;
    if is_indirect { writeln!(f, "\tldr\t{to}, [{to}]") } else { Ok(()) }
}

pub fn write_cells(f: &mut Formatter, elf: &Elf, functions: &[MFunction]) -> fmt::Result {
    if elf.settings.placement == Placement::Fixed {
        return Ok(());
    }
    let wanted = functions.iter().flat_map(MFunction::instructions).filter_map(|inst| {
        match inst.operands[..] {
            [_, Operand::Symbol(symbol, addend)] if inst.is(&ADDRESS) => Some((symbol, addend)),
            _ => None,
        }
    });
    let cells: BTreeSet<_> = wanted.filter(|it| needs_cell(elf, it.0, it.1)).collect();
    for (symbol, addend) in cells {
        let name = cell(symbol, addend).to_string();
        // In a shared section, one cell that is needed would keep the symbols of all the others.
        let own = if elf.settings.function_sections { &name } else { "" };
        writeln!(f, "\n\t.section\t.data.rel.ro{own},\"aw\",%progbits\n\t.p2align\t2")?;
        let target = symbol_plus(&elf.module.symbols[symbol].name, addend.into());
        writeln!(f, "{name}:\n\t.word\t{target}")?;
    }
    Ok(())
}

impl Arm<'_> {
    /// By the cheapest of the ELF models that is sure to work.
    pub fn thread_local(&mut self, symbol: Symbol) -> Part {
        let data = &self.out.symbols[symbol];
        let name = symbol_name(&data.name);
        let [found, word] = [(); 2].map(|()| self.out.machine.new_vreg(WORD));
        let literal = |register, then, value| {
            format!(
                "ldr\t{register}, 1f\n\t{then}b\t2f\n\t.p2align\t2\n1:\t.word\t{name}{value}\n2:"
            )
        };
        if self.placement == Placement::SharedLibrary {
            // General dynamic: the loader is asked, with the address of its own note of the variable.
            self.text(
                literal("r0", "0: add\tr0, pc\n\t", "(tlsgd) + (. - 0b - 4)"),
                [word.write().pinned(0)],
            );
            self.call_runtime("__tls_get_addr", &[word], &[found]);
            return found;
        }
        let text = match data.linkage == Linkage::Internal || self.target == Target::ArmBareMetal {
            // Local exec: the linker knows the offset from the thread pointer.
            true => literal("r1", "", "(tpoff)"),
            // Initial exec: the variable may be a library's, and then only the loader knows.
            false => {
                literal("r1", "0: add\tr1, pc\n\tldr\tr1, [r1]\n\t", "(gottpoff) + (. - 0b - 4)")
            }
        };
        self.call_runtime("__aeabi_read_tp", &[], &[found]);
        self.text(text, [word.write().pinned(1)]);
        self.out.compute(WORD, &ADD, [found.read(), word.read()])
    }
}
