//! Reading assembly text: its instructions, labels, data, kernel descriptors and metadata.
//!
//! This is the assembler's first pass. Expressions stay as text until the data has addresses.

mod expression;
mod operands;
mod symbols;

pub use operands::{Operand, Operands, Written};
pub use symbols::{Symbols, code_address, code_index};

use super::Fault;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Assembly<'a> {
    /// The triple and chip of `.amdgcn_target`.
    pub target: &'a str,
    pub statements: Vec<Statement<'a>>,
    /// For each kernel, its `.amdhsa_` directives without that prefix.
    pub descriptors: FxHashMap<&'a str, FxHashMap<&'a str, &'a str>>,
    pub metadata: String,
    definitions: FxHashMap<&'a str, Definition<'a>>,
    objects: Vec<DataObject<'a>>,
    files: FxHashMap<&'a str, String>,
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub text: &'a str,
    pub line: u32,
    /// The file number and line of the last `.loc`.
    source: Option<(&'a str, u32)>,
}

#[derive(Clone, Copy)]
enum Definition<'a> {
    Statement(usize),
    Object(usize),
    Expression(&'a str),
}

/// The data from one label to the next. Each is a separate object, so that overruns are caught.
struct DataObject<'a> {
    name: &'a str,
    read_only: bool,
    size: u64,
    /// At their offsets. The bytes between them are zero.
    pieces: Vec<(u64, Piece<'a>)>,
}

enum Piece<'a> {
    Bytes(Vec<u8>),
    Number { expression: &'a str, size: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Text,
    Data {
        read_only: bool,
    },
    /// Not loaded: notes and debugging information.
    Other,
}

/// Directives that change nothing that a simulation can see.
const WITHOUT_EFFECT: &str = ".addrsig .addrsig_sym .align .amdhsa_code_object_version .balign \
    .global .globl .hidden .ident .local .p2align .p2alignl .protected .size .type .weak";

struct Reader<'a> {
    assembly: Assembly<'a>,
    section: Section,
    /// The kernel whose descriptor is open.
    descriptor: Option<&'a str>,
    in_metadata: bool,
    source: Option<(&'a str, u32)>,
}

impl<'a> Assembly<'a> {
    pub fn read(text: &'a str) -> Result<Self, Fault> {
        let mut reader = Reader {
            assembly: Self::default(),
            section: Section::Text,
            descriptor: None,
            in_metadata: false,
            source: None,
        };
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            reader.read_line(text, line).map_err(|message| {
                reader.assembly.fault(Statement { text: text.trim(), line, source: None }, message)
            })?;
        }
        Ok(reader.assembly)
    }

    pub fn fault(&self, statement: Statement, message: String) -> Fault {
        let source = statement.source.and_then(|(file, line)| Some((self.files.get(file)?, line)));
        Fault {
            message,
            statement: Some((statement.line, statement.text.replace('\t', " "))),
            source: source.map(|(file, line)| (file.clone(), line)),
        }
    }
}

impl<'a> Reader<'a> {
    fn read_line(&mut self, text: &'a str, line: u32) -> Result<(), String> {
        if self.in_metadata && text.trim() != ".end_amdgpu_metadata" {
            self.assembly.metadata.extend([text, "\n"]);
            return Ok(());
        }
        let mut text = without_comment(text).trim();
        while let Some((label, rest)) = split_label(text) {
            self.define_label(label)?;
            text = rest.trim_start();
        }
        let (word, rest) = split_word(text);
        if let Some(expression) = rest.strip_prefix('=') {
            self.assembly.definitions.insert(word, Definition::Expression(expression));
        } else if word.starts_with('.') {
            self.directive(word, rest)?;
        } else if !word.is_empty() {
            self.assembly.statements.push(Statement { text, line, source: self.source });
        }
        Ok(())
    }

    fn define_label(&mut self, name: &'a str) -> Result<(), String> {
        let definition = match self.section {
            Section::Text => Definition::Statement(self.assembly.statements.len()),
            Section::Data { read_only } => self.new_object(name, read_only, 0),
            Section::Other => return Ok(()),
        };
        match self.assembly.definitions.insert(name, definition) {
            Some(_) => Err(format!("'{name}' is defined twice")),
            None => Ok(()),
        }
    }

    fn new_object(&mut self, name: &'a str, read_only: bool, size: u64) -> Definition<'a> {
        self.assembly.objects.push(DataObject { name, read_only, size, pieces: Vec::new() });
        Definition::Object(self.assembly.objects.len() - 1)
    }

    fn directive(&mut self, name: &'a str, rest: &'a str) -> Result<(), String> {
        let arguments = split_outside(rest, |c| c == ',');
        let argument = |index: usize| {
            let found = arguments.get(index).map(|text| text.trim_matches('"'));
            found.ok_or_else(|| format!("'{name}' needs more arguments"))
        };
        if let (Some(kernel), Some(key)) = (self.descriptor, name.strip_prefix(".amdhsa_")) {
            self.assembly.descriptors.entry(kernel).or_default().insert(key, rest);
            return Ok(());
        }
        match name {
            ".amdgcn_target" => self.assembly.target = argument(0)?,
            ".amdhsa_kernel" => self.descriptor = Some(argument(0)?),
            ".end_amdhsa_kernel" => self.descriptor = None,
            ".amdgpu_metadata" => self.in_metadata = true,
            ".end_amdgpu_metadata" => self.in_metadata = false,
            ".text" | ".data" | ".bss" | ".rodata" => self.section = section(name, ""),
            ".section" => self.section = section(argument(0)?, argument(1).unwrap_or("")),
            ".set" | ".equ" => {
                self.assembly
                    .definitions
                    .insert(argument(0)?, Definition::Expression(argument(1)?));
            }
            ".comm" | ".lcomm" => {
                let object = self.new_object(argument(0)?, false, constant(argument(1)?)?);
                self.assembly.definitions.insert(argument(0)?, object);
            }
            ".file" => {
                // The name is the last string: a directory may come before it.
                let words = split_outside(rest, char::is_whitespace);
                if let Some(file) = words.iter().rfind(|word| word.starts_with('"')) {
                    let file = String::from_utf8_lossy(&unescape(file)?).into_owned();
                    self.assembly.files.insert(words[0], file);
                }
            }
            ".loc" => {
                let (file, rest) = split_word(rest);
                let line = constant(split_word(rest).0)? as u32;
                self.source = (line != 0).then_some((file, line));
            }
            _ if WITHOUT_EFFECT.split(' ').any(|known| known == name) => {}
            _ if name.starts_with(".cfi_") || self.section == Section::Other => {}
            // The padding after the last instruction.
            ".fill" if self.section == Section::Text => {}
            _ => self.data(name, &arguments)?,
        }
        Ok(())
    }

    fn data(&mut self, name: &str, arguments: &[&'a str]) -> Result<(), String> {
        let unknown = || format!("the simulator does not know the directive '{name}' here");
        let in_data = self.section != Section::Text;
        let object = self.assembly.objects.last_mut().filter(|_| in_data).ok_or_else(unknown)?;
        let size = match (name, arguments) {
            (".byte", _) => 1,
            (".short" | ".hword" | ".2byte", _) => 2,
            (".long" | ".int" | ".4byte", _) => 4,
            (".quad" | ".8byte", _) => 8,
            (".zero" | ".space" | ".skip", [count] | [count, "0"]) => {
                object.size = object.size.saturating_add(constant(count)?);
                return Ok(());
            }
            (".zero" | ".space" | ".skip", [count, byte]) => {
                let count = u16::try_from(constant(count)?).map_err(|_| unknown())?;
                object.append(Piece::Bytes(vec![constant(byte)? as u8; count.into()]));
                return Ok(());
            }
            (".ascii" | ".asciz" | ".string", [text]) => {
                let end = (name != ".ascii").then_some(0);
                object.append(Piece::Bytes(unescape(text)?.into_iter().chain(end).collect()));
                return Ok(());
            }
            _ => return Err(unknown()),
        };
        arguments.iter().for_each(|expression| object.append(Piece::Number { expression, size }));
        Ok(())
    }
}

impl<'a> DataObject<'a> {
    fn append(&mut self, piece: Piece<'a>) {
        let size = match &piece {
            Piece::Bytes(bytes) => bytes.len(),
            Piece::Number { size, .. } => *size,
        };
        self.pieces.push((self.size, piece));
        self.size = self.size.saturating_add(size as u64);
    }
}

fn section(name: &str, flags: &str) -> Section {
    let named = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if named(&[".text"]) || flags.contains('x') {
        Section::Text
    } else if named(&[".data", ".bss"]) || flags.contains('w') {
        Section::Data { read_only: false }
    } else if named(&[".rodata"]) || flags.contains('a') {
        Section::Data { read_only: true }
    } else {
        Section::Other
    }
}

fn constant(text: &str) -> Result<u64, String> {
    let no_symbols = |name: &str| Err(format!("expected a number, not '{name}'"));
    Ok(expression::evaluate(text, &no_symbols)? as u64)
}

/// The first word of `text`, and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn split_label(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = expression::split_name(text)?;
    Some((name, rest.strip_prefix(':')?))
}

/// The characters of `text` that lie outside strings, with their offsets.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut in_string, mut escaped) = (false, false);
    text.char_indices().filter(move |&(_, c)| {
        in_string ^= c == '"' && !escaped;
        escaped = in_string && c == '\\' && !escaped;
        !in_string
    })
}

fn without_comment(text: &str) -> &str {
    let start = unquoted(text).find(|&(at, c)| c == ';' || text[at..].starts_with("//"));
    &text[..start.map_or(text.len(), |(at, _)| at)]
}

/// Splits at the separators that lie outside strings and brackets, and drops empty parts.
fn split_outside(text: &str, separates: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in unquoted(text) {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            _ if depth == 0 && separates(c) => {
                parts.push(text[start..at].trim());
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts.retain(|part| !part.is_empty());
    parts
}

/// The bytes of a quoted string.
fn unescape(quoted: &str) -> Result<Vec<u8>, String> {
    let inner = quoted.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    let mut rest = inner.ok_or("expected a string")?.bytes().peekable();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        bytes.push(match rest.next() {
            Some(b'b') => 8,
            Some(b'f') => 12,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(same @ (b'"' | b'\\')) => same,
            Some(first @ b'0'..=b'7') => (0..2)
                .filter_map(|_| rest.next_if(|digit| (b'0'..=b'7').contains(digit)))
                .fold(first - b'0', |value, digit| value << 3 | (digit - b'0')),
            _ => return Err("the simulator does not know an escape in this string".to_owned()),
        });
    }
    Ok(bytes)
}
