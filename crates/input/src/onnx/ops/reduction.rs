//! Reductions along whole axes.

use super::arithmetic::{Rule, fold_shape};
use super::axes::Axes;
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, DIV, EQUAL, LESS, MUL, UNEQUAL};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::Node;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineMap, Result, Type};

const REDUCE: &str = "axes keepdims noop_with_empty_axes";

pub const OPS: &[OnnxOp] = &[
    op("ReduceSum", 1, |e, n| {
        reduce(e, n, |e, x, axes| fold_sizes(e, x, axes, Reduction::SUM, |_, lhs, rhs| lhs + rhs))
    })
    .with(REDUCE)
    .statistical(),
    op("ReduceMean", 1, |e, n| reduce(e, n, mean)).with(REDUCE).statistical(),
    op("ReduceMax", 1, |e, n| {
        reduce(e, n, |e, x, axes| fold_sizes(e, x, axes, Reduction::MAX, |e, lhs, rhs| e.at_least(lhs, rhs)))
    })
    .with(REDUCE)
    .statistical(),
    op("ReduceMin", 1, |e, n| {
        reduce(e, n, |e, x, axes| fold_sizes(e, x, axes, Reduction::MIN, |e, lhs, rhs| e.at_most(lhs, rhs)))
    })
    .with(REDUCE)
    .statistical(),
    op("ReduceProd", 1, |e, n| reduce(e, n, product)).with(REDUCE).statistical(),
    op("ReduceSumSquare", 1, |e, n| reduce(e, n, sum_of_squares)).with(REDUCE).statistical(),
    op("ReduceL1", 1, |e, n| reduce(e, n, sum_of_magnitudes)).with(REDUCE).statistical(),
    op("ReduceL2", 1, |e, n| reduce(e, n, length)).with(REDUCE).statistical(),
    op("ReduceLogSum", 1, |e, n| reduce(e, n, log_sum)).with(REDUCE).statistical(),
    op("ReduceLogSumExp", 1, |e, n| reduce(e, n, log_sum_exp)).with(REDUCE).statistical(),
    op("ArgMax", 1, |e, n| arg_extreme(e, n, Reduction::MAX)).with("axis keepdims select_last_index"),
    op("ArgMin", 1, |e, n| arg_extreme(e, n, Reduction::MIN)).with("axis keepdims select_last_index"),
];

/// Reduces along axes, which keep the size 1. The result may have a wider type.
type Reducer = fn(&mut Emitter, &Tensor, &[usize]) -> Result<Tensor>;

fn reduce(e: &mut Emitter, n: &Node, reducer: Reducer) -> Result<Tensor> {
    let x = n.input(0)?;
    let listed = n.sizes(e, "axes", 1)?.unwrap_or_default();
    let listed = Axes::new(e, &listed, x.rank())?;
    let Some(mut axes) = listed.known() else { return reduce_at_run_time(e, n, reducer, &listed) };
    if axes.is_empty() && !n.flag("noop_with_empty_axes", false)? {
        axes.extend(0..x.rank());
    }
    let reduced = reducer(e, x, &axes)?;
    let reduced = e.cast(&reduced, x.element.widened())?;
    drop_axes(e, n, &reduced, &axes)
}

/// Splits each axis into a kept and a reduced part, of which one has the size 1.
fn reduce_at_run_time(e: &mut Emitter, n: &Node, reducer: Reducer, axes: &Axes) -> Result<Tensor> {
    let (x, one) = (n.input(0)?, Size::from(1));
    let split = |(axis, size)| [axes.if_listed(e, axis, &one, size), axes.if_listed(e, axis, size, &one)];
    let parts: Vec<Size> = x.dims.iter().enumerate().flat_map(split).collect();
    let split = e.reshape(x, &parts);
    let reduced = reducer(e, &split, &(1..parts.len()).step_by(2).collect::<Vec<_>>())?;
    let reduced = e.cast(&reduced, x.element.widened())?;
    let dims = match n.flag("keepdims", true)? {
        true => parts.into_iter().step_by(2).collect(),
        false => axes.removed_from(e, &x.dims),
    };
    Ok(e.reshape(&reduced, &dims))
}

fn drop_axes(e: &mut Emitter, n: &Node, reduced: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let keeps = n.flag("keepdims", true)?;
    let kept = (0..reduced.rank()).filter(|axis| keeps || !axes.contains(axis));
    Ok(e.reshape(reduced, &kept.map(|axis| reduced.dims[axis].clone()).collect::<Vec<_>>()))
}

pub fn fold(e: &mut Emitter, x: &Tensor, axes: &[usize], reduction: Reduction) -> Tensor {
    let reduced = e.reduce(x, axes, reduction);
    e.with_unit_axes(&reduced, axes)
}

pub fn sum(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Tensor {
    fold(e, x, axes, Reduction::SUM)
}

pub fn mean(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let sums = sum(e, x, axes);
    let count = e.list_of_sizes(&[Size::product(axes.iter().map(|&axis| &x.dims[axis]))], Element::I64, &[]);
    e.map(&[&sums, &count], sums.element, |b, args| {
        let count = scalar::convert(b, args[1], Element::I64, sums.element);
        DIV.apply(b, sums.element, args[0], count)
    })
}

/// As [`fold`], but a shape gives a size.
fn fold_sizes(e: &mut Emitter, x: &Tensor, axes: &[usize], reduction: Reduction, rule: Rule) -> Result<Tensor> {
    let size = if axes == [0] { fold_shape(e, x, reduction.0, rule)? } else { None };
    Ok(size.unwrap_or_else(|| fold(e, x, axes, reduction)))
}

fn product(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    // The shape of a scalar has no entries.
    if x.rank() == 1 && x.dims[0].is(0) && axes == [0] {
        let one = e.number(1.0, x.element);
        return Ok(e.reshape(&one, &[1.into()]));
    }
    fold_sizes(e, x, axes, Reduction::PRODUCT, |_, lhs, rhs| lhs * rhs)
}

pub fn squares(e: &mut Emitter, x: &Tensor) -> Result<Tensor> {
    let element = x.element.widened();
    e.map(&[x], element, |b, args| {
        let wide = scalar::convert(b, args[0], x.element, element);
        MUL.apply(b, element, wide, wide)
    })
}

fn sum_of_squares(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let squares = squares(e, x)?;
    Ok(sum(e, &squares, axes))
}

pub fn sum_of_magnitudes(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let magnitudes = e.map(&[x], x.element, |b, args| scalar::magnitude(b, x.element, args[0]))?;
    Ok(sum(e, &magnitudes, axes))
}

pub fn length(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let sums = sum_of_squares(e, x, axes)?;
    e.formula(&[&sums], sums.element, |x| x[0].sqrt())
}

fn log_sum(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let sums = sum(e, x, axes);
    e.formula(&[&sums], sums.element, |x| x[0].apply(&math::LOG))
}

fn log_sum_exp(e: &mut Emitter, x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let element = if x.element.is_float() { x.element.widened() } else { Element::F64 };
    let greatest = fold(e, x, axes, Reduction::MAX_NUMBER);
    // Taking an infinity from itself would give NaN.
    let shift = e.formula(&[&greatest], element, |x| x[0].apply(&math::ABSF).when(LESS, f64::INFINITY, x[0], 0.0))?;
    let powers = e.formula(&[x, &shift], element, |x| (x[0] - x[1]).exp())?;
    let sums = sum(e, &powers, axes);
    e.formula(&[&sums, &shift], element, |x| x[0].apply(&math::LOG) + x[1])
}

/// The first or last position along `axis` that holds the extreme value. A NaN is the most extreme.
pub fn position_of_extreme(e: &mut Emitter, x: &Tensor, axis: usize, extreme: Reduction, last: bool) -> Tensor {
    let (best, rank) = (e.reduce(x, &[axis], extreme), x.rank());
    let others = AffineMap::projection(rank, (0..rank).filter(|&other| other != axis));
    let choice = if last { Reduction::MAX } else { Reduction::MIN };
    let candidates =
        e.generate(&[(x, AffineMap::identity(rank)), (&best, others)], &x.dims, Element::I64, |b, at, args| {
            let value = scalar::convert(b, args[0], x.element, best.element);
            let (equal, is_nan) =
                (EQUAL.apply(b, best.element, value, args[1]), UNEQUAL.apply(b, best.element, value, value));
            let (found, none) = (b.binary(&arith::ORI, equal, is_nan), b.constant(choice.1(Element::I64)));
            let position = b.cast(&arith::INDEX_CAST, at[axis], &Type::I64);
            b.select(found, position, none)
        });
    fold(e, &candidates, &[axis], choice)
}

fn arg_extreme(e: &mut Emitter, n: &Node, extreme: Reduction) -> Result<Tensor> {
    let x = n.input(0)?;
    let axis = n.axis(0, x.rank())?;
    e.require_at_most(&1.into(), &x.dims[axis], "it cannot pick from an empty axis")?;
    let positions = position_of_extreme(e, x, axis, extreme, n.flag("select_last_index", false)?);
    drop_axes(e, n, &positions, &[axis])
}
