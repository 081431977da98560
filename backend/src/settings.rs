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
    pub print_after: Vec<String>,
    pub print_after_all: bool,
    pub stop_after: Option<String>,
    /// If there are any, these passes run instead of the pipeline.
    pub run_passes: Vec<String>,
    pub verify_each: bool,
    /// The most threads to use. Without it, the number of processors.
    pub threads: Option<NonZero<usize>>,
}

impl Settings {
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
            print_after: Vec::new(),
            print_after_all: false,
            stop_after: None,
            run_passes: Vec::new(),
            verify_each: false,
            threads: None,
        }
    }
}
