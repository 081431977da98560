//! Selects floating-point instructions, with the sequences for exact division and square root.

use super::super::opcodes::*;
use super::super::{VCC, VGPR, VGPR_PAIR};
use super::Gpu;
use super::operands::Source;
use crate::machine::*;
use cranelift_entity::EntitySet;
use minicc_mid::fold;
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// For `v_cmp_class`: either zero, or positive infinity. Each is its own square root.
const ZERO_OR_INFINITE: u32 = 0x260;

fn by_width<T: Copy>(ty: Type, choices: [T; 3]) -> T {
    choices[ty.bytes().ilog2() as usize - 1]
}

pub fn constant(ty: Type, text: &str) -> Source {
    Source::Bits(fold::parse_float(ty, text).expect("a valid number"), ty)
}

fn conversion(op: Op, ty: Type, from: Type) -> &'static str {
    match op {
        Op::FExt => by_width(ty, ["", "_f32_f16", "_f64_f32"]),
        Op::FTrunc => by_width(ty, ["_f16_f32", "_f32_f64", ""]),
        Op::SIToFP => by_width(ty, ["", "_f32_i32", "_f64_i32"]),
        Op::UIToFP => by_width(ty, ["", "_f32_u32", "_f64_u32"]),
        Op::FPToSI => by_width(from, ["", "_i32_f32", "_i32_f64"]),
        _ => by_width(from, ["", "_u32_f32", "_u32_f64"]),
    }
}

/// The values that may be signalling NaNs, which arithmetic never gives. Only `fmin` and `fmax` care.
pub fn signalling_values(func: &Function) -> EntitySet<Value> {
    let mut signalling = EntitySet::new();
    let cares =
        |pure: Pure| matches!(pure.op, Op::FMin | Op::FMax) && !pure.flags.contains(FastMath::NNAN);
    if !func.instructions().filter_map(|value| func.as_pure(value)).any(cares) {
        return signalling;
    }
    let mut pending = func.blocks[Block::ENTRY].params.clone();
    let mut receivers: FxHashMap<Value, SmallVec<[Value; 2]>> = FxHashMap::default();
    let mut passes = |from: Value, to: Value| receivers.entry(from).or_default().push(to);
    for value in func.values() {
        match func[value] {
            Inst::Param => {}
            Inst::Bits(bits)
                if func.ty(value).is_float() && !fold::is_nan(func.ty(value), bits) => {}
            Inst::Pure { op: Op::FNeg | Op::FAbs | Op::FSqrt | Op::Bitcast, args, .. }
            | Inst::Shuffle { args, .. } => passes(args[0], value),
            Inst::Pure { op: Op::Select, args, .. } => {
                args[1..].iter().for_each(|&arm| passes(arm, value))
            }
            Inst::Pure { op, .. } if op.is_float() && func.ty(value).is_float() => {}
            _ => pending.push(value),
        }
    }
    for edge in func.blocks.values().flat_map(|block| &block.terminator.edges) {
        edge.args
            .iter()
            .zip(&func.blocks[edge.to].params)
            .for_each(|(&arg, &param)| passes(arg, param));
    }
    while let Some(value) = pending.pop() {
        if signalling.insert(value) {
            pending.extend(receivers.remove(&value).unwrap_or_default());
        }
    }
    signalling
}

impl Gpu<'_> {
    pub fn float(&mut self, value: Value, pure: Pure) {
        let (result, ty, first) = (self.result(value), self.func.ty(value), pure.args[0]);
        let is_approximate = pure.flags.contains(FastMath::AFN) && ty == Type::F32;
        match pure.op {
            Op::FNeg | Op::FAbs => return self.change_sign(result, pure.op, first),
            Op::FDiv if ty == Type::F16 => return self.half_quotient(result, first, pure.args[1]),
            Op::FDiv if is_approximate && pure.flags.contains(FastMath::ARCP) => {
                return self.rough_quotient(result, first, pure.args[1]);
            }
            Op::FDiv => return self.exact_quotient(result, ty, first, pure.args[1]),
            Op::FSqrt if ty == Type::F64 => return self.exact_root_f64(result, first),
            Op::FSqrt if ty == Type::F32 && !is_approximate => {
                return self.exact_root_f32(result, first);
            }
            op if op.is_float_comparison() => return self.float_compare(result, pure, false),
            _ if self.try_mix(value, pure) => return,
            _ if ty == Type::F32 && self.try_shuffled_float(result, pure) => return,
            _ => {}
        }
        let mut sources: SmallVec<[Source; 3]> =
            pure.operands().iter().map(|&it| self.float_source(it)).collect();
        let opcode = match pure.op {
            Op::FAdd => by_width(ty, [&V_ADD_F16, &V_ADD_F32, &V_ADD_F64]),
            Op::FSub if ty == Type::F64 => {
                sources[1] = -sources[1];
                &V_ADD_F64
            }
            Op::FSub => {
                if ty == Type::F16 {
                    &V_SUB_F16
                } else {
                    &V_SUB_F32
                }
            }
            Op::FMul => by_width(ty, [&V_MUL_F16, &V_MUL_F32, &V_MUL_F64]),
            Op::Fma | Op::FMulAdd => by_width(ty, [&V_FMA_F16, &V_FMA_F32, &V_FMA_F64]),

            Op::FMin | Op::FMax => {
                // These give a NaN for a signalling one, which the maximum with itself makes quiet.
                let max = by_width(ty, [&V_MAX_F16, &V_MAX_F32, &V_MAX_F64]);
                for (source, &operand) in sources.iter_mut().zip(pure.operands()) {
                    if !pure.flags.contains(FastMath::NNAN) && self.may_signal.contains(operand) {
                        *source = self.temporary(result.class, max, &[*source; 2]);
                    }
                }
                if pure.op == Op::FMax {
                    max
                } else {
                    by_width(ty, [&V_MIN_F16, &V_MIN_F32, &V_MIN_F64])
                }
            }
            Op::FSqrt => {
                if ty == Type::F16 {
                    &V_SQRT_F16
                } else {
                    &V_SQRT_F32
                }
            }
            Op::Exp2 => &V_EXP_F32,
            Op::Log2 => &V_LOG_F32,
            Op::Rsqrt => &V_RSQ_F32,
            op => {
                let suffix = Operand::Suffix(conversion(op, ty, self.func.ty(first)));
                return self.valu(&V_CVT, &[suffix, result.write()], &sources);
            }
        };
        self.alu(opcode, result, &sources);
    }

    fn try_shuffled_float(&mut self, result: Part, pure: Pure) -> bool {
        let are_quiet = || {
            pure.flags.contains(FastMath::NNAN)
                || !pure.operands().iter().any(|&it| self.may_signal.contains(it))
        };
        let opcode = match pure.op {
            Op::FAdd => &V_ADD_F32,
            Op::FMul => &V_MUL_F32,
            Op::FMin if are_quiet() => &V_MIN_F32,
            Op::FMax if are_quiet() => &V_MAX_F32,
            _ => return false,
        };
        self.try_shuffled(opcode, result, [pure.args[0], pure.args[1]])
    }

    /// The hardware's estimate of `1 / divisor`, or of `1 / sqrt(x)` if that is what it is.
    fn reciprocal(&mut self, result: Part, divisor: Value) {
        let root = self
            .visible(divisor)
            .filter(|it| it.op == Op::FSqrt && it.flags.contains(FastMath::AFN));
        let source = self.float_source(root.map_or(divisor, |root| root.args[0]));
        self.alu(if root.is_some() { &V_RSQ_F32 } else { &V_RCP_F32 }, result, &[source]);
    }

    fn rough_quotient(&mut self, result: Part, dividend: Value, divisor: Value) {
        let dividend = self.float_source(dividend);
        if dividend == constant(Type::F32, "1") {
            return self.reciprocal(result, divisor);
        }
        let reciprocal = self.out.machine.new_vreg(VGPR);
        self.reciprocal(reciprocal, divisor);
        self.alu(&V_MUL_F32, result, &[dividend, reciprocal.into()]);
    }

    pub fn converted(&mut self, class: Class, suffix: &'static str, source: Source) -> Source {
        let result = self.out.machine.new_vreg(class);
        self.valu(&V_CVT, &[Operand::Suffix(suffix), result.write()], &[source]);
        result.into()
    }

    pub fn float_compare(
        &mut self,
        mask: Part,
        Pure { op, args: [a, b, _], .. }: Pure,
        is_negated: bool,
    ) {
        let suffixes = match (op, is_negated) {
            (Op::FEq, false) | (Op::FNe, true) => ["_eq_f16", "_eq_f32", "_eq_f64"],
            (Op::FNe, false) | (Op::FEq, true) => ["_neq_f16", "_neq_f32", "_neq_f64"],
            (Op::FLt, false) => ["_lt_f16", "_lt_f32", "_lt_f64"],
            (Op::FLt, true) => ["_nlt_f16", "_nlt_f32", "_nlt_f64"],
            (Op::FLe, false) => ["_le_f16", "_le_f32", "_le_f64"],
            (Op::FLe, true) => ["_nle_f16", "_nle_f32", "_nle_f64"],
            (_, false) => ["_u_f16", "_u_f32", "_u_f64"],
            (_, true) => ["_o_f16", "_o_f32", "_o_f64"],
        };
        let sources = [self.float_source(a), self.float_source(b)];
        self.valu(
            &V_CMP,
            &[Operand::Suffix(by_width(self.func.ty(a), suffixes)), mask.write()],
            &sources,
        );
    }

    /// For a user that has no source modifiers. Arithmetic might change a NaN, so this works on bits.
    fn change_sign(&mut self, result: Part, op: Op, operand: Value) {
        let (source, top) = (self.source(operand), result.class.width - 1);
        let sign = (self.func.ty(operand).sign_bit() >> (32 * top)) as u32;
        let (op, mask) = if op == Op::FNeg { (Op::Xor, sign) } else { (Op::And, sign - 1) };
        self.word_by_word(result, |gpu, word, index| {
            if index == top {
                return gpu.binary(word, op, [source.word(index), mask.into()]);
            }
            let unchanged = gpu.in_bank(source.word(index), word.class.bank);
            gpu.out.emit(&COLLECT, [word.write(), unchanged.read()]);
        });
    }

    /// Scales both operands into a safe range, refines the reciprocal and the quotient by Newton's
    /// method, and lets the last two instructions undo the scaling and deal with special values.
    fn exact_quotient(&mut self, result: Part, ty: Type, dividend: Value, divisor: Value) {
        let [scale, rcp, mul, fma, fmas, fixup] = match ty {
            Type::F32 => [
                &V_DIV_SCALE_F32,
                &V_RCP_F32,
                &V_MUL_F32,
                &V_FMA_F32,
                &V_DIV_FMAS_F32,
                &V_DIV_FIXUP_F32,
            ],
            _ => [
                &V_DIV_SCALE_F64,
                &V_RCP_F64,
                &V_MUL_F64,
                &V_FMA_F64,
                &V_DIV_FMAS_F64,
                &V_DIV_FIXUP_F64,
            ],
        };
        let (class, one) = (result.class, constant(ty, "1"));
        let [n, d] = [dividend, divisor].map(|operand| Source::from(self.vector(operand)));
        // The second leaves in VCC whether the quotient must be scaled back.
        let [scaled_d, scaled_n] = [d, n].map(|operand| {
            let scaled = self.out.machine.new_vreg(class);
            self.valu(scale, &[scaled.write(), VCC.written()], &[operand, d, n]);
            Source::from(scaled)
        });
        let mut reciprocal = self.temporary(class, rcp, &[scaled_d]);
        for _ in 0..class.width {
            let error = self.temporary(class, fma, &[-scaled_d, reciprocal, one]);
            reciprocal = self.temporary(class, fma, &[error, reciprocal, reciprocal]);
        }
        let mut quotient = self.temporary(class, mul, &[scaled_n, reciprocal]);
        let mut remainder = self.temporary(class, fma, &[-scaled_d, quotient, scaled_n]);
        if ty == Type::F32 {
            quotient = self.temporary(class, fma, &[remainder, reciprocal, quotient]);
            remainder = self.temporary(class, fma, &[-scaled_d, quotient, scaled_n]);
        }
        let rounded = self.out.machine.new_vreg(class);
        self.valu(fmas, &[rounded.write(), VCC.implicit()], &[remainder, reciprocal, quotient]);
        self.alu(fixup, result, &[rounded.into(), d, n]);
    }

    /// The hardware's root is within one place, so the right one is it or a neighbour. It flushes
    /// subnormals, so a small operand is scaled first.
    fn exact_root_f32(&mut self, result: Part, operand: Value) {
        let float = |text| constant(Type::F32, text);
        let x = Source::from(self.vector(operand));
        let is_small = self.compare("_lt_f32", x, float("0x1p-96"));
        let scaled_up = self.vector_op(&V_MUL_F32, &[x, float("0x1p32")]);
        let x = self.chosen(VGPR, is_small, scaled_up, x);
        let estimate = self.vector_op(&V_SQRT_F32, &[x]);
        let mut root = estimate;
        for (step, is_better) in [(u32::MAX, "_le_f32"), (1, "_gt_f32")] {
            let neighbour = self.vector_op(&V_ADD_U32, &[estimate, step.into()]);
            let residual = self.vector_op(&V_FMA_F32, &[-neighbour, estimate, x]);
            let is_better = self.compare(is_better, residual, float("0"));
            root = self.chosen(VGPR, is_better, neighbour, root);
        }
        let scaled_down = self.vector_op(&V_MUL_F32, &[root, float("0x1p-16")]);
        let root = self.chosen(VGPR, is_small, scaled_down, root);
        let is_own_root = self.compare("_class_f32", x, ZERO_OR_INFINITE.into());
        self.choose(result, is_own_root, x, root);
    }

    /// Goldschmidt's method refines the root and half its reciprocal together; two Newton steps finish.
    fn exact_root_f64(&mut self, result: Part, operand: Value) {
        let half = constant(Type::F64, "0.5");
        let x = Source::from(self.vector(operand));
        let is_small = self.compare("_lt_f64", x, constant(Type::F64, "0x1p-767"));
        let [up, down] = [256, -128i32]
            .map(|exponent| self.chosen(VGPR, is_small, (exponent as u32).into(), 0.into()));
        let mut step = |opcode, sources: &[Source]| self.temporary(VGPR_PAIR, opcode, sources);
        let x = step(&V_LDEXP_F64, &[x, up]);
        let estimate = step(&V_RSQ_F64, &[x]);
        let (root, half_inverse) =
            (step(&V_MUL_F64, &[x, estimate]), step(&V_MUL_F64, &[estimate, half]));
        let error = step(&V_FMA_F64, &[-half_inverse, root, half]);
        let [mut root, half_inverse] =
            [root, half_inverse].map(|value| step(&V_FMA_F64, &[value, error, value]));
        for _ in 0..2 {
            let residual = step(&V_FMA_F64, &[-root, root, x]);
            root = step(&V_FMA_F64, &[residual, half_inverse, root]);
        }
        let root = step(&V_LDEXP_F64, &[root, down]);
        let is_own_root = self.compare("_class_f64", x, ZERO_OR_INFINITE.into());
        self.choose(result, is_own_root, x, root);
    }
}
