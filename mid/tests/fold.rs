//! The folder agrees with the host's hardware, which shares no code with it.

use minicc_mid::fold::{evaluate, is_nan};
use minicc_mid::ir::{Op, Type};
use minicc_mid::samples::Samples;

macro_rules! agrees_with_host {
    ($test:ident, $host:ty, $ty:expr) => {
        #[test]
        fn $test() {
            let (mut samples, mut args) = (Samples::new(1), [0; 3]);
            for _ in 0..20_000 {
                samples.fill(&[$ty; 3], &mut args);
                let [a, b, c] = args.map(|bits| <$host>::from_bits(bits as _));
                let arithmetic = [
                    (Op::FAdd, a + b),
                    (Op::FSub, a - b),
                    (Op::FMul, a * b),
                    (Op::FDiv, a / b),
                    (Op::FSqrt, a.sqrt()),
                    (Op::Fma, a.mul_add(b, c)),
                ];
                for (op, expected) in arithmetic {
                    let found = evaluate(op, $ty, $ty, &args[..op.arity()]).unwrap();
                    let are_nans = expected.is_nan() && is_nan($ty, found);
                    assert!(found == expected.to_bits() as u64 || are_nans, "{op:?} of {args:x?}");
                }
                // Rust's casts saturate, and give 0 for a NaN, as the folder does.
                assert_eq!(evaluate(Op::FPToSI, Type::I64, $ty, &args), Some(a as i64 as u64));
                assert_eq!(evaluate(Op::FPToUI, Type::I32, $ty, &args), Some((a as u32).into()));
                let integer = samples.value(Type::I64);
                let converted = evaluate(Op::SIToFP, $ty, Type::I64, &[integer]);
                assert_eq!(converted, Some((integer as i64 as $host).to_bits() as u64));
            }
        }
    };
}

agrees_with_host!(single, f32, Type::F32);
agrees_with_host!(double, f64, Type::F64);

#[test]
fn the_root_of_every_half_is_that_of_its_float() {
    for half in 0..0x7c01 {
        let float = evaluate(Op::FExt, Type::F32, Type::F16, &[half]).unwrap();
        let root = f32::from_bits(float as u32).sqrt().to_bits().into();
        let expected = evaluate(Op::FTrunc, Type::F16, Type::F32, &[root]);
        assert_eq!(evaluate(Op::FSqrt, Type::F16, Type::F16, &[half]), expected);
    }
}
