//! The simulator on small pieces of assembly, written with `|` between instructions.

mod arithmetic;
mod checks;

use minicc_runner::amdgcn::{Fault, simulate};
use minicc_runner::launch::Launch;
use std::path::Path;

/// A kernel whose body finds the address of `words` in `s[2:3]`, and its thread's number in `v0`.
fn assembly(body: &str) -> String {
    include_str!("kernel.s").replace("BODY", &body.replace(" | ", "\n"))
}

/// The same for gfx1100.
fn rdna_assembly(body: &str) -> String {
    let own = ".amdhsa_wavefront_size32 1\n.amdhsa_user_sgpr_count 15";
    assembly(body).replace("gfx942", "gfx1100").replace(".amdhsa_accum_offset 24", own)
}

/// Runs `assembly` on one block, and gives the buffer as it is afterwards.
fn run(assembly: &str, threads: u32, words: &[u32]) -> Result<Vec<u32>, Fault> {
    let length = words.len();
    let comment = format!(
        "/* kernel k\ncheck grid=1,1,1 block={threads},1,1\narg words out u32[{length}] */"
    );
    let mut launch = Launch::parse(comment.as_bytes(), "check", Path::new("")).unwrap();
    launch.arguments[0].bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    simulate(assembly, &mut launch, 100_000)?;
    Ok(launch.arguments[0].elements().map(|bits| bits as u32).collect())
}
