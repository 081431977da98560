//! Running a vector instruction: fetch each source for all lanes, compute, and write back.
//!
//! Only the middle step is specific to the instruction, and it is a loop that the host vectorizes.
//! Modifiers, sub-dword selection and packed forms all live in the fetch and the write.

use super::dpp::Dpp;
use super::float::clamp;
use super::formula::{Formula, Kind, Lane, MAX_SOURCES, Shape};
use crate::amdgcn::registers::Span;
use crate::amdgcn::text::{Operand, Written};
use crate::amdgcn::wave::{LANES, Lanes, Noisy, Origin, Wave, World, lanes_of, spread};
use half::f16;
use multiversion::multiversion;

/// The low and high words of an operand, in every lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Words([Lanes; 2]);

type Inputs = [Words; MAX_SOURCES];

struct Output {
    value: Words,
    flags: [u8; LANES],
}

type Function = dyn Fn(&Inputs, &mut Output);

pub struct Operation {
    pub shape: Shape,
    function: Box<Function>,
}

pub fn op<Sources: 'static, F: Formula<Sources>>(formula: F) -> Operation {
    let function = move |inputs: &Inputs, output: &mut Output| each_lane(&formula, inputs, output);
    Operation { shape: F::SHAPE, function: Box::new(function) }
}

/// The same, compiled a second time for hosts on which an FMA or a half's conversion is no call.
pub fn hot<Sources: 'static, F: Formula<Sources>>(formula: F) -> Operation {
    #[multiversion(targets("x86_64+avx2+fma+f16c"))]
    fn run<Sources, F: Formula<Sources>>(formula: &F, inputs: &Inputs, output: &mut Output) {
        each_lane(formula, inputs, output);
    }
    let function = move |inputs: &Inputs, output: &mut Output| run(&formula, inputs, output);
    Operation { shape: F::SHAPE, function: Box::new(function) }
}

#[inline(always)]
fn each_lane<Sources, F: Formula<Sources>>(formula: &F, inputs: &Inputs, output: &mut Output) {
    for lane in 0..LANES {
        let (value, flag) = formula.apply(|at| inputs[at].lane(lane));
        if let Some(kind) = F::SHAPE.value {
            output.value.0[0][lane] = value as u32;
            if kind.words() == 2 {
                output.value.0[1][lane] = (value >> 32) as u32;
            }
        }
        if F::SHAPE.flag {
            output.flags[lane] = flag.into();
        }
    }
}

/// Some of the bits of a register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub shift: u32,
    pub bits: u32,
}

impl Field {
    pub const WHOLE: Field = Field { shift: 0, bits: 32 };

    pub const fn half(which: usize) -> Self {
        Self { shift: 16 * (which as u32 & 1), bits: 16 }
    }

    fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits) << self.shift
    }

    /// Moves the field down to bit 0.
    fn extract(self, lanes: &mut Lanes, signed: bool) {
        let (above, unused) = (32 - self.bits - self.shift, 32 - self.bits);
        match signed {
            true => lanes.iter_mut().for_each(|x| *x = ((*x << above) as i32 >> unused) as u32),
            false => lanes.iter_mut().for_each(|x| *x = *x << above >> unused),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Source {
    pub written: Written,
    /// As it lies in the register. A mixed-precision FMA widens a half to what the formula takes.
    pub kind: Kind,
    pub field: Field,
}

/// What happens to the rest of a register when a result fills only a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Zero,
    Sign,
    Keep,
}

/// One application of the formula. A packed instruction has two.
pub struct Part {
    pub sources: Vec<Source>,
    pub result: Span,
    pub field: Field,
    pub rest: Rest,
}

pub struct VectorAlu {
    pub operation: Operation,
    pub parts: Vec<Part>,
    /// Where the flags go: to a mask, and for `v_cmpx` to EXEC too.
    pub masks: Vec<Span>,
    pub clamps: bool,
    pub dpp: Option<Dpp>,
    /// Whether the hardware takes longer to forward the result.
    pub writes_part: bool,
}

/// Room for an instruction's operands, in each world.
pub struct Workspace {
    inputs: [Inputs; 2],
    /// For each world and part.
    outputs: [[Output; 2]; 2],
    /// Where the operands' noise came from, if they have any.
    noise: Option<Origin>,
}

impl Default for Workspace {
    fn default() -> Self {
        const ZERO: Words = Words([[0; LANES]; 2]);
        const OUTPUT: Output = Output { value: ZERO, flags: [0; LANES] };
        Self { inputs: [[ZERO; MAX_SOURCES]; 2], outputs: [const { [OUTPUT; 2] }; 2], noise: None }
    }
}

impl VectorAlu {
    pub fn uses_dpp(&self) -> bool {
        self.dpp.is_some()
    }

    /// The two of a dual instruction both read before either writes.
    pub fn execute(alus: &[Self], wave: &mut Wave, workspaces: &mut [Workspace; 2]) {
        alus.iter().zip(&mut *workspaces).for_each(|(alu, workspace)| alu.compute(wave, workspace));
        alus.iter().zip(&*workspaces).for_each(|(alu, workspace)| alu.write(wave, workspace));
    }

    fn compute(&self, wave: &Wave, workspace: &mut Workspace) {
        let mut sources = self.parts.iter().flat_map(|part| &part.sources);
        let exec = wave.exec();
        let noisy = sources.find_map(|source| source.written.operand.noisy_register(wave, exec));
        workspace.noise = noisy.map(|register| wave.origin(register));
        self.evaluate(wave, World::First, workspace);
        if noisy.is_some() {
            self.evaluate(wave, World::Second, workspace);
        }
    }

    fn write(&self, wave: &mut Wave, workspace: &Workspace) {
        let active = self.dpp.as_ref().map_or(wave.exec(), |dpp| dpp.written_lanes(wave.exec()));
        for (part, output) in self.parts.iter().zip(&workspace.outputs[0]) {
            let kept = if part.rest == Rest::Keep { !part.field.mask() } else { 0 };
            for (register, bits) in part.result.registers().zip(&output.value.0) {
                wave.vector_mut(register).write(active, bits, kept);
            }
        }
        for &mask in &self.masks {
            wave.set_scalar(mask, Noisy::defined(workspace.outputs[0][0].mask() & active));
        }
        if let Some(origin) = workspace.noise {
            self.write_noise(wave, workspace, active, origin);
        }
    }

    fn evaluate(&self, wave: &Wave, world: World, workspace: &mut Workspace) {
        let inputs = &mut workspace.inputs[world as usize];
        for (part, output) in self.parts.iter().zip(&mut workspace.outputs[world as usize]) {
            let kinds = self.operation.shape.sources;
            for (at, (source, input)) in part.sources.iter().zip(&mut *inputs).enumerate() {
                source.fetch(wave, world, input);
                if let (0, Some(dpp)) = (at, &self.dpp) {
                    input.0.iter_mut().for_each(|lanes| dpp.permute(lanes, wave.exec()));
                }
                source.modify(input, kinds[at]);
            }
            (self.operation.function)(inputs, output);
            if self.clamps {
                output.value.clamp(self.operation.shape.value);
            }
            if part.field != Field::WHOLE {
                let (lanes, Field { shift, bits }) = (&mut output.value.0[0], part.field);
                Field { shift: 0, bits }.extract(lanes, part.rest == Rest::Sign);
                lanes.iter_mut().for_each(|x| *x <<= shift);
            }
        }
    }

    fn write_noise(&self, wave: &mut Wave, workspace: &Workspace, active: u64, origin: Origin) {
        let [first, second] = &workspace.outputs;
        for (at, part) in self.parts.iter().enumerate() {
            for (word, register) in part.result.registers().enumerate() {
                let (first, second) = (&first[at].value.0[word], &second[at].value.0[word]);
                if first != second {
                    let vector = wave.vector_mut(register);
                    lanes_of(active)
                        .for_each(|lane| vector.add_noise(lane, first[lane] ^ second[lane]));
                    wave.blame(Span::new(register, 1), origin);
                }
            }
        }
        let mut noise = first[0].mask() ^ second[0].mask();
        // A comparison can hide noise in both worlds, so any noise in its operands counts.
        if self.operation.shape.value.is_none() {
            let [first, second] = &workspace.inputs;
            for (at, kind) in self.operation.shape.sources.iter().enumerate() {
                let differs =
                    |lane| (first[at].lane(lane) ^ second[at].lane(lane)) << (64 - kind.bits());
                lanes_of(active)
                    .filter(|&lane| differs(lane) != 0)
                    .for_each(|lane| noise |= 1 << lane);
            }
        }
        for &mask in &self.masks {
            wave.set_scalar(mask, Noisy { noise: noise & active, ..wave.scalar(mask) });
            wave.blame(mask, origin);
        }
    }
}

impl Source {
    fn fetch(&self, wave: &Wave, world: World, Words(input): &mut Words) {
        match (self.written.operand, self.kind) {
            (_, Kind::LaneNumber) => input[0] = std::array::from_fn(|lane| lane as u32),
            (Operand::Registers(span), _) if span.is_vector() => {
                for (register, lanes) in span.registers().zip(input) {
                    wave.vector(register).read(world, lanes);
                }
            }
            (operand, Kind::Flag) => spread(operand.scalar(wave).in_world(world), &mut input[0]),
            (operand, kind) => {
                let bits = operand.scalar(wave).in_world(world);
                input[0].fill(bits as u32);
                if kind.words() == 2 {
                    input[1].fill((bits >> 32) as u32);
                }
            }
        }
    }

    fn modify(&self, Words(input): &mut Words, wanted: Kind) {
        let Written { neg, abs, sext, .. } = self.written;
        if self.field != Field::WHOLE {
            self.field.extract(&mut input[0], sext);
        }
        if self.kind != wanted {
            input[0].iter_mut().for_each(|x| *x = f16::from_bits(*x as u16).to_f32().to_bits());
        }
        if neg || abs {
            let sign = 1 << ((wanted.bits() - 1) % 32);
            let (cleared, flipped) = (sign * u32::from(abs), sign * u32::from(neg));
            input[wanted.words() - 1].iter_mut().for_each(|x| *x = *x & !cleared ^ flipped);
        }
    }
}

impl Words {
    #[inline(always)]
    fn lane(&self, lane: usize) -> u64 {
        u64::from(self.0[0][lane]) | u64::from(self.0[1][lane]) << 32
    }

    fn clamp(&mut self, kind: Option<Kind>) {
        for lane in 0..LANES {
            let bits = match kind {
                Some(Kind::Float16) => clamp(f16::from_raw(self.lane(lane))).raw(),
                Some(Kind::Float32) => clamp(f32::from_raw(self.lane(lane))).raw(),
                _ => clamp(f64::from_raw(self.lane(lane))).raw(),
            };
            (self.0[0][lane], self.0[1][lane]) = (bits as u32, (bits >> 32) as u32);
        }
    }
}

impl Output {
    fn mask(&self) -> u64 {
        // The product gathers the lowest bit of each of eight bytes in its top byte.
        let gather =
            |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.flags.as_chunks().0.iter().rfold(0, |mask, bytes| mask << 8 | gather(bytes))
    }
}
