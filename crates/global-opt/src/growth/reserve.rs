//! Places the branch that makes room for new rows. It goes before all the work and the stores of its stretch if the
//! sizes can be known there, so that the call stays one submission and changes its globals together or not at all.

use super::buffer::Buffer;
use super::order::{Writers, ends_stretch};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{flow, hal, tensor, util};
use tilery_ir::{Builder, HashMap, HashSet, InsertPoint, Ir, Op, Traits, Value};

/// Reserves room for a tensor of the sizes `needed`, some time before `append`.
pub(super) fn before(ir: &mut Ir, append: Op, buffer: &Buffer, writers: &Writers, needed: &[Size]) {
    let mut b = Builder::before(ir, append);
    let needed: Vec<Value> = needed.iter().map(|size| size.materialize(&mut b)).collect();

    let earlier = std::iter::successors(ir.previous(append), |&op| ir.previous(op));
    let mut passed: Vec<Op> = earlier.take_while(|&op| !ends_stretch(ir, op) && !writers.are_in(op)).collect();
    passed.reverse();
    passed.push(append);
    let first = passed.iter().position(|&op| is_put_off(ir, op)).unwrap_or(passed.len() - 1);
    let passed = &passed[first..];

    // What the sizes are computed from either moves up, or keeps the branch after it.
    let places: HashMap<Op, usize> = passed.iter().copied().zip(0..).collect();
    let (mut pending, mut moved, mut place) = (needed.clone(), HashSet::default(), 0);
    while let Some(value) = pending.pop() {
        let Some((op, &at)) = ir.producer(value).and_then(|op| Some((op, places.get(&op)?))) else { continue };
        if !can_move_up(ir, op, &passed[..at]) {
            place = place.max(at + 1);
        } else if moved.insert(op) {
            pending.extend(ir.operands(op));
        }
    }
    let point = *passed[place..].iter().find(|op| !moved.contains(op)).expect("the append stays");
    for &op in passed[places[&point]..].iter().filter(|op| moved.contains(op)) {
        ir.move_op(op, InsertPoint::Before(point));
    }
    buffer.reserve(&mut Builder::before(ir, point), &needed);
    sink_stores(ir, &passed[..place], point);
}

/// Whether the op waits for the end of its stretch, or loads a tensor, which can be updated in place only within one.
fn is_put_off(ir: &Ir, op: Op) -> bool {
    let free = [&hal::TENSOR_IMPORT, &flow::TENSOR_TIE_SHAPE, &flow::TENSOR_RESHAPE, &tensor::EMPTY];
    let gives_tensor = ir.results(op).iter().any(|&result| ir.ty(result).is_tensor());
    ir.is(op, &util::GLOBAL_STORE) || (gives_tensor && !free.contains(&ir.def(op)) && !ir.has(op, Traits::CONSTANT))
}

fn can_move_up(ir: &Ir, op: Op, passed: &[Op]) -> bool {
    if ir.is(op, &util::GLOBAL_LOAD) {
        let is_store = |&other: &Op| {
            ir.is(other, &util::GLOBAL_STORE) && util::global_name(ir, other) == util::global_name(ir, op)
        };
        return !passed.iter().any(is_store);
    }
    let gives_scalars = ir.results(op).iter().all(|&result| ir.ty(result).is_scalar());
    gives_scalars && ir.is_pure(op) && !ir.has(op, Traits::MAY_TRAP) && ir.regions(op).is_empty()
}

/// Moves the stores among `passed` to `point`, after the branch, unless their globals are loaded on the way. They would
/// otherwise be made even if an assertion fails later.
fn sink_stores(ir: &mut Ir, passed: &[Op], mut point: Op) {
    let Some(&first) = passed.iter().find(|&&op| ir.is(op, &util::GLOBAL_STORE)) else { return };
    let (end, mut loaded) = (ir.previous(first), HashSet::default());
    let earlier = std::iter::successors(ir.previous(point), |&op| ir.previous(op));
    for op in earlier.take_while(|&op| Some(op) != end).collect::<Vec<_>>() {
        if ir.is(op, &util::GLOBAL_LOAD) {
            loaded.insert(util::global_name(ir, op).to_string());
        } else if ir.is(op, &util::GLOBAL_STORE) && !loaded.contains(util::global_name(ir, op)) {
            ir.move_op(op, InsertPoint::Before(point));
            point = op;
        }
    }
}
