//! Decoding and running the scalar ALU's instructions.

use super::formula::{Formula, Kind, MAX_SOURCES, Shape};
use super::scalar_table::lookup;
use crate::amdgcn::registers::{EXEC, SCC, Span};
use crate::amdgcn::text::{Operand, Operands};
use crate::amdgcn::wave::{Noisy, Wave, World};

type Function = dyn Fn(&[u64; MAX_SOURCES]) -> (u64, bool);

pub struct Operation {
    shape: Shape,
    function: Box<Function>,
}

pub fn op<Sources, F: Formula<Sources>>(formula: F) -> Operation {
    Operation { shape: F::SHAPE, function: Box::new(move |bits| formula.apply(|at| bits[at])) }
}

pub struct ScalarAlu {
    operation: Operation,
    sources: Vec<Operand>,
    result: Option<Span>,
    /// Where `s_and_saveexec` and its like put the old EXEC.
    saved_exec: Option<Span>,
    /// A comparison can hide noise in both worlds, so any noise in its operands counts.
    is_comparison: bool,
}

impl ScalarAlu {
    pub fn copy(result: Span, source: Operand) -> Self {
        Self::new(op(|a: u64| a), vec![source], Some(result))
    }

    fn new(operation: Operation, sources: Vec<Operand>, result: Option<Span>) -> Self {
        Self { operation, sources, result, saved_exec: None, is_comparison: false }
    }

    pub fn decode(name: &str, operands: &mut Operands) -> Result<Option<Self>, String> {
        // The forms with a 16-bit immediate, and those that work on EXEC, reuse the plain ones.
        let has_immediate = ["s_movk_", "s_cmovk_", "s_cmpk_", "s_addk_", "s_mulk_"];
        let has_immediate = has_immediate.iter().any(|prefix| name.starts_with(prefix));
        let plain = match name {
            "s_movk_i32" => "s_mov_b32".to_owned(),
            "s_cmovk_i32" => "s_cmov_b32".to_owned(),
            _ if has_immediate => name.replacen("k_", "_", 1),
            _ => name.replacen("_saveexec", "", 1),
        };
        let Some(operation) = lookup(&plain) else { return Ok(None) };
        let Shape { sources: kinds, value, flag } = operation.shape;
        let result = value.map(|kind| operands.scalar_result(kind.words())).transpose()?;
        let mut alu = Self::new(operation, Vec::new(), result);
        alu.is_comparison = name.starts_with("s_cmp");
        if let (Some(saved), true) = (result, name.contains("_saveexec")) {
            (alu.saved_exec, alu.result) = (result, Some(Span::new(EXEC, saved.count)));
            operands.writes |= Span::new(EXEC, saved.count);
        }
        // These read their destination as their last operand.
        let updates =
            ["s_cmov", "s_bitset", "s_addk", "s_mulk"].iter().any(|p| name.starts_with(p));
        let implied = alu.result.filter(|_| updates || alu.saved_exec.is_some());
        for &kind in kinds {
            alu.sources.push(match (kind, operands.remaining(), implied) {
                (Kind::Flag, ..) => operands.implied(Span::new(SCC, 1)),
                (_, 0, Some(destination)) => operands.implied(destination),
                (_, 1, _) if has_immediate => {
                    let bits = operands.integer()? as u16;
                    Operand::Constant(if name.ends_with("u32") {
                        bits.into()
                    } else {
                        bits as i16 as u64
                    })
                }
                _ => operands.scalar(kind)?,
            });
        }
        if flag {
            operands.writes |= Span::new(SCC, 1);
        }
        Ok(Some(alu))
    }

    pub fn execute(&self, wave: &mut Wave) {
        let (mut inputs, mut noise) = ([0; MAX_SOURCES], 0);
        for (input, source) in inputs.iter_mut().zip(&self.sources) {
            let value = source.scalar(wave);
            *input = value.bits;
            noise |= value.noise;
        }
        let (bits, flag) = (self.operation.function)(&inputs);
        let (other_bits, other_flag) = match noise {
            0 => (bits, flag),
            _ => self.in_second_world(wave, flag),
        };
        if let Some(saved) = self.saved_exec {
            wave.set_scalar(saved, Noisy::defined(wave.exec()));
        }
        if let Some(result) = self.result {
            wave.set_scalar(result, Noisy { bits, noise: bits ^ other_bits });
        }
        if self.operation.shape.flag {
            let noise = (flag ^ other_flag).into();
            wave.set_scalar(Span::new(SCC, 1), Noisy { bits: flag.into(), noise });
        }
    }

    fn in_second_world(&self, wave: &mut Wave, first_flag: bool) -> (u64, bool) {
        let mut inputs = [0; MAX_SOURCES];
        for (input, source) in inputs.iter_mut().zip(&self.sources) {
            *input = source.scalar(wave).in_world(World::Second);
        }
        if let Some(noisy) = self.sources.iter().find_map(|source| source.noisy_register(wave, 0)) {
            let (origin, scc) = (wave.origin(noisy), Span::new(SCC, 1));
            let written = self.result.into_iter().chain(self.operation.shape.flag.then_some(scc));
            written.for_each(|span| wave.blame(span, origin));
        }
        if self.is_comparison { (0, !first_flag) } else { (self.operation.function)(&inputs) }
    }
}
