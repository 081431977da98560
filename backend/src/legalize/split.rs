//! Splits the loads, stores and block parameters of `i64`, for a target with 32-bit registers.
//!
//! Afterwards an `i64` only passes between a `pair` or its halves, and something that takes or gives
//! two registers at once: a call, a comparison, the function's own entry and return.

use super::control_flow::replace_params;
use minicc_mid::ir::*;

/// Tells whether the function has any `i64`.
pub fn split_storage(func: &mut Function) -> bool {
    if !func.values().any(|value| func.ty(value) == Type::I64) {
        return false;
    }
    replace_params(func, Type::I64, &[Op::Trunc, Op::High], |_, low_and_high| {
        Pure::new(Op::Pair, FastMath::empty(), low_and_high)
    });
    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            let loc = func.loc(value);
            match func[value] {
                Inst::Load { access, address } if func.ty(value) == Type::I64 => {
                    let halves = [0, 4]
                        .map(|at| func.append_load(block, Type::I32, address, at, access, loc));
                    func[value] = Pure::new(Op::Pair, FastMath::empty(), &halves).into();
                }
                Inst::Store { access, args: [address, whole] } if func.ty(whole) == Type::I64 => {
                    for (at, op) in [(0, Op::Trunc), (4, Op::High)] {
                        let half = func.append_op(block, op, Type::I32, &[whole], loc);
                        func.append_store(block, half, address, at, access, loc);
                    }
                    continue;
                }
                _ => {}
            }
            func.blocks[block].insts.push(value);
        }
    }
    true
}
