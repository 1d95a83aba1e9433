//! Ops that cut a tensor or add borders to it.

use super::axes::Axes;
use super::rearrange::share;
use super::{OnnxOp, op, op_with_outputs};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{Builder, Result, Value};

pub const OPS: &[OnnxOp] = &[
    op("Slice", 1, slice).with("starts ends axes"),
    op_with_outputs("Split", 2, split).with("axis split num_outputs"),
    op("Pad", 2, pad).with("mode pads value"),
    op("CenterCropPad", 18, center).with("axes"),
];

/// Exporters write the largest or smallest integer, of 32 or 64 bits, for "to the end".
const FAR: i64 = i32::MAX as i64;

fn listed_axes(e: &mut Emitter, n: &Node, count: usize) -> Result<Axes> {
    let axes = n.sizes(e, "axes", 3)?.unwrap_or_else(|| Axes::first(count));
    Axes::new(e, &axes, n.input(0)?.rank())
}

fn slice(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, starts, ends) = (n.input(0)?, n.required_sizes(e, "starts", 1)?, n.required_sizes(e, "ends", 2)?);
    let axes = listed_axes(e, n, starts.len())?;
    let steps = n.sizes(e, "steps", 4)?.unwrap_or_else(|| vec![1.into(); starts.len()]);
    ensure!(
        [ends.len(), axes.count(), steps.len()] == [starts.len(); 3],
        "its starts, ends, axes and steps differ in length"
    );
    let (mut window, zero) = (Slice::whole(&x.dims), Size::from(0));
    for (axis, size) in x.dims.iter().enumerate().filter(|&(axis, _)| axes.may_have(axis)) {
        let (start, end) = (axes.value_for(e, axis, &starts, &zero), axes.value_for(e, axis, &ends, size));
        let step = axes.value_for(e, axis, &steps, &1.into());
        let step = step.as_constant().map_or(step.clone(), |step| step.clamp(-FAR, FAR).into());
        let moves = e.compare(IntPredicate::Ne, &step, &zero);
        e.require(moves, "a step must not be zero")?;
        // Going backwards, the bounds lie one lower.
        let shift = e.choose(&step, IntPredicate::Slt, &zero, &(-1).into(), &zero);
        let start = position(e, &start, size, &zero, &(size + &shift));
        let end = position(e, &end, size, &shift, &(size + &shift));
        let count = e.ceil_div(&(end - &start), &step);
        window.sizes[axis] = e.at_least(&count, &zero);
        if !window.sizes[axis].is(0) {
            window.offsets[axis] = start;
        }
        if !matches!(window.sizes[axis].as_constant(), Some(0 | 1)) {
            window.strides[axis] = step;
        }
    }
    Ok(e.slice(x, &window))
}

/// Counts a negative bound from the end, and clamps it.
fn position(e: &mut Emitter, bound: &Size, size: &Size, lowest: &Size, highest: &Size) -> Size {
    let zero = Size::from(0);
    match (bound.as_constant().filter(|_| size.as_constant().is_none()), e.decide(IntPredicate::Slt, bound, &zero)) {
        (Some(FAR..), _) => highest.clone(),
        (Some(bound), _) if bound <= -FAR => e.at_most(lowest, highest),
        _ if bound.is(-1) && bound + size == *highest => highest.clone(),
        (_, Some(false)) => e.at_most(bound, highest),
        // Only an empty axis has a highest position below the lowest.
        (_, Some(true)) if highest == size || lowest.is(-1) => e.at_least(&(bound + size), lowest),
        _ => {
            let counted = e.choose(bound, IntPredicate::Slt, &zero, &(bound + size), bound);
            let raised = e.at_least(&counted, lowest);
            e.at_most(&raised, highest)
        }
    }
}

fn split(e: &mut Emitter, n: &Node) -> Result<Vec<Tensor>> {
    let (x, count) = (n.input(0)?, n.proto.outputs.len());
    let axis = n.axis(0, x.rank())?;
    ensure!(
        count > 0 && n.int("num_outputs", count as i64)? == count as i64,
        "'num_outputs' is not its number of outputs"
    );
    let whole = &x.dims[axis];
    let parts = match n.sizes(e, "split", 1)?.filter(|parts| !parts.is_empty()) {
        Some(parts) => parts,
        None if n.opset < 18 => vec![share(e, whole, count as i64, "the size to split")?; count],
        None => {
            let part = e.ceil_div(whole, &(count as i64).into());
            [vec![part.clone(); count - 1], vec![whole - &(part * (count as i64 - 1))]].concat()
        }
    };
    ensure!(parts.len() == count, "it has {} sizes for {count} outputs", parts.len());
    e.require_sizes(&parts)?;
    let total = parts.iter().fold(Size::from(0), |total, part| total + part);
    e.require_equal(whole, &total, "the size to split and the sum of the parts")?;
    let mut offset = Size::from(0);
    let cut = |part: Size| {
        let next = &offset + &part;
        e.narrow(x, axis, std::mem::replace(&mut offset, next), part)
    };
    Ok(parts.into_iter().map(cut).collect())
}

fn pad(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, amounts) = (n.input(0)?, n.required_sizes(e, "pads", 1)?);
    let (axes, zero) = (listed_axes(e, n, x.rank())?, Size::from(0));
    ensure!(amounts.len() == 2 * axes.count(), "it has {} pads for {} axes", amounts.len(), axes.count());
    let [low, high] = <[_; 2]>::from(amounts.split_at(axes.count()))
        .map(|amounts| (0..x.rank()).map(|axis| axes.value_for(e, axis, amounts, &zero)).collect::<Vec<_>>());
    let dims: Vec<Size> = (0..x.rank()).map(|axis| &x.dims[axis] + &low[axis] + &high[axis]).collect();
    e.require_sizes(&dims)?;
    let mode = n.choice("mode", &["constant", "edge", "reflect", "wrap"])?;
    if mode == "constant" {
        let value = match n.optional(2) {
            Some(value) => e.cast(value, x.element)?,
            None => e.number(n.float("value", 0.0)?, x.element),
        };
        let value = e.scalar(&value, "the padding value")?;
        return Ok(e.pad(x, &low, &high, value));
    }
    // The border continues what is left after negative amounts have cut the input.
    let mut borders = Vec::new();
    for axis in (0..x.rank()).filter(|&axis| !(low[axis].is(0) && high[axis].is(0))) {
        let [cut_low, cut_high] = [&low, &high].map(|amounts| e.at_least(&-amounts[axis].clone(), &zero));
        let kept = &x.dims[axis] - &cut_low - cut_high;
        let any = e.at_most(&1.into(), &dims[axis]);
        e.require_at_most(&any, &kept, "it cannot continue an empty axis")?;
        borders.push((axis, [&low[axis] + &cut_low, kept, cut_low].map(|size| e.index(&size))));
    }
    Ok(e.generate(&[], &dims, x.element, |b, indices, _| {
        let mut indices = indices.to_vec();
        for &(axis, [before, kept, cut]) in &borders {
            let outside = b.binary(&arith::SUBI, indices[axis], before);
            let inside = fold_into(b, mode, outside, kept);
            indices[axis] = b.binary(&arith::ADDI, inside, cut);
        }
        tensor::extract(b, x.value, &indices)
    }))
}

/// Of an odd difference, the end gets or loses the larger half.
fn center(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, wanted) = (n.input(0)?, e.sizes(n.input(1)?)?);
    let axes = listed_axes(e, n, x.rank())?;
    ensure!(wanted.len() == axes.count(), "it has {} sizes for {} axes", wanted.len(), axes.count());
    e.require_sizes(&wanted)?;
    let (mut low, mut high, mut dims) = (Vec::new(), Vec::new(), Vec::new());
    for (axis, size) in x.dims.iter().enumerate() {
        dims.push(axes.value_for(e, axis, &wanted, size));
        let growth = &dims[axis] - size;
        low.push(e.divide(&growth, &2.into()));
        high.push(growth - &low[axis]);
    }
    let zero = e.b.number(0.0, &x.element.ty());
    Ok(e.pad(x, &low, &high, zero))
}

/// The position in `0..size` that any `index` stands for.
fn fold_into(b: &mut Builder, mode: &str, index: Value, size: Value) -> Value {
    let (zero, one) = (b.index(0), b.index(1));
    let last = b.binary(&arith::SUBI, size, one);
    let wrapped = |b: &mut Builder, period: Value| {
        let rest = b.binary(&arith::REMSI, index, period);
        let (negative, raised) = (b.cmpi(IntPredicate::Slt, rest, zero), b.binary(&arith::ADDI, rest, period));
        b.select(negative, raised, rest)
    };
    match mode {
        "edge" => {
            let raised = b.binary(&arith::MAXSI, index, zero);
            b.binary(&arith::MINSI, raised, last)
        }
        "wrap" => wrapped(b, size),
        _ => {
            let there_and_back = b.binary(&arith::ADDI, last, last);
            let period = b.binary(&arith::MAXSI, there_and_back, one);
            let forward = wrapped(b, period);
            let backward = b.binary(&arith::SUBI, period, forward);
            b.binary(&arith::MINSI, forward, backward)
        }
    }
}
