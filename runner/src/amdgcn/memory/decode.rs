//! Decoding the `global_`, `flat_`, `scratch_` and `ds_` instructions.

use super::access::{Access, Atomic, Effect, Piece, Space};
use super::atomic;
use crate::amdgcn::alu::Kind;
use crate::amdgcn::chip::Chip;
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::{Operand, Operands};

type Decoded = Result<Option<Access>, String>;

/// The size in bytes and the effect of a load, from the end of its name.
fn load(suffix: &str, chip: &Chip) -> Option<(usize, Effect)> {
    let (suffix, half) = split_half(suffix);
    if half.is_some() && !chip.splits_registers {
        return None;
    }
    let (size, signed) = match suffix {
        "ubyte" | "u8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "ushort" | "u16" | "b16" => (2, false),
        "sshort" | "i16" => (2, true),
        _ => (whole_words(suffix)?, false),
    };
    Some((size, Effect::Load { signed, half }))
}

fn store(suffix: &str) -> Option<(usize, Effect)> {
    let (suffix, half) = split_half(suffix);
    let size = match suffix {
        "byte" | "b8" => 1,
        "short" | "b16" => 2,
        _ => whole_words(suffix)?,
    };
    Some((size, Effect::Store { shift: half.unwrap_or(0) }))
}

/// Takes `d16` or `d16_hi` off either end, and gives the lowest bit of the half that it names.
fn split_half(suffix: &str) -> (&str, Option<u32>) {
    let found = [("d16_hi", 16), ("d16", 0)].into_iter().find_map(|(word, shift)| {
        let rest = suffix.strip_prefix(word).or_else(|| suffix.strip_suffix(word))?;
        Some((rest.trim_matches('_'), Some(shift)))
    });
    found.unwrap_or((suffix, None))
}

/// If the data is only in one half of a register that has halves: whether that is the high one.
fn half_used(effect: &Effect, size: usize, chip: &Chip) -> Option<bool> {
    match *effect {
        Effect::Load { half, .. } => half.map(|shift| shift != 0),
        Effect::Store { shift } if size <= 2 && chip.splits_registers => Some(shift != 0),
        _ => None,
    }
}

fn whole_words(suffix: &str) -> Option<usize> {
    match suffix {
        "dword" | "b32" => Some(4),
        "dwordx2" | "b64" => Some(8),
        "dwordx3" | "b96" => Some(12),
        "dwordx4" | "b128" => Some(16),
        _ => None,
    }
}

fn atomic_size(ty: &str) -> usize {
    if ty.ends_with("64") { 8 } else { 4 }
}

impl Access {
    pub fn decode(name: &str, operands: &mut Operands) -> Decoded {
        match name.split_once('_') {
            Some(("global", rest)) => decode_vector(Space::Global, rest, operands),
            Some(("flat", rest)) => decode_vector(Space::Flat, rest, operands),
            Some(("scratch", rest)) => decode_vector(Space::Scratch, rest, operands),
            Some(("ds", rest)) if rest.starts_with("read") || rest.starts_with("write") => {
                decode_lds(rest, operands)
            }
            Some(("ds", rest)) => decode_lds_atomic(rest, operands),
            _ => Ok(None),
        }
    }
}

/// `[RESULT,] ADDRESS, [DATA,] [BASE]`, where a flat access has no scalar base.
fn decode_vector(space: Space, name: &str, operands: &mut Operands) -> Decoded {
    let [sc0, glc, ..] =
        ["sc0", "glc", "sc1", "nt", "slc", "dlc"].map(|policy| operands.flag(policy));
    let found = match name.split_once('_') {
        Some(("load", suffix)) => load(suffix, operands.chip),
        Some(("store", suffix)) => store(suffix),
        Some(("atomic", suffix)) => atomic::respell(suffix).and_then(|(stem, ty)| {
            let (none, combine) = (Span::default(), atomic::lookup(stem, &ty)?);
            let expected = (stem == "cmpswap").then_some(none);
            Some((
                atomic_size(&ty),
                Effect::Atomic(Atomic { combine, operand: none, expected, result: none }),
            ))
        }),
        _ => None,
    };
    let Some((size, mut effect)) = found else { return Ok(None) };
    let words = size.div_ceil(4);
    let has_result = match effect {
        Effect::Load { .. } => true,
        Effect::Store { .. } => false,
        Effect::Atomic(_) => sc0 || glc,
    };
    let half = half_used(&effect, size, operands.chip);
    operands.half = half.filter(|_| has_result);
    let loaded = if has_result { operands.vector_result(words)? } else { Span::default() };
    let vector_base = if operands.off() { Span::default() } else { operands.vector(&[1, 2])? };
    let registers = match &mut effect {
        Effect::Load { .. } => loaded,
        Effect::Store { .. } => {
            operands.half = half;
            operands.vector(&[words])?
        }
        Effect::Atomic(Atomic { operand, expected, result, .. }) => {
            let data = operands.vector(&[if expected.is_some() { 2 * words } else { words }])?;
            (*operand, *result) = (Span::new(data.first, words), loaded);
            *expected = expected.map(|_| Span::new(data.first + words, words));
            data
        }
    };
    let has_base = space != Space::Flat && !operands.off();
    let (kind, address_words) = match space {
        Space::Scratch => (Kind::Integer32, vector_base.count.min(1)),
        _ => (Kind::Unsigned64, if has_base { 1 } else { 2 }),
    };
    if vector_base.count != address_words {
        return Err(format!("the address should be {address_words} vector register(s)"));
    }
    let scalar_base = if has_base { operands.scalar(kind)? } else { Operand::Constant(0) };
    let pieces = vec![Piece { offset: operands.number("offset")?.unwrap_or(0), registers }];
    Ok(Some(Access { space, vector_base, scalar_base, size, effect, pieces }))
}

fn lds_access(vector_base: Span, size: usize, effect: Effect, pieces: Vec<Piece>) -> Decoded {
    let scalar_base = Operand::Constant(0);
    Ok(Some(Access { space: Space::Lds, vector_base, scalar_base, size, effect, pieces }))
}

fn decode_lds(name: &str, operands: &mut Operands) -> Decoded {
    let Some((verb, suffix)) = name.split_once('_') else { return Ok(None) };
    let is_load = verb.starts_with("read");
    let Some((size, effect)) = (if is_load { load(suffix, operands.chip) } else { store(suffix) })
    else {
        return Ok(None);
    };
    // The two offsets of a paired access count elements, or rows of 64 of them.
    let (names, unit): (&[&str], _) = match verb.trim_start_matches(char::is_alphabetic) {
        "" => (&["offset"], 1),
        "2" => (&["offset0", "offset1"], size as i64),
        "2st64" => (&["offset0", "offset1"], size as i64 * 64),
        _ => return Ok(None),
    };
    let words = size.div_ceil(4);
    let half = half_used(&effect, size, operands.chip);
    operands.half = half.filter(|_| is_load);
    let result = is_load.then(|| operands.vector_result(words * names.len())).transpose()?;
    let address = operands.vector(&[1])?;
    let pieces = names.iter().enumerate().map(|(at, name)| {
        let registers = match result {
            Some(result) => Span::new(result.first + at * words, words),
            None => {
                operands.half = half;
                operands.vector(&[words])?
            }
        };
        Ok(Piece { offset: operands.number(name)?.unwrap_or(0).wrapping_mul(unit), registers })
    });
    lds_access(address, size, effect, pieces.collect::<Result<_, String>>()?)
}

fn decode_lds_atomic(name: &str, operands: &mut Operands) -> Decoded {
    let Some((stem, ty)) = name.rsplit_once('_') else { return Ok(None) };
    let (stem, returns) = stem.strip_suffix("_rtn").map_or((stem, false), |stem| (stem, true));
    let Some(combine) = atomic::lookup(stem, ty) else { return Ok(None) };
    let size = atomic_size(ty);
    let result = if returns { operands.vector_result(size / 4)? } else { Span::default() };
    let address = operands.vector(&[1])?;
    let count = if stem.starts_with("cmp") { 2 } else { 1 };
    let mut data =
        (0..count).map(|_| operands.vector(&[size / 4])).collect::<Result<Vec<_>, _>>()?;
    // Of all the compare-and-swaps, only this one takes the expected value first.
    if stem == "cmpst" {
        data.reverse();
    }
    let (operand, expected) = (data[0], data.get(1).copied());
    let piece = Piece { offset: operands.number("offset")?.unwrap_or(0), registers: operand };
    lds_access(
        address,
        size,
        Effect::Atomic(Atomic { combine, operand, expected, result }),
        vec![piece],
    )
}
