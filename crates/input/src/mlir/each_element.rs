//! Applies a scalar formula to every element of tensors of one shape.

use super::checked;
use crate::formula::{Site, Term};
use tilery_dialects::{linalg, symbolic, tensor};
use tilery_ir::{AffineMap, Builder, Ir, Op, Type, Value};

/// Whether `op` is in the body of a reduction, sort or scatter, which will run on scalars.
pub(super) fn is_in_a_scalar_body(ir: &Ir, op: Op) -> bool {
    let is_control_flow = |outer| matches!(ir.name(outer), "stablehlo.while" | "stablehlo.if" | "stablehlo.case");
    ir.ancestors(op).any(|outer| ir.def(outer).dialect() == "stablehlo" && !is_control_flow(outer))
}

/// A value of type `ty`, to stand at the place of `op`. The operands are scalars if `ty` is, and else tensors of its
/// shape or of no axes.
pub(super) fn each_element(
    b: &mut Builder,
    op: Op,
    operands: &[Value],
    ty: &Type,
    formula: impl for<'s> FnOnce(&[Term<'s>]) -> Term<'s>,
) -> Value {
    let compute = |b: &mut Builder, elements: &[Value]| {
        let site = Site::new(b);
        formula(&elements.iter().map(|&element| site.term(element)).collect::<Vec<_>>()).value
    };
    if !ty.is_tensor() {
        return compute(b, operands);
    }
    if ty.rank() == 0 && is_in_a_scalar_body(b, op) {
        let elements: Vec<Value> = operands.iter().map(|&operand| tensor::extract(b, operand, &[])).collect();
        let element = compute(b, &elements);
        return tensor::from_elements(b, &[element], ty.clone());
    }
    let input = |&operand: &Value| (operand, AffineMap::projection(ty.rank(), 0..b.ty(operand).rank()));
    let inputs: Vec<_> = operands.iter().map(input).collect();
    let whole = operands.iter().filter(|&&operand| b.ty(operand).rank() == ty.rank());
    let best = whole.min_by_key(|&&operand| b.ty(operand).dynamic_dim_count()).expect("an operand has the shape");
    let sizes = symbolic::dims(b, *best);
    let computed = linalg::elementwise(b, &inputs, &sizes, ty.element().clone(), compute);
    checked::cast(b, computed, ty.clone())
}
