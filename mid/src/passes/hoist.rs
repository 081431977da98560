//! Moves what a loop would compute the same each time to just before the loop.

use super::IsCheap;
use super::reassociate::whole_number;
use crate::analysis::{Aliases, Globals, rare_blocks};
use crate::ir::*;
use crate::nest::Nest;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

/// A load is compared with each write in its loop, so with more than this it stays.
pub const MAX_WRITERS: usize = 32;
/// Each loop looks at all its blocks, so one with loops nested this deeply inside is left alone.
const MAX_HEIGHT: u32 = 4;
/// In a loop with no more blocks than this, even those that a branch may skip run often enough.
const SMALL_LOOP_BLOCKS: usize = 8;

/// Each hoisted value takes a register throughout the loop, so only `max_cheap` cheap ones leave
/// each. Without `globals`, loads stay.
pub fn run(func: &mut Function, globals: Option<&Globals>, is_cheap: IsCheap, max_cheap: usize) {
    let Some(nest) = Nest::of(func) else { return };
    let aliases = globals.map(|globals| Aliases::new(func, &nest.cfg, globals));
    let rare = rare_blocks(func, &nest.cfg);
    let headers: Vec<_> = nest.headers().rev().collect();
    let mut hoister = Hoister { nest, aliases, rare, uses: func.use_counts(), is_cheap, max_cheap };
    let mut height: SecondaryMap<Block, u32> = SecondaryMap::new();
    for header in headers {
        if height[header] < MAX_HEIGHT {
            hoister.hoist(func, header);
        }
        if let Some(outer) = hoister.nest.loops.around(header).nth(1) {
            height[outer] = height[outer].max(height[header] + 1);
        }
    }
}

struct Hoister<'a> {
    nest: Nest,
    aliases: Option<Aliases<'a>>,
    max_cheap: usize,
    rare: EntitySet<Block>,
    uses: SecondaryMap<Value, u32>,
    is_cheap: IsCheap<'a>,
}

impl Hoister<'_> {
    fn hoist(&mut self, func: &mut Function, header: Block) {
        let preheader = self.nest.preheader(header);
        let all = self.nest.instructions(func, header);
        let writers: Vec<_> =
            all.filter(|&value| func[value].has_effect()).take(MAX_WRITERS + 1).collect();
        let mut sure = self.nest.sure_instructions(func, header).into_iter().peekable();
        let (mut cheap_left, mut hoisted) = (self.max_cheap, FxHashSet::default());
        let is_small =
            self.aliases.is_some() && self.nest.loops.span(header).len() <= SMALL_LOOP_BLOCKS;
        for position in self.nest.loops.span(header) {
            let block = self.nest.loops.order()[position];
            let is_each_time = self.nest.runs_each_time(header, block);
            for value in func.take_instructions(block) {
                let is_sure = sure.next_if_eq(&value).is_some();
                if is_each_time {
                    self.divide_before(func, header, value);
                }
                let is_invariant = |&operand: &Value| self.nest.is_invariant(header, operand);
                let moves = (is_each_time || !self.rare.contains(block))
                    && func[value].operands().iter().all(is_invariant)
                    && match func[value] {
                        // A user makes a comparison again, renames a register or adds an offset for nothing.
                        Inst::Pure { op, .. } if op.is_int_comparison() => false,
                        Inst::Pure {
                            op: Op::Bitcast | Op::Trunc | Op::High | Op::Pair, ..
                        } => true,
                        Inst::Pure { .. } if func.base_and_offset(value).0 != value => true,
                        _ if !is_each_time && !is_small => false,
                        Inst::Pure { .. } if !(self.is_cheap)(func, value) => true,
                        // One that takes over from a hoisted operand needs no further register.
                        Inst::Pure { .. }
                            if func[value]
                                .operands()
                                .iter()
                                .any(|it| hoisted.contains(it) && self.uses[*it] == 1) =>
                        {
                            true
                        }
                        Inst::Pure { .. } => {
                            cheap_left.checked_sub(1).map(|left| cheap_left = left).is_some()
                        }
                        Inst::Load { .. } => self.can_load_early(func, value, is_sure, &writers),
                        _ => false,
                    };
                if moves {
                    hoisted.insert(value);
                    func.remark(Verdict::Applied, "hoist", func.loc(value), || {
                        "this is the same in every iteration, so it moves before the loop".into()
                    });
                }
                let home = if moves { preheader } else { block };
                func.blocks[home].insts.push(value);
                self.nest.home[value] = Some(home);
            }
        }
    }

    fn can_load_early(
        &self,
        func: &Function,
        load: Value,
        is_sure: bool,
        writers: &[Value],
    ) -> bool {
        let Some(aliases) = &self.aliases else { return false };
        aliases.accessed(func, load).is_some_and(|(region, _)| {
            writers.len() <= MAX_WRITERS
                && (is_sure || aliases.is_readable(func, region))
                && !writers.iter().any(|&writer| aliases.may_change(func, writer, region))
        })
    }

    /// With `arcp`, a division by an invariant multiplies by a reciprocal that is found once. Half's
    /// range is too small for that: the reciprocal of an ordinary number may be subnormal.
    fn divide_before(&mut self, func: &mut Function, header: Block, value: Value) {
        if let Some(Pure { op: Op::FDiv, flags, args: [dividend, divisor, _] }) =
            func.as_pure(value)
            && let ty @ (Type::F32 | Type::F64) = func.ty(value)
            && flags.contains(FastMath::ARCP)
            && self.nest.is_invariant(header, divisor)
            && !self.nest.is_invariant(header, dividend)
            && func.as_bits(divisor).is_none()
        {
            let (preheader, one) = (self.nest.preheader(header), whole_number(func, ty, 1));
            let quotient = Pure::new(Op::FDiv, flags, &[one, divisor]).into();
            let reciprocal = func.append(preheader, quotient, ty, func.loc(value));
            self.nest.home[reciprocal] = Some(preheader);
            func[value] = Pure::new(Op::FMul, flags, &[dividend, reciprocal]).into();
        }
    }
}
