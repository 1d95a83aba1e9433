//! Converts between float types, as long as no value changes.

use crate::ElementType;
use crate::error::{Result, error};
use half::{bf16, f16};
use tilery_parameters::Element;

const FLOATS: [ElementType; 4] = [ElementType::F16, ElementType::BF16, ElementType::F32, ElementType::F64];

#[derive(Clone, Copy, PartialEq)]
pub struct Conversion {
    pub from: ElementType,
    pub to: ElementType,
}

fn decode(ty: ElementType, bytes: &[u8]) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    match ty {
        ElementType::F16 => f16::from_bits(bits as u16).into(),
        ElementType::BF16 => bf16::from_bits(bits as u16).into(),
        ElementType::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

fn encode(ty: ElementType, value: f64) -> u64 {
    match ty {
        ElementType::F16 => f16::from_f64(value).to_bits().into(),
        ElementType::BF16 => bf16::from_f64(value).to_bits().into(),
        ElementType::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Whether `convert` said of every element that it was exact. It has no early exit, so that it is vectorised.
fn all<const FROM: usize, const TO: usize>(
    source: &[u8],
    target: &mut [u8],
    convert: impl Fn([u8; FROM]) -> ([u8; TO], bool),
) -> bool {
    let mut all_exact = true;
    for (from, to) in source.as_chunks().0.iter().zip(target.as_chunks_mut().0) {
        let is_exact;
        (*to, is_exact) = convert(*from);
        all_exact &= is_exact;
    }
    all_exact
}

impl Conversion {
    pub fn between(from: Element, to: Element) -> Option<Self> {
        let float = |element| FLOATS.into_iter().find(|float| Element::Plain(float.0) == element);
        Some(Self { from: float(from)?, to: float(to)? })
    }

    /// Fails with the first value that would change. A NaN stays a NaN.
    pub fn apply(self, source: &[u8], target: &mut [u8]) -> Result<()> {
        if self.apply_quickly(source, target) {
            return Ok(());
        }
        let Self { from, to } = self;
        for (old, new) in source.chunks_exact(from.size()).zip(target.chunks_exact_mut(to.size())) {
            let value = decode(from, old);
            new.copy_from_slice(&encode(to, value).to_le_bytes()[..to.size()]);
            if decode(to, new) != value && !value.is_nan() {
                let shown = if from == ElementType::F64 { format!("{value:?}") } else { format!("{:?}", value as f32) };
                return Err(error!("{to} cannot hold its value {shown}"));
            }
        }
        Ok(())
    }

    /// Handles the common pairs. `false` leaves it to the general way.
    fn apply_quickly(self, source: &[u8], target: &mut [u8]) -> bool {
        match (self.from, self.to) {
            (ElementType::BF16, ElementType::F32) => {
                all(source, target, |half| ((u32::from(u16::from_le_bytes(half)) << 16).to_le_bytes(), true))
            }
            (ElementType::F32, ElementType::BF16) => all(source, target, |single| {
                let bits = u32::from_le_bytes(single);
                (((bits >> 16) as u16).to_le_bytes(), bits as u16 == 0)
            }),
            (ElementType::F16, ElementType::F32) => {
                all(source, target, |half| (f16::from_le_bytes(half).to_f32().to_le_bytes(), true))
            }
            (ElementType::F32, ElementType::F16) => all(source, target, |single| {
                let half = f16::from_f32(f32::from_le_bytes(single));
                (half.to_le_bytes(), half.to_f32().to_le_bytes() == single)
            }),
            _ => false,
        }
    }

    /// Fails as [`Self::apply`] would.
    pub fn try_on(self, source: &[u8]) -> Result<()> {
        const ELEMENTS: usize = 4096;
        if self.to.size() > self.from.size() {
            return Ok(());
        }
        let mut scratch = vec![0; ELEMENTS * self.to.size()];
        source.chunks(ELEMENTS * self.from.size()).try_for_each(|chunk| self.apply(chunk, &mut scratch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(from: ElementType, to: ElementType, source: &[u8]) -> Result<Vec<u8>> {
        let mut target = vec![0; source.len() / from.size() * to.size()];
        Conversion { from, to }.apply(source, &mut target).map(|()| target)
    }

    #[test]
    fn every_16_bit_value_survives_the_way_up_and_down() {
        let halves: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
        let values = |ty: ElementType, bytes: &[u8]| -> Vec<Option<u64>> {
            let numbers = bytes.chunks(ty.size()).map(|bytes| decode(ty, bytes));
            numbers.map(|value| (!value.is_nan()).then(|| value.to_bits())).collect()
        };
        for (narrow, wide) in FLOATS[..2].iter().flat_map(|&narrow| [(narrow, FLOATS[2]), (narrow, FLOATS[3])]) {
            let up = convert(narrow, wide, &halves).unwrap();
            assert!(values(wide, &up) == values(narrow, &halves));
            assert!(values(narrow, &convert(wide, narrow, &up).unwrap()) == values(narrow, &halves));
        }
    }

    #[test]
    fn a_value_that_would_change_is_refused() {
        let refusal = |to, value: f32| convert(ElementType::F32, to, &value.to_le_bytes()).unwrap_err().to_string();
        assert_eq!(refusal(ElementType::BF16, 257.0), "bf16 cannot hold its value 257.0");
        assert_eq!(refusal(ElementType::F16, 65536.0), "f16 cannot hold its value 65536.0");
        assert_eq!(refusal(ElementType::F16, 1e-30), "f16 cannot hold its value 1e-30");
        assert!(convert(ElementType::F16, ElementType::BF16, &f16::from_f32(257.0).to_le_bytes()).is_err());
    }

    #[test]
    fn a_nan_with_a_low_payload_does_not_become_infinite() {
        for to in [ElementType::F16, ElementType::BF16] {
            assert!(decode(to, &convert(ElementType::F32, to, &0x7f80_0001u32.to_le_bytes()).unwrap()).is_nan());
        }
    }
}
