//! `stablehlo.dot_general` and `stablehlo.convolution`.

use super::{Lowered, scalar, try_build};
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::stablehlo::{Convolution, Dot};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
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
    if wide == element {
        return Ok(sums);
    }
    let inputs = [(sums, AffineMap::identity(rank))];
    Ok(linalg::elementwise(b, &inputs, sizes, element.clone(), |b, args| scalar::convert(b, args[0], &element)))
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

fn at_least_zero(b: &mut Builder, value: Value) -> Size {
    let zero = b.index(0);
    let value = b.binary(&arith::MAXSI, value, zero);
    Shapes::default().size(b, value)
}

/// The length that `size` elements cover when they lie `step` apart.
fn spread(b: &mut Builder, size: &Size, step: i64) -> Size {
    if step == 1 {
        return size.clone();
    }
    let length = ((size.clone() - 1) * step + 1).materialize(b);
    at_least_zero(b, length)
}

/// The input with its dilation and padding written out as zeros.
fn dilate_and_pad(b: &mut Builder, conv: &Convolution, mut input: Value) -> Value {
    let (element, mut slice) = (b.ty(input).element().clone(), Slice::whole(&symbolic::dims(b, input)));
    let (zero, mut sizes) = (b.number(0.0, &element), slice.sizes.clone());
    let [mut low, mut high] = [(); 2].map(|()| slice.offsets.clone());
    for (at, &axis) in conv.input[2..].iter().enumerate() {
        sizes[axis] = spread(b, &sizes[axis], conv.input_dilations[at]);
        slice.strides[axis] = conv.input_dilations[at].into();
        (low[axis], high[axis]) = (conv.padding[2 * at].into(), conv.padding[2 * at + 1].into());
    }
    if sizes != slice.sizes {
        let zeros = linalg::filled(b, zero, &sizes);
        input = checked::insert_slice(b, input, zeros, &slice);
    }
    tensor::pad(b, input, &low, &high, zero)
}

/// Puts `parts` in the place of one entry.
fn splice<T: Clone>(list: &[T], at: usize, parts: &[T]) -> Vec<T> {
    [&list[..at], parts, &list[at + 1..]].concat()
}

pub(super) fn convolution(b: &mut Builder, op: Op) -> Lowered {
    let conv = Convolution::of(b, op)?;
    if conv.batch_groups != 1 || conv.reversed.contains(&1) {
        return Err("batch groups and reversed windows are not supported".into());
    }
    let (input, kernel) = (b.operand(op, 0), b.operand(op, 1));
    let mut operands = [dilate_and_pad(b, &conv, input), kernel];
    let [input_sizes, kernel_sizes] = operands.map(|operand| symbolic::dims(b, operand));
    let (rank, features, grouped) = (input_sizes.len(), conv.output[1], usize::from(conv.groups > 1));

    // With groups, the result's features are two loops: the group, and the feature within it.
    let of_result = |axis: usize| AffineExpr::dim(if axis >= features { axis + grouped } else { axis });
    let loops = rank + grouped + rank - 1;
    let mut sizes = input_sizes.clone();
    (sizes[conv.output[0]], sizes[features]) =
        (input_sizes[conv.input[0]].clone(), kernel_sizes[conv.kernel[0]].clone());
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
        let room = (&input_sizes[from] - &spread(b, &kernel_sizes[tap], conv.kernel_dilations[at])) + conv.strides[at];
        let (room, stride) = (room.materialize(b), b.index(conv.strides[at]));
        let count = b.binary(&arith::FLOORDIVSI, room, stride);
        sizes[to] = at_least_zero(b, count);
    }
    let mut split_sizes = sizes.clone();
    if grouped == 1 {
        let split = |sizes: &[Size], axis: usize| {
            let each = sizes[axis].exact_div(&conv.groups.into()).ok_or("its groups have a dynamic size")?;
            Lowered::Ok(splice(sizes, axis, &[conv.groups.into(), each]))
        };
        for (side, (whole, axis)) in
            [(&input_sizes, conv.input[1]), (&kernel_sizes, conv.kernel[0])].into_iter().enumerate()
        {
            operands[side] = checked::reshape(b, operands[side], &split(whole, axis)?);
            reads[side] = splice(&reads[side], axis, &[AffineExpr::dim(features), reads[side][axis].clone()]);
        }
        split_sizes = split(&sizes, features)?;
    }
    let inputs = [0, 1].map(|side| (operands[side], AffineMap::new(loops, reads[side].clone())));
    let result = contract(b, op, inputs, &split_sizes)?;
    Ok(checked::reshape(b, result, &sizes))
}
