//! Evaluates the initializer of a static object (C17 6.6), into the bytes and addresses that the
//! linker will put in memory. Arithmetic is folded already; what remains here involves addresses,
//! or reads a constant object, as gcc and clang allow.

use super::build::fold_op;
use super::{Sema, Typed};
use crate::ast::LogicalOp;
use crate::tree::{Datum, Definition, Entry, ExprKind, Image, Object, Traits};
use crate::types::record::BitField;
use crate::types::{Qualifiers, Type};
use minicc_mid::ir::{Loc, Op};
use std::collections::BTreeMap;
use std::ops::Range;

/// Memory is kept in pages, so that a huge array with a few values in it stays small.
const PAGE: u64 = 256;
/// Constants made of two copies of the one before would otherwise fill the host's memory.
const MAX_CONTENTS: u64 = 1 << 28;

type Fault = (Loc, &'static str);

/// A number, or an object's address plus a number.
#[derive(Clone, Copy)]
struct Scalar<'a> {
    base: Option<&'a Object<'a>>,
    bits: u64,
}

struct Memory<'a> {
    pages: BTreeMap<u64, Box<[u8; PAGE as usize]>>,
    addresses: BTreeMap<u64, (&'a Object<'a>, i64)>,
    pointer_size: u64,
}

impl<'a> Sema<'a> {
    pub fn image(&self, entries: &[Entry<'a>], size: u64) -> Result<&'a Image<'a>, Fault> {
        let mut memory = Memory::new(self.types.size.bytes());
        memory.apply(entries, 0)?;
        let (mut contents, mut run, mut start) = (Vec::new(), Vec::new(), 0);
        let mut pages = memory.pages.iter().peekable();
        while let Some((&number, page)) = pages.next() {
            start = if run.is_empty() { number * PAGE } else { start };
            run.extend_from_slice(&page[..]);
            if pages.peek().is_none_or(|next| *next.0 != number + 1) {
                self.split_at_addresses(start, &std::mem::take(&mut run), &memory, &mut contents);
            }
        }
        Ok(self.arena.alloc(Image { size, contents: self.list(&contents) }))
    }

    fn split_at_addresses(
        &self,
        start: u64,
        run: &[u8],
        memory: &Memory<'a>,
        contents: &mut Vec<(u64, Datum<'a>)>,
    ) {
        let (end, mut next) = (start + run.len() as u64, start);
        let addresses = memory
            .addresses
            .range(start..end)
            .map(|(&offset, &(object, addend))| (offset, Some(Datum::Address(object, addend))));
        for (offset, address) in addresses.chain([(end, None)]) {
            let bytes = &run[(next - start) as usize..(offset - start) as usize];
            if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
                contents.push((next, Datum::Bytes(self.list(&bytes[..=last]))));
            }
            contents.extend(address.map(|address| (offset, address)));
            next = offset + memory.pointer_size;
        }
    }
}

impl<'a> Memory<'a> {
    fn new(pointer_size: u64) -> Self {
        Self { pages: BTreeMap::new(), addresses: BTreeMap::new(), pointer_size }
    }

    fn apply(&mut self, entries: &[Entry<'a>], base: u64) -> Result<(), Fault> {
        for &entry in entries {
            let (stored, loc) = match entry {
                Entry::Value { offset, bits: None, value } => {
                    (self.store(base + offset, value), value.loc)
                }
                Entry::Value { offset, bits: Some(field), value } => {
                    (self.store_field(base + offset, field, value), value.loc)
                }
                Entry::Zeros { offset, size } => {
                    self.clear(base + offset..base + offset + size);
                    continue;
                }
            };
            stored.ok_or((loc, "a static object's initializer must be a constant"))?;
            if self.pages.len() as u64 * PAGE > MAX_CONTENTS {
                return Err((loc, "the initializer has more than 256 MiB of values"));
            }
        }
        Ok(())
    }

    fn store(&mut self, offset: u64, value: Typed<'a>) -> Option<()> {
        let size = value.ty.bytes();
        match value.kind {
            _ if value.ty.ir().is_some() => match self.scalar(value)? {
                Scalar { base: None, bits } => {
                    self.write(offset, &bits.to_le_bytes()[..size as usize])
                }
                Scalar { base: Some(object), bits } => {
                    self.write_address(offset, object, value.ty.ir()?.sign_extend(bits))
                }
            },
            ExprKind::Compose(parts) => {
                return (0..).zip(parts).try_for_each(|(index, part)| {
                    self.store(offset + index * part.ty.bytes(), part)
                });
            }
            ExprKind::Conditional(&[test, then, other]) => {
                return self.store(offset, if self.holds(test)? { then } else { other });
            }
            ExprKind::Load(place) => return self.copy(offset, place, size),
            _ => return None,
        }
        Some(())
    }

    fn store_field(&mut self, offset: u64, field: BitField, value: Typed<'a>) -> Option<()> {
        let mask = ((1u128 << field.width) - 1) << field.shift;
        let unit = self.read(offset, field.bytes.into()) & !mask
            | u128::from(self.number(value)?) << field.shift & mask;
        self.write(offset, &unit.to_le_bytes()[..field.bytes.into()]);
        Some(())
    }

    /// Copies `size` bytes from a place whose contents are known and cannot change.
    fn copy(&mut self, offset: u64, place: Typed<'a>, size: u64) -> Option<()> {
        self.clear(offset..offset + size);
        if !place.whole().is_place() || matches!(place.whole().kind, ExprKind::Literal(..)) {
            return self.copy_from_value(offset, place, size);
        }
        let Scalar { base, bits: start } = self.address(place)?;
        let object = base.filter(|it| {
            it.name.is_none()
                || it.ty.get().qualifiers == Qualifiers::CONST && !it.has(Traits::WEAK)
        })?;
        let Definition::Data(image) = object.definition.get() else { return None };
        let end = start.checked_add(size).filter(|&end| end <= image.size)?;
        let first = image.contents.partition_point(|it| it.0 <= start).saturating_sub(1);
        for &(at, datum) in image.contents[first..].iter().take_while(|it| it.0 < end) {
            match datum {
                Datum::Bytes(bytes) => {
                    let (from, to) = (at.max(start), end.min(at + bytes.len() as u64));
                    self.write(
                        offset + from - start,
                        bytes.get((from - at) as usize..(to - at) as usize).unwrap_or_default(),
                    );
                }
                Datum::Address(..) if at + self.pointer_size <= start => {}
                Datum::Address(..) if at < start || at + self.pointer_size > end => return None,
                Datum::Address(target, addend) => {
                    self.write_address(offset + at - start, target, addend)
                }
            }
        }
        Some(())
    }

    fn copy_from_value(&mut self, offset: u64, place: Typed<'a>, size: u64) -> Option<()> {
        let whole = Some(place.whole()).filter(|whole| whole.ty.bytes() == size)?;
        match whole.kind {
            ExprKind::Literal(_, initializer) => self.apply(initializer.entries, offset).ok(),
            _ => self.store(offset, whole),
        }
    }

    fn scalar(&self, value: Typed<'a>) -> Option<Scalar<'a>> {
        let bits = match value.kind {
            ExprKind::Constant(bits) => bits,
            ExprKind::Address(place) => {
                let is_fixed = |object: &Object| {
                    !object.is_automatic() && !object.has(Traits::THREAD_LOCAL | Traits::GPU_SHARED)
                };
                return self.address(place).filter(|address| address.base.is_none_or(is_fixed));
            }
            ExprKind::Retype(inner) => return self.scalar(inner),
            ExprKind::Op(op, operands) => return self.operation(op, value.ty, operands),
            ExprKind::Conditional(&[test, then, other]) => {
                return self.scalar(if self.holds(test)? { then } else { other });
            }
            ExprKind::Logical(op, left, right) => match self.holds(left)? {
                decided if decided == (op == LogicalOp::Or) => decided.into(),
                _ => self.holds(right)?.into(),
            },
            ExprKind::Load(place) if place.bit_field().is_none() => {
                let mut scratch = Memory::new(self.pointer_size);
                scratch.copy(0, place, value.ty.bytes())?;
                let address = scratch.addresses.first_key_value();
                match address {
                    Some((0, &(object, addend))) if value.ty.bytes() == self.pointer_size => {
                        return Some(Scalar { base: Some(object), bits: addend as u64 });
                    }
                    Some(_) => return None,
                    None => scratch.read(0, value.ty.bytes()) as u64,
                }
            }
            _ => return None,
        };
        Some(Scalar { base: None, bits })
    }

    fn operation(&self, op: Op, ty: Type<'a>, operands: &[Typed<'a>]) -> Option<Scalar<'a>> {
        let values =
            operands.iter().map(|operand| self.scalar(operand)).collect::<Option<Vec<_>>>()?;
        let base = match (op, values[0].base, values.get(1).and_then(|second| second.base)) {
            _ if values.iter().all(|value| value.base.is_none()) => None,
            (Op::PtrAdd | Op::IAdd | Op::ISub, base, None) | (Op::IAdd, None, base) => base,
            (Op::ISub | Op::IEq | Op::INe | Op::ULt | Op::ULe, Some(a), Some(b))
                if a.id == b.id =>
            {
                None
            }
            (Op::IEq | Op::INe, Some(object), None)
                if values[1].bits == 0 && !object.has(Traits::WEAK) =>
            {
                return Some(Scalar { base: None, bits: (op == Op::INe).into() });
            }
            _ => return None,
        };
        let bits: Vec<_> = values.iter().map(|value| value.bits).collect();
        Some(Scalar { base, bits: fold_op(op, ty, operands[0].ty, &bits)? })
    }

    fn address(&self, place: Typed<'a>) -> Option<Scalar<'a>> {
        match place.kind {
            ExprKind::Object(object) => Some(Scalar { base: Some(object), bits: 0 }),
            ExprKind::Deref(pointer) => self.scalar(pointer),
            ExprKind::Part(whole, offset, _) => {
                self.address(whole).map(|it| Scalar { bits: it.bits.wrapping_add(offset), ..it })
            }
            _ => None,
        }
    }

    fn number(&self, value: Typed<'a>) -> Option<u64> {
        self.scalar(value).filter(|it| it.base.is_none()).map(|it| it.bits)
    }

    fn holds(&self, condition: Typed<'a>) -> Option<bool> {
        self.number(condition).map(|bits| bits != 0)
    }

    fn read(&self, offset: u64, size: u64) -> u128 {
        let byte =
            |at: u64| self.pages.get(&(at / PAGE)).map_or(0, |page| page[(at % PAGE) as usize]);
        (offset..offset + size).rfold(0, |value, at| value << 8 | u128::from(byte(at)))
    }

    fn write(&mut self, mut offset: u64, mut bytes: &[u8]) {
        self.forget_addresses(offset..offset + bytes.len() as u64);
        while !bytes.is_empty() {
            let page =
                self.pages.entry(offset / PAGE).or_insert_with(|| Box::new([0; PAGE as usize]));
            let room = &mut page[(offset % PAGE) as usize..];
            let (now, later) = bytes.split_at(bytes.len().min(room.len()));
            room[..now.len()].copy_from_slice(now);
            (offset, bytes) = (offset + now.len() as u64, later);
        }
    }

    fn write_address(&mut self, offset: u64, object: &'a Object<'a>, addend: i64) {
        self.write(offset, &[0; 8][..self.pointer_size as usize]);
        self.addresses.insert(offset, (object, addend));
    }

    fn clear(&mut self, bytes: Range<u64>) {
        for (&number, page) in self.pages.range_mut(bytes.start / PAGE..=bytes.end / PAGE) {
            let within = |at: u64| at.saturating_sub(number * PAGE).min(PAGE) as usize;
            page[within(bytes.start)..within(bytes.end)].fill(0);
        }
        self.forget_addresses(bytes);
    }

    fn forget_addresses(&mut self, bytes: Range<u64>) {
        if !bytes.is_empty() && !self.addresses.is_empty() {
            self.addresses
                .extract_if(bytes.start.saturating_sub(self.pointer_size - 1)..bytes.end, |_, _| {
                    true
                })
                .for_each(drop);
        }
    }
}
