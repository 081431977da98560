//! The `minicc` command.

use std::process::ExitCode;

/// The front end recurses as deeply as the source nests. Only the pages that are touched cost.
const STACK_BYTES: usize = 1 << 30;

fn main() -> ExitCode {
    // Exiting from the thread saves unmapping its stack.
    let work = || std::process::exit(minicc::main(std::env::args_os().skip(1)));
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
        Ok(thread) => std::panic::resume_unwind(thread.join().expect_err("only a panic returns")),
        Err(error) => {
            eprintln!("minicc: error: cannot reserve 1 GiB of addresses for the stack: {error}");
            ExitCode::FAILURE
        }
    }
}
