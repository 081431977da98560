//! Keeps variables where a debugger can read and change them, at any time.
//!
//! An SSA value is gone after its last use, so each named scalar also gets a stack slot, which every
//! write and read goes to. SSA is still built, for the warning about uninitialized variables, and
//! what nothing then uses of it is dead code.

use super::builder::Builder;
use super::place::{Memory, Place};
use crate::tree::{Object, Traits};
use minicc_mid::debug::Home;
use minicc_mid::ir::{Access, Align, Asm, Block, Inst, Slot, Type, Value};
use minicc_mid::ssa::Var;
use rustc_hash::FxHashMap;

/// The back end moves a slot that needs more alignment than any stack has.
const STACK_ALIGN: Align = Align::new(8);

/// The slot of each variable that has one.
pub type Copies = FxHashMap<Var, Memory>;

impl<'a> Builder<'_, 'a> {
    /// Call it once for each automatic object, when it gets its place.
    pub fn give_home(&mut self, object: &Object<'a>, place: Place) {
        if self.copies.is_none() || object.name.is_none() && !object.has(Traits::ARRAY_LENGTH) {
            return;
        }
        let home = match place {
            Place::Variable(variable) => {
                let (slot, memory) = self.cell(self.ir(object.ty.get()));
                self.copies.get_or_insert_default().insert(variable, memory);
                if object.ty.get().is_variable_array() {
                    Home::Behind(slot)
                } else {
                    Home::Slot(slot)
                }
            }
            Place::Memory(Memory { address, access, .. })
            | Place::Field(Memory { address, access, .. }, _) => match self.func[address] {
                Inst::Slot(slot) if access.align <= STACK_ALIGN => Home::Slot(slot),
                _ => {
                    let (slot, cell) = self.cell(self.func.pointer);
                    self.func.append_store(
                        Block::ENTRY,
                        address,
                        cell.address,
                        0,
                        cell.access,
                        self.loc,
                    );
                    Home::Behind(slot)
                }
            },
        };
        self.unit.homes.insert(object.id, home);
    }

    fn cell(&mut self, ty: Type) -> (Slot, Memory) {
        let (slot, access) = (self.func.slots.next_key(), Access::aligned(Align::of(ty)));
        (slot, Memory::at(self.func.new_slot(ty.bytes(), access.align), access))
    }

    fn copy_of(&self, place: Place) -> Option<Memory> {
        let Place::Variable(variable) = place else { return None };
        self.copies.as_ref()?.get(&variable).copied()
    }

    pub fn write_home(&mut self, place: Place, value: Value) {
        if let Some(memory) = self.copy_of(place) {
            self.store(memory, value);
        }
    }

    /// What a place holds, which is `value` unless the debugger has changed it.
    pub fn read_home(&mut self, place: Place, value: Value) -> Value {
        let Some(Memory { address, access, .. }) = self.copy_of(place) else { return value };
        self.emit(Inst::Load { access, address }, self.func.ty(value))
    }

    /// Gives a breakpoint somewhere to go, on a line that is only a jump.
    pub fn mark_line(&mut self) {
        if self.copies.is_some() {
            let (operands, args, clobbers) = Default::default();
            let nop = Asm { template: "nop".into(), operands, args, clobbers };
            self.emit(Inst::Asm(Box::new(nop)), Type::Void);
        }
    }
}
