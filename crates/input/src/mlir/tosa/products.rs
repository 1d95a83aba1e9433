//! Matrix products and convolutions. Convolutions are built channels-first, as ONNX's are; the choice of layouts
//! cancels the transposes.

use super::operator::Operator;
use super::quantized::widen;
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, SUB, convert};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use crate::onnx::ops::convolution::slide_filters;
use crate::onnx::ops::transposed_convolution::spread_filters;
use crate::onnx::ops::window::Slide;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

pub(super) fn channels_first(e: &mut Emitter, x: &Tensor) -> Tensor {
    e.transpose(x, &[0, x.rank() - 1].into_iter().chain(1..x.rank() - 1).collect::<Vec<_>>())
}

pub(super) fn channels_last(e: &mut Emitter, x: &Tensor) -> Tensor {
    e.transpose(x, &[0].into_iter().chain(2..x.rank()).chain([1]).collect::<Vec<_>>())
}

/// `x` without its zero point. Bytes become 16-bit integers, which contractions multiply fastest.
pub(super) fn centred(e: &mut Emitter, x: &Tensor, zero: &Tensor) -> Result<Tensor> {
    let is_small = x.element.bits() <= 8;
    if x.element.is_float() || (!is_small && e.single_number(zero) == Some(0.0)) {
        return Ok(x.clone());
    }
    let wide = if is_small { Element::Signed(16) } else { widen(x.element) };
    e.map(&[x, zero], wide, |b, args| {
        let [value, zero] = [args[0], args[1]].map(|arg| convert(b, arg, x.element, wide));
        SUB.apply(b, wide, value, zero)
    })
}

/// The two factors without their zero points, which are the last operands, and the type of their sums.
fn factors(e: &mut Emitter, o: &Operator) -> Result<([Tensor; 2], Element)> {
    let (element, first_zero) = (o.element()?, o.tensors.len() - 2);
    let mut factor = |side: usize| {
        let (x, zero) = (&o.tensors[side], o.zero_point(e, first_zero + side)?);
        ensure!(x.element.is_float() == element.is_float(), "it cannot make {element} of {}", x.element);
        centred(e, x, &zero)
    };
    let sums = match element {
        Element::Float(_) => element.widened(),
        _ => Element::Signed(element.bits().next_power_of_two().max(32)),
    };
    Ok(([factor(0)?, factor(1)?], sums))
}

/// Only a batch size that is fixed as 1 is broadcast.
pub(super) fn matmul(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let (sides, element) = factors(e, o)?;
    let outer = sides[0].rank().max(sides[1].rank()) - 2;
    let (rows, columns, depth) = (outer, outer + 1, outer + 2);
    let inner = [[rows, depth], if o.name == "matmul" { [depth, columns] } else { [columns, depth] }];
    let loops = [0, 1].map(|side| (outer + 2 - sides[side].rank()..outer).chain(inner[side]).collect::<Vec<_>>());
    let axes = |side: usize| loops[side].iter().copied().zip(&sides[side].dims);
    let is_broadcast = |dim: usize, size: &Size| dim < outer && size.is(1);
    let mut sizes: Vec<Option<Size>> = vec![None; depth + 1];
    for (dim, size) in axes(0).chain(axes(1)).filter(|&(dim, size)| !is_broadcast(dim, size)) {
        let what = if dim < outer { "the batch sizes" } else { "the sizes that it sums over" };
        sizes[dim] = Some(e.require_equal(sizes[dim].as_ref().unwrap_or(size), size, what)?);
    }
    let read = |(dim, size): (usize, &Size)| match is_broadcast(dim, size) && sizes[dim].is_some() {
        true => AffineExpr::constant(0),
        false => AffineExpr::dim(dim),
    };
    let factors = [0, 1].map(|side| (&sides[side], axes(side).map(read).collect()));
    let dims: Vec<Size> = sizes[..depth].iter().map(|size| size.clone().unwrap_or(1.into())).collect();
    let sums = e.contract(factors, &dims, 1, element);
    e.cast(&sums, o.element()?)
}

/// How a window of `taps` slides over `x`, which is channels-first.
pub(super) fn slides(e: &mut Emitter, o: &Operator, x: &Tensor, taps: &[i64]) -> Result<Vec<Slide>> {
    let slide = |(axis, size): (usize, &Size)| {
        let (stride, dilation) = (o.list("stride")[axis], o.list("dilation").get(axis).copied().unwrap_or(1));
        let [low, high]: [Size; 2] = [0, 1].map(|side| o.list("pad")[2 * axis + side].into());
        let mut slide = Slide { taps: taps[axis], stride, dilation, low, high, overhang: 0.into(), steps: 0.into() };
        let room = size + &slide.low + &slide.high - slide.span();
        e.require_at_most(
            &0.into(),
            &room,
            &format!("its window, {} wide, does not fit into its input", slide.span()),
        )?;
        slide.steps = e.floor_div(&room, stride) + 1;
        Ok(slide)
    };
    x.dims[2..].iter().enumerate().map(slide).collect()
}

fn fixed_taps(sizes: &[Size]) -> Result<Vec<i64>> {
    let taps = sizes.iter().map(|size| size.as_constant().filter(|taps| (1..1 << 31).contains(taps)));
    let Some(taps) = taps.collect() else { bail!("the size of its kernel must be fixed, and not zero") };
    Ok(taps)
}

/// `x` channels-first, with as many channels as the weights have.
fn image(e: &mut Emitter, x: &Tensor, channels: &Size) -> Result<Tensor> {
    let mut dims = x.dims.clone();
    dims[x.rank() - 1] = e.require_equal(&dims[x.rank() - 1], channels, "the input's and the weights' channels")?;
    let x = e.tensor(x.value, x.element, dims);
    Ok(channels_first(e, &x))
}

/// Adds the bias to sums that are channels-first, and gives them the result's layout and type.
fn finish(e: &mut Emitter, o: &Operator, sums: &Tensor) -> Result<Tensor> {
    let (sums, mut bias) = (channels_last(e, sums), o.tensors[2].clone());
    if !bias.dims[0].is(1) {
        bias = e.require_shape(&bias, &sums.dims[sums.rank() - 1..], "the bias")?;
    }
    let bias = e.cast(&bias, sums.element)?;
    let biased = e.combine(ADD, &sums, &bias)?;
    e.cast(&biased, o.element()?)
}

pub(super) fn convolution(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let ([x, weights], element) = factors(e, o)?;
    let (x, weights, groups) = if o.name == "depthwise_conv2d" {
        let Some(groups @ 1..) = weights.dims[2].as_constant() else {
            bail!("its weights need a fixed number of channels")
        };
        let by_filter = e.transpose(&weights, &[2, 3, 0, 1]);
        let by_filter = e.regroup(&by_filter, 0..2, &[Size::product(&by_filter.dims[..2]), 1.into()]);
        (image(e, &x, &groups.into())?, by_filter, groups)
    } else {
        (image(e, &x, &weights.dims[weights.rank() - 1])?, channels_first(e, &weights), 1)
    };
    let slides = slides(e, o, &x, &fixed_taps(&weights.dims[2..])?)?;
    let sums = slide_filters(e, &x, &weights, groups, &slides, element);
    finish(e, o, &sums)
}

pub(super) fn transposed_convolution(e: &mut Emitter, o: &Operator) -> Result<Tensor> {
    let ([x, weights], element) = factors(e, o)?;
    let (x, taps) = (image(e, &x, &weights.dims[3])?, fixed_taps(&weights.dims[1..3])?);
    let slide = |axis: usize| {
        let (stride, [before, after]) = (o.list("stride")[axis], [0, 1].map(|side| o.list("out_pad")[2 * axis + side]));
        let steps = (x.dims[2 + axis].clone() - 1) * stride + (taps[axis] + before + after);
        Slide {
            taps: taps[axis],
            stride,
            dilation: 1,
            low: (-before).into(),
            high: 0.into(),
            overhang: 0.into(),
            steps,
        }
    };
    let slides = [0, 1].map(slide);
    e.require_sizes(&slides.each_ref().map(|slide| slide.steps.clone()))?;
    let by_channel = e.transpose(&weights, &[3, 0, 1, 2]);
    let sums = spread_filters(e, &x, &by_channel, 1, &slides, element)?;
    finish(e, o, &sums)
}
