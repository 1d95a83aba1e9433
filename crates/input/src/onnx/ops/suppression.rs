//! `NonMaxSuppression`. For each image and class, only the boxes that pass the threshold are sorted and compared.

use super::order::is_smaller;
use super::selection::{compact, places_not_zero};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, AT_LEAST, AT_MOST, EQUAL, GREATER, LESS};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg_ext;
use tilery_ir::{Builder, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[op("NonMaxSuppression", 10, suppress).with("center_point_box")];

fn threshold(e: &mut Emitter, n: &Node, index: usize) -> Result<Option<Value>> {
    let Some(given) = n.optional(index) else { return Ok(None) };
    let scalar = e.scalar(given, "a threshold")?;
    Ok(Some(scalar::convert(&mut e.b, scalar, given.element, Element::F32)))
}

/// The numbers of the boxes that score above the threshold, best first, and how many each image and class has.
fn candidates(e: &mut Emitter, scores: &Tensor, least: Option<Value>) -> Result<[Tensor; 2]> {
    let passes = e.map(&[scores], Element::Bool, |b, args| match least {
        Some(least) => GREATER.apply(b, Element::F32, args[0], least),
        None => b.constant(true),
    })?;
    let [numbers, counts] = compact(e, &passes)?;
    let keys = e.tabulate(&numbers.dims, Element::F32, |p| {
        let score = p.read(scores, &[p.at[0], p.at[1], p.read_int(&numbers, &p.at)]);
        p.at[2].is(LESS, p.read_int(&counts, &p.at[..2])).real(score, f64::NEG_INFINITY).to(Element::F32)
    });
    let is_better = |b: &mut Builder, lhs: &[Value], rhs: &[Value]| is_smaller(b, Element::F32, rhs[0], lhs[0]);
    let sorted = linalg_ext::sort(&mut e.b, &[keys.value, numbers.value], 2, is_better);
    Ok([Tensor { value: sorted[1], ..numbers }, counts])
}

/// The candidates' low and high edge along one axis, and then along the other.
fn edges(e: &mut Emitter, boxes: &Tensor, numbers: &Tensor, is_centred: bool) -> [Value; 4] {
    [(0, false), (0, true), (1, false), (1, true)].map(|(axis, is_high)| {
        let edges = e.tabulate(&numbers.dims, Element::F32, |p| {
            let number = p.read_int(numbers, &p.at);
            let [first, second] = [axis, axis + 2].map(|field| p.read(boxes, &[p.at[0], number, p.int(field)]));
            let edge = match (is_centred, is_high) {
                (true, false) => first - second / 2.0,
                (true, true) => first + second / 2.0,
                (false, false) => first.min(second),
                (false, true) => first.max(second),
            };
            edge.to(Element::F32)
        });
        edges.value
    })
}

/// The intersection over the union of two boxes, which is zero unless they meet.
fn overlap(b: &mut Builder, first: &[Value], second: &[Value]) -> Value {
    scalar::formula(b, &[first, second].concat(), |x| {
        let shared = |low: usize| {
            let (lows, highs) = ([x[low], x[low + 4]], [x[low + 1], x[low + 5]]);
            let length =
                highs[0].when(LESS, highs[1], highs[0], highs[1]) - lows[0].when(GREATER, lows[1], lows[0], lows[1]);
            length.when(GREATER, 0.0, length, 0.0)
        };
        let (common, area) = (shared(0) * shared(2), |at: usize| (x[at + 1] - x[at]) * (x[at + 3] - x[at + 2]));
        common / (area(0) + area(4) - common)
    })
}

fn suppress(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let scores = n.float_input(1)?;
    ensure!(scores.rank() == 3, "its scores have {} dimensions, not 3", scores.rank());
    let shape = [scores.dims[0].clone(), scores.dims[2].clone(), 4.into()];
    let (boxes, scores) = (e.require_shape(n.float_input(0)?, &shape, "the boxes")?, e.refreshed(scores));
    let wanted = n.optional_size(e, 2, "the most boxes of a class")?.unwrap_or_default();
    let (zero, one) = (e.b.number(0.0, &Type::F32), e.b.number(1.0, &Type::F32));
    let (most_overlap, least_score) = (threshold(e, n, 3)?.unwrap_or(zero), threshold(e, n, 4)?);
    let bounds =
        [(AT_LEAST, zero), (AT_MOST, one)].map(|(test, bound)| test.apply(&mut e.b, Element::F32, most_overlap, bound));
    let is_fraction = e.b.apply(&arith::ANDI, &bounds);
    e.require(is_fraction, "the IoU threshold must be between 0 and 1")?;

    let scores = e.cast(&scores, Element::F32)?;
    let [numbers, counts] = candidates(e, &scores, least_score)?;
    let (wanted, fields) =
        (e.at_least(&wanted, &0.into()), edges(e, &boxes, &numbers, n.flag("center_point_box", false)?));
    let most = e.at_most(&numbers.dims[2], &wanted);
    let kept = linalg_ext::suppress(&mut e.b, &fields, counts.value, 2, &most, |b, kept, later| {
        let overlap = overlap(b, kept, later);
        GREATER.apply(b, Element::F32, overlap, most_overlap)
    });
    let kept = e.tensor(kept, Element::I64, [&counts.dims[..], std::slice::from_ref(&most)].concat());
    let is_used = e.map(&[&kept], Element::Bool, |b, args| AT_LEAST.with_zero(b, Element::I64, args[0]))?;
    let places = places_not_zero(e, &is_used)?;
    Ok(e.tabulate(&[places.count(), 3.into()], Element::I64, |p| {
        let [classes, most] = [&counts.dims[1], &most].map(|size| p.size(size).with(&arith::MAXSI, 1));
        let place = p.read_int(&places, &p.at[..1]);
        let (image, class) = (place / most / classes, place / most % classes);
        let number = p.read_int(&numbers, &[image, class, p.read_int(&kept, &[image, class, place % most])]);
        p.at[1].is(EQUAL, 0).int(image, p.at[1].is(EQUAL, 1).int(class, number)).to(Element::I64)
    }))
}
