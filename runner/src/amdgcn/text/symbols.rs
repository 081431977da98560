//! The linker's and loader's part: giving the data addresses, and symbols their values.

use super::expression::{self, MAX_DEPTH};
use super::{Assembly, Definition, Piece};
use minicc_mid::interpret::{Memory, Object};
use minicc_mid::ir::{Align, Type};
use rustc_hash::FxHashMap;

/// Code lies apart from all data, and cannot be read.
const CODE_BASE: u64 = 0x4000_0000_0000;
/// Only the distance between an `s_getpc_b64` and the literals after it can be seen by a program.
/// It comes out right if every instruction is as long as one with a literal.
const INSTRUCTION_BYTES: u64 = 8;
const LITERAL_OFFSET: u64 = 4;

pub fn code_address(index: usize) -> u64 {
    CODE_BASE + index as u64 * INSTRUCTION_BYTES
}

pub fn code_index(address: u64) -> Option<usize> {
    let offset = address.checked_sub(CODE_BASE)?;
    offset.is_multiple_of(INSTRUCTION_BYTES).then_some((offset / INSTRUCTION_BYTES) as usize)
}

pub struct Symbols<'a> {
    assembly: &'a Assembly<'a>,
    addresses: Vec<u64>,
    /// The global offset table: for a symbol, the address of a word that holds its address.
    offset_table: FxHashMap<&'a str, u64>,
}

impl<'a> Symbols<'a> {
    /// Copies the assembly's data into `memory`.
    pub fn load(assembly: &'a Assembly, memory: &mut Memory) -> Result<Self, String> {
        let addresses = assembly.objects.iter().map(|object| {
            let name = Object::Named(format!("the variable '{}'", object.name));
            memory.allocate(object.size, Align::new(4096), name)
        });
        let addresses = addresses.collect::<Result<_, _>>()?;
        let mut symbols = Self { assembly, addresses, offset_table: FxHashMap::default() };
        symbols.fill_objects(memory)?;
        symbols.fill_offset_table(memory)?;
        Ok(symbols)
    }

    pub fn evaluate(&self, text: &str) -> Result<i64, String> {
        self.evaluate_at_depth(text, 0)
    }

    /// The value of an operand of instruction number `index`, such as `table@rel32@lo+4`.
    pub fn operand(&self, text: &str, index: usize) -> Result<i64, String> {
        let [symbol, kind, rest] = text.split('@').collect::<Vec<_>>()[..] else {
            return self.evaluate(text);
        };
        let unknown = || format!("the simulator does not know the relocation in '{text}'");
        let (half, addend) = rest.split_at_checked(2).ok_or_else(unknown)?;
        let (address, here) = (self.evaluate(symbol)?, code_address(index) + LITERAL_OFFSET);
        let value = match kind {
            "abs32" => address as u64,
            "rel32" => (address as u64).wrapping_sub(here),
            "gotpcrel32" => self.offset_table.get(symbol).ok_or_else(unknown)?.wrapping_sub(here),
            _ => return Err(unknown()),
        };
        let value = value.wrapping_add_signed(self.evaluate(&format!("0{addend}"))?);
        match half {
            "lo" => Ok((value as u32).into()),
            "hi" => Ok((value >> 32) as i64),
            _ => Err(unknown()),
        }
    }

    fn evaluate_at_depth(&self, text: &str, depth: usize) -> Result<i64, String> {
        expression::evaluate(text, &|name| match self.assembly.definitions.get(name) {
            Some(&Definition::Statement(index)) => Ok(code_address(index) as i64),
            Some(&Definition::Object(index)) => Ok(self.addresses[index] as i64),
            Some(_) if depth == MAX_DEPTH => Err(format!("'{name}' is defined in terms of itself")),
            Some(Definition::Expression(text)) => self.evaluate_at_depth(text, depth + 1),
            None => Err(format!("'{name}' is neither a register nor a symbol of this file")),
        })
    }

    fn fill_objects(&self, memory: &mut Memory) -> Result<(), String> {
        for (object, &address) in self.assembly.objects.iter().zip(&self.addresses) {
            for (offset, piece) in &object.pieces {
                let bytes = match piece {
                    Piece::Bytes(bytes) => bytes,
                    Piece::Number { expression, size } => {
                        &self.evaluate(expression)?.to_le_bytes()[..*size]
                    }
                };
                memory.write(address + offset, bytes)?;
            }
            if object.read_only {
                memory.protect(address);
            }
        }
        Ok(())
    }

    fn fill_offset_table(&mut self, memory: &mut Memory) -> Result<(), String> {
        for statement in &self.assembly.statements {
            let Some((before, _)) = statement.text.split_once("@gotpcrel32") else { continue };
            let symbol = before.rsplit([' ', '\t', ',']).next().unwrap_or(before);
            // An undefined symbol is reported if the instruction runs.
            if let (None, Ok(address)) = (self.offset_table.get(symbol), self.evaluate(symbol)) {
                let name = Object::Named(format!("the address of '{symbol}'"));
                let entry = memory.allocate(8, Align::BYTE, name)?;
                memory.store(entry, Type::I64, address as u64)?;
                self.offset_table.insert(symbol, entry);
            }
        }
        Ok(())
    }
}
