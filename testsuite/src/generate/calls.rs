//! The ARM procedure call standard, on generated signatures: our code calls gcc's, and gcc's ours.
//!
//! Caller and callee know the same constants. The callee checks its arguments against them, and the
//! caller checks the result.

use super::expect;
use super::expression::PRELUDE;
use super::scalar::Scalar;
use crate::harness::{Outcome, Workspace};
use crate::random::{Format, Rng};

const FUNCTIONS: u32 = 40;

const HEADER: &str = r#"#include <stdarg.h>
int printf(const char *, ...);
#define CHECK(fact) if (!(fact)) printf("%s:%d: not %s\n", __FILE__, __LINE__, #fact)
"#;

pub fn check(workspace: &Workspace, seed: u64) -> Outcome {
    let mut writer = Writer {
        rng: Rng::new(seed),
        header: [PRELUDE, HEADER].concat(),
        callers: String::new(),
        callees: String::new(),
        records: 0,
    };
    (0..FUNCTIONS).for_each(|index| writer.function(&format!("function{index}")));
    workspace.write(
        "caller.c",
        format!("{}int main(void) {{\n{}printf(\"done\");\n}}\n", writer.header, writer.callers),
    )?;
    workspace.write("callee.c", writer.header + &writer.callees)?;
    for (ours, theirs) in [("caller", "callee"), ("callee", "caller")] {
        workspace.run(&format!(
            "arm-linux-gnueabi-gcc -O1 -mfp16-format=ieee -w -Wno-psabi -c {theirs}.c"
        ))?;
        for level in ["0", "2"] {
            expect(
                workspace,
                &format!("minicc -O{level} -verify-each -w --run {ours}.c {theirs}.o"),
                "done",
            )?;
        }
    }
    Ok(())
}

/// A type, with a constant for each scalar in it.
struct Value {
    ty: String,
    /// The path from the whole to each scalar, such as `.m1[2]`, and its constant.
    parts: Vec<(String, String)>,
}

impl Value {
    fn define(&self, name: &str) -> String {
        let stores: String = self
            .parts
            .iter()
            .map(|(path, constant)| format!(" {name}{path} = {constant};"))
            .collect();
        format!("{} {name};{stores}\n", self.ty)
    }

    fn check(&self, name: &str) -> String {
        self.parts
            .iter()
            .map(|(path, constant)| format!("CHECK({name}{path} == {constant});\n"))
            .collect()
    }
}

struct Writer {
    rng: Rng,
    header: String,
    callers: String,
    callees: String,
    records: u32,
}

impl Writer {
    fn function(&mut self, name: &str) {
        let count = self.rng.between(1..=9) as usize;
        let named = if self.rng.one_in(3) {
            self.rng.between(1..=count as i32) as usize
        } else {
            count + 1
        };
        // From the last named argument on, C wants types that the default promotions leave alone.
        let arguments: Vec<_> =
            (1..=count).map(|position| self.value(2, position >= named)).collect();
        let result = self.value(2, false);

        let mut list: Vec<_> = arguments
            .iter()
            .take(named)
            .enumerate()
            .map(|(index, value)| format!("{} a{index}", value.ty))
            .collect();
        let mut body = String::new();
        if named <= count {
            list.push("...".into());
            body += &format!("va_list rest; va_start(rest, a{});\n", named - 1);
            for (index, Value { ty, .. }) in arguments.iter().enumerate().skip(named) {
                body += &format!("{ty} a{index} = va_arg(rest, {ty});\n");
            }
            body += "va_end(rest);\n";
        }
        let names: Vec<_> = (0..count).map(|index| format!("a{index}")).collect();
        body.extend(arguments.iter().zip(&names).map(|(value, name)| value.check(name)));
        let signature = format!("{} {name}({})", result.ty, list.join(", "));
        self.header += &format!("{signature};\n");
        self.callees += &format!("{signature} {{\n{body}{}return r;\n}}\n", result.define("r"));

        let definitions: String =
            arguments.iter().zip(&names).map(|(value, name)| value.define(name)).collect();
        self.callers += &format!(
            "{{\n{definitions}{} r = {name}({});\n{}}}\n",
            result.ty,
            names.join(", "),
            result.check("r")
        );
    }

    fn value(&mut self, depth: u32, promoted: bool) -> Value {
        if depth > 0 && self.rng.one_in(3) {
            return self.record(depth - 1);
        }
        let ty = Scalar::any(&mut self.rng);
        // gcc 12 cannot compute with bfloat.
        if ty == Scalar::Float(Format::BFLOAT) || promoted && ty.width() < 64 && ty != Scalar::INT {
            return self.value(depth, promoted);
        }
        Value { ty: ty.to_string(), parts: vec![(String::new(), ty.constant(&mut self.rng))] }
    }

    fn record(&mut self, depth: u32) -> Value {
        let keyword = self.rng.pick(&["struct", "struct", "struct", "union"]);
        let attribute = self.rng.pick(&[
            "",
            "",
            "",
            "",
            "__attribute__((packed))",
            "__attribute__((aligned(8)))",
        ]);
        // gcc and clang disagree on how a packed record with a 64-bit bit-field is passed.
        let sizes = &[8, 16, 32, 64][..if attribute.contains("packed") { 3 } else { 4 }];
        let (mut members, mut parts) = (String::new(), Vec::new());
        for index in 0..self.rng.between(1..=4) {
            // Only one member of a union can hold a value.
            if keyword == "union" {
                parts.clear();
            }
            members += &self.member(&format!("m{index}"), depth, sizes, &mut parts);
        }
        self.records += 1;
        let ty = format!("{keyword} r{}", self.records);
        self.header += &format!("{ty} {{ {members}}} {attribute};\n");
        Value { ty, parts }
    }

    /// Returns the member's declaration, and adds its scalars to `parts`.
    fn member(
        &mut self,
        name: &str,
        depth: u32,
        bit_field_sizes: &[i32],
        parts: &mut Vec<(String, String)>,
    ) -> String {
        if self.rng.one_in(6) {
            let size = self.rng.pick(bit_field_sizes);
            let width = self.rng.between(1..=size) as u32;
            parts.push((format!(".{name}"), format!("{:#x}", self.rng.awkward_integer(width))));
            return format!("u{size} {name} : {width}; ");
        }
        let Value { ty, parts: inner } = self.value(depth, false);
        let (declarator, places) = match self.rng.between(1..=20) {
            length @ ..=5 => (
                format!("{name}[{length}]"),
                (0..length).map(|index| format!(".{name}[{index}]")).collect(),
            ),
            6 => (format!("{name} __attribute__((aligned(8)))"), vec![format!(".{name}")]),
            _ => (name.into(), vec![format!(".{name}")]),
        };
        for place in places {
            parts.extend(
                inner.iter().map(|(path, constant)| (format!("{place}{path}"), constant.clone())),
            );
        }
        format!("{ty} {declarator}; ")
    }
}
