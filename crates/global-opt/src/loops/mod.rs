//! Takes work out of the loops that run on the host.

mod invariants;
mod scalars;
mod serial;

pub use invariants::HOIST_HOST_LOOP_INVARIANTS;
pub use scalars::CARRY_SCALARS_ON_HOST;
pub use serial::SMALL_LOOPS_TO_KERNELS;

use tilery_dialects::scf;
use tilery_ir::{Ir, Op, Traits, Use, Value};

/// Outer ones come first.
fn host_loops(ir: &Ir, root: Op) -> Vec<Op> {
    let is_loop = |&op: &Op| (ir.is(op, &scf::FOR) || ir.is(op, &scf::WHILE)) && is_on_host(ir, op);
    ir.descendants(root).into_iter().filter(is_loop).collect()
}

fn is_on_host(ir: &Ir, op: Op) -> bool {
    let mut around = ir.ancestors(op).take_while(|&outer| !ir.has(outer, Traits::FUNCTION));
    around.all(|outer| ir.def(outer).dialect() == "scf") && !tilery_dialects::flow::is_in_kernel(ir, op)
}

/// One thing that a loop hands on: whatever a sender passes becomes the receivers.
struct Slot {
    senders: Vec<Use>,
    receivers: Vec<Value>,
}

/// A while loop has slots into its first region, and then slots out of it.
fn slots(ir: &Ir, op: Op) -> Vec<Slot> {
    let operand = |op: Op, index: usize| Use { op, operand: index as u32 };
    let (first, results) = (ir.body(op), ir.results(op));
    if ir.is(op, &scf::FOR) {
        let slot = |index: usize| Slot {
            senders: vec![operand(op, index + 3), operand(ir.terminator(first), index)],
            receivers: vec![ir.args(first)[index + 1], results[index]],
        };
        return (0..results.len()).map(slot).collect();
    }
    let second = ir.blocks(ir.regions(op)[1])[0];
    let entering = ir.args(first).iter().enumerate().map(|(index, &arg)| Slot {
        senders: vec![operand(op, index), operand(ir.terminator(second), index)],
        receivers: vec![arg],
    });
    let leaving = results.iter().enumerate().map(|(index, &result)| Slot {
        senders: vec![operand(ir.terminator(first), index + 1)],
        receivers: vec![ir.args(second)[index], result],
    });
    entering.chain(leaving).collect()
}

fn sent(ir: &Ir, sender: Use) -> Value {
    ir.operand(sender.op, sender.operand as usize)
}
