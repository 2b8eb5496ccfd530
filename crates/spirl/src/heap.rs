//! The system allocator, asked for huge pages. On large inputs page faults otherwise take a quarter of the time,
//! and the allocators that use huge pages by themselves double the peak memory.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

/// The size and alignment of the address range that glibc reserves for a thread's blocks.
const ARENA: usize = 64 << 20;
/// The largest block that is taken from an arena. Larger ones get a mapping of their own.
const LARGEST_IN_ARENA: usize = 30 << 20;
/// How much a thread holds before huge pages pay.
const BUSY: usize = 1 << 20;

// How much this thread holds, until that has reached `BUSY`.
thread_local!(static HELD: Cell<usize> = const { Cell::new(0) });

#[inline]
fn note_freed(size: usize) {
    if HELD.get() < BUSY {
        HELD.set(HELD.get().saturating_sub(size));
    }
}

/// Asks for huge pages from the multiple of `alignment` below `block` to `size` bytes past it.
fn advise(block: *mut u8, alignment: usize, size: usize) {
    let start = block.map_addr(|address| address & !(alignment - 1));
    // SAFETY: the advice changes no contents, and a failure is harmless.
    unsafe { libc::madvise(start.cast(), size + block.addr() % alignment, libc::MADV_HUGEPAGE) };
}

/// Prepares this thread's arena for huge pages. Until it has once held a large block, it grows by too little at a
/// time to get them.
#[cold]
fn open_arena() {
    // SAFETY: the block is never used, and the parameters only say how blocks are placed.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (LARGEST_IN_ARENA + BUSY) as i32);
        libc::mallopt(libc::M_TOP_PAD, ARENA as i32);
        // Merging small free blocks later, when they are out of the cache, costs more than doing it at once.
        libc::mallopt(libc::M_MXFAST, 0);
        libc::free(std::hint::black_box(libc::malloc(LARGEST_IN_ARENA)));
    }
}

#[inline]
fn with_huge_pages(size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    /// The ranges that have been advised, by their number. A full arena goes on in another range.
    static ADVISED: [AtomicUsize; 256] = [const { AtomicUsize::new(0) }; 256];
    if HELD.get() < BUSY {
        if HELD.replace(HELD.get() + size) + size < BUSY {
            return allocate();
        }
        open_arena();
    }
    let block = allocate();
    let (range, advised) = (block.addr() / ARENA, &ADVISED[block.addr() / ARENA % ADVISED.len()]);
    if size > LARGEST_IN_ARENA {
        advise(block, 4096, size);
    } else if advised.load(Relaxed) != range {
        advised.store(range, Relaxed);
        advise(block, ARENA, ARENA - block.addr() % ARENA);
    }
    block
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_huge_pages(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        with_huge_pages(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note_freed(layout.size());
        with_huge_pages(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note_freed(layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}
