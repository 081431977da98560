//! The builtins that count bits, check for overflow, and classify and compare floats.

use super::build::Setup;
use super::convert::Purpose;
use super::{Checked, Sema, Typed, library};
use crate::ast::BinaryOp::{self, *};
use crate::ast::LogicalOp;
use crate::literal::{self, Number};
use crate::types::{Floating, Qualifiers, Rank, Type};
use minicc_mid::fold;
use minicc_mid::ir::Op;

#[derive(Clone, Copy)]
pub enum Builtin {
    Count(Count, Rank),
    ByteSwap(u64),
    /// Operands of any types, unless it names one. With `stores`, the last points to the result.
    Overflow {
        op: BinaryOp,
        of: Option<(Rank, bool)>,
        stores: bool,
    },
    Infinity(Floating),
    Nan {
        ty: Floating,
        is_quiet: bool,
    },
    Class(Class),
    Compare(BinaryOp),
    /// The kernel dialect's `min` (with `<`) or `max`, in the operands' common type.
    Extreme(BinaryOp),
    LessOrGreater,
    Unordered,
}

#[derive(Clone, Copy)]
#[rustfmt::skip]
pub enum Count { LeadingZeros, TrailingZeros, Ones, Parity, FirstSet, SignBits }

#[derive(Clone, Copy)]
#[rustfmt::skip]
pub enum Class { Nan, Infinite, SignedInfinite, Finite, Normal, Negative, Any }

/// What `__builtin_NAME` is, and how many arguments it takes.
pub fn find(name: &str) -> Option<(Builtin, usize)> {
    Some(match name {
        "bswap16" => (Builtin::ByteSwap(2), 1),
        "bswap32" => (Builtin::ByteSwap(4), 1),
        "bswap64" => (Builtin::ByteSwap(8), 1),
        "isgreater" => (Builtin::Compare(Gt), 2),
        "isgreaterequal" => (Builtin::Compare(Ge), 2),
        "isless" => (Builtin::Compare(Lt), 2),
        "islessequal" => (Builtin::Compare(Le), 2),
        "islessgreater" => (Builtin::LessOrGreater, 2),
        "isunordered" => (Builtin::Unordered, 2),
        "fpclassify" => (Builtin::Class(Class::Any), 6),
        _ if name.contains("_overflow") => (find_overflow(name)?, 3),
        _ => {
            return find_count(name)
                .map(|it| (it, 1))
                .or_else(|| library::stems(name).find_map(find_floating));
        }
    })
}

/// A name without its `l` or `ll`, and the type which that stands for.
fn integer_stem(name: &str, stem_length: usize) -> Option<(&str, Rank)> {
    let (stem, longs) = name.split_at_checked(stem_length)?;
    Some((
        stem,
        [("", Rank::Int), ("l", Rank::Long), ("ll", Rank::LongLong)]
            .into_iter()
            .find(|it| it.0 == longs)?
            .1,
    ))
}

fn find_count(name: &str) -> Option<Builtin> {
    let (stem, rank) = integer_stem(name, name.trim_end_matches('l').len())?;
    let count = match stem {
        "clz" => Count::LeadingZeros,
        "ctz" => Count::TrailingZeros,
        "popcount" => Count::Ones,
        "parity" => Count::Parity,
        "ffs" => Count::FirstSet,
        "clrsb" => Count::SignBits,
        _ => return None,
    };
    Some(Builtin::Count(count, rank))
}

/// `add_overflow`, `add_overflow_p`, `uaddl_overflow` and so on.
fn find_overflow(name: &str) -> Option<Builtin> {
    let (front, stores) = name
        .strip_suffix("_overflow")
        .map(|it| (it, true))
        .or(name.strip_suffix("_overflow_p").map(|it| (it, false)))?;
    let (word, of) = match front.split_at_checked(1)? {
        (sign @ ("s" | "u"), rest) if front.len() > 3 => {
            integer_stem(rest, 3).map(|(word, rank)| (word, Some((rank, sign == "s"))))?
        }
        _ => (front, None),
    };
    let op = [("add", Add), ("sub", Sub), ("mul", Mul)].into_iter().find(|it| it.0 == word)?.1;
    Some(Builtin::Overflow { op, of, stores })
}

fn find_floating((stem, ty): (&str, Floating)) -> Option<(Builtin, usize)> {
    let class = match stem {
        "inf" | "huge_val" => return Some((Builtin::Infinity(ty), 0)),
        "nan" | "nans" => return Some((Builtin::Nan { ty, is_quiet: stem == "nan" }, 1)),
        "isnan" => Class::Nan,
        "isinf" => Class::Infinite,
        "isinf_sign" => Class::SignedInfinite,
        "isfinite" | "finite" => Class::Finite,
        "isnormal" => Class::Normal,
        "signbit" => Class::Negative,
        _ => return None,
    };
    Some((Builtin::Class(class), 1))
}

impl<'a> Sema<'a> {
    pub fn numeric(&self, builtin: Builtin, values: &[Typed<'a>]) -> Checked<Typed<'a>> {
        let mut setup = Setup::new();
        let passed = |ty| self.convert_as_if_assigned(values[0], ty, Purpose::Passing);
        let value = match builtin {
            Builtin::Count(count, rank) => {
                self.count_bits(count, passed(self.types.integer(rank, false))?, &mut setup)
            }
            Builtin::ByteSwap(bytes) => {
                passed(self.types.sized(bytes, false)).map(|x| self.op(Op::BSwap, x.ty, &[x]))?
            }
            Builtin::Overflow { op, of, stores } => {
                self.overflow(op, of, stores, values, &mut setup)?
            }
            Builtin::Infinity(ty) => {
                self.constant(self.types.floating(ty), fold::infinity(ty.ir()))
            }
            Builtin::Nan { ty, is_quiet } => self.nan(ty, is_quiet, values[0])?,
            Builtin::Class(class) => self.classify(class, values, &mut setup)?,
            Builtin::Extreme(op) => self.extreme(op, values[0], values[1], &mut setup)?,
            _ if !values.iter().all(|it| it.ty.is_real())
                || !values.iter().any(|it| it.ty.is_floating()) =>
            {
                return self.fail("this comparison needs floating operands");
            }
            Builtin::Compare(op) => self.binary(op, values[0], values[1])?,
            Builtin::LessOrGreater | Builtin::Unordered => {
                let ty = self.common_real_type(values[0], values[1])?;
                let [a, b] =
                    [0, 1].map(|index| self.save(self.convert(values[index], ty), &mut setup));
                match builtin {
                    Builtin::Unordered => self.op(Op::FUnord, self.types.int, &[a, b]),
                    _ => self.logical(
                        LogicalOp::Or,
                        self.arithmetic(Lt, a, b),
                        self.arithmetic(Gt, a, b),
                    ),
                }
            }
        };
        Ok(self.after(&setup, value))
    }

    fn extreme(
        &self,
        op: BinaryOp,
        a: Typed<'a>,
        b: Typed<'a>,
        setup: &mut Setup<'a>,
    ) -> Checked<Typed<'a>> {
        if !a.ty.is_real() || !b.ty.is_real() {
            return self.invalid_operands(op, a, b);
        }
        let ty = self.common_real_type(a, b)?;
        let [a, b] = [a, b].map(|it| self.save(self.convert(it, ty), setup));
        Ok(match ty.is_floating() {
            true => self.op(if op == Lt { Op::FMin } else { Op::FMax }, ty, &[a, b]),
            false => self.choose(self.arithmetic(op, a, b), a, b),
        })
    }

    /// The unsigned integer that has the bits of a real number.
    pub fn bits_of(&self, value: Typed<'a>) -> Typed<'a> {
        let ty = self.types.sized(value.ty.bytes(), false);
        if value.ty.is_floating() {
            self.op(Op::Bitcast, ty, &[value])
        } else {
            self.retype(value, ty)
        }
    }

    fn count_bits(&self, count: Count, bits: Typed<'a>, setup: &mut Setup<'a>) -> Typed<'a> {
        let counted =
            |op, bits: Typed<'a>| self.convert(self.op(op, bits.ty, &[bits]), self.types.int);
        match count {
            Count::LeadingZeros => counted(Op::Clz, bits),
            Count::TrailingZeros => counted(Op::Ctz, bits),
            Count::Ones => counted(Op::Popcnt, bits),
            Count::Parity => self.with_constant(And, counted(Op::Popcnt, bits), 1),
            Count::FirstSet => {
                let bits = self.save(bits, setup);
                self.choose(
                    self.truth(bits),
                    self.with_constant(Add, counted(Op::Ctz, bits), 1),
                    self.int(0),
                )
            }
            Count::SignBits => {
                let bits =
                    self.save(self.retype(bits, self.types.sized(bits.ty.bytes(), true)), setup);
                self.with_constant(
                    Sub,
                    counted(Op::Clz, self.arithmetic(Xor, bits, self.extension(bits))),
                    1,
                )
            }
        }
    }

    /// The word that would lie above `word` in a wider integer of the same value.
    fn extension(&self, word: Typed<'a>) -> Typed<'a> {
        if word.ty.is_signed() {
            self.with_constant(Shr, word, 8 * word.ty.bytes() - 1)
        } else {
            self.constant(word.ty, 0)
        }
    }

    /// Computes exactly in two words, and sees whether the result's type can hold that.
    fn overflow(
        &self,
        op: BinaryOp,
        of: Option<(Rank, bool)>,
        stores: bool,
        values: &[Typed<'a>],
        setup: &mut Setup<'a>,
    ) -> Checked<Typed<'a>> {
        let named = of.map(|(rank, is_signed)| self.types.integer(rank, is_signed));
        let result = if stores { values[2].ty.pointee() } else { Some(values[2].ty) };
        let suits = |ty: &Type| {
            ty.is_integer()
                && !ty.is_bool()
                && !ty.is(Qualifiers::CONST)
                && named.is_none_or(|it| it.size() == ty.size())
        };
        let Some(result) =
            result.filter(suits).filter(|_| values[..2].iter().all(|it| it.ty.is_integer()))
        else {
            return self.fail("an overflow check takes two integers, and a pointer to an integer");
        };
        let [a, b] =
            [0, 1].map(|index| self.convert(values[index], named.unwrap_or(values[index].ty)));
        let word =
            self.types.sized(a.ty.bytes().max(b.ty.bytes()).max(result.bytes()).max(4), false);
        let widen = |value: Typed<'a>, setup: &mut Setup<'a>| {
            let low = self.save(
                self.convert(value, self.types.sized(word.bytes(), value.ty.is_signed())),
                setup,
            );
            (self.retype(low, word), self.retype(self.extension(low), word))
        };
        let ((a, a_high), (b, b_high)) = (widen(a, setup), widen(b, setup));
        let apply = |op, x, y| self.convert(self.arithmetic(op, x, y), word);
        let low = self.save(apply(op, a, b), setup);
        let high = match op {
            Add => apply(Add, apply(Add, a_high, b_high), apply(Lt, low, a)),
            Sub => apply(Sub, apply(Sub, a_high, b_high), apply(Lt, a, b)),
            _ => apply(
                Add,
                self.op(Op::UMulH, word, &[a, b]),
                apply(Add, apply(Mul, a, b_high), apply(Mul, a_high, b)),
            ),
        };
        let kept = self.convert(low, result);
        if stores {
            setup.push(self.assign(self.deref(values[2], result), kept));
        } else if values[2].has_effects {
            setup.push(values[2]);
        }
        let (kept_low, kept_high) = widen(kept, setup);
        Ok(self.convert(
            apply(Or, apply(Xor, kept_low, low), apply(Xor, kept_high, high)),
            self.types.bool,
        ))
    }

    fn nan(&self, ty: Floating, is_quiet: bool, payload: Typed<'a>) -> Checked<Typed<'a>> {
        let text = library::string_literal(payload).and_then(|bytes| str::from_utf8(bytes).ok());
        let Some(Ok(Number::Integer { value, .. })) =
            text.map(|text| literal::number(if text.is_empty() { "0" } else { text }))
        else {
            return self.fail_at(
                payload.loc,
                "a NaN's payload must be a string literal that holds a number",
            );
        };
        let infinity = fold::infinity(ty.ir());
        let quiet_bit = 1 << (infinity.trailing_zeros() - 1);
        let fraction = match value & (quiet_bit - 1) {
            payload if is_quiet => quiet_bit | payload,
            0 => quiet_bit / 2,
            payload => payload,
        };
        Ok(self.constant(self.types.floating(ty), infinity | fraction))
    }

    /// These test bits, so that no fast-math flag can change the answer.
    fn classify(
        &self,
        class: Class,
        values: &[Typed<'a>],
        setup: &mut Setup<'a>,
    ) -> Checked<Typed<'a>> {
        let (value, answers) = (values[values.len() - 1], &values[..values.len() - 1]);
        let Some(ir) = value
            .ty
            .floating()
            .map(Floating::ir)
            .filter(|_| answers.iter().all(|it| it.ty.is_integer()))
        else {
            return self.fail_at(
                value.loc,
                format!("only a floating value can be classified, not '{}'", value.ty),
            );
        };
        let (bits, infinity) = (self.save(self.bits_of(value), setup), fold::infinity(ir));
        let (magnitude, smallest_normal) =
            (self.with_constant(And, bits, !ir.sign_bit()), 1 << infinity.trailing_zeros());
        let is = |op, limit| self.with_constant(op, magnitude, limit);
        let is_negative = self.with_constant(Ge, bits, ir.sign_bit());
        Ok(match class {
            Class::Nan => is(Gt, infinity),
            Class::Infinite => is(Eq, infinity),
            Class::SignedInfinite => {
                self.choose(is_negative, self.negate(is(Eq, infinity)), is(Eq, infinity))
            }
            Class::Finite => is(Lt, infinity),
            Class::Normal => self.with_constant(
                Lt,
                self.with_constant(Sub, magnitude, smallest_normal),
                infinity - smallest_normal,
            ),
            Class::Negative => is_negative,
            Class::Any => {
                let tests =
                    [is(Gt, infinity), is(Eq, infinity), is(Ge, smallest_normal), is(Ne, 0)];
                let answer = |index: usize| self.convert(answers[index], self.types.int);
                (0..4).rfold(answer(4), |otherwise, index| {
                    self.choose(tests[index], answer(index), otherwise)
                })
            }
        })
    }
}
