//! Finds the code of each block of the source, which may be in several pieces, from the locations
//! of the instructions as they are written.

use minicc_mid::debug::Function;
use minicc_mid::ir::{Loc, Module, Symbol};
use std::fmt::{self, Display, Formatter, from_fn};
use std::ops::Range;

/// The label of a scope's list of address ranges.
pub fn ranges(function: Symbol, scope: usize) -> impl Display {
    from_fn(move |f| write!(f, ".Lranges{}_{scope}", function.as_u32()))
}

pub struct Scopes<'a> {
    symbol: Symbol,
    function: &'a Function,
    pointer_bytes: u32,
    /// The scope of each run of instructions. A label marks where each run starts.
    runs: Vec<u32>,
}

impl<'a> Scopes<'a> {
    /// None if the function has no blocks to describe but its body.
    pub fn new(module: &'a Module, symbol: Symbol) -> Option<Self> {
        let function = module.debug.as_ref()?.functions.get(&symbol)?;
        let pointer_bytes = module.pointer.bytes();
        (function.scopes.len() > 1).then(|| Self {
            symbol,
            function,
            pointer_bytes,
            runs: Vec::new(),
        })
    }

    fn label(&self, run: usize) -> impl Display {
        from_fn(move |f| write!(f, ".Lscope{}_{run}", self.symbol.as_u32()))
    }

    /// An inlined instruction is in none of this function's scopes, and counts with the one before.
    pub fn before(&mut self, f: &mut Formatter, loc: Loc) -> fmt::Result {
        let scope = self.function.scope_at.get(&loc).filter(|&it| self.runs.last() != Some(it));
        let Some(&scope) = scope else { return Ok(()) };
        self.runs.push(scope);
        writeln!(f, "{}:", self.label(self.runs.len() - 1))
    }

    /// Writes the lists of ranges, after the last instruction.
    pub fn end(self, f: &mut Formatter) -> fmt::Result {
        let scopes = &self.function.scopes;
        let mut lists: Vec<Vec<Range<usize>>> = vec![Vec::new(); scopes.len()];
        for (run, &innermost) in self.runs.iter().enumerate() {
            for scope in std::iter::successors(Some(innermost), |&it| scopes[it as usize].parent) {
                match lists[scope as usize].last_mut() {
                    Some(last) if last.end == run => last.end += 1,
                    _ => lists[scope as usize].push(run..run + 1),
                }
            }
        }
        writeln!(
            f,
            "{}:\n\t.pushsection\t.debug_ranges,\"\",%progbits",
            self.label(self.runs.len())
        )?;
        let size = self.pointer_bytes;
        for (scope, list) in lists.iter().enumerate().skip(1) {
            writeln!(f, "{}:", ranges(self.symbol, scope))?;
            for runs in list {
                writeln!(f, "\t.{size}byte\t{}, {}", self.label(runs.start), self.label(runs.end))?;
            }
            writeln!(f, "\t.{size}byte\t0, 0")?;
        }
        writeln!(f, "\t.popsection")
    }
}
