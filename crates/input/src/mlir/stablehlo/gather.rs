//! `stablehlo.gather`, whose slices are moved until they lie inside the operand.

use super::Lowered;
use super::scalar::is_unsigned;
use crate::mlir::assertions::Assertions;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::stablehlo::Gather;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{linalg, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type, Value};

pub(super) fn gather(b: &mut Builder, op: Op) -> Lowered {
    let (gather, slice) = (Gather::of(b, op)?, b.array_attr(op, "slice_sizes").to_vec());
    let (operand, indices) = (b.operand(op, 0), b.operand(op, 1));
    let (whole, index_sizes) = (symbolic::dims(b, operand), symbolic::dims(b, indices));
    let sizes = gather.result_sizes(&slice, &index_sizes);
    let last_starts: Vec<Size> = whole.iter().zip(&slice).map(|(size, &length)| size.clone() - length).collect();
    for axis in (0..whole.len()).filter(|axis| !gather.operand_batching_dims.contains(axis)) {
        Assertions::default().not_negative(b, &last_starts[axis], "the slices are larger than the operand");
    }
    let batching = gather.operand_batching_dims.iter().zip(&gather.start_indices_batching_dims);
    let (found, wanted): (Vec<Size>, Vec<Size>) =
        batching.clone().map(|(&axis, &along)| (whole[axis].clone(), index_sizes[along].clone())).unzip();
    checked::same_shape(b, &found, &wanted, "the operand and the indices differ in their batch");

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

/// `start` as an index from 0 to `limit`.
fn clamp(b: &mut Builder, start: Value, limit: Value) -> Value {
    if is_unsigned(b.ty(start)) {
        let start = b.cast(&arith::INDEX_CASTUI, start, &Type::Index);
        return b.binary(&arith::MINUI, start, limit);
    }
    let (start, zero) = (b.cast(&arith::INDEX_CAST, start, &Type::Index), b.index(0));
    let raised = b.binary(&arith::MAXSI, start, zero);
    b.binary(&arith::MINSI, raised, limit)
}
