//! Dense, row-major arrays in memory that kernels can use as it is.

#![allow(unsafe_code)]

use crate::element::bytes_of;
use crate::error::{Result, ensure, error};
use crate::hal::View;
use crate::memory::Buffer;
use crate::{Element, ElementType};
use std::sync::Arc;
use std::{fmt, slice};

/// A dense, row-major array. Clones share the elements, and a call reads them where they are.
///
/// It displays as its type, such as `2x2xf32`, and with `{:#}` as `2x2xf32=[1 2][3 4]`.
pub struct Tensor {
    element_type: ElementType,
    shape: Arc<[usize]>,
    /// Exactly as long as the elements, and aligned unless it is a borrowed argument, which only the runtime sees.
    buffer: Buffer,
    /// Whether a running module may write the elements once the borrow of this tensor has ended.
    is_lent: bool,
}

impl Clone for Tensor {
    fn clone(&self) -> Self {
        let mut clone = Self { shape: self.shape.clone(), buffer: self.buffer.clone(), is_lent: false, ..*self };
        if self.is_lent && clone.bytes_mut().is_err() {
            clone.buffer = Buffer::constant(self.bytes().to_vec());
        }
        clone
    }
}

/// A type such as `2x3xf32`.
pub(crate) fn type_text(shape: &[impl fmt::Display], element_type: ElementType) -> String {
    shape.iter().map(|size| format!("{size}x")).chain([element_type.to_string()]).collect()
}

fn byte_size(element_type: ElementType, shape: &[usize]) -> Result<usize> {
    let start = if shape.contains(&0) { 0 } else { element_type.size() };
    let bytes = shape.iter().try_fold(start, |bytes, &size| bytes.checked_mul(size));
    let fits = |&bytes: &usize| shape.iter().chain([&bytes]).all(|&size| isize::try_from(size).is_ok());
    bytes.filter(fits).ok_or_else(|| error!("a tensor of {} is too large", type_text(shape, element_type)))
}

pub(crate) fn check_bytes(element_type: ElementType, shape: &[usize], given: usize) -> Result<()> {
    let size = byte_size(element_type, shape)?;
    ensure!(size == given, "{} takes {size} bytes, not {given}", type_text(shape, element_type));
    Ok(())
}

pub(crate) fn check_count(element_type: ElementType, shape: &[usize], given: usize) -> Result<()> {
    let count = byte_size(element_type, shape)? / element_type.size();
    ensure!(count == given, "{} has {count} elements, not {given}", type_text(shape, element_type));
    Ok(())
}

impl Tensor {
    pub(crate) fn in_buffer(element_type: ElementType, shape: Arc<[usize]>, buffer: Buffer) -> Self {
        Self { element_type, shape, buffer, is_lent: false }
    }

    /// A tensor of zeros, to be filled through [`Self::bytes_mut`].
    pub fn zeros(element_type: ElementType, shape: &[usize]) -> Result<Self> {
        let buffer = Buffer::zeroed(byte_size(element_type, shape)?)?;
        Ok(Self::in_buffer(element_type, shape.into(), buffer))
    }

    /// Copies elements that are given as little-endian bytes.
    pub fn from_bytes(element_type: ElementType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        check_bytes(element_type, shape, bytes.len())?;
        let mut tensor = Self::zeros(element_type, shape)?;
        tensor.bytes_mut()?.copy_from_slice(bytes);
        Ok(tensor)
    }

    /// Copies the elements.
    pub fn from_slice<T: Element>(shape: &[usize], elements: &[T]) -> Result<Self> {
        check_count(T::TYPE, shape, elements.len())?;
        Self::from_bytes(T::TYPE, shape, bytes_of(elements))
    }

    /// The type of the elements.
    pub fn element_type(&self) -> ElementType {
        self.element_type
    }

    /// The size of each dimension, outermost first.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements, little-endian.
    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }

    /// The elements, to be changed. If they are shared they are copied first, which can run out of memory.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        if self.buffer.bytes_mut().is_none() {
            self.move_to(Buffer::zeroed(self.buffer.len())?)?;
        }
        Ok(self.buffer.bytes_mut().expect("the buffer is not shared"))
    }

    /// The elements, if they are of type `T`.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        ensure!(self.element_type.matches(T::TYPE), "the tensor holds {}, not {}", self.element_type, T::TYPE);
        let bytes = self.bytes();
        // SAFETY: the buffer is aligned, and any bits are a value of an `Element`.
        Ok(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) })
    }

    /// The elements, to be changed, if they are of type `T`. They are copied first if they are shared.
    pub fn as_mut_slice<T: Element>(&mut self) -> Result<&mut [T]> {
        let count = self.as_slice::<T>()?.len();
        // SAFETY: as in `as_slice`.
        Ok(unsafe { slice::from_raw_parts_mut(self.bytes_mut()?.as_mut_ptr().cast(), count) })
    }

    /// For the embedder's code, which gets only a reference, to read during a call.
    pub(crate) fn lent(self) -> Self {
        Self { is_lent: self.buffer.is_writable(), ..self }
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// Copies the elements to a new buffer of their size.
    pub(crate) fn move_to(&mut self, buffer: Buffer) -> Result<()> {
        buffer.whole().writable()?.copy_from(self.buffer.whole());
        self.buffer = buffer;
        Ok(())
    }

    pub(crate) fn to_view(&self) -> View {
        // As a clone, so that no other context or set of parameters keeps what is only lent.
        let Self { buffer, element_type, shape, .. } = self.clone();
        View { buffer: Arc::new(buffer), element_type, shape }
    }

    pub(crate) fn from_view(view: &View) -> Result<Self> {
        let (element_type, size) = (view.element_type, byte_size(view.element_type, &view.shape)?);
        ensure!(size <= view.buffer.len(), "{view} takes {size} bytes, but its buffer has {}", view.buffer.len());
        let mut tensor = Self::in_buffer(element_type, view.shape.clone(), view.buffer.part(0, size as i64)?);
        if tensor.buffer.is_borrowed() || !tensor.buffer.is_aligned() {
            tensor.move_to(Buffer::zeroed(size)?)?;
        }
        Ok(tensor)
    }
}

impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&type_text(&self.shape, self.element_type))?;
        if f.alternate() { f.write_str("=").and_then(|()| self.write_elements(f)) } else { Ok(()) }
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Tensor({self})")
    }
}
