//! Softmax and the norms, as their reductions and elementwise steps. Narrow floats are computed in 32 bits.

use super::convolution::per_channel;
use super::reduction::{fold, length, mean, position_of_extreme, squares, sum, sum_of_magnitudes};
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{self, Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineMap, Result, Type};

pub const OPS: &[OnnxOp] = &[
    op("Softmax", 1, |e, n| softmax(e, n.float_input(0)?, &softmax_axes(n)?)).with("axis"),
    op("LogSoftmax", 1, |e, n| log_softmax(e, n.float_input(0)?, &softmax_axes(n)?, n.input(0)?.element)).with("axis"),
    op("Hardmax", 1, hardmax).with("axis"),
    op_with_outputs("LayerNormalization", 1, layer_norm).with("axis epsilon stash_type"),
    op("RMSNormalization", 23, rms_norm).with("axis epsilon stash_type"),
    op_with_outputs("BatchNormalization", 7, batch_norm).with("epsilon momentum spatial training_mode"),
    op("MeanVarianceNormalization", 9, mean_variance_norm).with("axes epsilon"),
    op("LpNormalization", 1, lp_norm).with("axis p"),
];

/// Before opset 13 the axis stands for all from it on.
fn softmax_axes(n: &Node) -> Result<Vec<usize>> {
    let rank = n.input(0)?.rank();
    Ok(if n.opset < 13 { (n.axis(1, rank)?..rank).collect() } else { vec![n.axis(-1, rank)?] })
}

/// The greatest values, `exp(x - greatest)` and the sums of that.
fn exponentials(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<[Tensor; 3]> {
    let greatest = fold(e, x, axes, Reduction::MAX_NUMBER);
    let powers = e.formula(&[x, &greatest], greatest.element, |x| (x[0] - x[1]).exp())?;
    let sums = sum(e, &powers, axes);
    Ok([greatest, powers, sums])
}

pub fn softmax(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let [_, powers, sums] = exponentials(e, x, axes)?;
    e.formula(&[&powers, &sums], x.element, |x| x[0] / x[1])
}

pub fn log_softmax(e: &mut Emitter, x: &Tensor, axes: &[usize], element: Element) -> Result<Tensor> {
    let [greatest, _, sums] = exponentials(e, x, axes)?;
    let logs = e.formula(&[&sums], sums.element, |x| x[0].apply(&math::LOG))?;
    e.formula(&[x, &greatest, &logs], element, |x| x[0] - x[1] - x[2])
}

fn hardmax(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, axes) = (n.float_input(0)?, softmax_axes(n)?);
    let (axis, merged) = (axes[0], axes[0]..axes[0] + axes.len());
    let rows = e.regroup(x, merged.clone(), &[Size::product(&x.dims[merged])]);
    let winners = position_of_extreme(e, &rows, axis, Reduction::MAX, false);
    let (winners, reads) = e.aligned(&winners, &rows.dims);
    let marked = e.generate(&[(&winners, AffineMap::new(rows.rank(), reads))], &rows.dims, x.element, |b, at, args| {
        let position = b.cast(&arith::INDEX_CAST, at[axis], &Type::I64);
        let wins = EQUAL.apply(b, Element::I64, position, args[0]);
        scalar::convert(b, wins, Element::Bool, x.element)
    });
    Ok(e.reshape(&marked, &x.dims))
}

/// The means, `x` less those, and the variances.
fn moments(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<[Tensor; 3]> {
    let means = mean(e, x, axes)?;
    let centred = e.formula(&[x, &means], means.element, |x| x[0] - x[1])?;
    let squares = squares(e, &centred)?;
    let variances = mean(e, &squares, axes)?;
    Ok([means, centred, variances])
}

pub fn epsilon(n: &Node) -> Result<f64> {
    n.float("epsilon", 1e-5)
}

pub fn inverse_deviations(e: &mut Emitter, epsilon: f64, variances: &Tensor) -> Result<Tensor> {
    e.formula(&[variances], variances.element.widened(), |x| 1.0 / (x[0] + epsilon).sqrt())
}

/// The normalised input, scaled and perhaps shifted by `parameters`; its means; and its inverse deviations.
pub fn standardize(
    e: &mut Emitter,
    epsilon: f64,
    x: &Tensor,
    axes: &[usize],
    parameters: &[&Tensor],
) -> Result<[Tensor; 3]> {
    let [means, centred, variances] = moments(e, x, axes)?;
    let inverses = inverse_deviations(e, epsilon, &variances)?;
    let inputs = [&[&centred, &inverses], parameters].concat();
    let result =
        e.formula(&inputs, x.element, |x| x[3..].iter().fold(x[0] * x[1] * x[2], |scaled, &bias| scaled + bias))?;
    Ok([result, means, inverses])
}

pub fn trailing_axes(n: &Node) -> Result<Vec<usize>> {
    let rank = n.input(0)?.rank();
    Ok((n.axis(-1, rank)?..rank).collect())
}

fn layer_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let parameters: Vec<&Tensor> = [n.input(1)?].into_iter().chain(n.optional(2)).collect();
    let [result, means, inverses] = standardize(e, epsilon(n)?, n.float_input(0)?, &trailing_axes(n)?, &parameters)?;
    let stash = n.element("stash_type")?.unwrap_or(Element::F32);
    Ok(vec![result, e.cast(&means, stash)?, e.cast(&inverses, stash)?])
}

/// `x` over its root mean square and times `scale`, and the inverses of those roots.
pub fn rms_normalize(e: &mut Emitter, epsilon: f64, x: &Tensor, axes: &[usize], scale: &Tensor) -> Result<[Tensor; 2]> {
    let squares = squares(e, x)?;
    let means = mean(e, &squares, axes)?;
    let inverses = inverse_deviations(e, epsilon, &means)?;
    Ok([e.formula(&[x, &inverses, scale], scale.element, |x| x[0] * x[1] * x[2])?, inverses])
}

fn rms_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let [result, _] = rms_normalize(e, epsilon(n)?, n.float_input(0)?, &trailing_axes(n)?, n.float_input(1)?)?;
    Ok(result)
}

pub fn channel_axis(x: &Tensor) -> Result<usize> {
    ensure!(x.rank() >= 2, "its input needs a batch and channels");
    Ok(1)
}

/// One factor and one offset for each channel, which later fold into a convolution's weights and bias.
fn batch_norm(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let x = n.float_input(0)?;
    // Without `spatial`, each element of an example has statistics of its own.
    let own_axes = if n.flag("spatial", true)? { 1..x.rank().min(2) } else { 1..x.rank() };
    let mut parameter = |index, name| match x.rank() {
        1 => e.single(n.float_input(index)?, name),
        _ if own_axes.len() > 1 => e.require_shape(n.float_input(index)?, &x.dims[1..], name),
        _ => per_channel(e, n.float_input(index)?, x, channel_axis(x)?, name),
    };
    let (scale, bias) = (parameter(1, "the scale")?, parameter(2, "the bias")?);
    let running = [parameter(3, "the means")?, parameter(4, "the variances")?];
    if n.flag("training_mode", n.opset < 14 && (1..5).any(|index| n.wants_output(index)))? {
        let axes: Vec<usize> = (0..x.rank()).filter(|axis| !own_axes.contains(axis)).collect();
        return training_batch_norm(e, n, &axes, [&scale, &bias], &running);
    }
    let (element, epsilon) = (x.element.widened(), n.float("epsilon", 1e-5)?);
    let factors = e.formula(&[&scale, &running[1]], element, |x| x[0] / (x[1] + epsilon).sqrt())?;
    let offsets = e.formula(&[&bias, &running[0], &factors], element, |x| x[0] - x[1] * x[2])?;
    Ok(vec![e.formula(&[x, &factors, &offsets], x.element, |x| x[0] * x[1] + x[2])?])
}

/// The result, the new running mean and variance, and the batch's mean and inverse deviation.
fn training_batch_norm(
    e: &mut Emitter,
    n: &Node,
    axes: &[usize],
    [scale, bias]: [&Tensor; 2],
    running: &[Tensor; 2],
) -> Result<Vec<Tensor>> {
    let (x, momentum) = (n.input(0)?, n.float("momentum", 0.9)?);
    let [means, centred, variances] = moments(e, x, axes)?;
    let inverses = inverse_deviations(e, n.float("epsilon", 1e-5)?, &variances)?;
    let result = e.formula(&[&centred, &inverses, scale, bias], x.element, |x| x[0] * x[1] * x[2] + x[3])?;
    let mut statistics = Vec::new();
    for (old, new) in running.iter().zip([&means, &variances]) {
        statistics.push(e.formula(&[new, old], old.element, |x| x[1] * momentum + x[0] * (1.0 - momentum))?);
    }
    statistics.extend([e.cast(&means, x.element)?, e.cast(&inverses, x.element)?]);
    let dims = &n.input(3)?.dims;
    Ok([result].into_iter().chain(statistics.iter().map(|statistic| e.reshape(statistic, dims))).collect())
}

fn mean_variance_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, epsilon) = (n.float_input(0)?, n.float("epsilon", 1e-9)?);
    let axes = node::axes(&n.ints("axes")?.unwrap_or(vec![0, 2, 3]), x.rank())?;
    let [_, centred, variances] = moments(e, x, &if axes.is_empty() { (0..x.rank()).collect() } else { axes })?;
    e.formula(&[&centred, &variances], x.element, |x| x[0] / (x[1].sqrt() + epsilon))
}

fn lp_norm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    let norms = match (n.int("p", 2)?, [n.axis(-1, x.rank())?]) {
        (1, axes) => sum_of_magnitudes(e, x, &axes)?,
        (2, axes) => length(e, x, &axes)?,
        (p, _) => bail!("'p' must be 1 or 2, not {p}"),
    };
    e.formula(&[x, &norms], x.element, |x| x[1].when(EQUAL, 0.0, 0.0, x[0] / x[1]))
}
