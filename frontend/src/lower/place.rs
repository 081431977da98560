//! Where objects live, and how they are read and written: in SSA variables, or in memory.

use super::builder::Builder;
use crate::tree::{Expr, ExprKind, Object, Traits};
use crate::types::record::BitField;
use crate::types::{Qualifiers, Type as CType};
use minicc_mid::ir::{Access, Align, Holds, Inst, Op, Type, Value};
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
                self.read_atomically(memory, ty)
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
            (Place::Memory(memory), _) if ty.is(Qualifiers::ATOMIC) => {
                self.write_atomically(memory, ty, value)
            }
            (Place::Memory(memory), Some(_)) => self.store(memory, value),
            (Place::Memory(memory), None) => self.copy(memory, aggregate_at(value, ty), ty.bytes()),
        }
        value
    }

    pub fn load(&mut self, Memory { address, access, holds }: Memory, ty: Type) -> Value {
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

    pub fn value_given_old(&mut self, value: &Expr<'a>, old: Value) -> Value {
        self.old = Some(old);
        self.value(value)
    }
}

/// An aggregate value is the address of memory that is aligned as its unqualified type is.
pub fn aggregate_at(address: Value, ty: CType) -> Memory {
    Memory::at(address, Access::aligned(Align::min(ty.unqualified().align(), ty.argument_align())))
}
