//! Marks where a function's computation starts and ends. No reshape moves across either mark.

use crate::flow::syntax::verify_dims;
use tilery_ir::definition::{INDEX, Port, TENSOR, Verdict, many, one};
use tilery_ir::{Builder, Ir, Op, OpDef, Value, ensure};

crate::define_ops! { BARRIER_OPS:
    COMPUTE_BARRIER_START = define("iree_tensor_ext.compute_barrier.start", "A tensor that enters computation");
    COMPUTE_BARRIER_END = define("iree_tensor_ext.compute_barrier.end", "A tensor that leaves computation");
}

pub fn is_compute_barrier(ir: &Ir, op: Op) -> bool {
    ir.is(op, &COMPUTE_BARRIER_START) || ir.is(op, &COMPUTE_BARRIER_END)
}

const fn define(name: &'static str, summary: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[one("value", TENSOR), many("result_dims", INDEX)];
    const RESULTS: &[Port] = &[one("result", TENSOR)];
    OpDef::new(name, summary)
        .pure()
        .operands(OPERANDS)
        .results(RESULTS)
        .format("$value `:` type($value) (`{` $result_dims^ `}`)? `->` type($result) attr-dict-with-keyword")
        .verify(verify)
        .fold(fold_repeated)
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let (value, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    ensure!(value == result, "needs a result of its operand's type {value}, not {result}");
    verify_dims(ir, op, "value", "result_dims")
}

fn fold_repeated(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    b.produced_by(b.operand(op, 0), b.def(op)).map(|_| vec![b.operand(op, 0)])
}
