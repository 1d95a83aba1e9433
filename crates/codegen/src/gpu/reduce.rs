//! Combines a value over the threads of a subgroup or a workgroup, all of which get the total.

use super::Launch;
use super::launch::is_in_loop;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::vector::{self, CombiningKind};
use tilery_dialects::{gpu, memref, scf};
use tilery_ir::{Builder, InsertPoint, Op, Traits, Value};

/// Replaces a `vector.reduction` of one thread's lanes by that of all the team's.
pub(super) fn across_team(b: &mut Builder, op: Op, launch: &Launch, team: i64) {
    let (kind, lanes) = (CombiningKind::of(b, op), b.operand(op, 0));
    let mut total =
        if b.ty(lanes).shape() == [1] { vector::extract(b, lanes, 0) } else { vector::reduction(b, kind, lanes) };
    if !launch.has_subgroups && team > 1 {
        total = through_tree(b, op, launch, kind, total);
    } else if team > 1 {
        total = gpu::subgroup_reduce(b, kind, total, launch.subgroup_size);
        if team > launch.subgroup_size {
            total = across_subgroups(b, op, launch, kind, total);
        }
    }
    if let Some(&start) = b.port(op, "acc").first() {
        total = b.binary(kind.combiner(b.ty(total)), start, total);
    }
    b.replace_op(op, &[total]);
}

/// Workgroup memory for `count` values like this one, which no thread is still reading.
fn slots(b: &mut Builder, op: Op, count: i64, like: Value) -> Value {
    if is_in_loop(b, op) {
        gpu::barrier(b);
    }
    let function = b.ancestors(op).find(|&outer| b.has(outer, Traits::FUNCTION)).expect("it is in a kernel");
    let (start, ty) = (InsertPoint::start(b, b.body(function)), gpu::workgroup_memref([count], b.ty(like).clone()));
    b.at(start).op(&memref::ALLOC).value(ty)
}

fn across_subgroups(b: &mut Builder, op: Op, launch: &Launch, kind: CombiningKind, part: Value) -> Value {
    let subgroups = launch.threads() / launch.subgroup_size;
    let (memory, lane, zero) = (slots(b, op, subgroups, part), launch.number_in(b, launch.subgroup_size), b.index(0));
    let is_first = b.cmpi(IntPredicate::Eq, lane, zero);
    scf::if_then(b, is_first, |b| {
        let (id, size) = (launch.thread_id(b), b.index(launch.subgroup_size));
        let subgroup = b.binary(&arith::DIVUI, id, size);
        memref::store(b, part, memory, subgroup);
    });
    gpu::barrier(b);
    let parts = vector::load(b, memory, zero, subgroups as usize);
    vector::reduction(b, kind, parts)
}

/// Needs nothing of subgroups: the upper half of the values that are left joins the lower, until there is one.
fn through_tree(b: &mut Builder, op: Op, launch: &Launch, kind: CombiningKind, part: Value) -> Value {
    let (memory, id, mut left) = (slots(b, op, launch.threads(), part), launch.thread_id(b), launch.threads());
    let combiner = kind.combiner(b.ty(part));
    memref::store(b, part, memory, id);
    gpu::barrier(b);
    while left > 1 {
        let (pairs, distance) = (b.index(left / 2), b.index(left - left / 2));
        let has_pair = b.cmpi(IntPredicate::Slt, id, pairs);
        scf::if_then(b, has_pair, |b| {
            let other = b.binary(&arith::ADDI, id, distance);
            let pair = [id, other].map(|place| memref::load(b, memory, place));
            let both = b.apply(combiner, &pair);
            memref::store(b, both, memory, id);
        });
        gpu::barrier(b);
        left -= left / 2;
    }
    let zero = b.index(0);
    memref::load(b, memory, zero)
}
