//! Random ops. Each node counts, in a global of its own, the numbers that it has drawn, so that calls differ.

use super::reduction::position_of_extreme;
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{AT_LEAST, EQUAL, LESS};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, ensure, missing};
use crate::random;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{math, util};
use tilery_ir::{Attr, Builder, InsertPoint, Result, Type, Value};

const OWN_NUMBERS: &str = "Its numbers are not those of other runtimes, and repeat each time the module is loaded.";

pub const OPS: &[OnnxOp] = &[
    op("RandomNormal", 1, normal).with("dtype mean scale seed shape").limited(OWN_NUMBERS),
    op("RandomNormalLike", 1, normal).with("dtype mean scale seed").limited(OWN_NUMBERS),
    op("RandomUniform", 1, uniform).with("dtype high low seed shape").limited(OWN_NUMBERS),
    op("RandomUniformLike", 1, uniform).with("dtype high low seed").limited(OWN_NUMBERS),
    op("Bernoulli", 15, bernoulli).with("dtype seed").limited(OWN_NUMBERS),
    op("Multinomial", 7, multinomial).with("dtype sample_size seed").limited(OWN_NUMBERS),
    op_with_outputs("Dropout", 7, dropout).with("ratio seed").limited(OWN_NUMBERS),
];

/// A new counter's name and number.
fn new_counter(e: &mut Emitter) -> (String, usize) {
    let number = e.b.iter_ops(e.globals).filter(|&op| e.b.is(op, &util::GLOBAL)).count();
    let name = format!("numbers_drawn_{number}");
    let mut b = e.b.at(InsertPoint::End(e.globals));
    let global = util::global(&mut b, &name, Type::I64, Some(Attr::int(0, Type::I64)));
    b.set_attr(global, "is_mutable", Attr::Unit);
    (name, number)
}

/// A tensor whose elements `shape` makes of random bits. A node without a seed gets one that no float is.
fn draw(
    e: &mut Emitter,
    seed: Option<f64>,
    dims: &[Size],
    element: Element,
    shape: impl FnOnce(&mut Builder, [Value; 2]) -> Value,
) -> Tensor {
    let (counter, number) = new_counter(e);
    let seed = seed.map_or(!(number as i64), |seed| seed.to_bits().cast_signed());
    let (drawn, count) =
        (util::load_global(&mut e.b, &counter, Type::I64), e.scalar_of(&Size::product(dims), &Type::I64));
    let next = e.b.binary(&arith::ADDI, drawn, count);
    util::store_global(&mut e.b, &counter, next);
    e.generate(&[], dims, element, |b, _, _| {
        let (within, seed) = (random::position(b, dims), b.int(seed, &Type::I64));
        let position = b.binary(&arith::ADDI, drawn, within);
        let bits = random::bits_at(b, seed, position);
        shape(b, bits)
    })
}

fn fractions(e: &mut Emitter, seed: Option<f64>, dims: &[Size], element: Element) -> Tensor {
    draw(e, seed, dims, element, |b, bits| random::uniform(b, bits[0], &element.ty()))
}

/// The shape and type that are stated, or else those of the input.
fn form(e: &mut Emitter, n: &Node) -> Result<(Vec<Size>, Element)> {
    let (dims, element) = match n.optional(0) {
        Some(like) => (like.dims.clone(), like.element),
        None => (n.ints("shape")?.ok_or_else(|| missing("shape"))?.into_iter().map(Size::from).collect(), Element::F32),
    };
    e.require_sizes(&dims)?;
    let element = n.element("dtype")?.unwrap_or(element);
    ensure!(element.is_float() && element.bits() >= 16, "it cannot draw {element}");
    Ok((dims, element))
}

fn normal(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ((dims, element), mean, scale) = (form(e, n)?, n.float("mean", 0.0)?, n.float("scale", 1.0)?);
    let wide = element.widened();
    let standard = draw(e, n.optional_float("seed")?, &dims, wide, |b, bits| random::normal(b, bits, &wide.ty()));
    e.formula(&[&standard], element, |x| x[0] * scale + mean)
}

fn uniform(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ((dims, element), low, high) = (form(e, n)?, n.float("low", 0.0)?, n.float("high", 1.0)?);
    let fractions = fractions(e, n.optional_float("seed")?, &dims, element);
    e.formula(&[&fractions], element, |x| x[0] * (high - low) + low)
}

fn bernoulli(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let chances = n.float_input(0)?;
    let fractions = fractions(e, n.optional_float("seed")?, &chances.dims, chances.element.widened());
    let element = n.element("dtype")?.unwrap_or(chances.element);
    e.formula(&[&fractions, chances], element, |x| x[0].when(LESS, x[1], 1.0, 0.0))
}

/// The class whose logit is greatest once Gumbel noise is added has the chance that softmax gives it.
fn multinomial(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (logits, samples) = (n.float_input(0)?, n.int("sample_size", 1)?);
    ensure!(logits.rank() == 2, "its input has {} dimensions, not 2", logits.rank());
    ensure!(samples >= 0, "it cannot draw {samples} samples");
    e.require_at_most(&1.into(), &logits.dims[1], "it needs at least one class")?;
    let dims = [logits.dims[0].clone(), samples.into(), logits.dims[1].clone()];
    let fractions = fractions(e, n.optional_float("seed")?, &dims, logits.element.widened());
    let logits = e.with_unit_axes(logits, &[1]);
    let scores = e.formula(&[&fractions, &logits], fractions.element, |x| {
        // The noise stays finite, so a class that cannot occur never ties with one that can.
        x[1] - (-x[0].max(f64::from(f32::MIN_POSITIVE)).apply(&math::LOG)).apply(&math::LOG)
    })?;
    let classes = position_of_extreme(e, &scores, 2, Reduction::MAX, false);
    let classes = e.reshape(&classes, &dims[..2]);
    e.cast(&classes, n.element("dtype")?.unwrap_or(Element::Signed(32)))
}

fn dropout(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let x = n.input(0)?;
    let is_zero = |e: &Emitter, input: &Tensor| e.single_number(input) == Some(0.0);
    let ratio = n.optional(1).cloned().unwrap_or_else(|| e.number(0.5, Element::F32));
    let Some(trains) = n.optional(2).filter(|trains| !is_zero(e, trains) && !is_zero(e, &ratio)) else {
        let kept = e.number(1.0, if n.opset < 10 { x.element } else { Element::Bool });
        return Ok(vec![x.clone(), e.expand(&kept, &x.dims)]);
    };
    let (ratio, trains) = (e.single(&ratio, "the ratio")?, e.single(trains, "the training mode")?);
    let working = n.float_input(0)?.element.widened();
    let ratio = e.formula(&[&ratio, &trains], working, |x| x[1].when(EQUAL, 0.0, 0.0, x[0]))?;
    let fractions = fractions(e, n.optional_int("seed")?.map(|seed| seed as f64), &x.dims, working);
    let kept = e.map(&[&fractions, &ratio], Element::Bool, |b, args| AT_LEAST.apply(b, working, args[0], args[1]))?;
    let thinned = e.formula(&[x, &kept, &ratio], x.element, |x| x[1].when(EQUAL, 0.0, 0.0, x[0] / (1.0 - x[2])))?;
    Ok(vec![thinned, kept])
}
