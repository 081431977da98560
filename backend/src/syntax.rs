//! How every target's assembly spells names, labels, strings and the start of an instruction.

use crate::machine::{MInst, Operand, RegOperand};
use minicc_mid::ir::*;
use std::fmt::{self, Display, Write, from_fn};

/// These start the notes that `Settings::note_origins` asks for: one before each instruction, with its
/// location and its virtual registers, and one after each function.
pub const NOTE: char = '\u{1}';

pub const END_NOTE: char = '\u{2}';

/// A name as the assembler must see it, so that nothing in it is taken for syntax.
pub fn symbol_name(name: &str) -> impl Display {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
    from_fn(move |f| {
        match name.bytes().all(is_plain) && !name.starts_with(|first: char| first.is_ascii_digit())
        {
            true => f.write_str(name),
            false => write!(
                f,
                "\"{}\"",
                name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n")
            ),
        }
    })
}

/// `name`, `name+4` or `name-4`.
pub fn symbol_plus(name: &str, addend: i64) -> impl Display {
    from_fn(move |f| {
        if addend == 0 {
            symbol_name(name).fmt(f)
        } else {
            write!(f, "{}{addend:+}", symbol_name(name))
        }
    })
}

/// The label of a block in the function numbered `function`.
pub fn label(function: Symbol, block: Block) -> impl Display {
    from_fn(move |f| write!(f, ".LBB{}_{}", function.as_u32(), block.as_u32()))
}

/// Starts an instruction's line.
pub fn mnemonic(
    f: &mut impl Write,
    inst: &MInst,
    spelling: impl Fn(&'static str) -> &'static str,
) -> fmt::Result {
    f.write_char('\t')?;
    spelling(inst.opcode.name)
        .chars()
        .try_for_each(|capital| f.write_char(capital.to_ascii_lowercase()))?;
    match inst.operands.first() {
        Some(Operand::Suffix(suffix)) => f.write_str(spelling(suffix)),
        _ => Ok(()),
    }
}

/// The operands that follow the mnemonic.
pub fn written_operands(inst: &MInst) -> impl Iterator<Item = &Operand> {
    inst.operands.iter().filter(|operand| {
        !matches!(operand, Operand::Suffix(_) | Operand::Reg(RegOperand { is_implicit: true, .. }))
    })
}

/// Octal escapes have three digits at most, so unlike hexadecimal ones they swallow no neighbour.
pub fn quoted(bytes: &[u8]) -> String {
    let mut line = String::with_capacity(4 * bytes.len() + 2);
    line.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => line.push(byte.into()),
            _ => line.extend(
                [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]
                    .map(char::from),
            ),
        }
    }
    line + "\""
}
