//! Structs, unions and enumerations (C17 6.7.2.1 to 6.7.2.3).

use super::attribute::Attributes;
use super::declarator::{Derived, MAX_OBJECT_SIZE};
use super::specifier::Specified;
use super::{Checked, Meaning, Sema};
use crate::ast::{self, Ident, Specifier};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::tree::Traits;
use crate::types::record::{Field, Layout, Member, Placement, Record, Rules};
use crate::types::{Enum, Kind, Qualifiers, Type};
use minicc_mid::ir::Align;
use std::cell::{Cell, OnceCell};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Struct,
    Union,
    Enum,
}

impl Keyword {
    fn of_record(is_union: bool) -> Self {
        if is_union { Keyword::Union } else { Keyword::Struct }
    }
}

impl<'a> Sema<'a> {
    /// The type that a tag names. One that `declares` it hides any of an outer scope.
    fn tagged(
        &mut self,
        keyword: Keyword,
        tag: Option<Ident<'a>>,
        declares: bool,
    ) -> Checked<Type<'a>> {
        let name = tag.map(|tag| tag.name);
        let known = name.and_then(|name| {
            if declares { self.tags.get_since(self.scope.tags, name) } else { self.tags.get(name) }
        });
        match known.zip(tag) {
            Some((ty, _))
                if ty.record().map_or(Keyword::Enum, |it| Keyword::of_record(it.is_union))
                    == keyword =>
            {
                return Ok(ty);
            }
            Some((ty, tag)) => {
                return self
                    .fail_at(tag.loc, format!("'{}' is already the tag of '{ty}'", tag.name));
            }
            None => {}
        }
        let ty = self.types.tagged(match keyword {
            Keyword::Enum => {
                Kind::Enum(self.arena.alloc(Enum { tag: name, underlying: OnceCell::new() }))
            }
            _ => Kind::Record(self.arena.alloc(Record {
                tag: name,
                is_union: keyword == Keyword::Union,
                defined_at: Cell::new(None),
                is_transparent: Cell::new(false),
                layout: OnceCell::new(),
            })),
        });
        name.inspect(|&name| self.tags.declare(name, ty));
        Ok(ty)
    }

    /// `struct tag;`, which always means a type of the current scope (C17 6.7.2.3p7).
    pub fn forward_declaration(&mut self, record: &'a ast::Record<'a>) {
        _ = self.tagged(Keyword::of_record(record.is_union), record.tag, true);
    }

    fn tag_attributes(
        &mut self,
        leading: ast::Attributes<'a>,
        trailing: ast::Specifiers<'a>,
    ) -> Attributes<'a> {
        let mut attributes = Attributes::default();
        self.read_attributes(leading, &mut attributes);
        self.read_attributes_in(trailing, &mut attributes);
        attributes
    }

    pub fn record(
        &mut self,
        syntax: &'a ast::Record<'a>,
        trailing: ast::Specifiers<'a>,
    ) -> Checked<Type<'a>> {
        let ty =
            self.tagged(Keyword::of_record(syntax.is_union), syntax.tag, syntax.members.is_some())?;
        let (Some(members), Some(record)) = (syntax.members, ty.record()) else { return Ok(ty) };
        if let Some(previous) = record.defined_at.replace(Some(self.here)) {
            return self.conflict(self.here, format!("redefinition of '{ty}'"), previous);
        }
        let mut fields = Vec::new();
        members.iter().for_each(|&member| self.member_declaration(member, &mut fields));
        self.check_flexible_member(&fields, syntax.is_union);

        let mut attributes = self.tag_attributes(syntax.attributes, trailing);
        self.apply_type_attributes(ty, &mut attributes)?;
        record.is_transparent.set(attributes.traits.contains(Traits::TRANSPARENT));
        fields
            .iter_mut()
            .for_each(|field| field.is_packed |= attributes.traits.contains(Traits::PACKED));
        let rules = Rules {
            is_union: syntax.is_union,
            max_align: syntax.pack.map(|bytes| Align::new(bytes.into())),
            requested_align: attributes.details.align,
            unnamed_fields_align: !self.is_gpu(),
        };
        let Placement { size, align, member_align, members } = rules.place(&fields);
        if size > MAX_OBJECT_SIZE {
            return self.fail(format!("'{ty}' is larger than {MAX_OBJECT_SIZE} bytes"));
        }
        let (names, has_const_member) =
            (self.member_names(&members, &fields), members.iter().any(|it| holds_const(it.ty)));
        record.layout.get_or_init(|| Layout {
            size,
            align,
            member_align,
            members: self.list(&members),
            names,
            has_const_member,
        });
        Ok(ty)
    }

    fn member_declaration(
        &mut self,
        declaration: ast::Declaration<'a>,
        fields: &mut Vec<Field<'a>>,
    ) {
        let ast::Declaration::Ordinary(&(specifiers, list)) = declaration else {
            return self.declaration(declaration);
        };
        let Some(&(loc, _)) = specifiers.first() else { return };
        let specified = self.specifiers(specifiers);
        if let (Ok(specified), []) = (&specified, list) {
            let is_anonymous = specifiers
                .iter()
                .any(|it| matches!(it.1, Specifier::Record(ast::Record { tag: None, .. })));
            let unnamed = ast::Declarator { name: None, loc, outermost: None };
            match is_anonymous {
                true => fields.extend(self.field(specified, &unnamed.into()).ok()),
                false => self.report.warn(
                    Warning::MissingDeclarations,
                    loc,
                    "the declaration declares no member",
                ),
            }
        }
        for declared in list {
            match specified.as_ref().ok().and_then(|specified| self.field(specified, declared).ok())
            {
                Some(field) => fields.push(field),
                None => self.lost.extend(declared.declarator.name),
            }
        }
    }

    fn field(
        &mut self,
        specified: &Specified<'a>,
        declared: &ast::Declared<'a>,
    ) -> Checked<Field<'a>> {
        let ast::Declarator { name, loc, .. } = declared.declarator;
        let Derived { ty, attributes, .. } =
            self.declarator(specified, declared.declarator, declared.attributes)?;
        let width = declared
            .width
            .map(|width| self.integer_constant(width, "a bit-field's width"))
            .transpose()?;
        let has_class = specified.storage.is_some() || !specified.is_plain();
        let most = if ty.is_bool() { 1 } else { 8 * i128::from(ty.bytes()) };
        let problem = match width {
            _ if has_class => "a member cannot have a storage class".into(),
            _ if ty.is_variably_modified() => {
                "a member cannot have a variable-length array type".into()
            }
            _ if !ty.is_complete() && !ty.is_unsized_array() => {
                format!("a member cannot have type '{ty}', which has no size")
            }
            Some(_) if !ty.is_integer() || ty.is(Qualifiers::ATOMIC) => {
                format!("a bit-field cannot have type '{ty}'")
            }
            Some(_) if specified.alignas.is_some() => "a bit-field cannot have _Alignas".into(),
            Some(0) if name.is_some() => "a named bit-field cannot have a width of zero".into(),
            Some(width) if !(0..=most).contains(&width) => {
                format!("the width of a bit-field of type '{ty}' must be from 0 to {most}")
            }
            _ => {
                let (is_packed, requested_align) =
                    (attributes.traits.contains(Traits::PACKED), attributes.details.align);
                return Ok(Field {
                    name,
                    loc,
                    ty,
                    width: width.map(|width| width as u64),
                    is_packed,
                    requested_align,
                });
            }
        };
        self.fail_at(loc, problem)
    }

    /// C17 6.7.2.1p18.
    fn check_flexible_member(&self, fields: &[Field<'a>], is_union: bool) {
        for (index, field) in fields.iter().enumerate().filter(|it| it.1.ty.is_unsized_array()) {
            if is_union || index == 0 || index + 1 < fields.len() {
                self.report.error(
                    field.loc,
                    "a flexible array must be the last member of a struct, and not its only one",
                );
            }
        }
    }

    fn member_names(
        &self,
        members: &[Member<'a>],
        fields: &[Field<'a>],
    ) -> &'a [(Name<'a>, usize)] {
        let mut names = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            match (member.name, member.ty.record()) {
                (None, Some(anonymous)) => {
                    names.extend(anonymous.names().iter().map(|it| (it.0, index)))
                }
                (name, _) => names.extend(name.map(|name| (name, index))),
            }
        }
        names.sort_by_key(|it| it.0.number());
        for pair in
            names.windows(2).filter(|pair| pair[0].0 == pair[1].0 && !self.report.has_stopped())
        {
            let field = fields.iter().rfind(|field| field.name == Some(pair[0].0));
            self.report.error(
                field.map_or(self.here, |field| field.loc),
                format!("duplicate member '{}'", pair[0].0),
            );
        }
        self.list(&names)
    }

    pub fn enumeration(
        &mut self,
        syntax: &'a ast::Enum<'a>,
        trailing: ast::Specifiers<'a>,
    ) -> Checked<Type<'a>> {
        let ty = self.tagged(Keyword::Enum, syntax.tag, syntax.enumerators.is_some())?;
        let (Some(enumerators), Kind::Enum(enumeration)) = (syntax.enumerators, ty.kind()) else {
            return Ok(ty);
        };
        let (mut next, mut low, mut high) = (0, 0, 0);
        for &(Ident { name, loc }, given) in enumerators {
            let value = given
                .and_then(|it| self.integer_constant(it, "an enumerator's value").ok())
                .unwrap_or(next);
            if given.is_none() && value == 1 << 31 {
                self.report.error(loc, format!("the value of '{name}' overflows 'int'"));
            }
            (next, low, high) = (value + 1, low.min(value), high.max(value));
            let own = if i32::try_from(value).is_ok() {
                Ok(self.types.int)
            } else {
                self.type_for_range(value.min(0), value, 4)
            };
            let constant = self.at(loc, |sema| Ok(sema.constant(own?, value as u64)))?;
            _ = self.declare_once(name, loc, Meaning::Enumerator(constant));
            self.outline(|outline| outline.add_enumerator(enumeration, name, value));
        }
        let mut attributes = self.tag_attributes(syntax.attributes, trailing);
        let is_short = self.options.short_enums || attributes.traits.contains(Traits::PACKED);
        let underlying = self.apply_type_attributes(
            self.type_for_range(low, high, if is_short { 1 } else { 4 })?,
            &mut attributes,
        )?;
        let underlying = attributes
            .details
            .align
            .map_or(underlying, |align| self.types.realigned(underlying, align));
        if !underlying.is_integer() || enumeration.underlying.set(underlying).is_err() {
            return self.fail(format!("redefinition of '{ty}'"));
        }
        Ok(ty)
    }

    /// The narrowest type of at least `bytes` that holds the range. It is unsigned if it can be.
    fn type_for_range(&self, low: i128, high: i128, bytes: u64) -> Checked<Type<'a>> {
        let holds = |size: &u64| {
            let limit = 1i128 << (8 * size - u64::from(low < 0));
            *size >= bytes && -limit <= low && high < limit
        };
        let size = [1, 2, 4, 8].into_iter().find(holds);
        size.map_or_else(
            || self.fail("no integer type holds all these enumerators"),
            |size| Ok(self.types.sized(size, low < 0)),
        )
    }
}

fn holds_const(ty: Type) -> bool {
    let layout = ty.record().and_then(|record| record.layout.get());
    ty.is(Qualifiers::CONST)
        || layout.is_some_and(|it| it.has_const_member)
        || ty.is_array() && holds_const(ty.element())
}
