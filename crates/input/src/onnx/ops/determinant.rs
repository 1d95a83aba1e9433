//! `Det`, by Gaussian elimination with partial pivoting: a loop on the host, with one trip for each column.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{AT_LEAST, EQUAL, GREATER, LESS};
use crate::onnx::emit::{Emitter, Item, Reduction, Tensor, Trip};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[op("Det", 11, determinant)];

fn determinant(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    ensure!(x.rank() >= 2, "its input has {} dimensions, but needs at least 2", x.rank());
    let (outer, sides) = x.dims.split_at(x.rank() - 2);
    let (size, element) = (e.require_equal(&sides[0], &sides[1], "the sides of the matrix")?, x.element.widened());
    let outer: Vec<Size> = outer.iter().map(|size| e.resolve(size)).collect();
    let matrices = e.reshape(x, &[Size::product(&outer), size.clone(), size.clone()]);
    let (matrices, one) = (e.cast(&matrices, element)?, e.b.number(1.0, &element.ty()));
    let products = e.filled(one, element, &matrices.dims[..1]);
    let (results, _) = e.repeat(Some(&size), None, &[matrices.into(), products.into()], |e, column, carried| {
        let carried = eliminate(e, carried[0].tensor()?, carried[1].tensor()?, column).map(Item::from).to_vec();
        Ok(Trip { carried, rows: Vec::new(), goes_on: None })
    })?;
    let products = e.reshape(results[1].tensor()?, &outer);
    e.cast(&products, x.element)
}

/// Clears a column below the diagonal, and multiplies by its pivot. Only the rows below are of use afterwards.
fn eliminate(e: &mut Emitter, matrices: &Tensor, products: &Tensor, column: &Size) -> [Tensor; 2] {
    let (element, loops) = (matrices.element, [&matrices.dims[..1], &matrices.dims[1..2]]);
    let largest = e.fold_points(loops, element, Reduction::MAX, |p| {
        let entry = p.read(matrices, &[p.at[0], p.at[1], p.size(column)]);
        p.at[1].is(AT_LEAST, p.size(column)).real(entry.abs(), 0.0).to(element)
    });
    let pivots = e.fold_points(loops, Element::I64, Reduction::MIN, |p| {
        let entry = p.read(matrices, &[p.at[0], p.at[1], p.size(column)]);
        let is_out = p.at[1].is(LESS, p.size(column)) | entry.abs().is(LESS, p.read(&largest, &p.at[..1]));
        is_out.int(i64::MAX, p.at[1]).to(Element::I64)
    });
    let reduced = e.tabulate(&matrices.dims, element, |p| {
        let (pivot, column) = (p.read_int(&pivots, &p.at[..1]), p.size(column));
        let (row, entry) =
            (p.at[1].is(EQUAL, pivot).int(column, p.at[1]), |row, at| p.read(matrices, &[p.at[0], row, at]));
        let divisor = entry(pivot, column);
        let factor = entry(row, column) / divisor.when(EQUAL, 0.0, 1.0, divisor);
        p.at[1].is(GREATER, column).real(entry(row, p.at[2]) - factor * entry(pivot, p.at[2]), 0.0).to(element)
    });
    let products = e.tabulate(&products.dims, element, |p| {
        let (pivot, column) = (p.read_int(&pivots, &p.at), p.size(column));
        let product = p.read(products, &p.at) * p.read(matrices, &[p.at[0], pivot, column]);
        pivot.is(EQUAL, column).real(product, -product).to(element)
    });
    [reduced, products]
}
