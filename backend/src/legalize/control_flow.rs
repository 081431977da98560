//! Brings control flow into the form that instruction selection and register allocation expect.

use cranelift_entity::SecondaryMap;
use minicc_mid::ir::*;
use minicc_mid::ssa::clear_unreachable_blocks;

/// Below this many cases, testing each in turn is no slower than halving them.
const LINEAR_CASES: usize = 3;

/// Turns each switch into a binary search.
pub fn lower_switches(func: &mut Function) {
    for block in func.blocks.keys() {
        if let Exit::Switch(..) = func.blocks[block].terminator.kind
            && let Terminator { kind: Exit::Switch(value, cases), mut edges, loc } =
                std::mem::take(&mut func.blocks[block].terminator)
            && let Some(default) = edges.pop()
        {
            let mut cases: Vec<_> = cases.into_iter().zip(edges).collect();
            cases.sort_by_key(|case| case.0);
            let default_block = func.new_block();
            func.blocks[default_block].terminator = Terminator::jump(default, loc);
            search(func, block, value, &cases, default_block, loc);
        }
    }
}

fn search(
    func: &mut Function,
    block: Block,
    value: Value,
    cases: &[(u64, Edge)],
    default: Block,
    loc: Loc,
) {
    let test = |func: &mut Function, op, bits| {
        let constant = func.bits(func.ty(value), bits);
        (func.append_op(block, op, Type::I1, &[value, constant], loc), func.new_block())
    };
    func.blocks[block].terminator = match cases {
        [] => Terminator::jump(default, loc),
        [(case, edge), others @ ..] if cases.len() <= LINEAR_CASES => {
            let (differs, next) = test(func, Op::INe, *case);
            search(func, next, value, others, default, loc);
            Terminator::branch(differs, next, edge.clone(), loc)
        }
        _ => {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let ((is_lower, below), above) = (test(func, Op::ULt, upper[0].0), func.new_block());
            search(func, below, value, lower, default, loc);
            search(func, above, value, upper, default, loc);
            Terminator::branch(is_lower, below, above, loc)
        }
    };
}

/// Afterwards each successor of a branch has no parameters and no other predecessor. So a copy that
/// belongs to one edge always has a place: just before a jump.
pub fn split_edges(func: &mut Function) {
    let cfg = clear_unreachable_blocks(func);
    for &block in cfg.order().iter().filter(|&&block| cfg.successors(block).len() > 1) {
        for (index, &to) in cfg.successors(block).iter().enumerate() {
            if cfg.predecessors(to).len() > 1 || !func.blocks[to].params.is_empty() {
                let between = func.new_block();
                let terminator = &mut func.blocks[block].terminator;
                let edge = std::mem::replace(&mut terminator.edges[index], between.into());
                func.blocks[between].terminator = Terminator::jump(edge, terminator.loc);
            }
        }
    }
}

/// Replaces each block parameter of type `ty`, other than the entry's, by some `i32` ones. Each of
/// `encode` makes one of their arguments, and `decode` gets the old value back.
pub fn replace_params(
    func: &mut Function,
    ty: Type,
    encode: &[Op],
    decode: impl Fn(&mut Function, &[Value]) -> Pure,
) {
    let mut is_changed = SecondaryMap::new();
    for block in func.blocks.keys().skip(1) {
        let mut decoded = Vec::new();
        for param in std::mem::take(&mut func.blocks[block].params) {
            if func.ty(param) == ty {
                let words: Vec<_> = encode
                    .iter()
                    .map(|_| func.add_param(block, Type::I32, func.loc(param)))
                    .collect();
                func[param] = decode(func, &words).into();
                decoded.push(param);
            } else {
                func.blocks[block].params.push(param);
            }
        }
        is_changed[block] = !decoded.is_empty();
        func.blocks[block].insts.splice(..0, decoded);
    }
    for block in func.blocks.keys() {
        let mut terminator = std::mem::take(&mut func.blocks[block].terminator);
        for edge in terminator.edges.iter_mut().filter(|edge| is_changed[edge.to]) {
            for arg in std::mem::take(&mut edge.args) {
                if func.ty(arg) == ty {
                    let words = encode
                        .iter()
                        .map(|&op| func.append_op(block, op, Type::I32, &[arg], terminator.loc));
                    edge.args.extend(words);
                } else {
                    edge.args.push(arg);
                }
            }
        }
        func.blocks[block].terminator = terminator;
    }
}
