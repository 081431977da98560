//! Selects loads, stores and atomics, with the addressing modes of each kind of memory.

use super::super::opcodes::*;
use super::super::uniformity::Uniformity;
use super::Gpu;
use crate::machine::*;
use minicc_mid::ir::*;
use std::ops::RangeInclusive;

const GLOBAL_OFFSETS: RangeInclusive<i64> = -4096..=4095;
const SHARED_OFFSETS: RangeInclusive<i64> = 0..=i16::MAX as i64;
const SCALAR_OFFSETS: RangeInclusive<i64> = 0..=0xf_ffff;

/// The forms of shared memory's atomics that give nothing back.
#[rustfmt::skip]
const QUIET_SHARED_ATOMICS: [(&str, &str); 9] = [
    ("_add_rtn_f32", "_add_f32"), ("_add_rtn_u32", "_add_u32"), ("_add_rtn_u64", "_add_u64"),
    ("_and_rtn_b32", "_and_b32"), ("_and_rtn_b64", "_and_b64"), ("_or_rtn_b32", "_or_b32"),
    ("_or_rtn_b64", "_or_b64"), ("_xor_rtn_b32", "_xor_b32"), ("_xor_rtn_b64", "_xor_b64"),
];

pub const OFF: Operand = Operand::Name("off");

/// The operands that stand before an instruction's data, and those after.
pub struct Address(pub Operand, pub Operands);

fn offset_modifier(offset: i64) -> Option<Operand> {
    (offset != 0).then_some(Operand::Modifier("offset", Some(offset as i16)))
}

/// Completes the name of an instruction that moves so many words.
pub fn words_suffix(words: u8) -> Operand {
    Operand::Suffix(match words {
        1 => "_dword",
        2 => "_dwordx2",
        3 => "_dwordx3",
        4 => "_dwordx4",
        8 => "_dwordx8",
        _ => "_dwordx16",
    })
}

/// The position of the first block by whose end global memory may have been written, or someone
/// else's writes have been waited for. A loop's later blocks come before its next iteration.
pub fn first_writer(func: &Function, uniformity: &Uniformity) -> u32 {
    let order = &uniformity.order;
    let writes = |&value: &Value| match func[value] {
        Inst::Store { access, .. }
        | Inst::Atomic { access, .. }
        | Inst::CompareSwap { access, .. } => {
            !matches!(access.space, Space::Shared | Space::Private)
        }
        ref other => other.has_effect() && *other != Inst::Barrier,
    };
    let first = order.blocks.iter().find(|&&block| func.blocks[block].insts.iter().any(writes));
    let first = first.map(|&block| order.loops.around(block).last().unwrap_or(block));
    func.kernel.map_or(0, |_| first.map_or(u32::MAX, |block| order.position[block]))
}

/// A volatile access goes past the caches to where other devices see it.
fn cache_policy(access: Access, bits: &'static [&'static str]) -> impl Iterator<Item = Operand> {
    let bypasses = access.volatile && !matches!(access.space, Space::Shared | Space::Private);
    bits.iter().filter(move |_| bypasses).map(|bit| Operand::Modifier(bit, None))
}

impl Gpu<'_> {
    fn split_offset(&self, address: Value, range: RangeInclusive<i64>) -> (Value, i64) {
        let split = self.func.base_and_offset(address);
        if self.visible(address).is_some() && range.contains(&split.1) {
            split
        } else {
            (address, 0)
        }
    }

    /// The value that an `i32` address is the low half of, or else itself.
    fn widened(&self, address: Value) -> Value {
        self.visible_op(address, Op::Trunc).map_or(address, |args| args[0])
    }

    pub fn address(&mut self, space: Space, address: Value) -> Address {
        match space {
            // The hardware picks the kind of memory before it adds any offset.
            Space::Any => Address(self.vector(address).read(), Operands::new()),
            Space::Global | Space::Constant => self.global_address(address),
            Space::Shared => self.shared_address(address),
            Space::Private => {
                let (base, offset) = self.split_offset(address, 0..=i32::MAX.into());
                match self.func[self.widened(base)] {
                    Inst::Slot(slot) if offset < self.func.slots[slot].size.into() => {
                        Address(OFF, [Operand::Frame(Area::Slot(slot), offset as i32)][..].into())
                    }
                    _ => Address(self.vector(address).read(), [OFF][..].into()),
                }
            }
        }
    }

    /// Best is a scalar base and an unsigned 32-bit offset for each lane.
    fn global_address(&mut self, address: Value) -> Address {
        let (base, offset) = self.split_offset(address, GLOBAL_OFFSETS);
        let scalar_and_index = self.visible_op(base, Op::PtrAdd).and_then(|[start, index, _]| {
            let [low, high, _] = self.visible_op(index, Op::Pair)?;
            (!self.is_vector(start) && self.func.as_bits(high) == Some(0)).then_some((start, low))
        });
        let (vector, scalar) = match scalar_and_index {
            Some((start, index)) => (self.vector(index), self.scalar(start).read()),
            None if self.is_vector(base) => (self.vector(base), OFF),
            None => (self.in_bank(0.into(), Bank::Vector), self.scalar(base).read()),
        };
        Address(vector.read(), [scalar].into_iter().chain(offset_modifier(offset)).collect())
    }

    /// The ways to make a shared address of a value, or of none, and an offset. A variable's own
    /// address is a constant too, and can join the offset.
    pub fn shared_splits(
        &self,
        address: Value,
    ) -> impl Iterator<Item = (Option<Value>, i64)> + use<> {
        let (base, offset) = self.split_offset(address, SHARED_OFFSETS);
        let (variable, index) =
            self.visible_op(base, Op::PtrAdd).map_or((base, None), |args| (args[0], Some(args[1])));
        let start = match self.func[self.widened(variable)] {
            Inst::Symbol(symbol) => {
                self.shared.offsets.get(&symbol).map(|&start| start as i64 + offset)
            }
            _ => None,
        };
        let folded =
            start.filter(|start| SHARED_OFFSETS.contains(start)).map(|start| (index, start));
        folded.into_iter().chain([(Some(base), offset)])
    }

    pub fn shared_base(&mut self, base: Option<Value>) -> Operand {
        let source = base.map_or(0.into(), |base| self.source(base));
        self.in_bank(source, Bank::Vector).read()
    }

    fn shared_address(&mut self, address: Value) -> Address {
        let (base, offset) = self.shared_splits(address).next().expect("one way always works");
        Address(self.shared_base(base), offset_modifier(offset).into_iter().collect())
    }

    pub fn scalar(&mut self, value: Value) -> Part {
        let source = self.source(value);
        self.in_bank(source, Bank::Scalar)
    }

    pub fn load(&mut self, value: Value, access: Access, address: Value) {
        let result = self.result(value);
        if result.class.bank == Bank::Scalar {
            return self.scalar_load(result, address);
        }
        let suffixes = match (self.func.ty(value).bytes(), self.out.is_sign_extended(value)) {
            (1, false) => ["_ubyte", "_read_u8"],
            (1, true) => ["_sbyte", "_read_i8"],
            (2, false) => ["_ushort", "_read_u16"],
            (2, true) => ["_sshort", "_read_i16"],
            (4, _) => ["_dword", "_read_b32"],
            _ => ["_dwordx2", "_read_b64"],
        };
        let Address(first, rest) = self.address(access.space, address);
        let (opcode, suffix) =
            by_space(access.space, [&FLAT_LOAD, &GLOBAL_LOAD, &SCRATCH_LOAD], suffixes);
        self.out.emit(
            opcode,
            [suffix, result.write(), first]
                .into_iter()
                .chain(rest)
                .chain(cache_policy(access, self.chip.volatile_load_bits)),
        );
    }

    pub fn scalar_load(&mut self, result: Part, address: Value) {
        let (base, offset) = self.split_offset(address, SCALAR_OFFSETS);
        let (base, offset) = if offset % 4 == 0 { (base, offset) } else { (address, 0) };
        let operands = [
            words_suffix(result.class.width),
            result.write(),
            self.scalar(base).read(),
            Operand::Imm(offset),
        ];
        self.out.emit(&S_LOAD, operands);
    }

    pub fn store(&mut self, access: Access, address: Value, stored: Value) {
        let suffixes = match self.func.ty(stored).bytes() {
            1 => ["_byte", "_write_b8"],
            2 => ["_short", "_write_b16"],
            4 => ["_dword", "_write_b32"],
            _ => ["_dwordx2", "_write_b64"],
        };
        let (data, Address(first, rest)) =
            (self.vector(stored), self.address(access.space, address));
        let (opcode, suffix) =
            by_space(access.space, [&FLAT_STORE, &GLOBAL_STORE, &SCRATCH_STORE], suffixes);
        self.out.emit(
            opcode,
            [suffix, first, data.read()]
                .into_iter()
                .chain(rest)
                .chain(cache_policy(access, self.chip.volatile_store_bits)),
        );
    }

    /// With no `op`, a compare-and-swap.
    pub fn atomic(
        &mut self,
        value: Value,
        op: Option<AtomicOp>,
        access: Access,
        args: &[Value],
    ) -> Result<(), Error> {
        let (ty, is_shared) = (self.func.ty(value), access.space == Space::Shared);
        if ty.bytes() < 4 || access.space == Space::Private {
            return self
                .out
                .unsupported("an atomic operation on a local variable, or on fewer than 4 bytes,");
        }
        let [word, double_word] = match op {
            Some(AtomicOp::Add) if ty.is_float() => [["_add_f32", "_add_rtn_f32"]; 2],
            Some(AtomicOp::Add) => [["_add", "_add_rtn_u32"], ["_add_x2", "_add_rtn_u64"]],
            Some(AtomicOp::And) => [["_and", "_and_rtn_b32"], ["_and_x2", "_and_rtn_b64"]],
            Some(AtomicOp::Or) => [["_or", "_or_rtn_b32"], ["_or_x2", "_or_rtn_b64"]],
            Some(AtomicOp::Xor) => [["_xor", "_xor_rtn_b32"], ["_xor_x2", "_xor_rtn_b64"]],
            Some(AtomicOp::Exchange) => {
                [["_swap", "_wrxchg_rtn_b32"], ["_swap_x2", "_wrxchg_rtn_b64"]]
            }
            None => [["_cmpswap", "_cmpst_rtn_b32"], ["_cmpswap_x2", "_cmpst_rtn_b64"]],
        };
        let gives_old = self.out.wanted[value].is_some()
            || !matches!(op, Some(AtomicOp::Add | AtomicOp::And | AtomicOp::Or | AtomicOp::Xor));
        let data: Operands = match *args {
            [_, expected, new] if !is_shared => {
                let both = [self.source(new), self.source(expected)];
                [self.collected(Bank::Vector, &both).read()][..].into()
            }
            _ if self.chip.swaps_shared_compare => {
                args[1..].iter().rev().map(|&arg| self.vector(arg).read()).collect()
            }
            _ => args[1..].iter().map(|&arg| self.vector(arg).read()).collect(),
        };
        let old = (self.out.wanted[value].is_some() || (is_shared && gives_old))
            .then(|| self.result(value).write());
        let returns =
            old.filter(|_| !is_shared).map(|_| Operand::Modifier(self.chip.returns_bit, None));
        let Address(first, rest) = self.address(access.space, args[0]);
        let mut suffixes = if ty.bytes() == 4 { word } else { double_word };
        if !gives_old {
            suffixes[1] = QUIET_SHARED_ATOMICS
                .iter()
                .find(|row| row.0 == suffixes[1])
                .expect("it has a row")
                .1;
        }
        let (opcode, suffix) =
            by_space(access.space, [&FLAT_ATOMIC, &GLOBAL_ATOMIC, &FLAT_ATOMIC], suffixes);
        self.out.emit(
            opcode,
            [suffix].into_iter().chain(old).chain([first]).chain(data).chain(rest).chain(returns),
        );
        Ok(())
    }

    /// Gets earlier stores out to the whole device, and then drops what the caches hold.
    pub fn fence(&mut self) {
        if self.chip.block_spans_caches {
            self.finish_accesses();
            return [&BUFFER_GL1_INV, &BUFFER_GL0_INV]
                .into_iter()
                .for_each(|opcode| self.out.emit(opcode, []));
        }
        let whole_device = Operand::Modifier("sc1", None);
        self.out.emit(&BUFFER_WBL2, [whole_device]);
        self.finish_accesses();
        self.out.emit(&BUFFER_INV, [whole_device]);
    }

    /// `waits` makes loads finish first. With two caches, stores must too; and then one cache may not
    /// know what was written through the other.
    pub fn barrier(&mut self) {
        let may_follow_store = self.uniformity.order.position[self.out.block] >= self.first_writer;
        if !self.chip.block_spans_caches || !may_follow_store {
            return self.out.emit(&S_BARRIER, []);
        }
        self.finish_accesses();
        [&S_BARRIER, &BUFFER_GL0_INV].into_iter().for_each(|opcode| self.out.emit(opcode, []));
    }

    fn finish_accesses(&mut self) {
        self.out.emit(&S_WAITCNT, super::super::waits::EVERYTHING);
        if self.chip.counts_stores_apart {
            self.out.emit(&S_WAITCNT_VSCNT, [Operand::Name("null"), Operand::Imm(0)]);
        }
    }
}

/// Shared memory's instructions have names of their own.
fn by_space(
    space: Space,
    [flat, global, private]: [&'static Opcode; 3],
    [usual, shared]: [&'static str; 2],
) -> (&'static Opcode, Operand) {
    match space {
        Space::Any => (flat, Operand::Suffix(usual)),
        Space::Global | Space::Constant => (global, Operand::Suffix(usual)),
        Space::Private => (private, Operand::Suffix(usual)),
        Space::Shared => (&DS, Operand::Suffix(shared)),
    }
}
