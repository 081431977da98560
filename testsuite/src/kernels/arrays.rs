//! Random kernels that stream through arrays, for the passes that overlap, merge and pack accesses.
//!
//! In a strided loop each thread does much the same to each of a few neighbouring elements, at an
//! address that may be misaligned. It then passes its sums through shared memory and shuffles.
//! A thread writes only elements of its own, so the result does not depend on the order of threads.

use crate::random::Rng;

/// Each type's name in the launch comment, and in C.
type Element = (&'static str, &'static str);
const FLOATS: &[Element] =
    &[("f16", "half"), ("f16", "half"), ("f32", "float"), ("f32", "float"), ("f64", "double")];
const INTEGERS: &[Element] = &[
    ("i8", "signed char"),
    ("u8", "unsigned char"),
    ("i16", "short"),
    ("u16", "unsigned short"),
    ("u32", "unsigned"),
    ("i64", "long long"),
];
const BLOCKS: u32 = 2;

struct Writer {
    rng: Rng,
    types: Vec<Element>,
    is_float: bool,
    /// The elements that a thread handles in one iteration.
    width: u32,
}

/// The source of a kernel called `arrays`, with its launch comment.
pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::new(seed);
    let is_float = !rng.one_in(3);
    let types = (0..rng.between(1..=2))
        .map(|_| rng.pick(if is_float { FLOATS } else { INTEGERS }))
        .collect();
    let width = rng.pick(&[1, 1, 2, 2, 3, 4, 4, 8]);
    Writer { rng, types, is_float, width }.kernel()
}

impl Writer {
    fn kernel(&mut self) -> String {
        let (threads, width) = (self.rng.pick(&[32, 64]), self.width);
        let (n, skew) = (self.rng.below(11 * threads), self.rng.pick(&[0, 0, 1, 2, 3]));
        let mut comment = format!(
            "/* kernel arrays\n * check grid={BLOCKS},1,1 block={threads},1,1\n * arg n i32 {n}\n * arg skew i32 {skew}\n"
        );
        let (mut parameters, mut skews) = (String::new(), String::new());
        let fill = if self.is_float { "uniform(-4,4)" } else { "range(0,128)" };
        for (name, direction) in
            [("a", "in"), ("b", "in"), ("c", "inout"), ("d", "inout"), ("sums", "inout")]
        {
            let (element, ty) = self.rng.pick(&self.types);
            let length = (n + threads) * BLOCKS * width + 4;
            comment += &format!(" * arg {name} {direction} {element}[{length}] {fill}\n");
            let qualifier = self.rng.pick(&["", "__restrict__ ", "__restrict__ "]);
            let constant = if direction == "in" { "const " } else { "" };
            parameters += &format!(", {constant}{ty} *{qualifier}{name}");
            skews += &format!("{name} += {};\n", self.rng.pick(&["0", "0", "skew", "1"]));
        }
        let (sum, index) = (self.ty(), self.rng.pick(&["int", "unsigned", "size_t", "long"]));
        let rows = format!("(size_t)blockIdx.x * n * {width}");
        let (start, step) = if self.rng.one_in(2) {
            ("blockIdx.x * blockDim.x + tid", "gridDim.x * blockDim.x".to_owned())
        } else {
            skews += &format!("c += {rows};\nd += {rows};\n");
            ("tid", self.rng.pick(&["blockDim.x", &threads.to_string()]).to_owned())
        };
        let body: String = (0..self.rng.between(1..=3)).map(|_| self.statements()).collect();
        let exchanges: String = (0..self.rng.below(4)).map(|_| self.exchange(threads)).collect();
        format!(
            "{comment} */\n__global__ void arrays(int n, int skew{parameters}) {{\n\
             __shared__ {sum} tile[{threads} * {width}];\nint tid = threadIdx.x;\n{sum} s[{width}] = {{1}};\n{skews}\
             for ({index} i = {start}; i < n; i += {step}) {{\n{body}}}\n{exchanges}\
             for (int k = 0; k < {width}; k++) sums[(blockIdx.x * {threads} + tid) * {width} + k] = s[k];\n}}\n"
        )
    }

    fn ty(&mut self) -> &'static str {
        self.rng.pick(&self.types).1
    }

    /// One assignment for each element, in some order and perhaps with a gap. `#` stands for its number.
    fn statements(&mut self) -> String {
        let place = if self.rng.one_in(3) { "s[#]".to_owned() } else { self.element(&["c", "d"]) };
        let operator = self.rng.pick(&["=", "=", "+="]);
        let depth = self.rng.below(4);
        let line = format!("{place} {operator} {};\n", self.value(depth));
        let twist = if self.rng.one_in(4) { self.rng.below(self.width) } else { 0 };
        let gap = self.rng.below(6 * self.width + 6);
        let numbers = (0..self.width).map(|k| (k + twist) % self.width).filter(|&k| k != gap);
        numbers.map(|k| line.replace('#', &k.to_string())).collect()
    }

    fn element(&mut self, arrays: &[&str]) -> String {
        let (array, width) = (self.rng.pick(arrays), self.width);
        let number =
            self.rng.pick(&["#", "#", "#", "#", "0", &format!("{} - #", width - 1)]).to_owned();
        match self.rng.one_in(4) {
            true => format!("{array}[{width} * i + {number}]"),
            false => format!("({array} + {width} * (size_t)i)[{number}]"),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.below(10) {
                0 => "s[#]".into(),
                1 => format!(
                    "({}){}",
                    self.ty(),
                    self.rng.pick(&["2", "-1", "0.3", "77", "(# - 1)", "n"])
                ),
                2 => format!("{}[#]", self.rng.pick(&["a", "b"])),
                _ => self.element(&["a", "a", "b", "b", "c", "d"]),
            };
        }
        let [x, y, z] = [(); 3].map(|()| {
            let depth = self.rng.below(depth);
            self.value(depth)
        });
        let value = match (self.rng.below(10), self.is_float) {
            (0, _) => format!("-{x}"),
            (1, _) => format!("{x} < {y} ? {y} : {z}"),
            (2, true) => format!("fabsf({x})"),
            (3, true) => format!("fmaf({x}, {y}, {z})"),
            (4, true) => format!("{x} / {y}"),
            (2, false) => format!("{x} >> {}", self.rng.below(17)),
            (3, false) => format!("{x} {} {y}", self.rng.pick(&["&", "|", "^"])),
            _ => format!("{x} {} {y}", self.rng.pick(&["+", "-", "*"])),
        };
        format!("({})({value})", self.ty())
    }

    fn exchange(&mut self, threads: u32) -> String {
        let each = format!("for (int k = 0; k < {}; k++)", self.width);
        if self.rng.one_in(3) {
            let by_rows = |thread| format!("tile[({thread}) * {} + k]", self.width);
            let by_columns = |thread| format!("tile[k * {threads} + ({thread})]");
            let [own, other] = ["tid", "tid ^ 21"].map(|thread| {
                if self.rng.one_in(2) { by_rows(thread) } else { by_columns(thread) }
            });
            return format!(
                "{each} {own} = s[k];\n__syncthreads();\n{each} s[k] -= {other};\n__syncthreads();\n"
            );
        }
        let (kind, lanes) = (
            self.rng.pick(&["_xor", "_xor", "_up", "_down", ""]),
            self.rng.pick(&[4, 8, 16, 32, 32]),
        );
        let distance = if self.rng.one_in(3) {
            self.rng.below(lanes)
        } else {
            lanes >> self.rng.between(1..=2)
        };
        let word = if self.is_float { "float" } else { "int" };
        let operator = self.rng.pick(&["=", "+=", "+=", "-=", "*="]);
        format!("{each} s[k] {operator} __shfl{kind}(({word})s[k], {distance}, {lanes});\n")
    }
}
