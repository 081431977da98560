//! Initializers (C17 6.7.9): flattens braces and designators into a list of offsets and values.
//!
//! Within one pair of braces, a stack of cursors says which subobject comes next. A designator
//! rebuilds the stack, and a scalar that meets an aggregate deepens it.

use super::convert::Purpose;
use super::{Checked, Level, Reported, Sema, Typed};
use crate::ast::{self, Designator};
use crate::diagnostic::Warning;
use crate::tree::{
    Datum, Definition, Entry, ExprKind, Image, Initializer, Object, Storage, Traits,
};
use crate::types::record::BitField;
use crate::types::{Kind, Length, Qualifiers, Type};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// Each element of a `[first ... last]` range costs an entry.
const MAX_RANGE_ENTRIES: u64 = 1 << 22;
/// Above this many constants, copying a template is shorter than storing each.
const MAX_STORED_CONSTANTS: usize = 16;
/// A list of this many numbers may be a file, as `xxd -i` writes one, and is worth a short cut.
const MIN_EMBEDDED: usize = 1024;

#[derive(Clone, Copy)]
struct Subobject<'a> {
    ty: Type<'a>,
    offset: u64,
    bits: Option<BitField>,
}

struct Cursor<'a> {
    within: Subobject<'a>,
    index: u64,
}

/// The `extra` elements before the one at which the cursors stand get the same values.
struct Range {
    extra: u64,
    stride: u64,
}

#[derive(Default)]
struct Flattened<'a> {
    entries: Vec<Entry<'a>>,
    /// Just past the last byte that has a value.
    end: u64,
    overwrites: bool,
    /// The member that each union holds, by the union's offset and identity.
    union_members: FxHashMap<(u64, usize), u64>,
}

impl<'a> Cursor<'a> {
    fn subobject(&self) -> Option<Subobject<'a>> {
        let Subobject { ty, offset, .. } = self.within;
        let count = match ty.kind() {
            Kind::Record(record) => {
                let member = record.members().get(self.index as usize)?;
                return Some(Subobject {
                    ty: member.ty,
                    offset: offset + member.offset,
                    bits: member.bits,
                });
            }
            Kind::Array(_, Length::Fixed(count)) | Kind::Vector(_, count) => count,
            _ => u64::MAX,
        };
        (self.index < count).then(|| Subobject {
            ty: ty.element(),
            offset: offset + self.index * ty.element().bytes(),
            bits: None,
        })
    }

    fn advance(&mut self) {
        let is_union = self.within.ty.record().is_some_and(|record| record.is_union);
        self.index = if is_union { u32::MAX.into() } else { self.index + 1 };
    }
}

impl<'a> Flattened<'a> {
    fn push(&mut self, at: Subobject<'a>, value: Typed<'a>) {
        self.overwrites |= at.offset < self.end;
        self.end =
            self.end.max(at.offset + at.bits.map_or(value.ty.bytes(), |bits| bits.bytes.into()));
        self.entries.push(Entry::Value { offset: at.offset, bits: at.bits, value });
    }

    /// A subobject that is initialized as a whole forgets what earlier designators put in it.
    fn clear(&mut self, whole: Subobject<'a>) {
        if whole.offset < self.end {
            self.overwrites = true;
            self.entries.push(Entry::Zeros { offset: whole.offset, size: whole.ty.bytes() });
        }
    }

    fn select_member(&mut self, cursor: &Cursor<'a>) {
        if let Some(union) = cursor.within.ty.record().filter(|record| record.is_union) {
            let key = (cursor.within.offset, std::ptr::from_ref(union).addr());
            if self.union_members.insert(key, cursor.index).unwrap_or(0) != cursor.index {
                self.clear(cursor.within);
            }
        }
    }
}

fn has_subobjects(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Record(_) | Kind::Array(..) | Kind::Vector(..))
}

/// The value of a decimal or hexadecimal number that has no suffix and no designator.
fn plain_number(element: &ast::Element) -> Option<u32> {
    let (None, ast::Initializer::Single(value)) = (element.designators, element.initializer) else {
        return None;
    };
    let ast::ExprKind::Number(number) = value.kind else { return None };
    match number.bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&number.text()[2..], 16).ok(),
        [b'0', _, ..] => None,
        _ => number.text().parse().ok(),
    }
}

/// Whether `value` is a string literal that can fill an array of this type (C17 6.7.9p14).
fn is_string_for(ty: Type, value: Typed) -> bool {
    let is_string = matches!(value.kind, ExprKind::Object(object) if object.has(Traits::STRING));
    is_string
        && ty.is_array()
        && ty.element().is_integer()
        && ty.element().size() == value.ty.element().size()
}

impl<'a> Sema<'a> {
    pub fn define_static(
        &mut self,
        object: &'a Object<'a>,
        initializer: ast::Initializer<'a>,
    ) -> Checked<()> {
        if !matches!(object.definition.get(), Definition::Elsewhere) {
            return self.conflict(
                self.here,
                format!("redefinition of '{}'", object.text()),
                object.loc.get(),
            );
        }
        object.loc.set(self.here);
        let flat = self.flatten(object, initializer)?;
        match self.image(&flat.entries, object.ty.get().bytes().max(flat.end)) {
            Ok(image) => object.definition.set(Definition::Data(image)),
            Err((loc, message)) => return self.fail_at(loc, message),
        }
        Ok(())
    }

    pub fn automatic_initializer(
        &mut self,
        object: &'a Object<'a>,
        initializer: ast::Initializer<'a>,
    ) -> Checked<&'a Initializer<'a>> {
        let Flattened { mut entries, end, overwrites, .. } = self.flatten(object, initializer)?;
        let ty = object.ty.get();
        if end > ty.bytes() {
            return self.fail_at(
                initializer.loc(),
                "only a static object's flexible array member can be initialized",
            );
        }
        let filled = |entry: &Entry| {
            if let Entry::Value { bits: None, value, .. } = entry { value.ty.bytes() } else { 0 }
        };
        let covered: u64 = entries.iter().map(filled).sum();
        let is_dense = entries.len() > MAX_STORED_CONSTANTS && 4 * covered >= ty.bytes();
        if let Some(image) = is_dense
            .then(|| self.image(&entries, ty.bytes()).ok())
            .flatten()
            .filter(|it| !it.contents.is_empty())
        {
            let template = self.new_object(None, ty.with(Qualifiers::CONST), Storage::Private);
            template.definition.set(Definition::Data(image));
            return Ok(self.initializer_of(self.load(self.place_of(template))));
        }
        let starts_as_zeros = overwrites || covered < ty.bytes() || is_dense;
        if starts_as_zeros && !overwrites {
            entries.retain(
                |entry| !matches!(entry, Entry::Value { value, .. } if value.constant() == Some(0)),
            );
        }
        Ok(self.arena.alloc(Initializer { starts_as_zeros, entries: self.list(&entries) }))
    }

    pub fn initializer_of(&self, value: Typed<'a>) -> &'a Initializer<'a> {
        self.arena.alloc(Initializer {
            starts_as_zeros: false,
            entries: self.list(&[Entry::Value { offset: 0, bits: None, value }]),
        })
    }

    /// C17 6.5.2.5.
    pub fn compound_literal(
        &mut self,
        name: &'a ast::TypeName<'a>,
        initializer: ast::Initializer<'a>,
    ) -> Checked<Typed<'a>> {
        let first_length = self.lengths.len();
        let ty = self.type_name(name)?;
        if matches!(self.scope.level, Level::Prelude | Level::File) {
            let object = self.new_object(None, ty, Storage::Private);
            return self.define_static(object, initializer).map(|()| self.place_of(object));
        }
        let (object, lengths) =
            (self.new_object(None, ty, Storage::Automatic), self.lengths.split_off(first_length));
        let initializer = self.automatic_initializer(object, initializer)?;
        let literal = self.node(ExprKind::Literal(object, initializer), object.ty.get());
        Ok(if lengths.is_empty() {
            literal
        } else {
            self.deref(self.after(&lengths, self.address(literal, literal.ty)), literal.ty)
        })
    }

    /// Also gives an array of unknown length its length.
    fn flatten(
        &mut self,
        object: &'a Object<'a>,
        initializer: ast::Initializer<'a>,
    ) -> Checked<Flattened<'a>> {
        let (ty, mut flat) = (object.ty.get(), Flattened::default());
        if ty.size().is_none() && !(ty.is_unsized_array() && ty.element().size().is_some()) {
            return self.fail(format!("cannot initialize '{ty}', whose size is not known"));
        }
        let whole = Subobject { ty, offset: 0, bits: None };
        let count = match initializer {
            ast::Initializer::Braced((_, elements)) => self.braced(whole, elements, &mut flat)?,
            ast::Initializer::Single(value) => {
                self.expr(value).and_then(|value| self.single(whole, value, &mut flat))?
            }
        };
        if ty.is_unsized_array() {
            object.ty.set(self.fixed_array(ty.element(), count.into())?);
        }
        if flat.end > super::declarator::MAX_OBJECT_SIZE {
            return self.fail("the initializer is too large");
        }
        Ok(flat)
    }

    /// Like `braced`, gives the number of elements that an array has been given.
    fn single(
        &self,
        target: Subobject<'a>,
        value: Typed<'a>,
        flat: &mut Flattened<'a>,
    ) -> Checked<u64> {
        if !target.ty.is_array() {
            flat.push(
                target,
                self.convert_as_if_assigned(self.rvalue(value)?, target.ty, Purpose::Initializing)?,
            );
            return Ok(1);
        }
        // GNU: so can a compound literal.
        let is_literal =
            value.object().is_some_and(|it| it.name.is_none()) && value.ty.is_like(target.ty);
        if !is_string_for(target.ty, value) && !is_literal {
            return self.fail_at(
                value.loc,
                format!("an array of type '{}' needs a list in braces, or a string", target.ty),
            );
        }
        let (size, unit) =
            (target.ty.size().unwrap_or(u64::MAX), target.ty.element().bytes().max(1));
        if value.ty.bytes() - unit.min(value.ty.bytes()) > size {
            self.report.warn(
                Warning::ExcessInitializers,
                value.loc,
                format!("the string is too long for '{}'", target.ty),
            );
        }
        let count = value.ty.bytes().min(size) / unit;
        flat.clear(target);
        flat.push(
            target,
            self.load(self.part(
                value,
                0,
                None,
                self.types.array(value.ty.element(), Length::Fixed(count)),
            )),
        );
        Ok(count)
    }

    fn braced(
        &mut self,
        whole: Subobject<'a>,
        elements: &'a [ast::Element<'a>],
        flat: &mut Flattened<'a>,
    ) -> Checked<u64> {
        if !has_subobjects(whole.ty) {
            return self.braced_scalar(whole, elements, flat);
        }
        flat.clear(whole);
        if let Some(data) = self.embedded_data(whole, elements) {
            flat.push(whole, data);
            return Ok(elements.len() as u64);
        }
        let mut cursors: SmallVec<[Cursor; 4]> = smallvec![Cursor { within: whole, index: 0 }];
        let (mut count, mut result) = (0, Ok(()));
        for (position, element) in elements.iter().enumerate() {
            let ranges = element
                .designators
                .map_or(Ok(Vec::new()), |path| self.designate(path, &mut cursors, flat))?;
            let first_entry = flat.entries.len();
            let value = match element.initializer {
                ast::Initializer::Single(value) => self.expr(value).map(Some),
                ast::Initializer::Braced(_) => Ok(None),
            };
            match value {
                Ok(Some(string))
                    if position == 0
                        && element.designators.is_none()
                        && is_string_for(whole.ty, string) =>
                {
                    count = self.single(whole, string, flat)?;
                    cursors[0].index = u64::MAX;
                    continue;
                }
                Ok(value) => {
                    result =
                        result.and(self.element(element.initializer, value, &mut cursors, flat))
                }
                Err(reported) => result = Err(reported),
            }
            ranges
                .iter()
                .rev()
                .try_for_each(|range| self.repeat_entries(first_entry, range, flat))?;
            count = count.max(cursors[0].index.saturating_add(1).min(u32::MAX.into()));
            cursors
                .last_mut()
                .into_iter()
                .filter(|it| it.subobject().is_some())
                .for_each(Cursor::advance);
            while let [.., outer, inner] = &mut cursors[..]
                && inner.subobject().is_none()
            {
                outer.advance();
                cursors.pop();
            }
        }
        result.map(|()| count)
    }

    /// Turns a long list of plain numbers, which all fit, into an array with no node for each.
    fn embedded_data(
        &mut self,
        whole: Subobject<'a>,
        elements: &[ast::Element<'a>],
    ) -> Option<Typed<'a>> {
        if elements.len() < MIN_EMBEDDED || !whole.ty.is_array() {
            return None;
        }
        let count = elements.len() as u64;
        let last = Cursor { within: whole, index: count - 1 }.subobject();
        let unit = last.filter(|it| it.ty.is_integer() && !it.ty.is_bool())?.ty.bytes();
        let mut bytes = Vec::new();
        for element in elements {
            let number = plain_number(element).filter(|&it| unit >= 4 || it >> (8 * unit) == 0)?;
            bytes.extend_from_slice(&u128::from(number).to_le_bytes()[..unit as usize]);
        }
        let ty = self.types.array(self.types.sized(unit, false), Length::Fixed(count));
        let contents = self.list(&[(0, Datum::Bytes(self.list(&bytes)))]);
        let template = self.new_object(None, ty.with(Qualifiers::CONST), Storage::Private);
        template
            .definition
            .set(Definition::Data(self.arena.alloc(Image { size: count * unit, contents })));
        Some(self.load(self.place_of(template)))
    }

    fn braced_scalar(
        &mut self,
        whole: Subobject<'a>,
        elements: &'a [ast::Element<'a>],
        flat: &mut Flattened<'a>,
    ) -> Checked<u64> {
        if let Some(extra) = elements.get(1) {
            self.report.warn(
                Warning::ExcessInitializers,
                extra.initializer.loc(),
                format!("too many initializers for '{}'", whole.ty),
            );
        }
        match elements.first().map(|first| (first.designators, first.initializer)) {
            None => self.single(whole, self.int(0), flat),
            Some((Some(_), value)) => {
                self.fail_at(value.loc(), format!("'{}' has no parts to designate", whole.ty))
            }
            Some((None, ast::Initializer::Single(value))) => {
                self.expr(value).and_then(|value| self.single(whole, value, flat))
            }
            Some((None, ast::Initializer::Braced((_, inner)))) => self.braced(whole, inner, flat),
        }
    }

    /// Initializes the subobject at the cursors, or its first scalar if its braces were left out.
    fn element(
        &mut self,
        syntax: ast::Initializer<'a>,
        value: Option<Typed<'a>>,
        cursors: &mut SmallVec<[Cursor<'a>; 4]>,
        flat: &mut Flattened<'a>,
    ) -> Checked<()> {
        while let Some(target) = cursors.last().and_then(Cursor::subobject) {
            let takes_whole = |value: Typed<'a>| {
                is_string_for(target.ty, value)
                    || !target.ty.is_array() && value.ty.is_like(target.ty)
            };
            match (syntax, value) {
                (_, Some(value)) if has_subobjects(target.ty) && !takes_whole(value) => {
                    cursors.push(Cursor { within: target, index: 0 })
                }
                (_, Some(value)) => return self.single(target, value, flat).map(drop),
                (ast::Initializer::Braced(&(open, inner)), _) => {
                    return self.at(open, |sema| sema.braced(target, inner, flat)).map(drop);
                }
                (ast::Initializer::Single(_), None) => return Err(Reported),
            }
        }
        self.report.warn(
            Warning::ExcessInitializers,
            syntax.loc(),
            format!("too many initializers for '{}'", cursors[0].within.ty),
        );
        Ok(())
    }

    /// Moves the cursors to the subobject that `path` names.
    fn designate(
        &mut self,
        path: &[Designator<'a>],
        cursors: &mut SmallVec<[Cursor<'a>; 4]>,
        flat: &mut Flattened<'a>,
    ) -> Checked<Vec<Range>> {
        let (mut within, mut ranges) = (cursors[0].within, Vec::new());
        cursors.clear();
        let mut steps = path.iter().peekable();
        while let Some(&&step) = steps.peek() {
            let (index, is_done) = match step {
                Designator::Member(member) => {
                    let (index, found) =
                        self.at(member.loc, |sema| sema.find_member(within.ty, member.name))?;
                    (index as u64, found.name.is_some())
                }
                Designator::Index(first, last) => {
                    let low = self.designated_index(within, first)?;
                    let high = last.map_or(Ok(low), |last| self.designated_index(within, last))?;
                    let Some(extra) = high.checked_sub(low) else {
                        return self.fail_at(first.loc, "the range is empty");
                    };
                    ranges.extend(
                        (extra > 0).then_some(Range { extra, stride: within.ty.element().bytes() }),
                    );
                    (high, true)
                }
            };
            let cursor = Cursor { within, index };
            flat.select_member(&cursor);
            within = cursor.subobject().ok_or(Reported)?;
            cursors.push(cursor);
            steps.next_if(|_| is_done);
        }
        Ok(ranges)
    }

    fn designated_index(
        &mut self,
        within: Subobject<'a>,
        index: &'a ast::Expr<'a>,
    ) -> Checked<u64> {
        let value = i32::try_from(self.integer_constant(index, "a designator")?)
            .ok()
            .and_then(|it| u64::try_from(it).ok());
        match value
            .filter(|&index| within.ty.is_array() && Cursor { within, index }.subobject().is_some())
        {
            Some(value) => Ok(value),
            None => self.fail_at(index.loc, format!("'{}' has no such element", within.ty)),
        }
    }

    /// Copies the entries from `first` on to the earlier elements of a range. Effects happen once.
    fn repeat_entries(&self, first: usize, range: &Range, flat: &mut Flattened<'a>) -> Checked<()> {
        if range.extra * (flat.entries.len() - first) as u64 + first as u64 > MAX_RANGE_ENTRIES {
            return self.fail(format!(
                "ranges of designators exceed the limit of {MAX_RANGE_ENTRIES} elements"
            ));
        }
        let mut model = flat.entries[first..].to_vec();
        for (original, copy) in flat.entries[first..].iter_mut().zip(&mut model) {
            if let (Entry::Value { value, .. }, Entry::Value { value: reused, .. }) =
                (original, copy)
                && value.has_effects
            {
                let kept = self.temporary(value.ty);
                (*value, *reused) = (self.assign(kept, value), self.load(kept));
            }
        }
        flat.overwrites = true;
        for distance in (1..=range.extra)
            .rev()
            .map(|steps| steps * range.stride)
            .take_while(|_| !model.is_empty())
        {
            flat.entries.extend(model.iter().map(|&(mut entry)| {
                let (Entry::Value { offset, .. } | Entry::Zeros { offset, .. }) = &mut entry;
                *offset -= distance;
                entry
            }));
        }
        Ok(())
    }
}
