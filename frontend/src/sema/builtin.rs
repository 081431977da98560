//! Builtins: the names that can be called with no declaration, and are not functions. Most become
//! ordinary expressions here, so they fold when their arguments are constants.

use super::build::Setup;
use super::convert::Purpose;
use super::{Checked, Sema, Typed, atomic, library, numeric};
use crate::ast::{self, ExprKind as Syntax};
use crate::tree::{ExprKind, Intrinsic};
use crate::types::{Floating, Kind, Qualifiers, Rank, Type};
use minicc_mid::ir::{Align, GridQuery, Op, ShuffleMode};

/// The width of a shuffle that names none, on every chip.
const WARP_SIZE: u64 = 32;

#[derive(Clone, Copy)]
enum Builtin {
    // These take types or places, or leave an argument unevaluated.
    VaStart,
    VaArg,
    VaEnd,
    VaCopy,
    TypesCompatible,
    ChooseExpr,
    ConvertVector,
    ClassifyType,

    ConstantP,
    ObjectSize,
    Expect,
    AssumeAligned,
    Prefetch,
    Complex,
    VectorShuffle,
    Plain(Intrinsic),
    Estimate(Op),
    LaneShuffle(ShuffleMode),
    Ballot,
    PrintfBuffer,
    Numeric(numeric::Builtin),
    Atomic(atomic::Builtin),
    Library,
}

/// A builtin, and how many arguments it takes: at least, and at most.
fn find(name: &str) -> Option<(Builtin, usize, usize)> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::find(name)
            .map(|(builtin, least, most)| (Builtin::Atomic(builtin), least, most));
    };
    Some(match name {
        "va_start" => (Builtin::VaStart, 1, 2),
        "va_arg" => (Builtin::VaArg, 2, 2),
        "va_end" => (Builtin::VaEnd, 1, 1),
        "va_copy" => (Builtin::VaCopy, 2, 2),
        "types_compatible_p" => (Builtin::TypesCompatible, 2, 2),
        "choose_expr" => (Builtin::ChooseExpr, 3, 3),
        "convertvector" => (Builtin::ConvertVector, 2, 2),
        "classify_type" => (Builtin::ClassifyType, 1, 1),
        "constant_p" => (Builtin::ConstantP, 1, 1),
        "object_size" | "dynamic_object_size" => (Builtin::ObjectSize, 2, 2),
        "expect" => (Builtin::Expect, 2, 2),
        "expect_with_probability" => (Builtin::Expect, 3, 3),
        "assume_aligned" => (Builtin::AssumeAligned, 2, 3),
        "prefetch" => (Builtin::Prefetch, 1, 3),
        "complex" => (Builtin::Complex, 2, 2),
        "shuffle" => (Builtin::VectorShuffle, 2, 3),
        "trap" => (Builtin::Plain(Intrinsic::Trap), 0, 0),
        "unreachable" => (Builtin::Plain(Intrinsic::Unreachable), 0, 0),
        "gpu_ballot" => (Builtin::Ballot, 1, 1),
        "gpu_printf_buffer" => (Builtin::PrintfBuffer, 0, 0),
        "gpu_exp2" => (Builtin::Estimate(Op::Exp2), 1, 1),
        "gpu_log2" => (Builtin::Estimate(Op::Log2), 1, 1),
        "gpu_rsqrt" => (Builtin::Estimate(Op::Rsqrt), 1, 1),
        _ => match numeric::find(name) {
            Some((builtin, count)) => (Builtin::Numeric(builtin), count, count),
            None => library::header_of(name).map(|_| (Builtin::Library, 0, usize::MAX))?,
        },
    })
}

/// The kernel dialect's functions that C cannot declare, because they take several types.
fn find_in_dialect(name: &str) -> Option<(Builtin, usize, usize)> {
    Some(match name {
        "min" => (Builtin::Numeric(numeric::Builtin::Extreme(ast::BinaryOp::Lt)), 2, 2),
        "max" => (Builtin::Numeric(numeric::Builtin::Extreme(ast::BinaryOp::Gt)), 2, 2),
        // As a builtin, its errors point to the call and not into the prelude.
        "__syncthreads" => (Builtin::Plain(Intrinsic::Barrier), 0, 0),
        "__shfl" => (Builtin::LaneShuffle(ShuffleMode::Index), 2, 3),
        "__shfl_xor" => (Builtin::LaneShuffle(ShuffleMode::Xor), 2, 3),
        "__shfl_up" => (Builtin::LaneShuffle(ShuffleMode::Up), 2, 3),
        "__shfl_down" => (Builtin::LaneShuffle(ShuffleMode::Down), 2, 3),
        _ => atomic::find_in_dialect(name)
            .map(|(builtin, count)| (Builtin::Atomic(builtin), count, count))?,
    })
}

pub fn has_builtin(name: &str) -> bool {
    name == "__builtin_offsetof" || find(name).is_some()
}

impl<'a> Sema<'a> {
    /// Nothing, if there is no builtin of this name.
    pub fn builtin_call(
        &mut self,
        name: &'a str,
        arguments: &[&'a ast::Expr<'a>],
    ) -> Option<Checked<Typed<'a>>> {
        let found = if self.is_gpu() {
            find(name).or_else(|| find_in_dialect(name))
        } else {
            find(name).filter(|_| !name.contains("_gpu_"))
        };
        let (builtin, least, most) = found?;
        if !(least..=most).contains(&arguments.len()) {
            let (problem, count) =
                if arguments.len() < least { ("few", least) } else { ("many", most) };
            return Some(self.fail(format!(
                "too {problem} arguments to '{name}': expected {count}, have {}",
                arguments.len()
            )));
        }
        Some(self.builtin(builtin, name, arguments))
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        name: &'a str,
        arguments: &[&'a ast::Expr<'a>],
    ) -> Checked<Typed<'a>> {
        let effect = match builtin {
            Builtin::VaStart if !self.current()?.signature.is_variadic => {
                return self.fail("va_start is used in a function that is not variadic");
            }
            Builtin::VaStart => self
                .va_list(arguments[0])
                .map(|next| self.assign(next, self.intrinsic(Intrinsic::VaStart, next.ty, &[])))?,
            Builtin::VaEnd => self.va_list(arguments[0]).map(|next| self.load(next))?,
            Builtin::VaCopy => {
                let (to, from) = (self.va_list(arguments[0])?, self.va_list(arguments[1])?);
                self.assign(to, self.load(from))
            }
            Builtin::VaArg => {
                return self.with_lengths(|sema| sema.va_arg(arguments[0], arguments[1]));
            }
            Builtin::TypesCompatible => {
                let (a, b) = (self.type_argument(arguments[0])?, self.type_argument(arguments[1])?);
                return Ok(self.int(a.is_like(b).into()));
            }
            Builtin::ChooseExpr => {
                let holds = self.integer_constant(arguments[0], "the condition")? != 0;
                let (then, other) = (self.expr(arguments[1])?, self.expr(arguments[2])?);
                return Ok(if holds { then } else { other });
            }
            Builtin::ConvertVector => return self.convert_vector(arguments[0], arguments[1]),
            _ => {
                return self
                    .arguments(arguments)
                    .and_then(|values| self.builtin_on_values(builtin, name, &values));
            }
        };
        Ok(self.convert(effect, self.types.void))
    }

    fn builtin_on_values(
        &mut self,
        builtin: Builtin,
        name: &'a str,
        values: &[Typed<'a>],
    ) -> Checked<Typed<'a>> {
        let types = &self.types;
        let passed =
            |index: usize, ty| self.convert_as_if_assigned(values[index], ty, Purpose::Passing);
        let despite_hints =
            |value| values[1..].iter().fold(value, |value, hint| self.despite(hint, value));
        let any_pointer =
            || types.pointer(types.void.with(Qualifiers::CONST | Qualifiers::VOLATILE));
        Ok(match builtin {
            Builtin::ConstantP => self.int(
                (values[0].constant().is_some() || library::string_literal(values[0]).is_some())
                    .into(),
            ),
            // "Unknown" is always a right answer: the largest size, or for a lower bound the smallest.
            Builtin::ObjectSize => {
                self.constant(types.size, if values[1].constant() < Some(2) { u64::MAX } else { 0 })
            }
            Builtin::ClassifyType => self.int(type_class(values[0].ty)),
            Builtin::Expect => {
                let value = passed(0, types.integer(Rank::Long, true))?;
                despite_hints(match (value.constant(), values[1].integer(), values.len()) {
                    (None, Some(expected), 2) => {
                        self.intrinsic(Intrinsic::Expect(expected != 0), value.ty, &[value])
                    }
                    _ => value,
                })
            }
            Builtin::AssumeAligned => {
                despite_hints(self.retype(passed(0, any_pointer())?, types.pointer(types.void)))
            }
            Builtin::Prefetch => despite_hints(self.retype(passed(0, any_pointer())?, types.void)),
            Builtin::Complex
                if values[0].ty.is_floating() && values[0].ty.is_like(values[1].ty) =>
            {
                self.compose(values, types.complex(values[0].ty), &[])
            }
            Builtin::VectorShuffle => self.shuffle(values)?,
            Builtin::Plain(intrinsic) => self.intrinsic(intrinsic, types.void, &[]),
            Builtin::Estimate(op) => {
                passed(0, types.floating(Floating::Float)).map(|x| self.op(op, x.ty, &[x]))?
            }
            Builtin::LaneShuffle(mode) => {
                let width =
                    if values.len() == 3 { passed(2, types.int)? } else { self.int(WARP_SIZE) };
                self.lane_shuffle(mode, values[0], passed(1, types.int)?, width)?
            }
            Builtin::Ballot => self.intrinsic(
                Intrinsic::Ballot,
                types.unsigned,
                &[self.truth(passed(0, types.int)?)],
            ),
            Builtin::PrintfBuffer => {
                let half = |axis| Intrinsic::Grid(GridQuery::PrintfBuffer, axis);
                let halves = [0, 1].map(|axis| self.intrinsic(half(axis), types.unsigned, &[]));
                self.op(Op::Pair, types.size, &halves)
            }
            Builtin::Numeric(builtin) => self.numeric(builtin, values)?,
            Builtin::Atomic(builtin) => self.atomic(builtin, values)?,
            Builtin::Library => self.call_library(name.trim_start_matches("__builtin_"), values)?,
            _ => return self.fail(format!("invalid arguments to '{name}'")),
        })
    }

    fn type_argument(&mut self, argument: &'a ast::Expr<'a>) -> Checked<Type<'a>> {
        match argument.kind {
            Syntax::Type(name) => self.type_name(name),
            _ => self.fail_at(argument.loc, "expected a type"),
        }
    }

    /// The pointer that a `va_list` consists of.
    fn va_list(&mut self, argument: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let list = self.expr(argument)?;
        match self.prelude_type("__builtin_va_list").is_some_and(|ty| ty.is_like(list.ty)) {
            true => Ok(self.part(list, 0, None, self.types.pointer(self.types.void))),
            false => self.fail_at(argument.loc, format!("expected a va_list, not '{}'", list.ty)),
        }
    }

    /// AAPCS 8.1.4: each argument takes whole words, and starts at a multiple of 8 if its type would.
    fn va_arg(&mut self, list: &'a ast::Expr<'a>, ty: &'a ast::Expr<'a>) -> Checked<Typed<'a>> {
        let (next, ty) = (self.va_list(list)?, self.type_argument(ty)?);
        let passed = self.argument_type(ty.unqualified());
        let Some(size) = passed.size().filter(|_| !ty.is_array()) else {
            return self.fail(format!("no argument can have type '{ty}'"));
        };
        let (align, size) =
            (Align::new(passed.argument_align().bytes().clamp(4, 8)), size.next_multiple_of(4));
        let old = self.node(ExprKind::Old, next.ty);
        let start = if align.bytes() > 4 { self.align_up(old, align) } else { old };
        let end = self.update(
            next,
            self.add_bytes(start, self.constant(self.types.ptrdiff, size)),
            false,
        );
        let address = self.add_bytes(end, self.constant(self.types.ptrdiff, size.wrapping_neg()));
        Ok(self.convert(
            self.load(self.deref(address, self.types.realigned(passed, align.min(passed.align())))),
            ty,
        ))
    }

    fn convert_vector(
        &mut self,
        vector: &'a ast::Expr<'a>,
        ty: &'a ast::Expr<'a>,
    ) -> Checked<Typed<'a>> {
        let (vector, ty) = (self.value(vector)?, self.type_argument(ty)?.unqualified());
        match (vector.ty.kind(), ty.kind()) {
            (Kind::Vector(_, from), Kind::Vector(element, to)) if from == to => {
                Ok(self.map_parts(vector, ty, |_, lane| self.convert(lane, element)))
            }
            _ => self.fail(format!("cannot convert '{}' to '{ty}' lane by lane", vector.ty)),
        }
    }

    /// The hardware moves 32 bits, so a narrower value is widened and a wider one moves in halves.
    fn lane_shuffle(
        &self,
        mode: ShuffleMode,
        value: Typed<'a>,
        lane: Typed<'a>,
        width: Typed<'a>,
    ) -> Checked<Typed<'a>> {
        if !value.ty.is_real() {
            return self.fail_at(value.loc, format!("cannot shuffle '{}'", value.ty));
        }
        let mut setup = Setup::new();
        let [value, lane, width] = [value, lane, width].map(|it| self.save(it, &mut setup));
        let shuffle = |word: Typed<'a>| {
            self.intrinsic(Intrinsic::Shuffle(mode), word.ty, &[word, lane, width])
        };
        let (bits, word) = (self.bits_of(value), self.types.unsigned);
        let moved = match value.ty.bytes() {
            4 => return Ok(self.after(&setup, shuffle(value))),
            8 => self.op(
                Op::Pair,
                bits.ty,
                &[shuffle(self.convert(bits, word)), shuffle(self.op(Op::High, word, &[bits]))],
            ),
            _ => self.convert(shuffle(self.convert(bits, word)), bits.ty),
        };
        Ok(self.after(
            &setup,
            if value.ty.is_floating() {
                self.op(Op::Bitcast, value.ty, &[moved])
            } else {
                self.retype(moved, value.ty)
            },
        ))
    }
}

/// The numbers of gcc's `enum type_class`.
fn type_class(ty: Type) -> u64 {
    match ty.kind() {
        Kind::Void => 0,
        Kind::Integer { .. } | Kind::Enum(_) => 1,
        Kind::Pointer(_) | Kind::Array(..) | Kind::Function(_) => 5,
        Kind::Floating(_) => 8,
        Kind::Complex(_) => 9,
        Kind::Record(record) => 12 + u64::from(record.is_union),
        Kind::Vector(..) => u64::MAX,
    }
}
