//! What a kernel's descriptor and metadata ask of the hardware and of the runtime that launches it.

use super::chip::Chip;
use super::registers::{A0, EXEC, M0, Register, RegisterSet, Span, V0, VCC};
use super::text::{Assembly, Symbols, code_index};
use super::wave::{LANES, Noisy, Wave, garbage};
use crate::launch::Launch;
use minicc_mid::interpret::Grid;
use rustc_hash::FxHashMap;
use yaml_rust2::{Yaml, YamlLoader};

/// The scratch that a lane gets for recursion and `alloca`, beyond its fixed size.
const DYNAMIC_STACK_BYTES: usize = 16 << 10;

/// The user registers, in the order in which the enabled ones fill `s0` and up, with their widths.
const USER_SGPRS: [(&str, usize); 5] = [
    ("user_sgpr_dispatch_ptr", 2),
    ("user_sgpr_queue_ptr", 2),
    ("user_sgpr_kernarg_segment_ptr", 2),
    ("user_sgpr_dispatch_id", 2),
    ("user_sgpr_private_segment_size", 1),
];

/// The settings of which the simulator models one value: each with its default, and that value.
const FIXED_MODES: [(&str, usize, usize); 8] = [
    ("float_denorm_mode_32", 0, 3),
    ("float_denorm_mode_16_64", 3, 3),
    ("float_round_mode_32", 0, 0),
    ("float_round_mode_16_64", 0, 0),
    ("ieee_mode", 1, 1),
    ("dx10_clamp", 1, 1),
    ("fp16_overflow", 0, 0),
    ("user_sgpr_kernarg_preload_length", 0, 0),
];

pub struct Kernel {
    /// The number of its first instruction.
    pub entry: usize,
    pub vgprs: usize,
    pub sgprs: usize,
    /// The registers that the descriptor covers, and one past the highest.
    pub allowed: RegisterSet,
    register_end: Register,
    pub lds_bytes: u64,
    pub fixed_scratch_bytes: u64,
    pub scratch_bytes: u64,
    initial: Initial,
    /// How many of a thread's coordinates are packed into `v0`.
    thread_axes: usize,
    argument_bytes: usize,
    metadata: Yaml,
}

/// Where the runtime has put what a kernel's first registers point to.
#[derive(Clone, Copy)]
pub struct Pointers {
    pub arguments: u64,
    pub dispatch_packet: u64,
}

/// A kernel's `.amdhsa_` directives.
struct Descriptor<'a> {
    fields: &'a FxHashMap<&'a str, &'a str>,
    symbols: &'a Symbols<'a>,
}

/// The scalar registers that the hardware sets up.
struct Initial {
    dispatch_pointer: Option<Span>,
    argument_pointer: Option<Span>,
    block_index: [Option<Span>; 3],
}

impl Descriptor<'_> {
    fn get(&self, key: &str, default: usize) -> Result<usize, String> {
        let value = self.fields.get(key).map(|text| self.symbols.evaluate(text)).transpose()?;
        Ok(value.map_or(default, |value| value as u32 as usize))
    }

    fn check_modes(&self, chip: &Chip) -> Result<(), String> {
        let narrow = usize::from(chip.lanes == 32);
        let modes = FIXED_MODES.into_iter().chain([("wavefront_size32", narrow, narrow)]);
        for (key, default, modelled) in modes {
            if self.get(key, default)? != modelled {
                return Err(format!("the simulator needs '.amdhsa_{key} {modelled}'"));
            }
        }
        Ok(())
    }

    /// The user registers come first, and the block's coordinates after as many as are declared.
    fn initial(&self, chip: &Chip) -> Result<Initial, String> {
        let mut next = 0;
        let mut take = |key: &str, default: usize, count: usize, from: usize| {
            let span = (self.get(key, default)? != 0).then_some(Span::new(next.max(from), count));
            next = span.map_or(next, |span| span.first + count);
            Ok::<_, String>(span)
        };
        let [dispatch, _, arguments, ..] = USER_SGPRS.map(|(key, count)| take(key, 0, count, 0));
        let user_count = self.get("user_sgpr_count", 0)?;
        let [x, y, z] = [("x", 1), ("y", 0), ("z", 0)].map(|(axis, default)| {
            take(&format!("system_sgpr_workgroup_id_{axis}"), default, 1, user_count)
        });
        let Chip { name, min_initial_sgprs: least, sgprs, .. } = *chip;
        if next > sgprs {
            return Err(format!("the descriptor sets up more registers than {name} has"));
        } else if next.max(user_count) < least {
            return Err(format!("{name} needs {least} user and system SGPRs"));
        }
        Ok(Initial {
            dispatch_pointer: dispatch?,
            argument_pointer: arguments?,
            block_index: [x?, y?, z?],
        })
    }

    /// The registers that it covers, and one past the highest.
    fn covered(
        &self,
        vgprs: usize,
        sgprs: usize,
        chip: &Chip,
    ) -> Result<(RegisterSet, Register), String> {
        let plain = vgprs.min(self.get("accum_offset", vgprs)?).max(1);
        let accumulators = vgprs.saturating_sub(plain);
        if sgprs > chip.sgprs || plain.max(accumulators) > A0 - V0 {
            return Err(format!("the descriptor asks for more registers than {} has", chip.name));
        }
        let vcc = 2 * self.get("reserve_vcc", 1)?.min(1);
        let mut covered = RegisterSet::default();
        for (first, count) in
            [(0, sgprs), (VCC, vcc), (M0, V0 - M0), (V0, plain), (A0, accumulators)]
        {
            covered |= Span::new(first, count);
        }
        Ok((covered, if accumulators == 0 { V0 + plain } else { A0 + accumulators }))
    }
}

impl Kernel {
    pub fn read(
        name: &str,
        assembly: &Assembly,
        symbols: &Symbols,
        chip: &Chip,
    ) -> Result<Self, String> {
        let fields = assembly.descriptors.get(name);
        let fields = fields.ok_or_else(|| format!("the assembly has no kernel '{name}'"))?;
        let descriptor = Descriptor { fields, symbols };
        descriptor.check_modes(chip)?;
        let field = |key| descriptor.get(key, 0);
        let (vgprs, sgprs) = (field("next_free_vgpr")?, field("next_free_sgpr")?);
        let (allowed, register_end) = descriptor.covered(vgprs, sgprs, chip)?;
        let fixed_scratch = field("private_segment_fixed_size")?;
        let scratch = fixed_scratch + field("uses_dynamic_stack")?.min(1) * DYNAMIC_STACK_BYTES;
        let entry = code_index(symbols.evaluate(name)? as u64);
        Ok(Self {
            entry: entry.ok_or_else(|| format!("'{name}' is not code"))?,
            vgprs,
            sgprs,
            allowed,
            register_end,
            lds_bytes: field("group_segment_fixed_size")? as u64,
            fixed_scratch_bytes: fixed_scratch as u64,
            scratch_bytes: (field("enable_private_segment")?.min(1) * scratch) as u64,
            initial: descriptor.initial(chip)?,
            thread_axes: field("system_vgpr_workitem_id")? + 1,
            argument_bytes: field("kernarg_size")?,
            metadata: metadata(name, &assembly.metadata)?,
        })
    }

    /// The runtime believes the metadata, and the hardware the descriptor.
    pub fn check_metadata(&self, threads: usize) -> Result<(), String> {
        let sizes = [
            (".group_segment_fixed_size", self.lds_bytes),
            (".private_segment_fixed_size", self.fixed_scratch_bytes),
            (".kernarg_segment_size", self.argument_bytes as u64),
        ];
        for (key, size) in sizes {
            if number(&self.metadata, key)? as u64 != size {
                return Err(format!("the metadata's '{key}' is not the descriptor's {size}"));
            }
        }
        match number(&self.metadata, ".max_flat_workgroup_size")? {
            most if threads > most => {
                Err(format!("a block has {threads} threads, but the kernel allows only {most}"))
            }
            _ => Ok(()),
        }
    }

    /// The argument segment, given the bits of each of the launch's arguments.
    pub fn arguments(
        &self,
        launch: &Launch,
        values: &[u64],
        printf_buffer: u64,
    ) -> Result<Vec<u8>, String> {
        let mut segment: Vec<u8> =
            (0..self.argument_bytes.min(1 << 16)).map(|at| garbage(at) as u8).collect();
        let mut given = launch.arguments.iter().zip(values);
        for parameter in self.metadata[".args"].as_vec().into_iter().flatten() {
            let (offset, size) = (number(parameter, ".offset")?, number(parameter, ".size")?);
            let kind = parameter[".value_kind"].as_str().unwrap_or_default();
            let bits = match kind.strip_prefix("hidden_") {
                Some("printf_buffer") => printf_buffer,
                Some(hidden) => hidden_argument(hidden, launch.grid),
                None => match given.next() {
                    Some((argument, &bits)) if argument.passed_bytes() == size => bits,
                    Some((argument, _)) => {
                        return Err(format!(
                            "the kernel takes {size} bytes for '{}'",
                            argument.name
                        ));
                    }
                    None => {
                        return Err("the kernel takes more arguments than it is given".to_owned());
                    }
                },
            };
            let place = segment.get_mut(offset..offset + size).filter(|_| size <= 8);
            let place = place.ok_or("an argument lies outside '.amdhsa_kernarg_size'")?;
            place.copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        match given.next() {
            Some((argument, _)) => {
                Err(format!("the kernel has no parameter for '{}'", argument.name))
            }
            None => Ok(segment),
        }
    }

    /// A wave in its initial state, with the coordinates of its `threads`.
    pub fn start_wave(&self, pointers: Pointers, block: [u32; 3], threads: &[[u32; 3]]) -> Wave {
        let mut wave = Wave::new(self.register_end);
        let live = u64::MAX >> (LANES - threads.len());
        let fixed = [
            (self.initial.dispatch_pointer, pointers.dispatch_packet),
            (self.initial.argument_pointer, pointers.arguments),
            (Some(Span::new(EXEC, 2)), live),
        ];
        for (span, bits) in
            fixed.into_iter().chain(self.initial.block_index.into_iter().zip(block.map(u64::from)))
        {
            if let Some(span) = span {
                wave.set_scalar(span, Noisy::defined(bits));
            }
        }
        for (lane, thread) in threads.iter().enumerate() {
            let bits =
                thread.iter().take(self.thread_axes).rfold(0, |packed, at| packed << 10 | at);
            wave.vector_mut(V0).set_lane(lane, Noisy { bits, noise: 0 });
        }
        wave
    }
}

/// The start of an HSA dispatch packet: the block's size, and the grid's in threads.
pub fn dispatch_packet(grid: Grid) -> Vec<u8> {
    let mut packet = vec![0; 64];
    for axis in 0..3 {
        let (threads, total) =
            (grid.threads[axis], grid.threads[axis].wrapping_mul(grid.blocks[axis]));
        packet[4 + 2 * axis..][..2].copy_from_slice(&(threads as u16).to_le_bytes());
        packet[12 + 4 * axis..][..4].copy_from_slice(&total.to_le_bytes());
    }
    packet
}

/// The remainders and offsets are zero, and so are the pointers to services that do not exist.
fn hidden_argument(kind: &str, grid: Grid) -> u64 {
    let axis = ["_x", "_y", "_z"].iter().position(|suffix| kind.ends_with(suffix));
    match axis {
        Some(axis) if kind.starts_with("block_count") => grid.blocks[axis].into(),
        Some(axis) if kind.starts_with("group_size") => grid.threads[axis].into(),
        None if kind == "grid_dims" => 3,
        None if kind == "dynamic_lds_size" => grid.shared_bytes.into(),
        _ => 0,
    }
}

fn metadata(name: &str, text: &str) -> Result<Yaml, String> {
    let documents = YamlLoader::load_from_str(text);
    let documents = documents.map_err(|error| format!("cannot read the metadata: {error}"))?;
    let mut kernels = documents.iter().filter_map(|d| d["amdhsa.kernels"].as_vec()).flatten();
    let symbol = format!("{name}.kd");
    let found = kernels.find(|kernel| kernel[".symbol"].as_str() == Some(&symbol));
    found.cloned().ok_or_else(|| format!("the metadata does not describe '{symbol}'"))
}

fn number(map: &Yaml, key: &str) -> Result<usize, String> {
    let found = map[key].as_i64().and_then(|value| u32::try_from(value).ok());
    found.map(|value| value as usize).ok_or_else(|| format!("the metadata lacks '{key}'"))
}
