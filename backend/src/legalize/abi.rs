//! Lowers the parts of the calling convention that can be said in the IR, where the optimizer can
//! still clean them up. Which register holds each scalar is left to instruction selection.
//!
//! An aggregate argument becomes the words that hold it. Of a large one only the first few do,
//! enough to fill ARM's argument registers, so what remains an aggregate lies wholly on the stack.
//! An aggregate result that fits in a word is returned as one. On ARM a short vector stays the result,
//! for the selector to move between its memory and the registers.

use crate::Target;
use minicc_mid::ir::*;
use smallvec::SmallVec;

const WORD: u32 = 4;
const MAX_WHOLE_IN_WORDS: u32 = 8 * WORD;
const LEADING_WORDS: u32 = 4 * WORD;

pub fn run(func: &mut Function, target: Target) {
    for block in func.blocks.keys() {
        for value in func.take_instructions(block) {
            match &func[value] {
                Inst::Call(call) if needs_lowering(&call.signature, target) => {
                    let call = (**call).clone();
                    Site { loc: func.loc(value), func, block, target }.call(value, call);
                }
                _ => func.blocks[block].insts.push(value),
            }
        }
    }
    let body = std::mem::take(&mut func.blocks[Block::ENTRY].insts);
    let loc = entry_loc(func);
    let mut entry = Site { func, block: Block::ENTRY, loc, target };
    let result =
        needs_lowering(&entry.func.signature, target).then(|| entry.parameters(&body)).flatten();
    func.blocks[Block::ENTRY].insts.extend(body);
    if let Some(result) = result {
        return_word(func, result);
    }
    func.resolve_aliases();
    align_slots(func, target.stack_align());
}

/// Parameters have their function's location, which tells a debugger that code is in the prologue.
fn entry_loc(func: &Function) -> Loc {
    func.blocks[Block::ENTRY].params.first().map_or(Loc::default(), |&param| func.loc(param))
}

fn needs_lowering(signature: &Signature, target: Target) -> bool {
    let has_aggregate = signature
        .params
        .iter()
        .chain(&signature.result)
        .any(|it| matches!(it, Passed::Aggregate { .. }));
    has_aggregate || (target.is_gpu() && signature.named.is_some())
}

/// The size of an aggregate result that is returned as a word.
fn word_result(signature: &Signature) -> Option<u32> {
    match signature.result {
        Some(Passed::Aggregate { size, .. }) if size <= WORD => Some(size),
        _ => None,
    }
}

/// Where an argument goes among the unnamed ones, given where the one before it ended.
fn place_unnamed(end: &mut u32, passed: Passed, pointer: Type) -> u32 {
    let (size, align) = passed.layout(pointer);
    let offset = end.next_multiple_of(if align.bytes() >= 8 { 8 } else { WORD });
    *end = offset + size.next_multiple_of(WORD);
    offset
}

/// The offset of each piece that an aggregate is passed as. Pieces of 8 bytes keep its alignment.
fn pieces(size: u32, align: Align) -> SmallVec<[(u32, Passed); 8]> {
    let in_words = if size <= MAX_WHOLE_IN_WORDS { size } else { LEADING_WORDS };
    let piece = |offset| match align.bytes() >= 8 && offset + WORD < in_words {
        true => (offset, Passed::Scalar(Type::I64)),
        false => (offset, Passed::Scalar(Type::I32)),
    };
    let step = if align.bytes() >= 8 { 8 } else { 4 };
    let rest = Passed::Aggregate { size: size - in_words, align: Align::new(WORD.into()) };
    (0..in_words)
        .step_by(step)
        .map(piece)
        .chain((size > in_words).then_some((in_words, rest)))
        .collect()
}

/// A place where instructions are being appended.
struct Site<'a> {
    func: &'a mut Function,
    block: Block,
    loc: Loc,
    target: Target,
}

const UNALIGNED: Access = Access::aligned(Align::BYTE);
const WORD_ALIGNED: Access = Access::aligned(Align::new(WORD as u64));

impl Site<'_> {
    /// A slot that can be accessed in whole words.
    fn slot(&mut self, size: u32, align: Align) -> Value {
        self.func.new_slot(size.next_multiple_of(WORD).max(WORD), align.max(WORD_ALIGNED.align))
    }

    fn copy(&mut self, to: Value, from: Value, size: u32) {
        let copy = Inst::CopyMemory { access: UNALIGNED, size, args: [to, from] };
        self.func.append(self.block, copy, Type::Void, self.loc);
    }

    /// Writes a scalar, or copies an aggregate, to `offset` bytes past `base`.
    fn put(&mut self, passed: Passed, value: Value, base: Value, offset: u32) {
        if let Passed::Aggregate { size, .. } = passed {
            let to = self.func.append_offset(self.block, base, offset, self.loc);
            self.copy(to, value, size);
        } else {
            self.func.append_store(self.block, value, base, offset, WORD_ALIGNED, self.loc);
        }
    }

    fn call(&mut self, value: Value, mut call: Call) {
        let address = (call.callee == Callee::Indirect).then(|| call.args.pop()).flatten();
        let result = call.signature.returns_aggregate().then(|| call.args.remove(0));
        if self.target.is_gpu() {
            self.pack_unnamed(&mut call);
        }
        let (old, old_args) = (std::mem::take(&mut call.signature), std::mem::take(&mut call.args));
        match (word_result(&old), result) {
            (_, Some(result)) if old.returns_vector && !self.target.is_gpu() => {
                (call.signature.result, call.signature.returns_vector) = (old.result, true);
                call.args.push(result);
            }
            (Some(_), _) => call.signature.result = Some(Passed::Scalar(Type::I32)),
            (None, Some(result)) => self.pass(&mut call, Passed::Pointer, result),
            (None, None) => call.signature.result = old.result,
        }
        let named = old.named.map_or(old.params.len(), |named| named as usize);
        let mut arguments = old.params.iter().zip(old_args);
        arguments.by_ref().take(named).for_each(|(&passed, arg)| self.pass(&mut call, passed, arg));
        call.signature.named = old.named.map(|_| call.signature.params.len() as u32);
        arguments.for_each(|(&passed, arg)| self.pass(&mut call, passed, arg));
        call.args.extend(address);

        self.func.set_type(value, call.signature.result_type(self.func.pointer));
        self.func[value] = Inst::Call(Box::new(call));
        self.func.blocks[self.block].insts.push(value);
        if let Some((size, result)) = word_result(&old).zip(result) {
            let word = self.slot(size, Align::BYTE);
            self.put(Passed::Scalar(Type::I32), value, word, 0);
            self.copy(result, word, size);
        }
    }

    fn pass(&mut self, call: &mut Call, passed: Passed, mut arg: Value) {
        let Passed::Aggregate { size, align } = passed else {
            call.signature.params.push(passed);
            return call.args.push(arg);
        };
        if size <= MAX_WHOLE_IN_WORDS && size % WORD != 0 {
            // Its last word would reach past its end.
            let padded = self.slot(size, align);
            self.copy(padded, arg, size);
            arg = padded;
        }
        for (offset, piece) in pieces(size, align) {
            call.signature.params.push(piece);
            call.args.push(match piece {
                Passed::Scalar(ty) => {
                    self.func.append_load(self.block, ty, arg, offset, UNALIGNED, self.loc)
                }
                _ => self.func.append_offset(self.block, arg, offset, self.loc),
            });
        }
    }

    /// On a GPU the unnamed arguments lie in the caller's frame, and their address is passed.
    fn pack_unnamed(&mut self, call: &mut Call) {
        let Some(named) = call.signature.named.take().map(|named| named as usize) else { return };
        let (mut size, pointer) = (0, self.func.pointer);
        let unnamed = call.signature.params.drain(named..).zip(call.args.drain(named..));
        let placed: Vec<_> = unnamed
            .map(|(passed, arg)| (passed, arg, place_unnamed(&mut size, passed, pointer)))
            .collect();
        let area = self.slot(size, Align::new(8));
        placed.into_iter().for_each(|(passed, arg, offset)| self.put(passed, arg, area, offset));
        call.signature.params.push(Passed::Pointer);
        call.args.push(area);
    }

    /// Rewrites the function's own signature. Gives the slot of a result that is returned as a word.
    fn parameters(&mut self, entry_body: &[Value]) -> Option<Value> {
        let old = std::mem::take(&mut self.func.signature);
        let mut params = std::mem::take(&mut self.func.blocks[Block::ENTRY].params)
            .into_iter()
            .zip(old.arguments());
        let mut result = None;
        if let Some(size) = word_result(&old) {
            result = Some(self.slot(size, Align::BYTE));
            self.func.replace(params.next()?.0, result?);
            self.func.signature.result = Some(Passed::Scalar(Type::I32));
        } else if old.returns_vector && !self.target.is_gpu() {
            (self.func.signature.result, self.func.signature.returns_vector) = (old.result, true);
            self.func.blocks[Block::ENTRY].params.push(params.next()?.0);
        } else if !old.returns_aggregate() {
            self.func.signature.result = old.result;
        }
        params.for_each(|(param, passed)| self.receive(param, passed));

        if old.named.is_some() && self.target.is_gpu() {
            let area = self.new_param(Passed::Pointer);
            let all: Vec<_> = self.func.instructions().chain(entry_body.iter().copied()).collect();
            for value in all {
                if self.func[value] == Inst::VaStart {
                    self.func.replace(value, area);
                }
            }
        } else if old.named.is_some() {
            self.func.signature.named = Some(self.func.signature.params.len() as u32);
        }
        result
    }

    fn new_param(&mut self, passed: Passed) -> Value {
        self.func.signature.params.push(passed);
        self.func.add_param(Block::ENTRY, passed.ty(self.func.pointer), self.loc)
    }

    fn receive(&mut self, param: Value, passed: Passed) {
        let received = match passed {
            Passed::Aggregate { size, align } => {
                let slot = self.slot(size, align);
                // A kernel's arguments are in memory already, but there they are read-only.
                let is_kernel = self.func.kernel.is_some();
                for (offset, piece) in
                    if is_kernel { [(0, passed)][..].into() } else { pieces(size, align) }
                {
                    let value = self.new_param(piece);
                    self.put(piece, value, slot, offset);
                }
                slot
            }
            _ => self.new_param(passed),
        };
        self.func.replace(param, received);
    }
}

fn return_word(func: &mut Function, slot: Value) {
    for block in func.blocks.keys() {
        if let Terminator { kind: Exit::Return(_), loc, .. } = func.blocks[block].terminator {
            let word = func.append_load(block, Type::I32, slot, 0, WORD_ALIGNED, loc);
            func.blocks[block].terminator.kind = Exit::Return(Some(word));
        }
    }
}

/// A slot that needs more alignment than the stack has is found within a larger one.
fn align_slots(func: &mut Function, stack: Align) {
    for slot in func.slots.keys() {
        let SlotData { size, align } = func.slots[slot];
        if align <= stack {
            continue;
        }
        let (ty, loc) = (func.pointer, entry_loc(func));
        let slack = align.bytes() as u32 - 1;
        let (old, larger) =
            (func.constant(ty, Inst::Slot(slot)), func.new_slot(size.saturating_add(slack), stack));
        let body = std::mem::take(&mut func.blocks[Block::ENTRY].insts);
        let (end, mask) = (
            func.append_offset(Block::ENTRY, larger, slack, loc),
            func.bits(ty, !u64::from(slack)),
        );
        let aligned = func.append_op(Block::ENTRY, Op::And, ty, &[end, mask], loc);
        func.blocks[Block::ENTRY].insts.extend(body);
        func.slots[slot] = SlotData { size: 0, align: Align::BYTE };
        func.replace(old, aligned);
        func.resolve_aliases();
    }
}
