//! Gives PTX a meaning without a GPU, by turning it into C that the interpreter can run.
//!
//! Each instruction becomes what NVIDIA's manual says that it does. Where the manual leaves a
//! result open, such as the NaN that `neg` gives, this picks an unhelpful one; and it traps on a
//! misaligned vector, and on a mask that is not exactly the threads that are there. It reads only the
//! forms that minicc writes, one statement to a line.

use minicc_runner::launch::Launch;
use std::collections::BTreeSet;

const PRELUDE: &str = include_str!("ptx_model.h");

#[derive(Default)]
struct Model {
    declarations: String,
    functions: String,
    /// Puts addresses into variables, when the kernel starts.
    setup: String,
    shared_bytes: u64,
    /// Of the current function.
    body: String,
    frame_bytes: u64,
    variables: BTreeSet<String>,
}

/// The C source of a kernel with the launch's name and parameters.
pub fn to_c(ptx: &str, launch: &Launch) -> String {
    let mut model = Model::default();
    let mut function = String::new();
    for line in ptx.replace(",\n\t", ", ").replace("(\n\t", "(").replace('$', "S_").lines() {
        let words: Vec<_> =
            line.split([' ', '\t', ',', ';', '(', ')']).filter(|it| !it.is_empty()).collect();
        match line {
            "}" => model.end_function(&function),
            _ if line.starts_with('\t') => model.statement(line.trim().trim_end_matches(';')),
            _ if line.ends_with(':') => model.body += &format!("{line};\n"),
            _ if words.iter().any(|word| [".func", ".entry"].contains(word)) => {
                let is_name = |word: &&&str| !word.starts_with('.') && **word != "S_result";
                function = symbol(words.iter().find(is_name).expect("a name"));
                model.declarations += &format!("static FUNCTION({function});\n");
            }
            _ if line.contains('[') => model.variable(line),
            _ => {}
        }
    }
    model.with_kernel(launch)
}

fn symbol(name: &str) -> String {
    format!("ptx_{name}")
}

/// The alignment, name and size in a declaration like `.align 4 .b8 name[16]`.
fn layout(line: &str) -> (u64, &str, Option<u64>) {
    let words: Vec<_> = line.split([' ', '[', ']']).skip_while(|&word| word != ".align").collect();
    (words[1].parse().expect("an alignment"), words[3], words[4].parse().ok())
}

impl Model {
    fn with_kernel(self, launch: &Launch) -> String {
        let declare = |(index, argument): (usize, &minicc_runner::launch::Argument)| {
            let pointer = if argument.direction.is_some() { "*" } else { "" };
            format!("{} {pointer}a{index}", argument.element)
        };
        let arguments = || launch.arguments.iter().enumerate();
        let parameters: Vec<_> = arguments().map(declare).collect();
        let values: String = arguments().map(|(index, _)| format!("BITS(a{index}), ")).collect();
        let Self { declarations, functions, setup, .. } = self;
        let (name, fixed) = (&launch.kernel, self.shared_bytes.next_multiple_of(64));
        format!(
            "#define FIXED_SHARED {fixed}\n#define LAUNCH_SHARED {}\n{PRELUDE}{declarations}{functions}\
             __global__ void {name}({}) {{\n{setup}START({}, {values}0);\n}}\n",
            launch.grid.shared_bytes,
            parameters.join(", "),
            symbol(name),
        )
    }

    fn variable(&mut self, line: &str) {
        let (align, name, size) = layout(line);
        let name = symbol(name);
        if line.contains(".shared") {
            let start = self.shared_bytes.next_multiple_of(align);
            let place = size.map_or("FIXED_SHARED".into(), |_| start.to_string());
            self.shared_bytes = start + size.unwrap_or(0);
            return self.declarations += &format!("#define {name} {place}\n");
        }
        let listed = line.split_once('{').map_or("0", |it| it.1.trim_end_matches(['}', ';']));
        let mut bytes = String::new();
        for (index, byte) in listed.split(", ").enumerate() {
            let Some((mask, address)) = byte.split_once('(') else {
                bytes += &format!("{byte},");
                continue;
            };
            let address = symbol(&address.replace("generic(", "").replace(')', ""));
            self.setup += &format!("{name}[{index}] = ((u64){address}) / ({mask} / 0xFF);\n");
            bytes += "0,";
        }
        if name.ends_with("_printf_buffer") {
            self.setup += &format!("*(u64 *){name} = (u64)__builtin_gpu_printf_buffer();\n");
        }
        let size = size.expect("a variable that is defined");
        self.declarations += &format!("__align__({align}) u8 {name}[{size}] = {{{bytes}}};\n");
    }

    fn end_function(&mut self, name: &str) {
        let declare = |name: &String| {
            let ty = match &name[..2] {
                "p_" => "_Bool",
                "h_" => "u16",
                "r_" => "u32",
                _ => "u64",
            };
            format!("{ty} {name};\n")
        };
        let variables: String = std::mem::take(&mut self.variables).iter().map(declare).collect();
        let (frame, body) = (std::mem::take(&mut self.frame_bytes), std::mem::take(&mut self.body));
        self.functions +=
            &format!("static FUNCTION({name}) {{\nFRAME({frame});\n{variables}{body}}}\n");
    }

    /// An operand as a C expression for its bits.
    fn bits(&mut self, operand: &str) -> String {
        match operand.as_bytes() {
            [b'!', ..] => format!("!{}", self.bits(&operand[1..])),
            [b'%', .., b'.', b'x'..=b'z'] => operand[1..].into(),
            [b'%', ..] | [b'_'] => {
                let name = if operand == "_" {
                    "d_".into()
                } else {
                    format!("{}_{}", &operand[1..2], &operand[2..])
                };
                self.variables.insert(name.clone());
                name
            }
            [b'0', b'f' | b'd', ..] => format!("0x{}", &operand[2..]),
            [b'0'..=b'9' | b'-', ..] => operand.into(),
            _ if self.variables.contains(operand) => operand.into(),
            _ => format!("(u64){}", symbol(operand)),
        }
    }

    fn statement(&mut self, text: &str) {
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        let operands: Vec<_> =
            rest.split([' ', ',', '{', '}', '(', ')']).filter(|it| !it.is_empty()).collect();
        let parts: Vec<_> = first.split('.').collect();
        let code = match parts[..] {
            ["", "local"] => {
                let (align, name, size) = layout(text);
                let start = self.frame_bytes.next_multiple_of(align);
                self.frame_bytes = start + size.expect("a size");
                self.variables.insert(name.into());
                format!("{name} = frame + {start}")
            }
            ["", ..] | ["{" | "}"] => return,
            _ if first.ends_with(':') => return,
            _ if first.starts_with('@') => {
                format!("if ({}) goto {}", self.bits(&first[1..]), operands[1])
            }
            ["bra"] => format!("goto {rest}"),
            ["ret"] => "return result".into(),
            ["trap"] => "__builtin_trap()".into(),
            ["bar", "sync"] => "__syncthreads()".into(),
            ["fence", ..] => "__atomic_thread_fence(__ATOMIC_SEQ_CST)".into(),
            ["call"] => {
                let callee = operands.iter().find(|&&it| it != "S_answer").expect("a callee");
                format!("CALL({})", self.bits(callee))
            }
            ["ld" | "st" | "atom" | "red", ..] => self.memory(&parts, &operands),
            _ => {
                let operands: Vec<_> = operands.iter().map(|it| self.bits(it)).collect();
                arithmetic(&parts, &operands, rest.starts_with('{'))
            }
        };
        self.body += &format!("{code};\n");
    }

    fn memory(&mut self, parts: &[&str], operands: &[&str]) -> String {
        let (address, data): (Vec<&str>, Vec<&str>) =
            operands.iter().partition(|it| it.starts_with('['));
        let address = address[0].trim_matches(['[', ']']);
        let data: Vec<_> = data.into_iter().map(|it| self.bits(it)).collect();
        let ty = parts[parts.len() - 1].replace('b', "u");
        let place = if parts[1] == "param" {
            let place = match address.trim_start_matches("S_") {
                "result" | "answer" => address[2..].to_owned(),
                name => name.replace("param", "params[").replace("argument", "arguments[") + "]",
            };
            format!("&{place}")
        } else {
            let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
            let space = ["shared", "local"].into_iter().find(|space| parts.contains(space));
            format!("{}({} + {offset})", space.unwrap_or("generic"), self.bits(base))
        };
        let at = format!("(({ty} *){place})");
        match (parts[0], &data[..]) {
            ("ld", [only]) => format!("{only} = *{at}"),
            ("st", [only]) => format!("*{at} = {only}"),
            ("ld", [low, high]) => format!("ALIGNED({at}); {low} = {at}[0]; {high} = {at}[1]"),
            ("st", [low, high]) => format!("ALIGNED({at}); {at}[0] = {low}; {at}[1] = {high}"),
            (kind, _) => {
                let (result, sources) = data.split_at(usize::from(kind == "atom"));
                let sources: String =
                    sources.iter().map(|it| format!(", GET({ty}, {it})")).collect();
                let old = format!("atomic_{}({at}{sources})", parts[parts.len() - 2]);
                result.first().map_or(old.clone(), |result| format!("{result} = BITS({old})"))
            }
        }
    }
}

/// `parts` are those of the opcode; `operands` start with the result.
fn arithmetic(parts: &[&str], operands: &[String], unpacks: bool) -> String {
    let (ty, result) = (parts[parts.len() - 1], &operands[0]);
    let typed = |ty: &str| -> String {
        let sources: Vec<_> = operands[1..].iter().map(|it| format!("GET({ty}, {it})")).collect();
        sources.join(", ")
    };
    let value = match (parts, operands) {
        (["mov", _], [low, high, whole]) if unpacks => {
            return format!("{low} = {whole}; {high} = {whole} >> 32");
        }
        (["mov", _], [_, low, high]) => format!("(u64)(u32){high} << 32 | (u32){low}"),
        (["cvta", space, _], [_, offset]) => {
            format!("(u64){}({offset})", space.replace("global", "generic"))
        }
        (["cvt", .., to, _], _) => format!("BITS(({to}){})", typed(ty)),
        ([name, _, "f16x2"], _) => format!("both_halves({name}_rn, {})", typed("u32")),
        (["shfl" | "vote" | "activemask", ..], _) => {
            format!("{}({})", parts[..parts.len() - 1].join("_"), typed("u32"))
        }
        _ => {
            let to = match parts {
                ["setp", ..] => "pred",
                [_, "wide", _] => "u64",
                _ => ty,
            };
            format!("BITS(({to}){}({}))", parts[..parts.len() - 1].join("_"), typed(ty))
        }
    };
    format!("{result} = {value}")
}
