//! Tests that run GPU code in the simulator, with the interpreter on unoptimized IR as the judge.

mod arrays;
pub mod generator;
mod half_division;
mod math;
mod ptx;
mod ptx_model;

use crate::generate::seeded;
use crate::harness::{Harness, Outcome, Workspace, repository};
use libtest_mimic::Trial;
use minicc_runner::amdgcn::simulate;
use minicc_runner::launch::Launch;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const CHIPS: [&str; 2] = ["gfx942", "gfx1100"];
const STRICT: &str = "-ffp-contract=off";
const FAST: &str = "-ffast-math";
const RANDOM_KERNELS: u64 = 24;

/// What the compilers must insert on each chip, and the report that its absence draws.
const PRECAUTIONS: [(&str, &str, &str); 4] = [
    ("gfx942", "s_waitcnt", "missing 's_waitcnt"),
    ("gfx942", "s_nop", "missing 's_nop"),
    ("gfx1100", "s_waitcnt", "missing 's_waitcnt"),
    ("gfx1100", "s_waitcnt_depctr", "missing 's_waitcnt_depctr"),
];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let mut trials = seeded(harness, "kernels/random", RANDOM_KERNELS, &[], run_random);
    trials.extend(seeded(
        harness,
        "kernels/assembled",
        RANDOM_KERNELS,
        &["llvm-mc"],
        assemble_random,
    ));
    trials.extend(seeded(harness, "kernels/arrays", RANDOM_KERNELS, &["llvm-mc"], run_arrays));
    trials.push(harness.trial("kernels/half-division", &[], |_| half_division::check()));
    trials.extend(math::trials(harness));
    trials.extend(ptx::trials(harness));
    for (compiler, tools) in [("minicc", &[][..]), ("clang", &["clang"])] {
        for path in benchmarks() {
            let name =
                format!("kernels/{compiler}/{}", path.file_stem().unwrap_or_default().display());
            trials
                .push(harness.trial(name, tools, move |workspace| {
                    run_benchmark(workspace, &path, compiler)
                }));
        }
        for (chip, mnemonic, report) in PRECAUTIONS {
            let name = format!("kernels/{compiler}/{chip}-without-{mnemonic}");
            let build = Build { compiler, chip, level: "-O2", floats: STRICT };
            trials.push(harness.trial(name, tools, move |workspace| {
                delete_each(workspace, build, mnemonic, report)
            }));
        }
    }
    trials
}

#[derive(Clone, Copy, Debug)]
struct Build {
    compiler: &'static str,
    chip: &'static str,
    level: &'static str,
    floats: &'static str,
}

impl Build {
    /// For each chip, and for minicc at two levels.
    fn all(compiler: &'static str, floats: &'static str) -> impl Iterator<Item = Self> {
        let levels: &[_] = if compiler == "clang" { &["-O3"] } else { &["-O0", "-O2"] };
        levels
            .iter()
            .flat_map(move |level| CHIPS.map(|chip| Self { compiler, chip, level, floats }))
    }

    /// Compiles `k.c` to `k.s`.
    fn compile(self, workspace: &Workspace) -> Outcome {
        let Self { compiler, chip, level, floats } = self;
        let mut target = format!("-target gpu -mcpu={chip} -verify-each");
        if compiler == "clang" {
            workspace
                .write("prelude.h", fs::read(repository("testsuite/bench/gpu/hip_prelude.h"))?)?;
            target = format!(
                "-x hip --cuda-device-only -nogpuinc -nogpulib -include prelude.h --offload-arch={chip} -munsafe-fp-atomics"
            );
        }
        workspace.run(&format!("{compiler} {target} {level} {floats} -S k.c -o k.s")).map(drop)
    }

    /// The assembler knows the encodings' limits, which the simulator does not.
    fn assemble(self, workspace: &Workspace) -> Outcome {
        let target = format!("-triple=amdgcn-amd-amdhsa -mcpu={}", self.chip);
        workspace
            .run(&format!("llvm-mc {target} --fatal-warnings -filetype=obj k.s -o k.o"))
            .map(drop)
    }

    /// Runs `k.c`, which must give the `expected` results.
    fn compare(self, workspace: &Workspace, expected: &Launch) -> Outcome {
        let context = |message: &str| format!("{self:?}: {message}");
        self.compile(workspace)?;
        let ran = workspace.run("minicc -target gpu --run k.c --code k.s --dump got");
        ran.map_err(|failure| context(failure.message().unwrap_or_default()))?;
        check_dump(workspace, expected, self.floats).map_err(|message| context(&message).into())
    }
}

/// Compares the buffers in the folder `got` with the `expected` ones.
fn check_dump(workspace: &Workspace, expected: &Launch, floats: &str) -> Result<(), String> {
    let tolerance = if floats == FAST { expected.fast } else { expected.strict };
    expected.buffers().try_for_each(|buffer| {
        let got = fs::read(workspace.path(format!("got/{}.bin", buffer.name)));
        tolerance.check(&got.map_err(|error| error.to_string())?, buffer)
    })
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

fn run_benchmark(workspace: &Workspace, path: &Path, compiler: &'static str) -> Outcome {
    let expected = judge(workspace, &fs::read(path)?)?;
    let mut builds = Build::all(compiler, STRICT).chain(Build::all(compiler, FAST));
    builds.try_for_each(|build| build.compare(workspace, &expected))
}

fn run_random(workspace: &Workspace, seed: u64) -> Outcome {
    let expected = judge(workspace, generator::kernel(seed).as_bytes())?;
    Build::all("minicc", STRICT).try_for_each(|build| build.compare(workspace, &expected))
}

fn assemble_random(workspace: &Workspace, seed: u64) -> Outcome {
    workspace.write("k.c", generator::kernel(seed))?;
    Build::all("minicc", STRICT)
        .try_for_each(|build| build.compile(workspace).and_then(|()| build.assemble(workspace)))
}

fn run_arrays(workspace: &Workspace, seed: u64) -> Outcome {
    let expected = judge(workspace, arrays::kernel(seed).as_bytes())?;
    for build in Build::all("minicc", STRICT).filter(|build| build.level == "-O2") {
        build.compare(workspace, &expected)?;
        build.assemble(workspace)?;
        // Its results have no judge, but it reaches other instructions.
        Build { floats: FAST, ..build }.compile(workspace)?;
        build.assemble(workspace)?;
    }
    Ok(())
}

/// Deletes in turn each `mnemonic` that a benchmark runs. A compiler must cover paths that this
/// launch does not take, so a few deletions do no harm; but most must draw the `report`.
fn delete_each(workspace: &Workspace, build: Build, mnemonic: &str, report: &str) -> Outcome {
    let (mut deleted, mut caught) = (0, 0);
    for path in benchmarks() {
        let launch = prepare(workspace, &fs::read(&path)?)?;
        build.compile(workspace)?;
        let assembly = fs::read_to_string(workspace.path("k.s"))?;
        let lines: Vec<_> = assembly.lines().collect();
        for at in
            (0..lines.len()).filter(|&at| lines[at].split_whitespace().next() == Some(mnemonic))
        {
            let run_with = |line| {
                let damaged = [&lines[..at], &[line], &lines[at + 1..]].concat().join("\n");
                simulate(&damaged, &mut launch.clone(), u64::MAX)
            };
            match run_with("") {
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
                Ok(_) if run_with("s_trap 2").is_ok() => continue,
                Ok(_) => {}
            }
            deleted += 1;
        }
    }
    if caught * 4 <= deleted * 3 {
        return Err(format!("the simulator caught only {caught} of {deleted} deletions").into());
    }
    Ok(())
}
