//! A tensor's elements as numbers and as text, whatever their type.

use crate::{ElementType, Tensor};
use half::{bf16, f16};
use std::fmt;
use tilery_abi::hal::element::{BRAIN_FLOAT, COMPLEX, IEEE_FLOAT, INTEGER, SIGNED};
use tilery_abi::small_float::SmallFloat;

/// An element, or one of the two parts of a complex one.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Number {
    Integer(i128),
    /// Also the narrower floats.
    F32(f32),
    F64(f64),
}

impl ElementType {
    /// The type of each [`Number`] of an element.
    #[doc(hidden)]
    pub fn component(self) -> Self {
        match self {
            Self::COMPLEX_F32 => Self::F32,
            Self::COMPLEX_F64 => Self::F64,
            _ => self,
        }
    }

    #[doc(hidden)]
    pub fn small_float(self) -> Option<&'static SmallFloat> {
        SmallFloat::with_code(self.0)
    }

    fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if let Some(format) = self.small_float() {
            return Number::F32(format.decode(bits) as f32);
        }
        let unused = 64 - self.bits().clamp(1, 64);
        match (self.kind(), self.bits()) {
            (IEEE_FLOAT, 16) => Number::F32(f16::from_bits(bits as u16).into()),
            (BRAIN_FLOAT, 16) => Number::F32(bf16::from_bits(bits as u16).into()),
            (IEEE_FLOAT, 32) => Number::F32(f32::from_bits(bits as u32)),
            (IEEE_FLOAT, 64) => Number::F64(f64::from_bits(bits)),
            (INTEGER | SIGNED, _) => Number::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Number::Integer((bits << unused >> unused).into()),
        }
    }
}

impl Tensor {
    /// Integers that have no sign are read as signed.
    #[doc(hidden)]
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        self.numbers_as(self.element_type())
    }

    #[doc(hidden)]
    pub fn numbers_as(&self, element_type: ElementType) -> impl ExactSizeIterator<Item = Number> {
        let component = element_type.component();
        self.bytes().chunks(component.size()).map(move |bytes| component.decode(bytes))
    }

    /// Writes `1 2` for a vector, `[1 2][3 4]` for a matrix, and so on.
    pub(crate) fn write_elements(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = if self.element_type().kind() == COMPLEX { 2 } else { 1 };
        let inner = self.shape().iter().skip(1).rev();
        let groups: Vec<usize> = inner
            .scan(parts, |numbers: &mut usize, &size| {
                *numbers = numbers.saturating_mul(size);
                Some(*numbers)
            })
            .collect();
        let boundaries = |index: usize| groups.iter().filter(|&&group| index.is_multiple_of(group)).count();
        for (index, number) in self.numbers().enumerate() {
            let before =
                if index > 0 && boundaries(index) == 0 { " ".to_string() } else { "[".repeat(boundaries(index)) };
            write!(f, "{before}{number}{}", "]".repeat(boundaries(index + 1)))?;
        }
        Ok(())
    }
}

/// The fewest digits that read back as the same number.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = match self {
            Self::Integer(value) => value.to_string(),
            Self::F32(value) => format!("{value:?}"),
            Self::F64(value) => format!("{value:?}"),
        };
        f.write_str(text.strip_suffix(".0").unwrap_or(&text))
    }
}
