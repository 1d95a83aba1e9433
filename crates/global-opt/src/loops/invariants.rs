//! What is the same on every trip. Weights that a loop only hands on must be seen to be constants, to be packed.

use super::{Slot, host_loops, sent, slots};
use tilery_dialects::{access, tensor};
use tilery_ir::{Builder, HashMap, HashSet, Ir, Mapping, Op, Traits, Value, ValueOrigin};
use tilery_passes::Pass;

pub static HOIST_HOST_LOOP_INVARIANTS: Pass = Pass::new(
    "tilery-hoist-host-loop-invariants",
    "Stops loops on the host from carrying what never changes, and from computing it again",
    |ir, root, _| {
        // An outer loop can only be seen to keep a value once the inner ones are.
        host_loops(ir, root).into_iter().rev().for_each(|op| drop_unchanged(ir, op));
        host_loops(ir, root).into_iter().rev().for_each(|op| hoist_work(ir, op));
        Ok(())
    },
);

/// The value from outside the loop that is all that ever reaches the slot.
fn only_source(ir: &Ir, op: Op, slots: &[Slot], slot: usize) -> Option<Value> {
    let (mut pending, mut seen, mut sources) = (vec![slot], HashSet::from_iter([slot]), HashSet::default());
    while let Some(slot) = pending.pop() {
        for value in slots[slot].senders.iter().map(|&sender| sent(ir, sender)) {
            match slots.iter().position(|slot| slot.receivers[0] == value) {
                Some(earlier) => pending.extend(seen.insert(earlier).then_some(earlier)),
                None => _ = sources.insert(value),
            }
        }
    }
    sources.iter().next().copied().filter(|&source| sources.len() == 1 && !ir.is_defined_inside(source, op))
}

fn drop_unchanged(ir: &mut Ir, op: Op) {
    let slots = slots(ir, op);
    let unchanged: Vec<(&Slot, Value)> =
        (0..slots.len()).filter_map(|slot| Some((&slots[slot], only_source(ir, op, &slots, slot)?))).collect();
    if unchanged.is_empty() {
        return;
    }
    let mut results = ir.results(op).to_vec();
    // From the back, so that the positions of the others hold.
    for (slot, source) in unchanged.into_iter().rev() {
        for &receiver in &slot.receivers {
            ir.replace_uses(receiver, source);
            match ir.origin(receiver) {
                ValueOrigin::Argument(block, index) => ir.remove_arg(block, index),
                _ => results.retain(|&result| result != receiver),
            }
        }
        for sender in &slot.senders {
            let mut operands = ir.operands(sender.op).to_vec();
            operands.remove(sender.operand as usize);
            ir.set_operands(sender.op, &operands);
        }
    }
    let (def, operands, attrs, types) =
        (ir.def(op), ir.operands(op).to_vec(), ir.attrs(op).clone(), ir.types(&results));
    let regions: Vec<_> = ir.regions(op).to_vec().into_iter().map(|region| ir.take_region(region)).collect();
    let mut b = Builder::before(ir, op);
    let new = b.op(def).operands(&operands).attrs(attrs).results(types);
    let new = regions.into_iter().fold(new, |new, region| new.region(region)).build();
    results.into_iter().enumerate().for_each(|(index, old)| ir.replace_uses(old, ir.results(new)[index]));
    ir.erase(op);
}

/// Elementwise ops and views stay, since they cost nothing where they are fused. So does whatever has a dynamic size,
/// since the checks of that size may be in the loop.
fn hoist_work(ir: &mut Ir, around: Op) {
    let body: Vec<Op> = ir.child_blocks(around).flat_map(|block| ir.iter_ops(block)).collect();
    let inputs = |ir: &Ir, op: Op| [ir.operands(op), &ir.captures(op)].concat();
    let mut invariant: HashMap<Op, usize> = HashMap::default();
    for (position, &op) in body.iter().enumerate() {
        let is_fixed = |&value: &Value| {
            !ir.is_defined_inside(value, around) || ir.producer(value).is_some_and(|op| invariant.contains_key(&op))
        };
        if !can_run_early(ir, op) || !inputs(ir, op).iter().all(is_fixed) {
            continue;
        }
        invariant.insert(op, position);
        if !(ir.is(op, &tensor::CONCAT) || access::is_reduction(ir, op)) {
            continue;
        }
        let (mut pending, mut needed) = (vec![op], std::collections::BTreeSet::new());
        while let Some(next) = pending.pop() {
            if invariant.get(&next).is_some_and(|&position| needed.insert(position)) {
                pending.extend(inputs(ir, next).into_iter().filter_map(|value| ir.producer(value)));
            }
        }
        let (mut b, mut copies) = (Builder::before(ir, around), Mapping::default());
        needed.into_iter().for_each(|position| _ = b.clone_op(body[position], &mut copies));
        ir.replace_op(op, &copies.get_all(ir.results(op)));
    }
}

fn can_run_early(ir: &Ir, op: Op) -> bool {
    let is_static = |&value: &Value| ir.ty(value).is_tensor() && ir.ty(value).has_static_shape();
    let is_sized = |value: &Value| is_static(value) || !ir.ty(*value).is_tensor();
    let is_safe = !ir.has(op, Traits::MAY_TRAP) || ir.operands(op).iter().all(is_static);
    ir.is_pure(op)
        && !ir.has(op, Traits::TERMINATOR)
        && ir.def(op).dialect() != "scf"
        && is_safe
        && ir.operands(op).iter().chain(ir.results(op)).chain(&ir.captures(op)).all(is_sized)
}
