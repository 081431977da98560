//! A translation unit: symbols, and the functions and data that define them.

use super::{Align, Function, Loc, Symbol, Type};
use crate::debug;
use cranelift_entity::{EntitySet, PrimaryMap};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Module {
    /// The integer type of addresses.
    pub pointer: Type,
    pub symbols: Symbols,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// Pairs of a second name and the symbol, defined here, that it stands for.
    pub aliases: Vec<(Symbol, Symbol)>,
    /// File-scope assembly, emitted as it is.
    pub assembly: Vec<String>,
    /// Present under `-g`.
    pub debug: Option<Arc<debug::Info>>,
}

pub type Symbols = PrimaryMap<Symbol, SymbolData>;

impl Module {
    pub fn new(pointer: Type) -> Self {
        Self {
            pointer,
            symbols: Symbols::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            aliases: Vec::new(),
            assembly: Vec::new(),
            debug: None,
        }
    }

    pub fn defined_symbols(&self) -> impl Iterator<Item = Symbol> {
        let functions = self.functions.iter().map(|func| func.symbol);
        let variables = self.variables.iter().map(|variable| variable.symbol);
        functions.chain(variables).chain(self.aliases.iter().map(|alias| alias.0))
    }

    /// Each mention of a symbol other than as the callee of a call.
    pub fn addresses_taken(&self) -> impl Iterator<Item = Symbol> {
        let in_code = self.functions.iter().flat_map(Function::addresses_taken);
        let in_data = self.variables.iter().flat_map(Variable::addresses_taken);
        in_code.chain(in_data).chain(self.aliases.iter().map(|alias| alias.1))
    }

    /// The symbols that are defined or referred to. The table may also hold forgotten ones.
    pub fn mentioned_symbols(&self) -> EntitySet<Symbol> {
        let mut mentioned = EntitySet::new();
        mentioned.extend(self.defined_symbols().chain(self.addresses_taken()));
        mentioned.extend(self.functions.iter().flat_map(Function::callees));
        mentioned
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SymbolData {
    /// As the linker sees it, and unique in the module. One that starts with `.L` is left out of
    /// the object file's symbol table.
    pub name: String,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    /// Not visible outside the executable or shared library.
    pub hidden: bool,
    /// Kept even if nothing in the IR refers to it.
    pub used: bool,
    pub section: Option<String>,
    pub align: Align,
    pub loc: Loc,
}

impl SymbolData {
    pub fn new(name: String, kind: SymbolKind, linkage: Linkage, loc: Loc) -> Self {
        Self {
            name,
            kind,
            linkage,
            hidden: false,
            used: false,
            section: None,
            align: Align::BYTE,
            loc,
        }
    }

    /// Whether its definition is needed even if nothing in the module refers to it.
    pub fn must_be_kept(&self) -> bool {
        self.used || self.linkage != Linkage::Internal
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Variable,
    /// A variable that the program never writes.
    ReadOnly,
    /// A GPU variable that the host may write, but no kernel does.
    Constant,
    /// A variable with one copy for each thread.
    ThreadLocal,
    /// A GPU variable with one uninitialized copy for each block of threads.
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    External,
    /// Another definition may replace this one. With none at all, the address is null.
    Weak,
    /// Defined elsewhere. The body given here may be inlined, and is never emitted.
    InlineOnly,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub symbol: Symbol,
    pub size: u64,
    /// Sorted by offset, and disjoint. The bytes between them are zero.
    pub contents: Vec<(u64, Data)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Bytes(Vec<u8>),
    /// A symbol's address plus an offset.
    Address(Symbol, i64),
}

impl Variable {
    pub fn addresses_taken(&self) -> impl Iterator<Item = Symbol> {
        self.contents.iter().filter_map(|(_, data)| match data {
            Data::Address(symbol, _) => Some(*symbol),
            Data::Bytes(_) => None,
        })
    }
}

impl Data {
    pub fn size(&self, pointer: Type) -> u64 {
        match self {
            Data::Bytes(bytes) => bytes.len() as u64,
            Data::Address(..) => pointer.bytes().into(),
        }
    }
}
