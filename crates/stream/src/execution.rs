//! Gathers work into regions, each placed as late as the host allows, so that there are few of them.

use crate::host;
use crate::placement::device_of_work;
use tilery_dialects::placement::{self, BARRIER_ATTR, DEVICE_ATTR};
use tilery_dialects::{stream, util};
use tilery_ir::{Block, Builder, HashSet, InsertPoint, Ir, Op, Value};
use tilery_passes::Pass;

pub static SCHEDULE_EXECUTION: Pass = Pass::new(
    "iree-stream-schedule-execution",
    "Gathers the work between host reads, calls and branches into one stream.async.execute",
    |ir, module, _| {
        host::blocks(ir, module).into_iter().for_each(|block| schedule(ir, block));
        Ok(())
    },
);

/// What has been put off so far.
#[derive(Default)]
struct Pending {
    work: Vec<Op>,
    /// These only wrap a value of the work, so they can follow it.
    exports: Vec<Op>,
    values: HashSet<Value>,
    device: usize,
}

fn schedule(ir: &mut Ir, block: Block) {
    let mut pending = Pending::default();
    for op in ir.ops(block) {
        let needs_pending = ir.operands(op).iter().any(|operand| pending.values.contains(operand));
        if stream::is_async_work(ir, op) {
            let device = device_of_work(ir, op);
            if device != pending.device
                || pending.work.last().is_some_and(|&last| ir.attr(last, BARRIER_ATTR).is_some())
            {
                std::mem::replace(&mut pending, Pending { device, ..Pending::default() }).place_before(ir, op);
            }
            pending.work.push(op);
        } else if needs_pending && ir.is(op, &stream::TENSOR_EXPORT) {
            pending.exports.push(op);
        } else {
            if needs_pending || host::leaves_stretch(ir, op) || ir.is(op, &util::GLOBAL_STORE) {
                std::mem::take(&mut pending).place_before(ir, op);
            }
            continue;
        }
        pending.values.extend(ir.results(op));
    }
}

impl Pending {
    fn place_before(self, ir: &mut Ir, next: Op) {
        let Some(&first) = self.work.first() else { return };
        let inside: HashSet<Op> = self.work.iter().copied().collect();
        let made = self.work.iter().flat_map(|&op| ir.results(op)).copied();
        let kept: Vec<Value> =
            made.filter(|&value| ir.uses(value).iter().any(|used| !inside.contains(&used.op))).collect();
        let sizes: Vec<Value> = kept.iter().filter_map(|&value| host::result_size(ir, value)).collect();

        let mut b = Builder::before(ir, first);
        b.point = InsertPoint::Before(next);
        let body = b.region(&[], |b, _| self.work.iter().for_each(|&op| b.ir.move_op(op, b.point)));
        let execute = b.op(&stream::ASYNC_EXECUTE).operands(&sizes).region(body);
        let execute = execute.results(vec![stream::resource(); kept.len()]).build();
        placement::set_device(&mut b, execute, self.device);
        self.work.iter().for_each(|&op| _ = b.remove_attr(op, DEVICE_ATTR));
        for (&value, result) in kept.iter().zip(b.results(execute).to_vec()) {
            b.replace_uses_if(value, result, |_, used| !inside.contains(&used.op));
        }
        b.point = InsertPoint::End(b.body(execute));
        b.op(&stream::YIELD).operands(&kept).build();
        self.exports.into_iter().for_each(|export| ir.move_op(export, InsertPoint::Before(next)));
    }
}
