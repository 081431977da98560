//! Orders each block's instructions so that the wave has work to do while it waits.
//!
//! It is list scheduling, on the IR, where it is still known which accesses conflict. Loads go as early
//! as they can, with what their addresses need, and an instruction whose operands are not ready yet
//! lets later ones past. Whatever runs ahead of its turn holds registers for longer, so there is a
//! limit on that, which is what the function can spare without fewer waves fitting on the chip.

use super::chip::Chip;
use super::vgpr_limit;
use crate::gpu::accesses::Place;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::*;
use minicc_mid::table;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The most registers that running ahead may take. More would hide little more latency.
const MAX_AHEAD: u32 = 16;
/// Kept back for what selection adds, and for alignment.
const MARGIN: u32 = 4;
/// Each access is compared with the earlier writes, so a region ends after so many pairs.
const MAX_ACCESS_PAIRS: usize = 2048;
/// How many ready instructions are looked at for one that need not wait.
const CANDIDATES: usize = 8;
/// Any arithmetic is done within so many instructions.
const SHORT_WAIT: u32 = 6;
/// An operation that its user absorbs has no turn of its own, unless they are nested this deeply.
const MAX_ABSORBED: u8 = 4;
/// How many of a block's parameters are looked at for a counter.
const MAX_COUNTERS: usize = 32;

/// One instruction, or two accesses that selection will join.
#[derive(Default)]
struct Node {
    values: SmallVec<[Value; 2]>,
    /// The nodes that must follow it, and whether each needs its result.
    users: SmallVec<[(usize, bool); 4]>,
    needs: SmallVec<[usize; 4]>,
    unmet: u32,
    latency: u32,
    ready_at: u32,
    /// It is a load, or a load needs its result.
    is_urgent: bool,
    /// It is urgent only because it puts two registers into one.
    relieves: bool,
    is_done: bool,
    /// The registers of its result, and how many of them it holds by running ahead of its turn.
    words: u32,
    ahead: u32,
    readers: u32,
}

#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Placed,
    /// Goes just before its first user. The number is how deeply such operations are nested in it.
    Absorbed(u8),
    Node(u32),
}

struct Scheduler<'a> {
    func: &'a Function,
    chip: &'a Chip,
    room: u32,
    roles: SecondaryMap<Value, Role>,
    nodes: Vec<Node>,
    /// The region's accesses, and those of them that write.
    accesses: Vec<(usize, Place)>,
    writes: Vec<(usize, Place)>,
    order: Vec<Value>,
}

pub fn run(func: &mut Function, chip: &Chip) {
    let (nodes, accesses, writes, order) = Default::default();
    let (room, roles) = (spare_registers(func, chip), table(func.value_count()));
    let mut scheduler = Scheduler { func, chip, room, roles, nodes, accesses, writes, order };
    let orders: Vec<_> = func.blocks.values().map(|block| scheduler.block(block)).collect();
    func.blocks.values_mut().zip(orders).for_each(|(block, order)| block.insts = order);
}

fn words(ty: Type) -> u32 {
    ty.bytes().div_ceil(4)
}

/// Takes each value to be live from its definition to its last use, or to the end of a loop that uses
/// it, and gives what the most crowded point leaves of the registers that are allotted anyway.
fn spare_registers(func: &Function, chip: &Chip) -> u32 {
    let cfg = Cfg::of(func);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let (mut ends, mut position) = (Vec::new(), 0);
    for &block in loops.order() {
        position += func.blocks[block].insts.len() + 1;
        ends.push(position);
    }
    let mut lives: SecondaryMap<Value, Option<(usize, usize, Block)>> = table(func.value_count());
    for (&block, &end) in loops.order().iter().zip(&ends) {
        let BlockData { params, insts, terminator, .. } = &func.blocks[block];
        let start = end - insts.len() - 1;
        // A kernel's arguments are in scalar registers.
        let params = params.iter().filter(|_| block != Block::ENTRY || func.kernel.is_none());
        params.for_each(|&param| lives[param] = Some((start, start, block)));
        insts.iter().zip(start..).for_each(|(&value, at)| lives[value] = Some((at, at, block)));
        let uses = insts
            .iter()
            .zip(start..)
            .flat_map(|(&it, at)| func[it].operands().iter().map(move |&it| (it, at)));
        for (value, at) in uses.chain(terminator.operands().map(|it| (it, end - 1))) {
            let Some((_, last, home)) = &mut lives[value] else { continue };
            let around = loops.left_by(block, *home).take(4).last();
            *last = (*last).max(around.map_or(at, |header| ends[loops.span(header).end - 1] - 1));
        }
    }
    let mut changes = vec![0i32; position];
    for (value, (first, last, _)) in
        lives.iter().filter_map(|(value, life)| Some((value, (*life)?)))
    {
        changes[first] += words(func.ty(value)) as i32;
        changes[last] -= words(func.ty(value)) as i32;
    }
    let (_, most) = changes
        .iter()
        .fold((0, 0), |(live, most), change| (live + change, most.max(live + change)));
    let needed = most as u32 + MARGIN;
    let allotted =
        chip.vgpr_file / chip.waves_by_vgprs(needed).max(1) / chip.vgpr_granule * chip.vgpr_granule;
    allotted.min(vgpr_limit(chip, func.kernel) * 3 / 4).saturating_sub(needed).min(MAX_AHEAD)
}

impl Scheduler<'_> {
    fn block(&mut self, block: &BlockData) -> Vec<Value> {
        for &value in &block.insts {
            let place = Place::of_any(self.func, value);
            let is_load = matches!(self.func[value], Inst::Load { .. });
            if let Some(depth) = self.absorption(value, block) {
                self.roles[value] = Role::Absorbed(depth);
            } else if place.is_none() && (is_load || self.func[value].has_effect()) {
                // Nothing moves past a barrier, a call or a volatile access.
                self.finish_region();
                self.place(value);
            } else {
                self.add(value, place);
            }
        }
        self.finish_region();
        block.insts.iter().for_each(|&value| self.place_if_absorbed(value));
        std::mem::take(&mut self.order)
    }

    /// How deeply absorbed operations are nested in this one, if it is one of them.
    fn absorption(&self, value: Value, block: &BlockData) -> Option<u8> {
        use Op::*;
        let pure = self.func.as_pure(value)?;
        // A counter that steps after its last use can stay in one register.
        let is_step = pure.op == IAdd
            && block.params.iter().take(MAX_COUNTERS).any(|param| pure.operands().contains(param));
        let is_free = is_step
            || matches!(pure.op, Trunc | High | Bitcast | Pair | FNeg | FAbs | FNeg2)
            || self.func.base_and_offset(value).0 != value
            || block.terminator.kind.operand() == Some(value);
        let depth = |&operand: &Value| {
            if let Role::Absorbed(depth) = self.roles[operand] { depth + 1 } else { 0 }
        };
        pure.operands().iter().map(depth).max().filter(|&depth| is_free && depth < MAX_ABSORBED)
    }

    fn add(&mut self, value: Value, place: Option<Place>) {
        if self.accesses.len() * self.writes.len() > MAX_ACCESS_PAIRS {
            self.finish_region();
        }
        let partner = place.and_then(|place| self.partner(value, place));
        // Two loads go where the first was, and two stores where the second was.
        let joined = partner.filter(|_| place.is_some_and(|place| !place.writes));
        let node = joined.unwrap_or(self.nodes.len());
        if joined.is_none() {
            let values = partner.map(|earlier| std::mem::take(&mut self.nodes[earlier].values));
            let latency = self.latency(value, place);
            self.nodes.push(Node {
                values: values.unwrap_or_default(),
                latency,
                ..Node::default()
            });
        }
        if let Some(earlier) = partner.filter(|_| joined.is_none()) {
            self.depend(earlier, node, false);
            self.accesses
                .last_mut()
                .into_iter()
                .chain(self.writes.last_mut())
                .for_each(|it| it.0 = node);
        }
        self.nodes[node].values.push(value);
        self.nodes[node].words += words(self.func.ty(value));
        self.depend_on_operands(node, value);
        self.roles[value] = Role::Node(node as u32);
        let relieves = self.func.as_op(value, Op::Pack).is_some();
        (self.nodes[node].is_urgent, self.nodes[node].relieves) = (relieves, relieves);
        let Some(place) = place else { return };
        self.nodes[node].is_urgent = !place.writes;
        let earlier = if place.writes { &self.accesses } else { &self.writes };
        let conflicting: SmallVec<[usize; 8]> =
            earlier.iter().filter(|it| it.1.conflicts(self.func, place)).map(|it| it.0).collect();
        conflicting
            .into_iter()
            .filter(|&it| it != node)
            .for_each(|earlier| self.depend(earlier, node, false));
        self.accesses.push((node, place));
        self.writes.extend(place.writes.then_some((node, place)));
    }

    /// The node of the access just before this one, if selection may be able to join the two.
    fn partner(&self, value: Value, place: Place) -> Option<usize> {
        let &(node, earlier) = self.accesses.last()?;
        let [only] = self.nodes[node].values[..] else { return None };
        let is_pair = earlier.is_like(place)
            && place.access.space == Space::Shared
            && place.bytes == earlier.bytes
            && place.offset != earlier.offset;
        let are_plain = [only, value].iter().all(|&it| Place::of(self.func, it).is_some());
        (are_plain && (is_pair || earlier.is_continued_by(place))).then_some(node)
    }

    /// Roughly, in instructions.
    fn latency(&self, value: Value, place: Option<Place>) -> u32 {
        match (place.map(|place| place.access.space), self.func.as_pure(value).map(|pure| pure.op))
        {
            (Some(Space::Shared), _) => 16,
            (Some(_), _) => 100,
            (_, Some(Op::Exp2 | Op::Log2 | Op::Rsqrt | Op::FSqrt)) => 6,
            (_, Some(op)) if op.gives_truth() => 3,
            (_, None) => 3,
            // Neighbours that do not depend on each other can be issued together.
            _ => 1 + 2 * u32::from(self.chip.has_dual_issue),
        }
    }

    fn depend(&mut self, earlier: usize, later: usize, reads: bool) {
        self.nodes[earlier].users.push((later, reads));
        self.nodes[earlier].readers += u32::from(reads);
        self.nodes[later].unmet += 1;
        self.nodes[later].needs.extend(reads.then_some(earlier));
    }

    fn depend_on_operands(&mut self, node: usize, value: Value) {
        for &operand in self.func[value].operands() {
            match self.roles[operand] {
                Role::Node(earlier) => self.depend(earlier as usize, node, true),
                Role::Absorbed(_) => self.depend_on_operands(node, operand),
                Role::Placed => {}
            }
        }
    }

    fn place_if_absorbed(&mut self, value: Value) {
        if let Role::Absorbed(_) = self.roles[value] {
            self.place(value);
        }
    }

    fn place(&mut self, value: Value) {
        self.func[value].operands().iter().for_each(|&operand| self.place_if_absorbed(operand));
        self.roles[value] = Role::Placed;
        self.order.push(value);
    }

    fn finish_region(&mut self) {
        let mut nodes = std::mem::take(&mut self.nodes);
        self.accesses.clear();
        self.writes.clear();
        for index in pick_order(&mut nodes, self.room) {
            let (func, values) = (self.func, &nodes[index].values);
            values
                .iter()
                .flat_map(|&it| func[it].operands())
                .for_each(|&it| self.place_if_absorbed(it));
            values.iter().for_each(|&value| self.place(value));
        }
    }
}

/// `room` is how many registers may be held by running ahead.
fn pick_order(nodes: &mut [Node], mut room: u32) -> Vec<usize> {
    for index in (0..nodes.len()).rev() {
        if nodes[index].is_urgent && !nodes[index].relieves {
            nodes[index]
                .needs
                .clone()
                .into_iter()
                .for_each(|needed| nodes[needed].is_urgent = true);
        }
    }
    // The urgent come first.
    let key = |nodes: &[Node], index: usize| (!nodes[index].is_urgent, index);
    let mut ready: BTreeSet<_> =
        (0..nodes.len()).filter(|&it| nodes[it].unmet == 0).map(|it| key(nodes, it)).collect();
    let (mut order, mut turn, mut time) = (Vec::with_capacity(nodes.len()), 0, 0);
    while turn < nodes.len() {
        // A few instructions more would not cover the wait for memory, and would still take registers.
        let is_short_wait = nodes[turn].ready_at <= time + SHORT_WAIT;
        let suits = |&&(is_usual, index): &&(bool, usize)| {
            let Node { ready_at, words, .. } = nodes[index];
            let may_pass = words <= room && (is_short_wait || !is_usual || words == 0);
            ready_at <= time + if is_usual { 0 } else { SHORT_WAIT } && (index == turn || may_pass)
        };
        let [urgent, usual] =
            [false, true].map(|it| ready.range((it, 0)..(it, usize::MAX)).take(CANDIDATES));
        let next = urgent.chain(usual).find(suits).map_or(turn, |it| it.1);
        ready.remove(&key(nodes, next));
        order.push(next);
        time = time.max(nodes[next].ready_at) + 1;
        let node = &mut nodes[next];
        (node.is_done, node.ahead) = (true, if next == turn { 0 } else { node.words });
        room -= node.ahead;
        let available_at = time - 1 + node.latency;
        for (user, reads) in std::mem::take(&mut node.users) {
            nodes[user].ready_at = nodes[user].ready_at.max(if reads { available_at } else { 0 });
            nodes[user].unmet -= 1;
            ready.extend((nodes[user].unmet == 0).then(|| key(nodes, user)));
        }
        for needed in std::mem::take(&mut nodes[next].needs) {
            nodes[needed].readers -= 1;
            if nodes[needed].readers == 0 {
                room += std::mem::take(&mut nodes[needed].ahead);
            }
        }
        while let Some(passed) = nodes.get_mut(turn).filter(|node| node.is_done) {
            room += std::mem::take(&mut passed.ahead);
            turn += 1;
        }
    }
    order
}
