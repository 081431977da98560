//! Pure operations: the nodes of the value graph, which rules match and rewrite.

use super::Type;

macro_rules! operations {
    ($($(#[$doc:meta])* $op:ident $name:literal $arity:literal;)*) => {
        /// An operation whose result depends on its operands alone. None traps.
        ///
        /// Operands and result share one type unless an operation says otherwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Op { $($(#[$doc])* $op,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$op,)*];

            /// The spelling in IR text and in rules.
            pub const fn name(self) -> &'static str {
                match self { $(Op::$op => $name,)* }
            }

            pub fn from_name(name: &str) -> Option<Op> {
                match name { $($name => Some(Op::$op),)* _ => None }
            }

            #[inline]
            pub const fn arity(self) -> usize {
                const ARITIES: &[u8] = &[$($arity,)*];
                ARITIES[self as usize] as usize
            }
        }
    };
}

operations! {
    IAdd "iadd" 2;
    ISub "isub" 2;
    IMul "imul" 2;
    /// `iadd` of an address and an offset. The result points into the same object as the address.
    PtrAdd "ptradd" 2;
    /// The high half of the full unsigned product.
    UMulH "umulh" 2;
    /// The high half of the full signed product.
    SMulH "smulh" 2;
    /// Unspecified for a zero divisor and on overflow, as are the other three divisions.
    SDiv "sdiv" 2;
    UDiv "udiv" 2;
    SRem "srem" 2;
    URem "urem" 2;
    And "and" 2;
    Or "or" 2;
    Xor "xor" 2;
    /// Each shift takes an `i32` amount, and is unspecified unless that is below the width.
    Shl "shl" 2;
    LShr "lshr" 2;
    AShr "ashr" 2;
    /// Shifts of an `i32` by the low byte of the amount, as ARM's are. From 32 up, all bits go.
    ShlByte "shlb" 2;
    LShrByte "lshrb" 2;
    AShrByte "ashrb" 2;
    /// The number from 0 to 255 that is nearest to a signed `i32`.
    ClampByte "clampb" 1;
    /// Leading zeros; the width for zero.
    Clz "clz" 1;
    /// Trailing zeros; the width for zero.
    Ctz "ctz" 1;
    Popcnt "popcnt" 1;
    BSwap "bswap" 1;

    /// The `i1` carry out of `a + b`. The borrow out of `a - b` is `ult a b`.
    Carry "carry" 2;
    /// `a + b + carry`, the carry being an `i1`.
    AddC "addc" 3;
    /// `a - b - borrow`, the borrow being an `i1`.
    SubB "subb" 3;

    /// Comparisons give an `i1`. "Greater" is "less" with the operands swapped.
    IEq "ieq" 2;
    INe "ine" 2;
    SLt "slt" 2;
    SLe "sle" 2;
    ULt "ult" 2;
    ULe "ule" 2;
    /// `condition ? a : b`, of any type.
    Select "select" 3;

    ZExt "zext" 1;
    SExt "sext" 1;
    /// To a narrower integer, but not to `i1`.
    Trunc "trunc" 1;
    /// Between an integer and a float of the same width.
    Bitcast "bitcast" 1;
    /// The `i64` made of a low and a high `i32`.
    Pair "pair" 2;
    /// The high `i32` of an `i64`. The low one is its `trunc`.
    High "high" 1;
    /// The `i16` made of a low and a high `i8`, or the `i32` made of two `i16`.
    Pack "pack" 2;
    /// Like the next four, does a float operation on both halves of an integer: an `i32` holds two
    /// `f16`, and an `i64` two `f32`. Only a GPU has them.
    FAdd2 "fadd2" 2;
    FSub2 "fsub2" 2;
    FMul2 "fmul2" 2;
    Fma2 "fma2" 3;
    FNeg2 "fneg2" 1;

    /// The first of the floating-point operations, which run to the end of this list.
    FAdd "fadd" 2;
    FSub "fsub" 2;
    FMul "fmul" 2;
    FDiv "fdiv" 2;
    FSqrt "fsqrt" 1;
    /// `a * b + c`, rounded once.
    Fma "fma" 3;
    /// `a * b + c`, with or without rounding the product, as suits the target.
    FMulAdd "fmuladd" 3;
    /// IEEE 754-2019 minimumNumber: one NaN is ignored, and -0 is below +0.
    FMin "fmin" 2;
    FMax "fmax" 2;
    /// Like `fabs` and `fcopysign`, changes the sign bit and no other, even of a NaN.
    FNeg "fneg" 1;
    FAbs "fabs" 1;
    FCopySign "fcopysign" 2;
    /// Like `log2` and `rsqrt`, the hardware's `f32` estimate. It has no exact value to fold to.
    Exp2 "exp2" 1;
    Log2 "log2" 1;
    Rsqrt "rsqrt" 1;

    /// False if an operand is a NaN, as are `flt` and `fle`.
    FEq "feq" 2;
    /// True if an operand is a NaN.
    FNe "fne" 2;
    FLt "flt" 2;
    FLe "fle" 2;
    /// Whether an operand is a NaN.
    FUnord "funord" 2;

    /// To a wider float, exactly.
    FExt "fext" 1;
    /// To a narrower float, rounding once.
    FTrunc "ftrunc" 1;
    /// From an `i32` or `i64`, rounding once, as does `uitofp`.
    SIToFP "sitofp" 1;
    UIToFP "uitofp" 1;
    /// To an `i32` or `i64`, toward zero, as is `fptoui`. Out of range the result is unspecified;
    /// the folder and the runtime saturate, and give 0 for a NaN.
    FPToSI "fptosi" 1;
    FPToUI "fptoui" 1;
}

impl Op {
    /// Whether it makes sense for this operation to take `operands` and give a `result`.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        use {Op::*, Type::*};
        let first = operands[0];
        let all = |ty| operands.iter().all(|&operand| operand == ty);
        let is_number = |ty: Type| ty.is_int() && ty != I1;
        let is_word = |ty| matches!(ty, I32 | I64);
        match self {
            And | Or | Xor => result.is_int() && all(result),
            Shl | LShr | AShr => is_number(result) && operands == [result, I32],
            ShlByte | LShrByte | AShrByte | ClampByte => all(I32) && result == I32,
            AddC | SubB => is_number(result) && operands == [result, result, I1],
            Carry | IEq | INe | SLt | SLe | ULt | ULe => {
                is_number(first) && all(first) && result == I1
            }
            Select => result != Void && operands == [I1, result, result],
            ZExt | SExt => first.is_int() && result.is_int() && first.bits() < result.bits(),
            Trunc => first.is_int() && is_number(result) && first.bits() > result.bits(),
            Bitcast => first.is_float() != result.is_float() && first.bits() == result.bits(),
            Pair => all(I32) && result == I64,
            High => first == I64 && result == I32,
            Pack => all(first) && matches!((first, result), (I8, I16) | (I16, I32)),
            FAdd2 | FSub2 | FMul2 | Fma2 | FNeg2 => is_word(result) && all(result),
            Exp2 | Log2 | Rsqrt => first == F32 && result == F32,
            FEq | FNe | FLt | FLe | FUnord => first.is_float() && all(first) && result == I1,
            FExt => first.is_float() && result.is_float() && first.bits() < result.bits(),
            FTrunc => first.is_float() && result.is_float() && first.bits() > result.bits(),
            SIToFP | UIToFP => is_word(first) && result.is_float(),
            FPToSI | FPToUI => first.is_float() && is_word(result),
            _ if self.is_float() => result.is_float() && all(result),
            _ => is_number(result) && all(result),
        }
    }

    /// Whether it computes with floats, and so can carry fast-math flags.
    pub fn is_float(self) -> bool {
        self >= Op::FAdd
    }

    /// The operation that does this one twice at once.
    pub fn packed(self) -> Option<Op> {
        Some(match self {
            Op::FAdd => Op::FAdd2,
            Op::FSub => Op::FSub2,
            Op::FMul => Op::FMul2,
            Op::Fma | Op::FMulAdd => Op::Fma2,
            Op::FNeg => Op::FNeg2,
            _ => return None,
        })
    }

    /// What a packed operation does to each half.
    pub fn packed_lane(self) -> Option<Op> {
        Some(match self {
            Op::FAdd2 => Op::FAdd,
            Op::FSub2 => Op::FSub,
            Op::FMul2 => Op::FMul,
            Op::Fma2 => Op::Fma,
            Op::FNeg2 => Op::FNeg,
            _ => return None,
        })
    }

    /// Whether the first two operands can be swapped.
    pub const fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, IAdd | IMul | UMulH | SMulH | And | Or | Xor | Carry | AddC | IEq | INe)
            || matches!(self, FAdd | FMul | Fma | FMulAdd | FMin | FMax | FEq | FNe | FUnord)
    }

    pub const fn is_int_comparison(self) -> bool {
        matches!(self, Op::IEq | Op::INe | Op::SLt | Op::SLe | Op::ULt | Op::ULe)
    }

    /// The integer comparison that is true when this one is false, once its operands are swapped.
    pub fn opposite(self) -> Option<Op> {
        let pairs = [[Op::IEq, Op::INe], [Op::SLt, Op::SLe], [Op::ULt, Op::ULe]];
        pairs
            .into_iter()
            .find(|pair| pair.contains(&self))
            .map(|[a, b]| if self == a { b } else { a })
    }

    pub const fn is_float_comparison(self) -> bool {
        matches!(self, Op::FEq | Op::FNe | Op::FLt | Op::FLe | Op::FUnord)
    }

    pub const fn gives_truth(self) -> bool {
        self.is_int_comparison() || self.is_float_comparison() || matches!(self, Op::Carry)
    }

    /// Whether it has one operand, whose type differs from the result's.
    pub const fn is_conversion(self) -> bool {
        use Op::*;
        matches!(self, ZExt | SExt | Trunc | Bitcast | High | FExt | FTrunc)
            || matches!(self, SIToFP | UIToFP | FPToSI | FPToUI)
    }
}

bitflags::bitflags! {
    /// The freedoms that one floating-point instruction has been given. Each licenses only what it
    /// names, and a rewrite needs its flags on every instruction that it consumes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FastMath: u8 {
        /// The result is unspecified if it or an operand is a NaN.
        const NNAN = 1;
        /// The result is unspecified if it or an operand is an infinity.
        const NINF = 1 << 1;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 2;
        /// A division may multiply by a rounded reciprocal.
        const ARCP = 1 << 3;
        /// The rounding between a multiplication and an addition may be skipped.
        const CONTRACT = 1 << 4;
        /// Operations may be regrouped as for real numbers.
        const REASSOC = 1 << 5;
        /// A function such as the square root may be approximated.
        const AFN = 1 << 6;
    }
}

impl FastMath {
    /// The flag that IR text and rules spell so.
    pub fn from_spelling(spelling: &str) -> Option<Self> {
        Self::from_name(&spelling.to_ascii_uppercase())
    }
}
