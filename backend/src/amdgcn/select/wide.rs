//! Selects two neighbouring loads, or stores, as one instruction.

use super::super::opcodes::*;
use super::Gpu;
use super::memory::{Address, words_suffix};
use super::operands::Source;
use crate::gpu::accesses::{Place, WIDEST};
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::SmallVec;

/// Each of the two offsets of a paired access to shared memory has 8 bits.
const MAX_PAIRED_OFFSET: i64 = 255;

impl Gpu<'_> {
    /// Selects an access along with the one just before it, if one instruction can do both.
    pub fn try_wide_access(&mut self, second: Value) -> bool {
        let Some((block, index @ 1..)) = self.site[second] else { return false };
        let first = self.func.blocks[block].insts[index as usize - 1];
        let Some((low, high)) = Place::of(self.func, first).zip(Place::of(self.func, second))
        else {
            return false;
        };
        let (space, is_scalar) =
            (low.access.space, !low.writes && !self.uniformity.is_vector(first));
        let are_alike = low.is_like(high)
            && (low.writes
                || (self.out.wanted[first].is_some()
                    && is_scalar != self.uniformity.is_vector(second)));
        let is_dense = low.is_continued_by(high)
            && match space {
                Space::Global | Space::Constant => !is_scalar || high.bytes == 8,
                Space::Shared => low.access.align.bytes() >= WIDEST.into(),
                Space::Any | Space::Private => false,
            };
        let is_fused = are_alike
            && match is_dense {
                true => self.dense_access([first, second], low, is_scalar),
                false => space == Space::Shared && self.paired_access([first, second], low, high),
            };
        if is_fused {
            self.fused.insert(first);
            self.copy_for_outside(first);
        }
        is_fused
    }

    /// Gives new registers for what both loads give, and the operands that then hand that out.
    fn results(&mut self, loads: [Value; 2]) -> (Part, [Operand; 3]) {
        let [low, high] = loads.map(|load| self.result(load));
        let both = self
            .out
            .machine
            .new_vreg(Class { width: low.class.width + high.class.width, ..low.class });
        (both, [low.write(), high.write(), both.read()])
    }

    /// The stored value, or the halves that it is made of.
    fn stored_words(&mut self, store: Value) -> SmallVec<[Source; 2]> {
        let stored = self.func[store].operands()[1];
        match self.visible_op(stored, Op::Pair).filter(|_| self.is_foldable(stored)) {
            Some(halves) => halves[..2].iter().map(|&half| self.source(half)).collect(),
            None => [self.source(stored)][..].into(),
        }
    }

    fn dense_access(&mut self, both: [Value; 2], low: Place, is_scalar: bool) -> bool {
        let (space, address) = (low.access.space, self.func[both[0]].operands()[0]);
        if low.writes {
            let words = both.map(|store| self.stored_words(store)).concat();
            let data = self.collected(Bank::Vector, &words);
            let (opcode, suffix) =
                wide_opcode(space, &GLOBAL_STORE, ["_write_b96", "_write_b128"], data);
            let Address(first, rest) = self.address(space, address);
            self.out.emit(opcode, [suffix, first, data.read()].into_iter().chain(rest));
            return true;
        }
        let (data, split) = self.results(both);
        if is_scalar {
            self.scalar_load(data, address);
        } else {
            let (opcode, suffix) =
                wide_opcode(space, &GLOBAL_LOAD, ["_read_b96", "_read_b128"], data);
            let Address(first, rest) = self.address(space, address);
            self.out.emit(opcode, [suffix, data.write(), first].into_iter().chain(rest));
        }
        self.out.emit(&SPLIT, split);
        true
    }

    /// Two elements of shared memory, at offsets that count elements or rows of 64 of them.
    fn paired_access(&mut self, both: [Value; 2], low: Place, high: Place) -> bool {
        let is_aligned = |place: Place| place.access.align.bytes() >= place.bytes.into();
        if low.bytes < 4
            || low.bytes != high.bytes
            || low.conflicts(self.func, high)
            || ![low, high].into_iter().all(is_aligned)
        {
            return false;
        }
        let splits = self.shared_splits(self.func[both[0]].operands()[0]);
        let encodings = splits.flat_map(|split| [0, 1].map(|rows| (split, rows))).filter_map(
            |((base, start), rows)| {
                let unit = i64::from(low.bytes) << (6 * rows);
                let offsets = [start, start + high.offset - low.offset];
                let fits = |offset: &i64| {
                    offset % unit == 0 && (0..=MAX_PAIRED_OFFSET).contains(&(offset / unit))
                };
                offsets.iter().all(fits).then_some((
                    base,
                    rows,
                    offsets.map(|offset| Some((offset / unit) as i16)),
                ))
            },
        );
        let Some((base, rows, offsets)) = { encodings }.next() else { return false };
        let suffixes = match (low.writes, low.bytes) {
            (false, 4) => ["_read2_b32", "_read2st64_b32"],
            (false, _) => ["_read2_b64", "_read2st64_b64"],
            (true, 4) => ["_write2_b32", "_write2st64_b32"],
            (true, _) => ["_write2_b64", "_write2st64_b64"],
        };
        let (suffix, base) = (Operand::Suffix(suffixes[rows]), self.shared_base(base));
        let offsets =
            [Operand::Modifier("offset0", offsets[0]), Operand::Modifier("offset1", offsets[1])];
        if low.writes {
            let data = both.map(|store| self.vector(self.func[store].operands()[1]).read());
            self.out.emit(&DS, [[suffix, base], data, offsets].concat());
        } else {
            let (data, split) = self.results(both);
            self.out.emit(&DS, [suffix, data.write(), base].into_iter().chain(offsets));
            self.out.emit(&SPLIT, split);
        }
        true
    }
}

/// `shared` are the suffixes for three words and for four.
fn wide_opcode(
    space: Space,
    global: &'static Opcode,
    shared: [&'static str; 2],
    data: Part,
) -> (&'static Opcode, Operand) {
    match space {
        Space::Shared => (&DS, Operand::Suffix(shared[usize::from(data.class.width) - 3])),
        _ => (global, words_suffix(data.class.width)),
    }
}
