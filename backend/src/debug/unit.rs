//! The DWARF entries for a translation unit, its functions and their variables.

use super::dwarf::{Entry, Value, Writer, operation, section};
use super::frames::Frames;
use super::{function_end, function_start, scopes, types};
use crate::assembly::Elf;
use crate::machine::MFunction;
use crate::syntax::symbol_name;
use gimli::constants::*;
use minicc_mid::debug::{Function, Home, Info, Variable};
use minicc_mid::ir::{Linkage, Loc, Symbol, SymbolKind};
use std::fmt::{self, Formatter};

/// gdb before 13 believes the line table about prologues only if this starts with `GNU`.
const PRODUCER: &str = concat!("GNU C, by minicc ", env!("CARGO_PKG_VERSION"));

/// It comes after all the functions. Without `-g` it writes nothing.
pub fn write(f: &mut Formatter, elf: &Elf, functions: &[MFunction]) -> fmt::Result {
    let Some(info) = &elf.module.debug else { return Ok(()) };
    let size = elf.module.pointer.bytes();
    // The assembler puts its table here.
    section(f, "line")?;
    section(f, "ranges")?;
    for &MFunction { symbol, .. } in functions {
        writeln!(f, "\t.{size}byte\t{}, {}", function_start(symbol), function_end(symbol))?;
    }
    writeln!(f, "\t.{size}byte\t0, 0")?;

    let frames = Frames::of(functions);
    let mut unit = Unit { out: Writer::begin(f, size)?, elf, info, frames };
    unit.out.open(
        Entry::new(DW_TAG_compile_unit)
            .with(DW_AT_producer, Value::Text(PRODUCER.as_bytes()))
            .with(DW_AT_language, Value::Unsigned(DW_LANG_C99.0.into()))
            .with(DW_AT_name, Value::Text(info.name.as_os_str().as_encoded_bytes()))
            .with(DW_AT_comp_dir, Value::Text(info.directory.as_os_str().as_encoded_bytes()))
            .with(DW_AT_stmt_list, Value::Offset(".Ldebug_line".into()))
            // The base of every list of ranges.
            .with(DW_AT_low_pc, Value::Address("0".into()))
            .with(DW_AT_ranges, Value::Offset(".Ldebug_ranges".into())),
    )?;
    for (id, ty) in &info.types {
        unit.out.define(id)?;
        types::write(&mut unit.out, ty, &unit.frames)?;
    }
    info.variables
        .iter()
        .try_for_each(|variable| unit.variable(DW_TAG_variable, variable, None))?;
    functions.iter().try_for_each(|func| unit.function(func.symbol))?;
    unit.out.close()?;
    unit.out.end()
}

struct Unit<'a, 'f> {
    out: Writer<'a, 'f>,
    elf: &'a Elf<'a>,
    info: &'a Info,
    frames: Frames<'a>,
}

impl<'a> Unit<'a, '_> {
    fn declared(&self, tag: DwTag, name: &'a str, loc: Loc) -> Entry<'a> {
        let position = self.info.positions.get(&loc);
        Entry::new(tag)
            .named(name)
            .with(DW_AT_decl_file, position.map(|it| Value::Unsigned((it.file + 1).into())))
            .with(DW_AT_decl_line, position.map(|it| Value::Unsigned(it.line.into())))
    }

    fn is_external(&self, symbol: Symbol) -> bool {
        self.elf.module.symbols[symbol].linkage != Linkage::Internal
    }

    fn function(&mut self, symbol: Symbol) -> fmt::Result {
        let (data, described) =
            (&self.elf.module.symbols[symbol], self.info.functions.get(&symbol));
        let (start, end) = (function_start(symbol), function_end(symbol));
        let entry = self
            .declared(DW_TAG_subprogram, described.map_or(&data.name, |it| &it.name), data.loc)
            .flag(DW_AT_external, self.is_external(symbol))
            .with(DW_AT_low_pc, Value::Address(start.to_string()))
            .with(DW_AT_high_pc, Value::Length(format!("{end} - {start}")));
        let Some(function) = described else { return self.out.leaf(entry) };
        self.out.open(
            entry
                .typed(function.result)
                .flag(DW_AT_prototyped, function.has_prototype)
                .with(DW_AT_frame_base, Value::Expression(operation(DW_OP_call_frame_cfa))),
        )?;
        for parameter in &function.parameters {
            self.variable(DW_TAG_formal_parameter, parameter, Some(symbol))?;
        }
        if function.is_variadic {
            self.out.leaf(Entry::new(DW_TAG_unspecified_parameters))?;
        }
        self.scopes(symbol, function)?;
        self.out.close()
    }

    /// The body's variables belong to the function itself, and each other scope is an entry.
    fn scopes(&mut self, symbol: Symbol, function: &'a Function) -> fmt::Result {
        let mut open = Vec::new();
        for (index, scope) in function.scopes.iter().enumerate() {
            if let Some(parent) = scope.parent {
                while open.pop_if(|innermost| *innermost != parent as usize).is_some() {
                    self.out.close()?;
                }
                let ranges = Value::Offset(scopes::ranges(symbol, index).to_string());
                self.out.open(Entry::new(DW_TAG_lexical_block).with(DW_AT_ranges, ranges))?;
                open.push(index);
            }
            for variable in &scope.variables {
                self.variable(DW_TAG_variable, variable, Some(symbol))?;
            }
        }
        open.into_iter().try_for_each(|_| self.out.close())
    }

    fn variable(
        &mut self,
        tag: DwTag,
        variable: &'a Variable,
        function: Option<Symbol>,
    ) -> fmt::Result {
        let in_frame = |slot| self.frames.address(function?, slot);
        let location = variable.home.and_then(|home| match home {
            Home::Symbol(symbol) => self.address(symbol),
            Home::Slot(slot) => in_frame(slot),
            Home::Behind(slot) => Some(in_frame(slot)? + &operation(DW_OP_deref)),
        });
        let is_external = matches!(variable.home, Some(Home::Symbol(it)) if self.is_external(it));
        let entry = self.declared(tag, &variable.name, variable.loc).typed(variable.ty);
        self.out.leaf(
            entry
                .flag(DW_AT_external, is_external)
                .with(DW_AT_location, location.map(Value::Expression)),
        )
    }

    /// None if the optimizer has removed the variable.
    fn address(&self, symbol: Symbol) -> Option<String> {
        let data = &self.elf.module.symbols[symbol];
        let (name, size) = (symbol_name(&data.name), self.out.pointer_bytes);
        self.elf.defined.contains(symbol).then(|| match data.kind {
            SymbolKind::ThreadLocal => {
                let [constant, locate] = [DW_OP_const4u, DW_OP_form_tls_address].map(operation);
                format!("{constant}\t.word\t{name}(tlsldo)\n{locate}")
            }
            _ => format!("{}\t.{size}byte\t{name}\n", operation(DW_OP_addr)),
        })
    }
}
