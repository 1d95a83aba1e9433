//! The `iree_codegen` ops that pass a value on.

use super::dispatches::{hide, is_computed};
use tilery_dialects::iree_codegen::{FUSION_BARRIER, INDEX_HINT, SWIZZLE_HINT};
use tilery_dialects::{flow, gpu};
use tilery_ir::Builder;
use tilery_passes::Pass;

pub static LOWER_CODEGEN_HINTS: Pass = Pass::new(
    "tilery-lower-codegen-hints",
    "Ends dispatches at the host's fusion barriers, and drops the hints that are not on a GPU workgroup's memory",
    |ir, root, _| {
        for op in ir.descendants(root) {
            // A barrier within a kernel is for codegen.
            let is_barrier = ir.is(op, &FUSION_BARRIER) && !flow::is_in_kernel(ir, op);
            let is_idle_swizzle = ir.is(op, &SWIZZLE_HINT) && !gpu::is_workgroup_memory(ir.ty(ir.result(op)));
            if is_barrier || is_idle_swizzle || ir.is(op, &INDEX_HINT) {
                let mut value = ir.operand(op, 0);
                if is_barrier && (is_computed(ir, value) || ir.producer(value).is_none()) {
                    value = hide(&mut Builder::before(ir, op), value);
                }
                ir.replace_op(op, &[value]);
            }
        }
        Ok(())
    },
);
