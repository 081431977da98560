//! The compiler's own headers, embedded so that a lone binary can compile.

/// Each header's name, as `#include` spells it, and its text.
pub const HEADERS: &[(&str, &str)] = &[];
