//! Scalars as 32-bit words, the low one first: the form of push constants and of loads from buffers.

use crate::arith::{self, ArithBuilder};
use tilery_ir::{Builder, Type, Value};

fn width(ty: &Type) -> u32 {
    ty.bits().expect("a scalar has a width")
}

/// `None` for a type that is not passed in words.
pub fn count(ty: &Type) -> Option<usize> {
    (ty.is_scalar() && width(ty) <= 64).then(|| width(ty).div_ceil(32) as usize)
}

/// The integer with the scalar's bits.
pub fn bits_of(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    b.cast(if ty.is_index() { &arith::INDEX_CAST } else { &arith::BITCAST }, value, &Type::int(width(&ty)))
}

pub fn split(b: &mut Builder, value: Value) -> Vec<Value> {
    let bits = bits_of(b, value);
    if width(b.ty(bits)) <= 32 {
        return vec![b.cast(&arith::EXTUI, bits, &Type::I32)];
    }
    let (wide, shift) = (b.cast(&arith::EXTUI, bits, &Type::I64), b.int(32, &Type::I64));
    [wide, b.binary(&arith::SHRUI, wide, shift)].map(|half| b.cast(&arith::TRUNCI, half, &Type::I32)).into()
}

pub fn join(b: &mut Builder, words: &[Value], ty: &Type) -> Value {
    let mut bits = words[0];
    if let [low, high] = *words {
        let [low, high] = [low, high].map(|word| b.cast(&arith::EXTUI, word, &Type::I64));
        let shift = b.int(32, &Type::I64);
        let raised = b.binary(&arith::SHLI, high, shift);
        bits = b.binary(&arith::ORI, low, raised);
    }
    let bits = b.cast(&arith::TRUNCI, bits, &Type::int(width(ty)));
    b.cast(if ty.is_index() { &arith::INDEX_CAST } else { &arith::BITCAST }, bits, ty)
}
