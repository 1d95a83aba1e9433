//! Ops that keep the elements that pass a test. The host waits to learn how many there are.

use super::cumulative::{Direction, running};
use super::scatter::{overwrite, places_along};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::EQUAL;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{self, Node, ensure};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Dense, Result, Type};

pub const OPS: &[OnnxOp] = &[op("NonZero", 9, non_zero), op("Compress", 9, compress).with("axis")];

/// Each element's own position along `axis`.
pub fn positions(e: &mut Emitter, dims: &[Size], axis: usize) -> Tensor {
    e.tabulate(dims, Element::I64, |p| p.at[axis].to(Element::I64))
}

/// `x` at `positions` along `axis`, which are known to be in range.
pub fn take(e: &mut Emitter, x: &Tensor, positions: &Tensor, axis: usize) -> Tensor {
    let dims = [&x.dims[..axis], &positions.dims, &x.dims[axis + 1..]].concat();
    e.generate(&[(positions, AffineMap::projection(dims.len(), [axis]))], &dims, x.element, |b, at, args| {
        let mut at = at.to_vec();
        at[axis] = b.cast(&arith::INDEX_CAST, args[0], &Type::Index);
        tensor::extract(b, x.value, &at)
    })
}

/// The positions along the last axis at which `mask` holds, and how many each row has. Rows are as long as the one
/// with the most, and end in zeros.
pub fn compact(e: &mut Emitter, mask: &Tensor) -> Result<[Tensor; 2]> {
    let (axis, ones) = (mask.rank() - 1, e.cast(mask, Element::I64)?);
    let totals = running(e, &ones, axis, Reduction::SUM, Direction::default());
    let counts = e.tabulate(&mask.dims[..axis], Element::I64, |p| {
        let last = p.size(&mask.dims[axis]) - 1;
        p.element(&totals, &[&p.at[..], &[last]].concat())
    });
    let most = if axis == 0 { counts.clone() } else { e.reduce(&counts, &Vec::from_iter(0..axis), Reduction::MAX) };
    let most = e.sizes(&most)?.remove(0);
    let dims = [&mask.dims[..axis], &[e.at_least(&most, &0.into())]].concat();
    let slots = e.map(&[mask, &totals], Element::I64, |b, args| {
        let [none, one] = [0, 1].map(|number| b.int(number, &Type::I64));
        let total = b.select(args[0], args[1], none);
        b.binary(&arith::SUBI, total, one)
    })?;
    let places = places_along(e, &slots, axis, |b, slot| b.cast(&arith::INDEX_CAST, slot, &Type::Index));
    let (zeros, own) = (e.zeros(Element::I64, &dims), positions(e, &mask.dims, axis));
    Ok([overwrite(e, &zeros, &places, &own, &Vec::from_iter(0..=axis)), counts])
}

/// The places, in row-major order, of the elements that are not zero.
pub fn places_not_zero(e: &mut Emitter, x: &Tensor) -> Result<Tensor> {
    if let Some(numbers) = e.numbers(x) {
        let places: Vec<u64> =
            (0..).zip(numbers).filter(|&(_, number)| number != 0.0).map(|(place, _)| place).collect();
        return Ok(e.constant(Element::I64, Dense::from_bits(Type::tensor([places.len() as i64], Type::I64), places)));
    }
    // Before there was a `Range`, exporters counted the ones of a `ConstantOfShape`.
    if e.filler(x).is_some_and(|filler| filler.as_float().map_or(filler.bits() != Some(0), |number| number != 0.0)) {
        return Ok(positions(e, &[x.count()], 0));
    }
    let flat = e.reshape(x, &[x.count()]);
    let mask = e.cast(&flat, Element::Bool)?;
    compact(e, &mask).map(|[places, _]| places)
}

fn non_zero(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let places = places_not_zero(e, x)?;
    let dims = [(x.rank() as i64).into(), places.count()];
    if x.rank() == 1 {
        return Ok(e.reshape(&places, &dims));
    }
    Ok(e.tabulate(&dims, Element::I64, |p| {
        let (mut rest, mut wanted) = (p.read_int(&places, &p.at[1..]), p.int(0));
        for (axis, size) in x.dims.iter().enumerate().rev() {
            let size = p.size(size).with(&arith::MAXSI, 1);
            let outer = if axis == 0 { p.int(0) } else { rest.with(&arith::DIVUI, size) };
            wanted = p.at[0].is(EQUAL, axis as i64).int(rest - outer * size, wanted);
            rest = outer;
        }
        wanted.to(Element::I64)
    }))
}

fn compress(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, condition) = (n.input(0)?, n.input(1)?);
    ensure!(condition.rank() == 1, "its condition has {} dimensions, not 1", condition.rank());
    let (x, axis) = match n.optional_int("axis")? {
        Some(axis) => (x.clone(), node::axis(axis, x.rank())?),
        None => (e.reshape(x, &[x.count()]), 0),
    };
    let length = e.at_most(&condition.dims[0], &x.dims[axis]);
    let condition = e.narrow(condition, 0, 0.into(), length);
    let kept = places_not_zero(e, &condition)?;
    Ok(take(e, &x, &kept, axis))
}
