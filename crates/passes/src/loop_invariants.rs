//! Moves out of loops what is the same on every trip.

use crate::Pass;
use tilery_ir::{InsertPoint, Ir, Op, Traits};

pub static LOOP_INVARIANT_CODE_MOTION: Pass =
    Pass::new("loop-invariant-code-motion", "Moves pure ops that cannot fail out of loops", |ir, root, _| {
        hoist_loop_invariants(ir, root);
        Ok(())
    });

pub fn hoist_loop_invariants(ir: &mut Ir, root: Op) {
    // Inner loops come first, so an op travels outwards as far as it can.
    for around in ir.descendants(root).into_iter().rev() {
        if ir.has(around, Traits::LOOP) {
            let body: Vec<Op> = ir.child_blocks(around).flat_map(|block| ir.iter_ops(block)).collect();
            for op in body {
                if is_invariant(ir, op, around) {
                    ir.move_op(op, InsertPoint::Before(around));
                }
            }
        }
    }
}

fn is_invariant(ir: &Ir, op: Op, around: Op) -> bool {
    let from_outside = |&value| !ir.is_defined_inside(value, around);
    !ir.has(op, Traits::TERMINATOR)
        && ir.operands(op).iter().all(from_outside)
        && ir.is_pure(op)
        // The loop may make no trip at all.
        && std::iter::once(op).chain(ir.descendants(op)).all(|inner| !ir.has(inner, Traits::MAY_TRAP))
        && ir.captures(op).iter().all(from_outside)
}
