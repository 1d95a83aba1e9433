//! Builds vector ops on flat memrefs.

use super::*;
use crate::arith::ArithBuilder;
use tilery_ir::{Attrs, Builder, Value};

fn lanes_of(builder: &Builder, like: Value, lanes: usize) -> Type {
    Type::vector([lanes as i64], builder.ty(like).element().clone())
}

pub(super) fn fold_broadcast(builder: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let splat = builder.constant_of(builder.operand(op, 0))?.clone().splat_to(builder.ty(builder.result(op)));
    Some(vec![builder.constant(splat)])
}

pub fn broadcast(builder: &mut Builder, scalar: Value, lanes: usize) -> Value {
    let ty = lanes_of(builder, scalar, lanes);
    builder.op(&BROADCAST).operand(scalar).folded(ty)
}

pub fn extract(builder: &mut Builder, vector: Value, lane: usize) -> Value {
    let element = builder.ty(vector).element().clone();
    builder.op(&EXTRACT).operand(vector).attr("static_position", Attr::i64_array([lane as i64])).value(element)
}

pub fn insert(builder: &mut Builder, scalar: Value, vector: Value, lane: usize) -> Value {
    let ty = builder.ty(vector).clone();
    builder.op(&INSERT).operands(&[scalar, vector]).attr("static_position", Attr::i64_array([lane as i64])).value(ty)
}

/// A vector of indices.
pub fn step(builder: &mut Builder, lanes: usize) -> Value {
    builder.op(&STEP).value(Type::vector([lanes as i64], Type::Index))
}

pub fn create_mask(builder: &mut Builder, count: Value, lanes: usize) -> Value {
    builder.op(&CREATE_MASK).operand(count).value(Type::vector([lanes as i64], Type::I1))
}

pub fn load(builder: &mut Builder, base: Value, index: Value, lanes: usize) -> Value {
    let ty = lanes_of(builder, base, lanes);
    builder.op(&LOAD).operands(&[base, index]).value(ty)
}

pub fn store(builder: &mut Builder, value: Value, base: Value, index: Value) -> Op {
    builder.op(&STORE).operands(&[value, base, index]).build()
}

pub fn masked_load(builder: &mut Builder, base: Value, index: Value, mask: Value, pass_thru: Value) -> Value {
    let ty = builder.ty(pass_thru).clone();
    builder.op(&MASKED_LOAD).operands(&[base, index, mask, pass_thru]).value(ty)
}

pub fn masked_store(builder: &mut Builder, value: Value, base: Value, index: Value, mask: Value) -> Op {
    builder.op(&MASKED_STORE).operands(&[base, index, mask, value]).build()
}

/// Lane `n` is `base[index + offsets[n]]`.
pub fn gather(
    builder: &mut Builder,
    base: Value,
    index: Value,
    offsets: Value,
    mask: Value,
    pass_thru: Value,
) -> Value {
    let ty = builder.ty(pass_thru).clone();
    builder.op(&GATHER).operands(&[base, index, offsets, mask, pass_thru]).value(ty)
}

pub fn scatter(builder: &mut Builder, value: Value, base: Value, index: Value, offsets: Value, mask: Value) -> Op {
    builder.op(&SCATTER).operands(&[base, index, offsets, mask, value]).build()
}

pub fn shuffle(builder: &mut Builder, first: Value, second: Value, lanes: &[i64]) -> Value {
    let ty = lanes_of(builder, first, lanes.len());
    builder.op(&SHUFFLE).operands(&[first, second]).attr("mask", Attr::i64_array(lanes.iter().copied())).value(ty)
}

pub fn interleave(builder: &mut Builder, even: Value, odd: Value) -> Value {
    let ty = lanes_of(builder, even, 2 * builder.ty(even).shape()[0] as usize);
    builder.op(&INTERLEAVE).operands(&[even, odd]).value(ty)
}

/// The same bits as lanes of `element`.
pub fn bitcast(builder: &mut Builder, vector: Value, element: Type) -> Value {
    let bits = |ty: &Type| i64::from(ty.element().bits().expect("lanes are scalars"));
    let lanes = builder.ty(vector).shape()[0] * bits(builder.ty(vector)) / bits(&element);
    builder.op(&BITCAST).operand(vector).value(Type::vector([lanes], element))
}

pub fn reduction(builder: &mut Builder, kind: CombiningKind, vector: Value) -> Value {
    let element = builder.ty(vector).element().clone();
    let kind = KIND.attr(Attrs::default().with("value", kind as i64));
    builder.op(&REDUCTION).operand(vector).attr("kind", kind).value(element)
}

pub fn extract_strided_slice(builder: &mut Builder, vector: Value, offset: usize, lanes: usize) -> Value {
    let (ty, list) = (lanes_of(builder, vector, lanes), |value: usize| Attr::array([value as i64]));
    let slice = builder.op(&EXTRACT_STRIDED_SLICE).operand(vector);
    slice.attr("offsets", list(offset)).attr("sizes", list(lanes)).attr("strides", list(1)).value(ty)
}
