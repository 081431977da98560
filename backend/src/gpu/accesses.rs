//! Which bytes a load or store touches, and whether two of them may change places.
//!
//! This is about one thread: other threads' accesses are ordered only by barriers, fences and
//! volatile accesses, and no pass moves anything past those.

use minicc_mid::analysis::known_zeros;
use minicc_mid::ir::*;

/// No instruction moves more for one thread.
pub const WIDEST: u32 = 16;
/// Longer chains of `ptradd` are rare, and are taken to point anywhere.
const MAX_STEPS: usize = 8;

/// What an access that is not volatile touches.
#[derive(Clone, Copy)]
pub struct Place {
    pub access: Access,
    pub writes: bool,
    pub base: Value,
    pub offset: i64,
    pub bytes: u32,
}

impl Place {
    /// For a load or a store.
    pub fn of(func: &Function, value: Value) -> Option<Place> {
        match func[value] {
            Inst::Load { .. } | Inst::Store { .. } => Self::of_any(func, value),
            _ => None,
        }
    }

    /// For an atomic operation too.
    pub fn of_any(func: &Function, value: Value) -> Option<Place> {
        let (access, address, data) = match func[value] {
            Inst::Load { access, address } => (access, address, value),
            Inst::Store { access, args } | Inst::Atomic { access, args, .. } => {
                (access, args[0], args[1])
            }
            _ => return None,
        };
        let (base, offset) = func.base_and_offset(address);
        let place =
            Place { access, writes: data != value, base, offset, bytes: func.ty(data).bytes() };
        // Sums of offsets and sizes then cannot overflow, nor wrap round an address.
        (!access.volatile && offset.unsigned_abs() < 1 << 30).then_some(place)
    }

    pub fn end(self) -> i64 {
        self.offset + i64::from(self.bytes)
    }

    /// Whether both are loads, or both stores, at constant offsets from one address.
    pub fn is_like(self, other: Place) -> bool {
        (self.writes, self.base, self.access.space)
            == (other.writes, other.base, other.access.space)
    }

    /// Whether `next` takes up where this ends, so that a target could do both at once.
    pub fn is_continued_by(self, next: Place) -> bool {
        self.is_like(next) && self.bytes == 8 && next.offset == self.end() && next.bytes >= 4
    }

    /// Whether their order matters.
    pub fn conflicts(self, func: &Function, other: Place) -> bool {
        self.may_share_object(func, other)
            && (self.base != other.base || (self.offset < other.end() && other.offset < self.end()))
    }

    /// Whether their order could matter if they had other indices.
    pub fn may_share_object(self, func: &Function, other: Place) -> bool {
        let spaces = [self.access.space, other.access.space];
        if !(self.writes || other.writes)
            || spaces.contains(&Space::Constant)
            || (spaces[0] != spaces[1] && !spaces.contains(&Space::Any))
        {
            return false;
        }
        let roots = [self.base, other.base].map(|base| root(func, base));
        let is_restricted = |root| func.restricted.contains(root);
        let is_argument = |root| func.blocks[Block::ENTRY].params.contains(root);
        roots[0] == roots[1] || !(roots.iter().any(is_restricted) && roots.iter().all(is_argument))
    }
}

/// The address that `address` is an offset from, and the offsets.
fn steps(func: &Function, address: Value) -> impl Iterator<Item = [Value; 3]> {
    let step = |address| func.as_op(address, Op::PtrAdd);
    std::iter::successors(step(address), move |args| step(args[0])).take(MAX_STEPS)
}

pub fn root(func: &Function, address: Value) -> Value {
    steps(func, address).last().map_or(address, |args| args[0])
}

/// How well aligned an address is if its root is, up to [`WIDEST`].
pub fn alignment_from_root(func: &Function, address: Value) -> Align {
    let ones = steps(func, address).fold(0, |ones, args| ones | !known_zeros(func, args[1]));
    Align::new(u64::from(WIDEST) | ones)
}
