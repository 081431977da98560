//! Building SSA from reads and writes of variables (Braun et al., 2013).
//!
//! A read that its own block cannot answer gets a placeholder. Once the graph is complete, each
//! placeholder becomes a block parameter and asks the predecessors in turn. Parameters that can
//! only ever hold one value are then removed.
//!
//! The work is the sum, over variables, of the blocks where each is live. Thousands of variables that
//! live across thousands of blocks would make that quadratic, here and in every later pass. So with a
//! budget, a variable that has travelled much further than its uses pay for stays in memory.

use super::edges::{Incoming, clear_unreachable_blocks, incoming_edges};
use super::params::{remove_redundant, retain_params};
use crate::analysis::Cfg;
use crate::ir::*;
use crate::table;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

/// After this many blocks an answer is remembered even so, or many reads would walk one long line.
const MAX_PASSED: usize = 8;

/// A variable may cross this many edges for each read or write of it. After that it draws on what
/// all share, which is several times what the largest real functions need.
const EDGES_PER_ACCESS: usize = 32;
const SHARED_EDGES: usize = 100_000;
const SHARED_EDGES_PER_VALUE: usize = 8;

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
    /// Its slot, once it has run out.
    home: Option<Value>,
}

impl Variable {
    /// Tells whether it may cross these edges. If not, it gives up and gets a home.
    fn pay(&mut self, func: &mut Function, edges: usize, shared: &mut usize) -> bool {
        let purse = if self.allowance >= edges { &mut self.allowance } else { shared };
        match purse.checked_sub(edges) {
            _ if self.home.is_some() => {}
            Some(rest) => *purse = rest,
            // Truth values cannot be stored, and never travel far.
            None if self.ty == Type::I1 => {}
            None => self.home = Some(func.new_slot(self.ty.bytes(), Align::of(self.ty))),
        }
        self.home.is_none()
    }
}

impl SsaBuilder {
    pub fn declare(&mut self, ty: Type, loc: Loc) -> Var {
        self.variables.push(Variable { ty, loc, allowance: 0, home: None })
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
        let (incoming, reads) = (incoming_edges(func), self.placeholders.clone());
        let mut params = Vec::new();
        while let Some((block, var, placeholder)) = self.placeholders.pop() {
            match incoming[block][..] {
                [] => {
                    let zero = func.bits(func.ty(placeholder), 0);
                    func[placeholder] = Inst::Alias(zero);
                }
                ref edges if !self.variables[var].pay(func, edges.len(), &mut shared) => {}
                [(from, _)] => {
                    func[placeholder] = Inst::Alias(self.read_at_end(func, from, var, &incoming))
                }
                ref edges => {
                    func.blocks[block].params.push(placeholder);
                    params.push((var, placeholder));
                    for &(from, edge) in edges {
                        let value = self.read_at_end(func, from, var, &incoming);
                        func.blocks[from].terminator.edges[edge as usize].args.push(value);
                    }
                }
            }
        }
        if self.variables.values().any(|variable| variable.home.is_some()) {
            let mut is_abandoned: SecondaryMap<Value, bool> = table(func.value_count());
            params
                .into_iter()
                .for_each(|(var, param)| is_abandoned[param] = self.variables[var].home.is_some());
            retain_params(func, |_, param| !is_abandoned[param]);
            self.use_homes(func, &cfg, reads);
        }
        func.values().for_each(|value| _ = func.resolve_and_shorten(value));
        if !remove_redundant(func, &incoming) {
            func.resolve_aliases();
        }
    }

    /// A block that reads a variable which has a home starts with a load, and one that writes it ends
    /// with a store. The accesses are volatile, so that no later pass tries again.
    fn use_homes(&mut self, func: &mut Function, cfg: &Cfg, reads: Vec<(Block, Var, Value)>) {
        let access = |ty| Access { volatile: true, ..Access::aligned(Align::of(ty)) };
        let mut loads: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
        for (block, var, placeholder) in
            reads.into_iter().filter(|read| !cfg.predecessors(read.0).is_empty())
        {
            let Variable { ty, home: Some(address), .. } = self.variables[var] else { continue };
            func[placeholder] = Inst::Load { access: access(ty), address };
            loads[block].push(placeholder);
        }
        for (block, loads) in loads.iter_mut() {
            func.blocks[block].insts.splice(..0, loads.drain(..));
        }
        // A variable that is read before it is written gives zero.
        self.writes.extend(self.variables.keys().map(|var| (Block::ENTRY, var)));
        self.writes.sort_unstable();
        self.writes.dedup();
        for &(block, var) in self.writes.iter().filter(|write| cfg.is_reachable(write.0)) {
            let Variable { ty, loc, home: Some(address), .. } = self.variables[var] else {
                continue;
            };
            let value = self.latest.get(&(block, var)).copied().unwrap_or_else(|| func.bits(ty, 0));
            func.append_store(block, value, address, 0, access(ty), loc);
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
