//! Selects loads and stores, with their addressing modes.

use super::WORD;
use super::immediates::OFFSETS;
use super::opcodes::*;
use super::select::{Arm, Sources};
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::smallvec;

impl Arm<'_> {
    pub fn load(&mut self, value: Value, address: Value) {
        let opcode = match (self.func.ty(value), self.out.is_sign_extended(value)) {
            (Type::I8, false) => &LDRB,
            (Type::I8, true) => &LDRSB,
            (Type::I16, false) => &LDRH,
            (Type::I16, true) => &LDRSH,
            _ if self.load_pair(value).is_some() => return,
            _ => &LDR,
        };
        let address = self.address(address);
        self.define(value, opcode, address);
    }

    pub fn store(&mut self, address: Value, stored: Value) {
        let opcode = [&STRB, &STRH, &STR][self.func.ty(stored).bytes().ilog2() as usize];
        let operands = [self.read(stored)].into_iter().chain(self.address(address));
        self.out.emit(opcode, operands);
    }

    /// Does the load of the word before this one too, if that was just before. `strd` would be
    /// slower than two stores.
    fn load_pair(&mut self, value: Value) -> Option<()> {
        let func = self.func;
        // Unlike `ldr`, it faults if it is unaligned. So it is not for code that puns its pointers.
        let place = |load: Value| match func[load] {
            Inst::Load { access, address } if func.ty(load) == Type::I32 && !access.volatile => {
                let is_aligned = access.align.bytes() >= 4 && func.holds[load] != Holds::Anything;
                is_aligned.then(|| func.base_and_offset(address))
            }
            _ => None,
        };
        let (base, offset) =
            place(value).filter(|it| it.1 % 4 == 0 && (-1016..=1020).contains(&it.1))?;
        let is_before =
            |load| place(load) == Some((base, offset - 4)) && !matches!(func[base], Inst::Slot(_));
        let first = self.out.take_earlier(is_before)?;
        let operands = [
            first.write(),
            self.out.want(value, WORD).write(),
            self.read(base),
            Operand::Imm(offset - 4),
        ];
        self.out.emit(&LDRD, operands);
        Some(())
    }

    fn address(&mut self, address: Value) -> Sources {
        // Folding a sum that is needed anyway would only keep its operands alive for longer.
        if self.out.wanted[address].is_some() {
            return smallvec![self.read(address)];
        }
        let (base, offset) = self.func.base_and_offset(address);
        if let Inst::Slot(slot) = self.func[base]
            && (0..=self.func.slots[slot].size.into()).contains(&offset)
        {
            return smallvec![Operand::Frame(Area::Slot(slot), offset as i32)];
        }
        if base != address && OFFSETS.contains(&offset) {
            return smallvec![self.read(base), Operand::Imm(offset)];
        }
        let Some([base, index, _]) = self.func.as_op(address, Op::PtrAdd) else {
            return smallvec![self.read(address)];
        };
        match self.func.as_op(index, Op::Shl) {
            Some([index, amount, _]) if let Some(amount @ 1..=3) = self.bits(amount) => {
                smallvec![
                    self.read(base),
                    self.read(index),
                    Operand::Modifier("lsl", Some(amount as i16))
                ]
            }
            _ => smallvec![self.read(base), self.read(index)],
        }
    }
}
