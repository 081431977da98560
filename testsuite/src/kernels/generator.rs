//! Random kernels whose lanes diverge.
//!
//! A kernel alternates between code that the whole block runs together, which may hold barriers
//! and shuffles, and *regions* that each thread finds its own way through. No jump leaves a region.
//! A thread writes only memory of its own, so the result does not depend on the order of threads.
//!
//! Each seed switches on its own subset of the features, so that one fault does not hide the rest.

use crate::generate::expression::{Expressions, PRELUDE, Variable, bits, convert};
use crate::generate::scalar::Scalar;
use crate::random::{Format, Rng};

const U64: Scalar = Scalar::Integer { width: 64, signed: false };
const MAX_NESTING: u32 = 4;
/// Of every array that is indexed at random. An index is masked, so it is a power of two.
const LENGTH: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Feature {
    Gotos,
    Calls,
    Recursion,
    FunctionPointers,
    PrivateArrays,
    /// Pointers whose address space is known only at run time.
    MixedPointers,
    Atomics,
    VectorPressure,
    ScalarPressure,
}

/// Each feature, and one in how many kernels has it.
const FEATURES: [(Feature, u32); 9] = [
    (Feature::Gotos, 2),
    (Feature::Calls, 2),
    (Feature::Recursion, 3),
    (Feature::FunctionPointers, 3),
    (Feature::PrivateArrays, 2),
    (Feature::MixedPointers, 3),
    (Feature::Atomics, 3),
    (Feature::VectorPressure, 5),
    (Feature::ScalarPressure, 5),
];

/// The source of a kernel called `random`, with its launch comment.
pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::new(seed);
    let features =
        FEATURES.iter().filter(|(_, odds)| rng.one_in(*odds)).map(|pair| pair.0).collect();
    let (blocks, (x, y)) =
        rng.pick(&[(1, (64, 1)), (1, (96, 1)), (2, (32, 1)), (1, (16, 6)), (2, (8, 8))]);
    let mut writer = Writer {
        rng,
        features,
        text: String::new(),
        functions: Vec::new(),
        scope: Scope::default(),
    };
    if writer.has(Feature::Calls) {
        (0..writer.rng.between(1..=3)).for_each(|_| writer.function());
    }
    let (scalars, outputs) = writer.entry();
    let threads = x * y;
    format!(
        "/* kernel random\n * check grid={blocks},1,1 block={x},{y},1 n={}\n \
         * arg out out u64[n*{outputs}]\n{}{scalars} */\n\
         #define THREADS {threads}\n#define LENGTH {LENGTH}\n{PRELUDE}\n{}\n{}",
        blocks * threads,
        include_str!("arguments.txt"),
        include_str!("prelude.h"),
        writer.text,
    )
}

struct Writer {
    rng: Rng,
    features: Vec<Feature>,
    text: String,
    functions: Vec<Function>,
    scope: Scope,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Scalar>,
    result: Scalar,
}

/// What the statement being written can use.
#[derive(Default)]
struct Scope {
    /// The same in every thread of a block, always.
    constants: Vec<Variable>,
    /// Computed only from `constants` and each other. They differ only by the paths taken.
    uniform: Vec<Variable>,
    varying: Vec<Variable>,
    /// Arrays, by name and element type.
    tables: Vec<Variable>,
    own_arrays: Vec<Variable>,
    /// The function being written, if it is not the kernel.
    function: Option<Function>,
    loops: u32,
    /// How many of them lie outside the region.
    outer_loops: u32,
    /// The region's labels, and those of them that are not yet placed.
    labels: Vec<String>,
    unplaced: Vec<String>,
    may_return: bool,
}

fn variable(name: impl Into<String>, ty: Scalar) -> Variable {
    Variable { name: name.into(), ty }
}

/// The frame of a function or of the kernel.
impl Writer {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn function(&mut self) {
        let parameters: Vec<_> =
            (0..self.rng.below(6)).map(|_| Scalar::any(&mut self.rng)).collect();
        let name = format!("g{}", self.functions.len());
        let function = Function { name, parameters, result: Scalar::any(&mut self.rng) };
        // A pointer needs two functions of one type to choose between.
        let twins: &[_] = if self.has(Feature::FunctionPointers) { &["", "_twin"] } else { &[""] };
        for suffix in twins {
            self.scope =
                Scope { function: Some(function.clone()), may_return: true, ..Scope::default() };
            let named = function
                .parameters
                .iter()
                .enumerate()
                .map(|(at, &ty)| variable(format!("v{at}"), ty));
            self.scope.varying = named.collect();
            let list: String =
                self.scope.varying.iter().map(|v| format!(", {} {}", v.ty, v.name)).collect();
            let kind = self.rng.pick(&[
                "static",
                "__attribute__((noinline))",
                "static __attribute__((noinline))",
            ]);
            let Function { name, result, .. } = &function;
            self.line(format!("{kind} __device__ {result} {name}{suffix}(int depth, u32 *own, struct record r{list}) {{"));
            self.line("u64 hash = r.wide;");
            let members = [("r.small", 8), ("r.words[2]", 32)]
                .map(|(name, width)| variable(name, Scalar::Integer { width, signed: false }));
            self.scope.varying.extend(members);
            self.declare_locals(3);
            self.region(2);
            self.leave();
            self.line("}");
        }
        self.functions.push(function);
    }

    /// Returns the launch comment's lines for the scalar arguments, and the outputs of a thread.
    fn entry(&mut self) -> (String, usize) {
        let types = (0..self.rng.between(1..=5)).map(|_| Scalar::any(&mut self.rng));
        let constants: Vec<_> =
            types.enumerate().map(|(at, ty)| variable(format!("k{at}"), ty)).collect();
        let mut argument = |Variable { name, ty }: &Variable| {
            format!(" * arg {name} {ty} {}\n", self.rng.below(100))
        };
        let comment = constants.iter().map(&mut argument).collect();
        let list: String = constants.iter().map(|k| format!(", {} {}", k.ty, k.name)).collect();
        let bounds = self.rng.pick(&["", "", "__launch_bounds__(THREADS) "]);
        self.line(format!("__global__ void {bounds}random(BUFFERS{list}) {{\nPROLOGUE"));

        let floats =
            [("halves", Format::HALF), ("floats", Format::SINGLE), ("doubles", Format::DOUBLE)];
        let mut tables: Vec<_> =
            floats.map(|(name, format)| variable(name, Scalar::Float(format))).into();
        tables.extend([
            variable("words", Scalar::UNSIGNED),
            variable("bytes", Scalar::Integer { width: 8, signed: true }),
        ]);
        let varying = vec![variable("mine", Scalar::UNSIGNED)];
        let own_arrays = ["tile[tid]", "spare"].map(|name| variable(name, Scalar::UNSIGNED)).into();
        self.scope = Scope { constants, tables, varying, own_arrays, ..Scope::default() };
        self.scope.constants.push(variable("blockIdx.x", Scalar::UNSIGNED));
        self.declare_locals(8);
        self.add_pressure();
        (0..self.rng.between(2..=4)).for_each(|_| self.together(0));
        self.line("__syncthreads();\nhash += counter;");

        let results: Vec<_> =
            self.scope.uniform.iter().chain(&self.scope.varying).cloned().collect();
        let outputs = results.len() + 1;
        self.line(format!("out += gid * {outputs};\nout[0] = hash;"));
        self.scope.may_return = true;
        self.region(1);
        self.observe_arrays();
        for (at, Variable { name, ty }) in results.iter().enumerate() {
            self.line(format!("out[{}] = {};", at + 1, bits(name, *ty)));
        }
        self.line("out[0] = hash;\n}");
        (comment, outputs)
    }

    /// Everything is declared before the first label, so that no jump skips an initializer.
    fn declare_locals(&mut self, most: i32) {
        self.line("u32 i0 = 0, i1 = 0, i2 = 0, i3 = 0, i4 = 0, i5 = 0; int fuel = 4;");
        self.scope.tables.push(variable("table", Scalar::Integer { width: 16, signed: true }));
        self.scope.own_arrays.push(variable("own", Scalar::UNSIGNED));
        for _ in 0..self.rng.between(2..=most) {
            let (ty, is_uniform) = (Scalar::any(&mut self.rng), self.rng.one_in(3));
            let value = if is_uniform { self.uniform_value(ty, 1) } else { self.value(ty, 1) };
            self.declare(ty, is_uniform, &value);
        }
        if self.has(Feature::PrivateArrays) {
            let ty = Scalar::any(&mut self.rng);
            let values: Vec<_> = (0..self.rng.between(1..=4)).map(|_| self.value(ty, 0)).collect();
            self.line(format!(
                "{ty} array[LENGTH] = {{{}}};\nu32 local[LENGTH] = {{1, 2}};",
                values.join(", ")
            ));
            self.scope
                .own_arrays
                .extend([variable("array", ty), variable("local", Scalar::UNSIGNED)]);
        }
    }

    fn declare(&mut self, ty: Scalar, is_uniform: bool, value: &str) -> String {
        let (prefix, list) = if is_uniform {
            ('u', &mut self.scope.uniform)
        } else {
            ('v', &mut self.scope.varying)
        };
        let name = format!("{prefix}{}_", list.len());
        list.push(variable(&name, ty));
        self.line(format!("{ty} {name} = {value};"));
        name
    }

    /// Declares more values than there are registers, and stirs them so that none can be recomputed.
    fn add_pressure(&mut self) {
        for (feature, is_uniform) in
            [(Feature::VectorPressure, false), (Feature::ScalarPressure, true)]
        {
            if !self.has(feature) {
                continue;
            }
            let base = if is_uniform { "" } else { "tid + " };
            let declare = |at| {
                let ty = self.rng.pick(&[U64, U64, Scalar::UNSIGNED]);
                self.declare(ty, is_uniform, &format!("words[({base}{at}) % 64] * 0x100000001b3"))
            };
            let names: Vec<_> = (0..if is_uniform { 70 } else { 90 }).map(declare).collect();
            self.line("for (i0 = 0; i0 <= words[0] % 2; i0++) {");
            names
                .windows(2)
                .for_each(|pair| self.line(format!("{} += {} >> 3;", pair[0], pair[1])));
            self.line("}");
        }
    }

    fn leave(&mut self) {
        match self.scope.function.clone() {
            Some(function) => {
                let value = self.value(function.result, 1);
                self.line(format!("{{ own[0] += hash ^ hash >> 32; return {value}; }}"));
            }
            None => self.line("return;"),
        }
    }

    fn observe_arrays(&mut self) {
        for Variable { name, ty } in self.scope.own_arrays.clone() {
            let element = bits(&format!("{name}[i0]"), ty);
            self.line(format!("for (i0 = 0; i0 < LENGTH; i0++) MIX({element});"));
        }
    }
}

/// Statements.
impl Writer {
    /// A statement that all the threads of the block reach together.
    fn together(&mut self, nesting: u32) {
        match self.rng.below(if nesting < 2 { 9 } else { 6 }) {
            0 => {
                let distance = self.rng.below(70);
                self.line(format!("__syncthreads();\nmine += tile[(tid + {distance}) % THREADS][{}];\n__syncthreads();", distance % LENGTH));
            }
            1 => {
                let ty = self.rng.pick(&[Scalar::INT, Scalar::Float(Format::SINGLE)]);
                let (mode, width) =
                    (self.rng.pick(&["xor", "up", "down"]), self.rng.pick(&[8, 32, 32]));
                let (value, operand) = (self.value(ty, 1), self.rng.below(width));
                let operand = self
                    .rng
                    .pick(&[operand.to_string(), format!("(words[1] + {operand}) % {width}")]);
                self.assign_from(&format!("__shfl_{mode}({value}, {operand}, {width})"), ty);
            }
            2..6 => self.region(3),
            choice => {
                let i = format!("i{}", self.scope.loops);
                let mut expressions =
                    Expressions { variables: &self.scope.constants, rng: &mut self.rng };
                let heading = match choice {
                    6 => format!("if {}", expressions.condition(1)),
                    _ => format!(
                        "for ({i} = 0; {i} <= {} % 2; {i}++)",
                        expressions.value(Scalar::UNSIGNED, 1)
                    ),
                };
                self.line(heading + " {");
                self.scope.loops += u32::from(choice != 6);
                (0..2).for_each(|_| self.together(nesting + 1));
                self.scope.loops -= u32::from(choice != 6);
                self.line("}");
            }
        }
    }

    fn region(&mut self, most: i32) {
        let count = if self.has(Feature::Gotos) { self.rng.below(4) } else { 0 };
        self.scope.labels = (0..count).map(|at| format!("label{}_{at}", self.text.len())).collect();
        self.scope.unplaced = self.scope.labels.clone();
        self.scope.outer_loops = self.scope.loops;
        (0..self.rng.between(1..=most)).for_each(|_| self.statement(self.scope.loops));
        while let Some(label) = self.scope.unplaced.pop() {
            self.line(format!("{label}:;"));
            self.assignment();
        }
    }

    fn statement(&mut self, nesting: u32) {
        if self.rng.one_in(4)
            && let Some(label) = self.scope.unplaced.pop()
        {
            self.line(format!("{label}:;"));
        }
        let simple = nesting >= MAX_NESTING || self.rng.below(MAX_NESTING + 1) <= nesting;
        match if simple { self.rng.below(12) } else { 12 + self.rng.below(7) } {
            0..3 => self.jump(),
            3 | 4 if self.scope.loops < 3 => self.call(),
            5 if self.has(Feature::Atomics) && self.scope.function.is_none() => self.atomic(),
            6 => {
                let ty = Scalar::any(&mut self.rng);
                let value = self.value(ty, 2);
                self.line(format!("MIX({});", bits(&value, ty)));
            }
            3..12 => self.assignment(),
            12..15 => {
                let condition = self.condition();
                self.block(&format!("if {condition}"), nesting, "");
                if self.rng.one_in(2) {
                    self.block("else", nesting, "");
                }
            }
            15 => self.switch(nesting),
            _ => self.repeat(nesting),
        }
    }

    fn block(&mut self, heading: &str, nesting: u32, tail: &str) {
        self.line(format!("{heading} {{"));
        (0..self.rng.between(1..=3)).for_each(|_| self.statement(nesting + 1));
        self.line(format!("}}{tail}"));
    }

    /// Each `goto` burns fuel, so every thread ends.
    fn jump(&mut self) {
        let condition = self.condition();
        if !self.scope.labels.is_empty() && !self.rng.one_in(3) {
            let label = self.rng.pick(&self.scope.labels);
            self.line(format!("if ({condition} && fuel-- > 0) goto {label};"));
        } else if self.scope.may_return && self.rng.one_in(3) {
            self.line(format!("if {condition}"));
            self.leave();
        } else if self.scope.loops > self.scope.outer_loops {
            let jump = self.rng.pick(&["break", "break", "continue"]);
            self.line(format!("if {condition} {jump};"));
        } else {
            self.assignment();
        }
    }

    fn switch(&mut self, nesting: u32) {
        let (value, stride) = (self.selector(), self.rng.pick(&[1, 1, 100]));
        self.line(format!("switch ({value} % 7 * {stride}) {{"));
        let default = self.rng.below(6);
        for case in 0..self.rng.between(2..=5) as u32 {
            self.line(if case == default {
                "default:".to_owned()
            } else {
                format!("case {}:", case * stride)
            });
            self.statement(nesting + 2);
            if !self.rng.one_in(3) {
                self.line("break;");
            }
        }
        self.line("}");
    }

    fn repeat(&mut self, nesting: u32) {
        let (i, count) = (format!("i{}", self.scope.loops), self.selector());
        let (heading, tail) = match self.rng.below(4) {
            0 => (format!("{i} = 0; do"), format!(" while (++{i} < {count} % 4);")),
            1 => (format!("for ({i} = {count} % 4; {i} > 0 && {i} < 4; {i}--)"), String::new()),
            2 => (format!("for ({i} = 0; {i} < 3; {i}++)"), String::new()),
            _ => (format!("for ({i} = 0; {i} < {count} % 4; {i}++)"), String::new()),
        };
        self.scope.loops += 1;
        self.block(&heading, nesting, &tail);
        self.scope.loops -= 1;
    }

    fn assignment(&mut self) {
        let is_uniform = !self.scope.uniform.is_empty() && self.rng.one_in(4);
        let target = match self.rng.one_in(4) {
            _ if is_uniform => self.rng.pick(&self.scope.uniform),
            true => {
                let Variable { name, ty } = self.rng.pick(&self.scope.own_arrays);
                variable(format!("{name}[{} % LENGTH]", self.selector()), ty)
            }
            false => self.rng.pick(&self.scope.varying),
        };
        let value =
            if is_uniform { self.uniform_value(target.ty, 2) } else { self.value(target.ty, 2) };
        // Adding keeps earlier values alive, where assigning would let them be deleted.
        let operator = match target.ty {
            _ if self.rng.one_in(3) => "=",
            Scalar::Float(_) | Scalar::Integer { signed: false, .. } => "+=",
            Scalar::Integer { .. } => "^=",
        };
        self.line(format!("{} {operator} {value};", target.name));
    }

    fn assign_from(&mut self, value: &str, ty: Scalar) {
        let target = self.rng.pick(&self.scope.varying);
        self.line(format!(
            "{{ {ty} got = {value}; MIX({}); {} = {}; }}",
            bits("got", ty),
            target.name,
            convert("got", ty, target.ty)
        ));
    }

    fn call(&mut self) {
        let recursive = self
            .scope
            .function
            .clone()
            .filter(|_| self.has(Feature::Recursion) && self.scope.loops == 0);
        let (function, depth) = match recursive {
            Some(itself) => {
                self.line("if (depth > 0)");
                (itself, "depth - 1".to_owned())
            }
            None if self.functions.is_empty()
                || (self.scope.function.is_some() && self.scope.loops > 1) =>
            {
                return self.assignment();
            }
            None if self.scope.function.is_some() => {
                (self.rng.pick(&self.functions), "0".to_owned())
            }
            None => (self.rng.pick(&self.functions), format!("{} % 3", self.selector())),
        };
        let mut callee = function.name.clone();
        if self.has(Feature::FunctionPointers) && depth != "depth - 1" {
            callee = format!("({} ? {callee} : {callee}_twin)", self.condition());
        }
        let arguments: String =
            function.parameters.iter().map(|&ty| format!(", {}", self.value(ty, 1))).collect();
        let (pointer, word) = (self.pointer(), self.value(Scalar::UNSIGNED, 0));
        self.assign_from(
            &format!("{callee}({depth}, {pointer}, make_record(hash, {word}){arguments})"),
            function.result,
        );
    }

    /// Shared totals only ever grow by addition, which any order of threads sums alike.
    fn atomic(&mut self) {
        let (value, index) = (self.value(Scalar::UNSIGNED, 1), self.selector());
        let own = format!("&{}[{index} % LENGTH]", self.rng.pick(&["tile[tid]", "spare"]));
        match self.rng.below(5) {
            0 if !self.scope.may_return => self.line(format!("atomicAdd(&counter, {value});")),
            0 | 1 => self.line(format!("atomicAdd(&totals[{index} % LENGTH], {value});")),
            2 => self.assign_from(
                &format!("__sync_val_compare_and_swap({own}, {index} % 2, {value})"),
                Scalar::UNSIGNED,
            ),
            _ => {
                let name = self.rng.pick(&[
                    "fetch_add",
                    "fetch_and",
                    "fetch_or",
                    "fetch_xor",
                    "exchange_n",
                ]);
                self.assign_from(
                    &format!("__atomic_{name}({own}, {value}, __ATOMIC_RELAXED)"),
                    Scalar::UNSIGNED,
                );
            }
        }
    }
}

/// Expressions.
impl Writer {
    /// To `LENGTH` words of the thread's own.
    fn pointer(&mut self) -> String {
        if !self.has(Feature::MixedPointers) {
            return "own".to_owned();
        }
        let mut arrays = self.scope.own_arrays.clone();
        arrays.retain(|array| array.ty == Scalar::UNSIGNED);
        format!(
            "({} ? {} : {})",
            self.condition(),
            self.rng.pick(&arrays).name,
            self.rng.pick(&arrays).name
        )
    }

    fn uniform_variables(&mut self) -> Vec<Variable> {
        let counters =
            (0..self.scope.loops).map(|depth| variable(format!("i{depth}"), Scalar::UNSIGNED));
        let mut variables: Vec<_> = counters.chain(self.scope.constants.clone()).collect();
        let Variable { name, ty } = self.rng.pick(&self.scope.tables);
        let index = self.rng.pick(&["3", "i0 % LENGTH", "i1 % LENGTH"]);
        variables.push(variable(format!("{name}[{index}]"), ty));
        variables.extend(self.scope.uniform.iter().take(8).cloned());
        variables
    }

    fn uniform_value(&mut self, ty: Scalar, depth: u32) -> String {
        Expressions { variables: &self.uniform_variables(), rng: &mut self.rng }.value(ty, depth)
    }

    fn variables(&mut self) -> Vec<Variable> {
        let uniform = self.uniform_variables();
        let mut variables: Vec<_> = (0..2).map(|_| self.rng.pick(&uniform)).collect();
        variables.extend((0..4).map(|_| self.rng.pick(&self.scope.varying)));
        let index = self.rng.pick(&["(u32)hash % LENGTH", "(hash >> 40) % LENGTH", "2"]);
        for Variable { name, ty } in
            [self.rng.pick(&self.scope.tables), self.rng.pick(&self.scope.own_arrays)]
        {
            variables.push(variable(format!("{name}[{index}]"), ty));
        }
        if self.has(Feature::MixedPointers) && self.scope.function.is_none() {
            variables.push(variable("(hash & 64 ? spare : tile[tid])[1]", Scalar::UNSIGNED));
        }
        variables
    }

    fn value(&mut self, ty: Scalar, depth: u32) -> String {
        Expressions { variables: &self.variables(), rng: &mut self.rng }.value(ty, depth)
    }

    /// An unsigned value to choose by. Random expressions are too often the same in every lane, so
    /// most selectors take in the thread's hash.
    fn selector(&mut self) -> String {
        match self.rng.below(4) {
            0 => self.uniform_value(Scalar::UNSIGNED, 1),
            1 => self.value(Scalar::UNSIGNED, 1),
            _ => format!(
                "((u32)(hash >> {}) + {})",
                self.rng.below(40),
                self.value(Scalar::UNSIGNED, 0)
            ),
        }
    }

    fn condition(&mut self) -> String {
        match self.rng.below(5) {
            0 => Expressions { variables: &self.uniform_variables(), rng: &mut self.rng }
                .condition(1),
            1 | 2 => Expressions { variables: &self.variables(), rng: &mut self.rng }.condition(1),
            _ => format!("({} % {} == 1)", self.selector(), self.rng.pick(&[2, 3, 4, 50])),
        }
    }
}
