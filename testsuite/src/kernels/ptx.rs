//! Tests of PTX. NVIDIA's assembler must accept it, and it must give the interpreter's results: in
//! the model, or with `MINICC_NVIDIA=1` on a real GPU.

use super::{FAST, STRICT, arrays, benchmarks, check_dump, generator, judge, ptx_model};
use crate::generate::{numeric, seeded};
use crate::harness::{Harness, Outcome, Workspace, switch};
use libtest_mimic::Trial;
use minicc_runner::launch::Launch;
use std::fs;
use std::sync::Arc;

const RANDOM_KERNELS: u64 = 6;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let mut trials =
        seeded(harness, "ptx/random", RANDOM_KERNELS, &["ptxas"], |workspace, seed| {
            check(workspace, generator::kernel(seed).as_bytes(), &[STRICT])
        });
    trials.extend(seeded(harness, "ptx/numeric", RANDOM_KERNELS, &["ptxas"], |workspace, seed| {
        check(workspace, numeric::program(seed).as_bytes(), &[STRICT])
    }));
    trials.extend(seeded(harness, "ptx/arrays", RANDOM_KERNELS, &["ptxas"], |workspace, seed| {
        check(workspace, arrays::kernel(seed).as_bytes(), &[STRICT])
    }));
    for path in benchmarks() {
        let name = format!("ptx/kernels/{}", path.file_stem().unwrap_or_default().display());
        let test = move |workspace: &Workspace| check(workspace, &fs::read(path)?, &[STRICT, FAST]);
        trials.push(harness.trial(name, &["ptxas"], test));
    }
    trials
}

fn check(workspace: &Workspace, source: &[u8], floats: &[&str]) -> Outcome {
    let expected = judge(workspace, source)?;
    for (level, floats) in floats.iter().flat_map(|&floats| [("-O0", floats), ("-O2", floats)]) {
        workspace.run(&format!("minicc -target nvptx {level} {floats} -w -verify-each -S k.c"))?;
        // The assembler need only accept it, which is quicker without optimizing.
        workspace.run("ptxas -arch sm_80 -O0 --warning-as-error --suppress-stack-size-warning k.ptx -o k.cubin")?;
        run(workspace, source, &expected)?;
        check_dump(workspace, &expected, floats)
            .map_err(|error| format!("{level} {floats}: {error}"))?;
    }
    Ok(())
}

/// Runs `k.ptx`, and leaves its buffers in `got`.
fn run(workspace: &Workspace, source: &[u8], launch: &Launch) -> Outcome {
    if switch("MINICC_NVIDIA") {
        return workspace
            .run("minicc -target nvptx -w --run k.c --code k.ptx --dump got")
            .map(drop);
    }
    let source = String::from_utf8_lossy(source);
    let from_launch = &source[source.find("/* kernel ").ok_or("there is no launch comment")?..];
    let comment = from_launch.split_inclusive("*/").next().unwrap_or_default();
    let model = ptx_model::to_c(&fs::read_to_string(workspace.path("k.ptx"))?, launch);
    workspace.write("model.c", format!("{comment}\n{model}"))?;
    workspace.run("minicc -target gpu -O1 -w --interpret model.c --dump got").map(drop)
}
