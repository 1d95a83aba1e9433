//! Constants that the compiler must treat as unknown.

use super::signless::{signless, signless_attr};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{flow, util};
use tilery_ir::{Attr, Builder, DYNAMIC, Op, Type, Value, builtin};
use tilery_passes::Pass;

pub static EXPAND_UNFOLDABLE_CONSTANTS: Pass = Pass::new(
    "tilery-expand-unfoldable-constants",
    "Turns util.unfoldable_constant and flow.tensor.dynamic_constant into constants behind barriers",
    |ir, root, _| {
        for op in ir.descendants(root) {
            if ir.is(op, &util::UNFOLDABLE_CONSTANT) || ir.is(op, &flow::TENSOR_DYNAMIC_CONSTANT) {
                let hidden = expand(&mut Builder::before(ir, op), op);
                ir.replace_op(op, &[hidden]);
            }
        }
        Ok(())
    },
);

fn expand(b: &mut Builder, op: Op) -> Value {
    let (value, ty) = (b.attr(op, "value").expect("it is verified").clone(), b.ty(b.result(op)).clone());
    let constant = constant_of_any_sign(b, value);
    let (shape, hidden) = (b.ty(constant).shape().to_vec(), hide(b, constant));
    if *b.ty(hidden) == ty {
        return hidden;
    }
    let size = |(&size, &declared): (&i64, &i64)| match declared {
        DYNAMIC => {
            let size = b.index(size);
            Size::symbol(hide(b, size))
        }
        _ => size.into(),
    };
    let sizes: Vec<Size> = shape.iter().zip(ty.shape()).map(size).collect();
    flow::reshape_to(b, hidden, ty, &sizes)
}

pub(super) fn hide(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    b.op(&util::OPTIMIZATION_BARRIER).operand(value).value(ty)
}

/// `arith.constant` takes no integers with a sign, so those pass through a cast that goes with the signs.
pub(crate) fn constant_of_any_sign(b: &mut Builder, value: Attr) -> Value {
    let Some(plain) = signless_attr(&value) else { return b.constant(value) };
    let constant = b.constant(plain);
    retype(b, constant, value.ty().expect("a constant has a type"))
}

pub(super) fn without_sign(b: &mut Builder, value: Value) -> Value {
    signless(b.ty(value)).map_or(value, |ty| retype(b, value, ty))
}

fn retype(b: &mut Builder, value: Value, ty: Type) -> Value {
    b.op(&builtin::UNREALIZED_CONVERSION_CAST).operand(value).value(ty)
}
