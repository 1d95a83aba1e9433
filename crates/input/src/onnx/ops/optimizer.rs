//! One step of each optimizer in `ai.onnx.preview.training`.

use super::{OnnxOp, op_with_outputs};
use crate::onnx::emit::scalar::{GREATER, Real};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::math;
use tilery_ir::Result;

const DOMAIN: &str = "ai.onnx.preview.training";

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("Adagrad", 1, adagrad).in_domain(DOMAIN).with("decay_factor epsilon norm_coefficient"),
    op_with_outputs("Adam", 1, adam)
        .in_domain(DOMAIN)
        .with("alpha beta epsilon norm_coefficient norm_coefficient_post"),
    op_with_outputs("Momentum", 1, momentum).in_domain(DOMAIN).with("alpha beta mode norm_coefficient"),
];

struct Step<'f, 's> {
    rate: Real<'f>,
    count: Real<'f>,
    weight: Real<'f>,
    /// With that of the regularisation.
    gradient: Real<'f>,
    state: &'s [Real<'f>],
}

/// Applies `rule`, which gives the new weight and `states` new states, to each of the node's weights.
fn update(
    e: &mut Emitter,
    n: &Node,
    states: usize,
    rule: impl for<'f> Fn(Step<'f, '_>) -> Vec<Real<'f>>,
) -> Result<Vec<Tensor>> {
    let (rate, count) = (e.single(n.float_input(0)?, "the rate")?, e.single(n.input(1)?, "the count")?);
    let (tensors, norm) = (n.alike_from(2)?, n.float("norm_coefficient", 0.0)?);
    ensure!(tensors.len() % (2 + states) == 0, "it needs {} inputs for each weight", 2 + states);
    let (weights, element, mut results) = (tensors.len() / (2 + states), n.float_input(2)?.element, Vec::new());
    for (result, weight) in (0..=states).flat_map(|result| (0..weights).map(move |weight| (result, weight))) {
        let inputs: Vec<&Tensor> =
            [&rate, &count].into_iter().chain(tensors[weight..].iter().copied().step_by(weights)).collect();
        results.push(e.formula(&inputs, element, |x| {
            rule(Step { rate: x[0], count: x[1], weight: x[2], gradient: x[2] * norm + x[3], state: &x[4..] })[result]
        })?);
    }
    Ok(results)
}

fn adagrad(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (decay, epsilon) = (n.float("decay_factor", 0.0)?, n.float("epsilon", 1e-6)?);
    update(e, n, 1, |Step { rate, count, weight, gradient, state }| {
        let squares = state[0] + gradient * gradient;
        vec![weight - rate / (count * decay + 1.0) * gradient / (squares.sqrt() + epsilon), squares]
    })
}

fn adam(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (alpha, beta, epsilon) = (n.float("alpha", 0.9)?, n.float("beta", 0.999)?, n.float("epsilon", 1e-6)?);
    let kept = 1.0 - n.float("norm_coefficient_post", 0.0)?;
    update(e, n, 2, |Step { rate, count, weight, gradient, state }| {
        let (mean, squares) =
            (state[0] * alpha + gradient * (1.0 - alpha), state[1] * beta + gradient * gradient * (1.0 - beta));
        let [first, second] = [alpha, beta].map(|factor| -(count * factor.ln()).apply(&math::EXPM1));
        let rate = count.when(GREATER, 0.0, rate * second.sqrt() / first, rate);
        vec![(weight - rate * mean / (squares.sqrt() + epsilon)) * kept, mean, squares]
    })
}

fn momentum(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (alpha, beta) = (n.float("alpha", 0.0)?, n.float("beta", 1.0)?);
    let looks_ahead = n.choice("mode", &["standard", "nesterov"])? == "nesterov";
    update(e, n, 1, |Step { rate, count, weight, gradient, state }| {
        let velocity = state[0] * alpha + gradient * count.when(GREATER, 0.0, beta, 1.0);
        vec![weight - rate * if looks_ahead { gradient + velocity * alpha } else { velocity }, velocity]
    })
}
