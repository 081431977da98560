//! Writes IR text.
//!
//! Blocks come in reverse postorder, and everything is numbered as it appears, so equal functions
//! print equally however they were built.

use super::{Line, ListedBlock, Listing, VERSION};
use crate::analysis::Cfg;
use crate::fold::float_text;
use crate::ir::*;
use cranelift_entity::SecondaryMap;
use std::fmt::{self, Display, Formatter, from_fn};

pub fn print(module: &Module) -> String {
    from_fn(|f| write_module(f, module)).to_string()
}

/// One function, with its values and blocks under their own numbers.
pub fn list(func: &Function, symbols: &Symbols) -> Listing {
    let mut printer = Printer::new(func, symbols);
    printer.block_numbers.iter_mut().for_each(|(block, number)| *number = block.as_u32() as usize);
    for (value, number) in printer.value_numbers.iter_mut() {
        *number = number.map(|_| value.as_u32() as usize);
    }
    let header = from_fn(|f| printer.header(f)).to_string();
    let loc = symbols[func.symbol].loc;
    Listing {
        header: header.lines().map(|text| Line::plain(text, loc)).collect(),
        blocks: printer.blocks.iter().map(|&block| printer.list_block(block)).collect(),
    }
}

fn write_module(f: &mut Formatter, module: &Module) -> fmt::Result {
    let name = |symbol| symbol_name(&module.symbols[symbol]);
    writeln!(f, "version {VERSION}\npointer {}", module.pointer.spelling())?;
    let mentioned = module.mentioned_symbols();
    for data in mentioned.iter().map(|symbol| &module.symbols[symbol]) {
        let implied =
            SymbolData::new(data.name.clone(), SymbolKind::Function, Linkage::External, data.loc);
        if *data != implied {
            write_declaration(f, data)?;
        }
    }
    for Variable { symbol, size, contents } in &module.variables {
        let contents = commas(contents, |f, (offset, data)| match data {
            Data::Bytes(bytes) => write!(f, "{offset}: {}", quoted(bytes)),
            Data::Address(target, addend) => write!(f, "{offset}: {} + {addend}", name(*target)),
        });
        writeln!(f, "data {} size {size} {{{contents}}}", name(*symbol))?;
    }
    for &(alias, target) in &module.aliases {
        writeln!(f, "alias {} = {}", name(alias), name(target))?;
    }
    for text in &module.assembly {
        writeln!(f, "asm {}", quoted(text))?;
    }
    module.functions.iter().try_for_each(|func| Printer::new(func, &module.symbols).function(f))
}

fn write_declaration(f: &mut Formatter, data: &SymbolData) -> fmt::Result {
    write!(f, "symbol {} {} {}", symbol_name(data), data.linkage.spelling(), data.kind.spelling())?;
    f.write_str(if data.hidden { " hidden" } else { "" })?;
    f.write_str(if data.used { " used" } else { "" })?;
    if let Some(section) = &data.section {
        write!(f, " section {}", quoted(section))?;
    }
    if data.align != Align::BYTE {
        write!(f, " align {}", data.align.bytes())?;
    }
    writeln!(f)
}

/// A string that the lexer reads back.
pub fn quoted(bytes: &impl AsRef<[u8]>) -> impl Display {
    from_fn(|f| write!(f, "\"{}\"", bytes.as_ref().escape_ascii()))
}

pub fn symbol_name(SymbolData { name, .. }: &SymbolData) -> impl Display {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte);
    from_fn(move |f| match !name.is_empty() && name.bytes().all(is_plain) {
        true => write!(f, "@{name}"),
        false => write!(f, "@{}", quoted(name)),
    })
}

fn commas<I: IntoIterator + Clone>(
    items: I,
    write: impl Fn(&mut Formatter, I::Item) -> fmt::Result,
) -> impl Display {
    from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index > 0 { ", " } else { "" })?;
            write(f, item)
        })
    })
}

impl Display for Passed {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Passed::Scalar(ty) => f.write_str(ty.spelling()),
            Passed::Pointer => f.write_str("ptr"),
            Passed::Aggregate { size, align } => write!(f, "bytes {size} align {}", align.bytes()),
        }
    }
}

impl Display for Signature {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut params: Vec<_> = self.params.iter().map(Passed::to_string).collect();
        if let Some(named) = self.named {
            params.insert(named as usize, "...".into());
        }
        write!(f, "({})", params.join(", "))?;
        let vector = if self.returns_vector { "vector " } else { "" };
        self.result.iter().try_for_each(|result| write!(f, " -> {vector}{result}"))
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if self.volatile { "volatile " } else { "" })?;
        if self.space != Space::Any {
            write!(f, "{} ", self.space.spelling())?;
        }

        write!(f, "align {}", self.align.bytes())
    }
}

impl Display for AsmOperand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.place {
            AsmPlace::Register => f.write_str("register"),
            AsmPlace::LowRegister => f.write_str("low"),
            AsmPlace::NamedRegister(name) => quoted(name).fmt(f),
            AsmPlace::Immediate => f.write_str("immediate"),
            AsmPlace::Memory => f.write_str("memory"),
        }?;
        self.input.iter().try_for_each(|index| write!(f, " in {index}"))?;
        self.output.iter().try_for_each(|ty| write!(f, " out {}", ty.spelling()))
    }
}

struct Printer<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    /// Those still in use.
    slots: Vec<Slot>,
    blocks: Vec<Block>,
    block_numbers: SecondaryMap<Block, usize>,
    value_numbers: SecondaryMap<Value, Option<usize>>,
}

impl<'a> Printer<'a> {
    fn new(func: &'a Function, symbols: &'a Symbols) -> Self {
        let blocks = Cfg::of(func).order().to_vec();
        let mut slots: Vec<_> = func
            .uses()
            .filter_map(|value| if let Inst::Slot(slot) = func[value] { Some(slot) } else { None })
            .collect();
        slots.sort_unstable();
        slots.dedup();
        let block_numbers = blocks.iter().copied().zip(0..).collect();
        let has_name =
            |&value: &Value| func.ty(value) != Type::Void || matches!(func[value], Inst::Asm(_));
        let values = blocks.iter().flat_map(|&block| func.blocks[block].values());
        let value_numbers = values.filter(has_name).zip((0..).map(Some)).collect();
        Self { func, symbols, slots, blocks, block_numbers, value_numbers }
    }

    fn function(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f)?;
        self.header(f)?;
        for &block in &self.blocks {
            let data = &self.func.blocks[block];
            self.label(f, block)?;
            data.insts.iter().try_for_each(|&value| self.line(f, value))?;
            writeln!(f, "    {}", from_fn(|f| self.terminator(f, &data.terminator)))?;
        }
        writeln!(f, "}}")
    }

    fn list_block(&self, block: Block) -> ListedBlock {
        let BlockData { params, insts, terminator, .. } = &self.func.blocks[block];
        let names = |values: &[Value]| {
            let named = values.iter().filter(|&&value| self.value_numbers[value].is_some());
            named.map(Value::to_string).collect()
        };
        let line = |text: String, loc, defines: &[Value], uses: &[Value]| Line {
            text: text.trim_end().to_owned(),
            loc,
            defines: names(defines),
            uses: names(uses),
        };
        let mut lines =
            vec![line(from_fn(|f| self.label(f, block)).to_string(), Loc(0), params, &[])];
        for &value in insts {
            let text = from_fn(|f| self.line(f, value)).to_string();
            lines.push(line(text, self.func.loc(value), &[value], self.func[value].operands()));
        }
        let text = format!("    {}", from_fn(|f| self.terminator(f, terminator)));
        // A jump is not the work of any one token.
        let loc = if terminator.kind == Exit::Jump { Loc(0) } else { terminator.loc };
        lines.push(line(text, loc, &[], &terminator.operands().collect::<Vec<_>>()));
        ListedBlock { block, lines, successors: terminator.successors().collect() }
    }

    fn header(&self, f: &mut Formatter) -> fmt::Result {
        let func = self.func;
        write!(f, "function {}{}", symbol_name(&self.symbols[func.symbol]), func.signature)?;
        if func.inline != Inline::ByCost {
            write!(f, " inline {}", func.inline.spelling())?;
        }
        func.kernel.iter().try_for_each(|kernel| write!(f, " kernel {}", kernel.max_threads))?;
        writeln!(f, " {{")?;
        for (number, data) in self.slots.iter().map(|&slot| func.slots[slot]).enumerate() {
            writeln!(f, "    slot{number} = {} align {}", data.size, data.align.bytes())?;
        }
        Ok(())
    }

    fn label(&self, f: &mut Formatter, block: Block) -> fmt::Result {
        let data = &self.func.blocks[block];
        write!(f, "b{}", self.block_numbers[block])?;
        if !data.params.is_empty() {
            write!(f, "({})", commas(&data.params, |f, &param| self.definition(f, param)))?;
        }
        if data.hints.heat != Heat::Usual {
            write!(f, " {}", data.hints.heat.spelling())?;
        }
        data.hints.unroll.iter().try_for_each(|copies| write!(f, " unroll {copies}"))?;
        writeln!(f, ":")
    }

    fn definition(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        write!(f, "{}: {}", self.operand(value), self.func.ty(value).spelling())?;
        f.write_str(if self.func.restricted.contains(&value) { " restrict" } else { "" })
    }

    fn operand(&self, value: Value) -> impl Display {
        let ty = self.func.ty(value);
        from_fn(move |f| match self.func[value] {
            Inst::Bits(bits) if ty.is_float() => write!(f, "{} {bits:#x}", ty.spelling()),
            Inst::Bits(bits) if ty == Type::I1 => write!(f, "i1 {bits}"),
            Inst::Bits(bits) => write!(f, "{} {}", ty.spelling(), ty.sign_extend(bits)),
            Inst::Symbol(symbol) => symbol_name(&self.symbols[symbol]).fmt(f),
            Inst::Slot(slot) => write!(f, "slot{}", self.slots.partition_point(|&it| it < slot)),
            _ => match self.value_numbers[value] {
                Some(number) => write!(f, "v{number}"),
                None => f.write_str("v?"),
            },
        })
    }

    fn operands(&self, values: &[Value]) -> impl Display {
        commas(values, |f, &value| self.operand(value).fmt(f))
    }

    fn line(&self, f: &mut Formatter, value: Value) -> fmt::Result {
        f.write_str("    ")?;
        if self.value_numbers[value].is_some() {
            self.definition(f, value)?;
            f.write_str(" = ")?;
        }
        self.instruction(f, &self.func[value])?;
        if self.func.holds[value] != Holds::Anything {
            write!(f, " as {}", self.func.holds[value].spelling())?;
        }
        for &operand in self.func[value].operands() {
            if let Some(bits) =
                self.func.as_bits(operand).filter(|_| self.func.ty(operand).is_float())
            {
                write!(f, " ; {}", float_text(self.func.ty(operand), bits))?;
            }
        }
        writeln!(f)
    }

    fn instruction(&self, f: &mut Formatter, inst: &Inst) -> fmt::Result {
        match inst {
            Inst::Call(call) => return self.call(f, call),
            Inst::Asm(asm) => {
                let operands = commas(&asm.operands, |f, operand| operand.fmt(f));
                let clobbers = commas(&asm.clobbers, |f, name| quoted(name).fmt(f));
                let (template, args) = (quoted(&asm.template), self.operands(&asm.args));
                return write!(f, "asm {template} ({args}) [{operands}] [{clobbers}]");
            }
            Inst::Pure { op, flags, .. } => {
                f.write_str(op.name())?;
                flags.iter_names().try_for_each(|(name, _)| write!(f, ".{}", name.to_lowercase()))
            }
            Inst::Load { access, .. } => write!(f, "load {access}"),
            Inst::Store { access, .. } => write!(f, "store {access}"),
            Inst::CopyMemory { access, size, .. } => write!(f, "copy_memory size {size} {access}"),
            Inst::ZeroMemory { access, size, .. } => write!(f, "zero_memory size {size} {access}"),
            Inst::Atomic { op, access, .. } => write!(f, "atomic {} {access}", op.spelling()),
            Inst::CompareSwap { access, .. } => write!(f, "compare_swap {access}"),
            Inst::Fence => f.write_str("fence"),
            Inst::Trap => f.write_str("trap_here"),
            Inst::VaStart => f.write_str("va_start"),
            Inst::Alloca { .. } => f.write_str("alloca"),
            Inst::StackSave => f.write_str("stack_save"),
            Inst::StackRestore { .. } => f.write_str("stack_restore"),
            Inst::AsmOutput { index, .. } => write!(f, "asm_output {index}"),
            Inst::Grid { query, axis } => write!(f, "grid {} {axis}", query.spelling()),
            Inst::Ballot { .. } => f.write_str("ballot"),
            Inst::FirstLane { .. } => f.write_str("first_lane"),
            Inst::Barrier => f.write_str("barrier"),
            Inst::Shuffle { mode, .. } => write!(f, "shuffle {}", mode.spelling()),
            Inst::Param | Inst::Bits(_) | Inst::Symbol(_) | Inst::Slot(_) | Inst::Alias(_) => {
                unreachable!("{inst:?} does not belong in a block")
            }
        }?;
        match inst.operands() {
            [] => Ok(()),
            operands => write!(f, " {}", self.operands(operands)),
        }
    }

    fn call(&self, f: &mut Formatter, call: &Call) -> fmt::Result {
        match call.callee {
            Callee::Direct(symbol) => write!(f, "call {}", symbol_name(&self.symbols[symbol])),
            Callee::Runtime(routine) => write!(f, "call runtime {}", routine.name()),
            Callee::Indirect => {
                write!(f, "call indirect {}", self.operand(call.args[call.args.len() - 1]))
            }
        }?;
        write!(f, "({}) : {}", self.operands(call.arguments()), call.signature)
    }

    fn edge(&self, edge: &Edge) -> impl Display {
        from_fn(|f| match edge.args[..] {
            [] => write!(f, "b{}", self.block_numbers[edge.to]),
            _ => write!(f, "b{}({})", self.block_numbers[edge.to], self.operands(&edge.args)),
        })
    }

    fn terminator(
        &self,
        f: &mut Formatter,
        Terminator { kind, edges, .. }: &Terminator,
    ) -> fmt::Result {
        let all_edges = commas(edges, |f, edge| self.edge(edge).fmt(f));
        match kind {
            Exit::Jump => write!(f, "jump {all_edges}"),
            Exit::Branch(condition) => {
                write!(f, "branch {}, {all_edges}", self.operand(*condition))
            }
            Exit::Switch(value, cases) => {
                let default = self.edge(&edges[cases.len()]);
                let cases = commas(cases.iter().zip(edges), |f, (case, edge)| {
                    write!(f, "{case}: {}", self.edge(edge))
                });
                write!(f, "switch {} [{cases}] {default}", self.operand(*value))
            }
            Exit::Return(Some(value)) => write!(f, "return {}", self.operand(*value)),
            Exit::Return(None) => f.write_str("return"),
            Exit::Trap => f.write_str("trap"),
            Exit::Unreachable => f.write_str("unreachable"),
        }
    }
}
