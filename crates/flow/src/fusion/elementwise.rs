//! Merges an elementwise op into the one generic that reads it.

use super::host_ops;
use super::merge::{Merge, consumers, measure_outputs, producers};
use super::pinned::Pinned;
use tilery_dialects::linalg::{Contraction, Generic, IteratorKind, View};
use tilery_ir::{Ir, Op};
use tilery_passes::{Pass, remove_dead_ops};

const MULTI_REDUCTION: &str = "fuse-multi-reduction";

pub(crate) static ELEMENTWISE_OP_FUSION: Pass = Pass::new(
    "iree-dispatch-creation-elementwise-op-fusion",
    "Merges each elementwise op into its only reader, unless that repeats work or hides a contraction",
    |ir, root, options| {
        let most_reductions = if options.get(MULTI_REDUCTION, true)? { usize::MAX } else { 1 };
        let ops = host_ops(ir, root);
        let pinned = Pinned::new(ir, &ops);
        measure_outputs(ir, &ops);
        for mut op in ops {
            while pinned.allows(ir, op)
                && Generic::of(ir, op).loops_of(IteratorKind::Reduction).len() <= most_reductions
            {
                let Some(merge) = next_merge(ir, &pinned, op) else { break };
                op = merge.apply(ir);
            }
        }
        remove_dead_ops(ir, root);
        Ok(())
    },
)
.options(&[MULTI_REDUCTION])
.optional(false);

fn next_merge(ir: &Ir, pinned: &Pinned, consumer: Op) -> Option<Merge> {
    Contraction::of(ir, consumer).is_none().then_some(())?;
    let is_private = |&producer: &Op| pinned.allows(ir, producer) && consumers(ir, producer) == [consumer];
    producers(ir, consumer).into_iter().filter(is_private).find_map(|producer| {
        Merge::plan(ir, producer, consumer, false)
            .filter(|merge| View::of(ir, producer).is_some() || !merge.repeats_work(ir))
    })
}
