//! A warp's registers: rows of one word for each lane. A register of 64 bits is two rows, the low one first.

pub(crate) const LANES: usize = 32;
pub(crate) const ALL_LANES: u32 = u32::MAX;

pub(crate) type Row = [u32; LANES];

/// A register, a special register or a constant. What its row holds above its bits has no meaning.
#[derive(Clone, Copy, Default)]
pub(crate) struct Register {
    pub row: usize,
    pub bits: u32,
}

#[inline(always)]
pub(crate) fn lanes_of(lanes: u32) -> impl Iterator<Item = usize> {
    tilery_sim_core::lanes_of(lanes.into()).map(|lane| lane % LANES)
}

/// A mask of up to 64 bits.
#[inline(always)]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

#[inline]
pub(crate) fn write_row(row: &mut Row, values: &Row, lanes: u32) {
    if lanes == ALL_LANES {
        *row = *values;
    } else {
        lanes_of(lanes).for_each(|lane| row[lane] = values[lane]);
    }
}

impl Register {
    #[inline(always)]
    pub fn read(self, rows: &[Row], lane: usize) -> u64 {
        let high = if self.bits == 64 { rows[self.row + 1][lane] } else { 0 };
        (u64::from(high) << 32 | u64::from(rows[self.row][lane])) & low_bits(self.bits)
    }

    #[inline(always)]
    pub fn write(self, rows: &mut [Row], lane: usize, value: u64) {
        rows[self.row][lane] = value as u32;
        if self.bits == 64 {
            rows[self.row + 1][lane] = (value >> 32) as u32;
        }
    }

    /// The lanes in which a predicate holds.
    #[inline]
    pub fn lanes(self, rows: &[Row]) -> u32 {
        rows[self.row].iter().enumerate().fold(0, |lanes, (lane, value)| lanes | (value & 1) << lane)
    }
}
