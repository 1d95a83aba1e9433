//! Data-parallel primitives: the first source comes from another lane.

use super::{bit, bits};
use crate::wave::{LANES, Lanes};

pub struct Dpp {
    /// The lane that each lane reads, if there is one.
    origins: [Option<u8>; LANES],
    /// The lanes that the row and bank masks let write.
    enabled: u64,
    /// Whether a lane whose origin is missing or inactive reads zero. If not, it writes nothing.
    reads_zero: bool,
}

impl Dpp {
    pub fn decode(word: u32) -> Option<Dpp> {
        let control = usize::from(bits(word, 8, 9));
        let amount = control % 16;
        let mut dpp = Dpp { origins: [None; LANES], enabled: 0, reads_zero: bit(word, 19) };
        for lane in 0..LANES {
            let (row, column) = (lane & !15, lane % 16);
            let origin = match control {
                0..=0xff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
                0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
                0x111..=0x11f => column.checked_sub(amount).map(|column| row + column),
                0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
                0x130 => (lane + 1 < LANES).then_some(lane + 1),
                0x134 => Some((lane + 1) % LANES),
                0x138 => lane.checked_sub(1),
                0x13c => Some((lane + LANES - 1) % LANES),
                0x140 => Some(lane ^ 15),
                0x141 => Some(lane ^ 7),
                0x142 => row.checked_sub(1),
                0x143 => (lane >= 32).then_some(31),
                0x150..=0x15f => Some(row + amount),
                _ => return None,
            };
            dpp.origins[lane] = origin.map(|origin| origin as u8);
            dpp.enabled |= u64::from(bit(word, 28 + lane as u32 / 16) && bit(word, 24 + column as u32 / 4)) << lane;
        }
        Some(dpp)
    }

    fn origin(&self, lane: usize, exec: u64) -> Option<usize> {
        self.origins[lane].map(|origin| usize::from(origin) % LANES).filter(|origin| exec >> origin & 1 != 0)
    }

    pub fn gather(&self, words: &Lanes, exec: u64) -> Lanes {
        std::array::from_fn(|lane| self.origin(lane, exec).map_or(0, |origin| words[origin]))
    }

    /// The lanes that write their result.
    pub fn writers(&self, exec: u64) -> u64 {
        let with_origin =
            || (0..LANES).fold(0, |mask, lane| mask | u64::from(self.origin(lane, exec).is_some()) << lane);
        exec & self.enabled & if self.reads_zero { u64::MAX } else { with_origin() }
    }
}
