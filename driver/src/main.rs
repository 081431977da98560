//! The `minicc` command.

mod heap;

use minicc_mid::meter::Counted;
use minicc_mid::parallel::DEEP_STACK;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: Counted<heap::Allocator> = Counted(heap::Allocator);

fn main() -> ExitCode {
    // Exiting from the thread saves unmapping its stack.
    let work = || std::process::exit(minicc::main(std::env::args_os()));
    match std::thread::Builder::new().stack_size(DEEP_STACK).spawn(work) {
        Ok(thread) => std::panic::resume_unwind(thread.join().expect_err("only a panic returns")),
        Err(error) => {
            eprintln!("minicc: error: cannot reserve 1 GiB of addresses for the stack: {error}");
            ExitCode::FAILURE
        }
    }
}
