//! What a viewer is told of each function between two steps: its lines, and which of its values
//! are the same one under another name.

use super::code::Code;
use super::ranges::{LiveRange, live_ranges};
use crate::amdgcn::uniformity::Uniformity;
use crate::syntax::{END_NOTE, NOTE};
use crate::{Settings, machine};
use minicc_mid::ir::{Function, Inst, Loc};
use minicc_mid::text::{self, Line, Listing};

pub struct View<'a> {
    pub name: &'a str,
    pub listing: Listing,
    /// Pairs of an older name and a newer one: a value and what replaced it, or the virtual
    /// register that holds it. They go back to when the function was last read.
    pub renamings: Vec<(String, String)>,
    /// Where each value came from, even one whose line does not say.
    pub origins: Vec<(String, Loc)>,
    /// Just after allocation.
    pub ranges: Vec<LiveRange>,
}

impl Code {
    pub fn views(&self, settings: &Settings) -> impl Iterator<Item = View<'_>> {
        (0..self.module.functions.len()).map(move |index| self.view(index, settings))
    }

    /// Of the function with this index in the module.
    pub fn view(&self, index: usize, settings: &Settings) -> View<'_> {
        let (symbols, func) = (&self.module.symbols, &self.module.functions[index]);
        let name = &symbols[func.symbol].name;
        let Some(code) = &self.machine else {
            let params = func.blocks.values().flat_map(|block| &block.params);
            let origins = params.map(|&param| (param.to_string(), func.loc(param))).collect();
            let listing = text::list(func, symbols);
            return View { name, listing, renamings: aliases(func), origins, ranges: Vec::new() };
        };
        let (selected, dialect) = (&code.functions[index], settings.target.dialect());
        let listing = machine::text::list(selected, symbols, dialect);
        let renamings =
            selected.origins.iter().map(|(value, vreg)| (value.to_string(), vreg.to_string()));
        let file = code.step.register_file(selected, settings);
        View {
            name,
            renamings: renamings.collect(),
            origins: Vec::new(),

            ranges: file.map_or(Vec::new(), |file| live_ranges(selected, &file, &listing, dialect)),
            listing,
        }
    }

    /// For a GPU, once the IR is final: each function's values, and whether lanes may disagree on each.
    pub fn divergence(
        &self,
        settings: &Settings,
    ) -> impl Iterator<Item = (&str, Vec<(String, bool)>)> {
        self.module.functions.iter().filter(|_| settings.target.is_gpu()).map(|func| {
            let uniformity = Uniformity::new(func);
            let values = func.blocks.values().flat_map(|block| block.values());
            let values = values.map(|value| (value.to_string(), uniformity.is_vector(value)));
            (self.module.symbols[func.symbol].name.as_str(), values.collect())
        })
    }

    /// Each function's assembly, without its directives. A line's `uses` are the virtual registers
    /// behind its real ones, in order, with an empty name where there is none.
    pub fn assembly_views(&self, settings: &Settings) -> Vec<(&str, Vec<Line>)> {
        let noted =
            self.assembly(&Settings { note_origins: true, ..settings.clone() }).unwrap_or_default();
        let names =
            self.module.functions.iter().map(|func| self.module.symbols[func.symbol].name.as_str());
        names.zip(noted.split(END_NOTE).map(noted_lines)).collect()
    }
}

/// What the emitter adds after an instruction, such as a branch, shares that one's place.
fn noted_lines(assembly: &str) -> Vec<Line> {
    let is_directive = |text: &str| text.starts_with("\t.");
    let mut lines = Vec::new();
    for noted in assembly.split(NOTE).skip(1) {
        let mut texts = noted.lines();
        let mut words = texts.next().unwrap_or_default().split(',');
        let loc = Loc(words.next().and_then(|word| word.parse().ok()).unwrap_or_default());
        let mut uses: Vec<String> = words.map(String::from).collect();
        for text in texts.filter(|text| !text.is_empty() && !is_directive(text)) {
            lines.push(match text.strip_prefix('\t') {
                Some(code) => Line {
                    uses: std::mem::take(&mut uses),
                    ..Line::plain(format!("  {}", code.replace('\t', " ")), loc)
                },
                None => Line::plain(text, Loc(0)),
            });
        }
    }
    lines
}

fn aliases(func: &Function) -> Vec<(String, String)> {
    let pairs = func.values().filter_map(|value| match func[value] {
        Inst::Alias(new) if !func[func.resolve(new)].is_constant() => Some((value, new)),
        _ => None,
    });
    pairs.map(|(old, new)| (old.to_string(), new.to_string())).collect()
}
