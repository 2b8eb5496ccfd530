//! The system allocator, asked for huge pages under large blocks. On large inputs page faults otherwise take a
//! third of the time, and allocators that use huge pages throughout double the peak memory.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    const PAGE: usize = 4096;
    if size >= HUGE_PAGE && !block.is_null() {
        // Whole pages, so that the block's mapping stays in one piece and can still grow in place.
        let start = block.map_addr(|address| address & !(PAGE - 1));
        // SAFETY: the advice changes no contents, and a failure is harmless.
        unsafe { libc::madvise(start.cast(), size + block.addr() % PAGE, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for HugePages {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// Makes the heap grow in large steps rather than with a system call for every few pages.
pub fn tune() {
    // SAFETY: these only set parameters of glibc's allocator.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 512 << 10);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
