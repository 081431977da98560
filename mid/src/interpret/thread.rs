//! The state of one thread: a stack of frames, and where it has paused.

use super::Outcome;
use super::grid::{Position, Shuffle};
use crate::ir::{Block, Function, Loc, Symbol, Value};
use cranelift_entity::EntityRef;

#[derive(Default)]
pub struct Thread<'a> {
    pub frames: Vec<Frame<'a>>,
    /// The bits of each value of each frame.
    pub values: Vec<u64>,
    /// The addresses of the objects that live as long as a frame: for each frame its slots first.
    pub objects: Vec<u64>,
    /// Only a kernel's threads have one.
    pub position: Option<Position>,
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub function: &'a Function,
    pub block: Block,
    /// The index in `block` of the instruction that is running, or that waits for a result.
    pub index: usize,
    pub first_value: usize,
    pub first_object: usize,
    /// The address of the unnamed arguments.
    pub unnamed: u64,
}

/// Why a thread has stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Ended(Outcome),
    Barrier,
    Shuffle(Shuffle),
    Ballot(bool),
}

impl<'a> Thread<'a> {
    pub fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a thread that has not ended has a frame")
    }

    pub fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a thread that has not ended has a frame")
    }

    /// The current instruction, or `None` at the block's terminator.
    pub fn instruction(&self) -> Option<Value> {
        let frame = self.frame();
        frame.function.blocks[frame.block].insts.get(frame.index).copied()
    }

    /// Where each of its frames is, the outermost first. Threads that are together have equal
    /// paths, and one that is behind another usually has the smaller.
    pub fn path(&self) -> impl Iterator<Item = (Symbol, Block, usize)> {
        self.frames.iter().map(|frame| (frame.function.symbol, frame.block, frame.index))
    }

    pub fn loc(&self) -> Loc {
        let frame = self.frame();
        let terminator = &frame.function.blocks[frame.block].terminator;
        self.instruction().map_or(terminator.loc, |value| frame.function.loc(value))
    }

    pub fn get(&self, frame: &Frame, value: Value) -> u64 {
        self.values[frame.first_value + value.index()]
    }

    pub fn set(&mut self, frame: &Frame, value: Value, bits: u64) {
        self.values[frame.first_value + value.index()] = bits & frame.function.ty(value).mask();
    }

    /// Gives the current instruction its result, and moves on.
    pub fn complete(&mut self, bits: u64) {
        let frame = *self.frame();
        self.set(&frame, self.instruction().expect("a terminator has no result"), bits);
        self.frame_mut().index += 1;
    }
}
