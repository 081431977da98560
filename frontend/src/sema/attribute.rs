//! Attributes, in GNU's spelling or C23's. One that changes meaning is obeyed or refused; only those
//! known to be mere hints are passed over.

use super::{Checked, Meaning, Sema};
use crate::ast::{self, ExprKind as Syntax, Specifier};
use crate::diagnostic::Warning;
use crate::literal;
use crate::options::Platform;
use crate::suggestion::suggestion;
use crate::tree::{Details, Object, Traits};
use crate::types::{Floating, Kind, Type};
use minicc_mid::ir::{Align, Loc};

const MAX_ALIGNMENT: i128 = 1 << 28;
const MAX_LANES: u64 = 1024;

/// Those that set a trait, and take no arguments that matter.
const TRAITS: &[(&str, Traits)] = &[
    ("cold", Traits::COLD),
    ("noreturn", Traits::NORETURN),
    ("_Noreturn", Traits::NORETURN),
    ("always_inline", Traits::ALWAYS_INLINE),
    ("noinline", Traits::NOINLINE),
    ("noipa", Traits::NOINLINE),
    ("naked", Traits::NAKED.union(Traits::NOINLINE)),
    ("gnu_inline", Traits::GNU_INLINE),
    ("returns_twice", Traits::RETURNS_TWICE),
    ("weak", Traits::WEAK),
    ("used", Traits::USED),
    ("retain", Traits::USED),
    ("unused", Traits::MAYBE_UNUSED),
    ("maybe_unused", Traits::MAYBE_UNUSED),
    ("deprecated", Traits::DEPRECATED),
    ("warn_unused_result", Traits::MUST_USE),
    ("nodiscard", Traits::MUST_USE),
    ("packed", Traits::PACKED),
    ("transparent_union", Traits::TRANSPARENT),
    ("global", Traits::KERNEL),
    ("shared", Traits::GPU_SHARED),
    ("constant", Traits::GPU_CONSTANT),
    ("device", Traits::empty()),
];

#[rustfmt::skip]
const WITH_ARGUMENTS: [&str; 12] = [
    "aligned", "section", "alias", "visibility", "constructor", "destructor", "cleanup", "format",
    "launch_bounds", "noinit", "mode", "vector_size",
];

/// A program means the same without these. The calling conventions of x86 mean nothing elsewhere.
#[rustfmt::skip]
const HINTS: &[&str] = &[
    "access", "alloc_align", "alloc_size", "artificial", "assume_aligned", "const",
    "counted_by", "cdecl", "fastcall", "regparm", "stdcall",
    "designated_init", "error", "externally_visible", "fallthrough", "flatten",
    "format_arg", "gcc_struct", "host", "hot", "leaf", "long_call", "malloc", "may_alias",
    "no_icf", "no_instrument_function", "no_sanitize", "no_sanitize_address",
    "no_sanitize_undefined", "no_stack_protector", "noclone", "nocommon", "nodebug", "nonnull",
    "nonstring", "noplt", "nothrow", "optimize", "optnone", "pure", "reproducible",
    "returns_nonnull", "sentinel", "short_call", "tls_model", "unsequenced", "warning",
];

/// These would change the code, and not even `-w` lets them pass.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "address_space", "common", "copy", "ext_vector_type", "ifunc", "interrupt", "isr", "ms_struct",
    "neon_vector_type", "overloadable", "pcs", "persistent",
    "scalar_storage_order", "symver", "target", "target_clones", "weakref",
];

fn known() -> impl Iterator<Item = &'static str> {
    TRAITS.iter().map(|it| it.0).chain(WITH_ARGUMENTS).chain(HINTS.iter().copied())
}

pub fn has_attribute(name: &str) -> bool {
    known().any(|it| it == plain(name))
}

fn plain(name: &str) -> &str {
    name.strip_prefix("__").map_or(name, |rest| rest.strip_suffix("__").unwrap_or(rest))
}

#[derive(Clone, Copy, Default)]
pub struct Attributes<'a> {
    pub traits: Traits,
    pub details: Details<'a>,
    pub cleanup: Option<&'a Object<'a>>,
    /// These two change the declared type.
    pub mode: Option<&'a str>,
    pub vector_size: Option<u64>,
}

impl<'a> Sema<'a> {
    /// What `#pragma GCC visibility` says of a declaration here.
    pub fn pragma_visibility(&self) -> Traits {
        if self.visibility.is_empty() {
            return Traits::empty();
        }
        let sources = self.report.sources.borrow();
        let here = sources.outermost(self.here);
        // A region lies in one file, and covers the files that it includes.
        let region = [here].into_iter().chain(sources.include_trail(here)).find_map(|loc| {
            let start = sources.file(loc)?.start;
            self.visibility
                .iter()
                .rfind(|it| (start..loc).contains(&it.push) && it.pop.is_none_or(|pop| loc < pop))
        });
        region.map_or(
            Traits::empty(),
            |it| if it.is_hidden { Traits::HIDDEN } else { Traits::EXPORTED },
        )
    }

    pub fn read_attributes(&mut self, list: ast::Attributes<'a>, into: &mut Attributes<'a>) {
        for attribute in list {
            _ = self.at(attribute.name.loc, |sema| {
                sema.attribute(plain(attribute.name.name.text()), attribute.arguments, into)
            });
        }
    }

    /// Reads the attributes among `specifiers`, and passes over the rest.
    pub fn read_attributes_in(
        &mut self,
        specifiers: ast::Specifiers<'a>,
        into: &mut Attributes<'a>,
    ) {
        for (_, specifier) in specifiers {
            if let Specifier::Attributes(list) = specifier {
                self.read_attributes(list, into);
            }
        }
    }

    fn attribute(
        &mut self,
        name: &str,
        arguments: &[&'a ast::Expr<'a>],
        into: &mut Attributes<'a>,
    ) -> Checked<()> {
        self.program.may_pun_types |= matches!(name, "may_alias" | "optimize" | "optnone");
        if HINTS.contains(&name) {
            return Ok(());
        }
        if let Some(&(_, traits)) = TRAITS.iter().find(|it| it.0 == name) {
            if !self.is_gpu()
                && traits.intersects(Traits::KERNEL | Traits::GPU_SHARED | Traits::GPU_CONSTANT)
            {
                return self.fail(format!("attribute '{name}' needs a GPU target"));
            }
            into.traits |= traits;
            return Ok(());
        }
        let details = &mut into.details;
        match (name, arguments) {
            ("aligned", []) => {
                details.align =
                    details.align.max(Some(Align::new(if self.is_gpu() { 16 } else { 8 })))
            }
            ("aligned", [bytes]) => details.align = details.align.max(self.alignment(bytes)?),
            ("section", [text]) => details.section = Some(self.string_argument(text)?),
            ("alias", [text]) => details.alias_of = Some(self.string_argument(text)?),
            ("noinit", []) => details.section = Some(".noinit"),
            ("visibility", [text]) => {
                let is_hidden = matches!(self.string_argument(text)?, "hidden" | "internal");
                into.traits |= if is_hidden { Traits::HIDDEN } else { Traits::EXPORTED };
            }
            // A Cortex-M saves registers and aligns the stack itself, so a handler is any function.
            ("interrupt" | "isr", [] | [_]) if self.options.platform == Platform::ArmBareMetal => {}
            ("constructor", [] | [_]) => details.constructor = Some(self.priority(arguments)?),
            ("destructor", [] | [_]) => details.destructor = Some(self.priority(arguments)?),
            ("cleanup", [function]) => into.cleanup = Some(self.cleanup_function(function)?),
            ("format", [style, format, first]) => {
                let positions =
                    (self.bounded(format, 1, 1024)? as u32, self.bounded(first, 0, 1024)? as u32);
                details.format =
                    matches!(word(style), "printf" | "gnu_printf").then_some(positions);
            }
            ("launch_bounds", [threads, ..]) => {
                details.max_threads = Some(self.bounded(threads, 1, 1024)? as u32)
            }
            ("mode", [mode]) => into.mode = Some(word(mode)),
            ("vector_size", [bytes]) => into.vector_size = Some(self.bounded(bytes, 1, 1 << 16)?),
            _ if WITH_ARGUMENTS.contains(&name) => {
                return self.fail(format!("wrong number of arguments for attribute '{name}'"));
            }
            _ if REFUSED.contains(&name) => {
                return self.fail(format!("attribute '{name}' is not supported"));
            }
            _ => self.warn(
                Warning::UnknownAttributes,
                format!("unknown attribute '{name}'{}", suggestion(name, known())),
            ),
        }
        Ok(())
    }

    /// In the wrong place it packs nothing, in gcc too, and the programmer surely thinks otherwise.
    pub fn warn_if_packed(&self, traits: Traits, loc: Loc) {
        if traits.contains(Traits::PACKED) {
            self.report.warn(
                Warning::IgnoredAttributes,
                loc,
                "'packed' has no effect here; put it after 'struct' or directly after the '}'",
            );
        }
    }

    /// Zero asks for nothing (C17 6.7.5p6).
    pub fn alignment(&mut self, bytes: &'a ast::Expr<'a>) -> Checked<Option<Align>> {
        match self.integer_constant(bytes, "an alignment")? {
            0 => Ok(None),
            value @ 1..=MAX_ALIGNMENT if value.count_ones() == 1 => {
                Ok(Some(Align::new(value as u64)))
            }
            _ => self.fail_at(
                bytes.loc,
                format!("an alignment must be a power of two, and at most {MAX_ALIGNMENT}"),
            ),
        }
    }

    fn bounded(&mut self, argument: &'a ast::Expr<'a>, low: u64, high: u64) -> Checked<u64> {
        let value = u64::try_from(self.integer_constant(argument, "the attribute's argument")?);
        let value = value.ok().filter(|value| (low..=high).contains(value));
        value.map_or_else(
            || self.fail_at(argument.loc, format!("the argument must be from {low} to {high}")),
            Ok,
        )
    }

    fn priority(&mut self, arguments: &[&'a ast::Expr<'a>]) -> Checked<u16> {
        arguments
            .first()
            .map_or(Ok(u16::MAX), |it| Ok(self.bounded(it, 0, u16::MAX.into())? as u16))
    }

    fn string_argument(&self, argument: &'a ast::Expr<'a>) -> Checked<&'a str> {
        match argument.kind {
            Syntax::String(pieces) => Ok(self.text(pieces)),
            _ => self.fail_at(argument.loc, "expected a string"),
        }
    }

    pub fn text(&self, pieces: ast::Strings<'a>) -> &'a str {
        self.arena.alloc_str(&literal::text(pieces, self.report))
    }

    fn cleanup_function(&mut self, argument: &'a ast::Expr<'a>) -> Checked<&'a Object<'a>> {
        self.expr(argument)?;
        match argument.kind {
            Syntax::Name(name)
                if let Some(Meaning::Object(object)) = self.names.get(name)
                    && object.ty.get().is_function() =>
            {
                Ok(object)
            }
            _ => self.fail_at(argument.loc, "'cleanup' takes the name of a function"),
        }
    }

    /// Applies `mode` and `vector_size` to the type that they modify, and forgets them.
    pub fn apply_type_attributes(
        &self,
        mut ty: Type<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Checked<Type<'a>> {
        if let Some(mode) = attributes.mode.take() {
            let sized = |bytes| self.types.sized(bytes, ty.is_signed());
            let changed = match (mode, ty.is_integer(), ty.is_floating()) {
                ("QI" | "byte", true, _) => sized(1),
                ("HI", true, _) => sized(2),
                ("SI", true, _) => sized(4),
                ("DI", true, _) => sized(8),
                ("word" | "pointer" | "unwind_word", true, _) => sized(self.types.size.bytes()),
                ("SF", _, true) => self.types.floating(Floating::Float),
                ("DF", _, true) => self.types.floating(Floating::Double),
                _ => return self.fail(format!("mode '{mode}' is not supported for '{ty}'")),
            };
            ty = changed.with(ty.qualifiers);
        }
        let Some(bytes) = attributes.vector_size.take() else { return Ok(ty) };
        if !matches!(ty.kind(), Kind::Integer { .. } | Kind::Floating(_)) || ty.is_bool() {
            return self.fail(format!("cannot make a vector of '{ty}'"));
        }
        match bytes / ty.bytes() {
            lanes @ 1..=MAX_LANES if bytes.is_power_of_two() => Ok(self.types.vector(ty, lanes)),
            _ => self.fail(format!(
                "a vector must have a power of two elements, and at most {MAX_LANES}"
            )),
        }
    }
}

/// An argument that is a bare name, and means nothing in C.
fn word<'a>(argument: &ast::Expr<'a>) -> &'a str {
    match argument.kind {
        Syntax::Name(name) => plain(name.text()),
        Syntax::Type(ast::TypeName { specifiers: [(_, Specifier::TypedefName(name))], .. }) => {
            plain(name.text())
        }
        _ => "",
    }
}
