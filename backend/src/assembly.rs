//! The parts of an assembly file that all ELF targets write alike: sections, symbols and data.

use crate::debug::lines::Lines;
use crate::debug::scopes::Scopes;
use crate::debug::{function_end, function_start};
use crate::machine::{MFunction, MInst, Operand};
use crate::syntax::{END_NOTE, NOTE, quoted, symbol_name, symbol_plus, written_operands};
use crate::{Placement, Settings, Target};
use cranelift_entity::EntitySet;
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::fmt::{self, Formatter, Write};

/// Longer strings are broken into lines of this many bytes.
const BYTES_PER_LINE: usize = 64;

pub struct Elf<'a> {
    pub module: &'a Module,
    pub settings: &'a Settings,
    pub defined: EntitySet<Symbol>,
    /// A section that the program names has one set of flags, which must suit all that is in it.
    section_flags: FxHashMap<&'a str, String>,
}

/// A function that is being written.
pub struct Body<'a> {
    elf: &'a Elf<'a>,
    symbol: Symbol,
    lines: Lines<'a>,
    scopes: Option<Scopes<'a>>,
}

impl Body<'_> {
    /// Every instruction passes through here, just before it is written.
    pub fn before(&mut self, f: &mut Formatter, inst: &MInst) -> fmt::Result {
        self.scopes.iter_mut().try_for_each(|scopes| scopes.before(f, inst.loc))?;
        self.lines.before(f, inst.loc)?;
        if !self.elf.settings.note_origins {
            return Ok(());
        }
        let registers = written_operands(inst).filter_map(Operand::as_register);
        let names = registers.map(|it| it.vreg.map_or(",".into(), |vreg| format!(",{vreg}")));
        writeln!(f, "{NOTE}{}{}", inst.loc.0, names.collect::<String>())
    }

    pub fn end(self, f: &mut Formatter) -> fmt::Result {
        if self.elf.settings.note_origins {
            f.write_char(END_NOTE)?;
        }
        if self.elf.module.debug.is_some() {
            writeln!(f, "{}:", function_end(self.symbol))?;
        }
        self.scopes.map_or(Ok(()), |scopes| scopes.end(f))?;
        writeln!(f, "\t.size\t{0}, .-{0}", symbol_name(&self.elf.module.symbols[self.symbol].name))
    }
}

impl<'a> Elf<'a> {
    pub fn new(module: &'a Module, settings: &'a Settings) -> Self {
        let mut elf = Self {
            module,
            settings,
            defined: EntitySet::new(),
            section_flags: FxHashMap::default(),
        };
        elf.defined.extend(module.defined_symbols());
        let named = |symbol: Symbol| module.symbols[symbol].section.as_deref();
        let of_code = module.functions.iter().filter_map(|func| Some((named(func.symbol)?, "ax")));
        let of_data = module
            .variables
            .iter()
            .filter_map(|it| Some((named(it.symbol)?, elf.usual_section(it).1)));
        for (name, flags) in of_code.chain(of_data).collect::<Vec<_>>() {
            let all = elf.section_flags.entry(name).or_default();
            *all =
                "awxT".chars().filter(|&flag| all.contains(flag) || flags.contains(flag)).collect();
        }
        elf
    }

    /// Switches to the function's section, and writes its label.
    pub fn begin_function(
        &self,
        f: &mut Formatter,
        func: &MFunction,
        least: Align,
    ) -> Result<Body<'_>, fmt::Error> {
        let (symbol, mut lines) = (func.symbol, Lines::new(self.module));
        self.section(f, symbol, ".text", "ax", self.settings.function_sections)?;
        self.begin(f, symbol, "function", least)?;
        if self.module.debug.is_some() {
            writeln!(f, "{}:", function_start(symbol))?;
        }
        lines.begin_prologue(f, func.loc)?;
        Ok(Body { elf: self, symbol, lines, scopes: Scopes::new(self.module, symbol) })
    }

    /// Everything but the functions.
    pub fn data(&self, f: &mut Formatter) -> fmt::Result {
        let Module { symbols, variables, aliases, .. } = self.module;
        let mut in_memory =
            variables.iter().filter(|variable| symbols[variable.symbol].kind != SymbolKind::Shared);
        in_memory.try_for_each(|variable| self.variable(f, variable))?;
        for &(alias, target) in aliases {
            self.visibility(f, alias)?;
            writeln!(
                f,
                "\t.set\t{}, {}",
                symbol_name(&symbols[alias].name),
                symbol_name(&symbols[target].name)
            )?;
        }
        let mentioned = LazyCell::new(|| self.module.mentioned_symbols());
        for (symbol, data) in symbols {
            let is_marked = data.linkage == Linkage::Weak || data.hidden;
            if is_marked && !self.defined.contains(symbol) && mentioned.contains(symbol) {
                self.visibility(f, symbol)?;
            }
        }
        // newlib's objects lack the note, and the linker warns if only some have it.
        if self.settings.target == Target::ArmBareMetal {
            return Ok(());
        }
        writeln!(f, "\n\t.section\t.note.GNU-stack,\"\",%progbits")
    }

    fn section(
        &self,
        f: &mut Formatter,
        symbol: Symbol,
        usual: &str,
        flags: &str,
        own: bool,
    ) -> fmt::Result {
        let data = &self.module.symbols[symbol];
        let (name, flags) = match &data.section {
            Some(name) => (name.clone(), &self.section_flags[&name[..]][..]),
            None if own => (format!("{usual}.{}", data.name), flags),
            None => (usual.to_owned(), flags),
        };
        let is_in = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let (flags, kind) = match ["init_array", "fini_array", "preinit_array"]
            .iter()
            .find(|it| is_in(&format!(".{it}")))
        {
            Some(array) => ("aw", *array),
            None if [".bss", ".tbss", ".noinit"].into_iter().any(is_in) => (flags, "nobits"),
            None => (flags, "progbits"),
        };
        writeln!(f, "\n\t.section\t{},\"{flags}\",%{kind}", symbol_name(&name))
    }

    fn visibility(&self, f: &mut Formatter, symbol: Symbol) -> fmt::Result {
        let data = &self.module.symbols[symbol];
        let name = symbol_name(&data.name);
        match data.linkage {
            Linkage::Internal | Linkage::InlineOnly => return Ok(()),
            Linkage::External => writeln!(f, "\t.globl\t{name}")?,
            Linkage::Weak => writeln!(f, "\t.weak\t{name}")?,
        }
        match data.hidden {
            true => writeln!(f, "\t.hidden\t{name}"),
            // A code object is a shared library, whose code reaches its symbols by relative address.
            false if self.settings.target.is_gpu() => writeln!(f, "\t.protected\t{name}"),
            false => Ok(()),
        }
    }

    fn begin(&self, f: &mut Formatter, symbol: Symbol, kind: &str, least: Align) -> fmt::Result {
        let data = &self.module.symbols[symbol];
        self.visibility(f, symbol)?;
        let (name, align) = (symbol_name(&data.name), data.align.max(least).log2());
        writeln!(f, "\t.p2align\t{align}\n\t.type\t{name},%{kind}\n{name}:")
    }

    /// The name and the flags.
    fn usual_section(&self, variable: &Variable) -> (&'static str, &'static str) {
        // The loader writes the addresses in.
        let is_movable =
            self.settings.target.is_gpu() || self.settings.placement != Placement::Fixed;
        let is_relocated = is_movable && variable.addresses_taken().next().is_some();
        match self.module.symbols[variable.symbol].kind {
            SymbolKind::ThreadLocal => (if is_zero(variable) { ".tbss" } else { ".tdata" }, "awT"),
            SymbolKind::ReadOnly | SymbolKind::Constant if is_relocated => (".data.rel.ro", "aw"),
            SymbolKind::ReadOnly | SymbolKind::Constant => (".rodata", "a"),
            _ => (if is_zero(variable) { ".bss" } else { ".data" }, "aw"),
        }
    }

    fn variable(&self, f: &mut Formatter, variable: &Variable) -> fmt::Result {
        let Module { symbols, pointer, .. } = self.module;
        let Variable { symbol, size, contents } = variable;
        let (is_zero, (section, flags)) = (is_zero(variable), self.usual_section(variable));
        self.section(f, *symbol, section, flags, self.settings.data_sections)?;
        self.begin(f, *symbol, "object", Align::BYTE)?;

        let zeros = |f: &mut Formatter, count: u64| {
            if count > 0 { writeln!(f, "\t.zero\t{count}") } else { Ok(()) }
        };
        let mut end = 0;
        for (offset, data) in contents.iter().filter(|_| !is_zero) {
            zeros(f, offset - end)?;
            match data {
                Data::Bytes(bytes) => bytes
                    .chunks(BYTES_PER_LINE)
                    .try_for_each(|line| writeln!(f, "\t.ascii\t{}", quoted(line)))?,
                Data::Address(target, addend) => writeln!(
                    f,
                    "\t.{}byte\t{}",
                    pointer.bytes(),
                    symbol_plus(&symbols[*target].name, *addend)
                )?,
            }
            end = offset + data.size(*pointer);
        }
        zeros(f, size - end)?;
        writeln!(f, "\t.size\t{}, {size}", symbol_name(&symbols[*symbol].name))
    }
}

fn is_zero(variable: &Variable) -> bool {
    let is_zero =
        |data: &Data| matches!(data, Data::Bytes(bytes) if bytes.iter().all(|&it| it == 0));
    variable.contents.iter().all(|(_, data)| is_zero(data))
}
