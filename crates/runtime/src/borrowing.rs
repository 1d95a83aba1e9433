//! Calls that read and write the caller's own memory, by position or by name.

#![allow(unsafe_code)]

use crate::element::bytes_of;
use crate::error::{Result, ensure, error};
use crate::memory::Borrow;
use crate::tensor::{check_bytes, check_count};
use crate::{Context, Element, ElementType, Parameter, Signature, Tensor, Value, invocation};
use std::sync::Arc;
use std::{fmt, slice};
use tilery_abi::kernel::ALIGNMENT;

/// An argument of [`Context::run`]: a borrowed tensor, or any [`Value`].
#[derive(Clone)]
pub struct Input<'a> {
    name: Option<&'a str>,
    contents: Contents<'a>,
}

#[derive(Clone)]
enum Contents<'a> {
    Borrowed(ElementType, Arc<[usize]>, &'a [u8]),
    Owned(Value),
}

impl<'a> Input<'a> {
    /// Borrows the elements of a dense, row-major tensor.
    pub fn new<T: Element>(shape: &[usize], elements: &'a [T]) -> Result<Self> {
        check_count(T::TYPE, shape, elements.len())?;
        Ok(Self { name: None, contents: Contents::Borrowed(T::TYPE, shape.into(), bytes_of(elements)) })
    }

    /// Borrows elements of any type, which are given as little-endian bytes.
    pub fn from_bytes(element_type: ElementType, shape: &[usize], bytes: &'a [u8]) -> Result<Self> {
        check_bytes(element_type, shape, bytes.len())?;
        Ok(Self { name: None, contents: Contents::Borrowed(element_type, shape.into(), bytes) })
    }

    /// Gives it to the input of this name, and not by its position.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }
}

impl From<Value> for Input<'_> {
    fn from(value: Value) -> Self {
        Self { name: None, contents: Contents::Owned(value) }
    }
}

impl From<Tensor> for Input<'_> {
    fn from(tensor: Tensor) -> Self {
        Value::Tensor(tensor).into()
    }
}

/// The caller's buffer for a result of [`Context::run_into`], which fills it from its start.
pub struct Output<'a> {
    name: Option<&'a str>,
    element_type: ElementType,
    bytes: &'a mut [u8],
    shape: Vec<usize>,
    /// Whether the result must have that shape.
    is_shaped: bool,
}

impl<'a> Output<'a> {
    /// Room for a tensor of any shape that has at most so many elements.
    pub fn new<T: Element>(elements: &'a mut [T]) -> Self {
        // SAFETY: an `Element` has no padding, and any bits are a value of it.
        let bytes = unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) };
        Self::from_bytes(T::TYPE, bytes)
    }

    /// The same for elements of any type, as little-endian bytes.
    pub fn from_bytes(element_type: ElementType, bytes: &'a mut [u8]) -> Self {
        Self { name: None, element_type, bytes, shape: Vec::new(), is_shaped: false }
    }

    /// Takes the output of this name, and not that at its position.
    pub fn named(self, name: &'a str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Takes only a result of this shape.
    pub fn shaped(self, shape: &[usize]) -> Self {
        Self { shape: shape.into(), is_shaped: true, ..self }
    }

    /// The shape of the result that it last got.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn check(&self, name: &str, element_type: ElementType, shape: &[usize]) -> Result<()> {
        let (own, room) = (self.element_type, self.bytes.len() / self.element_type.size());
        let count = shape.iter().fold(1usize, |count, &size| count.saturating_mul(size));
        ensure!(own.matches(element_type), "the output '{name}' holds {element_type}, but its buffer holds {own}");
        ensure!(
            !self.is_shaped || self.shape == shape,
            "the output '{name}' has the shape {shape:?}, but its buffer has {:?}",
            self.shape
        );
        ensure!(count <= room, "the output '{name}' has {count} elements, but its buffer has room for {room}");
        Ok(())
    }

    /// Finds a misfit before the call changes any state, if the module records enough.
    fn check_recorded(&self, output: &Parameter) -> Result<()> {
        let name = output.name();
        ensure!(output.is_tensor(), "the output '{name}' is a scalar, not a tensor; `run` returns it");
        let sizes: Option<Vec<usize>> = output.shape().and_then(|shape| shape.iter().copied().collect());
        output.element_type().zip(sizes).map_or(Ok(()), |(element_type, sizes)| self.check(name, element_type, &sizes))
    }
}

impl Context {
    /// As [`Self::call`], with inputs that may be borrowed and [named](Input::named). Those without a name are the
    /// function's first, in order.
    ///
    /// The module never writes borrowed elements, and neither it nor a result refers to them after the call. They are
    /// read where they lie. They are copied for a GPU, for a function that Tilery did not compile from tensors, and if
    /// they are not aligned as their type is, or to 64 bytes if the module has kernels from object files.
    pub fn run(&mut self, function: &str, inputs: &[Input]) -> Result<Vec<Value>> {
        let (_, signature) = invocation::lookup(&self.linkage, function)?;
        let by_name = in_order(signature, inputs)?;
        // Declared before the values, so that it is dropped after them.
        let mut borrows = Vec::new();
        let mut values = Vec::with_capacity(inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            let (element_type, shape, bytes) = match &by_name.get(index).copied().unwrap_or(input).contents {
                Contents::Borrowed(element_type, shape, bytes) => (*element_type, shape, *bytes),
                Contents::Owned(value) => {
                    values.push(value.clone());
                    continue;
                }
            };
            // The compiler records a type only for a tensor, which is a value: it has no kernel write one in place.
            let is_only_read = signature.inputs().get(index).is_some_and(|input| input.shape().is_some());
            let alignment = if self.device.has_foreign_kernels { ALIGNMENT } else { element_type.size() };
            let buffer = if is_only_read && bytes.as_ptr().addr().is_multiple_of(alignment) {
                // SAFETY: it is dropped when this function ends, and by then so has all work of the call. No tensor
                // that other code gets refers to it, since `Tensor::from_view` copies.
                borrows.push(unsafe { Borrow::new(bytes) });
                borrows[borrows.len() - 1].buffer()
            } else {
                let copy = self.device.pool().allocate(bytes.len())?;
                copy.write(bytes).map(|()| copy)?
            };
            values.push(Tensor::in_buffer(element_type, shape.clone(), buffer).into());
        }
        self.call(function, &values)
    }

    /// As [`Self::run`], and copies results into the caller's buffers. Those without a [name](Output::named) get the
    /// function's first results, in order, and a result without a buffer is dropped. After an error no buffer has changed.
    pub fn run_into(&mut self, function: &str, inputs: &[Input], outputs: &mut [Output]) -> Result<()> {
        let (_, signature) = invocation::lookup(&self.linkage, function)?;
        let places = places(signature, "output", signature.outputs(), &mut outputs.iter().map(|output| output.name))?;
        for (output, &place) in outputs.iter().zip(&places) {
            output.check_recorded(&signature.outputs()[place])?;
        }
        let results = self.run(function, inputs)?;
        let (_, signature) = invocation::lookup(&self.linkage, function)?;
        let mut tensors = Vec::with_capacity(outputs.len());
        for (output, &place) in outputs.iter().zip(&places) {
            let (name, result) = (signature.outputs()[place].name(), &results[place]);
            let not_tensor = || error!("the output '{name}' is {}, not a tensor", result.description());
            let tensor = result.as_tensor().ok_or_else(not_tensor)?;
            output.check(name, tensor.element_type(), tensor.shape())?;
            tensors.push(tensor);
        }
        for (output, tensor) in outputs.iter_mut().zip(tensors) {
            output.bytes[..tensor.bytes().len()].copy_from_slice(tensor.bytes());
            tensor.shape().clone_into(&mut output.shape);
        }
        Ok(())
    }
}

/// The inputs in the function's order, or none if none has a name.
fn in_order<'a, 'b>(signature: &Signature, inputs: &'a [Input<'b>]) -> Result<Vec<&'a Input<'b>>> {
    if inputs.iter().all(|input| input.name.is_none()) {
        return Ok(Vec::new());
    }
    let places = places(signature, "input", signature.inputs(), &mut inputs.iter().map(|input| input.name))?;
    let given = |(place, parameter): (usize, &Parameter)| {
        let index = places.iter().position(|&taken| taken == place);
        index.map(|index| &inputs[index]).ok_or_else(|| error!("{} needs its input {parameter}", signature.name()))
    };
    signature.inputs().iter().enumerate().map(given).collect()
}

/// Which of the parameters each name stands for. No name stands for the next from the start.
fn places(
    signature: &Signature,
    side: &str,
    parameters: &[Parameter],
    names: &mut dyn Iterator<Item = Option<&str>>,
) -> Result<Vec<usize>> {
    let (mut places, mut unnamed) = (Vec::new(), 0..parameters.len());
    for name in names {
        let too_many = || error!("it got more {side}s than it has: {signature}");
        let place = match name {
            Some(name) => signature.index_among(side, parameters, name)?,
            None => unnamed.next().ok_or_else(too_many)?,
        };
        ensure!(!places.contains(&place), "the {side} '{}' is given twice", parameters[place].name());
        places.push(place);
    }
    Ok(places)
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Input");
        match &self.contents {
            Contents::Borrowed(element_type, shape, _) => fields.field("type", element_type).field("shape", shape),
            Contents::Owned(value) => fields.field("value", value),
        };
        fields.field("name", &self.name).finish()
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, element_type, shape, .. } = self;
        f.debug_struct("Output").field("type", element_type).field("shape", shape).field("name", name).finish()
    }
}
