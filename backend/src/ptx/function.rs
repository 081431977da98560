//! Writes one function's body: its registers, its blocks and their edges.
//!
//! Like instruction selection it walks backward, so an operation that its users have all folded into
//! themselves is never written. Registers have no type but their size. An 8- or 16-bit integer lies in
//! 32 bits, of which the upper ones are unspecified.

use super::context::Context;
use super::warps::Warps;
use crate::debug::lines::Lines;
use crate::syntax::{END_NOTE, NOTE};
use cranelift_entity::{EntityRef, EntitySet};
use minicc_mid::analysis::{Cfg, Dominators, Loops};
use minicc_mid::ir::*;
use std::fmt::{self, Display, Formatter};

/// Adds a line of code for the current instruction.
macro_rules! put {
    ($writer:expr, $($text:tt)+) => {{
        let line = format!($($text)+);
        $writer.code.extend(["\t", &line, ";\n"]);
    }};
}
pub(super) use put;

/// The prefix of each kind of register, and its type.
const KINDS: [(&str, &str); 4] = [("%p", "pred"), ("%h", "b16"), ("%r", "b32"), ("%d", "b64")];

fn kind(ty: Type) -> usize {
    match ty {
        Type::I1 => 0,
        Type::F16 | Type::BF16 => 1,
        Type::I64 | Type::F64 => 3,
        _ => 2,
    }
}

/// The type of an instruction that treats the register of such a value as bits.
pub fn bits_type(ty: Type) -> &'static str {
    KINDS[kind(ty)].1
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    Register(Type, usize),
    /// The type is a float only for a float instruction.
    Bits(Type, u64),
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Operand::Register(ty, number) => write!(f, "{}{number}", KINDS[kind(ty)].0),
            Operand::Bits(Type::F32, bits) => write!(f, "0f{bits:08X}"),
            Operand::Bits(Type::F64, bits) => write!(f, "0d{bits:016X}"),
            Operand::Bits(ty, bits) if ty.bits() < 32 => write!(f, "{bits}"),
            Operand::Bits(ty, bits) if ty.sign_extend(bits).unsigned_abs() < 1 << 16 => {
                write!(f, "{}", ty.sign_extend(bits))
            }
            Operand::Bits(_, bits) => write!(f, "{bits:#x}"),
        }
    }
}

pub struct Writer<'a> {
    pub context: &'a Context<'a>,
    pub func: &'a Function,
    pub warps: Warps,
    pub block: Block,
    pub loc: Loc,
    /// The values that some code has asked for.
    pub wanted: EntitySet<Value>,
    pub slots: EntitySet<Slot>,
    /// Numbers the temporary registers and labels, which come after the values.
    next_number: usize,
    /// For the current instruction, in order.
    pub code: String,
    /// Code that seldom runs, and goes after the last block.
    pub rare_code: String,
}

/// With `has_notes`, each instruction follows a note of where it came from.
pub fn body(context: &Context, func: &Function, has_notes: bool) -> Result<String, Error> {
    let cfg = Cfg::of(func);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let (loc, wanted, slots, code, rare_code) = Default::default();
    let mut writer = Writer {
        warps: Warps::new(func, &cfg, &dominators, &loops),
        next_number: func.value_count() + func.blocks.len(),
        block: Block::ENTRY,
        context,
        func,
        loc,
        wanted,
        slots,
        code,
        rare_code,
    };
    let (mut pieces, mut next) = (Vec::new(), None);
    for &block in loops.order().iter().rev() {
        writer.block(block, next.replace(block), &mut pieces)?;
    }
    let mut text = "{\n".to_owned();
    for (prefix, ty) in KINDS {
        text += &format!("\t.reg .{ty} {prefix}<{}>;\n", writer.next_number);
    }
    for slot in writer.slots.iter() {
        let SlotData { size, align } = func.slots[slot];
        text += &format!("\t.local .align {} .b8 ${slot}[{}];\n", align.bytes(), size.max(1));
    }
    let code = fmt::from_fn(|f| {
        let mut lines = Lines::new(context.module);
        let mut written = pieces.iter().rev().filter(|(_, code)| !code.is_empty());
        written.try_for_each(|(loc, code)| {
            lines.before(f, *loc)?;
            code.lines().try_for_each(|line| match has_notes && line.starts_with('\t') {
                true => writeln!(f, "{NOTE}{}\n{line}", loc.0),
                false => writeln!(f, "{line}"),
            })
        })
    });
    let mut text = format!("{text}{code}{}}}\n", writer.rare_code);
    text.extend(has_notes.then_some(END_NOTE));
    Ok(text)
}

pub fn label(block: Block) -> impl Display {
    fmt::from_fn(move |f| write!(f, "$L{}", block.index()))
}

impl Writer<'_> {
    /// Adds the block's code to `pieces`, the last first.
    fn block(
        &mut self,
        block: Block,
        next: Option<Block>,
        pieces: &mut Vec<(Loc, String)>,
    ) -> Result<(), Error> {
        let BlockData { insts, terminator, .. } = &self.func.blocks[block];
        (self.block, self.loc) = (block, terminator.loc);
        self.exit(terminator, next);
        let partners = self.fused_accesses(insts);
        for &value in insts.iter().rev() {
            pieces.push((self.loc, std::mem::take(&mut self.code)));
            self.loc = self.func.loc(value);
            if let Some(&both) = partners.get(&value) {
                both.into_iter().for_each(|both| self.access(&both));
            } else if self.wanted.contains(value) || self.func[value].has_effect() {
                self.instruction(value)?;
            }
        }
        pieces.push((self.loc, std::mem::take(&mut self.code)));
        match block {
            Block::ENTRY => self.receive_parameters(),
            _ => self.code = format!("{}:\n", label(block)),
        }
        pieces.push((self.loc, std::mem::take(&mut self.code)));
        Ok(())
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        match self.func[value] {
            Inst::Pure { op, flags, args } => self.operation(value, Pure { op, flags, args }),
            Inst::Load { .. } | Inst::Store { .. } => self.access(&[value]),
            Inst::Atomic { op, access, args } => self.atomic(value, Some(op), access, &args)?,
            Inst::CompareSwap { access, args } => self.atomic(value, None, access, &args)?,
            Inst::Fence => put!(self, "fence.sc.gpu"),
            Inst::Barrier => put!(self, "bar.sync 0"),
            Inst::Grid { query, axis } => self.coordinate(value, query, axis),
            Inst::Shuffle { mode, args } => self.shuffle(value, mode, args)?,
            Inst::Ballot { truth } => self.ballot(value, truth),
            Inst::Call(ref call) => self.call(value, call)?,
            Inst::Trap => put!(self, "trap"),
            Inst::FirstLane { .. } => return self.unsupported("'first_lane'"),
            Inst::Asm(_) | Inst::AsmOutput { .. } => return self.unsupported("inline assembly"),
            _ => return self.unsupported("stack memory of a size that is not constant"),
        }
        Ok(())
    }

    pub fn unsupported(&self, what: &str) -> Result<(), Error> {
        Err(Error::new(self.loc, format!("{what} is not supported on this target")))
    }

    fn exit(&mut self, Terminator { kind, edges, .. }: &Terminator, next: Option<Block>) {
        self.pass_masks();
        let onward = match *kind {
            Exit::Branch(condition) => {
                let truth = self.register(condition);
                let (not, taken) = if Some(edges[0].to) == next { ("!", 1) } else { ("", 0) };
                put!(self, "@{not}{truth} bra {}", label(edges[taken].to));
                &edges[1 - taken]
            }
            Exit::Jump => &edges[0],
            Exit::Return(result) => return self.return_(result),
            _ => return put!(self, "trap"),
        };
        self.pass_arguments(onward);
        if Some(onward.to) != next {
            put!(self, "bra {}", label(onward.to));
        }
    }

    /// The copies happen at once, so a parameter that is also an argument is set aside first.
    fn pass_arguments(&mut self, Edge { to, args }: &Edge) {
        let func = self.func;
        let copies = func.blocks[*to].params.iter().zip(args).filter(|(param, arg)| param != arg);
        let mut is_overwritten = rustc_hash::FxHashSet::default();
        let sources: Vec<_> = (copies.map(|(&param, &arg)| {
            let (ty, source) = (func.ty(param), self.source(arg));
            is_overwritten.insert(param);
            match is_overwritten.contains(&arg) {
                true => (param, self.compute(ty, format_args!("mov.{}", bits_type(ty)), &[source])),
                false => (param, source),
            }
        }))
        .collect();
        for (param, source) in sources {
            put!(self, "mov.{} {}, {source}", bits_type(func.ty(param)), self.result(param));
        }
    }

    pub fn result(&self, value: Value) -> Operand {
        Operand::Register(self.func.ty(value), value.index())
    }

    pub fn new_number(&mut self) -> usize {
        self.next_number += 1;
        self.next_number - 1
    }

    pub fn temporary(&mut self, ty: Type) -> Operand {
        Operand::Register(ty, self.new_number())
    }

    pub fn emit(&mut self, opcode: impl Display, result: impl Display, sources: &[Operand]) {
        let sources = fmt::from_fn(|f| sources.iter().try_for_each(|it| write!(f, ", {it}")));
        put!(self, "{opcode} {result}{sources}");
    }

    /// Writes an instruction whose result is a new register.
    pub fn compute(&mut self, ty: Type, opcode: impl Display, sources: &[Operand]) -> Operand {
        let result = self.temporary(ty);
        self.emit(opcode, result, sources);
        result
    }

    /// A value's bits, as a register or an integer.
    pub fn source(&mut self, value: Value) -> Operand {
        let ty = self.func.ty(value);
        if let Some(bits) = self.func.as_bits(value) {
            return Operand::Bits(ty.as_int(), bits);
        }
        if let Some((space, name)) = self.variable(value) {
            let address = self.temporary(ty);
            put!(self, "mov.u64 {address}, {name}");
            let generic = |space| self.compute(ty, format_args!("cvta.{space}.u64"), &[address]);
            return space.map_or(address, generic);
        }
        match self.func.as_pure(value) {
            // A parameter's register is overwritten round its loop, so only others are shared.
            Some(Pure { op: Op::Bitcast | Op::Trunc, args: [same, ..], .. })
                if kind(self.func.ty(same)) == kind(ty) && self.func[same] != Inst::Param =>
            {
                self.source(same)
            }
            _ => {
                self.wanted.insert(value);
                self.result(value)
            }
        }
    }

    pub fn register(&mut self, value: Value) -> Operand {
        let (ty, source) = (self.func.ty(value), self.source(value));
        match source {
            Operand::Bits(..) => self.compute(ty, format_args!("mov.{}", bits_type(ty)), &[source]),
            register => register,
        }
    }

    /// If the value is the address of a symbol or slot: its memory, unless it is code, and its name.
    pub fn variable(&mut self, value: Value) -> Option<(Option<&'static str>, String)> {
        match self.func[value] {
            Inst::Slot(slot) => {
                self.slots.insert(slot);
                Some((Some("local"), format!("${slot}")))
            }
            Inst::Symbol(symbol) => {
                let space = match self.context.symbols[symbol].kind {
                    SymbolKind::Function => None,
                    SymbolKind::Shared => Some("shared"),
                    _ => Some("global"),
                };
                Some((space, self.context.name(symbol).to_string()))
            }
            _ => None,
        }
    }
}
