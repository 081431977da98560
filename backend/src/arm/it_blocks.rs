//! Puts an `it` before conditional instructions. One covers up to four, on a condition or its opposite.

use super::opcodes::*;
use crate::machine::{MFunction, MInst, Operand};

/// What follows `it`, by the number of instructions after the first and which of those are opposite.
#[rustfmt::skip]
const PATTERNS: [&str; 15] =
    ["", "t", "e", "tt", "te", "et", "ee", "ttt", "tte", "tet", "tee", "ett", "ete", "eet", "eee"];

pub fn run(func: &mut MFunction) {
    for block in func.blocks.values_mut() {
        if block.insts.iter().all(|inst| predicate(inst).is_none()) {
            continue;
        }
        // Where the current `it` is, its condition, and its index among the patterns.
        let mut open: Option<(usize, &str, usize)> = None;
        for inst in std::mem::take(&mut block.insts) {
            open = predicate(&inst).map(|condition| match open {
                Some((at, first, pattern @ ..7))
                    if condition == first || Some(condition) == opposite(first) =>
                {
                    let pattern = 2 * pattern + 1 + usize::from(condition != first);
                    block.insts[at].operands =
                        [Operand::Suffix(PATTERNS[pattern]), Operand::Name(first)]
                            .into_iter()
                            .collect();
                    (at, first, pattern)
                }
                _ => {
                    block.insts.push(MInst::new(&IT, [Operand::Name(condition)], inst.loc));
                    (block.insts.len() - 1, condition, 0)
                }
            });
            block.insts.push(inst);
        }
    }
}
