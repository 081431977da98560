//! A call's arguments as bytes in memory.
//!
//! Caller and callee need not describe the arguments alike: the callee may be variadic, or in the
//! library, and legalization may have split the caller's doubles into words. They do agree on the
//! bytes, laid out as [`crate::ir::Inst::VaStart`] says, so such calls pass through them.

use super::{Memory, Object, STACK_ALIGN};
use crate::ir::{Align, Passed, Signature, Type};

/// A place in an argument list: the same thing as a `va_list`.
#[derive(Clone, Copy, Debug)]
pub struct Arguments {
    pub address: u64,
}

impl Arguments {
    /// Writes `values` into a new object, which the caller frees.
    pub(super) fn write(
        memory: &mut Memory,
        signature: &Signature,
        values: &[u64],
    ) -> Result<Self, String> {
        let pointer = memory.pointer();
        let mut end = Self { address: 0 };
        signature.arguments().for_each(|passed| _ = end.skip(passed, pointer));
        let start = Self { address: memory.allocate(end.address, STACK_ALIGN, Object::Arguments)? };
        let mut cursor = start;
        for (passed, &value) in signature.arguments().zip(values) {
            let address = cursor.skip(passed, pointer);
            match passed {
                Passed::Aggregate { size, .. } => memory.copy(address, value, size.into())?,
                _ => memory.store(address, passed.ty(pointer), value)?,
            }
        }
        Ok(start)
    }

    /// Takes the next argument: its bits, or the address of an aggregate.
    pub fn take(&mut self, memory: &Memory, passed: Passed) -> Result<u64, String> {
        let address = self.skip(passed, memory.pointer());
        let taken = match passed {
            Passed::Aggregate { size, .. } => memory.read(address, size.into()).map(|_| address),
            _ => memory.load(address, passed.ty(memory.pointer())),
        };
        taken.map_err(|_| "the function reads more arguments than the call passes".to_owned())
    }

    /// Moves past one argument, and gives its address.
    fn skip(&mut self, passed: Passed, pointer: Type) -> u64 {
        let (size, align) = match passed {
            Passed::Aggregate { size, align } => (size, align),
            _ => (passed.ty(pointer).bytes(), Align::of(passed.ty(pointer))),
        };
        let address = self.address.next_multiple_of(align.bytes().clamp(4, 8));
        self.address = address + u64::from(size).next_multiple_of(4);
        address
    }
}
