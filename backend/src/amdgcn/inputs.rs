//! What a function finds when it starts: registers, kernel arguments and shared memory.
//!
//! Instruction selection and the kernel's descriptor must agree on these, so both ask here.

use minicc_mid::ir::*;
use rustc_hash::FxHashMap;

pub const MAX_SHARED_BYTES: u64 = 65536;
/// If any hidden argument is read, room is kept for them all.
pub const HIDDEN_BYTES: u32 = 256;
/// From the start of the hidden arguments: three `u32` for `gridDim`, then three `u16` for `blockDim`.
pub const HIDDEN_GRID_DIM: u32 = 0;
pub const HIDDEN_BLOCK_DIM: u32 = 12;
pub const HIDDEN_PRINTF_BUFFER: u32 = 72;

/// The parts of the launch that a function reads. One that calls reads all, to pass them on.
pub struct Inputs {
    /// One more than the highest axis that is read.
    pub thread_axes: u8,
    pub block_axes: u8,
    pub reads_hidden: bool,
}

impl Inputs {
    pub fn of(func: &Function) -> Self {
        let mut inputs = Inputs { thread_axes: 1, block_axes: 1, reads_hidden: false };
        for value in func.instructions() {
            match func[value] {
                Inst::Call(_) => {
                    return Inputs { thread_axes: 3, block_axes: 3, reads_hidden: true };
                }
                Inst::Grid { query: GridQuery::ThreadIdx, axis } => {
                    inputs.thread_axes = inputs.thread_axes.max(axis + 1)
                }
                Inst::Grid { query: GridQuery::BlockIdx, axis } => {
                    inputs.block_axes = inputs.block_axes.max(axis + 1)
                }
                Inst::Grid { .. } => inputs.reads_hidden = true,
                _ => {}
            }
        }
        inputs
    }
}

/// Where a kernel's arguments lie, each at its natural alignment.
pub struct KernelArguments {
    pub offsets: Vec<u32>,
    pub end: u32,
    pub align: u32,
}

impl KernelArguments {
    pub fn of(func: &Function) -> Self {
        let mut arguments = Self { offsets: Vec::new(), end: 0, align: 8 };
        for (size, align) in func.signature.arguments().map(|passed| passed.layout(func.pointer)) {
            let offset = arguments.end.next_multiple_of(align.bytes() as u32);
            arguments.offsets.push(offset);
            (arguments.end, arguments.align) =
                (offset + size, arguments.align.max(align.bytes() as u32));
        }
        arguments
    }

    /// Of all that the launch provides. Arguments are loaded in whole words.
    pub fn bytes(&self, inputs: &Inputs) -> u32 {
        if inputs.reads_hidden {
            self.hidden_start() + HIDDEN_BYTES
        } else {
            self.end.next_multiple_of(4)
        }
    }

    pub fn hidden_start(&self) -> u32 {
        self.end.next_multiple_of(8)
    }
}

/// Addresses in a block's shared memory.
#[derive(Clone, Default)]
pub struct SharedLayout {
    pub offsets: FxHashMap<Symbol, u64>,
    pub bytes: u64,
}

/// A device function does not know its kernel, so the variables that any of them names have the same
/// addresses in every kernel that calls. All `extern` variables name the memory that the launch adds
/// after the others.
pub struct SharedMemory<'a> {
    symbols: &'a Symbols,
    sizes: FxHashMap<Symbol, u64>,
    common: SharedLayout,
    /// Where that memory starts, if a device function names it.
    common_end: Option<u64>,
}

impl<'a> SharedMemory<'a> {
    pub fn new(module: &'a Module) -> Self {
        let shared = module
            .variables
            .iter()
            .filter(|it| module.symbols[it.symbol].kind == SymbolKind::Shared);
        let sizes = shared.map(|variable| (variable.symbol, variable.size)).collect();
        let mut memory = Self {
            symbols: &module.symbols,
            sizes,
            common: SharedLayout::default(),
            common_end: None,
        };
        let device_functions = || module.functions.iter().filter(|func| func.kernel.is_none());
        memory.common = device_functions()
            .fold(SharedLayout::default(), |layout, func| memory.extended(layout, func));
        if device_functions().any(|func| memory.externs(func).next().is_some()) {
            memory.common_end = module
                .functions
                .iter()
                .map(|func| memory.extended(memory.common.clone(), func).bytes)
                .max();
        }
        memory
    }

    pub fn layout(&self, func: &Function) -> SharedLayout {
        let stands_alone = func.kernel.is_some()
            && !func.instructions().any(|it| matches!(func[it], Inst::Call(_)));
        let mut layout = self.extended(
            if stands_alone { SharedLayout::default() } else { self.common.clone() },
            func,
        );
        let common_end = self.common_end.filter(|_| !stands_alone);
        if common_end.is_some() || self.externs(func).next().is_some() {
            let aligns = self
                .symbols
                .values()
                .filter(|it| it.kind == SymbolKind::Shared)
                .map(|it| it.align.bytes());
            layout.bytes =
                common_end.unwrap_or(layout.bytes).next_multiple_of(aligns.fold(16, u64::max));
            layout.offsets.extend(self.externs(func).map(|symbol| (symbol, layout.bytes)));
        }
        layout
    }

    fn externs(&self, func: &Function) -> impl Iterator<Item = Symbol> {
        func.addresses_taken().filter(|symbol| {
            self.symbols[*symbol].kind == SymbolKind::Shared && !self.sizes.contains_key(symbol)
        })
    }

    fn extended(&self, mut layout: SharedLayout, func: &Function) -> SharedLayout {
        let mut named: Vec<_> = func
            .addresses_taken()
            .filter_map(|symbol| Some((symbol, self.sizes.get(&symbol)?)))
            .collect();
        // The most aligned first, which leaves no gaps.
        named.sort_by_key(|it| std::cmp::Reverse(self.symbols[it.0].align));
        for (symbol, size) in named {
            layout.offsets.entry(symbol).or_insert_with(|| {
                let offset = layout.bytes.next_multiple_of(self.symbols[symbol].align.bytes());
                layout.bytes = offset.saturating_add(*size).min(u32::MAX.into());
                offset
            });
        }
        layout
    }
}
