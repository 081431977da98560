//! C's types (C17 6.2.5): what they are, how large, and when two are compatible.

mod display;
mod maker;
pub mod record;

pub use maker::Types;

use crate::name::Name;
use crate::tree::Object;
use minicc_mid::ir::{self, Align};
use record::Record;
use std::cell::OnceCell;

/// An array has the qualifiers of its elements.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    data: &'a TypeData<'a>,
    pub qualifiers: Qualifiers,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        const ATOMIC = 1 << 3;
        /// Beside `ATOMIC`, in what a builtin accesses: no other access is ordered by it.
        const RELAXED = 1 << 4;
    }
}

#[derive(Clone, Copy)]
struct TypeData<'a> {
    kind: Kind<'a>,
    /// Like `align`, not for a tagged type, which may be completed later.
    size: Option<u64>,
    align: Align,
    /// Replaces the alignment that the kind would have.
    realigned: Option<Align>,
    typedef_name: Option<Name<'a>>,
    /// How many parts it has, typedefs written out. A limit on this bounds every walk over a type.
    weight: u32,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Void,
    Integer { rank: Rank, is_signed: bool },
    Enum(&'a Enum<'a>),
    Floating(Floating),
    Complex(Type<'a>),
    Vector(Type<'a>, u64),
    Pointer(Type<'a>),
    Array(Type<'a>, Length<'a>),
    Function(&'a Function<'a>),
    Record(&'a Record<'a>),
}

/// C17 6.3.1.1p1, except that plain `char` has a rank to itself, being a type of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
pub enum Rank { Bool, PlainChar, Char, Short, Int, Long, LongLong }

/// From the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Floating {
    /// `__fp16`, which is computed as `float`.
    StoredHalf,
    BFloat,
    Half,
    Float,
    Double,
    LongDouble,
}

#[derive(Clone, Copy)]
pub enum Length<'a> {
    Unknown,
    Fixed(u64),
    /// A hidden variable holds it.
    Variable(&'a Object<'a>),
}

pub struct Enum<'a> {
    pub tag: Option<Name<'a>>,
    pub underlying: OnceCell<Type<'a>>,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub result: Type<'a>,
    /// Without a prototype: those of an old-style definition, as they are passed.
    pub parameters: &'a [Type<'a>],
    pub is_variadic: bool,
    pub has_prototype: bool,
}

impl Floating {
    pub fn ir(self) -> ir::Type {
        match self {
            Floating::StoredHalf | Floating::Half => ir::Type::F16,
            Floating::BFloat => ir::Type::BF16,
            Floating::Float => ir::Type::F32,
            Floating::Double | Floating::LongDouble => ir::Type::F64,
        }
    }
}

impl<'a> Type<'a> {
    pub fn kind(self) -> Kind<'a> {
        self.data.kind
    }

    pub fn typedef_name(self) -> Option<Name<'a>> {
        self.data.typedef_name
    }

    pub fn weight(self) -> u32 {
        self.data.weight
    }

    pub fn with(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers | qualifiers, ..self }
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::empty(), ..self }
    }

    pub fn is(self, qualifier: Qualifiers) -> bool {
        self.qualifiers.intersects(qualifier)
    }

    /// None if it is incomplete, or known only at run time.
    pub fn size(self) -> Option<u64> {
        match self.kind() {
            Kind::Record(record) => record.layout.get().map(|layout| layout.size),
            Kind::Enum(enumeration) => enumeration.underlying.get()?.data.size,
            _ => self.data.size,
        }
    }

    /// The size of a type that is known to have one.
    pub fn bytes(self) -> u64 {
        self.size().unwrap_or(0)
    }

    pub fn align(self) -> Align {
        let plain = self.data.realigned.unwrap_or_else(|| self.natural_align());
        let is_atomic_word =
            self.is(Qualifiers::ATOMIC) && matches!(self.bytes(), 2 | 4 | 8) && !self.is_array();
        if is_atomic_word { plain.max(Align::new(self.bytes())) } else { plain }
    }

    fn natural_align(self) -> Align {
        match self.kind() {
            Kind::Record(record) => record.layout.get().map_or(Align::BYTE, |layout| layout.align),
            Kind::Enum(enumeration) => {
                enumeration.underlying.get().map_or(Align::BYTE, |it| it.align())
            }
            _ => self.data.align,
        }
    }

    /// The alignment by which it is passed: AAPCS ignores what is asked of the type as a whole.
    pub fn argument_align(self) -> Align {
        let layout = self.record().and_then(|record| record.layout.get());
        layout.map_or(self.natural_align(), |layout| layout.member_align)
    }

    /// The rank and signedness of an integer or an enumeration.
    pub fn integer(self) -> Option<(Rank, bool)> {
        let plain =
            if let Kind::Enum(named) = self.data.kind { *named.underlying.get()? } else { self };
        if let Kind::Integer { rank, is_signed } = plain.data.kind {
            Some((rank, is_signed))
        } else {
            None
        }
    }

    pub fn floating(self) -> Option<Floating> {
        if let Kind::Floating(floating) = self.kind() { Some(floating) } else { None }
    }

    pub fn pointee(self) -> Option<Type<'a>> {
        if let Kind::Pointer(pointee) = self.kind() { Some(pointee) } else { None }
    }

    pub fn function(self) -> Option<&'a Function<'a>> {
        if let Kind::Function(function) = self.kind() { Some(function) } else { None }
    }

    pub fn record(self) -> Option<&'a Record<'a>> {
        if let Kind::Record(record) = self.kind() { Some(record) } else { None }
    }

    /// Of an array, a vector or a complex number; any other type is its own.
    pub fn element(self) -> Type<'a> {
        match self.kind() {
            Kind::Array(element, _) | Kind::Vector(element, _) | Kind::Complex(element) => {
                element.with(self.qualifiers)
            }
            _ => self,
        }
    }

    /// The type of the one IR value that holds it, unless it lives in memory.
    pub fn ir(self) -> Option<ir::Type> {
        match self.kind() {
            Kind::Floating(floating) => Some(floating.ir()),
            Kind::Integer { .. } | Kind::Enum(_) | Kind::Pointer(_) => {
                Some(integer_of_size(self.size()?))
            }
            _ => None,
        }
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind(), Kind::Void)
    }

    pub fn is_bool(self) -> bool {
        matches!(self.kind(), Kind::Integer { rank: Rank::Bool, .. })
    }

    pub fn is_integer(self) -> bool {
        self.integer().is_some()
    }

    pub fn is_signed(self) -> bool {
        matches!(self.integer(), Some((_, true)))
    }

    pub fn is_floating(self) -> bool {
        self.floating().is_some()
    }

    pub fn is_real(self) -> bool {
        self.is_integer() || self.is_floating()
    }

    pub fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex(_))
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_real() || self.is_complex()
    }

    pub fn is_pointer(self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), Kind::Vector(..))
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind(), Kind::Array(..))
    }

    pub fn is_function(self) -> bool {
        self.function().is_some()
    }

    pub fn is_unsized_array(self) -> bool {
        matches!(self.kind(), Kind::Array(_, Length::Unknown))
    }

    /// An array's elements are complete, so only a variable length can leave it without a size.
    pub fn is_variable_array(self) -> bool {
        self.is_array() && self.size().is_none() && !self.is_unsized_array()
    }

    pub fn is_complete(self) -> bool {
        self.size().is_some() || self.is_variable_array()
    }

    /// C17 6.7.6p3.
    pub fn is_variably_modified(self) -> bool {
        match self.kind() {
            Kind::Array(inner, _) | Kind::Pointer(inner) => {
                self.is_variable_array() || inner.is_variably_modified()
            }
            _ => false,
        }
    }

    /// C17 6.2.7.
    pub fn is_compatible(self, other: Self) -> bool {
        self.qualifiers == other.qualifiers && self.is_like(other)
    }

    /// Whether they are compatible but for their own qualifiers.
    #[inline]
    pub fn is_like(self, other: Self) -> bool {
        std::ptr::eq(self.data, other.data) || self.is_built_like(other)
    }

    fn is_built_like(self, other: Self) -> bool {
        match (self.kind(), other.kind()) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Enum(a), Kind::Enum(b)) => std::ptr::eq(a, b),
            (Kind::Record(a), Kind::Record(b)) => std::ptr::eq(a, b),
            (Kind::Floating(a), Kind::Floating(b)) => a == b,
            (Kind::Complex(a), Kind::Complex(b)) | (Kind::Pointer(a), Kind::Pointer(b)) => {
                a.is_compatible(b)
            }
            (Kind::Vector(a, m), Kind::Vector(b, n))
            | (Kind::Array(a, Length::Fixed(m)), Kind::Array(b, Length::Fixed(n))) => {
                m == n && a.is_like(b)
            }
            (Kind::Array(a, _), Kind::Array(b, _)) => a.is_like(b),
            (Kind::Function(a), Kind::Function(b)) => a.is_compatible(b),
            _ => self.is_integer() && self.integer() == other.integer(),
        }
    }

    /// Whether an argument of this type is widened when there is no prototype (C17 6.5.2.2p6).
    pub fn is_promotable(self) -> bool {
        self.integer().is_some_and(|(rank, _)| rank < Rank::Int)
            || matches!(self.floating(), Some(Floating::Float | Floating::StoredHalf))
    }
}

impl Function<'_> {
    /// C17 6.7.6.3p15.
    fn is_compatible(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.parameters, other.parameters);
        let is_plain =
            |it: &Self| !it.is_variadic && !it.parameters.iter().any(|ty| ty.is_promotable());
        let parameters_agree = match (self.has_prototype, other.has_prototype) {
            (false, false) => true,
            (true, false) if theirs.is_empty() => is_plain(self),
            (false, true) if mine.is_empty() => is_plain(other),
            _ => {
                (self.is_variadic, mine.len()) == (other.is_variadic, theirs.len())
                    && mine.iter().zip(theirs).all(|(a, b)| a.is_like(*b))
            }
        };
        parameters_agree && self.result.is_like(other.result)
    }
}

pub fn integer_of_size(bytes: u64) -> ir::Type {
    match bytes {
        1 => ir::Type::I8,
        2 => ir::Type::I16,
        4 => ir::Type::I32,
        _ => ir::Type::I64,
    }
}
