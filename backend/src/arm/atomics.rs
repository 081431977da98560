//! Selects atomic operations. Each is a loop that no spill may interrupt, so it is selected as text,
//! as inline assembly is.

use super::register;
use super::select::Arm;
use crate::Target;
use crate::machine::*;
use minicc_mid::ir::*;

impl Arm<'_> {
    /// A loop of exclusive accesses. The address is in r6, the old contents come to r0, and the
    /// operands are in r2 and r4; the high half of an `i64` is in the next register.
    pub fn atomic(&mut self, value: Value) -> Result<(), Error> {
        let ty = self.func.ty(value);
        let size = match ty {
            Type::I8 => "b",
            Type::I16 => "h",
            Type::I32 => "",
            Type::I64 if self.target == Target::ArmLinux => "d",
            _ => return self.out.unsupported("an atomic operation on a float or on 8 bytes"),
        };
        let halves = 0..ty.bytes().div_ceil(4);
        let registers =
            |first| halves.clone().map(|half| format!("r{}, ", first + half)).collect::<String>();
        let each_half = |line: &dyn Fn(u32) -> String| {
            halves.clone().map(|half| line(half) + "\n\t").collect::<String>()
        };
        let update = |mnemonics: [&str; 2]| {
            each_half(&|half| {
                format!("{}\tr{}, r{half}, r{}", mnemonics[half as usize], 4 + half, 2 + half)
            })
        };
        let body = match self.func[value] {
            Inst::Atomic { op: AtomicOp::Exchange, .. } => {
                each_half(&|half| format!("mov\tr{}, r{}", 4 + half, 2 + half))
            }
            Inst::Atomic { op: AtomicOp::Add, .. } => update(["adds", "adc"]),
            Inst::Atomic { op: AtomicOp::And, .. } => update(["and"; 2]),
            Inst::Atomic { op: AtomicOp::Or, .. } => update(["orr"; 2]),
            Inst::Atomic { op: AtomicOp::Xor, .. } => update(["eor"; 2]),
            _ => {
                let unused_bits = 32 - ty.bits().min(32);
                each_half(&|half| {
                    format!(
                        "eor\tip, r{half}, r{}\n\tlsls\tip, ip, #{unused_bits}\n\tbne\t2f",
                        2 + half
                    )
                })
            }
        };
        let (old, new) = (registers(0), registers(4));
        let text = format!(
            "1:\tldrex{size}\t{old}[r6]\n\t{body}strex{size}\tip, {new}[r6]\n\tcmp\tip, #0\n\tbne\t1b\n2:"
        );

        let mut operands: Vec<_> =
            halves.map(|half| register(4 + half as u8).written().implicit()).collect();
        operands.extend(self.pinned_words(value, 0).map(Operand::written));
        for (&arg, first) in self.func[value].operands().iter().zip([6, 2, 4]) {
            operands.extend(self.pinned_words(arg, first));
        }
        self.text(text, operands);
        Ok(())
    }
}
