//! Conversions between floats and scaled integers, and products of 8-bit integers with exact 32-bit sums.

use super::convolution::{self, convolve, per_channel, with_bias};
use super::matmul::product;
use super::narrowing::to_small_float;
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL, SUB};
use crate::onnx::emit::{Emitter, Quantized, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::math;
use tilery_ir::{AffineExpr, Blob, Dense, Result};

pub const OPS: &[OnnxOp] = &[
    op("QuantizeLinear", 10, quantize_linear).with("axis block_size output_dtype precision saturate"),
    op("DequantizeLinear", 10, dequantize_linear).with("axis block_size output_dtype"),
    op_with_outputs("DynamicQuantizeLinear", 11, |e, n| dynamic_quantize(e, n.float_input(0)?).map(Vec::from)),
    op("MatMulInteger", 10, |e, n| integer_product(e, (n.input(0)?, n.optional(2)), (n.input(1)?, n.optional(3)))),
    op("QLinearMatMul", 10, quantized_matmul),
    op("ConvInteger", 10, |e, n| integer_convolution(e, n, (n.input(0)?, n.optional(2)), (n.input(1)?, n.optional(3))))
        .with(convolution::ATTRIBUTES),
    op("QLinearConv", 10, quantized_convolution).with(convolution::ATTRIBUTES),
];

pub const BYTE: Element = Element::Unsigned(8);
pub const SUMS: Element = Element::Signed(32);

/// Shapes a scale or zero point, which is for the whole of `x` or for each position along `axis`, to broadcast.
pub fn along(e: &mut Emitter, values: &Tensor, x: &Tensor, axis: usize) -> Result<Tensor> {
    if values.count().is(1) {
        return Ok(e.reshape(values, &[]));
    }
    ensure!(axis < x.rank(), "it needs one scale and one zero point");
    per_channel(e, values, x, axis, "a scale or zero point")
}

/// Gives each element of `x` the scale or zero point of its block along `axis`.
pub fn blocked(e: &mut Emitter, values: &Tensor, x: &Tensor, axis: usize, block: i64) -> Result<Tensor> {
    ensure!((1..1 << 31).contains(&block), "the block size cannot be {block}");
    let mut dims = x.dims.clone();
    dims[axis] = e.ceil_div(&dims[axis], &block.into());
    let values = e.require_shape(values, &dims, "a scale or zero point")?;
    let read = |other| if other == axis { AffineExpr::dim(other).floor_div(block) } else { AffineExpr::dim(other) };
    Ok(e.view(&values, &x.dims, (0..x.rank()).map(read)))
}

/// The scale and the zero point of `QuantizeLinear` or `DequantizeLinear`, shaped to broadcast.
fn parameters(e: &mut Emitter, n: &Node, zero: &Tensor) -> Result<[Tensor; 2]> {
    let (x, block) = (n.input(0)?, n.int("block_size", 0)?);
    let shaped = |e: &mut Emitter, values: &Tensor| match block {
        _ if values.count().is(1) => Ok(e.reshape(values, &[])),
        0 => along(e, values, x, n.axis(1, x.rank())?),
        _ => blocked(e, values, x, n.axis(1, x.rank())?, block),
    };
    Ok([shaped(e, n.float_input(1)?)?, shaped(e, zero)?])
}

/// Divides by the scale, rounds to even, adds the zero point and saturates to its type.
pub fn quantize(e: &mut Emitter, x: &Tensor, scale: &Tensor, zero: &Tensor) -> Result<Tensor> {
    let (lowest, highest) = match zero.element {
        Element::Signed(bits @ ..=16) => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
        Element::Unsigned(bits @ ..=16) => (0, (1 << bits) - 1),
        other => bail!("it cannot quantize to {other}"),
    };
    e.formula(&[x, scale, zero], zero.element, |x| {
        ((x[0] / x[1]).apply(&math::ROUNDEVEN) + x[2]).max(f64::from(lowest)).min(f64::from(highest))
    })
}

/// Quantizes what is scaled already.
pub fn rounded(e: &mut Emitter, x: &Tensor, zero: &Tensor) -> Result<Tensor> {
    let one = e.number(1.0, x.element);
    quantize(e, x, &one, zero)
}

fn quantize_linear(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let element = n.element("output_dtype")?.unwrap_or(BYTE);
    let zero = n.optional(2).cloned().unwrap_or_else(|| e.number(0.0, element));
    let (x, [scale, zero]) = (n.input(0)?, parameters(e, n, &zero)?);
    let precision = n.element("precision")?.unwrap_or(scale.element);
    ensure!(precision.is_float(), "it cannot divide in {precision}");
    let precision = if precision.bits() == 16 { precision } else { precision.widened() };
    if let Element::Float(kind) = zero.element
        && kind.is_small()
    {
        let quotients = e.formula(&[x, &scale], precision, |x| x[0] / x[1])?;
        let shifted =
            e.formula(&[&quotients, &zero], precision.widened(), |x| x[1].when(EQUAL, 0.0, x[0], x[0] + x[1]))?;
        return to_small_float(e, n, &shifted, kind);
    }
    if precision == precision.widened() {
        return quantize(e, x, &scale, &zero);
    }
    let quotients = e.formula(&[x, &scale], precision, |x| x[0] / x[1])?;
    rounded(e, &quotients, &zero)
}

/// The scale and the zero point broadcast against `x`.
pub fn dequantize(e: &mut Emitter, x: &Tensor, scale: &Tensor, zero: &Tensor, element: Element) -> Result<Tensor> {
    e.formula(&[x, zero, scale], element, |x| (x[0] - x[1]) * x[2])
}

/// Constant integers of less than a byte as bytes. Narrower constants are unpacked only when a module is loaded, which
/// is too late to pack them for a product's kernel.
pub fn as_bytes(e: &mut Emitter, x: &Tensor) -> Tensor {
    let (element, sign) = match x.element {
        Element::Signed(bits @ ..8) => (Element::Signed(8), 1u8 << (bits - 1)),
        Element::Unsigned(..8) => (BYTE, 0),
        _ => return x.clone(),
    };
    let Some(dense) = e.dense(x) else { return x.clone() };
    let bytes: Vec<u8> = dense.data().iter().map(|byte| (byte ^ sign).wrapping_sub(sign)).collect();
    let wide = Dense::new(dense.ty().with_element(element.ty()), Blob::new(bytes));
    e.constant(element, wide.expect("each element had a byte already"))
}

fn dequantize_linear(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let zero = n.optional(2).cloned().unwrap_or_else(|| e.number(0.0, x.element));
    ensure!(zero.element == x.element, "its input is {}, but its zero point is {}", x.element, zero.element);
    let (codes, zero) = (if x.rank() == 2 { as_bytes(e, x) } else { x.clone() }, as_bytes(e, &zero));
    let [scale, zero] = parameters(e, n, &zero)?;
    let element =
        n.element("output_dtype")?.unwrap_or(if scale.element.bits() < 16 { Element::F32 } else { scale.element });
    ensure!(element.is_float(), "it cannot dequantize to {element}");
    let result = dequantize(e, &codes, &scale, &zero, element)?;
    if n.int("block_size", 0)? == 0 {
        e.dequantized.insert(result.value, Quantized { codes: x.clone(), scale, zero });
    }
    Ok(result)
}

/// The bytes, their scale and their zero point.
pub fn dynamic_quantize(e: &mut Emitter, x: &Tensor) -> Result<[Tensor; 3]> {
    let axes: Vec<usize> = (0..x.rank()).collect();
    let (least, greatest) = (e.reduce(x, &axes, Reduction::MIN), e.reduce(x, &axes, Reduction::MAX));
    let scale = e.formula(&[&least, &greatest], Element::F32, |x| {
        let range = x[1].max(0.0) - x[0].min(0.0);
        range.when(EQUAL, 0.0, 1.0, range / 255.0)
    })?;
    let zero = e.formula(&[&least, &scale], BYTE, |x| (-x[0].min(0.0) / x[1]).min(255.0).apply(&math::ROUNDEVEN))?;
    Ok([quantize(e, x, &scale, &zero)?, scale, zero])
}

pub fn is_small_integer(element: Element) -> bool {
    matches!(element, Element::Signed(..=8) | Element::Unsigned(..=8))
}

/// An 8-bit tensor, and its zero point if it has one.
pub type Operand<'t> = (&'t Tensor, Option<&'t Tensor>);

/// The differences from the zero point, which fit 16 bits. A list of zero points runs along `axis`.
pub fn centred(e: &mut Emitter, (x, zero): Operand, axis: usize) -> Result<Tensor> {
    const WIDE: Element = Element::Signed(16);
    ensure!(is_small_integer(x.element), "its operands must be 8-bit integers, not {}", x.element);
    let Some(zero) = zero else { return e.cast(x, WIDE) };
    ensure!(zero.element == x.element, "an operand is {}, but its zero point is {}", x.element, zero.element);
    let zero = if zero.rank() > 1 { zero.clone() } else { along(e, zero, x, axis)? };
    e.map(&[x, &zero], WIDE, |b, args| {
        let [value, zero] = [args[0], args[1]].map(|arg| scalar::convert(b, arg, x.element, WIDE));
        SUB.apply(b, WIDE, value, zero)
    })
}

pub fn integer_product(e: &mut Emitter, lhs: Operand, rhs: Operand) -> Result<Tensor> {
    let lhs = centred(e, lhs, lhs.0.rank().saturating_sub(2))?;
    let rhs = centred(e, rhs, rhs.0.rank().saturating_sub(1))?;
    product(e, &lhs, &rhs, SUMS)
}

fn integer_convolution(e: &mut Emitter, n: &Node, x: Operand, weights: Operand) -> Result<Tensor> {
    let (x, weights) = (centred(e, x, 1)?, centred(e, weights, 0)?);
    convolve(e, n, &x, &weights, SUMS)
}

/// Quantizes sums of products, whose factors have the given scales, by the node's inputs 6 and 7.
fn requantize(e: &mut Emitter, n: &Node, sums: &Tensor, scales: [&Tensor; 2]) -> Result<Tensor> {
    let (scale, zero) =
        (e.single(n.float_input(6)?, "the result's scale")?, e.single(n.input(7)?, "the result's zero point")?);
    let factors = e.formula(&[scales[0], scales[1], &scale], Element::F32, |x| x[0] * x[1] / x[2])?;
    let scaled = e.formula(&[sums, &factors], Element::F32, |x| x[0] * x[1])?;
    rounded(e, &scaled, &zero)
}

fn quantized_matmul(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let sums = integer_product(e, (n.input(0)?, n.optional(2)), (n.input(3)?, n.optional(5)))?;
    let mut scale = |index, from_end: usize| match n.float_input(index)? {
        scale if scale.rank() > 1 => Ok(scale.clone()),
        scale => along(e, scale, &sums, sums.rank().saturating_sub(from_end)),
    };
    let (rows, columns) = (scale(1, 2)?, scale(4, 1)?);
    requantize(e, n, &sums, [&rows, &columns])
}

fn quantized_convolution(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let sums = integer_convolution(e, n, (n.input(0)?, n.optional(2)), (n.input(3)?, n.optional(5)))?;
    let sums = with_bias(e, sums, n.optional(8))?;
    let (input, filters) = (e.single(n.float_input(1)?, "the input's scale")?, along(e, n.float_input(4)?, &sums, 1)?);
    requantize(e, n, &sums, [&input, &filters])
}
