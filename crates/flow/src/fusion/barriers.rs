//! Marks the edges of a function's computation, so that the reshapes there stay out of it.

use super::host_ops;
use super::regroup::reshaped_by;
use tilery_dialects::iree_tensor_ext::{
    COMPUTE_BARRIER_END as END, COMPUTE_BARRIER_START as START, is_compute_barrier,
};
use tilery_dialects::symbolic;
use tilery_dialects::{linalg_ext, tensor};
use tilery_ir::{Builder, HashSet, InsertPoint, Ir, Mapping, Op, OpDef, Traits, Use, Value};
use tilery_passes::Pass;

pub(crate) static INSERT_BARRIERS: Pass = Pass::new(
    "iree-dispatch-creation-insert-tensor-barriers",
    "Puts a barrier on each tensor that enters or leaves the ops that compute",
    |ir, root, _| {
        let computing: Vec<Op> = host_ops(ir, root).into_iter().filter(|&op| computes(ir, op)).collect();
        let inside: HashSet<Op> = computing.iter().flat_map(|&op| ir.descendants(op).into_iter().chain([op])).collect();
        for op in computing {
            for position in 0..ir.operands(op).len() {
                let operand = ir.operand(op, position);
                let is_known = |producer: Op| {
                    inside.contains(&producer) || is_compute_barrier(ir, producer) || ir.has(producer, Traits::CONSTANT)
                };
                if ir.ty(operand).is_tensor() && !ir.producer(operand).is_some_and(is_known) {
                    insert(ir, &START, operand, op, |_, used| inside.contains(&used.op));
                }
            }
            let leaves = |ir: &Ir, used: Use| {
                !inside.contains(&used.op) && !is_compute_barrier(ir, used.op) && !ir.is(used.op, &tensor::DIM)
            };
            for result in ir.results(op).to_vec() {
                if ir.uses(result).iter().any(|&used| leaves(ir, used)) {
                    insert(ir, &END, result, op, leaves);
                }
            }
        }
        Ok(())
    },
)
.optional(false);

pub(crate) static FOLD_RESHAPES_INTO_BARRIERS: Pass = Pass::new(
    "iree-dispatch-creation-fold-reshapes-into-tensor-barriers",
    "Moves the reshapes next to a barrier to its outer side, where they stay",
    |ir, root, _| {
        let mut pending = barriers(ir, root);
        while let Some(barrier) = pending.pop() {
            if !ir.is_live(barrier) {
                continue;
            }
            let (def, inner) = (ir.def(barrier), ir.producer(ir.operand(barrier, 0)));
            let neighbours = if def == &START { ir.users(ir.result(barrier)) } else { inner.into_iter().collect() };
            for reshape in neighbours {
                if reshaped_by(ir, reshape).is_some() {
                    pending.push(if def == &START { lift(ir, reshape, barrier) } else { sink(ir, reshape, barrier) });
                }
            }
        }
        Ok(())
    },
)
.optional(true);

pub(crate) static REMOVE_BARRIERS: Pass = Pass::new(
    "iree-dispatch-creation-remove-tensor-barriers",
    "Replaces each barrier of computation by its tensor",
    |ir, root, _| {
        for barrier in barriers(ir, root) {
            let value = ir.operand(barrier, 0);
            ir.replace_op(barrier, &[value]);
        }
        Ok(())
    },
);

fn barriers(ir: &Ir, root: Op) -> Vec<Op> {
    ir.descendants(root).into_iter().filter(|&op| is_compute_barrier(ir, op)).collect()
}

fn computes(ir: &Ir, op: Op) -> bool {
    let is_of_tensors = ["linalg", "tensor", "tilery"].contains(&ir.def(op).dialect());
    (is_of_tensors || linalg_ext::is_structured(ir, op) || reshaped_by(ir, op).is_some())
        && !ir.results(op).is_empty()
        && ir.results(op).iter().all(|&result| ir.ty(result).is_tensor())
}

fn build(b: &mut Builder, def: &'static OpDef, value: Value) -> Op {
    let (ty, sizes) = (b.ty(value).clone(), symbolic::dims(b, value));
    let dims = symbolic::dynamic_dims(b, &ty, &sizes);
    b.op(def).operand(value).operands(&dims).results([ty]).build()
}

/// Has the `chosen` uses of `value` read it through a barrier, which gets the location of `origin`.
fn insert(ir: &mut Ir, def: &'static OpDef, value: Value, origin: Op, chosen: impl Fn(&Ir, Use) -> bool) {
    let point = InsertPoint::after_value(ir, value);
    let barrier = build(&mut Builder::before(ir, origin).at(point), def, value);
    ir.replace_uses_if(value, ir.result(barrier), |ir, used| used.op != barrier && chosen(ir, used));
}

/// Moves `reshape` above the start barrier that it reads, and returns the new barrier.
fn lift(ir: &mut Ir, reshape: Op, barrier: Op) -> Op {
    let (outer, mut mapping) = (ir.operand(barrier, 0), Mapping::default());
    mapping.insert(ir.result(barrier), outer);
    let mut b = Builder::before(ir, reshape);
    let copy = b.clone_op(reshape, &mut mapping);
    let reshaped = b.result(copy);
    let new = build(&mut b, &START, reshaped);
    ir.replace_op(reshape, &[ir.result(new)]);
    ir.erase_if_dead(barrier);
    new
}

/// Moves `reshape` below the end barrier that reads it, and returns the new barrier.
fn sink(ir: &mut Ir, reshape: Op, barrier: Op) -> Op {
    let (inner, mut mapping) = (ir.operand(reshape, 0), Mapping::default());
    let mut b = Builder::before(ir, barrier);
    let new = build(&mut b, &END, inner);
    mapping.insert(inner, b.result(new));
    let copy = b.clone_op(reshape, &mut mapping);
    ir.replace_op(barrier, &[ir.result(copy)]);
    ir.erase_if_dead(reshape);
    new
}
