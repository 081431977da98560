//! Turns each copy or clearing of memory into a few loads and stores, or else into a call.

use crate::Target;
use minicc_mid::ir::*;
use minicc_mid::passes::promote_locals::copy_piece;

/// About as many instructions as a call, and the registers that it would cost.
const MAX_PIECES: u32 = 8;
/// Each piece of a batch takes a register.
const BATCH: usize = 4;
/// `memcpy` makes accesses of any width, so it gets only what is too large to be a block of registers.
const MAX_VOLATILE_PIECES: u32 = 256;

pub fn run(func: &mut Function, target: Target) {
    for block in func.blocks.keys() {
        let is_bulk = |&value: &Value| {
            matches!(func[value], Inst::CopyMemory { .. } | Inst::ZeroMemory { .. })
        };
        if !func.blocks[block].insts.iter().any(is_bulk) {
            continue;
        }
        for value in func.take_instructions(block) {
            let (Inst::CopyMemory { access, size, .. } | Inst::ZeroMemory { access, size, .. }) =
                func[value]
            else {
                func.blocks[block].insts.push(value);
                continue;
            };
            // Every target can access a word at any alignment, but a device's registers cannot be.
            let (narrowest, most) =
                if access.volatile { (1, MAX_VOLATILE_PIECES) } else { (4, MAX_PIECES) };
            let widest = access.align.bytes().clamp(narrowest, target.pointer().bytes().into());
            if u64::from(size) > u64::from(most) * widest {
                call_library(func, block, value, size);
                continue;
            }
            let (mut offset, start) = (0, func.blocks[block].insts.len());
            while offset < size {
                let ty = Type::widest_int(widest, size - offset);
                copy_piece(func, block, value, access, (offset, ty));
                offset += ty.bytes();
            }
            if !access.volatile {
                load_in_batches(func, block, start);
            }
        }
    }
}

/// Reorders a copy's instructions, from `start` on, so that a few loads come before their stores.
/// A load that follows another is faster.
fn load_in_batches(func: &mut Function, block: Block, start: usize) {
    let pieces = func.blocks[block].insts.split_off(start);
    let mut stores = 0;
    let mut keys: Vec<_> = (pieces.into_iter())
        .map(|value| {
            let is_store = matches!(func[value], Inst::Store { .. });
            stores += usize::from(is_store);
            ((stores - usize::from(is_store)) / BATCH, is_store, value)
        })
        .collect();
    keys.sort_by_key(|key| (key.0, key.1));
    func.blocks[block].insts.extend(keys.into_iter().map(|key| key.2));
}

fn call_library(func: &mut Function, block: Block, value: Value, size: u32) {
    let (meaning, to, source) = match func[value] {
        Inst::CopyMemory { args: [to, from], .. } => (Meaning::Copy, to, from),
        ref zero => (Meaning::Fill, zero.operands()[0], func.bits(Type::I32, 0)),
    };
    let size = func.bits(func.pointer, size.into());
    let routine = Routine::with_meaning(meaning).expect("the table has memcpy and memset");
    func[value] = routine.call(&[to, source, size], func.pointer);
    func.blocks[block].insts.push(value);
}
