//! The DWARF entries for types.

use super::dwarf::{Entry, Value, Writer, operation};
use super::frames::Frames;
use gimli::constants::*;
use minicc_mid::debug::{Count, Derivation, Encoding, Member, Type};
use std::fmt;

pub fn write(out: &mut Writer, ty: &Type, frames: &Frames) -> fmt::Result {
    match *ty {
        Type::Base { ref name, size, encoding } => out.leaf(
            Entry::new(DW_TAG_base_type)
                .named(&name[..])
                .with(DW_AT_byte_size, Value::Unsigned(size))
                .with(DW_AT_encoding, Value::Unsigned(code_of(encoding).0.into())),
        ),
        Type::Alias { ref name, of } => {
            out.leaf(Entry::new(DW_TAG_typedef).named(&name[..]).typed(of))
        }
        Type::Derived(derivation, of) => {
            let size = (derivation == Derivation::Pointer).then_some(out.pointer_bytes.into());
            out.leaf(
                Entry::new(tag_of(derivation))
                    .typed(of)
                    .with(DW_AT_byte_size, size.map(Value::Unsigned)),
            )
        }
        Type::Array { element, count, is_vector } => {
            let count = match count {
                Count::Unknown => None,
                Count::Fixed(count) => Some(Value::Unsigned(count)),
                Count::Stored(function, slot) => frames
                    .address(function, slot)
                    .map(|it| Value::Expression(it + &operation(DW_OP_deref))),
            };
            out.open(
                Entry::new(DW_TAG_array_type).typed(element).flag(DW_AT_GNU_vector, is_vector),
            )?;
            out.leaf(Entry::new(DW_TAG_subrange_type).with(DW_AT_count, count))?;
            out.close()
        }
        Type::Record { ref name, is_union, size, ref members } => {
            let tag = if is_union { DW_TAG_union_type } else { DW_TAG_structure_type };
            out.open(tagged(tag, name, size))?;
            members.iter().try_for_each(|it| out.leaf(member(it)))?;
            out.close()
        }
        Type::Enum { ref name, base, ref values } => {
            let (base, size) = base.unzip();
            out.open(tagged(DW_TAG_enumeration_type, name, size).typed(base))?;
            for (name, value) in values {
                let value =
                    u64::try_from(*value).map_or(Value::Signed(*value as i64), Value::Unsigned);
                out.leaf(
                    Entry::new(DW_TAG_enumerator).named(&name[..]).with(DW_AT_const_value, value),
                )?;
            }
            out.close()
        }
        Type::Function { result, ref parameters, has_prototype, is_variadic } => {
            out.open(
                Entry::new(DW_TAG_subroutine_type)
                    .typed(result)
                    .flag(DW_AT_prototyped, has_prototype),
            )?;
            parameters
                .iter()
                .try_for_each(|&ty| out.leaf(Entry::new(DW_TAG_formal_parameter).typed(ty)))?;
            if is_variadic {
                out.leaf(Entry::new(DW_TAG_unspecified_parameters))?;
            }
            out.close()
        }
    }
}

fn tagged(tag: DwTag, name: &Option<String>, size: Option<u64>) -> Entry<'_> {
    Entry::new(tag)
        .named(name.as_deref())
        .with(DW_AT_byte_size, size.map(Value::Unsigned))
        .flag(DW_AT_declaration, size.is_none())
}

fn member(member: &Member) -> Entry<'_> {
    let entry = Entry::new(DW_TAG_member).named(member.name.as_deref()).typed(member.ty);
    match member.width {
        None => entry.with(DW_AT_data_member_location, Value::Unsigned(member.first_bit / 8)),
        Some(width) => entry
            .with(DW_AT_data_bit_offset, Value::Unsigned(member.first_bit))
            .with(DW_AT_bit_size, Value::Unsigned(width.into())),
    }
}

fn code_of(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
        Encoding::Complex => DW_ATE_complex_float,
    }
}

fn tag_of(derivation: Derivation) -> DwTag {
    match derivation {
        Derivation::Pointer => DW_TAG_pointer_type,
        Derivation::Const => DW_TAG_const_type,
        Derivation::Volatile => DW_TAG_volatile_type,
        Derivation::Restrict => DW_TAG_restrict_type,
        Derivation::Atomic => DW_TAG_atomic_type,
    }
}
