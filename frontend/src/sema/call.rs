//! Function calls (C17 6.5.2.2).

use super::convert::Purpose;
use super::{Checked, Meaning, Reported, Sema, Typed};
use crate::ast::{self, ExprKind as Syntax};
use crate::diagnostic::Warning;
use crate::name::Name;
use crate::tree::{ExprKind, Object, Storage, Traits, named_callee};
use crate::types::{Function, Type};

/// These return twice, whether or not their declarations say so.
const SETJMP_NAMES: [&str; 5] = ["setjmp", "sigsetjmp", "vfork", "getcontext", "savectx"];

impl<'a> Sema<'a> {
    pub fn call(
        &mut self,
        mut callee: &'a ast::Expr<'a>,
        arguments: &[&'a ast::Expr<'a>],
    ) -> Checked<Typed<'a>> {
        while let Syntax::Parenthesized(inner) = callee.kind {
            callee = inner;
        }
        if let Syntax::Name(name) = callee.kind
            && self.names.get(name).is_none()
        {
            match self.builtin_call(name.text(), arguments) {
                Some(result) => return result,
                None => self.declare_implicitly(name)?,
            }
        }
        let (callee, arguments) = (self.value(callee), self.arguments(arguments));
        let (callee, arguments) = (callee?, arguments?);
        let call = self.checked_call(callee, &arguments)?;
        let is_library = |it: &&Object| {
            it.storage.get() == Storage::External
                && !(it.has(Traits::DEFINED) && it.has(Traits::EMITTED))
        };
        let has_library = !(self.options.no_builtin || self.options.freestanding || self.is_gpu());
        let library = named_callee(callee)
            .filter(is_library)
            .filter(|it| has_library && it.details.get().asm_name.is_none());
        Ok(library.and_then(|function| self.without_library(function.text(), call)).unwrap_or(call))
    }

    /// Checks them all, so that an error in one does not hide an error in the next.
    pub fn arguments(&mut self, arguments: &[&'a ast::Expr<'a>]) -> Checked<Vec<Typed<'a>>> {
        let values: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        values.into_iter().collect()
    }

    /// As C89 did, but with the right type if the library has a function of this name.
    fn declare_implicitly(&mut self, name: Name<'a>) -> Checked<()> {
        if self.lost.contains(&name) {
            return Err(Reported);
        }
        if ["__builtin_", "__atomic_", "__sync_"]
            .iter()
            .any(|prefix| name.text().starts_with(prefix))
        {
            // glibc's fortified wrappers use such builtins. A real function stands behind each.
            let is_library = !self.report.sources.borrow().is_users(self.here);
            if let Some(current) =
                self.function.as_mut().filter(|it| is_library && it.is_gnu_offer())
            {
                current.is_withdrawn = true;
                return Err(Reported);
            }
            return self.fail(format!("builtin '{name}' is not supported"));
        }
        let library = self.library_type(name.text());
        let hint = match self.header_declaring(name.text()) {
            Some(header) => format!("; include <{header}>"),
            None if self.report.is_short()
                && self.report.wants(Warning::ImplicitFunctionDeclaration) =>
            {
                self.similar_name(name)
            }
            None => String::new(),
        };
        self.warn(
            Warning::ImplicitFunctionDeclaration,
            format!("call to undeclared function '{name}'{hint}"),
        );
        if let Some(earlier) = self.linked.get(name).filter(|it| it.ty.get().is_function()) {
            self.names.declare(name, Meaning::Object(earlier));
            return Ok(());
        }
        let unknown = Function {
            result: self.types.int,
            parameters: &[],
            is_variadic: false,
            has_prototype: false,
        };
        let function = self.new_object(
            Some(name),
            library.unwrap_or(self.types.function(unknown)),
            Storage::External,
        );
        function.add(Traits::IMPLICIT);
        self.linked.set(name, Some(function));
        self.program.objects.push(function);
        self.names.declare(name, Meaning::Object(function));
        Ok(())
    }

    fn header_declaring(&self, function: &str) -> Option<&'static str> {
        if !self.is_gpu() {
            return super::library::header_of(function);
        }
        // This one includes every other header of the GPU's.
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let declares = |text: &str| {
            text.match_indices(&format!("{function}("))
                .any(|(at, _)| !text[..at].ends_with(is_word))
        };
        self.options
            .headers
            .embedded
            .iter()
            .any(|header| declares(header.1))
            .then_some("hip/hip_runtime.h")
    }

    pub fn checked_call(
        &mut self,
        callee: Typed<'a>,
        arguments: &[Typed<'a>],
    ) -> Checked<Typed<'a>> {
        let Some(function) = callee.ty.pointee().and_then(Type::function) else {
            return self.fail(format!("cannot call '{}', which is not a function", callee.ty));
        };
        let (named, parameters) =
            (named_callee(callee), if function.has_prototype { function.parameters } else { &[] });
        if arguments.len() < parameters.len()
            || arguments.len() > parameters.len() && function.has_prototype && !function.is_variadic
        {
            let problem = if arguments.len() < parameters.len() { "few" } else { "many" };
            self.report.error(
                self.here,
                format!(
                    "too {problem} arguments: expected {}, have {}",
                    parameters.len(),
                    arguments.len()
                ),
            );
            named.inspect(|it| {
                self.report.note(it.loc.get(), format!("'{}' is declared here", it.text()))
            });
            return Err(Reported);
        }
        if !function.result.is_void() && !function.result.is_complete() {
            return self.fail(format!("the call returns incomplete type '{}'", function.result));
        }
        let converted = arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| self.argument(argument, parameters.get(index).copied()));
        let operands = std::iter::once(Ok(callee)).chain(converted).collect::<Checked<Vec<_>>>()?;
        if let Some(named) = named {
            if named.has(Traits::KERNEL) {
                return self.fail(format!(
                    "'{}' is a kernel, which only the host can launch",
                    named.text()
                ));
            }
            self.check_format(named, arguments);
            let returns_twice = named.has(Traits::RETURNS_TWICE)
                || SETJMP_NAMES.contains(&named.text().trim_start_matches('_'));
            self.function.iter_mut().for_each(|current| current.calls_setjmp |= returns_twice);
        }
        Ok(self.node(ExprKind::Call(self.list(&operands)), function.result))
    }

    fn argument(&self, value: Typed<'a>, parameter: Option<Type<'a>>) -> Checked<Typed<'a>> {
        let Some(ty) = parameter else {
            let value = if value.ty.is_integer() { self.promote(value) } else { value };
            return match value.ty.is_void() {
                true => self.fail_at(value.loc, "an argument cannot have type 'void'"),
                false => Ok(self.convert_implicitly(value, self.argument_type(value.ty))),
            };
        };
        if let Some(union) =
            ty.record().filter(|it| it.is_transparent.get() && !value.ty.is_like(ty))
        {
            let pointees = |member: Type<'a>| member.pointee().zip(value.ty.pointee());
            let accepts = |member: Type<'a>| {
                member.is_like(value.ty)
                    || member.is_pointer() && self.is_null_constant(value)
                    || pointees(member)
                        .is_some_and(|(a, b)| a.is_like(b) || a.is_void() || b.is_void())
            };
            if let Some(member) = union.members().iter().find(|member| accepts(member.ty)) {
                return Ok(self.union_of(self.convert(value, member.ty), ty));
            }
        }
        self.convert_as_if_assigned(value, ty, Purpose::Passing)
    }
}
