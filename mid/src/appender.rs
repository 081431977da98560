//! Adds operations to the end of a block, and folds those on constants.

use crate::fold::evaluate;
use crate::ir::*;

pub struct Appender<'a> {
    pub func: &'a mut Function,
    pub block: Block,
    pub loc: Loc,
}

impl Appender<'_> {
    pub fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let bits: Option<smallvec::SmallVec<[u64; 3]>> =
            args.iter().map(|&arg| self.func.as_bits(arg)).collect();
        match bits.and_then(|bits| evaluate(op, ty, self.func.ty(args[0]), &bits)) {
            Some(bits) => self.func.bits(ty, bits),
            None => self.func.append_op(self.block, op, ty, args, self.loc),
        }
    }

    /// `value op number`, where that has the type of `value`.
    pub fn with(&mut self, op: Op, value: Value, number: i64) -> Value {
        let ty = self.func.ty(value);
        let number = self.func.bits(ty, number as u64);
        self.op(op, if op.gives_truth() { Type::I1 } else { ty }, &[value, number])
    }

    pub fn plus(&mut self, value: Value, number: i64) -> Value {
        self.with(Op::IAdd, value, number)
    }
}
