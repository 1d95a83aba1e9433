//! Norms with the sums or the embeddings that come before them.

use super::quantized::parameters;
use super::{OnnxOp, op, op_with_outputs, plus, with_channels};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure};
use crate::onnx::ops::activation::sigmoid;
use crate::onnx::ops::convolution::per_channel;
use crate::onnx::ops::dequantized::gather;
use crate::onnx::ops::normalization::{rms_normalize, standardize, trailing_axes};
use crate::onnx::ops::quantization::dequantize;
use crate::onnx::ops::rearrange::share;
use tilery_dialects::arith::ArithBuilder;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    // ONNX Runtime writes this one into the default domain.
    op_with_outputs("SimplifiedLayerNormalization", simplified_norm).in_domain("").with("axis epsilon stash_type"),
    op_with_outputs("SkipLayerNormalization", skip_norm).with("epsilon"),
    op_with_outputs("SkipSimplifiedLayerNormalization", skip_simplified_norm).with("epsilon"),
    op_with_outputs("EmbedLayerNormalization", |e, n| embed(e, n, n.optional(8), |_, _, floats| Ok(floats)))
        .with("epsilon mask_index_type"),
    op_with_outputs("QEmbedLayerNormalization", |e, n| {
        embed(e, n, None, |e, index, codes| {
            let [scale, zero] = parameters(e, n, [index + 6, index + 11], codes.element)?;
            dequantize(e, &codes, &scale, &zero, Element::F32)
        })
    })
    .with("epsilon"),
    op("GroupNorm", |e, n| group_norm(e, n, n.float_input(0)?)).with("activation channels_last epsilon groups"),
    op_with_outputs("SkipGroupNorm", skip_group_norm).with("activation channels_last epsilon groups"),
];

const DEFAULT_EPSILON: f32 = 1e-12;
const I32: Element = Element::Signed(32);

fn simplified_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (x, scale) = (n.float_input(0)?, n.float_input(1)?);
    let [result, inverses] = rms_normalize(e, n.float("epsilon", 1e-5)?, x, &trailing_axes(n)?, scale)?;
    Ok(vec![result, e.cast(&inverses, n.element("stash_type")?.unwrap_or(Element::F32))?])
}

/// The input, the skipped tensor and the bias at `bias` together, in the widened type.
fn skip_sum(e: &mut Emitter, n: &Node, bias: usize) -> Result<Tensor> {
    let x = n.float_input(0)?;
    ensure!(x.rank() > 0, "it cannot normalize a scalar");
    let sum = e.formula(&[x, n.float_input(1)?], x.element.widened(), |x| x[0] + x[1])?;
    plus(e, sum, n.optional(bias))
}

fn skip_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (sum, element, epsilon) = (skip_sum(e, n, 4)?, n.input(0)?.element, n.float("epsilon", DEFAULT_EPSILON)?);
    let parameters: Vec<&Tensor> = [n.input(2)?].into_iter().chain(n.optional(3)).collect();
    let [result, means, inverses] = standardize(e, epsilon, &sum, &[sum.rank() - 1], &parameters)?;
    Ok(vec![e.cast(&result, element)?, means, inverses, e.cast(&sum, element)?])
}

fn skip_simplified_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (sum, element, epsilon) = (skip_sum(e, n, 3)?, n.input(0)?.element, n.float("epsilon", DEFAULT_EPSILON)?);
    let [result, inverses] = rms_normalize(e, epsilon, &sum, &[sum.rank() - 1], n.float_input(2)?)?;
    let means = e.zeros(inverses.element, &inverses.dims);
    Ok(vec![e.cast(&result, element)?, means, inverses, e.cast(&sum, element)?])
}

/// `floats` converts what was read from the input of a given number.
fn embed(
    e: &mut Emitter,
    n: &Node,
    positions: Option<&Tensor>,
    floats: impl Fn(&mut Emitter, usize, Tensor) -> Result<Tensor>,
) -> Result<Vec<Tensor>> {
    let tokens = n.input(0)?;
    ensure!(tokens.rank() == 2, "its tokens need a batch and positions");
    let rows = |e: &mut Emitter, index: usize, numbers: Option<&Tensor>| {
        let (table, length) = (n.input(index)?, &tokens.dims[1]);
        ensure!(table.rank() == 2, "its embeddings need 2 dimensions");
        let rows = match numbers {
            Some(numbers) => gather(e, table, numbers, 0)?,
            None => {
                e.require_at_most(length, &table.dims[0], "there are more tokens than embeddings of positions")?;
                e.narrow(table, 0, 0.into(), length.clone())
            }
        };
        floats(e, index, rows)
    };
    let mut parts = vec![rows(e, 2, Some(tokens))?, rows(e, 3, positions)?];
    if let Some(segments) = n.optional(1) {
        let segments = e.require_shape(segments, &tokens.dims, "the segments")?;
        parts.push(rows(e, 4, Some(&segments))?);
    }
    let (element, parts) = (parts[0].element, Vec::from_iter(&parts));
    ensure!(element.is_float(), "its embeddings must hold floats, not {element}");
    let sum = e.formula(&parts, element.widened(), |x| x[1..].iter().fold(x[0], |sum, &part| sum + part))?;
    let (scale, bias) = (floats(e, 5, n.input(5)?.clone())?, floats(e, 6, n.input(6)?.clone())?);
    let epsilon = n.float("epsilon", DEFAULT_EPSILON)?;
    let [result, ..] = standardize(e, epsilon, &sum, &[sum.rank() - 1], &[&scale, &bias])?;
    Ok(vec![e.cast(&result, element)?, unmasked_counts(e, n.optional(7), tokens)?, e.cast(&sum, element)?])
}

fn unmasked_counts(e: &mut Emitter, mask: Option<&Tensor>, tokens: &Tensor) -> Result<Tensor> {
    let Some(mask) = mask else { return Ok(e.zeros(I32, &tokens.dims[..1])) };
    let mask = e.require_shape(mask, &tokens.dims, "the mask")?;
    let ones = e.map(&[&mask], I32, |b, args| {
        let one = b.number(1.0, &mask.element.ty());
        let is_one = EQUAL.apply(b, mask.element, args[0], one);
        scalar::convert(b, is_one, Element::Bool, I32)
    })?;
    Ok(e.reduce(&ones, &[1], Reduction::SUM))
}

fn group_norm(e: &mut Emitter, n: &Node, x: &Tensor) -> Result<Tensor> {
    let (groups, epsilon) = (n.required_int("groups")?, n.float("epsilon", 1e-5)?);
    ensure!((1..1 << 31).contains(&groups), "it cannot have {groups} groups");
    ensure!(x.rank() >= 2, "its input needs a batch and channels");
    let result = with_channels(e, x, n.flag("channels_last", true)?, |e, x| {
        let parts = [groups.into(), share(e, &x.dims[1], groups, "the number of channels")?];
        let grouped = e.regroup(&x, 1..2, &parts);
        let mut parameter =
            |index, name| per_channel(e, n.input(index)?, &x, 1, name).map(|values| e.regroup(&values, 0..1, &parts));
        let (scale, bias) = (parameter(1, "the scale")?, parameter(2, "the bias")?);
        let [result, ..] = standardize(e, epsilon, &grouped, &Vec::from_iter(2..grouped.rank()), &[&scale, &bias])?;
        Ok(e.reshape(&result, &x.dims))
    })?;
    if n.flag("activation", false)? { e.formula(&[&result], x.element, |x| x[0] * sigmoid(x[0])) } else { Ok(result) }
}

fn skip_group_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (x, skip) = (n.float_input(0)?, n.float_input(3)?);
    ensure!(x.rank() == 4 && n.flag("channels_last", true)?, "it needs 4 dimensions, with the channels last");
    let skip = if skip.rank() == 2 { e.with_unit_axes(skip, &[1, 2]) } else { skip.clone() };
    let sum = plus(e, x.clone(), Some(&skip))?;
    let sum = plus(e, sum, n.optional(4))?;
    Ok(vec![group_norm(e, n, &sum)?, sum])
}
