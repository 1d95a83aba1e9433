//! The ops of `ai.onnx.ml` that take and give only tensors of numbers.

pub mod features;
mod forest;
pub mod linear;
pub mod trees;

use super::OnnxOp;
use super::activation::sigmoid;
use super::normalization::softmax;
use super::reduction::position_of_extreme;
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{GREATER, LESS};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, missing};
use tilery_ir::Result;

const DOMAIN: &str = "ai.onnx.ml";
const TRANSFORMS: [&str; 4] = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"];

const fn op(name: &'static str, lower: fn(&mut Emitter, &Node) -> Result<Tensor>) -> OnnxOp {
    super::op(name, 1, lower).in_domain(DOMAIN)
}

const fn classifier(name: &'static str, lower: fn(&mut Emitter, &Node) -> Result<Vec<Tensor>>) -> OnnxOp {
    super::op_with_outputs(name, 1, lower).in_domain(DOMAIN)
}

fn ints(n: &Node, name: &str) -> Result<Vec<i64>> {
    n.ints(name)?.ok_or_else(|| missing(name))
}

/// Numbers that are given as a list, or as a tensor under the same name or with `_as_tensor` after it.
fn optional_numbers(e: &Emitter, n: &Node, name: &str) -> Result<Option<Vec<f64>>> {
    match n.tensor(name).or(n.tensor(&format!("{name}_as_tensor"))) {
        Some(tensor) => Ok(e.numbers(tensor)),
        None => n.floats(name),
    }
}

fn numbers(e: &Emitter, n: &Node, name: &str) -> Result<Vec<f64>> {
    optional_numbers(e, n, name)?.ok_or_else(|| missing(name))
}

fn vector(e: &mut Emitter, numbers: &[f64], element: Element) -> Tensor {
    e.float_table(numbers, &[numbers.len() as i64], element)
}

/// An input by example and feature, in float64 if it is that and else in float32.
fn examples(e: &mut Emitter, x: &Tensor) -> Result<Tensor> {
    let rows = match x.rank() {
        1 => e.with_unit_axes(x, &[0]),
        2 => x.clone(),
        rank => bail!("its input has {rank} dimensions, not 1 or 2"),
    };
    e.cast(&rows, if x.element == Element::F64 { x.element } else { Element::F32 })
}

/// Scores by example and class, after one of [`TRANSFORMS`].
fn transformed(e: &mut Emitter, scores: &Tensor, transform: &str) -> Result<Tensor> {
    const NEAR_ZERO: f64 = 1e-7;
    match transform {
        "SOFTMAX" => softmax(e, scores, &[1]),
        "LOGISTIC" => e.formula(&[scores], scores.element, |x| sigmoid(x[0])),
        "SOFTMAX_ZERO" => {
            let kept =
                e.formula(&[scores], scores.element, |x| x[0].abs().when(GREATER, NEAR_ZERO, x[0], f64::NEG_INFINITY))?;
            let chances = softmax(e, &kept, &[1])?;
            e.formula(&[&chances, &kept], scores.element, |x| x[1].abs().when(LESS, f64::INFINITY, x[0], 0.0))
        }
        _ => Ok(scores.clone()),
    }
}

/// The node's `post_transform` of the scores, in float32.
fn finished(e: &mut Emitter, n: &Node, scores: &Tensor) -> Result<Tensor> {
    let scores = transformed(e, scores, n.choice("post_transform", &TRANSFORMS)?)?;
    e.cast(&scores, Element::F32)
}

/// The label of each example's first best score, and the finished scores.
fn classified(e: &mut Emitter, n: &Node, scores: &Tensor, labels: &[i64]) -> Result<Vec<Tensor>> {
    let (best, labels) =
        (position_of_extreme(e, scores, 1, Reduction::MAX, false), e.int_table(labels, &[labels.len() as i64]));
    let chosen =
        e.tabulate(&scores.dims[..1], Element::I64, |p| p.element(&labels, &[p.read_int(&best, &[p.at[0], p.int(0)])]));
    Ok(vec![chosen, finished(e, n, scores)?])
}
