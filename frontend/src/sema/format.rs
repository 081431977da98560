//! `-Wformat`: checks the arguments of `printf` and its like against the format (C17 7.21.6.1).

use super::library::string_literal;
use super::{Sema, Typed};
use crate::diagnostic::Warning;
use crate::tree::{Object, Storage};
use crate::types::{Floating, Rank, Type};
use std::slice::Iter;

impl<'a> Sema<'a> {
    pub fn check_format(&self, function: &Object<'a>, arguments: &[Typed<'a>]) {
        let standard = match function.symbol_name() {
            _ if function.storage.get() != Storage::External => None,
            "printf" => Some((1, 2)),
            "fprintf" | "sprintf" | "dprintf" => Some((2, 3)),
            "snprintf" => Some((3, 4)),
            _ => None,
        };
        let Some((format, first @ 1..)) = function.details.get().format.or(standard) else {
            return;
        };
        let (Some(&format), Some(rest)) =
            (arguments.get(format as usize - 1), arguments.get(first as usize - 1..))
        else {
            return;
        };
        // Arguments by number are POSIX's, and are not checked.
        let Some(text) = string_literal(format)
            .filter(|text| self.report.wants(Warning::Format) && !text.contains(&b'$'))
        else {
            return;
        };
        let (text, mut rest) = (String::from_utf8_lossy(text), rest.iter());
        let mut remaining = &text[..];
        while let Some((_, conversion)) = remaining.split_once('%') {
            match self.check_conversion(conversion, &mut rest) {
                Ok(length) => remaining = &conversion[length..],
                Err(message) => return self.report.warn(Warning::Format, format.loc, message),
            }
        }
        if let Some(extra) = rest.next() {
            self.report.warn(Warning::Format, extra.loc, "the format does not use this argument");
        }
    }

    /// Checks the conversion that `text` starts with, after its `%`, and gives its length.
    fn check_conversion(
        &self,
        text: &str,
        arguments: &mut Iter<Typed<'a>>,
    ) -> Result<usize, String> {
        let after_width =
            text.trim_start_matches(|c: char| "-+ #'.*".contains(c) || c.is_ascii_digit());
        let after_size = after_width.trim_start_matches(['h', 'l', 'j', 'z', 't', 'L']);
        let letter =
            after_size.chars().next().ok_or("the format ends in an incomplete conversion")?;
        let (size, spelling) = (
            &after_width[..after_width.len() - after_size.len()],
            &text[..text.len() - after_size.len() + letter.len_utf8()],
        );
        let invalid = || format!("'%{spelling}' is not a valid conversion");
        let wanted = if matches!(letter, '%' | 'm') {
            None
        } else {
            Some(self.conversion_type(size, letter).ok_or_else(invalid)?)
        };
        for wanted in spelling.matches('*').map(|_| self.types.int).chain(wanted) {
            let argument = arguments
                .next()
                .ok_or_else(|| format!("there is no argument for '%{spelling}'"))?;
            let passed = if argument.ty.is_integer() {
                self.promoted_type(argument)
            } else {
                self.argument_type(argument.ty)
            };
            if !suits(passed, wanted) {
                self.report.warn(
                    Warning::Format,
                    argument.loc,
                    format!(
                        "'%{spelling}' needs '{wanted}', but the argument is '{}'",
                        argument.ty
                    ),
                );
            }
        }
        Ok(spelling.len())
    }

    fn conversion_type(&self, size: &str, letter: char) -> Option<Type<'a>> {
        let types = &self.types;
        let rank = match size {
            "hh" => Rank::Char,
            "h" => Rank::Short,
            "" => Rank::Int,
            "l" => Rank::Long,
            "ll" | "L" => Rank::LongLong,
            "j" => types.sized(8, true).integer()?.0,
            "z" | "t" => types.size.integer()?.0,
            _ => return None,
        };
        Some(match (letter, size) {
            ('d' | 'i' | 'u' | 'o' | 'x' | 'X' | 'b', _) => {
                types.integer(rank.max(Rank::Int), matches!(letter, 'd' | 'i'))
            }
            ('n', _) => types.pointer(types.integer(rank, true)),
            ('c', "" | "l") => types.int,
            ('s', "") => types.pointer(types.char),
            ('s', "l") => types.pointer(types.unsigned),
            ('p', "") => types.pointer(types.void),
            (_, "" | "l") if "aAeEfFgG".contains(letter) => types.floating(Floating::Double),
            (_, "L") if "aAeEfFgG".contains(letter) => types.floating(Floating::LongDouble),
            _ => return None,
        })
    }
}

/// A difference of sign does not count.
fn suits<'a>(passed: Type<'a>, wanted: Type<'a>) -> bool {
    match (passed.pointee(), wanted.pointee()) {
        (Some(from), Some(to)) => to.is_void() || from.is_integer() && from.size() == to.size(),
        _ if wanted.is_integer() => {
            passed.integer().map(|it| it.0) == wanted.integer().map(|it| it.0)
        }
        _ => passed.is_like(wanted),
    }
}
