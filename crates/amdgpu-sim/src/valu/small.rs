//! The floats of eight bits and fewer. They are stated apart from the compiler's, so that a mistake there shows.

use super::numerics::{frexp, power_of_two};
use crate::Arch;
use std::sync::LazyLock;

/// What a format has besides numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    None,
    /// All ones is a NaN.
    Nan,
    /// As in IEEE 754.
    InfinityAndNans,
    /// A NaN in the place of negative zero.
    OneZero,
}

pub struct Small {
    bits: u32,
    mantissa_bits: u32,
    bias: i32,
    specials: Specials,
    values: [f32; 256],
}

impl Small {
    // The first five are the numbers that matrix instructions give the formats.
    pub const FP8: u8 = 0;
    pub const BF8: u8 = 1;
    pub const FP4: u8 = 4;

    /// The number of `FP8` or `BF8` as a processor means it: gfx942's have one zero and no infinity.
    pub fn on(arch: Arch, number: u8) -> u8 {
        if arch == Arch::Gfx942 { number + 5 } else { number }
    }

    #[inline]
    pub fn numbered(number: u8) -> &'static Small {
        static ALL: LazyLock<[Small; 7]> = LazyLock::new(|| {
            [
                Small::new(8, 3, 7, Specials::Nan),
                Small::new(8, 2, 15, Specials::InfinityAndNans),
                Small::new(6, 3, 1, Specials::None),
                Small::new(6, 2, 3, Specials::None),
                Small::new(4, 1, 1, Specials::None),
                Small::new(8, 3, 8, Specials::OneZero),
                Small::new(8, 2, 16, Specials::OneZero),
            ]
        });
        &ALL[usize::from(number)]
    }

    fn new(bits: u32, mantissa_bits: u32, bias: i32, specials: Specials) -> Small {
        let format = Small { bits, mantissa_bits, bias, specials, values: [0.0; 256] };
        Small { values: std::array::from_fn(|code| format.decode(code as u32)), ..format }
    }

    pub fn bits(&self) -> usize {
        self.bits as usize
    }

    fn sign(&self) -> u32 {
        1 << (self.bits - 1)
    }

    /// The distance between neighbours that have this exponent field, from 1 on.
    fn step(&self, exponent: u32) -> f64 {
        power_of_two(exponent as i32 - self.bias - self.mantissa_bits as i32)
    }

    fn decode(&self, code: u32) -> f32 {
        let (size, is_negative) = (code % self.sign(), code & self.sign() != 0);
        let exponent = (size >> self.mantissa_bits).max(1);
        let value = match (self.specials, size, is_negative) {
            (Specials::InfinityAndNans, 0x7c, _) => f32::INFINITY,
            (Specials::InfinityAndNans, 0x7d.., _) | (Specials::Nan, 0x7f, _) | (Specials::OneZero, 0, true) => {
                f32::NAN
            }
            _ => (f64::from(size - ((exponent - 1) << self.mantissa_bits)) * self.step(exponent)) as f32,
        };
        if is_negative { -value } else { value }
    }

    /// The value of the lowest bits.
    #[inline]
    pub fn value(&self, bits: u32) -> f32 {
        self.values[bits as usize % 256]
    }

    /// What is too large becomes an infinity, or else a NaN, or else the largest number.
    pub fn code(&self, value: f64) -> u32 {
        let too_large = match self.specials {
            Specials::None | Specials::Nan => self.sign() - 1,
            Specials::InfinityAndNans if value.is_nan() => 0x7e,
            Specials::InfinityAndNans => 0x7c,
            Specials::OneZero => self.sign(),
        };
        // This takes NaNs and infinities beyond every format, and zero below.
        let size = if value.is_nan() { 1e30 } else { value.abs().clamp(1e-30, 1e30) };
        let exponent = (frexp(size).1 - 1 + self.bias).max(1) as u32;
        let steps = (size / self.step(exponent)).round_ties_even() as u32;
        let code = (((exponent - 1) << self.mantissa_bits) + steps).min(too_large);
        let has_sign = value.is_sign_negative() && (code != 0 || self.specials != Specials::OneZero);
        if has_sign { code | self.sign() } else { code }
    }
}

/// The power of two that an 8-bit exponent means.
#[inline]
pub fn scale_value(exponent: u8) -> f64 {
    if exponent == 0xff { f64::NAN } else { power_of_two(i32::from(exponent) - 127) }
}
