//! Decides which values can be computed once for the whole wave, in scalar registers, and at which
//! blocks lanes have to wait for each other.
//!
//! The two depend on each other. The wave always runs the earliest block, in one fixed order, that
//! any lane is waiting to enter (Moll and Hack, 2018). A branch on a vector value leaves lanes
//! waiting. Lanes may reach a block where they wait by different edges, so its parameters are vector
//! values; and they may leave a loop in different iterations, so outside it all its values are.

use super::queues::{Queue, Queues};
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::*;

/// Real kernels settle in three or four. After this many, all control flow is taken to diverge.
const MAX_ROUNDS: usize = 16;

/// With more, carrying their masks round the loop costs more than running them inside it.
const MAX_EXITS: usize = 6;

/// The order in which a wave runs blocks: that of [`Loops`], with the block that returns last.
pub struct WaveOrder {
    pub blocks: Vec<Block>,
    pub position: SecondaryMap<Block, u32>,
    /// Both take a tail to lead back into its loop as well, which makes it part of that.
    pub dominators: Dominators,
    pub loops: Loops,
}

impl WaveOrder {
    /// A *tail* is a block on the way out of a loop, which lanes run in the iteration that they leave.
    pub fn new(cfg: &Cfg, blocks: usize, tails: impl FnOnce(&Loops) -> Vec<Block>) -> Self {
        let analyses = |cfg: &Cfg| {
            let dominators = Dominators::new(cfg);
            (Loops::new(cfg, &dominators), dominators)
        };
        let (mut loops, mut dominators) = analyses(cfg);
        let mut tails = tails(&loops);
        if !tails.is_empty() {
            tails.sort_unstable_by_key(|&tail| cfg.position(tail));
            let mut latch: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
            for tail in tails {
                let from = cfg.predecessors(tail)[0];
                let header = loops.around(from).next();
                latch[tail] =
                    latch[from].or(header.and_then(|it| cfg.predecessors(it).last().copied()));
            }
            let edges = |block| cfg.successors(block).iter().copied().chain(latch[block]);
            (loops, dominators) = analyses(&Cfg::new(blocks, edges));
        }
        let mut blocks = loops.order().to_vec();
        blocks.sort_by_key(|&block| cfg.successors(block).is_empty());
        Self { position: blocks.iter().copied().zip(0..).collect(), blocks, dominators, loops }
    }
}

/// The blocks outside a loop that its edges enter.
pub fn loop_exits(cfg: &Cfg, loops: &Loops, header: Block) -> impl Iterator<Item = Block> {
    let successors =
        loops.order()[loops.span(header)].iter().flat_map(|&block| cfg.successors(block));
    successors.copied().filter(move |&to| !loops.contains(header, to))
}

/// Whether it can matter which lanes run the block together.
pub fn has_collective(func: &Function, block: Block) -> bool {
    func.blocks[block].insts.iter().any(|&value| {
        matches!(
            func[value],
            Inst::Barrier | Inst::Shuffle { .. } | Inst::Ballot { .. } | Inst::Call(_)
        )
    })
}

/// Lanes wait at each exit of a loop in a mask of its own, which the loop must carry. So where there
/// are many, each runs at once, as far as it is a plain line of blocks that no other lane cares about.
fn tails(func: &Function, cfg: &Cfg, loops: &Loops) -> Vec<Block> {
    let is_plain = |&block: &Block| {
        (cfg.predecessors(block).len(), cfg.successors(block).len()) == (1, 1)
            && !has_collective(func, block)
    };
    let mut exits: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &block in cfg.order() {
        if let Some(header) = loops.around(block).next() {
            exits[header]
                .extend(cfg.successors(block).iter().filter(|&&to| !loops.contains(header, to)));
        }
    }
    let crowded = exits.values().filter(|exits| exits.len() > MAX_EXITS).flatten();
    // The block that repeats an outer loop stays where it is.
    let line = |&exit: &Block| {
        std::iter::successors(Some(exit), |&block| cfg.successors(block).first().copied())
            .take_while(|block| is_plain(block) && !loops.is_header(cfg.successors(*block)[0]))
    };
    crowded.flat_map(line).collect()
}

pub struct Uniformity {
    pub order: WaveOrder,
    pub tails: EntitySet<Block>,
    vector: EntitySet<Value>,
    /// The blocks that lanes may have to wait to enter.
    pub waited: EntitySet<Block>,
    /// The headers of the loops that lanes may leave at different times.
    pub divergent_loops: EntitySet<Block>,
    /// The innermost such loop around each value's definition.
    home_loop: SecondaryMap<Value, Option<Block>>,
    queues: Queues,
    changed: bool,
}

impl Uniformity {
    pub fn new(func: &Function) -> Self {
        let cfg = Cfg::of(func);
        let mut in_loop = EntitySet::new();
        let order = WaveOrder::new(&cfg, func.blocks.len(), |loops| {
            let tails = tails(func, &cfg, loops);
            in_loop.extend(tails.iter().copied());
            tails
        });
        let (vector, waited, divergent_loops, home_loop, queues) = Default::default();
        let mut this = Self {
            order,
            tails: in_loop,
            vector,
            waited,
            divergent_loops,
            home_loop,
            queues,
            changed: true,
        };
        if func.kernel.is_none() {
            this.vector.extend(func.blocks[Block::ENTRY].params.iter().copied());
        }
        let mut rounds = 0;
        while std::mem::take(&mut this.changed) {
            rounds += 1;
            if rounds == MAX_ROUNDS {
                this.vector.extend(
                    cfg.order()[1..].iter().flat_map(|&block| &func.blocks[block].params).copied(),
                );
                this.divergent_loops.extend(
                    cfg.order().iter().copied().filter(|&block| this.order.loops.is_header(block)),
                );
            }
            let mut waiting = SecondaryMap::new();
            for block in this.order.blocks.clone() {
                this.visit_values(func, block);
                this.visit_control(func, &cfg, block, &mut waiting);
            }
        }
        this
    }

    /// Whether lanes may hold different values where it is defined, or only the vector unit can compute it.
    pub fn is_vector(&self, value: Value) -> bool {
        self.vector.contains(value)
    }

    /// Whether `block` lies outside a divergent loop that defines the value.
    pub fn escapes(&self, value: Value, block: Block) -> bool {
        self.home_loop[value].is_some_and(|header| !self.order.loops.contains(header, block))
    }

    pub fn is_vector_in(&self, value: Value, block: Block) -> bool {
        self.is_vector(value) || self.escapes(value, block)
    }

    fn visit_values(&mut self, func: &Function, block: Block) {
        let data = &func.blocks[block];
        let home_loop =
            self.order.loops.around(block).find(|&header| self.divergent_loops.contains(header));
        // A launch's coordinates are read once, on entry.
        data.values()
            .filter(|&it| !matches!(func[it], Inst::Grid { .. }))
            .for_each(|value| self.home_loop[value] = home_loop);
        if self.waited.contains(block) {
            self.vector.extend(data.params.iter().copied());
        }
        for &value in &data.insts {
            let varies = func[value].operands().iter().any(|&it| self.is_vector_in(it, block));
            if !has_scalar_form(func, value)
                || (varies && !matches!(func[value], Inst::FirstLane { .. }))
            {
                self.vector.insert(value);
            }
        }
        for edge in &data.terminator.edges {
            for (&arg, &param) in edge.args.iter().zip(&func.blocks[edge.to].params) {
                if self.is_vector_in(arg, block) {
                    self.changed |=
                        self.vector.insert(param) && self.order.loops.is_header(edge.to);
                }
            }
        }
    }

    fn visit_control(
        &mut self,
        func: &Function,
        cfg: &Cfg,
        block: Block,
        waiting_at: &mut SecondaryMap<Block, Queue>,
    ) {
        let mut waiting = waiting_at[block];
        if self.divergent_loops.contains(block) {
            let exits = || loop_exits(cfg, &self.order.loops, block);
            waiting = self.queues.with(waiting, exits().map(|exit| self.order.position[exit]));
            self.waited.extend(exits());
        }
        if self.waited.contains(block) {
            // It may turn out that no lane wants to enter.
            self.advance(block, waiting, &[], waiting_at);
        }
        let successors = cfg.successors(block);
        if successors.len() > 1
            && func.blocks[block]
                .terminator
                .kind
                .operand()
                .is_some_and(|it| self.is_vector_in(it, block))
        {
            self.waited.extend(successors.iter().copied());
            self.advance(block, waiting, successors, waiting_at);
        } else {
            let position = self.order.position[block];
            for &to in successors {
                if self.order.position[to] > position {
                    self.advance(block, waiting, &[to], waiting_at);
                }
            }
        }
    }

    /// The wave goes to the earliest block that has lanes, and those for the others wait.
    fn advance(
        &mut self,
        from: Block,
        waiting: Queue,
        entered: &[Block],
        waiting_at: &mut SecondaryMap<Block, Queue>,
    ) {
        let all = self.queues.with(waiting, entered.iter().map(|&to| self.order.position[to]));
        let Some((first, later)) = self.queues.split(all) else { return };
        let next = self.order.blocks[first as usize];
        self.waited.extend(entered.iter().copied().filter(|&to| to != next));
        waiting_at[next] = self.queues.union(waiting_at[next], later);
        for header in entered.iter().flat_map(|&to| self.order.loops.left_by(from, to)) {
            if self.order.loops.contains(header, next) {
                self.changed |= self.divergent_loops.insert(header);
            }
        }
    }
}

fn has_scalar_form(func: &Function, value: Value) -> bool {
    match func[value] {
        Inst::Pure { op: Op::FNeg | Op::FAbs, .. } => true,
        Inst::Pure { op: Op::BSwap, .. } => false,
        Inst::Pure { op: Op::SLt | Op::SLe | Op::ULt | Op::ULe, args, .. } => {
            func.ty(args[0]) == Type::I32
        }
        Inst::Pure { op: Op::Pack, .. } => func.ty(value) == Type::I32,
        Inst::Pure { op, .. } => !op.is_float() && op.packed_lane().is_none(),
        // A scalar load takes whole aligned words, through a cache that vector stores do not update.
        Inst::Load { access, .. } => {
            access.space == Space::Constant
                && !access.volatile
                && access.align.bytes().min(func.ty(value).bytes().into()) >= 4
        }
        Inst::FirstLane { .. } => true,
        Inst::Grid { query, .. } => query != GridQuery::ThreadIdx,
        _ => false,
    }
}
