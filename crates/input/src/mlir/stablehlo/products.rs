//! `stablehlo.dot_general` and `stablehlo.convolution`.

use super::movement::{Padding, constants, reversed};
use super::windows::window_count;
use super::{Lowered, converted, host, scalar, try_build};
use crate::mlir::checked;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::stablehlo::{Convolution, Dot};
use tilery_dialects::symbolic::{self, Size};
use tilery_ir::{AffineExpr, AffineMap, Builder, Op, Type, Value};

/// Sums the products of two inputs. The first loops are the result's axes. Narrow floats are summed as f32.
fn contract(b: &mut Builder, op: Op, inputs: [(Value, AffineMap); 2], sizes: &[Size]) -> Lowered {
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

/// The input with its dilation and padding written out as zeros.
fn dilate_and_pad(b: &mut Builder, op: Op, conv: &Convolution) -> Value {
    let (input, rank) = (b.operand(op, 0), conv.input.len());
    let given = b.operands(op).get(2).copied().map_or_else(|| constants(&conv.padding), |list| host::sizes_in(b, list));
    let mut padding = Padding::of_pairs(&vec![0.into(); 2 * rank], vec![1.into(); rank]);
    for (at, &axis) in conv.input[2..].iter().enumerate() {
        padding.steps[axis] = conv.input_dilations[at].into();
        (padding.low[axis], padding.high[axis]) = (given[2 * at].clone(), given[2 * at + 1].clone());
    }
    let element = b.ty(input).element().clone();
    let zero = b.number(0.0, &element);
    padding.apply(b, input, zero)
}

/// Puts `parts` in the place of one entry.
fn splice<T: Clone>(list: &[T], at: usize, parts: &[T]) -> Vec<T> {
    [&list[..at], parts, &list[at + 1..]].concat()
}

pub(super) fn convolution(b: &mut Builder, op: Op) -> Lowered {
    let conv = Convolution::of(b, op)?;
    let backwards = conv.kernel[2..].iter().zip(&conv.reversed).filter(|(_, flag)| **flag != 0).map(|(&axis, _)| axis);
    let kernel = b.operand(op, 1);
    let mut operands = [dilate_and_pad(b, op, &conv), reversed(b, kernel, &backwards.collect::<Vec<_>>())];
    // Each group of the result's features reads its own part of either the input's batch or its features.
    let (groups, shared) =
        if conv.batch_groups > 1 { (conv.batch_groups, conv.input[0]) } else { (conv.groups, conv.input[1]) };
    let [input_sizes, kernel_sizes] = operands.map(|operand| symbolic::dims(b, operand));
    let (rank, features, grouped) = (input_sizes.len(), conv.output[1], usize::from(groups > 1));

    // With groups, the result's features are two loops: the group, and the feature within it.
    let of_result = |axis: usize| AffineExpr::dim(if axis >= features { axis + grouped } else { axis });
    let loops = rank + grouped + rank - 1;
    let mut sizes = input_sizes.clone();
    sizes[conv.output[0]] = host::divide(b, &input_sizes[conv.input[0]], &conv.batch_groups.into());
    sizes[features] = kernel_sizes[conv.kernel[0]].clone();
    // The reductions come in the order of the kernel's axes, without its output features.
    let of_kernel = |axis: usize| match axis.cmp(&conv.kernel[0]) {
        std::cmp::Ordering::Equal => of_result(features),
        order => AffineExpr::dim(rank + grouped + axis - usize::from(order.is_gt())),
    };
    let mut reads = [vec![of_result(conv.output[0]); rank], (0..rank).map(of_kernel).collect()];
    reads[0][conv.input[1]] = of_kernel(conv.kernel[1]);
    for at in 0..rank - 2 {
        let [from, tap, to] = [&conv.input, &conv.kernel, &conv.output].map(|axes| axes[at + 2]);
        reads[0][from] = of_result(to) * conv.strides[at] + of_kernel(tap) * conv.kernel_dilations[at];
        sizes[to] =
            window_count(b, &input_sizes[from], &kernel_sizes[tap], conv.kernel_dilations[at], conv.strides[at]);
    }
    let mut split_sizes = sizes.clone();
    if grouped == 1 {
        let split = |b: &mut Builder, sizes: &[Size], axis: usize| {
            splice(sizes, axis, &[groups.into(), host::divide(b, &sizes[axis], &groups.into())])
        };
        for (side, (whole, axis)) in [(&input_sizes, shared), (&kernel_sizes, conv.kernel[0])].into_iter().enumerate() {
            let parts = split(b, whole, axis);
            operands[side] = checked::reshape(b, operands[side], &parts);
            reads[side] = splice(&reads[side], axis, &[AffineExpr::dim(features), reads[side][axis].clone()]);
        }
        split_sizes = split(b, &sizes, features);
    }
    let inputs = [0, 1].map(|side| (operands[side], AffineMap::new(loops, reads[side].clone())));
    let result = contract(b, op, inputs, &split_sizes)?;
    Ok(checked::reshape(b, result, &sizes))
}
