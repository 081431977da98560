//! Keeps in a value what an innermost loop loads and stores again and again at one address.
//!
//! It is loaded once, before the loop. The stores move to the loop's exits too, if nothing else in
//! the loop can tell, and if that adds no store to a path that had none: another thread, or an
//! interrupt, might be using the memory just then.

use super::hoist::MAX_WRITERS;
use crate::analysis::{Aliases, Globals, Region};
use crate::ir::*;
use crate::nest::Nest;
use crate::ssa::{SsaBuilder, split_edge};

/// Each takes a register throughout the loop.
const MAX_PROMOTED: usize = 4;
/// Each exit gets a copy of each store.
const MAX_EXITS: usize = 3;

/// All the accesses of one loop to one region.
struct Cell {
    region: Region,
    ty: Type,
    accesses: Vec<Value>,
}

pub fn run(func: &mut Function, globals: &Globals) {
    let Some(nest) = Nest::of(func) else { return };
    let has_fixed_store = |header| {
        nest.instructions(func, header).any(|value| {
            matches!(func[value], Inst::Store { args: [address, _], .. }
                if nest.is_invariant(header, func.base_and_offset(address).0))
        })
    };
    let headers: Vec<_> = nest.innermost().filter(|&header| has_fixed_store(header)).collect();
    if headers.is_empty() {
        return;
    }
    let aliases = Aliases::new(func, &nest.cfg, globals);
    let mut plans = Vec::new();
    for header in headers {
        let cells = cells(func, &nest, &aliases, header).into_iter();
        plans.extend(
            cells.map(|cell| (header, can_store_late(func, &nest, &aliases, header, &cell), cell)),
        );
    }
    if plans.is_empty() {
        return;
    }
    let mut ssa = SsaBuilder::default();
    for (header, stores_late, cell) in plans {
        promote(func, &nest, &mut ssa, header, &cell, stores_late);
    }
    ssa.finish(func);
}

fn is_store(func: &Function, value: Value) -> bool {
    matches!(func[value], Inst::Store { .. })
}

fn cells(func: &Function, nest: &Nest, aliases: &Aliases, header: Block) -> Vec<Cell> {
    let all = || nest.instructions(func, header);
    let writers: Vec<_> = all().filter(|&value| func[value].has_effect()).collect();
    let mut cells: Vec<Cell> = Vec::new();
    for &writer in writers.iter().filter(|_| writers.len() <= MAX_WRITERS) {
        if let Some((region, contents)) = aliases.accessed(func, writer)
            && nest.is_invariant(header, region.base)
            && !cells.iter().any(|cell| cell.region == region)
        {
            let ty = func.ty(contents);
            let is_same = |&value: &Value| {
                aliases
                    .accessed(func, value)
                    .is_some_and(|it| it.0 == region && func.ty(it.1) == ty)
            };
            cells.push(Cell { region, ty, accesses: all().filter(is_same).collect() });
        }
    }
    let sure = nest.sure_instructions(func, header);
    let loads = |cell: &Cell| cell.accesses.iter().filter(|&&it| !is_store(func, it)).count();
    cells.retain(|cell @ Cell { region, accesses, .. }| {
        let is_harmless = |writer: &Value| {
            accesses.contains(writer) || !aliases.may_change(func, *writer, *region)
        };
        // What only a seldom-taken path touches is not worth a register.
        let is_busy = accesses
            .iter()
            .any(|&it| nest.home[it].is_some_and(|at| nest.runs_each_time(header, at)));
        loads(cell) > usize::from(!is_busy)
            && (aliases.is_readable(func, *region) || sure.contains(&accesses[0]))
            && writers.iter().all(is_harmless)
    });
    cells.sort_by_key(|cell| !cell.accesses.len());
    cells.truncate(MAX_PROMOTED);
    cells
}

fn can_store_late(
    func: &Function,
    nest: &Nest,
    aliases: &Aliases,
    header: Block,
    cell: &Cell,
) -> bool {
    let exits: Vec<_> =
        nest.blocks(header).iter().filter(|&&block| nest.leaves(header, block)).collect();
    let is_before_exits = |&access: &Value| {
        let dominates = |home| exits.iter().all(|&&exit| nest.dominators.dominates(home, exit));
        is_store(func, access) && nest.home[access].is_some_and(dominates)
    };
    let can_tell = |other: Value| match aliases.accessed(func, other) {
        Some((region, _)) if region == cell.region && cell.accesses.contains(&other) => false,
        Some((region, _)) if is_store(func, other) => {
            aliases.may_overlap(func, region, cell.region)
        }
        _ => aliases.may_read(func, other, cell.region),
    };
    (1..=MAX_EXITS).contains(&exits.len())
        && (aliases.is_private(func, cell.region) || cell.accesses.iter().any(is_before_exits))
        && !nest.instructions(func, header).any(can_tell)
}

fn promote(
    func: &mut Function,
    nest: &Nest,
    ssa: &mut SsaBuilder,
    header: Block,
    cell: &Cell,
    stores_late: bool,
) {
    let (preheader, loc) = (nest.preheader(header), func.loc(cell.accesses[0]));
    let accesses = cell.accesses.iter().filter_map(|&it| func[it].clone().access_mut().copied());
    let access = accesses.min_by_key(|access| access.align).expect("a cell is accessed");
    let offset = func.bits(func.pointer, cell.region.offset as u64);
    let address =
        func.append_op(preheader, Op::PtrAdd, func.pointer, &[cell.region.base, offset], loc);
    let first = func.append(preheader, Inst::Load { access, address }, cell.ty, loc);
    let var = ssa.declare(cell.ty, loc);
    ssa.write(preheader, var, first);
    for &value in &cell.accesses {
        let block = nest.home[value].expect("it lies in the loop");
        if let Inst::Store { args: [_, stored], .. } = func[value] {
            ssa.write(block, var, stored);
            if stores_late {
                func.replace(value, stored);
            }
        } else {
            let contents = ssa.read(func, block, var);
            func.replace(value, contents);
        }
    }
    for &block in nest.blocks(header).iter().filter(|_| stores_late) {
        for (index, &to) in nest.cfg.successors(block).iter().enumerate() {
            if !nest.loops.contains(header, to) {
                let (contents, exit) = (ssa.read(func, block, var), split_edge(func, block, index));
                func.append_store(exit, contents, address, 0, access, loc);
            }
        }
    }
}
