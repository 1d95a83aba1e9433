//! Fourier transforms, and the windows and filter banks that go with them.

use super::axes::Axes;
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::point::{Int, Point};
use crate::onnx::emit::scalar::{AT_MOST, EQUAL, LESS, Real};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use std::f64::consts::TAU;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{linalg_ext, math};
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("DFT", 17, dft).with("axis inverse onesided"),
    op("STFT", 17, short_time).with("onesided"),
    op("HannWindow", 17, |e, n| cosine_window(e, n, &[0.5, -0.5])).with("output_datatype periodic"),
    op("HammingWindow", 17, hamming).with("alpha beta output_datatype periodic"),
    op("BlackmanWindow", 17, |e, n| cosine_window(e, n, &[0.42, -0.5, 0.08])).with("output_datatype periodic"),
    op("MelWeightMatrix", 17, mel_weights).with("output_datatype"),
];

/// The signal with a fixed number of parts, which is 1 if it is known to be real and else 2.
fn with_parts(e: &mut Emitter, x: &Tensor) -> Result<(Tensor, i64)> {
    const SHAPE: &str = "its signal must have an axis of time, and a last axis with a size of 1 or 2";
    let [.., _, parts] = &x.dims[..] else { bail!("{SHAPE}") };
    e.require_at_most(&1.into(), parts, SHAPE)?;
    e.require_at_most(parts, &2.into(), SHAPE)?;
    if let Some(parts) = parts.as_constant() {
        return Ok((x.clone(), parts));
    }
    let (none, zero) = (vec![Size::from(0); x.rank()], e.b.number(0.0, &x.element.ty()));
    Ok((e.pad(x, &none, &[&none[1..], &[Size::from(2) - parts]].concat(), zero), 2))
}

/// The transform along the last of `dims`. `sample` gives each of the first `parts` parts of the signal.
fn transform(
    e: &mut Emitter,
    dims: &[Size],
    (element, parts): (Element, i64),
    is_inverse: bool,
    sample: impl for<'f> Fn(&Point<'f>, i64) -> Real<'f>,
) -> [Tensor; 2] {
    let element = element.widened();
    let [re, im] = [0, 1].map(|part| match part < parts {
        true => e.tabulate(dims, element, |p| sample(p, part).to(element)),
        false => e.zeros(element, dims),
    });
    linalg_ext::fft(&mut e.b, re.value, im.value, is_inverse).map(|part| e.tensor(part, element, dims.to_vec()))
}

/// The part of a complex tensor that the point's last index names.
fn interleaved<'f>(p: &Point<'f>, [re, im]: &[Tensor; 2], at: &[Int<'f>]) -> Real<'f> {
    p.at[p.at.len() - 1].is(EQUAL, 0).real(p.read(re, at), p.read(im, at))
}

fn dft(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, is_inverse, is_one_sided) = (n.float_input(0)?, n.flag("inverse", false)?, n.flag("onesided", false)?);
    let (x, parts) = with_parts(e, x)?;
    let (last, gives_real) = (x.rank() - 1, is_inverse && is_one_sided);
    let axis =
        if n.opset < 20 { n.int("axis", 1)?.into() } else { n.optional_size(e, 2, "the axis")?.unwrap_or((-2).into()) };
    let axis = Axes::new(e, &[axis], x.rank())?;
    let is_last = axis.if_listed(e, last, &1.into(), &0.into());
    let is_signal = e.compare(IntPredicate::Eq, &is_last, &0.into());
    e.require(is_signal, "the axis must not be the last, which holds the parts of a complex number")?;
    let [outer, given, inner] = axis.around_first(e, &x.dims[..last]);
    let usual = if gives_real { (given.clone() - 1) * 2 } else { given.clone() };
    let length = n.optional_size(e, 1, "the length")?.unwrap_or(usual);
    e.require_at_most(&1.into(), &length, "the length of the transform must be positive")?;
    let lines = e.reshape(&x, &[outer.clone(), given.clone(), inner.clone(), parts.into()]);
    let half = e.floor_div(&length, 2);
    let result =
        transform(e, &[outer.clone(), inner.clone(), length.clone()], (x.element, parts), is_inverse, |p, part| {
            let read = |time| {
                let value = p.read(&lines, &[p.at[0], time, p.at[1], p.int(part)]);
                if length == given && !gives_real { value } else { time.is(LESS, p.size(&given)).real(value, 0.0) }
            };
            if !gives_real {
                return read(p.at[2]);
            }
            // The spectrum of a real signal is its own conjugate, backwards.
            let is_given = p.at[2].is(AT_MOST, p.size(&half));
            let value = read(is_given.int(p.at[2], p.size(&length) - p.at[2]));
            if part == 0 { value } else { is_given.real(value, -value) }
        });
    let (kept, parts) =
        (if is_one_sided && !is_inverse { half + 1 } else { length }, Size::from(2 - i64::from(gives_real)));
    let lines = e.tabulate(&[outer, kept.clone(), inner, parts.clone()], x.element, |p| {
        interleaved(p, &result, &[p.at[0], p.at[2], p.at[1]]).to(x.element)
    });
    let size = |other: usize| {
        if kept == given { x.dims[other].clone() } else { axis.if_listed(e, other, &kept, &x.dims[other]) }
    };
    let dims: Vec<Size> = (0..last).map(size).chain([parts]).collect();
    Ok(e.reshape(&lines, &dims))
}

fn short_time(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    // Some exporters leave out the axis of a real signal's one part.
    let x = if x.rank() == 2 { e.regroup(x, 2..2, &[1.into()]) } else { x.clone() };
    ensure!(x.rank() == 3, "its signal has {} dimensions, not 3", x.rank());
    let ((x, parts), step) = (with_parts(e, &x)?, n.size(e, 1, "the frame step")?);
    let usual = n.optional(2).map_or(x.dims[1].clone(), Tensor::count);
    let length = n.optional_size(e, 3, "the frame length")?.unwrap_or(usual);
    let window = n.optional(2).map(|window| e.require_shape(window, std::slice::from_ref(&length), "the window"));
    let (window, length) = (window.transpose()?, e.resolve(&length));
    e.require_at_most(&1.into(), &step, "the frame step must be positive")?;
    e.require_at_most(&1.into(), &length, "the frame length must be positive")?;
    e.require_at_most(&length, &x.dims[1], "a frame is longer than the signal")?;
    let frames = e.divide(&(&x.dims[1] - &length), &step) + 1;
    let result =
        transform(e, &[x.dims[0].clone(), frames.clone(), length.clone()], (x.element, parts), false, |p, part| {
            let sample = p.read(&x, &[p.at[0], p.at[1] * p.size(&step) + p.at[2], p.int(part)]);
            window.as_ref().map_or(sample, |window| sample * p.read(window, &p.at[2..]))
        });
    let bins = if n.flag("onesided", true)? { e.floor_div(&length, 2) + 1 } else { length };
    let dims = [x.dims[0].clone(), frames, bins, 2.into()];
    Ok(e.tabulate(&dims, x.element, |p| interleaved(p, &result, &p.at[..3]).to(x.element)))
}

fn hamming(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (alpha, beta) =
        if n.opset < 29 { (25.0 / 46.0, 21.0 / 46.0) } else { (n.float("alpha", 0.54)?, n.float("beta", 0.46)?) };
    cosine_window(e, n, &[alpha, -beta])
}

/// A sum of the harmonics of one turn, with these weights.
fn cosine_window(e: &mut Emitter, n: &Node, weights: &[f64]) -> Result<Tensor> {
    let dims = [n.size(e, 0, "the size")?];
    e.require_sizes(&dims)?;
    let period = dims[0].clone() - i64::from(!n.flag("periodic", true)?);
    let window = e.tabulate(&dims, Element::F64, |p| {
        let angle = p.real(p.at[0]) * TAU / p.length(&period);
        let harmonics = (1..weights.len()).map(|number| (angle * number as f64).apply(&math::COS) * weights[number]);
        harmonics.fold(p.number(weights[0]), |sum, term| sum + term).to(Element::F64)
    });
    e.cast(&window, n.element("output_datatype")?.unwrap_or(Element::F32))
}

fn mel_weights(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    const CORNER_HERTZ: f64 = 700.0;
    let (bands, length) = (n.size(e, 0, "the number of bands")?, n.size(e, 1, "the length")?);
    let rate = n.size(e, 2, "the sample rate")?;
    e.require_sizes(&[bands.clone(), length.clone()])?;
    e.require_at_most(&1.into(), &rate, "the sample rate must be positive")?;
    let ends = [e.single(n.input(3)?, "the lower edge")?, e.single(n.input(4)?, "the upper edge")?];
    let count = bands.clone() + 2;
    // The scale's own factor cancels out.
    let corners = e.tabulate(std::slice::from_ref(&count), Element::F64, |p| {
        let [low, high] = [0, 1].map(|end| (p.read(&ends[end], &[]) / CORNER_HERTZ).apply(&math::LOG1P));
        let hertz = (low + (high - low) / p.length(&count) * p.real(p.at[0])).apply(&math::EXPM1) * CORNER_HERTZ;
        ((p.length(&length) + 1.0) * hertz / p.length(&rate)).floor().to(Element::F64)
    });
    let dims = [e.floor_div(&length, 2) + 1, bands];
    let weights = e.tabulate(&dims, Element::F64, |p| {
        let (bin, [low, peak, high]) = (p.real(p.at[0]), [0, 1, 2].map(|next| p.read(&corners, &[p.at[1] + next])));
        let slope = bin.when(LESS, peak, (bin - low) / (peak - low), (high - bin) / (high - peak));
        bin.when(EQUAL, peak, 1.0, slope.max(0.0)).to(Element::F64)
    });
    e.cast(&weights, n.element("output_datatype")?.unwrap_or(Element::F32))
}
