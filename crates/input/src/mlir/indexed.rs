//! `tensor.gather` and `tensor.scatter`. Coordinates that are out of range pick the nearest slice, and write none.

use super::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::indexed::slices_shape;
use tilery_dialects::{linalg, linalg_ext, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type, Value};

/// The sizes of the slices, with a unit axis for each that is indexed, and as `slices` has them.
fn sizes(b: &Builder, op: Op, indexed: &[i64], whole: Value, slices: Value) -> [Vec<Size>; 2] {
    let (whole, indices) = (symbolic::dims(b, whole), symbolic::dims(b, b.get(op, "indices")));
    let keeps_units = b.ty(slices).rank() == indices.len() - 1 + whole.len();
    [true, keeps_units].map(|keeps_units| slices_shape(&whole, &indices, indexed, keeps_units))
}

pub(super) fn gather(b: &mut Builder, op: Op) -> Value {
    let (source, indices, indexed) = (b.operand(op, 0), b.operand(op, 1), b.array_attr(op, "gather_dims").to_vec());
    let ([full, stated], batch) = (sizes(b, op, &indexed, source, b.result(op)), b.ty(indices).rank() - 1);
    let coordinate = |number: i64| {
        (indices, AffineMap::new(full.len(), (0..batch).map(AffineExpr::dim).chain([AffineExpr::constant(number)])))
    };
    let (inputs, element) =
        ((0..indexed.len() as i64).map(coordinate).collect::<Vec<_>>(), b.ty(source).element().clone());
    let slices = linalg::elementwise(b, &inputs, &full, element, |b, coordinates| {
        let mut position: Vec<Value> = (batch..full.len()).map(|axis| linalg::index(b, axis)).collect();
        for (&axis, &coordinate) in indexed.iter().zip(coordinates) {
            position[axis as usize] = b.cast(&arith::INDEX_CAST, coordinate, &Type::Index);
        }
        tensor::extract(b, source, &position)
    });
    checked::reshape(b, slices, &stated)
}

pub(super) fn scatter(b: &mut Builder, op: Op) -> Value {
    let (source, dest, indexed) = (b.operand(op, 0), b.operand(op, 1), b.array_attr(op, "scatter_dims").to_vec());
    let ([full, stated], found) = (sizes(b, op, &indexed, dest, source), symbolic::dims(b, source));
    checked::same_shape(b, &found, &stated, "the slices do not fit the indices and the destination");
    let (updates, mut indices) = (checked::reshape(b, source, &full), b.operand(op, 2));
    if b.ty(indices).element().is_index() {
        let sizes = symbolic::dims(b, indices);
        let inputs = [(indices, AffineMap::identity(sizes.len()))];
        indices = linalg::elementwise(b, &inputs, &sizes, Type::I64, |b, args| {
            b.cast(&arith::INDEX_CAST, args[0], &Type::I64)
        });
    }
    let axes: Vec<usize> = indexed.iter().map(|&axis| axis as usize).collect();
    linalg_ext::scatter(b, &[dest], indices, &[updates], &axes, |_, _, new| new.to_vec())[0]
}
