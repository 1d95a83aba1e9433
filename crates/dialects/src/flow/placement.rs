//! The ops that say on which device a tensor is.

use super::{TENSOR_BITCAST, TENSOR_RESHAPE, verify_dims};
use tilery_ir::definition::{AttrKind, AttrSpec, INDEX, Port, TENSOR, attr, many, one, same_as};
use tilery_ir::{Builder, Op, OpDef, Value};

const fn define(name: &'static str, summary: &'static str, format: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[one("operand", same_as("result")), many("result_dims", INDEX)];
    const RESULT: &[Port] = &[one("result", TENSOR)];
    const TARGET: &[AttrSpec] = &[attr("target", AttrKind::Any)];
    OpDef::new(name, summary)
        .pure()
        .operands(OPERANDS)
        .results(RESULT)
        .attrs(TARGET)
        .format(format)
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"))
}

crate::define_ops! { PLACEMENT_OPS:
    TENSOR_BARRIER = define(
        "flow.tensor.barrier",
        "A tensor that is finished on a device before any later work starts",
        "$operand `:` type($result) (`{` $result_dims^ `}`)? `on` $target attr-dict-with-keyword",
    )
    .fold(sink_cast);
    TENSOR_TRANSFER = define(
        "flow.tensor.transfer",
        "A tensor on a device: a copy, unless it is there already",
        "$operand `:` type($result) (`{` $result_dims^ `}`)? `to` $target attr-dict-with-keyword",
    )
    .fold(|b, op| skip_stopover(b, op).or_else(|| sink_cast(b, op)));
}

/// The same barrier or transfer as `op`, of another tensor.
fn repeated(b: &mut Builder, op: Op, tensor: Value, dims: &[Value]) -> Value {
    let (def, attrs, ty) = (b.def(op), b.attrs(op).clone(), b.ty(tensor).clone());
    b.op(def).operand(tensor).operands(dims).attrs(attrs).value(ty)
}

fn skip_stopover(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let earlier = b.produced_by(b.operand(op, 0), &TENSOR_TRANSFER)?;
    if b.attr(earlier, "target") == b.attr(op, "target") {
        return Some(vec![b.result(earlier)]);
    }
    let (source, dims) = (b.operand(earlier, 0), b.port(op, "result_dims").to_vec());
    Some(vec![repeated(b, op, source, &dims)])
}

/// A change of type that moves no bytes goes after the op, where it can meet others.
fn sink_cast(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let cast = [&TENSOR_RESHAPE, &TENSOR_BITCAST].into_iter().find_map(|def| b.produced_by(b.operand(op, 0), def))?;
    let (source, dims) = (b.operand(cast, 0), b.port(cast, "source_dims").to_vec());
    let mut mapping = tilery_ir::Mapping::default();
    mapping.insert(source, repeated(b, op, source, &dims));
    let sunk = b.clone_op(cast, &mut mapping);
    Some(vec![b.result(sunk)])
}
