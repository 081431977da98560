//! Writes a module: its declarations, its variables and its functions.

use super::Architecture;
use super::calls::{header, parameters};
use super::context::{Context, PRINTF_BUFFER};
use super::function::body;
use cranelift_entity::{EntitySet, SecondaryMap};
use minicc_mid::ir::*;
use std::fmt::from_fn;

/// A block may have more only as the `extern` memory of its launch.
const MAX_SHARED_BYTES: u64 = 48 << 10;

pub fn write(
    module: &Module,
    architecture: &Architecture,
    settings: &crate::Settings,
) -> Result<String, Error> {
    let Module { symbols, functions, variables, .. } = module;
    let context = Context::of(module);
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
