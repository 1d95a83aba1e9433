//! Folds of the flow ops on tensors. One that removes an access keeps the check of its indices.

use super::{TENSOR_BITCAST, TENSOR_CONSTANT, TENSOR_EMPTY, TENSOR_RESHAPE, TENSOR_SLICE, TENSOR_SPLAT};
use super::{Window, check_window, fills_its_bytes, stated_sizes};
use crate::access::is_in_kernel;
use crate::arith::{self, ArithBuilder};
use crate::symbolic;
use tilery_ir::{Attr, Blob, Builder, Dense, Ir, Op, Signedness, Type, Value};

/// Larger constants stay shared with the file that they lie in.
const MOST_FOLDED_ELEMENTS: usize = 1 << 16;
/// Larger sizes stay dynamic, so that they fail only where they run.
const MOST_STATIC_ELEMENTS: i64 = 1 << 40;

/// `arith.constant` takes no integers with a sign.
fn is_plain(dense: &&Dense) -> bool {
    !matches!(dense.ty().element(), Type::Int(_, Signedness::Signed | Signedness::Unsigned))
}

fn dense_of(ir: &Ir, value: Value) -> Option<Dense> {
    ir.constant_of(value)?.as_dense().filter(is_plain).cloned()
}

fn result_type(ir: &Ir, op: Op) -> Type {
    ir.ty(ir.result(op)).clone()
}

/// An undefined tensor in place of the result of `op`, whose dynamic sizes are in the port `dims`.
pub fn empty_result(b: &mut Builder, op: Op, dims: &str) -> Value {
    let def = if is_in_kernel(b, op) { &crate::tensor::EMPTY } else { &TENSOR_EMPTY };
    let (dims, ty) = (b.port(op, dims).to_vec(), result_type(b, op));
    b.op(def).operands(&dims).value(ty)
}

fn without_elements(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    result_type(b, op).shape().contains(&0).then(|| vec![empty_result(b, op, "result_dims")])
}

pub(super) fn constant(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let dense = b.attr(op, "value")?.as_dense().filter(is_plain)?.clone();
    Some(vec![b.op(&arith::CONSTANT).attr("value", dense.clone()).value(dense.ty().clone())])
}

pub(super) fn dynamic_constant(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (value, ty) = (b.attr(op, "value")?.clone(), result_type(b, op));
    (value.ty()? == ty).then(|| vec![b.op(&TENSOR_CONSTANT).attr("value", value).folded(ty)])
}

fn has_constant_size(ir: &Ir, op: Op) -> bool {
    ir.port(op, "result_dims").iter().any(|&dim| ir.constant_int(dim).is_some())
}

/// Constant sizes move into the type.
pub(super) fn empty(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (ty, sizes) = (result_type(b, op), stated_sizes(b, op, "result", "result_dims"));
    let mut known = sizes.iter().filter_map(|size| size.as_constant());
    let count = known.try_fold(1i64, |count, size| count.checked_mul(size.max(1)).filter(|_| size >= 0))?;
    if !has_constant_size(b, op) || count > MOST_STATIC_ELEMENTS {
        return None;
    }
    let tighter = ty.with_shape(symbolic::tensor_type(&sizes, ty.element().clone()).shape());
    let (fewer, all) = (symbolic::dynamic_dims(b, &tighter, &sizes), b.operands(op).to_vec());
    let empty = b.op(&TENSOR_EMPTY).operands(&fewer).value(tighter);
    Some(vec![b.op(&TENSOR_RESHAPE).operand(empty).operands(&fewer).operands(&all).value(ty)])
}

pub(super) fn splat(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    without_elements(b, op)
}

pub(super) fn clone(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let source = b.operand(op, 0);
    b.constant_of(source).is_some().then(|| vec![source]).or_else(|| without_elements(b, op))
}

/// A reshape of an empty tensor, of a splat or of a bitcast is one of those in the new shape.
pub(super) fn reshaped_producer(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let producer = b.producer(b.operand(op, 0)).filter(|&producer| b.parent(producer) == b.parent(op))?;
    if b.is(producer, &TENSOR_SPLAT) {
        let (value, dims, ty) = (b.operand(producer, 0), b.port(op, "result_dims").to_vec(), result_type(b, op));
        Some(vec![b.op(&TENSOR_SPLAT).operand(value).operands(&dims).value(ty)])
    } else if b.is(producer, &TENSOR_EMPTY) && !has_constant_size(b, op) {
        Some(vec![empty_result(b, op, "result_dims")])
    } else {
        b.is(producer, &TENSOR_BITCAST).then(|| one_bitcast(b, producer, op))?
    }
}

pub(super) fn bitcast(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let source = b.operand(op, 0);
    let [from, to] =
        [("source", "source_dims"), ("result", "result_dims")].map(|(a, dims)| stated_sizes(b, op, a, dims));
    if *b.ty(source) == result_type(b, op) && from == to {
        return Some(vec![source]);
    }
    let inner = b.produced_by(source, &TENSOR_BITCAST).or(b.produced_by(source, &TENSOR_RESHAPE))?;
    (b.parent(inner) == b.parent(op)).then(|| one_bitcast(b, inner, op))?
}

/// Not of narrow elements, whose bits may be counted in two ways.
fn one_bitcast(b: &mut Builder, inner: Op, outer: Op) -> Option<Vec<Value>> {
    let (source, ty) = (b.operand(inner, 0), result_type(b, outer));
    let bytes = |ty: &Type| ty.element_count()?.checked_mul(ty.element().storage_bytes()? as i64);
    let is_possible = bytes(b.ty(source)).zip(bytes(&ty)).is_none_or(|(from, to)| from == to);
    let is_plain = [b.ty(source), &result_type(b, inner), &ty].iter().all(|ty| fills_its_bytes(ty.element()));
    let (from, to) = (b.port(inner, "source_dims").to_vec(), b.port(outer, "result_dims").to_vec());
    (is_possible && is_plain)
        .then(|| vec![b.op(&TENSOR_BITCAST).operand(source).operands(&from).operands(&to).folded(ty)])
}

pub(super) fn load(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let source = b.operand(op, 0);
    if let Some(splat) = b.produced_by(source, &TENSOR_SPLAT) {
        check_window(b, op);
        return Some(vec![b.operand(splat, 0)]);
    }
    let dense = dense_of(b, source).filter(|dense| dense.ty().element().is_scalar())?;
    let position = Window::of(b, op).positions(1)?[0];
    Some(vec![b.constant(dense.element(position))])
}

pub(super) fn store(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let bits = b.constant_of(b.get(op, "value")).and_then(Attr::bits)?;
    let element = Some(result_type(b, op).element().clone()).filter(|element| element.bits() <= Some(64))?;
    overwritten(b, op, &Dense::from_bits(Type::tensor([], element), [bits]))
}

pub(super) fn update(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (update, target, window) = (b.get(op, "update"), b.get(op, "target"), Window::of(b, op));
    if window.is_whole() && b.ty(update) == b.ty(target) {
        return Some(vec![update]);
    } else if window.is_void() {
        check_window(b, op);
        return Some(vec![target]);
    }
    overwritten(b, op, &dense_of(b, update)?)
}

/// The constant target of `op`, with `update` in its window.
fn overwritten(b: &mut Builder, op: Op, update: &Dense) -> Option<Vec<Value>> {
    let target = dense_of(b, b.get(op, "target")).filter(|dense| dense.len() <= MOST_FOLDED_ELEMENTS)?;
    let (positions, width) = (Window::of(b, op).positions(MOST_FOLDED_ELEMENTS)?, target.element_bytes());
    let mut bytes = target.data().repeat(if target.is_splat() { target.len() } else { 1 });
    for (from, to) in positions.into_iter().enumerate() {
        bytes[to * width..][..width].copy_from_slice(update.element_data(from));
    }
    Some(vec![b.constant(Dense::new(target.ty().clone(), Blob::new(bytes)).ok()?)])
}

pub(super) fn slice(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (source, ty, window) = (b.operand(op, 0), result_type(b, op), Window::of(b, op));
    if window.is_void() {
        check_window(b, op);
        return Some(vec![empty_result(b, op, "result_dims")]);
    } else if window.lengths != stated_sizes(b, op, "result", "result_dims") {
        return None;
    } else if window.is_whole() && *b.ty(source) == ty {
        return Some(vec![source]);
    }
    if let Some(dense) = dense_of(b, source).filter(|_| ty.has_static_shape()) {
        let positions = window.positions(MOST_FOLDED_ELEMENTS)?;
        let bytes: Vec<u8> = positions.into_iter().flat_map(|at| dense.element_data(at)).copied().collect();
        return Some(vec![b.constant(Dense::new(ty, Blob::new(bytes)).ok()?)]);
    }
    let is_only_for_this = |&inner: &Op| b.uses(source).len() == 1 && b.parent(inner) == b.parent(op);
    let inner = b.produced_by(source, &TENSOR_SLICE).filter(is_only_for_this)?;
    [inner, op].into_iter().for_each(|slice| check_window(b, slice));
    let outer_starts = Window::of(b, inner).starts;
    let starts: Vec<Value> = outer_starts.iter().zip(&window.starts).map(|(a, c)| (a + c).materialize(b)).collect();
    let (original, dims) = (b.operand(inner, 0), b.port(inner, "source_dims").to_vec());
    let [lengths, result_dims] = ["lengths", "result_dims"].map(|port| b.port(op, port).to_vec());
    let slice = b.op(&TENSOR_SLICE).operand(original).operands(&dims).operands(&starts).operands(&lengths);
    Some(vec![slice.operands(&result_dims).value(ty)])
}
