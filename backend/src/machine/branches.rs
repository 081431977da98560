//! The last word on control flow: which blocks are emitted, in what order, with which branches.

use super::{Condition, MBlock, MFunction, Operand};
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::Block;
use minicc_mid::table;
use std::ops::Range;

/// Points edges past the blocks that allocation left empty, and joins straight lines of blocks.
pub fn tidy(func: &mut MFunction) {
    let cfg = func.cfg();
    let mut destination: SecondaryMap<Block, Option<Block>> = table(func.blocks.len());
    // Successors first, except round a loop, where an edge is left as it is until the second sweep.
    for &block in cfg.order().iter().rev().chain(cfg.order().iter().rev()) {
        let MBlock { insts, condition, edges, .. } = &mut func.blocks[block];
        edges.iter_mut().for_each(|edge| edge.to = destination[edge.to].unwrap_or(edge.to));
        if condition.is_some() && edges[0].to == edges[1].to {
            edges.pop();
            *condition = None;
        }
        if let ([], [edge]) = (&insts[..], &edges[..]) {
            destination[block] = Some(edge.to);
        }
    }

    // A copy of a lone last instruction is no longer than a jump to it.
    for block in func.blocks.keys() {
        if let [edge] = &func.blocks[block].edges[..]
            && let ([last], []) = (&func.blocks[edge.to].insts[..], &func.blocks[edge.to].edges[..])
            && !matches!(last.operands.first(), Some(Operand::Text(_)))
        {
            let last = last.clone();
            func.blocks[block].insts.push(last);
            func.blocks[block].edges.clear();
        }
    }

    let cfg = func.clear_unreachable_blocks();
    for &block in cfg.order() {
        while let [edge] = &func.blocks[block].edges[..]
            && let next = edge.to
            && cfg.predecessors(next).len() == 1
        {
            let MBlock { insts, condition, edges, stays_rolled, .. } =
                std::mem::take(&mut func.blocks[next]);
            let merged = &mut func.blocks[block];
            merged.stays_rolled |= stays_rolled;
            merged.insts.extend(insts);
            (merged.condition, merged.edges) = (condition, edges);
        }
    }
}

/// A block as it is emitted.
pub struct Placed {
    pub block: Block,
    pub needs_label: bool,
    /// What follows its instructions. After these, control falls into the next block.
    pub branches: Vec<(Option<Condition>, Block)>,
}

/// With each loop's blocks together, and every other edge going forward.
pub fn layout(func: &MFunction) -> Vec<Placed> {
    place(func, func.loops().1.order())
}

pub fn place(func: &MFunction, order: &[Block]) -> Vec<Placed> {
    let mut targets = EntitySet::new();
    let mut placed: Vec<_> = (order.iter().enumerate())
        .map(|(position, &block)| {
            let next = order.get(position + 1).copied();
            let mut branches = match (func.blocks[block].condition, &func.blocks[block].edges[..]) {
                (Some(condition), [then, other]) if Some(then.to) == next => {
                    vec![(Some(!condition), other.to)]
                }
                (None, table @ [_, _, ..]) => {
                    targets.extend(table.iter().map(|edge| edge.to));
                    Vec::new()
                }
                (condition, edges) => edges
                    .iter()
                    .zip([condition, None])
                    .map(|(edge, when)| (when, edge.to))
                    .collect(),
            };
            branches.pop_if(|branch| branch.0.is_none() && Some(branch.1) == next);
            targets.extend(branches.iter().map(|branch| branch.1));
            Placed { block, needs_label: false, branches }
        })
        .collect();
    placed.iter_mut().for_each(|it| it.needs_label = targets.contains(it.block));
    placed
}

/// Where each block would lie, if it were as long as `length` says.
pub fn extents(
    layout: &[Placed],
    length: impl Fn(&Placed) -> u64,
) -> SecondaryMap<Block, Range<u64>> {
    let mut end = 0;
    let place = |placed: &Placed| {
        let start = end;
        end += length(placed);
        (placed.block, start..end)
    };
    layout.iter().map(place).collect()
}
