//! What each instruction and terminator does to a thread.

use super::grid::Shuffle;
use super::thread::{Frame, Pause, Thread};
use super::{Machine, Object, STACK_ALIGN};
use crate::fold;
use crate::ir::{Access, AtomicOp, Error, Exit, Inst, Op, Terminator, Type, Value};
use cranelift_entity::EntityRef;

const TRAPPED: &str = "the program trapped";

impl<'a> Machine<'a> {
    /// Runs the thread until it ends or must wait for others.
    pub(super) fn run(&mut self, thread: &mut Thread<'a>) -> Result<Pause, Error> {
        loop {
            match self.run_straight(thread) {
                Ok(None) => {}
                Ok(Some(pause)) => return Ok(pause),
                Err(message) => {
                    let who = thread.position.map(|at| format!(", in {at}")).unwrap_or_default();
                    return Err(Error::new(thread.loc(), message + &who));
                }
            }
        }
    }

    fn count_step(&mut self) -> Result<(), String> {
        if self.steps == self.step_limit {
            return Err(format!("still running at the limit of {} steps", self.step_limit));
        }
        self.steps += 1;
        Ok(())
    }

    /// Runs what is left of the current block, or up to what needs another function or thread.
    fn run_straight(&mut self, thread: &mut Thread<'a>) -> Result<Option<Pause>, String> {
        let frame = &{ *thread.frame() };
        let (function, block) = (frame.function, &frame.function.blocks[frame.block]);
        for &value in &block.insts[frame.index..] {
            self.count_step()?;
            let operand = |value| thread.get(frame, value);
            let bits = match function[value] {
                Inst::Pure { op, args, .. } => {
                    // Where it has fewer operands, the others are numbered past any frame.
                    let values = &thread.values[frame.first_value..];
                    let bits = args.map(|arg| values.get(arg.index()).copied().unwrap_or(0));
                    compute(op, function.ty(value), function.ty(args[0]), &bits)
                }
                Inst::Store { access, args: [address, stored] } => {
                    self.memory.store(operand(address), function.ty(stored), operand(stored))?;
                    check_alignment(operand(address), access)?;
                    0
                }
                Inst::Load { access, address } => {
                    self.load(operand(address), function.ty(value), access)?
                }
                Inst::Call(ref call) => return self.make_call(thread, call),
                Inst::Barrier => return Ok(Some(Pause::Barrier)),
                Inst::Ballot { truth } => return Ok(Some(Pause::Ballot(operand(truth) == 1))),
                Inst::Shuffle { mode, args } => {
                    let [offered, lane, width] = args.map(|arg| operand(arg) as u32);
                    return Ok(Some(Pause::Shuffle(Shuffle::new(mode, offered, lane, width)?)));
                }
                _ => self.execute(thread, frame, value)?,
            };
            thread.set(frame, value, bits);
            thread.frame_mut().index += 1;
        }
        self.count_step()?;
        self.terminate(thread, frame, &block.terminator)
    }

    /// The result of one of the rarer instructions that need no other function or thread.
    #[inline(never)]
    fn execute(&mut self, thread: &mut Thread, frame: &Frame, value: Value) -> Result<u64, String> {
        let (inst, ty) = (&frame.function[value], frame.function.ty(value));
        let mut args = [0; 3];
        for (bits, &operand) in args.iter_mut().zip(inst.operands()) {
            *bits = thread.get(frame, operand);
        }
        let [first, second, third] = args;

        match *inst {
            Inst::CopyMemory { access, size, .. } => {
                self.memory.copy(first, second, size.into())?;
                check_alignment(first, access)?;
                check_alignment(second, access)?;
            }
            Inst::ZeroMemory { access, size, .. } => {
                self.memory.modify(first, size.into())?.fill(0);
                check_alignment(first, access)?;
            }
            Inst::Atomic { op, access, .. } => {
                let old = self.load(first, ty, access)?;
                self.memory.store(first, ty, combine(op, ty, old, second))?;
                return Ok(old);
            }
            Inst::CompareSwap { access, .. } => {
                let old = self.load(first, ty, access)?;
                self.memory.store(first, ty, if old == second { third } else { old })?;
                return Ok(old);
            }
            Inst::Trap => return Err(TRAPPED.to_owned()),
            Inst::FirstLane { .. } => return Ok(first),
            Inst::VaStart => return Ok(frame.unnamed),
            Inst::Alloca { .. } => {
                let address = self.memory.allocate(first, STACK_ALIGN, Object::Local)?;
                thread.objects.push(address);
                return Ok(address);
            }
            Inst::StackSave => return Ok(thread.objects.len() as u64),
            Inst::StackRestore { .. } => {
                let lowest = frame.first_object + frame.function.slots.len();
                if !(lowest..=thread.objects.len()).contains(&(first as usize)) {
                    return Err("the stack is restored to a mark that is not in force".to_owned());
                }
                self.free_objects(thread, first as usize);
            }
            Inst::Grid { query, axis } => {
                let position = thread.position.ok_or("only a kernel's threads have coordinates")?;
                return Ok(position.answer(query)[usize::from(axis)].into());
            }
            Inst::Asm(ref asm) if asm.template.trim().is_empty() => {}
            Inst::Asm(_) => return Err("inline assembly cannot be interpreted".to_owned()),
            // The template was empty, so the output still holds its input.
            Inst::AsmOutput { asm, index } => {
                if let Inst::Asm(asm) = &frame.function[asm]
                    && let Some(input) = asm.operands[index as usize].input
                {
                    return Ok(thread.get(frame, asm.args[input as usize]));
                }
            }
            // One thread runs at a time, so a fence has nothing to order.
            Inst::Fence => {}
            _ => unreachable!("{inst:?} is not a plain instruction of a block"),
        }
        Ok(0)
    }

    fn load(&self, address: u64, ty: Type, access: Access) -> Result<u64, String> {
        let bits = self.memory.load(address, ty)?;
        check_alignment(address, access)?;
        Ok(bits)
    }

    fn terminate(
        &mut self,
        thread: &mut Thread<'a>,
        frame: &Frame,
        terminator: &Terminator,
    ) -> Result<Option<Pause>, String> {
        let taken = match terminator.kind {
            Exit::Jump => 0,
            Exit::Branch(condition) => usize::from(thread.get(frame, condition) == 0),
            Exit::Switch(value, ref cases) => {
                let bits = thread.get(frame, value);
                cases.iter().position(|&case| case == bits).unwrap_or(cases.len())
            }
            Exit::Return(result) => {
                let bits = result.map_or(0, |value| thread.get(frame, value));
                return Ok(self.leave(thread, bits));
            }
            Exit::Trap => return Err(TRAPPED.to_owned()),
            Exit::Unreachable => return Err("reached code that is marked unreachable".to_owned()),
        };
        let edge = &terminator.edges[taken];
        // All arguments are read first, since one may be a parameter of the block being entered.
        self.in_transit.clear();
        self.in_transit.extend(edge.args.iter().map(|&arg| thread.get(frame, arg)));
        for (&param, &bits) in frame.function.blocks[edge.to].params.iter().zip(&self.in_transit) {
            thread.set(frame, param, bits);
        }
        let frame = thread.frame_mut();
        (frame.block, frame.index) = (edge.to, 0);
        Ok(None)
    }
}

fn check_alignment(address: u64, access: Access) -> Result<(), String> {
    match access.align.bytes() {
        align if address & (align - 1) == 0 => Ok(()),
        align => Err(format!("misaligned access: {address:#x} is not a multiple of {align}")),
    }
}

fn combine(op: AtomicOp, ty: Type, old: u64, operand: u64) -> u64 {
    let op = match op {
        AtomicOp::Exchange => return operand,
        AtomicOp::Add if ty.is_float() => Op::FAdd,
        AtomicOp::Add => Op::IAdd,
        AtomicOp::And => Op::And,
        AtomicOp::Or => Op::Or,
        AtomicOp::Xor => Op::Xor,
    };
    compute(op, ty, ty, &[old, operand])
}

#[inline(always)]
pub(super) fn compute(op: Op, ty: Type, from: Type, args: &[u64]) -> u64 {
    fold::evaluate(op, ty, from, args).unwrap_or_else(|| estimate(op, args[0] as u32).into())
}

/// Stands in for the hardware's `f32` estimate: the function computed in double and then rounded,
/// with subnormals flushed. `libm` gives the same bits on every host.
fn estimate(op: Op, bits: u32) -> u32 {
    let flush = |x: f32| if x.is_subnormal() { 0.0f32.copysign(x) } else { x };
    let x = f64::from(flush(f32::from_bits(bits)));
    let result = match op {
        Op::Exp2 => libm::exp2(x),
        Op::Log2 => libm::log2(x),
        Op::Rsqrt => 1.0 / x.sqrt(),
        _ => unreachable!("{op:?} is not an estimate"),
    };
    flush(result as f32).to_bits()
}
