//! Decoding a vector instruction's operands and modifiers into the parts that `vector` runs.

use super::dpp::Dpp;
use super::formula::{Kind, Shape};
use super::vector::{Field, Operation, Part, Rest, Source, VectorAlu};
use super::vector_table::{lookup, saturating};
use crate::amdgcn::registers::{EXEC, Span, VCC};
use crate::amdgcn::text::{Operand, Operands, Written};

impl VectorAlu {
    pub fn decode(name: &str, operands: &mut Operands) -> Result<Option<Self>, String> {
        let Some(name) = name.strip_prefix("v_") else { return Ok(None) };
        let packed = name.strip_prefix("pk_");
        let plain = packed.unwrap_or(name).replacen("cmpx_", "cmp_", 1);
        let Some(operation) = lookup(&plain) else { return Ok(None) };
        let (operation, clamps) = with_clamp(&plain, operation, operands.flag("clamp"))?;
        let (parts, masks, dpp) = (Vec::new(), Vec::new(), Dpp::decode(operands)?);
        let mut alu = Self { operation, parts, masks, clamps, dpp, writes_part: false };
        match packed {
            Some(_) => alu.decode_packed(&plain, operands)?,
            None if name.starts_with("fma_mix") => alu.decode_mixed(name, operands)?,
            None => alu.decode_plain(name, operands)?,
        }
        Ok(Some(alu))
    }

    fn decode_plain(&mut self, name: &str, operands: &mut Operands) -> Result<(), String> {
        let Shape { sources: kinds, value, flag } = self.operation.shape;
        let mask_words = operands.chip.mask_words();
        let (is_high, half) = (value.is_some() && operands.high_half(), operands.half);
        let result = value.map(|kind| operands.vector_result(kind.words())).transpose()?;
        let result = result.unwrap_or_default();
        // A newer `v_cmpx` writes only EXEC.
        if flag && (value.is_some() || operands.remaining() > kinds.len()) {
            self.masks.push(operands.scalar_result(mask_words)?);
        }
        if name.starts_with("cmpx_") {
            self.masks.push(Span::new(EXEC, mask_words));
            operands.writes |= Span::new(EXEC, mask_words);
        }
        let halves = operands.list("op_sel", 0)?;
        let mut sources = Vec::new();
        for (at, &kind) in kinds.iter().enumerate() {
            let written = match (kind, operands.remaining()) {
                (Kind::LaneNumber, _) => Operand::Constant(0).into(),
                (Kind::Flag, 0) => operands.implied(Span::new(VCC, mask_words)).into(),
                (Kind::Flag, _) if mask_words == 2 => operands.scalar(Kind::Unsigned64)?.into(),
                (Kind::Flag, _) => operands.scalar(Kind::Integer32)?.into(),
                (_, 0) if name.starts_with("fmac") => {
                    operands.half = half;
                    Written { high: is_high, ..operands.implied(result).into() }
                }
                _ => operands.source(kind, kind.words())?,
            };
            let field = match selected_field(operands.setting(&format!("src{at}_sel")))? {
                Field::WHOLE if written.high || (halves[at] == 1 && kind.bits() == 16) => {
                    Field::half(1)
                }
                field => field,
            };
            sources.push(Source { written, kind, field });
        }

        let mut field = selected_field(operands.setting("dst_sel"))?;
        let mut rest = match operands.setting("dst_unused") {
            Some("UNUSED_PAD") => Rest::Zero,
            Some("UNUSED_SEXT") => Rest::Sign,
            _ => Rest::Keep,
        };
        self.writes_part = field != Field::WHOLE;
        // The 16-bit instructions that came with `op_sel` keep the other half. Older ones zero it.
        let is_newer =
            (kinds.len() == 3 && !name.contains("legacy")) || matches!(name, "add_i16" | "sub_i16");
        if (is_newer || operands.chip.splits_registers)
            && value.is_some_and(|kind| kind.bits() == 16)
        {
            (field, rest) = (Field::half(halves[kinds.len()] | usize::from(is_high)), Rest::Keep);
            self.writes_part = field.shift != 0;
        }
        self.parts.push(Part { sources, result, field, rest });
        Ok(())
    }

    /// `v_pk_*`: the plain instruction on each half of a register, or on each register of a pair.
    fn decode_packed(&mut self, plain: &str, operands: &mut Operands) -> Result<(), String> {
        let Shape { sources: kinds, value, flag } = self.operation.shape;
        let bits = value.map(Kind::bits).filter(|&bits| bits <= 32 && !flag && kinds.len() <= 3);
        let bits = bits.ok_or("this instruction has no packed form")?;
        let words = bits as usize / 16;
        let result = operands.vector_result(words)?;
        let is_move = plain == "mov_b32";
        let kinds = if is_move { &[Kind::Integer32; 2] } else { kinds };
        let written = kinds.iter().map(|&kind| operands.source(kind, words));
        let written: Vec<Written> = written.collect::<Result<_, _>>()?;
        let halves = [operands.list("op_sel", 0)?, operands.list("op_sel_hi", 1)?];
        let negated = [operands.list("neg_lo", 0)?, operands.list("neg_hi", 0)?];
        self.writes_part = halves[1][0] == 1;
        for side in 0..2 {
            let source = |at: usize, half: usize| {
                let mut written = Written { neg: negated[side][at] == 1, ..written[at] };
                if words == 2 {
                    written.operand = word_of(written.operand, half);
                }
                let field = if words == 2 { Field::WHOLE } else { Field::half(half) };
                Source { written, kind: kinds[at], field }
            };
            let sources = match is_move {
                true => vec![source(side, halves[0][side])],
                false => (0..kinds.len()).map(|at| source(at, halves[side][at])).collect(),
            };
            let (result, field) = match words {
                2 => (Span::new(result.first + side, 1), Field::WHOLE),
                _ => (result, Field::half(side)),
            };
            let rest = if side == 0 { Rest::Zero } else { Rest::Keep };
            self.parts.push(Part { sources, result, field, rest });
        }
        Ok(())
    }

    /// `v_fma_mix*`: `op_sel_hi` marks the sources that are halves, and `op_sel` picks which.
    fn decode_mixed(&mut self, name: &str, operands: &mut Operands) -> Result<(), String> {
        let result = operands.vector_result(1)?;
        let (halves, is_half) = (operands.list("op_sel", 0)?, operands.list("op_sel_hi", 0)?);
        let sources = (0..3).map(|at| {
            let (kind, field) = match is_half[at] {
                0 => (Kind::Float32, Field::WHOLE),
                _ => (Kind::Float16, Field::half(halves[at])),
            };
            Ok(Source { written: operands.source(kind, 1)?, kind, field })
        });
        let sources = sources.collect::<Result<_, String>>()?;
        let field = match name {
            "fma_mixlo_f16" => Field::half(0),
            "fma_mixhi_f16" => Field::half(1),
            _ => Field::WHOLE,
        };
        self.writes_part = is_half[0] == 1;
        self.parts.push(Part { sources, result, field, rest: Rest::Keep });
        Ok(())
    }
}

/// `clamp` limits a float to the range 0 to 1, and makes an integer sum saturate.
fn with_clamp(name: &str, operation: Operation, clamp: bool) -> Result<(Operation, bool), String> {
    if !clamp || operation.shape.value.is_some_and(Kind::is_float) {
        return Ok((operation, clamp));
    }
    Ok((saturating(name).ok_or("the simulator does not know 'clamp' on this instruction")?, false))
}

/// One word of a pair. A constant fills only the low one.
fn word_of(pair: Operand, word: usize) -> Operand {
    match (pair, word) {
        (Operand::Registers(span), _) => Operand::Registers(Span::new(span.first + word % 2, 1)),
        (constant, 0) => constant,
        _ => Operand::Constant(0),
    }
}

/// The field that an SDWA selector names.
fn selected_field(selector: Option<&str>) -> Result<Field, String> {
    let byte = |which: u32| Field { shift: 8 * which, bits: 8 };
    Ok(match selector {
        None | Some("DWORD") => Field::WHOLE,
        Some("WORD_0") => Field::half(0),
        Some("WORD_1") => Field::half(1),
        Some("BYTE_0") => byte(0),
        Some("BYTE_1") => byte(1),
        Some("BYTE_2") => byte(2),
        Some("BYTE_3") => byte(3),
        Some(other) => return Err(format!("'{other}' is not part of a register")),
    })
}
