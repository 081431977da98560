//! Which memory an instruction may read or write.
//!
//! An address is followed back, through `ptradd` and block parameters, to its *origin*. Different
//! objects do not overlap. Nothing reaches a slot, or what a `restrict` parameter points to, except
//! through addresses that can be followed to it, unless one of those has escaped. Failing all that,
//! memory is not written as one type and read as another.

use super::{Cfg, known_zeros};
use crate::ir::*;
use crate::table;
use cranelift_entity::{EntitySet, SecondaryMap};

/// Each round may correct the guess for one more level of loops. Deeper nests go without guesses.
const MAX_ROUNDS: usize = 4;
/// A function's parameters are searched one by one, so those after these are not recognised.
const MAX_PARAMS: usize = 16;

/// Some bytes at a known offset from an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    pub base: Value,
    pub offset: i64,
    pub size: u32,
    pub holds: Holds,
    origin: Value,
}

/// What every function needs to know of a module's variables.
pub struct Globals<'a> {
    pub symbols: &'a Symbols,
    /// The definitions that the linker cannot replace.
    pub variables: SecondaryMap<Symbol, Option<&'a Variable>>,
    /// Those that have a second name, or are one.
    shared_names: EntitySet<Symbol>,
}

pub struct Aliases<'a> {
    pub globals: &'a Globals<'a>,
    /// A value that has none here is its own.
    origins: SecondaryMap<Value, Option<Value>>,
    escaped: SecondaryMap<Value, bool>,
}

impl<'a> Globals<'a> {
    /// Also gives the functions, which the caller may change.
    pub fn of(module: &'a mut Module) -> (Self, &'a mut [Function]) {
        let Module { symbols, functions, variables, aliases, .. } = module;
        let is_final = |it: &&Variable| symbols[it.symbol].linkage != Linkage::Weak;
        let variables: SecondaryMap<_, _> =
            variables.iter().filter(is_final).map(|it| (it.symbol, Some(it))).collect();
        let mut shared_names = EntitySet::new();
        shared_names.extend(aliases.iter().flat_map(|&(alias, target)| [alias, target]));
        // All of a GPU's `extern` shared variables start at one address.
        shared_names.extend(symbols.keys().filter(|&symbol| {
            symbols[symbol].kind == SymbolKind::Shared && variables[symbol].is_none()
        }));
        (Self { symbols, variables, shared_names }, functions)
    }
}

impl Region {
    /// If the region lies at a small index from some address: all that it can cover there.
    fn at_any_index(self, func: &Function) -> Region {
        let Some([array, index, _]) = func.as_op(self.base, Op::PtrAdd) else { return self };
        let Ok(most) = u16::try_from(!known_zeros(func, index)) else { return self };
        let (base, offset) = func.base_and_offset(array);
        Region {
            base,
            offset: offset.wrapping_add(self.offset),
            size: self.size.saturating_add(most.into()),
            ..self
        }
    }

    pub fn is_at(self, other: Region) -> bool {
        (self.base, self.offset) == (other.base, other.offset)
    }
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, cfg: &Cfg, globals: &'a Globals<'a>) -> Self {
        let mut this = Self {
            globals,
            origins: table(func.value_count()),
            escaped: table(func.value_count()),
        };
        if !(0..MAX_ROUNDS).any(|_| this.follow_addresses(func, cfg)) {
            let params = func.blocks.values().flat_map(|block| &block.params);
            params.for_each(|&param| this.origins[param] = Some(param));
            this.follow_addresses(func, cfg);
        }
        if !func.slots.is_empty() || !func.restricted.is_empty() {
            this.find_escapes(func);
        }
        this
    }

    /// A parameter has the origin that all its arguments have, and else is its own. For a loop that
    /// starts as a guess. Tells whether no guess turned out wrong.
    fn follow_addresses(&mut self, func: &Function, cfg: &Cfg) -> bool {
        let mut is_settled = true;
        for &block in cfg.order() {
            for &value in &func.blocks[block].insts {
                if let Some([base, ..]) = func.as_op(value, Op::PtrAdd) {
                    self.origins[value] = Some(self.origin(base));
                }
            }
            for edge in &func.blocks[block].terminator.edges {
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    let origin = Some(self.origin(arg)).filter(|&it| is_root(func, it));
                    let agreed =
                        origin.filter(|&it| self.origins[param].is_none_or(|old| old == it));
                    let new = Some(agreed.unwrap_or(param));
                    is_settled &= std::mem::replace(&mut self.origins[param], new) == new
                        || cfg.position(edge.to) > cfg.position(block);
                }
            }
        }
        is_settled
    }

    fn find_escapes(&mut self, func: &Function) {
        for block in func.blocks.values() {
            for &value in &block.insts {
                let only_followed = match func[value] {
                    Inst::Pure { op: Op::PtrAdd, .. } => 1,
                    Inst::Load { .. } | Inst::Store { .. } | Inst::ZeroMemory { .. } => 1,
                    Inst::Pure { op, .. } if op.is_int_comparison() => 2,
                    Inst::CopyMemory { .. } => 2,
                    _ => 0,
                };
                for &operand in &func[value].operands()[only_followed..] {
                    let origin = self.origin(operand);
                    self.escaped[origin] = true;
                }
            }
            for edge in &block.terminator.edges {
                for (&param, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                    if self.origin(param) != self.origin(arg) {
                        let origin = self.origin(arg);
                        self.escaped[origin] = true;
                    }
                }
            }
        }
    }

    fn origin(&self, address: Value) -> Value {
        self.origins[address].unwrap_or(address)
    }

    pub fn region(&self, func: &Function, address: Value, size: u32, holds: Holds) -> Region {
        let (base, offset) = func.base_and_offset(address);
        Region { base, offset, size, holds, origin: self.origin(base) }
    }

    /// What a load or store touches, and the value that is then there. A volatile one gives none.
    pub fn accessed(&self, func: &Function, value: Value) -> Option<(Region, Value)> {
        let (address, contents) = match func[value] {
            Inst::Load { access, address } if !access.volatile => (address, value),
            Inst::Store { access, args: [address, stored] } if !access.volatile => {
                (address, stored)
            }
            _ => return None,
        };
        Some((self.region(func, address, func.ty(contents).bytes(), func.holds[value]), contents))
    }

    /// Whether reading the region cannot fault.
    pub fn is_readable(&self, func: &Function, region: Region) -> bool {
        let size = match func[region.base] {
            Inst::Slot(slot) => func.slots[slot].size.into(),
            Inst::Symbol(symbol) => self.globals.variables[symbol].map_or(0, |it| it.size),
            _ => 0,
        };
        u64::try_from(region.offset).is_ok_and(|start| start + u64::from(region.size) <= size)
    }

    /// Whether the region lies in a slot that only addresses which can be followed to it reach.
    pub fn is_private(&self, func: &Function, region: Region) -> bool {
        matches!(func[region.origin], Inst::Slot(_)) && !self.escaped[region.origin]
    }

    /// Whether no call, and no other thread, can change the region.
    fn is_sealed(&self, func: &Function, region: Region) -> bool {
        self.is_private(func, region)
            || matches!(func[region.origin], Inst::Symbol(symbol)
                if matches!(self.globals.symbols[symbol].kind, SymbolKind::ReadOnly | SymbolKind::Constant))
    }

    /// Whether two addresses may lie in one object that is written.
    pub fn may_share_object(&self, func: &Function, left: Value, right: Value) -> bool {
        let (left, right) = (self.origin(left), self.origin(right));
        let is_object = |origin| match func[origin] {
            Inst::Symbol(symbol) => !self.globals.shared_names.contains(symbol),
            ref other => matches!(other, Inst::Slot(_)),
        };
        let excludes = |own, other| {
            let is_exclusive = matches!(func[own], Inst::Slot(_)) || func.restricted.contains(&own);
            is_exclusive && (!self.escaped[own] || is_root(func, other))
        };
        left == right
            || !(excludes(left, right)
                || excludes(right, left)
                || is_object(left) && is_object(right))
    }

    /// Types are not asked: memory from `malloc` may be written as one, and then as another.
    pub fn may_overlap(&self, func: &Function, left: Region, right: Region) -> bool {
        let are_near = left.base != right.base && left.origin == right.origin;
        let [left, right] =
            [left, right].map(|it| if are_near { it.at_any_index(func) } else { it });
        if left.base != right.base {
            return self.may_share_object(func, left.origin, right.origin);
        }
        let distance = right.offset.wrapping_sub(left.offset) as u64 & func.pointer.mask();
        distance < left.size.into()
            || distance.wrapping_neg() & func.pointer.mask() < right.size.into()
    }

    /// Where both plainly point into one object, the pun is meant, and is allowed.
    fn may_flow(&self, func: &Function, written: Region, read: Region) -> bool {
        let types = [written.holds, read.holds];
        (types[0] == types[1] || types.contains(&Holds::Anything) || written.origin == read.origin)
            && self.may_overlap(func, written, read)
    }

    /// Whether the region may hold something else after `writer`. A volatile access, like an atomic
    /// one, may be how another thread's writes become visible.
    pub fn may_change(&self, func: &Function, writer: Value, region: Region) -> bool {
        let (access, address, size) = match func[writer] {
            Inst::Store { access, args: [address, stored] } => {
                (access, address, func.ty(stored).bytes())
            }
            Inst::CopyMemory { access, size, args: [address, _] }
            | Inst::ZeroMemory { access, size, address } => (access, address, size),
            ref other => return other.has_effect() && !self.is_sealed(func, region),
        };
        let written = self.region(func, address, size, func.holds[writer]);
        if self.is_sealed(func, region) {
            return written.origin == region.origin && self.may_overlap(func, written, region);
        }
        access.volatile || self.may_flow(func, written, region)
    }

    /// Whether `reader` may see what has been written to the region.
    pub fn may_read(&self, func: &Function, reader: Value, region: Region) -> bool {
        let (access, read) = match func[reader] {
            Inst::Load { access, address } => (access, Some((address, func.ty(reader).bytes()))),
            Inst::CopyMemory { access, size, args: [_, address] } => {
                (access, Some((address, size)))
            }
            Inst::Store { access, .. } | Inst::ZeroMemory { access, .. } => (access, None),
            ref other => return other.has_effect() && !self.is_private(func, region),
        };
        access.volatile
            || read.is_some_and(|(address, size)| {
                self.may_flow(func, region, self.region(func, address, size, func.holds[reader]))
            })
    }
}

/// Whether the address was there before the function started to compute any.
fn is_root(func: &Function, value: Value) -> bool {
    let params = &func.blocks[Block::ENTRY].params;
    matches!(func[value], Inst::Slot(_) | Inst::Symbol(_))
        || (func[value] == Inst::Param
            && params.iter().take(MAX_PARAMS).any(|&param| param == value))
}
