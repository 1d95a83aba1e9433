//! The dispatches that may write into a global's bytes, and what can still fail once they have run.

use super::branches;
use crate::copy_on_write::uses::{receiving_argument, tied_result};
use crate::host;
use tilery_dialects::{cf, stream, util};
use tilery_ir::{Attr, Block, HashSet, Ir, Op, Traits, Use};

/// Passes the mark of a store that only appended to the dispatches that did, since the store will move.
pub(super) fn mark_appends(ir: &mut Ir, module: Op) {
    for store in host::ops(ir, module) {
        if !ir.is(store, &util::GLOBAL_STORE) || ir.attr(store, util::ONLY_APPENDED_ATTR).is_none() {
            continue;
        }
        let mut value = ir.operand(store, 0);
        while let Some(dispatch) = ir.produced_by(value, &stream::ASYNC_DISPATCH)
            && let Some(earlier) = host::tied_argument(ir, dispatch, ir.position(value))
        {
            if ir.results(dispatch).len() == 1 {
                ir.set_attr(dispatch, util::ONLY_APPENDED_ATTR, Attr::Unit);
            }
            value = earlier;
        }
    }
}

/// The dispatches that would write into the bytes that `uses` take, one after another.
pub(crate) fn updates_after(ir: &Ir, uses: &[Use]) -> Vec<Op> {
    let (mut pending, mut seen, mut updates) = (uses.to_vec(), HashSet::default(), Vec::new());
    while let Some(used) = pending.pop() {
        let tied = ir.is(used.op, &stream::ASYNC_DISPATCH).then(|| tied_result(ir, used)).flatten();
        if let Some(next) = tied.or_else(|| receiving_argument(ir, used)).filter(|&next| seen.insert(next)) {
            updates.extend(tied.map(|_| used.op));
            pending.extend(ir.uses(next));
        }
    }
    updates
}

/// The dispatches that would update the function's mutable globals in place.
pub(super) fn updates_in(ir: &Ir, function: Op) -> Vec<Op> {
    let stores = ir.find_all(function, &util::GLOBAL_STORE);
    let stored: HashSet<&str> = stores.iter().map(|&store| util::global_name(ir, store)).collect();
    let mut loads = ir.find_all(function, &util::GLOBAL_LOAD);
    loads.retain(|&load| stored.contains(util::global_name(ir, load)));
    updates_after(ir, &loads.iter().flat_map(|&load| ir.uses(ir.result(load))).copied().collect::<Vec<_>>())
}

pub(crate) fn may_fail(ir: &Ir, op: Op) -> bool {
    [&cf::ASSERT, &stream::TENSOR_IMPORT].contains(&ir.def(op))
        || ir.has(op, Traits::CALL)
        || stream::meets_other_ranks(ir, op)
        || ir.name(op).starts_with("stream.parameter.")
}

/// Tells which updates have run by the time that some op fails.
pub(crate) struct Exposure {
    exposed: HashSet<Op>,
}

impl Exposure {
    pub fn new(ir: &Ir, function: Op, fails: impl Fn(Op) -> bool) -> Self {
        let failing: Vec<Block> = ir.child_blocks(function).filter(|&block| ir.iter_ops(block).any(&fails)).collect();
        let before_a_failure = branches::leading_to(ir, function, &failing);
        let mut exposed = HashSet::default();
        for block in ir.child_blocks(function) {
            let mut may_fail_later = before_a_failure.contains(&block);
            let mut runs_before_a_failure = may_fail_later;
            for op in ir.ops(block).into_iter().rev() {
                may_fail_later |= fails(op);
                runs_before_a_failure |= may_fail_later && host::makes_work_run(ir, op);
                // Rows that are only appended are no part of the state until their count is stored.
                if runs_before_a_failure && ir.attr(op, util::ONLY_APPENDED_ATTR).is_none() {
                    exposed.insert(op);
                }
            }
        }
        Self { exposed }
    }

    pub fn includes_any(&self, updates: &[Op]) -> bool {
        updates.iter().any(|update| self.exposed.contains(update))
    }
}
