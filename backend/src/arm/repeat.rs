//! Repeats the body of a short loop, tests and all. Control then falls from one copy into the next,
//! and takes a branch back only after the last. A test for zero, now looking forward, can be a `cbz`.
//!
//! The registers are assigned already, so a copy is only a copy.

use super::opcodes::*;
use crate::machine::*;
use cranelift_entity::EntityRef;
use minicc_mid::ir::Block;

/// The most instructions, branches included, that all the copies of a loop may have.
const MAX_SIZE: usize = 32;
const MAX_COPIES: usize = 3;

pub fn run(func: &mut MFunction) {
    if func.blocks.len() == 1 {
        return;
    }
    let (_, loops) = func.loops();
    for &header in loops.order().iter().filter(|&&block| loops.is_header(block)) {
        let body = &loops.order()[loops.span(header)];
        let is_plain = |&block: &Block| {
            let data = &func.blocks[block];
            let is_unique = |inst: &MInst| inst.has(CALLS) || inst.is(&TEXT) || inst.is(&ADDRESS);
            let is_inner_loop = block != header && loops.is_header(block);
            let is_special = data.is_rare || data.stays_rolled || data.edges.len() > 2;
            !(is_inner_loop || is_special || data.insts.iter().any(is_unique))
        };
        if body.len() < MAX_SIZE / 2 && body.iter().all(is_plain) {
            let size: usize = body.iter().map(|&block| func.blocks[block].insts.len() + 1).sum();
            repeat(func, body, MAX_COPIES.min(MAX_SIZE / size));
        }
    }
}

/// `body` starts with the header.
fn repeat(func: &mut MFunction, body: &[Block], copies: usize) {
    let first_new = func.blocks.len();
    let in_copy = |copy: usize, at: usize| match copy % copies {
        0 => body[at],
        _ => Block::new(first_new + (copy - 1) * body.len() + at),
    };
    // The original comes last, as the others are made from it.
    for copy in (1..copies).chain((copies > 1).then_some(0)) {
        for &block in body {
            let MBlock { insts, condition, edges, .. } = &func.blocks[block];
            let redirect = |edge: &MEdge| match body.iter().position(|&it| it == edge.to) {
                Some(0) => in_copy(copy + 1, 0),
                Some(at) => in_copy(copy, at),
                None => edge.to,
            };
            let edges = edges.iter().map(|edge| redirect(edge).into()).collect();
            if copy == 0 {
                func.blocks[block].edges = edges;
            } else {
                let (insts, condition) = (insts.clone(), *condition);
                func.blocks.push(MBlock { insts, condition, edges, ..MBlock::default() });
            }
        }
    }
}
