//! Building SSA from reads and writes of variables (Braun et al., 2013).
//!
//! A read that its own block cannot answer gets a placeholder. Once the graph is complete, each
//! placeholder becomes a block parameter and asks the predecessors in turn. Parameters that can
//! only ever hold one value are then removed.
//!
//! The work is the sum, over variables, of the blocks where each is live. Thousands of variables that
//! live across thousands of blocks would make that quadratic, here and in every later pass. So with a
//! budget, a variable that has travelled much further than its uses pay for stays in memory.

use crate::analysis::{Cfg, Dominators};
use crate::ir::*;
use crate::table;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// After this many blocks an answer is remembered even so, or many reads would walk one long line.
const MAX_PASSED: usize = 8;

/// A variable may cross this many edges for each read or write of it. After that it draws on what
/// all share, which is several times what the largest real functions need.
const EDGES_PER_ACCESS: usize = 32;
const SHARED_EDGES: usize = 100_000;
const SHARED_EDGES_PER_VALUE: usize = 8;

/// For each block, the edges that enter it: a predecessor, and an index among its edges.
pub type Incoming = SecondaryMap<Block, SmallVec<[(Block, u32); 2]>>;

/// Something that can be assigned many times.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "var");

/// The reads and writes of one block must come in order; blocks may come in any.
#[derive(Default)]
pub struct SsaBuilder {
    variables: PrimaryMap<Var, Variable>,
    latest: FxHashMap<(Block, Var), Value>,
    placeholders: Vec<(Block, Var, Value)>,
    writes: Vec<(Block, Var)>,
}

struct Variable {
    ty: Type,
    loc: Loc,
    /// How many more edges it may cross at its own expense.
    allowance: usize,
}

impl SsaBuilder {
    pub fn declare(&mut self, ty: Type, loc: Loc) -> Var {
        self.variables.push(Variable { ty, loc, allowance: 0 })
    }

    pub fn write(&mut self, block: Block, var: Var, value: Value) {
        self.variables[var].allowance += EDGES_PER_ACCESS;
        self.writes.push((block, var));
        self.latest.insert((block, var), value);
    }

    pub fn read(&mut self, func: &mut Function, block: Block, var: Var) -> Value {
        self.variables[var].allowance += EDGES_PER_ACCESS;
        self.latest_in(func, block, var)
    }

    fn latest_in(&mut self, func: &mut Function, block: Block, var: Var) -> Value {
        *self.latest.entry((block, var)).or_insert_with(|| {
            let Variable { ty, loc, .. } = self.variables[var];
            let placeholder = func.create(Inst::Param, ty, loc);
            self.placeholders.push((block, var, placeholder));
            placeholder
        })
    }

    /// Call it when every block has its terminator. It also empties the unreachable blocks.
    pub fn finish(self, func: &mut Function) {
        self.finish_within(func, usize::MAX);
    }

    /// The same, for variables that may be put in memory instead.
    pub fn finish_on_budget(self, func: &mut Function) {
        self.finish_within(func, SHARED_EDGES + SHARED_EDGES_PER_VALUE * func.value_count());
    }

    fn finish_within(mut self, func: &mut Function, mut shared: usize) {
        let cfg = clear_unreachable_blocks(func);
        let (incoming, mut stranded) = (incoming_edges(func), Vec::new());
        while let Some((block, var, placeholder)) = self.placeholders.pop() {
            let (own, edges) = (&mut self.variables[var].allowance, incoming[block].len());
            let purse = if *own >= edges { own } else { &mut shared };
            let is_paid = purse.checked_sub(edges).map(|rest| *purse = rest).is_some();
            match incoming[block][..] {
                // Truth values cannot be stored, and never travel far.
                _ if !is_paid && func.ty(placeholder) != Type::I1 => {
                    stranded.push((block, var, placeholder))
                }
                [] => {
                    let zero = func.bits(func.ty(placeholder), 0);
                    func[placeholder] = Inst::Alias(zero);
                }
                [(from, _)] => {
                    func[placeholder] = Inst::Alias(self.read_at_end(func, from, var, &incoming))
                }
                ref edges => {
                    func.blocks[block].params.push(placeholder);
                    for &(from, edge) in edges {
                        let value = self.read_at_end(func, from, var, &incoming);
                        func.blocks[from].terminator.edges[edge as usize].args.push(value);
                    }
                }
            }
        }
        if !stranded.is_empty() {
            self.keep_in_memory(func, &cfg, stranded);
        }
        func.values().for_each(|value| _ = func.resolve_and_shorten(value));
        if !remove_redundant(func, &incoming) {
            func.resolve_aliases();
        }
    }

    /// Makes these placeholders loads, and ends each block that writes their variables with a store.
    /// The accesses are volatile, so that no later pass tries again.
    fn keep_in_memory(
        &mut self,
        func: &mut Function,
        cfg: &Cfg,
        stranded: Vec<(Block, Var, Value)>,
    ) {
        let access = |ty| Access { volatile: true, ..Access::aligned(Align::of(ty)) };
        let mut homes: SecondaryMap<Var, Option<Value>> = SecondaryMap::new();
        let mut loads: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
        for (block, var, placeholder) in stranded {
            let ty = self.variables[var].ty;
            let address =
                *homes[var].get_or_insert_with(|| func.new_slot(ty.bytes(), Align::of(ty)));
            func[placeholder] = Inst::Load { access: access(ty), address };
            loads[block].push(placeholder);
            self.writes.push((Block::ENTRY, var));
        }
        for (block, loads) in loads.iter_mut() {
            func.blocks[block].insts.splice(..0, loads.drain(..));
        }
        self.writes.sort_unstable();
        self.writes.dedup();
        for &(block, var) in self.writes.iter().filter(|write| cfg.is_reachable(write.0)) {
            let (Some(home), Variable { ty, loc, .. }) = (homes[var], &self.variables[var]) else {
                continue;
            };
            let value =
                self.latest.get(&(block, var)).copied().unwrap_or_else(|| func.bits(*ty, 0));
            func.append_store(block, value, home, 0, access(*ty), *loc);
        }
    }

    /// A block with one predecessor needs no placeholder: the question passes straight through it.
    fn read_at_end(
        &mut self,
        func: &mut Function,
        mut block: Block,
        var: Var,
        incoming: &Incoming,
    ) -> Value {
        for _ in 0..MAX_PASSED {
            let [(from, _)] = incoming[block][..] else { break };
            if let Some(&value) = self.latest.get(&(block, var)) {
                return value;
            }
            block = from;
        }
        self.latest_in(func, block, var)
    }
}

/// Empties the blocks that the entry does not reach. Gives the graph of the others.
pub fn clear_unreachable_blocks(func: &mut Function) -> Cfg {
    let cfg = Cfg::of(func);
    clear_blocks_outside(func, &cfg);
    cfg
}

pub fn clear_blocks_outside(func: &mut Function, cfg: &Cfg) {
    for (_, data) in func.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
        *data = Default::default();
    }
}

pub fn incoming_edges(func: &Function) -> Incoming {
    let mut incoming: Incoming = table(func.blocks.len());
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
    let has_params = func.blocks.values().skip(1).any(|data| !data.params.is_empty());
    has_params && remove_redundant(func, &incoming_edges(func))
}

/// The first two different arguments of a parameter, other than itself.
fn witnesses(
    func: &Function,
    edges: &[(Block, u32)],
    index: usize,
    param: Value,
) -> [Option<Value>; 2] {
    let argument = |&(from, edge): &(Block, u32)| {
        func.resolve(func.blocks[from].terminator.edges[edge as usize].args[index])
    };
    let mut args = edges.iter().map(argument).filter(|&arg| arg != param);
    let first = args.next();
    [first, args.find(|&arg| Some(arg) != first)]
}

fn remove_redundant(func: &mut Function, incoming: &Incoming) -> bool {
    // Most go in a plain sweep. Only if some did can there be more.
    let (mut pending, mut changed) = (Vec::new(), false);
    for block in func.blocks.keys().skip(1) {
        for index in 0..func.blocks[block].params.len() {
            let param = func.blocks[block].params[index];
            if let [Some(only), None] = witnesses(func, &incoming[block], index, param) {
                func.replace(param, only);
                changed = true;
            } else {
                pending.push((block, index));
            }
        }
    }
    if changed {
        remove_consequences(func, incoming, pending);
        retain_params(func, is_param);
        func.resolve_aliases();
    }
    changed
}

/// Two different arguments prove a parameter needed, until one of them is itself replaced.
fn remove_consequences(func: &mut Function, incoming: &Incoming, mut pending: Vec<(Block, usize)>) {
    let mut watchers: FxHashMap<Value, SmallVec<[(Block, usize); 2]>> =
        FxHashMap::with_capacity_and_hasher(pending.len(), Default::default());
    while let Some((block, index)) = pending.pop() {
        let param = func.blocks[block].params[index];
        if !is_param(func, param) {
            continue;
        }
        match witnesses(func, &incoming[block], index, param) {
            [Some(only), None] => {
                func.replace(param, only);
                pending.extend(watchers.remove(&param).unwrap_or_default());
            }
            both @ [_, Some(_)] => {
                for witness in both.into_iter().flatten().filter(|&arg| is_param(func, arg)) {
                    watchers.entry(witness).or_default().push((block, index));
                }
            }
            _ => {}
        }
    }
}

fn is_param(func: &Function, value: Value) -> bool {
    matches!(func[value], Inst::Param)
}

/// Drops the block parameters that `keep` refuses, with their arguments. The entry's all stay.
pub fn retain_params(func: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    let loses_some = |data: &BlockData| !data.params.iter().all(|&param| keep(func, param));
    let losers: PrimaryMap<Block, bool> = func.blocks.values().map(loses_some).collect();
    for block in func.blocks.keys() {
        for index in 0..func.blocks[block].terminator.edges.len() {
            let Edge { to, ref mut args } = func.blocks[block].terminator.edges[index];
            if losers[to] {
                let (mut args, mut params) = (std::mem::take(args), func.blocks[to].params.iter());
                args.retain(|_| params.next().is_some_and(|&param| keep(func, param)));
                func.blocks[block].terminator.edges[index].args = args;
            }
        }
    }
    for block in func.blocks.keys().skip(1).filter(|&block| losers[block]) {
        let mut params = std::mem::take(&mut func.blocks[block].params);
        params.retain(|&param| keep(func, param));
        func.blocks[block].params = params;
    }
}

/// Puts a new block on one edge, and gives it.
pub fn split_edge(func: &mut Function, from: Block, index: usize) -> Block {
    let between = func.new_block();
    let terminator = &mut func.blocks[from].terminator;
    let edge = std::mem::replace(&mut terminator.edges[index], between.into());
    func.blocks[between].terminator = Terminator::jump(edge, terminator.loc);
    between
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

/// Makes each loop's only entry a jump. Gives the graph as it is then, if it has a cycle.
pub fn add_preheaders(func: &mut Function) -> Option<(Cfg, Dominators)> {
    let goes_back =
        |(from, data): (Block, &BlockData)| data.terminator.successors().any(|to| to <= from);
    let cfg = func.blocks.iter().any(goes_back).then(|| Cfg::of(func))?;
    let headers: Vec<_> = cfg.order().iter().copied().filter(|&it| cfg.is_reentered(it)).collect();
    let dominators = (!headers.is_empty()).then(|| Dominators::new(&cfg))?;
    let (blocks, mut incoming) = (func.blocks.len(), None);
    for header in headers {
        let is_entry = |from: Block| !dominators.dominates(header, from);
        let entries: Vec<_> = cfg.predecessors(header).iter().filter(|&&it| is_entry(it)).collect();
        match entries[..] {
            [&from] => {
                if let Some(index) = cfg.successors(from).iter().position(|&to| to == header)
                    && func.blocks[from].terminator.kind != Exit::Jump
                {
                    split_edge(func, from, index);
                }
            }
            _ if entries.len() < cfg.predecessors(header).len() => {
                let mut edges =
                    incoming.get_or_insert_with(|| incoming_edges(func))[header].clone();
                edges.retain(|edge| is_entry(edge.0));
                funnel(func, header, &edges);
            }
            _ => {}
        }
    }
    if incoming.is_some() {
        remove_redundant_params(func);
    }
    if func.blocks.len() == blocks {
        return Some((cfg, dominators));
    }
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    Some((cfg, dominators))
}
