//! Transforms isolated ops on several threads.

use rayon::prelude::*;
use tilery_ir::{Builder, Error, Ir, Mapping, Module, Op, Result};

/// Copies each of `ops`, which must be isolated and have no results, into an arena of its own, transforms
/// it there and puts it back. The outcome does not depend on the number of threads.
pub fn transform_in_parallel(
    ir: &mut Ir,
    ops: &[Op],
    transform: impl Fn(&mut Ir, Op) -> Result<()> + Sync,
) -> Result<()> {
    let source = &*ir;
    let transform_copy = |&op: &Op| {
        let mut copy = Module::extract(source, op);
        transform(&mut copy.ir, copy.root).map(|()| copy)
    };
    let outcomes: Vec<Result<Module>> = ops.par_iter().map(transform_copy).collect();
    Error::all(outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()))?;
    for (&op, copy) in ops.iter().zip(outcomes.into_iter().flatten()) {
        Builder::before(ir, op).import_op(&copy.ir, copy.root, &mut Mapping::default());
        ir.erase(op);
    }
    Ok(())
}
