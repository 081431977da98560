//! A function: dense tables of values and blocks, and the means to edit them.
//!
//! There are no use lists. A pass walks a block's instructions and builds the new list as it goes;
//! to replace a value it makes that value an alias, and resolves all aliases once at its end.

use super::{
    Access, Align, Block, Exit, FastMath, GridQuery, Holds, Inst, Journal, Loc, Op, Pure,
    Signature, Slot, Symbol, Terminator, Type, Value,
};
use crate::table;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub symbol: Symbol,
    pub signature: Signature,
    /// The integer type of addresses.
    pub pointer: Type,
    pub inline: Inline,
    /// Set if the host launches this function on a GPU.
    pub kernel: Option<Kernel>,
    /// Parameters that are the only way to whatever is both reached through them and written.
    pub restricted: Vec<Value>,
    /// In the order of the source, the entry first. Some may be unreachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    pub holds: SecondaryMap<Value, Holds>,
    /// Set only while someone studies the compilation.
    pub journal: Option<Arc<Journal>>,
    insts: PrimaryMap<Value, Inst>,
    types: PrimaryMap<Value, Type>,
    locs: PrimaryMap<Value, Loc>,
    constants: FxHashMap<(Type, Inst), Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inline {
    Never,
    #[default]
    ByCost,
    /// By cost, but the programmer has asked for it.
    Hint,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The most threads that a block of a launch may have.
    pub max_threads: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    pub hints: Hints,
}

/// What guides the optimizer, and never changes a program's meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    pub heat: Heat,
    /// How many copies to make of the innermost loop around the block.
    pub unroll: Option<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heat {
    /// The branch to this block is seldom taken.
    Rare,
    /// Its size matters more than its speed.
    Compact,
    #[default]
    Usual,
    /// Of an entry block: the function is called from a loop.
    Hot,
}

impl Hints {
    pub const UNROLL_FULLY: u16 = u16::MAX;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub size: u32,
    pub align: Align,
}

impl BlockData {
    /// Its parameters, then its instructions.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.params.iter().chain(&self.insts).copied()
    }
}

impl Block {
    /// Its parameters are the function's, and no edge enters it.
    pub const ENTRY: Block = Block(0);
}

impl Function {
    /// A function with only its entry block, which has a parameter for each argument.
    pub fn new(symbol: Symbol, signature: Signature, pointer: Type, loc: Loc) -> Self {
        let mut func = Self {
            symbol,
            signature: signature.clone(),
            pointer,
            inline: Inline::default(),
            kernel: None,
            restricted: Vec::new(),
            blocks: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            holds: SecondaryMap::new(),
            journal: None,
            insts: PrimaryMap::new(),
            types: PrimaryMap::new(),
            locs: PrimaryMap::new(),
            constants: FxHashMap::default(),
        };
        let entry = func.new_block();
        for passed in signature.arguments() {
            func.add_param(entry, passed.ty(pointer), loc);
        }
        func
    }

    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        let param = self.create(Inst::Param, ty, loc);
        self.blocks[block].params.push(param);
        param
    }

    /// Makes an instruction that lies in no block yet.
    pub fn create(&mut self, inst: Inst, ty: Type, loc: Loc) -> Value {
        self.types.push(ty);
        self.locs.push(loc);
        self.insts.push(inst)
    }

    /// Most values hold anything, and the table need not grow for them.
    pub fn set_holds(&mut self, access: Value, holds: Holds) {
        if self.holds[access] != holds {
            self.holds[access] = holds;
        }
    }

    pub fn append(&mut self, block: Block, inst: Inst, ty: Type, loc: Loc) -> Value {
        let value = self.create(inst, ty, loc);
        self.blocks[block].insts.push(value);
        value
    }

    /// Appends a pure operation that has no fast-math flags.
    pub fn append_op(&mut self, block: Block, op: Op, ty: Type, args: &[Value], loc: Loc) -> Value {
        self.append(block, Pure::new(op, FastMath::empty(), args).into(), ty, loc)
    }

    /// Appends the address `offset` bytes past `base`.
    pub fn append_offset(&mut self, block: Block, base: Value, offset: u32, loc: Loc) -> Value {
        if offset == 0 {
            return base;
        }
        let offset = self.bits(self.ty(base), offset.into());
        self.append_op(block, Op::PtrAdd, self.ty(base), &[base, offset], loc)
    }

    /// `access` describes `base`, here and in [`Self::append_store`].
    pub fn append_load(
        &mut self,
        block: Block,
        ty: Type,
        base: Value,
        offset: u32,
        access: Access,
        loc: Loc,
    ) -> Value {
        let address = self.append_offset(block, base, offset, loc);
        self.append(block, Inst::Load { access: access.at_offset(offset.into()), address }, ty, loc)
    }

    pub fn append_store(
        &mut self,
        block: Block,
        value: Value,
        base: Value,
        offset: u32,
        access: Access,
        loc: Loc,
    ) {
        let address = self.append_offset(block, base, offset, loc);
        self.append(
            block,
            Inst::Store { access: access.at_offset(offset.into()), args: [address, value] },
            Type::Void,
            loc,
        );
    }

    /// Takes instruction `index` out of a block, and moves all that follows it to a new one.
    pub fn split_block(&mut self, block: Block, index: usize) -> (Value, Block) {
        let data = &mut self.blocks[block];
        let insts = data.insts.split_off(index + 1);
        let (taken, terminator) = (data.insts.remove(index), std::mem::take(&mut data.terminator));
        (taken, self.blocks.push(BlockData { insts, terminator, ..BlockData::default() }))
    }

    /// Drops the blocks that no edge enters, and numbers the rest anew.
    pub fn remove_unentered_blocks(&mut self) {
        let mut renamed: SecondaryMap<Block, Option<Block>> = table(self.blocks.len());
        let entered = self.blocks.values().flat_map(|block| block.terminator.successors());
        entered.chain([Block::ENTRY]).for_each(|block| renamed[block] = Some(block));
        let kept = renamed.values().flatten().count();
        if kept == self.blocks.len() {
            return;
        }
        for (block, data) in std::mem::replace(&mut self.blocks, PrimaryMap::with_capacity(kept)) {
            renamed[block] = renamed[block].map(|_| self.blocks.push(data));
        }
        for edge in self.blocks.values_mut().flat_map(|block| &mut block.terminator.edges) {
            edge.to = renamed[edge.to].expect("an edge enters it");
        }
    }

    /// Empties a block, for a pass to fill again with about as many.
    pub fn take_instructions(&mut self, block: Block) -> Vec<Value> {
        let insts = &mut self.blocks[block].insts;
        std::mem::replace(insts, Vec::with_capacity(insts.len()))
    }

    pub fn retain_instructions(&mut self, keep: impl Fn(&Function, Value) -> bool) {
        for block in self.blocks.keys() {
            let mut insts = std::mem::take(&mut self.blocks[block].insts);
            insts.retain(|&value| keep(self, value));
            self.blocks[block].insts = insts;
        }
    }

    /// Equal constants are the same value.
    pub fn constant(&mut self, ty: Type, constant: Inst) -> Value {
        *self.constants.entry((ty, constant)).or_insert_with_key(|(_, constant)| {
            self.types.push(ty);
            self.locs.push(Loc::default());
            self.insts.push(constant.clone())
        })
    }

    /// The constant with the low bits of `bits`.
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        self.constant(ty, Inst::Bits(bits & ty.mask()))
    }

    pub fn symbol_address(&mut self, symbol: Symbol) -> Value {
        self.constant(self.pointer, Inst::Symbol(symbol))
    }

    /// Makes a stack slot, and gives its address.
    pub fn new_slot(&mut self, size: u32, align: Align) -> Value {
        let slot = self.slots.push(SlotData { size, align });
        self.constant(self.pointer, Inst::Slot(slot))
    }

    /// Whether the frame holds nothing that a callee could reach, or that the return needs.
    pub fn has_private_frame(&self) -> bool {
        let shares_stack =
            |value| matches!(self[value], Inst::Slot(_) | Inst::Alloca { .. } | Inst::Asm(_));
        self.signature.named.is_none()
            && !self.signature.returns_vector
            && (self.slots.is_empty() || !self.uses().any(shares_stack))
            && !self.instructions().any(shares_stack)
    }

    /// One more than the highest value number.
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// Every value that there has ever been, whether or not it is still in a block.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        self.insts.keys()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.types[value]
    }

    /// Not for constants, whose type is part of their identity.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.types[value] = ty;
    }

    pub fn loc(&self, value: Value) -> Loc {
        self.locs[value]
    }

    /// Those of all values and terminators.
    pub fn locs_mut(&mut self) -> impl Iterator<Item = &mut Loc> {
        self.locs
            .values_mut()
            .chain(self.blocks.values_mut().map(|block| &mut block.terminator.loc))
    }

    pub fn as_bits(&self, value: Value) -> Option<u64> {
        match self[value] {
            Inst::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn as_pure(&self, value: Value) -> Option<Pure> {
        match self[value] {
            Inst::Pure { op, flags, args } => Some(Pure { op, flags, args }),
            _ => None,
        }
    }

    /// The operands of `value`, if it is the operation `op`.
    pub fn as_op(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        self.as_pure(value).filter(|pure| pure.op == op).map(|pure| pure.args)
    }

    /// What `value` is the complement of. There is no `not`: it is `xor` with all ones.
    pub fn as_not(&self, value: Value) -> Option<Value> {
        let [operand, ones, _] = self.as_op(value, Op::Xor)?;
        (self.as_bits(ones)? == self.ty(value).mask()).then_some(operand)
    }

    /// `value` as an operand and the bits that it keeps of that, if it clears all the others.
    pub fn as_masked(&self, value: Value) -> Option<(Value, u64)> {
        let Pure { op, args: [a, b, _], .. } = self.as_pure(value)?;
        match op {
            Op::And => Some((a, self.as_bits(b)?)),
            Op::ZExt => {
                let [wide, ..] = self.as_op(a, Op::Trunc)?;
                (self.ty(wide) == self.ty(value)).then_some((wide, self.ty(a).mask()))
            }
            _ => None,
        }
    }

    /// An address as a base and a constant offset, which may be zero.
    pub fn base_and_offset(&self, address: Value) -> (Value, i64) {
        match self.as_op(address, Op::PtrAdd) {
            Some([base, offset, _]) if let Some(bits) = self.as_bits(offset) => {
                (base, self.ty(address).sign_extend(bits))
            }
            _ => (address, 0),
        }
    }

    /// Makes every use of `old` mean `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert_ne!(old, self.resolve(new));
        self[old] = Inst::Alias(new);
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Inst::Alias(target) = self[value] {
            value = target;
        }
        value
    }

    /// Resolves a value, and shortens its chain of aliases, so that no chain is walked twice.
    #[inline]
    pub fn resolve_and_shorten(&mut self, value: Value) -> Value {
        shorten(&mut self.insts, value)
    }

    /// Points the operands of one instruction past aliases.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        resolve_operands(&mut self.insts, value);
    }

    /// Points the operands of a block's terminator past aliases.
    pub fn resolve_terminator(&mut self, block: Block) {
        let Terminator { kind, edges, .. } = &mut self.blocks[block].terminator;
        if let Exit::Branch(own) | Exit::Switch(own, _) | Exit::Return(Some(own)) = kind {
            *own = shorten(&mut self.insts, *own);
        }
        for edge in edges {
            edge.args.iter_mut().for_each(|arg| *arg = shorten(&mut self.insts, *arg));
        }
    }

    /// Points all operands past aliases, and takes the aliases out of the instruction lists.
    pub fn resolve_aliases(&mut self) {
        for block in self.blocks.keys() {
            self.blocks[block].insts.retain(|&value| {
                let stays = !matches!(self.insts[value], Inst::Alias(_));
                if stays {
                    resolve_operands(&mut self.insts, value);
                }
                stays
            });
            self.resolve_terminator(block);
        }
    }

    /// The instructions of all blocks.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|block| &block.insts).copied()
    }

    /// The operands of all instructions and terminators.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        let in_bodies = self.instructions().flat_map(|value| self[value].operands()).copied();
        in_bodies.chain(self.blocks.values().flat_map(|block| block.terminator.operands()))
    }

    /// The same in another order, and twice as fast.
    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        for block in self.blocks.values() {
            for &value in &block.insts {
                self[value].operands().iter().for_each(|&operand| visit(operand));
            }
            block.terminator.for_each_operand(&mut visit);
        }
    }

    pub fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = table(self.value_count());
        self.for_each_use(|value| counts[value] += 1);
        counts
    }

    /// Whether it asks for the buffer that a GPU's `printf` writes to.
    pub fn prints(&self) -> bool {
        self.instructions()
            .any(|it| matches!(self[it], Inst::Grid { query: GridQuery::PrintfBuffer, .. }))
    }

    /// The block of each parameter, and its position there.
    pub fn param_places(&self) -> FxHashMap<Value, (Block, usize)> {
        let places = self.blocks.iter().flat_map(|(block, data)| {
            data.params.iter().enumerate().map(move |(index, &param)| (param, (block, index)))
        });
        places.collect()
    }

    /// The symbol of each direct call.
    pub fn callees(&self) -> impl Iterator<Item = Symbol> {
        self.instructions().filter_map(|value| self[value].direct_callee())
    }

    /// The symbol of each operand that is an address.
    pub fn addresses_taken(&self) -> impl Iterator<Item = Symbol> {
        self.uses().filter_map(|value| match self[value] {
            Inst::Symbol(symbol) => Some(symbol),
            _ => None,
        })
    }
}

#[inline]
fn shorten(insts: &mut PrimaryMap<Value, Inst>, mut value: Value) -> Value {
    let mut link = value;
    while let Inst::Alias(target) = insts[value] {
        value = target;
    }
    while link != value
        && let Inst::Alias(next) = &mut insts[link]
    {
        link = std::mem::replace(next, value);
    }
    value
}

#[inline(always)]
fn resolve_operands(insts: &mut PrimaryMap<Value, Inst>, value: Value) {
    // Looking costs much less than changing, and is mostly enough.
    let is_alias = |&operand: &Value| matches!(insts.get(operand), Some(Inst::Alias(_)));
    let has_alias = match &insts[value] {
        Inst::Pure { args: [a, b, c], .. } => is_alias(a) | is_alias(b) | is_alias(c),
        other => other.operands().iter().any(is_alias),
    };
    if has_alias {
        shorten_operands(insts, value);
    }
}

#[inline(never)]
fn shorten_operands(insts: &mut PrimaryMap<Value, Inst>, value: Value) {
    for index in 0..insts[value].operands().len() {
        let operand = insts[value].operands()[index];
        insts[value].operands_mut()[index] = shorten(insts, operand);
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}
