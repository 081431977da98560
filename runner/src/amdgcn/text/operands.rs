//! An instruction's operands and modifiers, which a decoder takes one by one.
//!
//! Taking a register records it as read or written, so no decoder can forget to. Whatever is left
//! over at the end is something that the simulator does not know, and so an error.

use super::{Symbols, split_outside};
use crate::amdgcn::alu::Kind;
use crate::amdgcn::chip::Chip;
use crate::amdgcn::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::amdgcn::registers::{NULL, RegisterSet, Span};
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Registers(Span),
    Constant(u64),
}

/// A source operand with the modifiers written around it.
#[derive(Clone, Copy)]
pub struct Written {
    pub operand: Operand,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    /// As in `v0.h`.
    pub high: bool,
}

impl From<Operand> for Written {
    fn from(operand: Operand) -> Self {
        Self { operand, neg: false, abs: false, sext: false, high: false }
    }
}

pub struct Operands<'a> {
    pub chip: &'static Chip,
    pub text: &'a str,
    /// The number of the instruction.
    pub index: usize,
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    /// Set if the next register is used only in one half: the high one, if true.
    pub half: Option<bool>,
    operands: VecDeque<&'a str>,
    modifiers: Vec<&'a str>,
    symbols: &'a Symbols<'a>,
}

impl<'a> Operands<'a> {
    /// Commas separate the operands. The words after the last one are modifiers.
    pub fn new(text: &'a str, index: usize, chip: &'static Chip, symbols: &'a Symbols) -> Self {
        let mut operands = VecDeque::from(split_outside(text, |c| c == ','));
        let mut modifiers = split_outside(operands.pop_back().unwrap_or(""), char::is_whitespace);
        if !modifiers.is_empty() {
            operands.push_back(modifiers.remove(0));
        }
        let (reads, writes) = Default::default();
        Self { chip, text, index, reads, writes, half: None, operands, modifiers, symbols }
    }

    pub fn finish(&self) -> Result<(), String> {
        match self.operands.iter().chain(&self.modifiers).next() {
            Some(extra) => {
                Err(format!("the simulator does not know '{extra}' on this instruction"))
            }
            None => Ok(()),
        }
    }

    pub fn remaining(&self) -> usize {
        self.operands.len()
    }

    /// For an instruction that has only modifiers.
    pub fn all_are_modifiers(&mut self) {
        self.modifiers.extend(self.operands.drain(..));
    }

    /// For a hint, whose operands change nothing but speed.
    pub fn discard(&mut self) {
        self.operands.clear();
        self.modifiers.clear();
    }

    /// Takes the `.l` or `.h` off the next operand, and says whether it was `.h`.
    pub fn high_half(&mut self) -> bool {
        self.half = self.operands.front_mut().and_then(strip_half);
        self.half == Some(true)
    }

    /// Records an operand that the instruction reads without naming it.
    pub fn implied(&mut self, span: Span) -> Operand {
        self.reads = self.reads | self.touched(span);
        Operand::Registers(span)
    }

    pub fn scalar_result(&mut self, words: usize) -> Result<Span, String> {
        if self.operands.pop_front_if(|text| *text == "null").is_some() {
            return Ok(Span::new(NULL, words.min(2)));
        }
        let span = self.registers(false, &[words])?;
        self.writes = self.writes | self.touched(span);
        Ok(span)
    }

    pub fn vector_result(&mut self, words: usize) -> Result<Span, String> {
        let span = self.registers(true, &[words])?;
        self.writes = self.writes | self.touched(span);
        Ok(span)
    }

    /// Vector registers that are read, as many as one of the `widths`.
    pub fn vector(&mut self, widths: &[usize]) -> Result<Span, String> {
        let span = self.registers(true, widths)?;
        self.reads = self.reads | self.touched(span);
        Ok(span)
    }

    /// A source that is no vector register, and has no modifiers.
    pub fn scalar(&mut self, kind: Kind) -> Result<Operand, String> {
        let text = self.next()?;
        match self.operand(text, kind, kind.words())? {
            Operand::Registers(span) if span.is_vector() => Err(format!("'{text}' is not scalar")),
            operand => Ok(operand),
        }
    }

    /// Takes the operand `off` if it comes next.
    pub fn off(&mut self) -> bool {
        self.operands.pop_front_if(|text| *text == "off").is_some()
    }

    pub fn integer(&mut self) -> Result<i64, String> {
        let text = self.next()?;
        self.symbols.evaluate(text)
    }

    /// A vector instruction's source of `words` registers, or a constant of the `kind`.
    pub fn source(&mut self, kind: Kind, words: usize) -> Result<Written, String> {
        let mut text = self.next()?;
        let mut unwrap = |open: &str, close: &str| {
            let inner = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
            // The minus sign of a number is part of it.
            let is_number = |rest: &&str| open == "-" && rest.starts_with(char::is_numeric);
            inner.filter(|rest| !is_number(rest)).map(|inner| text = inner).is_some()
        };
        let neg = unwrap("-", "") || unwrap("neg(", ")");
        let abs = unwrap("|", "|") || unwrap("abs(", ")");
        let sext = unwrap("sext(", ")");
        self.half = strip_half(&mut text);
        let high = self.half == Some(true);
        Ok(Written { operand: self.operand(text, kind, words)?, neg, abs, sext, high })
    }

    /// Takes the modifier `name`.
    pub fn flag(&mut self, name: &str) -> bool {
        let found = self.modifiers.iter().position(|&modifier| modifier == name);
        found.map(|at| self.modifiers.remove(at)).is_some()
    }

    /// Takes the modifier `name:VALUE` or `name(VALUE)`.
    pub fn setting(&mut self, name: &str) -> Option<&'a str> {
        let value = |modifier: &'a str| {
            let rest = modifier.strip_prefix(name)?;
            rest.strip_prefix(':').or_else(|| rest.strip_prefix('(')?.strip_suffix(')'))
        };
        let at = self.modifiers.iter().position(|modifier| value(modifier).is_some())?;
        value(self.modifiers.remove(at))
    }

    pub fn number(&mut self, name: &str) -> Result<Option<i64>, String> {
        self.setting(name).map(|text| self.symbols.evaluate(text)).transpose()
    }

    /// Takes a modifier such as `op_sel:[0,1]`. What it leaves out is `default`.
    pub fn list(&mut self, name: &str, default: usize) -> Result<[usize; 4], String> {
        let mut list = [default; 4];
        let items =
            self.setting(name).into_iter().flat_map(|s| s.trim_matches(['[', ']']).split(','));
        for (slot, item) in list.iter_mut().zip(items) {
            *slot = self.symbols.evaluate(item)? as usize % 4;
        }
        Ok(list)
    }

    fn touched(&mut self, span: Span) -> RegisterSet {
        self.half.take().map_or(span.into(), |high| RegisterSet::halves(span, high))
    }

    fn next(&mut self) -> Result<&'a str, String> {
        self.operands.pop_front().ok_or_else(|| "an operand is missing".to_owned())
    }

    fn registers(&mut self, vector: bool, widths: &[usize]) -> Result<Span, String> {
        let text = self.next()?;
        let fits = |span: &Span| span.is_vector() == vector && widths.contains(&span.count);
        let bank = if vector { "vector" } else { "scalar" };
        let expected = || format!("expected {} {bank} register(s), not '{text}'", widths[0]);
        Span::parse(text).filter(fits).ok_or_else(expected)
    }

    fn operand(&mut self, text: &str, kind: Kind, words: usize) -> Result<Operand, String> {
        if let Some(span) = Span::parse(text) {
            if span.count != words {
                return Err(format!("expected {words} register(s), not '{text}'"));
            }
            return Ok(self.implied(span));
        }
        let is_float = text.contains('.') && !text.starts_with('.');
        Ok(Operand::Constant(match (text, text.parse()) {
            ("null", _) => 0,
            // As 32-bit operands these read as zero: only their high words are set.
            ("src_shared_base" | "shared_base", _) => LDS_APERTURE,
            ("src_private_base" | "private_base", _) => SCRATCH_APERTURE,
            (_, Ok(number)) if is_float => kind.float_constant(number),
            _ => kind.integer_constant(self.symbols.operand(text, self.index)?),
        }))
    }
}

fn strip_half(text: &mut &str) -> Option<bool> {
    let is_high = text.ends_with(".h");
    *text = text.strip_suffix(if is_high { ".h" } else { ".l" })?;
    Some(is_high)
}
