//! The AAPCS with soft float.
//!
//! The arguments form one sequence of words, in which a 64-bit one starts at an even place. The
//! first four words travel in r0 to r3, and the rest on the stack. Results come back from r0 upward.

use super::opcodes::*;
use super::select::Arm;
use super::{ARGUMENT_REGISTERS, LR, WORD};
use crate::machine::*;
use minicc_mid::ir::*;
use smallvec::SmallVec;

/// The number of each argument's first word, and of the word after the last.
fn first_words(signature: &Signature) -> (SmallVec<[u32; 8]>, u32) {
    let mut end = 0u32;
    let place = |passed: Passed| {
        let (size, align) = passed.layout(Type::I32);
        let first = end.next_multiple_of(if align.bytes() >= 8 { 2 } else { 1 });
        end = first + size.div_ceil(4);
        first
    };
    (signature.params.iter().copied().map(place).collect(), end)
}

/// A word's place in one of the two areas for arguments. Just below the incoming one, a variadic
/// function has pushed its argument registers.
fn on_stack(area: Area, word: u32) -> Operand {
    Operand::Frame(area, 4 * (word as i32 - i32::from(ARGUMENT_REGISTERS)))
}

fn in_register(word: u32) -> Option<u8> {
    (word < ARGUMENT_REGISTERS.into()).then_some(word as u8)
}

/// The words of a result that the IR keeps in memory, at an address that comes before the arguments.
fn vector_words(signature: &Signature) -> std::ops::Range<u8> {
    0..signature
        .result
        .filter(|_| signature.returns_vector)
        .map_or(0, |result| result.layout(Type::I32).0 as u8 / 4)
}

impl Arm<'_> {
    /// The call that ends the current block, if the callee can return straight to this function's caller.
    pub fn tail_call(&self) -> Option<Value> {
        let BlockData { insts, terminator, .. } = &self.func.blocks[self.out.block];
        let (&last, Exit::Return(result)) = (insts.last()?, &terminator.kind) else { return None };
        let Inst::Call(call) = &self.func[last] else { return None };
        // The linker turns a branch to a weak function that is missing into nothing at all.
        let is_sure = self.out.symbols[self.func[last].direct_callee()?].linkage != Linkage::Weak;
        let fits = first_words(&call.signature).1 <= ARGUMENT_REGISTERS.into()
            && !call.signature.returns_vector;
        (self.may_tail_call && is_sure && fits && result.is_none_or(|it| it == last))
            .then_some(last)
    }

    pub fn call(&mut self, value: Value, call: &Call) {
        if let Callee::Runtime(routine) = call.callee
            && routine.is_pure()
            && self.out.machine.blocks[self.out.block].is_rare
            && first_words(&call.signature).1 <= ARGUMENT_REGISTERS.into()
        {
            let results = self.words(value).into_iter().map(Part::write);
            let mut operands: Operands = results.chain([Operand::Name(routine.name())]).collect();
            operands.extend(call.args.iter().flat_map(|&arg| self.words(arg)).map(Part::read));
            return self.out.emit(&RARE_CALL, operands);
        }
        let (first_words, end) = first_words(&call.signature);
        let stack_bytes = 4 * end.saturating_sub(ARGUMENT_REGISTERS.into());
        self.out.machine.outgoing_bytes = self.out.machine.outgoing_bytes.max(stack_bytes);

        let (opcode, callee) = match call.callee {
            Callee::Direct(symbol) => (&BL, Operand::Symbol(symbol, 0)),
            Callee::Runtime(routine) => (&BL, Operand::Name(routine.name())),
            // The call overwrites lr anyway.
            Callee::Indirect => {
                (&BLX, self.read(call.args[call.args.len() - 1]).with(|it| it.index = Some(LR)))
            }
        };
        let arguments = &call.arguments()[usize::from(call.signature.returns_vector)..];
        let mut operands: Operands = [callee].into_iter().collect();
        for ((passed, &arg), first) in
            call.signature.params.iter().copied().zip(arguments).zip(first_words)
        {
            if let Passed::Aggregate { size, .. } = passed {
                let to =
                    self.out.constant(Bank::Scalar, &CONSTANT, on_stack(Area::Outgoing, first));
                let args = [to, self.word(arg), self.number(size)];
                self.call_runtime("memcpy", &args, &[]);
                continue;
            }
            for (part, word) in self.words(arg).into_iter().zip(first..) {
                match in_register(word) {
                    Some(index) => operands.push(part.read().pinned(index)),
                    None => self.out.emit(&STR, [part.read(), on_stack(Area::Outgoing, word)]),
                }
            }
        }
        if self.tail_call() == Some(value) {
            return self.out.emit(&TAIL_CALL, operands);
        }
        operands.extend(self.pinned_words(value, 0).map(Operand::written));
        let vector: Vec<_> = vector_words(&call.signature)
            .map(|index| (self.out.machine.new_vreg(WORD), index))
            .collect();
        operands.extend(vector.iter().map(|&(word, index)| word.write().pinned(index)));
        self.out.emit(opcode, operands);
        for (word, index) in vector {
            let address = self.read(call.args[0]);
            self.out.emit(&STR, [word.read(), address, Operand::Imm(4 * i64::from(index))]);
        }
    }

    /// Calls a routine whose arguments all fit in registers.
    pub fn call_runtime(&mut self, name: &'static str, args: &[Part], results: &[Part]) {
        let args = args.iter().zip(0..).map(|(part, index)| part.read().pinned(index));
        let results = results.iter().zip(0..).map(|(part, index)| part.write().pinned(index));
        self.out.emit(&BL, [Operand::Name(name)].into_iter().chain(args).chain(results));
    }

    pub fn return_(&mut self, result: Option<Value>) {
        let mut operands: Vec<_> =
            result.into_iter().flat_map(|result| self.pinned_words(result, 0)).collect();
        for index in vector_words(&self.func.signature) {
            let address = self.read(self.func.blocks[Block::ENTRY].params[0]);
            operands.push(
                self.out
                    .compute(WORD, &LDR, [address, Operand::Imm(4 * i64::from(index))])
                    .read()
                    .pinned(index),
            );
        }
        self.out.emit(&RETURN, operands);
    }

    /// Reads of a value's words, from the registers that start at `first`.
    pub fn pinned_words(
        &mut self,
        value: Value,
        first: u8,
    ) -> impl Iterator<Item = Operand> + use<> {
        self.words(value).into_iter().zip(first..).map(|(part, index)| part.read().pinned(index))
    }

    pub fn receive_parameters(&mut self) {
        let signature = &self.func.signature;
        let (mut in_registers, mut in_memory) = (Vec::new(), Vec::new());
        let (result, params) =
            self.func.blocks[Block::ENTRY].params.split_at(signature.returns_vector.into());
        for &address in result {
            let slot = self.out.machine.slots.push(SlotData {
                size: 4 * vector_words(signature).len() as u32,
                align: Align::new(8),
            });
            in_memory.push((
                &CONSTANT,
                [self.word(address).write(), Operand::Frame(Area::Slot(slot), 0)],
            ));
        }
        let params = params.iter().zip(signature.params.iter().copied());
        for ((&param, passed), first) in params.zip(first_words(signature).0) {
            if self.out.wanted[param].is_none() {
                continue;
            }
            let opcode = if matches!(passed, Passed::Aggregate { .. }) { &CONSTANT } else { &LDR };
            for (part, word) in self.words(param).into_iter().zip(first..) {
                match in_register(word) {
                    Some(index) => in_registers.push(part.write().pinned(index)),
                    None => {
                        in_memory.push((opcode, [part.write(), on_stack(Area::Incoming, word)]))
                    }
                }
            }
        }
        self.out.emit(&ENTRY, in_registers);
        in_memory.into_iter().for_each(|(opcode, operands)| self.out.emit(opcode, operands));
    }

    pub fn va_start(&mut self, value: Value) {
        let (_, end) = first_words(&self.func.signature);
        self.define(value, &CONSTANT, [on_stack(Area::Incoming, end)]);
    }
}
