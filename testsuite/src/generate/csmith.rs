//! csmith's random integer programs, judged by what gcc makes of them.

use super::expect;
use crate::harness::{Outcome, Workspace};

/// A csmith program that runs longer than this usually never ends.
const PATIENCE_SECONDS: u32 = 2;

/// The seeds of one test's substitutes lie this far apart, so that no two tests share a program.
const STRIDE: usize = 1_000_000;

const FLAGS: &str = "-w -I/usr/include/csmith x.c -lm";

pub fn check(workspace: &Workspace, seed: u64) -> Outcome {
    for seed in (seed..).step_by(STRIDE).take(10) {
        workspace.run(&format!("csmith --seed {seed} --max-funcs 5 --output x.c"))?;
        workspace.run(&format!("arm-linux-gnueabi-gcc -static {FLAGS} -o reference"))?;
        let reference =
            workspace.command_within(PATIENCE_SECONDS, ["qemu-arm", "reference"]).output()?;
        if reference.status.success() {
            let expected = String::from_utf8(reference.stdout)?;
            // Some seeds keep their variables in memory for a debugger, and are position-independent.
            let variant = if seed.is_multiple_of(3) { "-g -fPIC" } else { "" };
            return ["0", "2"].iter().try_for_each(|level| {
                expect(workspace, &format!("minicc -O{level} {variant} --run {FLAGS}"), &expected)
            });
        }
    }
    Err("none of ten programs ran to its end".into())
}
