//! The memory allocator, shaped by how a compiler lives: briefly, and on small tables that each pass
//! makes and drops again.
//!
//! With the system's allocator a quarter of the time goes to `malloc` and to faulting pages in one
//! by one. The general ones that are faster keep pages for each size, and need several times the
//! memory. This one packs all sizes into huge pages, and keeps freed blocks in a list for each size.
//! It never joins blocks or gives memory back, but it cuts large free blocks up for smaller ones, so
//! the back end lives in what the front end has left.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::Mutex;

/// Every block's size and address is a multiple of this.
const GRAIN: usize = 16;
/// Larger blocks come from the system, which can grow them in place and take them back.
const LARGEST: usize = 4 << 20;
const CLASSES: usize = class_of(LARGEST) + 1;
/// Free blocks of at least this size are cut up, in preference to touching new memory.
const PIECE: usize = 16 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Addresses are taken from the system this many at a time. Only the pages that are touched cost.
const REGION: usize = 4 * LARGEST;

/// Sizes are rounded up to one of four classes between each power of two and the next.
const fn class_of(size: usize) -> usize {
    let grains = (size - 1) / GRAIN;
    let shift = (grains | 4).ilog2() as usize - 2;
    4 * shift + (grains >> shift)
}

const fn size_of_class(class: usize) -> usize {
    if class < 4 { GRAIN * (class + 1) } else { GRAIN * ((class % 4 + 5) << (class / 4 - 1)) }
}

fn class_for(size: usize, align: usize) -> Option<usize> {
    (size <= LARGEST && align <= GRAIN).then(|| class_of(size))
}

/// Unused memory, which is handed out from its start.
#[derive(Clone, Copy)]
struct Span {
    start: *mut u8,
    size: usize,
}

impl Span {
    const EMPTY: Span = Span { start: null_mut(), size: 0 };

    fn take(&mut self, size: usize) -> Span {
        let taken = Span { start: self.start, size };
        *self = Span { start: self.start.wrapping_add(size), size: self.size - size };
        taken
    }
}

/// One thread's free memory. A block joins the heap of whichever thread frees it.
struct Heap {
    /// For each class, a chain of blocks that each start with the address of the next.
    free: [*mut u8; CLASSES],
    /// What is being cut into blocks.
    piece: Span,
}

// SAFETY: nothing else points to free memory.
unsafe impl Send for Heap {}
unsafe impl Send for Span {}

/// Memory that has never been used. All threads share it, so only one huge page is partly empty.
static FRESH: Mutex<Span> = Mutex::new(Span::EMPTY);

/// The heaps of threads that have ended, for later threads to take over.
static ORPHANS: Mutex<Vec<Heap>> = Mutex::new(Vec::new());

thread_local! {
    static HEAP: UnsafeCell<Heap> = const { UnsafeCell::new(Heap::EMPTY) };
    /// Apart from the heap, since reaching a variable that has a destructor takes a test.
    static BEQUEST: Bequest = const { Bequest };
}

/// `action` must not allocate.
#[inline]
fn with_heap<T>(action: impl FnOnce(&mut Heap) -> T) -> T {
    // SAFETY: the heap is this thread's, and with no allocation inside, this call is not re-entered.
    HEAP.with(|heap| action(unsafe { &mut *heap.get() }))
}

struct Bequest;

impl Drop for Bequest {
    fn drop(&mut self) {
        let Ok(mut orphans) = ORPHANS.lock() else { return };
        orphans.reserve(1);
        orphans.push(with_heap(|heap| std::mem::replace(heap, Heap::EMPTY)));
    }
}

impl Heap {
    const EMPTY: Heap = Heap { free: [null_mut(); CLASSES], piece: Span::EMPTY };

    #[inline]
    fn pop(&mut self, class: usize) -> Option<*mut u8> {
        let block = Some(self.free[class]).filter(|block| !block.is_null())?;
        // SAFETY: `push` wrote it.
        self.free[class] = unsafe { block.cast::<*mut u8>().read() };
        // The next block may have been freed long ago, and have left the cache.
        // SAFETY: it is only a hint, even for a null address.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(self.free[class].cast(), std::arch::x86_64::_MM_HINT_T0)
        };
        Some(block)
    }

    /// # Safety
    /// The block must be unused, and as large as its class.
    #[inline]
    unsafe fn push(&mut self, class: usize, block: *mut u8) {
        unsafe { block.cast::<*mut u8>().write(self.free[class]) };
        self.free[class] = block;
    }

    /// A new block, or null if there is no more memory.
    #[inline(never)]
    fn cut(&mut self, class: usize) -> *mut u8 {
        let size = size_of_class(class);
        if self.piece.size < size {
            let Some(next) = self.next_piece(size.max(PIECE)) else { return null_mut() };
            let rest = std::mem::replace(&mut self.piece, next);
            self.recycle(rest);
        }
        self.piece.take(size).start
    }

    /// The smallest free block that has this size, or else fresh memory.
    #[cold]
    fn next_piece(&mut self, size: usize) -> Option<Span> {
        if self.piece.start.is_null()
            && BEQUEST.try_with(|_| ()).is_ok()
            && let Some(orphan) = ORPHANS.lock().ok()?.pop()
        {
            *self = orphan;
        }
        let reused = |class| Some(Span { start: self.pop(class)?, size: size_of_class(class) });
        (class_of(size)..CLASSES).find_map(reused).or_else(|| {
            let mut fresh = FRESH.lock().ok()?;
            if fresh.size < size {
                self.recycle(std::mem::replace(&mut fresh, new_region()?));
            }
            Some(fresh.take(size))
        })
    }

    /// Turns a remainder into free blocks, as large as can be.
    fn recycle(&mut self, mut rest: Span) {
        while rest.size > 0 {
            let class = class_of(rest.size + 1) - 1;
            // SAFETY: a span is unused, and that is the largest class that fits.
            unsafe { self.push(class, rest.take(size_of_class(class)).start) };
        }
    }
}

fn new_region() -> Option<Span> {
    // SAFETY: the size is not zero.
    let start = unsafe { System.alloc(Layout::from_size_align(REGION, HUGE_PAGE).ok()?) };
    (!start.is_null()).then(|| Span { start: in_huge_pages(start, REGION), size: REGION })
}

/// A huge page takes one fault, where small ones take five hundred.
fn in_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    const PAGE: usize = 4096;
    // SAFETY: the advice changes no contents, and all is well if it is refused.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::madvise(
            block.map_addr(|it| it & !(PAGE - 1)).cast(),
            size + block.addr() % PAGE,
            libc::MADV_HUGEPAGE,
        )
    };
    block
}

pub struct Allocator;

// SAFETY: a block is in one free list or span, or has one owner. Its layout alone says where it came
// from and what its class is, and the caller passes the same layout again.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match class_for(layout.size(), layout.align()) {
            Some(class) => with_heap(|heap| heap.pop(class).unwrap_or_else(|| heap.cut(class))),
            None => in_huge_pages(unsafe { System.alloc(layout) }, layout.size()),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class_for(layout.size(), layout.align()) {
            Some(class) => with_heap(|heap| unsafe { heap.push(class, block) }),
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if class_for(layout.size(), layout.align()).is_none() {
            return in_huge_pages(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (class_for(layout.size(), layout.align()), class_for(size, layout.align())) {
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

/// These run on the allocator, as all of the program does.
#[cfg(test)]
mod tests {
    use super::*;
    use std::thread;

    #[test]
    fn each_size_has_the_smallest_class_that_holds_it() {
        for class in 0..CLASSES {
            let size = size_of_class(class);
            assert_eq!((class_of(size), class_of(size + 1), size % GRAIN), (class, class + 1, 0));
        }
        assert_eq!((class_of(1), size_of_class(CLASSES - 1)), (0, LARGEST));
    }

    #[test]
    fn blocks_keep_their_contents_as_they_grow_shrink_and_change_threads() {
        let mut blocks = vec![Vec::<u8>::new(); 100];
        let mut random = 1u64;
        let mut churn = || {
            for _ in 0..200 {
                random = random.wrapping_mul(6364136223846793005).wrapping_add(1);
                let (index, size) =
                    ((random >> 57) % 100, ((random >> 20) % (1 << 23)) >> ((random >> 50) % 23));
                let (block, mark) = (&mut blocks[index as usize], index as u8);
                assert!(*block == vec![mark; block.len()]);
                block.resize(size as usize, mark);
                block.shrink_to_fit();
            }
        };
        (0..10).for_each(|_| thread::scope(|scope| scope.spawn(&mut churn).join().unwrap()));
    }

    #[test]
    fn a_large_free_block_serves_small_ones() {
        let class = class_of(1 << 20);
        let mut heap = Heap { piece: new_region().unwrap().take(1 << 20), ..Heap::EMPTY };
        let large = heap.cut(class);
        unsafe { heap.push(class, large) };
        assert_eq!([heap.cut(0), heap.cut(1)], [large, large.wrapping_add(GRAIN)]);
    }
}
