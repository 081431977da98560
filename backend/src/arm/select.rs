//! Selects Thumb-2 instructions for arithmetic and memory.
//!
//! Every value takes one register, except an `i64`, which takes two unrelated ones. An `i1` is 0 or
//! 1; the bits above an `i8` or `i16` are unspecified. The flags never stay live for longer than one
//! IR instruction: each user of a comparison makes it again.

use super::opcodes::*;
use super::{IP, SP, WORD, is_modified_immediate, register};
use crate::machine::*;
use crate::select::{Selection, Selector, select_blocks};
use crate::{Level, Placement, Settings, Target};
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::{Cfg, known_zeros, rare_blocks};
use minicc_mid::ir::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The offsets that a load or store can add to a register.
pub const OFFSETS: std::ops::RangeInclusive<i64> = -255..=4095;

pub fn run(func: &Function, symbols: &Symbols, settings: &Settings) -> Result<MFunction, Error> {
    let Settings { target, placement, level, .. } = *settings;
    let (cfg, is_optimizing) = (Cfg::of(func), level != Level::O0);
    let (high_words, addresses, numbers) = Default::default();
    let mut arm = Arm {
        out: Selection::new(func, symbols),
        func,
        target,
        placement,
        may_tail_call: is_optimizing && super::calls::frame_is_private(func),
        is_optimizing,
        high_words,
        addresses,
        numbers,
    };
    for block in is_optimizing.then(|| rare_blocks(func, &cfg)).iter().flat_map(|rare| rare.iter())
    {
        arm.out.machine.blocks[block].is_rare = true;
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

pub fn immediate(bits: u32) -> Operand {
    Operand::Imm((bits as i32).into())
}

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

    fn define_from(&mut self, value: Value, opcode: &'static Opcode, operands: &[Value]) {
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
    fn shifted(&self, value: Value) -> Option<(Value, Operand)> {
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
            Op::IMul
                if let Some(factor) = self.bits(b)
                    && let Some((opcode, shift)) = shift_and_add(factor) =>
            {
                let operand = self.read(a);
                self.define(
                    value,
                    opcode,
                    [operand, operand, Operand::Modifier("lsl", Some(shift))],
                );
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
            Op::IMul => self.define_from(value, &MUL, &[a, b]),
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
            Op::Select => self.select(value, a, b, c),
            _ if op.gives_truth() => {
                self.conditionally(value, value, false, &MOV, &[immediate(0), immediate(1)])
            }
            _ => unreachable!("legalization leaves no {op:?}"),
        }
    }

    /// An `i64` takes two instructions, with the carry passing from one to the next.
    fn with_carry(&mut self, value: Value, op: Op, [a, b, carry]: [Value; 3]) {
        // Finding the operands may call the runtime, so it comes before the flags are set.
        let (left, results) = (self.words(a), self.words(value));
        let right: SmallVec<[Sources; 2]> =
            match (self.func.as_op(b, Op::Pair), self.func.as_bits(b)) {
                _ if left.len() == 1 => smallvec![self.flexible(b)],
                (Some([low, high, _]), _) => smallvec![self.flexible(low), self.flexible(high)],
                (_, Some(0)) => smallvec![smallvec![immediate(0)]; 2],
                _ => self.words(b).iter().map(|word| smallvec![word.read()]).collect(),
            };
        let opcodes = if op == Op::AddC {
            self.set_carry(carry);
            [&ADCS, &ADC]
        } else {
            self.set_borrow(carry);
            [&SBCS, &SBC]
        };
        for (index, right) in right.into_iter().enumerate() {
            let operands = [results[index].write(), left[index].read()];
            self.out.emit(opcodes[index + 2 - left.len()], operands.into_iter().chain(right));
        }
    }

    /// A copy of the value, for an instruction to overwrite. It is free if this is the last use.
    fn overwritten(&mut self, value: Value) -> Operand {
        let source = self.read(value);
        self.out.compute(WORD, &COLLECT, [source]).read().tied()
    }

    /// Selects the high word of `sum + x * y`, and the low one with it, as one instruction.
    fn multiply_accumulate(&mut self, value: Value, [a, b, carry]: [Value; 3]) -> Option<()> {
        let [p, q, _] = self.out.foldable(carry, Op::Carry)?;
        let forms = [(Op::UMulH, &UMLAL), (Op::SMulH, &SMLAL)]
            .into_iter()
            .flat_map(|it| [(it, a, b), (it, b, a)]);
        let (opcode, [x, y, _], high) =
            forms.into_iter().find_map(|((op, opcode), product, high)| {
                Some((opcode, self.out.foldable(product, op)?, high))
            })?;
        let is_product =
            |value| self.func.as_op(value, Op::IMul).is_some_and(|args| args[..2] == [x, y]);
        let low = [(p, q), (q, p)].into_iter().find(|it| is_product(it.0))?.1;
        let results =
            [self.sibling_or_spare(Op::IAdd, p, q).write(), self.out.want(value, WORD).write()];
        let sources = [self.read(x), self.read(y), self.overwritten(low), self.overwritten(high)];
        self.out.emit(opcode, results.into_iter().chain(sources));
        Some(())
    }

    /// A zero-extended half word, if `value` is that with its bytes swapped.
    fn swapped_half(&self, value: Value) -> Option<Value> {
        let [swapped, amount, _] = self.func.as_op(value, Op::LShr)?;
        let [half, ..] = self.out.foldable(swapped, Op::BSwap)?;
        (self.bits(amount) == Some(16) && known_zeros(self.func, half) >> 16 == u64::MAX >> 16)
            .then_some(half)
    }

    /// Selects `rest & ~mask | field << start & mask` as a bit-field insertion, if it is one.
    fn insert_field(&mut self, value: Value, cleared: Value, placed: Value) -> Option<()> {
        let ([rest, kept, _], [moved, mask, _]) =
            (self.out.foldable(cleared, Op::And)?, self.out.foldable(placed, Op::And)?);
        let mask = self.bits(mask).filter(|&mask| self.bits(kept) == Some(!mask))?;
        let (start, width) = as_field(mask)?;
        let field = match start {
            0 => moved,
            _ => {
                self.func.as_op(moved, Op::Shl).filter(|args| self.bits(args[1]) == Some(start))?[0]
            }
        };
        let sources =
            [self.read(field), immediate(start), immediate(width), self.overwritten(rest)];
        self.define(value, &BFI, sources);
        Some(())
    }

    /// Where a result goes that the instruction gives anyway, and that may have a use.
    pub fn sibling_or_spare(&mut self, op: Op, a: Value, b: Value) -> Part {
        self.out.take_sibling(op, [a, b]).unwrap_or_else(|| self.out.machine.new_vreg(WORD))
    }

    /// The factors of a product that needs the multiplier, and that its user can do itself.
    fn long_product(&self, value: Value) -> Option<[Value; 3]> {
        self.out
            .foldable(value, Op::IMul)
            .filter(|args| self.bits(args[1]).and_then(shift_and_add).is_none())
    }

    fn add(&mut self, value: Value, a: Value, b: Value) {
        if let Some((opcode, amount)) = self.bits(b).and_then(add_immediate) {
            let left = self.read(a);
            return self.define(value, opcode, [left, amount]);
        }
        if let Some([_, amount, _]) =
            self.out.foldable(b, Op::ISub).filter(|args| self.bits(args[0]) == Some(0))
        {
            return self.subtract(value, a, amount);
        }
        // The simplifier moves constants out of shifts, where they then keep the shift from being folded.
        for (sum, other) in [(a, b), (b, a)] {
            if let Some([shift, constant, _]) = self.out.foldable(sum, Op::IAdd)
                && let Some((opcode, amount)) = self.bits(constant).and_then(add_immediate)
                && self.shifted(shift).is_some()
                && self.shifted(other).is_none()
                && self.bits(other).is_none()
            {
                let sources = self.register_and_flexible(other, shift);
                let partial = self.out.compute(WORD, &ADD, sources);
                return self.define(value, opcode, [partial.read(), amount]);
            }
        }
        for (product, addend) in [(a, b), (b, a)] {
            if let Some([x, y, _]) = self.long_product(product) {
                return self.define_from(value, &MLA, &[x, y, addend]);
            }
        }
        let sources = if self.prefers_swap(a, b) {
            self.register_and_flexible(b, a)
        } else {
            self.register_and_flexible(a, b)
        };
        self.define(value, &ADD, sources);
    }

    fn subtract(&mut self, value: Value, a: Value, b: Value) {
        if let Some([x, y, _]) = self.long_product(b) {
            return self.define_from(value, &MLS, &[x, y, a]);
        }
        let (opcode, left, right) =
            if self.prefers_swap(a, b) { (&RSB, b, a) } else { (&SUB, a, b) };
        let sources = self.register_and_flexible(left, right);
        self.define(value, opcode, sources);
    }

    fn logic(&mut self, value: Value, op: Op, a: Value, b: Value) {
        let is_word = self.func.ty(value) != Type::I1;
        if let Some(operand) = self.func.as_not(value).filter(|_| is_word) {
            let source = self.flexible(operand);
            return self.define(value, &MVN, source);
        }
        let (opcode, inverting) = match op {
            Op::And => (&AND, Some(&BIC)),
            Op::Or => (&ORR, Some(&ORN)),
            _ => (&EOR, None),
        };
        let inverts_left =
            self.func.as_not(a).is_some() && self.bits(b).is_none() && self.shifted(b).is_none();
        let (a, b) = if inverts_left || self.prefers_swap(a, b) { (b, a) } else { (a, b) };
        match (self.bits(b), inverting) {
            (Some(mask), _) if op == Op::And && self.extract_field(value, a, mask) => {}
            (Some(bits), Some(inverting))
                if !is_modified_immediate(bits) && is_modified_immediate(!bits) =>
            {
                let left = self.read(a);
                self.define(value, inverting, [left, immediate(!bits)]);
            }
            (Some(mask), _)
                if op == Op::And
                    && !is_modified_immediate(mask)
                    && let Some((start, width)) = as_field(!mask) =>
            {
                let sources = [immediate(start), immediate(width), self.overwritten(a)];
                self.define(value, &BFC, sources);
            }
            (None, Some(inverting))
                if let Some(inverse) = self.func.as_not(b).filter(|_| is_word) =>
            {
                let sources = self.register_and_flexible(a, inverse);
                self.define(value, inverting, sources);
            }
            _ => {
                let sources = self.register_and_flexible(a, b);
                self.define(value, opcode, sources);
            }
        }
    }

    /// Selects `source & mask` as a bit-field extraction, if it is one and that is shorter.
    fn extract_field(&mut self, value: Value, source: Value, mask: u32) -> bool {
        let width = mask.trailing_ones();
        if mask == 0 || mask.count_ones() != width {
            return false;
        }
        let shift = self
            .out
            .foldable(source, Op::LShr)
            .and_then(|[inner, amount, _]| Some((inner, self.bits(amount)?)));
        let (source, start) = shift.filter(|it| it.1 <= 32 - width).unwrap_or((source, 0));
        match (start, width) {
            (0, ..8) => return false,
            (0, 8) => self.define_from(value, &UXTB, &[source]),
            (0, 16) => self.define_from(value, &UXTH, &[source]),
            _ => {
                let source = self.read(source);
                self.define(value, &UBFX, [source, immediate(start), immediate(width)]);
            }
        }
        true
    }

    fn shift(&mut self, value: Value, opcode: &'static Opcode, operand: Value, amount: Value) {
        let operand = self.read(operand);
        match self.bits(amount).map(|amount| amount % 32) {
            Some(0) => self.define(value, &COLLECT, [operand]),
            Some(amount) => self.define(value, opcode, [operand, immediate(amount)]),
            None => {
                let amount = self.read(amount);
                self.define(value, opcode, [operand, amount]);
            }
        }
    }
}

/// Where a run of ones starts, and its length, if that is all that the mask has.
fn as_field(mask: u32) -> Option<(u32, u32)> {
    let (start, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask.checked_shr(start)?.trailing_ones() == width).then_some((start, width))
}

/// How to multiply by one more, or one less, than a power of two.
fn shift_and_add(factor: u32) -> Option<(&'static Opcode, i16)> {
    let choices = [(&ADD, factor.wrapping_sub(1)), (&RSB, factor.wrapping_add(1))];
    choices
        .into_iter()
        .find(|it| it.1.is_power_of_two() && it.1 > 1)
        .map(|(opcode, power)| (opcode, power.ilog2() as i16))
}

/// The one instruction that adds `bits`, if there is one.
pub fn add_immediate(bits: u32) -> Option<(&'static Opcode, Operand)> {
    let negated = bits.wrapping_neg();
    let choices = [
        (&SUB, negated, negated < 256),
        (&ADD, bits, is_modified_immediate(bits)),
        (&SUB, negated, is_modified_immediate(negated)),
        (&ADDW, bits, bits < 4096),
        (&SUBW, negated, negated < 4096),
    ];
    choices
        .into_iter()
        .find(|choice| choice.2)
        .map(|(opcode, amount, _)| (opcode, immediate(amount)))
}
