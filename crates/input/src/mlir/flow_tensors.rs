//! A program may be written with flow's tensor ops. As ops of the `tensor` dialect they fuse with what is around them.

use super::assertions::is_in_kernel;
use super::checked;
use tilery_dialects::flow::{self, Window};
use tilery_dialects::tensor::{self, Slice, imported};
use tilery_dialects::{linalg, symbolic};
use tilery_ir::{Builder, Op, Value};
use tilery_passes::Pass;

pub static RAISE_FLOW_TENSOR_OPS: Pass = Pass::new(
    "tilery-raise-flow-tensor-ops",
    "Turns flow's slices, updates, splats, loads and stores into tensor ops, and checks the sizes that they state",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.name(op).starts_with("flow.tensor.") {
                raise(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

/// Not for ONNX models, whose ties rest on assertions of their own.
pub static CHECK_TIED_SHAPES: Pass = Pass::new(
    "tilery-check-tied-shapes",
    "Asserts that each flow.tensor.tie_shape states the true sizes",
    |ir, root, _| {
        for op in ir.find_all(root, &flow::TENSOR_TIE_SHAPE) {
            check_stated(&mut Builder::before(ir, op), op, "operand", "dynamic_dims");
        }
        Ok(())
    },
);

fn check_stated(b: &mut Builder, op: Op, tensor: &str, dims: &str) {
    if !is_in_kernel(b, op) {
        let (found, stated) = (symbolic::dims(b, b.get(op, tensor)), flow::stated_sizes(b, op, tensor, dims));
        checked::same_shape(b, &found, &stated, &format!("the {tensor} does not have the size that is stated"));
    }
}

fn raise(b: &mut Builder, op: Op) {
    let Some(ty) = b.results(op).first().map(|&result| b.ty(result).clone()) else { return };
    let raised = match b.name(op) {
        "flow.tensor.empty" | "flow.tensor.alloca" => {
            let dims = b.operands(op).to_vec();
            b.op(&tensor::EMPTY).operands(&dims).value(ty)
        }
        "flow.tensor.splat" => {
            let (value, dims) = (b.operand(op, 0), b.port(op, "result_dims").to_vec());
            let empty = b.op(&tensor::EMPTY).operands(&dims).value(ty);
            linalg::fill(b, value, empty)
        }
        "flow.tensor.clone" => {
            check_stated(b, op, "operand", "result_dims");
            b.operand(op, 0)
        }
        "flow.tensor.bitcast" => return check_stated(b, op, "source", "source_dims"),
        "flow.tensor.load" => {
            check_stated(b, op, "source", "source_dims");
            let (source, indices) = (b.operand(op, 0), b.port(op, "indices").to_vec());
            b.op(&tensor::EXTRACT).operand(source).operands(&indices).value(ty)
        }
        "flow.tensor.store" => {
            check_stated(b, op, "target", "target_dims");
            flow::check_window(b, op);
            let (leading, indices) = (b.operands(op)[..2].to_vec(), b.port(op, "indices").to_vec());
            b.op(&imported::INSERT).operands(&leading).operands(&indices).value(ty)
        }
        "flow.tensor.slice" => slice(b, op),
        "flow.tensor.update" => update(b, op),
        _ => return,
    };
    b.replace_op(op, &[raised]);
}

fn slice(b: &mut Builder, op: Op) -> Value {
    check_stated(b, op, "source", "source_dims");
    let (window, source, ty) = (Window::of(b, op), b.operand(op, 0), b.ty(b.result(op)).clone());
    let slice = Slice { offsets: window.starts, ..Slice::whole(&window.lengths) };
    if is_in_kernel(b, op) {
        let part = tensor::extract_slice(b, source, &slice);
        return flow::reshape_to(b, part, ty, &slice.sizes);
    }
    flow::check_result_sizes(b, op);
    let part = checked::extract_slice(b, source, &slice);
    checked::cast(b, part, ty)
}

fn update(b: &mut Builder, op: Op) -> Value {
    check_stated(b, op, "update", "update_dims");
    check_stated(b, op, "target", "target_dims");
    let (update, target, window) = (b.get(op, "update"), b.get(op, "target"), Window::of(b, op));
    if window.is_void() {
        flow::check_window(b, op);
        return target;
    }
    // The true sizes keep the inserted tensor's type fit for the slice, whatever is stated.
    let slice = Slice { offsets: window.starts, ..Slice::whole(&symbolic::dims(b, update)) };
    if is_in_kernel(b, op) {
        tensor::insert_slice(b, update, target, &slice)
    } else {
        checked::insert_slice(b, update, target, &slice)
    }
}
