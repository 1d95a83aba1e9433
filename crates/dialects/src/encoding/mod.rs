//! The `iree_encoding` dialect. An encoding on a tensor's type says how the elements are stored, and never changes them.

mod layout;
mod role;

pub use layout::{LAYOUT, Layout, Part};
pub use role::ProductRole;

use crate::{flow, symbolic};
use tilery_ir::definition::{INDEX, TENSOR, Verdict, many, one};
use tilery_ir::{Attr, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Type, Value, ensure};

/// On a contraction, the wish that its operand be encoded.
pub const HINT_ATTR: &str = "iree.opt.data_tiling";

/// IREE's encodings, which leave the layout to the target.
static OPEN_ENCODINGS: [ParametricDef; 7] = [
    ParametricDef::verbatim("iree_encoding.encoding", "The role of a tensor in the op that reads it"),
    ParametricDef::new("iree_encoding.identity", "The layout of a tensor without an encoding"),
    ParametricDef::verbatim("iree_encoding.layout", "The layouts that IREE's targets have chosen"),
    ParametricDef::verbatim("iree_encoding.padding", "Room after the elements of each axis"),
    ParametricDef::verbatim("iree_encoding.specialized", "A layout that is known by a number"),
    ParametricDef::verbatim("iree_encoding.testing", "An encoding that asks for nothing"),
    ParametricDef::new("iree_encoding.unknown", "An encoding of which nothing is known"),
];

crate::define_ops! { OPS:
    SET = OpDef::new("iree_encoding.set_encoding", "The same tensor with an encoding")
        .pure()
        .operands(&[one("source", TENSOR), many("encoding_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("attr-dict $source (`encoding_dims` `{` $encoding_dims^ `}`)? `:` type($source) `->` type($result)")
        .verify(|ir, op| verify_pair(ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op))))
        .fold(fold_round_trip);
    UNSET = OpDef::new("iree_encoding.unset_encoding", "The same tensor without its encoding")
        .pure()
        .operands(&[one("source", TENSOR), many("result_dims", INDEX), many("encoding_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("attr-dict $source (`encoding_dims` `{` $encoding_dims^ `}`)? `:` type($source) `->` type($result) \
                 (`` `{` $result_dims^ `}`)?")
        .verify(|ir, op| {
            flow::verify_dims(ir, op, "result", "result_dims")?;
            verify_pair(ir.ty(ir.result(op)), ir.ty(ir.operand(op, 0)))
        })
        .fold(fold_round_trip);
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: OPEN_ENCODINGS.iter().chain([&LAYOUT]).collect(), ..Dialect::default() }
}

/// The encoding of a tensor type, if it has one of this dialect's.
pub fn of(ty: &Type) -> Option<&Attr> {
    let encoding = ty.shaped().filter(|_| ty.is_tensor())?.extras.first()?;
    OPEN_ENCODINGS.iter().chain([&LAYOUT]).any(|def| encoding.as_instance(def).is_some()).then_some(encoding)
}

pub fn without(ty: &Type) -> Type {
    Type::tensor(ty.shape(), ty.element().clone())
}

pub fn with(ty: &Type, encoding: Attr) -> Type {
    let (shape, element) = (ty.shape().to_vec(), ty.element().clone());
    Type::Tensor(tilery_ir::Shaped { shape, element, extras: vec![encoding] }.into())
}

pub fn set(b: &mut Builder, source: Value, encoding: Attr) -> Value {
    let ty = with(b.ty(source), encoding);
    b.op(&SET).operand(source).operands(&[]).folded(ty)
}

/// Whether the op only gives its operand another encoding, or none.
pub fn is_conversion(ir: &Ir, op: Op) -> bool {
    [&SET, &UNSET, &flow::TENSOR_ENCODE].iter().any(|def| ir.is(op, def))
}

fn verify_pair(plain: &Type, encoded: &Type) -> Verdict {
    ensure!(*plain == without(plain), "needs {plain} to have no encoding");
    ensure!(of(encoded).is_some(), "needs {encoded} to have an encoding");
    ensure!(without(encoded) == *plain, "needs {plain} and {encoded} to differ only in the encoding");
    verify_layout(encoded)
}

pub(crate) fn verify_layout(ty: &Type) -> Verdict {
    let rank = of(ty).and_then(Layout::from_attr).map_or(ty.rank(), |layout| layout.rank());
    ensure!(rank == ty.rank(), "has a layout of {rank} axes on {ty}");
    Ok(())
}

/// The nearest tensor of the result's type and sizes that conversions have made it from.
pub(crate) fn fold_round_trip(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let result = b.result(op);
    let source = |&value: &Value| b.producer(value).filter(|&op| is_conversion(b, op)).map(|op| b.operand(op, 0));
    let is_same = |&value: &Value| b.ty(value) == b.ty(result) && symbolic::dims(b, value) == symbolic::dims(b, result);
    std::iter::successors(Some(b.operand(op, 0)), source).find(is_same).map(|value| vec![value])
}
