//! Functions that do one operation inline, so that it can be verified as a routine of the library is.

use super::reference::{
    Answer, Routine, Value, arithmetic, comparison, conversion, format, from_integer, number,
    routine,
};
use crate::harness::{Outcome, Workspace};
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use std::cmp::Ordering::{self, Equal, Less};

/// The C of each function, and what it must compute.
type Inlined = Vec<(String, Routine)>;

/// A name, a spelling in C, and a meaning.
type Operator<From, To> = (&'static str, &'static str, fn(From) -> To);

/// With few bits and with many, and powers of two from both ends of half's range.
const CONSTANTS: [&str; 8] = ["1.5", "-7.25", "0.1", "1000.3", "0x1p-14", "0.5", "2.0", "0x1p15"];

/// Compiles the functions to `inlined.o`, and gives their meanings.
pub fn build(workspace: &Workspace) -> Outcome<Vec<Routine>> {
    let mut all = [
        of_format::<Half>("_Float16", "h"),
        of_format::<Single>("float", "f"),
        of_format::<Double>("double", "d"),
    ]
    .into_iter()
    .flatten()
    .collect::<Inlined>();
    all.extend(mixed());
    // Being called from a loop is what makes a function worth the size.
    let calls: String = (all.iter().map(|it| &it.1))
        .map(|it| format!("{}({});\n", it.names[0], ["0"; 2][..it.operands.len()].join(", ")))
        .collect();
    let functions: String =
        all.iter().map(|it| format!("__attribute__((noinline)) {}\n", it.0)).collect();
    workspace.write(
        "inlined.c",
        format!("{functions}void repeat(int n) {{ while (n--) {{\n{calls}}} }}\n"),
    )?;
    // There are more of them than one file may have inline.
    let compile = "minicc -O2 -verify-each -disable-pass=ration-float inlined.c";
    let text = workspace.run(&format!("{compile} -emit-ir -stop-after=inline-float -o -"))?;
    let bodies = text.split("\nfunction ").filter(|body| body.starts_with("@inline_"));
    let expanded = bodies
        .filter(|body| {
            body.contains(" rare:") || !(body.contains(" = f") || body.contains("itofp"))
        })
        .count();
    if expanded != all.len() {
        return Err(format!("only {expanded} of {} operations are inline", all.len()).into());
    }
    workspace.run(&format!("{compile} -c -o inlined.o"))?;
    Ok(all.into_iter().map(|it| it.1).collect())
}

fn of_format<F: Float + Send + Sync + 'static>(ty: &str, letter: &str) -> Inlined {
    let mut all = Inlined::new();
    let operations: [Operator<[F; 2], F>; 3] = [
        ("add", "+", |[a, b]| (a + b).value),
        ("sub", "-", |[a, b]| (a - b).value),
        ("mul", "*", |[a, b]| (a * b).value),
    ];
    for (word, sign, operation) in operations {
        let name = format!("inline_{letter}{word}");
        all.push((
            format!("{ty} {name}({ty} a, {ty} b) {{ return a {sign} b; }}"),
            arithmetic(&name, operation),
        ));
        for (index, text) in CONSTANTS.into_iter().enumerate() {
            let (name, constant) = (
                format!("{name}_{index}"),
                F::from_str_r(text, Round::NearestTiesToEven).expect("it is a number").value,
            );
            let reference = move |[a]: [u64; 1]| Some(operation([number(a), constant]).to_bits());
            let source = format!("{ty} {name}({ty} a) {{ return a {sign} ({ty}){text}; }}");
            all.push((
                source,
                routine(
                    &name,
                    [Value::Float(format::<F>())],
                    Answer::Float(format::<F>()),
                    reference,
                ),
            ));
        }
    }
    // In a loop of its own, an addition may have a copy of the code for each order of its operands.
    let name = format!("inline_{letter}add_in_loop");
    let body = format!(
        "{ty} sum; volatile {ty} term = b; do sum = a + term; while (rounds > 1); return sum;"
    );
    all.push((
        format!("{ty} {name}({ty} a, {ty} b) {{ volatile int rounds = 1; {body} }}"),
        arithmetic(&name, |[a, b]: [F; 2]| (a + b).value),
    ));
    let comparisons: [Operator<Option<Ordering>, i32>; 3] = [
        ("eq", "==", |order| (order == Some(Equal)).into()),
        ("lt", "<", |order| (order == Some(Less)).into()),
        ("le", "<=", |order| order.is_some_and(Ordering::is_le).into()),
    ];
    for (word, sign, verdict) in comparisons.into_iter().filter(|_| F::BITS < 64) {
        let name = format!("inline_{letter}cmp{word}");
        all.push((
            format!("int {name}({ty} a, {ty} b) {{ return a {sign} b; }}"),
            comparison::<F>(&name, Answer::Bits(32), verdict),
        ));
    }
    all
}

fn mixed() -> [(String, Routine); 6] {
    let widen = |bits| FloatConvert::<Single>::convert(number::<Half>(bits), &mut false).value;
    let product = move |[a, b]: [u64; 2]| Some((widen(a) * widen(b)).value.to_bits());
    [
        ("float inline_h2f(_Float16 a) { return a; }", conversion::<Half, Single>("inline_h2f")),
        ("_Float16 inline_f2h(float a) { return a; }", conversion::<Single, Half>("inline_f2h")),
        ("float inline_i2f(int a) { return a; }", from_integer::<Single>("inline_i2f", 32, true)),
        (
            "float inline_ui2f(unsigned a) { return a; }",
            from_integer::<Single>("inline_ui2f", 32, false),
        ),
        (
            "__bf16 inline_twice(__bf16 a) { return a + a; }",
            arithmetic("inline_twice", |[a]: [BFloat; 1]| (a + a).value),
        ),
        (
            "float inline_wide_product(_Float16 a, _Float16 b) { return (float)a * b; }",
            routine(
                "inline_wide_product",
                [Value::Float(format::<Half>()); 2],
                Answer::Float(format::<Single>()),
                product,
            ),
        ),
    ]
    .map(|(source, routine)| (source.into(), routine))
}
