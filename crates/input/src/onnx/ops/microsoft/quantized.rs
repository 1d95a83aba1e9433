//! Ops on 8-bit tensors that come with their scales and zero points.

use super::{OnnxOp, op, plus, standard, with_channels};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, ensure};
use crate::onnx::ops::matmul::transposed_product;
use crate::onnx::ops::normalization::softmax;
use crate::onnx::ops::quantization::{
    BYTE, Operand, SUMS, along, centred, dequantize, dynamic_quantize, integer_product, quantize, rounded,
};
use crate::onnx::ops::reduction::mean;
use tilery_dialects::math;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("QuantizeLinear", |e, n| standard(e, "QuantizeLinear", n.proto, n.inputs.clone())).with("axis"),
    op("DequantizeLinear", |e, n| standard(e, "DequantizeLinear", n.proto, n.inputs.clone())).with("axis"),
    op("QLinearAdd", |e, n| on_floats(e, n, "Add", 2)),
    op("QLinearMul", |e, n| on_floats(e, n, "Mul", 2)),
    op("QLinearSigmoid", |e, n| on_floats(e, n, "Sigmoid", 1)),
    op("QLinearLeakyRelu", |e, n| on_floats(e, n, "LeakyRelu", 1)).with("alpha"),
    op("QLinearAveragePool", |e, n| pool(e, n, "AveragePool"))
        .with("auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides"),
    op("QLinearGlobalAveragePool", |e, n| pool(e, n, "GlobalAveragePool")).with("channels_last"),
    op("QLinearReduceMean", reduce_mean).with("axes keepdims"),
    op("QLinearSoftmax", quantized_softmax).with("axis opset"),
    op("QLinearConcat", concat).with("axis"),
    op("QLinearWhere", select),
    op("QLinearConv", |e, n| {
        with_channels(e, n.input(0)?, n.flag("channels_last", false)?, |e, x| {
            standard(e, "QLinearConv", n.proto, [&[Some(x)], &n.inputs[1..]].concat())
        })
    })
    .with("auto_pad channels_last dilations group kernel_shape pads strides"),
    op("QGemm", gemm).with("alpha transA transB"),
    op("MatMulIntegerToFloat", |e, n| {
        let (lhs, rhs) = ((n.input(0)?, n.optional(4)), (n.input(1)?, n.optional(5)));
        float_product(e, lhs, rhs, [n.float_input(2)?, n.float_input(3)?], n.optional(6))
    }),
    op("DynamicQuantizeMatMul", |e, n| {
        let [bytes, scale, zero] = dynamic_quantize(e, n.float_input(0)?)?;
        let rhs = (n.input(1)?, n.optional(3));
        float_product(e, (&bytes, Some(&zero)), rhs, [&scale, n.float_input(2)?], n.optional(4))
    }),
];

/// The scale at `scale`, and the zero point at `zero` or else a zero of `integers`.
pub fn parameters(e: &mut Emitter, n: &Node, [scale, zero]: [usize; 2], integers: Element) -> Result<[Tensor; 2]> {
    let zero = n.optional(zero).cloned().unwrap_or_else(|| e.number(0.0, integers));
    Ok([e.single(n.float_input(scale)?, "a scale")?, e.single(&zero, "a zero point")?])
}

/// The input at `index`, dequantized by the two that follow it.
fn floats(e: &mut Emitter, n: &Node, index: usize) -> Result<Tensor> {
    let x = n.input(index)?;
    let [scale, zero] = parameters(e, n, [index + 1, index + 2], x.element)?;
    dequantize(e, x, &scale, &zero, Element::F32)
}

/// Quantizes by the inputs at `index` and after it.
fn requantized(e: &mut Emitter, n: &Node, x: &Tensor, index: usize, integers: Element) -> Result<Tensor> {
    let [scale, zero] = parameters(e, n, [index, index + 1], integers)?;
    quantize(e, x, &scale, &zero)
}

/// The standard op `name`, for a node whose inputs are `count` quantized tensors and then the result's parameters.
fn on_floats(e: &mut Emitter, n: &Node, name: &str, count: usize) -> Result<Tensor> {
    let inputs = (0..count).map(|number| floats(e, n, 3 * number).map(Some)).collect::<Result<_>>()?;
    let result = standard(e, name, n.proto, inputs)?;
    requantized(e, n, &result, 3 * count, n.input(0)?.element)
}

fn unary(e: &mut Emitter, n: &Node, lower: impl FnOnce(&mut Emitter, &Tensor) -> Result<Tensor>) -> Result<Tensor> {
    let x = floats(e, n, 0)?;
    let result = lower(e, &x)?;
    requantized(e, n, &result, 3, n.input(0)?.element)
}

fn pool(e: &mut Emitter, n: &Node, name: &str) -> Result<Tensor> {
    let is_last = n.flag("channels_last", false)?;
    unary(e, n, |e, x| with_channels(e, x, is_last, |e, x| standard(e, name, n.proto, vec![Some(x)])))
}

fn reduce_mean(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    unary(e, n, |e, x| {
        let axes = node::axes(&n.ints("axes")?.ok_or_else(|| node::missing("axes"))?, x.rank())?;
        let means = mean(e, x, &axes)?;
        let kept: Vec<_> = (0..x.rank()).filter(|axis| !axes.contains(axis)).map(|axis| x.dims[axis].clone()).collect();
        Ok(if n.flag("keepdims", true)? { means } else { e.reshape(&means, &kept) })
    })
}

fn quantized_softmax(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (rank, is_early) = (n.input(0)?.rank(), n.required_int("opset")? < 13);
    let axis = n.axis(-1, rank)?;
    let x = floats(e, n, 0)?;
    let shares = softmax(e, &x, &(axis..if is_early { rank } else { axis + 1 }).collect::<Vec<_>>())?;
    // ONNX Runtime divides the unit into a whole number of steps.
    let [scale, zero] = parameters(e, n, [3, 4], n.input(0)?.element)?;
    let steps = e.formula(&[&scale], Element::F32, |x| (1.0 / x[0]).apply(&math::FLOOR))?;
    let scaled = e.formula(&[&shares, &steps], Element::F32, |x| x[0] * x[1])?;
    rounded(e, &scaled, &zero)
}

/// Each part is requantized by itself, so that only bytes are joined.
fn concat(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let first = n.input(2)?;
    let mut part = |index| floats(e, n, index).and_then(|x| requantized(e, n, &x, 0, first.element));
    let parts: Vec<Tensor> = (2..n.inputs.len()).step_by(3).map(&mut part).collect::<Result<_>>()?;
    e.concat(&parts.iter().collect::<Vec<_>>(), node::axis(n.required_int("axis")?, first.rank())?)
}

fn select(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let inputs = vec![Some(n.input(0)?.clone()), Some(floats(e, n, 1)?), Some(floats(e, n, 4)?)];
    let chosen = standard(e, "Where", n.proto, inputs)?;
    requantized(e, n, &chosen, 7, n.input(1)?.element)
}

fn gemm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (lhs, alpha) = (n.input(0)?, n.float("alpha", 1.0)?);
    let [scale, zero] = parameters(e, n, [1, 2], lhs.element)?;
    let lhs = centred(e, (lhs, Some(&zero)), 0)?;
    let rhs = centred(e, (n.input(3)?, n.optional(5)), usize::from(!n.flag("transB", false)?))?;
    let sums = transposed_product(e, n, &lhs, &rhs, SUMS)?;
    let sums = plus(e, sums, n.optional(6))?;
    let scales = along(e, n.float_input(4)?, &sums, sums.rank() - 1)?;
    let mut factors = e.formula(&[&scale, &scales], Element::F32, |x| x[0] * x[1] * alpha)?;
    if n.optional(7).is_none() {
        return e.formula(&[&sums, &factors], Element::F32, |x| x[0] * x[1]);
    }
    let [scale, zero] = parameters(e, n, [7, 8], BYTE)?;
    factors = e.formula(&[&factors, &scale], Element::F32, |x| x[0] / x[1])?;
    let scaled = e.formula(&[&sums, &factors], Element::F32, |x| x[0] * x[1])?;
    rounded(e, &scaled, &zero)
}

/// A matrix product of integers as floats. The scales broadcast against it.
pub fn float_product(
    e: &mut Emitter,
    lhs: Operand,
    rhs: Operand,
    scales: [&Tensor; 2],
    bias: Option<&Tensor>,
) -> Result<Tensor> {
    let sums = integer_product(e, lhs, rhs)?;
    let mut fitted = |scale: &Tensor| if scale.count().is(1) { e.reshape(scale, &[]) } else { scale.clone() };
    let (rows, columns, element) = (fitted(scales[0]), fitted(scales[1]), scales[0].element);
    ensure!(rows.rank().max(columns.rank()) <= sums.rank(), "its scales have more dimensions than the product");
    let result = e.formula(&[&sums, &rows, &columns], element.widened(), |x| x[0] * (x[1] * x[2]))?;
    let result = plus(e, result, bias)?;
    e.cast(&result, element)
}
