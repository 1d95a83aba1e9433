//! The four scalar registers that describe a buffer.

use crate::instruction::{field, flag};
use crate::wave::Wave;

const SWIZZLE_BIT: u32 = 31;
const ADD_LANE_BIT: u32 = 23;

/// What gfx90a gives a kernel to reach its scratch with: a swizzled buffer at address 0, indexed by lane.
pub(crate) const SCRATCH_RESOURCE: [u32; 4] = [0, 1 << SWIZZLE_BIT, u32::MAX, 1 << ADD_LANE_BIT | 3 << 21];

pub(super) struct Resource {
    pub base: u64,
    pub stride: u64,
    /// Bytes; or records, for an instruction with an index into a buffer with a stride.
    pub size: u64,
    pub is_swizzled: bool,
    pub adds_lane_to_index: bool,
}

impl Resource {
    pub fn read(wave: &Wave, first: u16) -> Resource {
        let word = |index: u16| wave.scalar32(first + index, 0);
        Resource {
            base: wave.pair(first) & ((1 << 48) - 1),
            stride: field(word(1), 16, 14).into(),
            size: word(2).into(),
            is_swizzled: flag(word(1), SWIZZLE_BIT),
            adds_lane_to_index: flag(word(3), ADD_LANE_BIT),
        }
    }
}
