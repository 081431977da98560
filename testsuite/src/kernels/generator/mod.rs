//! Random kernels whose lanes diverge.
//!
//! A kernel alternates between code that the whole block runs together, which may hold barriers
//! and shuffles, and *regions* that each thread finds its own way through. No jump leaves a region.
//! A thread writes only memory of its own, so the result does not depend on the order of threads.
//!
//! Each seed switches on its own subset of the features, so that one fault does not hide the rest.

mod statements;
mod values;

use crate::generate::expression::{PRELUDE, Variable, bits};
use crate::generate::scalar::Scalar;
use crate::random::{Format, Rng};

const U64: Scalar = Scalar::Integer { width: 64, signed: false };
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
            if self.rng.one_in(4) {
                self.add_pressure("own");
            }
            self.region(2);
            for Variable { name, ty } in self.locals() {
                self.line(format!("MIX({});", bits(&name, ty)));
            }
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
        self.declare_typed_memory();
        self.declare_locals(8);
        self.add_pressure("words");
        (0..self.rng.between(2..=4)).for_each(|_| self.together(0));
        self.line("__syncthreads();\nhash += counter;");

        let results = self.locals();
        let outputs = results.len() + 1;
        self.line(format!("out += gid * {outputs};\nout[0] = hash;"));
        // A NaN's bits are not promised, so no float may stay in memory that is compared as integers.
        self.observe_arrays();
        self.line("for (i0 = 0; i0 < LENGTH; i0++) cells[i0] = 0;");
        self.scope.own_arrays.retain(|array| array.name != "cells");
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

    /// Shared and global arrays of the thread's own, with elements of any type.
    fn declare_typed_memory(&mut self) {
        let [shared, global] = [(); 2].map(|()| Scalar::any(&mut self.rng));
        let qualifier = self.rng.pick(&["", "", "volatile "]);
        self.line(format!("__shared__ {qualifier}{shared} rows[THREADS][LENGTH];"));
        self.line("for (int i = 0; i < LENGTH; i++) rows[tid][i] = i;");
        self.line(format!("{qualifier}{global} *cells = ({global} *)(room + gid * LENGTH);"));
        self.scope.own_arrays.extend([variable("rows[tid]", shared), variable("cells", global)]);
    }

    fn locals(&self) -> Vec<Variable> {
        [&self.scope.uniform[..], &self.scope.varying].concat()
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
    fn add_pressure(&mut self, words: &str) {
        for (feature, is_uniform) in
            [(Feature::VectorPressure, false), (Feature::ScalarPressure, true)]
        {
            if !self.has(feature) {
                continue;
            }
            let base = if is_uniform { "" } else { "hash + " };
            let declare = |at| {
                let ty = self.rng.pick(&[U64, U64, Scalar::UNSIGNED]);
                self.declare(
                    ty,
                    is_uniform,
                    &format!("({words}[({base}{at}) % LENGTH] + {at}) * 0x100000001b3"),
                )
            };
            let names: Vec<_> = (0..if is_uniform { 70 } else { 90 }).map(declare).collect();
            self.line(format!("for (i0 = 0; i0 <= {words}[0] % 2; i0++) {{"));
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
