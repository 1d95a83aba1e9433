//! Operations that only move elements. Tensors that are at hand stay so.

use super::small::positions;
use super::{Emitter, Tensor};
use crate::onnx::node::ensure;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{flow, linalg};
use tilery_ir::{AffineExpr, AffineMap, Error, Result, Value, check_rank};

impl Emitter<'_> {
    /// `dims` must have as many elements as the source.
    pub fn reshape(&mut self, source: &Tensor, dims: &[Size]) -> Tensor {
        match self.b.produced_by(source.value, &tensor::FROM_ELEMENTS) {
            Some(list) if positions(dims).is_some() => {
                let scalars = self.b.operands(list).to_vec();
                self.list(&scalars, source.element, dims)
            }
            _ if source.dims == dims => source.clone(),
            _ => Tensor { value: flow::reshape(&mut self.b, source.value, dims), dims: dims.to_vec(), ..*source },
        }
    }

    /// Reshapes the axes `range` into `parts`.
    pub fn regroup(&mut self, source: &Tensor, range: std::ops::Range<usize>, parts: &[Size]) -> Tensor {
        self.reshape(source, &[&source.dims[..range.start], parts, &source.dims[range.end..]].concat())
    }

    /// A tensor of `dims` whose elements lie in the source at `reads`, which are expressions of its axes.
    pub fn view(&mut self, source: &Tensor, dims: &[Size], reads: impl IntoIterator<Item = AffineExpr>) -> Tensor {
        let map = AffineMap::new(dims.len(), reads);
        if map.is_identity() && source.dims == dims {
            return source.clone();
        }
        let read = |position: &[i64]| map.results.iter().map(|read| read.evaluate(position, &[])).collect();
        self.picked(source, dims, read).unwrap_or_else(|| {
            let value =
                linalg::elementwise(&mut self.b, &[(source.value, map)], dims, source.element.ty(), |_, args| args[0]);
            Tensor { value, element: source.element, dims: dims.to_vec() }
        })
    }

    /// Axis `n` of the result is axis `order[n]` of the source.
    pub fn transpose(&mut self, source: &Tensor, order: &[usize]) -> Tensor {
        let dims: Vec<Size> = order.iter().map(|&axis| source.dims[axis].clone()).collect();
        let reads = (0..order.len()).filter_map(|axis| order.iter().position(|&from| from == axis));
        self.view(source, &dims, reads.map(AffineExpr::dim))
    }

    /// The shape that all of `shapes` broadcast to.
    pub fn broadcast_shape<'s>(&mut self, shapes: impl IntoIterator<Item = &'s [Size]>) -> Result<Vec<Size>> {
        let mut reversed: Vec<Size> = Vec::new();
        for shape in shapes {
            check_rank(shape.len()).map_err(Error::new)?;
            reversed.resize(reversed.len().max(shape.len()), 1.into());
            for (joint, size) in reversed.iter_mut().zip(shape.iter().rev()) {
                *joint = self.broadcast_size(joint, size)?;
            }
        }
        Ok(reversed.iter().rev().map(|size| self.resolve(size)).collect())
    }

    /// How loops over `dims`, the result of [`Emitter::broadcast_shape`], read the source. A size that may or may
    /// not be 1 has no affine map, so the source is then stretched first.
    pub fn aligned(&mut self, source: &Tensor, dims: &[Size]) -> (Tensor, Vec<AffineExpr>) {
        let (source, skipped) = (self.refreshed(source), dims.len() - source.rank());
        let fits = |e: &Self, axis: usize| {
            let size = &source.dims[axis];
            size.as_constant().is_some() || e.known_equal(size, &dims[skipped + axis])
        };
        let unsure: Vec<usize> = (0..source.rank()).filter(|&axis| !fits(self, axis)).collect();
        let read = |(axis, size): (usize, &Size)| match size.is(1) && !dims[skipped + axis].is(1) {
            true => AffineExpr::constant(0),
            false => AffineExpr::dim(skipped + axis),
        };
        let reads = source.dims.iter().enumerate().map(read).collect();
        if unsure.is_empty() {
            return (source, reads);
        }
        let mut stretched = source.dims.clone();
        unsure.iter().for_each(|&axis| stretched[axis] = dims[skipped + axis].clone());
        let lasts: Vec<Value> = unsure.iter().map(|&axis| self.index(&(source.dims[axis].clone() - 1))).collect();
        let result = self.generate(&[], &stretched, source.element, |b, indices, _| {
            let mut indices = indices.to_vec();
            for (&axis, &last) in unsure.iter().zip(&lasts) {
                indices[axis] = b.binary(&arith::MINSI, indices[axis], last);
            }
            tensor::extract(b, source.value, &indices)
        });
        self.stretches.push((source.value, result.value));
        (result, reads)
    }

    /// `dims` comes from [`Emitter::broadcast_shape`].
    pub fn expand(&mut self, source: &Tensor, dims: &[Size]) -> Tensor {
        let (source, reads) = self.aligned(source, dims);
        self.view(&source, dims, reads)
    }

    /// The window lies inside the source. Its strides may be negative or dynamic.
    pub fn slice(&mut self, source: &Tensor, window: &Slice) -> Tensor {
        let steps = || window.offsets.iter().zip(&window.strides);
        let read = |position: &[i64]| {
            steps()
                .zip(position)
                .map(|((offset, stride), index)| Some(offset.as_constant()? + stride.as_constant()? * index))
                .collect()
        };
        if let Some(picked) = self.picked(source, &window.sizes, read) {
            return picked;
        }
        if window.strides.iter().all(|stride| stride.as_constant().is_some_and(|stride| stride > 0)) {
            let value = tensor::extract_slice(&mut self.b, source.value, window);
            return self.tensor(value, source.element, window.sizes.clone());
        }
        let steps: Vec<(Value, Value)> =
            steps().map(|(offset, stride)| (self.index(offset), self.index(stride))).collect();
        self.generate(&[], &window.sizes, source.element, |b, indices, _| {
            let step = |(&(offset, stride), &index): (&(Value, Value), &Value)| {
                let distance = b.binary(&arith::MULI, index, stride);
                b.binary(&arith::ADDI, distance, offset)
            };
            let indices: Vec<Value> = steps.iter().zip(indices).map(step).collect();
            tensor::extract(b, source.value, &indices)
        })
    }

    pub fn narrow(&mut self, source: &Tensor, axis: usize, offset: Size, size: Size) -> Tensor {
        let mut window = Slice::whole(&source.dims);
        (window.offsets[axis], window.sizes[axis]) = (offset, size);
        self.slice(source, &window)
    }

    /// Pads with a scalar. A negative amount cuts the source.
    pub fn pad(&mut self, source: &Tensor, low: &[Size], high: &[Size], value: Value) -> Tensor {
        let grown =
            |amounts: &[Size], e: &mut Self| amounts.iter().map(|size| e.at_least(size, &0.into())).collect::<Vec<_>>();
        let (before, after) = (grown(low, self), grown(high, self));
        let sum = |low: &[Size], high: &[Size]| -> Vec<Size> {
            source.dims.iter().zip(low).zip(high).map(|((size, low), high)| size + low + high).collect()
        };
        let padded = tensor::pad(&mut self.b, source.value, &before, &after, value);
        let padded = self.tensor(padded, source.element, sum(&before, &after));
        let offsets = before.iter().zip(low).map(|(before, low)| before - low).collect();
        self.slice(&padded, &Slice { offsets, ..Slice::whole(&sum(low, high)) })
    }

    /// The parts have one element type.
    pub fn concat(&mut self, parts: &[&Tensor], axis: usize) -> Result<Tensor> {
        let (mut dims, element) = (parts[0].dims.clone(), parts[0].element);
        for part in &parts[1..] {
            ensure!(part.rank() == dims.len(), "its inputs have {} and {} dimensions", dims.len(), part.rank());
            for (other, (joint, size)) in dims.iter_mut().zip(&part.dims).enumerate() {
                *joint = match other == axis {
                    true => &*joint + size,
                    false => self.require_equal(joint, size, &format!("the inputs' sizes along axis {other}"))?,
                };
            }
        }
        let mut kept: Vec<&Tensor> = parts.iter().copied().filter(|part| !part.dims[axis].is(0)).collect();
        if kept.is_empty() {
            kept.push(parts[0]);
        }
        if let Some(positions) = positions(&dims).filter(|_| kept.iter().all(|part| self.is_at_hand(part))) {
            let owners: Vec<(&Tensor, i64)> = kept
                .iter()
                .flat_map(|&part| (0..part.dims[axis].static_or_dynamic()).map(move |index| (part, index)))
                .collect();
            let element_at = |mut position: Vec<i64>| {
                let (part, index) = owners[position[axis] as usize];
                position[axis] = index;
                self.element_at(part, &position)
            };
            let scalars: Vec<Value> = positions.into_iter().map(element_at).collect();
            return Ok(self.list(&scalars, element, &dims));
        }
        let values: Vec<Value> = kept.iter().map(|part| part.value).collect();
        let value = tensor::concat(&mut self.b, &values, axis);
        Ok(self.tensor(value, element, dims))
    }
}
