//! The command's allocator: the system's, with each thread keeping a few blocks of each size to use again.
//!
//! A small case spends a quarter of its time in the system's. The allocators that replace it whole copy a large table
//! where the system's would remap it, which doubles a search's peak of memory.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const SMALLEST: usize = 16;
/// Up to here every multiple of the smallest size has a shelf, and from here on every power of two.
const LARGEST_STEPPED: usize = 512;
const LARGEST: usize = 1 << 20;
const STEPPED: usize = LARGEST_STEPPED / SMALLEST;
const SIZES: usize = STEPPED + (LARGEST / LARGEST_STEPPED).ilog2() as usize;
/// A shelf takes no more blocks once it has this many bytes.
const MOST_KEPT: usize = 1 << 20;

/// Free blocks of one size. Each begins with the address of the next.
struct Shelf {
    first: Cell<*mut u8>,
    bytes: Cell<usize>,
}

thread_local! {
    static SHELVES: [Shelf; SIZES] = const { [const { Shelf { first: Cell::new(std::ptr::null_mut()), bytes: Cell::new(0) } }; SIZES] };
}

pub struct Recycling;

/// The number of a block's shelf, and what the system is asked for.
#[inline(always)]
fn shelf_for(layout: Layout) -> Option<(usize, Layout)> {
    let last_byte = layout.size().wrapping_sub(1);
    let (shelf, size) = match last_byte {
        _ if layout.align() > SMALLEST => return None,
        ..LARGEST_STEPPED => (last_byte / SMALLEST, (last_byte | (SMALLEST - 1)) + 1),
        LARGEST_STEPPED..LARGEST => (STEPPED + (last_byte / LARGEST_STEPPED).ilog2() as usize, 2 << last_byte.ilog2()),
        _ => return None,
    };
    // SAFETY: the alignment is a power of two, and the size is at most `LARGEST`.
    Some((shelf, unsafe { Layout::from_size_align_unchecked(size, SMALLEST) }))
}

// SAFETY: every block comes from `System`, with a layout that depends only on the one asked for and is at least as
// large and as aligned. A block on a shelf belongs to nobody else.
unsafe impl GlobalAlloc for Recycling {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches that the size is not 0, and a block on a shelf holds the address of the next.
        unsafe {
            let Some((shelf, block_layout)) = shelf_for(layout) else { return System.alloc(layout) };
            SHELVES.with(|shelves| {
                let Shelf { first, bytes } = &shelves[shelf];
                if bytes.get() == 0 {
                    return System.alloc(block_layout);
                }
                bytes.set(bytes.get() - block_layout.size());
                first.replace(first.get().cast::<*mut u8>().read())
            })
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` with this layout, and has room for an address.
        unsafe {
            let Some((shelf, block_layout)) = shelf_for(layout) else { return System.dealloc(block, layout) };
            SHELVES.with(|shelves| {
                let Shelf { first, bytes } = &shelves[shelf];
                if bytes.get() >= MOST_KEPT {
                    return System.dealloc(block, block_layout);
                }
                bytes.set(bytes.get() + block_layout.size());
                block.cast::<*mut u8>().write(first.replace(block));
            });
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as for `alloc`, which gives a block from the shelf of at least this size.
        unsafe {
            let Some((shelf, block_layout)) = shelf_for(layout) else { return System.alloc_zeroed(layout) };
            if SHELVES.with(|shelves| shelves[shelf].bytes.get() == 0) {
                return System.alloc_zeroed(block_layout);
            }
            let block = self.alloc(layout);
            block.write_bytes(0, layout.size());
            block
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block and for the new size.
        unsafe {
            let wanted = Layout::from_size_align_unchecked(size, layout.align());
            match (shelf_for(layout), shelf_for(wanted)) {
                (None, None) => System.realloc(block, layout, size),
                (old, new) if old == new => block,
                _ => {
                    let moved = self.alloc(wanted);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, layout.size().min(size));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
