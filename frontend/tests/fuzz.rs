//! Fuzzes the front end: the preprocessor and the parser with the suite's own C files, slightly
//! damaged, and the later stages with operands of every type. Whatever it is given, it must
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

fn fuzz(name: &str, generate: impl Fn(&mut TestRng) -> String) {
    let chosen = std::env::var("MINICC_SEEDS").ok().and_then(|range| {
        let (first, last) = range.split_once("..")?;
        Some(first.parse().ok()?..=last.parse().ok()?)
    });
    let (mut failures, mut compiled) = (Vec::new(), 0);
    for seed in chosen.unwrap_or(SEEDS) {
        let text = generate(&mut TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &[seed.to_le_bytes(); 4].concat(),
        ));
        match std::panic::catch_unwind(|| {
            check(&text, if seed % 4 == 0 { Platform::Gpu } else { Platform::ArmLinux })
        }) {
            Ok(did_compile) => compiled += u64::from(did_compile),
            Err(_) => {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{seed}.c"));
                std::fs::write(&path, text).unwrap();
                failures.push(path);
            }
        }
    }
    assert!(failures.is_empty(), "these broke the front end: {failures:#?}");
    println!("{compiled} compiled");
    assert!(compiled > 0, "nothing reached lowering");
}

#[test]
fn damaged_programs_compile_or_are_refused() {
    let corpus = corpus();
    fuzz("mutant", |random| mutant(&corpus, random));
}

const DECLARATIONS: &str = "
    typedef short V __attribute__((vector_size(8))); typedef float W __attribute__((vector_size(16)));
    typedef struct { int bits : 3; unsigned long long wide : 40; char a[3]; float f; } S;
    typedef union { int i; float f; } U; typedef struct { char a, b; } P; typedef struct {} Z; enum E { K = 2 };
    S make(void); void none(); int any(int, ...); extern struct unknown unknown; extern void nothing; const S fixed = { 1, 2 };
    #define LOCALS _Bool b; signed char c; long long l; __fp16 h; __bf16 g; double d; int *p; void *q; enum E e; V v; W w; U u; Z z; \\
        float _Complex x; _Complex char y; volatile S s; _Atomic short ai; _Atomic float af; _Atomic P ap; int *_Atomic aq; \\
        int vla[n][n]; register int r; __builtin_va_list list;
";

/// In these, `@` stands for an expression and `$` for a type.
#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    "n", "b", "c", "l", "h", "g", "d", "p", "q", "e", "v", "w", "u", "z", "x", "y", "s", "ai", "af", "ap", "aq", "vla", "r", "list", "0", "1",
    "-1", "2.5", "3i", "K", "\"s\"", "s.bits", "s.wide", "s.a", "make()", "make().a", "make().bits", "none", "none()", "unknown", "nothing",
    "fixed", "fixed.wide", "*p", "v[n]", "w[1]", "&ai", "&af", "&ap", "&aq", "&l", "&c", "&&end", "threadIdx",
];

#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@ + @", "@ - @", "@ * @", "@ / @", "@ % @", "@ << @", "@ ^ @", "@ < @", "@ == @", "@ && @", "@, @", "@ ? @ : @", "@ ?: @", "@ = @",
    "@ += @", "@ -= @", "@ /= @", "@ >>= @", "@ |= @", "@++", "--@", "-@", "~@", "!@", "*@", "&@", "@[@]", "__real__ @", "__imag__ @ = @",
    "($)@", "($){ @ }", "($){ @, @ }", "sizeof @", "_Alignof(@)", "any(@, @)", "none(@)", "({ @; })", "({ $ t = @; t; })",
    "({ static $ t = @; t; })", "({ static $ t = { @, @ }; 0; })", "({ __auto_type t = @; t; })", "({ typeof(@) t[2] = { [0 ... 1] = @ }; })",
    "({ switch (@) case 1: goto *@; })", "({ while (@) return @; })", "({ asm(\"\" : \"+r\"(@) : \"g\"(@)); })", "({ asm(\"\" : \"=m\"(@) : \"m\"(@)); })",
    "__builtin_va_arg(list, $)", "__builtin_clz(@)", "__builtin_isnan(@)", "__builtin_isless(@, @)", "__builtin_mul_overflow(@, @, &@)",
    "__builtin_add_overflow_p(@, @, @)", "__builtin_memcpy(@, @, 4)", "__builtin_memset(&@, 0, 2)", "__builtin_expect(@, @)", "__builtin_abs(@)",
    "__builtin_fmaf16(@, @, @)", "__builtin_conj(@)", "__builtin_complex(@, @)", "__builtin_shuffle(@, @)", "__builtin_convertvector(@, $)",
    "__builtin_alloca(@)", "__atomic_load_n(&@, @)", "__atomic_store_n(&@, @, 0)", "__atomic_exchange(&@, &@, &@, 5)", "__atomic_fetch_sub(&@, @, 0)",
    "__atomic_nand_fetch(&@, @, 5)", "__atomic_compare_exchange_n(&@, &@, @, 0, 5, 5)", "__sync_val_compare_and_swap(&@, @, @)",
    "__atomic_exchange_n(&@, @, 5)", "__sync_lock_release(&@)", "atomicMin(&@, @)", "__shfl_up(@, @, 32)", "max(@, @)",
];

const TYPES: &[&str] = &[
    "void",
    "_Bool",
    "char",
    "long long",
    "half",
    "double",
    "int *",
    "enum E",
    "V",
    "W",
    "S",
    "U",
    "P",
    "Z",
    "double _Complex",
    "_Atomic P",
    "const int",
];

fn fill(form: &str, depth: u32, random: &mut TestRng) -> String {
    let mut text = String::new();
    for character in form.chars() {
        let choices = match character {
            '$' => TYPES,
            '@' if depth > 0 && random.random_ratio(1, 3) => FORMS,
            '@' => OPERANDS,
            _ => {
                text.push(character);
                continue;
            }
        };
        let filled =
            fill(choices[random.random_range(0..choices.len())], depth.saturating_sub(1), random);
        text += &if character == '@' { format!("({filled})") } else { filled };
    }
    text
}

#[test]
fn any_operands_compile_or_are_refused() {
    fuzz("operands", |random| {
        let form = FORMS[random.random_range(0..FORMS.len())];
        let context = ["(#);", "if (#) none();", "any(0, (#));"][random.random_range(0..3)];
        let function = format!("$ f(int n, ...) {{ LOCALS {} end:; }}", context.replace('#', form));
        DECLARATIONS.to_owned() + &fill(&function, 2, random)
    });
}
