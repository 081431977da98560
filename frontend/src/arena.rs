//! Where names, types and both trees live: memory that is handed out in order, and freed all at once.
//!
//! It is a row of bumpalo's arenas, each of one fixed size. A single one would double as it grew, and
//! on huge pages its unused half would cost as much as the rest.

use bumpalo::Bump;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// With bumpalo's own record, a chunk fits in 256 KiB.
const CHUNK_BYTES: usize = 248 << 10;
/// A slice of more than this gets a chunk to itself, so that little is left at the end of the others.
const LARGE_BYTES: usize = CHUNK_BYTES / 8;

pub struct Arena {
    /// Behind pointers, so that they stay where they are as the list grows.
    chunks: RefCell<Vec<Rc<Bump>>>,
    current: Cell<*const Bump>,
}

/// As in bumpalo, nothing that is allocated is ever dropped.
impl Arena {
    pub fn new() -> Self {
        let arena = Self { chunks: RefCell::default(), current: Cell::new(std::ptr::null()) };
        arena.current.set(arena.add_chunk(CHUNK_BYTES));
        arena
    }

    #[inline]
    pub fn alloc<T>(&self, value: T) -> &T {
        self.room_for(size_of::<T>()).alloc(value)
    }

    #[inline]
    pub fn alloc_slice_copy<T: Copy>(&self, items: &[T]) -> &[T] {
        self.room_for(size_of_val(items)).alloc_slice_copy(items)
    }

    pub fn alloc_slice_fill_iter<T>(&self, items: impl ExactSizeIterator<Item = T>) -> &[T] {
        self.room_for(items.len() * size_of::<T>()).alloc_slice_fill_iter(items)
    }

    pub fn alloc_str(&self, text: &str) -> &str {
        self.room_for(text.len()).alloc_str(text)
    }

    /// If alignment takes more than was allowed for, the chunk simply grows.
    #[inline]
    fn room_for(&self, bytes: usize) -> &Bump {
        // SAFETY: it is one of the chunks.
        let current = unsafe { &*self.current.get() };
        if current.chunk_capacity() >= bytes + 16 { current } else { self.make_room(bytes) }
    }

    #[cold]
    fn make_room(&self, bytes: usize) -> &Bump {
        if bytes > LARGE_BYTES {
            return self.add_chunk(bytes);
        }
        let chunk = self.add_chunk(CHUNK_BYTES);
        self.current.set(chunk);
        chunk
    }

    fn add_chunk(&self, bytes: usize) -> &Bump {
        let mut chunks = self.chunks.borrow_mut();
        chunks.push(Rc::new(Bump::with_capacity(bytes)));
        // SAFETY: a chunk is neither moved nor dropped until the arena is.
        unsafe { &*Rc::as_ptr(&chunks[chunks.len() - 1]) }
    }
}
