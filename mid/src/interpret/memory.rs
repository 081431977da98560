//! Bounds-checked memory.
//!
//! Pointers are plain integers, so an address alone must tell which object it means. Each object
//! therefore gets pages of its own, with an empty page on either side, and a table maps pages to
//! objects.
//!
//! There are two such tables. *Near* memory lies below 4 GiB, and has small pages. It holds
//! everything if pointers have 32 bits, and otherwise what a GPU reaches by the low half of a
//! pointer. In *far* memory a page is 4 GiB, so that no 32-bit index can reach a neighbour.

use crate::ir::{Align, Type};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

/// The most bytes that may be in use at once, so that a runaway program does not exhaust the host.
const CAPACITY: u64 = 2 << 30;
/// A freed address is reused only after this many others of its size, to catch dangling pointers.
const QUARANTINE: usize = 64;
/// Every object is aligned to at least this.
const MIN_ALIGN: u64 = 256;

pub struct Memory {
    pointer: Type,
    /// Near, then far.
    arenas: [Arena; 2],
    regions: Vec<Region>,
    in_use: u64,
}

struct Arena {
    page_bits: u32,
    page_limit: u64,
    /// For each page, an index into `regions`.
    pages: Vec<u32>,
    /// Freed regions, by their number of pages.
    freed: FxHashMap<u64, VecDeque<u32>>,
}

/// What an allocation is for. It names the memory in errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    Named(String),
    /// The same, for a block's shared variable.
    Shared(String),
    Local,
    Arguments,
    Heap,
}

struct Region {
    first_page: u64,
    page_count: u64,
    base: u64,
    bytes: Vec<u8>,
    state: State,
    object: Object,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Writable,
    ReadOnly,
    Freed,
}

impl Memory {
    pub fn new(pointer: Type) -> Self {
        // The lowest pages stay empty, so that a member of a null pointer is in no object.
        let arena = |page_bits: u32, address_bits: u32| Arena {
            page_bits,
            page_limit: 1 << (address_bits - page_bits),
            pages: vec![u32::MAX; 256],
            freed: FxHashMap::default(),
        };
        let arenas = [arena(MIN_ALIGN.ilog2(), 32), arena(32, 56)];
        Self { pointer, arenas, regions: Vec::new(), in_use: 0 }
    }

    /// The integer type of addresses.
    pub fn pointer(&self) -> Type {
        self.pointer
    }

    /// The address of `size` new bytes, all zero.
    pub fn allocate(&mut self, size: u64, align: Align, object: Object) -> Result<u64, String> {
        let exhausted = || format!("out of memory: no room for {object} of {size} bytes");
        if size > CAPACITY - self.in_use {
            return Err(exhausted());
        }
        let align = align.bytes().max(MIN_ALIGN);
        let is_far = self.pointer == Type::I64 && matches!(object, Object::Named(_) | Object::Heap);
        let arena = &mut self.arenas[usize::from(is_far)];
        let page_count = (size + align).div_ceil(1 << arena.page_bits).next_power_of_two() + 2;
        let index = arena.find_region(page_count, &mut self.regions).ok_or_else(exhausted)?;
        let region = &mut self.regions[index as usize];
        // Starting just below a page boundary shows up 64-bit address sums that drop their carry.
        region.base =
            (((region.first_page + 2) << arena.page_bits) - MIN_ALIGN).next_multiple_of(align);
        region.bytes.resize(size as usize, 0);
        region.state = State::Writable;
        region.object = object;
        self.in_use += size;
        Ok(region.base)
    }

    /// Makes a new object that holds `bytes`.
    pub fn place(&mut self, bytes: &[u8], object: Object) -> Result<u64, String> {
        let address = self.allocate(bytes.len() as u64, Align::BYTE, object)?;
        self.write(address, bytes)?;
        Ok(address)
    }

    /// Ends the life of the object that starts at `address`.
    pub fn free(&mut self, address: u64) {
        let index = self.region_index(address);
        let region = &mut self.regions[index];
        self.in_use -= region.bytes.len() as u64;
        region.bytes.clear();
        region.bytes.shrink_to(MIN_ALIGN as usize);
        region.state = State::Freed;
        let freed = &mut self.arenas[arena_of(address)].freed;
        freed.entry(region.page_count).or_default().push_back(index as u32);
    }

    /// Makes the object that starts at `address` read-only.
    pub fn protect(&mut self, address: u64) {
        let index = self.region_index(address);
        self.regions[index].state = State::ReadOnly;
    }

    /// The live object that starts exactly at `address`.
    pub fn object_at(&self, address: u64) -> Option<&Object> {
        let region = self.regions.get(self.region_index(address))?;
        (region.base == address && region.state != State::Freed).then_some(&region.object)
    }

    /// The bytes from `address` to the end of its object: at least one.
    pub fn rest(&self, address: u64) -> Result<&[u8], String> {
        self.read(address, 1)?;
        let region = &self.regions[self.region_index(address)];
        Ok(&region.bytes[(address - region.base) as usize..])
    }

    #[inline]
    pub fn read(&self, address: u64, size: u64) -> Result<&[u8], String> {
        match self.locate(address, size) {
            Some((index, range)) => Ok(&self.regions[index].bytes[range]),
            None if size == 0 => Ok(&[]),
            None => Err(self.explain("read", address, size)),
        }
    }

    /// The bytes at `address`, to be written.
    #[inline]
    pub fn modify(&mut self, address: u64, size: u64) -> Result<&mut [u8], String> {
        match self.locate(address, size) {
            Some((index, range)) if self.regions[index].state == State::Writable => {
                Ok(&mut self.regions[index].bytes[range])
            }
            _ if size == 0 => Ok(&mut []),
            _ => Err(self.explain("write", address, size)),
        }
    }

    #[inline]
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), String> {
        self.modify(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }

    /// The two ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), String> {
        let bytes = self.read(from, size)?.to_vec();
        self.write(to, &bytes)
    }

    pub fn load(&self, address: u64, ty: Type) -> Result<u64, String> {
        let bytes = self.read(address, ty.bytes().into())?;
        Ok(match *bytes {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    pub fn store(&mut self, address: u64, ty: Type, bits: u64) -> Result<(), String> {
        self.write(address, &bits.to_le_bytes()[..ty.bytes() as usize])
    }

    /// Past the last region if the page belongs to none.
    #[inline]
    fn region_index(&self, address: u64) -> usize {
        let arena = &self.arenas[arena_of(address)];
        arena.pages.get((address >> arena.page_bits) as usize).map_or(usize::MAX, |&at| at as usize)
    }

    #[inline]
    fn locate(&self, address: u64, size: u64) -> Option<(usize, Range<usize>)> {
        let index = self.region_index(address);
        let region = self.regions.get(index)?;
        let start = address.checked_sub(region.base)?;
        let end = start.checked_add(size).filter(|&end| end <= region.bytes.len() as u64)?;
        Some((index, start as usize..end as usize))
    }

    #[cold]
    fn explain(&self, verb: &str, address: u64, size: u64) -> String {
        let access = format!("{size}-byte {verb}");
        let Some(region) = self.regions.get(self.region_index(address)) else {
            return match address {
                0..4096 => format!("{access} through a null pointer (address {address:#x})"),
                _ => format!("{access} out of bounds: address {address:#x} is in no object"),
            };
        };
        let (object, length) = (&region.object, region.bytes.len());
        let offset = address.wrapping_sub(region.base) as i64;
        match region.state {
            State::Freed => format!("{access} of {object} whose life has ended"),
            _ if self.locate(address, size).is_some() => {
                format!("{access} to {object}, which is read-only")
            }
            _ => format!("{access} out of bounds: offset {offset} in {object} of {length} bytes"),
        }
    }
}

#[inline]
fn arena_of(address: u64) -> usize {
    usize::from(address >> 32 != 0)
}

impl Arena {
    fn find_region(&mut self, page_count: u64, regions: &mut Vec<Region>) -> Option<u32> {
        let first_page = self.pages.len() as u64;
        let has_room = first_page + page_count < self.page_limit;
        let freed = self.freed.entry(page_count).or_default();
        if freed.len() > QUARANTINE || !has_room {
            return freed.pop_front();
        }
        let index = regions.len() as u32;
        self.pages.resize((first_page + page_count) as usize, index);
        let (bytes, state, object) = (Vec::new(), State::Freed, Object::Local);
        regions.push(Region { first_page, page_count, base: 0, bytes, state, object });
        Some(index)
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Object::Named(name) | Object::Shared(name) => name,
            Object::Local => "a local variable",
            Object::Arguments => "an argument list",
            Object::Heap => "a heap block",
        })
    }
}
