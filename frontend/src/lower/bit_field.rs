//! Reading and writing bit-fields, by shifting and masking the bytes that hold them.

use super::builder::Builder;
use super::place::Memory;
use crate::types::record::BitField;
use crate::types::{Type as CType, integer_of_size};
use minicc_mid::ir::{Op, Type, Value};

impl<'a> Builder<'_, 'a> {
    pub fn read_field(&mut self, unit: Memory, field: BitField, ty: CType<'a>) -> Value {
        let (word, mut bits) = (field_word(field, ty), None);
        for (offset, piece) in pieces(field) {
            let memory = self.offset(unit, offset);
            let loaded = self.load(memory, piece);
            let loaded = self.resize(loaded, word, false);
            let placed = self.shift_left(loaded, 8 * offset as i64 - i64::from(field.shift));
            bits = Some(bits.map_or(placed, |lower| self.op(Op::Or, word, &[lower, placed])));
        }
        self.narrow_to_field(bits.expect("a named bit-field has a byte"), field, ty)
    }

    pub fn write_field(
        &mut self,
        unit: Memory,
        field: BitField,
        ty: CType<'a>,
        value: Value,
    ) -> Value {
        let bits = self.resize(value, field_word(field, ty), false);
        for (offset, piece) in pieces(field) {
            let mask =
                (((1u128 << field.width) - 1) << field.shift >> (8 * offset)) as u64 & piece.mask();
            let (memory, placed) = (
                self.offset(unit, offset),
                self.shift_left(bits, i64::from(field.shift) - 8 * offset as i64),
            );
            let mut contents = self.resize(placed, piece, false);
            if mask != piece.mask() {
                let old = self.load(memory, piece);
                let (kept, new) = (self.mask(old, !mask), self.mask(contents, mask));
                contents = self.op(Op::Or, piece, &[kept, new]);
            }
            self.store(memory, contents);
        }
        self.narrow_to_field(bits, field, ty)
    }

    /// The value of a bit-field whose bits are the lowest of `bits`.
    fn narrow_to_field(&mut self, bits: Value, field: BitField, ty: CType<'a>) -> Value {
        let unused = u64::from(self.func.ty(bits).bits() - u32::from(field.width));
        let value = if ty.is_signed() {
            let topmost = self.op_with(Op::Shl, bits, unused);
            self.op_with(Op::AShr, topmost, unused)
        } else {
            self.mask(bits, u64::MAX >> (64 - field.width))
        };
        self.resize(value, self.ir(ty), ty.is_signed())
    }

    fn shift_left(&mut self, value: Value, amount: i64) -> Value {
        self.op_with(if amount < 0 { Op::LShr } else { Op::Shl }, value, amount.unsigned_abs())
    }

    fn mask(&mut self, value: Value, mask: u64) -> Value {
        let ty = self.func.ty(value);
        let mask = self.func.bits(ty, mask);
        self.op(Op::And, ty, &[value, mask])
    }
}

/// The type in which a bit-field's pieces are put together.
fn field_word(field: BitField, ty: CType) -> Type {
    if field.bytes > 4 || ty.bytes() > 4 { Type::I64 } else { Type::I32 }
}

/// The offsets and types of the accesses that cover a bit-field. Only a packed one needs several.
fn pieces(field: BitField) -> impl Iterator<Item = (u64, Type)> {
    let bytes = u64::from(field.bytes);
    [8, 4, 2, 1]
        .into_iter()
        .filter(move |size| bytes & size != 0)
        .map(move |size| (bytes & !(2 * size - 1), integer_of_size(size)))
}
