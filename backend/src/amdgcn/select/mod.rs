//! Selects AMDGCN instructions, for the control flow of one lane.
//!
//! Uniformity decides each value's bank. An `i1` is a mask in scalar registers either
//! way: a uniform one is all ones or all zeros, and in any other the bits of inactive lanes mean
//! nothing. The bits above an 8- or 16-bit value are unspecified.

mod arguments;
mod calls;
mod fixtures;
mod float;
mod fused;
mod integer;
mod lanes;
mod memory;
mod operands;
mod packed;
mod wide;

use super::VGPR;
use super::chip::Chip;
use super::inputs::{MAX_SHARED_BYTES, SharedLayout, SharedMemory};
use super::opcodes::*;
use super::uniformity::Uniformity;
use crate::machine::*;
use crate::select::{Selection, Selector, select_blocks};
use cranelift_entity::{EntitySet, SecondaryMap};
use fixtures::Launch;
use minicc_mid::ir::*;
use operands::Source;
use rustc_hash::FxHashMap;

pub fn run(
    func: &Function,
    symbols: &Symbols,
    shared: &SharedMemory,
    chip: &Chip,
) -> Result<MFunction, Error> {
    let shared = shared.layout(func);
    refuse_unsupported(func, symbols, &shared)?;
    let uniformity = Uniformity::new(func);
    let (numbers, escaped, launch, fused) = Default::default();
    let mut site = minicc_mid::table(func.value_count());
    for (block, data) in &func.blocks {
        data.insts.iter().zip(0..).for_each(|(&value, index)| site[value] = Some((block, index)));
    }
    let mut gpu = Gpu {
        out: Selection::new(func, symbols),
        func,
        chip,
        uniformity: &uniformity,
        shared,
        numbers,
        escaped,
        launch,
        site,
        fused,
        may_signal: float::signalling_values(func),
        first_writer: memory::first_writer(func, &uniformity),
    };
    select_blocks(&mut gpu, &uniformity.order.blocks)?;
    for (block, data) in &mut gpu.out.machine.blocks {
        data.lanes_wait = uniformity.waited.contains(block);
        data.lanes_leave_loop = uniformity.divergent_loops.contains(block);
        data.runs_in_loop = uniformity.tails.contains(block);
    }
    Ok(gpu.out.machine)
}

fn refuse_unsupported(
    func: &Function,
    symbols: &Symbols,
    shared: &SharedLayout,
) -> Result<(), Error> {
    if shared.bytes > MAX_SHARED_BYTES {
        let message = format!(
            "this needs {} bytes of shared memory, and a block has {MAX_SHARED_BYTES}",
            shared.bytes
        );
        return Err(Error::new(symbols[func.symbol].loc, message));
    }
    crate::gpu::refuse_thread_locals(func, symbols)
}

struct Gpu<'a> {
    out: Selection<'a>,
    func: &'a Function,
    chip: &'a Chip,
    uniformity: &'a Uniformity,
    shared: SharedLayout,
    /// The constants made so far, by whether they are vector ones.
    numbers: FxHashMap<(bool, u32), Part>,
    /// For a value in scalar registers that is used outside its divergent loop, a vector copy. Made
    /// in each iteration, it keeps for each lane the last value that the lane saw.
    escaped: FxHashMap<Value, Part>,
    launch: Launch,
    /// Each instruction's block, and its index there.
    site: SecondaryMap<Value, Option<(Block, u32)>>,
    /// The accesses that have been selected along with the next one.
    fused: EntitySet<Value>,
    may_signal: EntitySet<Value>,
    /// The position of the first block after which global memory may have been written.
    first_writer: u32,
}

impl<'a> Selector<'a> for Gpu<'a> {
    fn selection(&mut self) -> &mut Selection<'a> {
        &mut self.out
    }

    fn parameter(&mut self, param: Value) -> Part {
        self.result(param)
    }

    fn argument(&mut self, arg: Value, class: Class) -> Part {
        let source = self.source(arg);
        self.in_bank(source, class.bank)
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        match self.func[value] {
            _ if self.fused.contains(value) => return Ok(()),
            Inst::Load { .. } | Inst::Store { .. } if self.try_wide_access(value) => {}
            Inst::Pure { op, flags, args } if let Some(lane) = op.packed_lane() => {
                self.packed(value, lane, Pure { op, flags, args })
            }
            Inst::Pure { .. } if self.renamed(value).is_some() => {}
            Inst::Pure { op, flags, args } if op.is_float() => {
                self.float(value, Pure { op, flags, args })
            }
            Inst::Pure { op, args, .. } => self.integer(value, op, args),
            Inst::Load { access, address } => self.load(value, access, address),
            Inst::Store { access, args: [address, stored] } => self.store(access, address, stored),
            Inst::Atomic { op, access, args } => self.atomic(value, Some(op), access, &args)?,
            Inst::CompareSwap { access, args } => self.atomic(value, None, access, &args)?,
            Inst::Fence => self.fence(),
            Inst::Barrier => self.barrier(),
            Inst::Shuffle { mode, args } => self.shuffle(value, mode, args),
            Inst::Ballot { truth } => self.ballot(value, truth),
            Inst::FirstLane { value: of } => self.first_lane(value, of),
            Inst::Call(ref call) => self.call(value, call)?,
            Inst::Trap => self.out.emit(&S_TRAP, [Operand::Imm(2)]),
            Inst::Asm(_) | Inst::AsmOutput { .. } => {
                return self.out.unsupported("inline assembly");
            }
            _ => return self.out.unsupported("stack memory of a size that is not constant"),
        }
        self.copy_for_outside(value);
        Ok(())
    }

    fn exit(&mut self, exit: &Exit) -> Option<Condition> {
        match *exit {
            Exit::Branch(condition) if self.is_vector(condition) => {
                let mask = self.mask(condition);
                self.out.emit(&LANE_BRANCH, [mask.read()]);
                Some(IN_MASK)
            }
            Exit::Branch(condition) => {
                self.set_scc(condition);
                Some(SCC_SET)
            }
            Exit::Return(result) => {
                self.return_(result);
                None
            }
            _ => None,
        }
    }

    fn entry(&mut self) {
        self.receive_parameters();
    }

    fn after_parameters(&mut self, params: &[Value]) {
        params.iter().for_each(|&param| self.copy_for_outside(param));
    }
}

impl Gpu<'_> {
    /// Whether lanes may disagree on a value, as the current block sees it.
    fn is_vector(&self, value: Value) -> bool {
        self.uniformity.is_vector_in(value, self.out.block)
    }

    fn class(&self, value: Value, bank: Bank) -> Class {
        Class { bank, width: self.func.ty(value).bytes().div_ceil(4) as u8 }
    }

    /// The register that a value is defined in.
    fn result(&mut self, value: Value) -> Part {
        let class = match (self.func.ty(value), self.uniformity.is_vector(value)) {
            (Type::I1, _) => self.chip.mask(),
            (_, true) => self.class(value, Bank::Vector),
            (_, false) => self.class(value, Bank::Scalar),
        };
        self.out.want(value, class)
    }

    /// An operation that the current block may compute again, as part of an instruction of its own.
    fn visible(&self, value: Value) -> Option<Pure> {
        self.func.as_pure(value).filter(|_| !self.uniformity.escapes(value, self.out.block))
    }

    fn visible_op(&self, value: Value, op: Op) -> Option<[Value; 3]> {
        self.visible(value).filter(|pure| pure.op == op).map(|pure| pure.args)
    }

    /// Whether the current block computes the value.
    fn is_near(&self, value: Value) -> bool {
        self.site[value].is_some_and(|site| site.0 == self.out.block)
    }

    /// Whether an operation would disappear if its user did its work.
    fn is_foldable(&self, value: Value) -> bool {
        self.out.has_one_use(value) && self.is_near(value)
    }

    fn escaped_copy(&mut self, value: Value) -> Part {
        self.result(value);
        let class = self.class(value, Bank::Vector);
        *self.escaped.entry(value).or_insert_with(|| self.out.machine.new_vreg(class))
    }

    fn copy_for_outside(&mut self, value: Value) {
        let Some(&copy) = self.escaped.get(&value) else { return };
        if self.func.ty(value) == Type::I1 {
            let mask = self.mask(value);
            self.choose(copy, mask, 1.into(), 0.into());
        } else {
            let source = self.source(value);
            self.move_to(copy, source);
        }
    }

    /// The mask of the lanes in which a truth value holds.
    fn mask(&mut self, truth: Value) -> Part {
        if let Some(bit) = self.func.as_bits(truth) {
            self.out.compute(self.chip.mask(), &S_MOV, [Operand::Imm(-(bit as i64))])
        } else if self.uniformity.escapes(truth, self.out.block) {
            let number = self.escaped_copy(truth);
            self.compare("_ne_u32", 0.into(), number.into())
        } else {
            self.result(truth)
        }
    }

    fn compare(&mut self, suffix: &'static str, left: Source, right: Source) -> Part {
        let mask = self.out.machine.new_vreg(self.chip.mask());
        self.valu(&V_CMP, &[Operand::Suffix(suffix), mask.write()], &[left, right]);
        mask
    }

    /// `result = mask ? then : other`, in each lane.
    fn choose(&mut self, result: Part, mask: Part, then: Source, other: Source) {
        self.word_by_word(result, |gpu, word, index| {
            gpu.valu(
                &V_CNDMASK_B32,
                &[word.write()],
                &[other.word(index), then.word(index), Source::Mask(mask)],
            );
        });
    }

    /// Defines a value of one or two words, each by `define`.
    fn word_by_word(&mut self, result: Part, mut define: impl FnMut(&mut Self, Part, u8)) {
        if result.class.width == 1 {
            return define(self, result, 0);
        }
        let words = [0, 1].map(|index| {
            let word = self.out.machine.new_vreg(Class::word(result.class.bank));
            define(self, word, index);
            word.read()
        });
        self.out.emit(&COLLECT, [result.write(), words[0], words[1]]);
    }

    /// A new vector register of one word, computed from `sources`.
    fn vector_op(&mut self, opcode: &'static Opcode, sources: &[Source]) -> Source {
        self.temporary(VGPR, opcode, sources)
    }

    fn temporary(&mut self, class: Class, opcode: &'static Opcode, sources: &[Source]) -> Source {
        let result = self.out.machine.new_vreg(class);
        self.alu(opcode, result, sources);
        result.into()
    }

    fn chosen(&mut self, class: Class, mask: Part, then: Source, other: Source) -> Source {
        let result = self.out.machine.new_vreg(class);
        self.choose(result, mask, then, other);
        result.into()
    }
}
