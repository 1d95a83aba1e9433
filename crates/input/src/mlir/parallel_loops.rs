//! Runs the trips of `scf.forall` and `scf.parallel` in order. The ops in each trip are still spread over threads.

use tilery_dialects::lowering::lower_parallel_loops;
use tilery_passes::Pass;

pub static PARALLEL_LOOPS_TO_FOR: Pass =
    Pass::new("scf-forall-to-for", "Turns scf.forall and scf.parallel into nests of scf.for", |ir, root, _| {
        lower_parallel_loops(ir, root);
        Ok(())
    });
