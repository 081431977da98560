//! How kernels and device functions get their arguments, and how a call passes them.
//!
//! A device function takes what is left of a large aggregate as its address, and makes its own copy.

use super::context::{Context, PRINTF_BUFFER};
use super::function::{Operand, Writer, put};
use minicc_mid::ir::*;

/// The bits of the parameter that carries such a value between device functions.
fn carrier(ty: Type) -> u32 {
    ty.bits().max(32)
}

/// The declarations of a device function's result and of its parameters.
pub fn parameters(signature: &Signature) -> (String, String) {
    let result = match signature.result_type(Type::I64) {
        Type::Void => String::new(),
        ty => format!("(.param .b{} $result) ", carrier(ty)),
    };
    let declare = |(index, passed): (usize, Passed)| {
        format!(".param .b{} $param{index}", carrier(passed.ty(Type::I64)))
    };
    (result, signature.arguments().enumerate().map(declare).collect::<Vec<_>>().join(", "))
}

pub fn header(context: &Context, func: &Function) -> String {
    let name = context.name(func.symbol);
    if func.kernel.is_none() {
        let (result, params) = parameters(&func.signature);
        return format!(".func {result}{name}({params})");
    }
    let declare = |(index, passed): (usize, Passed)| match passed {
        Passed::Aggregate { size, align } => {
            format!("\n\t.param .align {} .b8 $param{index}[{}]", align.bytes(), size.max(1))
        }
        _ => format!("\n\t.param .b{} $param{index}", passed.ty(Type::I64).bits()),
    };
    let params: Vec<_> = func.signature.arguments().enumerate().map(declare).collect();
    format!(".entry {name}({})", params.join(","))
}

impl Writer<'_> {
    pub fn receive_parameters(&mut self) {
        let func = self.func;
        let params = func.blocks[Block::ENTRY].params.iter().zip(func.signature.arguments());
        for (index, (&param, passed)) in params.enumerate() {
            let result = self.result(param);
            match passed {
                _ if !self.wanted.contains(param) => {}
                Passed::Aggregate { .. } if func.kernel.is_some() => {
                    put!(self, "mov.u64 {result}, $param{index}");
                    put!(self, "cvta.param.u64 {result}, {result}");
                }
                _ => put!(self, "ld.param.b{} {result}, [$param{index}]", func.ty(param).bits()),
            }
        }
        self.first_mask();
    }

    /// If the address lies in a struct that the kernel was given: the struct's name, and the offset.
    pub fn argument_field(&self, address: Value) -> Option<(String, i64)> {
        self.func.kernel?;
        let (base, offset) = self.func.base_and_offset(address);
        let index =
            self.func.blocks[Block::ENTRY].params.iter().position(|&param| param == base)?;
        matches!(self.func.signature.arguments().nth(index)?, Passed::Aggregate { .. })
            .then(|| (format!("$param{index}"), offset))
    }

    pub fn coordinate(&mut self, value: Value, query: GridQuery, axis: u8) {
        let result = self.result(value);
        let register = match query {
            GridQuery::ThreadIdx => "tid",
            GridQuery::BlockIdx => "ctaid",
            GridQuery::BlockDim => "ntid",
            GridQuery::GridDim => "nctaid",
            GridQuery::PrintfBuffer => {
                return put!(self, "ld.global.b32 {result}, [{PRINTF_BUFFER}+{}]", 4 * axis);
            }
        };
        put!(self, "mov.u32 {result}, %{register}.{}", char::from(b'x' + axis));
    }

    pub fn call(&mut self, value: Value, call: &Call) -> Result<(), Error> {
        let (declared_result, declared) = parameters(&call.signature);
        let is_as_declared = |symbol| {
            let signature = self.context.signatures[self.context.resolve(symbol)];
            signature
                .is_some_and(|it| parameters(it) == (declared_result.clone(), declared.clone()))
        };
        // A call that does not match the function's declaration goes through a pointer too.
        let (callee, is_direct) = match call.callee {
            Callee::Direct(symbol) if is_as_declared(symbol) => {
                (self.context.name(symbol).to_string(), true)
            }
            Callee::Direct(symbol) => {
                let address = self.temporary(Type::I64);
                put!(self, "mov.u64 {address}, {}", self.context.name(symbol));
                (address.to_string(), false)
            }
            Callee::Indirect => (self.register(call.args[call.args.len() - 1]).to_string(), false),
            Callee::Runtime(routine) => {
                return self.unsupported(&format!("a call of {}", routine.name()));
            }
        };
        let sources: Vec<Operand> =
            call.arguments().iter().map(|&arg| self.register(arg)).collect();
        self.code += "\t{\n";
        let mut names = Vec::new();
        for (index, (&arg, source)) in call.arguments().iter().zip(sources).enumerate() {
            let ty = self.func.ty(arg);
            put!(self, ".param .b{} $argument{index}", carrier(ty));
            put!(self, "st.param.b{} [$argument{index}], {source}", ty.bits());
            names.push(format!("$argument{index}"));
        }
        let ty = self.func.ty(value);
        let answer = if ty == Type::Void { "" } else { "($answer), " };
        if ty != Type::Void {
            put!(self, ".param .b{} $answer", carrier(ty));
        }
        let prototype =
            if is_direct { String::new() } else { format!(", $type{}", self.new_number()) };
        if let Some(name) = prototype.strip_prefix(", ") {
            put!(self, "{name}: .callprototype {declared_result}_ ({declared})");
        }
        put!(self, "call {answer}{callee}, ({}){prototype}", names.join(", "));
        if ty != Type::Void {
            put!(self, "ld.param.b{} {}, [$answer]", ty.bits(), self.result(value));
        }
        self.code += "\t}\n";
        Ok(())
    }

    pub fn return_(&mut self, result: Option<Value>) {
        if let Some(result) = result.filter(|_| self.func.kernel.is_none()) {
            let source = self.register(result);
            put!(self, "st.param.b{} [$result], {source}", self.func.ty(result).bits());
        }
        put!(self, "ret");
    }
}
