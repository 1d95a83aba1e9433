//! The greedy rewrite driver.

use std::collections::VecDeque;
use tilery_ir::{Builder, HashSet, Ir, Op};

/// Offers each op within `root` to `rewrite`, in textual order, and again whenever a change touches it or
/// its producers, until nothing changes. Dead ops are erased on the way. `rewrite` builds before the op;
/// it must change nothing when it finds nothing to do. Returns whether anything changed.
pub fn rewrite_greedily(ir: &mut Ir, root: Op, mut rewrite: impl FnMut(&mut Builder, Op) -> bool) -> bool {
    let mut pending: VecDeque<Op> = ir.descendants(root).into();
    let mut queued: HashSet<Op> = pending.iter().copied().collect();
    // Far more than any converging set of rewrites needs.
    let mut budget = 100_000 + 1_000 * pending.len();
    let mut changed = false;
    let was_listening = ir.keep_journal(true);
    while let Some(op) = pending.pop_front() {
        queued.remove(&op);
        if op == root || !ir.is_live(op) || !ir.is_within(op, root) {
            continue;
        }
        if ir.is_dead(op) {
            ir.erase(op);
        } else if !rewrite(&mut Builder::before(ir, op), op) {
            ir.take_journal();
            continue;
        }
        changed = true;
        budget = budget.checked_sub(1).unwrap_or_else(|| panic!("rewriting {} does not come to an end", ir.name(op)));
        // Touched ops go first, so that a chain is finished before the walk moves on.
        for touched in ir.take_journal().into_iter().rev() {
            if ir.is_live(touched) && queued.insert(touched) {
                pending.push_front(touched);
            }
        }
        if ir.is_live(op) {
            let users = ir.results(op).iter().flat_map(|&result| ir.uses(result)).map(|used| used.op);
            pending.extend(users.filter(|&user| queued.insert(user)));
        }
    }
    ir.keep_journal(was_listening);
    changed
}

/// Replaces the op by what its definition folds it to, if anything.
pub fn fold_op(b: &mut Builder, op: Op) -> bool {
    let Some(values) = b.def(op).fold.and_then(|fold| fold(b, op)) else { return false };
    b.replace_op(op, &values);
    true
}
