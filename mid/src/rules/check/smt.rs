//! Asks z3 for inputs on which an instance is wrong.
//!
//! z3's floats have a single NaN, so every value is a bit vector, and is read as a float only by
//! arithmetic. Node `n` has its bits in `vn`; `un` says that it is unspecified, and `an` that it is
//! a NaN which arithmetic made. This mirrors `sample`, which confirms any counterexample.

use super::instance::*;
use super::sample::try_inputs;
use crate::analysis::FloatKinds;
use crate::fold;
use crate::ir::{FastMath, Op, Type};

/// Ends the answer for each instance.
pub const SEPARATOR: &str = "end-of-answer";
/// In z3's own units of work, which unlike time are the same on every machine. About 0.1 s.
const WORK_LIMIT: u32 = 400_000;

pub fn script(instance: &Instance) -> String {
    let mut lines = vec![format!("(reset)(set-option :rlimit {WORK_LIMIT})")];
    for (id, node) in instance.nodes.iter().enumerate() {
        let (value, unspecified, any_nan) = match &node.kind {
            Kind::Input(_) => (None, "false".into(), "false".into()),
            Kind::Bits(bits) => (Some(literal(node.ty, *bits)), "false".into(), "false".into()),
            Kind::Op(op, flags, operands) => {
                let node = Operation { instance, id, op: *op, operands };
                (node.value(), node.unspecified(*flags), node.any_nan())
            }
        };
        let sort = format!("(_ BitVec {})", node.ty.bits());
        lines.push(value.map_or(format!("(declare-const v{id} {sort})"), |value| {
            format!("(define-const v{id} {sort} {value})")
        }));
        lines.push(format!(
            "(define-const u{id} Bool {unspecified})(define-const a{id} Bool {any_nan})"
        ));
    }
    lines.extend(
        instance
            .assumptions
            .iter()
            .map(|assumption| format!("(assert {})", assumed(instance, assumption))),
    );

    let (before, after) = (instance.before, instance.after);
    let mut agrees = format!("(= v{before} v{after})");
    if instance.nodes[before].ty.is_float() {
        let (old, new) = (float(instance, before), float(instance, after));
        let ignores_sign = instance.flags.contains(FastMath::NSZ);
        let are_zeros = format!("(and {ignores_sign} (fp.isZero {old}) (fp.isZero {new}))");
        agrees = format!(
            "(ite a{before} (fp.isNaN {new}) (and (not a{after}) (or {agrees} {are_zeros})))"
        );
    }
    lines.push(format!("(assert (and (not u{before}) (or u{after} (not {agrees}))))(check-sat)"));
    lines.extend(
        instance.inputs().map(|(id, ..)| format!("(eval (bv2int v{id}) :completion true)")),
    );
    lines.join("\n") + &format!("\n(echo \"{SEPARATOR}\")\n")
}

/// Whether the instance was proved; or, if it was refuted, how it is wrong.
pub fn read_answer(instance: &Instance, answer: &str) -> Result<bool, String> {
    let mut words = answer.split_whitespace();
    match words.next() {
        Some("unsat") => Ok(true),
        Some("sat") => {
            try_inputs(instance, &words.map_while(|word| word.parse().ok()).collect::<Vec<_>>())
                .map(|_| false)
        }
        _ => Ok(false),
    }
}

fn literal(ty: Type, bits: u64) -> String {
    format!("(_ bv{bits} {})", ty.bits())
}

/// Converts bits, an integer or another float to the float type `ty`.
fn to_float(ty: Type, function: &str) -> String {
    let exponent_bits = fold::infinity(ty).count_ones();
    format!("(_ {function} {exponent_bits} {})", ty.bits() - exponent_bits)
}

fn float(instance: &Instance, id: Id) -> String {
    format!("({} v{id})", to_float(instance.nodes[id].ty, "to_fp"))
}

fn assumed(instance: &Instance, assumption: &Assumption) -> String {
    match *assumption {
        Assumption::Holds(id) => format!("(= v{id} #b1)"),
        Assumption::ZeroBits(value, mask) => {
            format!("(= (bvand v{value} v{mask}) {})", literal(instance.nodes[value].ty, 0))
        }
        Assumption::ExactReciprocal(id) => {
            let (x, one) = (
                float(instance, id),
                format!("({} RNE 1.0)", to_float(instance.nodes[id].ty, "to_fp")),
            );
            format!(
                "(let ((r (fp.div RTP {one} {x}))) (and (= r (fp.div RTN {one} {x})) (or (fp.isNormal r) (fp.isSubnormal r))))"
            )
        }
        Assumption::Never(kinds, id) => {
            let tests = kinds.iter().map(|kind| match kind {
                FloatKinds::NAN => "(fp.isNaN x)",
                FloatKinds::INFINITE => "(fp.isInfinite x)",
                FloatKinds::NEGATIVE => "(and (fp.isNegative x) (not (fp.isZero x)))",
                FloatKinds::MINUS_ZERO => "(and (fp.isNegative x) (fp.isZero x))",
                _ => "(and (fp.isPositive x) (fp.isZero x))",
            });
            format!(
                "(let ((x {})) (not (or false {})))",
                float(instance, id),
                tests.collect::<String>()
            )
        }
    }
}

struct Operation<'a> {
    instance: &'a Instance<'a>,
    id: Id,
    op: Op,
    operands: &'a [Id],
}

impl Operation<'_> {
    fn types(&self) -> (Type, Type) {
        (self.instance.nodes[self.id].ty, self.instance.nodes[self.operands[0]].ty)
    }

    fn each(&self, name: impl Fn(Id) -> String) -> [String; 3] {
        std::array::from_fn(|index| self.operands.get(index).map_or(String::new(), |&id| name(id)))
    }

    /// None for an operation that is not modelled: the solver may then give it any value.
    fn value(&self) -> Option<String> {
        let ((ty, from), [a, b, c]) = (self.types(), self.each(|id| format!("v{id}")));
        let (width, sign) = (ty.bits(), literal(ty, ty.sign_bit()));
        let binary = |name: &str| format!("({name} {a} {b})");
        let truth = |test: String| format!("(ite {test} #b1 #b0)");
        let resized = |bits: &str, from: u32| match from > width {
            true => format!("((_ extract {} 0) {bits})", width - 1),
            false => format!("((_ zero_extend {}) {bits})", width - from),
        };
        let high_product = |extend| {
            format!(
                "((_ extract {} {width}) (bvmul ((_ {extend} {width}) {a}) ((_ {extend} {width}) {b})))",
                2 * width - 1
            )
        };
        let bit = |index: u32| format!("((_ extract {index} {index}) {a})");
        let first_one = |order: &dyn Fn(u32) -> u32| {
            let test = |rest, count: u32| {
                format!("(ite (= {} #b1) {} {rest})", bit(order(count)), literal(ty, count.into()))
            };
            (0..width).rev().fold(literal(ty, width.into()), test)
        };
        Some(match self.op {
            Op::IAdd | Op::PtrAdd => binary("bvadd"),
            Op::ISub | Op::IMul => binary(&self.op.name().replacen('i', "bv", 1)),
            Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::And | Op::Or | Op::Xor => {
                binary(&format!("bv{}", self.op.name()))
            }
            Op::Shl | Op::LShr | Op::AShr => {
                format!("(bv{} {a} {})", self.op.name(), resized(&b, 32))
            }
            Op::ShlByte | Op::LShrByte | Op::AShrByte => {
                format!("(bv{} {a} (bvand {b} #x000000ff))", self.op.name().trim_end_matches('b'))
            }
            Op::ClampByte => {
                format!(
                    "(ite (bvslt {a} #x00000000) #x00000000 (ite (bvslt {a} #x000000ff) {a} #x000000ff))"
                )
            }
            Op::SLt | Op::SLe | Op::ULt | Op::ULe => {
                truth(binary(&format!("bv{}", self.op.name())))
            }
            Op::IEq => truth(binary("=")),
            Op::INe => truth(binary("distinct")),
            Op::UMulH => high_product("zero_extend"),
            Op::SMulH => high_product("sign_extend"),
            Op::Clz => first_one(&|count| width - 1 - count),
            Op::Ctz => first_one(&|count| count),
            Op::Popcnt => format!(
                "(bvadd {})",
                (0..width).map(|index| resized(&bit(index), 1)).collect::<String>()
            ),
            Op::BSwap if width > 8 => format!(
                "(concat {})",
                (0..width / 8)
                    .map(|it| format!("((_ extract {} {}) {a})", 8 * it + 7, 8 * it))
                    .collect::<String>()
            ),
            Op::Carry => truth(format!("(bvugt {a} (bvnot {b}))")),
            Op::AddC => format!("(bvadd {a} {b} {})", resized(&c, 1)),
            Op::SubB => format!("(bvsub (bvsub {a} {b}) {})", resized(&c, 1)),
            Op::Select => format!("(ite (= {a} #b1) {b} {c})"),
            Op::ZExt | Op::Trunc | Op::Bitcast | Op::BSwap => resized(&a, from.bits()),
            Op::SExt => format!("((_ sign_extend {}) {a})", width - from.bits()),
            Op::Pair | Op::Pack => format!("(concat {b} {a})"),
            Op::High => format!("((_ extract 63 32) {a})"),
            Op::FNeg => format!("(bvxor {a} {sign})"),
            Op::FAbs => format!("(bvand {a} (bvnot {sign}))"),
            Op::FCopySign => format!("(bvor (bvand {a} (bvnot {sign})) (bvand {b} {sign}))"),
            _ if ty == Type::I1 => truth(self.float_value()?),
            _ if ty.is_int() => self.float_value()?,
            _ => format!(
                "(let ((r {})) (ite (fp.isNaN r) (bvnot {sign}) (fp.to_ieee_bv r)))",
                self.float_value()?
            ),
        })
    }

    fn float_value(&self) -> Option<String> {
        let ((ty, from), first) = (self.types(), self.operands[0]);
        let [a, b, c] =
            self.each(|id| if from.is_float() { float(self.instance, id) } else { String::new() });
        let extreme = |less: &str, preferred: &str| {
            format!(
                "(ite (or (fp.isNaN {a}) ({less} {b} {a}) (and (fp.eq {a} {b}) ({preferred} {b}))) {b} {a})"
            )
        };
        Some(match self.op {
            Op::FDiv if self.instance.may_use_reciprocal(self.id) => {
                format!("(fp.mul RNE {a} (fp.div RNE ({} RNE 1.0) {b}))", to_float(ty, "to_fp"))
            }
            Op::Fma if !self.instance.may_round_product(self.id) => {
                format!("(fp.fma RNE {a} {b} {c})")
            }
            Op::Fma | Op::FMulAdd => format!("(fp.add RNE (fp.mul RNE {a} {b}) {c})"),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FSqrt => {
                format!("(fp.{} RNE {a} {b})", &self.op.name()[1..])
            }
            Op::FMin => extreme("fp.lt", "fp.isNegative"),
            Op::FMax => extreme("fp.gt", "fp.isPositive"),
            Op::FEq => format!("(fp.eq {a} {b})"),
            Op::FNe => format!("(not (fp.eq {a} {b}))"),
            Op::FLt => format!("(fp.lt {a} {b})"),
            Op::FLe => format!("(fp.leq {a} {b})"),
            Op::FUnord => format!("(or (fp.isNaN {a}) (fp.isNaN {b}))"),
            Op::FExt | Op::FTrunc => format!("({} RNE {a})", to_float(ty, "to_fp")),
            Op::SIToFP => format!("({} RNE v{first})", to_float(ty, "to_fp")),
            Op::UIToFP => format!("({} RNE v{first})", to_float(ty, "to_fp_unsigned")),
            Op::FPToSI => format!("((_ fp.to_sbv {}) RTZ {a})", ty.bits()),
            Op::FPToUI => format!("((_ fp.to_ubv {}) RTZ {a})", ty.bits()),
            _ => return None,
        })
    }

    fn unspecified(&self, flags: FastMath) -> String {
        let ((ty, from), [a, b, _]) = (self.types(), self.each(|id| format!("v{id}")));
        let [first, second, third] = self.each(|id| format!("u{id}"));
        let mut reasons = match self.op {
            Op::Select => return format!("(or {first} (ite (= {a} #b1) {second} {third}))"),
            Op::Shl | Op::LShr | Op::AShr => {
                format!("(bvuge {b} {})", literal(Type::I32, ty.bits().into()))
            }
            Op::UDiv | Op::URem => format!("(= {b} {})", literal(ty, 0)),
            Op::SDiv | Op::SRem => {
                format!(
                    "(= {b} {}) (and (= {a} {}) (= {b} {}))",
                    literal(ty, 0),
                    literal(ty, ty.sign_bit()),
                    literal(ty, ty.mask())
                )
            }
            Op::FPToSI | Op::FPToUI => {
                let whole = format!(
                    "({} RNE (fp.roundToIntegral RTZ {}))",
                    to_float(Type::F64, "to_fp"),
                    float(self.instance, self.operands[0])
                );
                let (low, high) = if self.op == Op::FPToSI {
                    (ty.sign_bit(), ty.sign_bit().into())
                } else {
                    (0, 1u128 << ty.bits())
                };
                let bound =
                    |number: String| format!("({} RNE {number})", to_float(Type::F64, "to_fp"));
                format!(
                    "(not (and (fp.geq {whole} {}) (fp.lt {whole} {})))",
                    bound(format!("(- {low}.0)")),
                    bound(format!("{high}.0"))
                )
            }
            _ => String::new(),
        };
        let floats = self
            .operands
            .iter()
            .filter(|_| from.is_float())
            .chain(ty.is_float().then_some(&self.id));
        for value in floats.map(|&id| float(self.instance, id)) {
            for (_, test) in [(FastMath::NNAN, "isNaN"), (FastMath::NINF, "isInfinite")]
                .iter()
                .filter(|it| flags.contains(it.0))
            {
                reasons += &format!("(fp.{test} {value})");
            }
        }
        format!("(or {first} {second} {third} {reasons})")
    }

    fn any_nan(&self) -> String {
        let [first, second, third] = self.each(|id| format!("a{id}"));
        match self.op {
            _ if !self.types().0.is_float() => "false".into(),
            Op::Select => format!("(ite (= v{} #b1) {second} {third})", self.operands[0]),
            Op::FNeg | Op::FAbs | Op::FCopySign | Op::Bitcast => first,
            _ => format!("(fp.isNaN {})", float(self.instance, self.id)),
        }
    }
}
