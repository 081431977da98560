//! Numbers the source tokens that code was made for, and gathers the text of their files.

use minicc_frontend::SourceMap;
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::path::PathBuf;

#[derive(Default)]
pub struct Places {
    pub files: Vec<File>,
    pub places: Vec<Place>,
    by_path: FxHashMap<PathBuf, usize>,
    /// All that one use of a macro gives has one place.
    by_position: FxHashMap<(usize, u32, u32), u32>,
    by_loc: FxHashMap<Loc, Option<u32>>,
}

#[derive(Serialize)]
pub struct File {
    name: String,
    lines: Vec<String>,
}

#[derive(Serialize)]
pub struct Place {
    file: usize,
    line: u32,
    /// From 0, in the units of a JavaScript string.
    column: usize,
    /// Those that have code from here.
    functions: Vec<usize>,
}

impl Places {
    /// The number of a place that `function` has code from. Functions must ask in order.
    pub fn number(&mut self, loc: Loc, function: usize, sources: &SourceMap) -> Option<u32> {
        let number = self.by_loc.get(&loc).copied().unwrap_or_else(|| self.add(loc, sources));
        self.by_loc.insert(loc, number);
        let functions = &mut self.places[number? as usize].functions;
        functions.extend((functions.last() != Some(&function)).then_some(function));
        number
    }

    fn add(&mut self, loc: Loc, sources: &SourceMap) -> Option<u32> {
        let at = sources.position_on_disk(loc)?;
        let file = *self.by_path.entry(at.path.to_owned()).or_insert_with(|| {
            let lines = sources.lines_around(loc).map(|line| String::from_utf8_lossy(line).into());
            self.files.push(File { name: at.path.display().to_string(), lines: lines.collect() });
            self.files.len() - 1
        });
        let line = sources.line_text(loc)?;
        Some(*self.by_position.entry((file, at.line, at.column)).or_insert_with(|| {
            let before = &line[..line.len().min(at.column as usize - 1)];
            let column = String::from_utf8_lossy(before).encode_utf16().count();
            self.places.push(Place { file, line: at.line, column, functions: Vec::new() });
            self.places.len() as u32 - 1
        }))
    }
}
