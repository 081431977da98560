//! A strict simulator of AMDGCN assembly.
//!
//! It runs assembly text, from any compiler, starting in the state that the kernel's descriptor
//! asks for. Where hardware would go on with a stale or arbitrary value, it stops and says why.
//! It shares no table with the back end, so that one misreading of the hardware cannot pass both.
//!
//! `text` reads the assembly, `instruction` decodes it with the help of `alu` and `memory`, and
//! `dispatch` runs the waves under the eye of `checks`.

mod alu;
mod checks;
mod chip;
mod dispatch;
mod instruction;
mod kernel;
mod memory;
mod registers;
mod text;
mod wave;

use crate::launch::Launch;
use std::fmt;

/// What a launch cost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statistics {
    pub chip: &'static str,
    /// Executed by all the waves together, waits and hints aside.
    pub instructions: u64,
    pub vgprs: usize,
    pub sgprs: usize,
    pub lds_bytes: u64,
    /// For each lane.
    pub scratch_bytes: u64,
    /// How many waves of this launch one SIMD can hold.
    pub occupancy: usize,
}

/// Why the simulator stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub message: String,
    /// The line of the assembly, from 1, and its text.
    pub statement: Option<(u32, String)>,
    /// The file and line that the assembly's `.loc` directives give for that statement.
    pub source: Option<(String, u32)>,
}

/// Runs the launch, and leaves the results in it. It stops after `step_limit` instructions.
pub fn simulate(assembly: &str, launch: &mut Launch, step_limit: u64) -> Result<Statistics, Fault> {
    dispatch::run(&text::Assembly::read(assembly)?, launch, step_limit)
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { message, statement: None, source: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.statement {
            Some((line, text)) => write!(f, "\n  at line {line} of the assembly: {text}"),
            None => Ok(()),
        }
    }
}
