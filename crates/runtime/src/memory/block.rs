//! Aligned, zeroed memory from the system.

use crate::error::{Result, error};
use memmap2::{MmapMut, MmapRaw};
use std::alloc::{self, Layout};
use tilery_abi::kernel::ALIGNMENT;

/// From this size a block is mapped, so that it is zeroed lazily and goes back to the system when dropped.
const MAPPED_FROM: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub struct Block {
    start: *mut u8,
    size: usize,
    /// `None` for a block on the heap.
    map: Option<MmapRaw>,
}

// SAFETY: a block owns its memory, which belongs to no thread.
unsafe impl Send for Block {}
// SAFETY: it gives out only raw pointers.
unsafe impl Sync for Block {}

fn heap_layout(size: usize) -> Layout {
    Layout::from_size_align(size.max(1), ALIGNMENT).expect("heap blocks are small")
}

impl Block {
    pub fn new(size: usize) -> Result<Self> {
        let block = if size < MAPPED_FROM { Self::on_heap(size) } else { Self::mapped(size) };
        block.ok_or_else(|| error!("there is not enough memory for a buffer of {size} bytes"))
    }

    fn on_heap(size: usize) -> Option<Self> {
        // SAFETY: the layout's size is not zero.
        let start = unsafe { alloc::alloc_zeroed(heap_layout(size)) };
        (!start.is_null()).then(|| Self { start, size, map: None })
    }

    fn mapped(size: usize) -> Option<Self> {
        let slack = if size < HUGE_PAGE { 0 } else { HUGE_PAGE };
        let map = MmapRaw::from(MmapMut::map_anon(size.checked_add(slack)?).ok()?);
        let shift = map.as_ptr().addr().wrapping_neg() % slack.max(1);
        // Huge pages spare the TLB. Without them the block works all the same.
        #[cfg(target_os = "linux")]
        if slack != 0 {
            _ = map.advise_range(memmap2::Advice::HugePage, shift, size);
        }
        Some(Self { start: map.as_mut_ptr().wrapping_add(shift), size, map: Some(map) })
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.map.is_none() {
            // SAFETY: `on_heap` allocated it with this layout.
            unsafe { alloc::dealloc(self.start, heap_layout(self.size)) }
        }
    }
}
