//! Passes over the IR that serve every GPU, and the table of what each family can do.
//!
//! They run during legalization, in this order: `address_spaces` finds where each access goes,
//! `overlap` puts the loads of several iterations in flight, `addresses` shapes address arithmetic,
//! `merge` makes neighbouring accesses one, and `pack` does two floats' arithmetic at once.

pub mod accesses;
pub mod address_spaces;
pub mod addresses;
pub mod coordinates;
pub mod merge;
pub mod overlap;
pub mod pack;
pub mod routines;

use minicc_mid::ir::{Error, Function, SymbolData, SymbolKind, Symbols};

/// The name of the remark that says what a kernel needs of the hardware.
pub const RESOURCE_USAGE: &str = "kernel-resource-usage";

pub struct Abilities {
    /// A wide access to global memory works at any address. Otherwise it needs a check.
    pub unaligned_access: bool,
    /// One instruction moves three words, or two elements of shared memory that lie apart.
    pub odd_accesses: bool,
    /// Arithmetic works on two `f32` at once, as it does on two `f16` everywhere.
    pub packed_floats: bool,
    /// A kernel's arguments lie in global memory.
    pub global_arguments: bool,
    /// How much a thread of a short loop should be loading at once. Each byte takes room in a register.
    pub bytes_in_flight: u32,
}

pub fn refuse_thread_locals(func: &Function, symbols: &Symbols) -> Result<(), Error> {
    func.addresses_taken().try_for_each(|symbol| {
        let SymbolData { kind, loc, .. } = symbols[symbol];
        let refusal = || Error::new(loc, "a thread-local variable is not supported on this target");
        if kind == SymbolKind::ThreadLocal { Err(refusal()) } else { Ok(()) }
    })
}
