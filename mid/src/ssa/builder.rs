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
use super::params::remove_redundant;
use crate::analysis::Cfg;
use crate::ir::*;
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
