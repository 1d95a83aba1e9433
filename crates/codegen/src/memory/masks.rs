//! `vector.mask` as a mask operand or a select.

use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg;
use tilery_dialects::vector::{self, CombiningKind, Transfer};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Result, Value};
use tilery_passes::Pass;

pub static MATERIALIZE_VECTOR_MASKING: Pass = Pass::new(
    "iree-codegen-materialize-vector-masking",
    "Replaces each vector.mask by a mask operand on its transfer, or by neutral lanes in its reduction",
    |ir, root, _| kernel::for_each_function(ir, root, materialize),
);

pub(super) fn materialize(ir: &mut Ir, function: Op) -> Result<()> {
    ir.find_all(function, &vector::MASK).into_iter().try_for_each(|op| lower(&mut Builder::before(ir, op), op))
}

fn lower(b: &mut Builder, op: Op) -> Result<()> {
    let (mask, masked) = (b.get(op, "mask"), b.first_op(b.body(op)).expect("the verifier checks the region"));
    let mut results = b.results(masked).to_vec();
    if b.is(masked, &vector::REDUCTION) {
        reduce_only(b, masked, mask);
    } else {
        let transfer = Transfer::of(b, masked);
        if transfer.axis.is_none() {
            return Err(b.error(op, "cannot mask a transfer that repeats one element").help("select among its lanes"));
        }
        let both = transfer.mask.map_or(mask, |own| b.binary(&arith::ANDI, own, mask));
        b.set_port(masked, "mask", &[both]);
    }
    b.move_op(masked, InsertPoint::Before(op));
    if let Some(&passthru) = b.port(op, "passthru").first() {
        results[0] = b.select(mask, results[0], passthru);
    }
    b.replace_op(op, &results);
    Ok(())
}

/// Has a `vector.reduction` leave out the lanes that the mask does.
pub(crate) fn reduce_only(b: &mut Builder, reduction: Op, mask: Value) {
    let vector = b.operand(reduction, 0);
    let (ty, kind) = (b.ty(vector).clone(), CombiningKind::of(b, reduction));
    let neutral = b.constant(linalg::neutral_element(kind.combiner(ty.element()).name, ty.element()).splat_to(&ty));
    let chosen = b.select(mask, vector, neutral);
    b.set_operand(reduction, 0, chosen);
}
