//! Reads one function of IR text.

use super::lexer::{Kind, Parsed, Token};
use super::parse_module::Parser;
use crate::ir::*;
use crate::ssa::clear_unreachable_blocks;
use rustc_hash::FxHashMap;

/// A function being read, with the names that it has used so far.
struct Body<'a> {
    func: Function,
    /// A value that is used before its definition is an alias of itself until then.
    values: FxHashMap<&'a str, Value>,
    blocks: FxHashMap<&'a str, Block>,
}

impl<'a> Body<'a> {
    fn value(&mut self, name: Token<'a>) -> Value {
        *self.values.entry(name.text).or_insert_with(|| {
            let value = self.func.create(Inst::Param, Type::Void, name.loc);
            self.func[value] = Inst::Alias(value);
            value
        })
    }

    fn is_defined(&self, value: Value) -> bool {
        self.func[value] != Inst::Alias(value)
    }

    fn define(&mut self, name: Token<'a>, value: Value) -> Parsed<()> {
        let named = self.value(name);
        if self.is_defined(named) {
            return Err(Error::new(name.loc, format!("'{}' is defined twice", name.text)));
        }
        self.func[named] = Inst::Alias(value);
        Ok(())
    }
}

/// Whether `token` is a name such as `b3`.
fn is_numbered(token: Token, prefix: &str) -> bool {
    token.text.strip_prefix(prefix).is_some_and(|number| number.parse::<u32>().is_ok())
}

impl<'a> Parser<'a> {
    /// `function @NAME SIGNATURE [inline WHEN] [kernel THREADS] { SLOTS BLOCKS }`
    pub fn function(&mut self) -> Parsed<Function> {
        let loc = self.tokens.peek().loc;
        let mut func = Function::new(self.symbol()?, self.signature()?, self.module.pointer, loc);
        func.blocks.clear();
        if self.tokens.eat("inline") {
            func.inline = self.tokens.keyword()?;
        }
        if self.tokens.eat("kernel") {
            func.kernel = Some(Kernel { max_threads: self.tokens.number()? });
        }
        self.tokens.expect("{")?;

        let mut body = Body { func, values: FxHashMap::default(), blocks: FxHashMap::default() };
        for label in self.tokens.rest().iter().take_while(|token| token.text != "}") {
            let is_label = label.starts_line && is_numbered(*label, "b");
            if is_label && body.blocks.insert(label.text, body.func.new_block()).is_some() {
                return Err(Error::new(label.loc, format!("'{}' is defined twice", label.text)));
            }
        }
        while let Some(name) =
            self.tokens.take_if(|token| is_numbered(token, "slot").then_some(token))
        {
            self.tokens.expect("=")?;
            let address = body.func.new_slot(self.tokens.number()?, self.tokens.align()?);
            body.define(name, address)?;
        }
        if body.func.blocks.is_empty() {
            return self.tokens.expected("a block, at the start of a line");
        }
        for block in body.func.blocks.keys() {
            self.block(&mut body, block)?;
        }
        self.tokens.expect("}")?;

        let undefined = body.values.iter().filter(|(_, value)| !body.is_defined(**value));
        if let Some((name, &value)) = undefined.min_by_key(|(_, value)| **value) {
            return Err(Error::new(body.func.loc(value), format!("'{name}' is never defined")));
        }
        body.func.resolve_aliases();
        clear_unreachable_blocks(&mut body.func);
        Ok(body.func)
    }

    /// `bN[(vN: TYPE [restrict], ...)] [HEAT] [unroll N]: INSTRUCTIONS TERMINATOR`
    fn block(&mut self, body: &mut Body<'a>, block: Block) -> Parsed<()> {
        self.tokens
            .take("a block", |token| body.blocks.get(token.text).filter(|&&b| b == block))?;
        if self.tokens.peek().text == "(" {
            self.list("(", ")", |parser| {
                let (name, ty) = parser.definition()?;
                let param = body.func.add_param(block, ty, name.loc);
                if block == Block::ENTRY && parser.tokens.eat("restrict") {
                    body.func.restricted.push(param);
                }
                body.define(name, param)
            })?;
        }
        let heat = self.tokens.take_if(|token| Heat::from_spelling(token.text)).unwrap_or_default();
        let unroll = self.tokens.eat("unroll").then(|| self.tokens.number()).transpose()?;
        body.func.blocks[block].hints = Hints { heat, unroll };
        self.tokens.expect(":")?;
        loop {
            if let Some(terminator) = self.terminator(body)? {
                body.func.blocks[block].terminator = terminator;
                return Ok(());
            }
            let first = self.tokens.peek();
            let is_named = is_numbered(first, "v");
            let mut ty = Type::Void;
            if is_named {
                ty = self.definition()?.1;
                self.tokens.expect("=")?;
            }
            let inst = self.instruction(body)?;
            let value = body.func.append(block, inst, ty, first.loc);
            if self.tokens.eat("as") {
                body.func.set_holds(value, self.tokens.keyword()?);
            }
            if is_named {
                body.define(first, value)?;
            }
        }
    }

    fn definition(&mut self) -> Parsed<(Token<'a>, Type)> {
        let name = self.tokens.take("a value", |token| is_numbered(token, "v").then_some(token))?;
        self.tokens.expect(":")?;
        Ok((name, self.tokens.keyword()?))
    }

    /// `vN`, `slotN`, `@SYMBOL` or `TYPE BITS`
    fn operand(&mut self, body: &mut Body<'a>) -> Parsed<Value> {
        if self.tokens.peek().kind == Kind::Symbol {
            return Ok(body.func.symbol_address(self.symbol()?));
        }
        let is_name = |token| is_numbered(token, "v") || is_numbered(token, "slot");
        if let Some(name) = self.tokens.take_if(|token| is_name(token).then_some(token)) {
            return Ok(body.value(name));
        }
        let is_type = |token: Token| Type::from_spelling(token.text).filter(|&ty| ty != Type::Void);
        let ty = self.tokens.take("an operand", is_type)?;
        Ok(body.func.bits(ty, self.bits(ty)?))
    }

    fn bits(&mut self, ty: Type) -> Parsed<u64> {
        let loc = self.tokens.peek().loc;
        match self.tokens.number::<i128>()? {
            number if (-i128::from(ty.sign_bit())..=ty.mask().into()).contains(&number) => {
                Ok(number as u64 & ty.mask())
            }
            _ => Err(Error::new(loc, format!("this does not fit in {}", ty.spelling()))),
        }
    }

    fn operands(&mut self, body: &mut Body<'a>, into: &mut [Value]) -> Parsed<()> {
        for (index, operand) in into.iter_mut().enumerate() {
            if index > 0 {
                self.tokens.expect(",")?;
            }
            *operand = self.operand(body)?;
        }
        Ok(())
    }

    fn arguments(&mut self, body: &mut Body<'a>) -> Parsed<Vec<Value>> {
        self.list("(", ")", |parser| parser.operand(body))
    }

    /// `[volatile] [SPACE] align N`
    fn access(&mut self) -> Parsed<Access> {
        let volatile = self.tokens.eat("volatile");
        let space = self.tokens.take_if(|token| Space::from_spelling(token.text));

        Ok(Access { volatile, space: space.unwrap_or(Space::Any), align: self.tokens.align()? })
    }

    fn size(&mut self) -> Parsed<u32> {
        self.tokens.expect("size")?;
        self.tokens.number()
    }

    /// Its name, then its attributes, then its operands.
    fn instruction(&mut self, body: &mut Body<'a>) -> Parsed<Inst> {
        let loc = self.tokens.peek().loc;
        let args = Pure::NO_OPERANDS;
        let (one, two) = (args[0], [args[0]; 2]);
        let mut inst = match self.tokens.word("an instruction")? {
            "call" => return self.call(body),
            "asm" => return self.assembly(body),
            "load" => Inst::Load { access: self.access()?, address: one },
            "store" => Inst::Store { access: self.access()?, args: two },
            "copy_memory" => {
                Inst::CopyMemory { size: self.size()?, access: self.access()?, args: two }
            }
            "zero_memory" => {
                Inst::ZeroMemory { size: self.size()?, access: self.access()?, address: one }
            }
            "atomic" => {
                Inst::Atomic { op: self.tokens.keyword()?, access: self.access()?, args: two }
            }
            "compare_swap" => Inst::CompareSwap { access: self.access()?, args },
            "fence" => Inst::Fence,
            "trap_here" => Inst::Trap,
            "va_start" => Inst::VaStart,
            "alloca" => Inst::Alloca { size: one },
            "stack_save" => Inst::StackSave,
            "stack_restore" => Inst::StackRestore { mark: one },
            "asm_output" => Inst::AsmOutput { index: self.tokens.number()?, asm: one },
            "grid" => Inst::Grid { query: self.tokens.keyword()?, axis: self.tokens.number()? },
            "ballot" => Inst::Ballot { truth: one },
            "first_lane" => Inst::FirstLane { value: one },
            "barrier" => Inst::Barrier,
            "shuffle" => Inst::Shuffle { mode: self.tokens.keyword()?, args },
            name => {
                let unknown = || Error::new(loc, format!("there is no instruction '{name}'"));
                let op = Op::from_name(name).ok_or_else(unknown)?;
                let mut flags = FastMath::empty();
                while self.tokens.eat(".") {
                    let flag = |token: Token| FastMath::from_spelling(token.text);
                    flags |= self.tokens.take("a fast-math flag", flag)?;
                }
                Inst::Pure { op, flags, args }
            }
        };
        self.operands(body, inst.operands_mut())?;
        Ok(inst)
    }

    /// `call CALLEE(ARGUMENTS) : SIGNATURE`
    fn call(&mut self, body: &mut Body<'a>) -> Parsed<Inst> {
        let (callee, address) = if self.tokens.eat("runtime") {
            let routine = self.tokens.take("a routine", |token| Routine::from_name(token.text))?;
            (Callee::Runtime(routine), None)
        } else if self.tokens.eat("indirect") {
            (Callee::Indirect, Some(self.operand(body)?))
        } else {
            (Callee::Direct(self.symbol()?), None)
        };
        let args = self.arguments(body)?.into_iter().chain(address).collect();
        self.tokens.expect(":")?;
        Ok(Inst::Call(Box::new(Call { callee, args, signature: self.signature()? })))
    }

    /// `asm "TEMPLATE" (ARGUMENTS) [PLACE [in N] [out TYPE], ...] ["CLOBBER", ...]`
    fn assembly(&mut self, body: &mut Body<'a>) -> Parsed<Inst> {
        let template = self.tokens.string()?;
        let args = self.arguments(body)?;
        let operands = self.list("[", "]", |Parser { tokens, .. }| {
            let place = match tokens.peek().kind {
                Kind::Text => AsmPlace::NamedRegister(tokens.string()?),
                _ => tokens.take("where an operand lies", |token| match token.text {
                    "register" => Some(AsmPlace::Register),
                    "low" => Some(AsmPlace::LowRegister),
                    "immediate" => Some(AsmPlace::Immediate),
                    "memory" => Some(AsmPlace::Memory),
                    _ => None,
                })?,
            };
            let input = tokens.eat("in").then(|| tokens.number()).transpose()?;
            let output = tokens.eat("out").then(|| tokens.keyword()).transpose()?;
            Ok(AsmOperand { place, input, output })
        })?;
        let clobbers = self.list("[", "]", |parser| parser.tokens.string())?;
        Ok(Inst::Asm(Box::new(Asm { template, operands, args, clobbers })))
    }

    fn edge(&mut self, body: &mut Body<'a>) -> Parsed<Edge> {
        let to = self.tokens.take("a block", |token| body.blocks.get(token.text).copied())?;
        let args = if self.tokens.peek().text == "(" { self.arguments(body)? } else { Vec::new() };
        Ok(Edge { to, args: args.into() })
    }

    fn terminator(&mut self, body: &mut Body<'a>) -> Parsed<Option<Terminator>> {
        let loc = self.tokens.peek().loc;
        let mut edges = Vec::new();
        let kind = if self.tokens.eat("jump") {
            edges.push(self.edge(body)?);
            Exit::Jump
        } else if self.tokens.eat("branch") {
            let condition = self.operand(body)?;
            for _ in 0..2 {
                self.tokens.expect(",")?;
                edges.push(self.edge(body)?);
            }
            Exit::Branch(condition)
        } else if self.tokens.eat("switch") {
            let value = self.operand(body)?;
            let cases = self.list("[", "]", |parser| {
                let case = parser.tokens.number()?;
                parser.tokens.expect(":")?;
                edges.push(parser.edge(body)?);
                Ok(case)
            })?;
            edges.push(self.edge(body)?);
            Exit::Switch(value, cases)
        } else if self.tokens.eat("return") {
            let has_value = body.func.signature.result_type(body.func.pointer) != Type::Void;
            Exit::Return(has_value.then(|| self.operand(body)).transpose()?)
        } else if self.tokens.eat("trap") {
            Exit::Trap
        } else if self.tokens.eat("unreachable") {
            Exit::Unreachable
        } else {
            return Ok(None);
        };
        Ok(Some(Terminator { kind, edges: edges.into(), loc }))
    }
}
