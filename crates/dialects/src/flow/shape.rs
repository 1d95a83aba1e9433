//! The flow ops that only change or state a tensor's shape.

use super::{tensor_folds, verify_dims};
use crate::arith::ArithBuilder;
use crate::symbolic::{self, Shapes, Size};
use tilery_ir::definition::{INDEX, TENSOR, Verdict, many, one, same_as};
use tilery_ir::{Builder, Ir, Op, OpDef, Type, Value, ensure};

crate::define_ops! { OPS:
    TENSOR_RESHAPE = OpDef::new("flow.tensor.reshape", "The same elements, in the same order, in another shape")
        .pure()
        .operands(&[one("source", TENSOR), many("source_dims", INDEX), many("result_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$source `:` type($source) (`{` $source_dims^ `}`)? `->` type($result) (`{` $result_dims^ `}`)? \
                 attr-dict-with-keyword")
        .verify(verify_reshape)
        .fold(fold_reshape);
    TENSOR_TIE_SHAPE = OpDef::new("flow.tensor.tie_shape", "States a tensor's dynamic sizes")
        .pure()
        .operands(&[one("operand", same_as("result")), many("dynamic_dims", INDEX)])
        .results(&[one("result", TENSOR)])
        .format("$operand attr-dict `:` type($result) (`{` $dynamic_dims^ `}`)?")
        .verify(|ir, op| verify_dims(ir, op, "result", "dynamic_dims"))
        .fold(|b, op| b.port(op, "dynamic_dims").is_empty().then(|| vec![b.operand(op, 0)]));
}

fn verify_reshape(ir: &Ir, op: Op) -> Verdict {
    verify_dims(ir, op, "source", "source_dims")?;
    verify_dims(ir, op, "result", "result_dims")?;
    let (source, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    let same_count = source.element_count().zip(result.element_count()).is_none_or(|(from, to)| from == to);
    ensure!(same_count && source.element() == result.element(), "cannot turn {source} into {result}");
    Ok(())
}

fn fold_reshape(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (source, ty) = (b.operand(op, 0), b.ty(b.result(op)).clone());
    let mut shapes = Shapes::default();
    let sizes = shapes.dims(b, b.result(op));
    if *b.ty(source) == ty && (ty.dynamic_dim_count() == 0 || shapes.dims(b, source) == sizes) {
        return Some(vec![source]);
    }
    if let Some(dense) = b.constant_of(source).and_then(|value| value.as_dense()?.reinterpreted(ty.clone()).ok()) {
        return Some(vec![b.constant(dense)]);
    }
    if b.produced_by(source, &crate::tensor::EMPTY).is_some() {
        let dims = b.port(op, "result_dims").to_vec();
        return Some(vec![b.op(&crate::tensor::EMPTY).operands(&dims).value(ty)]);
    }
    let Some(inner) = b.produced_by(source, &TENSOR_RESHAPE) else { return tensor_folds::reshaped_producer(b, op) };
    // A dispatch region may use only what was put into it.
    let same_place = b.parent(inner) == b.parent(op);
    let (original, dims) =
        (b.operand(inner, 0), [b.port(inner, "source_dims").to_vec(), b.port(op, "result_dims").to_vec()]);
    let possible = b.ty(original).element_count().zip(ty.element_count()).is_none_or(|(from, to)| from == to);
    (same_place && possible)
        .then(|| vec![b.op(&TENSOR_RESHAPE).operand(original).operands(&dims[0]).operands(&dims[1]).folded(ty)])
}

/// `source` in the shape `sizes`, which must have as many elements.
pub fn reshape(b: &mut Builder, source: Value, sizes: &[Size]) -> Value {
    let ty = symbolic::tensor_type(sizes, b.ty(source).element().clone());
    reshape_to(b, source, ty, sizes)
}

/// As [`reshape`], to a type that may leave known sizes dynamic.
pub fn reshape_to(b: &mut Builder, source: Value, ty: Type, sizes: &[Size]) -> Value {
    let (source_type, source_sizes) = (b.ty(source).clone(), symbolic::dims(b, source));
    if source_type == ty && source_sizes == sizes {
        return source;
    }
    let source_dims = symbolic::dynamic_dims(b, &source_type, &source_sizes);
    let result_dims = symbolic::dynamic_dims(b, &ty, sizes);
    b.op(&TENSOR_RESHAPE).operand(source).operands(&source_dims).operands(&result_dims).folded(ty)
}

/// States that `source` has these sizes. Only those that its type leaves dynamic are used.
pub fn tie_shape(b: &mut Builder, source: Value, sizes: &[Size]) -> Value {
    let ty = b.ty(source).clone();
    let dims = symbolic::dynamic_dims(b, &ty, sizes);
    b.op(&TENSOR_TIE_SHAPE).operand(source).operands(&dims).folded(ty)
}
