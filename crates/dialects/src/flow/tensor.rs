//! What the host does with tensors between dispatches.

use super::syntax::verify_dims;
use tilery_ir::definition::{AttrKind, INDEX, TENSOR, Verdict, attr, element_of, many, one, same_as};
use tilery_ir::{Attr, Ir, Op, OpDef, ensure};

crate::define_ops! { TENSOR_OPS:
    TENSOR_DYNAMIC_CONSTANT = OpDef::new("flow.tensor.dynamic_constant", "A constant whose sizes are hidden")
        .attrs(&[attr("value", AttrKind::Such("dense elements or a named parameter", super::parameter::is_tensor))])
        .results(&[one("result", TENSOR)])
        .format("attr-dict $value `->` type($result)")
        .verify(verify_dynamic_constant);
    TENSOR_EMPTY = OpDef::new("flow.tensor.empty", "A tensor whose elements are undefined")
        .pure()
        .operands(&[many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("`:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"));
    TENSOR_LOAD = OpDef::new("flow.tensor.load", "Reads one element on the host")
        .pure()
        .with(tilery_ir::Traits::MAY_TRAP)
        .operands(&[one("source", TENSOR), many("source_dims", INDEX), many("indices", INDEX)])
        .results(&[one("result", element_of("source"))])
        .format("$source (`[` $indices^ `]`)? `:` type($source) (`{` $source_dims^ `}`)? attr-dict-with-keyword")
        .verify(verify_load);
    TENSOR_CLONE = OpDef::new("flow.tensor.clone", "A copy of a tensor")
        .pure()
        .operands(&[one("operand", same_as("result")), many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$operand `:` type($result) (`{` $result_dims^ `}`)? attr-dict-with-keyword")
        .verify(|ir, op| verify_dims(ir, op, "result", "result_dims"));
}

fn verify_dynamic_constant(ir: &Ir, op: Op) -> Verdict {
    let (given, ty) = (ir.attr(op, "value").and_then(Attr::ty).expect("it has a type"), ir.ty(ir.result(op)));
    ensure!(crate::tensor::imported::may_be_equal(&given, ty), "cannot give a {given} as a {ty}");
    Ok(())
}

fn verify_load(ir: &Ir, op: Op) -> Verdict {
    let (rank, found) = (ir.ty(ir.get(op, "source")).rank(), ir.port(op, "indices").len());
    ensure!(rank == found, "needs {rank} indices, but has {found}");
    verify_dims(ir, op, "source", "source_dims")
}
