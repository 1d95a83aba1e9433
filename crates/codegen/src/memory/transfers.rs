//! Transfers as loads and stores, masked or not, and as gathers and scatters where their lanes are apart.

use super::access::Access;
use super::{load, reinterpret, view_at_run_time};
use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref;
use tilery_dialects::memref::layout::Layout;
use tilery_dialects::memref::view::View;
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, Transfer};
use tilery_ir::{Builder, Ir, Op, Result, Type, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static VECTOR_TRANSFER_LOWERING: Pass = Pass::new(
    "iree-codegen-vector-transfer-lowering",
    "Turns each transfer of a buffer into a load, a store, a gather or a scatter, masked where it may leave its axis",
    |ir, root, _| kernel::for_each_function(ir, root, lower_all),
);

pub(super) fn lower_all(ir: &mut Ir, function: Op) -> Result<()> {
    let is_ready = |&op: &Op| {
        let is_masked = || ir.parent(op).is_some_and(|outer| ir.is(outer, &vector::MASK));
        Access::of(ir, op).is_some_and(|access| access.is_transfer(ir)) && !is_masked()
    };
    let transfers: Vec<Op> = ir.descendants(function).into_iter().filter(is_ready).collect();
    for &op in &transfers {
        let transfer = Transfer::of(ir, op);
        if Layout::of(ir.ty(transfer.base)).is_none() {
            return Err(ir.error(op, "needs a buffer with strides").help("spell its layout as strided<..>"));
        }
        let read = lower(&mut Builder::before(ir, op), op, &transfer);
        ir.replace_op(op, read.as_slice());
    }
    if !transfers.is_empty() {
        remove_dead_ops(ir, function);
    }
    Ok(())
}

fn lower(b: &mut Builder, op: Op, transfer: &Transfer) -> Option<Value> {
    let (lanes, is_read) = (transfer.lanes, b.is(op, &vector::TRANSFER_READ));
    let Some(axis) = transfer.axis else {
        let element = load(b, transfer.base, &transfer.indices);
        return Some(vector::broadcast(b, element, lanes));
    };
    let (mask, (base, indices, offsets)) = (mask_of(b, transfer, axis), place_of(b, transfer, axis));
    let mask = mask.or_else(|| offsets.map(|_| b.int(1, &Type::vector([lanes as i64], Type::I1))));
    let data = match mask {
        _ if !is_read => Some(b.get(op, "valueToStore")),
        Some(_) => Some(vector::broadcast(b, b.get(op, "padding"), lanes)),
        None => None,
    };
    let def = match (offsets, mask) {
        (Some(_), _) => [&vector::SCATTER, &vector::GATHER],
        (None, Some(_)) => [&vector::MASKED_STORE, &vector::MASKED_LOAD],
        (None, None) => [&vector::STORE, &vector::LOAD],
    }[usize::from(is_read)];
    let mut operands = [&[base], &indices[..], offsets.as_slice(), mask.as_slice(), data.as_slice()].concat();
    // Only the plain store has its vector first.
    operands.rotate_right(usize::from(*def == vector::STORE));
    let types = b.types(b.results(op));
    let new = b.op(def).operands(&operands).results(types).build();
    b.results(new).first().copied()
}

fn mask_of(b: &mut Builder, transfer: &Transfer, axis: usize) -> Option<Value> {
    let (length, start) = (b.ty(transfer.base).shape()[axis], transfer.indices[axis]);
    let fits = b.constant_int(start).is_some_and(|start| start.saturating_add(transfer.lanes as i64) <= length);
    if transfer.is_in_bounds || fits {
        return transfer.mask;
    }
    let length = memref::sizes_of(b, transfer.base)[axis].materialize(b);
    let left = b.binary(&arith::SUBI, length, start);
    let inside = vector::create_mask(b, left, transfer.lanes);
    Some(transfer.mask.map_or(inside, |mask| b.binary(&arith::ANDI, mask, inside)))
}

/// A buffer whose rows are dense, the first lane's indices in it, and the lanes' offsets unless they are neighbours.
fn place_of(b: &mut Builder, transfer: &Transfer, axis: usize) -> (Value, Vec<Value>, Option<Value>) {
    let layout = Layout::of(b.ty(transfer.base)).expect("it has strides");
    if axis + 1 == layout.strides.len() && layout.strides[axis] == 1 {
        return (transfer.base, transfer.indices.clone(), None);
    }
    let view = view_at_run_time(b, transfer.base);
    let all = View { root: view.root, offset: 0.into(), sizes: vec![view.extent()], strides: vec![1.into()] };
    let element = b.ty(transfer.base).element().clone();
    let memory = reinterpret(b, &all, &element);
    let indices: Vec<Size> = transfer.indices.iter().map(|&index| super::index_as_size(b, index)).collect();
    let start = view.address(&indices).materialize(b);
    let offsets = (!view.strides[axis].is(1)).then(|| {
        let (numbers, stride) = (vector::step(b, transfer.lanes), view.strides[axis].materialize(b));
        let strides = vector::broadcast(b, stride, transfer.lanes);
        b.binary(&arith::MULI, numbers, strides)
    });
    (memory, vec![start], offsets)
}
