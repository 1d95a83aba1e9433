//! A buffer with a shape and an element type.

use crate::ElementType;
use crate::error::{Result, ensure};
use crate::memory::Buffer;
use crate::tensor::type_text;
use std::fmt;
use std::sync::Arc;

/// Always dense and row-major.
pub struct View {
    pub buffer: Arc<Buffer>,
    pub element_type: ElementType,
    pub shape: Arc<[usize]>,
}

impl View {
    /// With a copy of its buffer if that is on a GPU.
    pub fn on_host(&self, allocate: &dyn Fn(usize) -> Result<Buffer>) -> Result<Self> {
        Ok(Self { buffer: Arc::new(self.buffer.on_host(allocate)?), shape: self.shape.clone(), ..*self })
    }

    /// The check that a module makes of the input `name`.
    pub fn assert(&self, name: &str, element_type: ElementType, shape: &[i64]) -> Result<()> {
        // Kind 0 is opaque: any type of that width.
        let opaque = element_type.kind() == 0 && element_type.bits() == self.element_type.bits();
        let same_shape = self.shape.iter().map(|&size| size as i64).eq(shape.iter().copied());
        ensure!(
            same_shape && (opaque || element_type.matches(self.element_type)),
            "the input '{name}' must be {}, but it is {self}",
            type_text(shape, element_type)
        );
        Ok(())
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&type_text(&self.shape, self.element_type))
    }
}
