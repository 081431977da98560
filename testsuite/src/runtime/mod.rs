//! Verifies the runtime library as ARM code under qemu, against an exact reference.
//!
//! With `MINICC_THOROUGH=1` each routine gets ten million cases instead of a sample, and the
//! narrowing of float to 16 bits and the arithmetic of half get all 2^32.

mod inlined;
mod reference;

use crate::harness::{ARM, Harness, Outcome, Workspace, output, switch};
use crate::random::{Format, Rng, mask};
use libtest_mimic::Trial;
use reference::{Answer, Routine, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Arc;

const SAMPLE: usize = 10_000;
const THOROUGH: usize = 10_000_000;
/// How many cases one run of qemu gets.
const BATCH: usize = 1_000_000;

/// These take addresses, so `tests/runtime/unaligned.c` tests them.
const TESTED_ELSEWHERE: &[&str] =
    &["__aeabi_uread4", "__aeabi_uread8", "__aeabi_uwrite4", "__aeabi_uwrite8"];

type HostOperation = fn(f64, f64) -> f64;

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let family = |(name, routines): (_, Vec<_>)| {
        harness
            .trial(format!("routines/{name}"), ARM, move |workspace| verify(workspace, &routines))
    };
    let mut trials: Vec<_> = reference::families().map(family).into();
    trials.push(harness.trial("routines/inlined", ARM, |workspace| {
        verify(workspace, &inlined::build(workspace)?)
    }));
    trials.push(harness.trial(
        "routines/symbols",
        &["arm-linux-gnueabi-gcc", "arm-none-eabi-gcc"],
        check_symbols,
    ));
    let operations: [(_, HostOperation); _] = [
        ("__minicc_hadd", |a, b| a + b),
        ("__minicc_hmul", |a, b| a * b),
        ("__minicc_hdiv", |a, b| a / b),
        ("inline_hadd", |a, b| a + b),
        ("inline_hmul", |a, b| a * b),
    ];
    trials.extend(operations.map(|(name, operation)| {
        harness.trial(format!("routines/pairs/{name}"), ARM, move |workspace| {
            if name.starts_with("inline") {
                inlined::build(workspace)?;
            }
            verify_pairs(workspace, name, operation)
        })
    }));
    trials
}

fn build_caller<'a>(workspace: &Workspace, names: impl Iterator<Item = &'a str>) -> Outcome {
    workspace
        .write("routines.h", names.map(|name| format!("ROUTINE({name})\n")).collect::<String>())?;
    workspace.write("caller.c", include_str!("caller.c"))?;
    let build =
        "arm-linux-gnueabi-gcc -O2 -fno-builtin -static -march=armv7ve -mthumb caller.c -o caller";
    let archive = workspace.run("minicc -print-libgcc-file-name")?;
    let inlined = Some(workspace.path("inlined.o")).filter(|object| object.exists());
    output(workspace.command(build.split(' ')).args(inlined).arg(archive.trim())).map(drop)
}

fn verify(workspace: &Workspace, routines: &[Routine]) -> Outcome {
    build_caller(
        workspace,
        routines.iter().flat_map(|routine| &routine.names).map(String::as_str),
    )?;
    let thorough = switch("MINICC_THOROUGH");
    let mut rng = Rng::new(1);
    for routine in routines {
        for (index, name) in routine.names.iter().enumerate() {
            // The other names are aliases, for which a sample shows that they are the right ones.
            let count =
                if thorough && index == 0 { THOROUGH } else { SAMPLE / (1 + 9 * index.min(1)) };
            if let [Value::Float(Format { width: 16, .. })] = routine.operands[..] {
                compare(
                    workspace,
                    routine,
                    name,
                    &(0..1 << 16).map(|x| [x, 0, 0]).collect::<Vec<_>>(),
                )?;
                continue;
            }
            for _ in 0..count.div_ceil(BATCH) {
                let cases: Vec<_> =
                    (0..count.min(BATCH)).map(|_| operands(&mut rng, &routine.operands)).collect();
                compare(workspace, routine, name, &cases)?;
            }
        }
        let narrows = matches!(routine.result, Answer::Float(Format { width: 16, .. }));
        if thorough && narrows && routine.operands == [Value::Float(Format::SINGLE)] {
            sweep(workspace, routine)?;
        }
    }
    Ok(())
}

fn operands(rng: &mut Rng, kinds: &[Value]) -> [u64; 3] {
    let mut values = [0; 3];
    for (value, kind) in values.iter_mut().zip(kinds) {
        *value = match *kind {
            Value::Float(format) => rng.awkward_float(format),
            Value::Integer(width) => rng.awkward_integer(width),
            Value::ShiftCount => rng.below(64).into(),
        };
    }
    // The common paths are for numbers of moderate size, and a sum's for two that are not far apart.
    if let Value::Float(format) = kinds[0]
        && rng.one_in(2)
    {
        let reach = rng.pick(&[1, 4, 32]).min(format.bias() - 1);
        for value in &mut values[..kinds.len()] {
            let exponent = (format.bias() + rng.between(-reach..=reach)) as u64;
            let fraction = if rng.one_in(2) { *value } else { rng.awkward_integer(64) };
            *value = *value & format.sign()
                | exponent << format.fraction_bits
                | fraction & mask(format.fraction_bits);
        }
    }
    // Independent operands rarely cancel, or have a nearly exact quotient or root.
    if let Value::Float(format) = kinds[0]
        && rng.one_in(3)
    {
        let [a, b, _] = values;
        let (at, related) = match kinds.len() {
            1 => (0, reference::product(format, a, a)),
            2 if rng.one_in(2) => (0, b),
            2 => (0, reference::product(format, a, b)),
            _ => (2, reference::product(format, a, b)),
        };
        let nudged = related.wrapping_add(rng.between(-2..=2) as u64) & mask(format.width);
        values[at] = nudged ^ rng.bits() & format.sign();
    }
    values
}

/// The six words of arguments. A 16-bit float comes with rubbish above it, as the EABI allows.
fn registers(kinds: &[Value], values: [u64; 3]) -> [u32; 6] {
    let (mut words, mut next) = ([0; 6], 0);
    for (kind, value) in kinds.iter().zip(values) {
        let width = match *kind {
            Value::Float(Format { width, .. }) | Value::Integer(width) => width,
            Value::ShiftCount => 32,
        };
        let value =
            if width == 16 { value | value.wrapping_mul(0x9e37_79b9) & 0xffff_0000 } else { value };
        words[next..next + 2].copy_from_slice(&[value as u32, (value >> 32) as u32]);
        next += width.div_ceil(32) as usize;
    }
    words
}

fn compare(workspace: &Workspace, routine: &Routine, name: &str, cases: &[[u64; 3]]) -> Outcome {
    let sent: Vec<_> = cases
        .iter()
        .map(|&case| registers(&routine.operands, case).map(u32::to_le_bytes))
        .collect();
    workspace.write("operands", sent.as_flattened().as_flattened())?;
    let results = output(
        workspace
            .command(["qemu-arm", "caller", name])
            .stdin(File::open(workspace.path("operands"))?),
    )?;
    let (results, _) = results.as_chunks::<20>();
    if results.len() != cases.len() {
        return Err(
            format!("{name} gave {} results for {} cases", results.len(), cases.len()).into()
        );
    }
    for ((&case, sent), result) in cases.iter().zip(&sent).zip(results) {
        let returned = *result.first_chunk::<16>().expect("four registers");
        let got = match routine.result {
            Answer::Flags if returned != sent[..4].as_flattened() => {
                return Err(format!("{name} changes r0-r3").into());
            }
            Answer::Flags => (result[19] >> 5 & 3).into(),
            _ => u128::from_le_bytes(returned),
        };
        judge(routine, name, case, got)?;
    }
    Ok(())
}

fn judge(routine: &Routine, name: &str, case: [u64; 3], got: u128) -> Outcome {
    let Some(expected) = (routine.reference)(case) else { return Ok(()) };
    let width = match routine.result {
        Answer::Float(format) if format.is_nan(got as u64) && format.is_nan(expected as u64) => {
            return Ok(());
        }
        Answer::Float(Format { width, .. }) | Answer::Bits(width) => width,
        Answer::Flags => 2,
    };
    let [got, expected] = [got, expected].map(|bits| bits & u128::MAX >> (128 - width));
    if got == expected {
        return Ok(());
    }
    Err(format!("{name}{:x?} gives {got:x}, not {expected:x}", &case[..routine.operands.len()])
        .into())
}

/// Rounding is monotonic, and the NaNs lie above all numbers. So a range of operands of one sign
/// and one result is right if its two ends are.
fn sweep(workspace: &Workspace, routine: &Routine) -> Outcome {
    let name = &routine.names[0];
    let ranges = String::from_utf8(output(
        &mut workspace.command_within(0, ["qemu-arm", "caller", name, "sweep"]),
    )?)?;
    let mut covered = 0;
    for line in ranges.lines() {
        let numbers = line.split(' ').map(str::parse).collect::<Result<Vec<u64>, _>>()?;
        for end in &numbers[..2] {
            judge(routine, name, [*end, 0, 0], numbers[2].into())?;
        }
        covered += numbers[1] - numbers[0] + 1;
    }
    if covered == 1 << 32 {
        Ok(())
    } else {
        Err(format!("the sweep covered {covered} operands").into())
    }
}

fn verify_pairs(workspace: &Workspace, name: &str, operation: HostOperation) -> Outcome {
    build_caller(workspace, [name].into_iter())?;
    let step = if switch("MINICC_THOROUGH") { 1 } else { 1531 };
    let command = ["qemu-arm", "caller", name, "pairs", &step.to_string()];
    let hashes = String::from_utf8(output(&mut workspace.command_within(0, command))?)?;
    let (mut hashes, expected) = (hashes.lines(), reference::half_arithmetic(operation));
    for a in (0..=u16::MAX).step_by(step) {
        let hash = (0..=u16::MAX)
            .fold(0, |hash: u32, b| (hash ^ u32::from(expected(a, b))).wrapping_mul(16777619));
        if hashes.next() != Some(&hash.to_string()) {
            return Err(format!("{name}({a:#x}, b) is wrong for some b").into());
        }
    }
    Ok(())
}

/// The library defines just the routines that are verified, needs no other, and displaces each of
/// libgcc's object files either wholly or not at all.
fn check_symbols(workspace: &Workspace) -> Outcome {
    let routines = reference::families().into_iter().flat_map(|(_, routines)| routines);
    let mut verified: BTreeSet<_> = routines.flat_map(|routine| routine.names).collect();
    verified.extend(TESTED_ELSEWHERE.iter().map(|&name| name.into()));
    for (target, gcc) in [
        ("arm", "arm-linux-gnueabi-gcc"),
        ("thumbv7m-none-eabi", "arm-none-eabi-gcc -mcpu=cortex-m3"),
    ] {
        let minicc = format!("minicc -target {target}");
        let defined: BTreeSet<_> =
            symbols(workspace, &minicc, "--defined-only")?.into_values().flatten().collect();
        let mut faults: Vec<_> = defined.symmetric_difference(&verified).cloned().collect();
        faults.extend(
            symbols(workspace, &minicc, "--undefined-only")?
                .into_values()
                .flatten()
                .filter(|name| !defined.contains(name)),
        );
        for member in symbols(workspace, gcc, "--defined-only")?
            .values()
            .filter(|member| !member.is_disjoint(&defined))
        {
            // minicc has no use for ARM's other half format, and libgcc's IEEE conversions are right.
            faults.extend(
                member.difference(&defined).filter(|name| !name.ends_with("_alternative")).cloned(),
            );
        }
        if !faults.is_empty() {
            return Err(format!("for {target}, these are missing or unverified: {faults:?}").into());
        }
    }
    Ok(())
}

/// The global symbols of each member of a compiler's runtime library.
fn symbols(
    workspace: &Workspace,
    compiler: &str,
    which: &str,
) -> Outcome<BTreeMap<String, BTreeSet<String>>> {
    let archive = workspace.run(&format!("{compiler} -print-libgcc-file-name"))?;
    let listing =
        output(&mut workspace.command(["arm-linux-gnueabi-nm", "-APg", which, archive.trim()]))?;
    let mut members = BTreeMap::<_, BTreeSet<_>>::new();
    for (member, rest) in
        String::from_utf8(listing)?.lines().filter_map(|line| line.split_once("]: "))
    {
        members.entry(member.into()).or_default().extend(rest.split(' ').next().map(String::from));
    }
    Ok(members)
}
