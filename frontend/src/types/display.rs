//! Writes a type as C spells it, for messages.

use super::{Floating, Kind, Length, Qualifiers, Rank, Type};
use std::fmt;

/// Beyond this, more of a type tells the reader nothing.
const MAX_LENGTH: usize = 200;

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(declare(*self, String::new()).trim_end())
    }
}

impl Type<'_> {
    /// The keywords that make an arithmetic type, whatever typedef it came by.
    pub fn basic_name(self) -> String {
        match self.kind() {
            Kind::Integer { rank, is_signed } => integer_name(rank, is_signed),
            Kind::Floating(floating) => floating_name(floating).into(),
            Kind::Complex(part) => format!("_Complex {}", part.basic_name()),
            _ => self.to_string(),
        }
    }
}

/// A declaration that gives `declarator` the type `ty`.
fn declare(ty: Type, declarator: String) -> String {
    let names = [
        (Qualifiers::CONST, "const "),
        (Qualifiers::VOLATILE, "volatile "),
        (Qualifiers::RESTRICT, "restrict "),
        (Qualifiers::ATOMIC, "_Atomic "),
    ];
    let qualifiers: String = names.iter().filter(|it| ty.is(it.0)).map(|it| it.1).collect();
    let base = match (ty.data.typedef_name, ty.kind()) {
        (Some(name), _) => name.to_string(),
        _ if declarator.len() > MAX_LENGTH => "...".into(),
        (_, Kind::Pointer(pointee)) => {
            let starred = format!("*{qualifiers}{declarator}");
            let needs_parentheses = pointee.data.typedef_name.is_none()
                && (pointee.is_array() || pointee.is_function());
            return declare(
                pointee,
                if needs_parentheses { format!("({})", starred.trim_end()) } else { starred },
            );
        }
        (_, Kind::Array(_, Length::Fixed(count))) => {
            return declare(ty.element(), format!("{declarator}[{count}]"));
        }
        (_, Kind::Array(_, Length::Variable(_))) => {
            return declare(ty.element(), format!("{declarator}[*]"));
        }
        (_, Kind::Array(_, Length::Unknown)) => {
            return declare(ty.element(), format!("{declarator}[]"));
        }
        (_, Kind::Function(function)) => {
            let mut list: Vec<_> = function.parameters.iter().map(Type::to_string).collect();
            list.extend(function.is_variadic.then(|| "...".into()));
            list.extend((list.is_empty() && function.has_prototype).then(|| "void".into()));
            return declare(function.result, format!("{declarator}({})", list.join(", ")));
        }
        (_, Kind::Void) => "void".into(),
        (_, Kind::Integer { rank, is_signed }) => integer_name(rank, is_signed),
        (_, Kind::Floating(floating)) => floating_name(floating).into(),
        (_, Kind::Complex(part)) => format!("_Complex {part}"),
        (_, Kind::Vector(element, lanes)) => format!("vector of {lanes} {element}"),
        (_, Kind::Enum(it)) => format!("enum {}", it.tag.map_or("(unnamed)", |tag| tag.text())),
        (_, Kind::Record(it)) => {
            format!(
                "{} {}",
                if it.is_union { "union" } else { "struct" },
                it.tag.map_or("(unnamed)", |tag| tag.text())
            )
        }
    };
    let space = if declarator.starts_with('[') { "" } else { " " };
    format!("{qualifiers}{base}{space}{declarator}")
}

fn integer_name(rank: Rank, is_signed: bool) -> String {
    let sign = match (rank, is_signed) {
        (Rank::Char, true) => "signed ",
        (Rank::Bool | Rank::PlainChar, _) | (_, true) => "",
        (_, false) => "unsigned ",
    };
    sign.to_owned() + ["_Bool", "char", "char", "short", "int", "long", "long long"][rank as usize]
}

fn floating_name(floating: Floating) -> &'static str {
    ["__fp16", "__bf16", "_Float16", "float", "double", "long double"][floating as usize]
}
