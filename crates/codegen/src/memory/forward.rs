//! Where local memory is filled only to be copied somewhere, works there in the first place.

use super::access::Access;
use super::{Owner, carried, is_same_buffer, subview_type};
use tilery_dialects::memref::layout::{cast_type, is_identity};
use tilery_dialects::memref::view::viewed;
use tilery_dialects::memref::{self, views};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::{iree_codegen, linalg};
use tilery_ir::{Builder, InsertPoint, Ir, Op, Value};

pub(super) fn spare_copies(ir: &mut Ir, function: Op) {
    carried::drop_unchanged(ir, function);
    resolve_dims(ir, function);
    // From the last, since a result's memory may be found only once that of the next one is.
    for copy in ir.find_all(function, &memref::COPY).into_iter().rev() {
        if is_same_buffer(ir, ir.operand(copy, 0), ir.operand(copy, 1)) || work_in_target(ir, copy).is_some() {
            ir.erase(copy);
        }
    }
    tilery_passes::remove_dead_ops(ir, function);
}

fn work_in_target(ir: &mut Ir, copy: Op) -> Option<()> {
    let (source, target, block) = (ir.operand(copy, 0), ir.operand(copy, 1), ir.block_of(copy)?);
    let allocation = ir.produced_by(source, &memref::ALLOC).filter(|&op| ir.block_of(op) == Some(block))?;
    let (users, owner) = (users_through_views(ir, source, is_identity(ir.ty(target)))?, Owner::of(ir, target));
    let holders: Vec<Op> = users.iter().map(|&user| ir.ancestor_in(user, block)).collect::<Option<_>>()?;
    let ops = ir.ops(block);
    let first = ops.iter().position(|op| holders.contains(op))?;
    let last = ops.iter().rposition(|op| holders.contains(op)).filter(|&last| ops[last] == copy)?;
    // The memory may start as a copy of the target, which then needs none either.
    let starts_as_target = |op: Op| {
        ir.is(op, &memref::COPY) && ir.operand(op, 1) == source && is_same_buffer(ir, ir.operand(op, 0), target)
    };
    let first_access = ops[first..last].iter().copied().find(|&op| holders.contains(&op) && !only_describes(ir, op));
    let touches_target = |op: Op| {
        let is_owned = |&value: &Value| ir.ty(value).is_memref() && owner.may_be(Owner::of(ir, value));
        let is_spared = Some(op) == first_access && starts_as_target(op);
        !only_describes(ir, op) && !is_spared && ir.operands(op).iter().any(is_owned)
    };
    let mut between = ops[first..last].iter().flat_map(|&op| std::iter::once(op).chain(ir.descendants(op)));
    if between.any(touches_target) || !can_move_before(ir, target, &ops[first..], source) {
        return None;
    }
    move_before(ir, target, &ops[first..]);
    let (ty, b) = (cast_type(ir.ty(target), ir.ty(source)), &mut Builder::before(ir, ops[first]));
    let memory = if ty == *b.ty(target) { target } else { b.op(&views::CAST).operand(target).value(ty) };
    ir.replace_op(allocation, &[memory]);
    for subview in users.into_iter().filter(|&user| ir.is(user, &views::SUBVIEW)).collect::<Vec<_>>() {
        let ty = subview_type(ir, subview, ir.operand(subview, 0), ir.ty(ir.result(subview)).shape());
        ir.set_type(ir.result(subview), ty);
    }
    Some(())
}

fn only_describes(ir: &Ir, op: Op) -> bool {
    viewed(ir, op).is_some() || ir.is(op, &memref::DIM)
}

/// The ops that use the buffer or a view of it, each view before its users. `None` if one of them counts on a layout that
/// the buffer may lose, or hands it on.
fn users_through_views(ir: &Ir, buffer: Value, keeps_layout: bool) -> Option<Vec<Op>> {
    let mut found = ir.users(buffer);
    for user in found.clone() {
        if ir.is(user, &views::SUBVIEW) || (keeps_layout && views::is_view(ir, user)) {
            found.extend(users_through_views(ir, ir.result(user), keeps_layout)?);
            continue;
        }
        let takes_any_layout = Access::of(ir, user).is_some_and(|access| !access.needs_dense_rows(ir))
            || [&memref::COPY, &memref::DIM].contains(&ir.def(user))
            || linalg::destination::has_destinations(ir, user);
        // A microkernel that is not told all strides counts on the others.
        let suits_microkernel =
            ir.is(user, &iree_codegen::UKERNEL_GENERIC) && (keeps_layout || ir.attr(user, "strided_dims").is_none());
        if !takes_any_layout && !suits_microkernel {
            return None;
        }
    }
    Some(found)
}

/// Whether `value` can be had before the first of `later`, without asking `replaced`.
fn can_move_before(ir: &Ir, value: Value, later: &[Op], replaced: Value) -> bool {
    let Some(op) = ir.producer(value).filter(|op| later.contains(op)) else { return value != replaced };
    let is_free = (ir.is_pure(op) && ir.regions(op).is_empty()) || ir.is(op, &memref::ALLOC);
    op != later[0] && is_free && ir.operands(op).iter().all(|&operand| can_move_before(ir, operand, later, replaced))
}

fn move_before(ir: &mut Ir, value: Value, later: &[Op]) {
    if let Some(op) = ir.producer(value).filter(|op| later.contains(op)) {
        let is_there = std::iter::successors(Some(op), |&op| ir.next(op)).any(|op| op == later[0]);
        if !is_there {
            ir.operands(op).to_vec().into_iter().for_each(|operand| move_before(ir, operand, later));
            ir.move_op(op, InsertPoint::Before(later[0]));
        }
    }
}

/// Sizes that are asked of buffers, as the values that they were made with.
pub(super) fn resolve_dims(ir: &mut Ir, function: Op) {
    for dim in ir.find_all(function, &memref::DIM) {
        let view = memref::view::View::of(ir, &mut Shapes::default(), ir.operand(dim, 0));
        let axis = ir.constant_int(ir.operand(dim, 1)).and_then(|axis| usize::try_from(axis).ok());
        if let Some(size) = view.zip(axis).and_then(|(view, axis)| view.sizes.get(axis).cloned()) {
            let value = size.materialize(&mut Builder::before(ir, dim));
            ir.replace_op(dim, &[value]);
        }
    }
}
