//! Saves the dispatch of an elementwise op that several others read: it is merged with them into one op of several
//! results, or else each of them computes it again.

use super::merge::{Merge, consumers, measure_outputs};
use super::pinned::Pinned;
use super::{later_ops, reads};
use crate::regions::{groups, host_blocks};
use tilery_dialects::access;
use tilery_dialects::linalg::{self, Contraction, Generic};
use tilery_dialects::symbolic::Shapes;
use tilery_ir::{Block, HashSet, InsertPoint, Ir, Op};
use tilery_passes::{Pass, remove_dead_ops};

pub(crate) static FUSE_MULTI_USE_PRODUCERS: Pass = Pass::new(
    "iree-dispatch-creation-fuse-multi-use-elementwise-producer",
    "Merges an elementwise op with several of its readers, or repeats a cheap one in each",
    |ir, root, _| {
        remove_dead_ops(ir, root);
        host_blocks(ir, root).into_iter().for_each(|block| fuse_in(ir, block));
        remove_dead_ops(ir, root);
        Ok(())
    },
)
.optional(false);

/// So few steps cost less than a trip through memory.
const MOST_REPEATED_STEPS: usize = 4;

fn fuse_in(ir: &mut Ir, block: Block) {
    let ops = ir.ops(block);
    let pinned = Pinned::new(ir, &ops);
    measure_outputs(ir, &ops);
    let groups = groups::find(ir, &mut Shapes::default(), block);
    // Any other group would have to store its merged part, which it now computes on the way.
    let is_light = |&op: &Op| !access::is_reduction(ir, op) && !access::is_anchor(ir, op);
    let light = groups.iter().filter(|group| group.members.iter().all(is_light) && ir.is(group.root, &linalg::GENERIC));
    let mut open: HashSet<Op> = light.flat_map(|group| group.members.iter().copied()).collect();
    for group in &groups {
        let mut producer = group.root;
        if !pinned.allows(ir, producer) || !Generic::of(ir, producer).is_elementwise() {
            continue;
        }
        while let Some(merged) = merge_with_a_reader(ir, &pinned, &open, producer) {
            open.insert(merged);
            producer = merged;
        }
        if producer == group.root && group.members.len() == 1 {
            repeat_in_readers(ir, &pinned, producer);
        }
    }
}

fn merge_with_a_reader(ir: &mut Ir, pinned: &Pinned, open: &HashSet<Op>, producer: Op) -> Option<Op> {
    let is_open = |reader: &Op| open.contains(reader) && pinned.allows(ir, *reader);
    let mut candidates: HashSet<Op> = consumers(ir, producer).into_iter().filter(is_open).collect();
    // The ops on the way that need the producer, and so must wait for the merged op.
    let (mut waiting, mut found) = (Vec::new(), None);
    let mut late: HashSet<Op> = HashSet::default();
    for op in later_ops(ir, producer) {
        (!candidates.is_empty()).then_some(())?;
        let sources: Vec<Op> = reads(ir, op).into_iter().filter_map(|value| ir.producer(value)).collect();
        let is_late = sources.iter().any(|source| late.contains(source));
        if candidates.remove(&op) && !is_late {
            found =
                Merge::plan(ir, producer, op, true).filter(|merge| !merge.repeats_work(ir)).map(|merge| (op, merge));
            if found.is_some() {
                break;
            }
        }
        if is_late || sources.contains(&producer) {
            ir.is_pure(op).then_some(())?;
            late.insert(op);
            waiting.push(op);
        }
    }
    let (reader, merge) = found?;
    for op in waiting.into_iter().rev() {
        ir.move_op(op, InsertPoint::after(ir, reader));
    }
    Some(merge.apply(ir))
}

fn repeat_in_readers(ir: &mut Ir, pinned: &Pinned, producer: Op) -> Option<()> {
    let is_quick = |&step: &Op| {
        let name = ir.name(step);
        name.starts_with("linalg.") || (name.starts_with("arith.") && !name.contains("div") && !name.contains("rem"))
    };
    let (steps, generic) = (ir.descendants(producer), Generic::of(ir, producer));
    let whole_inputs = generic.maps[..generic.inputs.len()].iter().filter(|map| map.results.len() >= generic.loops());
    // The last step is the yield.
    (steps.len() <= MOST_REPEATED_STEPS + 1 && steps.iter().all(is_quick) && whole_inputs.count() <= 1).then_some(())?;
    let readers = consumers(ir, producer);
    let plan = |ir: &Ir, reader: Op| {
        (pinned.allows(ir, reader) && Contraction::of(ir, reader).is_none()).then_some(())?;
        Merge::plan(ir, producer, reader, false).filter(|merge| !merge.repeats_work(ir))
    };
    readers.iter().all(|&reader| plan(ir, reader).is_some()).then_some(())?;
    // One reader may read another, so each is planned when its turn comes.
    readers.into_iter().try_for_each(|reader| {
        plan(ir, reader)?.apply(ir);
        Some(())
    })
}
