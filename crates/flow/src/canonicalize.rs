//! Canonicalization with the rewrites that pay only once dispatches are formed.

use crate::pads;
use tilery_dialects::access::is_in_kernel;
use tilery_dialects::flow;
use tilery_dialects::lowering::lower_affine_op;
use tilery_ir::{Builder, Op, Value};
use tilery_passes::{Pass, fold_op, remove_unreachable_blocks, rewrite_greedily};

pub static FLOW_CANONICALIZE: Pass = Pass::new(
    "iree-flow-canonicalize",
    "Canonicalizes, and also merges pads, expands affine.apply and cuts tensors without elements off their sources",
    |ir, root, _| {
        remove_unreachable_blocks(ir, root);
        while rewrite_greedily(ir, root, |b, op| fold_op(b, op) || rewrite(b, op))
            && remove_unreachable_blocks(ir, root)
        {}
        Ok(())
    },
);

fn rewrite(b: &mut Builder, op: Op) -> bool {
    let is_void_on_host = |b: &Builder| b.ty(b.result(op)).shape().contains(&0) && !is_in_kernel(b, op);
    let replacement = match b.name(op) {
        "affine.apply" if !is_in_kernel(b, op) => {
            lower_affine_op(b, op);
            return true;
        }
        "tensor.pad" => pads::merged(b, op),
        "flow.tensor.reshape" | "flow.tensor.bitcast" if is_void_on_host(b) => empty_result(b, op, "result_dims"),
        "flow.tensor.tie_shape" if is_void_on_host(b) => empty_result(b, op, "dynamic_dims"),
        _ => None,
    };
    replacement.map(|value| b.replace_op(op, &[value])).is_some()
}

/// Nothing for a reshape of an empty tensor, which is how the fold of one keeps its type.
fn empty_result(b: &mut Builder, op: Op, dims: &str) -> Option<Value> {
    b.produced_by(b.operand(op, 0), &flow::TENSOR_EMPTY).is_none().then(|| flow::empty_result(b, op, dims))
}
