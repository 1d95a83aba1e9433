//! Spells out each of linalg's Winograd transforms as one contraction with a constant.

use super::checked;
use super::stablehlo::scalar::convert;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::winograd::{FILTER_TRANSFORM, INPUT_TRANSFORM, results_and_taps};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, Dense, Op, Type, Value};

/// Rows of numerators, and their denominator.
type Matrix = (&'static [&'static [i8]], i8);

/// The matrices for the filter, the input and the output. Their signs and scales are MLIR's, so that tensors which were
/// transformed elsewhere fit.
#[rustfmt::skip]
fn matrices(results_and_taps: (i64, i64)) -> [Matrix; 3] {
    match results_and_taps {
        (2, 3) => [
            (&[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]], 2),
            (&[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]], 1),
            (&[&[1, 1, 1, 0], &[0, -1, 1, 1]], 1),
        ],
        (4, 3) => [
            (&[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]], 12),
            (&[&[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
               &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1]], 16),
            (&[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]], 1),
        ],
        (2, 5) => [
            (&[&[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
               &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60]], 60),
            (&[&[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
               &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2]], 16),
            (&[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]], 1),
        ],
        _ => [(&[&[1]], 1); 3],
    }
}

/// What an element adds to a result, as `[result's row, result's column, element's row, element's column]`.
fn weights(b: &mut Builder, [down, across]: [Matrix; 2], element: &Type) -> Value {
    let shape = [down.0.len(), across.0.len(), down.0[0].len(), across.0[0].len()].map(|size| size as i64);
    let (denominator, mut bits) = (f64::from(down.1) * f64::from(across.1), Vec::new());
    for (first, second) in down.0.iter().flat_map(|first| across.0.iter().map(move |second| (first, second))) {
        let products = first.iter().flat_map(|&x| second.iter().map(move |&y| f64::from(x) * f64::from(y)));
        bits.extend(products.filter_map(|product| Attr::number(product / denominator, element).bits()));
    }
    b.constant(Dense::from_bits(Type::tensor(shape, element.clone()), bits))
}

pub(super) fn transform(b: &mut Builder, op: Op) -> Value {
    let (source, dest, axes) = (b.operand(op, 0), b.operand(op, 1), results_and_taps(b, op));
    let (from, to, element) = (symbolic::dims(b, source), symbolic::dims(b, dest), b.ty(dest).element().clone());
    let wide = if element == Type::F64 { Type::F64 } else { Type::F32 };
    let stage = [&FILTER_TRANSFORM, &INPUT_TRANSFORM].iter().position(|def| b.is(op, def)).unwrap_or(2);
    let weights = weights(b, axes.map(|axis| matrices(axis)[stage]), &wide);
    // The loops are the axes of the sums, and then the row and the column within a tile of the source.
    let (dim, [down, across]) = (AffineExpr::dim, axes.map(|(results, _)| results));
    let (sizes, within, reads): (Vec<Size>, _, _) = match stage {
        0 => (to.clone(), [0, 1], vec![dim(3), dim(4), dim(5), dim(2)]),
        1 => (to.clone(), [0, 1], vec![dim(4), dim(2) * down + dim(6), dim(3) * across + dim(7), dim(5)]),
        _ => {
            let sizes =
                [from[4].clone(), from[2].clone(), down.into(), from[3].clone(), across.into(), from[5].clone()];
            (sizes.into(), [2, 4], [6, 7, 1, 3, 0, 5].map(dim).into())
        }
    };
    let (rank, zero) = (sizes.len(), b.number(0.0, &wide));
    let generic = Generic::with_loops(rank, 2)
        .input(weights, AffineMap::projection(rank + 2, within.into_iter().chain([rank, rank + 1])))
        .input(source, AffineMap::new(rank + 2, reads))
        .output(linalg::filled(b, zero, &sizes), AffineMap::projection(rank + 2, 0..rank));
    let sums = generic.value(b, |b, args| {
        let value = convert(b, args[1], &wide);
        let product = b.binary(&arith::MULF, args[0], value);
        b.binary(&arith::ADDF, args[2], product)
    });
    let mut terms = vec![sums];
    if stage == 2 {
        let merged = [sizes[0].clone(), &sizes[1] * &sizes[2], &sizes[3] * &sizes[4], sizes[5].clone()];
        terms = vec![checked::reshape(b, sums, &merged), dest];
    }
    let inputs: Vec<_> = terms.into_iter().map(|term| (term, AffineMap::identity(to.len()))).collect();
    linalg::elementwise(b, &inputs, &to, element.clone(), |b, args| {
        let total = args[1..].iter().fold(args[0], |sum, &old| {
            let old = convert(b, old, &wide);
            b.binary(&arith::ADDF, sum, old)
        });
        convert(b, total, &element)
    })
}
