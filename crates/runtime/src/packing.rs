//! A [`Tensor`] gives each element a byte or more. In a module's views, those of two and four bits share bytes.

use crate::error::{Result, ensure};
use crate::hal::View;
use crate::memory::Buffer;
use crate::{ElementType, Tensor};
use std::sync::Arc;
use tilery_abi::hal::element::is_packed;

/// How a function passes such elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Packing {
    /// Side by side, the first in the lowest bits.
    SharedBytes,
    /// In modules of Tilery 0.1.
    OwnBytes,
}

impl Packing {
    /// The width of the elements, if they share bytes.
    fn shared_width(self, element_type: ElementType) -> Option<usize> {
        let bits = element_type.bits();
        (self == Self::SharedBytes && is_packed(bits.into())).then_some(bits.into())
    }

    pub fn view(self, tensor: &Tensor) -> Result<View> {
        let Some(bits) = self.shared_width(tensor.element_type()) else { return Ok(tensor.to_view()) };
        let groups = tensor.bytes().chunks(8 / bits);
        let mut packed = Tensor::zeros(ElementType::U8, &[groups.len()])?;
        for (byte, group) in packed.bytes_mut()?.iter_mut().zip(groups) {
            *byte = group.iter().rev().fold(0, |byte, element| byte << bits | element & ((1 << bits) - 1));
        }
        Ok(View { buffer: Arc::new(packed.buffer().clone()), ..tensor.to_view() })
    }

    pub fn tensor(self, view: &View) -> Result<Tensor> {
        if view.buffer.is_on_device() {
            return self.tensor(&view.on_host(&Buffer::zeroed)?);
        }
        let Some(bits) = self.shared_width(view.element_type) else { return Tensor::from_view(view) };
        let count = view.shape.iter().fold(1usize, |count, &size| count.saturating_mul(size));
        let (size, packed) = (count.div_ceil(8 / bits), view.buffer.bytes());
        ensure!(size <= packed.len(), "{view} takes {size} bytes, but its buffer has {}", packed.len());
        let mut tensor = Tensor::zeros(view.element_type, &view.shape)?;
        for (group, byte) in tensor.bytes_mut()?.chunks_mut(8 / bits).zip(packed) {
            for (place, element) in group.iter_mut().enumerate() {
                *element = byte >> (place * bits) & ((1 << bits) - 1);
            }
        }
        Ok(tensor)
    }
}
