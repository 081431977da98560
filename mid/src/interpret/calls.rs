//! Entering and leaving functions, and calls into the library.

use super::execute::compute;
use super::thread::{Frame, Pause, Thread};
use super::{Arguments, Code, Machine, Object, Outcome};
use crate::ir::{Block, Call, Callee, Error, Function, Inst, Meaning, Passed, Routine, Signature};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

/// Bounds on a thread's stack. Both lie beyond what a real stack of 8 MiB holds.
const MAX_FRAMES: usize = 1 << 20;
const MAX_VALUES: usize = 1 << 26;

type Values = SmallVec<[u64; 8]>;

impl<'a> Machine<'a> {
    /// Gives an idle thread its first frame. Missing arguments are zero.
    pub(super) fn start(
        &mut self,
        thread: &mut Thread<'a>,
        function: &'a Function,
        arguments: &[u64],
    ) -> Result<(), Error> {
        self.enter(thread, function, &function.signature, arguments)
            .map_err(|message| Error::new(self.module.symbols[function.symbol].loc, message))
    }

    pub(super) fn make_call(
        &mut self,
        thread: &mut Thread<'a>,
        call: &Call,
    ) -> Result<Option<Pause>, String> {
        let mut values: Values =
            call.args.iter().map(|&arg| thread.get(thread.frame(), arg)).collect();
        let code = match call.callee {
            Callee::Direct(symbol) => self.code_at(self.addresses[symbol])?,
            Callee::Indirect => self.code_at(values.pop().expect("the callee is an operand"))?,
            Callee::Runtime(routine) => {
                let bits = self.call_routine(thread, routine, &call.signature, &values)?;
                thread.complete(bits);
                return Ok(None);
            }
        };
        match code {
            Code::Defined(function) => self.enter(thread, function, &call.signature, &values)?,
            Code::External(name) => match self.call_library(name, &call.signature, &values)? {
                Outcome::Return(bits) => thread.complete(bits),
                exit @ Outcome::Exit(_) => return Ok(Some(Pause::Ended(exit))),
            },
        }
        Ok(None)
    }

    /// Returns `bits` from the current function.
    pub(super) fn leave(&mut self, thread: &mut Thread<'a>, bits: u64) -> Option<Pause> {
        let frame = *thread.frame();
        self.free_objects(thread, frame.first_object);
        thread.frames.pop();
        if thread.frames.is_empty() {
            return Some(Pause::Ended(Outcome::Return(bits)));
        }
        thread.complete(bits);
        None
    }

    pub(super) fn free_objects(&mut self, thread: &mut Thread, keep: usize) {
        thread.objects.drain(keep..).for_each(|address| self.memory.free(address));
    }

    fn code_at(&self, address: u64) -> Result<Code<'a>, String> {
        self.functions.get(&address).copied().ok_or_else(|| match address {
            0 => "call through a null pointer".to_owned(),
            _ => format!("call to address {address:#x}, where there is no function"),
        })
    }

    /// Does what the routine is defined to do, so no runtime library need be present.
    fn call_routine(
        &mut self,
        thread: &mut Thread,
        routine: Routine,
        caller: &Signature,
        values: &[u64],
    ) -> Result<u64, String> {
        let objects = thread.objects.len();
        let (args, _) =
            self.receive(thread, &routine.signature(self.module.pointer), caller, values)?;
        self.free_objects(thread, objects);
        match routine.meaning() {
            Meaning::Pure { op, from, to } => return Ok(compute(op, to, from, &args)),
            Meaning::Copy => self.memory.copy(args[0], args[1], args[2])?,
            Meaning::Fill => self.memory.modify(args[0], args[2])?.fill(args[1] as u8),
        }
        Ok(0)
    }

    fn call_library(
        &mut self,
        name: &str,
        signature: &Signature,
        values: &[u64],
    ) -> Result<Outcome, String> {
        let arguments = Arguments::write(&mut self.memory, signature, values)?;
        let outcome = self.library.call(name, arguments, &mut self.memory);
        self.memory.free(arguments.address);
        outcome
    }

    /// Pushes a frame. If that fails the thread stays at the call, which locates the error.
    fn enter(
        &mut self,
        thread: &mut Thread<'a>,
        function: &'a Function,
        caller: &Signature,
        values: &[u64],
    ) -> Result<(), String> {
        let first_value =
            thread.frames.last().map_or(0, |top| top.first_value + top.function.value_count());
        let end = first_value + function.value_count();
        if thread.frames.len() == MAX_FRAMES || end > MAX_VALUES {
            return Err(format!("stack overflow, {} calls deep", thread.frames.len()));
        }
        if thread.values.len() < end {
            thread.values.resize(end, 0);
        }
        let first_object = thread.objects.len();
        for slot in function.slots.values() {
            thread.objects.push(self.memory.allocate(
                slot.size.into(),
                slot.align,
                Object::Local,
            )?);
        }
        let (params, unnamed) = self.receive(thread, &function.signature, caller, values)?;
        let block = Block::ENTRY;
        let frame = Frame { function, block, index: 0, first_value, first_object, unnamed };
        thread.frames.push(frame);
        for (&param, bits) in function.blocks[block].params.iter().zip(params) {
            thread.set(&frame, param, bits);
        }
        self.load_constants(thread, &frame);
        Ok(())
    }

    /// With these in the frame too, reading an operand never has to ask what it is.
    fn load_constants(&mut self, thread: &mut Thread, frame: &Frame) {
        let function = frame.function;
        let constants = self.constants[function.symbol].get_or_insert_with(|| {
            let counts = function.use_counts();
            function
                .values()
                .filter(|&value| counts[value] > 0 && function[value].is_constant())
                .collect()
        });
        for &constant in constants.iter() {
            thread.values[frame.first_value + constant.index()] = match function[constant] {
                Inst::Symbol(symbol) => self.addresses[symbol],
                Inst::Slot(slot) => thread.objects[frame.first_object + slot.index()],
                _ => function.as_bits(constant).expect("it is a constant"),
            };
        }
    }

    /// The callee's parameters, and the address of its unnamed arguments.
    fn receive(
        &mut self,
        thread: &mut Thread,
        callee: &Signature,
        caller: &Signature,
        values: &[u64],
    ) -> Result<(Values, u64), String> {
        let mut params = Values::from_slice(values);
        let mut unnamed = 0;
        if callee.named.is_some() || callee != caller && !callee.arguments().eq(caller.arguments())
        {
            let mut list = Arguments::write(&mut self.memory, caller, values)?;
            thread.objects.push(list.address);
            let taken = callee.arguments().map(|passed| list.take(&self.memory, passed));
            params = taken.collect::<Result<_, _>>()?;
            unnamed = list.address;
        }
        for (passed, param) in callee.arguments().zip(&mut params) {
            if let Passed::Aggregate { size, align } = passed {
                let copy = self.memory.allocate(size.into(), align, Object::Local)?;
                thread.objects.push(copy);
                self.memory.copy(copy, *param, size.into())?;
                *param = copy;
            }
        }
        Ok((params, unnamed))
    }
}
