//! Complex numbers and GNU's vectors. Each operation is rewritten as scalar ones on the parts, so
//! nothing after this file needs to know of either.

use super::build::Setup;
use super::{Checked, Sema, Typed};
use crate::ast::BinaryOp::{self, *};
use crate::ast::LogicalOp;
use crate::tree::ExprKind;
use crate::types::Type;
use minicc_mid::ir::Op;

/// A real and an imaginary part. A real operand has none of the second, rather than a zero, which
/// would lose the sign of a zero and turn an infinity into a NaN (C17 G.5).
type Parts<'a> = (Typed<'a>, Option<Typed<'a>>);

impl<'a> Sema<'a> {
    /// The parts of a complex number or a vector, which `setup` computes once.
    pub fn split(&self, value: Typed<'a>, setup: &mut Setup<'a>) -> Vec<Typed<'a>> {
        let (saved, element) = (self.save(value, setup), value.ty.element());
        let count = value.ty.bytes() / element.bytes();
        match saved.kind {
            ExprKind::Compose(parts) if parts[0].ty.ir() == element.ir() => {
                parts.iter().map(|it| self.retype(it, element)).collect()
            }
            _ => (0..count)
                .map(|index| self.load(self.part(saved, index * element.bytes(), None, element)))
                .collect(),
        }
    }

    pub fn compose(&self, parts: &[Typed<'a>], ty: Type<'a>, setup: &[Typed<'a>]) -> Typed<'a> {
        self.after(setup, self.node(ExprKind::Compose(self.list(parts)), ty))
    }

    pub fn map_parts(
        &self,
        value: Typed<'a>,
        ty: Type<'a>,
        apply: impl Fn(usize, Typed<'a>) -> Typed<'a>,
    ) -> Typed<'a> {
        let mut setup = Setup::new();
        let parts: Vec<_> = self
            .split(value, &mut setup)
            .into_iter()
            .enumerate()
            .map(|(index, part)| apply(index, part))
            .collect();
        self.compose(&parts, ty, &setup)
    }

    fn complex_parts(&self, value: Typed<'a>, real: Type<'a>, setup: &mut Setup<'a>) -> Parts<'a> {
        if !value.ty.is_complex() {
            return (self.save(self.convert(value, real), setup), None);
        }
        let parts = self.split(value, setup);
        (self.convert(parts[0], real), Some(self.convert(parts[1], real)))
    }

    /// `__real__` (0) or `__imag__` (1) of a value.
    pub fn complex_part(&self, value: Typed<'a>, index: usize) -> Typed<'a> {
        let mut setup = Setup::new();
        let (real, imaginary) = self.complex_parts(value, value.ty.element(), &mut setup);
        self.after(&setup, [real, imaginary.unwrap_or(self.constant(real.ty, 0))][index])
    }

    /// C17 6.3.1.6 and 6.3.1.7.
    pub fn convert_complex(&self, value: Typed<'a>, to: Type<'a>) -> Typed<'a> {
        let mut setup = Setup::new();
        let (real, imaginary) = self.complex_parts(value, to.element(), &mut setup);
        match to.is_complex() {
            true => {
                self.compose(&[real, imaginary.unwrap_or(self.constant(real.ty, 0))], to, &setup)
            }
            false => self.after(&setup, real),
        }
    }

    pub fn complex_truth(&self, value: Typed<'a>) -> Typed<'a> {
        let mut setup = Setup::new();
        let parts = self.split(value, &mut setup);
        self.after(&setup, self.logical(LogicalOp::Or, self.truth(parts[0]), self.truth(parts[1])))
    }

    pub fn complex_binary(
        &self,
        op: BinaryOp,
        left: Typed<'a>,
        right: Typed<'a>,
    ) -> Checked<Typed<'a>> {
        let (real, mut setup) = (self.common_real_type(left, right)?, Setup::new());
        let ((a, b), (c, d)) = (
            self.complex_parts(left, real, &mut setup),
            self.complex_parts(right, real, &mut setup),
        );
        let apply = |op, x, y| self.arithmetic(op, x, y);
        let zero = self.constant(real, 0);
        let parts = match (op, b, d) {
            (Eq | Ne, ..) => {
                let join = if op == Eq { LogicalOp::And } else { LogicalOp::Or };
                let both = self.logical(
                    join,
                    apply(op, a, c),
                    apply(op, b.unwrap_or(zero), d.unwrap_or(zero)),
                );
                return Ok(self.after(&setup, both));
            }
            (Add | Sub, Some(b), Some(d)) => [apply(op, a, c), apply(op, b, d)],
            (Add | Sub, Some(b), None) => [apply(op, a, c), b],
            (Add, None, Some(d)) => [apply(op, a, c), d],
            (Sub, None, Some(d)) => [apply(op, a, c), self.negate(d)],
            (Mul | Div, Some(b), None) => [apply(op, a, c), apply(op, b, c)],
            (Mul, None, Some(d)) => [apply(op, a, c), apply(op, a, d)],
            (Mul, Some(b), Some(d)) => [
                apply(Sub, apply(Mul, a, c), apply(Mul, b, d)),
                apply(Add, apply(Mul, a, d), apply(Mul, b, c)),
            ],
            (Div, b, Some(d)) => self.complex_quotient([a, b.unwrap_or(zero), c, d], &mut setup),
            _ => return self.invalid_operands(op, left, right),
        };
        Ok(self.compose(&parts, self.types.complex(real), &setup))
    }

    /// `(a + bi) / (c + di)`. Floats are scaled by the divisor's larger part, so that no square
    /// overflows (Smith, 1962).
    fn complex_quotient(
        &self,
        [a, b, c, d]: [Typed<'a>; 4],
        setup: &mut Setup<'a>,
    ) -> [Typed<'a>; 2] {
        let apply = |op, x, y| self.arithmetic(op, x, y);
        let (mut p, mut q) = (c, d);
        if c.ty.is_floating() {
            let magnitude = |x: Typed<'a>| self.op(Op::FAbs, x.ty, &[x]);
            let real_is_larger = self.save(apply(Ge, magnitude(c), magnitude(d)), setup);
            let one = self.convert(self.int(1), c.ty);
            p = self.save(self.choose(real_is_larger, one, apply(Div, c, d)), setup);
            q = self.save(self.choose(real_is_larger, apply(Div, d, c), one), setup);
        }
        let divisor = self.save(apply(Add, apply(Mul, c, p), apply(Mul, d, q)), setup);
        [
            apply(Add, apply(Mul, a, p), apply(Mul, b, q)),
            apply(Sub, apply(Mul, b, p), apply(Mul, a, q)),
        ]
        .map(|it| apply(Div, it, divisor))
    }

    /// Lane by lane, with no promotions. A scalar operand goes to every lane, and true is -1.
    pub fn vector_binary(
        &self,
        op: BinaryOp,
        left: Typed<'a>,
        right: Typed<'a>,
    ) -> Checked<Typed<'a>> {
        let ty = if left.ty.is_vector() { left.ty } else { right.ty };
        let (element, mut setup) = (ty.element(), Setup::new());
        let count = ty.bytes() / element.bytes();
        let suits = |other: Type| match other.is_vector() {
            true => other.size() == ty.size() && other.element().ir() == element.ir(),
            false => other.is_integer() || other.is_floating() && element.is_floating(),
        };
        if !suits(left.ty) || !suits(right.ty) || element.is_floating() && op.on_floats().is_none()
        {
            return self.invalid_operands(op, left, right);
        }
        let [xs, ys] = [left, right].map(|operand| match operand.ty.is_vector() {
            true => self.split(operand, &mut setup),
            false => vec![self.save(self.convert(operand, element), &mut setup); count as usize],
        });
        let mask = self.types.sized(element.bytes(), true);
        let lane = |(x, y)| match self.arithmetic(
            op,
            self.convert(x, element),
            self.convert(y, element),
        ) {
            truth if op.is_comparison() => self.convert(self.negate(truth), mask),
            value => value,
        };
        let lanes: Vec<_> = xs.into_iter().zip(ys).map(lane).collect();
        Ok(self.compose(
            &lanes,
            if op.is_comparison() { self.types.vector(mask, count) } else { ty },
            &setup,
        ))
    }

    /// `__builtin_shuffle(a, mask)` and `__builtin_shuffle(a, b, mask)`.
    pub fn shuffle(&self, operands: &[Typed<'a>]) -> Checked<Typed<'a>> {
        let lanes = |it: Typed| it.ty.is_vector().then(|| it.ty.bytes() / it.ty.element().bytes());
        let (mask, sources) = (operands[operands.len() - 1], &operands[..operands.len() - 1]);
        let ty = sources[0].ty;
        if !mask.ty.element().is_integer()
            || !ty.is_vector()
            || lanes(mask) != lanes(sources[0])
            || !sources.iter().all(|it| it.ty.is_like(ty))
        {
            return self.fail(
                "__builtin_shuffle takes vectors of one type, and a vector of as many indices",
            );
        }
        let mut setup = Setup::new();
        let parts: Vec<_> =
            sources.iter().flat_map(|source| self.split(source, &mut setup)).collect();
        let table = self.temporary(self.types.vector(ty.element(), parts.len() as u64));
        setup.push(self.assign(table, self.compose(&parts, table.ty, &[])));
        let pick = |index: Typed<'a>| {
            self.lane(table, self.with_constant(And, self.promote(index), parts.len() as u64 - 1))
        };
        let picked =
            self.split(mask, &mut setup).into_iter().map(|index| Ok(self.load(pick(index)?)));
        Ok(self.compose(&picked.collect::<Checked<Vec<_>>>()?, ty, &setup))
    }

    /// The place `vector[index]`.
    pub fn lane(&self, vector: Typed<'a>, index: Typed<'a>) -> Checked<Typed<'a>> {
        let element = vector.ty.element();
        let offset = index.integer().map(|index| index * i128::from(element.bytes()));
        if let Some(offset) = offset.filter(|offset| (0..vector.ty.bytes().into()).contains(offset))
        {
            return Ok(self.part(vector, offset as u64, None, element));
        }
        let element = self.types.realigned(element, element.align().min(vector.align()));
        Ok(self.deref(self.offset(Add, self.address(vector, element), index)?, element))
    }
}
