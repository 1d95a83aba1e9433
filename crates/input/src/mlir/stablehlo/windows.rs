//! Reductions: along axes, over sliding windows, and `select_and_scatter`.

use super::body::{Body, try_out};
use super::host::{at_least_zero, divide};
use super::movement::{Padding, constants, spread};
use super::{Lowered, common_sizes, converted, scalar};
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, linalg_ext, stablehlo, tensor};
use tilery_ir::{AffineExpr, AffineMap, Attr, Builder, Op, Type, Value};

/// A reduction's inputs, and its starts as scalars, in the types that its body works in.
fn inputs_and_starts(b: &mut Builder, op: Op, body: &Body) -> (Vec<Value>, Vec<Value>) {
    let (operands, count) = (b.operands(op).to_vec(), body.results.len());
    let pair = |(at, element): (usize, &Type)| {
        let start = tensor::extract(b, operands[count + at], &[]);
        (converted(b, operands[at], element), scalar::convert(b, start, element))
    };
    body.results.iter().enumerate().map(pair).unzip()
}

pub(super) fn reduce(b: &mut Builder, op: Op) -> Lowered<Vec<Value>> {
    let body = Body::of(b, op, 0)?;
    let (inputs, starts) = inputs_and_starts(b, op, &body);
    let sizes = common_sizes(b, &inputs);
    let (reduced, kept) = stablehlo::axes(b.array_attr(op, "dimensions"), sizes.len())?;
    let kept_sizes: Vec<Size> = kept.iter().map(|&axis| sizes[axis].clone()).collect();
    let mut generic = Generic::with_loops(sizes.len(), 0);
    reduced.iter().for_each(|&axis| generic.iterators[axis] = IteratorKind::Reduction);
    for (&input, &start) in inputs.iter().zip(&starts) {
        let output = linalg::filled(b, start, &kept_sizes);
        generic = generic.input(input, AffineMap::identity(sizes.len()));
        generic = generic.output(output, AffineMap::projection(sizes.len(), kept.iter().copied()));
    }
    let op = generic.build(b, |b, args| body.combine(b, &args[inputs.len()..], &args[..inputs.len()]));
    Ok(b.results(op).to_vec())
}

/// How many places a window of `taps` elements has along an axis that is padded already.
pub(super) fn window_count(b: &mut Builder, padded: &Size, taps: &Size, dilation: i64, stride: i64) -> Size {
    if padded.is(0) {
        return 0.into();
    }
    let room = padded - &spread(b, taps, &dilation.into()) + stride;
    let count = divide(b, &room, &stride.into());
    at_least_zero(b, count)
}

/// A window that slides along every axis.
pub(super) struct Window {
    pub sizes: Vec<Size>,
    pub strides: Vec<i64>,
    pub dilations: Vec<i64>,
    pub padding: Padding,
}

impl Window {
    pub fn of(b: &Builder, op: Op) -> Lowered<Self> {
        let window = stablehlo::bodies::Window::of(b, op)?;
        let padding = Padding::of_pairs(&constants(&window.padding), constants(&window.input_dilations));
        Ok(Self { sizes: constants(&window.sizes), strides: window.strides, dilations: window.dilations, padding })
    }

    /// Folds each window, in the order of its elements. The starts are also the padding.
    fn fold(
        &self,
        b: &mut Builder,
        inputs: &[Value],
        starts: &[Value],
        combine: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let padded: Vec<Value> =
            inputs.iter().zip(starts).map(|(&input, &start)| self.padding.apply(b, input, start)).collect();
        let (whole, rank) = (common_sizes(b, &padded), self.sizes.len());
        let count = |at: usize| window_count(b, &whole[at], &self.sizes[at], self.dilations[at], self.strides[at]);
        let counts: Vec<Size> = (0..rank).map(count).collect();
        let long: Vec<usize> = (0..rank).filter(|&axis| !self.sizes[axis].is(1)).collect();
        let loops = rank + long.len();
        let mut reads: Vec<AffineExpr> = (0..rank).map(|axis| AffineExpr::dim(axis) * self.strides[axis]).collect();
        for (&axis, tap) in long.iter().zip(rank..) {
            reads[axis] = reads[axis].clone() + AffineExpr::dim(tap) * self.dilations[axis];
        }
        let mut generic = Generic::with_loops(rank, long.len());
        for (&input, &start) in padded.iter().zip(starts) {
            let output = linalg::filled(b, start, &counts);
            generic = generic.input(input, AffineMap::new(loops, reads.clone()));
            generic = generic.output(output, AffineMap::projection(loops, 0..rank));
        }
        // An empty tensor gives the window's loops their sizes.
        let taps = tensor::empty(b, &long.iter().map(|&axis| self.sizes[axis].clone()).collect::<Vec<_>>(), Type::F32);
        let generic = generic.input(taps, AffineMap::projection(loops, rank..loops));
        let op = generic.build(b, |b, args| combine(b, &args[inputs.len() + 1..], &args[..inputs.len()]));
        b.results(op).to_vec()
    }

    /// The axis along which each window holds all the elements up to its own, or all from its own on (`true`).
    fn cumulative_axis(&self, whole: &[Size]) -> Option<(usize, bool)> {
        let Padding { low, high, steps } = &self.padding;
        let is_dense =
            self.strides.iter().chain(&self.dilations).all(|&step| step == 1) && steps.iter().all(|step| step.is(1));
        let moving = (0..whole.len()).filter(|&axis| !(self.sizes[axis].is(1) && low[axis].is(0) && high[axis].is(0)));
        let [axis] = moving.collect::<Vec<_>>()[..] else { return None };
        let rest = whole[axis].clone() - 1;
        let backwards = low[axis].is(0) && high[axis] == rest;
        let is_cumulative = backwards || (low[axis] == rest && high[axis].is(0));
        (is_dense && is_cumulative && self.sizes[axis] == whole[axis]).then_some((axis, backwards))
    }
}

/// Whether the body, given the starts, returns its other side, as far as constant folding shows on samples.
/// StableHLO leaves open how often a start is used, but one that is not neutral should not get lost.
fn starts_are_neutral(b: &mut Builder, body: &Body, starts: &[Value]) -> bool {
    let samples = |ty: &Type| {
        let ends = if ty.is_float() { ["maximumf", "minimumf"] } else { ["maxsi", "minsi"] };
        // Infinities make NaN of a complex product.
        let ends =
            ends.map(|end| if starts.len() == 1 { linalg::neutral_element(end, ty) } else { Attr::number(2.0, ty) });
        [[0.0, 1.0, -1.0, 7.0].map(|number| Attr::number(number, ty)).to_vec(), ends.to_vec()].concat()
    };
    let samples: Vec<Vec<Attr>> = body.results.iter().map(samples).collect();
    try_out(b, &[], |b, _| {
        (0..samples[0].len()).all(|at| {
            let given: Vec<Value> = samples.iter().map(|list| b.constant(list[at].clone())).collect();
            let number = |b: &Builder, value| b.constant_of(value).map(|known| (known.as_int(), known.as_float()));
            let found = body.combine(b, starts, &given);
            found.into_iter().zip(given).all(|(found, given)| number(b, found) == number(b, given))
        })
    })
}

/// For an op whose first operands are those of a `reduce_window`.
pub(super) fn reduce_window(b: &mut Builder, op: Op, window: &Window, body: &Body) -> Vec<Value> {
    let (inputs, starts) = inputs_and_starts(b, op, body);
    match window.cumulative_axis(&common_sizes(b, &inputs)).filter(|_| starts_are_neutral(b, body, &starts)) {
        Some((axis, backwards)) => linalg_ext::scan(b, &inputs, axis, backwards, |b, totals, next| match backwards {
            true => body.combine(b, next, totals),
            false => body.combine(b, totals, next),
        }),
        None => window.fold(b, &inputs, &starts, |b, totals, next| body.combine(b, totals, next)),
    }
}

/// Each element's position in the order of memory.
fn flat_positions(b: &mut Builder, sizes: &[Size]) -> Value {
    let lengths: Vec<Value> = sizes.iter().map(|size| size.materialize(b)).collect();
    linalg::elementwise(b, &[], sizes, Type::I64, |b, _| {
        let mut flat = b.index(0);
        for (axis, &length) in lengths.iter().enumerate() {
            let (before, position) = (b.binary(&arith::MULI, flat, length), linalg::index(b, axis));
            flat = b.binary(&arith::ADDI, before, position);
        }
        b.cast(&arith::INDEX_CAST, flat, &Type::I64)
    })
}

pub(super) fn select_and_scatter(b: &mut Builder, op: Op) -> Lowered {
    let (window, select, scatter) = (Window::of(b, op)?, Body::of(b, op, 0)?, Body::of(b, op, 1)?);
    let [input, source, start] = [0, 1, 2].map(|at| b.operand(op, at));
    let (sizes, start) = (symbolic::dims(b, input), tensor::extract(b, start, &[]));
    // The padding is at position -1: it is never preferred, and the scatter drops it.
    let (positions, nowhere) = (flat_positions(b, &sizes), b.int(-1, &Type::I64));
    let chosen = window.fold(b, &[input, positions], &[start, nowhere], |b, best, next| {
        let (stays, zero) = (select.compare(b, &best[..1], &next[..1]), b.int(0, &Type::I64));
        let (has_best, is_padding) =
            (b.cmpi(IntPredicate::Sge, best[1], zero), b.cmpi(IntPredicate::Slt, next[1], zero));
        let stays = b.binary(&arith::ANDI, stays, has_best);
        let stays = b.binary(&arith::ORI, stays, is_padding);
        vec![b.select(stays, best[0], next[0]), b.select(stays, best[1], next[1])]
    })[1];
    let (found, wanted) = (symbolic::dims(b, source), symbolic::dims(b, chosen));
    checked::same_shape(b, &found, &wanted, "the source does not have one element for each window");
    let (source, start) = (converted(b, source, &scatter.results[0]), scalar::convert(b, start, &scatter.results[0]));
    let column = [Size::product(&wanted), 1.into()];
    let [indices, updates] = [chosen, source].map(|tensor| checked::reshape(b, tensor, &column));
    let flat = linalg::filled(b, start, &[Size::product(&sizes)]);
    let flat = linalg_ext::scatter(b, &[flat], indices, &[updates], &[0], |b, old, new| scatter.combine(b, old, new));
    Ok(flow::reshape(b, flat[0], &sizes))
}
