//! How kernels and device functions get their arguments, and how a call passes them.
//!
//! A kernel's arguments are in memory, at an address in `s[0:1]`. A device function takes words in
//! `v0` to `v30`, and the rest at the bottom of its frame; it returns in `v0` and `v1`. With each
//! call go the launch's coordinates, in the registers that clang uses for them.

use super::super::inputs::{HIDDEN_BYTES, Inputs, KernelArguments};
use super::super::opcodes::*;
use super::super::{SGPR, SGPR_PAIR, VGPR, VGPR_PAIR};
use super::Gpu;
use super::arguments::Fields;
use super::fixtures::{Fixture, RETURN_ADDRESS};
use super::memory::OFF;
use super::operands::Source;
use crate::machine::*;
use minicc_mid::ir::*;

const ARGUMENT_VGPRS: u32 = 31;
const CALLEE: u8 = 16;

const PASSED_ON: [Fixture; 5] = [
    Fixture::ThreadIds,
    Fixture::BlockId(0),
    Fixture::BlockId(1),
    Fixture::BlockId(2),
    Fixture::HiddenArguments,
];

/// Where one word of an argument travels.
#[derive(Clone, Copy)]
enum Place {
    Register(u8),
    Stack(i32),
}

/// The places of each argument's words, and the bytes of stack that they take.
fn places(signature: &Signature) -> (Vec<Vec<Place>>, u32) {
    let (mut registers, mut stack) = (0, 0);
    let mut place = |passed: Passed| {
        if registers < ARGUMENT_VGPRS && !matches!(passed, Passed::Aggregate { .. }) {
            registers += 1;
            Place::Register(registers as u8 - 1)
        } else {
            stack += 4;
            Place::Stack(stack as i32 - 4)
        }
    };
    let words = |passed: Passed| {
        (0..passed.layout(Type::I64).0.div_ceil(4)).map(|_| place(passed)).collect()
    };
    (signature.arguments().map(words).collect(), stack)
}

impl Gpu<'_> {
    pub fn call(&mut self, value: Value, call: &Call) -> Result<(), Error> {
        let callee = match call.callee {
            Callee::Direct(symbol) => {
                self.out.compute(SGPR_PAIR, &SYMBOL_ADDRESS, [Operand::Symbol(symbol, 0)])
            }
            // `structurize` has made the address uniform.
            Callee::Indirect => self.scalar(call.args[call.args.len() - 1]),
            Callee::Runtime(routine) => {
                return self.out.unsupported(&format!("a call of {}", routine.name()));
            }
        };
        let mut operands: Operands = [
            Operand::real(SGPR_PAIR, RETURN_ADDRESS).written(),
            callee.read().with(|it| it.index = Some(CALLEE)),
        ][..]
            .into();
        let (places, stack_bytes) = places(&call.signature);
        self.out.machine.outgoing_bytes = self.out.machine.outgoing_bytes.max(stack_bytes);
        for ((passed, &arg), places) in call.signature.arguments().zip(call.arguments()).zip(places)
        {
            let source = self.source(arg);
            for (index, place) in places.into_iter().enumerate() {
                let word = match passed {
                    Passed::Aggregate { .. } => self.word_at(source, 4 * index as u32),
                    _ => self.in_bank(source.word(index as u8), Bank::Vector),
                };
                match place {
                    Place::Register(index) => operands.push(word.read().pinned(index)),
                    Place::Stack(offset) => {
                        let operands = [
                            Operand::Suffix("_dword"),
                            OFF,
                            word.read(),
                            Operand::Frame(Area::Outgoing, offset),
                        ];
                        self.out.emit(&SCRATCH_STORE, operands);
                    }
                }
            }
        }
        for fixture in PASSED_ON {
            operands.extend(
                fixture.register(None).map(|index| self.fixture(fixture).read().pinned(index)),
            );
        }
        let result = self.out.wanted[value];
        let words: Vec<_> = result
            .iter()
            .flat_map(|it| it.words())
            .map(|_| self.out.machine.new_vreg(VGPR))
            .collect();
        operands.extend(words.iter().zip(0..).map(|(word, index)| word.write().pinned(index)));
        self.out.emit(&S_SWAPPC_B64, operands);
        result.into_iter().for_each(|result| self.collect_into(result, &words));
        Ok(())
    }

    fn word_at(&mut self, flat_address: Source, offset: u32) -> Part {
        let (address, word) =
            (self.out.machine.new_vreg(VGPR_PAIR), self.out.machine.new_vreg(VGPR));
        self.add_pairs(address, flat_address, Source::Bits(offset.into(), Type::I64));
        self.out.emit(&FLAT_LOAD, [Operand::Suffix("_dword"), word.write(), address.read()]);
        word
    }

    pub fn collect_into(&mut self, result: Part, words: &[Part]) {
        self.out.emit(
            &COLLECT,
            [result.write()].into_iter().chain(words.iter().map(|word| word.read())),
        );
    }

    pub fn return_(&mut self, result: Option<Value>) {
        if self.func.kernel.is_some() {
            return self.out.emit(&S_ENDPGM, []);
        }
        let mut operands = vec![self.fixture(Fixture::ReturnAddress).read()];
        if let Some(result) = result {
            let source = self.source(result);
            let words = 0..self.class(result, Bank::Vector).width;
            operands.extend(
                words.map(|index| {
                    self.in_bank(source.word(index), Bank::Vector).read().pinned(index)
                }),
            );
        }
        self.out.emit(&S_SETPC_B64, operands);
    }

    /// Runs last, when it is known which parameters and fixtures are used.
    pub fn receive_parameters(&mut self) {
        let is_kernel = self.func.kernel.is_some();
        let inputs = Inputs::of(self.func);
        let block_ids = is_kernel.then(|| self.chip.user_sgprs(inputs.block_axes));
        let arguments = KernelArguments::of(self.func);
        let computed: Vec<_> = self
            .launch
            .0
            .clone()
            .into_iter()
            .filter(|it| it.0.register(block_ids).is_none())
            .collect();
        let mut fields = Fields::default();
        let mut pinned = Vec::new();
        if is_kernel {
            self.load_arguments(&arguments, &mut fields)
        } else {
            pinned = self.take_arguments()
        }
        computed.into_iter().for_each(|(fixture, part)| {
            self.compute_fixture(fixture, part, &arguments, &mut fields)
        });
        if !fields.is_empty() {
            let base =
                self.fixture(if is_kernel { Fixture::Arguments } else { Fixture::HiddenArguments });
            self.load_fields(
                fields,
                base,
                if is_kernel { arguments.bytes(&inputs) } else { HIDDEN_BYTES },
            );
        }
        let given =
            self.launch.0.iter().filter_map(|(fixture, part)| {
                Some(part.write().pinned(fixture.register(block_ids)?))
            });
        pinned.extend(given);
        self.out.emit_first(&ENTRY, pinned);
    }

    fn wanted_parameters<T>(&self, places: impl IntoIterator<Item = T>) -> Vec<(Part, Passed, T)> {
        let params = self.func.blocks[Block::ENTRY]
            .params
            .iter()
            .zip(self.func.signature.arguments())
            .zip(places);
        params
            .filter_map(|((&param, passed), place)| Some((self.out.wanted[param]?, passed, place)))
            .collect()
    }

    fn load_arguments(&mut self, arguments: &KernelArguments, fields: &mut Fields) {
        for (result, passed, &offset) in self.wanted_parameters(&arguments.offsets) {
            match passed {
                Passed::Aggregate { .. } => {
                    let base = self.fixture(Fixture::Arguments);
                    self.offset_address(result, base, offset)
                }
                _ => self.field(fields, result, offset, passed.layout(Type::I64).0),
            }
        }
    }

    /// Gives the operands that are in registers on entry.
    fn take_arguments(&mut self) -> Vec<Operand> {
        let (places, stack_bytes) = places(&self.func.signature);
        self.out.machine.incoming_bytes = stack_bytes;
        let mut pinned = Vec::new();
        for (result, passed, places) in self.wanted_parameters(places) {
            if let (Passed::Aggregate { .. }, Place::Stack(offset)) = (passed, places[0]) {
                let offset = self.out.compute(
                    SGPR,
                    &FRAME_ADDRESS,
                    [Operand::Frame(Area::Incoming, offset)],
                );
                let address = self.windowed(offset.into(), "src_private_base", 0, 2);
                self.move_to(result, address);
                continue;
            }
            let words: Vec<_> = places.iter().map(|_| self.out.machine.new_vreg(VGPR)).collect();
            for (word, place) in words.iter().zip(places) {
                match place {
                    Place::Register(index) => pinned.push(word.write().pinned(index)),
                    Place::Stack(offset) => {
                        let operands = [
                            Operand::Suffix("_dword"),
                            word.write(),
                            OFF,
                            Operand::Frame(Area::Incoming, offset),
                        ];
                        self.out.emit(&SCRATCH_LOAD, operands);
                    }
                }
            }
            self.collect_into(result, &words);
        }
        pinned
    }

    pub fn offset_address(&mut self, result: Part, base: Part, offset: u32) {
        self.add_pairs(result, base.into(), Source::Bits(offset.into(), Type::I64));
    }
}
