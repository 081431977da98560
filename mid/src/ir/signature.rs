//! What a function takes and returns, before a target decides where each part travels.

use super::{Align, Type};
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub params: SmallVec<[Passed; 4]>,
    pub result: Option<Passed>,
    /// An aggregate result is a short vector, which a target may return in registers. The IR still
    /// writes it to memory.
    pub returns_vector: bool,
    /// If the function is variadic, how many of `params` are named.
    pub named: Option<u32>,
}

/// One argument or result. The front end extends integers narrower than `i32`, except the
/// parameters of a kernel, which are read from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    Scalar(Type),
    /// A scalar of the module's pointer type that holds an address.
    Pointer,
    /// Bytes passed by value. In the IR an argument is their address, and the parameter is the
    /// address of the callee's own copy. For a result, the caller gives the address of memory that
    /// the callee cannot otherwise reach, as an extra first argument.
    Aggregate {
        size: u32,
        align: Align,
    },
}

impl Passed {
    /// The type of the IR value that stands for it.
    pub fn ty(self, pointer: Type) -> Type {
        match self {
            Passed::Scalar(ty) => ty,
            Passed::Pointer | Passed::Aggregate { .. } => pointer,
        }
    }

    /// Its size and alignment in memory.
    pub fn layout(self, pointer: Type) -> (u32, Align) {
        match self {
            Passed::Aggregate { size, align } => (size, align),
            scalar => (scalar.ty(pointer).bytes(), Align::of(scalar.ty(pointer))),
        }
    }
}

impl Signature {
    pub fn returns_aggregate(&self) -> bool {
        matches!(self.result, Some(Passed::Aggregate { .. }))
    }

    /// One entry for each argument of a call, and each parameter of the entry block.
    pub fn arguments(&self) -> impl Iterator<Item = Passed> {
        let result_address = self.returns_aggregate().then_some(Passed::Pointer);
        result_address.into_iter().chain(self.params.iter().copied())
    }

    /// The type of a call, and of what `return` takes.
    pub fn result_type(&self, pointer: Type) -> Type {
        match self.result {
            None | Some(Passed::Aggregate { .. }) => Type::Void,
            Some(result) => result.ty(pointer),
        }
    }
}
