//! Accesses of views as accesses of the buffers that they are views of.

use super::access::Access;
use super::index_as_size;
use crate::kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::memref::layout::Layout;
use tilery_dialects::memref::view::{row_major_strides, viewed};
use tilery_dialects::memref::views::permutation;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::imported::reassociation;
use tilery_dialects::tensor::{Slice, kept_axes};
use tilery_ir::{Builder, Ir, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static FOLD_MEMREF_ALIAS_OPS: Pass = Pass::new(
    "iree-codegen-fold-memref-alias-ops",
    "Folds subviews, reshapes, transposes and casts into the indices of the loads and stores that use them",
    |ir, root, _| kernel::for_each_function(ir, root, fold_all),
);

fn fold_all(ir: &mut Ir, function: Op) -> Result<()> {
    // A transfer stops at the end of its view, which the source does not know.
    let accesses = ir.descendants(function).into_iter().flat_map(|op| Access::all_of(ir, op));
    let mut has_changed = false;
    for access in accesses.filter(|access| !access.is_transfer(ir)).collect::<Vec<_>>() {
        while let Some(view) = ir.producer(access.buffer(ir)) {
            let Some(source) = viewed(ir, view) else { break };
            let b = &mut Builder::before(ir, access.op);
            let Some(indices) = indices_in_source(b, view, access) else { break };
            access.redirect(ir, source, &indices);
            has_changed = true;
        }
    }
    if has_changed {
        remove_dead_ops(ir, function);
    }
    Ok(())
}

/// `None`, with nothing built, if the access is better left on the view.
fn indices_in_source(b: &mut Builder, view: Op, access: Access) -> Option<Vec<Value>> {
    let (from, to) = (b.ty(b.operand(view, 0)).clone(), b.ty(b.results(view)[0]).clone());
    let has_dense_rows = |ty| Layout::of(ty).is_some_and(|layout| layout.strides.last() == Some(&1));
    let (given, last) = (access.indices(b).to_vec(), from.rank().checked_sub(1));
    let is_scalar = !access.needs_dense_rows(b);
    if !(is_scalar || (has_dense_rows(&from) && has_dense_rows(&to))) {
        return None;
    }
    let indices: Vec<Size> = given.iter().map(|&index| index_as_size(b, index)).collect();
    let placed: Vec<Size> = match b.name(view) {
        "memref.cast" | "memref.assume_alignment" => return Some(given),
        "memref.subview" => {
            let kept = kept_axes(b.array_attr(view, "static_sizes"), to.shape())?;
            let Slice { mut offsets, strides, .. } = Slice::of(b, &mut Shapes::default(), view);
            kept.iter()
                .zip(&indices)
                .for_each(|(&axis, index)| offsets[axis] = &offsets[axis] + &(index * &strides[axis]));
            Some(offsets).filter(|_| is_scalar || kept.last().copied() == last)?
        }
        "memref.transpose" => {
            let (axes, mut placed) = (permutation(b, view), given.clone());
            axes.iter().zip(given).for_each(|(&axis, index)| placed[axis] = index);
            return Some(placed).filter(|_| is_scalar || axes.last().copied() == last);
        }
        "memref.expand_shape" => {
            let sizes = Shapes::default().mixed_port(b, view, "output_shape");
            let merge = |group: Vec<usize>| {
                group.iter().fold(Size::default(), |place, &axis| place * &sizes[axis] + &indices[axis])
            };
            reassociation(b, view).into_iter().map(merge).collect()
        }
        // Lanes could cross the rows of the source, and a division is dearer than the stride that it hides.
        "memref.collapse_shape" if is_scalar && from.has_static_shape() && from.element_count() > Some(0) => {
            let groups = reassociation(b, view);
            let needs_division = |(group, index): (&Vec<usize>, &Size)| {
                index.as_constant().is_none() && group.iter().filter(|&&axis| from.shape()[axis] != 1).count() > 1
            };
            if groups.iter().zip(&indices).any(needs_division) {
                return None;
            }
            return Some(split(b, &groups, &given, from.shape()));
        }
        _ => return None,
    };
    Some(placed.iter().map(|index| index.materialize(b)).collect())
}

/// The indices along the axes of `shape`, given one for each group of them.
fn split(b: &mut Builder, groups: &[Vec<usize>], merged: &[Value], shape: &[i64]) -> Vec<Value> {
    let mut indices = vec![b.index(0); shape.len()];
    for (group, &index) in groups.iter().zip(merged) {
        let long: Vec<usize> = group.iter().copied().filter(|&axis| shape[axis] != 1).collect();
        let sizes: Vec<Size> = long.iter().map(|&axis| shape[axis].into()).collect();
        for (place, stride) in row_major_strides(&sizes).into_iter().enumerate() {
            let (stride, size) = (stride.materialize(b), b.index(shape[long[place]]));
            let steps = if long.len() == 1 { index } else { b.binary(&arith::DIVUI, index, stride) };
            indices[long[place]] = if place == 0 { steps } else { b.binary(&arith::REMUI, steps, size) };
        }
    }
    indices
}
