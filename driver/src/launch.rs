//! `--run` and `--interpret` for a GPU: runs the launch that a kernel's comment describes.

use crate::error::{Error, Result, cannot};
use crate::files::{self, DATA, STANDARD_STREAM};
use crate::unit::Unit;
use minicc_frontend::{Compiled, KernelParam};
use minicc_mid::ir::{self, Function, Loc, Passed};
use minicc_runner::amdgcn::{self, Fault, Statistics};
use minicc_runner::cuda::{self, Timing};
use minicc_runner::launch::{CommentError, Element, Launch, Parameter, Signature};
use std::fs;
use std::path::Path;

/// Ends an endless loop within a minute or so.
const DEFAULT_STEP_LIMIT: u64 = 1_000_000_000;

/// A run's figures: in words, and by name for `stats.json`.
type Figures = (String, Vec<(&'static str, u64)>);

/// Returns the exit status.
pub fn run(unit: &mut Unit) -> Result<i32> {
    let cli = &unit.session.cli;
    if unit.path == STANDARD_STREAM {
        return Err("a kernel to be run must be in a file, not on standard input".into());
    }
    let step_limit = cli.kernel.step_limit.unwrap_or(DEFAULT_STEP_LIMIT);
    let source = files::read(unit.path)?;
    let (launch, (text, numbers)) = if cli.interpret {
        let compiled = unit.optimize()?;
        let kernels = signatures(&compiled);
        if kernels.is_empty() {
            return unit.interpret(&compiled.module);
        }
        let mut launch = read_launch(unit, &source, Some(kernels))?;
        let steps = launch.interpret(&compiled.module, step_limit);
        let steps = steps.map_err(|error| unit.report(error))?;
        (launch, (format!("interpreted in {steps} steps"), vec![("steps", steps)]))
    } else if unit.session.target.is_nvptx() {
        let (mut launch, ptx) = launch_and_code(unit, &source)?;
        let timing = cuda::run(&ptx, &mut launch)?;
        (launch, timing_figures(timing))
    } else {
        let (mut launch, assembly) = launch_and_code(unit, &source)?;
        let simulated = amdgcn::simulate(&assembly, &mut launch, step_limit);
        (launch, figures(simulated.map_err(|fault| report_fault(unit, &source, &assembly, fault))?))
    };
    if let Some(folder) = &cli.kernel.dump {
        dump(unit, folder, &launch, &numbers)?;
    }
    let summary = format!("{}{}: {text}\n", launch.summary(), launch.kernel);
    files::write(STANDARD_STREAM.as_ref(), &[&launch.printed, summary.as_bytes()].concat(), DATA)
        .map(|()| 0)
}

/// With `--code` only the comment is read, so the source need not be one that minicc compiles.
fn launch_and_code(unit: &mut Unit, source: &[u8]) -> Result<(Launch, String)> {
    if let Some(path) = &unit.session.cli.kernel.other_code {
        let assembly = String::from_utf8_lossy(&files::read(path)?).into_owned();
        return Ok((read_launch(unit, source, None)?, assembly));
    }
    let compiled = unit.parse()?;
    let launch = read_launch(unit, source, Some(signatures(&compiled)))?;
    Ok((launch, unit.generate(compiled.module)?))
}

fn read_launch(unit: &mut Unit, source: &[u8], kernels: Option<Vec<Signature>>) -> Result<Launch> {
    let folder = unit.path.parent().unwrap_or(Path::new(""));
    let checked =
        Launch::parse(source, &unit.session.cli.kernel.launch, folder).and_then(|launch| {
            kernels.as_ref().map_or(Ok(()), |kernels| launch.check(kernels)).map(|()| launch)
        });
    checked.or_else(|CommentError { offset, message, kernel }| {
        let error = report_at(unit, source, offset.unwrap_or(0), message);
        let kernels = kernels.map_or_else(|| unit.parse().map(|all| signatures(&all)), Ok)?;
        let named = kernels.iter().find(|each| Some(&each.name) == kernel.as_ref());
        if let Some(example) = named.or(kernels.first()).and_then(Signature::example) {
            eprintln!("note: this launch comment fits the kernel; adjust its sizes:\n{example}");
        }
        Err(error)
    })
}

fn signatures(compiled: &Compiled) -> Vec<Signature> {
    let signature = |function: &Function| {
        let name = compiled.module.symbols[function.symbol].name.clone();
        let declared = compiled.kernels.iter().find(|kernel| kernel.name == name);
        let parameters = function.signature.params.iter().enumerate().map(|(index, &passed)| {
            parameter(index, passed, declared.and_then(|kernel| kernel.params.get(index)))
        });
        Some(Signature {
            parameters: parameters.collect(),
            max_threads: function.kernel?.max_threads,
            name,
        })
    };
    compiled.module.functions.iter().filter_map(signature).collect()
}

/// IR text has no `declared` parameters.
fn parameter(index: usize, passed: Passed, declared: Option<&KernelParam>) -> Parameter {
    let name = declared.map(|it| it.name.clone()).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| format!("arg{index}"));
    let element = declared.and_then(|it| it.element).map(|(ty, signed)| Element { ty, signed });
    match passed {
        Passed::Scalar(ty) => {
            let signed = element.is_none_or(|element| element.signed);
            Parameter::Scalar { name, element: Element { ty, signed } }
        }
        Passed::Pointer => {
            Parameter::Pointer { name, element, is_const: declared.is_some_and(|it| it.is_const) }
        }
        Passed::Aggregate { .. } => Parameter::Aggregate { name },
    }
}

fn figures(statistics: Statistics) -> Figures {
    let Statistics { chip, instructions, vgprs, sgprs, lds_bytes, scratch_bytes, occupancy } =
        statistics;
    let text = format!(
        "{instructions} instructions on {chip}; {vgprs} VGPRs, {sgprs} SGPRs, {lds_bytes} bytes of \
         LDS, {scratch_bytes} bytes of scratch; {occupancy} waves a SIMD"
    );
    let numbers = vec![
        ("instructions", instructions),
        ("vgprs", vgprs as u64),
        ("sgprs", sgprs as u64),
        ("lds_bytes", lds_bytes),
        ("scratch_bytes", scratch_bytes),
        ("occupancy", occupancy as u64),
    ];
    (text, numbers)
}

fn timing_figures(timing: Timing) -> Figures {
    let Timing { device, nanoseconds, bytes_moved, registers, shared_bytes, local_bytes } = timing;
    let (microseconds, bandwidth) =
        (nanoseconds as f64 / 1e3, bytes_moved as f64 / nanoseconds.max(1) as f64);
    let text = format!(
        "{microseconds:.1} microseconds on {device}, {bandwidth:.1} GB/s; {registers} registers, \
         {shared_bytes} bytes of shared memory, {local_bytes} bytes of local memory"
    );
    let numbers = vec![
        ("nanoseconds", nanoseconds),
        ("bytes_moved", bytes_moved),
        ("registers", registers),
        ("shared_bytes", shared_bytes),
        ("local_bytes", local_bytes),
    ];
    (text, numbers)
}

/// Nothing is written if a file would replace an input.
fn dump(unit: &Unit, folder: &Path, launch: &Launch, numbers: &[(&str, u64)]) -> Result {
    let fields: Vec<_> =
        numbers.iter().map(|(name, value)| format!("\"{name}\": {value}")).collect();
    let mut outputs =
        vec![(folder.join("stats.json"), format!("{{{}}}\n", fields.join(", ")).into())];
    for buffer in launch.buffers() {
        outputs.push((folder.join(&buffer.name).with_extension("bin"), buffer.bytes.clone()));
        outputs.push((folder.join(&buffer.name).with_extension("npy"), buffer.to_npy()?));
    }
    for (path, _) in &outputs {
        unit.protect(path)?;
        files::protect(launch.buffers().filter_map(|buffer| buffer.file.as_deref()), path)?;
    }
    fs::create_dir_all(folder).map_err(cannot("make", folder))?;
    outputs.iter().try_for_each(|(path, contents)| files::write(path, contents, DATA))
}

fn report_fault(
    unit: &mut Unit,
    source: &[u8],
    assembly: &str,
    Fault { message, statement, source: place }: Fault,
) -> Error {
    match place {
        Some((file, line)) if Path::new(&file).file_name() == unit.path.file_name() => {
            let before = source.split_inclusive(|&byte| byte == b'\n').take(line as usize - 1);
            let start: usize = before.map(<[u8]>::len).sum();
            report_at(
                unit,
                source,
                source.len() - source[start..].trim_ascii_start().len(),
                message,
            );
        }
        Some((file, line)) => eprintln!("{}:{line}: error: {message}", file.escape_debug()),
        None => {
            let is_ours = unit.session.cli.kernel.other_code.is_none();
            let line = statement.as_ref().filter(|_| is_ours);
            let loc = line.and_then(|&(line, _)| noted_location(assembly, line));
            unit.report(ir::Error::new(loc.unwrap_or_default(), message));
        }
    }
    if let Some((line, text)) = statement {
        eprintln!("note: at line {line} of the assembly: {text}");
    }
    Error::Reported
}

/// Where the back end says that the instruction on this line came from.
fn noted_location(assembly: &str, line: u32) -> Option<Loc> {
    let (_, number) = assembly.lines().nth(line as usize - 1)?.rsplit_once("; loc ")?;
    number.parse().ok().map(Loc)
}

/// The front end's locations count bytes after line splicing, so the text is registered afresh.
fn report_at(unit: &mut Unit, source: &[u8], offset: usize, message: String) -> Error {
    let start = unit.sources.add_file(unit.path, source.to_vec());
    unit.report(ir::Error::new(start.map_or(Loc(0), |start| Loc(start.0 + offset as u32)), message))
}
