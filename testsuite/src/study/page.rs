//! The page that `--explain` writes, as someone uses it in a browser.

use super::browser::Browser;
use crate::harness::{Harness, Outcome, Workspace, repository};
use libtest_mimic::Trial;
use std::sync::Arc;

const ARM: &str = "\
// </script><img src=x onerror=alert(1)><!-- &amp; caf\u{e9}
int first(int x) { return x; }
half scaled(half x, int a, int b, int *out, half *negated) {
    *out = a / b;
    *negated = -x;
    return x + 0;
}
";

const ASSEMBLY: &str = "#assembly .row.lit";

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let trial = |name: &str, test: fn(&Workspace, &mut Browser) -> Outcome| {
        harness.trial(format!("page/{name}"), &["chromium"], move |workspace| {
            let mut browser = Browser::start(workspace)?;
            test(workspace, &mut browser)?;
            // An answer comes after all the events before it.
            browser.evaluate("0")?;
            if browser.complaints.is_empty() {
                Ok(())
            } else {
                Err(browser.complaints.join("\n").into())
            }
        })
    };
    vec![
        trial("arm", arm),
        trial("kernel", kernel),
        trial("large", large),
        trial("watchdog", watchdog),
    ]
}

/// What `selector` finds must be one element for each of `expected`, which contains it.
fn expect(browser: &mut Browser, selector: &str, expected: &[&str]) -> Outcome {
    let found = browser.texts(selector)?;
    let fits = found.len() == expected.len()
        && found.iter().zip(expected).all(|(text, part)| text.contains(part));
    if fits {
        Ok(())
    } else {
        Err(format!("{selector}: expected {expected:?}, found {found:#?}").into())
    }
}

/// Some element that `selector` finds must contain each of `present`, and none any of `absent`.
fn expect_among(
    browser: &mut Browser,
    selector: &str,
    present: &[&str],
    absent: &[&str],
) -> Outcome {
    let found = browser.texts(selector)?;
    let is_there = |part: &&str| found.iter().any(|text| text.contains(part));
    let fits = present.iter().all(is_there) && !absent.iter().any(is_there);
    if fits {
        Ok(())
    } else {
        Err(format!("{selector}: expected {present:?} and not {absent:?}, found {found:#?}").into())
    }
}

fn arm(workspace: &Workspace, browser: &mut Browser) -> Outcome {
    workspace.write("x.c", format!("\u{feff}{}", ARM.replace('\n', "\r\n")))?;
    let assembly = workspace.run("minicc -Os -mhalf=promote -S x.c -o - --explain=x.html")?;
    if assembly != workspace.run("minicc -Os -mhalf=promote -S x.c -o -")? {
        return Err("--explain changes the assembly".into());
    }
    browser.open(workspace, "x.html")?;
    expect_among(browser, "#source .row", &[ARM.lines().next().expect("a line")], &[])?;
    expect(browser, "img", &[])?;

    // The line is in another function than the one that is open.
    browser.click("#source .row", "a / b")?;
    expect(browser, ASSEMBLY, &["sdiv", "str"])?;
    browser.click("#source .operator", "/")?;
    expect(browser, ASSEMBLY, &["sdiv"])?;
    browser.press(&["ArrowDown"])?;
    expect(browser, "#source .row.lit", &["*negated = -x;"])?;
    expect_among(browser, ASSEMBLY, &["eor"], &["sdiv", "bl"])?;
    expect_among(
        browser,
        "#trail .row",
        &["fneg v", "fneg_flips_sign", "xor v", "eor %", "eor r"],
        &["sdiv"],
    )?;

    browser.click("#stages button", "soften-float")?;
    expect(browser, "#stage .row.lit.removed", &["fneg", "store"])?;
    expect(browser, "#stage .row.lit.added", &["xor", "store"])?;
    browser.press(&["2"])?;
    expect(browser, "#stage .half.lit", &["fneg", "xor", "store", "store"])?;
    browser.press(&["4"])?;
    expect_among(browser, "figure:first-child .node.lit", &["fneg"], &["xor"])?;
    expect_among(browser, "figure:last-child .node.lit", &["xor"], &["fneg"])?;

    // From a register back to the source, and to the value's first name.
    browser.press(&["Escape", "1"])?;
    expect(browser, ".lit", &[])?;
    browser.click("#stages button", "input")?;
    let quotient = browser.evaluate("[...document.querySelectorAll('#assembly .row')].find(it => /sdiv/.test(it.textContent)).id")?;
    browser.click(&format!("#{} .value", quotient.as_str().unwrap_or_default()), "")?;
    expect(browser, "#source .chosen", &["/"])?;
    expect(browser, "#stage .row:has(.chosen)", &["sdiv", "store"])?;
    browser.press(&["5"])?;
    expect(browser, "#stage .row:has(.bar.chosen)", &["sdiv", "str"])?;

    browser.press(&["/", "s", "i", "g", "n", "e", "d", "Enter"])?;
    expect(browser, "#reasons .row.lit", &["not rewritten: needs -fno-signed-zeros"])?;
    expect(browser, "#source .chosen", &["+"])?;

    // The trail goes on through a program that the code is piped to.
    workspace.run(
        "minicc -S x.c -pipe-after=dead-code:cat -pipe-after=regalloc:cat --explain=piped.html",
    )?;
    browser.open(workspace, "piped.html")?;
    browser.click("#source .row", "a / b")?;
    expect_among(browser, ASSEMBLY, &["sdiv"], &["eor"])
}

fn kernel(workspace: &Workspace, browser: &mut Browser) -> Outcome {
    workspace.write("k.c", std::fs::read(repository("examples/saxpy.c"))?)?;
    workspace.run("minicc -target gpu -S k.c --explain=k.html")?;
    browser.open(workspace, "k.html")?;
    browser.click("#source .row", "y[i] = a")?;
    expect_among(
        browser,
        ASSEMBLY,
        &["global_load", "v_mul_f32", "v_add_f32", "global_store"],
        &["v_cmp", "s_endpgm"],
    )?;
    browser.click("#source .row", "if (i < n)")?;
    expect_among(browser, ASSEMBLY, &["v_cmp"], &["global_", "_f32"])?;

    browser.click("#stages button", "input")?;
    let defining = |kind| format!("#stage .row:has(.value.{kind}:first-child)");
    expect_among(browser, &defining("uniform"), &["block_idx"], &["thread_idx", "load"])?;
    expect_among(browser, &defining("divergent"), &["thread_idx", "load"], &["block_idx"])?;
    browser.press(&["3"])?;
    expect(browser, ".node", &["branch", "fmul", "return"])?;
    expect(browser, ".edge", &[""; 3])?;

    // Every view of every stage, in both themes, with nothing for the console.
    for _ in browser.texts("#stages button")? {
        browser.press(&["1", "2", "3", "4", "t", "w", "]"])?;
    }
    browser.press(&["5"])?;
    expect_among(browser, "#lanes span", &["v0"], &["s0"])
}

/// Only the rows in view may exist, however long the file is.
fn large(workspace: &Workspace, browser: &mut Browser) -> Outcome {
    let steps: String = (0..5000).map(|line| format!("    p[{line}] = 0;\n")).collect();
    workspace.write(
        "x.c",
        format!("void f(volatile int *p, int a, int b) {{\n{steps}    *p = a / b; }}"),
    )?;
    workspace.run("minicc -O0 -S x.c --explain=x.html")?;
    browser.open(workspace, "x.html")?;
    // Scrolling must keep the rows that stay in view, or a click that it interrupts is lost.
    let is_kept = browser.evaluate(
        "{ const row = document.getElementById('source-9'), box = row.closest('.list');
           for (const top of [300, 0]) { box.scrollTop = top; box.dispatchEvent(new Event('scroll')); }
           row.isConnected && [...row.parentNode.children].every((it, at) => it.index === at) }",
    )?;
    if is_kept != true {
        return Err("scrolling replaces or disorders the rows".into());
    }
    browser.click("#source .row", "p[1]")?;
    browser.press(&["End"])?;
    expect_among(browser, ASSEMBLY, &["sdiv"], &[])?;
    for view in ["1", "2", "3", "4", "5"] {
        browser.press(&[view])?;
        let elements = browser.evaluate("document.querySelectorAll('*').length")?;
        if elements.as_u64() > Some(5000) {
            return Err(format!("view {view} has {elements} elements").into());
        }
    }
    Ok(())
}

/// The other tests would notice a fault in a script, and a request.
fn watchdog(workspace: &Workspace, browser: &mut Browser) -> Outcome {
    workspace.write(
        "bad.html",
        "<link rel=icon href=data:,><img src=absent.png><script>absent()</script>",
    )?;
    browser.open(workspace, "bad.html")?;
    let complaints = std::mem::take(&mut browser.complaints).join("\n");
    let is_noticed =
        complaints.contains("requestWillBeSent") && complaints.contains("absent is not defined");
    if is_noticed { Ok(()) } else { Err(format!("it noticed only this: {complaints}").into()) }
}
