//! Structs and unions, and where the ABI puts their members (AAPCS 5.3 and 8.1.7).

use super::Type;
use crate::name::Name;
use minicc_mid::ir::{Align, Loc};
use std::cell::{Cell, OnceCell};
use std::ops::Range;

pub struct Record<'a> {
    pub tag: Option<Name<'a>>,
    pub is_union: bool,
    /// Where its definition starts, as soon as that has been seen.
    pub defined_at: Cell<Option<Loc>>,
    /// GNU: a parameter of this union type accepts any of its members' types.
    pub is_transparent: Cell<bool>,
    pub layout: OnceCell<Layout<'a>>,
}

pub struct Layout<'a> {
    pub size: u64,
    pub align: Align,
    pub member_align: Align,
    /// Without the unnamed bit-fields.
    pub members: &'a [Member<'a>],
    /// Sorted by name, for searching: the member that has each name, or holds one that has.
    pub names: &'a [(Name<'a>, usize)],
    pub has_const_member: bool,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub name: Option<Name<'a>>,
    pub ty: Type<'a>,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub align: Align,
}

/// Where a bit-field lies in the `bytes` that are read and written to reach it.
#[derive(Clone, Copy)]
pub struct BitField {
    pub bytes: u8,
    pub shift: u8,
    pub width: u8,
}

impl<'a> Record<'a> {
    pub fn members(&self) -> &'a [Member<'a>] {
        self.layout.get().map_or(&[], |layout| layout.members)
    }

    pub fn names(&self) -> &'a [(Name<'a>, usize)] {
        self.layout.get().map_or(&[], |layout| layout.names)
    }

    /// The index of the member called `name`, or of the anonymous one that holds it.
    pub fn find(&self, name: Name) -> Option<usize> {
        let place = self.names().binary_search_by_key(&name.number(), |it| it.0.number());
        place.ok().map(|place| self.names()[place].1)
    }
}

/// A member as it was declared.
pub struct Field<'a> {
    pub name: Option<Name<'a>>,
    pub loc: Loc,
    pub ty: Type<'a>,
    pub width: Option<u64>,
    pub is_packed: bool,
    pub requested_align: Option<Align>,
}

pub struct Rules {
    pub is_union: bool,
    /// From `#pragma pack`.
    pub max_align: Option<Align>,
    pub requested_align: Option<Align>,
    /// AAPCS lets even an unnamed bit-field align the whole.
    pub unnamed_fields_align: bool,
}

pub struct Placement<'a> {
    pub size: u64,
    pub align: Align,
    pub member_align: Align,
    pub members: Vec<Member<'a>>,
}

impl Rules {
    pub fn place<'a>(&self, fields: &[Field<'a>]) -> Placement<'a> {
        let (mut end, mut member_align) = (0, Align::BYTE);
        let mut spans = Vec::with_capacity(fields.len());
        for field in fields {
            let start = if self.is_union { 0 } else { self.first_bit(field, end) };
            let span = start..start + field.width.unwrap_or(8 * field.ty.bytes());
            end = end.max(span.end);
            spans.push(span);
            if field.width.is_none() || field.name.is_some() || self.unnamed_fields_align {
                member_align = member_align.max(self.align_of(field));
            }
        }
        let align = member_align.max(self.requested_align.unwrap_or(Align::BYTE));
        let size = end.div_ceil(8).next_multiple_of(align.bytes());
        Placement { size, align, member_align, members: self.members(fields, &spans, size) }
    }

    fn align_of(&self, field: &Field) -> Align {
        if field.width == Some(0) {
            return field.ty.align();
        }
        // For a bit-field, `#pragma pack` overrides the attribute, in gcc and in clang.
        let is_packed = field.is_packed && (field.width.is_none() || self.max_align.is_none());
        let own = if is_packed { Align::BYTE } else { field.ty.align() };
        let align = own.max(field.requested_align.unwrap_or(Align::BYTE));
        self.max_align.map_or(align, |max| align.min(max))
    }

    fn first_bit(&self, field: &Field, free: u64) -> u64 {
        let unit = 8 * self.align_of(field).bytes();
        let Some(width @ 1..) = field.width else { return free.next_multiple_of(unit) };
        let free = field
            .requested_align
            .map_or(free, |align| free.next_multiple_of(unit.min(8 * align.bytes())));
        let may_straddle = field.is_packed || self.max_align.is_some();
        let container = 8 * field.ty.align().bytes();
        let fits = free % container + width <= 8 * field.ty.bytes();
        if fits || may_straddle { free } else { free.next_multiple_of(container) }
    }

    fn members<'a>(
        &self,
        fields: &[Field<'a>],
        spans: &[Range<u64>],
        size: u64,
    ) -> Vec<Member<'a>> {
        // A run of bit-fields is one memory location (C17 3.14), and may be accessed as a whole.
        let ends_run =
            |index: &usize| !self.is_union && fields[*index].width.is_none_or(|width| width == 0);
        let mut run = 0..0;
        let mut members = Vec::with_capacity(fields.len());
        for (index, (field, span)) in fields.iter().zip(spans).enumerate() {
            let (mut offset, mut bits) = (span.start / 8, None);
            if ends_run(&index) {
                run = span.end / 8..0;
            } else if field.width.is_some() {
                if run.end == 0 {
                    run.end = (index..fields.len())
                        .find(ends_run)
                        .map_or(size, |next| spans[next].start / 8);
                }
                let unit = access_unit(span, field.ty.bytes(), &run);
                let (bytes, shift) =
                    ((unit.end - unit.start) as u8, (span.start - 8 * unit.start) as u8);
                (offset, bits) = (
                    unit.start,
                    Some(BitField { bytes, shift, width: (span.end - span.start) as u8 }),
                );
            }
            if field.name.is_some() || field.width.is_none() {
                members.push(Member {
                    name: field.name,
                    ty: field.ty,
                    offset,
                    bits,
                    align: self.align_of(field),
                });
            }
        }
        members
    }
}

/// An aligned word that holds the `bits` and stays within `allowed`, or else just their bytes.
fn access_unit(bits: &Range<u64>, declared: u64, allowed: &Range<u64>) -> Range<u64> {
    let needed = bits.start / 8..bits.end.div_ceil(8);
    let around = |size: u64| needed.start / size * size..needed.start / size * size + size;
    let suits = |unit: &Range<u64>| {
        needed.end <= unit.end && allowed.start <= unit.start && unit.end <= allowed.end
    };
    [declared.min(4), declared].map(around).into_iter().find(suits).unwrap_or(needed)
}
