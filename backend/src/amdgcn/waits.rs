//! Inserts `s_waitcnt`, as late and as weak as is safe.
//!
//! The hardware does not wait for a load: its destination may be neither read nor overwritten until
//! a wait says that it is done. A wait names how many operations may still be outstanding on each of
//! two counters. Vector memory operations finish in order, and so do those on shared memory. Scalar
//! loads and flat accesses finish in any order, so while one is in flight only zero means anything.
//!
//! This is a forward dataflow problem over the loads in flight.

use super::chip::Chip;
use super::opcodes::*;
use crate::machine::*;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::Block;

struct Counter {
    name: &'static str,
    /// The traits of the instructions that it counts.
    counts: u32,
    most: u8,
}

const COUNTERS: [Counter; 2] = [
    Counter { name: "vmcnt", counts: VMEM, most: 62 },
    Counter { name: "lgkmcnt", counts: LDS | SMEM, most: 14 },
];

pub const EVERYTHING: [Operand; 2] =
    [Operand::Modifier("vmcnt", Some(0)), Operand::Modifier("lgkmcnt", Some(0))];

/// What may be outstanding on one counter.
#[derive(Clone, Default, PartialEq)]
struct InFlight {
    /// Each register that is being loaded, with the fewest operations that can have been issued since.
    loads: Vec<(Bank, u8, u8)>,
    any: bool,
    out_of_order: bool,
}

type State = [InFlight; 2];

pub fn run(func: &mut MFunction, chip: &Chip) {
    let cfg = func.cfg();
    let mut on_entry: SecondaryMap<Block, State> = SecondaryMap::new();
    let mut stale: EntitySet<Block> = EntitySet::new();
    stale.extend(cfg.order().iter().copied());
    while !stale.is_empty() {
        for &block in cfg.order() {
            if !stale.remove(block) {
                continue;
            }
            let mut state = on_entry[block].clone();
            func.blocks[block].insts.iter().for_each(|inst| _ = step(&mut state, inst, chip));
            for &to in cfg.successors(block) {
                let before = on_entry[to].clone();
                on_entry[to]
                    .iter_mut()
                    .zip(&state)
                    .for_each(|(known, arriving)| known.merge(arriving));
                stale.extend((on_entry[to] != before).then_some(to));
            }
        }
    }
    for &block in cfg.order() {
        let (state, insts) = (&mut on_entry[block], &mut func.blocks[block].insts);
        for inst in std::mem::take(insts) {
            let wait = step(state, &inst, chip);
            insts.extend((!wait.is_empty()).then(|| MInst::new(&S_WAITCNT, wait, inst.loc)));
            insts.push(inst);
        }
    }
}

/// Gives the operands of the wait that `inst` needs, and accounts for both.
fn step(state: &mut State, inst: &MInst, chip: &Chip) -> Operands {
    let mut wait = Operands::new();
    for (in_flight, counter) in state.iter_mut().zip(&COUNTERS) {
        if inst.is(&S_WAITCNT) {
            *in_flight = InFlight::default();
        }
        // A barrier does not wait by itself for accesses that other waves could see out of order.
        let is_unordered = counter.counts & LDS != 0 || chip.block_spans_caches;
        let drains = inst.has(LEAVES) || (inst.is(&S_BARRIER) && is_unordered);
        if let Some(allowed) =
            if drains { in_flight.any.then_some(0) } else { in_flight.allowed_before(inst) }
        {
            wait.push(Operand::Modifier(counter.name, Some(allowed.into())));
            in_flight.loads.retain(|load| load.2 < allowed);
            if allowed == 0 {
                *in_flight = InFlight::default();
            }
        }
        let is_counted_apart =
            chip.counts_stores_apart && counter.counts == VMEM && inst.defs().next().is_none();
        if inst.has(counter.counts) && !is_counted_apart {
            in_flight.loads.iter_mut().for_each(|load| load.2 = counter.most.min(load.2 + 1));
            in_flight.loads.extend(
                inst.defs().flat_map(|def| def.indices().map(|index| (def.class.bank, index, 0))),
            );
            in_flight.any = true;
            in_flight.out_of_order |= inst.has(SMEM) || (inst.has(VMEM) && inst.has(LDS));
        }
    }
    wait
}

impl InFlight {
    /// How many operations may be outstanding when `inst` runs, if there is a limit.
    fn allowed_before(&self, inst: &MInst) -> Option<u8> {
        let is_touched = |&&(bank, index, _): &&_| {
            inst.registers().any(|it| it.class.bank == bank && it.indices().any(|it| it == index))
        };
        self.loads
            .iter()
            .filter(is_touched)
            .map(|load| if self.out_of_order { 0 } else { load.2 })
            .min()
    }

    fn merge(&mut self, other: &InFlight) {
        for &(bank, index, since) in &other.loads {
            match self.loads.iter_mut().find(|load| (load.0, load.1) == (bank, index)) {
                Some(load) => load.2 = load.2.min(since),
                None => self.loads.push((bank, index, since)),
            }
        }
        self.any |= other.any;
        self.out_of_order |= other.out_of_order;
    }
}
