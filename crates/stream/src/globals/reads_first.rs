//! Puts off an update of a global until its old value has been read, which spares a copy of it.

use super::updates;
use crate::host;
use tilery_dialects::stream;
use tilery_ir::{HashSet, InsertPoint, Ir, Op, Value};
use tilery_passes::Pass;

pub static READ_BEFORE_UPDATES: Pass = Pass::new(
    "tilery-stream-read-before-updates",
    "Moves each update of a global, and the work that needs it, after the reads of the old value",
    |ir, module, _| {
        for function in host::functions(ir, module) {
            let updates: HashSet<Op> = updates::updates_in(ir, function).into_iter().collect();
            for op in ir.descendants(function).into_iter().rev().filter(|op| updates.contains(op)) {
                put_off(ir, op);
            }
        }
        Ok(())
    },
);

fn put_off(ir: &mut Ir, update: Op) {
    let old = (0..ir.results(update).len()).filter_map(|result| host::tied_argument(ir, update, result));
    let readers: HashSet<Op> = old.flat_map(|old| ir.users(old)).filter(|&user| user != update).collect();
    if readers.is_empty() {
        return;
    }
    let (mut delayed, mut values) = (vec![update], ir.results(update).iter().copied().collect::<HashSet<Value>>());
    let mut last_read = None;
    for op in std::iter::successors(ir.next(update), |&op| ir.next(op)) {
        let needs_update = ir.operands(op).iter().any(|operand| values.contains(operand));
        if host::leaves_stretch(ir, op) || (needs_update && !stream::is_async_work(ir, op)) {
            break;
        } else if needs_update {
            delayed.push(op);
            values.extend(ir.results(op));
        } else if readers.contains(&op) {
            last_read = Some((op, delayed.len()));
        }
    }
    if let Some((reader, count)) = last_read {
        let point = InsertPoint::after(ir, reader);
        delayed[..count].iter().for_each(|&op| ir.move_op(op, point));
    }
}
