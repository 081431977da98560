//! The atomic builtins: gcc's `__atomic_` and `__sync_` families, and the kernel dialect's.
//!
//! Each becomes an access to a place of atomic type, just as an operator on an `_Atomic` variable
//! does. Every order stronger than relaxed is taken as sequentially consistent.

use super::build::Setup;
use super::convert::Purpose;
use super::{Checked, Sema, Typed};
use crate::ast::BinaryOp::{self, *};
use crate::tree::{ExprKind, Intrinsic};
use crate::types::{Qualifiers, Type};
use minicc_mid::ir::Align;

#[derive(Clone, Copy)]
pub struct Builtin {
    action: Action,
    order: Order,
    /// Whether values come and go through pointers, so that they may be of any type.
    is_indirect: bool,
}

#[derive(Clone, Copy)]
enum Action {
    Load,
    Store,
    Clear,
    TestAndSet,
    Modify {
        how: Change,
        gives_old: bool,
    },
    /// Takes the expected value through a pointer, and writes the actual one back.
    CompareExchange,
    CompareSwap {
        gives_old: bool,
    },
    Fence,
    IsLockFree,
}

#[derive(Clone, Copy)]
enum Change {
    Replace,
    Apply(BinaryOp),
    Nand,
    /// Takes the operand if that compares so with the old value.
    Extreme(BinaryOp),
}

#[derive(Clone, Copy)]
enum Order {
    /// The index of the argument that gives it.
    Given(usize),
    Sequential,
    Relaxed,
}

fn change(word: &str) -> Option<Change> {
    let operators = [("add", Add), ("sub", Sub), ("and", And), ("or", Or), ("xor", Xor)];
    if word == "nand" {
        Some(Change::Nand)
    } else {
        operators.into_iter().find(|it| it.0 == word).map(|it| Change::Apply(it.1))
    }
}

/// `fetch_add` or `add_fetch`, with `joint` between the words.
fn modification(name: &str, joint: &str) -> Option<Action> {
    let (first, second) = name.split_once(joint)?;
    let gives_old = first == "fetch";
    Some(Action::Modify { how: change(if gives_old { second } else { first })?, gives_old })
        .filter(|_| gives_old || second == "fetch")
}

const EXCHANGE: Action = Action::Modify { how: Change::Replace, gives_old: true };

/// A builtin, and how many arguments it takes: at least, and at most.
pub fn find(name: &str) -> Option<(Builtin, usize, usize)> {
    if let Some(name) = name.strip_prefix("__sync_") {
        let (action, count) = match name {
            "synchronize" => (Action::Fence, 0),
            "lock_test_and_set" => (EXCHANGE, 2),
            "lock_release" => (Action::Clear, 1),
            "bool_compare_and_swap" => (Action::CompareSwap { gives_old: false }, 3),
            "val_compare_and_swap" => (Action::CompareSwap { gives_old: true }, 3),
            _ => (modification(name, "_and_")?, 2),
        };
        return Some((
            Builtin { action, order: Order::Sequential, is_indirect: false },
            count,
            usize::MAX,
        ));
    }
    let name = name.strip_prefix("__atomic_")?;
    let (action, count) = match name {
        "load_n" => (Action::Load, 2),
        "load" => (Action::Load, 3),
        "store_n" | "store" => (Action::Store, 3),
        "exchange_n" => (EXCHANGE, 3),
        "exchange" => (EXCHANGE, 4),
        "compare_exchange_n" | "compare_exchange" => (Action::CompareExchange, 6),
        "test_and_set" => (Action::TestAndSet, 2),
        "clear" => (Action::Clear, 2),
        "thread_fence" | "signal_fence" => (Action::Fence, 1),
        "always_lock_free" | "is_lock_free" => (Action::IsLockFree, 2),
        _ => (modification(name, "_")?, 3),
    };
    let order = if count == 6 { Order::Sequential } else { Order::Given(count - 1) };
    Some((
        Builtin {
            action,
            order,
            is_indirect: matches!(name, "load" | "store" | "exchange" | "compare_exchange"),
        },
        count,
        count,
    ))
}

pub fn find_in_dialect(name: &str) -> Option<(Builtin, usize)> {
    let modify = |how| (Action::Modify { how, gives_old: true }, 2);
    let (action, count) = match name.strip_prefix("atomic")? {
        "Add" => modify(Change::Apply(Add)),
        "Sub" => modify(Change::Apply(Sub)),
        "And" => modify(Change::Apply(And)),
        "Or" => modify(Change::Apply(Or)),
        "Xor" => modify(Change::Apply(Xor)),
        "Min" => modify(Change::Extreme(Lt)),
        "Max" => modify(Change::Extreme(Gt)),
        "Exch" => modify(Change::Replace),
        "CAS" => (Action::CompareSwap { gives_old: true }, 3),
        _ => return None,
    };
    Some((Builtin { action, order: Order::Relaxed, is_indirect: false }, count))
}

impl<'a> Sema<'a> {
    pub fn check_atomic_size(&self, ty: Type<'a>) -> Checked<()> {
        match ty.size() {
            Some(1 | 2 | 4 | 8) => Ok(()),
            _ => self.fail(format!(
                "an atomic '{ty}' is not supported: the size must be 1, 2, 4 or 8 bytes"
            )),
        }
    }

    pub fn atomic(
        &self,
        Builtin { action, order, is_indirect }: Builtin,
        values: &[Typed<'a>],
    ) -> Checked<Typed<'a>> {
        let mut setup = Setup::new();
        let values: Vec<_> = values
            .iter()
            .map(|&value| if value.ty.is_void() { value } else { self.save(value, &mut setup) })
            .collect();
        let is_relaxed = match order {
            Order::Given(index) => values[index].constant() == Some(0),
            Order::Sequential => false,
            Order::Relaxed => true,
        };
        let result = match action {
            Action::Fence if is_relaxed => self.nothing(),
            Action::Fence => self.intrinsic(Intrinsic::Fence, self.types.void, &[]),
            Action::IsLockFree => self.constant(
                self.types.bool,
                matches!(values[0].constant(), Some(1 | 2 | 4 | 8)).into(),
            ),
            _ => {
                let relaxed = if is_relaxed { Qualifiers::RELAXED } else { Qualifiers::empty() };
                let ty = self
                    .atomic_type(action, is_indirect, values[0])?
                    .with(Qualifiers::ATOMIC | relaxed);
                self.access(action, is_indirect, self.deref(values[0], ty), &values, &mut setup)?
            }
        };
        Ok(self.after(&setup, result))
    }

    /// The type as which the memory at `pointer` is accessed.
    fn atomic_type(
        &self,
        action: Action,
        is_indirect: bool,
        pointer: Typed<'a>,
    ) -> Checked<Type<'a>> {
        let Some(ty) = pointer
            .ty
            .pointee()
            .filter(|ty| !ty.is(Qualifiers::CONST) || matches!(action, Action::Load))
        else {
            return self.fail_at(
                pointer.loc,
                format!("an atomic operation cannot be applied through '{}'", pointer.ty),
            );
        };
        if matches!(action, Action::TestAndSet)
            || matches!(action, Action::Clear) && ty.ir().is_none()
        {
            return Ok(self.types.sized(1, false));
        }
        self.check_atomic_size(ty)?;
        let is_bitwise = matches!(
            action,
            Action::Modify { how: Change::Apply(And | Or | Xor) | Change::Nand, .. }
                | Action::CompareExchange
                | Action::CompareSwap { .. }
        );
        match ty.ir() {
            _ if is_indirect => Ok(self.types.sized(ty.bytes(), false)),
            Some(ir) if ir.is_int() || !is_bitwise => Ok(ty),
            _ => self
                .fail_at(pointer.loc, format!("this atomic operation cannot be applied to '{ty}'")),
        }
    }

    fn access(
        &self,
        action: Action,
        is_indirect: bool,
        place: Typed<'a>,
        values: &[Typed<'a>],
        setup: &mut Setup<'a>,
    ) -> Checked<Typed<'a>> {
        let ty = place.ty.unqualified();
        let pointee = |index: usize| match values[index]
            .ty
            .pointee()
            .filter(|it| it.size() == ty.size() || it.is_void())
        {
            Some(written) => Ok(self.deref(
                values[index],
                self.types.realigned(ty, written.align().min(Align::new(ty.bytes()))),
            )),
            None => self
                .fail_at(values[index].loc, format!("expected a pointer to {} bytes", ty.bytes())),
        };
        let operand = |index: usize| match is_indirect {
            true => pointee(index).map(|place| self.load(place)),
            false => self.convert_as_if_assigned(values[index], ty, Purpose::Passing),
        };
        let deliver = |value, index| {
            if is_indirect {
                pointee(index).map(|to| self.convert(self.assign(to, value), self.types.void))
            } else {
                Ok(value)
            }
        };
        let swap =
            |expected, new| self.intrinsic(Intrinsic::CompareSwap, ty, &[place, expected, new]);
        Ok(match action {
            Action::Load => deliver(self.load(place), 1)?,
            Action::Store => self.convert(self.assign(place, operand(1)?), self.types.void),
            Action::TestAndSet => {
                self.convert(self.update(place, self.constant(ty, 1), true), self.types.bool)
            }
            Action::Modify { how, gives_old } => {
                let steps_pointer = ty.is_pointer() && !matches!(how, Change::Replace);
                let operand = if steps_pointer {
                    self.pointer_step(values[0], values[1])?
                } else {
                    operand(1)?
                };
                deliver(
                    self.update(place, self.changed(how, ty, self.save(operand, setup)), gives_old),
                    2,
                )?
            }
            Action::CompareSwap { gives_old } => {
                let expected = self.save(operand(1)?, setup);
                let old = swap(expected, operand(2)?);
                if gives_old {
                    old
                } else {
                    self.convert(self.arithmetic(Eq, old, expected), self.types.bool)
                }
            }
            Action::CompareExchange => {
                let expected = self.save(self.load(pointee(1)?), setup);
                let old = self.save(swap(expected, operand(2)?), setup);
                let failure =
                    self.comma(self.assign(pointee(1)?, old), self.constant(self.types.bool, 0));
                self.choose(
                    self.arithmetic(Eq, old, expected),
                    self.constant(self.types.bool, 1),
                    failure,
                )
            }
            _ => self.convert(self.assign(place, self.constant(ty, 0)), self.types.void),
        })
    }

    /// gcc's builtins step a pointer by bytes, but C steps an `_Atomic` one by elements.
    fn pointer_step(&self, address: Typed<'a>, step: Typed<'a>) -> Checked<Typed<'a>> {
        let step = self.convert_as_if_assigned(step, self.types.ptrdiff, Purpose::Passing)?;
        let element =
            address.ty.pointee().filter(|it| it.is(Qualifiers::ATOMIC)).and_then(Type::pointee);
        Ok(self.arithmetic(
            Mul,
            step,
            self.convert(self.size_of(element.unwrap_or(self.types.char))?, step.ty),
        ))
    }

    fn changed(&self, how: Change, ty: Type<'a>, operand: Typed<'a>) -> Typed<'a> {
        let old = self.node(ExprKind::Old, ty);
        match how {
            Change::Replace => operand,
            // The hardware adds, and does not subtract.
            Change::Apply(Sub) => self.arithmetic(Add, old, self.negate(operand)),
            Change::Apply(op) => self.arithmetic(op, old, operand),
            Change::Nand => self.with_constant(Xor, self.arithmetic(And, old, operand), u64::MAX),
            Change::Extreme(op) => self.choose(
                self.arithmetic(op, self.convert(operand, ty), old),
                self.convert(operand, ty),
                old,
            ),
        }
    }
}
