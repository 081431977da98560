//! Makes types, with the target's sizes.

use super::*;
use crate::arena::Arena;
use crate::options::Options;

pub struct Types<'a> {
    arena: &'a Arena,
    pointer_size: u64,
    /// By rank, and then by whether they are signed.
    integers: [[Type<'a>; 2]; 7],
    floats: [Type<'a>; 6],
    pub void: Type<'a>,
    pub bool: Type<'a>,
    pub char: Type<'a>,
    pub int: Type<'a>,
    pub unsigned: Type<'a>,
    pub size: Type<'a>,
    pub ptrdiff: Type<'a>,
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Arena, options: &Options) -> Self {
        use {Floating::*, Rank::*};
        let pointer_size = options.platform.pointer().bytes().into();
        let basic = |kind, size: Option<u64>| {
            let align = Align::new(size.unwrap_or(1));
            let data =
                TypeData { kind, size, align, realigned: None, typedef_name: None, weight: 1 };
            Type { data: arena.alloc(data), qualifiers: Qualifiers::empty() }
        };
        let integers = [
            (Bool, 1),
            (PlainChar, 1),
            (Char, 1),
            (Short, 2),
            (Int, 4),
            (Long, pointer_size),
            (LongLong, 8),
        ]
        .map(|(rank, size)| {
            [false, true].map(|is_signed| basic(Kind::Integer { rank, is_signed }, Some(size)))
        });
        let floats = [StoredHalf, BFloat, Half, Float, Double, LongDouble]
            .map(|floating| basic(Kind::Floating(floating), Some(floating.ir().bytes().into())));
        let [size, ptrdiff] = integers[if pointer_size == 4 { Int } else { Long } as usize];
        let [unsigned, int] = integers[Int as usize];
        let (void, bool) = (basic(Kind::Void, None), integers[Bool as usize][0]);
        let char = integers[PlainChar as usize][usize::from(options.char_is_signed())];
        Self {
            arena,
            pointer_size,
            integers,
            floats,
            void,
            bool,
            char,
            int,
            unsigned,
            size,
            ptrdiff,
        }
    }

    pub fn integer(&self, rank: Rank, is_signed: bool) -> Type<'a> {
        self.integers[rank as usize][usize::from(is_signed)]
    }

    /// As `intN_t` or `uintN_t`.
    pub fn sized(&self, bytes: u64, is_signed: bool) -> Type<'a> {
        let mut ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::Long].into_iter();
        let rank = ranks.find(|&rank| self.integer(rank, true).bytes() == bytes);
        self.integer(rank.unwrap_or(Rank::LongLong), is_signed)
    }

    pub fn floating(&self, floating: Floating) -> Type<'a> {
        self.floats[floating as usize]
    }

    pub fn pointer(&self, pointee: Type<'a>) -> Type<'a> {
        self.make(
            Kind::Pointer(pointee),
            Some(self.pointer_size),
            Align::new(self.pointer_size),
            pointee.weight(),
        )
    }

    pub fn array(&self, element: Type<'a>, length: Length<'a>) -> Type<'a> {
        let count = if let Length::Fixed(count) = length { Some(count) } else { None };
        let size = count.zip(element.size()).map(|(count, each)| count.saturating_mul(each));
        self.make(
            Kind::Array(element.unqualified(), length),
            size,
            element.align(),
            element.weight(),
        )
        .with(element.qualifiers)
    }

    pub fn complex(&self, part: Type<'a>) -> Type<'a> {
        self.make(
            Kind::Complex(part.unqualified()),
            Some(2 * part.bytes()),
            part.natural_align(),
            1,
        )
    }

    pub fn vector(&self, element: Type<'a>, lanes: u64) -> Type<'a> {
        let size = lanes * element.bytes();
        // AAPCS aligns no vector to more than 8.
        let align = Align::new(if self.pointer_size == 4 { size.min(8) } else { size });
        self.make(Kind::Vector(element.unqualified(), lanes), Some(size), align, 1)
            .with(element.qualifiers)
    }

    pub fn function(&self, function: Function<'a>) -> Type<'a> {
        let weights = function.parameters.iter().map(|parameter| parameter.weight());
        let weight = weights.fold(function.result.weight(), u32::saturating_add);
        self.make(Kind::Function(self.arena.alloc(function)), None, Align::BYTE, weight)
    }

    pub fn tagged(&self, kind: Kind<'a>) -> Type<'a> {
        self.make(kind, None, Align::BYTE, 0)
    }

    pub fn realigned(&self, ty: Type<'a>, align: Align) -> Type<'a> {
        Type { data: self.arena.alloc(TypeData { realigned: Some(align), ..*ty.data }), ..ty }
    }

    /// The same type, which messages will call by this name.
    pub fn named(&self, ty: Type<'a>, name: Name<'a>) -> Type<'a> {
        Type { data: self.arena.alloc(TypeData { typedef_name: Some(name), ..*ty.data }), ..ty }
    }

    /// C17 6.2.7p3: all that either of two compatible types says.
    pub fn composite(&self, a: Type<'a>, b: Type<'a>) -> Type<'a> {
        let merged = match (a.kind(), b.kind()) {
            _ if std::ptr::eq(a.data, b.data) => a,
            (Kind::Pointer(x), Kind::Pointer(y)) => self.pointer(self.composite(x, y)),
            (Kind::Array(x, first), Kind::Array(y, second)) => {
                let prefers_second =
                    matches!(first, Length::Unknown) || matches!(second, Length::Fixed(_));
                self.array(self.composite(x, y), if prefers_second { second } else { first })
            }
            (Kind::Function(x), Kind::Function(y)) => {
                let mut function = if x.has_prototype { *x } else { *y };
                function.result = self.composite(x.result, y.result);
                if x.has_prototype && y.has_prototype {
                    let pairs = x.parameters.iter().zip(y.parameters);
                    function.parameters = self
                        .arena
                        .alloc_slice_fill_iter(pairs.map(|(&p, &q)| self.composite(p, q)));
                }
                self.function(function)
            }
            _ => a,
        };
        merged.with(a.qualifiers)
    }

    fn make(&self, kind: Kind<'a>, size: Option<u64>, align: Align, inner_weight: u32) -> Type<'a> {
        let weight = inner_weight.saturating_add(1);
        let data = TypeData { kind, size, align, realigned: None, typedef_name: None, weight };
        Type { data: self.arena.alloc(data), qualifiers: Qualifiers::empty() }
    }
}
