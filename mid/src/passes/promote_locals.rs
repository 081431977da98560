//! Promotes stack slots to SSA values, member by member.
//!
//! A slot qualifies if its address is only ever loaded from, stored to or copied, at constant
//! offsets. First each copy is split into the members that the program uses. Then the accesses that
//! overlap, as those to a union do, share one variable, and take their own bits from it.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::ssa::{SsaBuilder, Var};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

/// Larger slots are mostly arrays, whose copies would become long runs of loads and stores.
const MAX_SLOT_SIZE: u32 = 256;

/// Where a value points.
#[derive(Clone, Copy)]
struct Place {
    slot: Slot,
    offset: u32,
}

/// An offset, and the type that is accessed there.
type Member = (u32, Type);

struct Survey {
    places: SecondaryMap<Value, Option<Place>>,
    /// `None` for a slot that must stay in memory.
    members: SecondaryMap<Slot, Option<BTreeSet<Member>>>,
    /// The destination, source and size of each copy from one slot to another.
    copies: Vec<(Place, Place, u32)>,
}

/// The bytes of a slot that one variable holds.
#[derive(Clone, Copy)]
struct Cell {
    offset: u32,
    ty: Type,
    var: Var,
}

pub fn run(func: &mut Function) {
    if func.slots.is_empty() {
        return;
    }
    let cfg = Cfg::of(func);
    let mut survey = Survey::of(func, &cfg);
    if survey.members.values().all(Option::is_none) {
        return;
    }
    survey.share_members_across_copies();
    if split_copies(func, &survey) {
        survey = Survey::of(func, &cfg);
    }
    promote(func, &survey);
}

impl Survey {
    fn of(func: &Function, cfg: &Cfg) -> Self {
        let mut survey = Survey {
            places: SecondaryMap::new(),
            members: SecondaryMap::new(),
            copies: Vec::new(),
        };
        func.for_each_use(|value| {
            if let Inst::Slot(slot) = func[value]
                && survey.places[value].is_none()
            {
                survey.places[value] = Some(Place { slot, offset: 0 });
                survey.members[slot] = (func.slots[slot].size <= MAX_SLOT_SIZE).then(BTreeSet::new);
            }
        });
        if survey.members.values().all(Option::is_none) {
            return survey;
        }
        for block in cfg.order().iter().map(|&block| &func.blocks[block]) {
            block.insts.iter().for_each(|&value| survey.inspect(func, value));
            block.terminator.for_each_operand(|operand| survey.escape(operand));
        }
        survey
    }

    fn inspect(&mut self, func: &Function, value: Value) {
        match func[value] {
            Inst::Pure { op: Op::PtrAdd, args: [base, offset, _], .. }
                if let (Some(place), Some(offset)) = (self.places[base], func.as_bits(offset))
                    && offset <= u64::from(func.slots[place.slot].size - place.offset) =>
            {
                self.places[value] = Some(Place { offset: place.offset + offset as u32, ..place });
            }
            Inst::Load { access, address } => {
                self.access_member(func, access, address, func.ty(value))
            }
            Inst::Store { access, args: [address, stored] } => {
                self.escape(stored);
                self.access_member(func, access, address, func.ty(stored));
            }
            Inst::ZeroMemory { access, size, address } => self.access(func, access, address, size),
            Inst::CopyMemory { access, size, args } => {
                args.iter().for_each(|&address| self.access(func, access, address, size));
                if let [Some(to), Some(from)] = args.map(|address| self.places[address]) {
                    self.copies.push((to, from, size));
                }
            }
            ref other => other.operands().iter().for_each(|&operand| self.escape(operand)),
        }
    }

    fn escape(&mut self, address: Value) {
        self.places[address].iter().for_each(|place| self.members[place.slot] = None);
    }

    fn access(&mut self, func: &Function, access: Access, address: Value, size: u32) {
        if self.places[address]
            .is_some_and(|at| access.volatile || size > func.slots[at.slot].size - at.offset)
        {
            self.escape(address);
        }
    }

    fn access_member(&mut self, func: &Function, access: Access, address: Value, ty: Type) {
        self.access(func, access, address, ty.bytes());
        if let Some(place) = self.places[address] {
            self.members[place.slot]
                .iter_mut()
                .for_each(|members| _ = members.insert((place.offset, ty)));
        }
    }

    /// The members that lie wholly in `size` bytes from `place`, with offsets from there.
    fn members_in(&self, place: Place, size: u32) -> impl Iterator<Item = Member> {
        let members = self.members[place.slot].iter().flatten();
        let relative =
            members.filter_map(move |&(offset, ty)| Some((offset.checked_sub(place.offset)?, ty)));
        relative.filter(move |(offset, ty)| offset + ty.bytes() <= size)
    }

    /// A temporary that is only copied has no members of its own, and takes its neighbours'. One
    /// sweep each way follows a chain of copies; what it misses is merely split into words.
    fn share_members_across_copies(&mut self) {
        let copies = std::mem::take(&mut self.copies);
        for &(to, from, size) in copies.iter().chain(copies.iter().rev()) {
            for (taker, giver) in [(to, from), (from, to)] {
                let given: Vec<_> =
                    self.members_in(giver, size).map(|(at, ty)| (at + taker.offset, ty)).collect();
                self.members[taker.slot].iter_mut().for_each(|members| members.extend(&given));
            }
        }
    }

    /// Members that cover `size` bytes at the first of the addresses that can be promoted.
    fn pieces(&self, addresses: &[Value], size: u32) -> Option<Vec<Member>> {
        let place = addresses
            .iter()
            .filter_map(|&at| self.places[at])
            .find(|at| self.members[at.slot].is_some())?;
        let mut members = self.members_in(place, size).peekable();
        let (mut pieces, mut end) = (Vec::new(), 0);
        while end < size {
            while members.next_if(|member| member.0 < end).is_some() {}
            let ty = match members.peek().copied().unwrap_or((size, Type::Void)) {
                (offset, ty) if offset == end => ty,
                (offset, _) => Type::widest_int(
                    Align::of(Type::I32).at_offset((place.offset + end).into()).bytes(),
                    offset - end,
                ),
            };
            pieces.push((end, ty));
            end += ty.bytes();
        }
        Some(pieces)
    }
}

/// Turns copies and clearings of promotable slots into loads and stores.
fn split_copies(func: &mut Function, survey: &Survey) -> bool {
    let mut changed = false;
    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            let split = match func[value] {
                Inst::CopyMemory { access, size, args } => {
                    survey.pieces(&args, size).zip(Some(access))
                }
                Inst::ZeroMemory { access, size, address } => {
                    survey.pieces(&[address], size).zip(Some(access))
                }
                _ => None,
            };
            match split {
                Some((pieces, access)) => {
                    pieces
                        .into_iter()
                        .for_each(|piece| copy_piece(func, block, value, access, piece));
                    changed = true;
                }
                None => func.blocks[block].insts.push(value),
            }
        }
    }
    changed
}

/// Appends what the `CopyMemory` or `ZeroMemory` called `whole` does to one member.
pub fn copy_piece(
    func: &mut Function,
    block: Block,
    whole: Value,
    access: Access,
    (offset, ty): Member,
) {
    let loc = func.loc(whole);
    let (to, from) = (func[whole].operands()[0], func[whole].operands().get(1).copied());
    let piece = match from {
        Some(from) => func.append_load(block, ty, from, offset, access, loc),
        None => func.bits(ty, 0),
    };
    func.append_store(block, piece, to, offset, access, loc);
}

/// One cell for each run of overlapping members, unless some run is wider than any type.
fn cells(members: &BTreeSet<Member>, ssa: &mut SsaBuilder, loc: Loc) -> Option<Vec<Cell>> {
    let mut runs: Vec<(u32, u32, Type)> = Vec::new();
    for &(offset, ty) in members {
        match runs.last_mut() {
            Some((start, end, shared)) if offset < *end => {
                *end = (offset + ty.bytes()).max(*end);
                *shared = [Type::I8, Type::I16, Type::I32, Type::I64]
                    .into_iter()
                    .find(|ty| ty.bytes() >= *end - *start)?;
            }
            _ => runs.push((offset, offset + ty.bytes(), ty)),
        }
    }
    Some(
        runs.into_iter()
            .map(|(offset, _, ty)| Cell { offset, ty, var: ssa.declare(ty, loc) })
            .collect(),
    )
}

fn promote(func: &mut Function, survey: &Survey) {
    let mut ssa = SsaBuilder::default();
    let loc = func.blocks[Block::ENTRY].terminator.loc;
    let cells: SecondaryMap<Slot, Option<Vec<Cell>>> = (survey.members.iter())
        .map(|(slot, members)| {
            (slot, members.as_ref().and_then(|members| cells(members, &mut ssa, loc)))
        })
        .collect();
    let cell_at = |address: Value| {
        let place = survey.places[address]?;
        let cells = cells[place.slot].as_ref()?;
        let cell = cells[cells.partition_point(|cell| cell.offset <= place.offset) - 1];
        Some((cell, 8 * (place.offset - cell.offset)))
    };

    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            let mut bits = BitEditor { loc: func.loc(value), func, block };
            match bits.func[value] {
                Inst::Load { address, .. } if let Some((cell, shift)) = cell_at(address) => {
                    let whole = ssa.read(bits.func, block, cell.var);
                    let part = bits.extract(whole, shift, bits.func.ty(value));
                    func.replace(value, part);
                }
                Inst::Store { args: [address, part], .. }
                    if let Some((cell, shift)) = cell_at(address) =>
                {
                    let whole = if bits.func.ty(part).bits() == cell.ty.bits() {
                        bits.convert(part, Op::Bitcast, cell.ty)
                    } else {
                        let old = ssa.read(bits.func, block, cell.var);
                        bits.insert(old, shift, part)
                    };
                    ssa.write(block, cell.var, whole);
                }
                _ => func.blocks[block].insts.push(value),
            }
        }
    }
    ssa.finish_on_budget(func);
}

/// Moves a member in or out of a wider integer, in which memory's first byte is the lowest.
struct BitEditor<'a> {
    func: &'a mut Function,
    block: Block,
    loc: Loc,
}

impl BitEditor<'_> {
    fn convert(&mut self, value: Value, op: Op, ty: Type) -> Value {
        if self.func.ty(value) == ty {
            value
        } else {
            self.func.append_op(self.block, op, ty, &[value], self.loc)
        }
    }

    fn with_constant(&mut self, op: Op, value: Value, ty: Type, bits: u64) -> Value {
        let constant = self.func.bits(ty, bits);
        self.func.append_op(self.block, op, self.func.ty(value), &[value, constant], self.loc)
    }

    fn extract(&mut self, mut whole: Value, shift: u32, ty: Type) -> Value {
        if self.func.ty(whole).bits() > ty.bits() {
            let shifted = self.with_constant(Op::LShr, whole, Type::I32, shift.into());
            whole = self.convert(shifted, Op::Trunc, ty.as_int());
        }
        self.convert(whole, Op::Bitcast, ty)
    }

    fn insert(&mut self, whole: Value, shift: u32, part: Value) -> Value {
        let (wide, narrow) = (self.func.ty(whole), self.func.ty(part).as_int());
        let part = self.convert(part, Op::Bitcast, narrow);
        let part = self.convert(part, Op::ZExt, wide);
        let part = self.with_constant(Op::Shl, part, Type::I32, shift.into());
        let rest = self.with_constant(Op::And, whole, wide, !(narrow.mask() << shift));
        self.func.append_op(self.block, Op::Or, wide, &[rest, part], self.loc)
    }
}
