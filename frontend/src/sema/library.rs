//! What the compiler knows of the C library: the types of its functions, for `__builtin_strlen` and
//! for a call with no declaration, and which calls can be a few instructions instead.

use super::build::Setup;
use super::{Checked, Reported, Sema, Typed};
use crate::ast::BinaryOp;
use crate::tree::{Datum, Definition, Details, ExprKind, Intrinsic, Object, Storage, Traits};
use crate::types::{Floating, Function, Qualifiers, Rank, Type};
use minicc_mid::ir::{Align, Op};

/// A header, a signature, and the functions that have it. A signature is the result and then the
/// parameters: `v`oid, `i`nt, `l`ong, `L`ong long, si`z`e_t, `p`ointer, const `P`ointer, `s`tring,
/// const `S`tring, `a` for va_list, `.` for "...", and `r`eal or `c`omplex of the name's suffix.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, &str)] = &[
    ("string.h", "ppPz", "memcpy memmove mempcpy"), ("string.h", "ppiz", "memset"),
    ("string.h", "iPPz", "memcmp bcmp"), ("string.h", "pPiz", "memchr"), ("string.h", "vpz", "bzero"),
    ("string.h", "zS", "strlen"), ("string.h", "zSz", "strnlen"), ("string.h", "zSS", "strspn strcspn"),
    ("string.h", "ssS", "strcpy stpcpy strcat"), ("string.h", "ssSz", "strncpy stpncpy strncat"),
    ("string.h", "iSS", "strcmp strcasecmp"), ("string.h", "iSSz", "strncmp strncasecmp"),
    ("string.h", "sSi", "strchr strrchr"), ("string.h", "sSS", "strstr strpbrk"), ("string.h", "sS", "strdup"),
    ("stdlib.h", "v", "abort"), ("stdlib.h", "vi", "exit _Exit _exit"), ("stdlib.h", "pz", "malloc alloca"),
    ("stdlib.h", "pzz", "calloc"), ("stdlib.h", "ppz", "realloc"), ("stdlib.h", "vp", "free"),
    ("stdlib.h", "ii", "abs"), ("stdlib.h", "ll", "labs"), ("stdlib.h", "LL", "llabs"),
    ("stdio.h", "iS.", "printf scanf"), ("stdio.h", "ipS.", "fprintf"), ("stdio.h", "isS.", "sprintf"),
    ("stdio.h", "iszS.", "snprintf"), ("stdio.h", "iSa", "vprintf"), ("stdio.h", "isSa", "vsprintf"),
    ("stdio.h", "iszSa", "vsnprintf"), ("stdio.h", "iS", "puts"), ("stdio.h", "ii", "putchar"),
    ("ctype.h", "ii", "isalnum isalpha isdigit islower isprint isspace isupper tolower toupper"),
    ("math.h", "rr", "fabs sqrt cbrt floor ceil trunc round rint nearbyint exp exp2 expm1 log log2 log10"),
    ("math.h", "rr", "log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc"),
    ("math.h", "rrr", "copysign fmin fmax fdim fmod remainder pow atan2 hypot nextafter"),
    ("math.h", "rrrr", "fma"), ("math.h", "rri", "ldexp scalbn"), ("math.h", "rrp", "frexp modf"),
    ("math.h", "lr", "lrint lround"), ("math.h", "Lr", "llrint llround"),
    ("complex.h", "rc", "creal cimag cabs carg"), ("complex.h", "cc", "conj csqrt cexp"),
];

struct Known<'n> {
    header: &'static str,
    signature: &'static str,
    /// The name without its suffix.
    stem: &'n str,
    real: Floating,
}

/// Each way of reading `name` as a stem, and a suffix that names a floating type.
pub fn stems(name: &str) -> impl Iterator<Item = (&str, Floating)> {
    let suffixes = [
        ("", Floating::Double),
        ("f", Floating::Float),
        ("l", Floating::LongDouble),
        ("f16", Floating::Half),
    ];
    suffixes.into_iter().filter_map(|(suffix, real)| Some((name.strip_suffix(suffix)?, real)))
}

fn find(name: &str) -> Option<Known<'_>> {
    stems(name).find_map(|(stem, real)| {
        let &(header, signature, _) = FUNCTIONS.iter().find(|it| {
            it.2.as_bytes().split(|&byte| byte == b' ').any(|known| known == stem.as_bytes())
        })?;
        let exists = match real {
            Floating::Double => true,
            Floating::Half => float_operation(stem).is_some(),
            _ => signature.contains(['r', 'c']),
        };
        exists.then_some(Known { header, signature, stem, real })
    })
}

pub fn header_of(name: &str) -> Option<&'static str> {
    find(name).map(|known| known.header)
}

/// The exact operations, which the IR has for every floating type.
fn float_operation(stem: &str) -> Option<Op> {
    Some(match stem {
        "fabs" => Op::FAbs,
        "copysign" => Op::FCopySign,
        "sqrt" => Op::FSqrt,
        "fma" => Op::Fma,
        "fmin" => Op::FMin,
        "fmax" => Op::FMax,
        _ => return None,
    })
}

fn may_be_inlined(stem: &str) -> bool {
    matches!(
        stem,
        "memcpy"
            | "memset"
            | "strlen"
            | "alloca"
            | "abs"
            | "labs"
            | "llabs"
            | "creal"
            | "cimag"
            | "conj"
    ) || float_operation(stem).is_some()
}

impl<'a> Sema<'a> {
    pub fn library_type(&self, name: &str) -> Option<Type<'a>> {
        let (Known { signature, real, .. }, types) = (find(name)?, &self.types);
        let letter = |letter| match letter {
            'v' => Some(types.void),
            'i' => Some(types.int),
            'l' => Some(types.integer(Rank::Long, true)),
            'L' => Some(types.integer(Rank::LongLong, true)),
            'z' => Some(types.size),
            'p' => Some(types.pointer(types.void)),
            'P' => Some(types.pointer(types.void.with(Qualifiers::CONST))),
            's' => Some(types.pointer(types.char)),
            'S' => Some(types.pointer(types.char.with(Qualifiers::CONST))),
            'r' => Some(types.floating(real)),
            'c' => Some(types.complex(types.floating(real))),
            'a' => self.prelude_type("__builtin_va_list"),
            _ => None,
        };
        let all = self.list(&signature.chars().filter_map(letter).collect::<Vec<_>>());
        Some(types.function(Function {
            result: all[0],
            parameters: &all[1..],
            is_variadic: signature.ends_with('.'),
            has_prototype: true,
        }))
    }

    /// The library's function, whatever the program has declared under its name.
    pub fn library_function(&mut self, name: &'a str) -> Option<&'a Object<'a>> {
        if !self.library.contains_key(name) {
            let function = self.new_object(None, self.library_type(name)?, Storage::External);
            function
                .details
                .set(self.arena.alloc(Details { asm_name: Some(name), ..Details::default() }));
            function.add(if matches!(name, "abort" | "exit") {
                Traits::NORETURN
            } else {
                Traits::empty()
            });
            self.library.insert(name, function);
        }
        self.library.get(name).copied()
    }

    /// `__builtin_NAME(arguments)`.
    pub fn call_library(&mut self, name: &'a str, arguments: &[Typed<'a>]) -> Checked<Typed<'a>> {
        let function = self.library_function(name).ok_or(Reported)?;
        let call = self.checked_call(self.rvalue(self.place_of(function))?, arguments)?;
        Ok(self.inlined(name, call).unwrap_or(call))
    }

    /// What a call by the library's own name can be replaced by, if it has the library's types.
    pub fn without_library(&self, name: &str, call: Typed<'a>) -> Option<Typed<'a>> {
        let stem = stems(name).map(|it| it.0).find(|stem| may_be_inlined(stem))?;
        let (ExprKind::Call([_, arguments @ ..]), function) =
            (call.kind, self.library_type(name)?.function()?)
        else {
            return None;
        };
        let is_same = |a: Type, b: Type| (a.ir(), a.size()) == (b.ir(), b.size());
        let agrees = is_same(call.ty, function.result)
            && arguments.len() == function.parameters.len()
            && arguments
                .iter()
                .zip(function.parameters)
                .all(|(argument, &ty)| is_same(argument.ty, ty));
        let must_set_errno = stem == "sqrt" && !self.options.no_math_errno;
        self.inlined(name, Some(call).filter(|_| agrees && !must_set_errno)?)
            .map(|value| self.convert(value, call.ty))
    }

    fn inlined(&self, name: &str, call: Typed<'a>) -> Option<Typed<'a>> {
        let (ExprKind::Call([_, arguments @ ..]), stem) = (call.kind, find(name)?.stem) else {
            return None;
        };
        let mut setup = Setup::new();
        let fixed = |size: Typed| u32::try_from(size.constant()?).ok().filter(|&size| size > 0);
        let value = match (stem, arguments) {
            ("memcpy", &[to, from, size]) => {
                self.write_bytes(Intrinsic::Copy(fixed(size)?), to, Some(from))
            }
            ("memset", &[to, byte, size]) if byte.constant() == Some(0) => {
                self.write_bytes(Intrinsic::Zero(fixed(size)?), to, None)
            }
            ("strlen", &[string]) => self.constant(call.ty, string_literal(string)?.len() as u64),
            ("alloca", &[size]) => self.alloca(size, Align::BYTE),
            ("abs" | "labs" | "llabs", &[number]) => {
                let number = self.save(
                    self.convert(number, self.types.sized(number.ty.bytes(), true)),
                    &mut setup,
                );
                self.choose(
                    self.with_constant(BinaryOp::Lt, number, 0),
                    self.negate(number),
                    number,
                )
            }
            ("creal" | "cimag", &[number]) => self.complex_part(number, (stem == "cimag").into()),
            ("conj", &[number]) => self.unary(crate::ast::UnaryOp::Complement, number).ok()?,
            _ => self.op(float_operation(stem)?, call.ty, arguments),
        };
        Some(self.after(&setup, value))
    }

    /// Gives `to`, as `memcpy` and `memset` do.
    fn write_bytes(&self, how: Intrinsic, to: Typed<'a>, from: Option<Typed<'a>>) -> Typed<'a> {
        // Programs use these to reach unaligned memory, so only an object's own address tells more.
        let place = |pointer: Typed<'a>| match pointer.without_retypes().kind {
            ExprKind::Address(place) if !place.has_effects && place.object().is_some() => place,
            _ => self.deref(pointer, self.types.char),
        };
        let mut setup = Setup::new();
        let to = if to.has_effects
            || from.is_some_and(|it| it.has_effects)
            || place(to).object().is_none()
        {
            self.save(to, &mut setup)
        } else {
            to
        };
        let places: Vec<_> = std::iter::once(to).chain(from).map(place).collect();
        setup.push(self.intrinsic(how, self.types.void, &places));
        self.after(&setup, to)
    }

    /// Stack memory. The IR's own is aligned to 8.
    pub fn alloca(&self, size: Typed<'a>, align: Align) -> Typed<'a> {
        let pointer = self.types.pointer(self.types.void);
        if align.bytes() <= 8 {
            return self.intrinsic(Intrinsic::Alloca, pointer, &[size]);
        }
        self.align_up(
            self.intrinsic(
                Intrinsic::Alloca,
                pointer,
                &[self.with_constant(BinaryOp::Add, size, align.bytes())],
            ),
            align,
        )
    }

    pub fn align_up(&self, pointer: Typed<'a>, align: Align) -> Typed<'a> {
        let past = self.add_bytes(pointer, self.constant(self.types.ptrdiff, align.bytes() - 1));
        self.with_constant(BinaryOp::And, past, align.bytes().wrapping_neg())
    }
}

/// The bytes before the first zero, if `pointer` is the address of a narrow string literal.
pub fn string_literal<'a>(pointer: Typed<'a>) -> Option<&'a [u8]> {
    let ExprKind::Address(place) = pointer.without_retypes().kind else { return None };
    let ExprKind::Object(object) = place.kind else { return None };
    let Definition::Data(image) = object.definition.get() else { return None };
    let [(0, Datum::Bytes(bytes))] = *image.contents else { return None };
    bytes
        .split(|&byte| byte == 0)
        .next()
        .filter(|_| object.has(Traits::STRING) && place.ty.element().bytes() == 1)
}
