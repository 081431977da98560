//! Function definitions (C17 6.9.1), in the old style too.

use super::declarator::{Derived, Prototype};
use super::statement::OpenSwitch;
use super::{Checked, Level, Meaning, Reported, Sema};
use crate::ast::{self, Ident, Parameters, Storage as Class};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::tree::{Body, Definition, Guards, Label, Object, Stmt, Storage, Traits};
use crate::types::{Function, Type};
use minicc_mid::ir::Loc;
use rustc_hash::FxHashMap;

/// What is known of the function whose body is being read.
pub struct Current<'a> {
    pub object: &'a Object<'a>,
    pub signature: &'a Function<'a>,
    pub guards: Guards<'a>,
    pub break_to: Option<&'a Label<'a>>,
    pub continue_to: Option<&'a Label<'a>>,
    pub switch: Option<OpenSwitch<'a>>,
    pub calls_setjmp: bool,
    /// Whether the body is to be dropped, and the function of another file called instead.
    pub is_withdrawn: bool,
    /// Those of `__label__`, the innermost last.
    pub local_labels: Vec<&'a Label<'a>>,
    pub labels: FxHashMap<Name<'a>, &'a Label<'a>>,
    pub named_labels: Vec<&'a Label<'a>>,
    pub addressed: Vec<&'a Label<'a>>,
    pub addresses: FxHashMap<u32, u64>,
    /// Checked at the end, when every label has its place.
    pub jumps: Vec<(&'a Label<'a>, Guards<'a>, Loc)>,
}

impl Current<'_> {
    /// GNU's `extern inline` offers a body for inlining, which need not be used.
    pub fn is_gnu_offer(&self) -> bool {
        self.object.has(Traits::GNU_INLINE)
            && !self.object.has(Traits::EMITTED)
            && self.object.storage.get() == Storage::External
    }
}

impl<'a> Sema<'a> {
    pub fn function_definition(&mut self, syntax: &'a ast::FunctionDefinition<'a>) -> Checked<()> {
        let ast::Declarator { name: Some(name), loc, .. } = syntax.declarator else {
            return Err(Reported);
        };
        let head = self.at(loc, |sema| sema.function_head(name, syntax));
        let (object, signature, prototype) = head.inspect_err(|_| self.declare_broken(name))?;
        self.function = Some(Current {
            object,
            signature,
            guards: None,
            break_to: None,
            continue_to: None,
            switch: None,
            calls_setjmp: false,
            is_withdrawn: false,
            local_labels: Vec::new(),
            labels: FxHashMap::default(),
            named_labels: Vec::new(),
            addressed: Vec::new(),
            addresses: FxHashMap::default(),
            jumps: Vec::new(),
        });
        self.here = loc;
        let mut parameters = prototype.parameters;
        self.outline(|outline| outline.open_function(object, &parameters));
        let statements = self.collect(|sema| {
            sema.block_scope(|sema| {
                prototype
                    .names
                    .iter()
                    .for_each(|&(name, meaning)| sema.names.declare(name, meaning));
                prototype.tags.iter().for_each(|&(name, ty)| sema.tags.declare(name, ty));
                parameters
                    .iter_mut()
                    .zip(signature.parameters)
                    .for_each(|(parameter, &ty)| sema.receive(parameter, ty));
                sema.statements.extend(prototype.lengths.into_iter().map(Stmt::Expr));
                syntax.body.items.iter().for_each(|item| sema.statement(item));
            });
        });
        self.outline(|outline| outline.close_function(object));
        let current = self.function.take().filter(|it| !it.is_withdrawn).ok_or(Reported)?;
        self.check_labels(&current);
        let (parameters, addressed_labels) =
            (self.list(&parameters), self.list(&current.addressed));
        let body = Body {
            order: self.new_id(),
            signature,
            parameters,
            statements,
            close: syntax.body.close,
            addressed_labels,
            calls_setjmp: current.calls_setjmp,
        };
        if object.has(Traits::NAKED) {
            self.check_naked(object, &body);
        }
        object.definition.set(Definition::Function(self.arena.alloc(body)));
        Ok(())
    }

    fn function_head(
        &mut self,
        name: Name<'a>,
        syntax: &'a ast::FunctionDefinition<'a>,
    ) -> Checked<(&'a Object<'a>, &'a Function<'a>, Prototype<'a>)> {
        let specified = self.specifiers(syntax.specifiers)?;
        self.warn_of_implicit_int(&specified);
        let Derived { mut ty, attributes, mut prototype } =
            self.declarator(&specified, syntax.declarator, &[])?;
        let (Some(written), Some(&function)) = (syntax.declarator.parameters(), ty.function())
        else {
            return self.fail(format!("'{name}' has a body, but is not a function"));
        };
        if !matches!(specified.storage, None | Some(Class::Static | Class::Extern))
            || attributes.traits.contains(Traits::THREAD_LOCAL)
        {
            return self.fail("a function can only be static or extern");
        }
        if name.is("main") && attributes.traits.contains(Traits::INLINE) {
            return self.fail("'main' cannot be inline");
        }
        let has_star = |parameter: &&ast::TypeName| {
            parameter.declarator.derivations().any(|it| {
                matches!(it.kind, ast::DerivationKind::Array((_, ast::ArrayLength::Star)))
            })
        };
        if matches!(written, Parameters::Prototype { list, .. } if list.iter().any(has_star)) {
            return self.fail("'[*]' is not allowed in a function's definition");
        }
        if let Parameters::Names(names @ [_, ..]) = written {
            prototype = self.scoped(Level::Prototype, |sema| {
                sema.old_style_parameters(names, syntax.declarations)
            })?;
            ty = self.old_style_type(name, function, &prototype.parameters);
        }
        let object = self.declare_linked(name, ty, specified.storage, &attributes)?;
        let signature = ty.function().ok_or(Reported)?;
        if signature.parameters.len()
            != object.ty.get().function().map_or(0, |all| all.parameters.len())
        {
            return self.conflict(
                self.here,
                format!("the parameters of '{name}' do not match its prototype"),
                object.loc.get(),
            );
        }
        // The real definition may follow a GNU offer.
        let is_gnu = self.has_gnu_inline_rules(object);
        if object.has(Traits::DEFINED) && (object.has(Traits::EMITTED) || !is_gnu) {
            return self.conflict(self.here, format!("redefinition of '{name}'"), object.loc.get());
        }
        let is_offer =
            specified.storage == Some(Class::Extern) && attributes.traits.contains(Traits::INLINE);
        if is_gnu {
            object.traits.set(if is_offer {
                object.traits.get() - Traits::EMITTED
            } else {
                object.traits.get() | Traits::EMITTED
            });
        }
        object.add(Traits::DEFINED);
        object.loc.set(self.here);
        // The prelude's functions must not take names that the program's own may want. And a kernel
        // file is linked with no other, which could hold an inline function's real definition.
        if self.scope.level == Level::Prelude
            || self.is_gpu()
                && !object.has(Traits::EMITTED)
                && object.storage.get() == Storage::External
        {
            object.storage.set(if self.scope.level == Level::Prelude {
                Storage::Private
            } else {
                Storage::Internal
            });
        }
        self.check_signature(object, signature, &prototype.parameters)
            .map(|()| (object, signature, prototype))
    }

    fn check_signature(
        &self,
        function: &'a Object<'a>,
        signature: &Function<'a>,
        parameters: &[&'a Object<'a>],
    ) -> Checked<()> {
        let result = signature.result;
        if let Some(parameter) = parameters.iter().find(|it| !it.ty.get().is_complete()) {
            return self.fail_at(
                parameter.loc.get(),
                format!("the parameter has incomplete type '{}'", parameter.ty.get()),
            );
        }
        match result.is_void() {
            _ if function.has(Traits::KERNEL) && signature.is_variadic => {
                self.fail("a kernel cannot be variadic")
            }
            false if function.has(Traits::KERNEL) => self.fail("a kernel must return void"),
            false if !result.is_complete() => {
                self.fail(format!("the result has incomplete type '{result}'"))
            }
            _ => Ok(()),
        }
    }

    fn old_style_parameters(
        &mut self,
        names: &[Ident<'a>],
        declarations: &[ast::Declaration<'a>],
    ) -> Checked<Prototype<'a>> {
        for declaration in declarations {
            let ast::Declaration::Ordinary(&(specifiers, list)) = *declaration else { continue };
            let specified = self.specifiers(specifiers)?;
            for declared in list {
                let parameter =
                    self.parameter(&specified, declared.declarator, declared.attributes)?;
                if !names.iter().any(|it| Some(it.name) == parameter.name) {
                    return self.fail_at(
                        parameter.loc.get(),
                        format!("there is no parameter named '{}'", parameter.text()),
                    );
                }
            }
        }
        let mut parameters: Vec<&Object> = Vec::new();
        for &Ident { name, loc } in names {
            parameters.push(match self.names.get_since(self.scope.names, name) {
                Some(Meaning::Object(declared))
                    if parameters.iter().all(|it| it.id != declared.id) =>
                {
                    declared
                }
                _ => self.at(loc, |sema| {
                    let specified = sema.specifiers(&[])?;
                    sema.warn_of_implicit_int(&specified);
                    sema.parameter(&specified, Ident { name, loc }.into(), &[])
                })?,
            });
        }
        let (names, tags) = (
            self.names.declared_since(self.scope.names).collect(),
            self.tags.declared_since(self.scope.tags).collect(),
        );
        Ok(Prototype { parameters, names, tags, lengths: std::mem::take(&mut self.lengths) })
    }

    /// Arguments arrive promoted, unless an earlier prototype names the parameters' own types.
    fn old_style_type(
        &self,
        name: Name<'a>,
        function: Function<'a>,
        parameters: &[&'a Object<'a>],
    ) -> Type<'a> {
        let earlier = self
            .linked
            .get(name)
            .and_then(|old| old.ty.get().function())
            .filter(|old| old.has_prototype);
        let passed = |(index, parameter): (usize, &&'a Object<'a>)| {
            let own = parameter.ty.get().unqualified();
            let is_promised = earlier
                .and_then(|old| old.parameters.get(index))
                .is_some_and(|promised| promised.is_like(own));
            if is_promised { own } else { self.argument_type(own) }
        };
        let parameters =
            self.arena.alloc_slice_fill_iter(parameters.iter().enumerate().map(passed));
        self.types.function(Function {
            parameters,
            is_variadic: earlier.is_some_and(|old| old.is_variadic),
            has_prototype: false,
            ..function
        })
    }

    /// Converts an argument that arrives as another type than its parameter has.
    fn receive(&mut self, parameter: &mut &'a Object<'a>, passed: Type<'a>) {
        if passed.ir() != parameter.ty.get().ir() {
            let declared = self.place_of(parameter);
            *parameter = self.new_object(None, passed, Storage::Automatic);
            let argument = self.load(self.place_of(parameter));
            self.statements
                .push(Stmt::Expr(self.assign(declared, self.convert(argument, declared.ty))));
        }
    }

    pub fn current(&mut self) -> Checked<&mut Current<'a>> {
        match self.function {
            Some(ref mut current) => Ok(current),
            None => self.fail("this is allowed only inside a function"),
        }
    }

    /// C17 6.7.4p3: an inline definition stands for one in another file, which has other statics.
    pub fn check_use_in_inline(&self, used: &Object) {
        let is_offer = |it: &Object| {
            it.storage.get() == Storage::External && !it.has(Traits::EMITTED | Traits::GNU_INLINE)
        };
        if self.function.as_ref().is_some_and(|current| is_offer(current.object)) {
            self.warn(
                Warning::StaticInInline,
                format!(
                    "static '{}' is used in an inline function that is not static",
                    used.text()
                ),
            );
        }
    }
}
