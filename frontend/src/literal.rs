//! What the spelling of a number, a character or a string means (C17 6.4.4 and 6.4.5).

use crate::diagnostic::{Reporter, Warning};
use crate::token::Token;
use crate::types::Floating;
use minicc_mid::fold;

/// Converting is quadratic in the length. A `double` is decided by its first 768 digits.
const MAX_NUMBER_LENGTH: usize = 16384;

pub enum Number {
    Integer { value: u64, is_decimal: bool, is_unsigned: bool, longs: usize, is_imaginary: bool },
    Floating { bits: u64, ty: Floating, is_imaginary: bool, is_written_as_zero: bool },
}

pub fn number(spelling: &str) -> Result<Number, String> {
    if spelling.len() > MAX_NUMBER_LENGTH {
        return Err(format!("number is longer than {MAX_NUMBER_LENGTH} characters"));
    }
    if spelling.contains('\'') {
        return number(&spelling.replace('\'', ""));
    }
    let (radix, prefix, exponent_mark) = match spelling.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2, ['p', 'P']),
        [b'0', b'b' | b'B', ..] => (2, 2, ['e', 'E']),
        _ => (10, 0, ['e', 'E']),
    };
    let body = &spelling[prefix..];
    let is_mantissa = |c: char| c == '.' || c.is_digit(radix.max(10));
    let (mantissa, rest) = body.split_at(body.find(|c| !is_mantissa(c)).unwrap_or(body.len()));
    let exponent =
        rest.strip_prefix(exponent_mark).map(|it| it.strip_prefix(['+', '-']).unwrap_or(it));
    if exponent.is_none() && !mantissa.contains('.') {
        return integer(
            mantissa,
            if radix == 10 && body.starts_with('0') { 8 } else { radix },
            rest,
        );
    }
    let suffix =
        exponent.map_or(rest, |digits| digits.trim_start_matches(|c: char| c.is_ascii_digit()));
    if exponent.is_some_and(|digits| digits.len() == suffix.len()) {
        return Err("exponent has no digits".into());
    }
    if radix == 16 && exponent.is_none() {
        return Err("hexadecimal floating constant needs an exponent".into());
    }
    let (letters, is_imaginary) = without_imaginary_mark(suffix);
    let ty = match &letters[..] {
        "" | "f64" | "f32x" => Floating::Double,
        "f" | "f32" => Floating::Float,
        "l" => Floating::LongDouble,
        "f16" => Floating::Half,
        "bf16" => Floating::BFloat,
        _ => return Err(format!("invalid suffix '{suffix}' on floating constant")),
    };
    let bits = fold::parse_float(ty.ir(), &spelling[..spelling.len() - suffix.len()]);
    let bits = bits.ok_or("invalid floating constant")?;
    let is_written_as_zero = mantissa.trim_matches(['0', '.']).is_empty();
    Ok(Number::Floating { bits, ty, is_imaginary, is_written_as_zero })
}

fn integer(digits: &str, radix: u32, suffix: &str) -> Result<Number, String> {
    let (letters, is_imaginary) = without_imaginary_mark(suffix);
    let is_known = matches!(&letters[..], "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu");
    if !is_known || suffix.contains('l') && suffix.contains('L') {
        return Err(format!("invalid suffix '{suffix}' on integer constant"));
    }
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "integer constant is too large for any type".into(),
        _ => format!("invalid digit in base-{radix} constant"),
    })?;
    let (is_unsigned, longs) = (letters.contains('u'), letters.matches('l').count());
    Ok(Number::Integer { value, is_decimal: radix == 10, is_unsigned, longs, is_imaginary })
}

/// A suffix in lower case, and whether it had GNU's `i` or `j`.
fn without_imaginary_mark(suffix: &str) -> (String, bool) {
    let mut letters = suffix.to_ascii_lowercase();
    let is_imaginary = letters.find(['i', 'j']).map(|at| letters.remove(at)).is_some();
    (letters, is_imaginary)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    fn of(literal: Token) -> Self {
        match literal.name.bytes() {
            [b'u', b'8', ..] => Encoding::Utf8,
            [b'u', ..] => Encoding::Utf16,
            [b'U', ..] => Encoding::Utf32,
            [b'L', ..] => Encoding::Wide,
            _ => Encoding::Plain,
        }
    }

    /// The bytes in one code unit.
    pub fn width(self) -> usize {
        match self {
            Encoding::Plain | Encoding::Utf8 => 1,
            Encoding::Utf16 => 2,
            Encoding::Utf32 | Encoding::Wide => 4,
        }
    }

    fn push_unit(self, unit: u32, out: &mut Vec<u8>) {
        out.extend_from_slice(&unit.to_le_bytes()[..self.width()]);
    }

    fn push_char(self, character: char, out: &mut Vec<u8>) {
        match self.width() {
            1 => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            2 => out
                .extend(character.encode_utf16(&mut [0; 2]).iter().flat_map(|it| it.to_le_bytes())),
            _ => self.push_unit(character.into(), out),
        }
    }
}

/// Adjacent string literals as the target's bytes, without the final zero.
pub fn string(pieces: &[Token], report: &Reporter) -> (Vec<u8>, Encoding) {
    let prefixed = || pieces.iter().filter(|&&piece| Encoding::of(piece) != Encoding::Plain);
    let encoding = prefixed().next().map_or(Encoding::Plain, |&piece| Encoding::of(piece));
    if let Some(other) = prefixed().find(|&&piece| Encoding::of(piece) != encoding) {
        report.error(other.loc, "cannot join string literals with different prefixes");
    }
    let mut bytes = Vec::new();
    pieces.iter().for_each(|&piece| decode(piece, encoding, &mut bytes, report));
    (bytes, encoding)
}

/// The same, where only a narrow string makes sense.
pub fn bytes(pieces: &[Token], report: &Reporter) -> Vec<u8> {
    let (bytes, encoding) = string(pieces, report);
    if encoding.width() > 1 {
        report.error(pieces[0].loc, "a wide string is not allowed here");
    }
    bytes
}

/// The same, for the compiler's own use.
pub fn text(pieces: &[Token], report: &Reporter) -> String {
    String::from_utf8_lossy(&bytes(pieces, report)).into_owned()
}

pub fn character(literal: Token, char_is_signed: bool, report: &Reporter) -> (i64, Encoding) {
    let (encoding, mut bytes) = (Encoding::of(literal), Vec::new());
    decode(literal, encoding, &mut bytes, report);
    let join = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
    let value = match bytes[..] {
        [] => {
            report.error(literal.loc, "empty character constant");
            0
        }
        [byte] if char_is_signed && encoding == Encoding::Plain => i64::from(byte as i8),
        _ if bytes.len() == encoding.width() => bytes.iter().rev().fold(0, join).into(),
        _ if encoding == Encoding::Plain => {
            report.warn(
                Warning::Multichar,
                literal.loc,
                "character constant has several characters",
            );
            (bytes.iter().fold(0, join) as i32).into()
        }
        _ => {
            report.error(literal.loc, "character constant does not fit in its type");
            0
        }
    };
    (value, encoding)
}

fn decode(literal: Token, encoding: Encoding, out: &mut Vec<u8>, report: &Reporter) {
    let spelling = literal.name.bytes();
    let open = memchr::memchr2(b'"', b'\'', spelling).unwrap_or(0);
    let mut rest = &spelling[open + 1..spelling.len() - 1];
    loop {
        let (plain, escape) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
        if encoding.width() == 1 {
            // Whatever encoding the file is in, its bytes pass through.
            out.extend_from_slice(plain);
        } else if let Ok(text) = str::from_utf8(plain) {
            text.chars().for_each(|character| encoding.push_char(character, out));
        } else {
            report.error(literal.loc, "a wide literal must be written in UTF-8");
        }
        let [_, escape @ ..] = escape else { return };
        rest = &escape[decode_escape(escape, literal, encoding, out, report)..];
    }
}

/// Decodes what follows a backslash, and gives its length.
fn decode_escape(
    escape: &[u8],
    literal: Token,
    encoding: Encoding,
    out: &mut Vec<u8>,
    report: &Reporter,
) -> usize {
    let (start, radix, most) = match escape[0] {
        b'0'..=b'7' => (0, 8, 3),
        b'x' => (1, 16, usize::MAX),
        b'u' => (1, 16, 4),
        b'U' => (1, 16, 8),
        letter => {
            let known = memchr::memchr(letter, b"abeEfnrtv\\'\"?");
            if known.is_none() {
                let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                report.warn(Warning::UnknownEscapeSequence, literal.loc, message);
            }
            encoding.push_unit(
                known.map_or(letter, |at| b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?"[at]).into(),
                out,
            );
            return 1;
        }
    };
    let digits =
        escape[start..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let count = digits.clone().count();
    let value =
        digits.fold(0u64, |value, digit| value.saturating_mul(radix.into()) | u64::from(digit));
    if matches!(escape[0], b'u' | b'U') {
        // C17 6.4.3p2 keeps the basic characters out.
        let is_allowed = |&character: &char| {
            count == most && (character >= '\u{a0}' || "$@`".contains(character))
        };
        match char::from_u32(value as u32).filter(is_allowed) {
            Some(character) => encoding.push_char(character, out),
            None => report.error(literal.loc, "invalid universal character name"),
        }
        return start + count;
    }
    if count == 0 {
        report.error(literal.loc, "\\x is not followed by a hexadecimal digit");
    } else if value >> (8 * encoding.width()) != 0 {
        report.error(literal.loc, "escape sequence is out of range");
    }
    encoding.push_unit(value as u32, out);
    start + count
}
