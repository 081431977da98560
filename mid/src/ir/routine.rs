//! Routines of the runtime library, which legalization calls for what a target lacks.
//!
//! Each is listed with its meaning, so that legalized IR can still be interpreted.

use super::Op::{self, *};
use super::Type::{self, *};
use super::{Call, Callee, Inst, Passed, Signature, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Routine(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The operation on operands of type `from`, with a result of type `to`. Floats may travel as
    /// integers of the same width. A truth value is returned as an `i32` that is 0 or 1.
    Pure { op: Op, from: Type, to: Type },
    /// Takes `(to, from, size)`.
    Copy,
    /// Takes `(address, byte, size)`.
    Fill,
}

const fn pure(op: Op, from: Type, to: Type) -> Meaning {
    Meaning::Pure { op, from, to }
}

const ROUTINES: &[(&str, Meaning)] = &[
    ("memcpy", Meaning::Copy),
    ("memset", Meaning::Fill),
    ("__minicc_hadd", pure(FAdd, F16, F16)),
    ("__minicc_hsub", pure(FSub, F16, F16)),
    ("__minicc_hmul", pure(FMul, F16, F16)),
    ("__minicc_hdiv", pure(FDiv, F16, F16)),
    ("__aeabi_fadd", pure(FAdd, F32, F32)),
    ("__aeabi_fsub", pure(FSub, F32, F32)),
    ("__aeabi_fmul", pure(FMul, F32, F32)),
    ("__aeabi_fdiv", pure(FDiv, F32, F32)),
    ("__aeabi_fcmpeq", pure(FEq, F32, I1)),
    ("__aeabi_fcmplt", pure(FLt, F32, I1)),
    ("__aeabi_fcmple", pure(FLe, F32, I1)),
    ("__aeabi_fcmpun", pure(FUnord, F32, I1)),
    ("__aeabi_dadd", pure(FAdd, F64, F64)),
    ("__aeabi_dsub", pure(FSub, F64, F64)),
    ("__aeabi_dmul", pure(FMul, F64, F64)),
    ("__aeabi_ddiv", pure(FDiv, F64, F64)),
    ("__aeabi_dcmpeq", pure(FEq, F64, I1)),
    ("__aeabi_dcmplt", pure(FLt, F64, I1)),
    ("__aeabi_dcmple", pure(FLe, F64, I1)),
    ("__aeabi_dcmpun", pure(FUnord, F64, I1)),
    ("__gnu_h2f_ieee", pure(FExt, F16, F32)),
    ("__aeabi_f2d", pure(FExt, F32, F64)),
    ("__gnu_f2h_ieee", pure(FTrunc, F32, F16)),
    ("__gnu_d2h_ieee", pure(FTrunc, F64, F16)),
    ("__truncsfbf2", pure(FTrunc, F32, BF16)),
    ("__truncdfbf2", pure(FTrunc, F64, BF16)),
    ("__aeabi_d2f", pure(FTrunc, F64, F32)),
    ("__aeabi_f2iz", pure(FPToSI, F32, I32)),
    ("__aeabi_f2uiz", pure(FPToUI, F32, I32)),
    ("__aeabi_f2lz", pure(FPToSI, F32, I64)),
    ("__aeabi_f2ulz", pure(FPToUI, F32, I64)),
    ("__aeabi_d2iz", pure(FPToSI, F64, I32)),
    ("__aeabi_d2uiz", pure(FPToUI, F64, I32)),
    ("__aeabi_d2lz", pure(FPToSI, F64, I64)),
    ("__aeabi_d2ulz", pure(FPToUI, F64, I64)),
    ("__aeabi_i2f", pure(SIToFP, I32, F32)),
    ("__aeabi_ui2f", pure(UIToFP, I32, F32)),
    ("__aeabi_l2f", pure(SIToFP, I64, F32)),
    ("__aeabi_ul2f", pure(UIToFP, I64, F32)),
    ("__aeabi_i2d", pure(SIToFP, I32, F64)),
    ("__aeabi_ui2d", pure(UIToFP, I32, F64)),
    ("__aeabi_l2d", pure(SIToFP, I64, F64)),
    ("__aeabi_ul2d", pure(UIToFP, I64, F64)),
    ("__floatdibf", pure(SIToFP, I64, BF16)),
    ("__floatundibf", pure(UIToFP, I64, BF16)),
    ("__minicc_fma_f16", pure(Fma, F16, F16)),
    ("__minicc_fma_bf16", pure(Fma, BF16, BF16)),
    ("__minicc_fma_f32", pure(Fma, F32, F32)),
    ("__minicc_fma_f64", pure(Fma, F64, F64)),
    ("__minicc_sqrt_f32", pure(FSqrt, F32, F32)),
    ("__minicc_sqrt_f64", pure(FSqrt, F64, F64)),
    ("__divdi3", pure(SDiv, I64, I64)),
    ("__udivdi3", pure(UDiv, I64, I64)),
    ("__moddi3", pure(SRem, I64, I64)),
    ("__umoddi3", pure(URem, I64, I64)),
];

impl Routine {
    pub fn with_meaning(meaning: Meaning) -> Option<Routine> {
        ROUTINES.iter().position(|row| row.1 == meaning).map(|index| Routine(index as u8))
    }

    pub fn from_name(name: &str) -> Option<Routine> {
        ROUTINES.iter().position(|row| row.0 == name).map(|index| Routine(index as u8))
    }

    /// The symbol that the linker resolves.
    pub fn name(self) -> &'static str {
        ROUTINES[usize::from(self.0)].0
    }

    pub fn meaning(self) -> Meaning {
        ROUTINES[usize::from(self.0)].1
    }

    pub fn signature(self, pointer: Type) -> Signature {
        let size = Passed::Scalar(pointer);
        let (params, result) = match self.meaning() {
            Meaning::Pure { op, from, to } => {
                let result = Passed::Scalar(if to == I1 { I32 } else { to });
                (&[Passed::Scalar(from); 3][..op.arity()], Some(result))
            }
            Meaning::Copy => (&[Passed::Pointer, Passed::Pointer, size][..], None),
            Meaning::Fill => (&[Passed::Pointer, Passed::Scalar(I32), size][..], None),
        };
        Signature { params: params.into(), result, ..Signature::default() }
    }

    pub fn call(self, args: &[Value], pointer: Type) -> Inst {
        let call = Call {
            callee: Callee::Runtime(self),
            signature: self.signature(pointer),
            args: args.into(),
        };
        Inst::Call(Box::new(call))
    }

    /// Whether its result depends on its arguments alone, and is all that it does.
    pub fn is_pure(self) -> bool {
        matches!(self.meaning(), Meaning::Pure { .. })
    }
}
