//! What can only be settled at the end of a scope or of the file: tentative definitions, aliases, and
//! what was never used.

use super::attribute::Attributes;
use super::{Level, Meaning, Sema};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::tree::{Definition, Image, Object, Storage, Traits};
use crate::types::{Length, Qualifiers};
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;

impl<'a> Sema<'a> {
    pub fn finish_objects(&self) {
        let mut by_symbol = FxHashMap::default();
        for &object in &self.program.objects {
            self.define_if_tentative(object);
            let is_defined = object.has(Traits::DEFINED) || object.details.get().alias_of.is_some();
            if is_defined
                && object.storage.get() != Storage::Private
                && let Some(other) = by_symbol.insert(object.symbol_name(), object)
            {
                _ = self.conflict::<()>(
                    object.loc.get(),
                    format!("symbol '{}' is defined twice", object.symbol_name()),
                    other.loc.get(),
                );
            }
        }
        self.program.objects.iter().for_each(|object| self.resolve_alias(object, &by_symbol));
        self.program.objects.iter().for_each(|object| self.adopt_prelude_definition(object));
        for &object in
            self.program.objects.iter().filter(|it| it.storage.get() == Storage::Internal)
        {
            self.warn_if_unused(Meaning::Object(object));
            if object.has(Traits::REFERENCED)
                && matches!(object.definition.get(), Definition::Elsewhere)
                && !self.report.has_errors()
            {
                let message =
                    format!("static function '{}' is used, but never defined", object.text());
                self.report.warn(Warning::UndefinedInternal, object.loc.get(), message);
            }
        }
    }

    /// `#pragma weak NAME`, and `#pragma weak NAME = TARGET`.
    pub fn make_weak(&self, &(name, target, loc): &(Name<'a>, Option<Name<'a>>, Loc)) {
        let mut attributes = Attributes { traits: Traits::WEAK, ..Attributes::default() };
        attributes.details.alias_of = target.map(Name::text);
        match self.linked.get(name) {
            Some(object) => self.apply_attributes(object, &attributes),
            None if target.is_some() => {
                self.report.error(loc, format!("the alias '{name}' needs a declaration"))
            }
            None => {}
        }
    }

    /// C17 6.9.2p2: a variable that never got an initializer starts as zeros.
    fn define_if_tentative(&self, object: &'a Object<'a>) {
        let ty = object.ty.get();
        if !object.has(Traits::DEFINED)
            || ty.is_function()
            || !matches!(object.definition.get(), Definition::Elsewhere)
        {
            return;
        }
        object.ty.set(if ty.is_unsized_array() {
            self.types.array(ty.element(), Length::Fixed(1))
        } else {
            ty
        });
        if self.report.has_errors() || self.check_has_size(object).is_ok() {
            object.definition.set(Definition::Data(
                self.arena.alloc(Image { size: object.ty.get().bytes(), contents: &[] }),
            ));
        }
    }

    fn resolve_alias(&self, alias: &'a Object<'a>, by_symbol: &FxHashMap<&str, &'a Object<'a>>) {
        /// Longer chains are taken for cycles.
        const MAX_CHAIN: usize = 64;
        let Some(name) = alias.details.get().alias_of else { return };
        let chain = std::iter::successors(Some(alias), |it| {
            by_symbol.get(it.details.get().alias_of?).copied()
        });
        let target = chain.take(MAX_CHAIN).find(|it| it.details.get().alias_of.is_none());
        match target.filter(|target| target.ty.get().is_function() == alias.ty.get().is_function())
        {
            Some(target) if !(alias.has(Traits::DEFINED) && alias.ty.get().is_function()) => {
                target.add(Traits::REFERENCED | Traits::USED);
                alias.definition.set(Definition::Alias(target));
            }
            _ => self.report.error(
                alias.loc.get(),
                format!("'{}' cannot be an alias of '{name}'", alias.text()),
            ),
        }
    }

    /// A kernel file may declare `sqrtf` itself, and still mean the dialect's.
    fn adopt_prelude_definition(&self, object: &'a Object<'a>) {
        if let (Definition::Elsewhere, true) = (object.definition.get(), self.is_gpu())
            && let Some(Meaning::Object(builtin)) = self.prelude.get(object.text())
            && builtin.ty.get().is_compatible(object.ty.get())
        {
            object.storage.set(builtin.storage.get());
            object.traits.set(builtin.traits.get());
            object.definition.set(builtin.definition.get());
        }
    }

    pub fn warn_if_unused(&self, meaning: Meaning<'a>) {
        let Meaning::Object(object) = meaning else { return };
        let (details, is_function) = (object.details.get(), object.ty.get().is_function());
        let is_wanted = object.has(
            Traits::REFERENCED
                | Traits::MAYBE_UNUSED
                | Traits::USED
                | Traits::INLINE
                | Traits::KERNEL,
        ) || details.constructor.or(details.destructor).is_some()
            || object.storage.get() == Storage::External
            || object.storage.get() == Storage::Internal && self.scope.level == Level::Block;
        // Headers offer constants to whoever may want them, and an error may have hidden a use.
        let is_offered = || {
            object.ty.get().is(Qualifiers::CONST)
                && self.report.sources.borrow().include_trail(object.loc.get()).next().is_some()
        };
        if is_wanted || self.report.has_errors() || is_offered() {
            return;
        }
        let (warning, what) = match (is_function, object.has(Traits::PARAMETER)) {
            (true, _) => (Warning::UnusedFunction, "function"),
            (_, true) => (Warning::UnusedParameter, "parameter"),
            _ => (Warning::UnusedVariable, "variable"),
        };
        self.report.warn(warning, object.loc.get(), format!("unused {what} '{}'", object.text()));
    }
}
