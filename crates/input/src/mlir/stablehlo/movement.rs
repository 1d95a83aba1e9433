//! The ops that only move elements.

use super::gather::clamp;
use super::host::{at_least_zero, divide, sizes_in};
use super::{Lowered, has_symbolic_sizes, scalar, view};
use crate::mlir::assertions::Assertions;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{linalg, stablehlo};
use tilery_ir::{AffineExpr, AffineMap, Builder, DYNAMIC, Op, Type, Value};

const CANNOT_STRETCH: &str = "an axis cannot be broadcast to the new size";

pub(super) fn constants(list: &[i64]) -> Vec<Size> {
    list.iter().map(|&entry| entry.into()).collect()
}

/// The result's sizes: those in its type, and for the rest those in the last operand of an op that computes them.
pub(super) fn result_sizes(b: &mut Builder, op: Op) -> Vec<Size> {
    let shape = b.ty(b.result(op)).shape().to_vec();
    let Some(&computed) = b.operands(op).last().filter(|_| b.name(op).starts_with("stablehlo.dynamic_")) else {
        return constants(&shape);
    };
    let computed = sizes_in(b, computed);
    with_stated(b, &computed, &shape)
}

/// The computed sizes, with those that a type states in their places.
fn with_stated(b: &mut Builder, computed: &[Size], shape: &[i64]) -> Vec<Size> {
    let size = |(computed, &stated): (&Size, &i64)| if stated == DYNAMIC { computed.clone() } else { stated.into() };
    let sizes: Vec<Size> = computed.iter().zip(shape).map(size).collect();
    checked::same_shape(b, computed, &sizes, "the computed shape is not that of the result's type");
    checked::sizes(b, &sizes)
}

pub(super) fn iota(b: &mut Builder, op: Op) -> Value {
    let (sizes, element) = (result_sizes(b, op), b.ty(b.result(op)).element().clone());
    let axis = b.int_attr(op, "iota_dimension").unwrap_or(0) as usize;
    linalg::elementwise(b, &[], &sizes, element.clone(), |b, _| {
        let position = linalg::index(b, axis);
        let position = b.cast(&arith::INDEX_CAST, position, &Type::I64);
        scalar::convert(b, position, &element)
    })
}

pub(super) fn broadcast(b: &mut Builder, op: Op) -> Value {
    let (source, added) = (b.operand(op, 0), constants(b.array_attr(op, "broadcast_sizes")));
    let sizes = [added.clone(), symbolic::dims(b, source)].concat();
    view(b, source, AffineMap::projection(sizes.len(), added.len()..sizes.len()), &sizes)
}

pub(super) fn broadcast_in_dim(b: &mut Builder, op: Op) -> Value {
    let (source, mut sizes) = (b.operand(op, 0), result_sizes(b, op));
    let targets: Vec<usize> = b.array_attr(op, "broadcast_dimensions").iter().map(|&axis| axis as usize).collect();
    let (old, stated) = (symbolic::dims(b, source), b.ty(source).shape().to_vec());
    let (mut reads, mut is_open) = (Vec::new(), false);
    for (axis, &target) in targets.iter().enumerate() {
        let stretches = old[axis].is(1) && !sizes[target].is(1);
        reads.push(if stretches { AffineExpr::constant(0) } else { AffineExpr::dim(target) });
        let is_promised = b.array_attr(op, "known_nonexpanding_dimensions").contains(&(axis as i64));
        if stretches || old[axis] == sizes[target] {
            continue;
        }
        let mut assert = Assertions::default();
        if stated[axis] != DYNAMIC || is_promised || has_symbolic_sizes(b, op) {
            assert.equal(b, &old[axis], &sizes[target], CANNOT_STRETCH);
            if sizes[target].as_constant().is_none() || stated[axis] != DYNAMIC {
                sizes[target] = old[axis].clone();
            }
        } else {
            assert.equal(b, &((old[axis].clone() - 1) * (&old[axis] - &sizes[target])), &0.into(), CANNOT_STRETCH);
            is_open = true;
        }
    }
    // JAX hides the starts of its reductions behind such a broadcast.
    if sizes.is_empty() {
        return source;
    }
    if !is_open {
        return view(b, source, AffineMap::new(sizes.len(), reads), &sizes);
    }
    // Only the run will show whether an axis is stretched.
    let lasts: Vec<Value> = old.iter().map(|size| (size.clone() - 1).materialize(b)).collect();
    let element = b.ty(source).element().clone();
    linalg::elementwise(b, &[], &sizes, element, |b, _| {
        let read = |(&target, &last): (&usize, &Value)| {
            let position = linalg::index(b, target);
            b.binary(&arith::MINSI, position, last)
        };
        let position: Vec<Value> = targets.iter().zip(&lasts).map(read).collect();
        tensor::extract(b, source, &position)
    })
}

pub(super) fn transpose(b: &mut Builder, op: Op) -> Value {
    let source = b.operand(op, 0);
    let (order, old) = (b.array_attr(op, "permutation").iter().map(|&axis| axis as usize), symbolic::dims(b, source));
    let sizes: Vec<Size> = order.clone().map(|axis| old[axis].clone()).collect();
    let map = AffineMap::projection(sizes.len(), order).inverse().expect("the order is a permutation");
    view(b, source, map, &sizes)
}

pub(super) fn concatenate(b: &mut Builder, op: Op) -> Value {
    let (inputs, axis) = (b.operands(op).to_vec(), b.int_attr(op, "dimension").unwrap_or(0) as usize);
    tensor::concat(b, &inputs, axis)
}

pub(super) fn reversed(b: &mut Builder, source: Value, axes: &[usize]) -> Value {
    let mut slice = Slice::whole(&symbolic::dims(b, source));
    if slice.sizes.iter().any(|size| size.is(0)) {
        return source;
    }
    for &axis in axes.iter().filter(|&&axis| !slice.sizes[axis].is(1)) {
        (slice.offsets[axis], slice.strides[axis]) = (slice.sizes[axis].clone() - 1, (-1).into());
    }
    tensor::extract_slice(b, source, &slice)
}

pub(super) fn reverse(b: &mut Builder, op: Op) -> Lowered {
    let source = b.operand(op, 0);
    let axes = stablehlo::axes(b.array_attr(op, "dimensions"), b.ty(source).rank())?.0;
    Ok(reversed(b, source, &axes))
}

/// Three lists, from the attributes of these names or from the op's last three operands.
fn lists(b: &mut Builder, op: Op, names: [&str; 3]) -> [Vec<Size>; 3] {
    match *b.operands(op) {
        [_, .., first, second, third] => [first, second, third].map(|list| sizes_in(b, list)),
        _ => names.map(|name| constants(b.array_attr(op, name))),
    }
}

pub(super) fn slice(b: &mut Builder, op: Op) -> Value {
    let [offsets, limits, strides] = lists(b, op, ["start_indices", "limit_indices", "strides"]);
    let count = |at: usize| {
        Assertions::default().not_negative(b, &(strides[at].clone() - 1), "a slice's stride is not positive");
        divide(b, &(&limits[at] - &offsets[at] + &strides[at] - 1), &strides[at])
    };
    let sizes: Vec<Size> = (0..offsets.len()).map(count).collect();
    let (source, shape) = (b.operand(op, 0), b.ty(b.result(op)).shape().to_vec());
    let sizes = with_stated(b, &sizes, &shape);
    checked::extract_slice(b, source, &Slice { offsets, sizes, strides })
}

/// The window of these sizes at the op's last operands, moved until it lies inside its first.
fn clamped_window(b: &mut Builder, op: Op, sizes: &[Size]) -> Slice {
    let (whole, starts) =
        (symbolic::dims(b, b.operand(op, 0)), b.operands(op)[b.operands(op).len() - sizes.len()..].to_vec());
    let offset = |((whole, size), start): ((&Size, &Size), Value)| {
        if whole == size {
            return 0.into();
        }
        let (start, limit) = (tensor::extract(b, start, &[]), (whole - size).materialize(b));
        let offset = clamp(b, start, limit);
        Shapes::default().size(b, offset)
    };
    Slice { offsets: whole.iter().zip(sizes).zip(starts).map(offset).collect(), ..Slice::whole(sizes) }
}

pub(super) fn dynamic_slice(b: &mut Builder, op: Op) -> Value {
    let (source, sizes) = (b.operand(op, 0), constants(b.array_attr(op, "slice_sizes")));
    let window = clamped_window(b, op, &sizes);
    checked::extract_slice(b, source, &window)
}

pub(super) fn dynamic_update_slice(b: &mut Builder, op: Op) -> Value {
    let (dest, update) = (b.operand(op, 0), b.operand(op, 1));
    let sizes = symbolic::dims(b, update);
    let window = clamped_window(b, op, &sizes);
    checked::insert_slice(b, update, dest, &window)
}

/// The length that `size` elements cover when they lie `step` apart.
pub(super) fn spread(b: &mut Builder, size: &Size, step: &Size) -> Size {
    if step.is(1) { size.clone() } else { at_least_zero(b, (size.clone() - 1) * step + 1) }
}

/// What goes before, after and between the elements along each axis.
pub(super) struct Padding {
    pub low: Vec<Size>,
    pub high: Vec<Size>,
    /// How far apart the elements come to lie.
    pub steps: Vec<Size>,
}

impl Padding {
    /// From the amounts before and after each axis in turn.
    pub fn of_pairs(pairs: &[Size], steps: Vec<Size>) -> Self {
        let (low, high) = pairs.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).unzip();
        Self { low, high, steps }
    }

    pub fn apply(&self, b: &mut Builder, mut source: Value, value: Value) -> Value {
        let old = symbolic::dims(b, source);
        let sizes: Vec<Size> = old.iter().zip(&self.steps).map(|(size, step)| spread(b, size, step)).collect();
        let padded: Vec<Size> = (0..old.len()).map(|at| &sizes[at] + &self.low[at] + &self.high[at]).collect();
        if sizes.iter().chain(&padded).any(|size| size.as_constant().is_some_and(|size| size <= 0)) {
            let padded = checked::sizes(b, &padded);
            return linalg::filled(b, value, &padded);
        }
        if sizes != old {
            let strides =
                old.iter().zip(&self.steps).map(|(size, step)| if size.is(1) { 1.into() } else { step.clone() });
            let slice = Slice { strides: strides.collect(), ..Slice::whole(&old) };
            let is_border = |amount: &Size| amount.as_constant().is_some_and(|amount| amount >= 0);
            if self.low.iter().chain(&self.high).all(is_border) {
                let whole = linalg::filled(b, value, &padded);
                return checked::insert_slice(b, source, whole, &Slice { offsets: self.low.clone(), ..slice });
            }
            let gaps = linalg::filled(b, value, &sizes);
            source = checked::insert_slice(b, source, gaps, &slice);
        }
        tensor::pad(b, source, &self.low, &self.high, value)
    }
}

pub(super) fn pad(b: &mut Builder, op: Op) -> Value {
    let [low, high, gaps] = lists(b, op, ["edge_padding_low", "edge_padding_high", "interior_padding"]);
    gaps.iter().for_each(|gap| Assertions::default().not_negative(b, gap, "the interior padding is negative"));
    let (source, value) = (b.operand(op, 0), b.operand(op, 1));
    let value = tensor::extract(b, value, &[]);
    Padding { low, high, steps: gaps.into_iter().map(|gap| gap + 1).collect() }.apply(b, source, value)
}

/// A `bitcast_convert` between widths. The narrow elements lie along a last axis, the lowest bits first.
pub(super) fn regroup_bits(b: &mut Builder, op: Op) -> Value {
    let (source, element) = (b.operand(op, 0), b.ty(b.result(op)).element().clone());
    let [from, to] = [b.ty(source).element(), &element].map(|ty| ty.bits().expect("a scalar has a width"));
    let (mut sizes, wide) = (symbolic::dims(b, source), Type::int(from.max(to)));
    if from > to {
        let rank = sizes.len();
        sizes.push(i64::from(from / to).into());
        let inputs = [(source, AffineMap::projection(rank + 1, 0..rank))];
        return linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| {
            let (bits, part, width) =
                (scalar::reinterpret(b, args[0], &wide), linalg::index(b, rank), b.index(to.into()));
            let shift = b.binary(&arith::MULI, part, width);
            let shift = b.cast(&arith::INDEX_CAST, shift, &wide);
            let shifted = b.binary(&arith::SHRUI, bits, shift);
            let narrow = b.cast(&arith::TRUNCI, shifted, &Type::int(to));
            scalar::reinterpret(b, narrow, &element)
        });
    }
    sizes.pop();
    let axes = || (0..sizes.len()).map(AffineExpr::dim);
    let part = |at: u32| (source, AffineMap::new(sizes.len(), axes().chain([AffineExpr::constant(at.into())])));
    linalg::elementwise(b, &(0..to / from).map(part).collect::<Vec<_>>(), &sizes, element.clone(), |b, parts| {
        let mut bits = b.int(0, &wide);
        for (&part, at) in parts.iter().zip(0..) {
            let (part, shift) = (scalar::reinterpret(b, part, &Type::int(from)), b.int(at * i64::from(from), &wide));
            let part = b.cast(&arith::EXTUI, part, &wide);
            let part = b.binary(&arith::SHLI, part, shift);
            bits = b.binary(&arith::ORI, bits, part);
        }
        scalar::reinterpret(b, bits, &element)
    })
}
