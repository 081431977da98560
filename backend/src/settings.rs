//! What the command line decides about one compilation.

use crate::Target;
use std::num::NonZero;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    O0,
    O1,
    O2,
    Os,
}

impl Level {
    pub const ALL: [Level; 4] = [Level::O0, Level::O1, Level::O2, Level::Os];

    /// Without `-O`: `cc` does not optimize, and GPU compilers do.
    pub fn default_for(target: Target) -> Level {
        if target.is_gpu() { Level::O2 } else { Level::O0 }
    }
}

/// Where code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// At the address that the linker chose.
    Fixed,
    /// `-fPIE`: anywhere, but its own definitions are final.
    MovableProgram,
    /// `-fPIC`: anywhere, and another library may replace what it exports.
    SharedLibrary,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub target: Target,
    pub level: Level,
    /// On ARM, computes half through float at every level.
    pub promote_half: bool,
    /// Gives each function, or each variable, a section of its own, for the linker to drop.
    pub function_sections: bool,
    pub data_sections: bool,
    pub placement: Placement,
    /// On ARM, tells a debugger how to unwind each frame.
    pub describe_frames: bool,
    /// For ARM's build attributes. Code that says neither links with code that says either.
    pub short_enums: Option<bool>,
    /// Ends each GPU instruction with the comment `; loc N`, so that a fault in it can be located.
    pub note_locations: bool,
    /// Puts notes between the lines of assembly, which say where each came from. No assembler reads them.
    pub note_origins: bool,
    pub disabled_passes: Vec<String>,
    pub verify_each: bool,
    /// The most threads to use. Without it, the number of processors.
    pub threads: Option<NonZero<usize>>,
    /// Nothing more will be compiled, so freeing the code piece by piece would only waste time.
    pub exits_soon: bool,
}

impl Settings {
    pub(crate) fn disables(&self, pass: &str) -> bool {
        self.disabled_passes.iter().any(|name| name == pass)
    }

    pub fn new(target: Target, level: Level) -> Self {
        Self {
            target,
            level,
            promote_half: false,
            function_sections: false,
            data_sections: false,
            placement: Placement::Fixed,
            describe_frames: false,
            short_enums: None,
            note_locations: false,
            note_origins: false,
            disabled_passes: Vec::new(),
            verify_each: false,
            threads: None,
            exits_soon: false,
        }
    }
}
