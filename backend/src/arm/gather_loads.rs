//! Moves a load up to just after the one before, where it takes one cycle instead of two.

use minicc_mid::analysis::{Aliases, Cfg, Globals};
use minicc_mid::ir::*;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;
use std::cell::OnceCell;

/// Each load that moves holds a register for longer.
const MAX_DISTANCE: usize = 12;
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
    let is_load =
        |value| matches!(func[value], Inst::Load { access: Access { volatile: false, .. }, .. });
    let mut insts = Cow::Borrowed(old);
    for (index, &load) in old.iter().enumerate().filter(|it| is_load(*it.1)) {
        // The load and the parts of its address, which take no instruction of their own.
        let mut moving: SmallVec<[Value; 4]> = smallvec![load];
        let mut best = None;
        for at in (index.saturating_sub(MAX_DISTANCE)..index).rev() {
            let earlier = insts[at];
            let is_needed = moving.iter().any(|&it| func[it].operands().contains(&earlier));
            if is_needed && is_folded(func, earlier) {
                moving.push(earlier);
            } else if is_needed || !may_pass(load, earlier) {
                break;
            } else if is_load(earlier) {
                let run = insts[..=at]
                    .iter()
                    .rev()
                    .take(MAX_DISTANCE)
                    .take_while(|&&it| is_load(it) || is_folded(func, it));
                if run.filter(|&&it| is_load(it)).count() < MAX_RUN {
                    best = Some((at + 1, moving.len()));
                }
                // Before this load is better still, if it waits for its own address anyway.
                if !func[earlier].operands().iter().any(|&it| depends_on_load(func, it, 3)) {
                    break;
                }
            }
        }
        if let Some((start, count)) = best.filter(|&(start, count)| start + count <= index) {
            insts.to_mut()[start..=index].sort_by_key(|it| !moving[..count].contains(it));
        }
    }
    if let Cow::Owned(insts) = insts { Some(insts) } else { None }
}

fn is_folded(func: &Function, value: Value) -> bool {
    func.as_pure(value).is_some_and(|Pure { op, args: [a, b, _], .. }| match op {
        Op::PtrAdd => true,
        Op::Shl => matches!(func.as_bits(b), Some(1..=3)),
        Op::ZExt | Op::SExt => matches!(func[a], Inst::Load { .. }),
        _ => false,
    })
}

fn depends_on_load(func: &Function, value: Value, depth: u32) -> bool {
    matches!(func[value], Inst::Load { .. })
        || depth > 0
            && is_folded(func, value)
            && func[value].operands().iter().any(|&it| depends_on_load(func, it, depth - 1))
}
