//! What follows from the shape of a workgroup: a thread's place in it, and the indices that a subgroup shares.

use super::Launch;
use super::launch::tells_threads_apart;
use crate::kernel;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_codegen::INDEX_HINT;
use tilery_dialects::{gpu, iree_gpu};
use tilery_ir::{Builder, Ir, Op, Result};
use tilery_passes::Pass;

pub static RESOLVE_IDS: Pass = Pass::new(
    "tilery-gpu-resolve-ids",
    "Computes the ids of lanes and subgroups from gpu.thread_id, and makes a workgroup's sizes constants",
    |ir, root, _| kernel::for_each_function(ir, root, resolve),
);

pub static BROADCAST_UNIFORM_INDICES: Pass = Pass::new(
    "tilery-gpu-broadcast-uniform-indices",
    "Takes each index that a hint says a whole subgroup shares from one lane, so that its uses are computed once",
    |ir, root, _| kernel::for_each_function(ir, root, broadcast),
);

fn resolve(ir: &mut Ir, function: Op) -> Result<()> {
    let queries = [&gpu::BLOCK_DIM, &gpu::LANE_ID, &gpu::SUBGROUP_ID, &gpu::SUBGROUP_SIZE, &gpu::NUM_SUBGROUPS];
    for op in queries.map(|def| ir.find_all(function, def)).concat() {
        if !super::is_configured(ir, function) {
            let error = ir.error(op, format!("'{}' needs a kernel that is exported for a GPU", ir.name(op)));
            return Err(error.help("compile for one, such as --target=gfx942, and pass the value to other functions"));
        }
        let (launch, b) = (Launch::of(ir, op)?, &mut Builder::before(ir, op));
        let value = if let Some(axis) = gpu::AXES.iter().position(|&axis| b.str_attr(op, "dimension") == Some(axis)) {
            b.index(launch.size[axis])
        } else if b.is(op, &gpu::SUBGROUP_SIZE) {
            b.index(launch.subgroup_size)
        } else if b.is(op, &gpu::NUM_SUBGROUPS) {
            b.index(crate::select::ceil_div(launch.threads(), launch.subgroup_size))
        } else if b.is(op, &gpu::LANE_ID) {
            launch.number_in(b, launch.subgroup_size)
        } else {
            let (thread, lanes) = (launch.thread_id(b), b.index(launch.subgroup_size));
            super::distribute::quotient(b, thread, lanes, launch.subgroup_size)
        };
        b.replace_op(op, &[value]);
    }
    Ok(())
}

fn broadcast(ir: &mut Ir, function: Op) -> Result<()> {
    let hints = ir.find_all(function, &INDEX_HINT);
    if hints.is_empty() || !super::is_configured(ir, function) || !tells_threads_apart(ir, function) {
        return Ok(());
    }
    for hint in hints {
        let (launch, lanes) = (Launch::of(ir, hint)?, ir.attr(hint, "hint").and_then(iree_gpu::agreeing_lanes));
        let is_uniform = launch.has_subgroups && lanes.is_some_and(|lanes| lanes % launch.subgroup_size == 0);
        if is_uniform && !ir.uses(ir.result(hint)).is_empty() {
            let index = ir.operand(hint, 0);
            let shared = gpu::broadcast_first_lane(&mut Builder::before(ir, hint), index);
            ir.replace_op(hint, &[shared]);
        }
    }
    Ok(())
}
