//! Gives numbers and strings their types (C17 6.4.4 and 6.4.5).

use super::{Checked, Sema, Typed};
use crate::diagnostic::Warning;
use crate::literal::{self, Encoding, Number};
use crate::name::Name;
use crate::options::Standard;
use crate::tree::{Datum, Definition, ExprKind, Image, Storage, Traits};
use crate::types::{Length, Rank, Type};
use minicc_mid::fold;

impl<'a> Sema<'a> {
    pub fn number(&mut self, spelling: Name<'a>) -> Checked<Typed<'a>> {
        if let Some(known) = self.numbers.get(spelling) {
            return Ok(self.node(known.kind, known.ty));
        }
        let (number, is_plain) = self.new_number(spelling)?;
        if is_plain {
            self.numbers.set(spelling, Some(number));
        }
        Ok(number)
    }

    /// Also tells whether it is a mere constant that drew no warning.
    fn new_number(&self, spelling: Name<'a>) -> Checked<(Typed<'a>, bool)> {
        let mut is_in_range = true;
        let (real, is_imaginary) = match literal::number(spelling.text())
            .or_else(|message| self.fail(message))?
        {
            Number::Floating { bits, ty, is_imaginary, is_written_as_zero } => {
                let (is_huge, ty) = (bits == fold::infinity(ty.ir()), self.types.floating(ty));
                if is_huge || bits == 0 && !is_written_as_zero {
                    is_in_range = false;
                    let (problem, result) =
                        if is_huge { ("large", "infinity") } else { ("small", "zero") };
                    self.warn(
                        Warning::LiteralRange,
                        format!("the constant is too {problem} for '{ty}', and becomes {result}"),
                    );
                }
                (self.constant(ty, bits), is_imaginary)
            }
            // C17 6.4.4.1p5: the first type in which the value fits.
            Number::Integer { value, is_decimal, is_unsigned, longs, is_imaginary } => {
                let may_be_unsigned = |rank| {
                    is_unsigned
                        || !is_decimal
                        || rank == Rank::Long && self.options.standard == Standard::C89
                };
                let candidates = [Rank::Int, Rank::Long, Rank::LongLong][longs..]
                    .iter()
                    .flat_map(|&rank| [(rank, true), (rank, false)]);
                let ty = candidates
                    .filter(
                        |&(rank, is_signed)| {
                            if is_signed { !is_unsigned } else { may_be_unsigned(rank) }
                        },
                    )
                    .map(|(rank, is_signed)| self.types.integer(rank, is_signed))
                    .find(|ty| {
                        u128::from(value) >> (8 * ty.bytes() - u64::from(ty.is_signed())) == 0
                    });
                (
                    self.constant(ty.unwrap_or(self.types.integer(Rank::LongLong, false)), value),
                    is_imaginary,
                )
            }
        };
        Ok(if is_imaginary {
            (
                self.compose(&[self.constant(real.ty, 0), real], self.types.complex(real.ty), &[]),
                false,
            )
        } else {
            (real, is_in_range)
        })
    }

    pub fn unit_type(&self, encoding: Encoding) -> Type<'a> {
        match encoding {
            Encoding::Plain | Encoding::Utf8 => self.types.char,
            _ => self
                .types
                .sized(encoding.width() as u64, encoding == Encoding::Wide && self.is_gpu()),
        }
    }

    /// The array that holds a string and its final zero. Equal strings share one.
    pub fn string(&mut self, mut bytes: Vec<u8>, encoding: Encoding) -> Typed<'a> {
        bytes.resize(bytes.len() + encoding.width(), 0);
        let (bytes, size) = (self.list(&bytes), bytes.len() as u64);
        let ty = self
            .types
            .array(self.unit_type(encoding), Length::Fixed(size / encoding.width() as u64));
        let fresh = self.new_object(None, ty, Storage::Private);
        fresh.add(Traits::STRING);
        fresh.definition.set(Definition::Data(
            self.arena.alloc(Image { size, contents: self.list(&[(0, Datum::Bytes(bytes))]) }),
        ));
        let object = *self.strings.entry((bytes, encoding.width())).or_insert(fresh);
        self.node(ExprKind::Object(object), ty)
    }
}
