//! Whether each memory operation has been waited for.
//!
//! The simulator completes an operation at once, but counts it as outstanding for as long as the
//! hardware might: until an `s_waitcnt` proves that it is done.

use crate::amdgcn::instruction::{Action, Instruction};
use crate::amdgcn::memory::Space;
use crate::amdgcn::registers::{Name, RegisterSet};

/// Operations that share a counter, and an order of completion or the lack of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Vector,
    Lds,
    Scalar,
    /// A flat access counts on both counters, and finishes early on the one that it does not use.
    FlatVector,
    FlatLds,
}

impl Queue {
    pub fn of(space: Space) -> &'static [Queue] {
        match space {
            Space::Global | Space::Scratch => &[Queue::Vector],
            Space::Lds => &[Queue::Lds],
            Space::Flat => &[Queue::FlatVector, Queue::FlatLds],
        }
    }

    fn counts_on_vm(self) -> bool {
        matches!(self, Queue::Vector | Queue::FlatVector)
    }

    fn is_in_order(self) -> bool {
        matches!(self, Queue::Vector | Queue::Lds)
    }
}

#[derive(Default)]
pub struct Counters {
    issued: [u64; 5],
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
    uses_lds: bool,
    line: u32,
}

impl Counters {
    pub fn issue(&mut self, queue: Queue, instruction: &Instruction, uses_lds: bool) {
        self.issued[queue as usize] += 1;
        let (ticket, line) = (self.issued[queue as usize], instruction.line);
        let (destination, uses_lds) = (instruction.writes, uses_lds && !queue.counts_on_vm());
        if uses_lds || destination != RegisterSet::default() {
            // In a loop the newest operation stands for the older ones.
            self.outstanding.retain(|older| (older.line, older.queue) != (line, queue));
            self.outstanding.push(Operation { queue, ticket, destination, uses_lds, line });
            self.busy = self.busy | destination;
        }
    }

    pub fn wait(&mut self, vm: u64, lgkm: u64) {
        self.outstanding.retain(|operation| {
            let allowed = if operation.queue.counts_on_vm() { vm } else { lgkm };
            allowed > operation.largest_count(&self.issued)
        });
        let destinations = self.outstanding.iter().map(|operation| operation.destination);
        self.busy = destinations.fold(RegisterSet::default(), |all, each| all | each);
    }

    #[inline]
    pub fn check(&self, instruction: &Instruction) -> Result<(), String> {
        if self.busy.meets(&instruction.reads) || self.busy.meets(&instruction.writes) {
            return self.find_conflict(instruction);
        }
        Ok(())
    }

    /// A barrier orders only the accesses to LDS that have finished.
    pub fn check_barrier(&self) -> Result<(), String> {
        match self.outstanding.iter().rfind(|operation| operation.uses_lds) {
            Some(access) => Err(self.missing(access, "the barrier may come before the LDS access")),
            None => Ok(()),
        }
    }

    #[cold]
    fn find_conflict(&self, instruction: &Instruction) -> Result<(), String> {
        let own_queue = match &instruction.action {
            Action::Access(access) => Some(Queue::of(access.space)[0]),
            Action::Permute(_) => Some(Queue::Lds),
            _ => None,
        };
        for load in self.outstanding.iter().rev() {
            // A load may overwrite the destination of one that is sure to finish first.
            let follows = own_queue == Some(load.queue) && load.queue.is_in_order();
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
        let counter = if operation.queue.counts_on_vm() { "vmcnt" } else { "lgkmcnt" };
        let (count, line) = (operation.largest_count(&self.issued), operation.line);
        format!("missing 's_waitcnt {counter}({count})': {what} at line {line}")
    }
}

impl Operation {
    /// The largest value of its counter that proves it done.
    fn largest_count(&self, issued: &[u64]) -> u64 {
        if self.queue.is_in_order() { issued[self.queue as usize] - self.ticket } else { 0 }
    }
}
