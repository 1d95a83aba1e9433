//! Memory for weights that are computed at load: side by side in huge pages, as those in a module's file are.

use super::Buffer;
use crate::error::Result;
use tilery_abi::hal::WHOLE_BUFFER;
use tilery_abi::kernel::ALIGNMENT;

/// Fewer bytes than this in all are not worth a huge page.
const FEW_BYTES: usize = 512 << 10;
/// What is never touched of it takes no memory.
const CHUNK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Arena {
    /// The unused end of the last chunk.
    rest: Option<Buffer>,
    total: usize,
}

impl Arena {
    /// An aligned buffer. A chunk is freed with the last of its buffers.
    pub fn allocate(&mut self, length: usize) -> Result<Buffer> {
        self.total = self.total.saturating_add(length);
        if self.total < FEW_BYTES || length > CHUNK_BYTES / 2 {
            return Buffer::zeroed(length);
        }
        let padded = length.next_multiple_of(ALIGNMENT);
        let rest = self.rest.take().filter(|rest| rest.len() >= padded);
        let rest = rest.map_or_else(|| Buffer::zeroed(CHUNK_BYTES), Ok)?;
        self.rest = Some(rest.part(padded as i64, WHOLE_BUFFER)?);
        rest.part(0, length as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_lie_side_by_side_from_the_start_of_a_huge_page() {
        let mut arena = Arena::default();
        let [tiny, first, second, huge, third] =
            [100, 1_000_001, 10, 40 << 20, 30 << 20].map(|length| arena.allocate(length).unwrap());
        let start = |buffer: &Buffer| buffer.whole().start().addr();
        assert_eq!([&first, &huge].map(|buffer| start(buffer) % (2 << 20)), [0, 0]);
        assert_eq!([&second, &third].map(|buffer| start(buffer) - start(&first)), [1_000_064, 1_000_128]);
        assert_eq!([tiny.sharers(), huge.sharers()], [1, 1]);
        let [fourth, fifth] = [(); 2].map(|()| arena.allocate(30 << 20).unwrap());
        assert!(fourth.allocation() == first.allocation() && fifth.allocation() != first.allocation());
    }
}
