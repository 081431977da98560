//! Random loops of fast-math arithmetic, whose values ARM code keeps unpacked.
//!
//! Each loop is also run in `double`, with a running bound on the error that the contract allows.

use crate::harness::{Outcome, Workspace, output};
use crate::random::Rng;
use std::fmt::Write;

const LOOPS: usize = 8;
const INPUTS: u32 = 4;
const CONSTANTS: [&str; 8] = ["0.5", "3", "-1.25", "0.1", "-0.7", "1", "0.999", "0x1p-14"];

pub fn check(workspace: &Workspace, seed: u64) -> Outcome {
    let mut rng = Rng::new(seed);
    let ty = ["SINGLE", "HALF", "BFLOAT"][seed as usize % 3];
    let bodies: String =
        (0..LOOPS).map(|index| format!("LOOP({index}, {})\n", body(&mut rng))).collect();
    workspace.write("loops.h", bodies)?;
    workspace.write("main.c", include_str!("relaxed.c"))?;
    // Regrouping would be allowed too, and has other bounds.
    let command =
        format!("minicc -O2 -verify-each -disable-pass=reassociate -D{ty} -DSEED={seed} main.c");
    let remarks = output(&mut workspace.command([
        "sh",
        "-c",
        &format!("{command} -Rpass=unpack-float -S 2>&1"),
    ]))?;
    if !String::from_utf8(remarks)?.contains("stays unpacked") {
        return Err("nothing was unpacked".into());
    }
    workspace.run(&format!("{command} --run")).map(drop)
}

/// Statements that compute the next `v0` and `v1` from those and from the inputs.
fn body(rng: &mut Rng) -> String {
    let mut text = String::new();
    let count = 4 + rng.below(10);
    let products = 1 + rng.below(4);
    for index in 2..count {
        let mut operand = |is_chained: bool| {
            let value = match rng.below(8) {
                _ if is_chained => format!("v{}", index - 1),
                0 => format!("NUMBER({})", rng.pick(&CONSTANTS)),
                1 if rng.one_in(2) => format!("WHOLE({})", rng.below(INPUTS)),
                1..4 => format!("INPUT({})", rng.below(INPUTS)),
                _ => format!("v{}", rng.below(index)),
            };
            if rng.one_in(5) { format!("NEGATE({value})") } else { value }
        };
        let (left, right) = (operand(true), operand(false));
        let operation =
            if rng.below(5) < products { "MULTIPLY" } else { rng.pick(&["ADD", "SUBTRACT"]) };
        _ = write!(text, "T v{index} = {operation}({left}, {right}); ");
    }
    let last = format!("v{}", count - 1);
    let carried = if rng.one_in(3) { format!("NEGATE({last})") } else { last };
    text + &format!("v0 = v{}; v1 = {carried};", 1 + rng.below(count - 1))
}
