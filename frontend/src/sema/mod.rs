//! Semantic analysis: finds what each name refers to, checks every constraint of the standard, and
//! builds the typed tree.
//!
//! A check that fails reports its error and returns [`Reported`]. That abandons the declaration or
//! the full expression, and no more, so that one run finds several errors and none twice.

mod asm;
mod atomic;
mod attribute;
mod build;
mod builtin;
mod call;
mod composite;
mod constant;
mod convert;
mod declaration;
mod declarator;
mod expr;
mod finish;
mod format;
mod function;
mod initializer;
mod label;
mod library;
mod literals;
mod naked;
mod numeric;
mod operator;
mod specifier;
mod statement;
mod tag;

pub use attribute::has_attribute;
pub use builtin::has_builtin;

use crate::arena::Arena;
use crate::ast::{self, FloatMode};
use crate::diagnostic::{Reporter, Warning};
use crate::literal;
use crate::name::{Mark, Name, NameMap, Scoped};
use crate::options::{DebugLevel, Options, Platform};
use crate::outline::Outline;
use crate::tree::{Details, Expr, Object, Program, Stmt};
use crate::types::{Type, Types};
use minicc_mid::ir::Loc;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::Cell;

/// How deep expressions and statements may nest. Each level takes some stack, here and in lowering.
const MAX_NESTING: u32 = 50_000;

pub struct Reported;

type Checked<T> = Result<T, Reported>;

/// An expression that has passed its checks.
type Typed<'a> = &'a Expr<'a>;

/// What an ordinary identifier names.
#[derive(Clone, Copy)]
enum Meaning<'a> {
    Object(&'a Object<'a>),
    Typedef(Type<'a>, Loc),
    Enumerator(Typed<'a>),
    /// `register char *top asm("sp")`, which can only be read.
    StackPointer(Typed<'a>),
    /// Its declaration had an error.
    Broken,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    names: Mark,
    tags: Mark,
    level: Level,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Level {
    #[default]
    Prelude,
    File,
    Prototype,
    Block,
}

struct Sema<'a> {
    arena: &'a Arena,
    options: &'a Options,
    report: &'a Reporter,
    types: Types<'a>,

    names: Scoped<'a, Meaning<'a>>,
    tags: Scoped<'a, Type<'a>>,
    scope: Scope,
    /// The objects with linkage, which outlive the scopes that declare them.
    linked: NameMap<&'a Object<'a>>,
    /// What the prelude declared, whatever has hidden it since.
    prelude: FxHashMap<&'a str, Meaning<'a>>,
    /// The library functions that builtins have called.
    library: FxHashMap<&'a str, &'a Object<'a>>,
    strings: FxHashMap<(&'a [u8], usize), &'a Object<'a>>,
    /// Programs repeat a few numbers many times.
    numbers: NameMap<Typed<'a>>,
    /// Names that an earlier error may explain, if they turn out to be unknown.
    lost: FxHashSet<Name<'a>>,
    unrolled: FxHashMap<Loc, u16>,
    visibility: Vec<ast::Visibility>,
    program: Program<'a>,
    no_details: &'a Details<'a>,
    next_id: Cell<u32>,

    function: Option<function::Current<'a>>,
    /// The statements of all open blocks, the innermost last.
    statements: Vec<Stmt<'a>>,
    /// What computes the lengths of the variable-length arrays just declared.
    lengths: Vec<Typed<'a>>,
    /// The location and the mode that new nodes get.
    here: Loc,
    float_mode: FloatMode,
    nesting: u32,
}

/// Gives a program unless there is an error.
pub fn analyze<'a>(
    unit: ast::Unit<'a>,
    arena: &'a Arena,
    options: &'a Options,
    report: &'a Reporter,
) -> Option<Program<'a>> {
    let mut sema = Sema {
        arena,
        options,
        report,
        types: Types::new(arena, options),
        names: Scoped::default(),
        tags: Scoped::default(),
        scope: Scope::default(),
        linked: NameMap::default(),
        prelude: FxHashMap::default(),
        library: FxHashMap::default(),
        strings: FxHashMap::default(),
        numbers: NameMap::default(),
        lost: unit.lost,
        visibility: unit.visibility,
        program: Program {
            outline: (options.debug == DebugLevel::Full).then(Outline::default),
            may_pun_types: unit.may_pun_types,
            ..Program::default()
        },
        unrolled: unit.unrolled,
        no_details: arena.alloc(Details::default()),
        next_id: Cell::new(0),
        function: None,
        statements: Vec::new(),
        lengths: Vec::new(),
        here: Loc::default(),
        float_mode: FloatMode::default(),
        nesting: 0,
    };
    sema.externals(&unit.prelude);
    sema.prelude =
        sema.names.declared_since(Mark::default()).map(|(name, it)| (name.text(), it)).collect();
    sema.linked = NameMap::default();
    sema.scope = sema.new_scope(Level::File);
    sema.externals(&unit.externals);
    unit.weak.iter().for_each(|weak| sema.make_weak(weak));
    sema.finish_objects();
    (!report.has_errors()).then_some(sema.program)
}

impl<'a> Sema<'a> {
    fn externals(&mut self, externals: &[ast::External<'a>]) {
        for &external in externals.iter().take_while(|_| !self.report.has_stopped()) {
            match external {
                ast::External::Declaration(declaration) => self.declaration(declaration),
                ast::External::Function(definition) => _ = self.function_definition(definition),
                ast::External::Asm(text) => {
                    self.program.assembly.push(literal::text(text, self.report))
                }
            }
            self.lengths.clear();
        }
    }

    fn new_scope(&self, level: Level) -> Scope {
        Scope { names: self.names.mark(), tags: self.tags.mark(), level }
    }

    fn scoped<T>(&mut self, level: Level, inside: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.new_scope(level);
        let outer = std::mem::replace(&mut self.scope, inner);
        if level == Level::Block {
            self.outline(Outline::open_block);
        }
        let result = inside(self);
        if level == Level::Block {
            if let Some(outline) = &mut self.program.outline {
                outline.close_block(self.names.declared_since(inner.names).filter_map(|it| {
                    match it.1 {
                        Meaning::Object(object) => Some(object),
                        _ => None,
                    }
                }));
            }
            self.names
                .declared_since(inner.names)
                .for_each(|(_, meaning)| self.warn_if_unused(meaning));
        }
        self.names.undo(inner.names);
        self.tags.undo(inner.tags);
        self.scope = outer;
        result
    }

    /// Runs `inside` one level deeper, with new nodes placed at `loc`.
    fn at<T>(&mut self, loc: Loc, inside: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting == MAX_NESTING {
            self.report.fatal(
                loc,
                format!("expressions or statements are nested more than {MAX_NESTING} deep"),
            );
        }
        if self.report.has_stopped() {
            return Err(Reported);
        }
        self.outline(|outline| outline.visit(loc));
        let outer = (self.here, self.float_mode, self.nesting);
        (self.here, self.nesting) = (loc, self.nesting + 1);
        let result = inside(self);
        (self.here, self.float_mode, self.nesting) = outer;
        result
    }

    /// Notes something for a debugger, under `-g`.
    fn outline(&mut self, note: impl FnOnce(&mut Outline<'a>)) {
        if let Some(outline) = &mut self.program.outline {
            note(outline);
        }
    }

    fn is_gpu(&self) -> bool {
        self.options.platform == Platform::Gpu
    }

    fn prelude_type(&self, name: &str) -> Option<Type<'a>> {
        if let Meaning::Typedef(ty, _) = *self.prelude.get(name)? { Some(ty) } else { None }
    }

    #[cold]
    fn fail<T>(&self, message: impl Into<String>) -> Checked<T> {
        self.fail_at(self.here, message)
    }

    #[cold]
    fn fail_at<T>(&self, loc: Loc, message: impl Into<String>) -> Checked<T> {
        self.report.error(loc, message);
        Err(Reported)
    }

    /// An error about two declarations that disagree.
    #[cold]
    fn conflict<T>(&self, loc: Loc, message: String, previous: Loc) -> Checked<T> {
        self.report.error(loc, message);
        self.report.note(previous, "the previous one is here");
        Err(Reported)
    }

    fn warn(&self, warning: Warning, message: impl Into<String>) {
        self.report.warn(warning, self.here, message);
    }
}
