//! Floating-point formats and exact conversions between their bits and `f64`.

/// What a format does with its highest codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NonFinite {
    /// The highest exponent holds the infinities and NaNs.
    Ieee,
    /// No infinity; all ones is NaN.
    NanIsAllOnes,
    /// No infinity and one zero; the code of a negative zero is NaN.
    NanIsNegativeZero,
    /// Every code is a number.
    None,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $bits:literal $mantissa:literal $bias:literal $non_finite:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum FloatKind { $($kind),* }

        impl FloatKind {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub fn bits(self) -> u32 {
                match self { $(Self::$kind => $bits),* }
            }

            pub fn mantissa_bits(self) -> u32 {
                match self { $(Self::$kind => $mantissa),* }
            }

            pub fn exponent_bias(self) -> i32 {
                match self { $(Self::$kind => $bias),* }
            }

            pub fn non_finite(self) -> NonFinite {
                match self { $(Self::$kind => NonFinite::$non_finite),* }
            }
        }
    };
}

// The width, the bits of the mantissa and the exponent's bias.
float_kinds! {
    F16 "f16" 16 10 15 Ieee,
    BF16 "bf16" 16 7 127 Ieee,
    F32 "f32" 32 23 127 Ieee,
    F64 "f64" 64 52 1023 Ieee,
    F8E5M2 "f8E5M2" 8 2 15 Ieee,
    F8E4M3 "f8E4M3" 8 3 7 Ieee,
    F8E3M4 "f8E3M4" 8 4 3 Ieee,
    F8E4M3FN "f8E4M3FN" 8 3 7 NanIsAllOnes,
    F8E5M2FNUZ "f8E5M2FNUZ" 8 2 16 NanIsNegativeZero,
    F8E4M3FNUZ "f8E4M3FNUZ" 8 3 8 NanIsNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8 3 11 NanIsNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8 0 127 NanIsAllOnes,
    F6E2M3FN "f6E2M3FN" 6 3 1 None,
    F6E3M2FN "f6E3M2FN" 6 2 3 None,
    F4E2M1FN "f4E2M1FN" 4 1 1 None,
}

impl FloatKind {
    /// Whether it has eight bits or fewer, and so is emulated.
    pub fn is_small(self) -> bool {
        self.bits() <= 8
    }

    /// Whether it holds only powers of two: no sign, no zero and no mantissa.
    pub fn is_scale(self) -> bool {
        self.mantissa_bits() == 0
    }

    /// Zero for a format without a sign.
    pub fn sign_mask(self) -> u64 {
        u64::from(!self.is_scale()) << (self.bits() - 1)
    }

    /// The code of a positive number that is too large: infinity, or else NaN, or else the largest number.
    pub fn overflow_bits(self) -> u64 {
        let ones = (u64::MAX >> (64 - self.bits())) & !self.sign_mask();
        match self.non_finite() {
            NonFinite::Ieee => ones >> self.mantissa_bits() << self.mantissa_bits(),
            NonFinite::NanIsAllOnes | NonFinite::None => ones,
            NonFinite::NanIsNegativeZero => self.sign_mask(),
        }
    }

    /// What a positive NaN becomes. A format without one takes a negative zero, as in `ml_dtypes`.
    pub fn nan_bits(self) -> u64 {
        match self.non_finite() {
            NonFinite::Ieee => self.overflow_bits() | 1 << (self.mantissa_bits() - 1),
            NonFinite::NanIsAllOnes | NonFinite::NanIsNegativeZero => self.overflow_bits(),
            NonFinite::None => self.sign_mask(),
        }
    }

    /// The largest finite number.
    pub fn largest(self) -> f64 {
        self.decode(self.overflow_bits() - u64::from(self.non_finite() != NonFinite::None))
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => return f64::from_bits(bits),
            Self::F32 => return f32::from_bits(bits as u32).into(),
            Self::BF16 => return f32::from_bits((bits as u32) << 16).into(),
            _ => {}
        }
        let bits = bits & ((1 << self.bits()) - 1);
        let (code, one) = (bits & !self.sign_mask(), 1 << self.mantissa_bits());
        let (exponent, mantissa) = ((code / one) as i32, code % one);
        let scale = |exponent: i32| 2f64.powi(exponent - self.exponent_bias() - self.mantissa_bits() as i32);
        let magnitude = match self.non_finite() {
            NonFinite::Ieee if code == self.overflow_bits() => f64::INFINITY,
            NonFinite::Ieee | NonFinite::NanIsAllOnes if code >= self.overflow_bits() => f64::NAN,
            NonFinite::NanIsNegativeZero if bits == self.sign_mask() => return f64::NAN,
            _ if exponent == 0 && !self.is_scale() => mantissa as f64 * scale(1),
            _ => (one + mantissa) as f64 * scale(exponent),
        };
        if bits & self.sign_mask() == 0 { magnitude } else { -magnitude }
    }

    /// Rounds once, to the nearest and ties to even.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F64 => return value.to_bits(),
            Self::F32 => return (value as f32).to_bits().into(),
            _ if self.is_scale() && value <= 0.0 => return self.nan_bits(),
            _ => {}
        }
        let sign = if value.is_sign_negative() { self.sign_mask() } else { 0 };
        if value.is_nan() {
            return if self.non_finite() == NonFinite::None { sign ^ self.nan_bits() } else { sign | self.nan_bits() };
        }
        let lowest = i32::from(!self.is_scale()) - self.exponent_bias();
        let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(lowest, 1000);
        let steps = (value.abs() * 2f64.powi(self.mantissa_bits() as i32 - exponent)).round_ties_even() as u64;
        // The implicit leading one, and any carry out of the mantissa, add into the exponent field.
        let code = (((exponent - lowest) as u64) << self.mantissa_bits()).saturating_add(steps);
        let code = code.saturating_sub(self.is_scale().into()).min(self.overflow_bits());
        if code == 0 && self.non_finite() == NonFinite::NanIsNegativeZero { 0 } else { sign | code }
    }
}

#[cfg(test)]
mod tests {
    use super::FloatKind;

    #[test]
    fn every_narrow_value_survives_a_round_trip() {
        for kind in FloatKind::ALL.into_iter().filter(|kind| kind.bits() <= 16) {
            for bits in (0..1 << kind.bits()).filter(|&bits| !kind.decode(bits).is_nan()) {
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

    #[test]
    fn small_formats_have_their_published_ranges() {
        let largest: Vec<f64> = FloatKind::ALL[4..].iter().map(|kind| kind.largest()).collect();
        assert_eq!(largest, [57344.0, 240.0, 15.5, 448.0, 57344.0, 240.0, 30.0, 2f64.powi(127), 7.5, 28.0, 6.0]);
    }
}
