//! The sources of the runtime library: soft float, the 16-bit formats and integer helpers.
//!
//! They are C and assembly, which minicc builds on first use. `docs/runtime.md` lists the
//! routines.

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../library/", $name)))),*] };
}

/// Each file's name and text. Every `.c` and `.s` file becomes one member of the archive.
pub const SOURCES: &[(&str, &str)] = embed![
    "float.c",
    "double.c",
    "integer.c",
    "fast-float.s",
    "fast-double.s",
    "fast-half.s",
    "divmod.s",
    "routine.inc",
    "arithmetic.h",
    "convert.h",
    "fma.h",
    "format.h",
    "routine.h",
    "routines.h"
];
