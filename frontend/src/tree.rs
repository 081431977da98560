//! The typed tree: what a program means, with nothing left implicit.
//!
//! Every conversion is written out, and arithmetic is already in the IR's own operations. Complex
//! numbers, vectors and most builtins have become scalar code. Only `sema` makes a [`Program`], so
//! lowering has no errors left to find.

use crate::ast::LogicalOp;
use crate::name::Name;
use crate::outline::Outline;
use crate::types::record::BitField;
use crate::types::{Function, Type};
use minicc_mid::ir::{Align, FastMath, GridQuery, Loc, Op, ShuffleMode};
use std::cell::Cell;

#[derive(Default)]
pub struct Program<'a> {
    /// Functions, and named variables with static storage, in the order of their first declarations.
    pub objects: Vec<&'a Object<'a>>,
    pub assembly: Vec<String>,
    /// Kept only for a debugger.
    pub outline: Option<Outline<'a>>,
    /// Something excuses code from C's rules on the types of accesses: the attribute `may_alias`,
    /// or options of its own, which may include `-fno-strict-aliasing`.
    pub may_pun_types: bool,
}

/// A variable, a function, a literal that needs memory, or a temporary.
pub struct Object<'a> {
    pub id: u32,
    pub name: Option<Name<'a>>,
    pub loc: Cell<Loc>,
    pub ty: Cell<Type<'a>>,
    pub storage: Cell<Storage>,
    pub traits: Cell<Traits>,
    pub details: Cell<&'a Details<'a>>,
    pub definition: Cell<Definition<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Automatic,
    /// Static, with no linkage.
    Private,
    Internal,
    External,
}

bitflags::bitflags! {
    /// What an object's declarations have said, and what its uses have shown.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u64 {
        const REFERENCED = 1;
        const ADDRESS_TAKEN = 1 << 1;
        const REGISTER = 1 << 2;
        const THREAD_LOCAL = 1 << 3;
        const PARAMETER = 1 << 4;
        const STRING = 1 << 5;
        /// Its definition has begun.
        const DEFINED = 1 << 6;
        const INLINE = 1 << 7;
        /// Some declaration makes an inline function's definition the external one (C17 6.7.4p7).
        const EMITTED = 1 << 8;
        const NORETURN = 1 << 9;
        const ALWAYS_INLINE = 1 << 10;
        const NOINLINE = 1 << 11;
        const GNU_INLINE = 1 << 12;
        const RETURNS_TWICE = 1 << 13;
        const WEAK = 1 << 14;
        const HIDDEN = 1 << 15;
        const USED = 1 << 16;
        const MAYBE_UNUSED = 1 << 17;
        const DEPRECATED = 1 << 18;
        const MUST_USE = 1 << 19;
        const PACKED = 1 << 20;
        const TRANSPARENT = 1 << 21;
        const KERNEL = 1 << 22;
        const GPU_SHARED = 1 << 23;
        const GPU_CONSTANT = 1 << 24;
        /// Declared only by a call to it.
        const IMPLICIT = 1 << 25;
        const COLD = 1 << 31;
        const NAKED = 1 << 32;
        /// Has default visibility, whatever the command line says.
        const EXPORTED = 1 << 33;
        /// Holds the length of a variable-length array.
        const ARRAY_LENGTH = 1 << 34;
    }
}

/// What few declarations say, so that most objects share one empty copy.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Details<'a> {
    pub align: Option<Align>,
    /// The symbol, or for a `register` variable the register.
    pub asm_name: Option<&'a str>,
    pub section: Option<&'a str>,
    pub alias_of: Option<&'a str>,
    /// The priority, as of `destructor`.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    pub max_threads: Option<u32>,
    /// Which argument is a `printf` format, and which is the first that it describes.
    pub format: Option<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Elsewhere,
    Data(&'a Image<'a>),
    Function(&'a Body<'a>),
    Alias(&'a Object<'a>),
}

/// The first contents of a static object.
pub struct Image<'a> {
    /// Exceeds its type's size if a flexible array member has elements.
    pub size: u64,
    /// Sorted by offset, and disjoint. The bytes between them are zero.
    pub contents: &'a [(u64, Datum<'a>)],
}

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Bytes(&'a [u8]),
    Address(&'a Object<'a>, i64),
}

pub struct Body<'a> {
    /// Greater for a later definition.
    pub order: u32,
    pub signature: &'a Function<'a>,
    pub parameters: &'a [&'a Object<'a>],
    pub statements: &'a [Stmt<'a>],
    pub close: Loc,
    /// Where a computed `goto` may lead. The address of label `n` is `n + 1`.
    pub addressed_labels: &'a [&'a Label<'a>],
    pub calls_setjmp: bool,
}

impl<'a> Object<'a> {
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.get().intersects(traits)
    }

    pub fn add(&self, traits: Traits) {
        self.traits.set(self.traits.get() | traits);
    }

    pub fn is_automatic(&self) -> bool {
        self.storage.get() == Storage::Automatic
    }

    pub fn align(&self) -> Align {
        self.details.get().align.unwrap_or(Align::BYTE).max(self.ty.get().align())
    }

    /// As the source spells it.
    pub fn text(&self) -> &'a str {
        self.name.map_or("", Name::text)
    }

    /// As the linker spells it, if it has linkage.
    pub fn symbol_name(&self) -> &'a str {
        self.details.get().asm_name.unwrap_or(self.text())
    }
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type<'a>,
    pub loc: Loc,
    pub flags: FastMath,
    pub has_effects: bool,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    // Places: these say where something is, and do not read it.
    Object(&'a Object<'a>),
    Deref(&'a Expr<'a>),
    /// What lies at an offset in a place or in an aggregate value.
    Part(&'a Expr<'a>, u64, Option<BitField>),
    /// A compound literal in a function.
    Literal(&'a Object<'a>, &'a Initializer<'a>),

    // Values.
    /// A scalar, as the target's bits.
    Constant(u64),
    Load(&'a Expr<'a>),
    Address(&'a Expr<'a>),
    /// The same bits under another type, or no value if that is `void`.
    Retype(&'a Expr<'a>),
    /// A comparison gives 0 or 1 in the expression's type.
    Op(Op, &'a [&'a Expr<'a>]),
    /// Its operands are conditions: integers that are compared with zero.
    Logical(LogicalOp, &'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a [&'a Expr<'a>; 3]),
    Comma(&'a Expr<'a>, &'a Expr<'a>),
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    /// Replaces the contents of a place by a value that has no effects and may mention `Old`.
    Update {
        place: &'a Expr<'a>,
        value: &'a Expr<'a>,
        gives_old: bool,
    },
    Old,
    /// An aggregate, from the scalars that it consists of.
    Compose(&'a [&'a Expr<'a>]),
    /// The callee's address, then the arguments.
    Call(&'a [&'a Expr<'a>]),
    Intrinsic(Intrinsic, &'a [&'a Expr<'a>]),
    Statements(&'a [Stmt<'a>]),
}

/// What only an instruction of its own can do.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    VaStart,
    Alloca,
    StackSave,
    StackRestore,
    Trap,
    Unreachable,
    /// Gives its operand, which is expected to be true, or false.
    Expect(bool),
    /// Takes two places: where to, and where from.
    Copy(u32),
    Zero(u32),
    Fence,
    /// Takes an atomic place, the expected value and the new one, and gives the old one.
    CompareSwap,
    Grid(GridQuery, u8),
    Barrier,
    Shuffle(ShuffleMode),
    Ballot,
}

impl<'a> Expr<'a> {
    pub fn constant(&self) -> Option<u64> {
        if let ExprKind::Constant(bits) = self.kind { Some(bits) } else { None }
    }

    /// The value of an integer constant.
    pub fn integer(&self) -> Option<i128> {
        let (bits, (_, is_signed)) = (self.constant()?, self.ty.integer()?);
        Some(if is_signed { self.ty.ir()?.sign_extend(bits).into() } else { bits.into() })
    }

    pub fn is_place(&self) -> bool {
        matches!(
            self.kind,
            ExprKind::Object(_) | ExprKind::Deref(_) | ExprKind::Part(..) | ExprKind::Literal(..)
        )
    }

    pub fn is_lvalue(&self) -> bool {
        self.whole().is_place()
    }

    /// What a place is a part of, or else itself.
    pub fn whole(&self) -> &Self {
        if let ExprKind::Part(whole, ..) = self.kind { whole } else { self }
    }

    /// The object in which a place lies, if that can be seen.
    pub fn object(&self) -> Option<&'a Object<'a>> {
        match self.whole().kind {
            ExprKind::Object(object) | ExprKind::Literal(object, _) => Some(object),
            _ => None,
        }
    }

    pub fn bit_field(&self) -> Option<BitField> {
        if let ExprKind::Part(_, _, bits) = self.kind { bits } else { None }
    }

    /// What is known of the address of a place.
    pub fn align(&self) -> Align {
        match self.kind {
            ExprKind::Object(object) | ExprKind::Literal(object, _) => object.align(),
            ExprKind::Part(whole, offset, _) => whole.align().at_offset(offset),
            ExprKind::Load(place) => place.align().min(self.ty.align()),
            _ => self.ty.align(),
        }
    }

    pub fn without_retypes(&self) -> &Self {
        if let ExprKind::Retype(inner) = self.kind { inner.without_retypes() } else { self }
    }

    /// Whether it gives only 0 or 1, by the way that it is computed.
    pub fn is_truth_value(&self) -> bool {
        match self.kind {
            ExprKind::Op(op, _) => op.is_int_comparison() || op.is_float_comparison(),
            ExprKind::Logical(..) => true,
            _ => false,
        }
    }
}

/// The first contents of an automatic object. Later entries overwrite earlier ones.
pub struct Initializer<'a> {
    /// Whether some bytes get no value from the entries.
    pub starts_as_zeros: bool,
    pub entries: &'a [Entry<'a>],
}

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Value { offset: u64, bits: Option<BitField>, value: &'a Expr<'a> },
    Zeros { offset: u64, size: u64 },
}

#[derive(Clone, Copy)]
pub enum Stmt<'a> {
    Expr(&'a Expr<'a>),
    Define(&'a Object<'a>, Option<&'a Initializer<'a>>),
    /// Gives a variable-length array its address.
    Allocate(&'a Object<'a>, &'a Expr<'a>),
    If(&'a (&'a Expr<'a>, &'a [Stmt<'a>], &'a [Stmt<'a>])),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Label(&'a Label<'a>),
    /// Also `break` and `continue`.
    Goto(&'a Label<'a>, Guards<'a>, Loc),
    ComputedGoto(&'a Expr<'a>),
    Return(Option<&'a Expr<'a>>, Guards<'a>, Loc),
    Asm(&'a Asm<'a>),
}

pub struct Loop<'a> {
    pub condition: &'a Expr<'a>,
    pub tests_first: bool,
    /// What `#pragma unroll` asks for.
    pub unroll: Option<u16>,
    /// Ends with the label that `continue` goes to, and the step of a `for`.
    pub body: &'a [Stmt<'a>],
}

pub struct Switch<'a> {
    pub value: &'a Expr<'a>,
    /// The lowest and highest bits that lead to each label.
    pub cases: &'a [(u64, u64, &'a Label<'a>)],
    pub default: &'a Label<'a>,
    pub body: &'a [Stmt<'a>],
}

pub struct Label<'a> {
    pub id: u32,
    pub name: Option<Name<'a>>,
    pub defined_at: Cell<Option<Loc>>,
    pub first_use: Cell<Option<Loc>>,
    pub guards: Cell<Guards<'a>>,
}

/// The innermost guarded region around a point.
pub type Guards<'a> = Option<&'a Guard<'a>>;

/// A region that no jump may enter, such as the scope of a variable-length array.
pub struct Guard<'a> {
    pub outer: Guards<'a>,
    pub what: &'static str,
    pub loc: Loc,
    /// Runs whenever control leaves the region.
    pub on_exit: Option<&'a Expr<'a>>,
}

/// The regions that a jump leaves, the innermost first. All of them, if it also enters one.
pub fn guards_left<'a>(from: Guards<'a>, to: Guards<'a>) -> impl Iterator<Item = &'a Guard<'a>> {
    let is_left = move |guard: &&Guard| !to.is_some_and(|to| std::ptr::addr_eq(to, *guard));
    std::iter::successors(from, |guard| guard.outer).take_while(is_left)
}

pub struct Asm<'a> {
    pub template: &'a str,
    pub operands: &'a [AsmOperand<'a>],
    pub clobbers: &'a [&'a str],
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    pub place: AsmPlace<'a>,
    pub input: Option<&'a Expr<'a>>,
    pub output: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum AsmPlace<'a> {
    Register,
    LowRegister,
    NamedRegister(&'a str),
    Immediate,
    Memory,
}

/// The function that a callee's address plainly is.
pub fn named_callee<'a>(callee: &Expr<'a>) -> Option<&'a Object<'a>> {
    match callee.kind {
        ExprKind::Address(&Expr { kind: ExprKind::Object(function), .. }) => Some(function),
        _ => None,
    }
}
