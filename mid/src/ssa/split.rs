//! Putting new blocks on edges, for code that must run on just those.

use super::edges::incoming_edges;
use super::params::remove_redundant_params;
use crate::analysis::{Cfg, Dominators};
use crate::ir::*;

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
                    incoming.get_or_insert_with(|| incoming_edges(func))[header].to_vec();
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
