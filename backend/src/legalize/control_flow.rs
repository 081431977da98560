//! Brings control flow into the form that instruction selection and register allocation expect.

use minicc_mid::fold::evaluate;
use minicc_mid::ir::*;
use minicc_mid::ssa::{clear_unreachable_blocks, split_edge};
use minicc_mid::table;

/// Below this many cases, testing each in turn is no slower than halving them.
const LINEAR_CASES: usize = 3;

/// A table pays from this many cases, if at least one entry in so many is a case.
const TABLE_CASES: usize = 4;
const TABLE_SPARSENESS: u64 = 4;

/// Turns each switch into a binary search. With `has_tables`, a dense run of cases stays a switch,
/// with a case for each number from zero and no other way out.
pub fn lower_switches(func: &mut Function, has_tables: bool) {
    for block in func.blocks.keys() {
        if let Exit::Switch(..) = func.blocks[block].terminator.kind
            && let Terminator { kind: Exit::Switch(value, cases), mut edges, loc } =
                std::mem::take(&mut func.blocks[block].terminator)
            && let Some(default_edge) = edges.pop()
        {
            let mut cases: Vec<_> = cases.into_iter().zip(edges).collect();
            cases.sort_by_key(|case| case.0);
            let default = func.new_block();
            func.blocks[default].terminator = Terminator::jump(default_edge, loc);
            let has_tables = has_tables && func.ty(value) == Type::I32;
            Search { func, value, default, loc, has_tables }.among(block, &cases);
        }
    }
}

struct Search<'a> {
    func: &'a mut Function,
    value: Value,
    default: Block,
    loc: Loc,
    has_tables: bool,
}

impl Search<'_> {
    fn with_constant(&mut self, block: Block, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.func.bits(self.func.ty(value), bits);
        let ty = if op.gives_truth() { Type::I1 } else { self.func.ty(value) };
        self.func.append_op(block, op, ty, &[value, constant], self.loc)
    }

    fn among(&mut self, block: Block, cases: &[(u64, Edge)]) {
        let (value, loc) = (self.value, self.loc);
        self.func.blocks[block].terminator = match cases {
            [] => Terminator::jump(self.default, loc),
            [(first, _), .., (last, _)]
                if self.has_tables
                    && cases.len() >= TABLE_CASES
                    && last - first < TABLE_SPARSENESS * cases.len() as u64 =>
            {
                let index = self.with_constant(block, Op::ISub, value, *first);
                let (is_inside, table) = (
                    self.with_constant(block, Op::ULe, index, last - first),
                    self.func.new_block(),
                );
                let mut edges = vec![Edge::from(self.default); (last - first + 1) as usize];
                cases.iter().for_each(|(case, edge)| edges[(case - first) as usize] = edge.clone());
                let kind = Exit::Switch(index, (0..last - first).collect());
                self.func.blocks[table].terminator = Terminator { kind, edges: edges.into(), loc };
                Terminator::branch(is_inside, table, self.default, loc)
            }
            [(case, edge), others @ ..] if cases.len() <= LINEAR_CASES => {
                let (differs, next) =
                    (self.with_constant(block, Op::INe, value, *case), self.func.new_block());
                self.among(next, others);
                Terminator::branch(differs, next, edge.clone(), loc)
            }
            _ => {
                let (lower, upper) = cases.split_at(cases.len() / 2);
                let [below, above] = [lower, upper].map(|half| {
                    let block = self.func.new_block();
                    self.among(block, half);
                    block
                });
                Terminator::branch(
                    self.with_constant(block, Op::ULt, value, upper[0].0),
                    below,
                    above,
                    loc,
                )
            }
        };
    }
}

/// Afterwards each successor of a branch has no parameters and no other predecessor. So a copy that
/// belongs to one edge always has a place: just before a jump.
pub fn split_edges(func: &mut Function) {
    let cfg = clear_unreachable_blocks(func);
    for &block in cfg.order().iter().filter(|&&block| cfg.successors(block).len() > 1) {
        for (index, &to) in cfg.successors(block).iter().enumerate() {
            if cfg.predecessors(to).len() > 1 || !func.blocks[to].params.is_empty() {
                split_edge(func, block, index);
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
    let mut is_changed = table(func.blocks.len());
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
                    let words = encode.iter().map(|&op| {
                        match func
                            .as_bits(arg)
                            .and_then(|bits| evaluate(op, Type::I32, ty, &[bits]))
                        {
                            Some(bits) => func.bits(Type::I32, bits),
                            None => func.append_op(block, op, Type::I32, &[arg], terminator.loc),
                        }
                    });
                    edge.args.extend(words);
                } else {
                    edge.args.push(arg);
                }
            }
        }
        func.blocks[block].terminator = terminator;
    }
}
