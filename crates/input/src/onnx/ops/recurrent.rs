//! LSTM, GRU and RNN. All steps' inputs are projected at once, and a loop applies the recurrence.

use super::activation::{elu, hard_sigmoid, sigmoid, softplus};
use super::quantization::{SUMS, centred, dynamic_quantize};
use super::{OnnxOp, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, GREATER, LESS, Real};
use crate::onnx::emit::{Emitter, Tensor, Trip, items, tensors};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, Result};

macro_rules! attributes {
    ($own:literal) => {
        concat!("activation_alpha activation_beta activations clip direction hidden_size layout output_sequence ", $own)
    };
}

pub const OPS: &[OnnxOp] = &[
    op_with_outputs("RNN", 1, |e, n| recur(e, n, &PLAIN)).with(attributes!("")),
    op_with_outputs("GRU", 3, |e, n| recur(e, n, &GRU)).with(attributes!("linear_before_reset")),
    op_with_outputs("LSTM", 1, |e, n| recur(e, n, &LSTM)).with(attributes!("input_forget")),
    op_with_outputs("DynamicQuantizeLSTM", 1, |e, n| recur(e, n, &Cell { is_quantized: true, ..LSTM }))
        .with(attributes!("input_forget"))
        .in_domain(super::microsoft::DOMAIN),
];

/// The next states, from this step's projected input and the last states. The hidden state comes first.
type Step = fn(&mut Emitter, &Direction, &Tensor, &[Tensor]) -> Result<Vec<Tensor>>;

struct Cell {
    gates: i64,
    states: usize,
    activations: &'static [&'static str],
    step: Step,
    is_quantized: bool,
}

const PLAIN: Cell = Cell { gates: 1, states: 1, activations: &["Tanh"], step: plain_step, is_quantized: false };
const GRU: Cell = Cell { gates: 3, states: 1, activations: &["Sigmoid", "Tanh"], step: gru_step, ..PLAIN };
const LSTM: Cell = Cell { gates: 4, states: 2, activations: &["Sigmoid", "Tanh", "Tanh"], step: lstm_step, ..PLAIN };

#[derive(Clone, Copy)]
struct Activation {
    formula: for<'f> fn(Real<'f>, f64, f64) -> Real<'f>,
    alpha: f64,
    beta: f64,
    clip: Option<f64>,
}

impl Activation {
    fn unclipped(self, x: Real) -> Real {
        (self.formula)(x, self.alpha, self.beta)
    }

    fn of(self, x: Real) -> Real {
        self.unclipped(self.clip.map_or(x, |clip| x.max(-clip).min(clip)))
    }
}

/// Each function takes the next alpha and beta only if it has such a parameter.
fn activations(n: &Node, cell: &Cell, directions: usize) -> Result<Vec<Activation>> {
    let defaults = cell.activations.repeat(directions);
    let names = n.texts("activations")?.filter(|names| !names.is_empty()).unwrap_or_else(|| defaults.clone());
    ensure!(names.len() >= defaults.len(), "it needs {} activations, not {}", defaults.len(), names.len());
    let mut alphas = n.floats("activation_alpha")?.unwrap_or_default().into_iter();
    let (mut betas, clip) = (n.floats("activation_beta")?.unwrap_or_default().into_iter(), n.optional_float("clip")?);
    let activation = |name: &str| {
        let (formula, alpha, beta): (for<'f> fn(Real<'f>, f64, f64) -> Real<'f>, _, _) = match &*name.to_lowercase() {
            "relu" => (|x, _, _| x.max(0.0), None, None),
            "tanh" => (|x, _, _| x.apply(&math::TANH), None, None),
            "sigmoid" => (|x, _, _| sigmoid(x), None, None),
            "softsign" => (|x, _, _| x / (x.apply(&math::ABSF) + 1.0), None, None),
            "softplus" => (|x, _, _| softplus(x), None, None),
            "affine" => (|x, alpha, beta| x * alpha + beta, Some(1.0), Some(0.0)),
            "leakyrelu" => (|x, alpha, _| x.when(LESS, 0.0, x * alpha, x), Some(0.01), None),
            "thresholdedrelu" => (|x, alpha, _| x.when(GREATER, alpha, x, 0.0), Some(1.0), None),
            "scaledtanh" => (|x, alpha, beta| (x * beta).apply(&math::TANH) * alpha, Some(1.0), Some(1.0)),
            "hardsigmoid" => (hard_sigmoid, Some(0.2), Some(0.5)),
            "elu" => (|x, alpha, _| elu(x, alpha), Some(1.0), None),
            _ => bail!("the activation '{name}' is not supported"),
        };
        let alpha = alpha.map_or(0.0, |default| alphas.next().unwrap_or(default));
        Ok(Activation { formula, alpha, beta: beta.map_or(0.0, |default| betas.next().unwrap_or(default)), clip })
    };
    names.into_iter().map(activation).collect()
}

/// What the steps of one direction share.
struct Direction<'d> {
    hidden: Size,
    recurrence: Tensor,
    recurrence_scale: Option<Tensor>,
    activations: &'d [Activation],
    peepholes: Option<Tensor>,
    couples_gates: bool,
    /// For a GRU that resets after its product, the bias of that product.
    reset_bias: Option<Tensor>,
}

impl Direction<'_> {
    /// Some of the gates that lie along `axis`.
    fn gates(&self, e: &mut Emitter, all: &Tensor, axis: usize, first: i64, count: i64) -> Tensor {
        e.narrow(all, axis, self.hidden.clone() * first, self.hidden.clone() * count)
    }

    fn each_gate<const COUNT: usize>(&self, e: &mut Emitter, all: &Tensor) -> [Tensor; COUNT] {
        std::array::from_fn(|gate| self.gates(e, all, all.rank() - 1, gate as i64, 1))
    }
}

/// `x` times the transposed weights.
fn project(e: &mut Emitter, x: &Tensor, weights: &Tensor) -> Tensor {
    let (rank, outer) = (x.rank(), x.rank() - 1);
    let reads = (0..outer).chain([rank]).map(AffineExpr::dim).collect();
    let dims = [&x.dims[..outer], &weights.dims[..1]].concat();
    let sums = if x.element.is_float() { x.element.widened() } else { SUMS };
    e.contract([(x, reads), (weights, [outer, rank].map(AffineExpr::dim).into())], &dims, 1, sums)
}

/// Weights with a `scale` are integers, and `x` is quantized to match.
fn project_scaled(e: &mut Emitter, x: &Tensor, weights: &Tensor, scale: Option<&Tensor>) -> Result<Tensor> {
    let Some(scale) = scale else { return Ok(project(e, x, weights)) };
    let [bytes, step, zero] = dynamic_quantize(e, x)?;
    let differences = centred(e, (&bytes, Some(&zero)), 0)?;
    let sums = project(e, &differences, weights);
    e.formula(&[&sums, &step, scale], x.element.widened(), |x| x[0] * (x[1] * x[2]))
}

/// `W` or `R` as [direction, gates, inputs]. If it is quantized: less its zero points, and with its scales.
fn weights_of(e: &mut Emitter, n: &Node, cell: &Cell, index: usize) -> Result<(Tensor, Option<Tensor>)> {
    let weights = if cell.is_quantized { n.input(index)? } else { n.float_input(index)? };
    ensure!(weights.rank() == 3, "its weights must have 3 dimensions");
    if !cell.is_quantized {
        return Ok((weights.clone(), None));
    }
    let (weights, scale, zero) =
        (e.transpose(weights, &[0, 2, 1]), n.float_input(6 + 2 * index)?, n.input(7 + 2 * index)?);
    ensure!((1..=2).contains(&scale.rank()), "its scales must have 1 or 2 dimensions");
    let dims = &weights.dims[..scale.rank()];
    let (scale, zero) = (e.require_shape(scale, dims, "a scale")?, e.require_shape(zero, dims, "a zero point")?);
    let zero = e.with_unit_axes(&zero, &Vec::from_iter(dims.len()..3));
    Ok((centred(e, (&weights, Some(&zero)), 0)?, Some(scale)))
}

fn plain_step(e: &mut Emitter, d: &Direction, input: &Tensor, states: &[Tensor]) -> Result<Vec<Tensor>> {
    let product = project(e, &states[0], &d.recurrence);
    Ok(vec![e.formula(&[&product, input], input.element, |x| d.activations[0].of(x[0] + x[1]))?])
}

fn gru_step(e: &mut Emitter, d: &Direction, input: &Tensor, states: &[Tensor]) -> Result<Vec<Tensor>> {
    let (gate, squash, state, element) = (d.activations[0], d.activations[1], &states[0], input.element);
    let [update, reset, candidate] = d.each_gate(e, input);
    let (update_product, candidate) = if let Some(bias) = &d.reset_bias {
        let product = project(e, state, &d.recurrence);
        let [update_product, reset_product, product] = d.each_gate(e, &product);
        let inputs = [&reset, &reset_product, &product, bias, &candidate];
        (update_product, e.formula(&inputs, element, |x| gate.of(x[0] + x[1]) * (x[2] + x[3]) + x[4])?)
    } else {
        let (early, late) = (d.gates(e, &d.recurrence, 0, 0, 2), d.gates(e, &d.recurrence, 0, 2, 1));
        let product = project(e, state, &early);
        let [update_product, reset_product] = d.each_gate(e, &product);
        let kept = e.formula(&[&reset, &reset_product, state], element, |x| gate.of(x[0] + x[1]) * x[2])?;
        let product = project(e, &kept, &late);
        (update_product, e.combine(ADD, &product, &candidate)?)
    };
    let next = e.formula(&[&update, &update_product, &candidate, state], element, |x| {
        let update = gate.of(x[0] + x[1]);
        (1.0 - update) * squash.of(x[2]) + update * x[3]
    })?;
    Ok(vec![next])
}

fn lstm_step(e: &mut Emitter, d: &Direction, input: &Tensor, states: &[Tensor]) -> Result<Vec<Tensor>> {
    let ([gate, squash, output], element) = ([0, 1, 2].map(|index| d.activations[index]), input.element);
    let product = project_scaled(e, &states[0], &d.recurrence, d.recurrence_scale.as_ref())?;
    let sums = e.combine(ADD, &product, input)?;
    let [admits, shows, keeps, candidate] = d.each_gate(e, &sums);
    let peepholes: Option<[Tensor; 3]> = d.peepholes.as_ref().map(|all| d.each_gate(e, all));
    let peeping = |e: &mut Emitter, sum: Tensor, index: usize, cell: &Tensor| match &peepholes {
        Some(peepholes) => e.formula(&[&sum, &peepholes[index], cell], element, |x| x[0] + x[1] * x[2]),
        None => Ok(sum),
    };
    let (admits, keeps) = (peeping(e, admits, 0, &states[1])?, peeping(e, keeps, 2, &states[1])?);
    let cell = e.formula(&[&admits, &keeps, &candidate, &states[1]], element, |x| {
        let admits = gate.of(x[0]);
        let keeps = if d.couples_gates { 1.0 - admits } else { gate.of(x[1]) };
        keeps * x[3] + admits * squash.of(x[2])
    })?;
    let shows = peeping(e, shows, 1, &cell)?;
    Ok(vec![e.formula(&[&shows, &cell], element, |x| gate.of(x[0]) * output.unclipped(x[1]))?, cell])
}

/// The inputs with their shapes checked, time first, and in the type of the sums but for `x` and `weights`.
struct Operands {
    x: Tensor,
    weights: Tensor,
    recurrence: Tensor,
    /// Of `weights` and `recurrence`, if they are integers.
    scales: [Option<Tensor>; 2],
    bias: Option<Tensor>,
    /// A column of int64.
    lengths: Option<Tensor>,
    states: Vec<Tensor>,
    peepholes: Option<Tensor>,
}

fn operands(e: &mut Emitter, n: &Node, cell: &Cell, directions: usize) -> Result<Operands> {
    let ((weights, scale), (recurrence, recurrence_scale)) = (weights_of(e, n, cell, 1)?, weights_of(e, n, cell, 2)?);
    let x = n.float_input(0)?;
    ensure!(x.rank() == 3, "its input must have 3 dimensions");
    let is_batch_first = n.flag("layout", false)?;
    let x = if is_batch_first { e.transpose(x, &[1, 0, 2]) } else { x.clone() };
    let hidden = n.optional_int("hidden_size")?.map_or(recurrence.dims[2].clone(), Size::from);
    ensure!(hidden.as_constant().is_none_or(|size| (0..1 << 31).contains(&size)), "its hidden size is impossible");
    let (count, batch, wide) = (Size::from(directions as i64), x.dims[1].clone(), x.element.widened());
    let gates = hidden.clone() * cell.gates;
    let weights = e.require_shape(&weights, &[count.clone(), gates.clone(), x.dims[2].clone()], "W")?;
    let checked = |e: &mut Emitter, index: usize, dims: &[Size], name: &str, element: Element| {
        let check = |given| e.require_shape(given, dims, name).and_then(|given| e.cast(&given, element));
        n.optional(index).map(check).transpose()
    };
    let recurrence = e.require_shape(&recurrence, &[count.clone(), gates.clone(), hidden.clone()], "R")?;
    let mut states = Vec::new();
    for index in 5..5 + cell.states {
        let (dims, order) = ([count.clone(), batch.clone(), hidden.clone()], [1, 0, 2]);
        let stated = if is_batch_first { order.map(|axis| dims[axis].clone()) } else { dims.clone() };
        states.push(match checked(e, index, &stated, "an initial state", wide)? {
            Some(state) if is_batch_first => e.transpose(&state, &order),
            Some(state) => state,
            None => e.zeros(wide, &dims),
        });
    }
    let lengths = checked(e, 4, &[batch], "sequence_lens", Element::I64)?;
    if let Some(lengths) = &lengths {
        e.require_everywhere(&lengths.dims, "a length is out of range for the sequence", |p| {
            p.read_int(lengths, &p.at).is_within(p.size(&x.dims[0]) + 1)
        })?;
    }
    Ok(Operands {
        weights,
        recurrence: if cell.is_quantized { recurrence } else { e.cast(&recurrence, wide)? },
        scales: [scale, recurrence_scale],
        bias: checked(e, 3, &[count.clone(), gates * 2], "B", wide)?,
        lengths: lengths.map(|lengths| e.with_unit_axes(&lengths, &[1])),
        states,
        peepholes: checked(e, 7, &[count, hidden * 3], "P", wide)?,
        x: e.refreshed(&x),
    })
}

fn recur(e: &mut Emitter, n: &Node, cell: &Cell) -> Result<Vec<Tensor>> {
    let backwards: &[bool] = match n.choice("direction", &["forward", "reverse", "bidirectional"])? {
        "forward" => &[false],
        "reverse" => &[true],
        _ => &[false, true],
    };
    let (operands, activations) = (operands(e, n, cell, backwards.len())?, activations(n, cell, backwards.len())?);
    let mut runs = Vec::new();
    for (side, activations) in activations.chunks(cell.activations.len()).take(backwards.len()).enumerate() {
        runs.push(run(e, n, cell, &operands, (side, backwards[side]), activations)?);
    }
    let mut outputs = Vec::new();
    for index in 0..=cell.states {
        let axis = usize::from(index == 0);
        let parts: Vec<Tensor> = runs.iter().map(|run| e.with_unit_axes(&run[index], &[axis])).collect();
        let mut joined = e.concat(&parts.iter().collect::<Vec<_>>(), axis)?;
        if n.flag("layout", false)? {
            joined = e.transpose(&joined, if index == 0 { &[2, 0, 1, 3] } else { &[1, 0, 2] });
        }
        outputs.push(e.cast(&joined, operands.x.element)?);
    }
    Ok(outputs)
}

/// Every step's hidden state, and then the last states.
fn run(
    e: &mut Emitter,
    n: &Node,
    cell: &Cell,
    all: &Operands,
    (side, is_backwards): (usize, bool),
    activations: &[Activation],
) -> Result<Vec<Tensor>> {
    let (side, steps) = (Size::from(side as i64), all.x.dims[0].clone());
    let (weights, recurrence) = (e.row(&all.weights, 0, &side), e.row(&all.recurrence, 0, &side));
    let [scale, recurrence_scale] = all.scales.each_ref().map(|all| all.as_ref().map(|all| e.row(all, 0, &side)));
    let mut d = Direction {
        hidden: recurrence.dims[1].clone(),
        recurrence,
        recurrence_scale,
        activations,
        peepholes: all.peepholes.as_ref().map(|peepholes| e.row(peepholes, 0, &side)),
        couples_gates: n.flag("input_forget", false)?,
        reset_bias: None,
    };
    let mut inputs = project_scaled(e, &all.x, &weights, scale.as_ref())?;
    let resets_late = n.flag("linear_before_reset", false)?;
    if let Some(bias) = &all.bias {
        let bias = e.row(bias, 0, &side);
        let [own, mut recurrent] = [0, cell.gates].map(|first| d.gates(e, &bias, 0, first, cell.gates));
        if resets_late {
            d.reset_bias = Some(d.gates(e, &recurrent, 0, 2, 1));
            let (early, zero) = (d.gates(e, &recurrent, 0, 0, 2), e.b.number(0.0, &bias.element.ty()));
            recurrent = e.pad(&early, &[0.into()], std::slice::from_ref(&d.hidden), zero);
        }
        let bias = e.combine(ADD, &own, &recurrent)?;
        inputs = e.combine(ADD, &inputs, &bias)?;
    } else if resets_late {
        d.reset_bias = Some(e.number(0.0, inputs.element));
    }

    // A member of the batch keeps its states at the steps beyond its length, and shows zeros there.
    let until_end = |e: &mut Emitter, time: &Size, before: &Tensor, after: &Tensor| {
        let Some(lengths) = &all.lengths else { return Ok(before.clone()) };
        let time = e.list_of_sizes(std::slice::from_ref(time), Element::I64, &[]);
        e.map(&[&time, lengths, before, after], before.element, |b, x| {
            let is_inside = LESS.apply(b, Element::I64, x[0], x[1]);
            b.select(is_inside, x[2], x[3])
        })
    };
    let firsts: Vec<Tensor> = all.states.iter().map(|state| e.row(state, 0, &side)).collect();
    let zero = e.number(0.0, inputs.element);
    let (lasts, shown) = e.repeat(Some(&steps), None, &items(firsts), |e, counter, states| {
        let time = if is_backwards { &steps - counter - 1 } else { counter.clone() };
        let (input, states) = (e.row(&inputs, 0, &time), tensors(&states)?);
        let nexts = (cell.step)(e, &d, &input, &states)?;
        let kept = nexts.iter().zip(&states).map(|(next, state)| until_end(e, &time, next, state));
        let kept = kept.collect::<Result<Vec<_>>>()?;
        let shown = n.wants_output(0).then(|| until_end(e, &time, &kept[0], &zero)).transpose()?;
        Ok(Trip { carried: items(kept), rows: Vec::from_iter(shown.map(|row| (row, is_backwards))), goes_on: None })
    })?;
    let lasts = tensors(&lasts)?;
    let mut outputs = shown;
    if outputs.is_empty() {
        outputs.push(e.zeros(zero.element, &[&[steps], &lasts[0].dims[..]].concat()));
    }
    for last in &lasts {
        outputs.push(until_end(e, &0.into(), last, &zero)?);
    }
    Ok(outputs)
}
