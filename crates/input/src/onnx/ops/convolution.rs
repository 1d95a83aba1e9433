//! Convolutions of any rank, channels first.

use super::dequantized::{self, Columns};
use super::rearrange::share;
use super::window::{self, Slide};
use super::{OnnxOp, dilated, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::ADD;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

pub const ATTRIBUTES: &str = "auto_pad dilations group kernel_shape pads strides";

pub const FIXED_KERNEL: &str = "The size of the kernel must be fixed.";

pub const OPS: &[OnnxOp] = &[
    op("Conv", 1, conv).with(ATTRIBUTES).limited(FIXED_KERNEL),
    op_with_outputs("CausalConvWithState", 27, causal_conv).with("activation dilation"),
];

fn conv(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [x, weights] = n.pair()?;
    let filters = Some(Columns { of_weights: 0, from_end: x.rank().saturating_sub(1) });
    let sums = dequantized::sums(e, x, weights, filters, |e, x, weights, element| convolve(e, n, x, weights, element))?;
    let biased = with_bias(e, sums, n.optional(2))?;
    e.cast(&biased, x.element)
}

/// A depthwise convolution over the past samples and then the input, and the samples that the next call needs.
fn causal_conv(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let ([_, weights], x, dilation) = (n.pair()?, n.float_input(0)?, n.int("dilation", 1)?);
    ensure!(x.rank() == 3 && weights.rank() == 3, "its input and weights need 3 dimensions");
    ensure!((1..1 << 31).contains(&dilation), "the dilation cannot be {dilation}");
    let weights = e.require_shape(weights, &[x.dims[1].clone(), 1.into(), weights.dims[2].clone()], "the weights")?;
    e.require_at_most(&1.into(), &weights.dims[2], "its kernel must not be empty")?;
    let history = [x.dims[0].clone(), x.dims[1].clone(), (weights.dims[2].clone() - 1) * dilation];
    let past = match n.optional(3) {
        Some(past) => e.require_shape(past, &history, "the state")?,
        None => e.zeros(x.element, &history),
    };
    let past = e.cast(&past, x.element)?;
    let (samples, weights) = (e.concat(&[&past, x], 2)?, e.regroup(&weights, 1..2, &[]));
    let [batch, channel, step, tap] = [0, 1, 2, 3].map(AffineExpr::dim);
    let factors =
        [(&samples, vec![batch, channel.clone(), step + tap.clone() * dilation]), (&weights, vec![channel, tap])];
    let sums = e.contract(factors, &x.dims, 1, x.element.widened());
    let biased = with_bias(e, sums, n.optional(2))?;
    let result = match n.choice("activation", &["none", "silu", "swish"])? {
        "none" => e.cast(&biased, x.element)?,
        _ => e.formula(&[&biased], x.element, |x| x[0] / ((-x[0]).exp() + 1.0))?,
    };
    Ok(vec![result, e.narrow(&samples, 2, x.dims[2].clone(), history[2].clone())])
}

/// Shapes one value for each channel so that it broadcasts against `x`.
pub fn per_channel(e: &mut Emitter, values: &Tensor, x: &Tensor, axis: usize, name: &str) -> Result<Tensor> {
    let values = e.require_shape(values, &x.dims[axis..=axis], name)?;
    Ok(e.with_unit_axes(&values, &(1..x.rank() - axis).collect::<Vec<_>>()))
}

pub fn with_bias(e: &mut Emitter, sums: Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let Some(bias) = bias else { return Ok(sums) };
    let bias = per_channel(e, bias, &sums, 1, "the bias")?;
    let bias = e.cast(&bias, sums.element)?;
    e.combine(ADD, &sums, &bias)
}

/// The number of groups, and the weights with their window's sizes made static.
pub fn kernel(e: &mut Emitter, n: &Node, x: &Tensor, weights: &Tensor) -> Result<(i64, Tensor, Vec<i64>)> {
    let (rank, groups) = (window::spatial_rank(x)?, n.int("group", 1)?);
    ensure!(
        weights.rank() == x.rank(),
        "its input has {} dimensions, but its weights have {}",
        x.rank(),
        weights.rank()
    );
    ensure!((1..1 << 31).contains(&groups), "it cannot have {groups} groups");
    let own: Option<Vec<i64>> = weights.dims[2..].iter().map(Size::as_constant).collect();
    let Some(taps) = n.ints("kernel_shape")?.filter(|taps| taps.len() == rank).or(own) else {
        bail!("the size of its kernel must be fixed");
    };
    let dims: Vec<Size> = weights.dims[..2].iter().cloned().chain(taps.iter().map(|&taps| taps.into())).collect();
    Ok((groups, e.require_shape(weights, &dims, "the weights")?, taps))
}

/// The convolution that the node's attributes describe, with sums of `element`.
pub fn convolve(e: &mut Emitter, n: &Node, x: &Tensor, weights: &Tensor, element: Element) -> Result<Tensor> {
    let (groups, weights, taps) = kernel(e, n, x, weights)?;
    let mut dims = x.dims.clone();
    dims[1] =
        e.require_equal(&dims[1], &(weights.dims[1].clone() * groups), "the input's and the weights' channels")?;
    share(e, &weights.dims[0], groups, "the number of filters")?;
    let x = e.tensor(x.value, x.element, dims);
    let slides = window::slides(e, n, &x, &taps)?;
    if groups == 1 && dilated::is_mostly_padding(&x, &slides) {
        return dilated::sum_of_taps(e, &x, &weights, &slides, element);
    }
    Ok(slide_filters(e, &x, &weights, groups, &slides, element))
}

/// The loops are the batch, the group if there are several, the filter and the steps; then the channel and the taps.
pub fn slide_filters(
    e: &mut Emitter,
    x: &Tensor,
    weights: &Tensor,
    groups: i64,
    slides: &[Slide],
    element: Element,
) -> Tensor {
    let zero = e.b.number(0.0, &x.element.ty());
    let padded = window::padded(e, x, slides, zero);
    let group = Vec::from_iter((groups > 1).then(|| Size::from(groups)));
    let filters = [&group[..], &[e.floor_div(&weights.dims[0], groups)]].concat();
    let input = e.regroup(&padded, 1..2, &[&group[..], &weights.dims[1..2]].concat());
    let grouped_weights = e.regroup(weights, 0..1, &filters);

    let steps: Vec<Size> = slides.iter().map(|slide| slide.steps.clone()).collect();
    let dims = [&x.dims[..1], &filters, &steps].concat();
    let (filter_loop, channel_loop) = (filters.len(), dims.len());
    let windows =
        slides.iter().enumerate().map(|(axis, slide)| slide.read(filter_loop + 1 + axis, channel_loop + 1 + axis));
    let input_reads = (0..filter_loop).chain([channel_loop]).map(AffineExpr::dim).chain(windows).collect();
    let weight_reads =
        (1..=filter_loop).chain(channel_loop..=channel_loop + slides.len()).map(AffineExpr::dim).collect();
    let sums = e.contract([(&input, input_reads), (&grouped_weights, weight_reads)], &dims, 1 + slides.len(), element);
    e.regroup(&sums, 1..filter_loop + 1, &weights.dims[..1])
}
