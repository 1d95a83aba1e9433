//! `FlexAttention`: attention with graphs that change its scores and its weights.

use super::attention::shared_by;
use super::matmul::product;
use super::normalization::softmax;
use super::{Lowering, OnnxOp, row};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Item, Tensor, items};
use crate::onnx::graph::Walk;
use crate::onnx::node::{Node, bail, ensure};
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[row("FlexAttention", 1, Lowering::Graphs(attend))
    .in_domain("ai.onnx.preview")
    .with("prob_mod scale score_mod softmax_precision")];

fn modified<'a>(walk: &mut Walk<'a>, e: &mut Emitter, n: &Node<'a>, name: &str, x: Tensor) -> Result<Tensor> {
    if n.proto.attributes.iter().all(|attribute| attribute.0 != name) {
        return Ok(x);
    }
    let [result] = &walk.call(e, n.graph(name)?, items([x.clone()]))?[..] else {
        bail!("'{name}' must give one result")
    };
    let result = e.require_shape(result.tensor()?, &x.dims, &format!("the result of '{name}'"))?;
    e.cast(&result, x.element)
}

fn attend<'a>(walk: &mut Walk<'a>, e: &mut Emitter, n: &Node<'a>, _: &[Option<Item>]) -> Result<Vec<Item>> {
    let (queries, keys, values) = (n.float_input(0)?, n.float_input(1)?, n.float_input(2)?);
    ensure!([queries, keys, values].iter().all(|input| input.rank() == 4), "its inputs need 4 dimensions");
    let (keys, values) = (shared_by(e, keys, &queries.dims[1])?, shared_by(e, values, &queries.dims[1])?);
    let (turned_keys, wide) = (e.transpose(&keys, &[0, 1, 3, 2]), queries.element.widened());
    let (products, precision) =
        (product(e, queries, &turned_keys, wide)?, n.element("softmax_precision")?.unwrap_or(wide));
    ensure!(precision.is_float(), "it cannot take a softmax in {precision}");
    let (features, scale) = (e.list_of_sizes(&queries.dims[3..], Element::I64, &[]), n.optional_float("scale")?);
    let scores = e.formula(&[&products, &features], precision, |x| {
        scale.map_or_else(|| x[0] / x[1].sqrt(), |scale| x[0] * scale)
    })?;
    let scores = modified(walk, e, n, "score_mod", scores)?;
    let weights = softmax(e, &scores, &[3])?;
    let weights = modified(walk, e, n, "prob_mod", weights)?;
    let mixed = product(e, &weights, &values, wide)?;
    Ok(items([e.cast(&mixed, queries.element)?]))
}
