//! Running a launch: blocks one after another, and a block's waves in turns.

use super::alu::{VectorAlu, Workspace};
use super::checks::hazards::{self, History};
use super::checks::waits::{Counters, Queue};
use super::chip::{CHIPS, Chip};
use super::instruction::{Action, Instruction};
use super::kernel::{Kernel, Pointers, dispatch_packet};
use super::memory::{Access, Global, Lds, Memories, Scratch};
use super::registers::{EXEC, Name, Span};
use super::text::{Assembly, Operand, Symbols, code_address, code_index};
use super::wave::{Noisy, Wave};
use super::{Fault, Statistics};
use crate::launch::Launch;
use minicc_mid::interpret::{Memory, Object};
use minicc_mid::ir::Type;
use rustc_hash::FxHashSet;

/// A wave yields after this many instructions, in case it is spinning until another acts.
const TURN: usize = 10_000;

pub fn run(assembly: &Assembly, launch: &mut Launch, step_limit: u64) -> Result<Statistics, Fault> {
    let chip = find_chip(assembly.target)?;
    let mut memory = Memory::new(Type::I64);
    let symbols = Symbols::load(assembly, &mut memory)?;
    let kernel = Kernel::read(&launch.kernel, assembly, &symbols, chip)?;
    let threads: Vec<_> = launch.grid.thread_indices().collect();
    kernel.check_metadata(threads.len())?;
    let lds_bytes = kernel.lds_bytes + u64::from(launch.grid.shared_bytes);
    let occupancy = chip.occupancy(kernel.vgprs, kernel.sgprs, lds_bytes, threads.len());
    if occupancy == 0 {
        let (name, vgprs) = (chip.name, kernel.vgprs);
        let block =
            format!("{} threads with {vgprs} VGPRs and {lds_bytes} bytes of LDS", threads.len());
        return Err(format!("a block of {block} does not fit on {name}").into());
    }

    let uploaded =
        launch.upload(&mut memory, assembly.metadata.contains("hidden_printf_buffer"))?;
    let mut place = |bytes: &[u8], name: &str| memory.place(bytes, Object::Named(name.to_owned()));
    let pointers = Pointers {
        arguments: place(
            &kernel.arguments(launch, &uploaded.values, uploaded.printf_buffer)?,
            "the kernel's arguments",
        )?,
        dispatch_packet: place(&dispatch_packet(launch.grid), "the dispatch packet")?,
    };
    let program = decode(assembly, &symbols, chip)?;
    let mut device = Device {
        chip,
        kernel: &kernel,
        program: &program,
        global: Global::new(memory),
        workspaces: Box::default(),
        last_vetted: vec![History::default(); program.len()],
        vetted: FxHashSet::default(),
        steps: 0,
        idle_steps: 0,
        step_limit,
    };
    for block in launch.grid.block_indices() {
        let waves =
            threads.chunks(chip.lanes).map(|lanes| kernel.start_wave(pointers, block, lanes));
        device.run_block(waves, Lds::new(lds_bytes)).map_err(|Stopped { wave, at, message }| {
            let [x, y, z] = block;
            let message = format!("{message}, in wave {wave} of block {x},{y},{z}");
            assembly.fault(assembly.statements[at], message)
        })?;
    }
    launch.download(&device.global.memory, &uploaded)?;
    Ok(Statistics {
        chip: chip.name,
        instructions: device.steps - device.idle_steps,
        vgprs: kernel.vgprs,
        sgprs: kernel.sgprs,
        lds_bytes,
        scratch_bytes: kernel.fixed_scratch_bytes,
        occupancy,
    })
}

fn find_chip(target: &str) -> Result<&'static Chip, String> {
    let (_, processor) = target.rsplit_once("--").ok_or("the assembly has no '.amdgcn_target'")?;
    let name = processor.split(':').next().unwrap_or(processor);
    let found = CHIPS.iter().find(|chip| chip.name == name);
    found.ok_or_else(|| format!("the simulator does not know the chip '{name}'"))
}

fn decode(
    assembly: &Assembly,
    symbols: &Symbols,
    chip: &'static Chip,
) -> Result<Vec<Instruction>, String> {
    if assembly.statements.len() > History::MAX_INSTRUCTIONS {
        return Err(format!("there are over {} instructions", History::MAX_INSTRUCTIONS));
    }
    let statements = assembly.statements.iter().enumerate();
    let decoded = statements.map(|(index, it)| Instruction::decode(it, index, chip, symbols));
    let program: Vec<_> = decoded.collect();
    if program.is_empty() {
        Err("the assembly has no instructions".to_owned())
    } else {
        Ok(program)
    }
}

struct Device<'a> {
    chip: &'static Chip,
    kernel: &'a Kernel,
    program: &'a [Instruction],
    global: Global,
    workspaces: Box<[Workspace; 2]>,
    /// The runs of instructions that have passed the checks that depend on nothing else; and for
    /// speed, the latest such run that ends at each instruction.
    vetted: FxHashSet<History>,
    last_vetted: Vec<History>,
    steps: u64,
    idle_steps: u64,
    step_limit: u64,
}

/// A wave with everything else that is its own.
struct Task {
    number: usize,
    wave: Wave,
    /// The numbers of the instruction that is running, and of the one to come.
    current: usize,
    next: usize,
    history: History,
    /// Whether its cache may have missed what other waves stored before a barrier.
    is_stale: bool,
    /// To global memory.
    has_written: bool,
    counters: Counters,
    scratch: Scratch,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Running,
    /// At the barrier with this instruction number.
    Waiting(usize),
    Ended,
}

struct Stopped {
    wave: usize,
    at: usize,
    message: String,
}

impl Device<'_> {
    fn run_block(
        &mut self,
        waves: impl Iterator<Item = Wave>,
        mut lds: Lds,
    ) -> Result<(), Stopped> {
        let start = |(number, wave)| Task {
            number,
            wave,
            current: 0,
            next: self.kernel.entry,
            is_stale: false,
            has_written: false,
            history: History::default(),
            counters: Counters::default(),
            scratch: Scratch::new(self.kernel.scratch_bytes),
            state: State::Running,
        };
        let mut tasks: Vec<Task> = waves.enumerate().map(start).collect();
        while tasks.iter().any(|task| task.state != State::Ended) {
            for task in &mut tasks {
                self.take_turn(task, &mut lds).map_err(|message| Stopped {
                    wave: task.number,
                    at: task.current,
                    message,
                })?;
            }
            if tasks.iter().all(|task| task.state != State::Running) {
                release_barrier(&mut tasks)?;
                let may_be_stale =
                    self.chip.spans_caches && tasks.iter().any(|task| task.has_written);
                tasks.iter_mut().for_each(|task| task.is_stale |= may_be_stale);
                lds.forget_accesses();
            }
        }
        Ok(())
    }

    fn take_turn(&mut self, task: &mut Task, lds: &mut Lds) -> Result<(), String> {
        for _ in 0..TURN {
            if task.state != State::Running {
                break;
            }
            let at = task.next;
            let instruction =
                self.program.get(at).ok_or("the wave runs off the end of the code")?;
            task.current = at;
            if self.steps == self.step_limit {
                return Err(format!("still running at the limit of {} steps", self.step_limit));
            }
            self.steps += 1;
            let history = task.history.then(at);
            if self.last_vetted[at] != history {
                self.vet(instruction, history)?;
                self.last_vetted[at] = history;
            }
            if (self.chip.hazards.separates)(instruction) {
                task.history = history;
            }
            task.counters.check(instruction, self.chip)?;
            task.wave.line = instruction.line;
            task.next += 1;
            self.execute(instruction, task, lds)?;
            task.wave.require_defined(Span::new(EXEC, 2), 0, "the choice of active lanes")?;
        }
        Ok(())
    }

    fn vet(&mut self, instruction: &Instruction, history: History) -> Result<(), String> {
        if !self.vetted.insert(history) {
            return Ok(());
        }
        if let Action::Stop(message) = &instruction.action {
            return Err(message.clone());
        }
        let touched = instruction.reads | instruction.writes;
        if let Some(register) = touched.without(self.kernel.allowed).first() {
            return Err(format!("{} lies beyond the descriptor's registers", Name(register)));
        }
        hazards::check(&self.chip.hazards, self.program, history)
    }

    fn execute(
        &mut self,
        instruction: &Instruction,
        task: &mut Task,
        lds: &mut Lds,
    ) -> Result<(), String> {
        let Task { wave, counters, .. } = task;
        match &instruction.action {
            Action::Scalar(alu) => alu.execute(wave),
            Action::Vector(alus) => VectorAlu::execute(alus, wave, &mut self.workspaces),
            Action::LaneMove(lane_move) => lane_move.execute(wave, self.chip.lanes)?,
            Action::ScalarLoad(load) => {
                load.execute(wave, &self.global)?;
                counters.issue(Queue::Scalar, instruction, false);
            }
            Action::Access(access) => self.access(access, instruction, task, lds)?,
            Action::Permute(permute) => {
                permute.execute(wave);
                if permute.uses_lds() {
                    counters.issue(Queue::Lds, instruction, false);
                }
            }
            Action::CacheControl => counters.issue(Queue::Vector, instruction, false),
            Action::Invalidate { first_level } => task.is_stale &= !first_level,
            &Action::Jump { target, condition, link } => task.jump(target, condition, link)?,
            &Action::Wait(limits) => {
                counters.wait(limits);
                self.idle_steps += 1;
            }
            Action::Idle(_) | Action::DrainValu => self.idle_steps += 1,
            Action::Barrier => {
                counters.check_barrier()?;
                task.state = State::Waiting(task.current);
            }
            Action::End => task.state = State::Ended,
            Action::Stop(_) => unreachable!("vetting reports it"),
        }
        Ok(())
    }

    fn access(
        &mut self,
        access: &Access,
        instruction: &Instruction,
        task: &mut Task,
        lds: &mut Lds,
    ) -> Result<(), String> {
        let (global, scratch, wave) = (&mut self.global, &mut task.scratch, task.number);
        let mut memories =
            Memories { global, lds, scratch, wave, used_lds: false, used_global: false };
        access.execute(&mut task.wave, &mut memories)?;
        if task.is_stale && memories.used_global && access.data().is_none() {
            return Err("missing 'buffer_gl0_inv' between a barrier and this load".to_owned());
        }
        task.has_written |= memories.used_global && access.data().is_some();
        for &queue in Queue::of(access, self.chip) {
            let holds_barrier = match queue.is_local() {
                true => memories.used_lds,
                false => memories.used_global && self.chip.spans_caches,
            };
            task.counters.issue(queue, instruction, holds_barrier);
        }
        Ok(())
    }
}

impl Task {
    fn jump(
        &mut self,
        target: Operand,
        condition: Option<(Span, bool)>,
        link: Option<Span>,
    ) -> Result<(), String> {
        if let Some((tested, nonzero)) = condition {
            // A bit that is set in both worlds settles the matter.
            let Noisy { bits, noise } = self.wave.scalar(tested);
            if bits & !noise == 0 {
                self.wave.require_defined(tested, 0, "a branch")?;
            }
            if (bits != 0) != nonzero {
                return Ok(());
            }
        }
        let address = target.defined(&self.wave, "a branch")?;
        if let Some(link) = link {
            self.wave.set_scalar(link, Noisy::defined(code_address(self.next)));
        }
        let index = code_index(address);
        self.next = index.ok_or_else(|| format!("jump to {address:#x}, which is not code"))?;
        Ok(())
    }
}

/// Hardware lets the others go on when a wave ends, but a kernel that relies on that is wrong.
fn release_barrier(tasks: &mut [Task]) -> Result<(), Stopped> {
    let waiting = tasks.iter().find_map(|task| match task.state {
        State::Waiting(at) => Some((task.number, at)),
        _ => None,
    });
    let Some((wave, at)) = waiting else { return Ok(()) };
    if let Some(absent) = tasks.iter().find(|task| task.state != State::Waiting(at)) {
        let instead = if absent.state == State::Ended { "has ended" } else { "waits at another" };
        let message = format!("wave {} never reaches this barrier: it {instead}", absent.number);
        return Err(Stopped { wave, at, message });
    }
    tasks.iter_mut().for_each(|task| task.state = State::Running);
    Ok(())
}
