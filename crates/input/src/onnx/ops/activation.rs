//! Elementwise functions of floats.

use super::{OnnxOp, op};
use crate::onnx::emit::scalar::{GREATER, LESS, MAX, MUL, Real};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::Node;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::math;
use tilery_ir::{OpDef, Result};

pub const OPS: &[OnnxOp] = &[
    op("Acos", 7, |e, n| apply(e, n, &math::ACOS)),
    op("Acosh", 9, |e, n| apply(e, n, &math::ACOSH)),
    op("Asin", 7, |e, n| apply(e, n, &math::ASIN)),
    op("Asinh", 9, |e, n| apply(e, n, &math::ASINH)),
    op("Atan", 7, |e, n| apply(e, n, &math::ATAN)),
    op("Atanh", 9, |e, n| apply(e, n, &math::ATANH)),
    op("Ceil", 6, |e, n| apply(e, n, &math::CEIL)),
    op("Cos", 7, |e, n| apply(e, n, &math::COS)),
    op("Cosh", 9, |e, n| apply(e, n, &math::COSH)),
    op("Erf", 9, |e, n| apply(e, n, &math::ERF)),
    op("Exp", 6, |e, n| apply(e, n, &math::EXP)).statistical(),
    op("Expm1", 29, |e, n| apply(e, n, &math::EXPM1)),
    op("Floor", 6, |e, n| apply(e, n, &math::FLOOR)),
    op("Log", 6, |e, n| apply(e, n, &math::LOG)).statistical(),
    op("Log1p", 29, |e, n| apply(e, n, &math::LOG1P)),
    op("Round", 11, |e, n| apply(e, n, &math::ROUNDEVEN)),
    op("Sin", 7, |e, n| apply(e, n, &math::SIN)),
    op("Sinh", 9, |e, n| apply(e, n, &math::SINH)),
    op("Sqrt", 6, |e, n| apply(e, n, &math::SQRT)).statistical(),
    op("Tan", 7, |e, n| apply(e, n, &math::TAN)),
    op("Tanh", 6, |e, n| apply(e, n, &math::TANH)),
    op("Reciprocal", 6, |e, n| function(e, n, |x| 1.0 / x)).statistical(),
    op("Sigmoid", 6, |e, n| function(e, n, sigmoid)),
    op("Softplus", 1, |e, n| function(e, n, softplus)),
    op("Softsign", 1, |e, n| function(e, n, |x| x / (x.apply(&math::ABSF) + 1.0))),
    op("Mish", 18, |e, n| function(e, n, |x| x * softplus(x).apply(&math::TANH))),
    op("HardSwish", 14, |e, n| function(e, n, |x| x * hard_sigmoid(x, 1.0 / 6.0, 0.5))),
    op("Relu", 6, relu),
    op("PRelu", 7, parametric_relu),
    op("Gelu", 20, |e, n| {
        let is_exact = is_exact(n)?;
        function(e, n, |x| gelu(x, is_exact))
    })
    .with("approximate"),
    op("GeGLU", 29, |e, n| {
        let is_exact = is_exact(n)?;
        e.formula(&n.pair()?, n.float_input(0)?.element, |x| gelu(x[0], is_exact) * x[1])
    })
    .with("approximate"),
    op("SwiGLU", 28, |e, n| {
        let alpha = n.float("alpha", 1.0)?;
        e.formula(&n.pair()?, n.float_input(0)?.element, |x| x[0] * sigmoid(x[0] * alpha) * x[1])
    })
    .with("alpha"),
    op("Swish", 24, |e, n| with_alpha(e, n, 1.0, |x, alpha| x * sigmoid(x * alpha))).with("alpha"),
    op("LeakyRelu", 6, |e, n| with_alpha(e, n, 0.01, |x, alpha| x.when(LESS, 0.0, x * alpha, x))).with("alpha"),
    op("ThresholdedRelu", 1, |e, n| with_alpha(e, n, 1.0, |x, alpha| x.when(GREATER, alpha, x, 0.0))).with("alpha"),
    op("Elu", 6, |e, n| with_alpha(e, n, 1.0, elu)).with("alpha"),
    op("Celu", 12, |e, n| with_alpha(e, n, 1.0, celu)).with("alpha"),
    op("Selu", 6, |e, n| {
        let gamma = n.float("gamma", 1.050_701)?;
        with_alpha(e, n, 1.673_263_2, |x, alpha| elu(x, alpha) * gamma)
    })
    .with("alpha gamma"),
    op("HardSigmoid", 6, |e, n| {
        let beta = n.float("beta", 0.5)?;
        with_alpha(e, n, 0.2, |x, alpha| hard_sigmoid(x, alpha, beta))
    })
    .with("alpha beta"),
    op("Shrink", 9, shrink).with("bias lambd"),
];

fn function(e: &mut Emitter, n: &Node, function: impl for<'f> Fn(Real<'f>) -> Real<'f>) -> Result<Tensor> {
    let x = n.float_input(0)?;
    e.formula(&[x], x.element, |x| function(x[0]))
}

fn apply(e: &mut Emitter, n: &Node, def: &'static OpDef) -> Result<Tensor> {
    function(e, n, |x| x.apply(def))
}

fn with_alpha(
    e: &mut Emitter,
    n: &Node,
    default: f32,
    formula: impl for<'f> Fn(Real<'f>, f64) -> Real<'f>,
) -> Result<Tensor> {
    let alpha = n.float("alpha", default)?;
    function(e, n, |x| formula(x, alpha))
}

pub fn sigmoid(x: Real) -> Real {
    1.0 / ((-x).exp() + 1.0)
}

pub fn hard_sigmoid(x: Real, alpha: f64, beta: f64) -> Real {
    (x * alpha + beta).max(0.0).min(1.0)
}

/// In a form that does not overflow.
pub fn softplus(x: Real) -> Real {
    x.max(0.0) + (-x.apply(&math::ABSF)).exp().apply(&math::LOG1P)
}

pub fn elu(x: Real, alpha: f64) -> Real {
    x.when(LESS, 0.0, x.apply(&math::EXPM1) * alpha, x)
}

fn celu(x: Real, alpha: f64) -> Real {
    x.max(0.0) + ((x / alpha).apply(&math::EXPM1) * alpha).min(0.0)
}

fn relu(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let zero = e.number(0.0, x.element);
    e.combine(MAX, x, &zero)
}

fn parametric_relu(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let element = n.input(0)?.element;
    e.map(&n.pair()?, element, |b, args| {
        let (negative, scaled) = (LESS.with_zero(b, element, args[0]), MUL.apply(b, element, args[0], args[1]));
        b.select(negative, scaled, args[0])
    })
}

fn is_exact(n: &Node) -> Result<bool> {
    Ok(n.choice("approximate", &["none", "tanh"])? == "none")
}

pub fn gelu(x: Real, is_exact: bool) -> Real {
    let step = match is_exact {
        true => (x * FRAC_1_SQRT_2).apply(&math::ERF),
        false => ((x + x * x * x * 0.044715) * FRAC_2_PI.sqrt()).apply(&math::TANH),
    };
    x * 0.5 * (step + 1.0)
}

fn shrink(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, bias, limit) = (n.input(0)?, n.float("bias", 0.0)?, n.float("lambd", 0.5)?);
    e.formula(&[x], x.element, |x| x[0].when(LESS, -limit, x[0] + bias, x[0].when(GREATER, limit, x[0] - bias, 0.0)))
}
