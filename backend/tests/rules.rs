//! Every built-in rule is right, and the checker notices rules that are not.

use minicc_backend::RULE_FILES;
use minicc_mid::ir::Loc;
use minicc_mid::rules::RuleSet;
use minicc_mid::rules::check::check;
use std::path::Path;

#[test]
fn built_in_rules_hold() {
    let rules = RULE_FILES.iter().flat_map(|file| &file.rules);
    let wrong: Vec<_> = rules
        .filter_map(|rule| Some(format!("{}: {}", rule.name, check(rule, None).err()?)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn count_rule_files(folder: &Path) -> usize {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| {
            if path.is_dir() {
                count_rule_files(&path)
            } else {
                path.extension().is_some_and(|it| it == "rules").into()
            }
        })
        .sum()
}

#[test]
fn no_file_of_rules_escapes_the_check() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_eq!(
        count_rule_files(&root.join("src")) + count_rule_files(&root.join("../mid/src")),
        RULE_FILES.len()
    );
}

#[test]
fn wrong_rules_are_refuted() {
    let planted = [
        ("(fadd x 0.0) => x", "x = f16 0x8000"),
        ("(fneg x) => (fsub 0.0 x)", "x = f16 0x0"),
        ("(fneg x) => (fmul x -1.0)", "into any NaN"),
        ("(fsub x x) => 0.0", "turns any NaN"),
        ("(ftrunc:f16 x:f64) => (ftrunc (ftrunc:f32 x))", "x = f64"),
        ("(fadd (fmul a b) c) => (fma a b c)", "it turns"),
        ("(fadd.contract (fmul a b) c) => (fma a b c)", "same flags"),
        ("(fadd.contract (fmul.contract a b) c) => (fma a c b)", "it turns"),
        ("(fadd.reassoc (fadd.reassoc a b) c) => (fadd a (fadd b c))", "needs nsz"),
        ("(fsub.reassoc.nsz (fsub.reassoc.nsz a b) c) => (fsub a (fsub b c))", "real numbers"),
        ("(sdiv x 2) => (ashr x 1)", "it turns"),
        ("(shl (shl x $a) $b) => (shl x (iadd $a $b))", "unspecified"),
        ("(iadd x 0) => (fneg x)", "no type"),
    ];
    for (rule, complaint) in planted {
        let set = RuleSet::parse(&format!("planted: {rule}"), Loc(0)).unwrap();
        let error = check(&set.rules[0], None).expect_err(rule);
        assert!(error.contains(complaint), "{rule}: {error}");
    }
}
