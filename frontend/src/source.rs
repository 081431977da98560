//! The source map: turns a [`Loc`] back into a file, a line and a column.
//!
//! Each inclusion of a file owns a range of locations, one for each byte. So does each expansion of
//! a macro, one for each byte of the macro's body. A location is therefore one small number, and
//! still tells through which macros and headers its token came.

use crate::text::Text;
use minicc_mid::ir::Loc;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Locations from here up lie in macro expansions.
const FIRST_EXPANSION: u32 = 1 << 31;

#[derive(Default)]
pub struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
    expanded_bytes: u32,
}

/// Where a location is, as `#line` would have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub path: &'a Path,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    User,
    /// From a system directory, so that it draws no warnings.
    System,
    /// Part of the compiler, and on no disk.
    BuiltIn,
}

/// One inclusion of a file.
pub(crate) struct File {
    pub start: Loc,
    pub path: PathBuf,
    pub origin: Origin,
    pub included_at: Option<Loc>,
    pub text: Arc<Text>,
    renumberings: Vec<Renumbering>,
}

/// The effect of a `#line`.
struct Renumbering {
    physical_line: u32,
    line: u32,
    path: PathBuf,
}

struct Expansion {
    start: Loc,
    body: Loc,
    /// The macro's name, where it was used.
    call: Loc,
}

impl SourceMap {
    /// Registers text that is read as it is, such as IR. Byte `n` has the returned location plus `n`.
    pub fn add_file(&mut self, path: &Path, text: Vec<u8>) -> Option<Loc> {
        self.add(path, Arc::new(Text::verbatim(text)), Origin::User, None)
    }

    /// Where the user wrote the token at `loc`, or the macro call that gave it.
    pub fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let file = self.file(loc)?;
        let Position { line: physical, column, .. } = self.position_on_disk(loc)?;
        let passed = file.renumberings.partition_point(|it| it.physical_line <= physical);
        Some(match file.renumberings[..passed].last() {
            Some(it) => {
                let line = it.line.wrapping_add(physical - it.physical_line);
                Position { path: &it.path, line, column }
            }
            None => Position { path: &file.path, line: physical, column },
        })
    }

    /// The same, whatever `#line` has said.
    pub fn position_on_disk(&self, loc: Loc) -> Option<Position<'_>> {
        let loc = self.outermost(loc);
        let file = self.file(loc)?;
        let (line, column) = file.text.line_and_column(loc.0 - file.start.0);
        Some(Position { path: &file.path, line, column })
    }

    /// Every line of the file that holds `loc`.
    pub fn lines_around(&self, loc: Loc) -> impl Iterator<Item = &[u8]> {
        let text = self.file(loc).map(|file| &file.text).into_iter();
        text.flat_map(|text| (1..=text.line_starts().len() as u32).map(|number| text.line(number)))
    }

    /// The line that `position` speaks of, without its line ending.
    pub fn line_text(&self, loc: Loc) -> Option<&[u8]> {
        let loc = self.outermost(loc);
        let file = self.file(loc)?;
        Some(file.text.line(file.text.line_and_column(loc.0 - file.start.0).0))
    }

    /// Every file that was read, in order, once for each time that it was included.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Origin)> {
        self.files.iter().map(|file| (file.path.as_path(), file.origin))
    }

    /// Fails when the locations have run out.
    pub(crate) fn add(
        &mut self,
        path: &Path,
        text: Arc<Text>,
        origin: Origin,
        included_at: Option<Loc>,
    ) -> Option<Loc> {
        // Location 0 means nowhere, and the end of a file has a location too.
        let used = self.files.last().map_or(0, |it| it.start.0 as usize + it.text.logical().len());
        if used + 1 + text.logical().len() >= FIRST_EXPANSION as usize {
            return None;
        }
        let (start, path) = (Loc(used as u32 + 1), path.to_owned());
        self.files.push(File { start, path, origin, included_at, text, renumberings: Vec::new() });
        Some(start)
    }

    /// Gives locations to one expansion of the `length` bytes at `body`.
    pub(crate) fn add_expansion(&mut self, body: Loc, length: u32, call: Loc) -> Option<Loc> {
        let start = Loc(FIRST_EXPANSION + self.expanded_bytes);
        self.expanded_bytes = start.0.checked_add(length)? - FIRST_EXPANSION;
        self.expansions.push(Expansion { start, body, call });
        Some(start)
    }

    /// Makes `line` the number of the line after the one that holds `loc`.
    pub(crate) fn renumber(&mut self, loc: Loc, line: u32, path: Option<PathBuf>) {
        let Some(index) = self.file_index(loc) else { return };
        let file = &mut self.files[index];
        let physical_line = file.text.line_and_column(loc.0 - file.start.0).0 + 1;
        let current = file.renumberings.last().map_or(&file.path, |it| &it.path);
        let path = path.unwrap_or_else(|| current.clone());
        file.renumberings.push(Renumbering { physical_line, line, path });
    }

    pub(crate) fn make_system(&mut self, loc: Loc) {
        let included = self.file_index(self.outermost(loc)).map(|index| &mut self.files[index]);
        if let Some(file) =
            included.filter(|it| it.origin == Origin::User && it.included_at.is_some())
        {
            file.origin = Origin::System;
        }
    }

    fn file_index(&self, loc: Loc) -> Option<usize> {
        self.files.partition_point(|file| file.start <= loc).checked_sub(1)
    }

    pub(crate) fn file(&self, loc: Loc) -> Option<&File> {
        self.file_index(self.outermost(loc)).map(|index| &self.files[index])
    }

    /// For a token from a macro's body: where it is spelled there, and where the macro was used.
    pub(crate) fn expansion(&self, loc: Loc) -> Option<(Loc, Loc)> {
        let index = self.expansions.partition_point(|it| it.start <= loc).checked_sub(1)?;
        let Expansion { start, body, call } = self.expansions[index];
        Some((Loc(body.0 + (loc.0 - start.0)), call))
    }

    pub(crate) fn outermost(&self, mut loc: Loc) -> Loc {
        while let Some((_, call)) = self.expansion(loc) {
            loc = call;
        }
        loc
    }

    /// The text from the token at `loc` to the end of the file in which it is spelled.
    pub(crate) fn spelled_from(&self, loc: Loc) -> &[u8] {
        let loc = self.expansion(loc).map_or(loc, |(spelled, _)| spelled);
        let rest = |file: &'_ File| (loc.0 - file.start.0) as usize..;
        self.file(loc).and_then(|file| file.text.logical().get(rest(file))).unwrap_or_default()
    }

    /// Whether the token at `loc` was spelled in the user's own code.
    pub(crate) fn is_users(&self, loc: Loc) -> bool {
        let loc = self.expansion(loc).map_or(loc, |(spelled, _)| spelled);
        self.file(loc).is_none_or(|file| file.origin == Origin::User)
    }

    /// The `#include` lines that led to `loc`, the innermost first.
    pub(crate) fn include_trail(&self, loc: Loc) -> impl Iterator<Item = Loc> {
        let includer = |loc: &Loc| self.file(*loc)?.included_at;
        std::iter::successors(includer(&loc), includer)
    }
}

pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}
