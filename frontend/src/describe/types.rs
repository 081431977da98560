//! Turns C's types into the debugger's, each of which is described once.

use super::Homes;
use crate::outline::Outline;
use crate::types::record::Record;
use crate::types::{Enum, Kind, Length, Qualifiers, Rank, Type};
use cranelift_entity::PrimaryMap;
use minicc_mid::debug::{self, Count, Derivation, Encoding, Home, TypeId};
use minicc_mid::ir::Symbol;
use rustc_hash::FxHashMap;

pub struct Types<'d, 'a> {
    outline: &'d Outline<'a>,
    homes: &'d Homes,
    /// The one whose slots hold the lengths of variable-length arrays.
    pub function: Option<Symbol>,
    list: PrimaryMap<TypeId, debug::Type>,
    known: FxHashMap<debug::Type, TypeId>,
    /// A tagged type is known by its address, since it may contain a pointer to itself.
    tagged: FxHashMap<usize, TypeId>,
}

impl<'d, 'a> Types<'d, 'a> {
    pub fn new(outline: &'d Outline<'a>, homes: &'d Homes) -> Self {
        let (list, known, tagged) = Default::default();
        Self { outline, homes, function: None, list, known, tagged }
    }

    pub fn finish(self) -> PrimaryMap<TypeId, debug::Type> {
        self.list
    }

    pub fn describe(&mut self, ty: Type<'a>) -> Option<TypeId> {
        let mut id = match ty.typedef_name() {
            Some(name) => {
                let of = self.structure(ty.unqualified());
                Some(self.intern(debug::Type::Alias { name: name.text().into(), of }))
            }
            // An array's qualifiers are its elements'.
            None if ty.is_array() => return self.structure(ty),
            None => self.structure(ty.unqualified()),
        };
        for (qualifier, derivation) in [
            (Qualifiers::ATOMIC, Derivation::Atomic),
            (Qualifiers::RESTRICT, Derivation::Restrict),
            (Qualifiers::VOLATILE, Derivation::Volatile),
            (Qualifiers::CONST, Derivation::Const),
        ] {
            if ty.is(qualifier) {
                id = Some(self.intern(debug::Type::Derived(derivation, id)));
            }
        }
        id
    }

    /// What a type is, whatever it is called.
    fn structure(&mut self, ty: Type<'a>) -> Option<TypeId> {
        let base =
            |encoding| debug::Type::Base { name: ty.basic_name(), size: ty.bytes(), encoding };
        let described = match ty.kind() {
            Kind::Void => return None,
            Kind::Integer { rank, is_signed } => base(match (rank, is_signed) {
                (Rank::Bool, _) => Encoding::Boolean,
                (Rank::PlainChar | Rank::Char, true) => Encoding::SignedChar,
                (Rank::PlainChar | Rank::Char, false) => Encoding::UnsignedChar,
                (_, true) => Encoding::Signed,
                (_, false) => Encoding::Unsigned,
            }),
            Kind::Floating(_) => base(Encoding::Float),
            Kind::Complex(part) if part.is_floating() => base(Encoding::Complex),
            // DWARF has no complex integers.
            Kind::Complex(part) => self.array(part, Count::Fixed(2), false),
            Kind::Vector(element, lanes) => self.array(element, Count::Fixed(lanes), true),
            Kind::Array(_, length) => self.array(ty.element(), self.count(length), false),
            Kind::Pointer(pointee) => {
                debug::Type::Derived(Derivation::Pointer, self.describe(pointee))
            }
            Kind::Function(function) => debug::Type::Function {
                result: self.describe(function.result),
                parameters: function.parameters.iter().map(|&it| self.describe(it)).collect(),
                has_prototype: function.has_prototype,
                is_variadic: function.is_variadic,
            },
            Kind::Enum(enumeration) => return Some(self.tagged(enumeration, Self::enumeration)),
            Kind::Record(record) => return Some(self.tagged(record, Self::record)),
        };
        Some(self.intern(described))
    }

    fn intern(&mut self, ty: debug::Type) -> TypeId {
        *self.known.entry(ty).or_insert_with_key(|ty| self.list.push(ty.clone()))
    }

    fn tagged<T>(&mut self, ty: &T, describe: fn(&mut Self, &T) -> debug::Type) -> TypeId {
        let address = std::ptr::from_ref(ty).addr();
        if let Some(&known) = self.tagged.get(&address) {
            return known;
        }
        let id = self.list.push(debug::Type::Derived(Derivation::Const, None));
        self.tagged.insert(address, id);
        self.list[id] = describe(self, ty);
        id
    }

    fn array(&mut self, element: Type<'a>, count: Count, is_vector: bool) -> debug::Type {
        debug::Type::Array { element: self.describe(element), count, is_vector }
    }

    fn count(&self, length: Length) -> Count {
        match length {
            Length::Fixed(count) => Count::Fixed(count),
            Length::Variable(counter)
                if let (Some(function), Some(&Home::Slot(slot))) =
                    (self.function, self.homes.get(&counter.id)) =>
            {
                Count::Stored(function, slot)
            }
            _ => Count::Unknown,
        }
    }

    fn enumeration(&mut self, enumeration: &Enum<'a>) -> debug::Type {
        let values = self.outline.enumerators(enumeration).iter();
        debug::Type::Enum {
            name: enumeration.tag.map(|tag| tag.text().into()),
            base: enumeration
                .underlying
                .get()
                .and_then(|&it| Some((self.describe(it)?, it.bytes()))),
            values: values.map(|&(name, value)| (name.text().into(), value)).collect(),
        }
    }

    fn record(&mut self, record: &Record<'a>) -> debug::Type {
        let members = record.members().iter().map(|member| debug::Member {
            name: member.name.map(|name| name.text().into()),
            ty: self.describe(member.ty),
            first_bit: 8 * member.offset + member.bits.map_or(0, |bits| bits.shift.into()),
            width: member.bits.map(|bits| bits.width),
        });
        debug::Type::Record {
            name: record.tag.map(|tag| tag.text().into()),
            is_union: record.is_union,
            size: record.layout.get().map(|layout| layout.size),
            members: members.collect(),
        }
    }
}
