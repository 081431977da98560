//! Simplifies control flow: decides constant branches, skips empty blocks, turns short diamonds
//! into selects, and merges straight lines of blocks.

use super::IsCheap;
use crate::analysis::Cfg;
use crate::ir::*;
use crate::ssa::{clear_blocks_outside, remove_redundant_params};
use crate::table;
use cranelift_entity::SecondaryMap;

/// Each round exposes work for the next, but after a few there is hardly any.
const MAX_ROUNDS: usize = 4;
/// Empty blocks that one edge skips in a round. An empty loop would go on for ever.
const MAX_HOPS: usize = 4;
/// Instructions of one arm, and selects, that together cost no more than the branch they save.
const MAX_SPECULATED: usize = 2;
const MAX_SELECTS: usize = 3;

pub fn run(func: &mut Function, is_cheap: IsCheap) {
    for _ in 0..MAX_ROUNDS {
        if func.blocks[Block::ENTRY].terminator.edges.is_empty() {
            break;
        }
        let mut cfg = Cfg::of(func);
        let shortened = shorten_edges(func, &cfg);
        if shortened {
            cfg = Cfg::of(func);
        }
        clear_blocks_outside(func, &cfg);
        let params = count_params(func);
        let merged = merge_blocks(func, &cfg, is_cheap);
        let narrowed = remove_redundant_params(func);
        // The parameters of merged blocks have become aliases.
        if merged && !narrowed && count_params(func) < params {
            func.resolve_aliases();
        }
        if !(shortened || merged || narrowed) {
            break;
        }
    }
    func.remove_unentered_blocks();
}

fn count_params(func: &Function) -> usize {
    func.blocks.values().map(|block| block.params.len()).sum()
}

fn shorten_edges(func: &mut Function, cfg: &Cfg) -> bool {
    let skippable = skippable_blocks(func, cfg);
    let mut changed = false;
    for &block in cfg.order().iter().rev() {
        for index in 0..cfg.successors(block).len() {
            for _ in 0..MAX_HOPS {
                let edge = &func.blocks[block].terminator.edges[index];
                let Some(onward) = skippable[edge.to].then(|| edge_past(func, edge)).flatten()
                else {
                    break;
                };
                (func.blocks[block].terminator.edges[index], changed) = (onward, true);
            }
        }
        let terminator = &func.blocks[block].terminator;
        if !matches!(terminator.kind, Exit::Jump)
            && let Some(taken) = terminator.decided_edge(|value| func.as_bits(value))
        {
            func.blocks[block].terminator =
                Terminator::jump(terminator.edges[taken].clone(), terminator.loc);
            changed = true;
        }
    }
    changed
}

/// Blocks with no instructions or hints, whose parameters no other block uses. Loop headers are left out,
/// since jumping past one would give its loop a second entry.
fn skippable_blocks(func: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let mut home: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    let mut skippable = table(func.blocks.len());
    for &block in cfg.order() {
        let data = &func.blocks[block];
        if !home.is_empty() {
            let mut note_use =
                |value| home[value].into_iter().for_each(|owner| skippable[owner] = false);
            for &value in &data.insts {
                func[value].operands().iter().copied().for_each(&mut note_use);
            }
            data.terminator.for_each_operand(note_use);
        }

        if data.insts.is_empty() && data.hints == Hints::default() && !cfg.is_reentered(block) {
            skippable[block] = true;
            data.params.iter().for_each(|&param| home[param] = Some(block));
        }
    }
    skippable
}

/// Where control goes after `edge` enters an empty block, if the edge's arguments decide that.
fn edge_past(func: &Function, edge: &Edge) -> Option<Edge> {
    let BlockData { params, terminator, .. } = &func.blocks[edge.to];
    let argument =
        |value| params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
    let onward =
        &terminator.edges[terminator.decided_edge(|value| func.as_bits(argument(value)))?];
    Some(Edge { to: onward.to, args: onward.args.iter().map(|&value| argument(value)).collect() })
}

/// Leaves aliases behind.
fn merge_blocks(func: &mut Function, cfg: &Cfg, is_cheap: IsCheap) -> bool {
    let mut entries = table(func.blocks.len());
    cfg.order().iter().for_each(|&block| entries[block] = cfg.predecessors(block).len());
    let mut changed = false;
    for &block in cfg.order() {
        loop {
            let Terminator { kind, edges, .. } = &func.blocks[block].terminator;
            if matches!(kind, Exit::Jump) && entries[edges[0].to] == 1 {
                absorb_successor(func, block);
            } else if let Exit::Branch(condition) = *kind
                && let Some(join) = select_arms(func, block, condition, &entries, is_cheap)
            {
                entries[join] -= 1;
            } else {
                break;
            }
            changed = true;
        }
    }
    changed
}

fn absorb_successor(func: &mut Function, block: Block) {
    let edge = func.blocks[block].terminator.edges.remove(0);
    func.blocks[block].terminator = absorb(func, block, &edge);
}

/// Moves the instructions of the block that `edge` alone enters into `block`. Gives its terminator.
fn absorb(func: &mut Function, block: Block, edge: &Edge) -> Terminator {
    let next = std::mem::take(&mut func.blocks[edge.to]);
    for (&param, &arg) in next.params.iter().zip(&edge.args) {
        let arg = func.resolve_and_shorten(arg);
        func.replace(param, arg);
    }
    let merged = &mut func.blocks[block];
    merged.insts.extend(next.insts);
    merged.hints.unroll = merged.hints.unroll.or(next.hints.unroll);
    next.terminator
}

/// Runs both arms of a branch and selects between their results, if they are short and meet at
/// once. Gives the block where they meet.
fn select_arms(
    func: &mut Function,
    block: Block,
    condition: Value,
    entries: &SecondaryMap<Block, usize>,
    is_cheap: IsCheap,
) -> Option<Block> {
    let is_short_arm = |edge: &Edge| {
        let BlockData { insts, terminator, .. } = &func.blocks[edge.to];
        let is_arm = entries[edge.to] == 1 && matches!(terminator.kind, Exit::Jump);
        // A narrowing takes no instruction, and often the extension after it turns out to be unneeded.
        let is_narrowing = |value| func.as_op(value, Op::Trunc).is_some();
        let is_free = |value| {
            is_narrowing(value)
                || func
                    .as_op(value, Op::SExt)
                    .or(func.as_op(value, Op::ZExt))
                    .is_some_and(|args| is_narrowing(args[0]))
        };
        is_arm
            && insts.len() <= 2 * MAX_SPECULATED
            && insts.iter().filter(|&&value| !is_free(value)).count() <= MAX_SPECULATED
            && insts.iter().all(|&value| is_cheap(func, value))
    };
    let Terminator { edges, loc, .. } = &func.blocks[block].terminator;
    let is_arm = [0, 1].map(|side| is_short_arm(&edges[side]));
    let [then, other] = [0, 1].map(|side| {
        if is_arm[side] { &func.blocks[edges[side].to].terminator.edges[0] } else { &edges[side] }
    });
    let differences = then.args.iter().zip(&other.args).filter(|(left, right)| left != right);
    if then.to != other.to || differences.count() > MAX_SELECTS {
        return None;
    }

    let (edges, loc, mut merged, other) = (edges.clone(), *loc, then.clone(), other.clone());
    for side in (0..2).filter(|&side| is_arm[side]) {
        absorb(func, block, &edges[side]);
    }
    for (arg, other) in
        merged.args.iter_mut().zip(other.args).filter(|(arg, other)| **arg != *other)
    {
        *arg = func.append_op(block, Op::Select, func.ty(other), &[condition, *arg, other], loc);
    }
    let join = merged.to;
    func.blocks[block].terminator = Terminator::jump(merged, loc);
    Some(join)
}
