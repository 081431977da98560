//! Reads off allocated code which value each register and spill word holds, and for how long.
//!
//! A place is live from where it is written to where that is last read. One backward analysis finds
//! that and the value's name, from the instructions alone, so it serves any allocator.

use crate::machine::text::Dialect;
use crate::machine::*;
use crate::regalloc::RegisterFile;
use cranelift_entity::SecondaryMap;
use minicc_mid::ir::Block;
use minicc_mid::text::Listing;
use std::collections::BTreeMap;

pub struct LiveRange {
    /// Like `r4` or `spill 0`. Ranges are sorted by their places, registers first.
    pub place: String,
    /// The virtual register; empty for what only ever had a real one.
    pub value: String,
    /// Lines of the listing, within one block.
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(u8),
    Spill(i64),
}

/// The places that an instruction reads or writes, each with its value if the instruction says.
type Touched = Vec<(Place, Option<VReg>)>;

#[derive(Clone, Copy)]
struct Span {
    value: Option<VReg>,
    first: usize,
    last: usize,
}

type Live = BTreeMap<Place, Span>;

pub fn live_ranges(
    func: &MFunction,
    file: &RegisterFile,
    listing: &Listing,
    dialect: &Dialect,
) -> Vec<LiveRange> {
    let mut live_in: SecondaryMap<Block, Live> = SecondaryMap::new();
    let mut spans = Vec::new();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        spans.clear();
        let mut end = listing.lines().count();
        for listed in listing.blocks.iter().rev() {
            let (data, label) = (&func.blocks[listed.block], end - listed.lines.len());
            let mut live = live_out(func, data, &live_in, end - 1);
            for (index, inst) in data.insts.iter().enumerate().rev() {
                step_back(&mut live, inst, label + 1 + index, file, &mut spans);
            }
            spans.extend(live.iter().map(|(&place, &span)| (place, Span { first: label, ..span })));
            has_changed |= live.len() > live_in[listed.block].len();
            (live_in[listed.block], end) = (live, label);
        }
    }
    spans.sort_by_key(|(place, span)| (*place, span.first));
    let describe = |(place, Span { value, first, last })| {
        let place = match place {
            Place::Register(index) => format!("{}{index}", dialect.letter(file.bank)),
            Place::Spill(word) => format!("spill {word}"),
        };
        LiveRange { place, value: value.map(|it| it.to_string()).unwrap_or_default(), first, last }
    };
    spans.into_iter().map(describe).collect()
}

/// What a successor knows as a parameter is known here as the argument.
fn live_out(
    func: &MFunction,
    data: &MBlock,
    live_in: &SecondaryMap<Block, Live>,
    line: usize,
) -> Live {
    let mut live = Live::new();
    for edge in &data.edges {
        for (&place, span) in &live_in[edge.to] {
            let position =
                func.blocks[edge.to].params.iter().position(|&it| Some(it) == span.value);
            let value = position.map_or(span.value, |position| Some(edge.args[position].vreg));
            live.insert(place, Span { value, first: line, last: line });
        }
    }
    live
}

fn step_back(
    live: &mut Live,
    inst: &MInst,
    line: usize,
    file: &RegisterFile,
    spans: &mut Vec<(Place, Span)>,
) {
    let (reads, writes) = touched(inst, file);
    let mut copied = None;
    for (place, value) in writes {
        let later = live.remove(&place);
        let value = value.or(later.and_then(|it| it.value));
        spans.push((place, Span { value, first: line, last: later.map_or(line, |it| it.last) }));
        copied = value.filter(|_| inst.is_copy());
    }
    for (place, value) in reads {
        live.entry(place).or_insert(Span { value: value.or(copied), first: line, last: line });
    }
}

/// What it reads, and what it writes.
fn touched(inst: &MInst, file: &RegisterFile) -> (Touched, Touched) {
    let (mut reads, mut writes) = (Touched::new(), Touched::new());
    for register in inst.registers().filter(|it| it.class.bank == file.bank) {
        let indices = register
            .indices()
            .filter(|&index| file.allocatable.contains(index) || index == file.scratch);
        let list = if register.is_def { &mut writes } else { &mut reads };
        list.extend(indices.map(|index| (Place::Register(index), register.vreg)));
        if let [_, Operand::Imm(word)] = inst.operands[..]
            && inst.is_copy()
        {
            (if register.is_def { &mut reads } else { &mut writes })
                .push((Place::Spill(word), None));
        }
    }
    (reads, writes)
}
