//! `s_load`: whole words of global memory into scalar registers.

use super::Global;
use crate::amdgcn::alu::Kind;
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::{Operand, Operands};
use crate::amdgcn::wave::{Noisy, Origin, Wave};

pub struct ScalarLoad {
    result: Span,
    base: Operand,
    /// Unsigned, unlike the immediate.
    index: Operand,
    immediate: i64,
}

impl ScalarLoad {
    pub fn decode(name: &str, operands: &mut Operands) -> Result<Option<Self>, String> {
        let words = match name.strip_prefix("s_load_") {
            Some("dword" | "b32") => 1,
            Some("dwordx2" | "b64") => 2,
            Some("dwordx4" | "b128") => 4,
            Some("dwordx8" | "b256") => 8,
            Some("dwordx16" | "b512") => 16,
            _ => return Ok(None),
        };
        let (result, base) = (operands.scalar_result(words)?, operands.scalar(Kind::Unsigned64)?);
        let (index, immediate) = match operands.scalar(Kind::Integer32)? {
            Operand::Constant(offset) => (Operand::Constant(0), (offset as i32).into()),
            register => (register, operands.number("offset")?.unwrap_or(0)),
        };
        Ok(Some(Self { result, base, index, immediate }))
    }

    /// A compiler may round the size up, so bytes past the object's end are only undefined. So are
    /// those that the kernel has written, since the scalar cache does not see vector stores.
    pub fn execute(&self, wave: &mut Wave, global: &Global) -> Result<(), String> {
        let [base, index] = [self.base, self.index].map(|part| part.defined(wave, "an address"));
        let address = base?.wrapping_add(index?).wrapping_add_signed(self.immediate);
        if !address.is_multiple_of(4) {
            return Err(format!("a scalar load's address {address:#x} is misaligned"));
        }
        let (available, stale) = (global.memory.rest(address)?, global.written_bytes(address));
        for (word, register) in self.result.registers().enumerate() {
            let mut value = Noisy::default();
            for (at, shift) in (4 * word..).zip([0, 8, 16, 24]) {
                match available.get(at) {
                    Some(&byte) if stale >> at & 1 == 0 => value.bits |= u64::from(byte) << shift,
                    _ => value.noise |= 0xff << shift,
                }
            }
            wave.set_scalar(Span::new(register, 1), value);
            if value.noise != 0 {
                wave.blame(Span::new(register, 1), Origin::ScalarLoad { line: wave.line });
            }
        }
        Ok(())
    }
}
