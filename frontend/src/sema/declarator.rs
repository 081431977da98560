//! Declarators (C17 6.7.6): derives pointers, arrays and functions from the specifiers' type.

use super::attribute::Attributes;
use super::specifier::Specified;
use super::{Checked, Level, Meaning, Reported, Sema, Typed};
use crate::ast::{self, ArrayLength, DerivationKind, Parameters, Specifier};
use crate::name::Name;
use crate::options::Standard;
use crate::tree::{Object, Storage, Traits};
use crate::types::{Function, Kind, Length, Qualifiers, Type};

/// No object may be larger, so that on a 32-bit target any two of its addresses can be subtracted.
pub const MAX_OBJECT_SIZE: u64 = i32::MAX as u64;
/// Forty typedefs that each use the one before twice would otherwise take days to compare.
const MAX_TYPE_WEIGHT: u32 = 16384;

/// What one declarator declares.
pub struct Derived<'a> {
    pub ty: Type<'a>,
    pub attributes: Attributes<'a>,
    /// Of the function that is declared, if one is.
    pub prototype: Prototype<'a>,
}

/// What a parameter list declared, kept for the function's body to declare again.
#[derive(Default)]
pub struct Prototype<'a> {
    pub parameters: Vec<&'a Object<'a>>,
    pub names: Vec<(Name<'a>, Meaning<'a>)>,
    pub tags: Vec<(Name<'a>, Type<'a>)>,
    pub lengths: Vec<Typed<'a>>,
}

impl<'a> Sema<'a> {
    pub fn type_name(&mut self, name: &'a ast::TypeName<'a>) -> Checked<Type<'a>> {
        let specified = self.specifiers(name.specifiers)?;
        if specified.storage.is_some() || !specified.is_plain() {
            return self.fail_at(
                name.specifiers[0].0,
                "a type name can have only a type and its qualifiers",
            );
        }
        let Derived { ty, attributes, .. } =
            self.declarator(&specified, name.declarator, name.attributes)?;
        Ok(attributes.details.align.map_or(ty, |align| self.types.realigned(ty, align)))
    }

    pub fn declarator(
        &mut self,
        specified: &Specified<'a>,
        declarator: ast::Declarator<'a>,
        trailing: ast::Attributes<'a>,
    ) -> Checked<Derived<'a>> {
        let mut derived = Derived {
            ty: specified.ty,
            attributes: specified.attributes,
            prototype: Prototype::default(),
        };
        self.read_attributes(trailing, &mut derived.attributes);
        derived.ty = self.at(declarator.loc, |sema| {
            sema.apply_type_attributes(specified.ty, &mut derived.attributes)
        })?;
        for derivation in declarator.derivations() {
            derived.ty = self.at(derivation.loc, |sema| sema.derive(derivation, &mut derived))?;
            if derived.ty.weight() > MAX_TYPE_WEIGHT {
                return self.fail_at(
                    derivation.loc,
                    format!("the type has more than {MAX_TYPE_WEIGHT} parts"),
                );
            }
        }
        if let Some(align) = specified.alignas {
            let is_object = !derived.ty.is_function()
                && !matches!(
                    specified.storage,
                    Some(ast::Storage::Typedef | ast::Storage::Register)
                );
            if !is_object || align < derived.ty.align() {
                return self.fail_at(
                    declarator.loc,
                    "_Alignas can only raise the alignment of an object in memory",
                );
            }
            derived.attributes.details.align = derived.attributes.details.align.max(Some(align));
        }
        Ok(derived)
    }

    fn derive(
        &mut self,
        derivation: &'a ast::Derivation<'a>,
        derived: &mut Derived<'a>,
    ) -> Checked<Type<'a>> {
        let ty = derived.ty;
        match derivation.kind {
            DerivationKind::Pointer(list) => {
                let pointer = self.qualify(self.types.pointer(ty), self.qualifiers_in(list)?)?;
                self.attributed(pointer, list, derived)
            }
            DerivationKind::Attributes(list) if self.qualifiers_in(list)?.is_empty() => {
                self.attributed(ty, list, derived)
            }
            DerivationKind::Attributes(_) => self.fail("a qualifier cannot follow '('"),
            DerivationKind::Array(&(list, length)) => {
                let is_parameter =
                    self.scope.level == Level::Prototype && derivation.inner.is_none();
                if !list.is_empty() && !is_parameter {
                    return self.fail(
                        "only a parameter's outermost array can have 'static' or qualifiers",
                    );
                }
                self.array_type(ty, length)
            }
            DerivationKind::Function(_) if ty.is_array() || ty.is_function() => {
                self.fail(format!("a function cannot return '{ty}'"))
            }
            DerivationKind::Function(&parameters) => {
                self.function_type(ty, parameters, &mut derived.prototype)
            }
        }
    }

    fn attributed(
        &mut self,
        ty: Type<'a>,
        list: ast::Specifiers<'a>,
        derived: &mut Derived<'a>,
    ) -> Checked<Type<'a>> {
        self.read_attributes_in(list, &mut derived.attributes);
        self.apply_type_attributes(ty, &mut derived.attributes)
    }

    fn qualifiers_in(&self, list: ast::Specifiers<'a>) -> Checked<Qualifiers> {
        list.iter().try_fold(Qualifiers::empty(), |all, &(loc, specifier)| match specifier {
            Specifier::Qualifier(qualifier) => Ok(all | qualifier),
            Specifier::Attributes(_) => Ok(all),
            _ => self.fail_at(loc, "expected a qualifier"),
        })
    }

    /// C17 6.7.6.2.
    fn array_type(&mut self, element: Type<'a>, length: ArrayLength<'a>) -> Checked<Type<'a>> {
        if !element.is_complete() {
            return self.fail(format!(
                "an array cannot have elements of type '{element}', which has no size"
            ));
        }
        if !element.bytes().is_multiple_of(element.align().bytes()) {
            return self
                .fail(format!("the size of '{element}' is not a multiple of its alignment"));
        }
        let counter = |sema: &Self| sema.new_object(None, sema.types.size, Storage::Automatic);
        let length = match length {
            ArrayLength::Absent => Length::Unknown,
            ArrayLength::Star if self.scope.level == Level::Prototype => {
                Length::Variable(counter(self))
            }
            ArrayLength::Star => return self.fail("'[*]' is allowed only in a prototype"),
            ArrayLength::Given(count) => match self.value(count)? {
                count if !count.ty.is_integer() => {
                    return self
                        .fail_at(count.loc, format!("an array's length cannot be '{}'", count.ty));
                }
                count if let Some(fixed) = count.integer() => {
                    return self.fixed_array(element, fixed);
                }
                count if matches!(self.scope.level, Level::Prelude | Level::File) => {
                    return self.fail_at(
                        count.loc,
                        "an array's length at file scope must be an integer constant",
                    );
                }
                count => {
                    let counter = counter(self);
                    counter.add(Traits::ARRAY_LENGTH);
                    self.lengths.push(
                        self.assign(self.place_of(counter), self.convert(count, self.types.size)),
                    );
                    Length::Variable(counter)
                }
            },
        };
        Ok(self.types.array(element, length))
    }

    pub fn fixed_array(&self, element: Type<'a>, count: i128) -> Checked<Type<'a>> {
        if count < 0 {
            return self.fail("the array's length is negative");
        }
        if count * i128::from(element.bytes().max(1)) > MAX_OBJECT_SIZE.into() {
            return self.fail(format!("the array is larger than {MAX_OBJECT_SIZE} bytes"));
        }
        Ok(self.types.array(element, Length::Fixed(count as u64)))
    }

    /// C17 6.7.6.3.
    fn function_type(
        &mut self,
        result: Type<'a>,
        parameters: Parameters<'a>,
        prototype: &mut Prototype<'a>,
    ) -> Checked<Type<'a>> {
        let result = result.unqualified();
        let Parameters::Prototype { list, is_variadic } = parameters else {
            *prototype = Prototype::default();
            let has_prototype = self.options.standard >= Standard::C23;
            return Ok(self.types.function(Function {
                result,
                parameters: &[],
                is_variadic: false,
                has_prototype,
            }));
        };
        *prototype = self.scoped(Level::Prototype, |sema| {
            let first = sema.lengths.len();
            let parameters = list.iter().map(|parameter| {
                let specified = sema.specifiers(parameter.specifiers)?;
                sema.parameter(&specified, parameter.declarator, parameter.attributes)
            });
            let parameters = parameters.collect::<Checked<_>>();
            let (names, tags) = (
                sema.names.declared_since(sema.scope.names),
                sema.tags.declared_since(sema.scope.tags),
            );
            let (names, tags, lengths) =
                (names.collect(), tags.collect(), sema.lengths.split_off(first));
            Ok::<_, Reported>(Prototype { parameters: parameters?, names, tags, lengths })
        })?;
        if let Some(void) = prototype.parameters.iter().find(|it| it.ty.get().is_void()) {
            if list.len() > 1
                || is_variadic
                || void.name.is_some()
                || !void.ty.get().qualifiers.is_empty()
            {
                return self.fail_at(
                    void.loc.get(),
                    "'void' must be the only parameter, with no name or qualifier",
                );
            }
            prototype.parameters.clear();
        }
        let parameters = self
            .arena
            .alloc_slice_fill_iter(prototype.parameters.iter().map(|it| it.ty.get().unqualified()));
        Ok(self.types.function(Function { result, parameters, is_variadic, has_prototype: true }))
    }

    /// Declares a parameter. An array or a function becomes a pointer (C17 6.7.6.3p7).
    pub fn parameter(
        &mut self,
        specified: &Specified<'a>,
        declarator: ast::Declarator<'a>,
        trailing: ast::Attributes<'a>,
    ) -> Checked<&'a Object<'a>> {
        let Derived { ty, attributes, .. } = self.declarator(specified, declarator, trailing)?;
        let is_register = specified.storage == Some(ast::Storage::Register);
        if specified.storage.is_some() && !is_register
            || specified.alignas.is_some()
            || !specified.is_plain()
        {
            return self.fail_at(
                declarator.loc,
                "a parameter can have only a type, qualifiers and 'register'",
            );
        }
        let ty = match (ty.kind(), declarator.innermost().map(|it| it.kind)) {
            (Kind::Array(..), Some(DerivationKind::Array((list, _)))) => {
                let qualifiers = list.iter().filter_map(|it| {
                    if let Specifier::Qualifier(one) = it.1 { Some(one) } else { None }
                });
                self.types.pointer(ty.element()).with(qualifiers.collect())
            }
            (Kind::Array(..), _) => self.types.pointer(ty.element()),
            (Kind::Function(_), _) => self.types.pointer(ty),
            _ => ty,
        };
        let object = self.new_object(declarator.name, ty, Storage::Automatic);
        object.loc.set(declarator.loc);
        object
            .add(Traits::PARAMETER | if is_register { Traits::REGISTER } else { Traits::empty() });
        self.apply_attributes(object, &attributes);
        declarator.name.map_or(Ok(()), |name| {
            self.declare_once(name, declarator.loc, Meaning::Object(object))
        })?;
        Ok(object)
    }
}
