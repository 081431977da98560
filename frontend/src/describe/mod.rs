//! Describes a program for a debugger, under `-g`.
//!
//! Semantic analysis keeps an [`Outline`] of what its typed tree forgets, and lowering notes where
//! it put each object. Afterwards this joins the two into the IR's [`debug::Info`].

mod types;

use crate::options::{DebugLevel, Options};
use crate::outline::Outline;
use crate::source::SourceMap;
use crate::tree::{Body, Definition, Object, Program, Storage, Traits};
use minicc_mid::debug::{self, Home, Position};
use minicc_mid::ir::{Loc, Module, Symbol};
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;
use types::Types;

/// Where lowering put each object, by its id.
pub type Homes = FxHashMap<u32, Home>;

/// Gives the module its line table, if `-g` asks for one. `path` is the main source file.
pub fn describe_lines(module: &mut Module, path: &Path, options: &Options, sources: &SourceMap) {
    if options.debug == DebugLevel::None {
        return;
    }
    let mut info = module.debug.take().and_then(Arc::into_inner).unwrap_or_default();
    info.name = options.debug_paths.apply(path);
    info.directory = options.debug_paths.apply(&std::env::current_dir().unwrap_or_default());

    let in_code = module.functions.iter().flat_map(|func| {
        let ends = func.blocks.values().map(|block| block.terminator.loc);
        func.values().map(|value| func.loc(value)).chain(ends)
    });
    let mut locs: Vec<Loc> = module.symbols.values().map(|it| it.loc).chain(in_code).collect();
    for function in info.functions.values() {
        let locals = function.scopes.iter().flat_map(|scope| &scope.variables);
        locs.extend(locals.chain(&function.parameters).map(|variable| variable.loc));
    }
    locs.sort_unstable();
    locs.dedup();

    info.positions.reserve(locs.len());

    // Debuggers take the first file for the main one.
    let mut numbers = FxHashMap::from_iter([(path.as_os_str(), 0)]);
    info.files = vec![info.name.clone()];
    for (loc, at) in locs.into_iter().filter_map(|loc| Some((loc, sources.position(loc)?))) {
        let file = *numbers.entry(at.path.as_os_str()).or_insert_with(|| {
            info.files.push(options.debug_paths.apply(at.path));
            info.files.len() as u32 - 1
        });
        info.positions.insert(loc, Position { file, line: at.line, column: at.column });
    }
    module.debug = Some(Arc::new(info));
}

/// The types, functions and variables.
pub fn describe_objects<'a>(
    program: &Program<'a>,
    outline: &Outline<'a>,
    homes: &Homes,
) -> debug::Info {
    let mut describer = Describer { outline, homes, types: Types::new(outline, homes) };
    let mut info = debug::Info::default();
    for &object in &program.objects {
        let Some(&Home::Symbol(symbol)) = homes.get(&object.id) else { continue };
        match object.definition.get() {
            Definition::Function(body) => {
                info.functions.insert(symbol, describer.function(symbol, object, body));
            }
            Definition::Data(_) if object.storage.get() != Storage::Private => {
                info.variables.push(describer.variable(object))
            }
            _ => {}
        }
    }
    debug::Info { types: describer.types.finish(), ..info }
}

struct Describer<'d, 'a> {
    outline: &'d Outline<'a>,
    homes: &'d Homes,
    types: Types<'d, 'a>,
}

impl<'a> Describer<'_, 'a> {
    fn variable(&mut self, object: &Object<'a>) -> debug::Variable {
        debug::Variable {
            name: object.text().into(),
            loc: object.loc.get(),
            ty: self.types.describe(object.ty.get()),
            home: self.homes.get(&object.id).copied(),
        }
    }

    fn function(
        &mut self,
        symbol: Symbol,
        object: &Object<'a>,
        body: &Body<'a>,
    ) -> debug::Function {
        self.types.function = Some(symbol);
        let mut scopes = Vec::new();
        let (parameters, blocks) = self.outline.function(object);
        // For each block, the scope that stands for it: its own, or else the nearest around it.
        let mut scope_of: Vec<u32> = Vec::new();
        let mut scope_at = FxHashMap::default();
        for block in blocks {
            let parent = block.parent.map(|parent| scope_of[parent]);
            let own: Vec<_> =
                block.objects.iter().filter(|it| !it.has(Traits::PARAMETER)).collect();
            let index = parent.filter(|_| own.is_empty()).unwrap_or_else(|| {
                let variables = own.iter().map(|it| self.variable(it)).collect();
                scopes.push(debug::Scope { parent, variables });
                scopes.len() as u32 - 1
            });
            scope_of.push(index);
            scope_at.extend(block.locs.iter().map(|&loc| (loc, index)));
        }
        debug::Function {
            name: object.text().into(),
            result: self.types.describe(body.signature.result),
            parameters: parameters.iter().map(|it| self.variable(it)).collect(),
            has_prototype: body.signature.has_prototype,
            is_variadic: body.signature.is_variadic,
            scopes,
            scope_at,
        }
    }
}
