//! Selects Thumb-2 instructions: finds each value's registers, and chooses by operation. The larger
//! families have files of their own: `arithmetic`, `bitwise`, `conditions`, `memory` and `calls`.
//!
//! Every value takes one register, except an `i64`, which takes two unrelated ones. An `i1` is 0 or
//! 1; the bits above an `i8` or `i16` are unspecified. The flags never stay live for longer than one
//! IR instruction: each user of a comparison makes it again.

use super::immediates::{OFFSETS, immediate, is_modified_immediate};
use super::opcodes::*;
use super::{IP, SP, WORD, register};
use crate::machine::*;
use crate::select::{Selection, Selector, select_blocks};
use crate::{Level, Placement, Settings, Target};
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, rare_blocks};
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub fn run(func: &Function, symbols: &Symbols, settings: &Settings) -> Result<MFunction, Error> {
    let Settings { target, placement, level, .. } = *settings;
    let (cfg, is_optimizing) = (Cfg::of(func), level != Level::O0);
    let (high_words, addresses, numbers) = Default::default();
    let mut arm = Arm {
        out: Selection::new(func, symbols),
        func,
        target,
        placement,
        may_tail_call: is_optimizing && func.has_private_frame(),
        is_optimizing,
        high_words,
        addresses,
        numbers,
    };
    for block in is_optimizing.then(|| rare_blocks(func, &cfg)).iter().flat_map(|rare| rare.iter())
    {
        arm.out.machine.blocks[block].is_rare = true;
    }
    for (block, _) in func.blocks.iter().filter(|it| it.1.hints.unroll == Some(1)) {
        arm.out.machine.blocks[block].stays_rolled = true;
    }
    select_blocks(&mut arm, cfg.order())?;
    Ok(arm.out.machine)
}

pub struct Arm<'a> {
    pub out: Selection<'a>,
    pub func: &'a Function,
    pub target: Target,
    pub placement: Placement,
    pub is_optimizing: bool,
    pub may_tail_call: bool,
    /// The second register of each `i64`.
    high_words: SecondaryMap<Value, Option<Part>>,
    /// The constants made so far.
    addresses: FxHashMap<Value, Part>,
    numbers: FxHashMap<u32, Part>,
}

pub type Sources = SmallVec<[Operand; 3]>;

impl<'a> Selector<'a> for Arm<'a> {
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.out
    }

    fn parameter(&mut self, param: Value) -> Part {
        self.out.want(param, WORD)
    }

    fn argument(&mut self, arg: Value, _: Class) -> Part {
        self.word(arg)
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        match self.func[value] {
            Inst::Pure { op, args, .. } => self.pure(value, op, args),
            Inst::Load { address, .. } => self.load(value, address),
            Inst::Store { args: [address, stored], .. } => self.store(address, stored),
            Inst::Atomic { .. } | Inst::CompareSwap { .. } => return self.atomic(value),
            Inst::Fence => self.out.emit(&DMB, [Operand::Name("sy")]),
            Inst::Call(ref call) => self.call(value, call),
            Inst::VaStart => self.va_start(value),
            Inst::Alloca { size } => {
                let size = self.read(size);
                self.define(value, &ALLOCA, [size]);
            }
            Inst::StackSave => self.define(value, &MOV, [register(SP)]),
            Inst::StackRestore { mark } => {
                let mark = self.read(mark);
                self.out.emit(&RESTORE_STACK, [mark]);
            }
            Inst::Asm(ref asm) => return self.inline_asm(value, asm),
            Inst::AsmOutput { .. } => {}
            Inst::Trap => self.trap(),
            _ => return self.out.unsupported("a GPU operation"),
        }
        Ok(())
    }

    fn exit(&mut self, exit: &Exit) -> Option<Condition> {
        match *exit {
            Exit::Branch(condition) => return Some(self.test(condition)),
            Exit::Return(_) if self.tail_call().is_some() => {}
            Exit::Return(result) => self.return_(result),
            Exit::Trap => self.trap(),
            Exit::Switch(index, _) => {
                let index = self.read(index);
                // A long table's address needs a register.
                let table = self.out.machine.new_vreg(WORD).write().pinned(IP);
                self.out.emit(&TABLE_JUMP, [index, table]);
            }
            _ => {}
        }
        None
    }

    fn entry(&mut self) {
        self.receive_parameters();
    }
}

impl Arm<'_> {
    pub fn number(&mut self, bits: u32) -> Part {
        *self
            .numbers
            .entry(bits)
            .or_insert_with(|| self.out.constant(Bank::Scalar, &CONSTANT, immediate(bits)))
    }

    fn trap(&mut self) {
        self.out.emit(&UDF, [Operand::Imm(254)]);
    }

    pub fn bits(&self, value: Value) -> Option<u32> {
        self.func.as_bits(value).map(|bits| bits as u32)
    }

    /// The register that holds a value, or the low half of an `i64`.
    pub fn word(&mut self, mut value: Value) -> Part {
        // Some operations only rename a register.
        while let Some(Pure { op, args: [operand, ..], .. }) = self.func.as_pure(value) {
            match op {
                Op::High => return self.high_word(operand),
                Op::ZExt if self.func.ty(operand) == Type::I1 => {}
                Op::Trunc | Op::Pair => {}
                _ if self.out.is_extending_load(op, operand) => {}
                _ => break,
            }
            value = operand;
        }
        if let Some(bits) = self.bits(value) {
            return self.number(bits);
        }
        let (base, offset) = self.func.base_and_offset(value);
        let source = match self.func[base] {
            Inst::Symbol(symbol) if self.out.symbols[symbol].kind == SymbolKind::ThreadLocal => {
                return if base == value {
                    self.thread_local(symbol)
                } else {
                    self.out.want(value, WORD)
                };
            }
            // The relocations of `movw` and `movt` hold a 16-bit addend.
            Inst::Symbol(symbol) if let Ok(offset) = i16::try_from(offset) => {
                Operand::Symbol(symbol, offset.into())
            }
            Inst::Slot(slot) if OFFSETS.contains(&offset) => {
                Operand::Frame(Area::Slot(slot), offset as i32)
            }
            _ => return self.out.want(value, WORD),
        };
        *self
            .addresses
            .entry(value)
            .or_insert_with(|| self.out.constant(Bank::Scalar, &CONSTANT, source))
    }

    fn high_word(&mut self, value: Value) -> Part {
        match self.func[value] {
            Inst::Bits(bits) => self.number((bits >> 32) as u32),
            Inst::Pure { op: Op::Pair, args: [_, high, _], .. } => self.word(high),
            _ => {
                self.out.want(value, WORD);
                *self.high_words[value].get_or_insert_with(|| self.out.machine.new_vreg(WORD))
            }
        }
    }

    /// All the registers of a value, the lowest first.
    pub fn words(&mut self, value: Value) -> SmallVec<[Part; 2]> {
        match self.func.ty(value).bits() {
            0 => smallvec![],
            64 => smallvec![self.word(value), self.high_word(value)],
            _ => smallvec![self.word(value)],
        }
    }

    pub fn read(&mut self, value: Value) -> Operand {
        self.word(value).read()
    }

    pub fn define(
        &mut self,
        value: Value,
        opcode: &'static Opcode,
        sources: impl IntoIterator<Item = Operand>,
    ) {
        let result = self.out.want(value, WORD).write();
        self.out.emit(opcode, [result].into_iter().chain(sources));
    }

    pub fn define_from(&mut self, value: Value, opcode: &'static Opcode, operands: &[Value]) {
        let sources: Sources = operands.iter().map(|&operand| self.read(operand)).collect();
        self.define(value, opcode, sources);
    }

    /// `x << (32 - n) | x >> n`, as `x` and `n`.
    fn rotated(&self, value: Value) -> Option<(Value, u32)> {
        let [a, b, _] =
            self.func.as_op(value, Op::Or).filter(|_| self.func.ty(value) == Type::I32)?;
        [(a, b), (b, a)].into_iter().find_map(|(left, right)| {
            let ([x, up, _], [y, down, _]) =
                (self.func.as_op(left, Op::Shl)?, self.func.as_op(right, Op::LShr)?);
            self.bits(down)
                .filter(|&n| x == y && (1..32).contains(&n) && self.bits(up) == Some(32 - n))
                .map(|n| (x, n))
        })
    }

    /// A shift by a constant that can become part of its user.
    pub fn shifted(&self, value: Value) -> Option<(Value, Operand)> {
        let Pure { op, args: [operand, amount, _], .. } = self.func.as_pure(value)?;
        // A mask made of the sign mostly has two users, and both can make it.
        let is_sign =
            op == Op::AShr && self.bits(amount) == Some(31) && self.out.wanted[value].is_none();
        (is_sign || self.out.has_one_use(value)).then_some(())?;
        if let Some((operand, amount)) = self.rotated(value) {
            return Some((operand, Operand::Modifier("ror", Some(amount as i16))));
        }
        let name = [(Op::Shl, "lsl"), (Op::LShr, "lsr"), (Op::AShr, "asr")]
            .into_iter()
            .find(|it| it.0 == op)?
            .1;
        let amount = self.bits(amount).filter(|amount| (1..32).contains(amount))?;
        Some((operand, Operand::Modifier(name, Some(amount as i16))))
    }

    /// The last operand of a data-processing instruction: an immediate, or a register, perhaps shifted.
    pub fn flexible(&mut self, value: Value) -> Sources {
        match (self.bits(value), self.shifted(value)) {
            (Some(bits), _) if is_modified_immediate(bits) => smallvec![immediate(bits)],
            (_, Some((operand, shift))) => smallvec![self.read(operand), shift],
            _ => smallvec![self.read(value)],
        }
    }

    pub fn register_and_flexible(&mut self, left: Value, right: Value) -> Sources {
        [self.read(left)].into_iter().chain(self.flexible(right)).collect()
    }

    /// Whether an operation should take its operands the other way round, to fold the left one.
    pub fn prefers_swap(&self, left: Value, right: Value) -> bool {
        let folds = |value| self.bits(value).is_some() || self.shifted(value).is_some();
        folds(left) && !folds(right)
    }

    fn pure(&mut self, value: Value, op: Op, [a, b, c]: [Value; 3]) {
        match op {
            _ if self.with_chosen_operand(value, op, [a, b]) => {}
            Op::IAdd | Op::PtrAdd => self.add(value, a, b),
            Op::ISub => self.subtract(value, a, b),
            Op::Or if let Some((operand, amount)) = self.rotated(value) => {
                let operand = self.read(operand);
                self.define(value, &ROR, [operand, immediate(amount)]);
            }
            Op::Or
                if self
                    .insert_field(value, a, b)
                    .or_else(|| self.insert_field(value, b, a))
                    .is_some() => {}
            Op::And | Op::Or | Op::Xor => self.logic(value, op, a, b),
            Op::Shl => self.shift(value, &LSL, a, b),
            Op::LShr if let Some(half) = self.swapped_half(value) => {
                self.define_from(value, &REV16, &[half])
            }
            Op::AShr
                if let Some([source, up, _]) = self.out.foldable(a, Op::Shl)
                    && let (Some(up), Some(down @ 1..32)) = (self.bits(up), self.bits(b))
                    && up <= down =>
            {
                let source = self.read(source);
                self.define(value, &SBFX, [source, immediate(down - up), immediate(32 - down)]);
            }
            Op::LShr => self.shift(value, &LSR, a, b),
            Op::AShr => self.shift(value, &ASR, a, b),
            Op::ShlByte => self.define_from(value, &LSL, &[a, b]),
            Op::LShrByte => self.define_from(value, &LSR, &[a, b]),
            Op::AShrByte => self.define_from(value, &ASR, &[a, b]),
            Op::ClampByte => {
                let operand = self.read(a);
                self.define(value, &USAT, [immediate(8), operand]);
            }
            Op::IMul => self.multiply(value, a, b),
            Op::SDiv => self.define_from(value, &SDIV, &[a, b]),
            Op::UDiv => self.define_from(value, &UDIV, &[a, b]),
            Op::UMulH | Op::SMulH => {
                let low = self.sibling_or_spare(Op::IMul, a, b);
                let operands =
                    [low.write(), self.out.want(value, WORD).write(), self.read(a), self.read(b)];
                self.out.emit(if op == Op::UMulH { &UMULL } else { &SMULL }, operands);
            }
            Op::AddC if self.multiply_accumulate(value, [a, b, c]).is_some() => {}
            Op::AddC | Op::SubB => self.with_carry(value, op, [a, b, c]),
            Op::Clz => self.define_from(value, &CLZ, &[a]),
            Op::BSwap => self.define_from(value, &REV, &[a]),
            Op::Ctz => {
                let operand = self.read(a);
                let reversed = self.out.compute(WORD, &RBIT, [operand]);
                self.define(value, &CLZ, [reversed.read()]);
            }
            Op::ZExt | Op::SExt => match (op, self.func.ty(a)) {
                (_, Type::I1) => {
                    let truth = self.read(a);
                    self.define(value, &RSB, [truth, Operand::Imm(0)]);
                }
                (Op::ZExt, from) => {
                    self.define_from(value, if from == Type::I8 { &UXTB } else { &UXTH }, &[a])
                }
                (_, from) => {
                    self.define_from(value, if from == Type::I8 { &SXTB } else { &SXTH }, &[a])
                }
            },
            Op::Select
                if let Some((opcode, bits, operand)) = super::saturation::of(self.func, value) =>
            {
                let operand = self.read(operand);
                self.define(value, opcode, [immediate(bits), operand]);
            }
            Op::Select => self.select(value, a, b, c),
            _ if op.gives_truth() => {
                self.conditionally(value, value, false, &MOV, &[immediate(0), immediate(1)])
            }
            _ => unreachable!("legalization leaves no {op:?}"),
        }
    }

    /// A copy of the value, for an instruction to overwrite. It is free if this is the last use.
    pub fn overwritten(&mut self, value: Value) -> Operand {
        let source = self.read(value);
        self.out.compute(WORD, &COLLECT, [source]).read().tied()
    }

    /// Where a result goes that the instruction gives anyway, and that may have a use.
    pub fn sibling_or_spare(&mut self, op: Op, a: Value, b: Value) -> Part {
        self.out.take_sibling(op, [a, b]).unwrap_or_else(|| self.out.machine.new_vreg(WORD))
    }
}
