//! Programs that mix all the floating and integer types, with loops, branches and awkward values.
//!
//! The judge is the interpreter on IR that no pass has touched. Every level, every stage and every
//! target must then give the same hashes. Each of a program's lanes starts from its own inputs, so
//! the same text serves as a `main` and as a kernel.

use super::expression::{Expressions, PRELUDE, Variable, bits, convert};
use super::scalar::Scalar;
use super::{compare, expect};
use crate::harness::{Outcome, Workspace};
use crate::random::Rng;

const LANES: u32 = 4;
const FUNCTIONS: usize = 4;
/// Of each array. An index is masked, so it is a power of two.
const LENGTH: u32 = 4;
const MAX_NESTING: u32 = 3;

const LEVELS: [&str; 4] = ["-O0", "-O1", "-O2", "-Os"];

/// Interprets the IR after each pass that leaves IR, for each target.
pub fn check_stages(workspace: &Workspace, seed: u64) -> Outcome {
    let expected = judge(workspace, seed)?;
    let level = if seed.is_multiple_of(4) { "-O0" } else { "-O2" };
    for target in ["arm", "gpu"] {
        let options = format!("-target {target} {level}");
        let passes = workspace.run(&format!("minicc {options} -print-passes"))?;
        let passes: Vec<_> = passes.lines().take_while(|&pass| pass != "select").collect();
        // A name means the first pass that has it.
        for (_, pass) in
            passes.iter().enumerate().filter(|(index, pass)| !passes[..*index].contains(pass))
        {
            check(workspace, &format!("{options} -stop-after={pass} --interpret"), &expected)?;
        }
    }
    Ok(())
}

pub fn check_arm(workspace: &Workspace, seed: u64) -> Outcome {
    check_levels(workspace, seed, "arm")
}

pub fn check_gpu(workspace: &Workspace, seed: u64) -> Outcome {
    check_levels(workspace, seed, "gpu")
}

fn check_levels(workspace: &Workspace, seed: u64, target: &str) -> Outcome {
    let expected = judge(workspace, seed)?;
    LEVELS.iter().try_for_each(|level| {
        check(workspace, &format!("-target {target} {level} --run"), &expected)
    })
}

/// Writes the program as `x.c`, and returns what it must print.
pub fn judge(workspace: &Workspace, seed: u64) -> Outcome<String> {
    workspace.write("x.c", program(seed))?;
    // This pass looks inside no function, and naming it keeps all the others from running.
    workspace.run("minicc -w -run-pass=dead-symbols --interpret x.c")
}

/// A kernel's hashes come back in a buffer rather than in print.
pub fn check(workspace: &Workspace, options: &str, expected: &str) -> Outcome {
    let line = format!("minicc -w -verify-each {options} x.c");
    if !options.contains("gpu") {
        return expect(workspace, &line, expected);
    }
    workspace.run(&format!("{line} --dump ."))?;
    let buffer = std::fs::read(workspace.path("hashes.bin"))?;
    let hashes =
        buffer.as_chunks().0.iter().map(|&bytes| format!("{:016x}\n", u64::from_le_bytes(bytes)));
    compare(&line, &hashes.collect::<String>(), expected)
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer {
        rng: Rng::new(seed),
        text: String::new(),
        arrays: Vec::new(),
        functions: Vec::new(),
        locals: Vec::new(),
        loops: 0,
    };
    writer.state();
    (0..FUNCTIONS).for_each(|_| writer.function());
    writer.entry();
    format!("{PRELUDE}\n#define LANES {LANES}\n{}\n{}", writer.text, include_str!("numeric.h"))
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Scalar>,
    result: Scalar,
}

struct Writer {
    rng: Rng,
    text: String,
    /// The members of `struct state`, which every function can reach through `s`.
    arrays: Vec<Variable>,
    functions: Vec<Function>,
    locals: Vec<Variable>,
    /// How many loops enclose the statement being written.
    loops: u32,
}

impl Writer {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn state(&mut self) {
        self.arrays = (0..8)
            .map(|index| Variable { name: format!("a{index}"), ty: Scalar::any(&mut self.rng) })
            .collect();
        let members: String = self
            .arrays
            .iter()
            .map(|Variable { name, ty }| format!(" {ty} {name}[{LENGTH}];"))
            .collect();
        self.line(format!(
            "struct state {{ u64 hash;{members} }};\nstruct state inputs[LANES] = {{"
        ));
        for lane in 0..LANES {
            let mut values = |array: &Variable| {
                (0..LENGTH).map(|_| array.ty.constant(&mut self.rng)).collect::<Vec<_>>().join(", ")
            };
            let arrays: String =
                self.arrays.iter().map(|array| format!(",\n{{{}}}", values(array))).collect();
            self.line(format!("{{{lane}{arrays}}},"));
        }
        self.line("};\nstatic void mix(struct state *s, u64 x) { s->hash = (s->hash ^ x ^ s->hash >> 29) * 0x100000001b3; }");
    }

    fn function(&mut self) {
        let name = format!("g{}", self.functions.len());
        let parameters: Vec<_> =
            (0..self.rng.below(7)).map(|_| Scalar::any(&mut self.rng)).collect();
        let result = Scalar::any(&mut self.rng);
        self.locals = parameters
            .iter()
            .enumerate()
            .map(|(index, &ty)| Variable { name: format!("v{index}"), ty })
            .collect();
        let list: String =
            self.locals.iter().map(|Variable { name, ty }| format!(", {ty} {name}")).collect();
        let kind = self.rng.pick(&["", "static ", "static inline ", "__attribute__((noinline)) "]);
        self.line(format!("{kind}{result} {name}(struct state *s{list}) {{"));
        for _ in 0..self.rng.between(2..=9) {
            let local = Variable {
                name: format!("v{}", self.locals.len()),
                ty: Scalar::any(&mut self.rng),
            };
            let (qualifier, value) =
                (if self.rng.one_in(12) { "volatile " } else { "" }, self.value(local.ty, 1));
            self.line(format!("{qualifier}{} {} = {value};", local.ty, local.name));
            self.locals.push(local);
        }
        for _ in 0..self.rng.between(3..=7) {
            self.statement(0);
        }
        for Variable { name, ty } in self.locals.clone() {
            self.observe(&name, ty);
        }
        let value = self.value(result, 2);
        self.line(format!("return {value};\n}}"));
        self.functions.push(Function { name, parameters, result });
    }

    fn entry(&mut self) {
        self.locals.clear();
        self.line("static u64 run(u32 lane) {\nstruct state own = inputs[lane], *s = &own;");
        for function in self.functions.clone() {
            let call = self.call(&function);
            self.observe(&call, function.result);
        }
        for Variable { name, ty } in self.arrays.clone() {
            self.line(format!("for (int i = 0; i < {LENGTH}; i++)"));
            self.observe(&format!("s->{name}[i]"), ty);
        }
        self.line("return s->hash;\n}");
    }

    fn statement(&mut self, nesting: u32) {
        match self.rng.below(if nesting < MAX_NESTING { 16 } else { 11 }) {
            0..3 => {
                let ty = Scalar::any(&mut self.rng);
                let value = self.value(ty, 3);
                self.observe(&value, ty);
            }
            3 if self.loops > 0 => {
                let (condition, jump) = (self.condition(), self.rng.pick(&["break", "continue"]));
                self.line(format!("if {condition} {jump};"));
            }
            // Calls in nested loops would make the run time explode.
            4 if self.loops < 2 && !self.functions.is_empty() => {
                let (function, target) =
                    (self.rng.pick(&self.functions), self.rng.pick(&self.locals));
                let call = self.call(&function);
                self.line(format!(
                    "{} = {};",
                    target.name,
                    convert(&call, function.result, target.ty)
                ));
            }
            3..11 => self.assignment(),
            11 | 12 => {
                let condition = self.condition();
                self.block(&format!("if {condition}"), nesting);
                if self.rng.one_in(2) {
                    self.block("else", nesting);
                }
            }
            13 => self.switch(nesting),
            _ => self.repeat(nesting),
        }
    }

    fn assignment(&mut self) {
        let target = if self.rng.one_in(3) { self.element() } else { self.rng.pick(&self.locals) };
        let operators: &[_] = match target.ty {
            Scalar::Float(_) => &["=", "=", "+=", "-=", "*=", "/="],
            Scalar::Integer { width: 32.., signed: false } => &["=", "+=", "-=", "*=", "^="],
            Scalar::Integer { .. } => &["=", "=", "^="],
        };
        let (operator, value) = (self.rng.pick(operators), self.value(target.ty, 3));
        self.line(format!("{} {operator} {value};", target.name));
    }

    fn block(&mut self, heading: &str, nesting: u32) {
        self.line(format!("{heading} {{"));
        for _ in 0..self.rng.between(1..=3) {
            self.statement(nesting + 1);
        }
        self.line("}");
    }

    fn switch(&mut self, nesting: u32) {
        let value = self.value(Scalar::UNSIGNED, 1);
        self.line(format!("switch ({value} % 6) {{"));
        for label in ["case 0:", "case 1: case 4:", "default:", "case 2:"] {
            self.line(label);
            self.statement(nesting + 2);
            if !self.rng.one_in(3) {
                self.line("break;");
            }
        }
        self.line("}");
    }

    fn repeat(&mut self, nesting: u32) {
        let count = if self.rng.one_in(2) {
            self.rng.between(1..=4).to_string()
        } else {
            format!("{} % 5", self.value(Scalar::UNSIGNED, 1))
        };
        let i = format!("i{}_", self.loops);
        let heading = match self.rng.below(3) {
            0 => format!("for (u32 {i} = {count}; {i}--;)"),
            _ => format!("for (u32 {i} = 0; {i} < {count}; {i}++)"),
        };
        self.loops += 1;
        self.block(&heading, nesting);
        self.loops -= 1;
    }

    fn call(&mut self, function: &Function) -> String {
        let arguments: String =
            function.parameters.iter().map(|&ty| format!(", {}", self.value(ty, 1))).collect();
        format!("{}(s{arguments})", function.name)
    }

    fn observe(&mut self, value: &str, ty: Scalar) {
        self.line(format!("mix(s, {});", bits(value, ty)));
    }

    fn element(&mut self) -> Variable {
        let Variable { name, ty } = self.rng.pick(&self.arrays);
        let mut indices = vec![self.rng.below(LENGTH).to_string()];
        indices.extend((0..self.loops).map(|depth| format!("i{depth}_ % {LENGTH}")));
        Variable { name: format!("s->{name}[{}]", self.rng.pick(&indices)), ty }
    }

    fn readable(&mut self) -> Vec<Variable> {
        let counters = (0..self.loops)
            .map(|depth| Variable { name: format!("i{depth}_"), ty: Scalar::UNSIGNED });
        let mut variables: Vec<_> = self.locals.iter().cloned().chain(counters).collect();
        variables.extend((0..5).map(|_| self.element()));
        variables
    }

    fn value(&mut self, ty: Scalar, depth: u32) -> String {
        Expressions { variables: &self.readable(), rng: &mut self.rng }.value(ty, depth)
    }

    fn condition(&mut self) -> String {
        Expressions { variables: &self.readable(), rng: &mut self.rng }.condition(1)
    }
}
