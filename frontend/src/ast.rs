//! The syntax tree: what was written, before anyone asks what it means. It lives in the arena.

use crate::name::Name;
use crate::token::Token;
use crate::types::{Floating, Qualifiers};
use minicc_mid::ir::{FastMath, Loc, Op};

#[derive(Clone, Copy)]
pub struct Ident<'a> {
    pub name: Name<'a>,
    pub loc: Loc,
}

/// What the options and pragmas allow of the floating arithmetic in an expression.
#[derive(Clone, Copy, Default)]
pub struct FloatMode {
    pub flags: FastMath,
    /// Whether `a * b + c` is one fusable operation.
    pub contracts: bool,
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Of the operator.
    pub loc: Loc,
    pub float_mode: FloatMode,
}

const _: () = assert!(size_of::<Expr>() == 32);

pub type Strings<'a> = &'a [Token<'a>];

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Name(Name<'a>),
    Number(Name<'a>),
    Character(Token<'a>),
    String(Strings<'a>),
    Parenthesized(&'a Expr<'a>),
    /// Allowed only as the operand of `sizeof`, a builtin and their like.
    Type(&'a TypeName<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Logical(LogicalOp, &'a Expr<'a>, &'a Expr<'a>),
    Assign(Option<BinaryOp>, &'a Expr<'a>, &'a Expr<'a>),
    Comma(&'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a (&'a Expr<'a>, Option<&'a Expr<'a>>, &'a Expr<'a>)),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    Call(&'a (&'a Expr<'a>, &'a [&'a Expr<'a>])),
    Member(&'a Expr<'a>, Name<'a>),
    Arrow(&'a Expr<'a>, Name<'a>),
    Cast(&'a TypeName<'a>, &'a Expr<'a>),
    CompoundLiteral(&'a TypeName<'a>, &'a Initializer<'a>),
    Generic(&'a (&'a Expr<'a>, &'a [Association<'a>])),
    Offsetof(&'a (&'a TypeName<'a>, &'a [Designator<'a>])),
    LabelAddress(Name<'a>),
    Statements(&'a Block<'a>),
}

/// One arm of `_Generic`. `default` has no type.
pub type Association<'a> = (Option<&'a TypeName<'a>>, &'a Expr<'a>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    Address,
    /// `++x` or `--x`.
    Prefix(BinaryOp),
    Postfix(BinaryOp),
    Real,
    Imag,
    Sizeof,
    Alignof,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOp { Mul, Div, Rem, Add, Sub, Shl, Shr, And, Xor, Or, Lt, Gt, Le, Ge, Eq, Ne }

impl LogicalOp {
    /// Below that of every [`BinaryOp`], and above the conditional's and the comma's.
    pub fn precedence(self) -> u8 {
        match self {
            Self::And => 3,
            Self::Or => 2,
        }
    }
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        ["*", "/", "%", "+", "-", "<<", ">>", "&", "^", "|", "<", ">", "<=", ">=", "==", "!="]
            [self as usize]
    }

    /// C17 6.5.5 to 6.5.12. The higher binds more tightly, and equals group from the left.
    pub fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Mul | Div | Rem => 11,
            Add | Sub => 10,
            Shl | Shr => 9,
            Lt | Gt | Le | Ge => 8,
            Eq | Ne => 7,
            And => 6,
            Xor => 5,
            Or => 4,
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne)
    }

    /// The IR has "less" and no "greater".
    pub fn in_ir_order<T>(self, [left, right]: [T; 2]) -> [T; 2] {
        if matches!(self, Self::Gt | Self::Ge) { [right, left] } else { [left, right] }
    }

    pub fn on_integers(self, is_signed: bool) -> Op {
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        match self {
            Self::Mul => Op::IMul,
            Self::Div => by_sign(Op::SDiv, Op::UDiv),
            Self::Rem => by_sign(Op::SRem, Op::URem),
            Self::Add => Op::IAdd,
            Self::Sub => Op::ISub,
            Self::Shl => Op::Shl,
            Self::Shr => by_sign(Op::AShr, Op::LShr),
            Self::And => Op::And,
            Self::Xor => Op::Xor,
            Self::Or => Op::Or,
            Self::Lt | Self::Gt => by_sign(Op::SLt, Op::ULt),
            Self::Le | Self::Ge => by_sign(Op::SLe, Op::ULe),
            Self::Eq => Op::IEq,
            Self::Ne => Op::INe,
        }
    }

    pub fn on_floats(self) -> Option<Op> {
        Some(match self {
            Self::Mul => Op::FMul,
            Self::Div => Op::FDiv,
            Self::Add => Op::FAdd,
            Self::Sub => Op::FSub,
            Self::Lt | Self::Gt => Op::FLt,
            Self::Le | Self::Ge => Op::FLe,
            Self::Eq => Op::FEq,
            Self::Ne => Op::FNe,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Storage { Typedef, Extern, Static, Auto, Register, ThreadLocal }

/// A keyword that is, or is part of, a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Basic {
    Void, Bool, Char, Short, Int, Long, Signed, Unsigned, Floating(Floating), Complex,
    /// `__auto_type`.
    Inferred,
    /// A type of other compilers that this one refuses.
    Unsupported,
    /// Stands in for an unknown name, which has been reported.
    Error,
}

#[derive(Clone, Copy)]
pub enum Specifier<'a> {
    Storage(Storage),
    Qualifier(Qualifiers),
    Inline,
    Noreturn,
    Alignas(&'a Expr<'a>),
    Attributes(&'a Attributes<'a>),
    Basic(Basic),
    TypedefName(Name<'a>),
    Record(&'a Record<'a>),
    Enum(&'a Enum<'a>),
    Typeof(&'a Expr<'a>),
    TypeofUnqual(&'a Expr<'a>),
    AtomicOf(&'a TypeName<'a>),
}

impl Specifier<'_> {
    pub fn is_type(self) -> bool {
        use Specifier::*;
        !matches!(self, Storage(_) | Qualifier(_) | Inline | Noreturn | Alignas(_) | Attributes(_))
    }

    /// Whether it ends in a closing brace.
    pub fn is_definition(self) -> bool {
        matches!(
            self,
            Self::Record(Record { members: Some(_), .. })
                | Self::Enum(Enum { enumerators: Some(_), .. })
        )
    }
}

pub type Specifiers<'a> = &'a [(Loc, Specifier<'a>)];
pub type Attributes<'a> = &'a [Attribute<'a>];

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: Ident<'a>,
    pub arguments: &'a [&'a Expr<'a>],
}

pub struct Record<'a> {
    pub is_union: bool,
    pub attributes: Attributes<'a>,
    pub tag: Option<Ident<'a>>,
    pub members: Option<&'a [Declaration<'a>]>,
    /// The greatest alignment that `#pragma pack` allows its members.
    pub pack: Option<u8>,
}

pub struct Enum<'a> {
    pub attributes: Attributes<'a>,
    pub tag: Option<Ident<'a>>,
    pub enumerators: Option<&'a [(Ident<'a>, Option<&'a Expr<'a>>)]>,
}

#[derive(Clone, Copy)]
pub struct Declarator<'a> {
    pub name: Option<Name<'a>>,
    pub loc: Loc,
    /// The one that applies first to the specifiers' type: in `*a[3]`, the pointer.
    pub outermost: Option<&'a Derivation<'a>>,
}

impl<'a> Declarator<'a> {
    pub fn derivations(self) -> impl Iterator<Item = &'a Derivation<'a>> {
        std::iter::successors(self.outermost, |derivation| derivation.inner)
    }

    /// The derivation that says what sort of thing is declared.
    pub fn innermost(self) -> Option<&'a Derivation<'a>> {
        self.derivations().filter(|it| !matches!(it.kind, DerivationKind::Attributes(_))).last()
    }

    pub fn parameters(self) -> Option<Parameters<'a>> {
        match self.innermost()?.kind {
            DerivationKind::Function(parameters) => Some(*parameters),
            _ => None,
        }
    }
}

pub struct Derivation<'a> {
    pub kind: DerivationKind<'a>,
    pub loc: Loc,
    pub inner: Option<&'a Derivation<'a>>,
}

#[derive(Clone, Copy)]
pub enum DerivationKind<'a> {
    Pointer(Specifiers<'a>),
    Array(&'a (Specifiers<'a>, ArrayLength<'a>)),
    Function(&'a Parameters<'a>),
    /// At the start of a parenthesized declarator.
    Attributes(Specifiers<'a>),
}

#[derive(Clone, Copy)]
pub enum ArrayLength<'a> {
    Absent,
    Star,
    Given(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Parameters<'a> {
    Prototype {
        list: &'a [&'a TypeName<'a>],
        is_variadic: bool,
    },
    /// The old style, and `()`.
    Names(&'a [Ident<'a>]),
}

/// A type name, or a parameter's declaration.
pub struct TypeName<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
    pub attributes: Attributes<'a>,
}

#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    Ordinary(&'a (Specifiers<'a>, &'a [Declared<'a>])),
    StaticAssert(&'a (Loc, &'a Expr<'a>, Strings<'a>)),
}

/// One declarator of a declaration, with what follows it.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub declarator: Declarator<'a>,
    pub asm_label: Strings<'a>,
    pub attributes: Attributes<'a>,
    pub initializer: Option<&'a Initializer<'a>>,
    /// Of a bit-field.
    pub width: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub enum Initializer<'a> {
    Single(&'a Expr<'a>),
    Braced(&'a (Loc, &'a [Element<'a>])),
}

impl Initializer<'_> {
    pub fn loc(self) -> Loc {
        match self {
            Initializer::Single(expr) => expr.loc,
            Initializer::Braced((open, _)) => *open,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub designators: Option<&'a &'a [Designator<'a>]>,
    pub initializer: Initializer<'a>,
}

#[derive(Clone, Copy)]
pub enum Designator<'a> {
    Member(Ident<'a>),
    /// `[first]` or `[first ... last]`.
    Index(&'a Expr<'a>, Option<&'a Expr<'a>>),
}

pub struct Block<'a> {
    pub items: &'a [&'a Stmt<'a>],
    pub close: Loc,
}

pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub loc: Loc,
}

pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Declaration(Declaration<'a>),
    Block(&'a Block<'a>),
    /// A label is a statement of its own, as in C23. This joins labels to what they precede where
    /// only one statement may stand.
    Labeled(&'a [&'a Stmt<'a>]),
    Label(Name<'a>),
    Case(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Default,
    /// `__label__`.
    LocalLabels(&'a [Ident<'a>]),
    If(&'a Expr<'a>, &'a Stmt<'a>, Option<&'a Stmt<'a>>),
    Switch(&'a Expr<'a>, &'a Stmt<'a>),
    /// `for`, and `while`.
    For {
        start: Option<&'a Stmt<'a>>,
        condition: Option<&'a Expr<'a>>,
        step: Option<&'a Expr<'a>>,
        body: &'a Stmt<'a>,
    },
    DoWhile(&'a Stmt<'a>, &'a Expr<'a>),
    Goto(Ident<'a>),
    ComputedGoto(&'a Expr<'a>),
    Continue,
    Break,
    Return(Option<&'a Expr<'a>>),
    Asm(&'a Asm<'a>),
}

pub struct Asm<'a> {
    pub template: Strings<'a>,
    /// The lists after each colon: outputs, inputs, clobbers and labels.
    pub sections: &'a [&'a [AsmItem<'a>]],
}

#[derive(Clone, Copy)]
pub enum AsmItem<'a> {
    Operand { name: Option<Name<'a>>, constraint: Strings<'a>, value: &'a Expr<'a> },
    Clobber(Strings<'a>),
    Label,
}

pub struct FunctionDefinition<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
    /// Of an old-style definition's parameters.
    pub declarations: &'a [Declaration<'a>],
    pub body: &'a Block<'a>,
}

#[derive(Clone, Copy)]
pub enum External<'a> {
    Declaration(Declaration<'a>),
    Function(&'a FunctionDefinition<'a>),
    Asm(Strings<'a>),
}

#[derive(Default)]
pub struct Unit<'a> {
    /// What lies in the scope outside the file's.
    pub prelude: Vec<External<'a>>,
    pub externals: Vec<External<'a>>,
    /// What `#pragma weak` has named, and what each is to be an alias of.
    pub weak: Vec<(Name<'a>, Option<Name<'a>>, Loc)>,
    pub visibility: Vec<Visibility>,
    /// The count of each `#pragma unroll`, by where the statement after it starts.
    pub unrolled: rustc_hash::FxHashMap<Loc, u16>,
    /// There is a `#pragma GCC optimize`, which may ask for `-fno-strict-aliasing`.
    pub may_pun_types: bool,
    /// Names in text that a syntax error spoiled. It is no news if they turn out undeclared.
    pub lost: rustc_hash::FxHashSet<Name<'a>>,
}

/// A region of `#pragma GCC visibility`.
pub struct Visibility {
    pub push: Loc,
    pub pop: Option<Loc>,
    pub is_hidden: bool,
}
