//! A random kernel's statements: its control flow, calls, and traffic between threads.

use super::{Feature, LENGTH, Writer, variable};
use crate::generate::expression::{Expressions, Variable, bits, convert};
use crate::generate::scalar::Scalar;

const MAX_NESTING: u32 = 4;

impl Writer {
    /// A statement that all the threads of the block reach together.
    pub(super) fn together(&mut self, nesting: u32) {
        match self.rng.below(if nesting < 2 { 9 } else { 6 }) {
            0 => {
                let distance = self.rng.below(70);
                self.line(format!("__syncthreads();\nmine += tile[(tid + {distance}) % THREADS][{}];\n__syncthreads();", distance % LENGTH));
            }
            1 => {
                let ty = Scalar::any(&mut self.rng);
                let (mode, width) =
                    (self.rng.pick(&["_xor", "_up", "_down", ""]), self.rng.pick(&[8, 32, 32]));
                let (value, operand) = (self.value(ty, 1), self.rng.below(width));
                let operand = self
                    .rng
                    .pick(&[operand.to_string(), format!("(words[1] + {operand}) % {width}")]);
                self.assign_from(&format!("__shfl{mode}({value}, {operand}, {width})"), ty);
            }
            2 if self.rng.one_in(2) => {
                let condition = self.condition();
                self.assign_from(&format!("__builtin_gpu_ballot{condition}"), Scalar::UNSIGNED);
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

    pub(super) fn region(&mut self, most: i32) {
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
