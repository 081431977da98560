//! Declarations (C17 6.7 and 6.9.2): enters names in scopes, links the declarations that mean one
//! object, and gives variables their storage.

use super::attribute::Attributes;
use super::declarator::Derived;
use super::specifier::Specified;
use super::{Checked, Level, Meaning, Reported, Sema};
use crate::ast::{self, Parameters, Specifier, Storage as Class};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::options::Standard;
use crate::tree::{Definition, Details, Intrinsic, Object, Stmt, Storage, Traits};
use crate::types::{Qualifiers, Type};
use minicc_mid::ir::Loc;

impl<'a> Sema<'a> {
    pub fn declaration(&mut self, declaration: ast::Declaration<'a>) {
        let (specifiers, list) = match declaration {
            ast::Declaration::StaticAssert(&(loc, test, message)) => {
                return self.static_assert(loc, test, message).unwrap_or(());
            }
            ast::Declaration::Ordinary(&(
                [(_, Specifier::Record(record @ ast::Record { members: None, .. }))],
                [],
            )) => {
                return self.forward_declaration(record);
            }
            ast::Declaration::Ordinary(&parts) => parts,
        };
        let first_length = self.lengths.len();
        let specified = self.specifiers(specifiers);
        let declares = |it: &(Loc, Specifier)| {
            matches!(it.1, Specifier::Record(_) | Specifier::Enum(_) | Specifier::Attributes(_))
        };
        if let ([(loc, _), ..], []) = (specifiers, list)
            && !specifiers.iter().any(declares)
        {
            self.report.warn(
                Warning::MissingDeclarations,
                *loc,
                "the declaration declares nothing",
            );
        }
        if let (Ok(specified), Some(&(loc, _))) = (&specified, specifiers.first()) {
            self.warn_if_packed(specified.attributes.traits, loc);
        }
        for declared in list {
            let ast::Declarator { name: Some(name), loc, .. } = declared.declarator else {
                continue;
            };
            let result = self.at(loc, |sema| {
                sema.declare(
                    name,
                    specified.as_ref().map_err(|_| Reported)?,
                    declared,
                    first_length,
                )
            });
            if result.is_err() {
                self.declare_broken(name);
            }
        }
    }

    pub fn declare_broken(&mut self, name: Name<'a>) {
        if self.names.get_since(self.scope.names, name).is_none() {
            self.names.declare(name, Meaning::Broken);
        }
    }

    fn static_assert(
        &mut self,
        loc: Loc,
        test: &'a ast::Expr<'a>,
        message: ast::Strings<'a>,
    ) -> Checked<()> {
        match (self.integer_constant(test, "a static assertion")?, message) {
            (0, []) => self.fail_at(loc, "static assertion failed"),
            (0, _) => self.fail_at(loc, format!("static assertion failed: {}", self.text(message))),
            _ => Ok(()),
        }
    }

    fn declare(
        &mut self,
        name: Name<'a>,
        specified: &Specified<'a>,
        declared: &ast::Declared<'a>,
        first_length: usize,
    ) -> Checked<()> {
        self.warn_of_implicit_int(specified);
        let Derived { ty, mut attributes, .. } =
            self.declarator(specified, declared.declarator, declared.attributes)?;
        attributes.details.asm_name =
            (!declared.asm_label.is_empty()).then(|| self.text(declared.asm_label));
        self.statements.extend(self.lengths.drain(first_length..).map(Stmt::Expr));
        if specified.storage == Some(Class::Register)
            && matches!(attributes.details.asm_name, Some("sp" | "r13"))
        {
            return self.name_stack_pointer(name, ty, declared);
        }
        self.check_declaration(name, specified, declared, ty, &attributes)?;

        self.warn_if_packed(attributes.traits - specified.attributes.traits, self.here);

        let in_block = self.scope.level == Level::Block;
        let is_shared = attributes.traits.contains(Traits::GPU_SHARED);
        match specified.storage {
            Some(Class::Typedef) => self.declare_typedef(name, ty, &attributes),
            _ if ty.is_function() => {
                self.declare_linked(name, ty, specified.storage, &attributes).map(drop)
            }
            class if class == Some(Class::Extern) || !in_block => {
                let ty = self
                    .inferred(specified, declared)?
                    .map_or(ty, |value| value.ty.with(ty.qualifiers));
                let object = self.declare_linked(name, ty, class, &attributes)?;
                if class != Some(Class::Extern) || declared.initializer.is_some() {
                    object.add(Traits::DEFINED);
                }
                declared
                    .initializer
                    .map_or(Ok(()), |&initializer| self.define_static(object, initializer))
            }
            class if class == Some(Class::Static) || is_shared => {
                let ty = self
                    .inferred(specified, declared)?
                    .map_or(ty, |value| value.ty.with(ty.qualifiers));
                let object = self.declare_local(name, ty, Storage::Private, &attributes)?;
                object.add(Traits::DEFINED);
                if !ty.is(Qualifiers::CONST) {
                    self.check_use_in_inline(object);
                }
                self.program.objects.push(object);
                declared
                    .initializer
                    .map_or(Ok(()), |&initializer| self.define_static(object, initializer))?;
                self.check_has_size(object)
            }
            _ => self.define_automatic(name, specified, declared, ty, &attributes),
        }
    }

    /// The constraints that need no knowledge of other declarations.
    fn check_declaration(
        &self,
        name: Name<'a>,
        specified: &Specified<'a>,
        declared: &ast::Declared<'a>,
        ty: Type<'a>,
        attributes: &Attributes<'a>,
    ) -> Checked<()> {
        let (class, traits, in_block) =
            (specified.storage, attributes.traits, self.scope.level == Level::Block);
        let is_variable = !ty.is_function() && class != Some(Class::Typedef);
        let is_automatic =
            is_variable && in_block && !matches!(class, Some(Class::Static | Class::Extern));
        let has_initializer = declared.initializer.is_some();
        let problem = match class {
            Some(Class::Auto | Class::Register) if !is_automatic => {
                "cannot be 'auto' or 'register'"
            }
            Some(Class::Static) if in_block && ty.is_function() => {
                "cannot be a static function in a block"
            }
            Some(Class::Extern) if in_block && has_initializer => {
                "is extern, and cannot be initialized in a block"
            }
            _ if has_initializer && !is_variable => "is not a variable, and cannot be initialized",
            _ if specified.has_function_specifier
                && (is_variable || class == Some(Class::Typedef)) =>
            {
                "is not a function, and cannot be inline or _Noreturn"
            }
            _ if traits.contains(Traits::THREAD_LOCAL) && (is_automatic || !is_variable) => {
                "is not a static variable, and cannot be thread-local"
            }
            _ if traits.contains(Traits::GPU_CONSTANT) && is_automatic => {
                "is __constant__, and must be at file scope or static"
            }
            _ if traits.contains(Traits::GPU_SHARED) && has_initializer => {
                "is __shared__, and cannot be initialized"
            }
            _ if is_automatic && attributes.details.section.is_some() => {
                "is not static, and cannot have a section"
            }
            _ if traits.contains(Traits::WEAK)
                && (is_automatic || matches!(class, Some(Class::Static | Class::Typedef))) =>
            {
                "is not external, and cannot be weak"
            }
            _ if attributes.details.constructor.or(attributes.details.destructor).is_some()
                && !ty.is_function() =>
            {
                "is not a function, and cannot be a constructor or a destructor"
            }
            _ if attributes.cleanup.is_some() && !is_automatic => {
                "is not an automatic variable, and cannot have a cleanup"
            }
            Some(Class::Extern) if ty.is_variably_modified() => {
                "has linkage, and cannot have a variable-length array type"
            }
            _ if ty.is_variable_array()
                && is_variable
                && (!is_automatic || traits.contains(Traits::GPU_SHARED)) =>
            {
                "is static, and cannot have a variable length"
            }
            _ if matches!(declared.declarator.parameters(), Some(Parameters::Names([_, ..]))) => {
                "has parameters with no types, and is no definition"
            }
            _ => return Ok(()),
        };
        self.fail(format!("'{name}' {problem}"))
    }

    /// The value that gives an `__auto_type` variable its type.
    fn inferred(
        &mut self,
        specified: &Specified<'a>,
        declared: &ast::Declared<'a>,
    ) -> Checked<Option<super::Typed<'a>>> {
        match (declared.declarator.outermost, declared.initializer) {
            _ if !specified.is_inferred => Ok(None),
            (None, Some(ast::Initializer::Single(value))) => self.value(value).map(Some),
            _ => self.fail("__auto_type needs a plain name and a value"),
        }
    }

    pub fn declare_once(&mut self, name: Name<'a>, loc: Loc, meaning: Meaning<'a>) -> Checked<()> {
        let previous = match self.names.get_since(self.scope.names, name) {
            None | Some(Meaning::Broken) => {
                self.names.declare(name, meaning);
                return Ok(());
            }
            Some(Meaning::Object(object)) => object.loc.get(),
            Some(Meaning::Typedef(_, loc)) => loc,
            Some(Meaning::Enumerator(value) | Meaning::StackPointer(value)) => value.loc,
        };
        self.conflict(loc, format!("redefinition of '{name}'"), previous)
    }

    fn declare_typedef(
        &mut self,
        name: Name<'a>,
        ty: Type<'a>,
        attributes: &Attributes<'a>,
    ) -> Checked<()> {
        if let Some(record) =
            ty.record().filter(|_| attributes.traits.contains(Traits::TRANSPARENT))
        {
            record.is_transparent.set(true);
        }
        let ty = attributes.details.align.map_or(ty, |align| self.types.realigned(ty, align));
        if ty.is_variably_modified() {
            self.guard("the scope of a variable-length array type", None);
        }
        match self.names.get_since(self.scope.names, name) {
            Some(Meaning::Typedef(old, _))
                if old.is_compatible(ty)
                    && old.size() == ty.size()
                    && !ty.is_variably_modified() =>
            {
                Ok(())
            }
            _ => self.declare_once(
                name,
                self.here,
                Meaning::Typedef(self.types.named(ty, name), self.here),
            ),
        }
    }

    /// C17 6.2.2: declares an object with linkage, or declares it again.
    pub fn declare_linked(
        &mut self,
        name: Name<'a>,
        ty: Type<'a>,
        class: Option<Class>,
        attributes: &Attributes<'a>,
    ) -> Checked<&'a Object<'a>> {
        let storage =
            if class == Some(Class::Static) { Storage::Internal } else { Storage::External };
        let object = match self.linked.get(name) {
            Some(old) => {
                let takes_earlier_linkage =
                    class == Some(Class::Extern) || class.is_none() && ty.is_function();
                self.redeclare(
                    old,
                    ty,
                    if takes_earlier_linkage { old.storage.get() } else { storage },
                    attributes,
                )?;
                old
            }
            None => {
                let object = self.new_object(Some(name), ty, storage);
                self.linked.set(name, Some(object));
                self.program.objects.push(object);
                object
            }
        };
        if !matches!(self.names.get_since(self.scope.names, name), Some(Meaning::Object(same)) if same.id == object.id)
        {
            self.declare_once(name, self.here, Meaning::Object(object))?;
        }
        self.apply_attributes(object, attributes);
        if !object.has(Traits::HIDDEN | Traits::EXPORTED) {
            object.add(self.pragma_visibility());
        }
        let is_inline = attributes.traits.contains(Traits::INLINE);
        if !self.has_gnu_inline_rules(object)
            && self.scope.level != Level::Block
            && (!is_inline || class == Some(Class::Extern))
        {
            object.add(Traits::EMITTED);
        }
        Ok(object)
    }

    pub fn has_gnu_inline_rules(&self, function: &Object) -> bool {
        function.has(Traits::GNU_INLINE) || self.options.standard == Standard::C89
    }

    fn redeclare(
        &self,
        old: &'a Object<'a>,
        ty: Type<'a>,
        storage: Storage,
        attributes: &Attributes<'a>,
    ) -> Checked<()> {
        let (name, old_type) = (old.text(), old.ty.get());
        if old.has(Traits::IMPLICIT) && ty.is_function() {
            // The call has been reported already. What the program now says replaces the guess.
            old.traits.set(old.traits.get() - Traits::IMPLICIT);
            old.ty.set(ty);
            old.storage.set(storage);
            return Ok(());
        }
        // `f()` says nothing of the parameters, but `f() { ... }` says that there are none.
        let adds_parameters = match (old.definition.get(), ty.function()) {
            (Definition::Function(body), Some(new)) => {
                body.parameters.is_empty() && !new.parameters.is_empty()
            }
            _ => false,
        };
        let problem = if !old_type.is_compatible(ty) || adds_parameters {
            format!("conflicting types for '{name}': '{ty}' here, and '{old_type}' before")
        } else if storage != old.storage.get() {
            format!("'{name}' is declared both static and not static")
        } else if old.has(Traits::THREAD_LOCAL) != attributes.traits.contains(Traits::THREAD_LOCAL)
        {
            format!("'{name}' is declared both thread-local and not thread-local")
        } else {
            old.ty.set(self.types.composite(old_type, ty));
            return Ok(());
        };
        self.conflict(self.here, problem, old.loc.get())
    }

    pub fn apply_attributes(&self, object: &'a Object<'a>, attributes: &Attributes<'a>) {
        object.add(attributes.traits);
        let (old, new) = (object.details.get(), attributes.details);
        if new != *self.no_details {
            object.details.set(self.arena.alloc(Details {
                align: new.align.max(old.align),
                asm_name: old.asm_name.or(new.asm_name),
                section: new.section.or(old.section),
                alias_of: new.alias_of.or(old.alias_of),
                constructor: new.constructor.or(old.constructor),
                destructor: new.destructor.or(old.destructor),
                max_threads: new.max_threads.or(old.max_threads),
                format: new.format.or(old.format),
            }));
        }
    }

    fn declare_local(
        &mut self,
        name: Name<'a>,
        ty: Type<'a>,
        storage: Storage,
        attributes: &Attributes<'a>,
    ) -> Checked<&'a Object<'a>> {
        let object = self.new_object(Some(name), ty, storage);
        self.apply_attributes(object, attributes);
        self.declare_once(name, self.here, Meaning::Object(object)).map(|()| object)
    }

    fn define_automatic(
        &mut self,
        name: Name<'a>,
        specified: &Specified<'a>,
        declared: &ast::Declared<'a>,
        ty: Type<'a>,
        attributes: &Attributes<'a>,
    ) -> Checked<()> {
        let inferred = self.inferred(specified, declared)?;
        let object = self.declare_local(
            name,
            inferred.map_or(ty, |it| it.ty.with(ty.qualifiers)),
            Storage::Automatic,
            attributes,
        )?;
        object.add(if specified.storage == Some(Class::Register) {
            Traits::REGISTER
        } else {
            Traits::empty()
        });
        if ty.is_variable_array() {
            self.allocate(object, declared.initializer.copied())?;
        } else {
            let initializer = match inferred {
                Some(value) => Some(self.initializer_of(value)),
                None => declared
                    .initializer
                    .map(|&initializer| self.automatic_initializer(object, initializer))
                    .transpose()?,
            };
            self.check_has_size(object)?;
            self.statements.push(Stmt::Define(object, initializer));
            if ty.is_variably_modified() {
                self.guard("the scope of a pointer to a variable-length array", None);
            }
        }
        if let Some(cleanup) = attributes.cleanup {
            object.add(Traits::REFERENCED);
            let address = self.address(self.place_of(object), object.ty.get());
            let call = self.checked_call(self.rvalue(self.place_of(cleanup))?, &[address])?;
            self.guard("the scope of a variable with a cleanup", Some(call));
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        array: &'a Object<'a>,
        initializer: Option<ast::Initializer<'a>>,
    ) -> Checked<()> {
        let (mark, size) =
            (self.temporary(self.types.pointer(self.types.void)), self.size_of(array.ty.get())?);
        self.statements.push(Stmt::Expr(
            self.assign(mark, self.intrinsic(Intrinsic::StackSave, mark.ty, &[])),
        ));
        self.statements.push(Stmt::Allocate(array, self.alloca(size, array.align())));
        self.guard(
            "the scope of a variable-length array",
            Some(self.intrinsic(Intrinsic::StackRestore, self.types.void, &[self.load(mark)])),
        );
        match initializer {
            None => {}
            Some(ast::Initializer::Braced((_, []))) => {
                let zero = self.call_library(
                    "memset",
                    &[self.rvalue(self.place_of(array))?, self.int(0), size],
                )?;
                self.statements.push(Stmt::Expr(zero));
            }
            Some(other) => {
                return self.fail_at(
                    other.loc(),
                    "a variable-length array can only be initialized with {}",
                );
            }
        }
        Ok(())
    }

    pub fn check_has_size(&self, object: &'a Object<'a>) -> Checked<()> {
        match object.ty.get() {
            ty if ty.is_complete() => Ok(()),
            ty => self.fail_at(
                object.loc.get(),
                format!("variable '{}' has incomplete type '{ty}'", object.text()),
            ),
        }
    }
}
