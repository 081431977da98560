//! Running a kernel: a grid of blocks, each of threads that meet at barriers and shuffles.
//!
//! Blocks run one after another. Within a block each thread in turn runs as far as it can; then
//! the threads whose partners have all arrived are let go, and the round repeats.

use super::Machine;
use super::thread::{Pause, Thread};
use crate::ir::{Error, Function, GridQuery, ShuffleMode};
use std::fmt;
use std::ops::Range;

/// The shape of a launch, along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub blocks: [u32; 3],
    /// In each block.
    pub threads: [u32; 3],
}

impl Grid {
    /// The coordinates of each block, x varying fastest.
    pub fn block_indices(self) -> impl Iterator<Item = [u32; 3]> {
        points(self.blocks)
    }

    /// The coordinates of a block's threads, in the order in which they fill lanes.
    pub fn thread_indices(self) -> impl Iterator<Item = [u32; 3]> {
        points(self.threads)
    }
}

fn points([nx, ny, nz]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
}

#[derive(Clone, Copy)]
pub struct Position {
    grid: Grid,
    block: [u32; 3],
    thread: [u32; 3],
}

impl Position {
    pub fn answer(self, query: GridQuery) -> [u32; 3] {
        match query {
            GridQuery::ThreadIdx => self.thread,
            GridQuery::BlockIdx => self.block,
            GridQuery::BlockDim => self.grid.threads,
            GridQuery::GridDim => self.grid.blocks,
            GridQuery::PrintfBuffer => [0; 3],
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ([x, y, z], [bx, by, bz]) = (self.thread, self.block);
        write!(f, "thread {x},{y},{z} of block {bx},{by},{bz}")
    }
}

/// The widest shuffle, and the most lanes that any GPU runs together.
const LANES: usize = 64;

/// One thread's part in a shuffle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shuffle {
    mode: ShuffleMode,
    offered: u32,
    operand: usize,
    width: usize,
}

impl Shuffle {
    pub fn new(mode: ShuffleMode, offered: u32, operand: u32, width: u32) -> Result<Self, String> {
        if !width.is_power_of_two() || width as usize > LANES {
            return Err(format!("a shuffle's width is {width}, not a power of two up to {LANES}"));
        }
        Ok(Self { mode, offered, operand: operand as usize, width: width as usize })
    }

    /// The thread that thread number `own` reads.
    fn source(self, own: usize) -> usize {
        let Self { operand, width, .. } = self;
        let other = own ^ operand;
        match self.mode {
            ShuffleMode::Xor if operand < width || (operand < LANES && other < own) => other,
            ShuffleMode::Index => own - own % width + operand % width,
            ShuffleMode::Up if own % width >= operand => own - operand,
            ShuffleMode::Down if own % width + operand < width => own + operand,
            _ => own,
        }
    }
}

impl<'a> Machine<'a> {
    /// Runs `kernel` on every thread of the grid.
    pub fn launch(
        &mut self,
        kernel: &'a Function,
        grid: Grid,
        arguments: &[u64],
    ) -> Result<(), Error> {
        for block in grid.block_indices() {
            let mut threads = Vec::new();
            for thread in grid.thread_indices() {
                let position = Some(Position { grid, block, thread });
                let mut thread = Thread { position, ..Thread::default() };
                self.start(&mut thread, kernel, arguments)?;
                threads.push(thread);
            }
            self.run_block(Team { pauses: vec![None; threads.len()], threads })?;
        }
        Ok(())
    }

    fn run_block(&mut self, mut team: Team<'a>) -> Result<(), Error> {
        loop {
            for (thread, pause) in team.threads.iter_mut().zip(&mut team.pauses) {
                if pause.is_none() {
                    *pause = Some(self.run(thread)?);
                }
            }
            let count = team.threads.len();
            if let Some(first) = (0..count).find(|&at| team.shuffle(at).is_some()) {
                team.release_shuffles(first)?;
            } else if let Some(first) = team.pauses.iter().position(|&p| p == Some(Pause::Barrier))
            {
                team.release_barrier(first)?;
            } else {
                return Ok(());
            }
        }
    }
}

/// The threads of one block.
struct Team<'a> {
    threads: Vec<Thread<'a>>,
    /// `None` for a thread that can run.
    pauses: Vec<Option<Pause>>,
}

impl Team<'_> {
    fn shuffle(&self, at: usize) -> Option<Shuffle> {
        match self.pauses.get(at) {
            Some(&Some(Pause::Shuffle(shuffle))) => Some(shuffle),
            _ => None,
        }
    }

    fn waits_with(&self, at: usize, other: usize) -> bool {
        self.pauses.get(other).is_some_and(Option::is_some)
            && self.threads[at].site() == self.threads[other].site()
    }

    fn release(&mut self, at: usize, result: u32) {
        self.threads[at].complete(result.into());
        self.pauses[at] = None;
    }

    fn release_barrier(&mut self, first: usize) -> Result<(), Error> {
        let everyone = 0..self.threads.len();
        if let Some(absent) = everyone.clone().find(|&other| !self.waits_with(first, other)) {
            let who = self.threads[absent].position.expect("a kernel's thread");
            let message = format!("{who} never reaches this barrier");
            return Err(Error::new(self.threads[first].loc(), message));
        }
        everyone.for_each(|at| self.release(at, 0));
        Ok(())
    }

    /// Whole groups go first: a thread that is missing from one may only be waiting in another.
    fn release_shuffles(&mut self, first: usize) -> Result<(), Error> {
        for whole in [true, false] {
            let waiting = first..self.threads.len();
            if waiting.filter(|&at| self.exchange(at, whole)).count() > 0 {
                return Ok(());
            }
        }
        let who = self.threads[first].position.expect("a kernel's thread");
        let message = format!("{who} waits at this shuffle for a lane that never reaches it");
        Err(Error::new(self.threads[first].loc(), message))
    }

    /// Completes the shuffle at which thread `at` waits, if every value that it needs is on offer.
    fn exchange(&mut self, at: usize, whole: bool) -> bool {
        let Some(group) = self.group(at) else { return false };
        if whole && !group.clone().all(|other| self.waits_with(at, other)) {
            return false;
        }
        let present = group.filter(|&other| self.waits_with(at, other));
        let results: Option<Vec<(usize, u32)>> = present
            .map(|own| {
                let source = self.shuffle(own)?.source(own);
                let offered = self.shuffle(source)?.offered;
                self.waits_with(own, source).then_some((own, offered))
            })
            .collect();
        let Some(results) = results else { return false };
        results.into_iter().for_each(|(own, result)| self.release(own, result));
        true
    }

    /// The threads that may take part in the shuffle at which thread `at` waits.
    fn group(&self, at: usize) -> Option<Range<usize>> {
        let Shuffle { mode, operand, width, .. } = self.shuffle(at)?;
        let size = if mode == ShuffleMode::Xor && operand >= width { LANES } else { width };
        let start = at - at % size;
        Some(start..self.threads.len().min(start + size))
    }
}
