//! Reads a tensor as one run of bits, the lowest first, and cuts that into elements of another width.

use crate::arith::{self, ArithBuilder};
use crate::flow;
use crate::linalg::{self, Generic};
use crate::symbolic::{self, Shapes, Size};
use crate::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Builder, Type, Value};

/// The bits of a number, or of a tensor's elements.
pub fn width(ty: &Type) -> u32 {
    ty.element().bits().expect("a number has a width")
}

/// A scalar's bits as an integer of `bits` bits, cut or extended with zeros.
fn to_int(b: &mut Builder, value: Value, bits: u32) -> Value {
    let (own, is_index) = (width(b.ty(value)), b.ty(value).is_index());
    let int = b.cast(if is_index { &arith::INDEX_CAST } else { &arith::BITCAST }, value, &Type::int(own));
    b.cast(if own < bits { &arith::EXTUI } else { &arith::TRUNCI }, int, &Type::int(bits))
}

/// Each element's bits as an `element`, cut or extended with zeros.
pub fn reinterpret(b: &mut Builder, source: Value, element: &Type) -> Value {
    if b.ty(source).element() == element {
        return source;
    }
    let sizes = symbolic::dims(b, source);
    linalg::elementwise(b, &[(source, AffineMap::identity(sizes.len()))], &sizes, element.clone(), |b, args| {
        let int = to_int(b, args[0], width(element));
        b.cast(if element.is_index() { &arith::INDEX_CAST } else { &arith::BITCAST }, int, element)
    })
}

/// The place of the lowest bit of the piece that the second loop is at.
fn shift(b: &mut Builder, piece: u32, whole: u32) -> Value {
    let (position, step) = (linalg::index(b, 1), b.int(piece.into(), &Type::int(whole)));
    let position = b.cast(&arith::INDEX_CAST, position, &Type::int(whole));
    b.binary(&arith::MULI, position, step)
}

fn rows() -> AffineMap {
    AffineMap::new(2, [AffineExpr::dim(0)])
}

/// A row of integers of `piece` bits for each element.
fn split(b: &mut Builder, source: Value, piece: u32) -> Value {
    let (count, whole) = (Size::product(&symbolic::dims(b, source)), width(b.ty(source)));
    let flat = flow::reshape(b, source, std::slice::from_ref(&count));
    linalg::elementwise(b, &[(flat, rows())], &[count, i64::from(whole / piece).into()], Type::int(piece), |b, args| {
        let (bits, shift) = (to_int(b, args[0], whole), shift(b, piece, whole));
        let lowered = b.binary(&arith::SHRUI, bits, shift);
        to_int(b, lowered, piece)
    })
}

/// `count` integers of `whole` bits.
fn join(b: &mut Builder, pieces: Value, count: &Size, whole: u32) -> Value {
    let piece = width(b.ty(pieces));
    let grouped = flow::reshape(b, pieces, &[count.clone(), i64::from(whole / piece).into()]);
    let zero = b.int(0, &Type::int(whole));
    let zeros = linalg::filled(b, zero, std::slice::from_ref(count));
    Generic::with_loops(1, 1).input(grouped, AffineMap::identity(2)).output(zeros, rows()).value(b, |b, args| {
        let (bits, shift) = (to_int(b, args[0], whole), shift(b, piece, whole));
        let raised = b.binary(&arith::SHLI, bits, shift);
        b.binary(&arith::ORI, args[1], raised)
    })
}

fn common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// The same bits as a tensor of `element`s, whose `sizes` must take them all.
pub fn regroup(b: &mut Builder, source: Value, element: &Type, sizes: &[Size]) -> Value {
    let (from, to) = (width(b.ty(source)), width(element));
    let piece = common_divisor(from, to);
    let pieces = if piece < from { split(b, source, piece) } else { source };
    let joined = if piece < to { join(b, pieces, &Size::product(sizes), to) } else { pieces };
    let shaped = flow::reshape(b, joined, sizes);
    reinterpret(b, shaped, element)
}

pub const OTHER_BIT_COUNT: &str = "the bitcast's result does not have the tensor's number of bits";

/// The bits that count of each element on the two sides of a bitcast: its own if the totals then agree, and else
/// those that it has in a buffer view.
pub fn cast_widths(elements: [&Type; 2], counts: &[Size; 2]) -> [u32; 2] {
    let own = elements.map(width);
    match counts[0].clone() * i64::from(own[0]) == counts[1].clone() * i64::from(own[1]) {
        true => own,
        false => elements.map(|element| flow::serialized_bits(element).expect("it is a number")),
    }
}

/// The bitcast of `source` to `element`s, given its [`cast_widths`].
pub fn cast(b: &mut Builder, source: Value, element: &Type, sizes: &[Size], [from, to]: [u32; 2]) -> Value {
    let widened = if from == width(b.ty(source)) { source } else { reinterpret(b, source, &Type::int(from)) };
    let regrouped = regroup(b, widened, &if to == width(element) { element.clone() } else { Type::int(to) }, sizes);
    reinterpret(b, regrouped, element)
}

/// The bytes that `count` elements take, of a width that divides a byte.
pub fn packed_bytes(b: &mut Builder, count: &Size, bits: u32) -> Size {
    let per_byte = i64::from(8 / bits);
    let (count, per_byte) = (count.materialize(b), b.index(per_byte));
    let bytes = b.binary(&arith::CEILDIVUI, count, per_byte);
    Shapes::default().size(b, bytes)
}

/// The elements side by side in bytes, with zeros after the last. Their width divides a byte.
pub fn pack(b: &mut Builder, source: Value) -> Value {
    let (count, bits) = (Size::product(&symbolic::dims(b, source)), width(b.ty(source)));
    let bytes = packed_bytes(b, &count, bits);
    let (ints, zero) = (reinterpret(b, source, &Type::int(bits)), b.int(0, &Type::int(bits)));
    let flat = flow::reshape(b, ints, std::slice::from_ref(&count));
    let padded = tensor::pad(b, flat, &[0.into()], &[bytes.clone() * i64::from(8 / bits) - count], zero);
    regroup(b, padded, &Type::I8, &[bytes])
}

/// The tensor of type `ty` at the start of `bytes`, which hold a whole number of its elements.
pub fn unpack(b: &mut Builder, bytes: Value, ty: &Type, sizes: &[Size]) -> Value {
    let held = (Size::product(&symbolic::dims(b, bytes)) * 8).exact_div(&i64::from(width(ty)).into());
    let all = regroup(b, bytes, ty.element(), &[held.expect("no element is cut")]);
    let wanted = tensor::extract_slice(b, all, &Slice::whole(&[Size::product(sizes)]));
    flow::reshape_to(b, wanted, ty.clone(), sizes)
}
