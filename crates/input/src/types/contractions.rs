//! Gives contractions of small floats their factors as bf16, which holds them exactly, and sums in f32. So they stay
//! contractions, and each factor is decoded once.

use super::conversions::convert;
use super::small_kind;
use crate::mlir::checked;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic, IteratorKind};
use tilery_dialects::symbolic;
use tilery_ir::{AffineMap, Builder, Ir, Op, Type, Value};

fn is_contraction(ir: &Ir, op: Op) -> Option<()> {
    let generic = Generic::of(ir, op);
    let [(sum, product)] = linalg::combiners(ir, op)?[..] else { return None };
    let product = ir.produced_by(product, &arith::MULF)?;
    let unwidened = |&factor: &Value| ir.produced_by(factor, &arith::EXTF).map_or(factor, |cast| ir.operand(cast, 0));
    let (factors, args): (Vec<Value>, _) = (ir.operands(product).iter().map(unwidened).collect(), ir.args(ir.body(op)));
    let holds = ir.is(sum, &arith::ADDF)
        && generic.inputs.len() == 2
        && args[..2].iter().all(|arg| factors.contains(arg))
        && generic.inputs.iter().all(|&input| ir.ty(input).is_tensor())
        && generic.inputs.iter().any(|&input| small_kind(ir.ty(input)).is_some())
        && generic.iterators.contains(&IteratorKind::Reduction);
    holds.then_some(())
}

fn converted(b: &mut Builder, tensor: Value, element: &Type) -> Value {
    let sizes = symbolic::dims(b, tensor);
    let inputs = [(tensor, AffineMap::identity(sizes.len()))];
    linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| convert(b, args[0], element))
}

pub(super) fn widen_factors(b: &mut Builder, op: Op) -> Option<()> {
    is_contraction(b, op)?;
    let (mut generic, result) = (Generic::of(b, op), b.ty(b.result(op)).element().clone());
    for input in &mut generic.inputs {
        if small_kind(b.ty(*input)).is_some() {
            *input = converted(b, *input, &Type::BF16);
        }
    }
    let sum = if result == Type::F64 { Type::F64 } else { Type::F32 };
    if sum != result {
        generic.outputs[0] = converted(b, generic.outputs[0], &sum);
    }
    let sums = generic.value(b, |b, args| {
        let factors = [args[0], args[1]].map(|factor| convert(b, factor, &sum));
        let product = b.apply(&arith::MULF, &factors);
        b.binary(&arith::ADDF, args[2], product)
    });
    let rounded = if sum == result { sums } else { converted(b, sums, &result) };
    checked::replace(b, op, rounded);
    Some(())
}
