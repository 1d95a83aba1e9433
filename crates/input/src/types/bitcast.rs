//! Lowers the casts that read a tensor's bits with another element type and shape.

use super::{bits, width};
use crate::mlir::checked;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, iree_tensor_ext};
use tilery_ir::{Builder, Op, Type, Value};
use tilery_passes::Pass;

pub static LOWER_BITCASTS: Pass = Pass::new(
    "tilery-lower-tensor-bitcasts",
    "Turns bitcasts between any widths into generics that split and join elements",
    |ir, root, _| {
        let is_number = |ty: &Type| ty.element().is_scalar() && (1..=64).contains(&width(ty));
        for op in ir.descendants(root) {
            let is_bitcast = ir.is(op, &flow::TENSOR_BITCAST) || ir.is(op, &iree_tensor_ext::BITCAST);
            // The check of legality reports other elements.
            if is_bitcast && is_number(ir.ty(ir.operand(op, 0))) && is_number(ir.ty(ir.result(op))) {
                let mut b = Builder::before(ir, op);
                let lowered = lower(&mut b, op);
                checked::replace(&mut b, op, lowered);
            }
        }
        Ok(())
    },
);

fn lower(b: &mut Builder, op: Op) -> Value {
    let (source, result) = (b.operand(op, 0), b.result(op));
    let (element, sizes) = (b.ty(result).element().clone(), symbolic::dims(b, result));
    let sizes = checked::sizes(b, &sizes);
    let counts = [Size::product(&symbolic::dims(b, source)), Size::product(&sizes)];
    let widths = bits::cast_widths([b.ty(source).element(), &element], &counts);
    let [given, wanted] = [0, 1].map(|side| counts[side].clone() * i64::from(widths[side]));
    if checked::differ(b, &given, &wanted, bits::OTHER_BIT_COUNT) {
        return tilery_dialects::tensor::empty(b, &sizes, element);
    }
    bits::cast(b, source, &element, &sizes, widths)
}
