//! The edges of a function: signatures, parameters, calls and returns.
//!
//! The back end decides where each argument travels. All that is done here is to widen small
//! integers, and to pass aggregates by their addresses.

use super::builder::Builder;
use super::place::{Memory, Place, aggregate_at};
use crate::tree::{Body, Definition, Expr, Guards, Object, Traits, named_callee};
use crate::types::{Qualifiers, Type as CType};
use minicc_mid::ir::{
    Access, Block, Call, Callee, Exit, Heat, Inst, Passed, Signature, Type, Value,
};
use smallvec::SmallVec;

fn passed_exactly(ty: CType) -> Passed {
    match ty.ir() {
        _ if ty.is_pointer() => Passed::Pointer,
        Some(scalar) => Passed::Scalar(scalar),
        None => Passed::Aggregate { size: ty.bytes() as u32, align: ty.argument_align() },
    }
}

fn passed(ty: CType) -> Passed {
    match passed_exactly(ty) {
        Passed::Scalar(Type::I8 | Type::I16) => Passed::Scalar(Type::I32),
        other => other,
    }
}

/// What the AAPCS calls a containerized vector.
fn is_short_vector(ty: CType) -> bool {
    ty.is_vector() && matches!(ty.bytes(), 8 | 16)
}

fn result_of(ty: CType) -> Option<Passed> {
    (!ty.is_void()).then(|| passed(ty))
}

pub fn signature_of(function: &Object, body: &Body) -> Signature {
    let pass = if function.has(Traits::KERNEL) { passed_exactly } else { passed };
    Signature {
        params: body.parameters.iter().map(|parameter| pass(parameter.ty.get())).collect(),
        result: result_of(body.signature.result),
        returns_vector: is_short_vector(body.signature.result),
        named: body.signature.is_variadic.then_some(body.parameters.len() as u32),
    }
}

impl<'a> Builder<'_, 'a> {
    pub fn receive_parameters(&mut self) {
        let skipped = usize::from(self.func.signature.returns_aggregate());
        for (index, parameter) in self.body.parameters.iter().enumerate() {
            let (mut argument, ty) =
                (self.func.blocks[Block::ENTRY].params[skipped + index], parameter.ty.get());
            self.func
                .restricted
                .extend((ty.is_pointer() && ty.is(Qualifiers::RESTRICT)).then_some(argument));
            if ty.ir().is_none() && parameter.align() <= ty.argument_align() {
                let access = Access {
                    volatile: self.body.calls_setjmp,
                    ..Access::aligned(ty.argument_align())
                };
                let place = Place::Memory(Memory::at(argument, access));
                self.locals.insert(parameter.id, place);
                self.give_home(parameter, place);
            } else {
                argument = self.resize(argument, self.ir(ty), false);
                let place = self.local(parameter);
                self.write(place, ty.unqualified(), argument);
            }
        }
    }

    /// An argument or a scalar result, as it travels.
    fn outgoing(&mut self, expr: &Expr<'a>) -> Value {
        match passed(expr.ty) {
            Passed::Aggregate { size, align } => {
                let memory = self.memory(expr);
                // The call would forget the alignment that lets a type like `float4` be one load.
                let is_one_load = expr.ty.align() > align && size <= 16;
                if memory.access.align >= align && !memory.access.volatile && !is_one_load {
                    return memory.address;
                }
                let copy = self.temporary(expr.ty);
                self.copy(copy, memory, expr.ty.bytes());
                copy.address
            }
            scalar => {
                let value = self.value(expr);
                self.resize(value, scalar.ty(self.func.pointer), expr.ty.is_signed())
            }
        }
    }

    /// `operands` are the callee's address and the arguments.
    pub fn call(
        &mut self,
        operands: &[&Expr<'a>],
        result: CType<'a>,
        result_address: Option<Value>,
    ) -> Value {
        let (callee, arguments) = (operands[0], &operands[1..]);
        let prototype = callee
            .ty
            .pointee()
            .and_then(CType::function)
            .filter(|it| it.is_variadic && it.parameters.len() <= arguments.len());
        let signature = Signature {
            params: arguments.iter().map(|argument| passed(argument.ty)).collect(),
            result: result_of(result),
            returns_vector: is_short_vector(result),
            named: prototype.map(|it| it.parameters.len() as u32),
        };
        let function = named_callee(callee);
        let direct = function.filter(|function| agrees(self.unit.principal(function), &signature));
        let address = direct.is_none().then(|| self.value(callee));
        let mut args: SmallVec<_> = result_address.into_iter().collect();
        args.extend(arguments.iter().map(|argument| self.outgoing(argument)).chain(address));

        let callee =
            direct.map_or(Callee::Indirect, |function| Callee::Direct(self.unit.symbol(function)));
        let ty = signature.result_type(self.func.pointer);
        let value = self.emit(Inst::Call(Box::new(Call { callee, signature, args })), ty);
        if function.is_some_and(|function| function.has(Traits::COLD)) {
            self.func.blocks[self.block].hints.heat = Heat::Rare;
        }
        if function.is_some_and(|function| function.has(Traits::NORETURN)) {
            self.leave(Exit::Unreachable);
        }
        result.ir().map_or(value, |ir| self.resize(value, ir, false))
    }

    pub fn return_value(&mut self, value: Option<&Expr<'a>>, guards: Guards<'a>) {
        let scalar = match value {
            Some(aggregate) if aggregate.ty.ir().is_none() => {
                self.build_in(
                    aggregate_at(self.func.blocks[Block::ENTRY].params[0], aggregate.ty),
                    aggregate,
                );
                None
            }
            _ => value.map(|scalar| self.outgoing(scalar)),
        };
        self.leave_guards(guards, None);
        match scalar {
            Some(_) => self.leave(Exit::Return(scalar)),
            None => self.return_nothing(),
        }
    }

    /// If a value is due, it is zero: right for `main`, and as good as any for the rest.
    pub fn return_nothing(&mut self) {
        let ty = self.func.signature.result_type(self.func.pointer);
        let zero = (ty != Type::Void).then(|| self.func.bits(ty, 0));
        self.leave(Exit::Return(zero));
    }
}

/// Without a prototype a call can disagree with the definition. It then goes through a pointer, so
/// that the ABI decides what happens, and no pass trusts the one to describe the other.
fn agrees(function: &Object, call: &Signature) -> bool {
    match function.definition.get() {
        Definition::Function(body) => {
            let defined = signature_of(function, body);
            let named = call.named.map_or(call.params.len(), |named| named as usize);
            (defined.result, defined.named, &defined.params[..])
                == (call.result, call.named, &call.params[..named])
        }
        _ => function.ty.get().is_function(),
    }
}
