//! Makes the nodes of the typed tree, from operands that are already checked.
//!
//! Operations on constants are folded as they are made. So asking whether an expression is an
//! integer constant expression is looking at its top node.

use super::{Sema, Typed};
use crate::ast::{BinaryOp, LogicalOp};
use crate::name::Name;
use crate::tree::{Definition, Expr, ExprKind, Intrinsic, Object, Storage, Traits};
use crate::types::record::BitField;
use crate::types::{Qualifiers, Type};
use minicc_mid::fold;
use minicc_mid::ir::{FastMath, Op};
use smallvec::SmallVec;
use std::cell::Cell;

/// What must run before an expression that is being built: the assignments of its temporaries.
pub type Setup<'a> = SmallVec<[Typed<'a>; 4]>;

impl<'a> Sema<'a> {
    pub fn node(&self, kind: ExprKind<'a>, ty: Type<'a>) -> Typed<'a> {
        self.arena.alloc(Expr {
            kind,
            ty,
            loc: self.here,
            flags: self.float_mode.flags,
            has_effects: has_effects(kind),
        })
    }

    pub fn list<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    pub fn constant(&self, ty: Type<'a>, bits: u64) -> Typed<'a> {
        self.node(ExprKind::Constant(bits & ty.ir().map_or(0, |ir| ir.mask())), ty)
    }

    pub fn int(&self, value: u64) -> Typed<'a> {
        self.constant(self.types.int, value)
    }

    /// The `void` expression that does nothing.
    pub fn nothing(&self) -> Typed<'a> {
        self.node(ExprKind::Retype(self.int(0)), self.types.void)
    }

    pub fn op(&self, op: Op, ty: Type<'a>, operands: &[Typed<'a>]) -> Typed<'a> {
        let bits: Option<SmallVec<[u64; 3]>> =
            operands.iter().map(|operand| operand.constant()).collect();
        if let Some(result) = bits.and_then(|bits| fold_op(op, ty, operands[0].ty, &bits)) {
            return self.constant(ty, result);
        }
        let is_floating = op != Op::Bitcast && (ty.is_floating() || operands[0].ty.is_floating());
        let flags = if is_floating { self.float_mode.flags } else { FastMath::empty() };
        let kind = ExprKind::Op(op, self.list(operands));
        self.arena.alloc(Expr { kind, ty, loc: self.here, flags, has_effects: has_effects(kind) })
    }

    /// `left op right`, for real or pointer operands of one type, with no conversions.
    pub fn arithmetic(&self, op: BinaryOp, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        let ty = if op.is_comparison() { self.types.int } else { left.ty };
        let chosen = op
            .on_floats()
            .filter(|_| left.ty.is_floating())
            .unwrap_or(op.on_integers(left.ty.is_signed()));
        let right = if op.is_shift() { self.convert(right, self.types.int) } else { right };
        let mut setup = Setup::new();
        // Swapping the operands of `>` should not swap their effects.
        let is_ordered =
            matches!(op, BinaryOp::Gt | BinaryOp::Ge) && left.has_effects && right.has_effects;
        let left = if is_ordered { self.save(left, &mut setup) } else { left };
        self.after(&setup, self.op(chosen, ty, &op.in_ir_order([left, right])))
    }

    /// `left op bits`.
    pub fn with_constant(&self, op: BinaryOp, left: Typed<'a>, bits: u64) -> Typed<'a> {
        self.arithmetic(op, left, self.constant(left.ty, bits))
    }

    pub fn negate(&self, operand: Typed<'a>) -> Typed<'a> {
        match operand.ty.is_floating() {
            true => self.op(Op::FNeg, operand.ty, &[operand]),
            false => self.arithmetic(BinaryOp::Sub, self.constant(operand.ty, 0), operand),
        }
    }

    pub fn not(&self, condition: Typed<'a>) -> Typed<'a> {
        self.with_constant(BinaryOp::Eq, condition, 0)
    }

    pub fn logical(&self, op: LogicalOp, left: Typed<'a>, right: Typed<'a>) -> Typed<'a> {
        match left.constant() {
            Some(bits) if (bits != 0) == (op == LogicalOp::Or) => self.int((bits != 0).into()),
            Some(_) => self.with_constant(BinaryOp::Ne, right, 0),
            None => self.node(ExprKind::Logical(op, left, right), self.types.int),
        }
    }

    pub fn choose(&self, condition: Typed<'a>, then: Typed<'a>, other: Typed<'a>) -> Typed<'a> {
        match condition.constant() {
            Some(0) => other,
            Some(_) => then,
            None => self
                .node(ExprKind::Conditional(self.arena.alloc([condition, then, other])), then.ty),
        }
    }

    pub fn retype(&self, value: Typed<'a>, ty: Type<'a>) -> Typed<'a> {
        match value.kind {
            ExprKind::Constant(bits) if !ty.is_void() => self.constant(ty, bits),
            ExprKind::Retype(inner) => self.node(ExprKind::Retype(inner), ty),
            _ => self.node(ExprKind::Retype(value), ty),
        }
    }

    pub fn comma(&self, first: Typed<'a>, value: Typed<'a>) -> Typed<'a> {
        self.node(ExprKind::Comma(first, value), value.ty)
    }

    pub fn after(&self, setup: &[Typed<'a>], value: Typed<'a>) -> Typed<'a> {
        setup.iter().rfold(value, |value, first| self.comma(first, value))
    }

    /// `value`, after whatever effects `ignored` has.
    pub fn despite(&self, ignored: Typed<'a>, value: Typed<'a>) -> Typed<'a> {
        if ignored.has_effects { self.comma(ignored, value) } else { value }
    }

    pub fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        ty: Type<'a>,
        operands: &[Typed<'a>],
    ) -> Typed<'a> {
        self.node(ExprKind::Intrinsic(intrinsic, self.list(operands)), ty)
    }

    pub fn new_object(
        &self,
        name: Option<Name<'a>>,
        ty: Type<'a>,
        storage: Storage,
    ) -> &'a Object<'a> {
        self.arena.alloc(Object {
            id: self.new_id(),
            name,
            loc: Cell::new(self.here),
            ty: Cell::new(ty),
            storage: Cell::new(storage),
            traits: Cell::default(),
            details: Cell::new(self.no_details),
            definition: Cell::new(Definition::Elsewhere),
        })
    }

    pub fn new_id(&self) -> u32 {
        self.next_id.replace(self.next_id.get() + 1)
    }

    pub fn place_of(&self, object: &'a Object<'a>) -> Typed<'a> {
        self.node(ExprKind::Object(object), object.ty.get())
    }

    pub fn temporary(&self, ty: Type<'a>) -> Typed<'a> {
        self.place_of(self.new_object(None, ty, Storage::Automatic))
    }

    /// Evaluates `value` once, in `setup`, and gives what may be used for it any number of times.
    pub fn save(&self, value: Typed<'a>, setup: &mut Setup<'a>) -> Typed<'a> {
        match value.kind {
            ExprKind::Constant(_) => value,
            ExprKind::Compose(parts) if parts.iter().all(|part| part.constant().is_some()) => value,
            _ => {
                let temporary = self.temporary(value.ty);
                setup.push(self.assign(temporary, value));
                self.load(temporary)
            }
        }
    }

    pub fn load(&self, place: Typed<'a>) -> Typed<'a> {
        let kind = ExprKind::Load(place);
        self.arena.alloc(Expr {
            kind,
            ty: place.ty.unqualified(),
            has_effects: has_effects(kind),
            ..*place
        })
    }

    pub fn assign(&self, place: Typed<'a>, value: Typed<'a>) -> Typed<'a> {
        self.node(ExprKind::Assign(place, value), place.ty.unqualified())
    }

    pub fn update(&self, place: Typed<'a>, value: Typed<'a>, gives_old: bool) -> Typed<'a> {
        self.node(ExprKind::Update { place, value, gives_old }, place.ty.unqualified())
    }

    /// The `ty` that lies at `pointer`.
    pub fn deref(&self, pointer: Typed<'a>, ty: Type<'a>) -> Typed<'a> {
        self.node(ExprKind::Deref(pointer), ty)
    }

    pub fn part(
        &self,
        whole: Typed<'a>,
        offset: u64,
        bits: Option<BitField>,
        ty: Type<'a>,
    ) -> Typed<'a> {
        match whole.kind {
            ExprKind::Part(whole, outer, _) => {
                self.node(ExprKind::Part(whole, outer + offset, bits), ty)
            }
            _ => self.node(ExprKind::Part(whole, offset, bits), ty),
        }
    }

    /// The address of `place`, as a pointer to `pointee`.
    pub fn address(&self, place: Typed<'a>, pointee: Type<'a>) -> Typed<'a> {
        let ty = self.types.pointer(pointee);
        place.object().inspect(|object| object.add(Traits::ADDRESS_TAKEN));
        match (place.kind, place.whole().kind) {
            (ExprKind::Deref(pointer), _) => self.retype(pointer, ty),
            // The traditional `offsetof` takes a member of a null pointer.
            (
                ExprKind::Part(_, offset, _),
                ExprKind::Deref(&Expr { kind: ExprKind::Constant(base), .. }),
            ) => self.constant(ty, base.wrapping_add(offset)),
            _ => self.node(ExprKind::Address(place), ty),
        }
    }

    pub fn add_bytes(&self, pointer: Typed<'a>, bytes: Typed<'a>) -> Typed<'a> {
        self.op(Op::PtrAdd, pointer.ty, &[pointer, bytes])
    }
}

/// A division by zero has no value, so it is no constant.
pub fn fold_op(op: Op, ty: Type, from: Type, operands: &[u64]) -> Option<u64> {
    if matches!(op, Op::SDiv | Op::UDiv | Op::SRem | Op::URem) && operands[1] == 0 {
        return None;
    }
    fold::evaluate(op, ty.ir()?, from.ir()?, operands)
}

fn has_effects(kind: ExprKind) -> bool {
    let any = |operands: &[&Expr]| operands.iter().any(|operand| operand.has_effects);
    match kind {
        ExprKind::Object(_)
        | ExprKind::Constant(_)
        | ExprKind::Old
        | ExprKind::Intrinsic(Intrinsic::Grid(..), _) => false,
        ExprKind::Load(place) => {
            place.has_effects || place.ty.is(Qualifiers::VOLATILE | Qualifiers::ATOMIC)
        }
        ExprKind::Deref(only)
        | ExprKind::Part(only, ..)
        | ExprKind::Address(only)
        | ExprKind::Retype(only) => only.has_effects,
        ExprKind::Logical(_, left, right) | ExprKind::Comma(left, right) => any(&[left, right]),
        ExprKind::Op(_, operands)
        | ExprKind::Compose(operands)
        | ExprKind::Intrinsic(Intrinsic::Expect(_), operands) => any(operands),
        ExprKind::Conditional(operands) => any(operands),
        _ => true,
    }
}
