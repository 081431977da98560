//! Loads a kernel's arguments, and the hidden ones, with as few instructions as will cover them.

use super::super::SGPR;
use super::super::opcodes::*;
use super::Gpu;
use super::memory::words_suffix;
use crate::machine::*;
use minicc_mid::ir::Op;
use std::collections::BTreeMap;

/// What one scalar load can take.
const WINDOWS: [u32; 5] = [1, 2, 4, 8, 16];

/// The registers that are to be loaded, by the number of their first word.
pub type Fields = BTreeMap<u32, Part>;

impl Gpu<'_> {
    /// Scalar loads take whole aligned words, so a smaller field is then cut out of its word.
    pub fn field(&mut self, fields: &mut Fields, result: Part, offset: u32, bytes: u32) {
        if bytes >= 4 {
            fields.insert(offset / 4, result);
            return;
        }
        let word = *fields.entry(offset / 4).or_insert_with(|| self.out.machine.new_vreg(SGPR));
        match offset % 4 {
            0 => self.binary(result, Op::And, [word.into(), ((1 << (8 * bytes)) - 1).into()]),
            skipped => self.binary(result, Op::LShr, [word.into(), (8 * skipped).into()]),
        }
    }

    /// Puts the loads before all else. They read none of the bytes from `limit` on.
    pub fn load_fields(&mut self, mut fields: Fields, base: Part, limit: u32) {
        let mut code = Vec::new();
        while let Some((&first, _)) = fields.first_key_value() {
            // Starting at an even word keeps pairs aligned.
            let start = first - first % 2;
            let widest = WINDOWS.into_iter().rfind(|words| start + words <= limit / 4).unwrap_or(1);
            let (&last, part) = fields.range(..start + widest).last().expect("the first fits");
            let needed = last + u32::from(part.class.width) - start;
            let words =
                WINDOWS.into_iter().find(|&words| words >= needed).expect("the widest does");

            let window = self.out.machine.new_vreg(Class { width: words as u8, ..SGPR });
            let offset = Operand::Imm((4 * start).into());
            code.push((
                &S_LOAD,
                vec![words_suffix(words as u8), window.write(), base.read(), offset],
            ));
            let (mut parts, mut next) = (Vec::new(), start);
            while next < start + words {
                let part = fields.remove(&next).unwrap_or_else(|| self.out.machine.new_vreg(SGPR));
                parts.push(part.write());
                next += u32::from(part.class.width);
            }
            code.push((&SPLIT, parts.into_iter().chain([window.read()]).collect()));
        }
        code.into_iter().rev().for_each(|(opcode, operands)| self.out.emit_first(opcode, operands));
    }
}
