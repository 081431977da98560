//! One program, saved in the ways that people really save files. Each must print the same thing,
//! whether it is built directly or by way of the assembly that `-S` writes.

use crate::harness::{ARM, Harness, Outcome, Workspace, output};
use libtest_mimic::Trial;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

/// A form fills in NOTE, TEXT and the names COUNTER, TWICE and LOCAL.
const PROGRAM: &str = r#"#include <stdio.h>
#include "local.h"
/* NOTE */
// NOTE
#define SUM(a, b) \
    ((a) + (b))
int COUNTER = 20;
__attribute__((noinline)) int TWICE(int LOCAL) {
    return SUM(LOCAL, LOCAL);
}
int main(void) {
    static const char text[] = "TEXT";
    printf("%d on line %d, spl\
iced\n", TWICE(++COUNTER) + ZERO, __LINE__);
    fwrite(text, 1, sizeof text - 1, stdout);
    fputs(__FILE__, stdout);
    return 0;
}
"#;

/// Names that an assembler could take for something else.
const NAMES: &[&str] = &[
    "größe 倍 é",
    r"caf\u00e9 \u500d n",
    "a$b twice$ $n",
    "r0 sp lr",
    "pc lr r0",
    "ip fp sp",
    "v0 s0 vcc",
    "vcc exec v0",
    "d0 q0 s0",
    "lsl APSR_nzcv mov",
    "half twice n",
    "counter twice half",
];

const TEXTS: &[(&str, &[u8])] = &[
    ("utf8", "café 日本語 🙂".as_bytes()),
    ("latin1", b"caf\xe9 \xff \xbd"),
    ("shift-jis", b"\x93\xfa\x96{\x8c\xea\x82\xcc\x83e\x83L\x83X\x83g"),
    ("comment-characters", b"@ a ; b # c // d %s $1 {r0} 'e'"),
];

const PATHS: &[(&str, &[u8])] = &[
    ("spaces", b"my project/main file.c"),
    ("accents", "répertoire/日本語.c".as_bytes()),
    ("latin1", b"caf\xe9.c"),
    ("quotes", b"it's \"x\".c"),
    ("backslash", b"a\\n.c"),
    ("newline", b"two\nlines.c"),
    ("comment-characters", b"a@b;c#d%s$e.c"),
];

#[derive(Clone)]
struct Form {
    source: Vec<u8>,
    header: String,
    /// What TEXT means, once its escapes are read.
    text: &'static [u8],
    path: &'static [u8],
}

pub fn trials(harness: &Arc<Harness>) -> Vec<Trial> {
    let trial = |(name, form): (String, Form)| {
        harness.trial(format!("forms/{name}"), ARM, move |workspace| check(workspace, &form))
    };
    forms().into_iter().map(trial).collect()
}

fn fill(note: &[u8], text: &[u8], names: &str) -> Vec<u8> {
    let slots = ["COUNTER", "TWICE", "LOCAL"].into_iter().zip(names.split(' '));
    let program =
        slots.fold(PROGRAM.to_string(), |program, (slot, name)| program.replace(slot, name));
    let with_notes =
        |part: &str| part.split("NOTE").map(str::as_bytes).collect::<Vec<_>>().join(note);
    program.split("TEXT").map(with_notes).collect::<Vec<_>>().join(text)
}

fn forms() -> Vec<(String, Form)> {
    let names = "counter twice n";
    let plain = Form {
        source: fill(b"plain", b"plain", names),
        header: "#define ZERO 0\n".into(),
        text: b"plain",
        path: b"x.c",
    };
    type Edit = fn(&str) -> String;
    let edits: [(_, Edit); _] = [
        ("plain", |text| text.into()),
        ("crlf", |text| text.replace('\n', "\r\n")),
        ("crlf-in-splices-only", |text| text.replace("\\\n", "\\\r\n")),
        ("space-after-backslash", |text| text.replace("\\\n", "\\ \r\n")),
        ("cr-at-end", |text| text.trim_end().replace('\n', "\r\n") + "\r"),
        ("no-final-newline", |text| text.trim_end().into()),
        ("comment-at-end", |text| format!("{} // end", text.trim_end())),
        ("utf8-bom", |text| format!("\u{feff}{text}")),
        ("tabs-and-form-feeds", |text| {
            text.replace("    ", "\t")
                .replace("\nint", "\n\x0c\x0bint")
                .replace("#define ", "\t#\tdefine\t")
        }),
    ];
    let mut forms = Vec::new();
    for (name, edit) in edits {
        let source = edit(&String::from_utf8_lossy(&plain.source)).into();
        forms.push((name.into(), Form { source, header: edit(&plain.header), ..plain.clone() }));
    }
    for &(name, text) in TEXTS {
        forms.push((
            format!("text-{name}"),
            Form { source: fill(text, text, names), text, ..plain.clone() },
        ));
    }
    let escapes = fill(b"plain", br#"\"\n.x\\\0007\r\t/*\377"#, names);
    forms.push((
        "text-escapes".into(),
        Form { source: escapes, text: b"\"\n.x\\\x007\r\t/*\xff", ..plain.clone() },
    ));
    for names in NAMES {
        forms.push((
            format!("names-{}", names.replace(' ', "-")),
            Form { source: fill(b"plain", b"plain", names), ..plain.clone() },
        ));
    }
    forms.extend(
        PATHS.iter().map(|&(name, path)| (format!("path-{name}"), Form { path, ..plain.clone() })),
    );
    forms
}

fn check(workspace: &Workspace, form: &Form) -> Outcome {
    let path = Path::new(OsStr::from_bytes(form.path));
    workspace.write(path, &form.source)?;
    workspace.write(path.with_file_name("local.h"), &form.header)?;
    output(workspace.command(["minicc", "-O2", "-o", "direct"]).arg(path))?;
    output(workspace.command(["minicc", "-O2", "-S", "-o", "x.s"]).arg(path))?;
    workspace.run(
        "arm-linux-gnueabi-gcc -static -march=armv7-a -mthumb -mfloat-abi=soft x.s -o assembled",
    )?;
    let expected = [b"42 on line 14, spliced\n", form.text, form.path].concat();
    for program in ["direct", "assembled"] {
        let printed = output(&mut workspace.command(["qemu-arm", program]))?;
        if printed != expected {
            return Err(format!("{program} printed {}", printed.escape_ascii()).into());
        }
    }
    Ok(())
}
