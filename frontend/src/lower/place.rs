//! Where objects live, and how they are read and written: SSA variables, memory, bit-fields and
//! atomics.

use super::builder::Builder;
use crate::options::Platform;
use crate::tree::{Expr, ExprKind, Object, Traits};
use crate::types::record::BitField;
use crate::types::{Qualifiers, Type as CType, integer_of_size};
use minicc_mid::ir::{Access, Align, AtomicOp, Holds, Inst, Op, Terminator, Type, Value};
use minicc_mid::ssa::Var;

#[derive(Clone, Copy)]
pub enum Place {
    /// A scalar whose address is never taken.
    Variable(Var),
    Memory(Memory),
    Field(Memory, BitField),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub address: Value,
    pub access: Access,
    pub holds: Holds,
}

impl Memory {
    pub fn at(address: Value, access: Access) -> Self {
        Self { address, access, holds: Holds::Anything }
    }
}

impl<'a> Builder<'_, 'a> {
    pub fn place(&mut self, place: &Expr<'a>) -> Place {
        let mut memory = match place.kind {
            ExprKind::Object(object) | ExprKind::Literal(object, _) if object.is_automatic() => {
                if let ExprKind::Literal(_, initializer) = place.kind {
                    self.initialize(object, initializer);
                }
                match self.local(object) {
                    Place::Variable(address) if object.ty.get().is_variable_array() => Memory::at(
                        self.ssa.read(&mut self.func, self.block, address),
                        Access::aligned(object.align()),
                    ),
                    Place::Memory(memory) => memory,
                    variable => return variable,
                }
            }
            ExprKind::Object(object) => {
                let symbol = self.unit.symbol(object);
                Memory::at(self.func.symbol_address(symbol), Access::aligned(object.align()))
            }
            ExprKind::Deref(pointer) => {
                Memory::at(self.value(pointer), Access::aligned(place.ty.align()))
            }
            ExprKind::Part(whole, offset, _) => {
                let whole = self.memory(whole);
                self.offset(whole, offset)
            }
            _ => Memory::at(self.value(place), Access::aligned(place.align())),
        };
        memory.access.volatile |= place.ty.is(Qualifiers::VOLATILE);
        if self.unit.trusts_types {
            memory.holds = super::aliasing::holds(place);
        }
        place.bit_field().map_or(Place::Memory(memory), |field| Place::Field(memory, field))
    }

    /// Where a place that has an address is, or where an aggregate value can be read.
    pub fn memory(&mut self, expr: &Expr<'a>) -> Memory {
        match expr.kind {
            ExprKind::Load(place) if !place.ty.is(Qualifiers::ATOMIC) => self.memory(place),
            _ => match self.place(expr) {
                Place::Memory(memory) | Place::Field(memory, _) => memory,
                Place::Variable(_) => {
                    unreachable!("sema marks every variable whose address is taken")
                }
            },
        }
    }

    pub fn offset(&mut self, base: Memory, offset: u64) -> Memory {
        Memory::at(self.op_with(Op::PtrAdd, base.address, offset), base.access.at_offset(offset))
    }

    /// An automatic object gets its place when first mentioned, as a jump may skip its declaration.
    pub fn local(&mut self, object: &'a Object<'a>) -> Place {
        if let Some(&known) = self.locals.get(&object.id) {
            return known;
        }
        // After a `longjmp`, only memory is sure to hold what was last put there.
        let (ty, volatile) = (object.ty.get(), self.body.calls_setjmp);
        let needs_memory = object.has(Traits::ADDRESS_TAKEN)
            || ty.is(Qualifiers::VOLATILE | Qualifiers::ATOMIC)
            || volatile;
        let place = match ty.is_variable_array() || ty.ir().is_some() && !needs_memory {
            true => Place::Variable(self.ssa.declare(self.ir(ty), object.loc.get())),
            false => Place::Memory(
                self.slot(ty.bytes(), Access { volatile, ..Access::aligned(object.align()) }),
            ),
        };
        self.locals.insert(object.id, place);
        self.give_home(object, place);
        place
    }

    fn slot(&mut self, size: u64, access: Access) -> Memory {
        Memory::at(self.func.new_slot(size.max(1) as u32, access.align), access)
    }

    pub fn temporary(&mut self, ty: CType<'a>) -> Memory {
        self.slot(ty.bytes(), Access::aligned(ty.align().max(ty.argument_align())))
    }

    /// Reads a place of type `ty`. An aggregate is copied, and the value is the copy's address.
    pub fn read(&mut self, place: Place, ty: CType<'a>) -> Value {
        match (place, ty.ir()) {
            (Place::Variable(variable), _) => self.ssa.read(&mut self.func, self.block, variable),
            (Place::Field(unit, field), _) => self.read_field(unit, field, ty),
            (Place::Memory(memory), _) if ty.is(Qualifiers::ATOMIC) => {
                self.ordered(ty, |builder| {
                    let word = builder.load_word(memory, ty);
                    builder.word_to_value(word, ty)
                })
            }
            (Place::Memory(memory), Some(ir)) => self.load(memory, ir),
            (Place::Memory(memory), None) => {
                let copy = self.temporary(ty);
                self.copy(copy, memory, ty.bytes());
                copy.address
            }
        }
    }

    /// Gives the value that the place then has.
    pub fn write(&mut self, place: Place, ty: CType<'a>, value: Value) -> Value {
        match (place, ty.ir()) {
            (Place::Variable(variable), _) => {
                self.ssa.write(self.block, variable, value);
                self.write_home(place, value);
            }
            (Place::Field(unit, field), _) => return self.write_field(unit, field, ty, value),
            (Place::Memory(Memory { address, access, .. }), _) if ty.is(Qualifiers::ATOMIC) => self
                .ordered(ty, |builder| {
                    let (word, access) =
                        (builder.value_to_word(value, ty), Access { volatile: true, ..access });
                    match ty.bytes() {
                        8 => {
                            _ = builder.emit(
                                Inst::Atomic {
                                    op: AtomicOp::Exchange,
                                    access,
                                    args: [address, word],
                                },
                                Type::I64,
                            )
                        }
                        _ => builder.store(Memory::at(address, access), word),
                    }
                }),
            (Place::Memory(memory), Some(_)) => self.store(memory, value),
            (Place::Memory(memory), None) => self.copy(memory, aggregate_at(value, ty), ty.bytes()),
        }
        value
    }

    fn load(&mut self, Memory { address, access, holds }: Memory, ty: Type) -> Value {
        let load = self.emit(Inst::Load { access, address }, ty);
        self.func.set_holds(load, holds);
        load
    }

    pub fn store(&mut self, Memory { address, access, holds }: Memory, value: Value) {
        let store = self.emit(Inst::Store { access, args: [address, value] }, Type::Void);
        self.func.set_holds(store, holds);
    }

    pub fn copy(&mut self, to: Memory, from: Memory, size: u64) {
        let access = Access {
            volatile: to.access.volatile || from.access.volatile,
            ..Access::aligned(to.access.align.min(from.access.align))
        };
        if size > 0 {
            self.emit(
                Inst::CopyMemory { access, size: size as u32, args: [to.address, from.address] },
                Type::Void,
            );
        }
    }

    pub fn zero(&mut self, Memory { address, access, .. }: Memory, size: u64) {
        if size > 0 {
            self.emit(Inst::ZeroMemory { access, size: size as u32, address }, Type::Void);
        }
    }

    fn read_field(&mut self, unit: Memory, field: BitField, ty: CType<'a>) -> Value {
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

    fn write_field(&mut self, unit: Memory, field: BitField, ty: CType<'a>, value: Value) -> Value {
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

    /// The IR's atomics are relaxed. A fence on each side makes one sequentially consistent.
    fn ordered<T>(&mut self, ty: CType<'a>, access: impl FnOnce(&mut Self) -> T) -> T {
        let fence = |builder: &mut Self| {
            (!ty.is(Qualifiers::RELAXED)).then(|| builder.emit(Inst::Fence, Type::Void))
        };
        fence(self);
        let result = access(self);
        fence(self);
        result
    }

    fn load_word(&mut self, Memory { address, access, .. }: Memory, ty: CType<'a>) -> Value {
        let (word, access) = (integer_of_size(ty.bytes()), Access { volatile: true, ..access });
        let zero = self.func.bits(word, 0);
        self.emit(
            if word == Type::I64 {
                Inst::CompareSwap { access, args: [address, zero, zero] }
            } else {
                Inst::Load { access, address }
            },
            word,
        )
    }

    /// The integer that has the bytes of an atomic value.
    fn value_to_word(&mut self, value: Value, ty: CType<'a>) -> Value {
        match ty.ir() {
            Some(ir) if ir.is_int() => value,
            Some(ir) => self.op(Op::Bitcast, ir.as_int(), &[value]),
            None => self.load(aggregate_at(value, ty), integer_of_size(ty.bytes())),
        }
    }

    fn word_to_value(&mut self, word: Value, ty: CType<'a>) -> Value {
        match ty.ir() {
            Some(ir) if ir.is_int() => word,
            Some(ir) => self.op(Op::Bitcast, ir, &[word]),
            None => {
                let copy = self.temporary(ty);
                self.store(copy, word);
                copy.address
            }
        }
    }

    pub fn compare_swap(&mut self, place: &Expr<'a>, expected: &Expr<'a>, new: &Expr<'a>) -> Value {
        let Memory { address, access, .. } = self.memory(place);
        let args = [address, self.value(expected), self.value(new)];
        self.ordered(place.ty, |builder| {
            builder.emit(Inst::CompareSwap { access, args }, builder.ir(place.ty))
        })
    }

    /// Gives the old value and the new one.
    pub fn update(&mut self, target: &Expr<'a>, value: &Expr<'a>) -> (Value, Value) {
        if target.ty.is(Qualifiers::ATOMIC) {
            let memory = self.memory(target);
            return self
                .ordered(target.ty, |builder| builder.update_atomically(memory, target.ty, value));
        }
        let place = self.place(target);
        let old = self.read_logged(place, target);
        let new = self.value_given_old(value, old);
        (old, self.write(place, target.ty, new))
    }

    fn value_given_old(&mut self, value: &Expr<'a>, old: Value) -> Value {
        self.old = Some(old);
        self.value(value)
    }

    fn update_atomically(
        &mut self,
        memory @ Memory { address, access, .. }: Memory,
        ty: CType<'a>,
        value: &Expr<'a>,
    ) -> (Value, Value) {
        if let Some((op, operand)) = self.atomic_operation(value) {
            let args = [address, self.value(operand)];
            let old = self.emit(Inst::Atomic { op, access, args }, self.ir(ty));
            return (old, self.value_given_old(value, old));
        }
        let (first, word) = (self.load_word(memory, ty), integer_of_size(ty.bytes()));
        let (seen, retry, done) =
            (self.ssa.declare(word, self.loc), self.func.new_block(), self.func.new_block());
        self.ssa.write(self.block, seen, first);
        self.enter(retry);
        let expected = self.ssa.read(&mut self.func, retry, seen);
        let old = self.word_to_value(expected, ty);
        let new = self.value_given_old(value, old);
        let args = [address, expected, self.value_to_word(new, ty)];
        let actual = self.emit(Inst::CompareSwap { access, args }, word);
        self.ssa.write(self.block, seen, actual);
        let succeeded = self.op(Op::IEq, Type::I1, &[actual, expected]);
        self.end_block(Terminator::branch(succeeded, done, retry, self.loc), Some(done));
        (old, new)
    }

    /// The one instruction that makes this change, if there is one, and its operand.
    fn atomic_operation<'e>(&self, value: &'e Expr<'a>) -> Option<(AtomicOp, &'e Expr<'a>)> {
        let (ir, is_gpu) = (value.ty.ir()?, self.unit.options.platform == Platform::Gpu);
        match value.kind {
            ExprKind::Constant(_) | ExprKind::Load(_) if ir.is_int() => {
                Some((AtomicOp::Exchange, value))
            }
            ExprKind::Op(op, [Expr { kind: ExprKind::Old, .. }, operand]) => match op {
                Op::IAdd | Op::PtrAdd => Some((AtomicOp::Add, operand)),
                Op::FAdd if is_gpu && ir == Type::F32 => Some((AtomicOp::Add, operand)),
                Op::And => Some((AtomicOp::And, operand)),
                Op::Or => Some((AtomicOp::Or, operand)),
                Op::Xor => Some((AtomicOp::Xor, operand)),
                _ => None,
            },
            _ => None,
        }
    }
}

/// An aggregate value is the address of memory that is aligned as its unqualified type is.
pub fn aggregate_at(address: Value, ty: CType) -> Memory {
    Memory::at(address, Access::aligned(Align::min(ty.unqualified().align(), ty.argument_align())))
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
