//! Writes a module: its declarations, its variables and its functions.

use super::Architecture;
use super::calls::{header, parameters};
use super::function::body;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::*;
use std::fmt::{Display, Write, from_fn};

/// A block may have more only as the `extern` memory of its launch.
const MAX_SHARED_BYTES: u64 = 48 << 10;
/// The host puts the address of the buffer for `printf` here. While it is null, nothing is printed.
pub const PRINTF_BUFFER: &str = "__minicc_printf_buffer";

/// What a function's code needs to know of the rest of the module.
pub struct Context<'a> {
    pub module: &'a Module,
    pub symbols: &'a Symbols,
    /// PTX has aliases only of functions, so each use of one names its target.
    targets: SecondaryMap<Symbol, Option<Symbol>>,
    /// As each function is declared.
    pub signatures: SecondaryMap<Symbol, Option<&'a Signature>>,
}

impl Context<'_> {
    pub fn resolve(&self, symbol: Symbol) -> Symbol {
        self.targets[symbol].unwrap_or(symbol)
    }

    /// An identifier has letters, digits, `_` and `$`. Any other byte, and a start that is not
    /// allowed, is written as `$` and its number.
    pub fn name(&self, symbol: Symbol) -> impl Display {
        let name = &self.symbols[self.resolve(symbol)].name;
        let is_reserved = matches!(name.as_str(), "_" | "WARP_SZ");
        from_fn(move |f| {
            name.bytes().enumerate().try_for_each(|(index, byte)| {
                let is_bad_start = index == 0 && (is_reserved || byte.is_ascii_digit());
                match (byte.is_ascii_alphanumeric() || byte == b'_') && !is_bad_start {
                    true => f.write_char(byte.into()),
                    false => write!(f, "${byte:02x}"),
                }
            })
        })
    }

    fn linkage(&self, symbol: Symbol) -> &'static str {
        match self.symbols[symbol].linkage {
            Linkage::Internal | Linkage::InlineOnly => "",
            Linkage::External => ".visible ",
            Linkage::Weak => ".weak ",
        }
    }
}

pub fn write(
    module: &Module,
    architecture: &Architecture,
    settings: &crate::Settings,
) -> Result<String, Error> {
    let Module { symbols, functions, variables, .. } = module;
    let context = context(module);
    let Architecture { name, version } = architecture;
    let mut text = format!(".version {version}\n.target {name}\n.address_size 64\n\n");
    text += &from_fn(|f| crate::debug::lines::files(f, module)).to_string();
    module.assembly.iter().for_each(|own| text.extend([own, "\n"]));

    let (mut defined, mut used) = (EntitySet::new(), EntitySet::new());
    defined.extend(module.defined_symbols());
    let in_code = functions.iter().flat_map(|func| func.callees().chain(func.addresses_taken()));
    let in_data = variables.iter().flat_map(Variable::addresses_taken);
    used.extend(in_code.chain(in_data).map(|symbol| context.resolve(symbol)));
    for symbol in used.iter().filter(|&symbol| !defined.contains(symbol)) {
        text += &external(&context, symbol);
    }
    for func in functions.iter().filter(|func| used.contains(func.symbol)) {
        text += &format!("{}{};\n", context.linkage(func.symbol), header(&context, func));
    }
    if functions.iter().any(Function::prints) {
        text += &format!(".weak .global .align 8 .b8 {PRINTF_BUFFER}[8];\n");
    }
    for variable in targets_first(&context, variables)? {
        text += &definition(&context, variable);
    }
    let sizes: SecondaryMap<Symbol, u64> =
        variables.iter().map(|it| (it.symbol, it.size)).collect();
    for func in functions {
        crate::gpu::refuse_thread_locals(func, symbols)?;
        check_shared_memory(func, symbols, &sizes)?;
        text += &format!("\n{}{}\n", context.linkage(func.symbol), header(&context, func));
        if let Some(Kernel { max_threads: most @ ..1024 }) = func.kernel {
            text += &format!(".maxntid {most}\n");
        }
        text += &body(&context, func, settings.note_origins)?;
    }
    Ok(text)
}

fn context(module: &Module) -> Context<'_> {
    let targets = module.aliases.iter().map(|&(alias, target)| (alias, Some(target))).collect();
    let mut signatures = SecondaryMap::new();
    for func in &module.functions {
        signatures[func.symbol] = Some(&func.signature);
        for value in func.instructions() {
            if let Inst::Call(call) = &func[value]
                && let Callee::Direct(callee) = call.callee
            {
                signatures[callee].get_or_insert(&call.signature);
            }
        }
    }
    Context { module, symbols: &module.symbols, targets, signatures }
}

fn check_shared_memory(
    func: &Function,
    symbols: &Symbols,
    sizes: &SecondaryMap<Symbol, u64>,
) -> Result<(), Error> {
    let mut shared: Vec<_> =
        func.addresses_taken().filter(|&it| symbols[it].kind == SymbolKind::Shared).collect();
    shared.sort_unstable();
    shared.dedup();
    let bytes = shared.into_iter().map(|symbol| sizes[symbol]).fold(0, u64::saturating_add);
    let SymbolData { name, loc, .. } = &symbols[func.symbol];
    if func.kernel.is_some() {
        func.remark(Verdict::Analysis, crate::gpu::RESOURCE_USAGE, *loc, || {
            format!(
                "{name} uses {bytes} bytes of shared memory; ptxas chooses its registers, and \
                 lists them under -c -Wa,-v"
            )
        });
    }
    if bytes <= MAX_SHARED_BYTES {
        return Ok(());
    }
    let message =
        format!("this needs {bytes} bytes of shared memory, and a block has {MAX_SHARED_BYTES}");
    Err(Error::new(*loc, message))
}

fn external(context: &Context, symbol: Symbol) -> String {
    let (name, SymbolData { kind, align, .. }) = (context.name(symbol), &context.symbols[symbol]);
    match kind {
        SymbolKind::Function => {
            let unknown = Signature::default();
            let (result, params) = parameters(context.signatures[symbol].unwrap_or(&unknown));
            format!(".extern .func {result}{name}({params});\n")
        }
        SymbolKind::Shared => {
            format!(".extern .shared .align {} .b8 {name}[];\n", align.bytes().max(16))
        }
        _ => format!(".extern .global .align {} .b8 {name}[];\n", align.bytes()),
    }
}

/// A variable must be defined before any that holds its address.
fn targets_first<'a>(
    context: &Context,
    variables: &'a [Variable],
) -> Result<Vec<&'a Variable>, Error> {
    let by_symbol: SecondaryMap<_, _> = variables.iter().map(|it| (it.symbol, Some(it))).collect();
    let (mut started, mut done, mut order) = (EntitySet::new(), EntitySet::new(), Vec::new());
    let mut pending: Vec<_> = variables.iter().rev().map(|variable| (variable, false)).collect();
    while let Some((variable, is_ready)) = pending.pop() {
        if is_ready {
            done.insert(variable.symbol);
            order.push(variable);
        } else if started.insert(variable.symbol) {
            pending.push((variable, true));
            let targets =
                variable.addresses_taken().filter_map(|it| by_symbol[context.resolve(it)]);
            pending.extend(targets.map(|target| (target, false)));
        } else if !done.contains(variable.symbol) {
            let message = "PTX cannot initialize a variable that leads back to its own address";
            return Err(Error::new(context.symbols[variable.symbol].loc, message));
        }
    }
    Ok(order)
}

/// A `__constant__` variable lies in global memory too, so that any pointer can reach it.
fn definition(context: &Context, Variable { symbol, size, contents }: &Variable) -> String {
    let SymbolData { kind, align, .. } = context.symbols[*symbol];
    let (linkage, space) = match kind {
        SymbolKind::Shared => ("", "shared"),
        _ => (context.linkage(*symbol), "global"),
    };
    let (name, align, size) = (context.name(*symbol), align.bytes(), size.max(&1));
    let mut bytes: Vec<String> = Vec::new();
    for (offset, data) in contents {
        bytes.resize(*offset as usize, "0".into());
        match *data {
            Data::Bytes(ref plain) => bytes.extend(plain.iter().map(u8::to_string)),
            Data::Address(target, addend) => {
                let address = match context.symbols[target].kind {
                    SymbolKind::Function => context.name(target).to_string(),
                    _ => format!("generic({})+{addend}", context.name(target)),
                };
                // A mask picks one byte of an address.
                bytes.extend((0..8).map(|byte| format!("{:#X}({address})", 0xffu64 << (8 * byte))));
            }
        }
    }
    let lines: Vec<_> = bytes.chunks(32).map(|line| line.join(", ")).collect();
    let initializer =
        if bytes.is_empty() { String::new() } else { format!(" = {{{}}}", lines.join(",\n\t")) };
    format!("{linkage}.{space} .align {align} .u8 {name}[{size}]{initializer};\n")
}
