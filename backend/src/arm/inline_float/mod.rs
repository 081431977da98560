//! Soft float that the optimizer can see into.
//!
//! In a loop, or in a function that a loop calls, the common path of a float operation becomes
//! integer instructions, with the same bits as the library's. For anything else it branches to a
//! rare block, which calls the library. The optimizer then folds what depends on constant operands,
//! shares what operations have in common, and hoists what depends on invariant ones.
//!
//! With fast-math, a run of operations goes further, and keeps its values [`unpacked`].

mod code;
mod double;
mod format;
mod half;
pub mod ration;
mod single;
mod unpacked;
mod webs;

use code::{Code, Label, Word};
use cranelift_entity::SecondaryMap;
use format::{Format, bits_of, float_of, or_else};
use minicc_mid::analysis::{Cfg, Dominators, Loops, rare_blocks};
use minicc_mid::fold;
use minicc_mid::ir::*;

/// Each takes about a hundred bytes, so a function gets no more, the most often run first.
const MAX_INLINED: usize = 128;
/// Deeper loops are taken to run no more often than this deep.
const MAX_DEPTH: usize = 4;

/// If a function's busiest loops have no more additions than this, those are worth twice the
/// size. Halves would gain nothing.
const FEW_ADDITIONS: usize = 3;

/// How an operation is done inline.
#[derive(Clone, Copy)]
enum Path {
    Add(Ordering),
    Multiply,
    /// Of `f32` operands that were these halves.
    MultiplyHalves([Value; 2]),
    /// Multiplies the first operand by this power of two.
    Scale(i64),
    Widen,
    Narrow,
    FromInteger,
    Compare,
}

/// How an addition gets its larger operand first.
#[derive(Clone, Copy)]
enum Ordering {
    Swap,
    /// To one of two copies of the code, which saves a few cycles.
    Branch,
}

/// With `promote_half`, halves are left to be computed through `f32`. Tells whether anything changed.
pub fn run(func: &mut Function, promote_half: bool) -> bool {
    let is_allowed = |func: &Function, value| {
        !promote_half
            || !func[value].operands().iter().chain([&value]).any(|&it| func.ty(it) == Type::F16)
    };
    if !has_floats(func) {
        return false;
    }
    let has_unpacked = webs::unpack(func, &is_allowed);
    if has_unpacked {
        minicc_mid::passes::dead_code::run(func);
    }
    let paths = choose(func, &is_allowed);
    if paths.is_empty() {
        return has_unpacked;
    }
    Code::edit(func, |code| {
        let mut results = Vec::new();
        let blocks = code.func().blocks.keys();
        for block in blocks {
            let (insts, terminator) = code.reopen(block);
            for value in insts {
                match paths[value] {
                    Some(path) => results.push((value, expand(code, value, path))),
                    None => code.keep(value),
                }
            }
            code.close(terminator);
        }
        results.into_iter().for_each(|(old, new)| code.func().replace(old, new));
    });
    func.resolve_aliases();
    true
}

fn has_floats(func: &Function) -> bool {
    func.instructions().any(|value| func.as_pure(value).is_some_and(|pure| pure.op.is_float()))
}

/// A guess at how often each block runs. It is zero where speed is not worth any size.
fn weights(func: &Function, cfg: &Cfg, loops: &Loops) -> SecondaryMap<Block, i64> {
    let (rare, is_hot) =
        (rare_blocks(func, cfg), func.blocks[Block::ENTRY].hints.heat == Heat::Hot);
    let weight = |block| match loops.around(block).take(MAX_DEPTH).count() {
        _ if rare.contains(block) || func.blocks[block].hints.heat == Heat::Compact => 0,
        0 => is_hot.into(),
        depth => 1 << (3 * depth),
    };
    cfg.order().iter().map(|&block| (block, weight(block))).collect()
}

fn choose(
    func: &Function,
    is_allowed: &dyn Fn(&Function, Value) -> bool,
) -> SecondaryMap<Value, Option<Path>> {
    let cfg = Cfg::of(func);
    let weights = weights(func, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
    let mut chosen = Vec::new();
    for &block in cfg.order().iter().filter(|&&block| weights[block] > 0) {
        let insts = func.blocks[block].insts.iter().filter(|&&value| is_allowed(func, value));
        chosen.extend(insts.filter_map(|&value| Some((weights[block], value, path(func, value)?))));
    }
    // A widening that only such products use will be dead.
    let mut uses = if chosen.is_empty() { SecondaryMap::new() } else { func.use_counts() };
    for &(_, value, _) in chosen.iter().filter(|it| matches!(it.2, Path::MultiplyHalves(_))) {
        func[value].operands().iter().for_each(|&operand| uses[operand] -= 1);
    }
    chosen.retain(|it| uses[it.1] > 0);
    chosen.sort_by_key(|it| -it.0);
    let busiest = chosen.first().map(|it| it.0).filter(|&weight| weight > 1);
    let additions: Vec<_> = chosen
        .iter_mut()
        .filter(|it| {
            Some(it.0) == busiest && matches!(it.2, Path::Add(_)) && func.ty(it.1) != Type::F16
        })
        .collect();
    if additions.len() <= FEW_ADDITIONS {
        additions.into_iter().for_each(|it| it.2 = Path::Add(Ordering::Branch));
    }
    for (rank, &(_, value, _)) in chosen.iter().enumerate() {
        let (verdict, outcome) = match rank < MAX_INLINED {
            true => (Verdict::Applied, "its common path is inline"),
            false => (Verdict::Missed, "left as a call: the function has grown enough"),
        };
        func.remark(verdict, "inline-float", func.loc(value), || outcome.into());
    }
    chosen.into_iter().take(MAX_INLINED).map(|(_, value, path)| (value, Some(path))).collect()
}

fn path(func: &Function, value: Value) -> Option<Path> {
    let Pure { op, args: [a, b, _], .. } = func.as_pure(value)?;
    let (ty, from) = (func.ty(value), func.ty(a));
    let half =
        |single| Some(func.as_op(single, Op::FExt)?[0]).filter(|&it| func.ty(it) == Type::F16);
    Some(match (op, from) {
        (Op::FAdd, _) if a == b => Path::Scale(1),
        (Op::FMul, _)
            if let Some(power) = func.as_bits(b).and_then(|bits| power_of_two(ty, bits)) =>
        {
            Path::Scale(power)
        }
        (_, Type::BF16) => return None,
        (Op::FAdd | Op::FSub, _) => Path::Add(Ordering::Swap),
        (Op::FMul, Type::F32) if let (Some(a), Some(b)) = (half(a), half(b)) => {
            Path::MultiplyHalves([a, b])
        }
        (Op::FMul, _) => Path::Multiply,
        (Op::SIToFP | Op::UIToFP, Type::I32) if ty == Type::F32 => Path::FromInteger,
        (Op::FExt, Type::F16) if ty == Type::F32 => Path::Widen,
        (Op::FTrunc, Type::F32) if ty == Type::F16 => Path::Narrow,
        // The rules of `float-shortcuts` do better with a constant.
        (Op::FEq | Op::FLt | Op::FLe, Type::F16 | Type::F32)
            if func.as_bits(a).or(func.as_bits(b)).is_none() =>
        {
            Path::Compare
        }
        _ => return None,
    })
}

/// Which power of two a normal float is.
fn power_of_two(ty: Type, bits: u64) -> Option<i64> {
    let infinity = fold::infinity(ty);
    (bits & !infinity == 0 && ![0, infinity].contains(&bits))
        .then(|| fold::exponent(ty, bits).into())
}

fn expand(code: &Code, value: Value, path: Path) -> Value {
    let (pure, ty, loc) = {
        let func = code.func();
        (func.as_pure(value).expect("it has a path"), func.ty(value), func.loc(value))
    };
    code.loc.set(loc);
    let [a, b, _] = pure.args.map(|arg| code.word(arg));
    let result = match path {
        Path::Compare => {
            let may_be_nan = !pure.flags.contains(FastMath::NNAN);
            single::compare(Format::of(a.ty()), pure.op, [a, b].map(bits_of), may_be_nan)
        }
        _ if ty == Type::F64 => expand_double(pure, [a, b], path),
        _ => float_of(expand_word(pure.op, ty, [a, b], path), ty),
    };
    result.value
}

fn expand_word<'c>(op: Op, ty: Type, [a, b]: [Word<'c>; 2], path: Path) -> Word<'c> {
    let (code, from) = (a.code, a.ty());
    let unary = |common: &dyn Fn(Word<'c>, Label<1>) -> Word<'c>,
                 rare: &dyn Fn(Word<'c>) -> Word<'c>| {
        or_else(
            code,
            |give_up| [common(bits_of(a), give_up)],
            |[a]| [bits_of(rare(float_of(a, from)))],
        )[0]
    };
    let binary = |common: &dyn Fn(Word<'c>, Word<'c>, Label<2>) -> Word<'c>,
                  op,
                  [a, b]: [Word<'c>; 2],
                  from| {
        let float = |word| {
            if from == ty { float_of(word, ty) } else { float_of(word, from).to(Op::FExt, ty) }
        };
        let rare = |words: [Word<'c>; 2]| [bits_of(code.op(op, ty, words.map(float)))];
        or_else(code, |give_up| [common(a, b, give_up)], rare)[0]
    };
    let is_half = ty == Type::F16;
    match path {
        Path::Add(ordering) => {
            let (format, add) = (Format::of(ty), if is_half { half::add } else { single::add });
            let b = bits_of(b) ^ if op == Op::FSub { format.sign() } else { 0 };
            let common = |a, b, give_up| match ordering {
                Ordering::Swap => {
                    let [big, small] = format.by_size(a, b);
                    add(big, small, give_up)
                }
                Ordering::Branch => {
                    format.either_way([a], [b], |[big], [small]| [add(big, small, give_up)])[0]
                }
            };
            binary(&common, Op::FAdd, [bits_of(a), b], ty)
        }
        Path::Multiply => binary(
            if is_half { &half::multiply } else { &single::multiply },
            op,
            [a, b].map(bits_of),
            ty,
        ),
        Path::MultiplyHalves(halves) => {
            binary(&half::multiply_wide, op, halves.map(|it| bits_of(code.word(it))), Type::F16)
        }
        Path::Scale(power) => {
            unary(&|a, give_up| single::scale(Format::of(ty), a, power, give_up), &|a| {
                a.with(op, b)
            })
        }
        Path::FromInteger => single::from_integer(a, op == Op::SIToFP),
        Path::Widen => unary(&half::widen, &|a| a.to(op, ty)),
        _ => unary(&half::narrow, &|a| a.to(op, ty)),
    }
}

fn expand_double<'c>(pure: Pure, [a, b]: [Word<'c>; 2], path: Path) -> Word<'c> {
    let words = |double: Word<'c>| double.to(Op::Bitcast, Type::I64).halves();
    let double = |[low, high]: [Word<'c>; 2]| low.under(high).to(Op::Bitcast, Type::F64);
    let ([a_low, a_high], [b_low, b_high], format) = (words(a), words(b), Format::of(Type::F64));
    let op = match path {
        Path::Scale(power) => {
            let common = |give_up| [a_low, single::scale(format, a_high, power, give_up)];
            return double(or_else(a.code, common, |_| words(a.with(pure.op, b))));
        }
        Path::Add(_) => Op::FAdd,
        _ => Op::FMul,
    };
    let (left, right) =
        ([a_low, a_high], [b_low, b_high ^ if pure.op == Op::FSub { format.sign() } else { 0 }]);
    let is_relaxed = pure.flags.is_all();
    let common = |give_up| match path {
        Path::Add(Ordering::Swap) => {
            let [big, small] = double::by_size(left, right);
            double::add(big, small, is_relaxed, give_up)
        }
        Path::Add(Ordering::Branch) => format
            .either_way(left, right, |big, small| double::add(big, small, is_relaxed, give_up)),
        _ if is_relaxed => double::multiply_relaxed([a_low, a_high, b_low, b_high], give_up),
        _ => double::multiply([a_low, a_high, b_low, b_high], give_up),
    };
    let rare = |[a_low, a_high, b_low, b_high]: [Word<'c>; 4]| {
        words(double([a_low, a_high]).with(op, double([b_low, b_high])))
    };
    double(or_else(a.code, common, rare))
}
