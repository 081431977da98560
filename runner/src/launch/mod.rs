//! One run of a kernel: its grid, its arguments, and afterwards its results.
//!
//! A launch is read from a comment in the kernel's source, which `docs/kernels.md` describes.

mod comment;
mod element;
mod fill;
mod npy;
pub(crate) mod printed;
mod results;
mod signature;

pub use comment::CommentError;
pub use element::Element;
pub use results::Tolerance;
pub use signature::{Parameter, Signature};

use minicc_mid::interpret::{
    Arguments, Grid, Library, Machine, Memory, Object, Outcome, find_function,
};
use minicc_mid::ir::{Error, Function, Loc, Module};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    pub grid: Grid,
    pub arguments: Vec<Argument>,
    /// What a build must meet by default, and with `-ffast-math`.
    pub strict: Tolerance,
    pub fast: Tolerance,
    /// What the kernel has printed.
    pub printed: Vec<u8>,
    /// Where the comment starts in the source.
    offset: usize,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    pub element: Element,
    /// `None` for a scalar.
    pub direction: Option<Direction>,
    pub bytes: Vec<u8>,
    /// The `.npy` file that filled it.
    pub file: Option<PathBuf>,
    /// Only a buffer from a `.npy` file has more than one axis.
    shape: Vec<u64>,
    /// Where its line starts in the source.
    offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    InOut,
    Out,
}

/// Where a launch's data lies on the device.
pub(crate) struct Uploaded {
    /// The bits that each parameter receives.
    pub values: Vec<u64>,
    pub printf_buffer: u64,
}

impl Launch {
    /// Runs the launch on the IR, and gives the number of steps.
    pub fn interpret(&mut self, module: &Module, step_limit: u64) -> Result<u64, Error> {
        let missing =
            || Error::new(Loc::default(), format!("there is no kernel '{}'", self.kernel));
        let kernel = find_function(module, &self.kernel).ok_or_else(missing)?;
        let located = |message| Error::new(module.symbols[kernel.symbol].loc, message);
        let mut library = NoLibrary;
        let mut machine = Machine::new(module, &mut library, step_limit)?;
        let uploaded = self
            .upload(&mut machine.memory, module.functions.iter().any(Function::prints))
            .map_err(located)?;
        machine.launch(kernel, self.grid, &uploaded.values, uploaded.printf_buffer)?;
        self.download(&machine.memory, &uploaded).map_err(located)?;
        Ok(machine.steps())
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|argument| argument.direction.is_some())
    }

    pub(crate) fn upload(&self, memory: &mut Memory, prints: bool) -> Result<Uploaded, String> {
        let upload = |argument: &Argument| {
            let Some(direction) = argument.direction else {
                return Ok(argument.elements().next().unwrap_or(0));
            };
            let name = Object::Named(format!("the buffer '{}'", argument.name));
            let address = memory.place(&argument.bytes, name)?;
            if direction == Direction::In {
                memory.protect(address);
            }
            Ok(address)
        };
        let values = self.arguments.iter().map(upload).collect::<Result<_, String>>()?;
        Ok(Uploaded { values, printf_buffer: printed::allocate(memory, prints)? })
    }

    pub(crate) fn download(&mut self, memory: &Memory, uploaded: &Uploaded) -> Result<(), String> {
        for (argument, &address) in self.arguments.iter_mut().zip(&uploaded.values) {
            if argument.direction.is_some() {
                let bytes = memory.read(address, argument.bytes.len() as u64);
                argument.bytes.copy_from_slice(bytes.expect("no kernel can free a buffer"));
            }
        }
        self.printed = printed::read(memory.rest(uploaded.printf_buffer)?)?;
        Ok(())
    }
}

/// A kernel is linked with nothing.
struct NoLibrary;

impl Library for NoLibrary {
    fn call(&mut self, name: &str, _: Arguments, _: &mut Memory) -> Result<Outcome, String> {
        Err(format!("'{name}' is not defined, and a kernel can call no library"))
    }

    fn variable(&mut self, _: &str, _: &mut Memory) -> Option<u64> {
        None
    }
}

impl Argument {
    /// The bits of each element.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        let little_endian =
            |bytes: &[u8]| bytes.iter().rfold(0, |bits, &b| bits << 8 | u64::from(b));
        self.bytes.chunks_exact(self.element.bytes()).map(little_endian)
    }

    /// The size of the parameter that receives it.
    pub(crate) fn passed_bytes(&self) -> usize {
        if self.direction.is_some() { size_of::<u64>() } else { self.element.bytes() }
    }
}
