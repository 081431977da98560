//! Each feature, with an input that it accepts and inputs that it must refuse.

use super::{Options, check};
use clap::Parser;

/// In `test`, a semicolon separates lines.
#[track_caller]
fn assert_tells(flags: &str, test: &str, good: &str, bad: &[&str]) {
    let options =
        Options::parse_from(["FileCheck", "test"].into_iter().chain(flags.split_whitespace()));
    let test = test.replace(';', "\n");
    assert_eq!(check(&test, good, &options), Ok(()));
    for input in bad {
        assert!(check(&test, input, &options).is_err(), "accepted {input:?}");
    }
}

#[test]
fn plain_checks_match_in_order() {
    assert_tells("", "CHECK: a  b;CHECK: c.", "xa\tb\r\nc.", &["c. a b", "ab c.", "a b cx", ""]);
    assert_tells("", "CHECK-COUNT-2: a;CHECK-NOT: a", "a\na b", &["a", "a a a"]);
}

#[test]
fn lines_are_counted() {
    assert_tells("", "CHECK: a;CHECK-NEXT: b", "a x\ny b", &["a b", "a\n\nb", "a b\nb"]);
    assert_tells("", "CHECK: a;CHECK-SAME: b", "a x b", &["a\nb", "b a"]);
    assert_tells(
        "",
        "CHECK: a;CHECK-EMPTY:;CHECK-NEXT: b",
        "a x\n\nb",
        &["a\nb", "a\n \nb", "a\nx\n\nb", "a\n\n\nb"],
    );
}

#[test]
fn not_covers_the_gap_between_matches() {
    assert_tells(
        "",
        "CHECK: a;CHECK-NOT: x;CHECK-NOT: y;CHECK: b",
        "x a b x",
        &["a x b", "a\ny\nb"],
    );
    assert_tells("", "CHECK-NOT: x;CHECK: a;CHECK-NOT: y", "y a x", &["x a", "a y"]);
    assert_tells(
        "--implicit-check-not=x",
        "CHECK: ax;CHECK-LABEL: b",
        "ax b",
        &["x ax b", "ax x b", "ax b x"],
    );
    assert_tells("--allow-empty", "CHECK-NOT: x", "", &["x"]);
}

#[test]
fn labels_confine_their_checks() {
    let test = "CHECK-LABEL: f:;CHECK: a;CHECK-NOT: x;CHECK-LABEL: g:;CHECK: b";
    assert_tells("", test, "f: a g: x b", &["f: g: a b", "f: a b g:", "f: a x g: b", "g: b f: a"]);
}

#[test]
fn dag_checks_match_in_any_order_without_overlap() {
    assert_tells(
        "",
        "CHECK-DAG: a;CHECK-DAG: b;CHECK-DAG: a;CHECK: c",
        "b a a c",
        &["b a c", "a a c b"],
    );
    assert_tells("", "CHECK-DAG: a;CHECK-NOT: x;CHECK-DAG: b", "x a b x", &["b a", "a x b"]);
}

#[test]
fn regular_expressions_are_posix_ones() {
    assert_tells("", "CHECK: a{{b|c}}d{{$}}", "acd\n", &["ab", "cd", "acde"]);
    assert_tells("", "CHECK: a{{[^,]+}}b", "a-b", &["a\nb", "a,b"]);
    assert_tells("", r"CHECK: {{^[][\[:digit:]]+\[$}}", "][\\7[", &["x[", "7"]);
}

#[test]
fn variables_carry_text() {
    assert_tells(
        "",
        "CHECK: [[R:r[0-9]+]] =;CHECK: use [[[R]]]",
        "r12 =\nuse [r12]",
        &["r12 =\nuse [r1]"],
    );
    assert_tells("", "CHECK: mov [[R:r.]], [[R]]", "mov r1, r2\nmov r3, r3", &["mov r1, r2"]);
    assert_tells("", "CHECK: [[X:.+]]=;CHECK-NEXT: [[X]]", "a.c=\na.c", &["a.c=\nabc"]);
    assert_tells("", ";CHECK: :[[@LINE+1]]:[[#@LINE]]:", ":3:2:", &[":2:2:"]);
}

#[test]
fn prefixes_select_directives() {
    let test = "RUN: A: x;A: a;B-NEXT: b;CHECK: x;NOT-A: x;COM: B: x";
    assert_tells("--check-prefixes=A,B", test, "a\nb", &["a", "b"]);
    assert_tells("--check-prefix CHECK", test, "x", &["a\nb"]);
}

#[test]
fn matching_can_be_stricter() {
    assert_tells("--match-full-lines", "CHECK: a b", " a  b \n", &["a b c", "xa b"]);
    assert_tells("--strict-whitespace", "CHECK: a  b", "a  b", &["a b"]);
}

#[test]
fn malformed_tests_fail() {
    let options = Options::parse_from(["FileCheck", "test"]);
    let tests = [
        "CHEK: a",
        "CHECK:",
        "CHECK-NEXT: a",
        "CHECK-COUNT-0: a",
        "CHECK-DAG-NOT: b",
        "CHECK: {{a",
        "CHECK: [[a",
        "CHECK-NOT: {{(}}",
        "CHECK-NOT: [[UNDEFINED]]",
        "CHECK-LABEL: [[A:a]]",
        "CHECK: a\nCHECK-EMPTY: a",
    ];
    for test in tests {
        assert!(check(test, "a {{a [[a\n\na", &options).is_err(), "accepted {test:?}");
    }
}

#[test]
fn an_error_names_both_lines() {
    let error = check("CHECK: a\nCHECK: z", "x\na\n", &Options::parse_from(["FileCheck", "test"]));
    assert_eq!(error.unwrap_err(), "2: error: `CHECK: z` is not found\n     1 | x\n>    2 | a");
}
