//! Reductions over sliding windows.

use super::reduction::mean;
use super::window::{self, Slide};
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, DIV, EQUAL, UNEQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::Generic;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{math, tensor};
use tilery_ir::{AffineExpr, AffineMap, Error, Result};

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("MaxPool", 1, max_pool)
        .with("auto_pad ceil_mode dilations kernel_shape pads storage_order strides"),
    op("AveragePool", 1, average_pool)
        .with("auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides")
        .limited("`count_include_pad` never counts what `ceil_mode` adds, and is refused if that is dilated."),
    op("LpPool", 2, |e, n| {
        let slides = slides(e, n)?;
        norm(e, n, |e, powers, _| pool(e, powers, &slides, Reduction::SUM))
    })
    .with("auto_pad ceil_mode dilations kernel_shape p pads strides"),
    op("GlobalMaxPool", 1, |e, n| {
        let (x, axes) = (n.input(0)?, spatial_axes(n)?);
        let greatest = e.reduce(x, &axes, Reduction::MAX);
        let greatest = e.with_unit_axes(&greatest, &axes);
        e.cast(&greatest, x.element)
    }),
    op("GlobalAveragePool", 1, |e, n| {
        let means = mean(e, n.float_input(0)?, &spatial_axes(n)?)?;
        e.cast(&means, n.input(0)?.element)
    }),
    op("GlobalLpPool", 2, |e, n| {
        norm(e, n, |e, powers, axes| {
            let sums = e.reduce(powers, axes, Reduction::SUM);
            e.with_unit_axes(&sums, axes)
        })
    })
    .with("p"),
    op("LRN", 1, local_response_norm).with("alpha beta bias size"),
];

fn spatial_axes(n: &Node) -> Result<Vec<usize>> {
    Ok((2..2 + window::spatial_rank(n.input(0)?)?).collect())
}

fn slides(e: &mut Emitter, n: &Node) -> Result<Vec<Slide>> {
    let (x, taps) = (n.input(0)?, n.ints("kernel_shape")?.ok_or_else(|| missing("kernel_shape"))?);
    ensure!(taps.len() == window::spatial_rank(x)?, "a kernel of {taps:?} does not suit {} dimensions", x.rank());
    window::slides(e, n, x, &taps)
}

/// Reduces windows along the last axes, in the widened type. An empty tensor gives the loops over taps their sizes.
pub fn pool(e: &mut Emitter, x: &Tensor, slides: &[Slide], Reduction(operator, neutral): Reduction) -> Tensor {
    let (rank, outer, element) = (x.rank(), x.rank() - slides.len(), x.element.widened());
    let (padding, start) = (e.b.constant(neutral(x.element)), e.b.constant(neutral(element)));
    let padded = window::padded(e, x, slides, padding);
    let dims: Vec<Size> = x.dims[..outer].iter().chain(slides.iter().map(|slide| &slide.steps)).cloned().collect();
    let taps = tensor::empty(&mut e.b, &slides.iter().map(|slide| slide.taps.into()).collect::<Vec<_>>(), element.ty());
    let (start, loops) = (e.filled(start, element, &dims), rank + slides.len());
    let windows = slides.iter().enumerate().map(|(axis, slide)| slide.read(outer + axis, rank + axis));
    let generic = Generic::with_loops(rank, slides.len())
        .input(padded.value, AffineMap::new(loops, (0..outer).map(AffineExpr::dim).chain(windows)))
        .input(taps, AffineMap::projection(loops, rank..loops))
        .output(start.value, AffineMap::projection(loops, 0..rank));
    let value = generic.value(&mut e.b, |b, args| {
        let next = scalar::convert(b, args[0], x.element, element);
        operator.apply(b, element, args[2], next)
    });
    Tensor { value, ..start }
}

fn max_pool(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (x, slides) = (n.input(0)?, slides(e, n)?);
    let greatest = pool(e, x, &slides, Reduction::MAX);
    let mut results = vec![e.cast(&greatest, x.element)?];
    if n.wants_output(1) {
        let places = places_of(e, x, &slides, &results[0]);
        results.push(if n.flag("storage_order", false)? { in_column_order(e, &places, &x.dims[2..]) } else { places });
    }
    Ok(results)
}

/// Where in the flattened input each window first has its `greatest`.
fn places_of(e: &mut Emitter, x: &Tensor, slides: &[Slide], greatest: &Tensor) -> Tensor {
    let taps: Vec<Size> = slides.iter().map(|slide| slide.taps.into()).collect();
    e.fold_points([&greatest.dims, &taps], Element::I64, Reduction::MIN, |p| {
        let (mut at, tap) = (p.at[..x.rank()].to_vec(), &p.at[x.rank()..]);
        let best = p.element(greatest, &at);
        for (axis, slide) in slides.iter().enumerate() {
            at[2 + axis] = at[2 + axis] * slide.stride + tap[axis] * slide.dilation - p.size(&slide.low);
        }
        let (value, is_inside) =
            (p.element(x, &at), p.all((2..x.rank()).map(|axis| at[axis].is_within(p.size(&x.dims[axis])))));
        let is_best =
            p.flag(|b| EQUAL.apply(b, x.element, value, best)) | p.flag(|b| UNEQUAL.apply(b, x.element, value, value));
        (is_inside & is_best).int(p.flat(&at, &x.dims), i64::MAX).to(Element::I64)
    })
}

/// The same places, with the first of the spatial axes varying fastest.
fn in_column_order(e: &mut Emitter, places: &Tensor, spatial: &[Size]) -> Tensor {
    e.tabulate(&places.dims, Element::I64, |p| {
        let (mut rest, mut reversed) = (p.read_int(places, &p.at), p.int(0));
        for size in spatial.iter().rev().map(|size| p.size(size).with(&arith::MAXSI, 1)) {
            (rest, reversed) = (rest / size, reversed * size + rest % size);
        }
        (rest * p.size(&Size::product(spatial)) + reversed).to(Element::I64)
    })
}

fn average_pool(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, mut slides) = (n.float_input(0)?, slides(e, n)?);
    let sums = pool(e, x, &slides, Reduction::SUM);
    let mut counted = x.dims[2..].to_vec();
    for (size, slide) in counted.iter_mut().zip(&mut slides) {
        if n.flag("count_include_pad", false)? {
            refuse_if_disputed(slide)?;
            *size = std::mem::take(&mut slide.low) + std::mem::take(&mut slide.high) + &*size;
        }
    }
    let counts = if slides.iter().all(|slide| slide.low.is(0) && slide.high.is(0) && slide.overhang.is(0)) {
        e.number(slides.iter().map(|slide| slide.taps as f64).product(), sums.element)
    } else {
        let one = e.b.number(1.0, &sums.element.ty());
        let ones = e.filled(one, sums.element, &counted);
        pool(e, &ones, &slides, Reduction::SUM)
    };
    let means = e.combine(DIV, &sums, &counts)?;
    e.cast(&means, x.element)
}

/// ONNX's reference counts the overhang as padding, and ONNX Runtime does not. PyTorch, whose models these are,
/// settles it for ONNX Runtime, but has no dilated averages.
fn refuse_if_disputed(slide: &Slide) -> Result<()> {
    if slide.dilation == 1 || slide.overhang.is(0) {
        return Ok(());
    }
    let error =
        Error::new("runtimes disagree on whether count_include_pad counts what ceil_mode adds to dilated windows");
    Err(error.help("turn ceil_mode off and add its part to 'pads' to count it, or else turn count_include_pad off"))
}

/// The `p`-norms, given how to `sum` powers along the spatial axes.
fn norm(e: &mut Emitter, n: &Node, sum: impl FnOnce(&mut Emitter, &Tensor, &[usize]) -> Tensor) -> Result<Tensor> {
    let (x, p) = (n.float_input(0)?, n.int("p", 2)? as f64);
    let powers = e.formula(&[x], x.element.widened(), |x| x[0].apply(&math::ABSF).with(&math::POWF, p))?;
    let sums = sum(e, &powers, &spatial_axes(n)?);
    e.formula(&[&sums], x.element, |x| x[0].with(&math::POWF, 1.0 / p))
}

fn local_response_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, size) = (n.float_input(0)?, n.required_int("size")?);
    let (alpha, beta, bias) = (n.float("alpha", 0.0001)?, n.float("beta", 0.75)?, n.float("bias", 1.0)?);
    ensure!(x.rank() >= 2 && (1..1 << 31).contains(&size), "it needs channels, and a positive size");
    let slide = |(axis, steps): (usize, &Size)| {
        let taps = if axis == 1 { size } else { 1 };
        let (low, high) = (((taps - 1) / 2).into(), (taps / 2).into());
        Slide { taps, stride: 1, dilation: 1, low, high, overhang: 0.into(), steps: steps.clone() }
    };
    let squares = e.formula(&[x], x.element.widened(), |x| x[0] * x[0])?;
    let sums = pool(e, &squares, &x.dims.iter().enumerate().skip(1).map(slide).collect::<Vec<_>>(), Reduction::SUM);
    e.formula(&[x, &sums], x.element, |x| x[0] / (x[1] * (alpha / size as f64) + bias).with(&math::POWF, beta))
}
