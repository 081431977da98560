//! Reading the launch comment.

use super::fill::{Fill, Variables};
use super::{Argument, Direction, Element, Launch, Tolerance, npy};
use minicc_mid::fold;
use minicc_mid::interpret::Grid;
use std::path::Path;

/// The most threads that a block may have on any GPU.
const MAX_THREADS: u64 = 1024;
const MAX_SHARED_BYTES: u32 = 64 << 10;
const MAX_BUFFER_BYTES: i128 = 1 << 30;
/// What an `out` buffer starts as, so that an element that the kernel forgets stands out.
pub const POISON: u8 = 0xcd;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommentError {
    /// In the source; `None` if there is no comment.
    pub offset: Option<usize>,
    pub message: String,
    /// The kernel that the comment names.
    pub kernel: Option<String>,
}

/// A line of the comment: its key, and the other words.
struct Line<'a> {
    offset: usize,
    key: &'a str,
    words: Vec<&'a str>,
}

impl Launch {
    /// Reads the launch called `name` from the comment in `source`, with `.npy` files in `folder`.
    pub fn parse(source: &[u8], name: &str, folder: &Path) -> Result<Self, CommentError> {
        // Keeps every offset, whatever the encoding of the rest of the file.
        let source: String =
            source.iter().map(|&b| if b.is_ascii() { b.into() } else { '?' }).collect();
        let lines = find_comment(&source).ok_or_else(|| CommentError {
            offset: None,
            message: "there is no launch comment to say how to run a kernel".to_owned(),
            kernel: None,
        })?;
        let kernel = lines[0].words[0];
        Self::from_lines(&lines, name, folder).map_err(|(offset, message)| CommentError {
            offset: Some(offset),
            message,
            kernel: Some(kernel.to_owned()),
        })
    }

    fn from_lines(lines: &[Line], name: &str, folder: &Path) -> Result<Self, (usize, String)> {
        let (head, lines) = (&lines[0], &lines[1..]);
        let is_launch = |line: &&Line| !matches!(line.key, "arg" | "strict" | "fast");
        let mut chosen = None;
        for line in lines.iter().filter(is_launch) {
            let shape = launch_line(line).map_err(|message| (line.offset, message))?;
            if line.key == name && chosen.replace(shape).is_some() {
                return Err((line.offset, format!("there are two launches called '{name}'")));
            }
        }
        let (grid, variables) = chosen.ok_or_else(|| {
            let others: Vec<_> = lines.iter().filter(is_launch).map(|line| line.key).collect();
            let others = if others.is_empty() { "none".to_owned() } else { others.join(", ") };
            (head.offset, format!("there is no launch called '{name}'; the comment has: {others}"))
        })?;
        let (kernel, exact) = (head.words[0].to_owned(), Tolerance::Exact);
        let mut launch = Self {
            kernel,
            grid,
            arguments: vec![],
            printed: vec![],
            strict: exact,
            fast: exact,
            offset: head.offset,
        };
        for line in lines {
            let read = match line.key {
                "arg" => launch.add_argument(line, &variables, folder),
                "strict" => Tolerance::parse(&line.words).map(|read| launch.strict = read),
                "fast" => Tolerance::parse(&line.words).map(|read| launch.fast = read),
                _ => Ok(()),
            };
            read.map_err(|message| (line.offset, message))?;
        }
        Ok(launch)
    }

    fn add_argument(
        &mut self,
        line: &Line,
        variables: &Variables,
        folder: &Path,
    ) -> Result<(), String> {
        let malformed = "expected 'arg NAME TYPE VALUE' or 'arg NAME DIRECTION TYPE[LENGTH] FILL'";
        let [name, kind, value, ref fill @ ..] = line.words[..] else {
            return Err(malformed.to_owned());
        };
        // The name becomes that of a file.
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(format!("'{name}' is not a name"));
        } else if self.arguments.iter().any(|argument| argument.name == name) {
            return Err(format!("there are two arguments called '{name}'"));
        }
        let direction = match kind {
            "in" => Some(Direction::In),
            "inout" => Some(Direction::InOut),
            "out" => Some(Direction::Out),
            _ if fill.is_empty() && !value.contains('[') => None,
            _ => return Err(format!("{malformed}, where DIRECTION is in, inout or out")),
        };
        let (element, length) = match direction {
            Some(_) => buffer_type(value, variables)?,
            None => (Element::parse(kind)?, 1),
        };
        let (mut shape, mut file) = (vec![length as u64], None);
        let bytes = match (direction, fill) {
            (None, _) => {
                scalar(element, value, variables)?.to_le_bytes()[..element.bytes()].to_vec()
            }
            (Some(Direction::Out), []) => vec![POISON; length * element.bytes()],
            (Some(Direction::Out), _) => return Err("an 'out' buffer takes no fill".to_owned()),
            (_, [path]) if path.ends_with(".npy") => {
                let read = npy::read(file.insert(folder.join(path)), element, length);
                let bytes;
                (shape, bytes) = read.map_err(|error| format!("cannot read '{path}': {error}"))?;
                bytes
            }
            (_, [rule]) => {
                Fill::parse(rule, variables)?.bytes(self.arguments.len(), element, length)
            }
            _ => {
                return Err(format!(
                    "'{name}' needs one fill, with no spaces in it: {}",
                    Fill::FORMS
                ));
            }
        };
        let (name, offset) = (name.to_owned(), line.offset);
        self.arguments.push(Argument { name, element, direction, bytes, file, shape, offset });
        Ok(())
    }
}

/// The lines of the first comment that starts with `kernel NAME`.
fn find_comment(source: &str) -> Option<Vec<Line<'_>>> {
    source.match_indices("/*").find_map(|(start, _)| {
        let (body, _) = source[start + 2..].split_once("*/")?;
        let mut end = start + 2;
        let lines = body.split_inclusive('\n').filter_map(|line| {
            end += line.len();
            let text = line.trim_start_matches([' ', '\t', '*']);
            let mut words = text.split_whitespace();
            Some(Line { offset: end - text.len(), key: words.next()?, words: words.collect() })
        });
        let lines: Vec<Line> = lines.collect();
        let is_launch =
            matches!(&lines[..], [head, _, ..] if head.key == "kernel" && head.words.len() == 1);
        is_launch.then_some(lines)
    })
}

/// `grid=X,Y,Z block=X,Y,Z [shared=BYTES] NAME=INTEGER...`
fn launch_line<'a>(line: &Line<'a>) -> Result<(Grid, Variables<'a>), String> {
    let (mut blocks, mut threads, mut variables) = (None, None, Variables::default());
    let mut shared_bytes = 0;
    let malformed = || {
        format!("'{}' is not arg, strict, fast, or a launch with grid=X,Y,Z block=X,Y,Z", line.key)
    };
    for word in &line.words {
        match word.split_once('=').ok_or_else(malformed)? {
            ("grid", sizes) => blocks = Some(dimensions(sizes)?),
            ("block", sizes) => threads = Some(dimensions(sizes)?),
            ("shared", bytes) => {
                let size = variables
                    .evaluate(bytes)?
                    .try_into()
                    .ok()
                    .filter(|&size| size <= MAX_SHARED_BYTES);
                shared_bytes =
                    size.ok_or(format!("'shared' is from 0 to {MAX_SHARED_BYTES} bytes"))?;
            }
            (name, value) => variables.define(name, value)?,
        }
    }
    let (blocks, threads) = blocks.zip(threads).ok_or_else(malformed)?;
    if threads.iter().fold(1, |all: u64, &n| all.saturating_mul(n.into())) > MAX_THREADS {
        return Err(format!("a block has at most {MAX_THREADS} threads"));
    }
    Ok((Grid { blocks, threads, shared_bytes }, variables))
}

fn dimensions(text: &str) -> Result<[u32; 3], String> {
    let sizes = text.split(',').map(|size| size.parse().ok().filter(|&size| size > 0));
    let sizes = sizes.collect::<Option<Vec<u32>>>().and_then(|sizes| sizes.try_into().ok());
    sizes.ok_or_else(|| format!("'{text}' is not three positive sizes, as in 256,1,1"))
}

/// `TYPE[LENGTH]`
fn buffer_type(text: &str, variables: &Variables) -> Result<(Element, usize), String> {
    let parts = text.strip_suffix(']').and_then(|text| text.split_once('['));
    let (element, length) = parts.ok_or_else(|| format!("expected TYPE[LENGTH], not '{text}'"))?;
    let (element, length) = (Element::parse(element)?, variables.evaluate(length)?);
    if !(0..=MAX_BUFFER_BYTES / element.bytes() as i128).contains(&length) {
        return Err(format!("the length is {length}, but a buffer holds from 0 bytes to 1 GiB"));
    }
    Ok((element, length as usize))
}

fn scalar(element: Element, text: &str, variables: &Variables) -> Result<u64, String> {
    if element.ty.is_float() {
        let bits = text.parse::<f64>().ok().and_then(|_| fold::parse_float(element.ty, text));
        return bits.ok_or_else(|| format!("'{text}' is not a decimal number"));
    }
    let value = variables.evaluate(text)?;
    let bits = element.convert(value);
    if element.integer(bits) == value {
        Ok(bits)
    } else {
        Err(format!("{value} does not fit in {element}"))
    }
}
