//! Runs the trips of `scf.forall` and `scf.parallel` in order. The ops in each trip are still spread over threads.

use tilery_dialects::iree_codegen::{self, Workers};
use tilery_dialects::lowering::lower_parallel_loops_except;
use tilery_ir::{Ir, Op};
use tilery_passes::Pass;

pub static PARALLEL_LOOPS_TO_FOR: Pass =
    Pass::new("scf-forall-to-for", "Turns scf.forall and scf.parallel into nests of scf.for", |ir, root, _| {
        lower_parallel_loops_except(ir, root, is_grid_of_a_kernel);
        Ok(())
    });

fn is_grid_of_a_kernel(ir: &Ir, op: Op) -> bool {
    const KERNELS: [&str; 5] =
        ["flow.dispatch.workgroups", "flow.executable", "stream.executable", "hal.executable", "hal.executable.source"];
    iree_codegen::workers_of(ir, op) == Some(Workers::Workgroups)
        && ir.ancestors(op).any(|outer| KERNELS.contains(&ir.name(outer)))
}
