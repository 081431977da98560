//! Replaces a load by the value that is known to be in memory already: one that was stored or
//! loaded before, or that a read-only variable starts with.

use crate::analysis::{Aliases, Cfg, Globals, Region};
use crate::ir::*;
use crate::table;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Each write looks at everything that is known, so the oldest is forgotten beyond this.
const MAX_KNOWN: usize = 24;
/// Saving a load is not worth keeping a register across more joins, or wider ones, than these.
const MAX_JOINS: u8 = 2;
const MAX_PREDECESSORS: usize = 3;

/// A region, and the type in which it is known.
type Cell = (Region, Type);

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Value(Value),
    /// Each path into this block knows its own value. It becomes a parameter if it is needed.
    Joined {
        block: Block,
        joins: u8,
    },
}

type Known = Vec<(Cell, Contents)>;

struct Forwarder<'a> {
    cfg: &'a Cfg,
    at_end: SecondaryMap<Block, Known>,
    params: FxHashMap<(Block, Cell), Value>,
}

pub fn run(func: &mut Function, globals: &Globals) {
    if !func.instructions().any(|value| matches!(func[value], Inst::Load { .. })) {
        return;
    }
    let cfg = Cfg::of(func);
    let aliases = Aliases::new(func, &cfg, globals);
    let mut forwarder =
        Forwarder { cfg: &cfg, at_end: table(func.blocks.len()), params: FxHashMap::default() };
    let mut changed = false;
    for &block in cfg.order() {
        let mut known = forwarder.on_entry(block);
        for index in 0..func.blocks[block].insts.len() {
            let value = func.blocks[block].insts[index];
            if changed {
                func.resolve_operands(value);
            }
            if func[value].has_effect() {
                known.retain(|fact| !aliases.may_change(func, value, fact.0.0));
            }
            let Some((region, contents)) = aliases.accessed(func, value) else { continue };
            let cell = (region, func.ty(contents));
            if contents == value && forwarder.forward(func, globals, &known, value, cell) {
                changed = true;
                continue;
            }
            known.push((cell, Contents::Value(contents)));
            if known.len() > MAX_KNOWN {
                known.remove(0);
            }
        }
        forwarder.at_end[block] = known;
    }
    if changed {
        func.resolve_aliases();
    }
}

impl Forwarder<'_> {
    /// A predecessor that comes later, round a loop, knows nothing yet.
    fn on_entry(&self, block: Block) -> Known {
        let [first, others @ ..] = self.cfg.predecessors(block) else { return Known::new() };
        let mut known = self.at_end[*first].clone();
        let depth = |it| if let Contents::Joined { joins, .. } = it { joins } else { 0 };
        for &from in others {
            known.retain_mut(|(cell, contents)| {
                match self.at_end[from].iter().find(|it| it.0 == *cell) {
                    Some(&(_, theirs)) if theirs != *contents => {
                        let joins = depth(theirs).max(depth(*contents)) + 1;
                        *contents = Contents::Joined { block, joins };
                        joins <= MAX_JOINS && others.len() < MAX_PREDECESSORS
                    }
                    theirs => theirs.is_some(),
                }
            });
        }
        known
    }

    /// Tells whether the load is gone.
    fn forward(
        &mut self,
        func: &mut Function,
        globals: &Globals,
        known: &Known,
        load: Value,
        (region, ty): Cell,
    ) -> bool {
        // A fact has only been guarded against the writes that may change its own type.
        let fact = known.iter().find(|&&((it, its_type), _)| {
            it.is_at(region)
                && [region.holds, Holds::Anything].contains(&it.holds)
                && (its_type == ty || Op::Bitcast.accepts(&[its_type], ty))
        });
        let same = match (fact, &func[region.base]) {
            (Some(&(cell, contents)), _) => Some(self.value(func, cell, contents)),
            (None, &Inst::Symbol(symbol))
                if globals.symbols[symbol].kind == SymbolKind::ReadOnly =>
            {
                let place = globals.variables[symbol].zip(region.offset.try_into().ok());
                place.and_then(|(variable, offset)| initial_value(func, variable, offset, ty))
            }
            _ => None,
        };
        match same {
            Some(same) if func.ty(same) == ty => func.replace(load, same),
            Some(same) => func[load] = Pure::new(Op::Bitcast, FastMath::empty(), &[same]).into(),
            None => {}
        }
        same.is_some()
    }

    fn value(&mut self, func: &mut Function, cell: Cell, contents: Contents) -> Value {
        let block = match contents {
            Contents::Value(value) => return value,
            Contents::Joined { block, .. } => block,
        };
        if let Some(&param) = self.params.get(&(block, cell)) {
            return param;
        }
        let index = func.blocks[block].params.len();
        let param = func.add_param(block, cell.1, func.blocks[block].terminator.loc);
        for &from in self.cfg.predecessors(block) {
            let fact =
                self.at_end[from].iter().find(|fact| fact.0 == cell).expect("each path knows it");
            let arg = self.value(func, cell, fact.1);
            let mut edges = func.blocks[from].terminator.edges.iter_mut();
            edges
                .find(|edge| edge.to == block && edge.args.len() == index)
                .expect("it is listed once for each edge")
                .args
                .push(arg);
        }
        self.params.insert((block, cell), param);
        param
    }
}

fn initial_value(func: &mut Function, variable: &Variable, offset: u64, ty: Type) -> Option<Value> {
    let pointer = func.pointer;
    let end = offset.checked_add(ty.bytes().into()).filter(|&end| end <= variable.size)?;
    let first =
        variable.contents.partition_point(|(start, data)| start + data.size(pointer) <= offset);
    let mut bits = 0;
    for (start, data) in variable.contents[first..].iter().take_while(|it| it.0 < end) {
        let Data::Bytes(bytes) = data else {
            let &Data::Address(symbol, 0) = data else { return None };
            return (*start == offset && ty == pointer).then(|| func.symbol_address(symbol));
        };
        for at in offset.max(*start)..end.min(start + bytes.len() as u64) {
            bits |= u64::from(bytes[(at - start) as usize]) << (8 * (at - offset));
        }
    }
    Some(func.bits(ty, bits))
}
