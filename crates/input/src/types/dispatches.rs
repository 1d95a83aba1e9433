//! A dispatch that a program writes out takes and gives its small floats as integers.

use super::{EMULATE_SMALL_FLOATS, EXPAND_SCALING, small_kind};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{flow, iree_tensor_ext as ext};
use tilery_ir::{Builder, InsertPoint, Op, Type, Value};
use tilery_passes::Pass;

pub static BITCAST_UNSUPPORTED_ELEMENT_TYPES: Pass = Pass::new(
    "iree-dispatch-creation-bitcast-unsupported-element-types",
    "Bitcasts f8, f6 and f4 to integers around each flow.dispatch.workgroups, and emulates them inside",
    |ir, root, _| {
        for op in ir.find_all(root, &flow::DISPATCH_WORKGROUPS) {
            if ir.operands(op).iter().chain(ir.results(op)).any(|&value| as_bits(ir.ty(value)).is_some()) {
                EXPAND_SCALING.apply(ir, op)?;
                EMULATE_SMALL_FLOATS.apply(ir, op)?;
                let b = &mut Builder::before(ir, op);
                retype_body(b, op);
                cast_arguments(b, op);
                b.point = InsertPoint::after(b, op);
                cast_results(b, op);
            }
        }
        Ok(())
    },
);

fn as_bits(ty: &Type) -> Option<Type> {
    small_kind(ty).map(|kind| ty.with_element(Type::int(kind.bits())))
}

/// Emulation changes neither the arguments of the body nor the types of bindings.
fn retype_body(b: &mut Builder, dispatch: Op) {
    let results = b.descendants(dispatch).into_iter().flat_map(|op| b.results(op).to_vec());
    for value in results.chain(b.args(b.body(dispatch)).iter().copied()).collect::<Vec<_>>() {
        let binding = ext::access_of(b.ty(value)).zip(ext::tensor_of(b.ty(value)).and_then(as_bits));
        if let Some(ty) = binding.map(|(access, ty)| ext::dispatch_tensor(access, ty)).or(as_bits(b.ty(value))) {
            b.set_type(value, ty);
        }
    }
}

fn bitcast(b: &mut Builder, value: Value, dims: &[Value], ty: Type) -> Value {
    match ty.is_tensor() {
        true => b.op(&flow::TENSOR_BITCAST).operand(value).operands(dims).operands(dims).value(ty),
        false => b.cast(&arith::BITCAST, value, &ty),
    }
}

/// Each value of the port `values`, with its dynamic sizes.
fn with_dims(b: &Builder, op: Op, values: &str, dims: &str) -> Vec<(Value, Vec<Value>)> {
    let values = b.port(op, values);
    values.iter().copied().zip(flow::dims_of(b, values, b.port(op, dims)).into_iter().map(<[Value]>::to_vec)).collect()
}

fn cast_arguments(b: &mut Builder, op: Op) {
    let positions = b.operand_range(op, "arguments");
    for (position, (argument, dims)) in positions.zip(with_dims(b, op, "arguments", "argument_dims")) {
        if let Some(ty) = as_bits(b.ty(argument)) {
            let bits = bitcast(b, argument, &dims, ty);
            b.set_operand(op, position, bits);
        }
    }
}

fn cast_results(b: &mut Builder, op: Op) {
    for (result, dims) in with_dims(b, op, "results", "result_dims") {
        let ty = b.ty(result).clone();
        if let Some(bits) = as_bits(&ty) {
            b.set_type(result, bits);
            let floats = bitcast(b, result, &dims, ty);
            b.replace_uses_if(result, floats, |ir, used| Some(used.op) != ir.producer(floats));
        }
    }
}
