//! The floating-point rules that rows share. Everything rounds to the nearest, ties to even.

use crate::wave::{LANES, Lanes};
use half::f16;
use half::slice::HalfFloatSliceExt;
pub use tilery_sim_core::floats::{fma, power_of_two};

macro_rules! precision {
    ($module:ident, $float:ident, $bits:ident) => {
        pub mod $module {
            pub use tilery_sim_core::floats::$module::*;

            const QUIET: $bits = 1 << ($float::MANTISSA_DIGITS - 2);

            /// Negative zero is below zero, and a NaN loses unless it signals in IEEE mode.
            #[inline(always)]
            pub fn min(a: $float, b: $float, ieee: bool) -> $float {
                let signals = |value: $float| ieee & value.is_nan() & (value.to_bits() & QUIET == 0);
                let ordered = if a == b { $float::from_bits(a.to_bits() | b.to_bits()) } else { b };
                let lower = if (a < b) | b.is_nan() { a } else { ordered };
                let quieted = $float::from_bits(if signals(a) { a } else { b }.to_bits() | QUIET);
                if signals(a) | signals(b) { quieted } else { lower }
            }

            #[inline(always)]
            pub fn max(a: $float, b: $float, ieee: bool) -> $float {
                -min(-a, -b, ieee)
            }

            /// Always below one, given the largest number that is.
            pub fn fract(value: $float, below_one: $float) -> $float {
                let fraction = value - value.floor();
                if fraction > below_one { below_one } else { fraction }
            }
        }
    };
}

precision!(single, f32, u32);
precision!(double, f64, u64);

/// The product is rounded, and no denormal goes in or comes out.
#[inline(always)]
pub fn mad(a: f32, b: f32, c: f32) -> f32 {
    use single::flush;
    flush(flush(flush(a) * flush(b)) + flush(c))
}

/// `mad` for f16.
pub fn mad_half(a: f32, b: f32, c: f32) -> f32 {
    let round = |value: f32| half_value(flush_half(half_bits(value)));
    round(round(round(a) * round(b)) + round(c))
}

#[inline(always)]
pub fn ldexp(value: f32, exponent: i32) -> f32 {
    (f64::from(value) * power_of_two(exponent.clamp(-400, 400))) as f32
}

/// The mantissa, from a half up to one, and the exponent. Zeros, infinities and NaNs have the exponent 0.
#[inline]
pub fn frexp(value: f64) -> (f64, i32) {
    if !value.is_normal() {
        return if value.is_subnormal() { libm::frexp(value) } else { (value, 0) };
    }
    let bits = value.to_bits();
    (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), (bits >> 52 & 0x7ff) as i32 - 1022)
}

/// The sine of an angle in whole turns.
pub fn sin_turns(turns: f64) -> f64 {
    let near = if turns.abs() <= 0.5 { turns } else { turns - turns.round() };
    let folded = if near.abs() > 0.25 { 0.5f64.copysign(near) - near } else { near };
    (folded * std::f64::consts::TAU).sin()
}

pub fn cos_turns(turns: f64) -> f64 {
    sin_turns(0.25 - (turns - turns.round()).abs())
}

/// 53 bits of 2/pi, of those that matter in reducing this angle.
pub fn trig_preop(angle: f64, segment: u32) -> f64 {
    const TWO_OVER_PI: [u64; 19] = [
        0xa2f9_836e_4e44_1529,
        0xfc27_57d1_f534_ddc0,
        0xdb62_9599_3c43_9041,
        0xfe51_63ab_debb_c561,
        0xb724_6e3a_424d_d2e0,
        0x0649_2eea_09d1_921c,
        0xfe1d_eb1c_b129_a73e,
        0xe882_35f5_2ebb_4484,
        0xe99c_7026_b45f_7e41,
        0x3991_d639_8353_39f4,
        0x9c84_5f8b_bdf9_283b,
        0x1ff8_97ff_de05_980f,
        0xef2f_118b_5a0a_6d1f,
        0x6d36_7ecf_27cb_09b7,
        0x4f46_3f66_9e5f_ea2d,
        0x7527_bac7_ebe5_f17b,
        0x3d07_39f7_8a52_92ea,
        0x6bfb_5fb1_1f8d_5d08,
        0x5603_3046_fc7b_0000,
    ];
    let exponent = (angle.to_bits() >> 52 & 0x7ff) as usize;
    let skipped = segment as usize % 32 * 53 + exponent.saturating_sub(1077);
    let word = |index: usize| u128::from(TWO_OVER_PI.get(skipped / 64 + index).copied().unwrap_or(0));
    let digits = (word(0) << 64 | word(1)) << (skipped % 64) >> (128 - 53);
    libm::scalbn(digits as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32)
}

/// The f16 in the low half of a word.
#[inline]
pub fn half_value(word: u32) -> f32 {
    f16::from_bits(word as u16).to_f32()
}

#[inline]
pub fn half_bits(value: f32) -> u32 {
    f16::from_f32(value).to_bits().into()
}

#[inline(always)]
pub fn flush_half(word: u32) -> u32 {
    if word & 0x7c00 == 0 { word & 0x8000 } else { word }
}

/// The bf16 in the low half of a word.
#[inline(always)]
pub fn bfloat_value(word: u32) -> f32 {
    f32::from_bits(word << 16)
}

#[inline]
pub fn bfloat_bits(value: f32) -> u32 {
    half::bf16::from_f32(value).to_bits().into()
}

/// The f16 that starts at bit `first` of each lane.
#[inline]
pub fn widen(words: &Lanes, first: u32) -> [f32; LANES] {
    let mut values = [0.0; LANES];
    words.map(|word| f16::from_bits((word >> first) as u16)).convert_to_f32_slice(&mut values);
    values
}

/// Rounds each lane's f32 to an f16.
pub fn narrow(words: &mut Lanes) {
    let mut halves = [f16::ZERO; LANES];
    halves.convert_from_f32_slice(&words.map(f32::from_bits));
    *words = halves.map(|half| half.to_bits().into());
}
