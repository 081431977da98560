//! Tests that run GPU code in the simulator, with the interpreter on unoptimized IR as the judge.

mod generator;

use crate::generate::seeded;
use crate::harness::{Harness, Outcome, Workspace, repository};
use libtest_mimic::Trial;
use minicc_runner::amdgcn::simulate;
use minicc_runner::launch::Launch;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const STRICT: &str = "-ffp-contract=off";
const FAST: &str = "-ffast-math";
const RANDOM_KERNELS: u64 = 32;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let mut trials = seeded(harness, "kernels/random", RANDOM_KERNELS, &[], run_random);
    trials.extend(seeded(
        harness,
        "kernels/assembled",
        RANDOM_KERNELS,
        &["llvm-mc"],
        assemble_random,
    ));
    for (compiler, tools) in [(Compiler::Minicc, &[][..]), (Compiler::Clang, &["clang"])] {
        for path in benchmarks() {
            let name = format!(
                "kernels/{}/{}",
                compiler.name(),
                path.file_stem().unwrap_or_default().display()
            );
            trials
                .push(harness.trial(name, tools, move |workspace| {
                    run_benchmark(workspace, &path, compiler)
                }));
        }
        for (mnemonic, report) in [("s_waitcnt", "missing 's_waitcnt"), ("s_nop", "missing 's_nop")]
        {
            let name = format!("kernels/{}/without-{mnemonic}", compiler.name());
            trials.push(harness.trial(name, tools, move |workspace| {
                delete_each(workspace, compiler, mnemonic, report)
            }));
        }
    }
    trials
}

#[derive(Clone, Copy)]
enum Compiler {
    Minicc,
    Clang,
}

impl Compiler {
    fn name(self) -> &'static str {
        match self {
            Self::Minicc => "minicc",
            Self::Clang => "clang",
        }
    }

    /// Compiles `k.c` to `k.s`.
    fn compile(self, workspace: &Workspace, options: &str) -> Outcome {
        let own = match self {
            Self::Minicc => "-target gpu -verify-each",
            Self::Clang => {
                workspace.write(
                    "prelude.h",
                    fs::read(repository("testsuite/bench/gpu/hip_prelude.h"))?,
                )?;
                "-x hip --cuda-device-only -nogpuinc -nogpulib -include prelude.h --offload-arch=gfx942 -munsafe-fp-atomics"
            }
        };
        workspace.run(&format!("{} {own} {options} -S k.c -o k.s", self.name())).map(drop)
    }
}

fn benchmarks() -> Vec<PathBuf> {
    let listing =
        fs::read_dir(repository("testsuite/bench/gpu/kernels")).expect("the benchmark kernels");
    let mut paths: Vec<_> = listing.map(|entry| entry.expect("a directory entry").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "c"));
    paths.sort();
    paths
}

/// Writes the kernel as `k.c`, and reads its launch.
fn prepare(workspace: &Workspace, source: &[u8]) -> Outcome<Launch> {
    workspace.write("k.c", source)?;
    Ok(Launch::parse(source, "check", Path::new("")).map_err(|error| error.message)?)
}

/// The launch with the results that it must have.
fn judge(workspace: &Workspace, source: &[u8]) -> Outcome<Launch> {
    let mut launch = prepare(workspace, source)?;
    workspace.run("minicc -target gpu -O0 --interpret k.c --dump want")?;
    for buffer in launch.arguments.iter_mut().filter(|argument| argument.direction.is_some()) {
        buffer.bytes = fs::read(workspace.path(format!("want/{}.bin", buffer.name)))?;
    }
    Ok(launch)
}

fn compare(workspace: &Workspace, compiler: Compiler, options: &str, expected: &Launch) -> Outcome {
    let context = |message: &str| format!("with {options}: {message}");
    compiler.compile(workspace, options)?;
    let ran = workspace.run("minicc -target gpu --run k.c --code k.s --dump got");
    ran.map_err(|failure| context(failure.message().unwrap_or_default()))?;
    let tolerance = if options.contains(FAST) { expected.fast } else { expected.strict };
    for buffer in expected.buffers() {
        let got = fs::read(workspace.path(format!("got/{}.bin", buffer.name)))?;
        tolerance.check(&got, buffer).map_err(|message| context(&message))?;
    }
    Ok(())
}

fn run_benchmark(workspace: &Workspace, path: &Path, compiler: Compiler) -> Outcome {
    let expected = judge(workspace, &fs::read(path)?)?;
    let levels: &[_] = match compiler {
        Compiler::Minicc => &["-O0", "-O2"],
        Compiler::Clang => &["-O3"],
    };
    let mut options =
        levels.iter().flat_map(|level| [STRICT, FAST].map(|floats| format!("{level} {floats}")));
    options.try_for_each(|options| compare(workspace, compiler, &options, &expected))
}

fn run_random(workspace: &Workspace, seed: u64) -> Outcome {
    let expected = judge(workspace, generator::kernel(seed).as_bytes())?;
    ["-O0", "-O2"]
        .iter()
        .try_for_each(|level| compare(workspace, Compiler::Minicc, level, &expected))
}

/// The assembler knows the encodings' limits, which the simulator does not.
fn assemble_random(workspace: &Workspace, seed: u64) -> Outcome {
    workspace.write("k.c", generator::kernel(seed))?;
    for level in ["-O0", "-O2"] {
        Compiler::Minicc.compile(workspace, level)?;
        workspace.run("llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 --fatal-warnings -filetype=obj k.s -o k.o")?;
    }
    Ok(())
}

/// Deletes each `mnemonic` of each benchmark in turn. A compiler must cover paths that this launch
/// does not take, so a few deletions do no harm; but most must draw the `report`.
fn delete_each(workspace: &Workspace, compiler: Compiler, mnemonic: &str, report: &str) -> Outcome {
    let (mut deleted, mut caught) = (0, 0);
    for path in benchmarks() {
        let launch = prepare(workspace, &fs::read(&path)?)?;
        compiler.compile(workspace, &format!("-O2 {STRICT}"))?;
        let assembly = fs::read_to_string(workspace.path("k.s"))?;
        let lines: Vec<_> = assembly.lines().collect();
        for at in (0..lines.len()).filter(|&at| lines[at].trim_start().starts_with(mnemonic)) {
            let damaged = [&lines[..at], &lines[at + 1..]].concat().join("\n");
            deleted += 1;
            match simulate(&damaged, &mut launch.clone(), u64::MAX) {
                Err(fault)
                    if fault.message.contains(report) || fault.message.starts_with("hazard") =>
                {
                    caught += 1
                }
                Err(fault) => {
                    return Err(
                        format!("{} without line {}: {fault}", path.display(), at + 1).into()
                    );
                }
                Ok(_) => {}
            }
        }
    }
    if caught * 4 <= deleted * 3 {
        return Err(format!("the simulator caught only {caught} of {deleted} deletions").into());
    }
    Ok(())
}
