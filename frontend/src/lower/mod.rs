//! Lowering: from the typed tree to the IR.
//!
//! It starts from what the linker can see, and follows references. So a static function that nothing
//! uses, of which headers have many, is never lowered at all.

mod aliasing;
mod asm;
mod atomic;
mod bit_field;
mod builder;
mod call;
mod expr;
mod homes;
mod kernel;
mod place;
mod statement;
mod uninitialized;

pub use kernel::{KernelInfo, KernelParam};

use crate::describe::{Homes, describe_objects};
use crate::diagnostic::Reporter;
use crate::options::{Options, Platform};
use crate::tree::{Datum, Definition, Image, Object, Program, Storage, Traits};
use crate::types::Qualifiers;
use minicc_mid::debug::Home;
use minicc_mid::ir::{Align, Data, Linkage, Module, Symbol, SymbolData, SymbolKind, Variable};
use rustc_hash::FxHashMap;

pub struct Compiled {
    pub module: Module,
    pub kernels: Vec<KernelInfo>,
}

/// The module, and what has been asked of it so far.
struct Unit<'a> {
    options: &'a Options,
    report: &'a Reporter,
    /// Whether accesses of different types are taken to touch different memory.
    trusts_types: bool,
    module: Module,
    symbols: FxHashMap<u32, Symbol>,
    /// Asm labels and builtins let several declarations mean one symbol. This one speaks for it.
    by_name: FxHashMap<&'a str, &'a Object<'a>>,
    /// Have symbols, and are still to be lowered.
    pending: Vec<(Symbol, &'a Object<'a>)>,
    /// Of the automatic variables, if they are kept in memory.
    homes: Homes,
}

pub fn lower<'a>(program: Program<'a>, options: &'a Options, report: &'a Reporter) -> Compiled {
    let is_defined = |object: &&&Object| !matches!(object.definition.get(), Definition::Elsewhere);
    let defined = || program.objects.iter().filter(is_defined).copied();
    let by_name = defined()
        .filter(|it| it.storage.get() != Storage::Private)
        .map(|it| (it.symbol_name(), it))
        .collect();
    let module =
        Module { assembly: program.assembly.clone(), ..Module::new(options.platform.pointer()) };
    let mut unit = Unit {
        options,
        report,
        trusts_types: options.optimize
            && !program.may_pun_types
            && options.strict_aliasing.unwrap_or(options.platform != Platform::Gpu),
        module,
        symbols: FxHashMap::default(),
        by_name,
        pending: Vec::new(),
        homes: Homes::default(),
    };
    defined().filter(|object| is_root(object)).for_each(|object| _ = unit.symbol(object));

    program.assembly.iter().for_each(|text| unit.keep_named_in(text));

    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    while let Some((symbol, object)) = unit.pending.pop() {
        match object.definition.get() {
            Definition::Elsewhere => {}
            Definition::Data(image) => unit.variable(symbol, image),
            Definition::Alias(target) => {
                let target = unit.symbol(target);
                unit.module.aliases.push((symbol, target));
            }
            Definition::Function(body) => {
                functions
                    .push((body.order, builder::lower_function(&mut unit, symbol, object, body)));
                kernels.extend(object.has(Traits::KERNEL).then(|| KernelInfo::of(object, body)));
                unit.register_with_startup(
                    symbol,
                    object,
                    ".init_array",
                    object.details.get().constructor,
                );
                unit.register_with_startup(
                    symbol,
                    object,
                    ".fini_array",
                    object.details.get().destructor,
                );
            }
        }
    }
    kernels.reverse();
    functions.sort_by_key(|function| function.0);
    unit.module.functions = functions.into_iter().map(|function| function.1).collect();
    unit.module.variables.sort_by_key(|variable| unit.module.symbols[variable.symbol].loc);
    if let Some(outline) = &program.outline {
        unit.homes.extend(unit.symbols.iter().map(|(&id, &symbol)| (id, Home::Symbol(symbol))));
        unit.module.debug = Some(describe_objects(&program, outline, &unit.homes).into());
    }
    Compiled { module: unit.module, kernels }
}

/// C17 6.7.4p7: its body here is only an offer, and the real one is in another file.
fn is_inline_only(object: &Object) -> bool {
    object.storage.get() == Storage::External
        && !object.has(Traits::EMITTED)
        && matches!(object.definition.get(), Definition::Function(_))
}

fn is_root(object: &Object) -> bool {
    let details = object.details.get();
    let is_wanted = object.has(Traits::USED | Traits::KERNEL)
        || details.constructor.or(details.destructor).is_some();
    (object.storage.get() == Storage::External || is_wanted) && !is_inline_only(object)
}

impl<'a> Unit<'a> {
    /// The declaration that speaks for the symbol of this one.
    fn principal(&mut self, object: &'a Object<'a>) -> &'a Object<'a> {
        match (object.definition.get(), object.storage.get()) {
            (Definition::Elsewhere, Storage::External | Storage::Internal) => {
                self.by_name.entry(object.symbol_name()).or_insert(object)
            }
            _ => object,
        }
    }

    fn symbol(&mut self, object: &'a Object<'a>) -> Symbol {
        let object = self.principal(object);
        if let Some(&known) = self.symbols.get(&object.id) {
            return known;
        }
        let is_lowered =
            !is_inline_only(object) || self.options.optimize || object.has(Traits::ALWAYS_INLINE);
        let is_defined = !matches!(object.definition.get(), Definition::Elsewhere);
        let linkage = match object.storage.get() {
            Storage::External if is_inline_only(object) && is_lowered => Linkage::InlineOnly,
            Storage::External if object.has(Traits::WEAK) => Linkage::Weak,
            Storage::External => Linkage::External,
            _ if is_defined => Linkage::Internal,
            // File-scope assembly may define it. If not, the linker will say so.
            _ => Linkage::External,
        };
        let details = object.details.get();
        let symbol = self.module.symbols.push(SymbolData {
            hidden: object.has(Traits::HIDDEN)
                || self.options.hidden_by_default
                    && is_defined
                    && linkage != Linkage::InlineOnly
                    && !object.has(Traits::EXPORTED | Traits::KERNEL),
            used: object.has(Traits::USED),
            section: details.section.map(str::to_owned),
            align: object.align(),
            ..SymbolData::new(self.symbol_name(object), kind_of(object), linkage, object.loc.get())
        });
        self.symbols.insert(object.id, symbol);
        self.pending.extend(is_lowered.then_some((symbol, object)));
        symbol
    }

    /// Keeps the static functions and variables that assembly names, though no C may use them.
    fn keep_named_in(&mut self, assembly: &str) {
        let is_separator = |it: char| !it.is_alphanumeric() && !"_$.".contains(it);
        for statement in assembly.split(['\n', ';']) {
            // The first word is the mnemonic, and a function that wraps one often has its name.
            for word in statement.split(is_separator).filter(|word| !word.is_empty()).skip(1) {
                if let Some(&object) = self.by_name.get(word)
                    && object.storage.get() == Storage::Internal
                    && !object.has(Traits::INLINE)
                {
                    let symbol = self.symbol(object);
                    self.module.symbols[symbol].used = true;
                }
            }
        }
    }

    fn symbol_name(&self, object: &Object) -> String {
        let number = self.module.symbols.len();
        match (object.storage.get(), object.name) {
            (Storage::Private, None) if object.has(Traits::STRING) => format!(".L.str.{number}"),
            (Storage::Private, None) => format!(".L.data.{number}"),
            (Storage::Private, Some(name)) if object.details.get().asm_name.is_none() => {
                format!("{name}.{number}")
            }
            _ => object.symbol_name().to_owned(),
        }
    }

    fn variable(&mut self, symbol: Symbol, image: &Image<'a>) {
        let lowered = |&(offset, datum): &(u64, Datum<'a>)| match datum {
            Datum::Bytes(bytes) => (offset, Data::Bytes(bytes.to_vec())),
            Datum::Address(target, addend) => (offset, Data::Address(self.symbol(target), addend)),
        };
        let contents = image.contents.iter().map(lowered).collect();
        self.module.variables.push(Variable { symbol, size: image.size, contents });
    }

    /// Puts a function's address in the table that the C library runs before or after `main`.
    fn register_with_startup(
        &mut self,
        function: Symbol,
        object: &Object,
        table: &str,
        priority: Option<u16>,
    ) {
        let Some(priority) = priority else { return };
        let (name, size) = (
            format!(".L{table}.{}", self.module.symbols.len()),
            self.module.pointer.bytes().into(),
        );
        let symbol = self.module.symbols.push(SymbolData {
            used: true,
            section: Some(if priority == u16::MAX {
                table.to_owned()
            } else {
                format!("{table}.{priority:05}")
            }),
            align: Align::new(size),
            ..SymbolData::new(name, SymbolKind::Variable, Linkage::Internal, object.loc.get())
        });
        self.module.variables.push(Variable {
            symbol,
            size,
            contents: vec![(0, Data::Address(function, 0))],
        });
    }
}

fn kind_of(object: &Object) -> SymbolKind {
    let ty = object.ty.get();
    match ty.qualifiers - Qualifiers::RESTRICT {
        _ if ty.is_function() => SymbolKind::Function,
        _ if object.has(Traits::THREAD_LOCAL) => SymbolKind::ThreadLocal,
        _ if object.has(Traits::GPU_SHARED) => SymbolKind::Shared,
        _ if object.has(Traits::GPU_CONSTANT) => SymbolKind::Constant,
        qualifiers if qualifiers == Qualifiers::CONST || object.has(Traits::STRING) => {
            SymbolKind::ReadOnly
        }
        _ => SymbolKind::Variable,
    }
}
