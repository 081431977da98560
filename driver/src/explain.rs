//! `--explain`: a compilation as one page, with a column for each pass that changed the code.

use std::collections::HashSet;

const HEAD: &str = r#"<!doctype html>
<meta charset="utf-8">
<style>
  :root { color-scheme: light dark; font-family: sans-serif; }
  body { display: flex; align-items: start; gap: 1em; }
  details { border-left: 1px solid gray; padding: 0 0.5em; }
  details:not([open]) summary { writing-mode: vertical-rl; }
  summary { cursor: pointer; font-weight: bold; white-space: nowrap; position: sticky; top: 0; background: Canvas; }
  mark { background: #fc05; color: inherit; }
</style>
"#;

/// Each dump is a pass's name and the code after it. Lines that the pass wrote are marked.
pub fn page(
    name: &str,
    source: &str,
    first: &str,
    dumps: &[(String, String)],
    result: &str,
) -> String {
    let mut page = format!("{HEAD}<title>{}</title>\n", escape(name));
    page += &column(name, source, source);
    page += &column("before any pass", first, first);
    let mut previous = first;
    for (pass, code) in dumps {
        if code != previous {
            page += &column(pass, code, previous);
            previous = code;
        }
    }
    page + &column("output", result, result)
}

fn column(heading: &str, code: &str, previous: &str) -> String {
    let old: HashSet<_> = previous.lines().collect();
    let line = |line| {
        if old.contains(line) { escape(line) } else { format!("<mark>{}</mark>", escape(line)) }
    };
    let lines: Vec<_> = code.lines().map(line).collect();
    format!(
        "<details open><summary>{}</summary><pre>\n{}</pre></details>\n",
        escape(heading),
        lines.join("\n")
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}
