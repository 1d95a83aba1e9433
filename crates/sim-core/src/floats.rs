//! IEEE 754 arithmetic that Rust lacks, or is slow at.

macro_rules! precision {
    ($module:ident, $float:ident, $bits:ident) => {
        pub mod $module {
            #[inline(always)]
            pub fn flush(value: $float) -> $float {
                if value.abs() < $float::MIN_POSITIVE { $float::copysign(0.0, value) } else { value }
            }

            /// The sum, with its last bit set if it is not exact, so that rounding it again gives no second error.
            #[inline(always)]
            pub fn odd_sum(a: $float, b: $float) -> $float {
                let sum = a + b;
                let part = sum - a;
                let error = (a - (sum - part)) + (b - part);
                let is_too_far = (sum.to_bits() ^ error.to_bits()) >> ($bits::BITS - 1);
                if error.abs() > 0.0 { $float::from_bits(sum.to_bits().wrapping_sub(is_too_far) | 1) } else { sum }
            }
        }
    };
}

precision!(single, f32, u32);
precision!(double, f64, u64);

/// `f32::mul_add`, which without the processor's instruction is a call for each lane.
#[inline(always)]
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    double::odd_sum(f64::from(a) * f64::from(b), c.into()) as f32
}

/// For an exponent that f64 has.
#[inline(always)]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits((exponent.wrapping_add(1023) as u64) << 52)
}
