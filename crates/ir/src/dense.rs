//! Constant tensors. Their bytes are shared, and may lie in a mapped file.

use crate::{Attr, Type};
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A range of bytes that something else owns, such as a `Vec` or a file mapping.
#[derive(Clone)]
pub struct Blob {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Blob {
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let range = 0..owner.as_ref().len();
        Self { owner: Arc::new(owner), range }
    }

    /// Shares the bytes. `None` if the range is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        Some(Self { owner: self.owner.clone(), range: self.range.start + range.start..self.range.start + range.end })
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}

impl AsRef<[u8]> for Blob {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq::<[u8]>(&**self, &**other) || **self == **other
    }
}

impl Eq for Blob {}

impl Hash for Blob {
    /// Samples the bytes, so that hashing does not page in a whole weight.
    fn hash<H: Hasher>(&self, state: &mut H) {
        for start in [0, self.len() / 2, self.len().saturating_sub(32)] {
            self[start..self.len().min(start + 32)].hash(state);
        }
    }
}

/// Row-major, little-endian elements of [`Type::storage_bytes`] each. If all are equal, one is stored.
#[derive(Clone)]
pub struct Dense {
    ty: Type,
    data: Blob,
    /// What the model that was read calls it. It is no part of the value, and is not printed.
    name: Option<Arc<str>>,
}

impl PartialEq for Dense {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.data == other.data
    }
}

impl Eq for Dense {}

impl Hash for Dense {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.ty, &self.data).hash(state);
    }
}

impl Dense {
    /// `data` holds every element, or one that stands for all.
    pub fn new(ty: Type, data: Blob) -> Result<Self, String> {
        let count =
            ty.shaped().and(ty.element_count()).ok_or_else(|| format!("a constant cannot have the type {ty}"))?;
        let width = ty.element().storage_bytes().ok_or_else(|| format!("a constant cannot hold {}", ty.element()))?;
        if data.len() != width && Some(data.len()) != (count as usize).checked_mul(width) {
            return Err(format!("{ty} has {count} elements of {width} bytes, but there are {} bytes", data.len()));
        }
        let kept = match count {
            0 => 0,
            _ if data[width..] == data[..data.len() - width] => width,
            _ => data.len(),
        };
        Ok(Self { data: data.slice(0..kept).expect("a prefix is in bounds"), ty, name: None })
    }

    /// Panics unless `ty` is static and `bits` yields one element or all.
    pub fn from_bits(ty: Type, bits: impl IntoIterator<Item = u64>) -> Self {
        let width = ty.element().storage_bytes().expect("a scalar element");
        let mask = u64::MAX >> (64 - ty.element().bits().expect("a scalar element").clamp(1, 64));
        let bytes: Vec<u8> =
            bits.into_iter().flat_map(|bits| (bits & mask).to_le_bytes().into_iter().take(width)).collect();
        Self::new(ty, Blob::new(bytes)).expect("the elements fit the type")
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The stored bytes: one element's, for a splat.
    pub fn data(&self) -> &Blob {
        &self.data
    }

    pub fn len(&self) -> usize {
        self.ty.element_count().unwrap_or(0) as usize
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    pub fn element_bytes(&self) -> usize {
        self.ty.element().storage_bytes().expect("checked on construction")
    }

    pub fn is_splat(&self) -> bool {
        self.data.len() == self.element_bytes()
    }

    pub fn element_data(&self, index: usize) -> &[u8] {
        let width = self.element_bytes();
        if self.is_splat() { &self.data } else { &self.data[index * width..][..width] }
    }

    /// The element's bits, zero-extended. Of a complex number, the low 64.
    pub fn bits(&self, index: usize) -> u64 {
        self.element_data(index).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    pub fn element(&self, index: usize) -> Attr {
        Attr::from_bits(self.bits(index), self.ty.element())
    }

    pub fn splat_value(&self) -> Option<Attr> {
        (self.is_splat() && self.ty.element().is_scalar()).then(|| self.element(0))
    }

    /// `None` unless the elements are integers, and for a splat that is too long to be written out.
    pub fn ints(&self) -> Option<Vec<i64>> {
        const LONGEST_SPLAT: usize = 1 << 20;
        if self.is_splat() && self.len() > LONGEST_SPLAT {
            return None;
        }
        (0..self.len()).map(|index| self.element(index).as_int()).collect()
    }

    /// The same bytes under another type of the same size.
    pub fn reinterpreted(&self, ty: Type) -> Result<Self, String> {
        Self::new(ty, self.data.clone())
    }
}
