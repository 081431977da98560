//! Declaration specifiers (C17 6.7.1 to 6.7.5): the words before the declarators, in any order.

use super::attribute::Attributes;
use super::{Checked, Meaning, Reported, Sema};
use crate::ast::{self, Basic, ExprKind as Syntax, Specifier, Storage};
use crate::diagnostic::Warning;
use crate::options::Standard;
use crate::tree::Traits;
use crate::types::{Floating, Qualifiers, Rank, Type};
use minicc_mid::ir::Align;
use smallvec::SmallVec;

/// What the specifiers say of every declarator that follows them.
#[derive(Clone, Copy)]
pub struct Specified<'a> {
    pub ty: Type<'a>,
    /// Never `ThreadLocal`, which is a trait.
    pub storage: Option<Storage>,
    pub attributes: Attributes<'a>,
    /// From `_Alignas`, which unlike the attribute has constraints.
    pub alignas: Option<Align>,
    /// `__auto_type`, or C23's `auto`: only the qualifiers of `ty` count.
    pub is_inferred: bool,
    pub is_implicit_int: bool,
    /// `inline` or `_Noreturn`.
    pub has_function_specifier: bool,
}

impl Specified<'_> {
    /// Whether it says only what a member, a parameter or a type name may, the storage class aside.
    pub fn is_plain(&self) -> bool {
        !(self.is_inferred
            || self.has_function_specifier
            || self.attributes.traits.contains(Traits::THREAD_LOCAL))
    }
}

impl<'a> Sema<'a> {
    pub fn specifiers(&mut self, mut list: ast::Specifiers<'a>) -> Checked<Specified<'a>> {
        let (ty, attributes) = (self.types.int, Attributes::default());
        let mut found = Specified {
            ty,
            storage: None,
            attributes,
            alignas: None,
            is_inferred: false,
            is_implicit_int: false,
            has_function_specifier: false,
        };
        let (mut words, mut named) = (SmallVec::<[Basic; 4]>::new(), SmallVec::<[Type; 1]>::new());
        let (mut qualifiers, start) =
            (Qualifiers::empty(), list.first().map_or(self.here, |first| first.0));
        let mut follows_definition = false;
        while let Some(&(loc, specifier)) = list.split_off_first() {
            if follows_definition && specifier.is_type() {
                self.report.error(
                    loc,
                    format!("expected ';' after the definition of '{}'", named.remove(0)),
                );
            }
            follows_definition = specifier.is_definition();
            self.at(loc, |sema| {
                match specifier {
                    Specifier::Storage(Storage::ThreadLocal) => {
                        found.attributes.traits |= Traits::THREAD_LOCAL
                    }
                    Specifier::Storage(_) if found.storage.is_some() => {
                        return sema.fail("a declaration can have only one storage class");
                    }
                    Specifier::Storage(class) => found.storage = Some(class),
                    Specifier::Qualifier(qualifier) => qualifiers |= qualifier,
                    Specifier::Inline | Specifier::Noreturn => {
                        found.has_function_specifier = true;
                        found.attributes.traits |= if matches!(specifier, Specifier::Inline) {
                            Traits::INLINE
                        } else {
                            Traits::NORETURN
                        };
                    }
                    Specifier::Alignas(operand) => {
                        found.alignas = found.alignas.max(sema.alignas(operand)?)
                    }
                    Specifier::Attributes(attributes) => {
                        sema.read_attributes(attributes, &mut found.attributes)
                    }
                    Specifier::Basic(Basic::Error) => return Err(Reported),
                    Specifier::Basic(Basic::Unsupported) => {
                        return sema.fail("this type is not supported");
                    }
                    Specifier::Basic(word) => words.push(word),
                    _ => named.push(sema.named_type(specifier, &mut list)?),
                }
                Ok(())
            })?;
        }
        (found.is_inferred, found.is_implicit_int) =
            (words[..] == [Basic::Inferred], words.is_empty() && named.is_empty());
        if found.is_implicit_int
            && found.storage == Some(Storage::Auto)
            && self.options.standard >= Standard::C23
        {
            (found.is_inferred, found.is_implicit_int, found.storage) = (true, false, None);
        }
        let ty = match (&named[..], &words[..]) {
            ([], [Basic::Inferred]) => Some(self.types.int),
            ([], _) => self.basic_type(&words),
            ([ty], []) => Some(*ty),
            _ => None,
        };
        self.at(start, |sema| {
            let Some(ty) = ty else {
                return sema.fail("invalid combination of type specifiers");
            };
            found.ty = sema.qualify(ty, qualifiers)?;
            Ok(found)
        })
    }

    pub fn warn_of_implicit_int(&self, specified: &Specified<'a>) {
        if specified.is_implicit_int {
            self.warn(Warning::ImplicitInt, "the type is missing, and defaults to 'int'");
        }
    }

    fn alignas(&mut self, operand: &'a ast::Expr<'a>) -> Checked<Option<Align>> {
        match operand.kind {
            Syntax::Type(_) => Ok(self.alignof(operand)?.constant().map(Align::new)),
            _ => self.alignment(operand),
        }
    }

    /// The attributes directly after a closing brace are the tag's, and are taken from `rest`.
    fn named_type(
        &mut self,
        specifier: Specifier<'a>,
        rest: &mut ast::Specifiers<'a>,
    ) -> Checked<Type<'a>> {
        let is_trailing = |it: &&(_, Specifier)| {
            specifier.is_definition() && matches!(it.1, Specifier::Attributes(_))
        };
        let trailing =
            rest.split_off(..rest.iter().take_while(is_trailing).count()).unwrap_or_default();
        match specifier {
            Specifier::Record(record) => self.record(record, trailing),
            Specifier::Enum(enumeration) => self.enumeration(enumeration, trailing),
            Specifier::Typeof(operand) => self.typeof_operand(operand),
            Specifier::TypeofUnqual(operand) => Ok(self.typeof_operand(operand)?.unqualified()),
            Specifier::AtomicOf(name) => match self.type_name(name)? {
                ty if ty.qualifiers.is_empty() => self.qualify(ty, Qualifiers::ATOMIC),
                ty => self.fail(format!("_Atomic cannot be applied to qualified type '{ty}'")),
            },
            Specifier::TypedefName(name)
                if let Some(Meaning::Typedef(ty, _)) = self.names.get(name) =>
            {
                Ok(ty)
            }
            Specifier::TypedefName(name) if !self.report.has_errors() => {
                self.fail(format!("'{name}' is not a type here"))
            }
            _ => Err(Reported),
        }
    }

    fn typeof_operand(&mut self, operand: &'a ast::Expr<'a>) -> Checked<Type<'a>> {
        match self.type_of(operand)? {
            (_, Some(operand)) if operand.bit_field().is_some() => {
                self.fail("cannot take the type of a bit-field")
            }
            (ty, Some(operand)) if ty.is_variably_modified() && operand.has_effects => {
                self.lengths.push(self.rvalue(operand)?);
                Ok(ty)
            }
            (ty, _) => Ok(ty),
        }
    }

    /// C17 6.7.3.
    pub fn qualify(&self, ty: Type<'a>, qualifiers: Qualifiers) -> Checked<Type<'a>> {
        let points_to_object =
            || ty.is_array() || ty.pointee().is_some_and(|pointee| !pointee.is_function());
        if qualifiers.contains(Qualifiers::RESTRICT) && !points_to_object() {
            return self.fail(format!("'restrict' needs a pointer to an object, not '{ty}'"));
        }
        if qualifiers.contains(Qualifiers::ATOMIC) {
            if ty.is_array() || ty.is_function() {
                return self.fail(format!("_Atomic cannot be applied to '{ty}'"));
            }
            self.check_atomic_size(ty)?;
        }
        Ok(if ty.is_function() { ty } else { ty.with(qualifiers) })
    }

    /// C17 6.7.2p2.
    fn basic_type(&self, words: &[Basic]) -> Option<Type<'a>> {
        let count = |word| words.iter().filter(|&&it| it == word).count();
        let (signed, unsigned, complex) =
            (count(Basic::Signed), count(Basic::Unsigned), count(Basic::Complex));
        let mut bases = words.iter().filter(|word| {
            !matches!(
                word,
                Basic::Signed | Basic::Unsigned | Basic::Complex | Basic::Short | Basic::Long
            )
        });
        let (base, has_sign) = (bases.next().copied(), signed + unsigned > 0);
        if bases.next().is_some() || signed + unsigned > 1 || complex > 1 {
            return None;
        }
        let integer = |rank| self.types.integer(rank, unsigned == 0);
        let ty = match (base, count(Basic::Short), count(Basic::Long), has_sign) {
            (None, 0, 0, false) if complex == 1 => self.types.floating(Floating::Double),
            (None | Some(Basic::Int), 1, 0, _) => integer(Rank::Short),
            (None | Some(Basic::Int), 0, longs, _) => {
                integer(*[Rank::Int, Rank::Long, Rank::LongLong].get(longs)?)
            }
            (Some(Basic::Char), 0, 0, true) => integer(Rank::Char),
            (Some(Basic::Char), 0, 0, false) => self.types.char,
            (Some(Basic::Void), 0, 0, false) if complex == 0 => self.types.void,
            (Some(Basic::Bool), 0, 0, false) if complex == 0 => self.types.bool,
            (Some(Basic::Floating(floating)), 0, 0, false) => self.types.floating(floating),
            (Some(Basic::Floating(Floating::Double)), 0, 1, false) => {
                self.types.floating(Floating::LongDouble)
            }
            _ => return None,
        };
        Some(if complex == 1 { self.types.complex(ty) } else { ty })
    }
}
