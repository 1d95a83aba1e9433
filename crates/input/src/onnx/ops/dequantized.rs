//! Ops that look through `DequantizeLinear`, so that the weights of a QDQ model stay integers.

use super::gather;
use super::quantization::{SUMS, along, as_bytes, centred, dequantize, is_small_integer};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Quantized, Tensor, is_weight};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{Ir, Result, Value};

/// So many products of differences of bytes always fit 32 bits.
const MOST_PRODUCTS: i64 = i32::MAX as i64 / (255 * 255);
/// Weights may be quantized, and moved about, by the graph itself.
const LONGEST_DERIVATION: usize = 4;

/// The axis of a product that only its weights have: where it is in those, and how far from the end of the result.
pub struct Columns {
    pub of_weights: usize,
    pub from_end: usize,
}

/// The sums of products that `multiply` builds, in the data's widened type. Where the data and the weights are both
/// dequantized, and no scale varies within a sum, their integers are multiplied instead.
pub fn sums(
    e: &mut Emitter,
    data: &Tensor,
    weights: &Tensor,
    columns: Option<Columns>,
    multiply: impl FnOnce(&mut Emitter, &Tensor, &Tensor, Element) -> Result<Tensor>,
) -> Result<Tensor> {
    let element = data.element.widened();
    let Some((columns, [lhs, rhs])) =
        columns.and_then(|columns| integer_factors(e, data, weights, &columns).map(|factors| (columns, factors)))
    else {
        return multiply(e, data, weights, element);
    };
    let mut differences = |Quantized { codes, zero, .. }: &Quantized, like: &Tensor| {
        let codes = as_bytes(e, codes);
        let (codes, zero) = (e.tensor(codes.value, codes.element, like.dims.clone()), flat(e, zero));
        let (codes, zero) = (e.cast(&codes, byte_like(codes.element))?, e.cast(&zero, byte_like(codes.element))?);
        centred(e, (&codes, Some(&zero)), columns.of_weights)
    };
    let (data, weights) = (differences(&lhs, data)?, differences(&rhs, weights)?);
    let sums = multiply(e, &data, &weights, SUMS)?;
    let scales = flat(e, &rhs.scale);
    let factors = e.formula(&[&lhs.scale, &scales], element, |x| x[0] * x[1])?;
    let factors = along(e, &factors, &sums, sums.rank().saturating_sub(columns.from_end))?;
    e.formula(&[&sums, &factors], element, |x| x[0] * x[1])
}

fn byte_like(integers: Element) -> Element {
    if matches!(integers, Element::Signed(_)) { Element::Signed(8) } else { Element::Unsigned(8) }
}

fn flat(e: &mut Emitter, values: &Tensor) -> Tensor {
    e.reshape(values, &values.dims[..values.rank().min(1)])
}

fn integer_factors(e: &Emitter, data: &Tensor, weights: &Tensor, columns: &Columns) -> Option<[Quantized; 2]> {
    let (lhs, rhs) = (e.dequantized.get(&data.value)?, e.dequantized.get(&weights.value)?);
    let others = weights.dims.iter().enumerate().filter(|(axis, _)| *axis != columns.of_weights);
    let is_per_column = |values: &Tensor| values.rank() == 0 || values.rank() + columns.of_weights == weights.rank();
    // The integer kernels are fast only on weights that are packed beforehand.
    let suits = [lhs, rhs].iter().all(|factor| is_small_integer(factor.codes.element))
        && [&lhs.scale, &lhs.zero].iter().all(|values| values.rank() == 0)
        && [&rhs.scale, &rhs.zero].into_iter().all(is_per_column)
        && Size::product(others.map(|(_, size)| size)).as_constant()? <= MOST_PRODUCTS
        && is_fixed(&e.b, rhs.codes.value, LONGEST_DERIVATION);
    suits.then(|| [lhs.clone(), rhs.clone()])
}

fn is_fixed(ir: &Ir, value: Value, depth: usize) -> bool {
    let is_derived = |op| {
        let mut inputs = ir.operands(op).iter().copied().chain(ir.captures(op));
        ir.is(op, &tensor::EMPTY) || (depth > 0 && inputs.all(|input| is_fixed(ir, input, depth - 1)))
    };
    ir.constant_of(value).is_some() || is_weight(ir, value) || ir.producer(value).is_some_and(is_derived)
}

/// Gathers from a dequantized table by dequantizing only what is gathered.
pub fn gather(e: &mut Emitter, table: &Tensor, indices: &Tensor, axis: usize) -> Result<Tensor> {
    let Some(Quantized { codes, scale, zero }) = e.dequantized.get(&table.value).cloned() else {
        return gather::gather(e, table, indices, axis);
    };
    let codes = e.tensor(codes.value, codes.element, table.dims.clone());
    let codes = gather::gather(e, &codes, indices, axis)?;
    let mut gathered = |values: Tensor| match (axis + values.rank()).checked_sub(table.rank()) {
        Some(0) => gather::gather(e, &values, indices, 0),
        Some(unit) => Ok(e.regroup(&values, unit..unit + 1, &vec![1.into(); indices.rank()])),
        None => Ok(values),
    };
    let (scale, zero) = (gathered(scale)?, gathered(zero)?);
    dequantize(e, &codes, &scale, &zero, table.element)
}
