//! The values in blocks of ggml's quantised types.

use half::f16;

/// Gives the value at an index of a block.
pub type Reader = fn(Block, usize) -> f32;

const UNEVEN_LEVELS: [i8; 16] = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];
/// Twice the values of f4E2M1FN.
const FLOAT_LEVELS: [i8; 16] = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];

pub const NAMES: &str = "Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q8_1, Q2_K to Q6_K, IQ4_NL, IQ4_XS and MXFP4";

pub fn reader(format: &str) -> Option<Reader> {
    Some(match format {
        "Q4_0" => |x, i| x.half(0) * (x.code(2, 4, 16, i) - 8.0),
        "Q4_1" => |x, i| x.half(0) * x.code(4, 4, 16, i) + x.half(2),
        "Q5_0" => |x, i| x.half(0) * (x.code(6, 4, 16, i) + 16.0 * x.code(2, 1, 1, i) - 16.0),
        "Q5_1" => |x, i| x.half(0) * (x.code(8, 4, 16, i) + 16.0 * x.code(4, 1, 1, i)) + x.half(2),
        "Q8_0" => |x, i| x.half(0) * x.signed(2 + i),
        "Q8_1" => |x, i| x.half(0) * x.signed(4 + i),
        "Q2_K" => |x, i| {
            let (scale, offset) = (x.code(0, 4, 16, i / 16), x.code(0, 4, 16, 16 + i / 16));
            x.half(80) * scale * x.code(16, 2, 32, i) - x.half(82) * offset
        },
        "Q3_K" => |x, i| {
            let scale = x.code(96, 4, 8, i / 16) + 16.0 * x.code(104, 2, 4, i / 16) - 32.0;
            x.half(108) * scale * (x.code(32, 2, 32, i) + 4.0 * x.code(0, 1, 32, i) - 4.0)
        },
        "Q4_K" => |x, i| x.factor(0, i / 32) * x.code(16, 4, 32, i) - x.factor(1, i / 32),
        "Q5_K" => {
            |x, i| x.factor(0, i / 32) * (x.code(48, 4, 32, i) + 16.0 * x.code(16, 1, 32, i)) - x.factor(1, i / 32)
        }
        "Q6_K" => {
            |x, i| x.half(208) * x.signed(192 + i / 16) * (x.code(0, 4, 64, i) + 16.0 * x.code(128, 2, 32, i) - 32.0)
        }
        "IQ4_NL" => |x, i| x.half(0) * x.level(2, &UNEVEN_LEVELS, i),
        "IQ4_XS" => |x, i| {
            let scale = x.code(4, 4, 1, i / 32) + 16.0 * x.code(2, 2, 1, i / 32) - 32.0;
            x.half(0) * scale * x.level(8, &UNEVEN_LEVELS, i)
        },
        "MXFP4" => |x, i| 2f64.powi(i32::from(x.0[0]) - 128) as f32 * x.level(1, &FLOAT_LEVELS, i),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub struct Block<'a>(pub &'a [u8]);

impl Block<'_> {
    fn half(self, start: usize) -> f32 {
        f16::from_le_bytes([self.0[start], self.0[start + 1]]).into()
    }

    fn signed(self, place: usize) -> f32 {
        (self.0[place] as i8).into()
    }

    /// One of the fields of `bits` bits from `start` on. A run of `run` bytes gives the lowest field of each byte, then
    /// the next of each.
    fn code(self, start: usize, bits: usize, run: usize, index: usize) -> f32 {
        let (row, per_byte) = (index / run, 8 / bits);
        (self.0[start + row / per_byte * run + index % run] >> (row % per_byte * bits) & ((1 << bits) - 1)).into()
    }

    fn level(self, start: usize, levels: &[i8; 16], index: usize) -> f32 {
        levels[self.code(start, 4, 16, index) as usize].into()
    }

    /// The scale (`which` is 0) or the offset (1) of one of eight parts, which is six bits times the block's own. Four
    /// bytes hold those of the first parts, and in their top bits the top of the others'.
    fn factor(self, which: usize, part: usize) -> f32 {
        let byte = self.0[4 + 4 * which + part % 4];
        let rest = || 16.0 * f32::from(byte >> 6) + self.code(12, 4, 4, 4 * which + part % 4);
        self.half(2 * which) * if part < 4 { f32::from(byte & 63) } else { rest() }
    }
}
