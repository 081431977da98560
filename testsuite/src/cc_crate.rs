//! Rust's `cc` crate, which build scripts use, makes an archive with minicc.

use crate::harness::{ARM, Harness, Outcome, Workspace, repository};
use libtest_mimic::Trial;
use std::path::Path;
use std::sync::Arc;

/// A Rust target, the prefix of its GNU tools, and the profile that its objects must be marked with.
const TARGETS: [(&str, &str, &str); 2] = [
    ("armv7-unknown-linux-gnueabi", "arm-linux-gnueabi", "Application"),
    ("thumbv7m-none-eabi", "arm-none-eabi", "Microcontroller"),
];

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let tools = [ARM, &["arm-none-eabi-gcc"]].concat();
    let trial = |target: (&'static str, _, _)| {
        let minicc = harness.bin().join("minicc");
        let name = format!("cc-crate/{}", target.0);
        harness.trial(name, &tools, move |workspace| build(workspace, &minicc, target))
    };
    TARGETS.map(trial).into()
}

fn build(
    workspace: &Workspace,
    minicc: &Path,
    (target, gnu, profile): (&str, &str, &str),
) -> Outcome {
    let project = repository("testsuite/tests/builds/project");
    let mut build = cc::Build::new();
    // Cargo tells a build script these, through the environment.
    build.target(target).host("x86_64-unknown-linux-gnu").opt_level(2).debug(true);
    build.out_dir(workspace.path("")).cargo_metadata(false).cargo_warnings(false);
    build.compiler(minicc).archiver(format!("{gnu}-ar")).warnings_into_errors(true);
    build.files(["scale.c", "twice.S"].map(|name| project.join(name)));
    assert!(build.try_get_compiler()?.is_like_gnu());
    assert!(build.is_flag_supported("-ffp-contract=off")?);
    assert!(!build.is_flag_supported("-fsanitize=address")?);
    build.try_compile("scale")?;

    let attributes = workspace.run(&format!("{gnu}-readelf -A libscale.a"))?;
    assert_eq!(attributes.matches(profile).count(), 2, "{attributes}");
    if target.contains("linux") {
        let mut run = workspace.command(["minicc", "--run", "-O2"]);
        let printed = crate::harness::output(run.arg(project.join("main.c")).arg("libscale.a"))?;
        assert_eq!(String::from_utf8_lossy(&printed), "optimized 4.5 42\n");
    }
    Ok(())
}
