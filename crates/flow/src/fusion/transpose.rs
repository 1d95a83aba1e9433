//! Puts the loops of generics in a standard order. No tensor changes.

use super::host_ops;
use super::pinned::Pinned;
use super::regroup::{Regrouping, Run};
use tilery_dialects::access;
use tilery_dialects::linalg::{Generic, IteratorKind};
use tilery_ir::{Builder, Ir, Op};
use tilery_passes::Pass;

pub(crate) static TRANSPOSE_GENERIC_OPS: Pass = Pass::new(
    "iree-dispatch-creation-transpose-generic-ops",
    "Makes reduction loops innermost, and has an elementwise op read a reduction's result in order",
    |ir, root, _| {
        let ops = host_ops(ir, root);
        let pinned = Pinned::new(ir, &ops);
        for op in ops {
            if pinned.allows(ir, op) {
                transpose(ir, op);
            }
        }
        Ok(())
    },
)
.optional(false);

fn transpose(ir: &mut Ir, op: Op) -> Option<()> {
    let plan = Regrouping::new(ir, op, |generic, sizes| {
        let order = order_of(ir, generic).filter(|order| !order.is_sorted())?;
        Some(order.into_iter().map(|dim| Run::kept(dim, sizes)).collect())
    });
    plan?.apply(&mut Builder::before(ir, op), op)
}

fn order_of(ir: &Ir, generic: &Generic) -> Option<Vec<usize>> {
    if !generic.is_elementwise() {
        let kinds = [IteratorKind::Parallel, IteratorKind::Reduction];
        return generic.is_regular().then(|| kinds.map(|kind| generic.loops_of(kind)).concat());
    }
    let mut inputs = generic.operands().take(generic.inputs.len());
    let (_, map) = inputs.find(|(input, map)| {
        map.is_permutation()
            && ir.uses(*input).len() == 1
            && ir.producer(*input).is_some_and(|op| access::is_reduction(ir, op))
    })?;
    map.as_projection()
}
