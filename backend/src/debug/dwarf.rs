//! Encodes a tree of DWARF 4 entries, leaving every address and offset to the assembler.
//!
//! An entry is a tag and some attributes. Entries of one shape share an abbreviation, which lists
//! the attributes' names and forms, so that each entry holds only its number and the values.

use crate::syntax::quoted;
use gimli::constants::*;
use minicc_mid::debug::TypeId;
use rustc_hash::FxHashMap;
use std::fmt::{self, Formatter};

pub enum Value<'a> {
    /// Says all by being there.
    Flag,
    Unsigned(u64),
    Signed(i64),
    Text(&'a [u8]),
    /// An expression for the assembler, as are the next two.
    Address(String),
    /// A number of bytes.
    Length(String),
    /// A label in another of the debugger's sections.
    Offset(String),
    Type(TypeId),
    /// Directives that give the operations of a DWARF expression.
    Expression(String),
}

impl Value<'_> {
    fn form(&self) -> DwForm {
        match self {
            Value::Flag => DW_FORM_flag_present,
            Value::Unsigned(_) => DW_FORM_udata,
            Value::Signed(_) => DW_FORM_sdata,
            Value::Text(_) => DW_FORM_string,
            Value::Address(_) => DW_FORM_addr,
            Value::Length(_) => DW_FORM_data4,
            Value::Offset(_) => DW_FORM_sec_offset,
            Value::Type(_) => DW_FORM_ref4,
            Value::Expression(_) => DW_FORM_exprloc,
        }
    }
}

pub struct Entry<'a> {
    tag: DwTag,
    attributes: Vec<(DwAt, Value<'a>)>,
}

impl<'a> Entry<'a> {
    pub fn new(tag: DwTag) -> Self {
        Self { tag, attributes: Vec::new() }
    }

    pub fn with(mut self, name: DwAt, value: impl Into<Option<Value<'a>>>) -> Self {
        self.attributes.extend(value.into().map(|value| (name, value)));
        self
    }

    pub fn flag(self, name: DwAt, holds: bool) -> Self {
        self.with(name, holds.then_some(Value::Flag))
    }

    pub fn named(self, name: impl Into<Option<&'a str>>) -> Self {
        let name = name.into().filter(|name| !name.is_empty());
        self.with(DW_AT_name, name.map(|name| Value::Text(name.as_bytes())))
    }

    pub fn typed(self, ty: Option<TypeId>) -> Self {
        self.with(DW_AT_type, ty.map(Value::Type))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    tag: DwTag,
    has_children: bool,
    attributes: Vec<(DwAt, DwForm)>,
}

pub struct Writer<'w, 'f> {
    f: &'w mut Formatter<'f>,
    pub pointer_bytes: u32,
    /// Each has its number, from 1.
    abbreviations: FxHashMap<Shape, usize>,
}

impl<'w, 'f> Writer<'w, 'f> {
    pub fn begin(f: &'w mut Formatter<'f>, pointer_bytes: u32) -> Result<Self, fmt::Error> {
        section(f, "info")?;
        // The length, the version, where the abbreviations are, and the size of an address.
        writeln!(f, "\t.4byte\t.Ldebug_info_end - .Ldebug_info - 4\n\t.2byte\t4")?;
        writeln!(f, "\t.4byte\t.Ldebug_abbrev\n\t.byte\t{pointer_bytes}")?;
        Ok(Self { f, pointer_bytes, abbreviations: FxHashMap::default() })
    }

    /// Says that the next entry describes this type.
    pub fn define(&mut self, ty: TypeId) -> fmt::Result {
        writeln!(self.f, ".L{ty}:")
    }

    pub fn leaf(&mut self, entry: Entry) -> fmt::Result {
        self.entry(entry, false)
    }

    /// The entries up to the matching `close` are its children.
    pub fn open(&mut self, entry: Entry) -> fmt::Result {
        self.entry(entry, true)
    }

    pub fn close(&mut self) -> fmt::Result {
        writeln!(self.f, "\t.byte\t0")
    }

    fn entry(&mut self, Entry { tag, attributes }: Entry, has_children: bool) -> fmt::Result {
        let forms = attributes.iter().map(|(name, value)| (*name, value.form())).collect();
        let next = self.abbreviations.len() + 1;
        let shape = Shape { tag, has_children, attributes: forms };
        let (number, f) = (*self.abbreviations.entry(shape).or_insert(next), &mut *self.f);
        writeln!(f, "\t.uleb128\t{number}")?;
        attributes.into_iter().try_for_each(|(_, value)| match value {
            Value::Flag => Ok(()),
            Value::Unsigned(number) => writeln!(f, "\t.uleb128\t{number}"),
            Value::Signed(number) => writeln!(f, "\t.sleb128\t{number}"),
            Value::Text(text) => writeln!(f, "\t.asciz\t{}", quoted(text)),
            Value::Address(address) => writeln!(f, "\t.{}byte\t{address}", self.pointer_bytes),
            Value::Length(word) | Value::Offset(word) => writeln!(f, "\t.4byte\t{word}"),
            Value::Type(ty) => writeln!(f, "\t.4byte\t.L{ty} - .Ldebug_info"),
            Value::Expression(operations) => writeln!(f, "\t.byte\t1f - 0f\n0:{operations}1:"),
        })
    }

    pub fn end(self) -> fmt::Result {
        writeln!(self.f, ".Ldebug_info_end:")?;
        section(self.f, "abbrev")?;
        let mut abbreviations: Vec<_> = self.abbreviations.into_iter().collect();
        abbreviations.sort_unstable_by_key(|(_, number)| *number);
        for (Shape { tag, has_children, attributes }, number) in abbreviations {
            write!(self.f, "\t.uleb128\t{number}, {:#x}, {}", tag.0, u8::from(has_children))?;
            for (name, form) in attributes {
                write!(self.f, ", {:#x}, {:#x}", name.0, form.0)?;
            }
            writeln!(self.f, ", 0, 0")?;
        }
        writeln!(self.f, "\t.byte\t0")
    }
}

/// Switches to `.debug_NAME`, and labels the place `.Ldebug_NAME`.
pub fn section(f: &mut Formatter, name: &str) -> fmt::Result {
    writeln!(f, "\n\t.section\t.debug_{name},\"\",%progbits\n.Ldebug_{name}:")
}

/// One operation of a DWARF expression.
pub fn operation(code: DwOp) -> String {
    format!("\t.byte\t{:#x}\n", code.0)
}
