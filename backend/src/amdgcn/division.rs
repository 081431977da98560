//! Divides words without an instruction for it (Rodeheffer, 2008).
//!
//! The float reciprocal gives 2^32 / divisor from below, and one Newton step improves that. The
//! quotient is then at most two too small. It is done on the IR so that divisions by one value
//! come to share all but their last few steps.

use minicc_mid::ir::*;

const ONE: u64 = 0x3f80_0000;
const JUST_UNDER_2_TO_32: u64 = 0x4f7f_fffe;

pub fn run(func: &mut Function) {
    for block in func.blocks.keys() {
        if !func.blocks[block].insts.iter().any(|&value| func.as_op(value, Op::UDiv).is_some()) {
            continue;
        }
        for value in func.take_instructions(block) {
            if let Some([dividend, divisor, _]) = func.as_op(value, Op::UDiv) {
                func[value] = quotient(func, block, func.loc(value), [dividend, divisor]).into();
            }
            func.blocks[block].insts.push(value);
        }
    }
}

/// Appends all but the last step.
fn quotient(func: &mut Function, block: Block, loc: Loc, [dividend, divisor]: [Value; 2]) -> Pure {
    use {Op::*, Type::*};
    let [zero, one, scale] =
        [(I32, 0), (F32, ONE), (F32, JUST_UNDER_2_TO_32)].map(|(ty, bits)| func.bits(ty, bits));
    let float = func.append_op(block, UIToFP, F32, &[divisor], loc);
    let rough = Pure::new(FDiv, FastMath::AFN | FastMath::ARCP, &[one, float]);
    let reciprocal = func.append(block, rough.into(), F32, loc);
    let mut op = |op, ty, args: &[Value]| func.append_op(block, op, ty, args, loc);
    let scaled = op(FMul, F32, &[reciprocal, scale]);
    let estimate = op(FPToUI, I32, &[scaled]);
    let negated = op(ISub, I32, &[zero, divisor]);
    let error = op(IMul, I32, &[negated, estimate]);
    let step = op(UMulH, I32, &[estimate, error]);
    let inverse = op(IAdd, I32, &[estimate, step]);

    let quotient = op(UMulH, I32, &[dividend, inverse]);
    let product = op(IMul, I32, &[quotient, divisor]);
    let remainder = op(ISub, I32, &[dividend, product]);
    let once = op(ULe, I1, &[divisor, remainder]);
    let reduced = op(ISub, I32, &[remainder, divisor]);
    let remainder = op(Select, I32, &[once, reduced, remainder]);
    let twice = op(ULe, I1, &[divisor, remainder]);
    let closer = op(AddC, I32, &[quotient, zero, once]);
    Pure::new(AddC, FastMath::empty(), &[closer, zero, twice])
}
