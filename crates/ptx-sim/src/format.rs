//! The formats of floating-point numbers, and rounding to them. Every value of each is also an f64.

use crate::registers::low_bits;
use crate::syntax::{Kind, Type};
use tilery_sim_core::floats::{double::odd_sum, power_of_two};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    /// Ties go away from zero.
    NearestAway,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub fn named(name: &str) -> Option<Rounding> {
        Some(match name {
            "rn" => Rounding::Nearest,
            "rz" => Rounding::Zero,
            "rm" => Rounding::Down,
            "rp" => Rounding::Up,
            _ => return None,
        })
    }

    pub fn to_integer(self, value: f64) -> f64 {
        match self {
            Rounding::Nearest => value.round_ties_even(),
            Rounding::NearestAway => value.round(),
            Rounding::Zero => value.trunc(),
            Rounding::Down => value.floor(),
            Rounding::Up => value.ceil(),
        }
    }

    /// Whether it never makes a number of this sign larger in magnitude.
    fn truncates(self, value: f64) -> bool {
        self == Rounding::Zero || self == if value < 0.0 { Rounding::Up } else { Rounding::Down }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

pub(crate) const F16: Format = Format { exponent_bits: 5, fraction_bits: 10 };
pub(crate) const BF16: Format = Format { exponent_bits: 8, fraction_bits: 7 };
/// It is the high bits of an f32.
pub(crate) const TF32: Format = Format { exponent_bits: 8, fraction_bits: 10 };
pub(crate) const TF32_UNUSED_BITS: u32 = 13;
pub(crate) const F32: Format = Format { exponent_bits: 8, fraction_bits: 23 };
pub(crate) const F64: Format = Format { exponent_bits: 11, fraction_bits: 52 };

impl Format {
    pub fn of(ty: Type) -> Option<Format> {
        match (ty.kind, ty.bits) {
            (Kind::BrainFloat, _) => Some(BF16),
            (Kind::Float, 16) => Some(F16),
            (Kind::Float, 32) => Some(F32),
            (Kind::Float, _) => Some(F64),
            _ => None,
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        low_bits(self.exponent_bits) << self.fraction_bits
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        bits & self.infinity() == 0 && bits & (self.sign() - 1) != 0
    }

    /// With `ftz`, a subnormal number becomes a zero of its sign.
    #[inline]
    pub fn flush(self, bits: u64, ftz: bool) -> u64 {
        if ftz && bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// An infinity becomes the largest number of its sign.
    pub fn make_finite(self, bits: u64) -> u64 {
        bits - u64::from(bits & !self.sign() == self.infinity())
    }

    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            F64 => f64::from_bits(bits),
            F16 => {
                let magnitude = match bits & 0x7fff {
                    0x7c00 => f64::INFINITY,
                    0x7c01.. => f64::NAN,
                    subnormal @ ..0x400 => subnormal as f64 * power_of_two(-24),
                    normal => f64::from_bits((normal << 42) + ((1023 - 15) << 52)),
                };
                f64::from_bits(magnitude.to_bits() | (bits & 0x8000) << 48)
            }
            _ => f32::from_bits((bits as u32) << (F32.fraction_bits - self.fraction_bits)).into(),
        }
    }

    /// A NaN becomes the canonical one, except in f64.
    pub fn round(self, value: f64, rounding: Rounding) -> u64 {
        if self == F64 {
            return value.to_bits();
        } else if value.is_nan() {
            return self.sign() - 1;
        }
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        if value.is_infinite() {
            return sign | self.infinity();
        }
        let lowest = 2 - (1 << (self.exponent_bits - 1));
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(lowest);
        let digits = rounding.to_integer(value * power_of_two(self.fraction_bits as i32 - exponent)).abs() as u64;
        // The leading digit carries into the exponent.
        let bits = (((exponent - lowest) as u64) << self.fraction_bits) + digits;
        sign | bits.min(self.infinity() - u64::from(rounding.truncates(value)))
    }

    /// The exact sum, rounded once.
    pub fn sum(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        let nearest = a + b;
        if nearest == 0.0 && rounding == Rounding::Down {
            return self.round(-(-a - b), rounding);
        } else if self != F64 {
            return self.round(odd_sum(a, b), rounding);
        } else if rounding == Rounding::Nearest || !a.is_finite() || !b.is_finite() {
            return nearest.to_bits();
        }
        let error = if a.abs() >= b.abs() { b - (nearest - a) } else { a - (nearest - b) };
        match (error != 0.0, (error < 0.0) != (nearest < 0.0), rounding.truncates(nearest)) {
            (true, true, true) => nearest.to_bits() - 1,
            (true, false, false) => nearest.to_bits() + 1,
            _ => nearest.to_bits(),
        }
    }
}

/// `.sat`: from 0 to 1, and 0 for a NaN.
pub(crate) fn saturate(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// `.relu`: a NaN stays one.
pub(crate) fn relu(value: f64) -> f64 {
    if value <= 0.0 { 0.0 } else { value }
}
