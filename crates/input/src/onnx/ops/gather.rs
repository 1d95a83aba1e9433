//! Ops that read a tensor at positions that another tensor holds.

use super::{OnnxOp, dequantized, op};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineExpr, AffineMap, Builder, Dense, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("Gather", 1, |e, n| dequantized::gather(e, n.input(0)?, n.input(1)?, n.axis(0, n.input(0)?.rank())?))
        .with("axis"),
    op("GatherElements", 11, |e, n| gather_along(e, n.input(0)?, n.input(1)?, n.axis(0, n.input(0)?.rank())?))
        .with("axis"),
    op("GatherND", 11, gather_slices).with("batch_dims"),
];

/// Requires the indices to lie within an axis of `size`, and returns that as a value.
pub fn bound(e: &mut Emitter, indices: &Tensor, size: &Size) -> Result<Value> {
    ensure!(
        matches!(indices.element, Element::Signed(_)),
        "its indices must be signed integers, not {}",
        indices.element
    );
    let message = |which: &str| format!("{which} is out of range for the size {}", e.describe(size));
    // A negative index needs as large a size as its complement does.
    if let Some(known) = e.dense(indices).and_then(Dense::ints) {
        if let Some(farthest) = known.into_iter().max_by_key(|&index| index.max(!index)) {
            let (needed, message) =
                (farthest.max(!farthest).saturating_add(1), message(&format!("the index {farthest}")));
            e.require_at_most(&needed.into(), size, &message)?;
        }
        return Ok(e.index(size));
    }
    let message = message("an index");
    if e.is_at_hand(indices) {
        for index in e.sizes(indices)? {
            e.require_at_most(&-size.clone(), &index, &message)?;
            e.require_at_most(&(index + 1), size, &message)?;
        }
        return Ok(e.index(size));
    }
    let reaches = e.map(&[indices], indices.element, |b, args| {
        let ones = b.int(-1, &indices.element.ty());
        let complement = b.binary(&arith::XORI, args[0], ones);
        b.binary(&arith::MAXSI, args[0], complement)
    })?;
    let farthest = e.reduce(&reaches, &(0..indices.rank()).collect::<Vec<_>>(), Reduction::MAX);
    let farthest = e.sizes(&farthest)?;
    let fits = e.compare(IntPredicate::Slt, &farthest[0], size);
    e.require(fits, &message)?;
    Ok(e.index(size))
}

/// Counts a negative index from the end.
pub fn counted(b: &mut Builder, index: Value, size: Value) -> Value {
    let (index, zero) = (b.cast(&arith::INDEX_CAST, index, &Type::Index), b.index(0));
    let (negative, from_end) = (b.cmpi(IntPredicate::Slt, index, zero), b.binary(&arith::ADDI, index, size));
    b.select(negative, from_end, index)
}

/// As [`counted`], and also clamped, so that safety does not depend on when the index is checked.
pub fn position(b: &mut Builder, index: Value, size: Value) -> Value {
    let (counted, one) = (counted(b, index, size), b.index(1));
    let last = b.binary(&arith::SUBI, size, one);
    b.binary(&arith::MINUI, counted, last)
}

pub fn gather(e: &mut Emitter, x: &Tensor, indices: &Tensor, axis: usize) -> Result<Tensor> {
    let (size, after) = (&x.dims[axis], axis + indices.rank());
    let dims = [&x.dims[..axis], &indices.dims, &x.dims[axis + 1..]].concat();
    let limit = bound(e, indices, size)?;
    if indices.count().is(1) && e.is_at_hand(indices) {
        let index = e.sizes(indices)?.remove(0);
        let counted = e.choose(&index, IntPredicate::Slt, &0.into(), &(size + &index), &index);
        let part = e.narrow(x, axis, counted, 1.into());
        return Ok(e.reshape(&part, &dims));
    }
    if let Some(known) = e.dense(indices).filter(|_| e.is_at_hand(indices)).and_then(Dense::ints) {
        let counted = |index: i64| if index < 0 { size.clone() + index } else { index.into() };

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

/// As `GatherElements`.
pub fn gather_along(e: &mut Emitter, x: &Tensor, indices: &Tensor, axis: usize) -> Result<Tensor> {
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
    let (x, indices, batch) = (n.input(0)?, n.input(1)?, n.int("batch_dims", 0)? as usize);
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
