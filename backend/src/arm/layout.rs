//! Numbers the blocks in the order that they will be emitted, so that likely paths fall through.
//!
//! It guesses how often each edge is taken, and joins blocks into chains along the busiest edges
//! first (Pettis and Hansen, 1990). Rare blocks go last.

use super::opcodes::*;
use crate::Level;
use crate::machine::*;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, Loops};
use minicc_mid::ir::Block;
use minicc_mid::table;

/// How many times a loop is guessed to go round.
const ITERATIONS: u64 = 8;
/// A block with no more instructions than this is copied in place of a jump to it, in a loop.
const MAX_COPIED: usize = 4;

pub fn run(func: &mut MFunction, level: Level) {
    if func.blocks.len() == 1 {
        return;
    }
    let (cfg, loops) = func.loops();
    let order = if level == Level::O0 {
        loops.order().to_vec()
    } else {
        chained(func, &cfg, &loops, level)
    };
    if level == Level::O2 {
        copy_short_tails(func, &loops, &order);
    }
    let mut old = std::mem::take(&mut func.blocks);
    let mut renamed: SecondaryMap<Block, Option<Block>> = table(old.len());
    for block in order {
        renamed[block] = Some(func.blocks.push(std::mem::take(&mut old[block])));
    }
    for edge in func.blocks.values_mut().flat_map(|block| &mut block.edges) {
        edge.to = renamed[edge.to].expect("it is reached");
    }
}

/// How likely an edge is, against the others from its block.
fn odds(func: &MFunction, cfg: &Cfg, loops: &Loops, from: Block, index: usize) -> u64 {
    let to = func.blocks[from].edges[index].to;
    let calls = || func.blocks[to].insts.iter().any(|inst| inst.has(CALLS));
    let condition = func.blocks[from].condition.map(|it| if index == 0 { it } else { !it });
    match () {
        () if func.blocks[to].is_rare => 1,
        () if loops.left_by(from, to).next().is_some() => 1024 / ITERATIONS,
        () if cfg.predecessors(to).len() == 1 && calls() => 400,
        () if condition == Some(EQ) => 700,
        () => 1024,
    }
}

/// Each edge that could be a fall-through, with what that would save. The likelier edge of each
/// branch becomes its first.
fn savings(func: &mut MFunction, cfg: &Cfg, loops: &Loops) -> Vec<(u64, Block, Block)> {
    let mut frequency: SecondaryMap<Block, u64> = table(func.blocks.len());
    frequency[Block::ENTRY] = 1 << 24;
    let mut savings = Vec::new();
    for &from in loops.order() {
        let runs =
            (frequency[from] * if loops.is_header(from) { ITERATIONS } else { 1 }).min(1 << 44);
        let odds: smallvec::SmallVec<[u64; 2]> = (0..func.blocks[from].edges.len())
            .map(|index| odds(func, cfg, loops, from, index))
            .collect();
        let (total, data) = (odds.iter().sum::<u64>(), &mut func.blocks[from]);
        for (edge, &own) in data.edges.iter().zip(&odds) {
            let taken = runs * own / total;
            frequency[edge.to] += taken;
            match (data.condition, odds.len()) {
                (Some(_), _) => savings.push((taken, from, edge.to)),
                // A jump costs two cycles, and a branch only one more when it is taken.
                (None, 1) => savings.push((2 * taken, from, edge.to)),
                _ => {}
            }
        }
        if let Some(condition) = data.condition.filter(|_| odds[1] > odds[0]) {
            data.edges.swap(0, 1);
            data.condition = Some(!condition);
        }
    }
    savings
}

fn chained(func: &mut MFunction, cfg: &Cfg, loops: &Loops, level: Level) -> Vec<Block> {
    let mut savings = savings(func, cfg, loops);
    savings.sort_by_key(|it| std::cmp::Reverse(it.0));
    // Falling into a loop's header takes a jump to enter the loop. And a table's short entries only reach forward.
    let has_table = func.blocks.values().any(|block| block.edges.len() > 2);
    let may_go_back = level == Level::O2 && !has_table;
    let mut next: SecondaryMap<Block, Option<Block>> = table(func.blocks.len());
    let mut is_followed: SecondaryMap<Block, bool> = table(func.blocks.len());
    // For the first or last block of a chain, its other end.
    let mut other_end: SecondaryMap<Block, Option<Block>> = table(func.blocks.len());
    for (_, from, to) in savings {
        let [first, last] = [from, to].map(|end| other_end[end].unwrap_or(end));
        let is_wanted = func.blocks[from].is_rare == func.blocks[to].is_rare
            && (may_go_back || loops.position(to) > loops.position(from));
        if is_wanted
            && next[from].is_none()
            && !is_followed[to]
            && first != to
            && to != Block::ENTRY
        {
            (next[from], is_followed[to]) = (Some(to), true);
            (other_end[first], other_end[last]) = (Some(last), Some(first));
        }
    }
    let chain = |first| std::iter::successors(Some(first), |&block| next[block]);
    let mut firsts: Vec<_> =
        loops.order().iter().copied().filter(|&block| !is_followed[block]).collect();
    firsts[1..].sort_by_cached_key(|&first| {
        (func.blocks[first].is_rare, chain(first).map(|it| loops.position(it)).min())
    });
    firsts.into_iter().flat_map(chain).collect()
}

fn copy_short_tails(func: &mut MFunction, loops: &Loops, order: &[Block]) {
    for (position, &block) in order.iter().enumerate() {
        if let [MEdge { to, .. }] = func.blocks[block].edges[..]
            && let MBlock { insts, condition: condition @ Some(_), edges, .. } = &func.blocks[to]
            && order.get(position + 1) != Some(&to)
            && insts.len() <= MAX_COPIED
            && !insts.iter().any(|inst| inst.is(&TEXT) || inst.is(&ADDRESS))
            && !func.blocks[block].is_rare
            && loops.around(block).next().is_some()
        {
            let (insts, condition) = (insts.clone(), *condition);
            let edges = edges.iter().map(|edge| edge.to.into()).collect();
            let data = &mut func.blocks[block];
            data.insts.extend(insts);
            (data.condition, data.edges) = (condition, edges);
        }
    }
}
