//! Arrays of the crate `ndarray` as inputs, outputs and results.

use crate::error::{Result, error};
use crate::{Element, Input, Output, Tensor};
use ndarray::{ArrayView, ArrayViewD, ArrayViewMut, Dimension};

impl<'a> Input<'a> {
    /// Borrows an array that is dense and row-major, and copies any other.
    pub fn from_array<T: Element, D: Dimension>(array: ArrayView<'a, T, D>) -> Result<Self> {
        match array.to_slice() {
            Some(elements) => Self::new(array.shape(), elements),
            None => Tensor::from_array(array).map(Self::from),
        }
    }
}

impl<'a> Output<'a> {
    /// An array that is dense and row-major, for a result of its shape.
    pub fn from_array<T: Element, D: Dimension>(array: ArrayViewMut<'a, T, D>) -> Result<Self> {
        let shape = array.raw_dim();
        let strided = || error!("an array for an output must be dense and row-major, as `Array::zeros` makes it");
        Ok(Self::new(array.into_slice().ok_or_else(strided)?).shaped(shape.slice()))
    }
}

impl Tensor {
    /// Copies an array of any layout.
    pub fn from_array<T: Element, D: Dimension>(array: ArrayView<T, D>) -> Result<Self> {
        let mut tensor = Self::zeros(T::TYPE, array.shape())?;
        tensor.as_mut_slice()?.iter_mut().zip(&array).for_each(|(place, &element)| *place = element);
        Ok(tensor)
    }

    /// The elements as an array, if they are of type `T`.
    pub fn as_array<T: Element>(&self) -> Result<ArrayViewD<'_, T>> {
        ArrayViewD::from_shape(self.shape(), self.as_slice()?).map_err(|why| error!("{self} is no array: {why}"))
    }
}
