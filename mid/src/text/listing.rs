//! A function's text, line by line, with what a viewer needs to know of each line.
//!
//! The IR and machine IR are both listed this way, so one drawing routine and one page serve both.
//! Values and blocks keep their own numbers, so a line that a pass leaves alone reads the same after it.

use crate::ir::{Block, Loc};

pub struct Listing {
    /// The lines before the first block.
    pub header: Vec<Line>,
    pub blocks: Vec<ListedBlock>,
}

pub struct ListedBlock {
    pub block: Block,
    /// The label, then the instructions, then whatever leaves the block.
    pub lines: Vec<Line>,
    pub successors: Vec<Block>,
}

#[derive(Default)]
pub struct Line {
    pub text: String,
    pub loc: Loc,
    /// The names of values, as the text spells them.
    pub defines: Vec<String>,
    pub uses: Vec<String>,
}

impl Listing {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.header.iter().chain(self.blocks.iter().flat_map(|block| &block.lines))
    }

    pub fn into_lines(self) -> impl Iterator<Item = Line> {
        self.header.into_iter().chain(self.blocks.into_iter().flat_map(|block| block.lines))
    }
}

impl Line {
    /// One that mentions no value.
    pub fn plain(text: impl Into<String>, loc: Loc) -> Self {
        Self { text: text.into(), loc, ..Self::default() }
    }
}
