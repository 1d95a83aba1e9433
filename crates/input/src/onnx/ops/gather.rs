//! Ops that read a tensor at positions that another tensor holds.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineExpr, AffineMap, Builder, Dense, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Gather", 1, |e, n| gather(e, n.input(0)?, indices(n)?, n.axis(0, n.input(0)?.rank())?)).with("axis"),
    op("GatherElements", 11, gather_elements).with("axis"),
    op("GatherND", 11, gather_slices).with("batch_dims"),
];

fn indices<'n>(n: &'n Node) -> Result<&'n Tensor> {
    let indices = n.input(1)?;
    ensure!(
        matches!(indices.element, Element::Signed(_)),
        "its indices must be signed integers, not {}",
        indices.element
    );
    Ok(indices)
}

/// Checks what can be checked of indices into an axis of `size`, and returns that as a value.
fn bound(e: &mut Emitter, indices: &Tensor, size: &Size) -> Result<Value> {
    let known = e.dense(indices).and_then(Dense::ints).unwrap_or_default();
    let needed = |index: i64| if index < 0 { index.saturating_neg() } else { index.saturating_add(1) };
    if let Some(farthest) = known.into_iter().max_by_key(|&index| needed(index)) {
        let message = format!("the index {farthest} is out of range for the size {}", e.describe(size));
        e.require_at_most(&needed(farthest).into(), size, &message)?;
    }
    let any = e.at_most(&1.into(), &indices.count());
    e.require_at_most(&any, size, "it cannot pick from an empty axis")?;
    Ok(e.index(size))
}

/// Counts a negative index from the end. One that is out of range is clamped, so that no read leaves the tensor.
fn position(b: &mut Builder, index: Value, size: Value) -> Value {
    let (index, zero, one) = (b.cast(&arith::INDEX_CAST, index, &Type::Index), b.index(0), b.index(1));
    let (negative, from_end) = (b.cmpi(IntPredicate::Slt, index, zero), b.binary(&arith::ADDI, index, size));
    let (counted, last) = (b.select(negative, from_end, index), b.binary(&arith::SUBI, size, one));
    b.binary(&arith::MINUI, counted, last)
}

fn gather(e: &mut Emitter, x: &Tensor, indices: &Tensor, axis: usize) -> Result<Tensor> {
    let (size, after) = (&x.dims[axis], axis + indices.rank());
    let dims = [&x.dims[..axis], &indices.dims, &x.dims[axis + 1..]].concat();
    let limit = bound(e, indices, size)?;
    if let Some(known) = e.dense(indices).filter(|_| e.is_at_hand(indices)).and_then(Dense::ints) {
        let counted = |index: i64| if index < 0 { size.clone() + index } else { index.into() };
        if let [index] = known[..] {
            let part = e.narrow(x, axis, counted(index), 1.into());
            return Ok(e.reshape(&part, &dims));
        }
        let source_of = |at: &[i64]| {
            let flat = at[axis..after]
                .iter()
                .zip(&indices.dims)
                .fold(0, |flat, (index, size)| flat * size.static_or_dynamic() + index);
            Some([&at[..axis], &[counted(known[flat as usize]).as_constant()?], &at[after..]].concat())
        };
        if let Some(picked) = e.picked(x, &dims, source_of) {
            return Ok(picked);
        }
    }
    Ok(e.generate(&[(indices, AffineMap::projection(dims.len(), axis..after))], &dims, x.element, |b, at, args| {
        let index = position(b, args[0], limit);
        tensor::extract(b, x.value, &[&at[..axis], &[index], &at[after..]].concat())
    }))
}

fn gather_elements(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, indices) = (n.input(0)?, indices(n)?);
    let axis = n.axis(0, x.rank())?;
    ensure!(indices.rank() == x.rank(), "its inputs have {} and {} dimensions", x.rank(), indices.rank());
    for other in (0..x.rank()).filter(|&other| other != axis) {
        e.require_at_most(&indices.dims[other], &x.dims[other], "the indices are larger than the data")?;
    }
    let limit = bound(e, indices, &x.dims[axis])?;
    Ok(e.generate(&[(indices, AffineMap::identity(x.rank()))], &indices.dims, x.element, |b, at, args| {
        let mut at = at.to_vec();
        at[axis] = position(b, args[0], limit);
        tensor::extract(b, x.value, &at)
    }))
}

fn gather_slices(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, indices, batch) = (n.input(0)?, indices(n)?, n.int("batch_dims", 0)? as usize);
    let Some((Some(depth), outer)) = indices.dims.split_last().map(|(last, outer)| (last.as_constant(), outer)) else {
        bail!("the last axis of its indices must have a fixed size");
    };
    ensure!(
        batch <= outer.len() && batch + depth as usize <= x.rank(),
        "its indices have more coordinates than the data has axes"
    );
    for (lhs, rhs) in x.dims.iter().zip(outer).take(batch) {
        e.require_equal(lhs, rhs, "the batch sizes")?;
    }
    let dims = [outer, &x.dims[batch + depth as usize..]].concat();
    let (mut coordinates, mut limits) = (Vec::new(), Vec::new());
    for (coordinate, size) in (0..depth).zip(&x.dims[batch..]) {
        let reads = (0..outer.len()).map(AffineExpr::dim).chain([AffineExpr::constant(coordinate)]);
        coordinates.push((indices, AffineMap::new(dims.len(), reads)));
        let column = e.narrow(indices, outer.len(), coordinate.into(), 1.into());
        limits.push(bound(e, &column, size)?);
    }
    Ok(e.generate(&coordinates, &dims, x.element, |b, at, args| {
        let picked: Vec<Value> = args.iter().zip(&limits).map(|(&index, &limit)| position(b, index, limit)).collect();
        tensor::extract(b, x.value, &[&at[..batch], &picked, &at[outer.len()..]].concat())
    }))
}
