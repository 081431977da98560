//! One function under construction: its entry and exit, and the means to add to its current block.

use super::Unit;
use super::homes::Copies;
use super::place::Place;
use super::uninitialized::Reads;
use crate::diagnostic::Warning;
use crate::tree::{Body, Label, Object, Traits};
use crate::types::Type as CType;
use minicc_mid::ir::{
    Block, Exit, FastMath, Function, Inline, Inst, Kernel, Loc, Op, Pure, Symbol, Terminator, Type,
    Value,
};
use minicc_mid::ssa::SsaBuilder;
use rustc_hash::FxHashMap;

/// The most threads that a block can have on any of the GPUs.
const MAX_THREADS: u32 = 1024;

pub struct Builder<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub body: &'a Body<'a>,
    pub is_naked: bool,
    pub func: Function,
    pub ssa: SsaBuilder,
    pub block: Block,
    /// Blocks are made when first jumped to. This is the order in which the source has them.
    layout: Vec<Block>,
    pub loc: Loc,
    pub locals: FxHashMap<u32, Place>,
    pub labels: FxHashMap<u32, Block>,
    /// The one block that every computed `goto` passes through.
    pub dispatch: Option<Block>,
    /// What `ExprKind::Old` means at present.
    pub old: Option<Value>,
    /// Kept only for the warning about uninitialized variables.
    pub reads: Option<Reads<'a>>,
    /// Kept only for a debugger.
    pub copies: Option<Copies>,
}

pub fn lower_function<'a>(
    unit: &mut Unit<'a>,
    symbol: Symbol,
    object: &'a Object<'a>,
    body: &'a Body<'a>,
) -> Function {
    let loc = object.loc.get();
    let mut func =
        Function::new(symbol, super::call::signature_of(object, body), unit.module.pointer, loc);
    func.kernel = object
        .has(Traits::KERNEL)
        .then(|| Kernel { max_threads: object.details.get().max_threads.unwrap_or(MAX_THREADS) });
    func.inline = match object.has(Traits::NOINLINE) || body.calls_setjmp {
        true => Inline::Never,
        false if object.has(Traits::ALWAYS_INLINE) => Inline::Always,
        false if object.has(Traits::INLINE) => Inline::Hint,
        false => Inline::ByCost,
    };
    let reads = unit.report.wants(Warning::Uninitialized).then(Reads::default);
    let is_naked = object.has(Traits::NAKED);
    let copies = (unit.options.variables_in_memory && !is_naked).then(Copies::default);
    let (ssa, locals, labels) = Default::default();
    let (block, layout) = (Block::ENTRY, vec![Block::ENTRY]);
    let mut builder = Builder {
        unit,
        body,
        is_naked,
        func,
        ssa,
        block,
        layout,
        loc,
        locals,
        labels,
        dispatch: None,
        old: None,
        reads,
        copies,
    };
    builder.receive_parameters();
    builder.statements(body.statements);
    if is_naked {
        builder.leave(Exit::Unreachable);
    }
    builder.finish(object)
}

impl<'a> Builder<'_, 'a> {
    fn finish(mut self, object: &Object) -> Function {
        let last = self.block;
        self.loc = self.body.close;
        self.return_nothing();
        self.finish_dispatch();
        self.ssa.finish_on_budget(&mut self.func);

        // That emptied the unreachable blocks, so any block that an edge still enters is reachable.
        let mut is_reachable = vec![false; self.func.blocks.len()];
        let entered = self.func.blocks.values().flat_map(|data| data.terminator.successors());
        entered
            .chain([Block::ENTRY])
            .for_each(|block| is_reachable[block.as_u32() as usize] = true);
        let is_reachable = |block: Block| is_reachable[block.as_u32() as usize];
        if is_reachable(last) && self.func.signature.result.is_some() && object.text() != "main" {
            let message =
                format!("function '{}' can reach its end without returning a value", object.text());
            self.unit.report.warn(Warning::ReturnType, self.body.close, message);
        }
        if let Some(reads) = self.reads {
            reads.check(&mut self.func, self.unit.report);
        }
        self.layout.retain(|&block| is_reachable(block));
        renumber_blocks(&mut self.func, &self.layout);
        self.func
    }

    pub fn emit(&mut self, inst: Inst, ty: Type) -> Value {
        self.func.append(self.block, inst, ty, self.loc)
    }

    pub fn op(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.emit(Pure::new(op, FastMath::empty(), operands).into(), ty)
    }

    /// `value op bits`. It is `value` itself if the bits are zero, so this is not for `and`.
    pub fn op_with(&mut self, op: Op, value: Value, bits: u64) -> Value {
        if bits == 0 {
            return value;
        }
        let ty = self.func.ty(value);
        let operand = self
            .func
            .bits(if matches!(op, Op::Shl | Op::LShr | Op::AShr) { Type::I32 } else { ty }, bits);
        self.op(op, ty, &[value, operand])
    }

    /// Makes an integer wider or narrower. Any value that has the type already is left as it is.
    pub fn resize(&mut self, value: Value, to: Type, is_signed: bool) -> Value {
        let from = self.func.ty(value);
        let op = match to.bits() > from.bits() {
            _ if from == to => return value,
            true if is_signed => Op::SExt,
            true => Op::ZExt,
            false => Op::Trunc,
        };
        self.op(op, to, &[value])
    }

    /// The IR type of a value. That of an aggregate is its address.
    pub fn ir(&self, ty: CType) -> Type {
        ty.ir().unwrap_or(self.func.pointer)
    }

    /// Ends the current block. Whatever comes before the next `enter` is unreachable.
    pub fn terminate(&mut self, terminator: Terminator) {
        self.end_block(terminator, None);
    }

    pub fn leave(&mut self, exit: Exit) {
        self.terminate(Terminator::leave(exit, self.loc));
    }

    /// Ends the current block, and goes on in `next`.
    pub fn end_block(&mut self, terminator: Terminator, next: Option<Block>) {
        self.func.blocks[self.block].terminator = terminator;
        self.block = next.unwrap_or_else(|| self.func.new_block());
        self.layout.push(self.block);
    }

    pub fn jump(&mut self, to: Block, next: Option<Block>) {
        self.end_block(Terminator::jump(to, self.loc), next);
    }

    /// Falls through into `block`.
    pub fn enter(&mut self, block: Block) {
        self.jump(block, Some(block));
    }

    pub fn block_of(&mut self, label: &Label) -> Block {
        *self.labels.entry(label.id).or_insert_with(|| self.func.new_block())
    }
}

/// Keeps the blocks of `layout`, in that order.
fn renumber_blocks(func: &mut Function, layout: &[Block]) {
    let mut old = std::mem::take(&mut func.blocks);
    let mut numbers = vec![Block::ENTRY; old.len()];
    func.blocks.reserve(layout.len());
    for &block in layout {
        numbers[block.as_u32() as usize] = func.blocks.push(std::mem::take(&mut old[block]));
    }
    for edge in func.blocks.values_mut().flat_map(|data| &mut data.terminator.edges) {
        edge.to = numbers[edge.to.as_u32() as usize];
    }
}
