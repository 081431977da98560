//! `printf` formats (C17 7.21.6.1).
//!
//! This file decides which bytes of the argument list each conversion takes, as the target would.
//! Turning a number into digits is left to `fish_printf`.

use fish_printf::{Arg, printf_c_locale};
use minicc_mid::ir::Type;

/// The widest field. C promises 4095; a bound keeps a stray `*` from exhausting the host.
const MAX_FIELD: usize = 1 << 24;

/// The arguments after the format, taken one by one.
pub trait Values {
    fn pointer_type(&self) -> Type;
    fn scalar(&mut self, ty: Type) -> Result<u64, String>;
    /// No more than its first `most` bytes.
    fn string(&mut self, most: u64) -> Result<Vec<u8>, String>;
}

pub fn format(mut template: &[u8], values: &mut dyn Values) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    loop {
        text.extend(take_while(&mut template, |byte| byte != b'%'));
        let Some(rest) = template.strip_prefix(b"%") else { return Ok(text) };
        template = rest;
        text.extend(Conversion::parse(&mut template, values)?.convert(values)?);
    }
}

struct Conversion<'t> {
    flags: String,
    width: usize,
    precision: Option<usize>,
    length: &'t [u8],
    letter: u8,
}

impl<'t> Conversion<'t> {
    fn parse(template: &mut &'t [u8], values: &mut dyn Values) -> Result<Self, String> {
        let mut flags = take_while(template, |b| b"-+ #0".contains(&b)).escape_ascii().to_string();
        let width = count(template, values)?;
        if width < 0 {
            flags.push('-');
        }
        let width = width.unsigned_abs() as usize;
        let mut precision = None;
        if let Some(rest) = template.strip_prefix(b".") {
            *template = rest;
            precision = usize::try_from(count(template, values)?).ok();
        }
        let length = take_while(template, |byte| b"hljztL".contains(&byte));
        let &letter = template.split_off_first().ok_or("the format ends inside a conversion")?;
        if width > MAX_FIELD || (letter != b's' && precision > Some(MAX_FIELD)) {
            return Err(format!("a field is wider than {MAX_FIELD} bytes"));
        }
        Ok(Self { flags, width, precision, length, letter })
    }

    fn convert(&self, values: &mut dyn Values) -> Result<Vec<u8>, String> {
        match (self.letter, self.length) {
            (b'%', b"") => Ok(vec![b'%']),
            (b'c', b"") => Ok(self.pad(&[values.scalar(Type::I8)? as u8])),
            (b's', b"") => {
                Ok(self.pad(&values.string(self.precision.map_or(u64::MAX, |n| n as u64))?))
            }
            (b'p', b"") => Ok(match values.scalar(values.pointer_type())? {
                0 => self.pad(b"(nil)"),
                address => self.pad(format!("{address:#x}").as_bytes()),
            }),
            (b'd' | b'i', _) => {
                let (ty, bits) = self.integer(values)?;
                self.number(Arg::SInt(ty.sign_extend(bits), 64))
            }
            (b'u' | b'o' | b'x' | b'X', _) => self.number(Arg::UInt(self.integer(values)?.1)),
            (letter, b"" | b"l" | b"L") if b"aefg".contains(&letter.to_ascii_lowercase()) => {
                self.number(Arg::Float(f64::from_bits(values.scalar(Type::F64)?)))
            }
            _ => Err(self.unsupported()),
        }
    }

    fn integer(&self, values: &mut dyn Values) -> Result<(Type, u64), String> {
        let ty = match self.length {
            b"hh" => Type::I8,
            b"h" => Type::I16,
            b"" => Type::I32,
            b"l" | b"z" | b"t" => values.pointer_type(),
            b"ll" | b"j" => Type::I64,
            _ => return Err(self.unsupported()),
        };
        Ok((ty, values.scalar(ty)?))
    }

    fn number(&self, value: Arg) -> Result<Vec<u8>, String> {
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let conversion = format!("%{}*{precision}{}", self.flags, char::from(self.letter));
        let mut text = String::new();
        printf_c_locale(&mut text, &*conversion, &mut [Arg::SInt(self.width as i64, 64), value])
            .map_err(|_| self.unsupported())?;
        Ok(text.into_bytes())
    }

    fn pad(&self, text: &[u8]) -> Vec<u8> {
        let spaces = &vec![b' '; self.width.saturating_sub(text.len())];
        if self.flags.contains('-') { [text, spaces].concat() } else { [spaces, text].concat() }
    }

    fn unsupported(&self) -> String {
        let (length, letter) = (self.length.escape_ascii(), self.letter.escape_ascii());
        format!("the conversion '%{length}{letter}' is not supported")
    }
}

/// A width or precision: digits, or a `*` that takes an argument.
fn count(template: &mut &[u8], values: &mut dyn Values) -> Result<i64, String> {
    if let Some(rest) = template.strip_prefix(b"*") {
        *template = rest;
        return Ok(Type::I32.sign_extend(values.scalar(Type::I32)?));
    }
    let digits = take_while(template, |byte| byte.is_ascii_digit()).iter();
    Ok(digits.fold(0, |n: i64, digit| n.saturating_mul(10).saturating_add((digit - b'0').into())))
}

fn take_while<'t>(text: &mut &'t [u8], wanted: impl Fn(u8) -> bool) -> &'t [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count());
    *text = rest;
    taken
}
