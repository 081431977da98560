//! What a debugger needs to know of the source: lines, types, variables and their scopes.
//!
//! It lies beside the IR and refers to it only by [`Loc`], [`Symbol`] and [`Slot`], which no pass
//! renumbers. So no pass has to keep it up to date, and none can act differently because of it.

use crate::ir::{Loc, Slot, Symbol};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::path::PathBuf;

#[derive(Debug, Default)]
pub struct Info {
    /// The main source file, and the directory that relative paths start from.
    pub name: PathBuf,
    pub directory: PathBuf,
    pub files: Vec<PathBuf>,
    /// For every location that the module had before any pass.
    pub positions: FxHashMap<Loc, Position>,
    pub types: PrimaryMap<TypeId, Type>,
    /// A function that is not here is known only by its symbol.
    pub functions: FxHashMap<Symbol, Function>,
    /// Those at file scope.
    pub variables: Vec<Variable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// An index into `files`.
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub result: Option<TypeId>,
    pub parameters: Vec<Variable>,
    pub has_prototype: bool,
    pub is_variadic: bool,
    /// The body, and then each block that declares something, in the order in which they open.
    pub scopes: Vec<Scope>,
    /// The index of the innermost scope around each location in the body.
    pub scope_at: FxHashMap<Loc, u32>,
}

#[derive(Debug)]
pub struct Scope {
    /// The body has none.
    pub parent: Option<u32>,
    pub variables: Vec<Variable>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub loc: Loc,
    pub ty: Option<TypeId>,
    /// Without one, the debugger says that it is optimized out.
    pub home: Option<Home>,
}

/// Where a variable is for all of its life.
#[derive(Clone, Copy, Debug)]
pub enum Home {
    Symbol(Symbol),
    Slot(Slot),
    /// The slot holds its address.
    Behind(Slot),
}

/// Wherever one is optional, none means `void`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Base {
        name: String,
        size: u64,
        encoding: Encoding,
    },
    Alias {
        name: String,
        of: Option<TypeId>,
    },
    Derived(Derivation, Option<TypeId>),
    Array {
        element: Option<TypeId>,
        count: Count,
        is_vector: bool,
    },
    /// An incomplete one has no size.
    Record {
        name: Option<String>,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: Option<String>,
        base: Option<(TypeId, u64)>,
        values: Vec<(String, i128)>,
    },
    Function {
        result: Option<TypeId>,
        parameters: Vec<Option<TypeId>>,
        has_prototype: bool,
        is_variadic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Encoding { Boolean, Signed, Unsigned, SignedChar, UnsignedChar, Float, Complex }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Derivation { Pointer, Const, Volatile, Restrict, Atomic }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Unknown,
    Fixed(u64),
    /// In a slot of this function.
    Stored(Symbol, Slot),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub name: Option<String>,
    pub ty: Option<TypeId>,
    pub first_bit: u64,
    /// Only of a bit-field.
    pub width: Option<u8>,
}
