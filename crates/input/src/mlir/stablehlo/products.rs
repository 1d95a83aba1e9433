//! `stablehlo.dot` and `stablehlo.dot_general`.

use super::{Lowered, converted, scalar, try_build};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::stablehlo::Dot;
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineMap, Builder, Op, Type, Value};

/// Sums the products of two inputs. The first loops are the result's axes. Narrow floats are summed as f32.
pub(super) fn contract(b: &mut Builder, op: Op, inputs: [(Value, AffineMap); 2], sizes: &[Size]) -> Lowered {
    let (element, loops, rank) = (b.ty(b.result(op)).element().clone(), inputs[0].1.dims, sizes.len());
    let wide = if element.is_float() && element.bits() < Some(32) { Type::F32 } else { element.clone() };
    let zero = b.number(0.0, &wide);
    let output = linalg::filled(b, zero, sizes);
    let generic = Generic::with_loops(rank, loops - rank).output(output, AffineMap::projection(loops, 0..rank));
    let generic = inputs.into_iter().fold(generic, |generic, (value, map)| generic.input(value, map));
    let sums = try_build(b, &generic, |b, args| {
        let factors = [0, 1].map(|side| scalar::convert(b, args[side], &wide));
        let product = scalar::apply(b, "multiply", &factors)?;
        Ok(vec![scalar::apply(b, "add", &[args[2], product])?])
    })?[0];
    Ok(converted(b, sums, &element))
}

pub(super) fn dot(b: &mut Builder, op: Op) -> Lowered {
    let dot = Dot::of(b, op)?;
    let dims = [0, 1].map(|side| symbolic::dims(b, b.operand(op, side)));
    let pick = |side: usize, axes: &[usize]| axes.iter().map(|&axis| dims[side][axis].clone()).collect::<Vec<_>>();
    let sizes = [pick(0, &dot.batch[0]), pick(0, &dot.free[0]), pick(1, &dot.free[1])].concat();
    let inputs = [0, 1].map(|side| {
        let first_free = dot.batch[0].len() + side * dot.free[0].len();
        let mut reads = vec![0; dims[side].len()];
        for (axes, first) in [(&dot.batch, 0), (&dot.free, first_free), (&dot.contracted, sizes.len())] {
            axes[side].iter().zip(first..).for_each(|(&axis, dim)| reads[axis] = dim);
        }
        (b.operand(op, side), AffineMap::projection(sizes.len() + dot.contracted[0].len(), reads))
    });
    contract(b, op, inputs, &sizes)
}
