//! Makes a division or an extension cheaper where its operand is known to be small, or not to be negative.

use crate::analysis::{Cfg, Range, Ranges};
use crate::appender::Appender;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// With `for_speed`, a division may become several instructions.
pub fn run(func: &mut Function, for_speed: bool) {
    if !func.instructions().any(|value| may_gain(func, value)) {
        return;
    }
    let cfg = Cfg::of(func);
    let Some(ranges) = Ranges::of(func, &cfg) else { return };
    // The most that the first operand can be, where it cannot be negative.
    let mut bounds: SecondaryMap<Value, Option<u64>> = SecondaryMap::new();
    for &block in cfg.order() {
        for &value in func.blocks[block].insts.iter().filter(|&&it| may_gain(func, it)) {
            if let Range { least: 0.., most: most @ 0.. } =
                ranges.in_block(func[value].operands()[0], block)
            {
                bounds[value] = Some(most as u64);
            }
        }
    }
    for &block in cfg.order().iter().filter(|_| !bounds.is_empty()) {
        for value in func.take_instructions(block) {
            if let Some(most) = bounds[value] {
                func[value] = cheaper(
                    &mut Appender { loc: func.loc(value), func, block },
                    value,
                    most,
                    for_speed,
                )
                .into();
            }
            func.blocks[block].insts.push(value);
        }
    }
}

/// A division by a power of two has become shifts by now, one of which takes the dividend's sign.
fn may_gain(func: &Function, value: Value) -> bool {
    func.as_pure(value).is_some_and(|Pure { op, args: [_, by, _], .. }| match op {
        // Where words are narrow, the upper one is then known, and so is a product with it.
        Op::SExt => {
            func.pointer == Type::I32
                && func.ty(value) == Type::I64
                && func.ty(func[value].operands()[0]) == Type::I32
        }
        _ if func.ty(value) != Type::I32 => false,
        Op::UDiv | Op::SDiv | Op::URem | Op::SRem => {
            matches!(func.as_bits(by), Some(1..0x8000_0000))
        }
        Op::AShr | Op::LShr => func.as_bits(by) == Some(31),
        _ => false,
    })
}

fn cheaper(code: &mut Appender, value: Value, most: u64, for_speed: bool) -> Pure {
    let Pure { op, args: [dividend, by, _], .. } = code.func.as_pure(value).expect("it may gain");
    if op == Op::SExt {
        return Pure::new(Op::ZExt, FastMath::empty(), &[dividend]);
    }
    let divisor = code.func.as_bits(by).expect("it may gain");
    let is_quotient = matches!(op, Op::UDiv | Op::SDiv);
    let (op, args) = match short_reciprocal(divisor, most).filter(|_| for_speed) {
        _ if matches!(op, Op::AShr | Op::LShr) => {
            (Op::And, [dividend, code.func.bits(Type::I32, 0)])
        }
        None => (if is_quotient { Op::UDiv } else { Op::URem }, [dividend, by]),
        Some((factor, shift)) => {
            let product = code.with(Op::IMul, dividend, factor as i64);
            if is_quotient {
                (Op::LShr, [product, code.func.bits(Type::I32, shift as u64)])
            } else {
                let quotient = code.with(Op::LShr, product, shift);
                (Op::ISub, [dividend, code.with(Op::IMul, quotient, divisor as i64)])
            }
        }
    };
    Pure::new(op, FastMath::empty(), &args)
}

/// A factor and a shift that divide every number up to `most`, with a product that fits in a word.
fn short_reciprocal(divisor: u64, most: u64) -> Option<(u64, i64)> {
    let candidates = (0..32).filter(|_| (1..1 << 16).contains(&most));
    let is_close =
        |&(factor, shift): &(u64, i64)| (factor * divisor - (1 << shift)) * most < 1 << shift;
    let closest = candidates.map(|shift| ((1u64 << shift).div_ceil(divisor), shift)).find(is_close);
    closest.filter(|&(factor, _)| factor * most < 1 << 32)
}
