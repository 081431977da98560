//! Runs the tests of the `testsuite` crate on the compiler that was just built.

fn main() -> std::process::ExitCode {
    minicc_testsuite::main(env!("CARGO_BIN_EXE_minicc").as_ref(), minicc::tools::find)
}
