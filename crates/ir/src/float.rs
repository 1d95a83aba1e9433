//! Floating-point formats and exact conversions between their bits and `f64`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
}

impl FloatKind {
    pub const ALL: [Self; 4] = [Self::F16, Self::BF16, Self::F32, Self::F64];

    pub fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::BF16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn mantissa_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    fn exponent_bias(self) -> i32 {
        (1 << (self.bits() - self.mantissa_bits() - 2)) - 1
    }

    fn infinity_bits(self) -> u64 {
        ((2 * self.exponent_bias() + 1) as u64) << self.mantissa_bits()
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::BF16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F16 => {
                let (exponent, mantissa) = ((bits >> 10 & 31) as i32, (bits & 1023) as f64);
                let magnitude = match exponent {
                    0 => mantissa * 2f64.powi(-24),
                    31 if mantissa == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (1024.0 + mantissa) * 2f64.powi(exponent - 25),
                };
                if bits & 0x8000 == 0 { magnitude } else { -magnitude }
            }
        }
    }

    /// Rounds once, to the nearest and ties to even.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => return value.to_bits(),
            Self::F32 => return (value as f32).to_bits().into(),
            Self::F16 | Self::BF16 => {}
        }
        let sign = u64::from(value.is_sign_negative()) << (self.bits() - 1);
        if value.is_nan() {
            return sign | self.infinity_bits() | 1 << (self.mantissa_bits() - 1);
        }
        let lowest = 1 - self.exponent_bias();
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).max(lowest);
        if exponent > self.exponent_bias() {
            return sign | self.infinity_bits();
        }
        let steps = (value.abs() * 2f64.powi(self.mantissa_bits() as i32 - exponent)).round_ties_even() as u64;
        // The implicit leading one, and any carry out of the mantissa, add into the exponent field.
        sign | ((((exponent - lowest) as u64) << self.mantissa_bits()) + steps)
    }
}

#[cfg(test)]
mod tests {
    use super::FloatKind;

    #[test]
    fn every_half_width_value_survives_a_round_trip() {
        for kind in [FloatKind::F16, FloatKind::BF16] {
            for bits in (0..=0xffff).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits);
            }
        }
    }

    #[test]
    fn ties_go_to_even_and_overflow_to_infinity() {
        assert_eq!(FloatKind::F16.encode(2049.0), FloatKind::F16.encode(2048.0));
        assert_eq!(FloatKind::F16.encode(2051.0), FloatKind::F16.encode(2052.0));
        assert_eq!(FloatKind::F16.encode(65519.0), 0x7bff);
        assert_eq!(FloatKind::F16.encode(65520.0), 0x7c00);
    }
}
