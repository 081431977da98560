//! Which identifiers are keywords. That depends on the standard, and is asked once for each name.

use crate::ast::{Basic, Storage};
use crate::options::{Options, Standard};
use crate::token::{Keyword, Kind};
use crate::types::{Floating, Qualifiers};

pub fn classify(word: &str, options: &Options) -> Kind {
    let (is_gnu, is_c99, is_c23) =
        (!options.strict_iso, options.standard >= Standard::C99, options.standard >= Standard::C23);
    // GNU spells these with two underscores before, and perhaps two after, in every standard.
    let reserved = word.strip_prefix("__").map(|rest| rest.strip_suffix("__").unwrap_or(rest));
    let is_reserved = reserved.is_some();
    match reserved.unwrap_or(word) {
        "const" => return Kind::Qualifier(Qualifiers::CONST),
        "volatile" => return Kind::Qualifier(Qualifiers::VOLATILE),
        "signed" => return Kind::Basic(Basic::Signed),
        "restrict" if is_reserved || is_c99 => return Kind::Qualifier(Qualifiers::RESTRICT),
        "inline" if is_reserved || is_c99 || is_gnu => return Kind::Keyword(Keyword::Inline),
        "asm" if is_reserved || is_gnu => return Kind::Keyword(Keyword::Asm),
        "typeof" if is_reserved || is_gnu || is_c23 => return Kind::Keyword(Keyword::Typeof),
        "typeof_unqual" if is_reserved || is_gnu || is_c23 => {
            return Kind::Keyword(Keyword::TypeofUnqual);
        }
        "alignof" if is_reserved => return Kind::Keyword(Keyword::Alignof),
        "attribute" if is_reserved => return Kind::Keyword(Keyword::Attribute),
        "complex" if is_reserved => return Kind::Basic(Basic::Complex),
        "real" if is_reserved => return Kind::Keyword(Keyword::Real),
        "imag" if is_reserved => return Kind::Keyword(Keyword::Imag),
        "thread_local" if !is_reserved && is_c23 => return Kind::Storage(Storage::ThreadLocal),
        _ => {}
    }
    let found = storage(word).map(Kind::Storage).or_else(|| basic(word).map(Kind::Basic));
    found.or_else(|| keyword(word).map(Kind::Keyword)).unwrap_or(Kind::Identifier)
}

/// C23 keywords that older programs may use as names. They count only before a parenthesis.
pub fn before_parenthesis(word: &[u8]) -> Option<Keyword> {
    match word {
        b"static_assert" => Some(Keyword::StaticAssert),
        b"alignas" => Some(Keyword::Alignas),
        b"alignof" => Some(Keyword::Alignof),
        _ => None,
    }
}

fn storage(word: &str) -> Option<Storage> {
    Some(match word {
        "typedef" => Storage::Typedef,
        "extern" => Storage::Extern,
        "static" => Storage::Static,
        "auto" => Storage::Auto,
        "register" => Storage::Register,
        "_Thread_local" | "__thread" => Storage::ThreadLocal,
        _ => return None,
    })
}

fn basic(word: &str) -> Option<Basic> {
    Some(match word {
        "void" => Basic::Void,
        "_Bool" => Basic::Bool,
        "char" => Basic::Char,
        "short" => Basic::Short,
        "int" => Basic::Int,
        "long" => Basic::Long,
        "unsigned" => Basic::Unsigned,
        "float" | "_Float32" => Basic::Floating(Floating::Float),
        "double" | "_Float64" | "_Float32x" => Basic::Floating(Floating::Double),
        "_Float16" => Basic::Floating(Floating::Half),
        "__fp16" => Basic::Floating(Floating::StoredHalf),
        "__bf16" => Basic::Floating(Floating::BFloat),
        "_Complex" => Basic::Complex,
        "__auto_type" => Basic::Inferred,
        "__int128" | "__float128" | "_Float128" | "_Float64x" | "_Decimal32" | "_Decimal64"
        | "_Decimal128" | "_Imaginary" => Basic::Unsupported,
        _ => return None,
    })
}

fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "break" => Keyword::Break,
        "case" => Keyword::Case,
        "continue" => Keyword::Continue,
        "default" => Keyword::Default,
        "do" => Keyword::Do,
        "else" => Keyword::Else,
        "for" => Keyword::For,
        "goto" => Keyword::Goto,
        "if" => Keyword::If,
        "return" => Keyword::Return,
        "switch" => Keyword::Switch,
        "while" => Keyword::While,
        "struct" => Keyword::Struct,
        "union" => Keyword::Union,
        "enum" => Keyword::Enum,
        "sizeof" => Keyword::Sizeof,
        "_Noreturn" => Keyword::Noreturn,
        "_Alignas" => Keyword::Alignas,
        "_Alignof" => Keyword::Alignof,
        "_Atomic" => Keyword::AtomicOf,
        "_Generic" => Keyword::Generic,
        "_Static_assert" => Keyword::StaticAssert,
        "__extension__" => Keyword::Extension,
        "__label__" => Keyword::Label,
        "__builtin_offsetof" => Keyword::Offsetof,
        _ => return None,
    })
}
