//! Gives control flow the shape in which lanes can be parted and gathered again.
//!
//! Afterwards there is one block that returns, every cycle is a loop with one entry, each loop is
//! entered from one block and repeated from one block, and no block parameter is an `i1`.

use super::uniformity::has_collective;
use crate::legalize::control_flow::{lower_switches, replace_params};
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::analysis::{Cfg, Dominators};
use minicc_mid::groups::Groups;
use minicc_mid::ir::*;
use minicc_mid::ssa::{clear_unreachable_blocks, funnel, incoming_edges, remove_redundant_params};

/// Lanes may wait at all the joins that one block dominates at once, each in a mask of its own.
const MAX_JOINS: usize = 48;
/// In a function that has more somewhere, the smaller groups would add up too.
const FEW_JOINS: usize = 6;

pub fn run(func: &mut Function) {
    // A truth value is a mask in scalar registers, which lanes that come at different times would
    // have to merge. As a number, each lane has its own.
    replace_params(func, Type::I1, &[Op::ZExt], |func, words| {
        Pure::new(Op::INe, FastMath::empty(), &[words[0], func.bits(Type::I32, 0)])
    });
    call_each_target(func);
    unify_returns(func);
    dispatch_crowded_joins(func);
    let (mut cfg, mut dominators);
    loop {
        cfg = clear_unreachable_blocks(func);
        dominators = Dominators::new(&cfg);
        let Some(entries) = irreducible_entries(&cfg, &dominators) else { break };
        add_dispatcher(func, &entries);
        lower_switches(func, false);
    }
    let incoming = incoming_edges(func);
    for &header in cfg.order() {
        let (back, forward): (Vec<_>, Vec<_>) =
            incoming[header].iter().partition(|edge| dominators.dominates(header, edge.0));
        if !back.is_empty() {
            [forward, back].iter().for_each(|edges| funnel(func, header, edges));
        }
    }
    remove_redundant_params(func);
}

/// A wave can only call one address. So a call through a pointer becomes a loop, in which the lanes
/// that agree with the first one make their call and leave.
fn call_each_target(func: &mut Function) {
    for block in func.blocks.keys() {
        for index in (0..func.blocks[block].insts.len()).rev() {
            let Inst::Call(call) = &func[func.blocks[block].insts[index]] else { continue };
            let (Callee::Indirect, Some(&address)) = (call.callee, call.args.last()) else {
                continue;
            };
            let (result, rest) = func.split_block(block, index);
            let [choose, calling, called] = [(); 3].map(|()| func.new_block());
            let (ty, loc) = (func.ty(result), func.loc(result));
            let first = func.append(choose, Inst::FirstLane { value: address }, Type::I64, loc);
            let agrees = func.append_op(choose, Op::IEq, Type::I1, &[address, first], loc);
            let mut call = std::mem::replace(&mut func[result], Inst::Param);
            call.operands_mut().last_mut().into_iter().for_each(|callee| *callee = first);
            let call = func.append(calling, call, ty, loc);

            let [mut made, mut skipped] = [called; 2].map(Edge::from);
            if ty != Type::Void {
                func.blocks[called].params.push(result);
                made.args.push(call);
                skipped.args.push(func.bits(ty, 0));
            }
            func.blocks[block].terminator = Terminator::jump(choose, loc);
            func.blocks[choose].terminator = Terminator::branch(agrees, calling, skipped, loc);
            func.blocks[calling].terminator = Terminator::jump(made, loc);
            func.blocks[called].terminator = Terminator::branch(agrees, rest, choose, loc);
        }
    }
}

/// A block that traps, or is never reached, goes on to return: the wave may have other lanes to run.
fn unify_returns(func: &mut Function) {
    let cfg = clear_unreachable_blocks(func);
    let ends: Vec<_> =
        cfg.order().iter().copied().filter(|&block| cfg.successors(block).is_empty()).collect();
    let Some(&last) = ends.last() else { return };
    if ends.len() == 1 && matches!(func.blocks[last].terminator.kind, Exit::Return(_)) {
        return;
    }
    let (exit, loc, ty) = (
        func.new_block(),
        func.blocks[last].terminator.loc,
        func.signature.result_type(func.pointer),
    );
    let result = (ty != Type::Void).then(|| func.add_param(exit, ty, loc));
    func.blocks[exit].terminator = Terminator::leave(Exit::Return(result), loc);
    for block in ends {
        let Terminator { kind, loc, .. } = std::mem::take(&mut func.blocks[block].terminator);
        if kind == Exit::Trap {
            func.append(block, Inst::Trap, Type::Void, loc);
        }
        let args = result
            .map(|_| kind.operand().unwrap_or_else(|| func.bits(ty, 0)))
            .into_iter()
            .collect();
        func.blocks[block].terminator = Terminator::jump(Edge { to: exit, args }, loc);
    }
}

/// In a large state machine, lanes go from one state to the next through a dispatcher, and so wait
/// only there. They then no longer meet at those joins, which only barriers and the like can tell.
fn dispatch_crowded_joins(func: &mut Function) {
    if func.blocks.len() <= MAX_JOINS {
        return;
    }
    let cfg = clear_unreachable_blocks(func);
    let dominators = Dominators::new(&cfg);
    let mut joins: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &block in cfg.order() {
        let mut entering =
            cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from));
        if let Some((parent, _)) = dominators.parent(block).zip(entering.nth(1)) {
            joins[parent].push(block);
        }
    }
    if joins.values().all(|joins| joins.len() <= MAX_JOINS) {
        return;
    }
    for (parent, joins) in joins.iter_mut().filter(|it| it.1.len() > FEW_JOINS) {
        let is_below = |block: &Block| *block != parent && dominators.dominates(parent, *block);
        let mut pending: Vec<_> = cfg.order().iter().copied().filter(is_below).collect();
        pending.retain(|&block| has_collective(func, block));
        let mut must_meet = EntitySet::new();
        while let Some(block) = pending.pop() {
            if must_meet.insert(block) {
                pending.extend(cfg.successors(block).iter().copied().filter(is_below));
            }
        }
        joins.retain(|&join| !must_meet.contains(join));
        if joins.len() > FEW_JOINS {
            add_dispatcher(func, joins);
        }
    }
    lower_switches(func, false);
}

/// The entries of the outermost cycle that has more than one.
fn irreducible_entries(cfg: &Cfg, dominators: &Dominators) -> Option<Vec<Block>> {
    let first = *cfg.order().iter().find(|&&block| {
        let is_irreducible = |&from: &Block| {
            cfg.position(from) > cfg.position(block) && !dominators.dominates(block, from)
        };
        cfg.predecessors(block).iter().any(is_irreducible)
    })?;
    let reach = |neighbours: fn(&Cfg, Block) -> &[Block]| {
        let (mut reached, mut pending) = (EntitySet::new(), vec![first]);
        while let Some(block) = pending.pop() {
            if cfg.position(block) >= cfg.position(first) && reached.insert(block) {
                pending.extend(neighbours(cfg, block));
            }
        }
        reached
    };
    let (after, before) = (reach(Cfg::successors), reach(Cfg::predecessors));
    let is_inside = |&block: &Block| after.contains(block) && before.contains(block);
    let is_entry =
        |block: &Block| is_inside(block) && !cfg.predecessors(*block).iter().all(is_inside);
    Some(after.iter().filter(is_entry).collect())
}

/// Parameters that are passed to each other, and so are likely to be one variable of the source.
fn variables(func: &Function) -> Groups<Value> {
    let mut groups = Groups::default();
    for edge in func.blocks.values().flat_map(|block| &block.terminator.edges) {
        let pairs = edge.args.iter().zip(&func.blocks[edge.to].params);
        pairs
            .filter(|it| !func[*it.0].is_constant())
            .for_each(|(&arg, &param)| groups.join(arg, param));
    }
    groups
}

/// Sends every edge into one of the `entries` through a new block, which is told where to go on.
fn add_dispatcher(func: &mut Function, entries: &[Block]) {
    let (dispatcher, loc) = (func.new_block(), func.blocks[entries[0]].terminator.loc);
    let selector = func.add_param(dispatcher, Type::I32, loc);
    // Only one entry's arguments pass at a time, so the entries share parameters of the same type.
    let mut places: SecondaryMap<Block, Option<(u64, Vec<usize>)>> = SecondaryMap::new();
    let (mut onward, mut variables) = (Vec::new(), variables(func));
    // A variable keeps one place if it can, so that going from one entry to the next moves nothing.
    let mut usual: SecondaryMap<Value, Option<usize>> = SecondaryMap::new();
    for (number, &entry) in (0..).zip(entries) {
        let params = func.blocks[entry].params.clone();
        let mut indices = vec![0; params.len()];
        for (at, &param) in params.iter().enumerate() {
            indices[at] =
                usual[variables.leader(param)].filter(|it| !indices.contains(it)).unwrap_or(0);
        }
        for (at, &param) in params.iter().enumerate() {
            let (shared, ty) = (&func.blocks[dispatcher].params, func.ty(param));
            if indices[at] == 0 {
                let index = (1..shared.len())
                    .find(|index| func.ty(shared[*index]) == ty && !indices.contains(index));
                indices[at] = index.unwrap_or(shared.len());
                index.is_none().then(|| func.add_param(dispatcher, ty, loc));
                usual[variables.leader(param)].get_or_insert(indices[at]);
            }
        }
        onward.push(Edge {
            to: entry,
            args: indices.iter().map(|&index| func.blocks[dispatcher].params[index]).collect(),
        });
        places[entry] = Some((number, indices));
    }

    let zeros: Vec<_> = func.blocks[dispatcher]
        .params
        .clone()
        .into_iter()
        .map(|param| func.bits(func.ty(param), 0))
        .collect();
    for block in func.blocks.keys() {
        let mut terminator = std::mem::take(&mut func.blocks[block].terminator);
        for edge in &mut terminator.edges {
            let Some((number, indices)) = &places[edge.to] else { continue };
            let mut args = zeros.clone();
            args[0] = func.bits(Type::I32, *number);
            indices.iter().zip(&edge.args).for_each(|(&index, &arg)| args[index] = arg);
            *edge = Edge { to: dispatcher, args: args.into() };
        }
        func.blocks[block].terminator = terminator;
    }
    let cases = (0..entries.len() as u64 - 1).collect();
    func.blocks[dispatcher].terminator =
        Terminator { kind: Exit::Switch(selector, cases), edges: onward.into(), loc };
}
