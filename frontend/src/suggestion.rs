//! Guesses what was meant by a name that nothing declares.

/// What to add to a message about the unknown name `typed`: the standard header that has it, or a
/// candidate that is a likely spelling of it, or nothing.
pub fn suggestion<'n>(typed: &str, candidates: impl Iterator<Item = &'n str>) -> String {
    /// Comparing is quadratic in the length, and nobody mistypes a longer name by hand.
    const MAX_LENGTH: usize = 64;
    let header = match typed {
        "size_t" | "ptrdiff_t" | "NULL" => "stddef.h",
        "FILE" | "EOF" | "stdin" | "stdout" | "stderr" => "stdio.h",
        "va_list" => "stdarg.h",
        "errno" => "errno.h",
        _ if typed.trim_start_matches('u').starts_with("int") && typed.ends_with("_t") => {
            "stdint.h"
        }
        _ => "",
    };
    if !header.is_empty() {
        return format!("; include <{header}>");
    }
    let allowed = typed.len().div_ceil(3).min(typed.len().saturating_sub(1));
    let close = candidates
        .filter(|name| typed.len() <= MAX_LENGTH && name.len().abs_diff(typed.len()) <= allowed)
        .map(|name| (strsim::osa_distance(typed, name), name))
        .filter(|(distance, _)| (1..=allowed).contains(distance));
    close.min().map_or_else(String::new, |(_, name)| format!("; did you mean '{name}'?"))
}
