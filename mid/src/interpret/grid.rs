//! Running a kernel: a grid of blocks, each of threads that meet at barriers, shuffles and votes.
//!
//! Blocks run one after another. Within a block each thread in turn runs as far as it can; then
//! the threads whose partners have all arrived are let go, and the round repeats.

use super::Machine;
use super::thread::{Pause, Thread};
use crate::ir::{Error, Function, GridQuery, ShuffleMode, SymbolKind};
use std::fmt;
use std::ops::Range;

/// The shape of a launch, along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub blocks: [u32; 3],
    /// In each block.
    pub threads: [u32; 3],
    /// The size of a block's `extern` shared memory.
    pub shared_bytes: u32,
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
    printf_buffer: u64,
}

impl Position {
    pub fn answer(self, query: GridQuery) -> [u32; 3] {
        match query {
            GridQuery::ThreadIdx => self.thread,
            GridQuery::BlockIdx => self.block,
            GridQuery::BlockDim => self.grid.threads,
            GridQuery::GridDim => self.grid.blocks,
            GridQuery::PrintfBuffer => {
                [self.printf_buffer as u32, (self.printf_buffer >> 32) as u32, 0]
            }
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
/// The threads that vote together.
const VOTERS: usize = 32;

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
        printf_buffer: u64,
    ) -> Result<(), Error> {
        self.place_extern_shared(grid.shared_bytes)?;
        for block in grid.block_indices() {
            let mut threads = Vec::new();
            for thread in grid.thread_indices() {
                let position = Some(Position { grid, block, thread, printf_buffer });
                let mut thread = Thread { position, ..Thread::default() };
                self.start(&mut thread, kernel, arguments)?;
                threads.push(thread);
            }
            self.run_block(Team { pauses: vec![None; threads.len()], threads })?;
        }
        Ok(())
    }

    /// All the shared variables that are not defined are one piece of memory.
    fn place_extern_shared(&mut self, size: u32) -> Result<(), Error> {
        let module = self.module;
        let is_defined = |symbol| module.variables.iter().any(|it| it.symbol == symbol);
        let mut address = None;
        for (symbol, data) in &module.symbols {
            if data.kind == SymbolKind::Shared && !is_defined(symbol) {
                let placed = address
                    .map_or_else(|| self.place(data, size.into(), "the launch's 'shared' for"), Ok);
                self.addresses[symbol] = *address.insert(placed?);
            }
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
            let in_groups: Vec<_> =
                (0..team.threads.len()).filter(|&at| team.group(at).is_some()).collect();
            if !in_groups.is_empty() {
                team.release_groups(in_groups)?;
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
            && self.threads[at].path().eq(self.threads[other].path())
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

    /// Whole groups go first. Failing that, the threads that are furthest behind go on their own:
    /// the others may be waiting for them.
    fn release_groups(&mut self, mut waiting: Vec<usize>) -> Result<(), Error> {
        if waiting.iter().filter(|&&at| self.is_whole(at) && self.exchange(at)).count() > 0 {
            return Ok(());
        }
        waiting.sort_by(|&a, &b| self.threads[a].path().cmp(self.threads[b].path()));
        if waiting.iter().any(|&at| self.exchange(at)) {
            return Ok(());
        }
        let thread = &self.threads[waiting[0]];
        let who = thread.position.expect("a kernel's thread");
        let message = format!("{who} waits at this shuffle for a lane that never reaches it");
        Err(Error::new(thread.loc(), message))
    }

    fn is_whole(&self, at: usize) -> bool {
        self.group(at).is_some_and(|mut group| group.all(|other| self.waits_with(at, other)))
    }

    /// Completes the vote or shuffle at which thread `at` waits, if every value is on offer.
    fn exchange(&mut self, at: usize) -> bool {
        let group = self.group(at).unwrap_or_default();
        let present: Vec<usize> = group.filter(|&other| self.waits_with(at, other)).collect();
        let ayes = present.iter().filter(|&&other| self.pauses[other] == Some(Pause::Ballot(true)));
        let votes = ayes.fold(0, |votes, other| votes | 1 << (other % VOTERS));
        let result = |&own: &usize| {
            let Some(shuffle) = self.shuffle(own) else { return Some(votes) };
            let source = shuffle.source(own);
            self.shuffle(source).filter(|_| self.waits_with(own, source)).map(|it| it.offered)
        };
        let Some(results) = present.iter().map(result).collect::<Option<Vec<u32>>>() else {
            return false;
        };
        present.into_iter().zip(results).for_each(|(own, result)| self.release(own, result));
        true
    }

    /// The threads that may take part in the vote or shuffle at which thread `at` waits.
    fn group(&self, at: usize) -> Option<Range<usize>> {
        let size = match self.pauses[at]? {
            Pause::Ballot(_) => VOTERS,
            Pause::Shuffle(it) if it.mode == ShuffleMode::Xor && it.operand >= it.width => LANES,
            Pause::Shuffle(it) => it.width,
            Pause::Barrier | Pause::Ended(_) => return None,
        };
        let start = at - at % size;
        Some(start..self.threads.len().min(start + size))
    }
}
