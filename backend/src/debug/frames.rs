//! Where a debugger finds a stack slot.

use super::dwarf::operation;
use crate::machine::MFunction;
use crate::machine::frame::FrameMap;
use cranelift_entity::SecondaryMap;
use gimli::constants::*;
use minicc_mid::ir::{Slot, Symbol};

/// The frame of each function that is emitted.
pub struct Frames<'a>(SecondaryMap<Symbol, Option<&'a FrameMap>>);

impl<'a> Frames<'a> {
    pub fn of(functions: &'a [MFunction]) -> Self {
        Frames(functions.iter().map(|func| (func.symbol, Some(&func.frame))).collect())
    }

    /// A DWARF expression for a slot's address, unless the function has no use for the slot.
    pub fn address(&self, function: Symbol, slot: Slot) -> Option<String> {
        let offset = self.0[function]?.offset_from_top(slot)?;
        Some(format!("{}\t.sleb128\t{offset}\n", operation(DW_OP_fbreg)))
    }
}
