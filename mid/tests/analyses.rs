//! Whatever a random expression gives is among the values that the analyses allow it.

use minicc_mid::analysis::{FloatKinds, float_kinds, known_zeros};
use minicc_mid::fold::evaluate;
use minicc_mid::ir::*;
use minicc_mid::samples::Samples;

const TYPES: [Type; 9] = [
    Type::I1,
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::F16,
    Type::BF16,
    Type::F32,
    Type::F64,
];

#[test]
fn analyses_allow_what_happens() {
    let mut samples = Samples::new(1);
    let mut informative = 0;
    for _ in 0..300 {
        let signature =
            Signature { params: TYPES.map(Passed::Scalar)[..].into(), ..Signature::default() };
        let mut func = Function::new(Symbol::from_u32(0), signature, Type::I32, Loc(0));
        let params = func.blocks[Block::ENTRY].params.clone();
        let mut values: Vec<_> =
            params.into_iter().map(|param| (param, samples.value(func.ty(param)))).collect();
        values.extend(
            TYPES.map(|ty| (ty, samples.value(ty))).map(|(ty, bits)| (func.bits(ty, bits), bits)),
        );
        while values.len() < 200 {
            let op = Op::ALL[samples.below(Op::ALL.len() as u64) as usize];
            let ty = TYPES[samples.below(TYPES.len() as u64) as usize];
            let (operands, args): (Vec<_>, Vec<_>) = (0..op.arity())
                .map(|_| values[samples.below(values.len() as u64) as usize])
                .unzip();
            let types: Vec<_> = operands.iter().map(|&operand| func.ty(operand)).collect();
            let Some(bits) =
                op.accepts(&types, ty).then(|| evaluate(op, ty, types[0], &args)).flatten()
            else {
                continue;
            };
            let value = func.append_op(Block::ENTRY, op, ty, &operands, Loc(0));
            values.push((value, bits));
            if ty.is_float() {
                let allowed = float_kinds(&func, value);
                assert!(
                    allowed.contains(FloatKinds::of_bits(ty, bits)),
                    "{op:?} of {types:?} {args:x?} is not {allowed:?}"
                );
                informative += usize::from(!allowed.is_all());
            } else {
                assert_eq!(known_zeros(&func, value) & bits, 0, "{op:?} of {types:?} {args:x?}");
            }
        }
    }
    assert!(informative > 1000, "the analysis knew something of only {informative} floats");
}
