//! The GPU's `<math.h>`: each function's error, and that every chip and flag gives the same bits.
//!
//! The reference is the `libm` crate in double. `MINICC_MATH_SAMPLES=N` takes more samples, and
//! prints the largest error that each function showed.

use super::{Build, FAST, STRICT, prepare};
use crate::harness::{Harness, Outcome, Workspace};
use libtest_mimic::Trial;
use std::sync::Arc;
use std::{env, fs};

const USUAL_SAMPLES: u64 = 2048;

/// A call, its error bound in units in the last place, and the true value.
type Function = (&'static str, f64, fn(f64, f64) -> f64);

/// Correctly rounded but for a sliver: the function works in double.
const NEARLY_EXACT: f64 = 0.501;

const FUNCTIONS: &[Function] = &[
    ("expf(x)", 1.1, |x, _| libm::exp(x)),
    ("exp2f(x)", 1.2, |x, _| libm::exp2(x)),
    ("exp10f(x)", NEARLY_EXACT, |x, _| libm::exp10(x)),
    ("expm1f(x)", NEARLY_EXACT, |x, _| libm::expm1(x)),
    ("logf(x)", 1.0, |x, _| libm::log(x)),
    ("log2f(x)", 2.0, |x, _| libm::log2(x)),
    ("log10f(x)", NEARLY_EXACT, |x, _| libm::log10(x)),
    ("log1pf(x)", NEARLY_EXACT, |x, _| libm::log1p(x)),
    ("powf(x, y)", NEARLY_EXACT, libm::pow),
    ("cbrtf(x)", NEARLY_EXACT, |x, _| libm::cbrt(x)),
    ("hypotf(x, y)", NEARLY_EXACT, libm::hypot),
    ("sinf(x)", 1.7, |x, _| libm::sin(x)),
    ("cosf(x)", 1.7, |x, _| libm::cos(x)),
    ("tanf(x)", NEARLY_EXACT, |x, _| libm::tan(x)),
    ("asinf(x)", NEARLY_EXACT, |x, _| libm::asin(x)),
    ("acosf(x)", NEARLY_EXACT, |x, _| libm::acos(x)),
    ("atanf(x)", NEARLY_EXACT, |x, _| libm::atan(x)),
    ("atan2f(x, y)", NEARLY_EXACT, libm::atan2),
    ("sinhf(x)", NEARLY_EXACT, |x, _| libm::sinh(x)),
    ("coshf(x)", NEARLY_EXACT, |x, _| libm::cosh(x)),
    ("tanhf(x)", 1.5, |x, _| libm::tanh(x)),
    ("erff(x)", 1.1, |x, _| libm::erf(x)),
    ("fmodf(x, y)", 0.0, libm::fmod),
    ("ldexpf(x, -130)", 0.5, |x, _| libm::ldexp(x, -130)),
    ("frexpf(x, &(int){0})", 0.0, |x, _| libm::frexp(x).0),
    ("floorf(x)", 0.0, |x, _| x.floor()),
    ("ceilf(x)", 0.0, |x, _| x.ceil()),
    ("truncf(x)", 0.0, |x, _| x.trunc()),
    ("roundf(x)", 0.0, |x, _| x.round()),
    ("rintf(x)", 0.0, |x, _| x.round_ties_even()),
    ("floor(x)", 0.0, |x, _| x.floor()),
    ("round(x)", 0.0, |x, _| x.round()),
    // Here the reference is itself rounded, and off by up to one unit.
    ("exp(x)", 1.0, |x, _| libm::exp(x)),
    ("log(x)", 1.0, |x, _| libm::log(x)),
];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let trial = |function: &'static Function| {
        harness.trial(format!("kernels/math/{}", name(function.0)), &[], move |workspace| {
            check(workspace, function)
        })
    };
    FUNCTIONS.iter().map(trial).collect()
}

fn name(call: &str) -> &str {
    call.split('(').next().unwrap_or(call)
}

fn check(workspace: &Workspace, &(call, bound, reference): &Function) -> Outcome {
    let asked = env::var("MINICC_MATH_SAMPLES").ok().map(|text| text.parse()).transpose()?;
    let (blocks, is_single) =
        (asked.unwrap_or(USUAL_SAMPLES).div_ceil(256), name(call).ends_with('f'));
    let source =
        include_str!("math.c").replace("BLOCKS", &blocks.to_string()).replace("CALL", call);
    prepare(
        workspace,
        source.replace("REAL", if is_single { "float" } else { "double" }).as_bytes(),
    )?;

    let mut first = None;
    let fast = Build::all("minicc", FAST).last();
    for build in Build::all("minicc", STRICT).skip(1).chain(fast) {
        build.compile(workspace)?;
        workspace.run("minicc -target gpu --run k.c --code k.s --dump .")?;
        let bytes = fs::read(workspace.path("samples.bin"))?;
        let numbers = bytes.as_chunks().0.iter().map(|&bits| f64::from_le_bytes(bits));
        let bits: Vec<_> =
            numbers.map(|x| if x.is_nan() { f64::NAN } else { x }.to_bits()).collect();
        if *first.get_or_insert_with(|| bits.clone()) != bits {
            return Err(format!("{build:?} gives other bits than the first build").into());
        }
    }

    let samples = first.unwrap_or_default();
    let errors = samples.as_chunks::<3>().0.iter().map(|sample| {
        let [x, y, got] = sample.map(f64::from_bits);
        (error(got, reference(x, y), is_single), x, y)
    });
    let (worst, x, y) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("there are no samples")?;
    let report = format!("{call} is off by {worst:.4} units at x = {x:e}, y = {y:e}");
    if asked.is_some() {
        println!("{report}");
    }
    if worst <= bound { Ok(()) } else { Err(report.into()) }
}

/// In units in the last place of the true value. A wrong sign is infinitely wrong, even of a zero.
fn error(got: f64, want: f64, is_single: bool) -> f64 {
    let (digits, lowest, rounded) = match is_single {
        true => (f32::MANTISSA_DIGITS, f32::MIN_EXP, f64::from(want as f32)),
        false => (f64::MANTISSA_DIGITS, f64::MIN_EXP, want),
    };
    if (got.is_nan() && want.is_nan()) || (got.is_infinite() && got == rounded) {
        return 0.0;
    } else if got.is_nan() || !want.is_finite() || got.is_sign_negative() != want.is_sign_negative()
    {
        return f64::INFINITY;
    }
    let exponent = if want == 0.0 { lowest } else { libm::frexp(want).1.max(lowest) };
    libm::ldexp((got - want).abs(), digits as i32 - exponent)
}
