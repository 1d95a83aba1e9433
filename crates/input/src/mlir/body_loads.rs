//! A kernel cannot reach a global, so what a body loads is loaded once, before its op.

use tilery_dialects::{flow, linalg_ext, util};
use tilery_ir::{InsertPoint, Op, Traits};
use tilery_passes::Pass;

pub static HOIST_BODY_LOADS: Pass = Pass::new(
    "tilery-hoist-body-loads",
    "Moves the loads of globals, and reads of the grid, out of the bodies of linalg ops",
    |ir, root, _| {
        let defs = [&util::GLOBAL_LOAD, &flow::WORKGROUP_ID, &flow::WORKGROUP_COUNT, &flow::WORKGROUP_SIZE];
        let mut loads = ir.descendants(root);
        loads.retain(|&op| defs.contains(&ir.def(op)));
        for load in loads {
            let is_kernel = |&op: &Op| ir.def(op).dialect() == "linalg" || linalg_ext::is_structured(ir, op);
            let may_store = |op: Op| ir.is(op, &util::GLOBAL_STORE) || ir.has(op, Traits::CALL);
            let owner = ir.ancestors(load).filter(is_kernel).last();
            if let Some(owner) = owner.filter(|&owner| !ir.descendants(owner).into_iter().any(may_store)) {
                ir.move_op(load, InsertPoint::Before(owner));
            }
        }
        Ok(())
    },
);
