//! Turns an integer that is put together from adjacent bytes into one load, in either byte order.
//!
//! The load may be unaligned, which the target must allow.

use crate::ir::*;
use crate::table;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// Four bytes, each extended, shifted and combined, need no more levels than this.
const MAX_DEPTH: u32 = 4;

/// A loaded byte, and how far it is shifted.
type Bytes = SmallVec<[(Value, u64); 4]>;

pub fn run(func: &mut Function) {
    // For each load of a byte, a number that changes with the block and with each effect.
    let mut stretch_of: SecondaryMap<Value, u32> = table(func.value_count());
    let (mut stretch, mut found) = (0, Vec::new());
    for (block, data) in &func.blocks {
        stretch += 1;
        let mut loads = 0;
        for &value in &data.insts {
            match func[value] {
                ref inst if inst.has_effect() => (stretch, loads) = (stretch + 1, 0),
                Inst::Load { .. } if func.ty(value) == Type::I8 => {
                    (stretch_of[value], loads) = (stretch, loads + 1)
                }
                Inst::Pure { op: Op::Or | Op::IAdd, .. }
                    if loads > 1 && func.ty(value) == Type::I32 =>
                {
                    let mut bytes = Bytes::new();
                    let is_fresh = gather(func, value, 0, MAX_DEPTH, &mut bytes).is_some()
                        && bytes.iter().all(|byte| stretch_of[byte.0] == stretch);
                    found.extend(
                        is_fresh
                            .then(|| as_one_load(func, bytes))
                            .flatten()
                            .map(|it| (block, value, it)),
                    );
                }
                _ => {}
            }
        }
    }
    for chunk in found.chunk_by(|left, right| left.0 == right.0) {
        let (block, mut merged) = (chunk[0].0, chunk.iter().peekable());
        for value in func.take_instructions(block) {
            match merged.next_if(|it| it.1 == value) {
                Some((.., wide)) => wide.replace(func, block, value),
                None => func.blocks[block].insts.push(value),
            }
        }
    }
    if !found.is_empty() {
        func.resolve_aliases();
    }
}

fn gather(func: &Function, value: Value, shift: u64, depth: u32, bytes: &mut Bytes) -> Option<()> {
    let (Pure { op, args: [a, b, _], .. }, depth) = (func.as_pure(value)?, depth.checked_sub(1));
    match op {
        Op::ZExt => bytes.push((a, shift)),
        Op::Shl => gather(func, a, shift + func.as_bits(b).filter(|&it| it < 32)?, depth?, bytes)?,
        Op::Or | Op::IAdd => {
            [a, b].into_iter().try_for_each(|it| gather(func, it, shift, depth?, bytes))?
        }
        _ => return None,
    }
    Some(())
}

struct Wide {
    address: Value,
    ty: Type,
    is_swapped: bool,
    shift: u64,
}

fn as_one_load(func: &Function, mut bytes: Bytes) -> Option<Wide> {
    let ty = [Type::I16, Type::I32].into_iter().find(|ty| ty.bytes() as usize == bytes.len())?;
    let place = |load: Value| func.base_and_offset(func[load].operands()[0]);
    bytes.sort_unstable_by_key(|byte| place(byte.0).1);
    let ((base, start), shift) = (place(bytes[0].0), bytes.iter().map(|byte| byte.1).min()?);
    let is_adjacent = (start..).zip(&bytes).all(|(offset, byte)| place(byte.0) == (base, offset));
    let is_swapped = bytes[0].1 != shift;
    let address = func[bytes[0].0].operands()[0];
    if is_swapped {
        bytes.reverse();
    }
    let is_ordered = (shift..).step_by(8).zip(&bytes).all(|(expected, byte)| byte.1 == expected);
    (is_adjacent && is_ordered && shift < 32).then_some(Wide { address, ty, is_swapped, shift })
}

impl Wide {
    fn replace(&self, func: &mut Function, block: Block, value: Value) {
        let loc = func.loc(value);
        let mut word =
            func.append_load(block, self.ty, self.address, 0, Access::aligned(Align::BYTE), loc);
        if self.is_swapped {
            word = func.append_op(block, Op::BSwap, self.ty, &[word], loc);
        }
        if self.ty != Type::I32 {
            word = func.append_op(block, Op::ZExt, Type::I32, &[word], loc);
        }
        let shift = func.bits(Type::I32, self.shift);
        let shifted = func.append_op(block, Op::Shl, Type::I32, &[word, shift], loc);
        func.replace(value, shifted);
    }
}
