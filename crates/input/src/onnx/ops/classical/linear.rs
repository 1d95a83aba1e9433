//! Linear models, and regression by support vectors.

use super::{classified, classifier, examples, finished, ints, numbers, op, optional_numbers, vector};
use crate::onnx::emit::scalar::{ADD, GREATER};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use crate::onnx::ops::OnnxOp;
use crate::onnx::ops::matmul::product;
use crate::onnx::ops::reduction::sum;
use tilery_dialects::math;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    classifier("LinearClassifier", |e, n| {
        let labels = ints(n, "classlabels_ints")?;
        let scores = scores(e, n, labels.len() as i64)?;
        classified(e, n, &scores, &labels)
    })
    .with("classlabels_ints coefficients intercepts multi_class post_transform")
    .limited("No strings or PROBIT. Each class needs its own coefficients."),
    op("LinearRegressor", |e, n| {
        let scores = scores(e, n, n.int("targets", 1)?)?;
        finished(e, n, &scores)
    })
    .with("coefficients intercepts post_transform targets")
    .limited("No PROBIT."),
    op("SVMRegressor", support_vectors)
        .with("coefficients kernel_params kernel_type n_supports one_class post_transform rho support_vectors")
        .limited("No PROBIT."),
];

/// An attribute as `count` rows with the features of `x`.
fn matrix(e: &mut Emitter, n: &Node, name: &str, count: i64, x: &Tensor) -> Result<Tensor> {
    let numbers = numbers(e, n, name)?;
    ensure!(count > 0 && numbers.len() as i64 % count == 0, "'{name}' does not have {count} rows");
    let rows = e.float_table(&numbers, &[count, numbers.len() as i64 / count], x.element);
    e.require_equal(&rows.dims[1], &x.dims[1], "the needed and the given number of features")?;
    Ok(rows)
}

/// The product of each example with each row.
fn products(e: &mut Emitter, x: &Tensor, rows: &Tensor) -> Result<Tensor> {
    let columns = e.transpose(rows, &[1, 0]);
    product(e, x, &columns, x.element)
}

fn scores(e: &mut Emitter, n: &Node, count: i64) -> Result<Tensor> {
    let x = examples(e, n.input(0)?)?;
    let rows = matrix(e, n, "coefficients", count, &x)?;
    let sums = products(e, &x, &rows)?;
    let Some(intercepts) = optional_numbers(e, n, "intercepts")?.filter(|list| !list.is_empty()) else {
        return Ok(sums);
    };
    let intercepts = vector(e, &intercepts, x.element);
    let intercepts = e.require_shape(&intercepts, &[count.into()], "the intercepts")?;
    e.combine(ADD, &sums, &intercepts)
}

/// The kernel of each example with each of `count` support vectors.
fn kernels(e: &mut Emitter, n: &Node, x: &Tensor, count: i64) -> Result<Tensor> {
    let vectors = matrix(e, n, "support_vectors", count, x)?;
    let [gamma, offset, degree] = n.floats("kernel_params")?.unwrap_or(vec![0.0; 3])[..] else {
        bail!("'kernel_params' must have 3 entries");
    };
    let kind = n.choice("kernel_type", &["LINEAR", "POLY", "RBF", "SIGMOID"])?;
    if kind == "RBF" {
        let spaced = e.with_unit_axes(x, &[1]);
        let squares = e.formula(&[&spaced, &vectors], x.element, |x| (x[0] - x[1]) * (x[0] - x[1]))?;
        let distances = sum(e, &squares, &[2]);
        let distances = e.regroup(&distances, 2..3, &[]);
        return e.formula(&[&distances], x.element, |x| (x[0] * -gamma).exp());
    }
    let products = products(e, x, &vectors)?;
    e.formula(&[&products], x.element, |x| match kind {
        "POLY" => (x[0] * gamma + offset).with(&math::POWF, degree),
        "SIGMOID" => (x[0] * gamma + offset).apply(&math::TANH),
        _ => x[0],
    })
}

fn support_vectors(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, is_one_class) = (examples(e, n.input(0)?)?, n.flag("one_class", false)?);
    let features = match n.int("n_supports", 0)? {
        0 => x,
        count => kernels(e, n, &x, count)?,
    };
    let weights = matrix(e, n, "coefficients", 1, &features)?;
    let (sums, bias) = (products(e, &features, &weights)?, numbers(e, n, "rho")?.first().copied().unwrap_or(0.0));
    let scores = e.formula(&[&sums], sums.element, |x| match is_one_class {
        true => (x[0] + bias).when(GREATER, 0.0, 1.0, -1.0),
        false => x[0] + bias,
    })?;
    finished(e, n, &scores)
}
