//! The directives that say which source line each instruction comes from. PTX has the same ones.

use crate::syntax::quoted;
use minicc_mid::debug::{Info, Position};
use minicc_mid::ir::{Loc, Module};
use std::fmt::{self, Formatter};

/// Numbers the source files. It comes before the first function.
pub fn files(f: &mut Formatter, module: &Module) -> fmt::Result {
    for (path, number) in module.debug.iter().flat_map(|info| &info.files).zip(1..) {
        writeln!(f, "\t.file\t{number} {}", quoted(path.as_os_str().as_encoded_bytes()))?;
    }
    Ok(())
}

/// Follows one function as it is written. Without `-g` it writes nothing.
pub struct Lines<'a> {
    info: Option<&'a Info>,
    last: Option<Position>,
    /// Until the prologue ends, the location that its instructions have.
    prologue: Option<Loc>,
}

impl<'a> Lines<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { info: module.debug.as_deref(), last: None, prologue: None }
    }

    /// The first instruction with another location than `loc`, the function's own, is then marked
    /// as the place for a breakpoint on the function.
    pub fn begin_prologue(&mut self, f: &mut Formatter, loc: Loc) -> fmt::Result {
        self.before(f, loc)?;
        self.prologue = Some(loc);
        Ok(())
    }

    /// An instruction that has no location counts with the one before it.
    pub fn before(&mut self, f: &mut Formatter, loc: Loc) -> fmt::Result {
        let Some(&position) = self.info.and_then(|info| info.positions.get(&loc)) else {
            return Ok(());
        };
        let ends_prologue = self.prologue.take_if(|prologue| *prologue != loc).is_some();
        if self.last.replace(position) == Some(position) && !ends_prologue {
            return Ok(());
        }
        let (Position { file, line, column }, flag) =
            (position, if ends_prologue { " prologue_end" } else { "" });
        writeln!(f, "\t.loc\t{} {line} {column}{flag}", file + 1)
    }
}
