//! Moves a load up to just after the one before, where it takes one cycle instead of two.

use minicc_mid::analysis::{Aliases, Cfg, Globals};
use minicc_mid::ir::*;
use std::borrow::Cow;
use std::cell::OnceCell;

/// Each load that moves holds a register for longer.
const MAX_DISTANCE: usize = 8;
const MAX_RUN: usize = 3;

pub fn run(func: &mut Function, globals: &Globals) {
    let aliases = OnceCell::new();
    for block in func.blocks.keys() {
        // Only in a loop of one block is it worth asking whether a load may pass a store.
        let is_loop = func.blocks[block].terminator.successors().any(|to| to == block);
        let may_pass = |load, earlier| match func[earlier] {
            Inst::Pure { .. } | Inst::Load { access: Access { volatile: false, .. }, .. } => true,
            Inst::Store { .. } if is_loop => {
                let aliases = aliases.get_or_init(|| Aliases::new(func, &Cfg::of(func), globals));
                aliases
                    .accessed(func, load)
                    .is_some_and(|(region, _)| !aliases.may_change(func, earlier, region))
            }
            _ => false,
        };
        if let Some(insts) = gathered(func, &func.blocks[block].insts, may_pass) {
            func.blocks[block].insts = insts;
        }
    }
}

fn gathered(
    func: &Function,
    old: &[Value],
    may_pass: impl Fn(Value, Value) -> bool,
) -> Option<Vec<Value>> {
    let mut insts = Cow::Borrowed(old);
    // Where the latest run of loads ends, and its length.
    let mut run: Option<(usize, usize)> = None;
    for (index, &load) in old.iter().enumerate() {
        let Inst::Load { address, access: Access { volatile: false, .. } } = func[load] else {
            continue;
        };
        let base = func.base_and_offset(address).0;
        let near = run.filter(|&(end, length)| {
            length < MAX_RUN
                && index - end <= MAX_DISTANCE
                && !insts[end - 1..index].contains(&base)
                && insts[end..index].iter().all(|&earlier| may_pass(load, earlier))
        });
        run = Some(match near {
            Some((mut end, length)) => {
                for value in [address, load] {
                    if let Some(at) = insts[end..=index].iter().position(|&it| it == value) {
                        if at > 0 {
                            insts.to_mut()[end..=end + at].rotate_right(1);
                        }
                        end += 1;
                    }
                }
                (end, length + 1)
            }
            None => (index + 1, 1),
        });
    }
    if let Cow::Owned(insts) = insts { Some(insts) } else { None }
}
