//! Applies a scalar formula to every element of tensors of one shape.

use super::checked;
use crate::formula::{Site, Term};
use tilery_dialects::{linalg, symbolic};
use tilery_ir::{AffineMap, Builder, Type, Value};

/// A value of type `ty`. The operands are scalars if `ty` is, and else tensors of its shape or of no axes.
pub(super) fn each_element(
    b: &mut Builder,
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
    let input = |&operand: &Value| (operand, AffineMap::projection(ty.rank(), 0..b.ty(operand).rank()));
    let inputs: Vec<_> = operands.iter().map(input).collect();
    let whole = operands.iter().filter(|&&operand| b.ty(operand).rank() == ty.rank());
    let best = whole.min_by_key(|&&operand| b.ty(operand).dynamic_dim_count()).expect("an operand has the shape");
    let sizes = symbolic::dims(b, *best);
    let computed = linalg::elementwise(b, &inputs, &sizes, ty.element().clone(), compute);
    checked::cast(b, computed, ty.clone())
}
