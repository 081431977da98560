//! Does the same arithmetic on two halves, or two floats, with one instruction.
//!
//! It starts from two values that are put side by side anyway, to be stored, and follows their
//! operands for as long as both are computed alike, round loops too (Larsen and Amarasinghe, 2000).
//! The plan is carried out if it saves more instructions than bringing its inputs together costs.
//! Multiplications and additions have been fused by now, so packing never costs a fusion.

use super::Abilities;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::*;
use minicc_mid::ssa::{Incoming, incoming_edges, retain_params};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An instruction in a loop counts as so many outside.
const LOOP_WEIGHT: i32 = 8;

/// The low lane, and the high.
type Lanes = [Value; 2];

struct Planner<'a> {
    func: &'a Function,
    loops: Loops,
    incoming: Incoming,
    /// The block of each instruction and parameter, and its index among the block's values.
    site: SecondaryMap<Value, Option<(Block, u32)>>,
    uses: SecondaryMap<Value, u32>,
    /// The instructions of its own block that use each float.
    users: SecondaryMap<Value, SmallVec<[Value; 2]>>,
    /// For both lanes of each pair that is to be packed.
    pairs: SecondaryMap<Value, Option<Lanes>>,
    /// No value is looked at for a second plan, which keeps the search linear.
    tried: EntitySet<Value>,
}

pub fn run(func: &mut Function, abilities: &Abilities) {
    let seeds: Vec<_> = func
        .instructions()
        .filter_map(|value| Some((value, side_by_side(func, value)?)))
        .filter(|it| abilities.packed_floats || func.ty(it.0) == Type::I32)
        .collect();
    if seeds.is_empty() {
        return;
    }
    let mut planner = Planner::new(func);
    let planned: Vec<_> = seeds.iter().flat_map(|&(_, lanes)| planner.plan(lanes)).collect();
    if planned.is_empty() {
        return;
    }
    let Planner { site, pairs, .. } = planner;
    let mut packer = Packer { func, packed: FxHashMap::default() };
    for lanes in planned {
        let ty = container(packer.func.ty(lanes[0]));
        packer.packed.insert(lanes, packer.func.create(Inst::Param, ty, packer.func.loc(lanes[1])));
    }
    packer.rewrite(&pairs, |value| site[value].map(|it| it.1));
    for (seed, lanes) in seeds {
        packer.packed.get(&lanes).into_iter().for_each(|&both| packer.func.replace(seed, both));
    }
    retain_params(func, |func, param| func[param] == Inst::Param);
    func.resolve_aliases();
}

/// The two floats whose bits a `pair` or `pack` holds.
pub fn side_by_side(func: &Function, value: Value) -> Option<Lanes> {
    let [low, high, _] = func.as_op(value, Op::Pair).or(func.as_op(value, Op::Pack))?;
    let lanes = [func.as_op(low, Op::Bitcast)?[0], func.as_op(high, Op::Bitcast)?[0]];
    let is_packable = |ty| matches!(ty, Type::F16 | Type::F32);
    lanes.iter().all(|&lane| is_packable(func.ty(lane))).then_some(lanes)
}

/// The integer of twice the width that a float is a lane of, and which lane.
pub fn lane_of(func: &Function, float: Value) -> Option<(Value, usize)> {
    let [bits, ..] = func.as_op(float, Op::Bitcast)?;
    if let Some([whole, ..]) = func.as_op(bits, Op::High) {
        return Some((whole, 1));
    }
    let [whole, ..] =
        func.as_op(bits, Op::Trunc).filter(|args| func.ty(args[0]) == container(func.ty(float)))?;
    Some(match func.as_op(whole, Op::LShr) {
        Some([word, by, _]) if func.ty(word) == Type::I32 && func.as_bits(by) == Some(16) => {
            (word, 1)
        }
        _ => (whole, 0),
    })
}

/// The integer that holds these lanes already.
fn holder(func: &Function, [low, high]: Lanes) -> Option<Value> {
    let (whole, lane) = lane_of(func, high)?;
    let [cut_from, ..] = func.as_op(func.as_op(low, Op::Bitcast)?[0], Op::Trunc)?;
    // Two truncations in a row have become one.
    let wider = func.as_op(whole, Op::Trunc).map(|args| args[0]);
    (lane == 1 && (cut_from == whole || Some(cut_from) == wider)).then_some(whole)
}

fn container(float: Type) -> Type {
    if float == Type::F16 { Type::I32 } else { Type::I64 }
}

impl<'a> Planner<'a> {
    fn new(func: &'a Function) -> Self {
        let cfg = Cfg::of(func);
        let (mut site, mut users) = (SecondaryMap::new(), SecondaryMap::<_, SmallVec<_>>::new());
        for (block, data) in &func.blocks {
            for (value, index) in data.values().zip(0..) {
                site[value] = Some((block, index));
                for &operand in func[value].operands() {
                    if func.ty(operand).is_float() && site[operand].is_some_and(|it| it.0 == block)
                    {
                        users[operand].push(value);
                    }
                }
            }
        }
        Self {
            func,
            loops: Loops::new(&cfg, &Dominators::new(&cfg)),
            incoming: incoming_edges(func),
            site,
            uses: func.use_counts(),
            users,
            pairs: SecondaryMap::new(),
            tried: EntitySet::new(),
        }
    }

    fn weight(&self, block: Block) -> i32 {
        if self.loops.around(block).next().is_some() { LOOP_WEIGHT } else { 1 }
    }

    /// Gives the pairs to pack, which are none unless that pays.
    fn plan(&mut self, seed: Lanes) -> Vec<Lanes> {
        let (func, mut planned) = (self.func, Vec::new());
        let Some(block) = self.common_block(seed) else { return planned };
        // The seed's own instruction goes too.
        let mut gain = self.gathering_cost(seed) * self.weight(block);
        self.pair_up(seed, &mut planned);
        for next in 0.. {
            let Some(&[low, high]) = planned.get(next) else { break };
            let (block, index) = self.site[low].expect("it is in a block");
            let mut inputs: SmallVec<[(Lanes, Block); 3]> = SmallVec::new();
            if func[low] == Inst::Param {
                let indices = [index, self.site[high].map_or(0, |it| it.1)];
                inputs.extend(self.incoming[block].iter().map(|&(from, edge)| {
                    let args = &func.blocks[from].terminator.edges[edge as usize].args;
                    (indices.map(|index| args[index as usize]), from)
                }));
            } else {
                let operands = func[low].operands().iter().zip(func[high].operands());
                inputs.extend(operands.map(|(&low, &high)| ([low, high], block)));
                gain += self.weight(block) * i32::from(func.as_op(low, Op::FNeg).is_none());
            }
            // A high half must be shifted down for any other user.
            gain -= self.weight(block)
                * i32::from(func.ty(high) == Type::F16 && self.uses[high] > self.uses[low]);
            for (lanes, block) in inputs {
                if self.pairs[lanes[0]] == Some(lanes) {
                } else if self.common_block(lanes).is_some() {
                    self.pair_up(lanes, &mut planned);
                } else {
                    gain -= self.weight(block) * self.gathering_cost(lanes);
                }
            }
        }
        if gain <= 0 {
            planned.drain(..).flatten().for_each(|lane| self.pairs[lane] = None);
        }
        planned
    }

    fn pair_up(&mut self, lanes: Lanes, planned: &mut Vec<Lanes>) {
        self.tried.extend(lanes);
        lanes.into_iter().for_each(|lane| self.pairs[lane] = Some(lanes));
        planned.push(lanes);
    }

    /// Their block, if one instruction or parameter can stand for both. The instruction goes where
    /// the later one was, so nothing before that may need the earlier one.
    fn common_block(&self, lanes @ [low, high]: Lanes) -> Option<Block> {
        let ((block, first), (other, second)) = (self.site[low]?, self.site[high]?);
        let are_alike = match (&self.func[low], &self.func[high]) {
            (Inst::Param, Inst::Param) => block != Block::ENTRY,
            (Inst::Pure { op, .. }, Inst::Pure { op: other, .. }) => {
                op == other && op.packed().is_some()
            }
            _ => false,
        };
        if !are_alike
            || block != other
            || low == high
            || lanes.iter().any(|&it| self.tried.contains(it))
        {
            return None;
        }
        let comes_after = |&user: &Value| {
            let moved = self.pairs[user].unwrap_or([user; 2]);
            moved.iter().any(|&it| self.site[it].is_some_and(|it| it.1 > first.max(second)))
        };
        self.users[if first < second { low } else { high }].iter().all(comes_after).then_some(block)
    }

    /// The instructions that it takes to put two values side by side.
    fn gathering_cost(&self, lanes: Lanes) -> i32 {
        let func = self.func;
        let is_computed_in_place = |&&lane: &&Value| {
            let op = func.as_pure(lane).map(|it| it.op);
            self.uses[lane] == 1 && op.is_some_and(|op| op != Op::Bitcast)
        };
        match () {
            () if lanes[0] == lanes[1] || holder(func, lanes).is_some() => 0,
            () if func.ty(lanes[0]) == Type::F16 => 1,
            () => 2 - lanes.iter().filter(is_computed_in_place).count() as i32,
        }
    }
}

struct Packer<'a> {
    func: &'a mut Function,
    packed: FxHashMap<Lanes, Value>,
}

impl Packer<'_> {
    fn rewrite(
        &mut self,
        pairs: &SecondaryMap<Value, Option<Lanes>>,
        index: impl Fn(Value) -> Option<u32>,
    ) {
        // Each pair is dealt with at its later lane.
        let due =
            |value| pairs[value].filter(|lanes| lanes.iter().all(|&it| index(it) <= index(value)));
        let mut packed_params: SecondaryMap<Block, Vec<Lanes>> = SecondaryMap::new();
        for block in self.func.blocks.keys() {
            let insts = std::mem::take(&mut self.func.blocks[block].insts);
            packed_params[block] =
                self.func.blocks[block].params.iter().filter_map(|&param| due(param)).collect();
            for &lanes in &packed_params[block] {
                self.func.blocks[block].params.push(self.packed[&lanes]);
                self.unpack(block, lanes);
            }
            for value in insts {
                match due(value) {
                    Some(lanes) => self.compute(block, lanes),
                    None if pairs[value].is_some() => {}
                    None => self.func.blocks[block].insts.push(value),
                }
            }
        }
        for block in self.func.blocks.keys() {
            let mut terminator = std::mem::take(&mut self.func.blocks[block].terminator);
            for edge in &mut terminator.edges {
                for lanes in &packed_params[edge.to] {
                    let args = lanes.map(|it| edge.args[index(it).expect("a parameter") as usize]);
                    edge.args.push(self.gathered(block, args, terminator.loc));
                }
            }
            self.func.blocks[block].terminator = terminator;
        }
    }

    fn compute(&mut self, block: Block, lanes: Lanes) {
        let [low, high] = lanes.map(|lane| self.func.as_pure(lane).expect("an operation"));
        let both = self.packed[&lanes];
        let operands: SmallVec<[Value; 3]> = (low.operands().iter().zip(high.operands()))
            .map(|(&low, &high)| self.gathered(block, [low, high], self.func.loc(both)))
            .collect();
        let op = low.op.packed().expect("the plan has only such operations");
        self.func[both] = Pure::new(op, FastMath::empty(), &operands).into();
        self.func.blocks[block].insts.push(both);
        self.unpack(block, lanes);
    }

    fn gathered(&mut self, block: Block, lanes: Lanes, loc: Loc) -> Value {
        let func = &mut *self.func;
        let ty = func.ty(lanes[0]);
        if let Some(both) = self.packed.get(&lanes).copied().or_else(|| holder(func, lanes)) {
            return both;
        }
        if let Some((low, high)) = func.as_bits(lanes[0]).zip(func.as_bits(lanes[1])) {
            return func.bits(container(ty), high << ty.bits() | low);
        }
        let bits = lanes.map(|lane| func.append_op(block, Op::Bitcast, ty.as_int(), &[lane], loc));
        let join = if ty == Type::F16 { Op::Pack } else { Op::Pair };
        func.append_op(block, join, container(ty), &bits, loc)
    }

    /// Redefines the two values as lanes of the packed one, for whatever else uses them.
    fn unpack(&mut self, block: Block, lanes: Lanes) {
        let (func, both) = (&mut *self.func, self.packed[&lanes]);
        let (ty, loc) = (func.ty(lanes[0]).as_int(), func.loc(both));
        let high = if ty == Type::I32 {
            func.append_op(block, Op::High, ty, &[both], loc)
        } else {
            let by = func.bits(Type::I32, 16);
            let shifted = func.append_op(block, Op::LShr, Type::I32, &[both, by], loc);
            func.append_op(block, Op::Trunc, ty, &[shifted], loc)
        };
        let low = func.append_op(block, Op::Trunc, ty, &[both], loc);
        for (lane, bits) in lanes.into_iter().zip([low, high]) {
            func[lane] = Pure::new(Op::Bitcast, FastMath::empty(), &[bits]).into();
            func.blocks[block].insts.push(lane);
        }
    }
}
