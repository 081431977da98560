//! The part of the C library that interpreted programs can call: output, strings and the heap.
//!
//! Every function works on the interpreter's memory, so it too is bounds-checked.

use crate::format::{Values, format};
use minicc_mid::interpret::{Arguments, Library, Memory, Object, Outcome};
use minicc_mid::ir::{Align, Passed, Type};
use std::io::Write;

/// The values of `stdout` and `stderr`. A `FILE` is opaque, so they need not point to anything.
const STDOUT: u64 = 1;
const STDERR: u64 = 2;

pub struct CLibrary<'a> {
    stdout: &'a mut dyn Write,
    stderr: &'a mut dyn Write,
}

/// One call's arguments, which each method takes in turn.
struct Call<'m> {
    arguments: Arguments,
    memory: &'m mut Memory,
}

type Returned = Result<Option<u64>, String>;

impl<'a> CLibrary<'a> {
    pub fn new(stdout: &'a mut dyn Write, stderr: &'a mut dyn Write) -> Self {
        Self { stdout, stderr }
    }

    fn stream(&mut self, stream: u64) -> Result<&mut dyn Write, String> {
        match stream {
            STDOUT => Ok(self.stdout),
            STDERR => Ok(self.stderr),
            _ => Err("the stream is neither stdout nor stderr".to_owned()),
        }
    }

    /// Gives the number of bytes written.
    fn put(&mut self, stream: u64, bytes: &[u8]) -> Result<u64, String> {
        self.stream(stream)?.write_all(bytes).map_err(|error| error.to_string())?;
        Ok(bytes.len() as u64)
    }

    fn output_function(&mut self, name: &str, call: &mut Call) -> Returned {
        let listed = name.starts_with('v');
        Ok(Some(match name {
            "printf" | "vprintf" => self.put(STDOUT, &call.formatted(listed)?)?,
            "fprintf" | "vfprintf" => self.put(call.word()?, &call.formatted(listed)?)?,
            "sprintf" | "vsprintf" | "snprintf" | "vsnprintf" => {
                let to = call.word()?;
                let room = if name.ends_with("nprintf") { call.word()? } else { u64::MAX };
                let text = call.formatted(listed)?;
                if let Some(room) = room.checked_sub(1) {
                    call.write_string(to, &text[..text.len().min(room as usize)])?;
                }
                text.len() as u64
            }
            "puts" => self.put(STDOUT, &call.text()?)? + self.put(STDOUT, b"\n")?,
            "fputs" => {
                let text = call.text()?;
                self.put(call.word()?, &text)?
            }
            "putchar" | "putc" | "fputc" => {
                let byte = call.int()? as u8;
                self.put(if name == "putchar" { STDOUT } else { call.word()? }, &[byte])?;
                byte.into()
            }
            "fwrite" => {
                let [from, size, count, stream] = call.words()?;
                self.put(stream, call.memory.read(from, size.saturating_mul(count))?)?;
                count
            }
            "fflush" => {
                let stream = call.word()?.max(STDOUT);
                self.stream(stream)?.flush().map_err(|error| error.to_string())?;
                0
            }
            _ => return Ok(None),
        }))
    }

    fn dispatch(&mut self, name: &str, call: &mut Call) -> Result<Option<Outcome>, String> {
        match name {
            "exit" | "_Exit" | "_exit" => return Ok(Some(Outcome::Exit(call.int()?))),
            "abort" => return Err("the program aborted".to_owned()),
            "__assert_fail" => {
                return Err(format!("assertion failed: {}", call.text()?.escape_ascii()));
            }
            _ => {}
        }
        let mut result = self.output_function(name, call)?;
        for family in [memory_function, string_function, heap_function, number_function] {
            if result.is_none() {
                result = family(name, call)?;
            }
        }
        Ok(result.map(Outcome::Return))
    }
}

impl Library for CLibrary<'_> {
    fn call(
        &mut self,
        name: &str,
        arguments: Arguments,
        memory: &mut Memory,
    ) -> Result<Outcome, String> {
        let outcome = self.dispatch(name, &mut Call { arguments, memory });
        outcome.map_err(|message| format!("{name}: {message}"))?.ok_or_else(|| {
            format!("'{name}' is neither defined here nor in the interpreter's small C library")
        })
    }

    fn variable(&mut self, name: &str, memory: &mut Memory) -> Option<u64> {
        let stream = match name {
            "stdout" => STDOUT,
            "stderr" => STDERR,
            _ => return None,
        };
        let bytes = &stream.to_le_bytes()[..memory.pointer().bytes() as usize];
        memory.place(bytes, Object::Named(format!("'{name}'"))).ok()
    }
}

fn memory_function(name: &str, call: &mut Call) -> Returned {
    Ok(Some(match name {
        "memcpy" | "memmove" => {
            let [to, from, size] = call.words()?;
            call.memory.copy(to, from, size)?;
            to
        }
        "memset" => {
            let (to, byte, size) = (call.word()?, call.int()?, call.word()?);
            call.memory.modify(to, size)?.fill(byte as u8);
            to
        }
        "memcmp" => {
            let [left, right, size] = call.words()?;
            call.memory.read(left, size)?.cmp(call.memory.read(right, size)?) as u64
        }
        "memchr" => {
            let (start, byte, size) = (call.word()?, call.int()? as u8, call.word()?);
            let skipped = call.bytes_before(byte, start, size)?.len() as u64;
            if skipped < size { start + skipped } else { 0 }
        }
        _ => return Ok(None),
    }))
}

fn string_function(name: &str, call: &mut Call) -> Returned {
    Ok(Some(match name {
        "strlen" => call.text()?.len() as u64,
        "strcmp" => call.text()?.cmp(&call.text()?) as u64,
        "strncmp" => {
            let [left, right, most] = call.words()?;
            call.bytes_before(0, left, most)?.cmp(call.bytes_before(0, right, most)?) as u64
        }
        "strcpy" | "strcat" | "strncat" => {
            let [to, from] = call.words()?;
            let most = if name == "strncat" { call.word()? } else { u64::MAX };
            let kept = if name == "strcpy" { 0 } else { call.string_at(to)?.len() as u64 };
            let text = call.bytes_before(0, from, most)?.to_vec();
            call.write_string(to + kept, &text)?;
            to
        }
        "strncpy" => {
            let [to, from, size] = call.words()?;
            let text = call.bytes_before(0, from, size)?.to_vec();
            call.memory.modify(to, size)?.fill(0);
            call.memory.write(to, &text)?;
            to
        }
        "strchr" | "strrchr" => {
            let (start, wanted) = (call.word()?, call.int()? as u8);
            let text = [call.string_at(start)?, &[0]].concat();
            let mut places = (0..text.len()).filter(|&at| text[at] == wanted);
            let found = if name == "strchr" { places.next() } else { places.next_back() };
            found.map_or(0, |at| start + at as u64)
        }
        "strstr" => {
            let (start, wanted) = (call.word()?, call.text()?);
            let text = call.string_at(start)?;
            let found = (0..=text.len()).find(|&at| text[at..].starts_with(&wanted));
            found.map_or(0, |at| start + at as u64)
        }
        _ => return Ok(None),
    }))
}

fn heap_function(name: &str, call: &mut Call) -> Returned {
    let (old, size) = match name {
        "malloc" => (0, Some(call.word()?)),
        "calloc" => (0, Some(call.word()?.saturating_mul(call.word()?))),
        "realloc" => (call.word()?, Some(call.word()?)),
        "free" => (call.word()?, None),
        _ => return Ok(None),
    };
    let memory = &mut *call.memory;
    if old != 0 && memory.object_at(old) != Some(&Object::Heap) {
        return Err("the pointer is not that of a live heap block".to_owned());
    }
    let mut new = 0;
    if let Some(size) = size {
        let Ok(address) = memory.allocate(size, Align::BYTE, Object::Heap) else {
            return Ok(Some(0));
        };
        let old_size = memory.rest(old).map_or(0, <[u8]>::len);
        memory.copy(address, old, size.min(old_size as u64))?;
        new = address;
    }
    if old != 0 {
        memory.free(old);
    }
    Ok(Some(new))
}

fn number_function(name: &str, call: &mut Call) -> Returned {
    let ty = match name {
        "abs" => Type::I32,
        "labs" => call.memory.pointer(),
        "llabs" => Type::I64,
        _ => return Ok(None),
    };
    Ok(Some(ty.sign_extend(call.scalar(ty)?).unsigned_abs()))
}

impl Values for Call<'_> {
    fn pointer_type(&self) -> Type {
        self.memory.pointer()
    }

    fn scalar(&mut self, ty: Type) -> Result<u64, String> {
        self.arguments.take(self.memory, Passed::Scalar(ty))
    }

    fn string(&mut self, most: u64) -> Result<Vec<u8>, String> {
        let address = self.word()?;
        Ok(self.bytes_before(0, address, most)?.to_vec())
    }
}

impl Call<'_> {
    fn int(&mut self) -> Result<i32, String> {
        Ok(self.scalar(Type::I32)? as i32)
    }

    /// A pointer, a `size_t` or a `long`.
    fn word(&mut self) -> Result<u64, String> {
        self.scalar(self.memory.pointer())
    }

    fn words<const N: usize>(&mut self) -> Result<[u64; N], String> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.word()?;
        }
        Ok(words)
    }

    fn text(&mut self) -> Result<Vec<u8>, String> {
        self.string(u64::MAX)
    }

    fn string_at(&self, address: u64) -> Result<&[u8], String> {
        self.bytes_before(0, address, u64::MAX)
    }

    /// The bytes at `address` up to the first `stop`, but no more than `most`.
    fn bytes_before(&self, stop: u8, address: u64, most: u64) -> Result<&[u8], String> {
        if most == 0 {
            return Ok(&[]);
        }
        let rest = self.memory.rest(address)?;
        let found = rest.iter().take(most as usize).position(|&byte| byte == stop);
        // Without a `stop` in the object, reading one byte too many words the error.
        self.memory.read(address, most.min(found.unwrap_or(rest.len() + 1) as u64))
    }

    fn write_string(&mut self, to: u64, text: &[u8]) -> Result<(), String> {
        self.memory.write(to, &[text, &[0]].concat())
    }

    /// Takes a format, and then its arguments: in a `va_list` if `listed`.
    fn formatted(&mut self, listed: bool) -> Result<Vec<u8>, String> {
        let template = self.text()?;
        if listed {
            self.arguments = Arguments { address: self.word()? };
        }
        format(&template, self)
    }
}
