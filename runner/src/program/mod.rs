//! Interpreting a whole C program: `main`, its arguments, and a small C library.

mod library;

use library::CLibrary;
use minicc_mid::interpret::{Machine, Memory, Object, Outcome, find_function};
use minicc_mid::ir::{Error, Loc, Module};
use std::io::Write;

/// Runs `main` with the command line `argv`, and gives its exit status.
pub fn interpret(
    module: &Module,
    argv: &[String],
    stdout: &mut dyn Write,
    stderr: &mut dyn Write,
) -> Result<i32, Error> {
    let main = find_function(module, "main")
        .ok_or_else(|| Error::new(Loc::default(), "there is no function 'main' to run"))?;
    let mut library = CLibrary::new(stdout, stderr);
    let mut machine = Machine::new(module, &mut library, u64::MAX)?;
    let arguments = main_arguments(&mut machine.memory, argv)
        .map_err(|message| Error::new(module.symbols[main.symbol].loc, message))?;
    Ok(match machine.call(main, &arguments)? {
        Outcome::Return(bits) => bits as i32,
        Outcome::Exit(status) => status,
    })
}

/// `argc`, `argv` and an empty `envp`.
fn main_arguments(memory: &mut Memory, argv: &[String]) -> Result<[u64; 3], String> {
    let width = memory.pointer().bytes() as usize;
    let mut table = Vec::new();
    for word in argv {
        let text = [word.as_bytes(), &[0]].concat();
        let address = memory.place(&text, Object::Named("a command-line argument".to_owned()))?;
        table.extend(&address.to_le_bytes()[..width]);
    }
    let end = table.len();
    table.resize(end + width, 0);
    let address = memory.place(&table, Object::Named("'argv'".to_owned()))?;
    Ok([argv.len() as u64, address, address + end as u64])
}
