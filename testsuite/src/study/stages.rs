//! Random programs, taken through the compiler in unusual ways: by way of machine IR text, and with
//! only some of the optional steps.

use crate::generate::{compare, numeric, seeded};
use crate::harness::{Harness, Outcome, Workspace};
use crate::kernels::generator;
use crate::random::Rng;
use fancy_regex::Regex;
use libtest_mimic::Trial;
use std::sync::Arc;

const LEVELS: [&str; 3] = ["-O2", "-O0", "-Os"];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let groups = [
        seeded(harness, "generated/machine-text", 6, &[], machine_text),
        seeded(harness, "generated/bisect", 4, &[], bisect),
    ];
    groups.into_iter().flatten().collect()
}

/// After each pass, the text reads back as itself, and compiles to the same assembly.
fn machine_text(workspace: &Workspace, seed: u64) -> Outcome {
    let (target, program) = match seed % 2 {
        0 => ("arm", numeric::program(seed)),
        _ if seed % 4 == 1 => ("gpu", generator::kernel(seed)),
        _ => ("gpu -mcpu=gfx1100", generator::kernel(seed)),
    };
    workspace.write("x.c", program)?;
    let minicc = format!("minicc -w -target {target} {}", LEVELS[seed as usize / 2 % LEVELS.len()]);
    // A label holds the number of its function's symbol, which text does not keep.
    let numbers = Regex::new(r"(\.L[A-Za-z_]+)\d+")?;
    let plain = |assembly: &str| numbers.replace_all(assembly, "$1").into_owned();
    let passes = workspace.run(&format!("{minicc} -print-passes"))?;
    let passes: Vec<_> = passes.lines().skip_while(|&pass| pass != "select").collect();
    let pipes: String = passes.iter().map(|pass| format!(" -pipe-after={pass}:cat")).collect();
    let line = format!("{minicc}{pipes} -print-after=pipe,{} -S x.c -o -", passes.join(","));
    let output = workspace.command(line.split(' ')).output()?;
    let (assembly, dumps) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    if !output.status.success() {
        return Err(format!("{line}\n{}", dumps.rsplit("}\n").next().unwrap_or_default()).into());
    }
    let dumps: Vec<_> = dumps.split("; After ").filter_map(|dump| dump.split_once('\n')).collect();
    let mut piped = dumps.windows(2).filter(|pair| pair[1].0.starts_with("pipe"));
    assert_eq!(piped.clone().count(), passes.len(), "{line}");
    if let Some(pair) = piped.find(|pair| pair[0].1 != pair[1].1) {
        return compare(
            &format!("{minicc} x.c: the text after {}, read back", pair[0].0),
            pair[1].1,
            pair[0].1,
        );
    }
    compare(&line, &plain(&assembly), &plain(&workspace.run(&format!("{minicc} -S x.c -o -"))?))
}

/// Wherever the optional steps end, the program is right, and every pass that is left can take it.
fn bisect(workspace: &Workspace, seed: u64) -> Outcome {
    let expected = numeric::judge(workspace, seed)?;
    let mut rng = Rng::new(seed);
    for (target, run) in [("arm", "-stop-after=split-edges --interpret"), ("gpu", "--run")] {
        let options = format!("-target {target} -O2 -opt-bisect-limit");
        let listing = format!("minicc -w -S {options}=1000000 x.c");
        let steps = workspace
            .command(listing.split(' '))
            .output()?
            .stderr
            .split(|&byte| byte == b'\n')
            .count();
        for _ in 0..3 {
            let options = format!("{options}={}", rng.below(steps as u32));
            workspace.run(&format!("minicc -w -S -verify-each {options} x.c"))?;
            numeric::check(workspace, &format!("{options} {run}"), &expected)?;
        }
    }
    Ok(())
}
