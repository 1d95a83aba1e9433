//! The ops that ONNX Runtime's quantizer and optimizer write. Most are standard ops with a few steps around them.

pub mod attention;
pub mod blocks;
pub mod fused;
pub mod grouped_attention;
pub mod norms;
pub mod quantized;

use super::{Lowering, OnnxOp};
use crate::onnx::emit::scalar::ADD;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use crate::onnx::proto::{self, Attribute};
use tilery_ir::Result;

pub const DOMAIN: &str = "com.microsoft";

const fn op(name: &'static str, lower: fn(&mut Emitter, &Node) -> Result<Tensor>) -> OnnxOp {
    super::op(name, 1, lower).in_domain(DOMAIN)
}

const fn op_with_outputs(name: &'static str, lower: fn(&mut Emitter, &Node) -> Result<Vec<Tensor>>) -> OnnxOp {
    super::op_with_outputs(name, 1, lower).in_domain(DOMAIN)
}

/// The first result of the standard op `name` on these inputs, with the attributes of `attributes`.
fn standard(e: &mut Emitter, name: &str, attributes: &proto::Node, inputs: Vec<Option<Tensor>>) -> Result<Tensor> {
    let node = Node { proto: attributes, opset: super::NEWEST_OPSET, inputs, tensors: Vec::new() };
    match super::find("", name).map(|op| op.lowering) {
        Some(Lowering::One(lower)) => lower(e, &node),
        Some(Lowering::Many(lower)) => Ok(lower(e, &node)?.swap_remove(0)),
        _ => unreachable!("{name} is a standard op on tensors"),
    }
}

/// A node that has these attributes and nothing else.
fn with_floats<'a>(attributes: impl IntoIterator<Item = (&'a str, f64)>) -> proto::Node<'a> {
    let attributes = attributes.into_iter().map(|(name, value)| (name, Attribute::Float(value as f32))).collect();
    proto::Node { attributes, ..Default::default() }
}

fn refuse_flags(n: &Node, names: &[&str]) -> Result<()> {
    for name in names {
        ensure!(!n.flag(name, false)?, "it is supported only with '{name}' set to 0");
    }
    Ok(())
}

fn refuse_inputs(n: &Node, inputs: &[(usize, &str)]) -> Result<()> {
    for (index, name) in inputs {
        ensure!(n.optional(*index).is_none(), "its input '{name}' is not supported");
    }
    Ok(())
}

fn plus(e: &mut Emitter, x: Tensor, addend: Option<&Tensor>) -> Result<Tensor> {
    let Some(addend) = addend else { return Ok(x) };
    let addend = e.cast(addend, x.element)?;
    e.combine(ADD, &x, &addend)
}

/// Applies `lower`, which wants channels first, to a tensor that has them last if `is_last`.
fn with_channels(
    e: &mut Emitter,
    x: &Tensor,
    is_last: bool,
    lower: impl FnOnce(&mut Emitter, Tensor) -> Result<Tensor>,
) -> Result<Tensor> {
    if !is_last {
        return lower(e, x.clone());
    }
    let first = channels_first(e, x)?;
    let result = lower(e, first)?;
    Ok(e.transpose(&result, &[0].into_iter().chain(2..x.rank()).chain([1]).collect::<Vec<_>>()))
}

fn channels_first(e: &mut Emitter, x: &Tensor) -> Result<Tensor> {
    ensure!(x.rank() >= 2, "its input needs a batch and channels");
    Ok(e.transpose(x, &[0, x.rank() - 1].into_iter().chain(1..x.rank() - 1).collect::<Vec<_>>()))
}
