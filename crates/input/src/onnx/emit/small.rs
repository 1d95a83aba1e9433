//! Small tensors whose elements are at hand as scalars: constants, and shapes that are computed on the host.

use super::{Emitter, Tensor};
use crate::onnx::element::Element;
use crate::onnx::node::ensure;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{linalg, tensor};
use tilery_ir::{Attr, Dense, Error, Result, Type, Value};

const MOST_ELEMENTS: i64 = 64;
/// The longest list of sizes that is read from a tensor, such as the parts of a `Split`.
const LONGEST_LIST: i64 = 1 << 16;

fn static_shape(dims: &[Size], most: i64) -> Option<Vec<i64>> {
    let shape: Vec<i64> = dims.iter().map(Size::as_constant).collect::<Option<_>>()?;
    let count = shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))?;
    (count <= most).then_some(shape)
}

fn all_positions(shape: Vec<i64>) -> Vec<Vec<i64>> {
    let position = |mut flat: i64| {
        let mut position = shape.clone();
        for entry in position.iter_mut().rev() {
            (*entry, flat) = (flat % *entry, flat / *entry);
        }
        position
    };
    (0..shape.iter().product()).map(position).collect()
}

/// Every position in row-major order, if a tensor of these sizes is small.
pub fn positions(dims: &[Size]) -> Option<Vec<Vec<i64>>> {
    static_shape(dims, MOST_ELEMENTS).map(all_positions)
}

impl Emitter<'_> {
    pub fn dense(&self, tensor: &Tensor) -> Option<&Dense> {
        self.b.constant_of(tensor.value)?.as_dense()
    }

    /// The elements of a constant.
    pub fn numbers(&self, tensor: &Tensor) -> Option<Vec<f64>> {
        let dense = self.dense(tensor)?;
        let number = |index| match tensor.element {
            Element::Float(_) => dense.element(index).as_float(),
            Element::Signed(_) => dense.element(index).as_int().map(|int| int as f64),
            _ => Some(dense.bits(index) as f64),
        };
        (0..dense.len()).map(number).collect()
    }

    /// The element of a constant that has only one.
    pub fn single_number(&self, tensor: &Tensor) -> Option<f64> {
        tensor.count().is(1).then(|| self.numbers(tensor))?.map(|numbers| numbers[0])
    }

    /// The constant that a tensor of any size was filled with.
    pub fn filler(&self, tensor: &Tensor) -> Option<&Attr> {
        self.b.constant_of(self.b.operand(self.b.produced_by(tensor.value, &linalg::FILL)?, 0))
    }

    pub fn is_at_hand(&self, tensor: &Tensor) -> bool {
        let listed = self.b.produced_by(tensor.value, &tensor::FROM_ELEMENTS).is_some();
        (listed || self.dense(tensor).is_some()) && static_shape(&tensor.dims, MOST_ELEMENTS).is_some()
    }

    /// Unless the tensor is at hand, the host waits for it.
    pub fn element_at(&mut self, tensor: &Tensor, position: &[i64]) -> Value {
        let indices: Vec<Value> = position.iter().map(|&index| self.b.index(index)).collect();
        tensor::extract(&mut self.b, tensor.value, &indices)
    }

    /// The one element of a tensor, on the host.
    pub fn scalar(&mut self, tensor: &Tensor, name: &str) -> Result<Value> {
        let tensor = self.single(tensor, name)?;
        Ok(self.element_at(&tensor, &[]))
    }

    /// A tensor of one element, with rank 0.
    pub fn single(&mut self, tensor: &Tensor, name: &str) -> Result<Tensor> {
        let tensor = self.require_shape(tensor, &vec![1.into(); tensor.rank()], name)?;
        Ok(self.reshape(&tensor, &[]))
    }

    pub fn list(&mut self, scalars: &[Value], element: Element, dims: &[Size]) -> Tensor {
        let value = tensor::from_elements(&mut self.b, scalars, symbolic::tensor_type(dims, element.ty()));
        Tensor { value, element, dims: dims.to_vec() }
    }

    /// A constant of any size. The shape must have as many elements.
    pub fn int_table(&mut self, ints: &[i64], shape: &[i64]) -> Tensor {
        let bits = ints.iter().map(|int| int.cast_unsigned());
        self.constant(Element::I64, Dense::from_bits(Type::tensor(shape, Type::I64), bits))
    }

    /// As [`Emitter::int_table`], in float64 if `element` is that and else in float32.
    pub fn float_table(&mut self, numbers: &[f64], shape: &[i64], element: Element) -> Tensor {
        let element = if element == Element::F64 { element } else { Element::F32 };
        let bits =
            |&number: &f64| if element == Element::F64 { number.to_bits() } else { (number as f32).to_bits().into() };
        self.constant(element, Dense::from_bits(Type::tensor(shape, element.ty()), numbers.iter().map(bits)))
    }

    pub fn list_of_sizes(&mut self, sizes: &[Size], element: Element, dims: &[Size]) -> Tensor {
        let scalars: Vec<Value> = sizes.iter().map(|size| self.scalar_of(size, &element.ty())).collect();
        self.list(&scalars, element, dims)
    }

    /// The elements of a tensor of integers.
    pub fn sizes(&mut self, tensor: &Tensor) -> Result<Vec<Size>> {
        ensure!(!tensor.element.is_float(), "it needs integers where it is given {}", tensor.element);
        let Some(shape) = static_shape(&tensor.dims, LONGEST_LIST) else {
            let shape = self.describe_shape(&tensor.dims);
            let error =
                Error::new(format!("it needs a short list of fixed length where it is given the shape {shape}"));
            return Err(error.help("if that depends on the sizes of inputs, fix those with --shape or --dim"));
        };
        let size = |position: Vec<i64>| {
            let mut scalar = self.element_at(tensor, &position);
            if !matches!(tensor.element, Element::Signed(_)) {
                scalar = self.b.cast(&arith::EXTUI, scalar, &Type::I64);
            }
            self.size_of(scalar)
        };
        Ok(all_positions(shape).into_iter().map(size).collect())
    }

    /// If the source is at hand and the result is small, picks each of its elements by `source_of` its position.
    pub fn picked(
        &mut self,
        source: &Tensor,
        dims: &[Size],
        source_of: impl Fn(&[i64]) -> Option<Vec<i64>>,
    ) -> Option<Tensor> {
        let positions = self.is_at_hand(source).then(|| positions(dims))??;
        let positions: Vec<Vec<i64>> = positions.iter().map(|position| source_of(position)).collect::<Option<_>>()?;
        let scalars: Vec<Value> = positions.iter().map(|position| self.element_at(source, position)).collect();
        Some(self.list(&scalars, source.element, dims))
    }
}
