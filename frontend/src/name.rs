//! Interned spellings. Every token has one, so comparing two is comparing two pointers, and a fact
//! about names is a table indexed by their numbers.

use crate::arena::Arena;
use rustc_hash::FxHashMap;
use std::fmt;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug)]
pub struct Name<'a>(&'a Spelling<'a>);

#[derive(Debug)]
struct Spelling<'a> {
    number: u32,
    /// Not a `str`, because a string literal may be in any encoding.
    bytes: &'a [u8],
}

impl<'a> Name<'a> {
    pub fn bytes(self) -> &'a [u8] {
        self.0.bytes
    }

    /// Empty unless the spelling is UTF-8, as that of every valid identifier is.
    pub fn text(self) -> &'a str {
        str::from_utf8(self.0.bytes).unwrap_or_default()
    }

    pub fn number(self) -> u32 {
        self.0.number
    }

    pub fn is(self, text: &str) -> bool {
        self.0.bytes == text.as_bytes()
    }
}

impl PartialEq for Name<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.number.hash(state);
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        String::from_utf8_lossy(self.0.bytes).fmt(out)
    }
}

pub struct Names<'a> {
    arena: &'a Arena,
    table: FxHashMap<&'a [u8], Name<'a>>,
    /// Most tokens are one byte long, and need no hashing.
    single_bytes: [Option<Name<'a>>; 256],
}

impl<'a> Names<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        let table = FxHashMap::with_capacity_and_hasher(3500, Default::default());
        Self { arena, table, single_bytes: [None; 256] }
    }

    #[inline]
    pub fn intern(&mut self, bytes: &[u8]) -> Name<'a> {
        match bytes {
            [byte] if let Some(known) = self.single_bytes[usize::from(*byte)] => known,
            _ => self.look_up(bytes),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, bytes: &[u8]) -> Name<'a> {
        self.table.get(bytes).copied().unwrap_or_else(|| self.insert(bytes))
    }

    #[inline(never)]
    fn insert(&mut self, bytes: &[u8]) -> Name<'a> {
        let bytes = self.arena.alloc_slice_copy(bytes);
        let name = Name(self.arena.alloc(Spelling { number: self.table.len() as u32, bytes }));
        self.table.insert(bytes, name);
        if let [byte] = bytes {
            self.single_bytes[usize::from(*byte)] = Some(name);
        }
        name
    }
}

/// What each name means at present.
pub struct NameMap<T>(Vec<Option<T>>);

impl<T> Default for NameMap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> NameMap<T> {
    pub fn get(&self, name: Name) -> Option<T> {
        self.0.get(name.0.number as usize).copied().flatten()
    }

    /// Gives the old meaning.
    pub fn set(&mut self, name: Name, meaning: Option<T>) -> Option<T> {
        let index = name.0.number as usize;
        if index >= self.0.len() {
            self.0.resize((index + 1).next_multiple_of(256), None);
        }
        std::mem::replace(&mut self.0[index], meaning)
    }

    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().copied().flatten()
    }
}

/// Nested scopes as one table and an undo log, so that a look-up costs the same at any depth.
pub struct Scoped<'a, T> {
    /// Each meaning, with its place in the log.
    current: NameMap<(T, u32)>,
    log: Vec<(Name<'a>, Option<(T, u32)>)>,
}

/// Where a scope begins in the log.
#[derive(Clone, Copy, Default)]
pub struct Mark(u32);

impl<T> Default for Scoped<'_, T> {
    fn default() -> Self {
        Self { current: NameMap::default(), log: Vec::new() }
    }
}

impl<'a, T: Copy> Scoped<'a, T> {
    pub fn mark(&self) -> Mark {
        Mark(self.log.len() as u32)
    }

    pub fn get(&self, name: Name) -> Option<T> {
        self.current.get(name).map(|(meaning, _)| meaning)
    }

    /// The meaning, if it was given since `mark`.
    pub fn get_since(&self, mark: Mark, name: Name) -> Option<T> {
        self.current.get(name).filter(|(_, place)| *place >= mark.0).map(|(meaning, _)| meaning)
    }

    pub fn declare(&mut self, name: Name<'a>, meaning: T) {
        let shadowed = self.current.set(name, Some((meaning, self.mark().0)));
        self.log.push((name, shadowed));
    }

    pub fn declared_since(&self, mark: Mark) -> impl Iterator<Item = (Name<'a>, T)> {
        self.log[mark.0 as usize..].iter().filter_map(|&(name, _)| Some((name, self.get(name)?)))
    }

    pub fn undo(&mut self, mark: Mark) {
        for (name, shadowed) in self.log.drain(mark.0 as usize..).rev() {
            self.current.set(name, shadowed);
        }
    }
}
