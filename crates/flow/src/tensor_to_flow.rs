//! Converts the tensor ops that stay on the host.

use crate::host;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::{cf, flow, tensor};
use tilery_ir::{Builder, Op, Value};
use tilery_passes::Pass;

pub static CONVERT_TENSOR_TO_FLOW: Pass = Pass::new(
    "iree-dispatch-creation-convert-tensor-to-flow",
    "Converts the tensor ops outside dispatches to flow ops",
    |ir, root, _| {
        let (ops, mut shapes) = (host::ops(ir, root), Shapes::default());
        // Nothing is replaced before all is built, since the analysis remembers the old values.
        let convert = |op| Some((op, convert(&mut Builder::before(ir, op), &mut shapes, op)?));
        let converted: Vec<(Op, Value)> = ops.into_iter().filter_map(convert).collect();
        converted.into_iter().for_each(|(op, value)| ir.replace_op(op, &[value]));
        Ok(())
    },
);

fn convert(b: &mut Builder, shapes: &mut Shapes, op: Op) -> Option<Value> {
    if b.is(op, &tensor::EMPTY) {
        let (dims, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
        return Some(b.op(&flow::TENSOR_EMPTY).operands(&dims).value(ty));
    }
    b.is(op, &tensor::EXTRACT).then(|| checked_load(b, shapes, op))
}

fn checked_load(b: &mut Builder, shapes: &mut Shapes, extract: Op) -> Value {
    let (source, indices) = (b.operand(extract, 0), b.port(extract, "indices").to_vec());
    let (ty, sizes) = (b.ty(source).clone(), shapes.dims(b, source));
    for (axis, (&index, size)) in indices.iter().zip(&sizes).enumerate() {
        let size = size.materialize(b);
        let inside = b.cmpi(IntPredicate::Ult, index, size);
        let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
        cf::assert(b, inside, format!("{place}the index is outside axis {axis} of {ty}"));
    }
    let dims = symbolic::dynamic_dims(b, &ty, &sizes);
    b.op(&flow::TENSOR_LOAD).operand(source).operands(&dims).operands(&indices).value(ty.element().clone())
}
