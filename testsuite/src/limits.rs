//! Input that is broken, or far past any limit.
//!
//! The compiler must either succeed, or exit with status 1, say where the fault is and leave no
//! output. It runs under a cap on memory. What is plainly invalid must be refused, and what lies
//! within the minimum limits of C17 5.2.4.1 must be accepted.

use crate::harness::{Harness, Outcome, Workspace};
use crate::random::Rng;
use fancy_regex::Regex;
use libtest_mimic::Trial;
use std::sync::Arc;

const DEEP: usize = 100_000;

/// 2 GiB, of which the stack reserves one.
const COMPILE: &str = "ulimit -d 2097152; exec minicc -O2 -S x.c -o x.s";

const VALID: &str = r#"/* A little of everything, to be cut short. */
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#if defined(MAX) && 1 + 1 == 2
typedef struct node { struct node *next; unsigned kind : 3; union { int i; float f; }; } node;
#endif
enum colour { RED = 'r', GREEN = 0x10, BLUE };
static const char *const names[] = { [0] = "red\n", [1] = "gr\x65" "en" };
__attribute__((noinline)) int walk(node *n, int (*visit)(node *, ...)) {
  int best = 0;
  for (; n; n = n->next)
    switch (n->kind) {
    case 1: best = MAX(best, visit(n, 1.5e-3f, names[1])); break;
    default: if (sizeof(node) > 4) goto done;
    }
done:
  return _Generic(best, int: best, default: (int){ BLUE });
}
"#;

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Accept,
    Refuse,
    Either,
}

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let mut trials = Vec::new();
    let mut add = |name: &str, source: Vec<u8>, expect| {
        trials.push(harness.trial(format!("limits/{name}"), &[], move |workspace| {
            check(workspace, &source, expect)
        }));
    };
    add("valid", VALID.into(), Expect::Accept);
    for (prefix, depth, expect) in [("63", 63, Expect::Accept), ("deep", DEEP, Expect::Either)] {
        nested(depth)
            .into_iter()
            .for_each(|(name, source)| add(&format!("{prefix}-{name}"), source.into(), expect));
    }
    huge().into_iter().for_each(|(name, source)| add(name, source.into(), Expect::Either));
    invalid().into_iter().for_each(|(name, source)| add(name, source.into(), Expect::Refuse));
    let mut rng = Rng::new(1);
    add("binary-junk", (0..65536).map(|_| rng.bits() as u8).collect(), Expect::Refuse);
    add(
        "utf16",
        "\u{feff}int x;\n".encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Expect::Refuse,
    );
    for length in (20..VALID.len()).step_by(31) {
        let whole =
            ["? (a)", "BLUE };"].iter().any(|ending| VALID[..length].trim_end().ends_with(ending));
        add(
            &format!("truncated-{length}"),
            VALID[..length].into(),
            if whole { Expect::Either } else { Expect::Refuse },
        );
    }
    trials
}

fn returning(expression: String) -> String {
    format!("int y;\nint f(int x) {{ return {expression}; }}\n")
}

/// Valid programs that nest one construct `depth` deep.
fn nested(depth: usize) -> Vec<(&'static str, String)> {
    let nest = |before: &str, inside: &str, after: &str| {
        before.repeat(depth) + inside + &after.repeat(depth)
    };
    vec![
        ("parentheses", returning(nest("(", "x", ")"))),
        ("braces", format!("void f(void) {}\n", nest("{", "", "}"))),
        ("unary", returning(nest("~", "x", ""))),
        ("casts", returning(nest("(int)", "x", ""))),
        ("ternary", returning(nest("x ? 1 : ", "x", ""))),
        ("assignments", returning(nest("y = ", "x", ""))),
        ("calls", returning(nest("f(", "x", ")"))),
        ("ifs", format!("int f(int x) {{ {} return 0; }}\n", nest("if (x) ", "return 1;", ""))),
        ("declarators", format!("int {};\n", nest("(", "x", ")"))),
        ("pointers", format!("int {};\n", nest("*", "x", ""))),
        ("arrays", format!("int {};\n", nest("", "x", "[1]"))),
        ("structs", nest("struct { ", "int x;", " } x;")),
        ("macro-calls", format!("#define F(a) a\n{}", returning(nest("F(", "x", ")")))),
        ("conditionals", nest("#if 1\n", "int x;\n", "#endif\n")),
        ("if-expression", format!("#if {}\nint x;\n#endif\n", nest("(", "1", ")"))),
    ]
}

fn huge() -> Vec<(&'static str, String)> {
    let macros: String = (0..40).map(|i| format!("#define M{} M{i} + M{i}\n", i + 1)).collect();
    let types: String =
        (0..40).map(|i| format!("typedef void (*t{})(t{i}, t{i});\n", i + 1)).collect();
    vec![
        ("macro-doubling", format!("#define M0 1\n{macros}int x = M40;\n")),
        (
            "argument-doubling",
            format!("#define D(a) a + a\n{}", returning("D(".repeat(40) + "x" + &")".repeat(40))),
        ),
        ("type-doubling", format!("typedef int t0;\n{types}t40 a, b;\nvoid f() {{ a = b; }}\n")),
        ("sparse-1gib-array", "char a[1 << 30] = { [(1 << 30) - 1] = 1 };\n".into()),
        ("range-1gib-array", "char a[1 << 30] = { [0 ... (1 << 30) - 1] = 1 };\n".into()),
        ("local-1gib-array", "void f(void g(char *)) { char a[1 << 30] = { 1 }; g(a); }\n".into()),
        ("case-range", "int f(int x) { switch (x) case 0 ... 1 << 30: x = 1; return x; }\n".into()),
        ("long-identifier", format!("int {};\n", "x".repeat(1_000_000))),
        ("long-string", format!("char s[] = \"{}\";\n", "x".repeat(10_000_000))),
        ("long-integer", format!("int x = {};\n", "9".repeat(DEEP))),
        (
            "long-float",
            format!("double x = 0.{}, y = 1e999999999999999999999;\n", "3".repeat(DEEP)),
        ),
        ("constant-overflow", "int x = (-2147483647 - 1) / -1, y = 1 << 9999;\n".into()),
        ("nul-bytes", "int\0 x;\0\0\n".into()),
        ("empty", String::new()),
    ]
}

fn invalid() -> Vec<(&'static str, String)> {
    vec![
        ("self-include", "#include \"x.c\"\n".into()),
        ("self-include-twice", "#include \"x.c\"\n".repeat(2)),
        ("missing-include", "#include \"absent.h\"\n".into()),
        ("4gib-array", "char a[0x100000000] = { 1 };\n".into()),
        ("size-overflow", "int a[1 << 30][1 << 30][1 << 30] = { 1 };\n".into()),
        ("struct-holds-itself", "struct s { struct s inner; } x;\n".into()),
        ("divide-by-zero", "#if 1 / 0\n#endif\n".into()),
        ("open-comment", "int x; /* never closed\n".into()),
        ("open-string", "char *s = \"never closed;\n".into()),
        ("open-character", "int c = 'x;\n".into()),
        ("open-conditional", "#if 1\nint x;\n".into()),
        ("open-macro-call", "#define F(a) a\nint x = F(1,\n".into()),
        ("open-parentheses", format!("int x = {}", "(".repeat(DEEP))),
        ("many-errors", "int x = @;\n".repeat(DEEP)),
    ]
}

fn check(workspace: &Workspace, source: &[u8], expect: Expect) -> Outcome {
    workspace.write("x.c", source)?;
    let result = workspace.command(["bash", "-c", COMPILE]).output()?;
    let messages = String::from_utf8_lossy(&result.stderr);
    let located = Regex::new(r"(?m)^\S*x\.c:\d+:\d+: error")?.is_match(&*messages)?;
    let files = std::fs::read_dir(workspace.path(""))?.count();
    let fault = match result.status.code() {
        Some(0) if expect == Expect::Refuse => "it was accepted",
        Some(0) if !workspace.path("x.s").is_file() => "no output was written",
        Some(1) if expect == Expect::Accept => "it was refused",
        Some(1) if !located => "the error does not say where",
        Some(1) if files != 1 => "some output was left",
        Some(0 | 1) => return Ok(()),
        _ => "the compiler crashed",
    };
    Err(format!("{fault} ({})\n{messages:.2000}", result.status).into())
}
