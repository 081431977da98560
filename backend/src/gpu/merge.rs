//! Makes neighbouring loads one wide load, and neighbouring stores one wide store.
//!
//! Within a block, accesses at constant offsets from one address gather in a group for as long as
//! nothing in between gets in their way. A merged load stands where the first of its parts did, and a
//! merged store where the last did.
//!
//! The IR has no type above 8 bytes, so 16 bytes become two accesses side by side, which instruction
//! selection does as one.

use super::Abilities;
use super::accesses::{Place, WIDEST, alignment_from_root};
use minicc_mid::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Each access is compared with all that is gathered, so there are bounds on that.
const MAX_GROUPS: usize = 8;
const MAX_MEMBERS: usize = 64;
const MAX_PASSED: usize = 16;
/// The offsets of a paired access to shared memory count this many elements, or rows of 64.
const PAIR_REACH: i64 = 256;

#[derive(Clone, Copy)]
struct Member {
    value: Value,
    position: usize,
    place: Place,
}

struct Group {
    members: Vec<Member>,
    /// From the lowest byte of any member to the highest.
    extent: Place,
    /// For loads, the stores that a new member would have to move past.
    passed: Vec<Place>,
}

/// Members that are done together, in the order of their addresses.
struct Bundle {
    members: SmallVec<[Member; 4]>,
    /// Whether they lie side by side.
    is_dense: bool,
}

pub fn run(func: &mut Function, abilities: &Abilities) {
    for block in func.blocks.keys() {
        let mut bundles = Vec::new();
        for group in groups(func, block) {
            add_bundles(func, abilities, group, &mut bundles);
        }
        if !bundles.is_empty() {
            rewrite(func, block, &bundles);
        }
    }
}

/// Those that have several members.
fn groups(func: &Function, block: Block) -> Vec<Vec<Member>> {
    let (mut open, mut closed): (Vec<Group>, _) = (Vec::new(), Vec::new());
    let mut close = |open: &mut Vec<Group>, must_close: &dyn Fn(&Group) -> bool| {
        let done = open.extract_if(.., |group| must_close(group)).map(|group| group.members);
        closed.extend(done.filter(|members| members.len() > 1));
    };
    for (position, &value) in func.blocks[block].insts.iter().enumerate() {
        let Some(place) = Place::of(func, value) else {
            if func[value].has_effect() || matches!(func[value], Inst::Load { .. }) {
                close(&mut open, &|_| true);
            }
            continue;
        };
        let oldest = open.first().filter(|_| open.len() > MAX_GROUPS).map(|it| it.members[0].value);
        close(&mut open, &|group| {
            group.ends_at(func, place) || Some(group.members[0].value) == oldest
        });
        let member = Member { value, position, place };
        let extent = match open.iter_mut().find(|group| group.extent.is_like(place)) {
            Some(group) => group.add(member),
            None => {
                open.push(Group { members: vec![member], extent: place, passed: Vec::new() });
                place
            }
        };
        // The whole group of stores may move down to here.
        let loads = open.iter_mut().filter(|group| group.extent.may_share_object(func, extent));
        loads.filter(|group| !group.extent.writes).for_each(|group| group.passed.push(extent));
    }
    close(&mut open, &|_| true);
    closed
}

impl Group {
    fn ends_at(&self, func: &Function, next: Place) -> bool {
        let conflicts = |place: Place| place.conflicts(func, next);
        let is_full = self.members.len() == MAX_MEMBERS || self.passed.len() == MAX_PASSED;
        match self.extent.writes {
            _ if is_full => true,
            true => conflicts(self.extent) && self.members.iter().any(|it| conflicts(it.place)),
            false => self.extent.is_like(next) && self.passed.iter().copied().any(conflicts),
        }
    }

    fn add(&mut self, member: Member) -> Place {
        let end = self.extent.end().max(member.place.end());
        self.extent.offset = self.extent.offset.min(member.place.offset);
        self.extent.bytes = (end - self.extent.offset) as u32;
        self.members.push(member);
        self.extent
    }
}

fn add_bundles(
    func: &Function,
    abilities: &Abilities,
    mut members: Vec<Member>,
    bundles: &mut Vec<Bundle>,
) {
    members.sort_by_key(|member| member.place.offset);
    let (mut rest, mut lone) = (&members[..], None);
    while let [first, ..] = *rest {
        let count = [WIDEST, 12, 8, 4, 2].into_iter().find_map(|bytes| {
            tiling(rest, bytes).filter(|_| is_worth(func, abilities, first, bytes))
        });
        match (count, lone.take()) {
            (Some(count), _) => {
                bundles.push(Bundle { members: rest[..count].into(), is_dense: true })
            }
            (None, Some(earlier)) if abilities.odd_accesses && can_pair(earlier, first) => {
                bundles.push(Bundle { members: [earlier, first][..].into(), is_dense: false })
            }
            (None, _) => lone = Some(first),
        }
        rest = &rest[count.unwrap_or(1)..];
    }
}

/// How many of the first members fill exactly so many bytes, each at a multiple of its size.
fn tiling(members: &[Member], bytes: u32) -> Option<usize> {
    let mut filled = 0;
    for (count, Member { place, .. }) in (1..).zip(members) {
        if place.offset != members[0].place.offset + i64::from(filled) || filled % place.bytes != 0
        {
            return None;
        }
        filled += place.bytes;
        if filled >= bytes {
            return (filled == bytes && count > 1).then_some(count);
        }
    }
    None
}

/// Where a check is needed, it pays only if all threads will pass it together.
fn is_worth(func: &Function, abilities: &Abilities, first: Member, bytes: u32) -> bool {
    let Access { align, space, .. } = first.place.access;
    let needed = Align::new(bytes.next_power_of_two().into());
    let is_global = matches!(space, Space::Global | Space::Constant);
    match () {
        () if bytes == 12 && !abilities.odd_accesses => false,
        () if align >= needed => true,
        () if abilities.unaligned_access => is_global,
        () => is_global && alignment_from_root(func, func[first.value].operands()[0]) >= needed,
    }
}

fn can_pair(Member { place: low, .. }: Member, Member { place: high, .. }: Member) -> bool {
    let (size, distance) = (i64::from(low.bytes), high.offset - low.offset);
    low.access.space == Space::Shared
        && size >= 4
        && high.bytes == low.bytes
        && (distance < PAIR_REACH * size || distance % (64 * size) == 0)
}

fn rewrite(func: &mut Function, block: Block, bundles: &[Bundle]) {
    let anchor = |bundle: &Bundle| {
        let positions = bundle.members.iter().map(|member| member.position);
        if bundle.members[0].place.writes { positions.max() } else { positions.min() }
    };
    let anchored: FxHashMap<_, _> = bundles.iter().map(|bundle| (anchor(bundle), bundle)).collect();
    let moved: FxHashSet<_> =
        bundles.iter().flat_map(|it| &it.members).map(|it| it.value).collect();
    for (position, value) in func.take_instructions(block).into_iter().enumerate() {
        match anchored.get(&Some(position)) {
            Some(bundle) => Site { loc: func.loc(value), func, block }.bundle(bundle),
            None if moved.contains(&value) => {}
            None => func.blocks[block].insts.push(value),
        }
    }
}

/// A place where instructions are being appended.
struct Site<'a> {
    func: &'a mut Function,
    block: Block,
    loc: Loc,
}

impl Site<'_> {
    fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.func.append_op(self.block, op, ty, operands, self.loc)
    }

    fn address(&mut self, Place { base, offset, .. }: Place) -> Value {
        let ty = self.func.ty(base);
        let constant = self.func.bits(ty, offset as u64);
        if offset == 0 { base } else { self.op(Op::PtrAdd, ty, &[base, constant]) }
    }

    fn bundle(&mut self, Bundle { members, is_dense }: &Bundle) {
        let start = members[0].place;
        let piece_of = |member: &Member| (member.place.offset - start.offset) / 8;
        for piece in members.chunk_by(|one, next| *is_dense && piece_of(one) == piece_of(next)) {
            let Member { value, place, .. } = piece[0];
            let address = self.address(place);
            let access = match *is_dense {
                true => start.access.at_offset((place.offset - start.offset) as u64),
                false => place.access,
            };
            let ty = Type::widest_int(8, piece.iter().map(|member| member.place.bytes).sum());
            if piece.len() == 1 {
                self.func[value].operands_mut()[0] = address;
                self.func.blocks[self.block].insts.push(value);
            } else if place.writes {
                let args = [address, self.joined(piece, ty)];
                self.func.append(self.block, Inst::Store { access, args }, Type::Void, self.loc);
            } else {
                let whole =
                    self.func.append(self.block, Inst::Load { access, address }, ty, self.loc);
                piece
                    .iter()
                    .for_each(|it| self.extract(whole, it.place.offset - place.offset, it.value));
            }
        }
    }

    /// The integer that holds what these members store.
    fn joined(&mut self, members: &[Member], ty: Type) -> Value {
        if let [only] = members {
            let stored = self.func[only.value].operands()[1];
            let is_float = self.func.ty(stored).is_float();
            return if is_float { self.op(Op::Bitcast, ty, &[stored]) } else { stored };
        }
        let half = Type::widest_int(8, ty.bytes() / 2);
        let middle = members[0].place.offset + i64::from(half.bytes());
        let (low, high) = members.split_at(members.partition_point(|it| it.place.offset < middle));
        let halves = [self.joined(low, half), self.joined(high, half)];
        self.op(if ty == Type::I64 { Op::Pair } else { Op::Pack }, ty, &halves)
    }

    /// Redefines `load` as the part of `whole` that starts so many bytes in.
    fn extract(&mut self, mut whole: Value, offset: i64, load: Value) {
        let ty = self.func.ty(load);
        if self.func.ty(whole) == Type::I64 {
            whole = self.op(if offset < 4 { Op::Trunc } else { Op::High }, Type::I32, &[whole]);
        } else if self.func.ty(whole) == Type::I16 {
            whole = self.op(Op::ZExt, Type::I32, &[whole]);
        }
        if offset % 4 != 0 {
            let shift = self.func.bits(Type::I32, offset as u64 % 4 * 8);
            whole = self.op(Op::LShr, Type::I32, &[whole, shift]);
        }
        if ty.bits() < 32 {
            whole = self.op(Op::Trunc, ty.as_int(), &[whole]);
        }
        if ty.is_float() {
            self.op(Op::Bitcast, ty, &[whole]);
        }
        let last = self.func.blocks[self.block].insts.last_mut().expect("something was appended");
        let computed = std::mem::replace(last, load);
        self.func[load] = self.func[computed].clone();
    }
}
