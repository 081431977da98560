//! Instructions: what defines a value, and what ends a block.

use super::{Align, Block, FastMath, Loc, Op, Routine, Signature, Slot, Symbol, Type, Value};
use smallvec::{SmallVec, smallvec};
use std::slice;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    Param,
    /// An integer or a float as the target's bits, with zeros above the type's width.
    Bits(u64),
    /// The address of a symbol; for a thread-local one, of this thread's copy.
    Symbol(Symbol),
    /// The address of a stack slot.
    Slot(Slot),
    /// Stands for another value until [`super::Function::resolve_aliases`] rewrites its users.
    Alias(Value),
    /// The fields of a [`Pure`], spelled out so that they pack beside the tag.
    Pure {
        op: Op,
        flags: FastMath,
        args: [Value; 3],
    },

    Load {
        access: Access,
        address: Value,
    },
    /// `[address, value]`.
    Store {
        access: Access,
        args: [Value; 2],
    },
    /// `[to, from]`, which are the same or do not overlap.
    CopyMemory {
        access: Access,
        size: u32,
        args: [Value; 2],
    },
    ZeroMemory {
        access: Access,
        size: u32,
        address: Value,
    },
    /// `[address, operand]`; gives the old contents. It is relaxed: fences add any ordering.
    Atomic {
        op: AtomicOp,
        access: Access,
        args: [Value; 2],
    },
    /// `[address, expected, new]`; gives the old contents. Relaxed, and never fails spuriously.
    CompareSwap {
        access: Access,
        args: [Value; 3],
    },
    /// Orders all memory accesses before it with all after it, for every thread.
    Fence,
    /// Like [`Exit::Trap`], for where a block must go on.
    Trap,

    Call(Box<Call>),
    /// The address of the first unnamed argument. Each one takes a whole number of 4-byte words,
    /// and starts at a multiple of 8 if its alignment is 8 or more.
    VaStart,
    /// Takes `size` bytes, aligned to 8, from the stack until the function returns.
    Alloca {
        size: Value,
    },
    /// Gives a mark. `StackRestore` frees what `Alloca` has taken since.
    StackSave,
    StackRestore {
        mark: Value,
    },
    /// Has no result itself: its `AsmOutput`s follow it directly.
    Asm(Box<Asm>),
    AsmOutput {
        asm: Value,
        index: u32,
    },

    /// A GPU thread's coordinate or launch size, an `i32`. The axis is 0, 1 or 2.
    Grid {
        query: GridQuery,
        axis: u8,
    },
    /// Waits for the block's threads, and orders their memory accesses. It is convergent: no pass
    /// may change which threads reach it together.
    Barrier,
    /// `[value, lane operand, width]`; gives another lane's 32-bit value. Convergent.
    Shuffle {
        mode: ShuffleMode,
        args: [Value; 3],
    },
    /// An `i32` with a bit for each thread in this one's group of 32, set if that thread is here
    /// too and its `i1` is true. Convergent.
    Ballot {
        truth: Value,
    },
    /// The `i64` that one of the threads here has, the same for them all. A thread that runs alone
    /// gets its own.
    FirstLane {
        value: Value,
    },
}

const _: () = assert!(size_of::<Inst>() == 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pure {
    pub op: Op,
    pub flags: FastMath,
    /// Only the first `op.arity()` are operands. The rest are equal in every instruction.
    pub args: [Value; 3],
}

impl Pure {
    pub const NO_OPERANDS: [Value; 3] = [Value(u32::MAX); 3];

    pub fn new(op: Op, flags: FastMath, operands: &[Value]) -> Self {
        let mut args = Self::NO_OPERANDS;
        args[..op.arity()].copy_from_slice(operands);
        Self { op, flags, args }
    }

    pub fn operands(&self) -> &[Value] {
        &self.args[..self.op.arity()]
    }
}

impl From<Pure> for Inst {
    fn from(Pure { op, flags, args }: Pure) -> Self {
        Inst::Pure { op, flags, args }
    }
}

/// What is known of one memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub space: Space,
}

/// What the source language says that a load or store touches. Memory is never written as one of
/// these and read as another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Holds {
    #[default]
    Anything,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    Pointer,
}

/// The kind of GPU memory that an address is known to lie in. The back end infers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Any,
    Global,
    /// Global memory that no kernel writes.
    Constant,
    /// Like `Private`, it is addressed by an `i32`: the low half of the pointer.
    Shared,
    /// Stack slots.
    Private,
}

impl Space {
    pub const fn address_type(self, pointer: Type) -> Type {
        if matches!(self, Space::Shared | Space::Private) { Type::I32 } else { pointer }
    }
}

impl Access {
    pub const fn aligned(align: Align) -> Self {
        Self { align, volatile: false, space: Space::Any }
    }

    /// The access to a part that starts `offset` bytes in.
    pub const fn at_offset(self, offset: u64) -> Self {
        Self { align: self.align.at_offset(offset), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Exchange,
    /// Of integers or of `f32`.
    Add,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GridQuery {
    ThreadIdx,
    BlockIdx,
    BlockDim,
    GridDim,
    /// The address of the buffer that `printf` writes to: axis 0 is its low half, and 1 its high.
    PrintfBuffer,
}

/// Which lane a shuffle reads, as CUDA's `__shfl_xor`, `__shfl_up` and `__shfl_down` define it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShuffleMode {
    Xor,
    Up,
    Down,
    /// As `__shfl`: the lane with that number in the group.
    Index,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    /// As the caller sees it: it lists the unnamed arguments too.
    pub signature: Signature,
    pub args: SmallVec<[Value; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Direct(Symbol),
    Runtime(Routine),
    /// The function's address follows the arguments.
    Indirect,
}

impl Call {
    /// The operands without the address of an indirect callee.
    pub fn arguments(&self) -> &[Value] {
        &self.args[..self.args.len() - usize::from(self.callee == Callee::Indirect)]
    }
}

/// Inline assembly. It is assumed to read and write any memory, and is never moved or deleted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asm {
    /// In GNU syntax, with operands by number only (`%0`, `%c1`), and `%%` for a percent sign.
    pub template: String,
    /// In the order that the template numbers them.
    pub operands: Vec<AsmOperand>,
    pub args: Vec<Value>,
    /// Register names.
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    pub place: AsmPlace,
    /// Which of the `args` it holds on entry.
    pub input: Option<u32>,
    /// The type of the `AsmOutput` whose index is this operand's number. An output shares a
    /// register with no other operand.
    pub output: Option<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AsmPlace {
    Register,
    /// One of the registers that the target's short encodings reach.
    LowRegister,
    NamedRegister(String),
    /// The input must be a constant by the time that code is emitted.
    Immediate,
    /// The input is an address.
    Memory,
}

/// `operands` and `operands_mut` differ only in how they borrow.
macro_rules! operands {
    ($inst:expr, $one:path, $($borrow:tt)+) => {
        match $inst {
            Inst::Pure { op, args, .. } => $($borrow)+ args[..op.arity()],
            Inst::Alias(only)
            | Inst::Load { address: only, .. }
            | Inst::ZeroMemory { address: only, .. }
            | Inst::Alloca { size: only }
            | Inst::Ballot { truth: only }
            | Inst::FirstLane { value: only }
            | Inst::StackRestore { mark: only }
            | Inst::AsmOutput { asm: only, .. } => $one(only),
            Inst::Store { args, .. } | Inst::CopyMemory { args, .. } | Inst::Atomic { args, .. } => args,
            Inst::CompareSwap { args, .. } | Inst::Shuffle { args, .. } => args,
            Inst::Call(call) => $($borrow)+ call.args,
            Inst::Asm(asm) => $($borrow)+ asm.args,
            Inst::Param | Inst::Bits(_) | Inst::Symbol(_) | Inst::Slot(_)
            | Inst::Fence | Inst::Trap | Inst::VaStart | Inst::StackSave
            | Inst::Grid { .. } | Inst::Barrier => $($borrow)+ [],
        }
    };
}

impl Inst {
    pub fn operands(&self) -> &[Value] {
        operands!(self, slice::from_ref, &)
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        operands!(self, slice::from_mut, &mut)
    }

    /// For a load, a store or an atomic operation, whose first operand is then its address.
    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Inst::Load { access, .. } | Inst::Store { access, .. } => Some(access),
            Inst::Atomic { access, .. } | Inst::CompareSwap { access, .. } => Some(access),
            _ => None,
        }
    }

    pub fn direct_callee(&self) -> Option<Symbol> {
        match self {
            Inst::Call(call) if let Callee::Direct(symbol) = call.callee => Some(symbol),
            _ => None,
        }
    }

    /// A constant lies in no block, and so is available everywhere.
    pub fn is_constant(&self) -> bool {
        matches!(self, Inst::Bits(_) | Inst::Symbol(_) | Inst::Slot(_))
    }

    /// Whether the instruction must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        match self {
            Inst::Bits(_) | Inst::Symbol(_) | Inst::Slot(_) => false,
            Inst::Param | Inst::Alias(_) | Inst::Pure { .. } => false,
            Inst::VaStart | Inst::StackSave | Inst::Alloca { .. } | Inst::AsmOutput { .. } => false,
            Inst::Grid { .. }
            | Inst::Shuffle { .. }
            | Inst::Ballot { .. }
            | Inst::FirstLane { .. } => false,
            Inst::Load { access, .. } => access.volatile,
            Inst::Call(call) => {
                !matches!(call.callee, Callee::Runtime(routine) if routine.is_pure())
            }
            _ => true,
        }
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terminator {
    pub kind: Exit,
    pub edges: SmallVec<[Edge; 2]>,
    pub loc: Loc,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    Jump,
    /// Takes the first edge if the `i1` is true, else the second.
    Branch(Value),
    /// Takes edge `n` if the `i32` or `i64` equals case `n`, and the last edge if it equals none.
    Switch(Value, Vec<u64>),
    Return(Option<Value>),
    /// Stops the program abnormally.
    Trap,
    /// No execution gets here.
    #[default]
    Unreachable,
}

impl Exit {
    /// The value that it tests or returns.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Exit::Branch(value) | Exit::Switch(value, _) | Exit::Return(Some(value)) => Some(value),
            _ => None,
        }
    }
}

/// A transfer of control, with a value for each parameter of the block that it enters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: Block,
    pub args: SmallVec<[Value; 4]>,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: SmallVec::new() }
    }
}

impl Terminator {
    pub fn jump(edge: impl Into<Edge>, loc: Loc) -> Self {
        Self { kind: Exit::Jump, edges: smallvec![edge.into()], loc }
    }

    pub fn branch(cond: Value, then: impl Into<Edge>, other: impl Into<Edge>, loc: Loc) -> Self {
        Self { kind: Exit::Branch(cond), edges: smallvec![then.into(), other.into()], loc }
    }

    /// A terminator with no successors.
    pub fn leave(kind: Exit, loc: Loc) -> Self {
        Self { kind, edges: SmallVec::new(), loc }
    }

    /// Which of its edges it takes, if `bits` tells the value that it tests.
    pub fn decided_edge(&self, bits: impl Fn(Value) -> Option<u64>) -> Option<usize> {
        match &self.kind {
            Exit::Jump => Some(0),
            Exit::Branch(_) if self.edges[0] == self.edges[1] => Some(0),
            Exit::Branch(condition) => bits(*condition).map(|truth| usize::from(truth == 0)),
            Exit::Switch(_, cases) if cases.is_empty() => Some(0),
            Exit::Switch(value, cases) => bits(*value)
                .map(|bits| cases.iter().position(|&case| case == bits).unwrap_or(cases.len())),
            _ => None,
        }
    }

    pub fn redirect(&mut self, from: Block, to: Block) {
        self.edges.iter_mut().filter(|edge| edge.to == from).for_each(|edge| edge.to = to);
    }

    pub fn successors(&self) -> impl Iterator<Item = Block> {
        self.edges.iter().map(|edge| edge.to)
    }

    /// The value that it tests or returns, then the arguments of its edges.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let own = self.kind.operand();
        own.into_iter().chain(self.edges.iter().flat_map(|edge| edge.args.iter().copied()))
    }

    /// The same, for the passes' innermost loops: it takes half the time.
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        self.kind.operand().into_iter().for_each(&mut visit);
        for edge in &self.edges {
            edge.args.iter().for_each(|&arg| visit(arg));
        }
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let own = match &mut self.kind {
            Exit::Branch(value) | Exit::Switch(value, _) | Exit::Return(Some(value)) => Some(value),
            _ => None,
        };
        own.into_iter().chain(self.edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}
