//! Building SSA from reads and writes of variables (Braun et al., 2013).
//!
//! A read that its own block cannot answer gets a placeholder. Once the graph is complete, each
//! placeholder becomes a block parameter and asks the predecessors in turn. Parameters that can
//! only ever hold one value are then removed.

use crate::analysis::{Cfg, Dominators};
use crate::ir::{Block, Edge, Function, Inst, Loc, Terminator, Type, Value};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Something that can be assigned many times.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Var(u32);
entity_impl!(Var, "var");

/// The reads and writes of one block must come in order; blocks may come in any.
#[derive(Default)]
pub struct SsaBuilder {
    variables: PrimaryMap<Var, (Type, Loc)>,
    latest: FxHashMap<(Block, Var), Value>,
    placeholders: Vec<(Block, Var, Value)>,
}

impl SsaBuilder {
    pub fn declare(&mut self, ty: Type, loc: Loc) -> Var {
        self.variables.push((ty, loc))
    }

    pub fn write(&mut self, block: Block, var: Var, value: Value) {
        self.latest.insert((block, var), value);
    }

    pub fn read(&mut self, func: &mut Function, block: Block, var: Var) -> Value {
        *self.latest.entry((block, var)).or_insert_with(|| {
            let (ty, loc) = self.variables[var];
            let placeholder = func.create(Inst::Param, ty, loc);
            self.placeholders.push((block, var, placeholder));
            placeholder
        })
    }

    /// Call it when every block has its terminator. It also empties the unreachable blocks.
    pub fn finish(mut self, func: &mut Function) {
        clear_unreachable_blocks(func);
        let incoming = incoming_edges(func);
        while let Some((block, var, placeholder)) = self.placeholders.pop() {
            match incoming[block][..] {
                [] => {
                    let zero = func.bits(func.ty(placeholder), 0);
                    func[placeholder] = Inst::Alias(zero);
                }
                [(from, _)] => func[placeholder] = Inst::Alias(self.read(func, from, var)),
                ref edges => {
                    func.blocks[block].params.push(placeholder);
                    for &(from, edge) in edges {
                        let value = self.read(func, from, var);
                        func.blocks[from].terminator.edges[edge as usize].args.push(value);
                    }
                }
            }
        }
        func.resolve_aliases();
        remove_redundant_params(func);
    }
}

/// Empties the blocks that the entry does not reach. Gives the graph of the others.
pub fn clear_unreachable_blocks(func: &mut Function) -> Cfg {
    let cfg = Cfg::of(func);
    for (_, data) in func.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
        *data = Default::default();
    }
    cfg
}

/// For each block, the edges that enter it: a predecessor, and an index among its edges.
pub fn incoming_edges(func: &Function) -> SecondaryMap<Block, SmallVec<[(Block, u32); 2]>> {
    let mut incoming: SecondaryMap<Block, SmallVec<_>> = SecondaryMap::new();
    for (from, data) in &func.blocks {
        for (edge, to) in (0..).zip(data.terminator.successors()) {
            incoming[to].push((from, edge));
        }
    }
    incoming
}

/// Replaces each parameter whose arguments are all one value, or itself, by that value.
/// Unreachable blocks must be empty. Tells whether there were any.
pub fn remove_redundant_params(func: &mut Function) -> bool {
    let incoming = incoming_edges(func);
    let argument = |func: &Function, (from, edge): (Block, u32), index: usize| {
        func.resolve(func.blocks[from].terminator.edges[edge as usize].args[index])
    };
    let mut pending: Vec<(Block, usize)> = (func.blocks.iter().skip(1).rev())
        .flat_map(|(block, data)| (0..data.params.len()).map(move |index| (block, index)))
        .collect();
    // Two different arguments prove a parameter needed, until one of them is itself replaced.
    let mut watchers: FxHashMap<Value, SmallVec<[(Block, usize); 2]>> = FxHashMap::default();
    let mut changed = false;
    while let Some((block, index)) = pending.pop() {
        let param = func.blocks[block].params[index];
        if func[param] != Inst::Param {
            continue;
        }
        let mut args = incoming[block].iter().map(|&edge| argument(func, edge, index));
        let Some(first) = args.find(|&arg| arg != param) else { continue };
        if let Some(second) = args.find(|&arg| arg != param && arg != first) {
            for witness in [first, second].into_iter().filter(|&arg| func[arg] == Inst::Param) {
                watchers.entry(witness).or_default().push((block, index));
            }
        } else {
            func.replace(param, first);
            pending.extend(watchers.remove(&param).unwrap_or_default());
            changed = true;
        }
    }
    if changed {
        retain_params(func, |func, param| func[param] == Inst::Param);
        func.resolve_aliases();
    }
    changed
}

/// Drops the block parameters that `keep` refuses, with their arguments. The entry's all stay.
pub fn retain_params(func: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    for block in func.blocks.keys() {
        let mut terminator: Terminator = std::mem::take(&mut func.blocks[block].terminator);
        for edge in &mut terminator.edges {
            let mut params = func.blocks[edge.to].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(func, param)));
        }
        func.blocks[block].terminator = terminator;
    }
    for block in func.blocks.keys().skip(1) {
        let mut params = std::mem::take(&mut func.blocks[block].params);
        params.retain(|&param| keep(func, param));
        func.blocks[block].params = params;
    }
}

/// Sends some edges into `to` through one new block.
pub fn funnel(func: &mut Function, to: Block, edges: &[(Block, u32)]) {
    let (between, loc) = (func.new_block(), func.blocks[to].terminator.loc);
    let args = func.blocks[to]
        .params
        .clone()
        .into_iter()
        .map(|param| func.add_param(between, func.ty(param), loc))
        .collect();
    func.blocks[between].terminator = Terminator::jump(Edge { to, args }, loc);
    edges
        .iter()
        .for_each(|&(from, index)| func.blocks[from].terminator.edges[index as usize].to = between);
}

/// Makes each loop's only entry a block that does nothing but jump to it. Tells whether there are loops.
pub fn add_preheaders(func: &mut Function) -> bool {
    let cfg = Cfg::of(func);
    let mut reentered =
        cfg.order().iter().copied().filter(|&block| cfg.is_reentered(block)).peekable();
    if reentered.peek().is_none() {
        return false;
    }
    let (dominators, incoming) = (Dominators::new(&cfg), incoming_edges(func));
    for header in reentered {
        let entries: Vec<_> = incoming[header]
            .iter()
            .copied()
            .filter(|edge| !dominators.dominates(header, edge.0))
            .collect();
        if entries.len() < incoming[header].len() {
            funnel(func, header, &entries);
        }
    }
    remove_redundant_params(func);
    true
}
