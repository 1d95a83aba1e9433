//! The losses of classifiers.

use super::gather::{gather, gather_along};
use super::normalization::log_softmax;
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, DIV, EQUAL, UNEQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_ir::{Result, Type};

pub const OPS: &[OnnxOp] = &[
    op("NegativeLogLikelihoodLoss", 12, |e, n| loss(e, n, scores(n)?)).with("ignore_index reduction"),
    op_with_outputs("SoftmaxCrossEntropyLoss", 12, cross_entropy).with("ignore_index reduction"),
];

fn scores<'n>(n: &'n Node) -> Result<&'n Tensor> {
    let scores = n.float_input(0)?;
    ensure!(scores.rank() >= 2, "its input needs a batch and classes");
    Ok(scores)
}

fn cross_entropy(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let scores = scores(n)?;
    let logs = log_softmax(e, scores, &[1], scores.element.widened())?;
    Ok(vec![loss(e, n, &logs)?, e.cast(&logs, scores.element)?])
}

/// The targets with class 0 in place of the ignored ones, and whether each counts.
fn counted_targets(e: &mut Emitter, n: &Node, targets: &Tensor) -> Result<(Tensor, Tensor)> {
    let Some(ignored) = n.optional_int("ignore_index")? else {
        let all = e.number(1.0, Element::Bool);
        return Ok((targets.clone(), e.expand(&all, &targets.dims)));
    };
    let counts = e.map(&[targets], Element::Bool, |b, args| {
        let (target, ignored) =
            (scalar::convert(b, args[0], targets.element, Element::I64), b.int(ignored, &Type::I64));
        UNEQUAL.apply(b, Element::I64, target, ignored)
    })?;
    let classes = e.map(&[&counts, targets], targets.element, |b, args| {
        let first = b.number(0.0, &targets.element.ty());
        b.select(args[0], args[1], first)
    })?;
    Ok((classes, counts))
}

fn loss(e: &mut Emitter, n: &Node, logs: &Tensor) -> Result<Tensor> {
    let (dims, wide) = ([&logs.dims[..1], &logs.dims[2..]].concat(), logs.element.widened());
    let targets = e.require_shape(n.input(1)?, &dims, "the targets")?;
    let (classes, counts) = counted_targets(e, n, &targets)?;
    let weights = match n.optional(2) {
        Some(weights) => {
            let weights = e.require_shape(weights, &logs.dims[1..2], "the weights")?;
            gather(e, &weights, &classes, 0)?
        }
        None => e.number(1.0, wide),
    };
    let classes = e.with_unit_axes(&classes, &[1]);
    let picked = gather_along(e, logs, &classes, 1)?;
    let picked = e.reshape(&picked, &targets.dims);
    let losses = e.formula(&[&picked, &weights, &counts], wide, |x| x[2].when(EQUAL, 0.0, 0.0, -x[0] * x[1]))?;
    let all: Vec<usize> = (0..dims.len()).collect();
    let result = match n.choice("reduction", &["mean", "sum", "none"])? {
        "none" => losses,
        "sum" => e.reduce(&losses, &all, Reduction::SUM),
        _ => {
            let weights = e.formula(&[&weights, &counts], wide, |x| x[1].when(EQUAL, 0.0, 0.0, x[0]))?;
            let [losses, weights] = [losses, weights].map(|terms| e.reduce(&terms, &all, Reduction::SUM));
            e.combine(DIV, &losses, &weights)?
        }
    };
    e.cast(&result, n.input(0)?.element)
}
