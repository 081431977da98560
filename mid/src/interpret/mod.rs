//! The interpreter: the meaning of the IR, as a program that runs it.
//!
//! It accepts a module at any stage of optimization or legalization, so it can tell which pass
//! changed what a program does. Pure operations go to [`crate::fold`]. Whatever the IR leaves
//! undefined, such as an access outside an object, stops the run with a located error.
//!
//! A [`Machine`] holds what threads share. Each thread keeps its own call stack as data, so that it
//! can pause at a barrier, and so that deep recursion costs no host stack.

mod arguments;
mod calls;
mod execute;
mod grid;
mod memory;
mod thread;

pub use arguments::Arguments;
pub use grid::Grid;
pub use memory::{Memory, Object};

use crate::ir::{Align, Data, Error, Function, Linkage, Module, Symbol, SymbolData, SymbolKind};
use crate::ir::{Type, Value, Variable};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use thread::{Pause, Thread};

/// Supplies the functions and variables that a module uses and does not define.
pub trait Library {
    /// Runs the function `name`. An error says what went wrong; the caller adds where.
    fn call(
        &mut self,
        name: &str,
        arguments: Arguments,
        memory: &mut Memory,
    ) -> Result<Outcome, String>;

    /// The address of the variable `name`, if the library has one.
    fn variable(&mut self, name: &str, memory: &mut Memory) -> Option<u64>;
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// With the bits of the result, or zero if there is none.
    Return(u64),
    /// The whole program ends, with this status.
    Exit(i32),
}

pub struct Machine<'a> {
    pub memory: Memory,
    module: &'a Module,
    library: &'a mut dyn Library,
    addresses: SecondaryMap<Symbol, u64>,
    functions: FxHashMap<u64, Code<'a>>,
    /// Those that each function uses, once it has run.
    constants: SecondaryMap<Symbol, Option<Vec<Value>>>,
    /// The arguments of the edge that is being taken.
    in_transit: Vec<u64>,
    steps: u64,
    step_limit: u64,
}

/// What lies at a function's address.
#[derive(Clone, Copy)]
enum Code<'a> {
    Defined(&'a Function),
    External(&'a str),
}

impl<'a> Machine<'a> {
    /// Lays out the module's variables. Runs stop after `step_limit` instructions in all.
    pub fn new(
        module: &'a Module,
        library: &'a mut dyn Library,
        step_limit: u64,
    ) -> Result<Self, Error> {
        let mut machine = Self {
            memory: Memory::new(module.pointer),
            module,
            library,
            addresses: SecondaryMap::new(),
            functions: FxHashMap::default(),
            constants: SecondaryMap::new(),
            in_transit: Vec::new(),
            steps: 0,
            step_limit,
        };
        machine.place_symbols()?;
        for variable in &module.variables {
            let loc = module.symbols[variable.symbol].loc;
            machine.initialize(variable).map_err(|message| Error::new(loc, message))?;
        }
        Ok(machine)
    }

    /// Runs `function` to its end on one thread.
    pub fn call(&mut self, function: &'a Function, arguments: &[u64]) -> Result<Outcome, Error> {
        let mut thread = Thread::default();
        self.start(&mut thread, function, arguments)?;
        match self.run(&mut thread)? {
            Pause::Ended(outcome) => Ok(outcome),
            _ => Err(Error::new(thread.loc(), "only a kernel's threads can wait for each other")),
        }
    }

    /// How many instructions and terminators have run, on all threads.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    fn place_symbols(&mut self) -> Result<(), Error> {
        let module = self.module;
        for function in &module.functions {
            let address = self.place(&module.symbols[function.symbol], 0, "the function")?;
            self.addresses[function.symbol] = address;
            self.functions.insert(address, Code::Defined(function));
        }
        for variable in &module.variables {
            let symbol = &module.symbols[variable.symbol];
            self.addresses[variable.symbol] = self.place(symbol, variable.size, "the variable")?;
        }
        for &(alias, target) in &module.aliases {
            self.addresses[alias] = self.addresses[target];
        }
        for (symbol, data) in &module.symbols {
            if self.addresses[symbol] == 0 && data.linkage != Linkage::Weak {
                self.addresses[symbol] = self.place_external(data)?;
            }
        }
        Ok(())
    }

    /// A missing definition is an error only once the program uses it.
    fn place_external(&mut self, symbol: &'a SymbolData) -> Result<u64, Error> {
        if symbol.kind == SymbolKind::Function {
            let address = self.place(symbol, 0, "the function")?;
            self.functions.insert(address, Code::External(&symbol.name));
            return Ok(address);
        }
        match self.library.variable(&symbol.name, &mut self.memory) {
            Some(address) => Ok(address),
            None => self.place(symbol, 0, "the undefined variable"),
        }
    }

    fn place(&mut self, symbol: &SymbolData, size: u64, what: &str) -> Result<u64, Error> {
        let named = if symbol.kind == SymbolKind::Shared { Object::Shared } else { Object::Named };
        let object = named(format!("{what} '{}'", symbol.name));
        let placed = self.memory.allocate(size, symbol.align, object);
        placed.map_err(|message| Error::new(symbol.loc, message))
    }

    fn initialize(&mut self, variable: &Variable) -> Result<(), String> {
        let base = self.addresses[variable.symbol];
        for (offset, data) in &variable.contents {
            match data {
                Data::Bytes(bytes) => self.memory.write(base + offset, bytes)?,
                Data::Address(symbol, addend) => {
                    let address = self.addresses[*symbol].wrapping_add_signed(*addend);
                    self.memory.store(base + offset, self.module.pointer, address)?;
                }
            }
        }
        let kind = self.module.symbols[variable.symbol].kind;
        if matches!(kind, SymbolKind::ReadOnly | SymbolKind::Constant) {
            self.memory.protect(base);
        }
        Ok(())
    }
}

/// The function that `module` defines under `name`.
pub fn find_function<'a>(module: &'a Module, name: &str) -> Option<&'a Function> {
    module.functions.iter().find(|function| module.symbols[function.symbol].name == name)
}

/// What `Alloca` and the argument area promise.
const STACK_ALIGN: Align = Align::of(Type::I64);
