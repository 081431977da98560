//! Gives code that has come back from a program the source locations that it left with.
//!
//! Text has no locations, so each instruction that is read has that of its own line. If the text that
//! was sent had a line for the same result, or for the same operation on the same values, that
//! line's location takes its place. What the program added goes on pointing into the reply.

use super::code::Code;
use crate::Settings;
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;

pub fn restore(new: &mut Code, reply: &str, base: Loc, old: &Code, settings: &Settings) {
    let sent = old.excerpt(settings);
    let is_heading =
        |line: &&str| line.starts_with("function ") || line.starts_with("machine function ");
    let mut lines = sent.lines();
    let mut known: FxHashMap<&str, (Loc, FxHashMap<String, Loc>)> = FxHashMap::default();
    for (view, func) in old.views(settings).zip(&old.module.functions) {
        let own = lines.by_ref().skip_while(|line| !is_heading(line));
        let pairs: Vec<_> =
            view.listing.lines().zip(own).map(|(line, text)| (identity(text), line.loc)).collect();
        known.insert(
            view.name,
            (old.module.symbols[func.symbol].loc, pairs.into_iter().rev().collect()),
        );
    }

    for (index, func) in new.module.functions.iter_mut().enumerate() {
        let symbol = &mut new.module.symbols[func.symbol];
        let Some((start, table)) = known.get(symbol.name.as_str()) else { continue };
        let restored = |loc: Loc| {
            let line = reply.get(loc.0.checked_sub(base.0)? as usize..)?.lines().next()?;
            table.get(&identity(line)).copied()
        };
        let restore = |loc: &mut Loc| *loc = restored(*loc).unwrap_or(*loc);
        symbol.loc = *start;
        let Some(machine) = new.machine.as_mut().map(|it| &mut it.functions[index]) else {
            func.locs_mut().for_each(restore);
            continue;
        };
        machine.loc = *start;
        let in_blocks = machine.blocks.values_mut().flat_map(|block| &mut block.insts);
        let constants = machine.constants.values_mut().flatten().map(|inst| &mut **inst);
        in_blocks.chain(constants).for_each(|inst| restore(&mut inst.loc));
    }
}

/// What of a line outlasts an edit: its first result, or else its operation and the values that it uses.
fn identity(line: &str) -> String {
    let is_value =
        |word: &&str| word.strip_prefix(['%', 'v']).is_some_and(|it| it.parse::<u32>().is_ok());
    fn words(text: &str) -> impl Iterator<Item = &str> {
        let operands =
            text.split([' ', ',', '(', ')', '[', ']', '!', '|']).filter(|word| !word.is_empty());
        operands.flat_map(|word| word.split(':').next())
    }
    match line.split_once(" = ").and_then(|(results, _)| words(results).find(is_value)) {
        Some(result) => result.to_owned(),
        None => words(line).take(1).chain(words(line).filter(is_value)).collect(),
    }
}
