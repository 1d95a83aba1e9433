//! Gathers, whose slices are moved until they lie inside the operand, and scatters, which drop those that do not.

use super::body::Body;
use super::scalar::{is_unsigned, to_index};
use super::{Lowered, converted, host, movement, view};
use crate::mlir::assertions::Assertions;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::stablehlo::Gather;
use tilery_dialects::stablehlo::movement::index_select_axes;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{linalg, linalg_ext, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type, Value};

pub(super) fn gather(b: &mut Builder, op: Op) -> Lowered {
    let (gather, slice) = match b.operands(op).get(2) {
        Some(&computed) => (Gather::of(b, op)?, host::sizes_in(b, computed)),
        None => (Gather::of(b, op)?, movement::constants(b.array_attr(op, "slice_sizes"))),
    };
    let slice = checked::sizes(b, &slice);
    let (operand, indices) = (b.operand(op, 0), b.operand(op, 1));
    let (whole, index_sizes) = (symbolic::dims(b, operand), symbolic::dims(b, indices));
    let sizes = gather.result_sizes(&slice, &index_sizes);
    let last_starts: Vec<Size> = whole.iter().zip(&slice).map(|(size, length)| size - length).collect();
    for axis in (0..whole.len()).filter(|axis| !gather.operand_batching_dims.contains(axis)) {
        Assertions::default().not_negative(b, &last_starts[axis], "the slices are larger than the operand");
    }
    let batching = gather.operand_batching_dims.iter().zip(&gather.start_indices_batching_dims);
    check_indices(b, &gather, &whole, &index_sizes);

    // The result's axis that runs along this one of the indices.
    let result_axis = |axis| gather.index_dims.iter().position(|&known| known == axis).map(|at| gather.batch_dims[at]);
    // The indices are an input once for each component of a start.
    let component = |number: usize| {
        let read = |axis| result_axis(axis).map_or(AffineExpr::constant(number as i64), AffineExpr::dim);
        (indices, AffineMap::new(sizes.len(), (0..index_sizes.len()).map(read)))
    };
    let inputs: Vec<_> = (0..gather.start_index_map.len()).map(component).collect();
    let limits: Vec<Value> = gather.start_index_map.iter().map(|&axis| last_starts[axis].materialize(b)).collect();
    let element = b.ty(operand).element().clone();
    Ok(linalg::elementwise(b, &inputs, &sizes, element, |b, starts| {
        let mut position = vec![b.index(0); whole.len()];
        for ((&axis, &start), &limit) in gather.start_index_map.iter().zip(starts).zip(&limits) {
            position[axis] = clamp(b, start, limit);
        }
        for (&axis, &along) in batching {
            position[axis] = linalg::index(b, result_axis(along).expect("a batching axis is not the vector's"));
        }
        for (&axis, &along) in gather.sliced_dims.iter().zip(&gather.offset_dims) {
            let offset = linalg::index(b, along);
            position[axis] = b.binary(&arith::ADDI, offset, position[axis]);
        }
        tensor::extract(b, operand, &position)
    }))
}

fn check_indices(b: &mut Builder, roles: &Gather, whole: &[Size], index_sizes: &[Size]) {
    if let Some(found) = index_sizes.get(roles.index_vector_dim) {
        let wanted = Size::constant(roles.start_index_map.len() as i64);
        Assertions::default().equal(b, found, &wanted, "the indices have the wrong number of components");
    }
    let batching = roles.operand_batching_dims.iter().zip(&roles.start_indices_batching_dims);
    let (found, wanted): (Vec<Size>, Vec<Size>) =
        batching.map(|(&axis, &along)| (whole[axis].clone(), index_sizes[along].clone())).unzip();
    checked::same_shape(b, &found, &wanted, "the operand and the indices differ in their batch");
}

/// `start` as an index from 0 to `limit`.
pub(super) fn clamp(b: &mut Builder, start: Value, limit: Value) -> Value {
    let index = to_index(b, start);
    if is_unsigned(b.ty(start)) {
        return b.binary(&arith::MINUI, index, limit);
    }
    let zero = b.index(0);
    let raised = b.binary(&arith::MAXSI, index, zero);
    b.binary(&arith::MINSI, raised, limit)
}

pub(super) fn index_select(b: &mut Builder, op: Op) -> Lowered {
    let ((axis, batch), source, indices) = (index_select_axes(b, op)?, b.operand(op, 0), b.operand(op, 1));
    let (whole, index_sizes) = (symbolic::dims(b, source), symbolic::dims(b, indices));
    let sizes = [&whole[..axis], &index_sizes[batch..], &whole[axis + 1..]].concat();
    let (after, last) = (axis + index_sizes.len() - batch, whole[axis].clone() - 1);
    Assertions::default().within(
        b,
        [0.into(), 0.into()],
        &whole[axis],
        &Size::product(&sizes),
        "there is nothing to select",
    );
    let inputs = [(indices, AffineMap::projection(sizes.len(), (0..batch).chain(axis..after)))];
    let (last, element) = (last.materialize(b), b.ty(source).element().clone());
    Ok(linalg::elementwise(b, &inputs, &sizes, element, |b, args| {
        let mut position: Vec<Value> = (0..axis).chain(after..sizes.len()).map(|dim| linalg::index(b, dim)).collect();
        position.insert(axis, clamp(b, args[0], last));
        tensor::extract(b, source, &position)
    }))
}

/// The start of each window, as `[batch..., depth]`: the given components, and then one for each batching axis.
fn window_starts(b: &mut Builder, roles: &Gather, indices: Value) -> Value {
    let (index_sizes, rank) = (symbolic::dims(b, indices), roles.index_dims.len());
    let depth = roles.start_index_map.len() + roles.operand_batching_dims.len();
    let sizes = roles.index_dims.iter().map(|&axis| index_sizes[axis].clone()).chain([(depth as i64).into()]);
    let (sizes, element) = (sizes.collect::<Vec<_>>(), b.ty(indices).element().clone());
    if roles.index_vector_dim == rank
        && roles.operand_batching_dims.is_empty()
        && [Type::I32, Type::I64].contains(&element)
    {
        return checked::reshape(b, indices, &sizes);
    }
    let batch_axis = |axis| roles.index_dims.iter().position(|&known| known == axis);
    let component = |number: usize| {
        let read = |axis| batch_axis(axis).map_or(AffineExpr::constant(number as i64), AffineExpr::dim);
        (indices, AffineMap::new(rank + 1, (0..index_sizes.len()).map(read)))
    };
    let inputs: Vec<_> = (0..roles.start_index_map.len()).map(component).collect();
    // An unsigned start beyond the signed range turns negative, and is dropped all the same.
    linalg::elementwise(b, &inputs, &sizes, Type::I64, |b, given| {
        let mut components: Vec<Value> = given.iter().map(|&start| to_index(b, start)).collect();
        components.extend(
            roles.start_indices_batching_dims.iter().filter_map(|&axis| Some(linalg::index(b, batch_axis(axis)?))),
        );
        let (wanted, mut start) = (linalg::index(b, rank), components.pop().unwrap_or_else(|| b.index(0)));
        for (component, number) in components.into_iter().zip(0..) {
            let number = b.index(number);
            let is_wanted = b.cmpi(IntPredicate::Eq, wanted, number);
            start = b.select(is_wanted, component, start);
        }
        b.cast(&arith::INDEX_CAST, start, &Type::I64)
    })
}

/// The updates as `[batch..., a window size for each of the operand's axes]`.
fn windows(b: &mut Builder, roles: &Gather, updates: Value, rank: usize) -> Value {
    let (given, order) = (symbolic::dims(b, updates), [&roles.batch_dims[..], &roles.offset_dims].concat());
    let ordered: Vec<Size> = order.iter().map(|&axis| given[axis].clone()).collect();
    let mut window = vec![Size::constant(1); rank];
    roles.sliced_dims.iter().zip(&roles.offset_dims).for_each(|(&axis, &along)| window[axis] = given[along].clone());
    let map = AffineMap::projection(order.len(), order).inverse().expect("the order is a permutation");
    let moved = if map.is_identity() { updates } else { view(b, updates, map, &ordered) };
    checked::reshape(b, moved, &[&ordered[..roles.batch_dims.len()], &window].concat())
}

pub(super) fn scatter(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let (roles, body, operands) = (Gather::of_scatter(b, op)?, Body::of(b, op, 0)?, b.operands(op).to_vec());
    let (count, whole) = (body.results.len(), symbolic::dims(b, operands[0]));
    let index_sizes = symbolic::dims(b, operands[count]);
    check_indices(b, &roles, &whole, &index_sizes);
    let starts = window_starts(b, &roles, operands[count]);
    let pair = |(at, element): (usize, &Type)| {
        let updates = converted(b, operands[count + 1 + at], element);
        (converted(b, operands[at], element), windows(b, &roles, updates, whole.len()))
    };
    let (originals, updates): (Vec<Value>, Vec<Value>) = body.results.iter().enumerate().map(pair).unzip();
    let axes = [&roles.start_index_map[..], &roles.operand_batching_dims].concat();
    Ok(linalg_ext::scatter(b, &originals, starts, &updates, &axes, |b, old, new| body.combine(b, old, new)))
}
