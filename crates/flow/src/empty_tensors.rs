//! Gives memory to the undefined tensors that no dispatch took in.

use crate::tensor_to_flow::{host_ops, splat};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{flow, tensor};
use tilery_ir::{Attr, Builder, Ir, Op, Result};
use tilery_passes::{Options, Pass};

pub static INITIALIZE_EMPTY_TENSORS: Pass = Pass::new(
    "iree-flow-initialize-empty-tensors",
    "Turns the host's tensor.empty into flow.tensor.empty, or with zero-fill every undefined tensor into zeros",
    run,
)
.options(&["zero-fill"])
.optional(true);

fn run(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let fills_with_zeros = options.get("zero-fill", false)?;
    for op in host_ops(ir, root) {
        let is_flow = ir.is(op, &flow::TENSOR_EMPTY) || ir.is(op, &flow::TENSOR_ALLOCA);
        if ir.is(op, &tensor::EMPTY) || (is_flow && fills_with_zeros) {
            let b = &mut Builder::before(ir, op);
            let (dims, ty) = (b.operands(op).to_vec(), b.ty(b.result(op)).clone());
            let initialized = if !fills_with_zeros {
                b.op(&flow::TENSOR_EMPTY).operands(&dims).value(ty)
            } else if ty.element().is_scalar() && flow::is_primitive(ty.element()) {
                let zero = b.constant(Attr::from_bits(0, ty.element()));
                splat(b, zero, &dims, ty)
            } else {
                let error = b.error(op, format!("{ty} cannot be filled with zeros"));
                return Err(error.help("run --iree-input-transformation-pipeline first, which converts its elements"));
            };
            ir.replace_op(op, &[initialized]);
        }
    }
    Ok(())
}
