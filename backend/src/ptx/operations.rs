//! Writes pure operations.
//!
//! All float arithmetic names its rounding, which forbids the assembler to fuse it: whatever may be
//! fused has been already.

use super::function::{Operand, Writer, bits_type, put};
use minicc_mid::ir::*;
use smallvec::SmallVec;

fn word(bits: u64) -> Operand {
    Operand::Bits(Type::I32, bits)
}

pub fn float_type(ty: Type) -> &'static str {
    match ty {
        Type::F16 => "f16",
        Type::BF16 => "bf16",
        Type::F32 => "f32",
        _ => "f64",
    }
}

/// The bits of the register that holds an integer.
fn size(ty: Type) -> u32 {
    ty.bits().max(32)
}

impl Writer<'_> {
    pub fn operation(&mut self, value: Value, pure: Pure) {
        if pure.op.is_float() {
            self.float(value, pure)
        } else if let Some(lane) = pure.op.packed_lane() {
            self.packed(value, lane, pure)
        } else if pure.op.is_conversion() {
            self.convert(value, pure)
        } else if !self.wide_product(value, pure) {
            self.integer(value, pure)
        }
    }

    fn integer(&mut self, value: Value, pure: Pure) {
        use Op::*;
        let (result, ty) = (self.result(value), self.func.ty(value));
        let mut sources: SmallVec<[_; 3]> =
            pure.operands().iter().map(|&it| self.source(it)).collect();
        let bits = size(self.func.ty(pure.args[0]));
        let opcode = match pure.op {
            And | Or | Xor | Shl => {
                return self.emit(
                    format_args!("{}.{}", pure.op.name(), bits_type(ty)),
                    result,
                    &sources,
                );
            }
            Select => {
                sources[0] = self.register(pure.args[0]);
                sources.rotate_left(1);
                return self.emit(format_args!("selp.{}", bits_type(ty)), result, &sources);
            }
            Pair => return put!(self, "mov.b64 {result}, {{{}, {}}}", sources[0], sources[1]),
            Pack | BSwap => {
                let bytes = if pure.op == BSwap {
                    0x0123
                } else if ty == Type::I32 {
                    0x5410
                } else {
                    0x40
                };
                let last = sources[sources.len() - 1];
                return self.emit("prmt.b32", result, &[sources[0], last, word(bytes)]);
            }
            Ctz => {
                sources[0] = self.compute(ty, "brev.b32", &sources);
                "clz.b"
            }
            Carry => {
                sources[0] =
                    self.compute(self.func.ty(pure.args[0]), format_args!("add.u{bits}"), &sources);
                "setp.lt.u"
            }
            AddC | SubB => {
                let opcode = if pure.op == AddC { "add.u" } else { "sub.u" };
                let carry = self.register(pure.args[2]);
                let carry =
                    self.compute(ty, format_args!("selp.b{bits}"), &[word(1), word(0), carry]);
                let partial = self.compute(ty, format_args!("{opcode}{bits}"), &sources[..2]);
                sources = [partial, carry][..].into();
                opcode
            }
            IAdd | PtrAdd => "add.s",
            ISub => "sub.s",
            IMul => "mul.lo.s",
            UMulH => "mul.hi.u",
            SMulH => "mul.hi.s",
            SDiv => "div.s",
            UDiv => "div.u",
            SRem => "rem.s",
            URem => "rem.u",
            LShr => "shr.u",
            AShr => "shr.s",
            Clz => "clz.b",
            Popcnt => "popc.b",
            IEq => "setp.eq.s",
            INe => "setp.ne.s",
            SLt => "setp.lt.s",
            SLe => "setp.le.s",
            ULt => "setp.lt.u",
            ULe => "setp.le.u",
            op => unreachable!("legalization leaves no {op:?}"),
        };
        self.emit(format_args!("{opcode}{bits}"), result, &sources);
    }

    /// A widened word times a small constant, as an index is, takes one instruction.
    fn wide_product(
        &mut self,
        value: Value,
        Pure { op, args: [widened, by, _], .. }: Pure,
    ) -> bool {
        let factor = match op {
            Op::Shl => self.func.as_bits(by).filter(|&shift| shift < 31).map(|shift| 1 << shift),
            Op::IMul => self.func.as_bits(by).filter(|&factor| factor < 1 << 31),
            _ => None,
        };
        let Some((factor, Pure { op: op @ (Op::ZExt | Op::SExt), args: [index, ..], .. })) =
            factor.zip(self.func.as_pure(widened))
        else {
            return false;
        };
        let is_word = self.func.ty(index) == Type::I32;
        if is_word {
            let opcode = if op == Op::ZExt { "mul.wide.u32" } else { "mul.wide.s32" };
            let index = self.source(index);
            self.emit(opcode, self.result(value), &[index, word(factor)]);
        }
        is_word
    }

    fn convert(&mut self, value: Value, Pure { op, args: [operand, ..], .. }: Pure) {
        let (result, ty, from) = (self.result(value), self.func.ty(value), self.func.ty(operand));
        let source = self.register(operand);
        let sign = if op == Op::SExt { 's' } else { 'u' };
        match op {
            Op::ZExt | Op::SExt if from == Type::I1 => {
                let one = if op == Op::SExt { -1 } else { 1 };
                put!(self, "selp.b{} {result}, {one}, 0, {source}", size(ty));
            }
            Op::ZExt | Op::SExt => {
                put!(self, "cvt.{sign}{}.{sign}{} {result}, {source}", size(ty), from.bits())
            }
            Op::High => put!(self, "mov.b64 {{_, {result}}}, {source}"),
            _ if bits_type(ty) == bits_type(from) => {
                put!(self, "mov.{} {result}, {source}", bits_type(ty))
            }
            _ => put!(
                self,
                "cvt.u{}.u{} {result}, {source}",
                &bits_type(ty)[1..],
                &bits_type(from)[1..]
            ),
        }
    }

    /// An operand of arithmetic, for which any NaN will do. So here negation and absolute value
    /// can be the instructions that the assembler folds away.
    fn float_source(&mut self, value: Value) -> Operand {
        let ty = self.func.ty(value);
        if let Some(Pure { op: op @ (Op::FNeg | Op::FAbs), args: [operand, ..], .. }) =
            self.func.as_pure(value)
        {
            let inner = self.func.as_op(operand, Op::FAbs).filter(|_| op == Op::FNeg);
            let source =
                if inner.is_some() { self.float_source(operand) } else { self.register(operand) };
            return self.compute(
                ty,
                format_args!("{}.{}", &op.name()[1..], float_type(ty)),
                &[source],
            );
        }
        match self.func.as_bits(value) {
            Some(bits) if ty.bits() >= 32 && ty.is_float() => Operand::Bits(ty, bits),
            _ => self.register(value),
        }
    }

    fn float(&mut self, value: Value, pure: Pure) {
        use Op::*;
        let (result, ty, from) =
            (self.result(value), self.func.ty(value), self.func.ty(pure.args[0]));
        if matches!(pure.op, FNeg | FAbs) {
            // The instructions of these names may give any NaN for a NaN.
            let sign = ty.sign_bit();
            let (opcode, mask) = if pure.op == FNeg { ("xor", sign) } else { ("and", sign - 1) };
            let sources = [self.source(pure.args[0]), Operand::Bits(ty.as_int(), mask)];
            return self.emit(format_args!("{opcode}.{}", bits_type(ty)), result, &sources);
        }
        let mut sources: SmallVec<[_; 3]> =
            pure.operands().iter().map(|&it| self.float_source(it)).collect();
        let is_approximate = pure.flags.contains(FastMath::AFN) && ty == Type::F32;
        let sign = if matches!(pure.op, SIToFP | FPToSI) { 's' } else { 'u' };
        let opcode = match pure.op {
            FDiv if ty == Type::F16 => return self.half_quotient(result, sources[0], sources[1]),
            FDiv if is_approximate && pure.flags.contains(FastMath::ARCP) => {
                sources[1] = self.compute(ty, "rcp.approx.ftz.f32", &sources[1..]);
                "mul.rn"
            }
            FDiv if sources[0] == Operand::Bits(Type::F32, 0x3f80_0000) => {
                sources.remove(0);
                "rcp.rn"
            }
            FSqrt if is_approximate => "sqrt.approx.ftz",
            FAdd => "add.rn",
            FSub => "sub.rn",
            FMul => "mul.rn",
            FDiv => "div.rn",
            FSqrt => "sqrt.rn",
            Fma | FMulAdd => "fma.rn",
            FMin => "min",
            FMax => "max",
            Exp2 => "ex2.approx.ftz",
            Log2 => "lg2.approx.ftz",
            Rsqrt => "rsqrt.approx.ftz",
            FEq => "setp.eq",
            FNe => "setp.neu",
            FLt => "setp.lt",
            FLe => "setp.le",
            FUnord => "setp.nan",
            FExt => &format!("cvt.{}", float_type(ty)),
            FTrunc => &format!("cvt.rn.{}", float_type(ty)),
            FPToSI | FPToUI => &format!("cvt.rzi.{sign}{}", ty.bits()),
            SIToFP | UIToFP => {
                let opcode = format_args!("cvt.rn.{}.{sign}{}", float_type(ty), from.bits());
                return self.emit(opcode, result, &sources);
            }
            op => unreachable!("legalization leaves no {op:?}"),
        };
        self.emit(format_args!("{opcode}.{}", float_type(from)), result, &sources);
    }

    /// The estimated reciprocal and one correction, in `f32`, round to the exact quotient. A
    /// remainder of zero or NaN means that the first try was exact, or a zero, infinity or NaN.
    fn half_quotient(&mut self, result: Operand, dividend: Operand, divisor: Operand) {
        let mut float = |opcode, sources: &[Operand]| self.compute(Type::F32, opcode, sources);
        let [n, d] = [dividend, divisor].map(|half| float("cvt.f32.f16", &[half]));
        let reciprocal = float("rcp.approx.ftz.f32", &[d]);
        let rough = float("mul.rn.f32", &[n, reciprocal]);
        let negated = float("neg.f32", &[d]);
        let remainder = float("fma.rn.f32", &[negated, rough, n]);
        let corrected = float("fma.rn.f32", &[remainder, reciprocal, rough]);
        let is_off =
            self.compute(Type::I1, "setp.ne.f32", &[remainder, Operand::Bits(Type::F32, 0)]);
        let quotient = self.compute(Type::F32, "selp.b32", &[corrected, rough, is_off]);
        self.emit("cvt.rn.f16.f32", result, &[quotient]);
    }

    fn packed(&mut self, value: Value, lane: Op, pure: Pure) {
        let result = self.result(value);
        let mut sources: SmallVec<[_; 3]> =
            pure.operands().iter().map(|&it| self.register(it)).collect();
        let opcode = match lane {
            Op::FAdd => "add.rn.f16x2",
            Op::FSub => "sub.rn.f16x2",
            Op::FMul => "mul.rn.f16x2",
            Op::Fma => "fma.rn.f16x2",
            _ => {
                sources.push(word(0x8000_8000));
                "xor.b32"
            }
        };
        self.emit(opcode, result, &sources);
    }
}
