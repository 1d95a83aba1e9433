//! The ops whose elements come from computed places.

use std::f64::consts::PI;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg_ext::imported::gather_batch_rank;
use tilery_dialects::{linalg, math, symbolic, tensor};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type, Value};

pub(super) fn gather(b: &mut Builder, op: Op) -> Vec<Value> {
    let [source, indices, output] = [0, 1, 2].map(|operand| b.operand(op, operand));
    let (axes, batch) = (b.array_attr(op, "dimension_map").to_vec(), gather_batch_rank(b, op));
    let (sizes, rank, element) = (symbolic::dims(b, output), b.ty(source).rank(), b.ty(source).element().clone());
    let coordinate = |number: i64| {
        let axes = (0..batch).map(AffineExpr::dim).chain([AffineExpr::constant(number)]);
        (indices, AffineMap::new(sizes.len(), axes.take(b.ty(indices).rank())))
    };
    let inputs: Vec<_> = (0..axes.len() as i64).map(coordinate).collect();
    vec![linalg::elementwise(b, &inputs, &sizes, element, |b, coordinates| {
        let mut position = vec![b.index(0); rank + batch - sizes.len()];
        position.extend((batch..sizes.len()).map(|axis| linalg::index(b, axis)));
        for (&axis, &coordinate) in axes.iter().zip(coordinates) {
            let start = b.cast(&arith::INDEX_CAST, coordinate, &Type::Index);
            position[axis as usize] = b.binary(&arith::ADDI, position[axis as usize], start);
        }
        tensor::extract(b, source, &position)
    })]
}

/// In each run of `2^stage` numbers, the halves `u` and `v` become `u + w v` and `u - w v`, for roots of unity `w`.
pub(super) fn butterflies(b: &mut Builder, op: Op) -> Vec<Value> {
    let (inputs, parts) = (linalg::inputs(b, op).to_vec(), linalg::outputs(b, op).to_vec());
    let (sizes, element, last) =
        (symbolic::dims(b, parts[0]), b.ty(parts[0]).element().clone(), b.ty(parts[0]).rank() - 1);
    let one = b.index(1);
    let shift = b.binary(&arith::SUBI, inputs[0], one);
    let half = b.binary(&arith::SHLI, one, shift);
    let mask = b.binary(&arith::SUBI, half, one);
    let part = |part: usize| {
        linalg::elementwise(b, &[], &sizes, element.clone(), |b, _| {
            let here: Vec<Value> = (0..=last).map(|axis| linalg::index(b, axis)).collect();
            let (upper, step) = (b.binary(&arith::ORI, here[last], half), b.binary(&arith::ANDI, here[last], mask));
            let lower = b.binary(&arith::SUBI, upper, half);
            let [u, v, v_other] = [(part, lower), (part, upper), (1 - part, upper)]
                .map(|(part, place)| tensor::extract(b, parts[part], &[&here[..last], &[place]].concat()));
            let [cosine, sine] = match inputs[1..] {
                [real, imaginary] => [real, imaginary].map(|roots| tensor::extract(b, roots, &[step])),
                _ => root_of_unity(b, step, half, &element),
            };
            let (straight, crossed) = (b.binary(&arith::MULF, cosine, v), b.binary(&arith::MULF, sine, v_other));
            let turned = b.binary([&arith::SUBF, &arith::ADDF][part], straight, crossed);
            let (sum, difference) = (b.binary(&arith::ADDF, u, turned), b.binary(&arith::SUBF, u, turned));
            let is_upper = b.cmpi(IntPredicate::Eq, here[last], upper);
            b.select(is_upper, difference, sum)
        })
    };
    [0, 1].map(part).to_vec()
}

fn root_of_unity(b: &mut Builder, step: Value, half: Value, element: &Type) -> [Value; 2] {
    let [step, half] = [step, half].map(|index| {
        let integer = b.cast(&arith::INDEX_CAST, index, &Type::I64);
        b.cast(&arith::SITOFP, integer, element)
    });
    let (share, half_turn) = (b.binary(&arith::DIVF, step, half), b.number(-PI, element));
    let angle = b.binary(&arith::MULF, share, half_turn);
    [&math::COS, &math::SIN].map(|def| b.unary(def, angle))
}
