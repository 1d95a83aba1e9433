//! Sparse constants, which are made dense when they are loaded.

use super::TensorProto;
use super::wire::Fields;
use crate::onnx::element::Element;
use crate::onnx::node::{bail, ensure};
use tilery_ir::{Blob, Dense, Error, Result, Type};

/// As large as a dense tensor inside a file can be.
const MOST_BYTES: usize = 1 << 31;

/// Where the values of a sparse tensor lie.
#[derive(Clone, Default)]
pub struct Pattern<'a> {
    pub indices: TensorProto<'a>,
    dims: Vec<i64>,
}

/// The values, with their pattern.
pub fn read(mut fields: Fields<'_>) -> Result<TensorProto<'_>> {
    let (mut values, mut pattern) = (TensorProto::default(), Pattern::default());
    while let Some((number, field)) = fields.next()? {
        match number {
            1 => values = TensorProto::read(field.message()?)?,
            2 => pattern.indices = TensorProto::read(field.message()?)?,
            3 => field.append_ints(&mut pattern.dims)?,
            _ => {}
        }
    }
    values.pattern = Some(Box::new(pattern));
    Ok(values)
}

impl Pattern<'_> {
    /// `indices` holds a flat position, or a row of coordinates, for each value.
    pub fn spread(&self, element: Element, values: &Dense, indices: &[i64]) -> Result<Dense> {
        let width = element.bytes();
        let size = self.dims.iter().try_fold(width, |size, &dim| size.checked_mul(usize::try_from(dim).ok()?));
        let Some(size) = size.filter(|&size| size <= MOST_BYTES) else {
            bail!("a sparse tensor cannot have the shape {:?}", self.dims);
        };
        let flat = [(size / width) as i64];
        let axes = if indices.len() == values.len() { &flat[..] } else { &self.dims[..] };
        ensure!(
            indices.len() == values.len() * axes.len(),
            "its {} values have {} indices",
            values.len(),
            indices.len()
        );
        let mut data = vec![0; size];
        for (index, position) in indices.chunks(axes.len().max(1)).enumerate() {
            let step = |flat: i64, (at, &size): (&i64, &i64)| {
                (0..size).contains(at).then(|| flat.checked_mul(size)?.checked_add(*at))?
            };
            let Some(flat) = position.iter().zip(axes).try_fold(0, step) else {
                bail!("the index {position:?} is outside the shape {:?}", self.dims);
            };
            data[flat as usize * width..][..width].copy_from_slice(&values.bits(index).to_le_bytes()[..width]);
        }
        Dense::new(Type::tensor(&self.dims[..], element.ty()), Blob::new(data)).map_err(Error::new)
    }
}
