//! The floats of eight bits and fewer, defined by their values: rounding looks for the nearest one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Style {
    /// The highest exponent holds the infinities and NaNs.
    Ieee,
    /// All ones is NaN.
    NoInfinity,
    /// The code of a negative zero is NaN.
    OneZero,
    /// Every code is a number.
    Finite,
    /// A power of two with no sign, or NaN for all ones.
    Scale,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SmallFloat {
    /// As MLIR spells it.
    pub name: &'static str,
    /// The kind in its HAL element type. IREE has none for those from 0xA0 on.
    pub kind: u8,
    pub bits: u8,
    mantissa_bits: u8,
    bias: i32,
    style: Style,
}

const fn format(name: &'static str, kind: u8, bits: u8, mantissa_bits: u8, bias: i32, style: Style) -> SmallFloat {
    SmallFloat { name, kind, bits, mantissa_bits, bias, style }
}

pub static SMALL_FLOATS: [SmallFloat; 11] = [
    format("f8E5M2", 0x24, 8, 2, 15, Style::Ieee),
    format("f8E4M3FN", 0x25, 8, 3, 7, Style::NoInfinity),
    format("f8E5M2FNUZ", 0x26, 8, 2, 16, Style::OneZero),
    format("f8E4M3FNUZ", 0x27, 8, 3, 8, Style::OneZero),
    format("f8E8M0FNU", 0x28, 8, 0, 127, Style::Scale),
    format("f8E4M3", 0xA0, 8, 3, 7, Style::Ieee),
    format("f8E3M4", 0xA1, 8, 4, 3, Style::Ieee),
    format("f8E4M3B11FNUZ", 0xA4, 8, 3, 11, Style::OneZero),
    format("f6E2M3FN", 0xA5, 6, 3, 1, Style::Finite),
    format("f6E3M2FN", 0xA6, 6, 2, 3, Style::Finite),
    format("f4E2M1FN", 0xA7, 4, 1, 1, Style::Finite),
];

impl SmallFloat {
    pub fn named(name: &str) -> Option<&'static Self> {
        SMALL_FLOATS.iter().find(|format| format.name == name)
    }

    /// The format of a HAL element type.
    pub fn with_code(code: u32) -> Option<&'static Self> {
        SMALL_FLOATS.iter().find(|format| format.code() == code)
    }

    pub fn code(&self) -> u32 {
        crate::hal::element::code(self.kind, self.bits)
    }

    fn sign(&self) -> u64 {
        u64::from(self.style != Style::Scale) << (self.bits - 1)
    }

    /// The code that follows the largest number's, or that one itself if all codes are numbers.
    fn beyond(&self) -> u64 {
        match self.style {
            Style::Ieee => self.sign() - (1 << self.mantissa_bits),
            Style::NoInfinity | Style::Finite => self.sign() - 1,
            Style::OneZero => self.sign(),
            Style::Scale => 0xff,
        }
    }

    /// The value that a positive code would have if none were special.
    fn magnitude(&self, code: u64) -> f64 {
        let one = 1 << self.mantissa_bits;
        let (exponent, steps) = match code / one {
            0 if self.style != Style::Scale => (1, code),
            exponent => (exponent as i32, one + code % one),
        };
        libm::ldexp(steps as f64, exponent - self.bias - i32::from(self.mantissa_bits))
    }

    pub fn decode(&self, bits: u64) -> f64 {
        let bits = bits & ((1 << self.bits) - 1);
        let code = bits & !self.sign();
        let magnitude = match self.style {
            Style::OneZero if bits == self.sign() => return f64::NAN,
            Style::Ieee if code == self.beyond() => f64::INFINITY,
            Style::Ieee | Style::NoInfinity | Style::Scale if code >= self.beyond() => f64::NAN,
            _ => self.magnitude(code),
        };
        if bits & self.sign() == 0 { magnitude } else { -magnitude }
    }

    /// Ties go to the even code, or upwards for a scale. Without a NaN of its own, a format takes a zero for it.
    pub fn encode(&self, value: f64) -> u64 {
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        match self.style {
            Style::Ieee if value.is_nan() => return sign | self.beyond() | 1 << (self.mantissa_bits - 1),
            Style::Finite if value.is_nan() => return sign ^ self.sign(),
            Style::Scale if value <= 0.0 => return self.beyond(),
            _ if value.is_nan() => return sign | self.beyond(),
            _ => {}
        }
        let (mut code, mut highest) = (0, self.beyond());
        while code < highest {
            let middle = (code + highest) / 2;
            let tie = self.magnitude(middle).midpoint(self.magnitude(middle + 1));
            if value.abs() > tie || (value.abs() == tie && (middle % 2 == 1 || self.style == Style::Scale)) {
                code = middle + 1;
            } else {
                highest = middle;
            }
        }
        if code == 0 && self.style == Style::OneZero { 0 } else { sign | code }
    }
}
