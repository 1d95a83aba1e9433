//! An `iree_codegen.fusion_barrier` within a kernel puts its tensor in local memory, between two steps.

use super::local::Locals;
use super::statements_of_kind;
use tilery_dialects::iree_codegen::FUSION_BARRIER;
use tilery_ir::{Builder, Ir, Op};

pub(super) fn pass_through_memory(ir: &mut Ir, locals: &Locals, function: Op) {
    for barrier in statements_of_kind(ir, function, &FUSION_BARRIER) {
        let (source, b) = (ir.operand(barrier, 0), &mut Builder::before(ir, barrier));
        let local = locals.like(b, source);
        local.store(b, source);
        let loaded = local.load(b);
        b.replace_op(barrier, &[loaded]);
    }
}
