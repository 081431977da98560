//! Fuzzes the front end with the suite's own C files, slightly damaged. Whatever it is given, it must
//! either produce IR that verifies or report an error with a location, and never panic.
//!
//! `MINICC_SEEDS=1..100000` tries other seeds, as in the rest of the suite.

use minicc_frontend::{
    Headers, Listing, Options, Platform, Severity, SourceMap, compile, preprocess,
};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::ops::RangeInclusive;
use std::path::Path;

const SEEDS: RangeInclusive<u64> = 1..=3000;

/// Beside the files' own words, those that tend to find edges.
#[rustfmt::skip]
const SPICE: &[&str] = &[
    "0", "-1", "0x7fffffff", "0xffffffffffffffff", "1e999", "1.5", "2i", "\"\"", "L\"x\"", "'", "\\", "\n#", "##", "/*", "\u{e9}",
    "void", "const", "volatile", "_Atomic", "_Complex", "_Bool", "static", "extern", "typedef", "register", "double", "long long",
    "[]", "[0]", "[failures]", "{}", "()", "...", "sizeof", "(void)", "(void)0", "(struct {}){}", "main", "&", "*", "struct unknown",
    "__attribute__((vector_size(8)))", "__attribute__((packed))", "__attribute__((aligned(32)))", "__VA_OPT__(", "_Pragma(",
];

fn corpus() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testsuite/tests");
    let folders =
        ["c", "preprocess", "diagnostics"].map(|name| std::fs::read_dir(root.join(name)).unwrap());
    let mut paths: Vec<_> =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "c"));
    paths.sort();
    let check = std::fs::read_to_string(root.join("c/inputs/check.h")).unwrap();
    let code = |path| {
        let text =
            std::fs::read_to_string(path).unwrap().replace("#include \"inputs/check.h\"", &check);
        text.split_inclusive('\n').filter(|line| !line.starts_with("//")).collect()
    };
    paths.iter().map(code).collect()
}

fn is_word(piece: &str) -> bool {
    piece.starts_with(|c: char| c.is_alphanumeric() || c == '_')
}

/// Cuts text into words and single characters.
fn pieces(mut text: &str) -> Vec<&str> {
    std::iter::from_fn(|| {
        let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
        let piece;
        (piece, text) = text.split_at(word.max(text.chars().next()?.len_utf8()));
        Some(piece)
    })
    .collect()
}

fn mutant(corpus: &[String], random: &mut TestRng) -> String {
    let mut pick = |count: usize| random.random_range(0..count);
    let mut pieces = pieces(&corpus[pick(corpus.len())]);
    for _ in 0..=pick(3) {
        let (at, other) = (pick(pieces.len()), pick(pieces.len()));
        let next_word = |from: usize| {
            (from..pieces.len()).find(|&index| is_word(pieces[index])).unwrap_or(from)
        };
        let (word, other_word) = (next_word(at), next_word(other));
        match pick(8) {
            0 => pieces[at] = "",
            1 => pieces[at] = pieces[other],
            2 => _ = pieces.splice(word..word, [SPICE[pick(SPICE.len())], " "]),
            3 => {
                _ = pieces.splice(
                    at..at,
                    pieces[other..].iter().take(pick(20)).copied().collect::<Vec<_>>(),
                )
            }
            4 | 5 => pieces[word] = SPICE[pick(SPICE.len())],
            // One name for another usually still parses, and so reaches the later stages.
            _ => pieces[word] = pieces[other_word],
        }
    }
    pieces.concat()
}

/// Tells whether the text compiled.
fn check(text: &str, platform: Platform) -> bool {
    let headers = Headers { embedded: minicc_runtime::headers::HEADERS, ..Headers::default() };
    let mut options = Options { platform, headers, optimize: true, ..Options::default() };
    for switch in [
        "all",
        "no-error=int-conversion",
        "no-error=incompatible-pointer-types",
        "no-error=implicit-int",
        "no-error=implicit-function-declaration",
    ] {
        assert!(options.warnings.apply(switch));
    }
    let (path, mut sources) = (Path::new("mutant.c"), SourceMap::default());
    let outcome = compile(path, text.into(), &options, &mut sources);
    for diagnostic in &outcome.diagnostics {
        let rendered = sources.render(diagnostic, false);
        assert!(sources.position(diagnostic.loc).is_some(), "no location: {rendered}");
    }
    assert_eq!(
        outcome.product.is_none(),
        outcome.diagnostics.iter().any(|it| it.severity == Severity::Error)
    );
    let Some(compiled) = outcome.product else { return false };
    assert_eq!(minicc_mid::verify::verify(&compiled.module), Ok(()));
    assert!(
        preprocess(path, text.into(), &options, Listing::WithLineMarkers, &mut sources)
            .product
            .is_some()
    );
    true
}

#[test]
fn damaged_programs_compile_or_are_refused() {
    let chosen = std::env::var("MINICC_SEEDS").ok().and_then(|range| {
        let (first, last) = range.split_once("..")?;
        Some(first.parse().ok()?..=last.parse().ok()?)
    });
    let (corpus, mut failures, mut compiled) = (corpus(), Vec::new(), 0);
    for seed in chosen.unwrap_or(SEEDS) {
        let text = mutant(
            &corpus,
            &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat()),
        );
        match std::panic::catch_unwind(|| {
            check(&text, if seed % 4 == 0 { Platform::Gpu } else { Platform::ArmLinux })
        }) {
            Ok(did_compile) => compiled += u64::from(did_compile),
            Err(_) => {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{seed}.c"));
                std::fs::write(&path, text).unwrap();
                failures.push(path);
            }
        }
    }
    assert!(failures.is_empty(), "these broke the front end: {failures:#?}");
    assert!(compiled > 0, "no mutant reached lowering");
}
