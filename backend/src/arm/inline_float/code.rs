//! A notation for writing integer code in the IR, so that a float algorithm reads as it would in C.
//!
//! Rust's operators on a [`Word`] append instructions. Nothing is folded here: the simplifier runs
//! afterwards, and so specializes each algorithm for whatever operands are constants.

use minicc_mid::ir::*;
use std::cell::{Cell, RefCell, RefMut};

/// A function, and the place where instructions are added.
pub struct Code {
    func: RefCell<Function>,
    block: Cell<Block>,
    pub loc: Cell<Loc>,
}

/// An integer, or a truth value.
#[derive(Clone, Copy)]
pub struct Word<'c> {
    pub code: &'c Code,
    pub value: Value,
}

/// A block that takes `N` words.
#[derive(Clone, Copy)]
pub struct Label<const N: usize>(Block);

impl Code {
    pub fn edit(func: &mut Function, edit: impl FnOnce(&Code)) {
        let blank = Function::new(func.symbol, Signature::default(), func.pointer, Loc::default());
        let taken = RefCell::new(std::mem::replace(func, blank));
        let code = Code { func: taken, block: Cell::new(Block::ENTRY), loc: Cell::default() };
        edit(&code);
        *func = code.func.into_inner();
    }

    pub fn func(&self) -> RefMut<'_, Function> {
        self.func.borrow_mut()
    }

    /// Empties a block, to fill it anew, perhaps as several. Gives what it held.
    pub fn reopen(&self, block: Block) -> (Vec<Value>, Terminator) {
        self.block.set(block);
        let data = &mut self.func().blocks[block];
        (std::mem::take(&mut data.insts), std::mem::take(&mut data.terminator))
    }

    pub fn keep(&self, value: Value) {
        self.func().blocks[self.block.get()].insts.push(value);
    }

    /// Ends the current block, and gives it.
    pub fn close(&self, terminator: Terminator) -> Block {
        self.func().blocks[self.block.get()].terminator = terminator;
        self.block.get()
    }

    pub fn word(&self, value: Value) -> Word<'_> {
        Word { code: self, value }
    }

    pub fn number(&self, number: i64) -> Word<'_> {
        let value = self.func().bits(Type::I32, number as u64);
        self.word(value)
    }

    pub fn op<const N: usize>(&self, op: Op, ty: Type, args: [Word; N]) -> Word<'_> {
        let value = self.func().append_op(
            self.block.get(),
            op,
            ty,
            &args.map(|it| it.value),
            self.loc.get(),
        );
        self.word(value)
    }

    pub fn label<const N: usize>(&self) -> Label<N> {
        let mut func = self.func();
        let block = func.new_block();
        (0..N).for_each(|_| _ = func.add_param(block, Type::I32, self.loc.get()));
        Label(block)
    }

    pub fn rare_label<const N: usize>(&self) -> Label<N> {
        let label = self.label();
        self.func().blocks[label.0].hints.heat = Heat::Rare;
        label
    }

    pub fn enter<const N: usize>(&self, Label(block): Label<N>) -> [Word<'_>; N] {
        self.block.set(block);
        std::array::from_fn(|index| self.word(self.func().blocks[block].params[index]))
    }

    pub fn goto<const N: usize>(&self, label: Label<N>, args: [Word; N]) {
        self.close(Terminator::jump(label.edge(args), self.loc.get()));
    }

    /// Goes on if `truth` holds, and else to the label.
    pub fn require<const N: usize>(&self, truth: Word, otherwise: Label<N>, args: [Word; N]) {
        let next: Label<0> = self.label();
        self.close(Terminator::branch(truth.value, next.0, otherwise.edge(args), self.loc.get()));
        self.enter(next);
    }

    /// Goes to a label that other paths have gone to as well, and on from there.
    pub fn join<const N: usize>(&self, label: Label<N>, args: [Word; N]) -> [Word<'_>; N] {
        self.goto(label, args);
        self.enter(label)
    }
}

impl<const N: usize> Label<N> {
    fn edge(self, args: [Word; N]) -> Edge {
        Edge { to: self.0, args: args.iter().map(|arg| arg.value).collect() }
    }
}

/// A word, or a number that takes the type of the word beside it.
pub trait Operand<'c> {
    fn beside(self, other: Word<'c>) -> Word<'c>;
}

impl<'c> Operand<'c> for Word<'c> {
    fn beside(self, _: Word<'c>) -> Word<'c> {
        self
    }
}

impl<'c> Operand<'c> for i64 {
    fn beside(self, other: Word<'c>) -> Word<'c> {
        let ty = other.ty();
        let value = other.code.func().bits(ty, self as u64);
        other.code.word(value)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident;)*) => {$(
        impl<'c, Right: Operand<'c>> std::ops::$name<Right> for Word<'c> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.with(Op::$op, right)
            }
        }
    )*};
}

operators! {
    Add add IAdd; Sub sub ISub; Mul mul IMul; BitAnd bitand And; BitOr bitor Or; BitXor bitxor Xor;
}

impl std::ops::Neg for Word<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        0.beside(self) - self
    }
}

impl std::ops::Shl<i64> for Word<'_> {
    type Output = Self;

    fn shl(self, amount: i64) -> Self {
        self.with(Op::Shl, self.code.number(amount))
    }
}

/// Shifts zeros in.
impl std::ops::Shr<i64> for Word<'_> {
    type Output = Self;

    fn shr(self, amount: i64) -> Self {
        self.with(Op::LShr, self.code.number(amount))
    }
}

impl<'c> Word<'c> {
    pub fn ty(self) -> Type {
        self.code.func().ty(self.value)
    }

    /// Any operation with two operands.
    pub fn with(self, op: Op, right: impl Operand<'c>) -> Self {
        let ty = if op.gives_truth() { Type::I1 } else { self.ty() };
        self.code.op(op, ty, [self, right.beside(self)])
    }

    /// Any operation with one.
    pub fn to(self, op: Op, ty: Type) -> Self {
        self.code.op(op, ty, [self])
    }

    pub fn is(self, right: impl Operand<'c>) -> Self {
        self.with(Op::IEq, right)
    }

    pub fn is_not(self, right: impl Operand<'c>) -> Self {
        self.with(Op::INe, right)
    }

    /// As unsigned numbers.
    pub fn is_below(self, right: impl Operand<'c>) -> Self {
        self.with(Op::ULt, right)
    }

    pub fn is_negative(self) -> Self {
        self.with(Op::SLt, 0)
    }

    pub fn choose(self, then: Self, otherwise: impl Operand<'c>) -> Self {
        self.code.op(Op::Select, then.ty(), [self, then, otherwise.beside(then)])
    }

    pub fn negated_if(self, truth: Self) -> Self {
        truth.choose(-self, self)
    }

    pub fn field(self, start: i64, width: i64) -> Self {
        (self >> start) & ((1 << width) - 1)
    }

    pub fn leading_zeros(self) -> Self {
        self.to(Op::Clz, Type::I32)
    }

    pub fn plus_carry(self, right: impl Operand<'c>, carry: Self) -> Self {
        self.code.op(Op::AddC, self.ty(), [self, right.beside(self), carry])
    }

    pub fn minus_borrow(self, right: impl Operand<'c>, borrow: Self) -> Self {
        self.code.op(Op::SubB, self.ty(), [self, right.beside(self), borrow])
    }

    /// The low and the high word of an `i64`.
    pub fn halves(self) -> [Self; 2] {
        [Op::Trunc, Op::High].map(|op| self.to(op, Type::I32))
    }

    /// The `i64` that has this as its low word.
    pub fn under(self, high: impl Operand<'c>) -> Self {
        self.code.op(Op::Pair, Type::I64, [self, high.beside(self)])
    }

    /// The `i64` product of two unsigned words.
    pub fn times_long(self, right: Self) -> Self {
        (self * right).under(self.with(Op::UMulH, right))
    }
}
