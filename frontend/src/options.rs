//! What the command line and the target tell the front end.

use crate::diagnostic::Warnings;
use minicc_mid::ir::{FastMath, Type};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Options {
    pub platform: Platform,
    pub standard: Standard,
    /// `-std=c17` rather than `-std=gnu17`: trigraphs work, and `asm` is an ordinary name.
    pub strict_iso: bool,
    /// Defines `__OPTIMIZE__`, and keeps the bodies of inline definitions for the inliner.
    pub optimize: bool,
    /// `-ffreestanding`: there may be no C library.
    pub freestanding: bool,
    /// `-fno-builtin`: a call to `memcpy` or `fabs` is a call like any other.
    pub no_builtin: bool,
    /// `-fno-math-errno`: `sqrt` need not set `errno`.
    pub no_math_errno: bool,
    /// `-fstrict-aliasing` or its opposite. Kernels pun freely, so without either only ARM has it.
    pub strict_aliasing: Option<bool>,
    /// `-fshort-enums`.
    pub short_enums: bool,
    /// `-fsigned-char` or `-funsigned-char`, overriding the platform's choice.
    pub signed_char: Option<bool>,
    /// The flags of each floating instruction, until a pragma changes them.
    pub fast_math: FastMath,
    /// `-ffp-contract=on`. (`=fast` is a flag in `fast_math`.)
    pub contract_expressions: bool,
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    pub headers: Headers,
    pub warnings: Warnings,
    /// The text is assembly, in which a `#` need not be meant for the preprocessor.
    pub is_assembly: bool,
    /// `-fvisibility=hidden`.
    pub hidden_by_default: bool,
    pub debug: DebugLevel,
    /// Named variables stay in memory, where a debugger can always find them.
    pub variables_in_memory: bool,
    /// `-fdebug-prefix-map` and `-fmacro-prefix-map`.
    pub debug_paths: PathMap,
    pub macro_paths: PathMap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugLevel {
    #[default]
    None,
    Lines,
    /// Types and variables too.
    Full,
}

/// Replaces the starts of paths, so that a program does not depend on where it was built.
#[derive(Clone, Default)]
pub struct PathMap(Vec<(PathBuf, PathBuf)>);

impl PathMap {
    pub fn add(&mut self, old: &str, new: &str) {
        self.0.push((old.into(), new.into()));
    }

    /// The last replacement that fits wins.
    pub(crate) fn apply(&self, path: &Path) -> PathBuf {
        let replaced = |(old, new): &(PathBuf, PathBuf)| {
            Some(new.iter().chain(path.strip_prefix(old).ok()?).collect())
        };
        self.0.iter().rev().find_map(replaced).unwrap_or_else(|| path.into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    ArmLinux,
    ArmBareMetal,
    /// Has the kernel dialect, whose prelude is the embedded header `minicc/kernel.h`.
    Gpu,
}

impl Platform {
    /// The integer type of addresses, and of `long`.
    pub fn pointer(self) -> Type {
        if self == Platform::Gpu { Type::I64 } else { Type::I32 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standard {
    C89,
    C99,
    C11,
    #[default]
    C17,
    C23,
}

#[derive(Clone, Debug)]
pub enum MacroOption {
    /// What follows `-D`: `NAME`, `NAME=BODY` or `NAME(PARAMETERS)=BODY`.
    Define(String),
    Undefine(String),
}

/// Where `#include` looks, in this order.
#[derive(Clone, Default)]
pub struct Headers {
    /// `-iquote`: only for `#include "..."`.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub user_dirs: Vec<PathBuf>,
    /// `-isystem`.
    pub system_dirs: Vec<PathBuf>,
    /// The names and texts of the compiler's own headers.
    pub embedded: &'static [(&'static str, &'static str)],
    /// Finds the C library's directories. That may take a process, so it is called at most once,
    /// and only for a header that is nowhere else.
    pub library_dirs: Option<Arc<dyn Fn() -> Vec<PathBuf> + Send + Sync>>,
    /// Added as a note when a `<header>` is not found and `library_dirs` gave nothing.
    pub missing_library_hint: Option<String>,
}

/// What [`crate::preprocess`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// `-E`.
    WithLineMarkers,
    /// `-E -P`.
    Plain,
    /// `-E -dM`.
    Macros,
}

impl Options {
    pub(crate) fn has_trigraphs(&self) -> bool {
        self.strict_iso && self.standard < Standard::C23
    }

    pub(crate) fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.platform == Platform::Gpu)
    }
}
