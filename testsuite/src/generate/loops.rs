//! Random nests of integer loops over arrays, of the shapes that the loop passes and the analyses of
//! ranges and aliases look for. Signed overflow wraps, so all of it is defined, and `-O0` is the judge.

use super::expect;
use crate::harness::{Outcome, Workspace};
use crate::random::Rng;

const FUNCTIONS: usize = 12;
const TYPES: [&str; 7] =
    ["int", "unsigned", "short", "unsigned short", "signed char", "unsigned char", "long long"];
const WRITABLE: [&str; 4] = ["x", "y", "z", "e"];
const NUMBERS: [i32; 16] =
    [0, 1, 2, 3, 7, 8, 30, 127, 128, 255, 256, 32767, 65535, -1, -128, -32768];

pub fn check(workspace: &Workspace, seed: u64) -> Outcome {
    let mut writer = Writer { rng: Rng::new(seed), depth: 0 };
    let function = |number| {
        let (y, z) = (writer.rng.pick(&TYPES), writer.rng.pick(&TYPES));
        format!("FUNCTION({number}, {y}, {z}, {} {})\n", writer.block(2), writer.block(1))
    };
    workspace.write("bodies.h", (0..FUNCTIONS).map(function).collect::<String>())?;
    let element = TYPES[seed as usize % TYPES.len()];
    workspace.write("main.c", format!("#define ELEMENT {element}\n{}", include_str!("loops.c")))?;
    let command = |level| format!("minicc -w -verify-each -O{level} --run main.c");
    let expected = workspace.run(&command('0'))?;
    ['2', 's'].into_iter().try_for_each(|level| expect(workspace, &command(level), &expected))
}

struct Writer {
    rng: Rng,
    /// How many loops are open. Their counters are `i0`, `i1` and so on.
    depth: u32,
}

impl Writer {
    fn block(&mut self, nesting: u32) -> String {
        (0..=self.rng.below(3)).map(|_| self.statement(nesting)).collect()
    }

    fn statement(&mut self, nesting: u32) -> String {
        let variable = self.rng.pick(&WRITABLE);
        match self.rng.below(20) {
            0..9 if nesting > 0 => {
                let header = self.header();
                self.depth += 1;
                let body = self.block(nesting - 1);
                self.depth -= 1;
                format!("for ({header}) {{ {body} }} ")
            }
            9 | 10 if nesting > 0 => format!(
                "if {} {{ {} }} else {variable}++; ",
                self.condition(1),
                self.block(nesting - 1)
            ),
            11 if self.depth > 0 => {
                format!("if {} {}; ", self.condition(1), self.rng.pick(&["break", "continue"]))
            }
            12 => format!("{}; ", self.rng.pick(&["poke(&e)", "poke(&global)", "x += zero"])),
            13 => format!("if {} {} = {variable}; ", self.condition(1), self.place()),
            _ => {
                let target = if self.rng.one_in(2) { self.place() } else { variable.into() };
                let (operator, depth) =
                    (self.rng.pick(&["=", "+=", "^=", "-="]), self.rng.below(4));
                format!("{target} {operator} {}; ", self.expression(depth))
            }
        }
    }

    /// Every counter stays within 50 of zero.
    fn header(&mut self) -> String {
        let (i, ty) = (format!("i{}", self.depth), self.rng.pick(&["int", "int", "int", "short"]));
        let ([from, to, also], step) =
            ([(); 3].map(|()| self.bound()), self.rng.pick(&[1, 1, 1, 2, 3, 4]));
        let or_equal = self.rng.pick(&["", "="]);
        match self.rng.below(6) {
            0 => format!("{ty} {i} = {from}; {i} <{or_equal} {to}; {i} += {step}"),
            1 => format!("{ty} {i} = {from}; {i} >{or_equal} {to}; {i} -= {step}"),
            2 => format!("int {i} = {from}; {i} < {to} && {i} < {also}; {i}++"),
            3 => format!("int {i} = n & 31; {i}--;"),
            4 => format!("int {i} = 0; {i} != (m & 15); {i}++"),
            _ => format!("int {i} = 0; {i} < {}; {i}++", 1 + self.rng.below(9)),
        }
    }

    fn bound(&mut self) -> String {
        match self.rng.below(4) {
            0 if self.depth > 0 => self.counter(),
            1 => (self.rng.below(50) as i32 - 9).to_string(),
            _ => self.rng.pick(&["0", "n", "m", "(n & 15)", "(unsigned char)(m & 31)"]).into(),
        }
    }

    fn counter(&mut self) -> String {
        format!("i{}", self.rng.below(self.depth))
    }

    fn variable(&mut self) -> String {
        match self.rng.below(3) {
            0 if self.depth > 0 => self.counter(),
            1 => self.rng.pick(&["n", "m"]).into(),
            _ => self.rng.pick(&WRITABLE).into(),
        }
    }

    fn place(&mut self) -> String {
        let (array, variable) =
            (self.rng.pick(&["cells", "words", "bytes", "p", "q"]), self.variable());
        match self.rng.below(10) {
            0 => self
                .rng
                .pick(&[
                    "record.index",
                    "record.count",
                    "record.table[record.index]",
                    "global",
                    "*p",
                    "q[1]",
                ])
                .into(),
            1 => format!("record.shorts[{variable} & 7]"),
            2..8 if self.depth > 0 => {
                let rest = self.rng.pick(&[
                    "",
                    "",
                    "+ 1",
                    "- 1",
                    "* 2",
                    "* -1",
                    "+ i0",
                    "+ (n & 7)",
                    "* (n & 3)",
                    "/ 2",
                    "% 4",
                ]);
                format!("{array}[200 + {} {rest}]", self.counter())
            }
            _ => format!("{array}[{variable} & {}]", self.rng.pick(&[7, 63, 255])),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (x, [low, high]) = (self.variable(), [(); 2].map(|()| self.rng.pick(&NUMBERS)));
        let operator = self.rng.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.rng.below(5) {
            0 => format!("({x} >= {low} && {x} < {high})"),
            1 => format!("({x} % {} {operator} 0)", self.rng.pick(&[2, 3, 4, 8])),
            2 => format!("({} {operator} {low})", self.expression(depth)),
            _ => format!("({} {operator} {})", self.expression(depth), self.expression(0)),
        }
    }

    fn expression(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.below(6) {
                0 => self.rng.pick(&NUMBERS).to_string(),
                1 | 2 => self.place(),
                _ => self.variable(),
            };
        };
        let (a, b) = (self.expression(depth), self.expression(depth));
        match self.rng.below(12) {
            0..4 => format!("({a} {} {b})", self.rng.pick(&["+", "+", "-", "*", "&", "|", "^"])),
            4..7 => format!(
                "({a} {} {})",
                self.rng.pick(&["/", "%"]),
                self.rng.pick(&["2", "3", "4", "8", "10", "10u", "255", "65521u"])
            ),
            7 => format!(
                "({a} {} {})",
                self.rng.pick(&["<<", ">>"]),
                self.rng.pick(&[1, 3, 8, 15, 31])
            ),
            8 => format!("({} ? {a} : {b})", self.condition(depth)),
            9 => format!("(({}){a})", self.rng.pick(&TYPES)),
            10 => format!("({a} < {b} ? {a} : {b})"),
            _ => self.clamp(),
        }
    }

    /// To the range of some bits, or nearly.
    fn clamp(&mut self) -> String {
        let (x, half) = (self.variable(), 1 << self.rng.pick(&[4, 7, 8, 15]));
        let (low, high) =
            (self.rng.pick(&[0, -half, -half, 1 - half]), half - self.rng.pick(&[1, 1, 1, 0, 2]));
        match self.rng.below(3) {
            0 => format!(
                "({x} > {high} ? {high} : {x} < {low} ? {low} : ({}){x})",
                self.rng.pick(&TYPES)
            ),
            1 => format!("({x} <= {low} ? {low} : {x} >= {high} ? {high} : {x})"),
            _ => format!("({x} < {high} ? {x} > {low} ? {x} : {low} : {high})"),
        }
    }
}
