//! Whether each memory operation has been waited for.
//!
//! The simulator completes an operation at once, but counts it as outstanding for as long as the
//! hardware might: until an `s_waitcnt` proves that it is done.

use crate::amdgcn::chip::Chip;
use crate::amdgcn::instruction::{Action, Instruction};
use crate::amdgcn::memory::{Access, Space};
use crate::amdgcn::registers::{Name, RegisterSet};

/// Operations that share a counter, and an order of completion or the lack of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Vector,
    Lds,
    Scalar,
    /// Stores, on a chip that counts them apart.
    Store,
    /// A flat access counts on both counters, and may finish early on the one that it does not use.
    FlatVector,
    FlatLds,
}

/// The counters, in the order of the limits that a wait puts on them.
pub const COUNTERS: [&str; 3] = ["vmcnt", "lgkmcnt", "vscnt"];

impl Queue {
    pub fn of(access: &Access, chip: &Chip) -> &'static [Queue] {
        match (access.space, chip.counts_stores_apart && !access.has_result()) {
            (Space::Lds, _) => &[Queue::Lds],
            (Space::Flat, _) if !chip.orders_flat => &[Queue::FlatVector, Queue::FlatLds],
            (Space::Flat, false) => &[Queue::Vector, Queue::Lds],
            (Space::Flat, true) => &[Queue::Store, Queue::Lds],
            (_, false) => &[Queue::Vector],
            (_, true) => &[Queue::Store],
        }
    }

    fn counter(self) -> usize {
        match self {
            Queue::Vector | Queue::FlatVector => 0,
            Queue::Lds | Queue::Scalar | Queue::FlatLds => 1,
            Queue::Store => 2,
        }
    }

    /// Whether it tells when an access to LDS is done, rather than one to global memory.
    pub fn is_local(self) -> bool {
        self.counter() == 1
    }

    fn is_in_order(self) -> bool {
        matches!(self, Queue::Vector | Queue::Lds)
    }
}

#[derive(Default)]
pub struct Counters {
    issued: [u64; 6],
    /// The outstanding operations that anything can depend on.
    outstanding: Vec<Operation>,
    /// Their destinations.
    busy: RegisterSet,
}

struct Operation {
    queue: Queue,
    /// How many operations had entered its queue, itself included.
    ticket: u64,
    destination: RegisterSet,
    /// Whether a barrier must wait for it.
    holds_barrier: bool,
    line: u32,
}

impl Counters {
    pub fn issue(&mut self, queue: Queue, instruction: &Instruction, holds_barrier: bool) {
        self.issued[queue as usize] += 1;
        let (ticket, line) = (self.issued[queue as usize], instruction.line);
        let destination = instruction.writes;
        if holds_barrier || destination != RegisterSet::default() {
            // In a loop the newest operation stands for the older ones.
            self.outstanding.retain(|older| (older.line, older.queue) != (line, queue));
            self.outstanding.push(Operation { queue, ticket, destination, holds_barrier, line });
            self.busy = self.busy | destination;
        }
    }

    pub fn wait(&mut self, limits: [u64; COUNTERS.len()]) {
        self.outstanding.retain(|it| limits[it.queue.counter()] > it.largest_count(&self.issued));
        let destinations = self.outstanding.iter().map(|operation| operation.destination);
        self.busy = destinations.fold(RegisterSet::default(), |all, each| all | each);
    }

    #[inline]
    pub fn check(&self, instruction: &Instruction, chip: &Chip) -> Result<(), String> {
        if self.busy.meets(&instruction.reads) || self.busy.meets(&instruction.writes) {
            return self.find_conflict(instruction, chip);
        }
        Ok(())
    }

    /// A barrier orders only the accesses that have finished.
    pub fn check_barrier(&self) -> Result<(), String> {
        match self.outstanding.iter().rfind(|operation| operation.holds_barrier) {
            Some(access) => {
                Err(self.missing(access, "the barrier may come before the end of the access"))
            }
            None => Ok(()),
        }
    }

    #[cold]
    fn find_conflict(&self, instruction: &Instruction, chip: &Chip) -> Result<(), String> {
        let own_queues = match &instruction.action {
            Action::Access(access) => Queue::of(access, chip),
            Action::Permute(permute) if permute.uses_lds() => &[Queue::Lds],
            _ => &[],
        };
        for load in self.outstanding.iter().rev() {
            // A load may overwrite the destination of one that is sure to finish first.
            let follows = own_queues.contains(&load.queue) && load.queue.is_in_order();
            let read = (load.destination & instruction.reads).first().map(|at| (at, "read"));
            let written = (load.destination & instruction.writes).first().filter(|_| !follows);
            if let Some((register, verb)) = read.or(written.map(|at| (at, "overwritten"))) {
                let what = format!("{} may be {verb} before the end of the load", Name(register));
                return Err(self.missing(load, &what));
            }
        }
        Ok(())
    }

    fn missing(&self, operation: &Operation, what: &str) -> String {
        let counter = COUNTERS[operation.queue.counter()];
        let (count, line) = (operation.largest_count(&self.issued), operation.line);
        match operation.queue {
            Queue::Store => format!("missing 's_waitcnt_{counter} null, 0': {what} at line {line}"),
            _ => format!("missing 's_waitcnt {counter}({count})': {what} at line {line}"),
        }
    }
}

impl Operation {
    /// The largest value of its counter that proves it done.
    fn largest_count(&self, issued: &[u64]) -> u64 {
        if self.queue.is_in_order() { issued[self.queue as usize] - self.ticket } else { 0 }
    }
}
