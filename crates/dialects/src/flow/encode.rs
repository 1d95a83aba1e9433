//! A change of a tensor's encoding, between dispatches.

use super::verify_dims;
use crate::encoding;
use tilery_ir::definition::{INDEX, TENSOR, Verdict, many, one};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, ensure};

crate::define_ops! { ENCODE_OPS:
    TENSOR_ENCODE = OpDef::new("flow.tensor.encode", "The same tensor in another encoding")
        .pure()
        .operands(&[one("operand", TENSOR), many("operand_dims", INDEX), many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$operand `:` type($operand) (`{` $operand_dims^ `}`)? `->` type($result) (`{` $result_dims^ `}`)? \
                 attr-dict-with-keyword")
        .verify(verify)
        .fold(encoding::fold_round_trip);
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    verify_dims(ir, op, "operand", "operand_dims")?;
    verify_dims(ir, op, "result", "result_dims")?;
    let (source, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    let agree = |(from, to): (&i64, &i64)| from == to || *from == DYNAMIC || *to == DYNAMIC;
    let has_same_shape = source.rank() == result.rank() && source.shape().iter().zip(result.shape()).all(agree);
    ensure!(has_same_shape, "cannot encode {source} as {result}, which has another shape");
    ensure!(source.element() == result.element(), "cannot encode {source} as {result}, which has other elements");
    encoding::verify_layout(source).and(encoding::verify_layout(result))
}
