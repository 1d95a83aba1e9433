//! Activations, and products with their activations or transposes.

use super::{OnnxOp, channels_first, op, plus, standard, with_channels, with_floats};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use crate::onnx::ops::activation::{gelu, sigmoid, softplus};
use crate::onnx::ops::convolution;
use crate::onnx::ops::matmul::product;
use crate::onnx::ops::rearrange::share;
use tilery_dialects::math;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("Gelu", |e, n| biased_gelu(e, n, true)),
    op("BiasGelu", |e, n| biased_gelu(e, n, true)),
    op("FastGelu", |e, n| biased_gelu(e, n, false)),
    op("QuickGelu", |e, n| {
        let (x, alpha) = (n.float_input(0)?, n.float("alpha", 1.702)?);
        e.formula(&[x], x.element, |x| x[0] * sigmoid(x[0] * alpha))
    })
    .with("alpha"),
    op("BiasSplitGelu", split_gelu),
    op("BiasAdd", |e, n| {
        let x = n.float_input(0)?;
        e.formula(&[x, n.input(1)?, n.input(2)?], x.element, |x| x[0] + x[1] + x[2])
    }),
    op("FusedConv", fused_convolution)
        .with("activation activation_params auto_pad dilations group kernel_shape pads strides"),
    op("NhwcConv", |e, n| {
        let filters = channels_first(e, n.input(1)?)?;
        with_channels(e, n.input(0)?, true, |e, x| {
            standard(e, "Conv", n.proto, vec![Some(x), Some(filters), n.optional(2).cloned()])
        })
    })
    .with(convolution::ATTRIBUTES),
    op("FusedGemm", fused_gemm)
        .with("activation activation_alpha activation_beta activation_gamma alpha beta transA transB"),
    op("FusedMatMul", fused_matmul).with("alpha transA transB transBatchA transBatchB"),
    op("TransposeMatMul", fused_matmul).with("alpha transA transB"),
];

/// The activations that are standard ops of one input.
const ACTIVATIONS: &[&str] = &[
    "Elu",
    "HardSigmoid",
    "HardSwish",
    "LeakyRelu",
    "Relu",
    "Selu",
    "Sigmoid",
    "Softplus",
    "Softsign",
    "Tanh",
    "ThresholdedRelu",
];

fn biased(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.float_input(0)?;
    let wide = e.cast(x, x.element.widened())?;
    plus(e, wide, n.optional(1))
}

fn biased_gelu(e: &mut Emitter, n: &Node, is_exact: bool) -> Result<Tensor> {
    let x = biased(e, n)?;
    e.formula(&[&x], n.input(0)?.element, |x| gelu(x[0], is_exact))
}

/// The first half of the features, gated by the second.
fn split_gelu(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = biased(e, n)?;
    let Some(last) = x.rank().checked_sub(1) else { bail!("it cannot split a scalar") };
    let half = share(e, &x.dims[last], 2, "the hidden size")?;
    let [values, gates] = [0.into(), half.clone()].map(|start| e.narrow(&x, last, start, half.clone()));
    e.formula(&[&values, &gates], n.input(0)?.element, |x| x[0] * gelu(x[1], true))
}

/// Applies the attribute `activation`, whose parameters are alpha, beta and gamma as far as they are given.
fn activate(e: &mut Emitter, n: &Node, x: Tensor, parameters: &[Option<f64>]) -> Result<Tensor> {
    let (name, element) = (n.text("activation")?.unwrap_or(""), x.element);
    match (name, parameters) {
        ("", _) => Ok(x),
        ("Clip", &[Some(low), Some(high), ..]) => e.formula(&[&x], element, |x| x[0].max(low).min(high)),
        ("ScaledTanh", &[Some(alpha), Some(beta), ..]) => {
            e.formula(&[&x], element, |x| (x[0] * beta).apply(&math::TANH) * alpha)
        }
        ("ParametricSoftplus", &[Some(alpha), Some(beta), ..]) => {
            e.formula(&[&x], element, |x| softplus(x[0] * beta) * alpha)
        }
        _ if ACTIVATIONS.contains(&name) => {
            let given = ["alpha", "beta", "gamma"].into_iter().zip(parameters);
            standard(e, name, &with_floats(given.filter_map(|(name, value)| Some((name, (*value)?)))), vec![Some(x)])
        }
        _ => bail!("the activation '{name}' is not supported, or lacks its parameters"),
    }
}

fn fused_convolution(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let sums = standard(e, "Conv", n.proto, n.inputs.iter().take(3).cloned().collect())?;
    let sums = plus(e, sums, n.optional(3))?;
    let parameters: Vec<_> = n.floats("activation_params")?.into_iter().flatten().map(Some).collect();
    activate(e, n, sums, &parameters)
}

fn fused_gemm(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let sums = standard(e, "Gemm", n.proto, n.inputs.clone())?;
    let parameters = ["activation_alpha", "activation_beta", "activation_gamma"].map(|name| n.optional_float(name));
    activate(e, n, sums, &parameters.into_iter().collect::<Result<Vec<_>>>()?)
}

fn fused_matmul(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ([lhs, rhs], alpha) = (n.pair()?, n.float("alpha", 1.0)?);
    ensure!(lhs.element.is_float(), "its inputs must hold floats, not {}", lhs.element);
    let mut arranged = |x: &Tensor, side: &str| -> Result<Tensor> {
        let (rank, mut order) = (x.rank(), Vec::from_iter(0..x.rank()));
        if rank > 1 && n.flag(&format!("transBatch{side}"), false)? {
            order[..rank - 1].rotate_left(1);
        }
        if rank > 1 && n.flag(&format!("trans{side}"), false)? {
            order.swap(rank - 2, rank - 1);
        }
        Ok(e.transpose(x, &order))
    };
    let (lhs, rhs) = (arranged(lhs, "A")?, arranged(rhs, "B")?);
    let sums = product(e, &lhs, &rhs, lhs.element.widened())?;
    if alpha == 1.0 { e.cast(&sums, lhs.element) } else { e.formula(&[&sums], lhs.element, |x| x[0] * alpha) }
}
