//! Which memory an instruction may write.
//!
//! An address is followed back through `ptradd` to the object that it points into. Different objects
//! do not overlap, and nothing reaches a slot except through addresses that can be followed to it,
//! unless one of those has escaped.

use crate::ir::*;
use cranelift_entity::EntitySet;

/// Longer chains of `ptradd` are rare, and are taken to point anywhere.
const MAX_STEPS: usize = 6;

/// Some bytes at a known offset from an address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Region {
    pub base: Value,
    pub offset: i64,
    pub size: u32,
    /// The slot or symbol that it lies in, if that is known.
    object: Option<Value>,
}

pub struct Aliases<'a> {
    symbols: &'a Symbols,
    /// Those that have a second name, or are one.
    shared_names: &'a EntitySet<Symbol>,
    escaped: EntitySet<Value>,
}

/// The symbols that an alias makes another name for the same memory.
pub fn shared_names(module: &Module) -> EntitySet<Symbol> {
    let mut shared = EntitySet::new();
    shared.extend(module.aliases.iter().flat_map(|&(alias, target)| [alias, target]));
    // All of a GPU's `extern` shared variables start at one address.
    let mut undefined = EntitySet::new();
    undefined.extend(
        module.symbols.keys().filter(|&symbol| module.symbols[symbol].kind == SymbolKind::Shared),
    );
    module.variables.iter().for_each(|variable| _ = undefined.remove(variable.symbol));
    shared.extend(undefined.iter());
    shared
}

fn origin(func: &Function, mut address: Value, steps: usize) -> Value {
    for _ in 0..steps {
        address = func.as_op(address, Op::PtrAdd).map_or(address, |args| args[0]);
    }
    address
}

impl<'a> Aliases<'a> {
    pub fn new(func: &Function, symbols: &'a Symbols, shared_names: &'a EntitySet<Symbol>) -> Self {
        let mut escaped = EntitySet::new();
        let mut escape = |address| {
            let object = origin(func, address, MAX_STEPS);
            escaped.extend(matches!(func[object], Inst::Slot(_)).then_some(object));
        };
        for value in func.instructions().filter(|_| !func.slots.is_empty()) {
            let (inst, operands) = (&func[value], func[value].operands());
            let only_followed = match inst {
                Inst::Pure { op: Op::PtrAdd, .. } => {
                    usize::from(func[origin(func, value, MAX_STEPS)].is_constant())
                }
                Inst::Load { .. } | Inst::Store { .. } | Inst::ZeroMemory { .. } => 1,
                Inst::CopyMemory { .. } => 2,
                _ => 0,
            };
            operands[only_followed..].iter().copied().for_each(&mut escape);
        }
        func.blocks.values().flat_map(|block| block.terminator.operands()).for_each(escape);
        Self { symbols, shared_names, escaped }
    }

    pub fn region(&self, func: &Function, address: Value, size: u32) -> Region {
        let (base, offset) = func.base_and_offset(address);
        let object = Some(origin(func, address, MAX_STEPS)).filter(|&object| match func[object] {
            Inst::Symbol(symbol) => !self.shared_names.contains(symbol),
            ref other => matches!(other, Inst::Slot(_)),
        });
        Region { base, offset, size, object }
    }

    /// Whether reading the region cannot fault.
    pub fn is_readable(&self, func: &Function, region: Region) -> bool {
        let end = region.offset.saturating_add(region.size.into());
        matches!(func[region.base], Inst::Slot(slot) if region.offset >= 0 && end <= func.slots[slot].size.into())
    }

    /// Whether only addresses that can be followed to it can change the region.
    fn is_sealed(&self, func: &Function, region: Region) -> bool {
        region.object.is_some_and(|object| match func[object] {
            Inst::Symbol(symbol) => {
                matches!(self.symbols[symbol].kind, SymbolKind::ReadOnly | SymbolKind::Constant)
            }
            _ => !self.escaped.contains(object),
        })
    }

    fn may_overlap(&self, func: &Function, left: Region, right: Region) -> bool {
        match (left.object, right.object) {
            _ if left.base == right.base => {
                let distance = right.offset.wrapping_sub(left.offset) as u64 & func.pointer.mask();
                distance < left.size.into()
                    || distance.wrapping_neg() & func.pointer.mask() < right.size.into()
            }
            (Some(left), Some(right)) => left == right,
            _ => !self.is_sealed(func, left) && !self.is_sealed(func, right),
        }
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
        self.may_overlap(func, self.region(func, address, size), region)
            || (access.volatile && !self.is_sealed(func, region))
    }
}
