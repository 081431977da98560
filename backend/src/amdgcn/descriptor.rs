//! What the loader must know of each kernel: its descriptor, and its entry in the metadata.

use super::chip::Chip;
use super::inputs::*;
use super::opcodes::S_SWAPPC_B64;
use super::{SGPRS, vgpr_limit};
use crate::gpu::RESOURCE_USAGE;
use crate::machine::{Bank, MFunction};
use crate::syntax::symbol_name;
use cranelift_entity::SecondaryMap;
use minicc_mid::analysis::callees_first;
use minicc_mid::ir::*;
use std::fmt::{self, Formatter};

/// So many share one LDS.
const SIMDS: u32 = 4;

/// What a function uses, together with all that it calls.
#[derive(Clone, Copy)]
pub struct Resources {
    vgprs: u32,
    sgprs: u32,
    stack_bytes: u32,
    /// Recursion or an unknown callee may need more stack, which the launch must then provide.
    has_dynamic_stack: bool,
    prints: bool,
}

/// For each function of the module, in order.
pub fn resources(module: &Module, functions: &[MFunction], chip: &Chip) -> Vec<Resources> {
    let module_prints = module.functions.iter().any(Function::prints);
    let mut known: SecondaryMap<Symbol, Option<Resources>> = SecondaryMap::new();
    for index in callees_first(module) {
        let (func, machine) = (&module.functions[index], &functions[index]);
        let count = |bank| {
            machine
                .used_registers(bank)
                .iter()
                .filter(|&it| bank == Bank::Vector || it < SGPRS)
                .last()
                .map_or(0, |last| u32::from(last) + 1)
        };
        let unknown = Resources {
            vgprs: vgpr_limit(chip, None),
            sgprs: SGPRS.into(),
            stack_bytes: 0,
            has_dynamic_stack: true,
            prints: module_prints,
        };
        let has_indirect_call =
            machine.instructions().filter(|inst| inst.is(&S_SWAPPC_B64)).count()
                > func.callees().count();
        let callees = func
            .callees()
            .map(|callee| known[callee].unwrap_or(unknown))
            .chain(has_indirect_call.then_some(unknown));
        let own_stack = machine.frame_bytes + machine.outgoing_bytes;
        let own = Resources {
            vgprs: count(Bank::Vector),
            sgprs: count(Bank::Scalar),
            stack_bytes: own_stack,
            has_dynamic_stack: false,
            prints: func.prints(),
        };
        known[func.symbol] = Some(callees.fold(own, |all, callee| Resources {
            vgprs: all.vgprs.max(callee.vgprs),
            sgprs: all.sgprs.max(callee.sgprs),
            stack_bytes:
                all.stack_bytes.max(machine.frame_bytes.saturating_add(callee.stack_bytes)),
            has_dynamic_stack: all.has_dynamic_stack || callee.has_dynamic_stack,
            prints: all.prints || callee.prints,
        }));
    }
    module.functions.iter().filter_map(|func| known[func.symbol]).collect()
}

pub struct Descriptor<'a> {
    func: &'a Function,
    name: &'a str,
    chip: &'a Chip,
    max_threads: u32,
    inputs: Inputs,
    arguments: KernelArguments,
    shared_bytes: u64,
    resources: Resources,
}

impl<'a> Descriptor<'a> {
    /// None for a device function.
    pub fn new(
        func: &'a Function,
        symbols: &'a Symbols,
        shared: &SharedMemory,
        chip: &'a Chip,
        mut resources: Resources,
    ) -> Option<Self> {
        let (max_threads, inputs) = (func.kernel?.max_threads, Inputs::of(func));
        // The hardware writes the initial registers whether or not the code reads them.
        resources.vgprs = resources.vgprs.max(1);
        resources.sgprs =
            resources.sgprs.max((chip.user_sgprs(inputs.block_axes) + inputs.block_axes).into());
        let (name, arguments) = (&symbols[func.symbol].name, KernelArguments::of(func));
        Some(Self {
            func,
            name,
            chip,
            max_threads,
            inputs,
            arguments,
            shared_bytes: shared.layout(func).bytes,
            resources,
        })
    }

    pub fn prints(&self) -> bool {
        self.resources.prints
    }

    /// Tells what the kernel uses, and which of that keeps more waves from running at once.
    pub fn remark(&self, loc: Loc) {
        self.func.remark(Verdict::Analysis, RESOURCE_USAGE, loc, || {
            let Self { name, chip, max_threads, shared_bytes, resources, .. } = self;
            let Resources { vgprs, stack_bytes, has_dynamic_stack, .. } = *resources;
            let sgprs = resources.sgprs + chip.special_sgprs;
            let blocks = chip.lds_bytes / (*shared_bytes as u32).max(1);
            let by_lds = (blocks * max_threads.div_ceil(chip.lanes)).div_ceil(SIMDS);
            let mut limits = [
                (chip.most_waves, "the hardware".to_owned()),
                (chip.waves_by_vgprs(vgprs), "VGPRs".to_owned()),
                (chip.sgpr_file / sgprs, "SGPRs".to_owned()),
                (by_lds, format!("LDS, in blocks of {max_threads} threads")),
            ];
            limits.sort_by_key(|limit| limit.0);
            let (waves, limit) = &limits[0];
            let at_least = if has_dynamic_stack { "at least " } else { "" };
            format!(
                "{name} uses {vgprs} VGPRs, {sgprs} SGPRs, {shared_bytes} bytes of LDS and \
                 {at_least}{stack_bytes} bytes of scratch a lane; its occupancy is {waves} of {} \
                 waves a SIMD, limited by {limit}",
                chip.most_waves
            )
        });
    }

    pub fn write(&self, f: &mut Formatter) -> fmt::Result {
        let Resources { vgprs, sgprs, stack_bytes, has_dynamic_stack, .. } = self.resources;
        let fields = [
            ("group_segment_fixed_size", self.shared_bytes as u32),
            ("private_segment_fixed_size", stack_bytes),
            ("kernarg_size", self.arguments.bytes(&self.inputs)),
            ("user_sgpr_count", self.chip.user_sgprs(self.inputs.block_axes).into()),
            ("user_sgpr_kernarg_segment_ptr", 1),
            ("uses_dynamic_stack", has_dynamic_stack.into()),
            ("enable_private_segment", (stack_bytes > 0 || has_dynamic_stack).into()),
            ("system_sgpr_workgroup_id_x", 1),
            ("system_sgpr_workgroup_id_y", (self.inputs.block_axes > 1).into()),
            ("system_sgpr_workgroup_id_z", (self.inputs.block_axes > 2).into()),
            ("system_vgpr_workitem_id", u32::from(self.inputs.thread_axes) - 1),
            ("next_free_vgpr", vgprs),
            ("next_free_sgpr", sgprs),
            if self.chip.has_accumulators {
                ("accum_offset", vgprs.next_multiple_of(4))
            } else {
                ("wavefront_size32", (self.chip.lanes == 32).into())
            },
            // Subnormals are kept; the default for f32 would flush them.
            ("float_denorm_mode_32", 3),
            ("float_denorm_mode_16_64", 3),
        ];
        writeln!(
            f,
            "\n\t.section\t.rodata,\"a\",%progbits\n\t.p2align\t6\n\t.amdhsa_kernel {}",
            symbol_name(self.name)
        )?;
        fields.iter().try_for_each(|(field, value)| writeln!(f, "\t\t.amdhsa_{field} {value}"))?;
        writeln!(f, "\t.end_amdhsa_kernel")
    }

    pub fn write_metadata(&self, f: &mut Formatter) -> fmt::Result {
        // Quoted and tagged, so that YAML takes no name for a number or a truth value.
        let name = self.name.replace('\'', "''");
        writeln!(f, "  - .name: !str '{name}'\n    .symbol: '{name}.kd'")?;
        let fields = [
            ("kernarg_segment_size", self.arguments.bytes(&self.inputs)),
            ("kernarg_segment_align", self.arguments.align),
            ("group_segment_fixed_size", self.shared_bytes as u32),
            ("private_segment_fixed_size", self.resources.stack_bytes),
            ("wavefront_size", self.chip.lanes),
            ("sgpr_count", self.resources.sgprs + self.chip.special_sgprs),
            ("vgpr_count", self.resources.vgprs),
            ("max_flat_workgroup_size", self.max_threads),
        ];
        fields.iter().try_for_each(|(field, value)| writeln!(f, "    .{field}: {value}"))?;
        if self.chip.has_accumulators {
            writeln!(f, "    .agpr_count: 0")?;
        }
        writeln!(f, "    .uses_dynamic_stack: {}", self.resources.has_dynamic_stack)?;

        let mut arguments = Vec::new();
        for (passed, &offset) in self.func.signature.arguments().zip(&self.arguments.offsets) {
            let kind = if passed == Passed::Pointer {
                "global_buffer\n        .address_space: global"
            } else {
                "by_value"
            };
            arguments.push((offset, passed.layout(self.func.pointer).0, kind.to_owned()));
        }
        let hidden = [("block_count", HIDDEN_GRID_DIM, 4), ("group_size", HIDDEN_BLOCK_DIM, 2)];
        for (what, start, size) in hidden.into_iter().filter(|_| self.inputs.reads_hidden) {
            let axes = (0..).zip(['x', 'y', 'z']);
            arguments.extend(axes.map(|(n, axis)| {
                (
                    self.arguments.hidden_start() + start + n * size,
                    size,
                    format!("hidden_{what}_{axis}"),
                )
            }));
        }
        if self.resources.prints {
            arguments.push((
                self.arguments.hidden_start() + HIDDEN_PRINTF_BUFFER,
                8,
                "hidden_printf_buffer".into(),
            ));
        }
        writeln!(f, "    .args:{}", if arguments.is_empty() { " []" } else { "" })?;
        arguments.iter().try_for_each(|(offset, size, kind)| {
            writeln!(
                f,
                "      - .offset: {offset}\n        .size: {size}\n        .value_kind: {kind}"
            )
        })
    }
}
