//! Folds of the core tensor ops.

use super::{FROM_ELEMENTS, Slice};
use crate::arith::ArithBuilder;
use crate::symbolic::{self, Shapes, Symbol};
use tilery_ir::{Attr, Builder, Dense, Ir, Op, Value};

fn same_type(ir: &Ir, op: Op, value: Value) -> Option<Vec<Value>> {
    (ir.ty(value) == ir.ty(ir.result(op))).then(|| vec![value])
}

pub(super) fn dim(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (source, axis) = (b.operand(op, 0), usize::try_from(b.constant_int(b.operand(op, 1))?).ok()?);
    let size = symbolic::dims(b, source).get(axis)?.clone();
    (size.as_symbol() != Some(Symbol::Dim(source, axis))).then(|| vec![size.materialize(b)])
}

pub(super) fn extract(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let source = b.operand(op, 0);
    let mut position = b.port(op, "indices").iter().zip(b.ty(source).shape());
    let flat = position.try_fold(0, |flat, (&index, &size)| {
        b.constant_int(index)
            .filter(|index| (0..size).contains(index))
            .map(|index| flat * size as usize + index as usize)
    })?;
    if let Some(elements) = b.produced_by(source, &FROM_ELEMENTS) {
        return Some(vec![b.operand(elements, flat)]);
    }
    let element = b.constant_of(source)?.as_dense().filter(|dense| dense.ty().element().is_scalar())?.element(flat);
    Some(vec![b.constant(element)])
}

pub(super) fn from_elements(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let bits: Vec<u64> =
        b.operands(op).iter().map(|&value| b.constant_of(value).and_then(Attr::bits)).collect::<Option<_>>()?;
    let ty = Some(b.ty(b.result(op)).clone()).filter(|ty| ty.element().is_scalar())?;
    Some(vec![b.constant(Dense::from_bits(ty, bits))])
}

fn covers(ir: &Ir, op: Op, tensor: Value) -> bool {
    let mut shapes = Shapes::default();
    Slice::of(ir, &mut shapes, op) == Slice::whole(&shapes.dims(ir, tensor))
}

pub(super) fn extract_slice(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    same_type(b, op, b.operand(op, 0)).filter(|source| covers(b, op, source[0]))
}

pub(super) fn insert_slice(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let whole = |source: &Vec<Value>| covers(b, op, source[0]) && covers(b, op, b.get(op, "dest"));
    same_type(b, op, b.operand(op, 0)).filter(whole)
}

pub(super) fn pad(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let mut amounts = b.array_attr(op, "static_low").iter().chain(b.array_attr(op, "static_high"));
    same_type(b, op, b.operand(op, 0)).filter(|_| amounts.all(|&amount| amount == 0) && b.attr(op, "nofold").is_none())
}

pub(super) fn concat(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    same_type(b, op, b.operand(op, 0)).filter(|_| b.operands(op).len() == 1)
}
