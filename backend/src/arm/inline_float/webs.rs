//! Finds where keeping floats unpacked pays, and does it.
//!
//! A *web* is a connected set of fast-math additions and multiplications, with the block parameters
//! between them. What enters a web is unpacked, before the loop if it is invariant, and what leaves
//! is packed. Those two are dear, so a small web stays as it is.

use super::code::Code;
use super::unpacked::Unpacked;
use super::weights;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::*;
use minicc_mid::nest::Nest;
use minicc_mid::ssa::{retain_params, split_edge};
use rustc_hash::{FxHashMap, FxHashSet};

/// In cycles: what an unpacked operation saves against a packed one, and what the ways in and out cost.
const MULTIPLY_GAIN: i64 = 17;
const ADD_GAIN: i64 = 14;
const UNPACK_COST: i64 = 8;
const PACK_COST: i64 = 10;
/// An operation takes about 30 bytes, so a function gets no more.
const MAX_MEMBERS: usize = 512;

/// One use of a float, by an instruction, a block parameter or a `return`.
struct Use {
    value: Value,
    user: Option<Value>,
    /// For a parameter, the block that passes it.
    block: Block,
}

/// Tells whether any web pays.
pub fn unpack(func: &mut Function, is_allowed: &dyn Fn(&Function, Value) -> bool) -> bool {
    if !func.instructions().any(|value| is_relaxed(func, value)) {
        return false;
    }
    let nest = Nest::with_or_without_loops(func);
    let weights = weights(func, &nest.cfg, &nest.loops);
    let weight = |value| nest.home[value].map_or(0, |home| weights[home]);
    let uses = float_uses(func, &nest);
    let operations = func.instructions().filter(|&it| is_relaxed(func, it) && is_allowed(func, it));
    let candidates = operations.chain(relaxed_params(func, &uses)).filter(|&it| weight(it) > 0);
    let members = paying_members(func, candidates.take(MAX_MEMBERS), &uses, weight);
    if members.is_empty() {
        return false;
    }
    let mut early: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
    for Use { value, block, .. } in
        uses.iter().filter(|it| it.user.is_some_and(|it| members.contains(it)))
    {
        if let Some(header) =
            nest.loops.around(*block).next().filter(|&it| nest.is_invariant(it, *value))
        {
            early[nest.preheader(header)].push(*value);
        }
    }
    Code::edit(func, |code| {
        let mut builder = Builder {
            code,
            nest: &nest,
            members: &members,
            known: FxHashMap::default(),
            packed: Vec::new(),
        };
        nest.cfg.order().iter().for_each(|&block| builder.block(block, &early[block]));
        builder.packed.into_iter().for_each(|(old, new)| code.func().replace(old, new));
    });
    retain_params(func, |_, param| !members.contains(param));
    func.resolve_aliases();
    true
}

fn fits_word(ty: Type) -> bool {
    ty.is_float() && ty != Type::F64
}

fn is_relaxed(func: &Function, value: Value) -> bool {
    func.as_pure(value).is_some_and(|Pure { op, flags, .. }| {
        matches!(op, Op::FAdd | Op::FSub | Op::FMul) && flags.is_all() && fits_word(func.ty(value))
    })
}

/// The word that `value` is converted from, if that need not round.
fn as_integer(func: &Function, value: Value) -> Option<Value> {
    let Pure { op: Op::SIToFP, flags, args: [integer, ..] } = func.as_pure(value)? else {
        return None;
    };
    (flags.is_all() && func.ty(integer) == Type::I32).then_some(integer)
}

/// What lies behind negations and widenings, which cost nothing unpacked, and whether it is negated.
fn source(func: &Function, mut value: Value) -> (Value, bool) {
    let mut is_negated = false;
    while let Some(Pure { op: op @ (Op::FNeg | Op::FExt), args: [operand, ..], .. }) =
        func.as_pure(value)
    {
        (value, is_negated) = (operand, is_negated != (op == Op::FNeg));
    }
    (value, is_negated)
}

fn float_uses(func: &Function, nest: &Nest) -> Vec<Use> {
    let mut uses = Vec::new();
    for &block in nest.cfg.order() {
        let BlockData { insts, terminator, .. } = &func.blocks[block];
        let users = insts.iter().filter(|&&it| source(func, it).0 == it || !fits_word(func.ty(it)));
        let by_instructions =
            users.flat_map(|&it| func[it].operands().iter().map(move |&value| (value, Some(it))));
        let by_params = terminator.edges.iter().flat_map(|edge| {
            edge.args.iter().copied().zip(func.blocks[edge.to].params.iter().copied().map(Some))
        });
        let all = by_instructions
            .chain(by_params)
            .chain(terminator.kind.operand().map(|value| (value, None)));
        let floats = all.filter(|it| fits_word(func.ty(it.0)));
        uses.extend(floats.map(|(value, user)| Use { value: source(func, value).0, user, block }));
    }
    uses
}

/// The parameters between relaxed operations. A parameter has no flags, and must keep every bit. So
/// one that can be given any float at all qualifies only if nothing but those operations sees it.
fn relaxed_params(func: &Function, uses: &[Use]) -> Vec<Value> {
    let arguments = &func.blocks[Block::ENTRY].params;
    let is_param = |value| func[value] == Inst::Param && !arguments.contains(&value);
    let is_inner = |value| is_relaxed(func, value) || is_param(value);
    let is_plain = |value| {
        let ty = func.ty(value);
        func.as_bits(value).is_some_and(|bits| {
            bits != ty.sign_bit() && bits & !ty.sign_bit() < minicc_mid::fold::infinity(ty)
        })
    };
    let (mut arbitrary, mut observed, mut links) = (Vec::new(), Vec::new(), Vec::new());
    let (mut is_fed, mut is_used) = (EntitySet::new(), EntitySet::new());
    for &Use { value, user, .. } in uses {
        match user.filter(|&user| is_inner(user)) {
            Some(user) if is_param(user) && is_param(value) => links.push((value, user)),
            Some(user) if is_param(user) && !is_relaxed(func, value) && !is_plain(value) => {
                arbitrary.push(user)
            }
            Some(_) => {}
            None => observed.push(value),
        }
        if let Some(user) = user.filter(|&user| is_inner(user) && is_inner(value)) {
            is_fed.insert(user);
            is_used.insert(value);
        }
    }
    let arbitrary = reached(arbitrary, links.iter().copied());
    let observed = reached(observed, links.iter().map(|&(from, to)| (to, from)));
    let is_between = |&it: &Value| is_param(it) && is_used.contains(it);
    is_fed
        .iter()
        .filter(is_between)
        .filter(|&it| !(arbitrary.contains(it) && observed.contains(it)))
        .collect()
}

fn neighbours(links: impl Iterator<Item = (Value, Value)>) -> FxHashMap<Value, Vec<Value>> {
    let mut neighbours: FxHashMap<_, Vec<_>> = FxHashMap::default();
    links.for_each(|(from, to)| neighbours.entry(from).or_default().push(to));
    neighbours
}

fn reached(
    mut pending: Vec<Value>,
    links: impl Iterator<Item = (Value, Value)>,
) -> EntitySet<Value> {
    let (mut neighbours, mut reached) = (neighbours(links), EntitySet::new());
    while let Some(value) = pending.pop() {
        reached.insert(value);
        pending.extend(neighbours.remove(&value).unwrap_or_default());
    }
    reached
}

fn paying_members(
    func: &Function,
    candidates: impl Iterator<Item = Value>,
    uses: &[Use],
    weight: impl Fn(Value) -> i64,
) -> EntitySet<Value> {
    let mut is_candidate = EntitySet::new();
    is_candidate.extend(candidates);
    let inner_user = |it: &Use| it.user.filter(|&user| is_candidate.contains(user));
    let links = uses
        .iter()
        .filter(|it| is_candidate.contains(it.value))
        .filter_map(|it| Some((it.value, inner_user(it)?)));
    let mut neighbours = neighbours(links.flat_map(|(a, b)| [(a, b), (b, a)]));
    // A web is named by its first member.
    let mut web_of: FxHashMap<Value, Value> = FxHashMap::default();
    let mut gain: SecondaryMap<Value, i64> = SecondaryMap::new();
    for web in is_candidate.iter() {
        let mut pending = vec![web];
        while let Some(value) = pending.pop() {
            if *web_of.entry(value).or_insert(web) == web {
                pending.extend(neighbours.remove(&value).unwrap_or_default());
            }
        }
        let saved = func
            .as_pure(web)
            .map_or(0, |pure| if pure.op == Op::FMul { MULTIPLY_GAIN } else { ADD_GAIN });
        gain[web_of[&web]] += saved * weight(web);
    }
    let mut counted = FxHashSet::default();
    for it @ &Use { value, user, .. } in uses {
        let (web, cost) = match (web_of.get(&value), inner_user(it)) {
            (Some(&web), None) => (web, PACK_COST),
            (None, Some(user)) if as_integer(func, value).is_none() => (web_of[&user], UNPACK_COST),
            _ => continue,
        };
        let times = weight(value).min(user.map_or(1, &weight));
        gain[web] -= if counted.insert((web, value, times)) { cost * times } else { 0 };
    }
    let mut members = EntitySet::new();
    members.extend(is_candidate.iter().filter(|value| gain[web_of[value]] > 0));
    for value in is_candidate.iter().filter(|&value| func.as_pure(value).is_some()) {
        let (verdict, outcome) = match members.contains(value) {
            true => (Verdict::Applied, "its result stays unpacked"),
            false => (Verdict::Missed, "too few operations lie between unpacking and packing"),
        };
        func.remark(verdict, "unpack-float", func.loc(value), || outcome.into());
    }
    members
}

struct Builder<'c> {
    code: &'c Code,
    nest: &'c Nest,
    members: &'c EntitySet<Value>,
    /// The latest unpacked form of each value, and the block that made it.
    known: FxHashMap<Value, (Block, Unpacked<'c>)>,
    /// The packed form of each member. It is computed at once, and is then mostly dead, or sinks.
    packed: Vec<(Value, Value)>,
}

impl<'c> Builder<'c> {
    /// `early` is what the loop after this block needs.
    fn block(&mut self, block: Block, early: &[Value]) {
        let code = self.code;
        let (insts, mut terminator) = code.reopen(block);
        let params = code.func().blocks[block].params.clone();
        for param in params.into_iter().filter(|&param| self.members.contains(param)) {
            let loc = code.func().loc(param);
            code.loc.set(loc);
            let words = [(); 2].map(|()| code.word(code.func().add_param(block, Type::I32, loc)));
            self.define(block, param, Unpacked::received(words, code.word(param).ty()));
        }
        insts.into_iter().for_each(|value| self.instruction(block, value));
        code.loc.set(terminator.loc);
        early.iter().for_each(|&value| _ = self.unpacked(block, value));

        let mut packing_edges = Vec::new();
        for (index, edge) in terminator.edges.iter_mut().enumerate() {
            let params = code.func().blocks[edge.to].params.clone();
            for (arg, param) in edge.args.clone().into_iter().zip(params) {
                if self.members.contains(param) {
                    edge.args.extend(
                        self.unpacked(block, arg)
                            .passed(code.word(param).ty())
                            .map(|word| word.value),
                    );
                } else if self.members.contains(arg) && packing_edges.last() != Some(&index) {
                    packing_edges.push(index);
                }
            }
        }
        let (is_branch, last) = (terminator.edges.len() > 1, code.close(terminator));
        // The packing can then sink out of the loop.
        for index in packing_edges.into_iter().filter(|_| is_branch) {
            split_edge(&mut code.func(), last, index);
        }
    }

    fn instruction(&mut self, block: Block, value: Value) {
        let (pure, ty, loc) = {
            let func = self.code.func();
            (func.as_pure(value), func.ty(value), func.loc(value))
        };
        self.code.loc.set(loc);
        match pure {
            Some(Pure { op, args: [a, b, _], .. }) if self.members.contains(value) => {
                let (a, b) = (self.unpacked(block, a), self.unpacked(block, b));
                let result = match op {
                    Op::FMul => a.times(b, ty),
                    Op::FAdd => a.plus(b, ty),
                    _ => a.plus(b.negated(), ty),
                };
                self.define(block, value, result);
            }
            Some(Pure { op: Op::FTrunc, flags, args: [wide, ..] })
                if flags.is_all() && self.members.contains(wide) =>
            {
                let narrow = self.unpacked(block, wide).pack(ty);
                self.packed.push((value, narrow.value));
            }
            _ => self.code.keep(value),
        }
    }

    fn define(&mut self, block: Block, value: Value, unpacked: Unpacked<'c>) {
        self.known.insert(value, (block, unpacked));
        self.packed.push((value, unpacked.pack(self.code.word(value).ty()).value));
    }

    fn unpacked(&mut self, block: Block, value: Value) -> Unpacked<'c> {
        let (value, is_negated) = source(&self.code.func(), value);
        let (float, bits) = (self.code.word(value), self.code.func().as_bits(value));
        let integer = as_integer(&self.code.func(), value).map(|it| self.code.word(it));
        let unpacked = match (self.known.get(&value), bits) {
            (Some(&(home, known)), _) if self.nest.dominators.dominates(home, block) => known,
            _ if let Some(integer) = integer => Unpacked::of_integer(integer),
            (_, Some(bits)) => Unpacked::constant(self.code, float.ty(), bits),
            _ => self.known.entry(value).insert_entry((block, Unpacked::of(float))).get().1,
        };
        if is_negated { unpacked.negated() } else { unpacked }
    }
}
