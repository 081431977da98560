//! Keeps each function as it was after each step that changed it, in the form that `page/model.js` reads.
//!
//! Most lines outlive most passes, so each distinct line is kept once, and a stage lists their numbers.

use super::places::Places;
use minicc_backend::Settings;
use minicc_backend::study::{Code, View};
use minicc_frontend::SourceMap;
use minicc_mid::ir::{self, Loc, Verdict};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Recorder {
    pub(super) functions: Vec<Function>,
    by_name: FxHashMap<String, usize>,
    /// How many times the code has been read back from text, which numbers its values afresh.
    era: u32,
    knows_divergence: bool,
}

/// A `Loc` until `find_places` makes it the number of a place.
type Place = Option<u32>;

#[derive(Default, Serialize)]
pub(super) struct Function {
    pub name: String,
    lines: Vec<Line>,
    stages: Vec<Stage>,
    pub assembly: Option<Stage>,
    /// In these three, the name of a value starts with its era. The latest renamings of an era's IR,
    /// or of its machine IR, include all the earlier ones.
    #[serde(serialize_with = "flattened")]
    renamings: BTreeMap<(u32, bool), Vec<(String, String)>>,
    origins: BTreeMap<String, Place>,
    divergence: Vec<(String, bool)>,
    #[serde(skip)]
    numbers: FxHashMap<Line, u32>,
    /// The IR that was last looked at.
    #[serde(skip)]
    latest: Option<ir::Function>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Line {
    text: String,
    place: Place,
    era: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    machine: bool,
    /// In assembly: the virtual register behind each real one, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    registers: Option<Vec<String>>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stage {
    label: String,
    machine: bool,
    rows: Vec<u32>,
    /// It is here only for its remarks.
    is_unchanged: bool,
    remarks: Vec<Remark>,
    /// The fields of each `LiveRange`, in order. A large function has very many.
    ranges: Vec<(String, String, usize, usize)>,
}

#[derive(Serialize)]
struct Remark {
    applied: bool,
    name: String,
    message: String,
    place: Place,
}

fn flattened<K, T: Serialize, S: Serializer>(
    lists: &BTreeMap<K, Vec<T>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(lists.values().flatten())
}

impl Recorder {
    pub fn begin_era(&mut self) {
        self.era += 1;
        self.functions.iter_mut().for_each(|function| function.latest = None);
    }

    /// `remarks` are those that the step made.
    pub fn after(&mut self, label: &str, code: &Code, remarks: &[ir::Remark], settings: &Settings) {
        let mut by_function: FxHashMap<&str, Vec<Remark>> = FxHashMap::default();
        for ir::Remark { verdict, function, loc, name, message, .. } in remarks {
            let (Some(function), Verdict::Applied | Verdict::Missed) = (function, verdict) else {
                continue;
            };
            let (applied, name, message) =
                (*verdict == Verdict::Applied, name.clone(), message.clone());
            let list = by_function.entry(&code.module.symbols[*function].name).or_default();
            list.push(Remark { applied, name, message, place: Some(loc.0) });
        }
        let (era, machine) = (self.era, code.machine_step().is_some());
        for (index, func) in code.module.functions.iter().enumerate() {
            let name = code.module.symbols[func.symbol].name.as_str();
            let (function, remarks) =
                (self.function(name), by_function.remove(name).unwrap_or_default());
            // Most passes leave most functions alone, and comparing costs much less than printing.
            if !machine && remarks.is_empty() && function.latest.as_ref() == Some(func) {
                continue;
            }
            function.latest = (!machine).then(|| func.clone());
            let stage = Stage { label: label.into(), machine, remarks, ..Stage::default() };
            function.add_stage(stage, code.view(index, settings), era);
        }
        if code.machine_step().is_some() {
            self.note_divergence(code, settings);
        }
    }

    /// The IR is final from selection on, or else when it is emitted.
    fn note_divergence(&mut self, code: &Code, settings: &Settings) {
        if std::mem::replace(&mut self.knows_divergence, true) {
            return;
        }
        let era = self.era;
        for (name, values) in code.divergence(settings) {
            self.function(name).divergence =
                values.into_iter().map(|(value, is)| (format!("{era} {value}"), is)).collect();
        }
    }

    pub fn after_emitting(&mut self, code: &Code, settings: &Settings) {
        self.note_divergence(code, settings);
        let era = self.era;
        for (name, lines) in code.assembly_views(settings) {
            let function = self.function(name);
            let rows = lines.into_iter().map(|line| {
                let (place, registers) = (Some(line.loc.0), Some(line.uses));
                function.number(Line { text: line.text, place, era, machine: true, registers })
            });
            function.assembly =
                Some(Stage { label: "assembly".into(), rows: rows.collect(), ..Stage::default() });
        }
    }

    fn function(&mut self, name: &str) -> &mut Function {
        let index = *self.by_name.entry(name.to_owned()).or_insert_with(|| {
            self.functions.push(Function { name: name.to_owned(), ..Function::default() });
            self.functions.len() - 1
        });
        &mut self.functions[index]
    }

    pub(super) fn find_places(&mut self, sources: &SourceMap) -> Places {
        let mut places = Places::default();
        for (index, Function { lines, stages, origins, .. }) in
            self.functions.iter_mut().enumerate()
        {
            let remarks =
                stages.iter_mut().flat_map(|stage| &mut stage.remarks).map(|it| &mut it.place);
            for place in
                lines.iter_mut().map(|it| &mut it.place).chain(remarks).chain(origins.values_mut())
            {
                *place = place.and_then(|loc| places.number(Loc(loc), index, sources));
            }
        }
        places
    }
}

impl Function {
    fn add_stage(&mut self, mut stage: Stage, view: View, era: u32) {
        let machine = stage.machine;
        let lines = view.listing.into_lines();
        stage.rows = lines
            .map(|it| {
                self.number(Line {
                    text: it.text,
                    place: Some(it.loc.0),
                    era,
                    machine,
                    registers: None,
                })
            })
            .collect();
        stage.is_unchanged = self.stages.last().is_some_and(|last| last.rows == stage.rows);
        let dated = |name| format!("{era} {name}");

        if stage.is_unchanged && stage.remarks.is_empty() {
            return;
        }
        let renamings = view.renamings.into_iter().map(|(old, new)| (dated(old), dated(new)));
        self.renamings.insert((era, machine), renamings.collect());
        self.origins.extend(view.origins.into_iter().map(|(name, loc)| (dated(name), Some(loc.0))));
        let ranges = view.ranges.into_iter();
        stage.ranges = ranges.map(|it| (it.place, it.value, it.first, it.last)).collect();
        self.stages.push(stage);
    }

    fn number(&mut self, line: Line) -> u32 {
        *self.numbers.entry(line).or_insert_with_key(|line| {
            self.lines.push(line.clone());
            self.lines.len() as u32 - 1
        })
    }
}
