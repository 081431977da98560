//! The buffer that a kernel's `printf` writes to, in the layout of HIP's buffered `printf`.
//!
//! It starts with two words: the bytes that are in use, and the bytes that there are. Each call
//! adds a word that holds the entry's size times four, its format, and its arguments. A number
//! takes 8 bytes, and a string is copied in and padded to a multiple of 8.

use crate::format::{Values, format};
use minicc_mid::interpret::{Memory, Object};
use minicc_mid::ir::{Align, Type};

pub const CAPACITY: u64 = 4 << 20;
const HEADER_BYTES: u64 = 8;

/// A kernel that never `prints` gets only the header, which saves clearing the rest.
pub fn allocate(memory: &mut Memory, prints: bool) -> Result<u64, String> {
    let size = if prints { CAPACITY } else { HEADER_BYTES };
    let name = Object::Named("the printf buffer".to_owned());
    let buffer = memory.allocate(size, Align::BYTE, name)?;
    memory.store(buffer + 4, Type::I32, size)?;
    Ok(buffer)
}

/// The text that a whole buffer stands for.
pub fn read(buffer: &[u8]) -> Result<Vec<u8>, String> {
    entries(buffer).map_err(|message| format!("printf: {message}"))
}

fn entries(buffer: &[u8]) -> Result<Vec<u8>, String> {
    let used = u32::from_le_bytes(*buffer.first_chunk().ok_or(DAMAGED)?) as usize;
    let mut entries = buffer[HEADER_BYTES as usize..].get(..used).ok_or(DAMAGED)?;
    let mut text = Vec::new();
    while let Some(&control) = entries.first_chunk() {
        let control = u32::from_le_bytes(control) as usize;
        if !control.is_multiple_of(4) {
            return Err("a format that is only named by its hash is not supported".to_owned());
        }
        let entry = entries.split_off(..control / 4).and_then(|entry| entry.get(4..));
        let mut entry = Entry(entry.ok_or(DAMAGED)?);
        text.extend(format(&entry.string(u64::MAX)?, &mut entry)?);
    }
    Ok(text)
}

const DAMAGED: &str = "the buffer is damaged";

struct Entry<'a>(&'a [u8]);

impl Values for Entry<'_> {
    fn pointer_type(&self) -> Type {
        Type::I64
    }

    fn scalar(&mut self, ty: Type) -> Result<u64, String> {
        let (&bytes, rest) = self.0.split_first_chunk().ok_or(DAMAGED)?;
        self.0 = rest;
        Ok(u64::from_le_bytes(bytes) & ty.mask())
    }

    fn string(&mut self, most: u64) -> Result<Vec<u8>, String> {
        let length = self.0.iter().position(|&byte| byte == 0).ok_or(DAMAGED)?;
        let padded = self.0.split_off(..(length + 1).next_multiple_of(8)).ok_or(DAMAGED)?;
        Ok(padded[..length.min(most as usize)].to_vec())
    }
}
