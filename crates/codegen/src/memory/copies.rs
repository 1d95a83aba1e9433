//! Copies of buffers as loops.

use super::{is_same_buffer, load, loop_nest, store, view_at_run_time};
use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::target::Target;
use tilery_dialects::vector::Transfer;
use tilery_dialects::{memref, scf};
use tilery_ir::{Builder, Ir, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static VECTORIZE_MEMREF_COPY: Pass = Pass::new(
    "iree-codegen-vectorize-memref-copy",
    "Turns each memref.copy into loops, of vector transfers along an axis that is dense in both buffers",
    |ir, root, _| kernel::for_each_function(ir, root, lower_all),
);

pub(super) fn lower_all(ir: &mut Ir, function: Op) -> Result<()> {
    let copies = ir.find_all(function, &memref::COPY);
    for &copy in &copies {
        lower(&mut Builder::before(ir, copy), copy);
        ir.erase(copy);
    }
    if !copies.is_empty() {
        remove_dead_ops(ir, function);
    }
    Ok(())
}

fn lower(b: &mut Builder, copy: Op) {
    let (source, target) = (b.operand(copy, 0), b.operand(copy, 1));
    if is_same_buffer(b, source, target) {
        return;
    }
    let sizes = memref::sizes_of(b, source).into_iter().zip(b.ty(target).shape());
    let typed = |(size, &typed): (Size, &i64)| if typed == tilery_ir::DYNAMIC { size } else { typed.into() };
    let mut counts: Vec<Size> = sizes.map(typed).collect();
    let element_bytes = b.ty(source).element().storage_bytes().unwrap_or(usize::MAX);
    let lanes = (Target::of(b, copy).vector_bytes / element_bytes) as i64;
    let [from, to] = [source, target].map(|buffer| view_at_run_time(b, buffer).strides);
    let is_dense = |&axis: &usize| lanes > 1 && !counts[axis].is(1) && from[axis].is(1) && to[axis].is(1);
    let Some(axis) = (0..counts.len()).rfind(is_dense) else {
        return loop_nest(b, &counts, &[], &mut |b, indices| {
            let value = load(b, source, indices);
            store(b, value, target, indices);
        });
    };
    let length = std::mem::replace(&mut counts[axis], 1.into());
    let (end, width, zero) = (length.materialize(b), b.index(lanes), b.index(0));
    let rest = b.binary(&arith::REMUI, end, width);
    let (whole, element) = (b.binary(&arith::SUBI, end, rest), b.ty(source).element().clone());
    let padding = b.number(0.0, &element);
    loop_nest(b, &counts, &[], &mut |b, outer| {
        let copy_lanes = |b: &mut Builder, start: Value, lanes: i64, is_in_bounds: bool| {
            let mut indices = outer.to_vec();
            indices[axis] = start;
            let read =
                Transfer { base: source, indices, mask: None, axis: Some(axis), is_in_bounds, lanes: lanes as usize };
            let vector = read.read(b, padding);
            Transfer { base: target, ..read }.write(b, vector);
            Vec::new()
        };
        match b.constant_int(whole) {
            Some(0) => {}
            Some(whole) if whole == lanes => _ = copy_lanes(b, zero, lanes, true),
            _ => _ = scf::for_loop(b, zero, whole, width, &[], |b, start, _| copy_lanes(b, start, lanes, true)),
        }
        match b.constant_int(rest) {
            Some(0) => {}
            Some(rest) => _ = copy_lanes(b, whole, rest, true),
            None => _ = copy_lanes(b, whole, lanes, false),
        }
    });
}
